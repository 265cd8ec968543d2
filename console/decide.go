package console

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/onceward/onceward/internal/command/advice"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// option is the form for one decision.
type option struct {
	Choice                recovery.Choice
	Title, Effect, Button string
	AsksDestination       bool
	// Confirm is what the person must state, or empty.
	Confirm string
	// Typed is what the form held when it was last sent.
	Typed recovery.Decision
}

func (p *reviewPage) options(hasConsumer, beforeHorizon bool) []option {
	dismiss := option{Choice: recovery.Dismiss, Title: "Dismiss it", Button: "Dismiss", Effect: "Closes this review. No entry changes."}
	succeeded := option{
		Choice: recovery.Succeeded, Title: "It took effect", Button: "Record success", AsksDestination: true,
		Effect: "You found the write at the destination, or made it by hand. Any later steps then run.",
	}
	failed := option{
		Choice: recovery.Failed, Title: "Give it up", Button: "Give up",
		Effect: "It had no effect, and is not tried again. Finished steps are compensated where they can be.",
	}
	retry := option{Choice: recovery.Retry, Title: "Try again", Button: "Retry"}

	switch p.Kind {
	case ledger.ReviewConflict:
		dismiss.Effect = "The stored payload stands, and no entry changes."
	case ledger.ReviewInvalid:
		if beforeHorizon && p.Removed == "" {
			dismiss.Effect = "It is a repeat, or no longer wanted. Closes this review, and nothing runs."
			return []option{{
				Choice: recovery.NeverRan, Title: "It never ran", Button: "Run it", Effect: neverRanEffect,
				Confirm: "I checked: it never ran, and nothing later has replaced it",
			}, dismiss}
		}
		if hasConsumer && p.Removed == "" {
			retry.Title, retry.Effect = "Read it again", "The record is read under the consumer's present settings."
			return []option{retry, dismiss}
		}
	case ledger.ReviewFailed:
		if p.Ending != "" {
			retry.Title = "Run Finish again"
			retry.Effect = "The cause is mended. Only Finish runs: no call is repeated, and the outcome stays " + string(p.Ending) + "."
			return []option{retry}
		}
		retry.Effect = "The cause is mended. The entry gets a new budget of attempts."
		return []option{retry, succeeded, failed}
	case ledger.ReviewUnknown:
		// Only a shard's loss of commits leaves the writes of Finish or of a handler unknown. No call was abandoned.
		switch {
		case p.Ending != "":
			succeeded.Title, succeeded.Button, succeeded.AsksDestination = "Finish took effect", "Record it", false
			succeeded.Effect = "You found the writes of Finish in your tables. The entry is recorded as " + string(p.Ending) + ", and nothing runs."
			retry.Title, retry.Confirm = "Run Finish again", "I checked: the writes of Finish are not in my tables"
			retry.Effect = "Only Finish runs, and the outcome stays " + string(p.Ending) + ". If another node did keep its writes, they are doubled."
		case len(p.Steps) == 0:
			succeeded.Effect = "You found the handler's writes in your tables, or made them by hand."
			failed.Effect = "The handler's writes are not in your tables, and it is not run again."
			retry.Title, retry.Confirm = "Run it again", "I checked: the handler's writes are not in my tables"
			retry.Effect = "The handler runs again. If another node did keep its writes, they are doubled."
		case slices.ContainsFunc(p.Steps, isAccepted):
			retry.Title, retry.Button = "Wait again", "Wait again"
			retry.Effect = "The destination accepted it, and it is still pending. It waits for a signal again, and nothing is sent."
		default:
			retry.Title, retry.Confirm = "Try once more", "I checked: it is not at the destination"
			retry.Effect = "One attempt, once, after the abandoned call has settled. If that call did land, the effect is doubled."
		}
		// The advice leaves out what the evidence forbids, such as a second retry on a person's word.
		return slices.DeleteFunc([]option{succeeded, retry, failed}, func(o option) bool {
			return !slices.ContainsFunc(p.Summary.Next, func(a advice.Action) bool {
				return strings.HasPrefix(a.Command, "onceward review "+string(o.Choice)+" ")
			})
		})
	}
	return []option{dismiss}
}

func isAccepted(s ledger.Step) bool { return s.Commit == retry.NotFinal }

func (v *visit) decision() recovery.Decision {
	return recovery.Decision{
		Choice: recovery.Choice(v.field("choice")), Note: v.field("note"), Destination: v.field("destination"),
		ConfirmNoEffect: v.field("confirm") != "", DryRun: v.field("preview") != "",
	}
}

