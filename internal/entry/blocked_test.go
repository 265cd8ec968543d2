package entry_test

import (
	"testing"
	"time"

	"github.com/onceward/onceward/internal/entry"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func inTemporaryLine(d *entry.Delivery) { d.Line = entry.TemporaryLineOf("orders", []byte("k")) }

func TestGivingWayToALock(t *testing.T) {
	a1, a2, b1 := deliver("A1", inTemporaryLine), deliver("A2", inTemporaryLine), deliver("B1", inTemporaryLine)
	blocked := handle(entry.ErrBlocked)
	run(t, []row{
		{"it is no attempt, and the line waits", do{a1, b1}, do{blocked}, want{is: "A1 PENDING in 25ms; B1 PENDING", why: "a lock that another session holds"}},
		{"the waits grow", do{a1, blocked, passes(4 * time.Second)}, do{blocked}, want{is: "A1 PENDING in 1.025s"}},
		{"five seconds of it are an attempt, and the line goes on", do{a1, b1, blocked, passes(5 * time.Second)}, do{blocked},
			want{is: "A1 PENDING in 2s; B1 PENDING due", history: "attempt #1 NOT_COMMITTED -> PENDING"}},
		{"the next attempt has five seconds of its own", do{a1, blocked, passes(5 * time.Second), blocked}, do{blocked}, want{is: "A1 PENDING in 25ms"}},
		{"a success lets the line go on", do{a1, b1, blocked}, do{handle(nil)}, want{is: "A1 RECORDED SUCCEEDED at row; B1 PENDING due"}},
		{"so does a review", do{a1, b1, blocked}, do{handle(errBroken)},
			want{is: "A1 NEEDS_REVIEW; B1 PENDING due", review: "open failed", history: "attempt #1 NOT_COMMITTED -> NEEDS_REVIEW"}},
		{"an entry that waits for its own request does not hold up the line", do{a1, a2, b1, blocked, handle(errBusy)}, do{on("A2", handle(nil))},
			want{is: "A1 PENDING in 2s; A2 PENDING; B1 PENDING due", said: "not ready"}},
		{"a correction that stood in the line takes its place", do{skipLate, deliver("A1"), handle(errBroken), b1, on("B1", blocked), a2},
			do{on("B1", handle(nil)), on("A2", handle(nil))},
			want{is: "A1 RECORDED SKIPPED; B1 RECORDED SUCCEEDED at row; A2 PENDING due", said: "not ready", review: "close A1 as corrected"}},
	})
}

func TestAnEntryThatHasLongBeenBlockedWaitsLongerForTheLock(t *testing.T) {
	w := play(t, deliver("A1"), handle(entry.ErrBlocked))
	patience := func() time.Duration { return w.load().LockPatience(&w.entry().Entry) }
	Equal(t, patience(), 25*time.Millisecond)
	passes(4 * time.Second)(w)
	Equal(t, patience(), 275*time.Millisecond)
}

func TestEntriesBackOffTogetherFromOneHolder(t *testing.T) {
	a1 := deliver("A1")
	run(t, []row{
		{"the first few wait as one alone does", do{a1}, do{handle(entry.Blocked{PID: 7, Calls: 2})}, want{is: "A1 PENDING in 25ms", why: "holds (pid 7)"}},
		{"each call adds to the wait", do{a1}, do{handle(entry.Blocked{PID: 7, Application: "a\nb", Calls: 50})},
			want{is: "A1 PENDING in 500ms", why: `holds (pid 7, application "a\nb")`}},
		{"up to a limit", do{a1}, do{handle(entry.Blocked{Calls: 5000})}, want{is: "A1 PENDING in 2.5s", why: "holds (a prepared transaction)"}},
	})
}
