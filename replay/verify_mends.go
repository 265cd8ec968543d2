package replay

import (
	"fmt"
	"strings"

	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/ledger"
)

// mendFor says how to put a discrepancy right, where its kind alone decides that.
func (v *verification) mendFor(d Discrepancy) string {
	consumer := " --consumer " + v.name
	about := func(command string) string {
		return "onceward " + command + consumer + " -- " + text.ShellWord(d.Key.String())
	}
	redo := "ledger redo " + v.flagsOfMend()
	switch d.Kind {
	case NeverConsumed:
		return "start the consumer, or run: onceward replay" + consumer
	case Missing:
		return about(redo)
	case Unconfirmed:
		return "if the destination does not have it: " + about(redo)
	case Doubled:
		return "delete the extra effect; or, if the handler replaces what it finds: " + about(redo)
	case Mismatched:
		return "undo what is wrong at the destination; if nothing right is left there: " + about(redo)
	case LookupFailed:
		return "mend the lookup, and run: onceward verify" + consumer
	case Overdue:
		return about("ledger show")
	case NoTopic:
		return "create the topic or mend its name; if the consumer is no longer needed: onceward consumer remove --dry-run " + v.name
	default:
		return "onceward restored --dry-run" + consumer
	}
}

// flagsOfMend has those without which a mend could be refused.
func (v *verification) flagsOfMend() string {
	if v.engine.Steps() != nil {
		return "--note '…' --confirm-new-call"
	}
	return "--note '…' --with-later"
}

// mendOfLoss names what brings records back that the topic has lost.
func (v *verification) mendOfLoss(topic string) string {
	return fmt.Sprintf("have the records sent again, as with: onceward outbox republish --topic %s --missing-for %s --note '…'", text.ShellWord(topic), v.name)
}

func (v *verification) mendOfReview(r ledger.Review) string {
	dismiss := fmt.Sprintf("onceward review dismiss %d --note '…'", r.ID)
	switch r.Kind {
	case ledger.ReviewConflict:
		return fmt.Sprintf("to run it again with the received payload: onceward review accept %d %s; to keep what was done: %s", r.ID, v.flagsOfMend(), dismiss)
	case ledger.ReviewInvalid:
		if strings.Contains(r.Reason, engine.BeforeHorizon) {
			return fmt.Sprintf("if it is a repeat: %s; if it never ran: onceward review retry %d --confirm-never-ran --note '…'", dismiss, r.ID)
		}
		return fmt.Sprintf("onceward review retry %d --payload FILE --note '…'; or, to drop it: %s", r.ID, dismiss)
	case ledger.ReviewGap:
		if strings.Contains(r.Reason, engine.TopicGrew) {
			return "nothing was lost; check the order of the effects from that time; then: " + dismiss
		}
		return v.mendOfLoss(r.Topic) + "; then: " + dismiss
	default:
		return "put the destination right, and run: " + dismiss
	}
}
