package inbox_test

import (
	"context"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
)

func newLineRig(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	return rigOn(t, UnshardedDatabase(t, createEffects), func(c *inbox.Consumer) { c.OrderBy = inbox.ByRecordKey })
}

// inLine turns `x:A|1` into a record with the key x.
func inLine(specs ...string) (records []event.Record) {
	for _, spec := range specs {
		key, rest, _ := strings.Cut(spec, ":")
		record := rec(rest)
		record.Key = []byte(key)
		records = append(records, record)
	}
	return records
}

func TestEventsWithOneRecordKeyWaitForOneAnother(t *testing.T) {
	r := newLineRig(t)
	Equal(t, summary(r.send(inLine(`x:A|1 "do":"flake"`, "x:B|1", "y:C|1", ":D|1")...)), lines(newParked, newParked, newDone, newDone))
	elsewhere := inLine("x:E|1", "x:F|1")
	elsewhere[0].Topic = "other"
	Equal(t, summary(r.send(elsewhere...)), lines(newDone, newParked))
	Equal(t, r.drain(), 0)
	Equal(t, r.makeDue(), 3)
	Equal(t, r.effects(), lines("C|1", "D|1", "E|1", "A|1", "B|1", "F|1"))
}

func TestAnEntryWokenByOneQueueStillWaitsForTheOther(t *testing.T) {
	r := newLineRig(t)
	r.send(inLine(`x:A|1 "do":"flake"`, `y:B|1 "do":"fail"`, "x:B|2")...)
	r.Do("UPDATE onceward.entries SET due_at = now() WHERE request_id = 'A'")
	Equal(t, r.drain(), 1)
	Equal(t, r.entries(), lines("A|1 RECORDED SUCCEEDED 2", "B|1 PENDING 1", "B|2 PENDING 0"))
	Equal(t, r.entry("B", 2).DueAt.IsZero(), true)
}

func TestAReportNamesTheReviewThatHoldsItsLineUp(t *testing.T) {
	r := newLineRig(t)
	r.send(inLine(`x:A|1 "do":"break"`, "x:B|1")...)
	report, err := r.books.Report(t.Context(), "c", event.Key{RequestID: "B", Revision: 1, Operation: "op"})
	Must(t, err)
	Equal(t, report.Verdict, ledger.Blocked)
	Equal(t, report.Review.Key.RequestID, "A")
}

func TestAPreviewKnowsWhatWaitsInALine(t *testing.T) {
	r := newLineRig(t)
	r.send(inLine(`x:A|1 "do":"break"`, `y:B|1 "do":"break"`)...)
	preview := r.inbox.Preview()
	defer preview.Close()
	records := inLine("x:C|1", "y:B|2", "y:D|1", "x:C|1", "x:E|1")
	var predicted []inbox.Result
	for _, record := range records {
		results, err := preview.Deliver(t.Context(), record)
		Must(t, err)
		predicted = append(predicted, results...)
	}
	Equal(t, summary(predicted), lines(newParked, revisionDone, newDone, "IN_PROGRESS PENDING", newParked))
	Equal(t, summary(r.send(records...)), summary(predicted))
}

func TestAnEntryWhoseLineIsTakenDoesNotRunOnItsRequestAlone(t *testing.T) {
	r := newLineRig(t)
	r.send(inLine(`x:A|1 "do":"flake"`, `y:B|1 "do":"flake"`, "x:B|2", `:C|1 "do":"flake"`, `:D|1 "do":"flake"`)...)
	holder, err := r.Begin(t.Context())
	Must(t, err)
	defer func() { _ = holder.Rollback(t.Context()) }()
	_, err = holder.Exec(t.Context(), "SELECT FROM onceward.heads WHERE request_id = (SELECT line FROM onceward.entries WHERE request_id = 'A') FOR UPDATE")
	Must(t, err)

	Go(t, func(ctx context.Context) error { return r.inbox.Run(ctx, nil) })
	finish := func(id string, effects int) {
		r.Do("UPDATE onceward.entries SET due_at = now() WHERE request_id = $1 AND revision = 1", id)
		Eventually(t, id+" has run", func() bool { return len(r.effects()) >= effects })
	}
	// B|1 wakes B|2. The pass that takes C has it too, and is over before the one that takes D.
	finish("B", 1)
	finish("C", 2)
	finish("D", 3)
	Equal(t, r.effects(), lines("B|1", "C|1", "D|1"))
	Must(t, holder.Rollback(t.Context()))
	finish("A", 5)
	Equal(t, r.effects()[3:], lines("A|1", "B|2 after at B|1"))
}

func TestNoWakeUpIsLostWhenARequestAndALineComeFreeAtOnce(t *testing.T) {
	t.Parallel()
	// So small a batch takes no followers, and each worker holds only one of B|2's heads.
	r := rigOn(t, UnshardedDatabase(t, createEffects), func(c *inbox.Consumer) { c.OrderBy, c.BatchSize = inbox.ByRecordKey, 3 })
	r.send(inLine(`x:A|1 "do":"flake"`, `y:B|1 "do":"flake"`, "x:B|2")...)
	meet := make(chan struct{})
	r.hook = func(ctx context.Context, _ pgx.Tx, work inbox.Work) error {
		if work.Key.Revision == 1 {
			select {
			case meet <- struct{}{}:
			case <-meet:
			case <-ctx.Done():
			}
		}
		return ctx.Err()
	}
	r.makeDue()
	Equal(t, r.entries(), lines("A|1 RECORDED SUCCEEDED 2", "B|1 RECORDED SUCCEEDED 2", "B|2 RECORDED SUCCEEDED 1"))
}

func TestOnlyARevisionInTheSameLineIsACorrection(t *testing.T) {
	r := newLineRig(t)
	r.send(inLine(`y:B|1 "do":"fail"`, `x:A|1 "do":"break"`, "y:A|2")...)
	Equal(t, r.entries(), lines("A|1 NEEDS_REVIEW 1", "A|2 PENDING 0", "B|1 PENDING 1"))
	r.send(inLine("x:A|3")...)
	Equal(t, r.effects(), lines("A|3"))
}

// A claim locks heads in sorted order, and all else locks lines first. The two must agree.
func TestALinesHeadSortsBeforeEveryRequest(t *testing.T) {
	r := newLineRig(t)
	r.send(inLine("x:!|1")...)
	Equal(t, r.Strings("SELECT min(request_id) FROM onceward.heads"), r.Strings("SELECT line FROM onceward.entries WHERE request_id = '!'"))
}

func TestACorrectionIsFoundBehindRevisionsInOtherLines(t *testing.T) {
	r := newLineRig(t)
	r.consumer.BatchSize, r.consumer.Retry.Attempts = 1, 2
	r.inbox = r.open(r.Pool, r.consumer)
	r.send(inLine(`x:A|1 "do":"fail"`, "y:A|2", "y:A|3", "y:A|4", "x:A|5")...)
	r.makeDue()
	Equal(t, r.effects(), lines("A|5"))
}

func TestDebeziumsKeyIsOneLineInOrOutOfItsQuotes(t *testing.T) {
	r := newLineRig(t)
	r.consumer.Envelope = inbox.Debezium
	r.inbox = r.open(r.Pool, r.consumer)
	Equal(t, summary(r.send(inLine(`"x":A|1 "do":"fail"`, "x:B|1")...)), lines(newParked, newParked))
}
