package check

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// The columns are in the order of their structs' fields. LEDGER stands for a schema.
const (
	anyKey           = `coalesce(request_id, ''), coalesce(revision, 0)`
	selectDeliveries = `SELECT ` + anyKey + `, record_partition, record_offset, event_id, disposition, consumer_version, 'LEDGER'
		FROM LEDGER.deliveries WHERE consumer = $1 ORDER BY id`
	selectEntries = `SELECT request_id, revision, event_id, state, coalesce(outcome, ''), destination, removed IS NOT NULL
		FROM LEDGER.entries WHERE consumer = $1 ORDER BY turn, revision`
	selectHistory = `SELECT request_id, revision, kind, step, state, number, decided_by FROM LEDGER.history WHERE consumer = $1 ORDER BY id`
	selectReviews = `SELECT ` + anyKey + `, coalesce(record_partition, 0), coalesce(record_offset, 0),
			id, kind, event_id, coalesce(resolution, ''), coalesce(decided_by, ''), reason LIKE '%` + WasRestored + `%', reason LIKE '%` + MayHaveParted + `%'
		FROM LEDGER.reviews WHERE consumer = $1 ORDER BY id`

	selectEndings = `SELECT request_id, revision, outcome FROM endings WHERE consumer = $1`
	selectEffects = `SELECT request_id, revision, run, '', event_id, id::text AS reference, cents, undone, parted, reset FROM effects WHERE consumer = $1 ORDER BY id`
)

// Database has the ledger in these schemas, and the handlers' own tables.
type Database struct {
	*pgxpool.Pool
	Ledgers []string
}

// ReadLedger returns the rows of a query from each of the ledger's schemas, for which it says LEDGER.
func ReadLedger[Row any](ctx context.Context, db Database, query string, args ...any) (all []Row, err error) {
	for _, schema := range db.Ledgers {
		rows, err := readRows[Row](ctx, db, strings.ReplaceAll(query, "LEDGER", schema), args...)
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}

func readRows[Row any](ctx context.Context, db Database, query string, args ...any) ([]Row, error) {
	rows, err := db.Query(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Row])
}

// ReadDatabase fills in the ledger's account, and what the handlers wrote beside it. Nothing may be writing.
func (s *Stream) ReadDatabase(ctx context.Context, db Database) error {
	var errs [6]error
	s.Deliveries, errs[0] = ReadLedger[Delivery](ctx, db, selectDeliveries, s.Name)
	s.Entries, errs[1] = ReadLedger[Entry](ctx, db, selectEntries, s.Name)
	s.History, errs[2] = ReadLedger[Happening](ctx, db, selectHistory, s.Name)
	s.Reviews, errs[3] = ReadLedger[Review](ctx, db, selectReviews, s.Name)
	s.Endings, errs[4] = readRows[Ending](ctx, db, selectEndings, s.Name)
	if !s.Outside {
		s.Effects, errs[5] = readRows[Effect](ctx, db, selectEffects, s.Name)
	}
	return errors.Join(errs[:]...)
}

// ReadTopic fills in the records, from the start of each partition to its end.
func (s *Stream) ReadTopic(ctx context.Context, brokers []string) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.ConsumeTopics(s.Name))
	if err != nil {
		return err
	}
	defer client.Close()
	ends, err := kadm.NewClient(client).ListEndOffsets(ctx, s.Name)
	if err = errors.Join(err, ends.Error()); err != nil {
		return fmt.Errorf("finding the end of topic %s: %w", s.Name, err)
	}
	total := 0
	ends.Each(func(end kadm.ListedOffset) { total += int(end.Offset) })
	for s.Records = make([]Record, 0, total); len(s.Records) < total; {
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return fmt.Errorf("reading topic %s: %w", s.Name, err)
		}
		fetches.EachRecord(func(r *kgo.Record) { s.Records = append(s.Records, recordOf(r)) })
	}
	return nil
}

func recordOf(r *kgo.Record) Record {
	record := Record{Position: Position{r.Partition, r.Offset}, RecordKey: string(r.Key), Payload: string(r.Value)}
	for _, h := range r.Headers {
		switch h.Key {
		case "ce_id":
			record.EventID = string(h.Value)
		case "ce_requestid":
			record.Request = string(h.Value)
		case "ce_revision":
			// A bad one reads as 0, which no writer sends.
			record.Revision, _ = strconv.ParseInt(string(h.Value), 10, 64)
		}
	}
	return record
}
