//go:build scale

package growth_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

var longSoak = flag.Bool("growth.soak", false, "soak in steps of five days, with more traffic, and check the size on disk too")

const day = 24 * time.Hour

func newClockedRig(t *testing.T, retention onceward.Retention) *rig {
	t.Helper()
	r := rigOn(t, ClockedDatabase(t))
	// The long soak runs alone, where no other test's transaction keeps its dead rows.
	r.consumer.Retention, r.liveOnly = retention, !*longSoak
	return r
}

func (r *rig) now() (now time.Time) {
	Must(r.t, r.QueryRow(r.t.Context(), "SELECT now()").Scan(&now))
	return now
}

// rowsIn reads in a session that reports before the next count begins. Another could report in the middle of it.
func (r *rig) rowsIn(from string, args ...any) (n int) {
	Must(r.t, r.pool.QueryRow(r.t.Context(), "SELECT count(*) FROM "+from, args...).Scan(&n))
	return n
}

// sentAt returns a record that was made and sent at a time.
func sentAt(at time.Time, request string, revision int) event.Record {
	record := event.Event{Topic: "t", RequestID: request, Revision: int64(revision), Operation: "op", Time: at, Payload: []byte(`{"cents":1250}`)}.Record()
	record.Time = at
	return record
}

func TestRetentionReadsOnlyWhatHasNewlyAged(t *testing.T) {
	t.Parallel()
	r := newClockedRig(t, onceward.Retention{Payloads: 10 * day, Keys: 30 * day})
	measure := func(name string, n int) cost {
		r.consumer.Name = name
		r.restart()
		r.consume(func(work inbox.Work) error {
			if work.Key.RequestID[0] == 's' {
				return fail(work)
			}
			return nil
		})
		add := func(kind string, n int) {
			now := r.now()
			r.deliver(n, 500, func(i int) event.Record { return sentAt(now, fmt.Sprint(kind, i), 1) })
		}
		wait := func(days time.Duration) {
			r.Advance(days * day)
			r.drain()
		}
		wait(0)
		add("stuck", n)
		wait(2)
		add("to forget", 20)
		wait(2)
		add("pruned", n)
		r.Advance(18 * day)
		add("to prune", 20)
		r.Advance(2 * day)
		add("young", n)
		wait(7)
		r.Do("VACUUM")
		c := r.count(func() { wait(2) })
		Equal(t, r.rowsIn("onceward.entries WHERE consumer = $1", name), 3*n+20)
		Equal(t, r.rowsIn("onceward.entries WHERE consumer = $1 AND removed IS NULL", name), 2*n)
		// A drain also counts the unfinished entries, which is no part of retention.
		c.rows -= r.countWithoutRetention()
		return c
	}
	n := 40 * *scale
	small := measure("small", n)
	large := measure("large", 10*n)
	t.Logf("%d rows at %d, and %d at %d (%s)", small.rows, n, large.rows, 10*n, large.where)
	if large.rows > small.rows*5/4 {
		t.Error("the rows read grew with the ledger")
	}
}

func (r *rig) countWithoutRetention() int {
	defer func(set onceward.Retention) { r.consumer.Retention = set }(r.consumer.Retention)
	r.consumer.Retention = onceward.Retention{}
	r.restart()
	r.consume(succeed)
	return r.count(r.drain).rows
}

