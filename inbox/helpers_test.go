package inbox_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/retry"
)

func TestMain(m *testing.M) { Main(m) }

// An hour's backoff never ends by itself in a test; see makeDue.
var slowRetry = retry.Policy{Waits: []time.Duration{time.Hour, time.Hour}}

const createEffects = `CREATE TABLE effects (n serial, consumer text, key text, note text, line text)`

// rig is a consumer whose handler writes a row for each call, and then does as its hook says.
type rig struct {
	*DB
	t        *testing.T
	consumer inbox.Consumer
	inbox    *inbox.Inbox
	books    *ledger.Ledger
	logged   *Buffer
	hook     func(context.Context, pgx.Tx, inbox.Work) error

	// inSets makes the next inbox that is opened hand over sets.
	inSets bool

	mu    sync.Mutex
	calls map[string]int
	sets  []int
}

func newRig(t *testing.T, change ...func(*inbox.Consumer)) *rig {
	t.Helper()
	return rigOn(t, Database(t, createEffects), change...)
}

func rigOn(t *testing.T, db *DB, change ...func(*inbox.Consumer)) *rig {
	t.Helper()
	r := &rig{
		DB: db, t: t, books: ledger.Open(db.Pool, ledger.Config{}), calls: map[string]int{}, hook: obey,
		consumer: inbox.Consumer{Name: "c", Operation: "op", Retry: slowRetry},
	}
	for _, apply := range change {
		apply(&r.consumer)
	}
	r.inbox = r.open(db.Pool, r.consumer)
	return r
}

func (r *rig) open(pool *pgxpool.Pool, c inbox.Consumer) *inbox.Inbox {
	r.t.Helper()
	log, logged := Log(r.t)
	r.logged = logged
	var handler inbox.Handler = r
	if r.inSets {
		handler = inbox.SetFunc(r.handleSet)
	}
	in, err := inbox.New(pool, c, handler, inbox.Config{Version: "v7", Logger: log})
	Must(r.t, err)
	return in
}

func short(k event.Key) string { return strings.TrimSuffix(k.String(), "|op") }

func (r *rig) Handle(ctx context.Context, tx pgx.Tx, work inbox.Work) (string, error) {
	r.mu.Lock()
	r.calls[short(work.Key)]++
	r.mu.Unlock()
	note := ""
	if work.Previous != nil {
		note = " after " + work.Previous.Destination
	}
	if work.Late {
		note += " late"
	}
	if _, err := tx.Exec(ctx, "INSERT INTO effects (consumer, key, note, line) VALUES ($1, $2, $3, $4)",
		work.Consumer, short(work.Key), note, strings.Trim(fmt.Sprintf("%+q", work.Record.Key), `"`)); err != nil {
		return "", err
	}
	return "at " + short(work.Key), r.hook(ctx, tx, work)
}

func (r *rig) handleSet(ctx context.Context, tx pgx.Tx, set []inbox.Work) (destinations []string, err error) {
	r.mu.Lock()
	r.sets = append(r.sets, len(set))
	r.mu.Unlock()
	for _, work := range set {
		destination, err := r.Handle(ctx, tx, work)
		if err != nil {
			return nil, err
		}
		destinations = append(destinations, destination)
	}
	return destinations, nil
}

// obey does what the payload's "do" field says.
func obey(_ context.Context, _ pgx.Tx, work inbox.Work) error {
	var payload struct{ Do string }
	_ = json.Unmarshal(work.JSON(), &payload)
	switch {
	case payload.Do == "reject":
		return retry.Reject("no stock")
	case payload.Do == "break":
		return retry.Persistent(errors.New("broken"))
	case payload.Do == "fail", payload.Do == "flake" && work.Attempt == 1:
		return errors.New("not now")
	}
	return nil
}

// rec turns `A|1` or `A|1 "do":"fail"` into a record with its identity in the payload.
func rec(spec string) event.Record {
	key, more, _ := strings.Cut(spec, " ")
	id, revision, _ := strings.Cut(key, "|")
	if more != "" {
		more = "," + more
	}
	return event.Record{Value: fmt.Appendf(nil, `{"request_id":%q,"revision":%s%s}`, id, revision, more)}
}

func recs(specs ...string) (records []event.Record) {
	for _, spec := range specs {
		records = append(records, rec(spec))
	}
	return records
}

// withHeaders puts the identity in headers, so that the payload can be anything.
func withHeaders(id string, payload []byte) event.Record {
	return event.Event{RequestID: id, Revision: 1, Payload: payload}.Record()
}

func summary(results []inbox.Result) (lines []string) {
	for _, r := range results {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Disposition, r.State, r.Outcome)))
	}
	return lines
}

func (r *rig) send(records ...event.Record) []inbox.Result {
	r.t.Helper()
	results, err := r.inbox.Deliver(r.t.Context(), records...)
	Must(r.t, err)
	return results
}

func (r *rig) deliver(specs ...string) []string {
	r.t.Helper()
	return summary(r.send(recs(specs...)...))
}

func (r *rig) effects() []string {
	r.t.Helper()
	return r.Strings("SELECT key || note FROM effects ORDER BY n")
}

func (r *rig) entries() (lines []string) {
	r.t.Helper()
	for _, e := range Collect(r.t, r.books.Entries(r.t.Context(), ledger.EntryFilter{Consumer: r.consumer.Name})) {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %d", short(e.Key), e.State, e.Outcome, e.Attempts)), " "))
	}
	return lines
}

func (r *rig) entry(id string, revision int64) ledger.Entry {
	r.t.Helper()
	e, err := r.books.Entry(r.t.Context(), r.consumer.Name, event.Key{RequestID: id, Revision: revision, Operation: "op"})
	Must(r.t, err)
	return e
}

func (r *rig) reviews() []ledger.Review {
	r.t.Helper()
	return Collect(r.t, r.books.Reviews(r.t.Context(), ledger.ReviewFilter{}))
}

// makeDue ends every backoff, and runs what is then due.
func (r *rig) makeDue() int {
	r.t.Helper()
	r.Do("UPDATE onceward.entries SET due_at = now() WHERE due_at IS NOT NULL")
	return r.drain()
}

func (r *rig) drain() int {
	r.t.Helper()
	done, err := r.inbox.Drain(r.t.Context(), nil)
	Must(r.t, err)
	return done.Resumed
}

const (
	newDone      = "NEW RECORDED SUCCEEDED"
	newParked    = "NEW PENDING"
	newBroken    = "NEW NEEDS_REVIEW"
	revisionDone = "NEW_REVISION RECORDED SUCCEEDED"
	duplicate    = "DUPLICATE_SKIPPED RECORDED SUCCEEDED"
	conflict     = "IDENTITY_CONFLICT RECORDED SUCCEEDED"
)

func lines(all ...string) []string { return all }
