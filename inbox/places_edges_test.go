package inbox_test

import (
	"strings"
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/entry"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestATombstoneSharesItsOperationWithEveryRecordOfItsKey(t *testing.T) {
	t.Parallel()
	l := newLogged(t, func(c *inbox.Consumer) {
		by(inbox.FromRecordTime, "")(c)
		c.Operation = ""
	})
	records := at("K=a 0/0 @1", "K=- 0/1 @5", `K={"operation":"merge"} 0/2 @3`, "K=b 0/3 @4")
	records[3].Headers = event.Headers{{Name: event.HeaderOperation, Value: []byte("save")}}
	Equal(t, l.take(records...), "new:1000 new:5000 stale:3000 stale:4000")
	Equal(t, l.Strings("SELECT DISTINCT operation FROM onceward.entries"), lines("sync"))

	for _, place := range []inbox.Locator{"field:kind", "type"} {
		l.consumer.Identity.Operation = place
		Fails(t, l.consumer.Validate(), "a tombstone has no", string(place))
	}
}

func TestAStateWithATimeNeedsNoOperation(t *testing.T) {
	t.Parallel()
	l := newLogged(t, func(c *inbox.Consumer) {
		c.Identity, c.Operation = inbox.Identity{RequestID: inbox.FromRecordKey, Revision: "time:at"}, ""
	})
	l.send(at(`K={"at":"2030-01-01T00:00:00Z"} 0/0 @1`, `L={"at":"2030-01-01T00:00:00Z","operation":"own"} 0/1 @1`)...)
	Equal(t, l.Strings("SELECT operation FROM onceward.entries ORDER BY request_id"), lines("sync", "own"))
}

func TestRevisionsFromEarlierSettingsMakeNoNewWorkStale(t *testing.T) {
	t.Parallel()
	l := newLogged(t, func(c *inbox.Consumer) { c.Identity.RequestID = inbox.FromRecordKey })
	l.send(at(`A={"revision":50} 0/0 @1`, `B={"revision":50} 0/1 @1`, `C={"revision":1} 0/2 @1`)...)
	by(inbox.FromOffset, "")(&l.consumer)
	var err error
	l.inbox, err = inbox.New(l.Pool, l.consumer, l.rig, inbox.Config{})
	Must(t, err)

	// B's record was written before its request's last entry was made, so it may be either older or newer.
	records := at("A=- 0/3 @2", "B=- 0/4 @2", "C=- 0/5 @2")
	records[0].Time = time.Now().Add(time.Minute).Truncate(time.Millisecond)
	Equal(t, l.take(records...), "new:51 invalid new:5")
	Contains(t, l.reviews()[0].Reason, "cannot be put in order", "revision 50", "other settings")
	Equal(t, l.decideAll(entry.ChoseRetry), lines("SUCCEEDED"))
	Equal(t, l.take(records...), "duplicate:51 duplicate:51 duplicate:5")
}

func TestAReplayOfOlderRecordsOpensNoReview(t *testing.T) {
	t.Parallel()
	l := newLogged(t, by(inbox.FromRecordTime, ""))
	// The newest has the first revision of this millisecond, so none is left below it.
	records := at("K=a 0/0 @5", "K=- 0/1 @5", "K=b 0/2 @5")
	Equal(t, l.take(records[2]), "new:5000")
	Equal(t, l.audited(records...), []bool{false, false, true})
	Equal(t, l.take(records...), "stale stale duplicate:5000")
	Equal(t, l.take(records...), "duplicate duplicate duplicate:5000")
	Equal(t, l.take(at("K=x 0/3 @4")...), "stale:4000")
	Equal(t, l.take(at("K=y 0/4 @4", "K=z 0/5 @4")...), "stale:4001 stale:4002")
	Equal(t, l.applied["K"], lines("b"))
	Equal(t, len(l.reviews()), 0)

	c := newConnector(t)
	changes := c.write("r K=a null @1", "r K=b null @2", "u K=c~ 10 @3", "r K=d 20 @4", "u K=e~ 30 @5", "u K=f~ 40 @6")
	Equal(t, c.take(changes[3:]...), "new:20 new:30 new:40")
	Equal(t, c.take(changes[:3]...), "stale:0 stale stale:10")
	Equal(t, strings.Count(c.take(changes...), "duplicate"), 6)
	Equal(t, len(c.reviews()), 0)
}

func TestASnapshotMendsARowThatGoesOnChanging(t *testing.T) {
	t.Parallel()
	c := newConnector(t)
	Equal(t, c.stream("c K=a~ 30 @3", "r K=b null @4", "u K=c~ 40 @5"), "invalid new:0 new:40")
	Equal(t, c.decideAll(entry.ChoseRetry), lines("SKIPPED"))
	Equal(t, c.row("K"), "b c")
}

// PostgreSQL logs a new row before it checks the key, and then waits for the transaction that holds the old one.
func TestAnInsertThatWaitedForADeleteIsTheNewer(t *testing.T) {
	t.Parallel()
	c := newConnector(t)
	changes := []string{"u K=a 80 @10", "d K=- 100 @10", "c K=b 90 @11", "u K=c 120 @12"}
	Equal(t, c.stream(changes...), "new:80 new:100 new:101 new:120")
	Equal(t, strings.Count(c.stream(changes...), "duplicate"), 4)
	Equal(t, c.stream("d L=- 100 @10", "c L=old 90 @9"), "new:100 stale:90")
}

func TestASnapshotFromBeforeAChangeWithTheSameTimeIsStale(t *testing.T) {
	t.Parallel()
	c := newConnector(t)
	Equal(t, c.stream("u K=new 200 @1000", "r K=old 100 @1000"), "new:200 stale:100")
}

func TestAHeldChangeThatIsSentAgainStaysWithItsReview(t *testing.T) {
	t.Parallel()
	c := newConnector(t)
	swap := []string{"c K=b 20 @2", "d K=- 30 @2"}
	c.stream("c K=a 10 @1")
	Equal(t, c.stream(append(swap, swap...)...), "new:20 invalid duplicate:20 invalid")
	Equal(t, len(c.decideAll(entry.ChoseDismiss)), 1)
	Equal(t, c.stream(append([]string{"r K=b 40 @3"}, swap...)...), "new:40 duplicate:20 invalid")
	Equal(t, c.row("K"), "a b b")
	Equal(t, len(c.reviews()), 0)
}

func TestAReviewThatARetryLeavesOpenHasTodaysReason(t *testing.T) {
	t.Parallel()
	c := newConnector(t)
	c.stream("c K=a 500 @10")
	Equal(t, c.stream("u K=b 20 @50", "u K=c~ 600 @51"), "invalid new:600")
	Contains(t, c.reviews()[0].Reason, "source server has changed")
	Equal(t, c.decideAll(entry.ChoseRetry), lines("open"))
	Contains(t, c.reviews()[0].Reason, "older than a change that left out large values")
}
