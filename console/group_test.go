package console_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/onceward/onceward/console"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
)

// preview returns the address of a group's preview, once that has ended.
func (d *desk) preview(reviewID int, choice string) string {
	d.t.Helper()
	page := d.post(fmt.Sprint("/group?id=", reviewID), "choice", choice).is(http.StatusSeeOther).Header().Get("Location")[1:]
	d.ended(page)
	return page
}

func (d *desk) open() int { return d.Count("onceward.reviews WHERE closed_at IS NULL") }

func (d *desk) postAs(operator, target string, form ...string) reply {
	r := d.request(target, form...)
	r.Header.Set("Test-User", operator)
	return d.send(r)
}

func TestADecisionTakesTheGroupThatWasPreviewedAndNothingElse(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{Operator: "on call"})
	d.failEntries("early", 1, "'no rate for region ' || i")
	d.failEntries("order", 5, "'no rate for region ' || i")
	// A filter by the group's reason would choose these too.
	d.failEntries("longer", 1, "'no rate for region 7 or its parent'")
	d.failEntries("newer", 1, "'no rate for region 8'")
	d.Do(`UPDATE onceward.reviews SET consumer_version = 'v2' WHERE id = 8;
		UPDATE onceward.reviews SET closed_at = now(), resolution = 'retry' WHERE id = 1`)

	Equal(t, d.get("/reviews?consumer=billing").all(`href="\./group\?id=(\d+)`), []string{"2", "7", "8"})
	Equal(t, d.get("/group?id=1").says("5 reviews with one cause", "no rate for region *").reviews(), []string{"2", "3", "4", "5", "6"})
	page := d.preview(2, "failed")
	d.get(page).says("Nothing has changed. This would decide 5 of 5 reviews", "Would be RECORDED FAILED 5")
	Equal(t, d.open(), 7)

	// One review has a lower id than any that was previewed, as when its transaction commits late.
	d.Do(`UPDATE onceward.reviews SET closed_at = NULL, resolution = NULL WHERE id = 1`)
	d.failEntries("later", 1, "'no rate for region 9'")
	d.change("/review?id=3", "choice", "retry", "note", "by hand")
	d.post(page, "choice", "start").is(http.StatusUnprocessableEntity).says("Say why")
	d.post(page, "choice", "start", "note", markup).is(http.StatusSeeOther)
	done := d.ended(page).says("Decided 4 of 5 reviews", "Closed meanwhile by others 1", markup)
	Equal(t, done.all(`(<script|<img)`), nil)
	Equal(t, d.Strings("SELECT id::text FROM onceward.reviews WHERE closed_at IS NULL ORDER BY id"), []string{"1", "7", "8", "9"})
	Equal(t, d.Count("onceward.reviews WHERE (resolution, decided_by, note) = ('failed', 'on call', $1)", markup), 4)
	Equal(t, d.Count("onceward.entries WHERE outcome = 'FAILED'"), 4)

	d.configure(console.Config{})
	d.post(page, "choice", "start", "note", "after a restart").is(http.StatusNotFound).says("started and stopped nothing", "after a restart")
}

func TestAGroupSaysWhatWasLeftAndWhy(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	d.failEntries("order", 3, "'no rate'")
	d.Do(`UPDATE onceward.entries SET state = 'PENDING' WHERE request_id = 'order-2'`)
	page := d.preview(1, "retry")
	d.get(page).says("would decide 2 of 3", "What would stay open, and why", "its entry is not in review. #2", "Retry 2 reviews")
	// What the preview refused is not taken, even if it now could be.
	d.Do(`UPDATE onceward.entries SET state = 'NEEDS_REVIEW' WHERE request_id = 'order-2'`)
	d.post(page, "choice", "start", "note", "mended").is(http.StatusSeeOther)
	d.ended(page).says("Decided 2 of 3", "1 left open", "What was left open, and why", "its entry is not in review. #2")
	Equal(t, d.open(), 1)

	d.invalid(`{"n": 1}`)
	d.invalid(`{"n": 2}`)
	hopeless := d.preview(4, "retry")
	Equal(t, d.get(hopeless).says("would decide 0 of 2", "2 That is not allowed: it is still invalid").choices(), nil)
	d.post(hopeless, "choice", "start", "note", "x").is(http.StatusConflict)
	page = d.preview(4, "dismiss")
	d.post(page, "choice", "start", "note", "test records").is(http.StatusSeeOther)
	d.ended(page).says("Decided 2 of 2", "No entry changes 2")
}

