package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/ledger"
)

const (
	defaultWait = 5 * time.Second
	pollEvery   = 100 * time.Millisecond
)

func (v *verification) records(ctx context.Context) error {
	var extents []inbox.Extent
	err := v.engine.Offsets(v.source).CheckParted(ctx)
	if err == nil {
		extents, err = v.settledExtents(ctx)
	}
	if errors.Is(err, inbox.ErrGap) {
		v.omit("the records", "the records, until the gap is repaired")
		return v.found(Discrepancy{Kind: Gap, Detail: err.Error()})
	}
	if err != nil {
		return err
	}
	replaced, err := v.topics(ctx)
	if err != nil {
		return err
	}
	extents = slices.DeleteFunc(extents, func(e inbox.Extent) bool { return slices.Contains(replaced, e.Topic) })
	expired := func(what string) { v.omit("records that retention has removed", what) }
	spans, err := Range{From: Bound{Time: v.Since}}.spans(ctx, v.source, extents, expired)
	if err != nil {
		return err
	}
	if err := v.await(ctx, spans); err != nil {
		return err
	}
	r, err := newReader(ctx, v.consumer, spans, expired)
	if err != nil {
		return err
	}
	// holes counts, for each topic, the offsets in the spans that hold no record.
	holes := map[string]int64{}
	for _, s := range spans {
		holes[s.Topic] += s.to - s.from
		v.written[s.Topic] = v.written[s.Topic] || s.to > s.from
	}
	for {
		records, err := r.read(ctx, batchRecords)
		if err != nil {
			return err
		}
		if len(records) == 0 {
			v.noteCompaction(ctx, holes)
			return nil
		}
		for _, record := range records {
			holes[record.Topic]--
		}
		if err := v.audit(ctx, records); err != nil {
			return err
		}
	}
}

// topics reports what is wrong with the topics themselves, and returns those whose log was replaced.
// The audit trail's offsets say nothing of their records.
func (v *verification) topics(ctx context.Context) (replaced []string, err error) {
	survey, err := v.engine.Offsets(v.source).Survey(ctx)
	if err != nil {
		return nil, err
	}
	omitTopic := func(topic, since string) {
		what := "the records of topic " + topic
		v.omit(what, what+", since "+since)
	}
	if survey.Unlisted != "" {
		omitTopic(survey.Unlisted, "the consumer has no topics in this program")
	}
	for _, topic := range survey.Missing {
		omitTopic(topic, "it does not exist")
		d := Discrepancy{Kind: NoTopic, Detail: "topic " + topic + " does not exist; check its name and the brokers, or create it"}
		if slices.Contains(survey.Vanished, topic) {
			d.Detail = "topic " + topic + " no longer exists, and what the consumer had yet to read of it is gone"
			d.Mend = "if it was deleted on purpose, put it in the consumer's former_topics"
		}
		if err := v.found(d); err != nil {
			return nil, err
		}
	}
	if survey.Unmatched != "" {
		if err := v.found(Discrepancy{Kind: NoTopic, Detail: unmatched(survey.Unmatched), Mend: "create a topic that matches, or mend the pattern or the ACLs"}); err != nil {
			return nil, err
		}
	}
	for _, loss := range survey.Losses {
		if loss.Replaced && !slices.Contains(replaced, loss.Topic) {
			replaced = append(replaced, loss.Topic)
			omitTopic(loss.Topic, "it is not the log that the consumer read")
		}
		detail := loss.Detail + "; run the consumer, and have the producer send what is missing"
		if err := v.found(Discrepancy{Kind: Gap, Place: &Place{loss.Topic, loss.Partition, loss.Offset}, Detail: detail, Mend: v.mendOfLoss(loss.Topic)}); err != nil {
			return nil, err
		}
	}
	return replaced, nil
}

