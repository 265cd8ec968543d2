package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/onceward/onceward/console"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAMendsFormSpeaksOnlyOfWhatAppliesAndInItsOwnTerms(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	d.addPayouts(false)
	d.submit("payouts", key("R1", 1), `{}`)
	d.drain()
	redo := d.get(entryAddress("payouts", key("R1", 1))).offered()["redo"]
	page := d.get(redo).says("What run 1 wrote, at po_1, is not undone", "Send its events again", "If a replica still runs")
	refused := d.post(redo, page.with("note", "lost")...).is(http.StatusUnprocessableEntity).says("Tick the box")
	Equal(t, strings.Contains(refused.text(), "--confirm"), false)

	d.get(d.get(d.conflict("R2", `1`, `2`)).offered()["accept"]).says("is not undone", "Send its events again")

	d.submit("billing", key("R3", 1), `{"region": "broken"}`)
	page = d.post(d.get(d.newest()).offered()["correct"], "payload", `{}`, "preview", "1").says("would be closed")
	Equal(t, page.all(`name="(resend)"`), nil)
}
