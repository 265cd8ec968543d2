package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/console"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
)

// offered returns the addresses of the mends that a page offers, by name.
func (r reply) offered() map[string]string {
	found := map[string]string{}
	for _, link := range r.all(`href="\.(/mend[^"]*)"`) {
		_, name, _ := strings.Cut(link, "do=")
		name, _, _ = strings.Cut(name, "&")
		found[name] = link
	}
	return found
}

func (r reply) asks() []string { return r.all(`type="checkbox" name="(\w+)"[^>]* required`) }

// with returns the page's form, with more fields.
func (r reply) with(fields ...string) []string { return append(r.hidden(), fields...) }

func (d *desk) payloads() []string {
	return d.Strings("SELECT convert_from(payload, 'UTF8') FROM onceward.entries ORDER BY request_id, revision")
}

func TestAConflictIsAcceptedWithWhatCameAfterIt(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{Operator: "on call"})
	review := d.conflict("R1", `1`, `2`)
	d.submit("billing", key("R1", 2), `3`)
	accept := d.get(review).offered()["accept"]
	page := d.get(accept).says("R1|1|pay would run again, as run 2", "R1|2|pay would run again", "under the name on call")
	Equal(t, page.asks(), []string{"later"})
	d.post(accept, page.with("later", "1")...).is(http.StatusUnprocessableEntity).says("Say why")
	d.post(accept, page.with("note", "x")...).is(http.StatusUnprocessableEntity).says("came after it and took effect")
	d.post(accept, "later", "1", "note", "unseen").is(http.StatusConflict).says("since the preview")
	Equal(t, d.payloads(), []string{"1", "3"})

	d.change(accept, page.with("later", "1", "note", "sales confirms")...).says("R1|1|pay will run again, as run 2")
	Equal(t, d.decisions(), []string{"accept, on call, sales confirms"})
	Equal(t, d.payloads(), []string{"2", "3"})
	Equal(t, d.get(accept).says("already closed (accept, by on call)").all(`(method="post")`), nil)
}

func TestARedoOfAnOutsideEffectIsConfirmedAndOrderedOnce(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	calls := d.addPayouts(false)
	d.submit("payouts", key("R1", 1), `{}`)
	d.drain()
	entry := entryAddress("payouts", key("R1", 1))
	redo := d.get(entry).offered()["redo"]
	page := d.get(redo).says("would run again, as run 2")
	Equal(t, page.asks(), []string{"confirm"})
	d.post(redo, page.with("note", "lost at the bank")...).is(http.StatusUnprocessableEntity).says("it would make a new call to another system")
	confirmed := page.with("note", "lost at the bank", "confirm", "1")
	release := d.blockWrites()
	first := d.sendAside(d.request(redo, confirmed...))
	d.AwaitBlocked(1)
	// The rival is refused at once, and then waits for the preview on its own page.
	rival := d.sendAside(d.request(redo, page.with("note", "me too", "confirm", "1")...))
	d.AwaitBlocked(2)
	release()
	Receive(t, first).is(http.StatusSeeOther)
	Receive(t, rival).is(http.StatusConflict).says("Somebody else is mending it", "me too")
	d.drain()
	Equal(t, calls.Load(), 2)

	// Another replica has not seen the form, and the entry is finished again.
	d.configure(console.Config{})
	d.post(redo, confirmed...).is(http.StatusConflict).says("Nothing was changed", "Run 2 has been ordered since")
	d.drain()
	Equal(t, calls.Load(), 2)
	d.get(entry).says("Other runs", "run 2 was ordered by console: lost at the bank")
}

func TestAMendThatCannotWorkShowsTheLibrarysRefusal(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	review := d.conflict("R1", `1`, `2`)
	d.Do(`UPDATE onceward.reviews SET removed = 'oversize'; UPDATE onceward.entries SET removed = 'pruned', payload = NULL`)
	Equal(t, len(d.get(review).says("its record was not kept (oversize)").offered()), 0)
	Equal(t, len(d.get(entryAddress("billing", key("R1", 1))).says("its payload was pruned; send it again").offered()), 0)
}

