package offsets

import (
	"context"
	"fmt"
	"slices"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/partition"
	"github.com/onceward/onceward/internal/store"
)

// This file has the two things that a broker may do to a topic without losing an offset: give it more
// partitions, which can reorder a key, and compact it, which can remove a record before it is read.

// partitionsKnown returns how many partitions the ledger knows the topic to have, or 0 if it has not read this topic.
func partitionsKnown(topic []Partition, stored positions) (known int32) {
	for _, p := range topic {
		position, ok := stored[p.id()]
		awaited := position == store.Position{}
		if ok && !awaited && !p.isRemade(position) {
			known = max(known, position.Partitions, p.Number+1)
		}
	}
	return known
}

// Grown is a part of the reason of a gap review for which no record was lost.
const Grown = "partitions while records were being read, so a key's later records may have been handled before its earlier ones"

// checkGrowth opens a review if the topic has gained partitions while records were on their way.
// A key's later records then go to another partition, and may overtake those.
func (t *Tracker) checkGrowth(ctx context.Context, topic []Partition, stored positions) error {
	known := partitionsKnown(topic, stored)
	if known == 0 || int(known) >= len(topic) {
		return nil
	}
	inUse := slices.ContainsFunc(topic, func(p Partition) bool { return p.Number >= known && p.End > p.Start })
	for _, p := range topic {
		if p.Number >= known {
			continue
		}
		position := stored[p.id()]
		atRisk := p.Err != nil || p.Head > p.End || inUse && t.readLately(p.id(), position)
		if !atRisk {
			lag, err := LagOf(ctx, t.source, Extent{Partition: p, Next: position.Next})
			atRisk = err != nil || lag.Offsets > 0
		}
		if atRisk {
			reason := fmt.Sprintf("topic %s grew from %d to %d %s; the runbook says how to add partitions safely", p.Topic, known, len(topic), Grown)
			t.log.ErrorContext(ctx, "records may have been handled out of order; see `onceward review list`", "reason", reason)
			return t.store.FlagGap(ctx, p.id(), position.Next, fmt.Sprint("grown ", p.Topic, " ", p.TopicID, " ", len(topic)), reason)
		}
	}
	return nil
}

// readLately reports that a position has moved since this process's previous check.
func (t *Tracker) readLately(p store.Partition, position store.Position) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	last, seen := t.known[p]
	return seen && last.Next < position.Next
}

const compactionLoses = "compaction keeps only the newest record of each record key, so it can remove work before it is read; " +
	"give each piece of work that must run a record key of its own, or use a topic that is not compacted"

// NoteCompaction learns which of the topics are compacted, and warns of each once.
func (t *Tracker) NoteCompaction(ctx context.Context, topics []string) {
	reporter, ok := t.source.(CompactionReporter)
	if !ok {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, brokerTimeout)
	defer cancel()
	for _, topic := range topics {
		// A broker that does not say leaves it unknown, which `verify` reports.
		if compacted, err := reporter.Compacted(ctx, topic); err == nil && !compacted {
			t.compacted.Delete(topic)
		} else if compacted {
			if _, warned := t.compacted.LoadOrStore(topic, true); !warned {
				t.log.WarnContext(ctx, "the topic is compacted; "+compactionLoses, "topic", topic)
			}
		}
	}
}

// checkHoles opens a review when compaction has removed offsets before they were read. While one
// is open for a topic, it opens no other.
func (t *Tracker) checkHoles(ctx context.Context, records []event.Record, reached map[store.Partition]int64) error {
	const removed = "held no record when they were read, and the topic is compacted"
	reported, unbroken := map[string]bool{}, map[store.Partition]int64{}
	for record, from := range holesIn(records, reached) {
		p, to := partition.Of(record), record.Position.Offset
		if _, compacted := t.compacted.Load(p.Topic); !compacted || reported[p.Topic] {
			continue
		}
		// Markers and aborted records leave holes too, but the log still has them.
		for unbroken[p] < to {
			from = max(from, unbroken[p])
			until, err := t.source.(CompactionReporter).Unbroken(ctx, p.Topic, event.Position{Partition: p.Number, Offset: from})
			if err != nil {
				return err
			}
			if until <= from {
				break
			}
			unbroken[p] = until
		}
		if unbroken[p] >= to {
			continue
		}
		reported[p.Topic] = true
		open, err := t.store.GapIsOpen(ctx, p.Topic, removed)
		if err == nil && !open {
			reason := fmt.Sprintf("%s: offsets %d to %d %s, so their work may never have run: %s", p, from, to-1, removed, compactionLoses)
			err = t.store.FlagGap(ctx, p, from, fmt.Sprint("compacted ", p, " ", t.stored(p).TopicID, " ", from), reason)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