// settledExtents gives the transactions that are open now some time to end. One that stays open
// hides every record after it, from the consumer too.
func (v *verification) settledExtents(ctx context.Context) ([]inbox.Extent, error) {
	began, heads := time.Now(), map[Place]int64{}
	for {
		extents, err := v.inbox.Extents(ctx, v.source)
		if err != nil {
			return nil, err
		}
		var hidden []inbox.Extent
		for _, e := range extents {
			partition := Place{Topic: e.Topic, Partition: e.Number}
			if _, seen := heads[partition]; !seen {
				heads[partition] = e.Head
			}
			if e.Err == nil && e.End < heads[partition] {
				hidden = append(hidden, e)
			}
		}
		if len(hidden) > 0 && time.Since(began) < cmp.Or(v.Wait, defaultWait) && loop.Sleep(ctx, pollEvery) {
			continue
		}
		for _, e := range hidden {
			v.omit("records behind an open transaction",
				fmt.Sprintf("%s: offsets %d to %d cannot be read while a producer's transaction is open", span{Extent: e}, e.End, e.Head-1))
		}
		return extents, ctx.Err()
	}
}

// noteCompaction says what the records that are left cannot show. A hole may also be a transaction's
// marker or an aborted record, so only the topic's settings can rule compaction out.
func (v *verification) noteCompaction(ctx context.Context, holes map[string]int64) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for _, topic := range slices.Sorted(maps.Keys(holes)) {
		compacted, err := false, errors.New("the transport cannot tell")
		if reporter, ok := v.source.(inbox.CompactionReporter); ok {
			compacted, err = reporter.Compacted(ctx, topic)
		}
		empty := text.Plural(holes[topic], "offset holds", "offsets hold") + " no record"
		switch {
		case err == nil && compacted:
			v.omit("what compaction has removed from topic "+topic, fmt.Sprintf(
				"topic %s is compacted, and %s; compaction keeps only the newest record of each key, so an older one can be lost before it is read", topic, empty))
		case err != nil && holes[topic] > 0:
			v.omit("what compaction may have removed from topic "+topic, fmt.Sprintf(
				"topic %s may be compacted, since %s and its settings could not be read: %v", topic, empty, err))
		}
	}
}

// await returns once the consumer has passed the spans, or has stood still for too long. Without
// it, every record that is on its way to a live consumer would be a discrepancy.
func (v *verification) await(ctx context.Context, spans []span) error {
	for least, moved := int64(-1), time.Now(); ; {
		standing, err := v.ledger.Positions(ctx, v.name)
		if err != nil {
			return err
		}
		var behind int64
		for _, s := range spans {
			next := s.Next
			if i := slices.IndexFunc(standing, func(p ledger.StoredPosition) bool { return p.Topic == s.Topic && p.Partition == s.Number }); i >= 0 {
				next = standing[i].Next
			}
			behind += max(s.to-max(next, s.Start), 0)
		}
		if behind != least {
			least, moved = behind, time.Now()
		}
		if behind == 0 || time.Since(moved) >= cmp.Or(v.Wait, defaultWait) || !loop.Sleep(ctx, pollEvery) {
			return ctx.Err()
		}
	}
}

func (v *verification) audit(ctx context.Context, records []event.Record) error {
	audited, err := v.engine.Audited(ctx, records...)
	var forgotten func(event.Record) bool
	if err == nil && slices.Contains(audited, false) {
		forgotten, err = v.forgotten(ctx)
	}
	for i := 0; err == nil && i < len(records); i++ {
		if !audited[i] && forgotten(records[i]) {
			v.forgottenRecords++
			continue
		}
		if r := records[i]; !audited[i] {
			detail := "the record has no disposition"
			if id, _ := v.engine.RequestOf(ctx, r); id != "" {
				detail = "a record of request " + id + " has no disposition"
			}
			err = v.found(Discrepancy{
				Kind: NeverConsumed, Place: &Place{r.Topic, r.Position.Partition, r.Position.Offset}, EventID: r.Headers.EventID(), Detail: detail,
			})
		}
		v.Records++
	}
	v.tell()
	return err
}
