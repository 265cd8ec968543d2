package inbox_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
)

func (s sent) record() event.Record {
	return rec(fmt.Sprintf(`%s|%d "operation":%q,"amount":%d,"do":%q`, s.key.RequestID, s.key.Revision, s.key.Operation, s.amount, s.do))
}

// The ledger begins with entries in every state that a handler can leave them in.
func TestAPreviewEqualsTheRealRunWhenHandlersSucceed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	seen := map[ledger.Disposition]bool{}
	orders := []inbox.Order{inbox.ByRequest, inbox.ByRecordKey}
	if r.Shards().Sharded() {
		orders = orders[:1]
	}
	Property(t, func(t *rapid.T) {
		r.consumer.Name, r.consumer.BatchSize = Name("c"), rapid.IntRange(1, 8).Draw(t, "batchSize")
		r.consumer.LateRevisions = rapid.SampledFrom([]inbox.LatePolicy{inbox.SkipLate, inbox.SkipLate, inbox.ApplyLate}).Draw(t, "late")
		r.consumer.OrderBy = rapid.SampledFrom(orders).Draw(t, "order")
		r.inbox = r.open(r.Pool, r.consumer)
		keyed := func(s sent) event.Record {
			record := s.record()
			record.Key = []byte(rapid.SampledFrom([]string{"x", "x", "y", ""}).Draw(t, "line"))
			return record
		}
		past := rapid.SliceOfN(anySent, 0, 8).Draw(t, "past")
		for _, s := range past {
			r.send(keyed(s))
		}
		records := []event.Record{{Value: []byte("junk")}}
		for _, s := range rapid.SliceOfN(anySent, 10, 30).Draw(t, "range") {
			if s.do = ""; len(past) > 0 && rapid.IntRange(0, 3).Draw(t, "repeat") == 0 {
				s = rapid.SampledFrom(past).Draw(t, "earlier")
			}
			records = append(records, keyed(s))
		}

		deliveries, effects := r.Count("onceward.deliveries"), r.Count("effects")
		preview := r.inbox.Preview()
		defer preview.Close()
		var predicted []inbox.Result
		for some := range slices.Chunk(records, rapid.IntRange(1, 12).Draw(t, "atOnce")) {
			results, err := preview.Deliver(t.Context(), some...)
			Must(t, err)
			predicted = append(predicted, results...)
		}
		Equal(t, [2]int{r.Count("onceward.deliveries"), r.Count("effects")}, [2]int{deliveries, effects})

		Equal(t, summary(predicted), summary(r.send(records...)))
		for _, result := range predicted {
			seen[result.Disposition] = true
		}
		tallied(t, r)
	})
	Equal(t, len(seen), len(ledger.Dispositions()))
}

// tallied holds the tallies against the tables that they count.
func tallied(t *rapid.T, r *rig) {
	t.Helper()
	Equal(t, r.Strings(`SELECT measure || ' ' || sum(n) FROM onceward.tallies WHERE consumer = $1 GROUP BY measure HAVING sum(n) <> 0 ORDER BY 1`, r.consumer.Name),
		r.Strings(`SELECT (measure || ' ' || count(*)) COLLATE "C" FROM (
			SELECT disposition AS measure FROM onceward.deliveries WHERE consumer = $1 UNION ALL
			SELECT CASE state WHEN 'RECORDED' THEN state ELSE 'UNFINISHED' END FROM onceward.entries WHERE consumer = $1) m
			GROUP BY measure ORDER BY 1`, r.consumer.Name))
}

func TestAPreviewWaitsForNoLock(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.deliver("A|1")
	_, err := r.Tx().Exec(t.Context(), r.Everywhere("SELECT FROM onceward.heads FOR UPDATE"))
	Must(t, err)
	preview := r.inbox.Preview()
	defer preview.Close()
	results, err := preview.Deliver(t.Context(), recs("A|1", "A|2", `A|2 "n":1`)...)
	Must(t, err)
	Equal(t, summary(results), lines(duplicate, revisionDone, conflict))
	Equal(t, r.calls, map[string]int{"A|1": 1})
}
