package entry_test

import (
	"testing"
	"time"

	"github.com/onceward/onceward/internal/entry"
)

// parts is a repair that finds request A parted. The records below offset 11 may have been read, and the subject is put in doubt.
func parts(w *world) {
	w.now = w.now.Add(time.Second)
	p := entry.Parting{NextID: w.turns + 1, Doubts: entry.Doubts{
		RestoredAt: w.now, SubmittedUntil: w.now.Add(time.Hour), Below: map[entry.Partition]int64{{Topic: "orders", Number: 2}: 11},
	}}
	w.partingOf = func(request string) entry.Parting { return map[string]entry.Parting{"A": p}[request] }
	w.transact(func(s *entry.Snapshot, e *entry.Entry) {
		if e != nil && e.State != entry.Recorded {
			s.Part(e)
		}
	})
}

// counts has the handler's lookup answer, if the subject awaits that.
func counts(effects int, err error) act {
	return func(w *world) {
		w.ifReady(func(s *entry.Snapshot, e *entry.Entry) {
			if e.AwaitsLookup() {
				s.ConcludeLookup(e, effects, entry.Attempt{Err: err})
			}
		})
	}
}

func finishesIfAllowed(w *world) {
	w.ifReady(func(s *entry.Snapshot, e *entry.Entry) {
		if s.MayFinish(e) {
			s.ConcludeFinish(e, entry.Attempt{}, policy, noJitter)
		}
	})
}

func TestAHandlersWorkThatMayHaveParted(t *testing.T) {
	const reviewed, doubted = "A1 NEEDS_REVIEW UNKNOWN", "lookup UNKNOWN -> NEEDS_REVIEW"
	a1, none, one := deliver("A1"), counts(0, nil), counts(1, nil)
	unread := deliver("A1", func(d *entry.Delivery) { d.Record.Position.Offset = 11 })
	inReview := all(parts, a1, handle(nil))
	run(t, []row{
		{"without a lookup it goes to a person", do{parts, a1}, do{handle(nil)}, want{is: reviewed, why: "no lookup", review: "open unknown"}},
		{"a record that was never read runs", do{parts, unread}, do{handle(nil)}, want{is: "A1 RECORDED SUCCEEDED at row"}},
		{"another request runs", do{parts, about("B1"), deliver("B1")}, do{handle(nil)}, want{is: "B1 RECORDED SUCCEEDED at row"}},
		{"a parked entry is in doubt", do{a1, handle(errBusy), parts}, do{handle(nil)}, want{is: reviewed, review: "open unknown"}},
		{"one effect is its success", do{withFinish, parts, a1}, do{one}, want{is: "A1 RECORDED SUCCEEDED", history: "lookup COMMITTED -> RECORDED"}},
		{"with none it runs", do{parts, a1, none}, do{handle(nil)}, want{is: "A1 RECORDED SUCCEEDED at row"}},
		{"two go to a person", do{parts, a1}, do{counts(2, nil)}, want{is: reviewed, why: "counted 2", review: "open unknown", history: doubted}},
		{"so does a lookup that fails", do{parts, a1}, do{counts(0, errBusy)}, want{is: reviewed, why: "busy", review: "open unknown", history: doubted}},
		{"so does one that misses the handler's own write", do{parts, a1, none}, do{handle(entry.ErrUnseen)},
			want{is: reviewed, review: "open unknown", history: "attempt #1 NOT_COMMITTED -> NEEDS_REVIEW"}},
		{"a correction does not take its place", do{skipLate, inReview}, do{deliver("A2")}, want{is: reviewed + "; A2 PENDING UNKNOWN", said: "NEW_REVISION PENDING"}},
		{"a retry needs a person's word", do{inReview}, do{retries}, want{is: reviewed, refusal: "confirm that it had no effect"}},
		{"and then runs", do{inReview, confirms}, do{handle(nil)}, want{is: "A1 RECORDED SUCCEEDED at row"}},
		{"a success that a person found needs no Finish", do{withFinish, inReview}, do{accepts},
			want{is: "A1 RECORDED SUCCEEDED at by-hand", history: "decision by ann -> RECORDED"}},
		{"it can be given up", do{inReview}, do{givesUp}, want{is: "A1 RECORDED FAILED", history: "decision by ann -> RECORDED"}},
		{"a cancel before its record waits", do{parts}, do{cancels}, want{said: "waiting", history: "cancel ->"}},
		{"a cancel does not hide an effect", do{parts, cancels, a1}, do{one}, want{is: "A1 RECORDED SUCCEEDED", history: "lookup COMMITTED -> RECORDED"}},
		{"a cancel holds once there is none", do{parts, a1, cancels, none}, do{handle(nil)}, want{is: "A1 RECORDED CANCELLED"}},
		{"a skipped entry may have had another turn", do{skipLate, deliver("A2"), a1, parts, retriesSkipped, on("A2", handle(nil))}, do{handle(nil)},
			want{is: "A2 RECORDED SUCCEEDED at row; " + reviewed, review: "open unknown"}},
		{"one effect may be that of an earlier run", do{a1, handle(nil), parts, redo(plainly, "A1")}, do{one},
			want{is: reviewed + " at row", why: "that of run 1", review: "open unknown", history: doubted}},
		{"an entry from after the repair runs again at once", do{parts, unread, handle(nil), redo(plainly, "A1")}, do{handle(nil)},
			want{is: "A1 RECORDED SUCCEEDED at row", history: "attempt #2 COMMITTED -> RECORDED"}},
	})
}

