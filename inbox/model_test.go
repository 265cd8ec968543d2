package inbox_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
)

// sent is one delivery. Two with the same key, amount and do are the same event.
type sent struct {
	key    event.Key
	amount int
	do     string
}

// keyed is a delivery with its record key, which may be empty.
type keyed struct {
	sent
	line string
}

// model is the rules of the docs, one delivery at a time, with no batches, locks or database.
type model struct {
	applyLate bool
	// queues has each request's entries in the order in which they run.
	queues    map[string][]*modelEntry
	effects   map[string][]string
	conflicts map[sent]bool
	turns     int
}

type modelEntry struct {
	keyed
	turn int
	// status is an outcome, or one of the two states that a transactional entry can wait in.
	status   string
	attempts int
	parked   bool
}

func (e *modelEntry) unfinished() bool { return e.status == "PENDING" || e.status == "NEEDS_REVIEW" }

func (m *model) revisions(of event.Key) (lower, higher []*modelEntry) {
	for _, e := range m.queues[of.RequestID] {
		if e.key.Operation == of.Operation && e.key.Revision < of.Revision {
			lower = append(lower, e)
		} else if e.key.Operation == of.Operation && e.key.Revision > of.Revision {
			higher = append(higher, e)
		}
	}
	return lower, higher
}

func (m *model) deliver(k keyed) ledger.Disposition {
	s, id := k.sent, k.key.RequestID
	for _, e := range m.queues[id] {
		switch {
		case e.key != s.key:
		case e.sent != s:
			m.conflicts[s] = true
			return ledger.IdentityConflict
		case e.unfinished():
			return ledger.InProgress
		default:
			return ledger.DuplicateSkipped
		}
	}
	lower, higher := m.revisions(s.key)
	m.turns++
	e, disposition := &modelEntry{keyed: k, turn: m.turns, status: "PENDING"}, ledger.New
	if slices.ContainsFunc(higher, func(h *modelEntry) bool { return h.unfinished() || h.status == "SUCCEEDED" }) {
		if disposition = ledger.StaleRevision; !m.applyLate {
			e.status = "SKIPPED"
		}
	} else if len(lower) > 0 {
		disposition = ledger.NewRevision
	}
	m.queues[id] = append(m.queues[id], e)
	if m.next(id) == e {
		m.attempt(e)
	}
	return disposition
}

// next applies any correction, and returns the entry whose turn it is.
func (m *model) next(id string) *modelEntry {
	queue := m.queues[id]
	i := slices.IndexFunc(queue, (*modelEntry).unfinished)
	if i < 0 {
		return nil
	}
	_, higher := m.revisions(queue[i].key)
	if h := slices.IndexFunc(higher, func(e *modelEntry) bool { return e.unfinished() && e.line == queue[i].line }); queue[i].status == "NEEDS_REVIEW" && h >= 0 && !m.applyLate {
		queue[i].status, higher[h].turn = "SKIPPED", queue[i].turn
		j := slices.Index(queue, higher[h])
		queue[i], queue[j] = queue[j], queue[i]
	}
	for _, others := range m.queues {
		if slices.ContainsFunc(others, func(e *modelEntry) bool {
			return e.line != "" && e.line == queue[i].line && e.unfinished() && e.turn < queue[i].turn
		}) {
			return nil
		}
	}
	return queue[i]
}

func (m *model) attempt(e *modelEntry) {
	e.attempts++
	switch {
	case e.do == "reject":
		e.status = "REJECTED"
	case e.do == "break", e.do == "fail" && e.attempts == 2:
		e.status = "NEEDS_REVIEW"
	case e.do == "fail", e.do == "flake" && e.attempts == 1:
		e.parked = true
	default:
		e.status = "SUCCEEDED"
		lower, higher := m.revisions(e.key)
		noEffect := func(o *modelEntry) bool { return o.status != "SUCCEEDED" }
		effect := short(e.key)
		if lower = slices.DeleteFunc(lower, noEffect); len(lower) > 0 {
			effect += " after at " + short(slices.MaxFunc(lower, func(a, b *modelEntry) int { return cmp.Compare(a.key.Revision, b.key.Revision) }).key)
		}
		if len(slices.DeleteFunc(higher, noEffect)) > 0 {
			effect += " late"
		}
		m.effects[e.key.RequestID] = append(m.effects[e.key.RequestID], effect)
		if e.line != "" {
			m.effects[e.line] = append(m.effects[e.line], effect)
		}
	}
}

func (m *model) endBackoffs() {
	for _, queue := range m.queues {
		for _, e := range queue {
			e.parked = false
		}
	}
	for moved := true; moved; {
		moved = false
		for id := range m.queues {
			for e := m.next(id); e != nil && e.status == "PENDING" && !e.parked; e = m.next(id) {
				m.attempt(e)
				moved = true
			}
		}
	}
}

func (m *model) entries() map[event.Key]string {
	all := map[event.Key]string{}
	for id := range m.queues {
		m.next(id)
		for _, e := range m.queues[id] {
			all[e.key] = fmt.Sprint(e.status, " ", e.attempts)
		}
	}
	return all
}

