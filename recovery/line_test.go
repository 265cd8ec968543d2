package recovery_test

import (
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

func (r *rig) deliverInLine(line string, specs ...string) {
	r.t.Helper()
	r.consumer.OrderBy = inbox.ByRecordKey
	for _, spec := range specs {
		k := key(spec)
		e := event.Event{RequestID: k.RequestID, Revision: k.Revision, Operation: k.Operation, RecordKey: []byte(line), Payload: []byte(`{}`)}
		_, err := r.app().Deliver(r.t.Context(), "c", e.Record())
		Must(r.t, err)
	}
}

func TestALineWaitsForAnUnknownOutcomeAndForItsCallToSettle(t *testing.T) {
	t.Parallel()
	r := rigOn(t, ClockedUnshardedDatabase(t))
	r.only().Lookup = nil
	r.dest.OnPost(loseRequest)
	r.deliverInLine("x", "A1", "B1")
	r.run()
	r.dest.OnPost((*Post).Write)
	r.deliverInLine("y", "C1")
	r.run()
	r.is("A1", "review unknown")
	r.is("C1", "SUCCEEDED")
	Equal(t, r.report("B1").Attempts, 0)

	_, err := r.app().Operator("on-call").Decide(t.Context(), r.report("B1").Review.ID, recovery.Decision{Choice: recovery.Succeeded, Destination: "seen"})
	Must(t, err)
	r.run()
	Equal(t, r.report("B1").State, ledger.Pending)
	r.pass(2 * time.Hour)
	r.is("B1", "SUCCEEDED")
}
