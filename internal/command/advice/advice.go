// Package advice turns an entry's report into what a person should do next.
package advice

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward/internal/base/cdc"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/retry"
)

// Action is a command to run, and when it is the right one.
type Action struct {
	When    string `json:"when"`
	Command string `json:"command"`
}

// Summary ends an entry's report.
type Summary struct {
	Verdict ledger.Verdict `json:"verdict"`
	// Why is the outcome, why the entry stopped, or what it waits for.
	Why string `json:"why"`
	// Known is the evidence.
	Known []string `json:"known"`
	Next  []Action `json:"next"`
	// ReviewAt is as in a [ledger.Report].
	ReviewAt time.Time `json:"review_at,omitzero"`
}

// Summarize sums a report up.
func Summarize(r ledger.Report) Summary {
	s := Summary{Verdict: r.Verdict, Why: r.Reason, Known: known(r), Next: []Action{}, ReviewAt: r.ReviewAt.UTC()}
	switch {
	case r.Verdict == ledger.Done:
		s.Why = fmt.Sprintf("%s, after %s", r.Outcome, text.Plural(r.Attempts, "attempt", "attempts"))
		if r.Review != nil {
			s.Why += ", but " + r.Review.Reason
			s.Next = append(s.Next, Action{"once the destination is put right", fmt.Sprintf("onceward review dismiss %d --note '…'", r.Review.ID)})
		}
	case r.Verdict == ledger.Underway && r.DueAt.IsZero():
		s.Why = "it runs after the request's earlier entries, and its record key's if one of those waits for a lock or the consumer orders by that key"
	case r.Verdict == ledger.Underway && r.State == ledger.Awaiting:
		s.Why = "it was accepted, and waits for a signal; without one, a worker looks at it next at " + r.DueAt.UTC().Format(time.RFC3339)
		s.Next = signals(r)
	case r.Verdict == ledger.Underway && r.State == ledger.Finishing:
		s.Why = "a worker that has the consumer's Finish runs that next, from " + r.DueAt.UTC().Format(time.RFC3339)
	case r.Verdict == ledger.Underway:
		s.Why = "a worker looks at it next at " + r.DueAt.UTC().Format(time.RFC3339)
	case r.Review == nil:
		s.Why = "its consumer is paused"
	case *r.Review.Key != r.Key:
		s.Why = fmt.Sprintf("it waits behind %s, which is in review", r.Review.Key)
		s.Next = append(s.Next, Action{"to see why", fmt.Sprintf("onceward ledger show --consumer %s -- %s", r.Consumer, text.ShellWord(r.Review.Key.String()))})
	default:
		s.Next = choices(r)
	}
	if r.State == ledger.NeedsReconciliation {
		s.Why += "; " + whenInReview(r)
		s.Next = append(s.Next, Action{"to look it up now", "onceward reconcile --consumer " + r.Consumer},
			Action{"to take it for review now", fmt.Sprintf("onceward review take --consumer %s --note '…' -- %s", r.Consumer, text.ShellWord(r.Key.String()))})
	}
	switch {
	case r.Pause == nil:
	case r.Pause.UntilRestored:
		// The entry itself may have been forgotten, so nothing should be decided on what it says.
		// A change of server only suggests a loss, and the note may be an earlier pause's.
		when := fmt.Sprintf("since the database may have lost commits (paused by %s: %s)", r.Pause.By, r.Pause.Note)
		s.Next = []Action{{when, "onceward restored --dry-run --consumer " + r.Consumer}}
	case r.Pause.Rebuilding:
		s.Next = append(s.Next, Action{"if the consumer's rebuild was interrupted", "onceward ledger redo --all --note '…' --consumer " + r.Consumer})
	default:
		s.Next = append(s.Next, Action{"to end the consumer's pause", "onceward resume --consumer " + r.Consumer})
	}
	return s
}

