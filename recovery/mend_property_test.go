package recovery_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

var mendSeeds = flag.Int("mend.seeds", 3, "how many series of mends to try")

// series is one seeded run of deliveries and mends, of one request with two operations.
type series struct {
	*rand.Rand
	t  *testing.T
	db *DB
	// sent has the keys in the order of their first deliveries.
	sent []string
}

func eachSeries(t *testing.T, run func(*testing.T, *rand.Rand)) {
	t.Parallel()
	for seed := range *mendSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { run(t, rand.New(rand.NewPCG(uint64(seed), 14))) })
	}
}

func (s *series) next() string {
	spec := fmt.Sprint("A", len(s.sent), []string{"", "ship"}[s.IntN(2)])
	s.sent = append(s.sent, spec)
	return spec
}

// some is most often a run of keys up to the last, since any other choice is refused.
func (s *series) some() []string {
	from, to := s.IntN(len(s.sent)), len(s.sent)
	if s.IntN(3) == 0 {
		to = from + 1
	}
	return s.sent[max(from, to-3):to]
}

func (s *series) mayBeRefused(err error) {
	s.t.Helper()
	if !errors.Is(err, recovery.ErrNotAllowed) {
		Must(s.t, err)
	}
}

func (s *series) open() []ledger.Review {
	return Collect(s.t, ledger.Open(s.db.Pool, ledger.Config{}).Reviews(s.t.Context(), ledger.ReviewFilter{}))
}

var backedUp = []string{"heads", "entries", "deliveries", "history", "reviews", "runs", "pauses", "tallies", "features"}

// tables returns each table of the backup, in every shard that has one.
func (s *series) tables() (all []string) {
	for _, table := range backedUp {
		all = append(all, strings.Split(s.db.Everywhere("onceward."+table), ";")...)
	}
	return all
}

func (s *series) backUp() {
	for i, table := range s.tables() {
		s.db.Do(fmt.Sprintf("DROP TABLE IF EXISTS kept_%d; CREATE TABLE kept_%[1]d AS TABLE %s", i, table))
	}
}

func (s *series) restore() {
	statements := "SET LOCAL ledger.writer = 'on';"
	for i, table := range s.tables() {
		statements += fmt.Sprintf("DELETE FROM %s; INSERT INTO %[1]s OVERRIDING SYSTEM VALUE TABLE kept_%d;", table, i)
	}
	s.db.Do(statements)
}

func TestNoSeriesOfMendsReplaysAndRestoresSendsARunTwiceOrHidesOlderWorkOnTop(t *testing.T) {
	eachSeries(t, func(t *testing.T, random *rand.Rand) {
		r := newRig(t)
		s, ctx := &series{Rand: random, t: t, db: r.DB}, t.Context()
		r.only().Authoritative = true
		faults := rand.New(rand.NewPCG(random.Uint64(), 0))
		r.dest.OnPost(func(p *Post) {
			[]func(*Post){loseReply, once(loseRequest), (*Post).Write, (*Post).Write}[faults.IntN(4)](p)
		})
		submit := func(spec, payload string) {
			_, err := r.app().Submit(ctx, "c", keyOf(spec), []byte(payload))
			Must(t, err)
		}
		// settle plays a person who looks at the destination before deciding, and leaves warnings open.
		settle := func() {
			for r.run(); r.Count("onceward.entries WHERE state <> 'RECORDED'") > 0; r.pass(anHour) {
				for _, review := range s.open() {
					if review.Kind == ledger.ReviewFailed || review.Kind == ledger.ReviewUnknown {
						r.reconcile()
						_, err := r.app().Operator("ops").Decide(ctx, review.ID, recovery.Decision{Choice: recovery.Retry})
						s.mayBeRefused(ignoreClosed(err))
					}
				}
			}
		}
		submit(s.next(), "0")
		s.backUp()
		for step := range 18 {
			switch action := s.IntN(10); {
			case action < 2 && len(s.sent) < 5:
				submit(s.next(), "0")
			case action < 5:
				s.mayBeRefused(r.redo(newCall, s.some()...))
			case action < 6:
				submit(s.sent[len(s.sent)-1], fmt.Sprint(step+1))
				for _, review := range s.open() {
					_, err := r.app().Operator("ops").Accept(ctx, review.ID, newCall)
					s.mayBeRefused(err)
				}
			case action < 8:
				s.backUp()
			default:
				// A mend that is lost half way shows nowhere, so the runbook has a person order it again.
				settle()
				warned := slices.ContainsFunc(s.open(), isLate)
				if warned {
					continue
				}
				s.restore()
				r.repair(inbox.Restore{Resubmits: new(time.Hour)})
				s.mayBeRefused(ignoreMissing(r.redo(newCall, s.sent[0])))
				for _, spec := range s.sent {
					submit(spec, "0")
				}
				r.pass(anHour)
			}
			if s.IntN(3) > 0 {
				settle()
			}
		}
		settle()

		writes := r.dest.Writes()
		Equal(t, slices.Compact(slices.Sorted(slices.Values(writes))), slices.Sorted(slices.Values(writes)))
		if newest := keyOf(s.sent[len(s.sent)-1]); !slices.ContainsFunc(s.open(), isLate) {
			Contains(t, writes[len(writes)-1], newest.String())
		}
	})
}