var anySent = rapid.Custom(func(t *rapid.T) sent {
	return sent{
		key: event.Key{
			RequestID: rapid.SampledFrom([]string{"A", "B", "C"}).Draw(t, "request"),
			Revision:  rapid.Int64Range(0, 4).Draw(t, "revision"),
			Operation: rapid.SampledFrom([]string{"op", "op", "ship"}).Draw(t, "operation"),
		},
		amount: rapid.SampledFrom([]int{1, 1, 1, 2}).Draw(t, "amount"),
		do:     rapid.SampledFrom([]string{"", "", "", "", "reject", "break", "fail", "flake"}).Draw(t, "do"),
	}
})

// Workers race, so the test cannot know their order beforehand. It takes the order from the audit
// trail, and requires that the model, fed in that order, agrees on everything else.
func TestAnyMixOfDeliveriesMatchesTheModel(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	seen := map[ledger.Disposition]bool{}
	Property(t, func(t *rapid.T) {
		m := &model{applyLate: rapid.Bool().Draw(t, "applyLate"), queues: map[string][]*modelEntry{}, effects: map[string][]string{}, conflicts: map[sent]bool{}}
		r.consumer.Name, r.consumer.BatchSize = Name("c"), rapid.IntRange(1, 12).Draw(t, "batchSize")
		r.consumer.Retry.Waits = []time.Duration{time.Hour}
		r.consumer.LateRevisions = map[bool]inbox.LatePolicy{true: inbox.ApplyLate}[m.applyLate]
		r.inSets, r.consumer.OrderBy = rapid.Bool().Draw(t, "inSets"), inbox.ByRecordKey
		lines := rapid.SampledFrom([][]string{{""}, {"x"}, {"x", "y", ""}}).Draw(t, "lines")
		if r.Shards().Sharded() {
			r.consumer.OrderBy, lines = inbox.ByRequest, []string{""}
		}
		r.inbox = r.open(r.Pool, r.consumer)

		var history []keyed
		for range rapid.IntRange(1, 3).Draw(t, "phases") {
			start := len(history)
			work := make([][]event.Record, rapid.IntRange(1, 4).Draw(t, "workers"))
			for range rapid.IntRange(1, 25).Draw(t, "deliveries") {
				s := anySent.Draw(t, "sent")
				if len(history) > 0 && rapid.IntRange(0, 3).Draw(t, "repeat") == 0 {
					s = rapid.SampledFrom(history).Draw(t, "earlier").sent
				}
				w := rapid.IntRange(0, len(work)-1).Draw(t, "worker")
				work[w] = append(work[w], rec(fmt.Sprintf(`%s|%d "operation":%q,"event_id":"%d","amount":%d%s,"do":%q`,
					s.key.RequestID, s.key.Revision, s.key.Operation, len(history), s.amount, []string{"", ".0"}[len(history)%2], s.do)))
				history = append(history, keyed{s, rapid.SampledFrom(lines).Draw(t, "line")})
				work[w][len(work[w])-1].Key = []byte(history[len(history)-1].line)
			}
			results := deliverAtOnce(t, r.inbox, work)

			trail := Collect(t, r.books.Deliveries(t.Context(), ledger.DeliveryFilter{Consumer: r.consumer.Name}))
			Equal(t, len(trail), len(history))
			for _, d := range trail[start:] {
				var i int
				_, _ = fmt.Sscan(d.EventID, &i)
				want := m.deliver(history[i])
				Equal(t, [2]ledger.Disposition{d.Disposition, results[d.EventID]}, [2]ledger.Disposition{want, want})
				seen[want] = true
			}
			agree(t, r, m)
			r.makeDue()
			m.endBackoffs()
			agree(t, r, m)
		}
	})
	Equal(t, len(seen), 6)
}

func deliverAtOnce(t *rapid.T, in *inbox.Inbox, work [][]event.Record) map[string]ledger.Disposition {
	var workers errgroup.Group
	results := make([][]inbox.Result, len(work))
	for i, records := range work {
		workers.Go(func() (err error) {
			results[i], err = in.Deliver(t.Context(), records...)
			return err
		})
	}
	Must(t, workers.Wait())
	byEvent := map[string]ledger.Disposition{}
	for _, result := range slices.Concat(results...) {
		byEvent[result.EventID] = result.Disposition
	}
	return byEvent
}

func agree(t *rapid.T, r *rig, m *model) {
	t.Helper()
	name := r.consumer.Name
	entries, inReview := map[event.Key]string{}, 0
	for _, e := range Collect(t, r.books.Entries(t.Context(), ledger.EntryFilter{Consumer: name})) {
		entries[e.Key] = fmt.Sprint(cmp.Or(string(e.Outcome), string(e.State)), " ", e.Attempts)
		if e.State == ledger.NeedsReview {
			inReview++
		}
	}
	Equal(t, entries, m.entries())

	effects := map[string][]string{}
	for _, effect := range r.Strings("SELECT key || note FROM effects WHERE consumer = $1 ORDER BY n", name) {
		id, _, _ := strings.Cut(effect, "|")
		effects[id] = append(effects[id], effect)
	}
	for _, line := range []string{"x", "y"} {
		if inLine := r.Strings("SELECT key || note FROM effects WHERE consumer = $1 AND line = $2 ORDER BY n", name, line); len(inLine) > 0 {
			effects[line] = inLine
		}
	}
	Equal(t, effects, m.effects)

	open := func(kind ledger.ReviewKind) int {
		return len(Collect(t, r.books.Reviews(t.Context(), ledger.ReviewFilter{Consumer: name, Kind: kind})))
	}
	Equal(t, [2]int{open(ledger.ReviewConflict), open(ledger.ReviewFailed)}, [2]int{len(m.conflicts), inReview})
}