func whenInReview(r ledger.Report) string {
	if r.ReviewAt.IsZero() {
		return "its write is unknown, and a worker has yet to set the deadline at which it comes to a person"
	}
	return "if its write is still unknown at " + r.ReviewAt.UTC().Format(time.RFC3339) + ", a worker's next look hands it to a person"
}

func signals(r ledger.Report) (next []Action) {
	for _, step := range r.Steps {
		if step.Commit == retry.NotFinal {
			command := fmt.Sprintf("onceward ledger signal --consumer %s --step %s --note '…' --outcome", r.Consumer, step.Name)
			next = append(next, Action{"if you know that it succeeded", command + " succeeded -- " + text.ShellWord(r.Key.String())},
				Action{"if you know that it was rejected", command + " rejected -- " + text.ShellWord(r.Key.String())})
		}
	}
	return next
}

func choices(r ledger.Report) []Action {
	command := func(choice, flags string) string {
		return fmt.Sprintf("onceward review %s %d %s--note '…'", choice, r.Review.ID, flags)
	}
	if r.Review.Kind == ledger.ReviewUnknown && r.Ending != "" {
		return []Action{
			{"if the writes of Finish are in your tables", command("succeeded", "")},
			{"if they are not, to run only Finish", command("retry", "--confirm-no-effect ")},
		}
	}
	if r.Review.Kind == ledger.ReviewUnknown && len(r.Steps) == 0 {
		return []Action{
			{"if the handler's writes are in your tables", command("succeeded", "--destination REFERENCE ")},
			{"if they are not, to run it", command("retry", "--confirm-no-effect ")},
			{"if they are not, to give it up", command("failed", "")},
		}
	}
	if r.Ending != "" {
		return []Action{{"once the cause is mended, to run only Finish again", command("retry", "")}}
	}
	if r.Review.Kind != ledger.ReviewUnknown {
		return []Action{{"once the cause is mended", command("retry", "")}, {"to give it up", command("failed", "")}}
	}
	next := []Action{
		{"to ask its lookup, if it has one", "onceward reconcile --consumer " + r.Consumer},
		{"if it is at the destination", command("succeeded", "--destination REFERENCE ")},
	}
	for _, step := range r.Steps {
		sawSuccess := func(h ledger.Happening) bool {
			return h.Kind == ledger.HappeningLate && h.Step == step.Name && h.Commit == retry.Committed
		}
		if !step.Done && slices.ContainsFunc(r.History, sawSuccess) {
			return next
		}
		if step.Commit == retry.NotFinal {
			next = append(next, Action{"if it is still pending, to wait again", command("retry", "")})
		}
		if step.Commit == retry.MaybeCommitted && !step.RetryConfirmed {
			next = append(next, Action{"if it is not, to try once more", command("retry", "--confirm-no-effect ")})
		}
	}
	return append(next, Action{"if it is not, to give it up", command("failed", "")})
}

