package console_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/onceward/onceward/console"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
)

func whole(requestID string) string {
	return fmt.Sprintf(`{"request_id": %q, "revision": 1, "operation": "pay"}`, requestID)
}

func forgetfulDesk(t *testing.T, payloads ...string) *desk {
	t.Parallel()
	d := newDesk(t, console.Config{Operator: "on call"})
	d.deliverOld(payloads...)
	return d
}

func TestARecordFromBeforeTheHorizonRunsOnlyOnAPersonsWord(t *testing.T) {
	d := forgetfulDesk(t, whole("R1"), `{"request_id": "R2"}`)
	Equal(t, d.get("/review?id=1").says("It never ran").choices(), []string{"never_ran", "dismiss"})
	d.post("/review?id=1", "choice", "never_ran", "note", "not in the books").is(http.StatusUnprocessableEntity).says("Confirm that")
	d.post("/review?id=1", "choice", "retry", "note", "x", "confirm", "1").is(http.StatusUnprocessableEntity)
	confirmed := []string{"choice", "never_ran", "note", "not in the books", "confirm", "1"}
	d.post("/review?id=1", append(confirmed, "preview", "1")...).says("it was read as R1|1|pay")
	Equal(t, d.Count("onceward.entries"), 0)
	d.change("/review?id=1", confirmed...).says("Review 1 is closed")
	Equal(t, d.report("billing", key("R1", 1)).Outcome, ledger.Succeeded)
	Equal(t, d.decisions(), []string{"never_ran, on call, not in the books"})

	// This one is held for another fault, and its age shows only once that is corrected.
	page := d.get("/review?id=2")
	Equal(t, page.choices(), []string{"retry", "dismiss"})
	correct := page.offered()["correct"]
	page = d.post(correct, "payload", whole("R2"), "preview", "1")
	Equal(t, page.asks(), []string{"never_ran"})
	d.post(correct, page.with("payload", whole("R2"), "note", "x")...).is(http.StatusUnprocessableEntity).says("before the horizon")
	d.change(correct, page.with("payload", whole("R2"), "note", "x", "never_ran", "1")...)
	Equal(t, d.report("billing", key("R2", 1)).Outcome, ledger.Succeeded)
}

func TestAGroupFromBeforeTheHorizonRunsOnlyOnAPersonsWord(t *testing.T) {
	d := forgetfulDesk(t, whole("R1"), whole("R2"))
	// They were held for a fault that has been mended, and have aged in review.
	d.Do(`DELETE FROM onceward.features; UPDATE onceward.reviews SET reason = 'no such type'`)
	d.deliverOld()
	Equal(t, d.get("/review?id=1").choices(), []string{"never_ran", "dismiss"})
	Equal(t, d.get("/group?id=1").choices(), []string{"retry", "never_ran", "dismiss"})
	d.get(d.preview(1, "retry")).says("would decide 0 of 2")
	page := d.preview(1, "never_ran")
	Equal(t, d.get(page).says("would decide 2 of 2").asks(), []string{"confirm"})
	d.post(page, "choice", "start", "note", "a backfill").is(http.StatusUnprocessableEntity).says("Confirm that")
	Equal(t, d.open(), 2)
	d.post(page, "choice", "start", "note", "a backfill", "confirm", "1").is(http.StatusSeeOther)
	d.ended(page).says("Decided 2 of 2")
	Equal(t, d.Count("onceward.entries WHERE outcome = 'SUCCEEDED'"), 2)

	d.invalid(`{}`)
	d.post("/group?id=3", "choice", "never_ran").is(http.StatusBadRequest)
}
