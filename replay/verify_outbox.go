package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/published"
	"github.com/onceward/onceward/internal/base/text"
)

// NeverArrived is an event in the published log that has had no disposition, and is not on its way.
const NeverArrived DiscrepancyKind = "never_arrived"

// uncheckedFates says why events of a fate cannot be counted as arrived or as lost.
var uncheckedFates = []struct {
	fate
	why string
}{
	{onItsWay, "still on the way"},
	{beforeStart, "from before the consumer began"},
	{unprovable, "whose evidence was pruned or erased, or may be forgotten"},
	{offline, "in a partition that is offline"},
}

// arrivals checks the published log against the ledger.
func (v *verification) arrivals(ctx context.Context) error {
	if v.Outbox.Pool == nil {
		return errors.New("the check's Outbox needs a pool")
	}
	log := v.Outbox.log()
	before, err := log.Coverage(ctx)
	if err != nil {
		return err
	}
	if v.engine.Settings().Selection().Empty() {
		v.omit("the published events", "the published events, since the consumer has no topics in this program")
		return nil
	}
	t, err := newTracker(ctx, v.consumer, log, v.Since, before.Now, v.catchUp)
	if errors.Is(err, inbox.ErrGap) {
		v.omit("the published events", "the published events, until the gap is repaired")
		return nil
	}
	if err != nil {
		return err
	}
	counts := map[fate]int{}
	for page, err := range log.Pages(ctx, published.Filter{Topics: t.topics, Since: v.Since, Until: before.Now}) {
		if err == nil {
			err = v.auditPublished(ctx, t, page, counts)
		}
		if err != nil {
			return err
		}
	}
	for _, u := range uncheckedFates {
		if n := counts[u.fate]; n > 0 {
			what := text.Plural(n, "published event", "published events") + " " + u.why
			v.omit(what, what)
		}
	}
	// The log may have dropped events while it was read.
	after, err := log.Coverage(ctx)
	if lacks := cmp.Or(after.Lacks(v.Since), before.Lacks(v.Since)); lacks != "" && err == nil {
		v.omit("events that the published log lacks", lacks)
	} else if err == nil {
		err = v.noteUnlogged(ctx, t)
	}
	return err
}

// noteUnlogged names the topics that another producer writes, as all do if this is the wrong database.
func (v *verification) noteUnlogged(ctx context.Context, t *tracker) error {
	for _, topic := range t.topics {
		// Records that are gone have no time, and so count only if every period does.
		hadRecords := slices.ContainsFunc(t.extents, func(x inbox.Extent) bool { return x.Topic == topic && x.Head > 0 })
		if !v.written[topic] && (!hadRecords || !v.Since.IsZero()) {
			continue
		}
		has, err := t.log.HasTopic(ctx, topic)
		if err != nil {
			return err
		}
		if what := "what was published to topic " + topic; !has {
			v.omit(what, what+", since the log has none of its events; if its producer has another database, give --producer-database-url")
		}
	}
	return nil
}

// catchUp waits for a consumer that is reading, and not a second time for one that stands still.
func (v *verification) catchUp(ctx context.Context, spans []span) error {
	if v.Counts[NeverConsumed] > 0 {
		return nil
	}
	return v.await(ctx, spans)
}

func (v *verification) auditPublished(ctx context.Context, t *tracker, page []published.Event, counts map[fate]int) error {
	fates, err := t.track(ctx, page)
	for i := 0; err == nil && i < len(fates); i++ {
		counts[fates[i].fate]++
		switch fates[i].fate {
		case lost:
			v.Published++
			err = v.found(v.neverArrived(page[i], fates[i]))
		case arrived:
			v.Published++
		}
	}
	v.tell()
	return err
}

func (v *verification) neverArrived(e published.Event, at tracked) Discrepancy {
	d := Discrepancy{
		Kind: NeverArrived, Key: at.Key, EventID: e.EventID,
		Detail: fmt.Sprintf("an event of request %s was published to topic %s at %s, and has no disposition",
			e.RequestID, e.Topic, e.Last.At.UTC().Format(time.RFC3339)),
		Mend: fmt.Sprintf("onceward outbox republish --topic %s --missing-for %s --request-id %s --note '…'",
			text.ShellWord(e.Topic), text.ShellWord(v.name), text.ShellWord(e.RequestID)),
	}
	if p := e.Last.Position; p != nil {
		d.Place = &Place{e.Topic, p.Partition, p.Offset}
	}
	return d
}
