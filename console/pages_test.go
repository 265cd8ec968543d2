package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/console"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/migrations"
)

func TestTheOverviewChartsARangeAndLeadsToWhatNeedsAPerson(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	d.get("/").says("Nothing was found in what was checked", "0 in all", "no Kafka brokers are set")
	d.conflict("R1", `1`, `2`)
	d.unknown("R2", `{}`)
	d.refuseEvents("orders", 1, true)
	d.Do(`INSERT INTO onceward.tallies VALUES (now() - interval '3 hours', 1500, 0, 'billing', 'DUPLICATE_SKIPPED')`)
	d.Do(`UPDATE onceward.entries SET created_at = now() - interval '2 days'`)

	hour := d.get("/").says("Waiting for a person 2", "3 in all", "NEW 2", "IDENTITY_CONFLICT 1", "Now 1")
	d.get("/?consumer=charges").says("1 in all")
	for _, name := range []string{"6h", "24h", "7d", "30d"} {
		r := d.get("/?range="+name).says("1,503 in all", "2k 1k 0")
		Equal(t, r.all(`class="DUPLICATE_SKIPPED" x=[^>]* height="([^"]*)"`), []string{"75"})
		Equal(t, r.all(`class="IDENTITY_CONFLICT" x=[^>]* height="([^"]*)"`), []string{"1"})
	}
	Contains(t, hour.all(`class="line" points="([^"]*)"`)[0], "0,100 1,100", "60,50")

	links := hour.all(`<li><a href="([^"]*)"`)
	Equal(t, links, []string{
		"./entries?consumer=charges&only=unknown", "./outbox", "./reviews?consumer=billing", "./reviews?consumer=charges", "./entries?consumer=charges&only=overdue",
	})
	d.get(links[0]).says("R2|1|pay")
	d.get(links[4]).says("R2|1|pay")
	d.get("/entries?consumer=billing").says("No entry is unfinished")
}

func TestItReadsAndDecidesInTheAppsSchema(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	_, err := migrations.Up(t.Context(), d.Pool, migrations.Config{Schema: "other"})
	Must(t, err)
	d.app = onceward.New(d.Pool, nil, onceward.Config{Schema: "other"})
	d.configure(console.Config{})
	d.get("/").says("No consumer has run yet")
	d.Do(`SELECT other.enqueue('orders', 'R77', 1, 'pay', '{}'::text); UPDATE other.outbox SET refusal = 'no', held = true`)
	d.get("/outbox").says("R77")
	d.change("/outbox?id=1", "choice", "discard", "note", "seen")
	Equal(t, d.Count("other.discards"), 1)
}

func TestAConsumerIsPausedAndResumed(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{Operator: "on call"})
	d.post("/", "choice", "pause", "consumer", "billing").is(http.StatusUnprocessableEntity)
	d.post("/", "choice", "pause", "consumer", "nobody", "note", "x").is(http.StatusNotFound)
	d.post("/", "choice", "odd", "consumer", "billing", "note", "x").is(http.StatusBadRequest)
	d.change("/", "choice", "pause", "consumer", "billing", "note", "a deploy").says("billing is now paused", "paused by on call", "a deploy")
	d.change("/", "choice", "resume", "consumer", "billing").says("billing is now free to run")
	d.post("/", "choice", "resume", "consumer", "billing").is(http.StatusConflict).says("was already")
	Equal(t, d.Strings("SELECT concat_ws(', ', paused_by, note, resumed_by) FROM onceward.pauses"), []string{"on call, a deploy, on call"})

	d.Do(`INSERT INTO onceward.pauses (consumer, paused_by, note, until_restored) VALUES ('billing', 'itself', '', true)`)
	refused := d.post("/", "choice", "resume", "consumer", "billing")
	refused.is(http.StatusUnprocessableEntity)
	refused.says("onceward restored --consumer billing")
	Equal(t, refused.all(`value="(resume)"`), nil)
}

func TestAnOldResumeFormDoesNotEndALaterPause(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	other := deskThrough(t, d.DB, d.Pool, console.Config{})
	resumeForm := func(page reply) []string {
		return []string{"choice", "resume", "consumer", "billing", "paused_at", page.all(`name="paused_at" value="([^"]+)"`)[0]}
	}
	old := resumeForm(d.change("/", "choice", "pause", "consumer", "billing", "note", "a deploy"))
	d.change("/", old...).says("billing is now free to run")
	other.post("/", old...).is(http.StatusConflict).says("was already free to run")

	d.change("/", "choice", "pause", "consumer", "billing", "note", "the bank is down")
	refused := other.post("/", old...).is(http.StatusUnprocessableEntity).says("Nothing was changed", "paused again since", "the bank is down")
	other.post("/", "choice", "resume", "consumer", "billing", "paused_at", "then").is(http.StatusBadRequest)
	Equal(t, d.Strings("SELECT note FROM onceward.pauses WHERE resumed_at IS NULL"), []string{"the bank is down"})
	other.change("/", resumeForm(refused)...).says("billing is now free to run")
}