func TestAHigherRevisionThatMayHaveParted(t *testing.T) {
	both := all(skipLate, parts, deliver("A1"), deliver("A2"))
	// ahead has the lookup answer for each higher revision, and then find nothing for the subject.
	ahead := func(effects int, err error) act {
		return func(w *world) {
			w.ifReady(func(s *entry.Snapshot, e *entry.Entry) {
				s.Entry(key("A2")).Progress = &entry.Progress{Parted: true}
				for _, higher := range s.HigherInDoubt(e) {
					s.ConcludeAhead(higher, effects, entry.Attempt{Err: err})
				}
				s.ConcludeLookup(e, 0, entry.Attempt{})
			})
		}
	}
	holds := func(w *world) {
		w.doubts.Rereading = true
		w.ifReady(func(s *entry.Snapshot, e *entry.Entry) { s.HoldParted(e) })
	}
	unclear := want{is: "A1 NEEDS_REVIEW UNKNOWN; A2 PENDING UNKNOWN", why: "up to 2, may be there already", review: "open unknown", history: "lookup UNKNOWN -> NEEDS_REVIEW"}
	run(t, []row{
		{"may yet be read", do{parts, deliver("A1")}, do{holds}, want{is: "A1 PENDING UNKNOWN in 1s", why: "may yet be read"}},
		{"makes the entry stale if it is there", do{both, ahead(1, nil)}, do{handle(nil)}, want{is: "A1 RECORDED SKIPPED; A2 RECORDED SUCCEEDED", why: "revision 2 came first"}},
		{"lets it run if it is not", do{both, ahead(0, nil)}, do{handle(nil)}, want{is: "A1 RECORDED SUCCEEDED at row; A2 PENDING due"}},
		{"sends it to a person if it has two effects", do{both}, do{ahead(2, nil)}, unclear},
		{"or its lookup fails", do{both}, do{ahead(0, errBusy)}, unclear},
	})
}

func TestAFinishThatMayHaveParted(t *testing.T) {
	rejected := all(withFinish, deliver("A1"), handle(errDeclined))
	inReview := all(rejected, parts, finishesIfAllowed)
	run(t, []row{
		{"it goes to a person", do{rejected, parts}, do{finishesIfAllowed}, want{is: "A1 NEEDS_REVIEW", why: "the outcome is REJECTED", review: "open unknown"}},
		{"so does that of work which ends later", do{withFinish, parts, deliver("A1"), counts(0, nil), handle(errDeclined)}, do{finishesIfAllowed},
			want{is: "A1 NEEDS_REVIEW", review: "open unknown"}},
		{"a retry needs a person's word", do{inReview}, do{retries}, want{is: "A1 NEEDS_REVIEW", refusal: "confirm that it had no effect"}},
		{"and then runs", do{inReview, confirms}, do{finishesIfAllowed}, want{is: "A1 RECORDED REJECTED", history: "finish #1 COMMITTED -> RECORDED"}},
		{"that word does not outlast another loss", do{inReview, confirms, parts}, do{finishesIfAllowed}, want{is: "A1 NEEDS_REVIEW", review: "open unknown"}},
		{"one that has run keeps its outcome", do{inReview}, do{accepts}, want{is: "A1 RECORDED REJECTED", why: "declined", history: "decision by ann -> RECORDED"}},
		{"it cannot be given up", do{inReview}, do{givesUp}, want{is: "A1 NEEDS_REVIEW", refusal: "cannot change"}},
	})
}
