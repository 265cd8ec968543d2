package offsets

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Survey is what a consumer would find wrong with its topics if it ran now.
type Survey struct {
	Absent
	// Losses has each place where the log no longer fits the stored position.
	Losses []Loss
	// Unlisted is a topic that feeds the ledger of a consumer that has no topics in this program.
	Unlisted string
}

// Loss is a part of a log that is gone, and may not have been read.
type Loss struct {
	Topic     string
	Partition int32
	// Offset is the stored position.
	Offset int64
	Detail string
	// Replaced means that the ledger's offsets in this topic are those of another log.
	Replaced bool
}

// Survey holds the topics against the stored positions, as a running consumer does, and changes nothing.
func (t *Tracker) Survey(ctx context.Context) (survey Survey, err error) {
	if err := t.Preflight(ctx); err != nil {
		return survey, err
	}
	if t.consumer.Topics.Empty() {
		survey.Unlisted, err = t.unlistedTopic(ctx, t.store.Positions)
		return survey, err
	}
	seen, err := t.observe(ctx, t.store.Positions, t.store.Positions)
	if err != nil {
		return survey, err
	}
	survey.Absent = t.consumer.Topics.absent(seen.topics, seen.partitions)
	for _, topic := range seen.topics {
		own := inTopic(seen.partitions, topic)
		maps.Copy(seen.after, t.floorsIfAwaited(own, seen.after))
		survey.Losses = append(survey.Losses, lossesIn(own, seen.before, seen.after)...)
	}
	return survey, nil
}

// lossesIn takes the partitions of one topic.
func lossesIn(partitions []Partition, before, after positions) (losses []Loss) {
	begun := slices.ContainsFunc(partitions, func(p Partition) bool { return before[p.id()].Next > 0 })
	for _, p := range partitions {
		earlier := before[p.id()]
		stored, known := after[p.id()]
		loss := Loss{Topic: p.Topic, Partition: p.Number, Offset: stored.Next}
		switch {
		case p.isRemade(stored):
			loss.Replaced, loss.Detail = true, "topic "+p.Topic+" was deleted and made again, and what the consumer had yet to read of it is gone"
			return []Loss{loss}
		case p.Err != nil:
			continue
		case p.isReplaced(earlier):
			loss.Replaced = true
			loss.Detail = fmt.Sprintf("%s was read up to offset %d, and has since been truncated, or deleted and made again", p.id(), earlier.Next)
		case stored.Next < p.Start && (known || begun):
			// A partition that was added later is owed from its beginning.
			loss.Detail = fmt.Sprintf("%s: retention removed offsets %d to %d before they were read", p.id(), stored.Next, p.Start-1)
		default:
			continue
		}
		losses = append(losses, loss)
	}
	return losses
}

var errBlind = errors.New("it has no topics, so it could not see a gap")

// CheckUnread fails if the ledger of a consumer without topics is fed from one. After a restore,
// its recovery would repeat the calls that the ledger has forgotten.
func (t *Tracker) CheckUnread(ctx context.Context) error {
	return t.checkUnread(ctx, t.store.Positions)
}

// PatrolUnread waits for the next patrol, and is then [Tracker.CheckUnread] and [store.Store.CheckFit].
func (t *Tracker) PatrolUnread(ctx context.Context) error { return t.checkUnread(ctx, t.store.Patrol) }

func (t *Tracker) checkUnread(ctx context.Context, read reader) error {
	topic, err := t.unlistedTopic(ctx, read)
	if topic != "" {
		return fmt.Errorf("consumer %s cannot run its recovery here: %w, and its ledger has read topic %s. "+
			"Give it its Topics, with RecoveryOnly if it is not to read them; or set RecoveryElsewhere; "+
			"or, if no process reads that topic any more, list it in FormerTopics", t.consumer.Name, errBlind, topic)
	}
	return err
}

// checkRepairable fails for such a consumer too. Its repair would put no record of that topic in doubt.
func (t *Tracker) checkRepairable(ctx context.Context) error {
	if !t.consumer.Topics.Empty() {
		return nil
	}
	topic, err := t.unlistedTopic(ctx, t.store.Positions)
	if topic != "" {
		return fmt.Errorf("consumer %s cannot be repaired here: %w, and its ledger has read topic %s. "+
			"Use the program that reads it or, if none does any more, list it in FormerTopics", t.consumer.Name, errBlind, topic)
	}
	return err
}

// unlistedTopic returns one that the ledger has read, and that is not a former one, or else "".
func (t *Tracker) unlistedTopic(ctx context.Context, read reader) (string, error) {
	positions, err := read(ctx)
	for _, topic := range topicsIn(positions) {
		if !slices.Contains(t.consumer.Topics.Former, topic) {
			return topic, nil
		}
	}
	return "", err
}