func (r reply) timeline() (lines []string) {
	for _, line := range r.all(`<li class="\w+"><div>(.*?)<time>`) {
		lines = append(lines, strings.Join(strings.Fields(tags.ReplaceAllString(line, " ")), " "))
	}
	return lines
}

func TestATimelineTellsAKeysStoryInOrder(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	d.submit("billing", key("R1", 1), `1`, `1`, `2`)
	d.submit("billing", key("R1", 2), `3`, `3`)
	Equal(t, d.get(entryAddress("billing", key("R1", 1))).says("invoice R1", "Superseded by revision 2").timeline(), []string{
		"Delivered NEW", "Recorded SUCCEEDED", "Delivered DUPLICATE_SKIPPED", "Delivered IDENTITY_CONFLICT", "Revision 2 arrived",
	})

	review := d.unknown("R2", `{}`)
	d.submit("charges", key("R2", 1), `{}`)
	d.get(entryAddress("charges", key("R2", 1))).says("BLOCKED", "Open review 2")
	d.Do(`INSERT INTO onceward.history (revision, duration, number, consumer, request_id, operation, kind, step, failure_class, repeat_safety, commit_state, risk, state, reason, decided_by)
		VALUES (1, '0', 1, 'charges', 'R2', 'pay', 'lookup', 'send', '', '', '', '', 'NEEDS_REVIEW', 'ABSENT', '')`)
	d.change(review, "choice", "succeeded", "destination", "ch_1", "note", "found")
	Equal(t, d.get(entryAddress("charges", key("R2", 1))).says("console decided: succeeded (found)", "ch_1").timeline(), []string{
		"Delivered NEW", "Call 1 began STARTED", "attempt 1 NEEDS_REVIEW", "Delivered IN_PROGRESS", "lookup 1 NEEDS_REVIEW", "decision RECORDED",
	})
}

func TestAKeyWithManyDeliveriesIsPaged(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	d.submit("billing", key("R1", 1), `1`)
	d.Do(`INSERT INTO onceward.deliveries (id, consumer, request_id, revision, operation, disposition, event_id, topic, producer_version, consumer_version)
		SELECT i, 'billing', 'R1', 1, 'pay', 'DUPLICATE_SKIPPED', 'E' || i, '', '', '' FROM generate_series(2, 100000) i`)
	events := func(r reply) string {
		ids := r.all(`event <code>(\w+)`)
		return ids[0] + " to " + ids[len(ids)-1]
	}
	page := entryAddress("billing", key("R1", 1))
	latest := d.get(page)
	Equal(t, events(latest), "E99951 to E100000")
	Equal(t, events(d.get(latest.all(`rel="prev" href="([^"]*)"`)[0])), "E99901 to E99950")
	first := d.get(page + "&before=51").says("Delivered NEW")
	Equal(t, events(first), "E2 to E50")
	Equal(t, first.all(`(rel="prev")`), nil)
}

func TestASkippedEntryIsGivenAnotherTurn(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	d.submit("billing", key("R1", 2), `2`)
	d.submit("billing", key("R1", 1), `1`)
	d.post(entryAddress("billing", key("R1", 2)), "note", "x").is(http.StatusUnprocessableEntity).says("only a SKIPPED entry")
	d.post(entryAddress("billing", key("R1", 1)), "note", "").is(http.StatusUnprocessableEntity).says("Say why", "Give it another turn")
	d.change(entryAddress("billing", key("R1", 1)), "note", "wanted").says("Take note: unless the consumer applies late revisions")
	Equal(t, d.report("billing", key("R1", 1)).State, ledger.Pending)
}

func TestSearchLooksInEveryConsumer(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	d.conflict("R1", `1`, `2`)
	d.submit("charges", key("R1", 1), `1`)
	d.submit("billing", key("R10", 1), `1`)
	for _, typed := range []string{"R1", " R1 ", "R1|7|other"} {
		found := d.get("/search?q=" + url.QueryEscape(typed))
		Equal(t, found.all(`href="\./entry\?consumer=(\w+)`), []string{"billing", "charges"})
		Equal(t, found.reviews(), []string{"1"})
	}
	d.get("/search?q=r1").says("Nothing that was searched has this id")
	d.get("/search").says("Give a whole request id")

	d.Do(`INSERT INTO onceward.entries (revision, delivery_id, turn, attempts, consumer, request_id, operation, state, destination, reason, event_id, fingerprint, digest, topic)
		SELECT i, 0, i, 0, 'billing', 'many', 'pay', 'PENDING', '', '', '', '', '', '' FROM generate_series(1, 1500) i`)
	for _, page := range []string{"/search?q=many", "/entries"} {
		Equal(t, len(d.get(page).says("These are the first 200").all(`(\./entry\?)`)), 200)
	}
	d.get(entryAddress("billing", key("many", 1))).says("These are the first 50")
}

