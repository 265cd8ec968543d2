package recovery_test

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/outbox"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// projection is a consumer called c, whose handler logs each of its runs in a table, and enqueues an event.
type projection struct {
	*DB
	t        *testing.T
	consumer onceward.Consumer
	version  string
	// fault, unless nil, is asked before the handler writes.
	fault func(inbox.Work) error
	// inSets has the handler take many pieces of work in one call.
	inSets bool
}

func newProjection(t *testing.T) *projection {
	t.Helper()
	t.Parallel()
	return projectionOn(t, ClockedDatabase(t))
}

func projectionOn(t *testing.T, db *DB) *projection {
	db.Do("CREATE TABLE applied (n serial, what text, told text)")
	return &projection{DB: db, t: t, version: "v1", consumer: onceward.Consumer{Name: "c", Retry: retry.Policy{Attempts: 2, Waits: []time.Duration{time.Hour}}}}
}

// keyOf turns A1 into revision 1 of request A, and A1ship into that of its operation ship.
func keyOf(spec string) event.Key {
	return event.Key{RequestID: spec[:1], Revision: int64(spec[1] - '0'), Operation: cmp.Or(spec[2:], "op")}
}

func specOf(k event.Key) string {
	return fmt.Sprint(k.RequestID, k.Revision, strings.TrimPrefix(k.Operation, "op"))
}

func (p *projection) handle(ctx context.Context, tx pgx.Tx, work inbox.Work) (string, error) {
	if p.fault != nil {
		if err := p.fault(work); err != nil {
			return "", err
		}
	}
	told := string(work.JSON())
	if redo := work.Redo; redo != nil && redo.Succeeded {
		told += fmt.Sprintf(" for %s%s", redo.Destination, redo.Payload)
	}
	if _, err := tx.Exec(ctx, "INSERT INTO applied (what, told) VALUES ($1, $2)", specOf(work.Key), told); err != nil {
		return "", err
	}
	return fmt.Sprint("row-", work.Run()), outbox.Enqueue(ctx, tx, event.Event{Topic: "out", RequestID: specOf(work.Key), Operation: "said"})
}

func (p *projection) app() *onceward.App {
	log, _ := Log(p.t)
	app := onceward.New(p.Pool, nil, onceward.Config{Logger: log, Version: p.version, RelayElsewhere: true})
	if !p.inSets {
		app.Consume(p.consumer, inbox.HandlerFunc(p.handle))
		return app
	}
	app.Consume(p.consumer, inbox.SetFunc(func(ctx context.Context, tx pgx.Tx, set []inbox.Work) (destinations []string, err error) {
		for _, work := range set {
			destination, err := p.handle(ctx, tx, work)
			if err != nil {
				return nil, err
			}
			destinations = append(destinations, destination)
		}
		return destinations, nil
	}))
	return app
}

func (p *projection) ops() recovery.Operator { return p.app().Operator("ops") }

// recordOf has one record key for all, so that a consumer which orders by that has one line.
func recordOf(spec, payload string) event.Record {
	k := keyOf(spec)
	return event.Record{Topic: "in", Key: []byte("one"), Value: []byte(payload), Headers: event.Headers{
		{Name: event.HeaderRequestID, Value: []byte(k.RequestID)}, {Name: event.HeaderRevision, Value: []byte(spec[1:2])}, {Name: event.HeaderOperation, Value: []byte(k.Operation)},
	}}
}

func (p *projection) send(spec, payload string) ledger.Disposition {
	p.t.Helper()
	result, err := p.app().Deliver(p.t.Context(), "c", recordOf(spec, payload))
	Must(p.t, err)
	return result.Disposition
}

func (p *projection) deliver(specs ...string) {
	p.t.Helper()
	for _, spec := range specs {
		p.send(spec, "1")
	}
}

func (p *projection) drain() {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), Patience)
	defer cancel()
	_, err := p.app().Drain(ctx)
	Must(p.t, err)
}

func (p *projection) applied() []string { return p.Strings("SELECT what FROM applied ORDER BY n") }

func (p *projection) report(spec string) ledger.Report {
	p.t.Helper()
	report, err := p.app().Report(p.t.Context(), "c", keyOf(spec))
	Must(p.t, err)
	return report
}

func (p *projection) lastReview() int64 { return int64(p.Int("SELECT max(id) FROM onceward.reviews")) }

func (p *projection) decide(spec string, choice recovery.Choice) (recovery.Ruling, error) {
	return p.ops().Decide(p.t.Context(), p.report(spec).Review.ID, recovery.Decision{Choice: choice})
}

func named(specs ...string) (chosen recovery.Redoing) {
	for _, spec := range specs {
		chosen.Keys = append(chosen.Keys, keyOf(spec))
	}
	return chosen
}

// redo returns each key with its next run, or with 0 if it was refused.
func redo(ctx context.Context, o recovery.Operator, chosen recovery.Redoing, m recovery.Mending) (lines []string, err error) {
	m.Note = "a test"
	for one, err := range o.Redo(ctx, "c", chosen, m) {
		if err != nil {
			return lines, err
		}
		lines = append(lines, fmt.Sprint(specOf(one.Key), "#", one.Run))
	}
	return lines, nil
}

func (p *projection) redo(chosen recovery.Redoing, m recovery.Mending) []string {
	p.t.Helper()
	lines, err := redo(p.t.Context(), p.ops(), chosen, m)
	Must(p.t, err)
	return lines
}

func (p *projection) refuses(chosen recovery.Redoing, m recovery.Mending, why ...string) {
	p.t.Helper()
	_, err := redo(p.t.Context(), p.ops(), chosen, m)
	Fails(p.t, err, why...)
}

// failFor is a fault for one key.
func failFor(spec string, err error) func(inbox.Work) error {
	return func(work inbox.Work) error {
		if specOf(work.Key) == spec {
			return err
		}
		return nil
	}
}
