package books

import (
	"fmt"
	"slices"
	"time"

	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/ledger"
)

// This file names what puts each finding right. Where a mend holds only under a condition, advice says which.

const refund = "refund it at the provider"

func (c *comparison) onEntry(command, flags string, o *ours) string {
	return fmt.Sprintf("onceward %s --consumer %s %s-- %s", command, c.Consumer, flags, text.ShellWord(o.key.String()))
}

func (c *comparison) showEntry(o *ours) string { return c.onEntry("ledger show", "", o) }

// againFlags has what a command needs to run the entry again. Later calls to another system are never made again unasked.
func againFlags(o *ours) string {
	if o.traits&outsideEffect != 0 {
		return "--confirm-new-call --note '…'"
	}
	return "--with-later --note '…'"
}

func (c *comparison) redo(o *ours) string { return c.onEntry("ledger redo", againFlags(o)+" ", o) }

func (c *comparison) mendMissing(o *ours) (advice, mend string) {
	switch {
	case o.traits&(imported|recordGone) != 0:
		advice, mend = "the ledger has no payload to run again", "if the write is missing, send the event again under a new revision"
	case slices.Contains(ledger.States(), ledger.State(o.state)):
		return "it is " + o.state + " now", c.showEntry(o)
	case o.traits&outsideEffect != 0 && o.traits&ranAgain != 0:
		advice = "it has already been run again, so its write may be in a later statement"
		mend = "first add the statement that covers " + moment(o.updated).Format(time.DateOnly) + ", since a redo calls again; if that lacks it too: " + c.redo(o)
	case o.traits&outsideEffect != 0:
		advice, mend = "a redo calls again, so first make sure that the write is missing", c.redo(o)
	default:
		mend = c.redo(o)
	}
	if c.match.kind == byDestination {
		mend = "first check that the recorded reference is right, since running it again writes again; only then: " + mend
	}
	return advice, mend
}

func (c *comparison) mendStranger(match string, o *ours) (advice, mend string) {
	switch {
	case o != nil:
		return "if an earlier statement has it too, " + refund, c.showEntry(o)
	case match == "":
		return "", "find whose it is by hand; if it is no write, leave it out with --where"
	case c.nameless > 0:
		return fmt.Sprintf("it may belong to an entry that has no %s, and the ledger has %d of those", c.match.name, c.nameless),
			"run `onceward reconcile`, or match on another value, before you refund it"
	case c.match.kind == byRequest:
		return "if other software made it, record it with `ledger import`; if nobody asked for it, " + refund, "onceward trace -- " + text.ShellWord(match)
	}
	return "", "if other software made it, record it with `onceward ledger import`; if nobody asked for it, " + refund
}

func (c *comparison) mendSurplus(o *ours) string {
	if c.Query != "" && o.traits&outsideEffect == 0 {
		return "delete the surplus rows from your table"
	}
	return "refund the surplus at the provider"
}

func (c *comparison) mendDifference(o *ours) (advice, mend string) {
	switch {
	case o.conflict != 0:
		advice = "its key came again with other content, which may be the right one"
		if o.traits&outsideEffect != 0 {
			advice += "; accepting that calls again, and nothing refunds the first call"
		}
		return advice, fmt.Sprintf("onceward review accept %d %s", o.conflict, againFlags(o))
	case o.traits&outsideEffect != 0:
		return "a redo would be a second write", "correct it at the provider, or refund the difference there"
	case o.traits&(imported|recordGone) != 0:
		return "the ledger has no payload to run again", "send the right content under a new revision"
	}
	return "if the handler was at fault, mend it first", c.redo(o)
}

func (c *comparison) mendUnrecorded(o *ours) (advice, mend string) {
	switch state := entry.State(o.state); {
	case state == entry.NeedsReview && o.review != 0:
		return "", fmt.Sprintf("onceward review succeeded %d --destination REFERENCE --note '…'", o.review)
	case state == entry.NeedsReconciliation:
		return "", "onceward reconcile --consumer " + c.Consumer
	case state == entry.Awaiting, state == entry.Started, state == entry.Pending, state == entry.PartiallyCompleted:
		return "it is still under way", c.showEntry(o)
	case c.Query != "" && o.traits&outsideEffect == 0:
		return "", "delete the row from your table"
	}
	return "", refund + ", unless that has been done"
}