func TestRefusedEventsAreRetriedOrDiscarded(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{Operator: "on call"})
	d.get("/outbox").says("No event waits")
	d.refuseEvents("orders", 52, true)
	d.refuseEvents("closed", 3, false)
	ids := func(r reply) []string { return r.all(`>#(\d+)<`) }
	Equal(t, ids(d.get(d.get("/outbox").says("MESSAGE_TOO_LARGE").next()[0])), []string{"51", "52", "53", "54", "55"})
	Equal(t, ids(d.get("/outbox?topic=closed").says("The whole topic waits")), []string{"53", "54", "55"})

	d.change("/outbox?id=1", "choice", "retry").says("will offer event 1 again")
	Equal(t, d.Count("onceward.outbox WHERE refusal IS NULL"), 1)
	d.post("/outbox?id=1", "choice", "discard", "note", "x").is(http.StatusConflict)
	d.post("/outbox?id=2", "choice", "discard").is(http.StatusUnprocessableEntity)
	d.post("/outbox?id=2", "choice", "odd", "note", "x").is(http.StatusBadRequest)
	d.change("/outbox?id=2", "choice", "discard", "note", "sent in parts").says("Discarded 1 event")
	d.change("/discard?id=53", "through", "55", "note", "retired").says("Discarded 3 events")
	Equal(t, ids(d.get("/outbox?discarded=1").says("Discarded by on call : sent in parts")), []string{"2", "53", "54", "55"})
}

func TestATopicIsCountedBeforeItIsDiscarded(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	d.refuseEvents("orders", 1, true)
	d.refuseEvents("closed", 1, false)
	const enqueue = `SELECT onceward.enqueue('closed', 'R', 1, 'pay', '{}'::text, not_before => now() + $2::interval) FROM generate_series(1, $1)`
	d.Do(enqueue, 1200, "0")
	d.Do(enqueue, 3, "1 day")
	d.post("/outbox?id=2", "choice", "discard", "note", "retired", "whole", "1").is(http.StatusUnprocessableEntity)
	d.post("/discard?id=2", "note", "retired").is(http.StatusUnprocessableEntity)
	d.send(d.request("/discard?id=1")).is(http.StatusConflict)
	d.post("/discard?id=1", "note", "retired", "through", "9999").is(http.StatusConflict)

	links := d.get("/outbox").all(`href="(\./discard[^"]*)"`)
	Equal(t, links, []string{"./discard?id=2"})
	counted := d.get(links[0]).says("Discard 1,204 events of closed", "with 3 whose time has not come")
	Equal(t, d.Count("onceward.discards"), 0)

	d.Do(enqueue, 5, "0")
	d.change("/discard?id=2", append(counted.hidden(), "note", "retired")...).says("Discarded 1,204 events")
	Equal(t, d.Strings("SELECT topic || ' ' || count(*) FROM onceward.outbox GROUP BY topic ORDER BY 1"), []string{"closed 5", "orders 1"})
}

func TestEveryRangeShowsABacklogThatCameAndWent(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	// Both lie within one half hour, and they do not overlap.
	d.Do(`INSERT INTO onceward.tallies SELECT date_bin('30 minutes', now(), 'epoch') - back * interval '1 minute', n, 0, consumer, 'UNFINISHED'
		FROM (VALUES (25, 306, 'billing'), (16, -306, 'billing'), (15, 40, 'charges'), (10, -40, 'charges')) t (back, n, consumer)`)
	for _, name := range []string{"1h", "6h", "24h", "7d", "30d"} {
		Contains(t, d.get("/?range=" + name).says("Now 0 Peak 306").all(`class="line" points="([^"]*)"`)[0], ",23.5 ")
		d.get("/?consumer=charges&range=" + name).says("Now 0 Peak 40")
	}
}

func TestAnUnknownWriteSaysWhenItComesToAPersonWhoCanTakeItNow(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{Operator: "on call"})
	page := d.unsettled("R1")
	deadline := d.report("refunds", key("R1", 1)).ReviewAt
	Equal(t, time.Until(deadline).Round(time.Hour), 24*time.Hour)
	d.get(page).says("comes to a person at "+deadline.UTC().Format(time.DateTime), "the search is down")

	taken := d.change(page, "choice", "take", "note", "the customer is waiting").says("The entry is now NEEDS_REVIEW", "Open review 1")
	Equal(t, taken.choices(), nil)
	Equal(t, d.get(d.newest()).says("on call took it for review (the customer is waiting)").choices(), []string{"succeeded", "retry", "failed"})
}
