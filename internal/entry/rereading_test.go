package entry_test

import (
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/retry"
)

func TestAfterARestoreANewEventDoesNotOvertakeTheRecordInDoubt(t *testing.T) {
	// A delivery is in doubt unless it is anew, and so on another partition.
	repaired := all(deploy(step("charge", authoritative)), func(w *world) {
		w.doubts = entry.Doubts{RestoredAt: w.now, Below: map[entry.Partition]int64{{Topic: "orders", Number: 2}: 11}, Rereading: true}
	})
	anew := func(d *entry.Delivery) { d.Record.Position = &event.Position{Partition: 3} }
	reread := func(w *world) { w.doubts.Rereading = false }
	run(t, []row{
		{"new work waits while records in doubt are unread", do{repaired, deliver("A1", anew)}, do{work},
			want{is: "A1 PENDING look in 1s", why: "an earlier record of its key may yet be read"}},
		{"and is then sent with no lookup", do{repaired, deliver("A1", anew), work, reread, untilDue}, do{work},
			want{is: "A1 STARTED UNKNOWN look in 30s", said: "call charge#1", history: "start charge#1 -> STARTED"}},
		{"a record in doubt puts its key's entry in doubt", do{repaired, deliver("A1", anew)}, do{deliver("A1")},
			want{is: "A1 PENDING UNKNOWN due", said: "IN_PROGRESS PENDING", why: "may have forgotten a call"}},
		{"which is then looked up first", do{repaired, deliver("A1", anew), deliver("A1"), reread}, do{work},
			want{is: "A1 NEEDS_RECONCILIATION UNKNOWN look in 1m30s", said: "lookup charge#1"}},
		{"another new event does not", do{repaired, deliver("A1", anew)}, do{deliver("A1", anew)}, want{is: "A1 PENDING due", said: "IN_PROGRESS PENDING"}},
		{"a cancel cannot promise that it had no effect", do{repaired, deliver("A1", anew)}, do{cancels},
			want{is: "A1 PENDING due", said: "waiting", history: "cancel -> PENDING"}},
		{"nor does an earlier cancel end it as it arrives", do{repaired, cancels}, do{deliver("A1", anew)}, want{is: "A1 PENDING due", said: "NEW PENDING"}},
		{"a worker ends it once nothing is left to read", do{repaired, cancels, deliver("A1", anew), reread}, do{work},
			want{is: "A1 RECORDED CANCELLED NOT_COMMITTED", history: "decision charge -> RECORDED"}},

		{"a late revision does not land on one in doubt", do{skipLate, repaired, deliver("A1", anew), deliver("A2"), reread}, do{work},
			want{is: "A1 NEEDS_RECONCILIATION UNKNOWN due; A2 PENDING UNKNOWN"}},
		{"a new revision does not hide one in doubt",
			do{skipLate, repaired, deliver("A1"), deliver("A2"), deliver("A3", anew), reread, passes(time.Minute), look(retry.Absent)}, do{work},
			want{is: "A1 RECORDED SKIPPED NOT_COMMITTED; A2 PENDING UNKNOWN due; A3 PENDING", review: "open failed and close as corrected", history: "decision charge -> RECORDED"}},
	})
}