func isLate(r ledger.Review) bool { return r.Kind == ledger.ReviewLate }

func ignoreClosed(err error) error {
	if errors.Is(err, recovery.ErrAlreadyDecided) {
		return nil
	}
	return err
}

func ignoreMissing(err error) error {
	if errors.Is(err, ledger.ErrNotFound) {
		return nil
	}
	return err
}

func TestAfterARestoreAMendLooksUpTheKeyThatItWouldUse(t *testing.T) {
	r := newRig(t)
	s := &series{t: t, db: r.DB}
	r.only().Authoritative = true
	r.run("A1", "A2")
	s.backUp()
	for range 2 {
		Must(t, r.redo(newCall, "A2"))
		r.run()
	}
	s.restore()
	r.repair(inbox.Restore{})
	Fails(t, r.redo(newCall, "A2"), "may yet come back")
	r.pass(25 * time.Hour)
	Must(t, r.redo(newCall, "A2"))
	r.run()
	r.is("A2", "SUCCEEDED")

	// Run 3 was made too, and before this run of revision 1.
	Must(t, r.redo(newCall, "A1", "A2"))
	r.run()
	Must(t, r.decide("A1", recovery.Decision{Choice: recovery.Retry}))
	r.run()
	r.wrote("A1 send", "A2 send", "A2 send~2", "A2 send~3", "A1 send~2")
	Contains(t, r.report("A2").Review.Reason, "if that is now on top, redo this entry")
}

func TestNoSeriesOfMendsAndFailuresLeavesOlderWorkOnTop(t *testing.T) {
	eachSeries(t, func(t *testing.T, random *rand.Rand) {
		p := newProjection(t)
		s, ctx := &series{Rand: random, t: t, db: p.DB}, t.Context()
		p.consumer.Supersede, p.inSets = s.IntN(2) == 0, s.IntN(2) == 0
		faults := rand.New(rand.NewPCG(random.Uint64(), 0))
		p.fault = func(inbox.Work) error {
			return []error{retry.Reject("no"), retry.Persistent(errors.New("broken")), nil, nil, nil}[faults.IntN(5)]
		}
		decideAll := func(choices ...recovery.Choice) {
			for _, review := range s.open() {
				_, err := p.ops().Decide(ctx, review.ID, recovery.Decision{Choice: choices[s.IntN(len(choices))]})
				s.mayBeRefused(ignoreClosed(err))
			}
		}
		turns := map[string]int{}
		check := func() {
			succeeded := slices.DeleteFunc(slices.Clone(s.sent), func(spec string) bool { return p.report(spec).Outcome != ledger.Succeeded })
			// A correction takes the turn of what it replaces. Once an entry has succeeded, its turn must stay.
			for _, spec := range succeeded {
				k := keyOf(spec)
				turns[spec] = cmp.Or(turns[spec], p.Int("SELECT turn FROM onceward.entries WHERE revision = $1 AND operation = $2", k.Revision, k.Operation))
			}
			slices.SortStableFunc(succeeded, func(a, b string) int { return turns[a] - turns[b] })
			if applied := p.applied(); p.Count("onceward.entries WHERE state <> 'RECORDED'") == 0 && len(succeeded) > 0 {
				Equal(t, applied[len(applied)-1], succeeded[len(succeeded)-1])
				Equal(t, slices.Compact(slices.Sorted(slices.Values(applied))), slices.Sorted(slices.Values(succeeded)))
			}
		}
		p.deliver(s.next())
		for step := range 50 {
			switch action := s.IntN(12); {
			case action < 2 && len(s.sent) < 7:
				p.deliver(s.next())
			case action < 5:
				_, err := redo(ctx, p.ops(), named(s.some()...), recovery.Mending{WithLater: s.IntN(2) == 0})
				s.mayBeRefused(err)
			case action < 6:
				p.send(s.some()[0], fmt.Sprint(step+2))
				_, err := p.ops().Accept(ctx, p.lastReview(), recovery.Mending{Note: "a test", WithLater: true})
				s.mayBeRefused(err)
			case action < 7:
				_, err := p.ops().Rebuild(ctx, "c", afresh)
				s.mayBeRefused(err)
			case action < 8:
				p.deliver(s.sent...)
			default:
				decideAll(recovery.Retry, recovery.Retry, recovery.Failed)
			}
			if s.IntN(3) > 0 {
				p.drain()
				check()
			}
		}
		for p.fault = nil; p.Count("onceward.entries WHERE state <> 'RECORDED'") > 0; p.drain() {
			decideAll(recovery.Retry)
		}
		check()
		Contains(t, strings.Join(p.Strings("SELECT kind FROM onceward.history"), " "), "redo")
	})
}