func known(r ledger.Report) []string {
	facts := []string{}
	for _, step := range r.Steps {
		fact := "had no effect"
		switch {
		case step.Attempts == 0 && !step.Done:
			continue
		case step.Compensated:
			fact = "took effect, and was compensated"
		case step.Done && step.Destination != "":
			fact = "finished, at " + step.Destination
		case step.Done:
			fact = "finished"
		case step.Commit == retry.NotFinal:
			fact = "was accepted under key " + step.OutsideKey + ", and is not final"
		case step.Commit == retry.Committed:
			fact = "reported success, which is not yet verified"
		case step.Commit == retry.MaybeCommitted && step.SettlesAt.IsZero():
			fact = "may have taken effect, under key " + step.OutsideKey
		case step.Commit == retry.MaybeCommitted:
			fact = fmt.Sprintf("may have taken effect, under key %s, at any time up to %s", step.OutsideKey, step.SettlesAt.UTC().Format(time.RFC3339))
		}
		facts = append(facts, fmt.Sprintf("step %s %s (%s)", step.Name, fact, text.Plural(step.Attempts, "attempt", "attempts")))
	}
	var lastLookup []string
	for _, h := range r.History {
		switch {
		case h.Kind == ledger.HappeningLookup:
			lastLookup = []string{fmt.Sprintf("the last lookup, of step %s, said: %s", h.Step, h.Reason)}
		case h.Kind == ledger.HappeningLate:
			facts = append(facts, fmt.Sprintf("a worker that had lost its lease on step %s reported: %s", h.Step, h.Reason))
		case h.By != "", h.Kind == ledger.HappeningCancel, h.Kind == ledger.HappeningSignal:
			facts = append(facts, h.Reason)
		}
	}
	facts = append(facts, lastLookup...)
	unknown := r.Review != nil && r.Review.Kind == ledger.ReviewUnknown
	if r.Ending != "" {
		finish := "has yet to write it"
		if unknown {
			finish = "may have written it"
		}
		facts = append(facts, fmt.Sprintf("its outcome is %s and cannot change; Finish %s to your tables", r.Ending, finish))
	}
	switch {
	case r.Removed != "" && len(r.Steps) > 0:
		facts = append(facts, "its payload was "+string(r.Removed))
	case r.Removed != "":
		facts = append(facts, "its payload and its steps were "+string(r.Removed))
	case len(r.Steps) > 0 || r.Attempts == 0 || unknown:
	case r.Run > 1 && r.State != ledger.Recorded:
		facts = append(facts, fmt.Sprintf("run %d has written nothing so far", r.Run))
	case r.Outcome != ledger.Succeeded:
		facts = append(facts, "the handler's writes were undone")
	case len(facts) == 0:
		facts = append(facts, "the handler's writes committed with this entry")
	}
	return facts
}

// ForRecord returns the choices for an open review that holds a record, and none for any other.
func ForRecord(r ledger.Review) []Action {
	command := func(choice string) string { return fmt.Sprintf("onceward review %s %d --note '…'", choice, r.ID) }
	switch {
	case !r.ClosedAt.IsZero(), r.Kind != ledger.ReviewConflict && r.Kind != ledger.ReviewInvalid:
		return []Action{}
	case r.Removed != "":
		return []Action{{"since its record was not kept", command("dismiss")}}
	case r.Kind == ledger.ReviewConflict:
		return []Action{{"if the received payload is right", command("accept")}, {"if the stored one is", command("dismiss")}}
	case strings.Contains(r.Reason, entry.BeforeHorizon):
		return []Action{{"if it never ran, and nothing later has replaced it", command("retry") + " --confirm-never-ran"}, {"if it is a repeat", command("dismiss")}}
	case strings.Contains(r.Reason, cdc.Truncated):
		return []Action{{"once the mirror has been emptied, and the table snapshotted", command("dismiss")}}
	case strings.Contains(r.Reason, entry.SnapshotAgain):
		return []Action{{"once the row has been snapshotted", command("retry")}}
	case strings.Contains(r.Reason, entry.KeySwapped):
		return []Action{{"if the source has a row with this key, and you will snapshot it", command("dismiss")}, {"if it has none", command("retry")}}
	case strings.HasPrefix(r.Reason, entry.Unordered):
		return []Action{{"if it is newer than its request's last record", command("retry")}, {"if it is older", command("dismiss")}}
	}
	return []Action{
		{"once the consumer can read it", command("retry")}, {"to correct it", command("retry") + " --payload FILE"}, {"to drop it", command("dismiss")},
	}
}

// Lines lays the summary out as text, which is not yet safe for a terminal.
func (s Summary) Lines() []string {
	lines := []string{fmt.Sprintf("%s: %s", s.Verdict, s.Why)}
	for _, fact := range s.Known {
		lines = append(lines, "  Known: "+fact)
	}
	for _, action := range s.Next {
		lines = append(lines, "  Next, "+action.When+":", "    "+action.Command)
	}
	return lines
}
