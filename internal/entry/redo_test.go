package entry_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/entry"
)

var plainly, withLater, newCall = entry.Order{Transactional: true}, entry.Order{Transactional: true, WithLater: true}, entry.Order{Outside: true, ConfirmNewCall: true}

// redo has ann order these entries to run again. Any refusal refuses all.
func redo(o entry.Order, names ...string) act {
	return func(w *world) {
		o.By, o.Named = "ann", true
		w.transact(func(s *entry.Snapshot, _ *entry.Entry) {
			var held []*entry.Entry
			for _, e := range w.entries {
				held = append(held, s.Entry(e.Key))
			}
			chosen := map[event.Key]*entry.Delivery{}
			for _, name := range names {
				chosen[key(name)] = nil
			}
			for _, one := range s.Redo(held, chosen, o) {
				w.err = cmp.Or(w.err, one.Refusal)
			}
		})
	}
}

func TestRedo(t *testing.T) {
	const a1, a2 = "A1 RECORDED SUCCEEDED at row", "A2 RECORDED SUCCEEDED at row"
	one := all(deliver("A1"), handle(nil))
	two := all(one, deliver("A2"), on("A2", handle(nil)))
	charged := all(charge(), call(nil))
	restored := func(d entry.Doubts) act { return func(w *world) { w.doubts = d } }
	run(t, []row{
		{"a success becomes due", do{one}, do{redo(plainly, "A1")}, want{is: "A1 PENDING at row due", history: "redo #2 by ann -> PENDING"}},
		{"an unfinished entry is refused", do{deliver("A1")}, do{redo(plainly, "A1")}, want{is: "A1 PENDING due", refusal: "only a finished entry"}},
		{"a later success is in the way", do{two}, do{redo(plainly, "A1")}, want{is: a1 + "; " + a2, refusal: "A|2|pay came after it"}},
		{"a later rejection is not", do{one, deliver("A2"), on("A2", handle(errDeclined))}, do{redo(withLater, "A1")},
			want{is: "A1 PENDING at row due; A2 RECORDED REJECTED", history: "redo #2 by ann -> PENDING"}},
		{"a later success that cannot run again is in the way", do{two, on("A2", removed(entry.Pruned))}, do{redo(withLater, "A1")},
			want{is: a1 + "; " + a2, refusal: "cannot run again: its payload was pruned"}},
		{"an earlier success is left alone", do{two}, do{redo(withLater, "A2")}, want{is: a1 + "; A2 PENDING at row due", history: "redo #2 by ann -> PENDING"}},
		{"a new call must be confirmed, even without the consumer's code", do{charged}, do{redo(entry.Order{}, "A1")},
			want{is: "A1 RECORDED SUCCEEDED COMMITTED at charge-1", refusal: "--confirm-new-call"}},
		{"no new call is ordered while a restore may hide later work", do{charged, restored(entry.Doubts{Rereading: true})}, do{redo(newCall, "A1")},
			want{is: "A1 RECORDED SUCCEEDED COMMITTED at charge-1", refusal: "the database was restored"}},
		{"a rejection of a later run goes to a person", do{one, redo(plainly, "A1")}, do{handle(errDeclined)},
			want{is: "A1 NEEDS_REVIEW at row", review: "open failed", history: "attempt #2 NOT_COMMITTED -> NEEDS_REVIEW", why: "run 1 stands"}},
		{"a run that is given up leaves the success", do{one, redo(plainly, "A1"), handle(errDeclined)}, do{givesUp},
			want{is: a1, said: "run 1 stands, so the entry still counts as a success.", history: "decision by ann -> RECORDED"}},
	})
}

func TestACorrectedEntryRunsAgainBeforeTheOneThatTookItsTurn(t *testing.T) {
	// The store loads the entry that it was asked for first.
	loadA2First := func(w *world) { slices.Reverse(w.entries) }
	run(t, []row{
		{"the higher revision waits", do{skipLate, deliver("A1"), handle(errBroken), deliver("A2"), on("A2", handle(nil)), redo(withLater, "A1"), loadA2First},
			do{on("A2", handle(nil))}, want{is: "A2 PENDING at row; A1 PENDING due", said: "not ready"}},
	})
}

func TestACompensatedRunThatWasToLandOnTopCanBeDecided(t *testing.T) {
	both := all(call(nil), call(nil))
	compensated := do{saga(), call(nil), deliver("A2"), on("A2", both), redo(newCall, "A1", "A2"), both, about("A2"), call(nil), call(errDeclined), call(nil)}
	const a1 = "A1 RECORDED SUCCEEDED COMMITTED at charge-1; "
	run(t, []row{
		{"it cannot be given up", compensated, do{givesUp}, want{is: a1 + "A2 NEEDS_REVIEW NOT_COMMITTED at charge-1", refusal: "would stay on top"}},
		{"a person can put it right by hand", compensated, do{accepts},
			want{is: a1 + "A2 RECORDED SUCCEEDED COMMITTED at by-hand", said: "run 1 stands, so the entry still counts as a success.", history: "decision charge by ann -> RECORDED"}},
	})
}