// keepTyped reports whether the form that was sent is among the options.
func keepTyped(options []option, v *visit) bool {
	typed := v.decision()
	i := slices.IndexFunc(options, func(o option) bool { return o.Choice == typed.Choice })
	if i >= 0 {
		options[i].Typed = typed
	}
	return i >= 0
}

func (c *console) decide(v *visit) (outcome, error) {
	id, err := v.id("id")
	d := v.decision()
	switch {
	case err != nil:
		return outcome{}, err
	case !slices.Contains([]recovery.Choice{recovery.Retry, recovery.NeverRan, recovery.Succeeded, recovery.Failed, recovery.Dismiss}, d.Choice):
		return outcome{}, errNoChoice
	case d.Note == "":
		return outcome{}, errNoNote
	case d.Choice == recovery.NeverRan && !d.ConfirmNoEffect:
		return outcome{}, errUnconfirmed
	case d.Choice == recovery.Succeeded && d.Destination == "":
		if err := c.allowNoDestination(v, id); err != nil {
			return outcome{}, err
		}
	}
	ruling, err := c.app.Operator(v.operator).Decide(v.Context(), id, d)
	switch {
	case d.DryRun:
		return outcome{notice: "Preview: nothing has changed. This decision would close the review." + tell(ruling, "would be")}, err
	case errors.Is(err, recovery.ErrAlreadyDecided) && c.isOnRecord(v, id, d):
		return outcome{reviewLink(id), fmt.Sprintf("Review %d is closed. This decision of yours was already on record.", id)}, nil
	case err != nil:
		return outcome{}, ofWrite(err)
	}
	return c.changed(v, string(d.Choice), fmt.Sprintf("review %d", id), reviewLink(id), fmt.Sprintf("Review %d is closed.%s", id, tell(ruling, "is now")))
}

// allowNoDestination refuses a success that names nothing, unless only the writes of Finish are in question.
// A closed review passes, since the decision will say that it is closed.
func (c *console) allowNoDestination(v *visit, id int64) error {
	r, err := c.app.Ledger().Review(v.Context(), id)
	if err != nil || !r.ClosedAt.IsZero() {
		return err
	}
	if r.Kind == ledger.ReviewUnknown {
		if report, err := c.app.Ledger().Report(v.Context(), r.Consumer, *r.Key); err != nil || report.Ending != "" {
			return err
		}
	}
	return refuse(http.StatusUnprocessableEntity, "Give the reference to what was written at the destination.")
}

// isOnRecord reports that this very decision closed the review, as when its first answer was lost.
func (c *console) isOnRecord(v *visit, id int64, d recovery.Decision) bool {
	r, err := c.app.Ledger().Review(v.Context(), id)
	if err != nil || r.DecidedBy != v.operator || r.Note != d.Note || string(r.Resolution) != string(d.Choice) {
		return false
	}
	if d.Choice != recovery.Succeeded || d.Destination == "" {
		return true
	}
	report, err := c.app.Ledger().Report(v.Context(), r.Consumer, *r.Key)
	atStep := slices.ContainsFunc(report.Steps, func(s ledger.Step) bool { return s.Destination == d.Destination })
	return err == nil && (atStep || report.Destination == d.Destination)
}

func tell(r recovery.Ruling, verb string) (told string) {
	if r.State != "" {
		told = " The entry " + verb + " " + strings.TrimSpace(string(r.State)+" "+string(r.Outcome)) + "."
	}
	if r.Caveat != "" {
		told += " Take note: " + r.Caveat + "."
	}
	return told
}

// decideEntry takes an unknown write for review, or retries a skipped entry.
func (c *console) decideEntry(v *visit) (outcome, error) {
	consumer, key, err := v.entry()
	if err != nil {
		return outcome{}, err
	}
	if _, err := c.app.Ledger().Entry(v.Context(), consumer, key); err != nil {
		return outcome{}, err
	}
	d := recovery.Decision{Note: v.field("note")}
	if d.Note == "" {
		return outcome{}, errNoNote
	}
	operator := c.app.Operator(v.operator)
	act, what, notice := operator.RetrySkipped, string(recovery.Retry), "It has another turn."
	switch v.field("choice") {
	case "take":
		act, what, notice = operator.Take, "take", "It waits for your decision."
	case "", what:
	default:
		return outcome{}, errNoChoice
	}
	ruling, err := act(v.Context(), consumer, key, d)
	if err != nil {
		return outcome{}, ofWrite(err)
	}
	return c.changed(v, what, "entry "+key.String()+" of "+consumer, entryLink(consumer, key), notice+tell(ruling, "is now"))
}
