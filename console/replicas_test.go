package console_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/console"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// betweenTransactions calls act once, after the nth rollback. A dry run ends with one.
type betweenTransactions struct {
	n       int
	act     func()
	rolling bool
}

func (b *betweenTransactions) TraceQueryStart(ctx context.Context, _ *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	b.rolling = strings.EqualFold(query.SQL, "rollback")
	return ctx
}

func (b *betweenTransactions) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {
	if !b.rolling {
		return
	}
	b.n--
	if b.n == 0 {
		b.act()
	}
}

func TestARedoThatReachesTwoReplicasRunsOnce(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	calls := d.addPayouts(false)
	d.submit("payouts", key("R1", 1), `{}`)
	d.drain()
	redo := d.get(entryAddress("payouts", key("R1", 1))).offered()["redo"]
	form := d.get(redo).with("note", "lost at the bank", "confirm", "1")

	// The slower replica has checked its preview, in two dry runs, when the other's run begins and ends.
	slower := watchedDesk(t, d.DB, &betweenTransactions{n: 2, act: func() {
		d.change(redo, form...)
		d.drain()
	}})
	slower.addPayouts(false)
	answer := slower.post(redo, form...)
	d.drain()
	Equal(t, calls.Load(), 2)
	// A form for run 3, filled in and confirmed, would be one click from a third call.
	Equal(t, answer.says("run 2 has already been ordered", "lost at the bank").all(`(id="order")`), nil)
}

func TestASignalsOldFormDoesNotSettleALaterRun(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	d.addPayouts(true)
	d.submit("payouts", key("R1", 1), `{}`)
	d.drain()
	entry := entryAddress("payouts", key("R1", 1))
	offers := d.get(entry).offered()
	cancel := d.get(offers["cancel"]).with("note", "of run 1")
	fields := []string{"step", "send", "outcome", "REJECTED", "note", "of run 1"}
	signal := d.post(offers["signal"], append(fields, "preview", "1")...).with(fields...)
	d.change(offers["signal"], signal...)
	d.drain()
	redo := d.get(entry).offered()["redo"]
	d.change(redo, d.get(redo).with("note", "try again", "confirm", "1")...)
	d.drain()

	d.configure(console.Config{})
	d.post(offers["cancel"], cancel...).is(http.StatusConflict).says("Run 2 has been ordered since")
	d.post(offers["signal"], signal...).is(http.StatusConflict).says("Run 2 has been ordered since")
}

func TestAReplicaThatLacksADecisionSaysWhatTheLedgerKnows(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	other := deskThrough(t, d.DB, d.Pool, console.Config{})
	d.failEntries("order", 3, "'no rate'")
	page := d.preview(1, "retry")
	start := []string{"choice", "start", "note", "mended"}

	release := d.blockWrites()
	first := d.sendAside(d.request(page, start...))
	d.AwaitBlocked(1)
	for _, form := range [][]string{nil, start, {"choice", "stop"}} {
		answer := other.post(page, form...).is(http.StatusNotFound).says("may still be under way", "3 reviews with this cause are open")
		Equal(t, answer.all(`(Nothing was changed|Not done)`), nil)
		Equal(t, answer.all(`href="\.(/group[^"]*)"`), []string{"/group?id=1"})
	}
	release()
	Receive(t, first)
	d.ended(page)
	other.post(page, start...).says("started and stopped nothing", "No review with this cause is open", "mended")
	other.post("/decision?id=nonsense").is(http.StatusNotFound).says("has no record of that")
}
