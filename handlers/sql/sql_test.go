package sql_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/handlers/sql"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/retry"
)

func TestMain(m *testing.M) { Main(m) }

func deliver(t *testing.T, db *DB, statement, id string, payload []byte) inbox.Result {
	t.Helper()
	handler, err := sql.New(statement)
	Must(t, err)
	log, _ := Log(t)
	in, err := inbox.New(db.Pool, inbox.Consumer{Name: Name("c")}, handler, inbox.Config{Logger: log})
	Must(t, err)
	results, err := in.Deliver(t.Context(), event.Event{RequestID: id, Revision: 2, Operation: "op", ID: "E1", Payload: payload}.Record())
	Must(t, err)
	return results[0]
}

func TestParametersAreBoundAsText(t *testing.T) {
	t.Parallel()
	db := Database(t, "CREATE TABLE invoices (id serial, key text, request_id text, revision bigint, payload jsonb, raw text)")
	const id, payload = "x'); DROP TABLE invoices; --", `{"note":  "@key $1"}`
	result := deliver(t, db, `INSERT INTO invoices VALUES (DEFAULT, @key, @request_id, @revision, @payload::jsonb, @payload)
		RETURNING 'invoice ' || id -- @nothing`, id, []byte(payload))
	Equal(t, result.Destination, "invoice 1")
	Equal(t, db.Strings("SELECT unnest(ARRAY[key, request_id, revision::text, payload->>'note', raw]) FROM invoices"),
		[]string{id + "|2|op", id, "2", "@key $1", payload})
}

func TestValues(t *testing.T) {
	t.Parallel()
	db := Database(t)
	for _, c := range []struct {
		statement string
		payload   []byte
		want      string
	}{
		{`SELECT concat_ws(' ', @operation, @event_id, pg_typeof(@revision), pg_typeof(@key), '@key', $$@key$$)`, nil, "op E1 bigint text @key @key"},
		{`SELECT coalesce(@payload, 'NULL')`, nil, "NULL"},
		{`SELECT '[' || @payload || ']'`, []byte{}, "[]"},
		{`SELECT @payload::jsonb @> '{"a": 1}'`, []byte("\ufeff" + `{"a": 1}`), "t"},
		{`SELECT @payload_bytes`, []byte{0, 0xff}, `\x00ff`},
		{`SELECT 1 WHERE false`, nil, ""},
	} {
		result := deliver(t, db, c.statement, "R1", c.payload)
		Equal(t, result.Reason, "")
		Equal(t, result.Destination, c.want)
	}
}

func TestFailures(t *testing.T) {
	t.Parallel()
	db := Database(t)
	missing := deliver(t, db, "INSERT INTO invoices VALUES (@key)", "R1", nil)
	Equal(t, missing.State, ledger.Pending)
	Contains(t, missing.Reason, `relation "invoices" does not exist`)

	binary := deliver(t, db, "SELECT @payload", "R1", []byte("a\x00"))
	Equal(t, binary.State, ledger.NeedsReview)
	Contains(t, binary.Reason, "@payload_bytes")

	_, err := sql.New("SELECT @key, @requestid")
	Fails(t, err, "(@requestid)", "@request_id")
	for _, nothing := range []string{" ", ";", "-- to do: INSERT INTO invoices VALUES (@key)", "/* a\n* b **/ ;\n"} {
		_, err = sql.New(nothing)
		Fails(t, err, "empty")
	}
	Equal(t, deliver(t, db, "-- one\n/* two */ SELECT 1 /* three */", "R1", nil).Destination, "1")
}

func revisions(payloads ...string) (records []event.Record) {
	for i, payload := range payloads {
		records = append(records, event.Event{RequestID: "R", Revision: int64(i + 1), Operation: "op", Payload: []byte(payload)}.Record())
	}
	return records
}

func deliverAll(t *testing.T, db *DB, handler inbox.Handler, records []event.Record) (lines []string) {
	t.Helper()
	log, _ := Log(t)
	in, err := inbox.New(db.Pool, inbox.Consumer{Name: Name("c")}, handler, inbox.Config{Logger: log})
	Must(t, err)
	results, err := in.Deliver(t.Context(), records...)
	Must(t, err)
	for _, r := range results {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(r.Disposition, r.State, r.Outcome, r.Destination)), " "))
	}
	return lines
}

