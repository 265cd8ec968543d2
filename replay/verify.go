package replay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/ledger"
)

// Check works at its zero value.
type Check struct {
	// Since leaves out records written, and effects recorded, before it. Whatever is overdue, lost or in review is always listed.
	Since time.Time
	// Wait is how long a consumer that is behind may stand still before its unread records
	// count against it. The default is 5 seconds.
	Wait time.Duration
	// Strict makes a discrepancy of each open conflict and invalid record, whose work has not been done.
	Strict bool
	// Outbox, unless nil, is the producer's database. Every event in its published log must then have arrived.
	Outbox *Database
	// Each, unless nil, is told every discrepancy. An error from it ends the verification.
	Each func(Discrepancy) error
	// Progress, unless nil, is told how many records and effects have been checked.
	Progress func(checked int64)
}

// DiscrepancyKind says what is wrong.
type DiscrepancyKind string

const (
	// NeverConsumed is a record that has no disposition.
	NeverConsumed DiscrepancyKind = "never_consumed"
	// Missing is an effect that the ledger has, and the destination has not.
	Missing DiscrepancyKind = "missing"
	// Doubled is an effect that the destination has more than once.
	Doubled DiscrepancyKind = "doubled"
	// Mismatched is an outside effect that is there more than once, with other content, or under another id.
	Mismatched DiscrepancyKind = "mismatched"
	// LookupFailed is an effect that should have been checked, and could not be.
	LookupFailed DiscrepancyKind = "lookup_failed"
	// Overdue is an entry that [ledger.EntryFilter] keeps under that name.
	Overdue DiscrepancyKind = "overdue"
	// Gap is a ledger that is behind its group (see [inbox.ErrGap]), or records that may have been
	// lost unread. A loss counts until a person has closed its review.
	Gap DiscrepancyKind = "gap"
	// NoTopic is a topic of the consumer's that does not exist, or a topic pattern that matches none.
	NoTopic DiscrepancyKind = "no_topic"
	// Unconfirmed is an outside effect that the first release recorded on the word of a lookup
	// whose reply named no record, and that no lookup confirms now.
	Unconfirmed DiscrepancyKind = "unconfirmed"
	// Undecided is an open review of a late write or, with [Check.Strict], of a conflict or an invalid record.
	// A rebuild that has not ended is one too.
	Undecided DiscrepancyKind = "undecided"
)

// Discrepancy is one place where the books do not balance.
type Discrepancy struct {
	Kind DiscrepancyKind
	// Key is set for an entry, and Step for a step of an outside effect. Place and EventID are set for a record.
	Key     *event.Key
	Step    string
	Place   *Place
	EventID string
	Detail  string
	// Mend says how to put it right, and names the command for that.
	Mend string
}

// Proof is what a verification covered.
type Proof struct {
	// Records and Effects count those that were checked.
	Records, Effects int64
	Counts           map[DiscrepancyKind]int
	// Published counts the events of the published log that were checked.
	Published int64
	// Unchecked says, in sentences, what could not be checked.
	Unchecked []string
	// Omitted names the same in a few words, with like things counted together. It counts failed lookups too.
	Omitted []string
}

type verification struct {
	consumer
	Check
	Proof
	name   string
	ledger *ledger.Ledger
	// written has the topics that have had records in the period.
	written map[string]bool
	// forgottenRecords counts those whose dispositions may have been forgotten.
	forgottenRecords int
	// stopped is the error with which Each ended the verification.
	stopped error
}

// Verify checks that the consumer's topics exist and have lost nothing unread, that every record on
// them has a disposition, that the effect of every entry that succeeded is at its destination once,
// and that nothing is overdue. It first lets a running consumer reach the ends of the topics.
//
// A discrepancy is a result, and not an error. If one part fails, as when Kafka is down, the others
// still run. The proof is valid even with an error, and lists the part that failed as unchecked.
func Verify(ctx context.Context, in *inbox.Inbox, source inbox.Source, check Check) (Proof, error) {
	c := consumerOf(in, source)
	v := &verification{consumer: c, Check: check, Proof: Proof{Counts: map[DiscrepancyKind]int{}}, name: c.engine.Settings().Name, ledger: c.engine.Ledger()}
	v.written = map[string]bool{}
	type part struct {
		what  string
		check func(context.Context) error
	}
	parts := []part{
		{"the rest of the records", v.records}, {"the rest of the effects", v.effectsAndForgotten},
		{"the unfinished entries", v.unfinished}, {"the open reviews", v.reviews},
	}
	if check.Outbox != nil {
		parts = append(parts, part{"the rest of the published events", v.arrivals})
	}
	var first error
	for _, part := range parts {
		err := cmp.Or(v.stopped, ctx.Err())
		if err == nil {
			err = part.check(ctx)
		}
		if err != nil {
			v.omit(part.what, fmt.Sprintf("%s, since the check failed: %v", part.what, err))
			first = cmp.Or(first, err)
		}
	}
	return v.Proof, first
}