// The ledger is measured every 60 days. Repeats keep some requests for twice that long, so it is full by day 240.
func TestOverAYearTheLedgerLevelsOffAndNoRepeatRunsAgain(t *testing.T) {
	t.Parallel()
	const keys = 60
	stride, perStep := 30, 12
	if *longSoak {
		stride, perStep = 5, 300
	}
	var (
		r      = newClockedRig(t, onceward.Retention{Payloads: 20 * day, Keys: keys*day - time.Hour})
		random = rand.New(rand.NewPCG(1, 2))
		mu     sync.Mutex
		calls  = map[string]int{}
		sent   [][]event.Record
		counts = map[ledger.Disposition]int{}
	)
	r.consumer.OrderBy = inbox.ByRecordKey
	r.app.Perform(r.consumer, recovery.Effect{Steps: []recovery.Step{{
		Do: func(_ context.Context, call recovery.Call) (recovery.Result, error) {
			mu.Lock()
			defer mu.Unlock()
			calls[call.Key.String()]++
			return recovery.Result{}, nil
		},
		Dependency: recovery.NewDependency(retry.Limits{Failures: 1 << 30}),
	}}})
	ops := r.app.Operator("ops")
	deliver := func(records []event.Record, want ledger.Disposition) {
		results, err := ops.Inboxes["c"].Deliver(t.Context(), records...)
		Must(t, err)
		for _, result := range results {
			Equal(t, result.Disposition, want)
			counts[want]++
		}
	}
	// some returns the nth part of the records that were first sent so many days ago.
	some := func(daysAgo, first, nth int) (records []event.Record) {
		for i := first; daysAgo/stride < len(sent) && i < perStep; i += nth {
			records = append(records, sent[len(sent)-1-daysAgo/stride][i])
		}
		return records
	}
	step := func() {
		now, fresh := r.now(), make([]event.Record, perStep)
		for i := range fresh {
			fresh[i] = sentAt(now, fmt.Sprintf("%016x", random.Uint64()), 1)
		}
		deliver(fresh, ledger.New)
		sent = append(sent, fresh)
		revised := some(30, 0, 4)
		for i := range revised {
			revised[i] = sentAt(now, revised[i].Headers.Get(event.HeaderRequestID), 2)
		}
		deliver(revised, ledger.NewRevision)
		// These come at the last moment inside the horizon, as a relay would send them again.
		resent := some(keys, 0, 3)
		for i := range resent {
			resent[i].Time = now
		}
		deliver(resent, ledger.DuplicateSkipped)
		// These have just been forgotten.
		deliver(some(keys+stride, 1, 12), ledger.Invalid)
		Collect(t, ops.DecideAll(t.Context(), recovery.Selection{}, recovery.Decision{Choice: recovery.Dismiss}))
		r.drain()
		r.Advance(time.Duration(stride) * day)
		if *longSoak {
			r.Do("VACUUM ANALYZE")
		}
	}

	type sample struct{ rows, tallies, bytes, reads float64 }
	var samples []sample
	for days := keys; days <= 7*keys; days += keys {
		before := sum(counts)
		read := r.count(func() {
			for range keys / stride {
				step()
			}
		})
		// How many tallies there are depends on how many connections were used.
		s := sample{reads: float64(read.rows) / float64(sum(counts)-before), tallies: float64(r.rowsIn("onceward.tallies"))}
		s.rows = -s.tallies
		for _, table := range r.Strings("SELECT oid::regclass::text FROM pg_class WHERE relnamespace = 'onceward'::regnamespace AND relkind = 'r'") {
			s.rows, s.bytes = s.rows+float64(r.rowsIn(table)), s.bytes+float64(r.Int("SELECT pg_total_relation_size($1::text)", table))
		}
		samples = append(samples, s)
		t.Logf("day %d: %d deliveries so far, %.0f rows and %.0f tallies, %.1f MB, %.1f rows read for each delivery (%s)", days, sum(counts), s.rows, s.tallies, s.bytes/1e6, s.reads, read.where)
	}
	level, last := samples[3], samples[6]
	if last.rows > level.rows || last.tallies > 1.5*level.tallies || last.reads > 1.25*level.reads || *longSoak && last.bytes > 1.15*level.bytes {
		t.Errorf("the last half year took the ledger from %+v to %+v", level, last)
	}
	Equal(t, len(calls), counts[ledger.New]+counts[ledger.NewRevision])
	for key, n := range calls {
		if n != 1 {
			t.Errorf("%s was called %d times", key, n)
		}
	}
	t.Log(counts)
}

func sum(counts map[ledger.Disposition]int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}
