package entry_test

import (
	"testing"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/entry"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestOrder(t *testing.T) {
	a1, a2, lineA1, lineB1 := deliver("A1"), deliver("A2"), deliver("A1", inLine), deliver("B1", inLine)
	// B2 is second in its request and in its line. A1 ends without B's head, and so wakes it too early.
	wokenEarly := do{lineA1, deliver("B1"), deliver("B2", inLine), withoutHead("B"), handle(nil), withoutHead("")}
	run(t, []row{
		{"requests do not wait for each other", do{a1}, do{deliver("B1")}, want{is: "A1 PENDING due; B1 PENDING due", said: "NEW PENDING"}},
		{"an entry does not run before its turn", do{a1, a2}, do{on("A2", handle(nil))}, want{is: "A1 PENDING due; A2 PENDING", said: "not ready"}},
		{"an entry does not run before its time", do{charge(), call(errBusy)}, do{work},
			want{is: "A1 PENDING NOT_COMMITTED retry:charge in 2s", said: "not ready"}},
		{"a finished entry does not run", do{a1, handle(nil)}, do{handle(nil)}, want{is: "A1 RECORDED SUCCEEDED at row", said: "not ready"}},
		{"an entry in review does not run, and holds up its request", do{a1, handle(errBroken), a2}, do{handle(nil), on("A2", handle(nil))},
			want{is: "A1 NEEDS_REVIEW; A2 PENDING", said: "not ready; not ready"}},
		{"an end wakes only the next entry, in order of arrival", do{a1, deliver("A3"), a2}, do{handle(nil)},
			want{is: "A1 RECORDED SUCCEEDED at row; A3 PENDING due; A2 PENDING"}},
		{"a new delivery does not cut a wait short", do{a1, handle(errBusy)}, do{a2}, want{is: "A1 PENDING in 2s; A2 PENDING", said: "NEW_REVISION PENDING"}},
		{"a line makes one request wait for another", do{lineA1, lineB1}, do{on("B1", handle(nil))}, want{is: "A1 PENDING due; B1 PENDING", said: "not ready"}},
		{"an end wakes the next in its line and in its request", do{lineA1, lineB1, a2}, do{handle(nil)},
			want{is: "A1 RECORDED SUCCEEDED at row; B1 PENDING due; A2 PENDING due"}},
		{"the first in a line sleeps on if it is second in its request", do{lineA1, deliver("B1"), deliver("B2", inLine)}, do{handle(nil)},
			want{is: "A1 RECORDED SUCCEEDED at row; B1 PENDING due; B2 PENDING"}},
		{"the holder of one head may wake an entry too early", wokenEarly, nil, want{is: "A1 RECORDED SUCCEEDED at row; B1 PENDING due; B2 PENDING due"}},
		{"an entry that was woken too early goes back to sleep", wokenEarly, do{on("B2", handle(nil))},
			want{is: "A1 RECORDED SUCCEEDED at row; B1 PENDING due; B2 PENDING", said: "not ready"}},
		{"an entry does not run without its line's head", do{lineA1, withoutHead("line")}, do{handle(nil)}, want{is: "A1 PENDING due", said: "not ready"}},
		{"an entry does not run without its request's head", do{lineA1, withoutHead("A")}, do{handle(nil)}, want{is: "A1 PENDING due", said: "not ready"}},
	})
}

func TestTheNamesOfLinesNeverChange(t *testing.T) {
	Equal(t, entry.LineOf("orders", []byte("k")), "\x013fvyDJ1V0Rlsr2mUtk6oig")
	Equal(t, entry.LineOf("orders", []byte{}), "")
}

func TestOnlySuccessesArePreviousOrOvertake(t *testing.T) {
	w := play(t)
	for i, err := range []error{nil, nil, errDeclined, errDeclined, nil, nil, errDeclined} {
		name := "A" + string(rune('1'+i))
		on(name, deliver(name), handle(err))(w)
	}
	q := w.load().Queues["A"]
	Equal(t, []event.Key{q.Previous(&entry.Entry{Key: key("A5")}).Key, q.OvertakerOf(&entry.Entry{Key: key("A3")}).Key}, []event.Key{key("A2"), key("A6")})
	Equal(t, []*entry.Entry{q.Previous(&entry.Entry{Key: key("A1")}), q.OvertakerOf(&entry.Entry{Key: key("A6")}), q.Previous(&entry.Entry{Key: key("A5/cancel")})}, []*entry.Entry{nil, nil, nil})
}

func TestLandmarksAreThePreviewedEntriesThatBearOnOthers(t *testing.T) {
	s := entry.Snapshot{Queues: map[string]*entry.Queue{"A": {}}}
	for i, e := range []*entry.Entry{
		{Key: key("A0"), State: entry.Pending},
		{Key: key("A2"), State: entry.Recorded, Outcome: entry.Succeeded, Previewed: true, Unwritten: true},
		{Key: key("A1"), State: entry.Recorded, Outcome: entry.Rejected, Previewed: true, Unwritten: true}, // It is the lowest.
		{Key: key("A3"), State: entry.Recorded, Outcome: entry.Skipped, Previewed: true},                   // It hides a stored entry.
		{Key: key("A4"), State: entry.Pending, Previewed: true, Unwritten: true},                           // It is in front.
		{Key: key("A5"), State: entry.Pending, Previewed: true, Unwritten: true},
		{Key: key("A6"), State: entry.Pending, Previewed: true, Unwritten: true}, // It is the highest that counts.
		{Key: key("A7"), State: entry.Recorded, Outcome: entry.Rejected, Previewed: true, Unwritten: true},
		{Key: key("A5/cancel"), State: entry.Pending, Previewed: true, Unwritten: true},
	} {
		e.Turn = int64(i)
		s.Add(e)
	}
	Equal(t, s.Queues["A"].Landmarks(), []event.Key{key("A1"), key("A3"), key("A4"), key("A6"), key("A5/cancel")})
}