func (v *verification) found(d Discrepancy) error {
	v.Counts[d.Kind]++
	if d.Mend == "" {
		d.Mend = v.mendFor(d)
	}
	if v.Each != nil {
		v.stopped = v.Each(d)
	}
	return v.stopped
}

// omit notes something that could not be checked, in a few words and in full.
func (v *verification) omit(brief, full string) {
	v.Unchecked = append(v.Unchecked, full)
	if !slices.Contains(v.Omitted, brief) {
		v.Omitted = append(v.Omitted, brief)
	}
}

func (v *verification) tell() {
	if v.Progress != nil {
		v.Progress(v.Records + v.Effects + v.Published)
	}
}

func (v *verification) unfinished(ctx context.Context) error {
	for e, err := range v.ledger.Entries(ctx, ledger.EntryFilter{Consumer: v.name, Overdue: true}) {
		if err == nil {
			err = v.found(Discrepancy{Kind: Overdue, Key: &e.Key, Detail: overdue(e)})
		}
		if err != nil {
			return err
		}
	}
	standing, err := v.ledger.Standing(ctx, v.name)
	if err != nil {
		return err
	}
	delete(standing.Entries, ledger.Recorded)
	total := 0
	for _, n := range standing.Entries {
		total += n
	}
	for _, state := range ledger.States() {
		if n := standing.Entries[state]; n > 0 {
			v.omit(text.Plural(total, "unfinished entry", "unfinished entries"), fmt.Sprintf("%s: still %s", text.Plural(n, "entry", "entries"), state))
		}
	}
	if pause := standing.Pause; pause != nil && pause.Rebuilding {
		return v.found(Discrepancy{
			Kind: Undecided, Detail: "the consumer's projection is being rebuilt, and is not whole",
			Mend: "let the rebuild end; if it was interrupted: onceward ledger redo --all --note '…' --consumer " + v.name,
		})
	}
	if pause := standing.Pause; pause != nil && pause.UntilRestored {
		return v.found(Discrepancy{Kind: Gap, Detail: "the consumer is held until `restored` is run, since the ledger may have lost commits: " + pause.Note})
	}
	return nil
}

// reviews reports the open ones that no entry waits on. An entry in review is unfinished, and is counted as that.
func (v *verification) reviews(ctx context.Context) error {
	kinds := []ledger.ReviewKind{ledger.ReviewGap, ledger.ReviewLate}
	if v.Strict {
		kinds = append(kinds, ledger.ReviewConflict, ledger.ReviewInvalid)
	}
	for _, kind := range kinds {
		for r, err := range v.ledger.Reviews(ctx, ledger.ReviewFilter{Consumer: v.name, Kind: kind}) {
			if err == nil {
				err = v.found(v.openReview(r))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *verification) openReview(r ledger.Review) Discrepancy {
	d := Discrepancy{Kind: Undecided, Key: r.Key, EventID: r.EventID, Detail: fmt.Sprintf("%s review %d is open: %s; see `review show %[2]d`", r.Kind, r.ID, r.Reason)}
	d.Mend = v.mendOfReview(r)
	if r.Kind == ledger.ReviewGap {
		d.Kind = Gap
	}
	if at := r.Position; at != nil {
		d.Place = &Place{r.Topic, at.Partition, at.Offset}
	}
	return d
}

func overdue(e ledger.Entry) string {
	if !e.DueAt.IsZero() && e.DueAt.Before(time.Now()) {
		return fmt.Sprintf("it is %s, and has been due since %s", e.State, e.DueAt.UTC().Format(time.RFC3339))
	}
	return fmt.Sprintf("it is %s, and has been unfinished since %s", e.State, e.CreatedAt.UTC().Format(time.RFC3339))
}