func TestBadDataGoesToReviewAtOnceAndItsCorrectionTakesItsPlace(t *testing.T) {
	t.Parallel()
	db := Database(t, "CREATE TABLE amounts (cents int NOT NULL CHECK (cents > 0))")
	handler, err := sql.New("INSERT INTO amounts VALUES ((@payload::jsonb ->> 'cents')::int) RETURNING cents")
	Must(t, err)
	for _, bad := range []string{`{"cents": "five"}`, `{"cents": 99999999999}`, `{}`} {
		Equal(t, deliverAll(t, db, handler, revisions(bad, `{"cents": 5}`)), []string{"NEW NEEDS_REVIEW", "NEW_REVISION RECORDED SUCCEEDED 5"})
	}
	// A check may depend on what other events do.
	Equal(t, deliverAll(t, db, handler, revisions(`{"cents": 0}`)), []string{"NEW PENDING"})

	finish, err := sql.Finish("SELECT @outcome::int")
	Must(t, err)
	err = finish(t.Context(), db.Tx(), inbox.Ended{Outcome: ledger.Rejected})
	Equal(t, retry.Classify(err).Class, retry.ClassPersistent)
}

// oneByOne has the statement, and no sets.
type oneByOne struct{ inbox.Handler }

// ownSets embeds the handler, and has a HandleSet of its own.
type ownSets struct {
	*sql.Handler
	sets int
}

func (h *ownSets) HandleSet(ctx context.Context, tx pgx.Tx, set []inbox.Work) ([]string, error) {
	h.sets++
	return h.Handler.HandleSet(ctx, tx, set)
}

func TestOnlyTheHandlerItselfGetsARequestsRevisionsInOneSet(t *testing.T) {
	t.Parallel()
	db := Database(t, "CREATE TABLE log (revision int)")
	handler, err := sql.New("INSERT INTO log VALUES (@revision)")
	Must(t, err)
	records := revisions(slices.Repeat([]string{"{}"}, 40)...)
	deliverAll(t, db, handler, records)
	// Each set has a savepoint, and so a transaction id, of its own.
	Equal(t, db.Strings("SELECT count(*) || ' in ' || count(DISTINCT xmin::text) FROM log"), []string{"40 in 1"})

	wrapper := &ownSets{Handler: handler}
	deliverAll(t, db, wrapper, records)
	Equal(t, []int{db.Count("log"), wrapper.sets}, []int{80, 0})
}

func TestRevisionsThatAreSentTogetherEndAsIfSentOneByOne(t *testing.T) {
	t.Parallel()
	db := Database(t, "CREATE TABLE log (id serial, key text, n int CHECK (n <> 0))")
	handler, err := sql.New("INSERT INTO log (key, n) VALUES (@key, (@payload::jsonb ->> 'n')::int) RETURNING key || ' with ' || n")
	Must(t, err)
	Property(t, func(p *rapid.T) {
		records := rapid.SliceOfN(rapid.Custom(func(p *rapid.T) event.Record {
			n := rapid.SampledFrom(append(slices.Repeat([]string{"1"}, 20), "2", "0", `"bad"`)).Draw(p, "n")
			return event.Event{
				RequestID: rapid.SampledFrom([]string{"A", "B"}).Draw(p, "request"), Revision: rapid.Int64Range(1, 8).Draw(p, "revision"),
				Operation: "op", Payload: []byte(`{"n": ` + n + `}`),
			}.Record()
		}), 6, 16).Draw(p, "records")
		var outcomes [][]string
		for _, h := range []inbox.Handler{handler, oneByOne{handler}} {
			db.Do("DELETE FROM log; DELETE FROM onceward.entries")
			outcomes = append(outcomes, slices.Concat(deliverAll(t, db, h, records),
				db.Strings("SELECT key FROM log ORDER BY left(key, 1), id"),
				db.Strings("SELECT concat_ws(' ', request_id, revision, state, outcome, destination, attempts) FROM onceward.entries ORDER BY 1")))
		}
		Equal(p, outcomes[0], outcomes[1])
	})
}
