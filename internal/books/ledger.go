package books

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
)

// The whole ledger is read, whatever the period: a row's entry may be of any age. The verbs stand
// for the columns that only some comparisons need, since those cost the most.
const selectEntries = `
	SELECT e.request_id, e.revision, e.operation, coalesce(e.outcome, e.finish ->> 'outcome', e.state), e.commit_state, e.destination,
		e.created_at, e.updated_at, e.removed, e.digest = '', (e.mend ->> 'run')::bigint, (e.mend ->> 'stands')::bigint, r.holding, r.conflict,
		%s, %s, %s, %s %s
	FROM onceward.entries e LEFT JOIN (
		SELECT request_id, revision, operation,
			max(id) FILTER (WHERE kind <> 'conflict') AS holding, max(id) FILTER (WHERE kind = 'conflict') AS conflict
		FROM onceward.reviews WHERE consumer = $1 AND closed_at IS NULL AND kind IN ('conflict', 'failed', 'unknown') GROUP BY 1, 2, 3
	) r USING (request_id, revision, operation)
	WHERE e.consumer = $1`

const (
	isReplaced = `EXISTS (SELECT FROM onceward.entries h
		WHERE (h.consumer, h.request_id, h.operation) = (e.consumer, e.request_id, e.operation) AND h.revision > e.revision
			AND (coalesce(h.outcome, h.finish ->> 'outcome') = 'SUCCEEDED' OR (h.mend ->> 'stands')::int > 0))`
	otherRuns = `CASE WHEN e.mend IS NOT NULL THEN (
		SELECT json_agg(json_build_object('run', run, 'destination', destination, 'progress', progress))::text FROM onceward.runs o
		WHERE (o.consumer, o.request_id, o.operation, o.revision) = (e.consumer, e.request_id, e.operation, e.revision)) END`
)

const binaryFormat = 1

// stored is a row of selectEntries. Its bytes last until the next is read.
type stored struct {
	key                                 event.Key
	state, commit, destination, removed string
	created, updated                    int64
	imported, replaced                  bool
	run, stands, review, conflict       int64
	progress, runs, payload             []byte
	// kept has the JSON of each of the plan's paths, or nil where the entry does not keep it.
	kept [][]byte
}

func (p *plan) entriesQuery(shard pg.Shard) (query string, args [][]byte) {
	replaced, progress, runs, payload := "NULL", "NULL", "NULL", "NULL"
	if p.Latest {
		replaced = isReplaced
	}
	if p.uses(byOutsideKey) || p.Step != "" {
		progress = "e.progress::text"
	}
	if p.uses(byOutsideKey) || p.match.kind == byDestination {
		runs = otherRuns
	}
	var kept, present []string
	if p.settlesWithoutCurrency() {
		// The whole payload of an unknown write is searched for a currency.
		present = []string{"e.commit_state IS DISTINCT FROM 'UNKNOWN'"}
	}
	args = [][]byte{[]byte(p.Consumer)}
	for _, path := range p.paths {
		args = append(args, []byte(path))
		kept = append(kept, fmt.Sprintf(", (e.fields -> $%d::text)::text", len(args)))
		present = append(present, fmt.Sprintf("e.fields ? $%d::text", len(args)))
		payload = "CASE WHEN " + strings.Join(present, " AND ") + " THEN NULL ELSE coalesce(e.decoded, e.payload) END"
	}
	return shard.SQL(fmt.Sprintf(selectEntries, replaced, progress, runs, payload, strings.Join(kept, ""))), args
}

// readShard streams a shard's entries. It uses no prepared statement, and so works behind any pooler.
func (p *plan) readShard(ctx context.Context, conn *pgconn.PgConn, shard pg.Shard, take func(*stored) error) (err error) {
	// After a failure, the rest of a long result is not waited for.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	query, args := p.entriesQuery(shard)
	result := conn.ExecParams(ctx, query, args, nil, nil, []int16{binaryFormat})
	var s stored
	for err == nil && result.NextRow() {
		v := result.Values()
		s = stored{
			key:   event.Key{RequestID: string(v[0]), Revision: bigint(v[1]), Operation: same(s.key.Operation, v[2])},
			state: same(s.state, v[3]), commit: same(s.commit, v[4]), destination: string(v[5]), created: micros(v[6]), updated: micros(v[7]),
			removed: same(s.removed, v[8]), imported: boolean(v[9]), run: max(bigint(v[10]), 1), stands: bigint(v[11]), review: bigint(v[12]), conflict: bigint(v[13]),
			replaced: boolean(v[14]), progress: v[15], runs: v[16], payload: v[17], kept: v[18:],
		}
		err = take(&s)
	}
	if err != nil {
		cancel()
	}
	if _, failed := result.Close(); err == nil {
		err = pg.Schema(p.Schema).Explain(failed)
	}
	return err
}

// same spares an allocation for a column that seldom changes from one row to the next.
func same(last string, value []byte) string {
	if last == string(value) {
		return last
	}
	return string(value)
}

func boolean(value []byte) bool { return len(value) == 1 && value[0] == 1 }

// bigint takes NULL for 0.
func bigint(value []byte) int64 {
	if value == nil {
		return 0
	}
	return int64(binary.BigEndian.Uint64(value))
}

// micros turns PostgreSQL's count from the year 2000 into one from 1970.
func micros(value []byte) int64 { return bigint(value) + 946_684_800_000_000 }