func TestAPayloadIsCorrectedAsItWasPreviewed(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	const original = "\n{\"region\": \"broken</textarea>\"}\n"
	d.submit("billing", key("R1", 1), original)
	correct := d.get(d.newest()).offered()["correct"]
	Equal(t, d.get(correct).all(`(?s)<textarea[^>]*>\n(.*?)</textarea>`), []string{original})
	d.post(correct, "payload", "{\r\n\"region\": }", "preview", "1").says("is JSON, and this is not: line 2")
	typed := " {\r\n\"region\": \"" + strings.Repeat("é", 20_000) + "\"}\r\n"
	page := d.post(correct, "payload", typed, "preview", "1").says("Review 1 would be closed")
	d.post(correct, page.with("payload", `{"region": "other"}`, "note", "x")...).is(http.StatusConflict).says("since the preview", `"other"`)
	Equal(t, d.payloads(), []string{original})
	d.change(correct, page.with("payload", typed, "note", "a typo")...).says("run 2 has the corrected payload")
	d.drain()
	Equal(t, d.report("billing", key("R1", 1)).Outcome, ledger.Succeeded)
	Equal(t, d.payloads(), []string{strings.ReplaceAll(typed, "\r", "")})

	invalid := d.invalid(`{"request_id": "R2"}`)
	correct = d.get(invalid).offered()["correct"]
	d.post(correct, "payload", `{"request_id": "R2"}`, "preview", "1").says("it is still invalid")
	const whole = `{"request_id": "R2", "revision": 1, "operation": "pay"}`
	page = d.post(correct, "payload", whole, "preview", "1").says("it was read as R2|1|pay")

	app := d.app
	d.app = onceward.New(d.Pool, nil, onceward.Config{})
	d.configure(console.Config{})
	Equal(t, len(d.get(invalid).says("needs the handler of consumer billing").offered()), 0)
	d.app = app
	d.configure(console.Config{})
	d.change(correct, page.with("payload", whole, "note", "it had no key")...)
	Equal(t, d.report("billing", key("R2", 1)).Outcome, ledger.Succeeded)

	for _, payload := range []string{"broken\x00", "broken\r\nmixed\n"} {
		d.submit("billing", key(strings.Repeat("R", len(payload)), 1), payload)
		Equal(t, d.get(d.get(d.newest()).offered()["correct"]).says("--payload FILE").all(`(method="post")`), nil)
	}
}

func TestWorkIsCancelledOrSignalled(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{Operator: "on call"})
	d.addPayouts(true)
	d.submit("payouts", key("R1", 1), `{}`)
	d.drain()
	entry := entryAddress("payouts", key("R1", 1))
	offers := d.get(entry).offered()
	d.get(offers["cancel"]).says("The answer would be “waiting”")
	signal := []string{"step", "send", "outcome", "SUCCEEDED", "destination", "po_1"}
	page := d.post(offers["signal"], append(signal, "preview", "1")...).says("The answer would be “taken”")
	d.post(offers["signal"], page.with("step", "send", "outcome", "REJECTED", "note", "x")...).is(http.StatusConflict)
	Equal(t, d.Count("onceward.history WHERE decided_by <> ''")+d.Count("onceward.features WHERE feature = 'cancel'"), 0)
	d.change(offers["signal"], page.with(append(signal, "note", "on the statement")...)...).says("a signal by on call said that it succeeded at po_1: on the statement")
	d.drain()
	Equal(t, d.report("payouts", key("R1", 1)).Outcome, ledger.Succeeded)
	d.get(offers["cancel"]).says("too late to cancel: it has already ended as SUCCEEDED")

	d.submit("payouts", key("R2", 1), `{}`)
	cancel := d.get(entryAddress("payouts", key("R2", 1))).offered()["cancel"]
	d.change(cancel, d.get(cancel).with("note", "the customer phoned")...).says("The answer is “withdrawn”", "cancelled by on call: the customer phoned")
	Equal(t, d.report("payouts", key("R2", 1)).Outcome, ledger.Cancelled)

	early := strings.Replace(cancel, "R2", "R3", 1)
	d.change(early, d.get(early).says("it has not been delivered").with("note", "never mind")...)
	d.submit("payouts", key("R3", 1), `{}`)
	d.drain()
	Equal(t, d.report("payouts", key("R3", 1)).Outcome, ledger.Cancelled)
	d.send(d.request(strings.Replace(cancel, "payouts", "nobody", 1))).is(http.StatusNotFound)
}