func TestAGroupNeverIncludesAnUnknownWrite(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	d.unknown("R1", `{}`)
	d.unknown("R2", `{}`)
	d.get("/reviews").says("One by one")
	Equal(t, d.get("/group?id=1").says("2 reviews with one cause", "decided one by one").choices(), nil)
	for _, choice := range []recovery.Choice{recovery.Retry, recovery.Failed, recovery.Succeeded, recovery.Dismiss} {
		d.post("/group?id=1", "choice", string(choice), "confirm", "1", "note", "x").is(http.StatusUnprocessableEntity).says("one by one")
		for _, confirmed := range []bool{false, true} {
			decision := recovery.Decision{Choice: choice, Note: "x", Destination: "ch_1", ConfirmNoEffect: confirmed}
			decided := Collect(t, d.app.Operator("ops").DecideListed(t.Context(), []int64{2, 1, 2, 99}, decision))
			Equal(t, len(decided), 2)
			for _, one := range decided {
				Equal(t, errors.Is(one.Refusal, recovery.ErrNotAllowed), true)
			}
		}
	}
	Equal(t, d.decisions(), nil)
}

func TestAGroupsDecisionOutlivesItsTabAndRunsOnce(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{Authenticate: func(r *http.Request) string { return "ops" + r.Header.Get("Test-User") }})
	d.failEntries("order", 201, "'no rate'")
	mine, rival := d.preview(1, "retry"), d.preview(1, "failed")

	release := d.blockWrites()
	ctx, closeTab := context.WithCancel(t.Context())
	first := d.sendAside(d.request(mine, "choice", "start", "note", "mended").WithContext(ctx))
	d.AwaitBlocked(1)
	closeTab()
	d.post(mine, "choice", "start", "note", "mended").is(http.StatusSeeOther)
	d.postAs(" 2", mine, "choice", "start", "note", "mended").is(http.StatusConflict).says("already made, by ops")
	d.postAs(" 2", rival, "choice", "start", "note", "hopeless").is(http.StatusConflict).says("A decision of ops for this group is under way")
	Equal(t, d.get(mine).says("Decided 0 of 201 so far").Header().Get("Refresh"), "2; url=."+mine)
	Equal(t, d.get(mine+"&still=1").Header().Get("Refresh"), "")
	Equal(t, d.get("/reviews").says("under way").all(`href="\.(/decision[^"]*)"`), []string{mine})
	Receive(t, first)
	release()
	d.ended(mine).says("Decided 201 of 201 reviews", "Became PENDING 201")
	Equal(t, d.logged.Count("changed in the console"), 1)

	d.postAs(" 2", rival, "choice", "start", "note", "hopeless").is(http.StatusSeeOther)
	d.ended(rival).says("Decided 0 of 201", "Closed meanwhile by others 201")
	Equal(t, d.Strings("SELECT count(*) || ' ' || reason FROM onceward.history GROUP BY reason"), []string{"201 ops decided: retry (mended)"})
}

func TestAGroupsDecisionSaysHowFarItCame(t *testing.T) {
	t.Parallel()
	db := Database(t)
	proxy := db.Proxy()
	d := deskThrough(t, db, Connect(t, proxy.URL), console.Config{})
	d.failEntries("order", 203, "'no rate'")
	interrupt := func(how func(page string)) reply {
		page := d.preview(1, "retry")
		release := d.blockWrites()
		answer := d.sendAside(d.request(page, "choice", "start", "note", "mended"))
		d.AwaitBlocked(1)
		how(page)
		release()
		Receive(t, answer)
		return d.ended(page)
	}
	interrupt(func(page string) { d.post(page, "choice", "stop").is(http.StatusSeeOther) }).says("stopped", "Decided 200 of 203", "Not reached 3", "Stopped by console")
	Equal(t, d.open(), 3)
	interrupt(func(string) { proxy.Down() }).says("It was interrupted", "It is not known whether", "Decided 0 of 3", "Not reached 3").keeps(form{})
}

func TestEveryNewFormIsGuarded(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	d.failEntries("order", 2, "'no rate'")
	accept := strings.Replace(d.conflict("R1", `1`, `2`), "/review?", "/mend?do=accept&", 1)
	forms := map[string][]string{
		"/group?id=1":         {"choice", "retry"},
		d.preview(1, "retry"): {"choice", "start", "note", "x"},
		accept:                append(d.get(accept).hidden(), "note", "x"),
	}
	for target, fields := range forms {
		r := d.request(target, fields...)
		r.Header.Set("Sec-Fetch-Site", "cross-site")
		d.send(r).is(http.StatusForbidden).says("another site")
	}
	d.configure(console.Config{Token: token})
	for target, fields := range forms {
		d.send(d.request(target)).is(http.StatusUnauthorized)
		d.post(target, fields...).is(http.StatusUnauthorized)
	}
	d.configure(console.Config{ReadOnly: true})
	for target, fields := range forms {
		d.post(target, fields...).is(http.StatusForbidden).says("is read-only")
	}
	for _, page := range []string{"/reviews", "/group?id=1", accept, "/review?id=1", "/review?id=3", entryAddress("billing", key("R1", 1))} {
		Equal(t, d.get(page).all(`(method="post"|href="\./mend)`), nil)
	}
	Equal(t, d.decisions(), nil)
}
