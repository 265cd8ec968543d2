package offsets

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/onceward/onceward/internal/store"
)

// This file turns a pattern into topics. From there on, a matched topic is treated as a named one,
// except that the consumer's start applies only to those that were there when the pattern was first used.

// listingLife spares the broker a list of all its topics for each hole in the offsets.
const listingLife = time.Second

// listing is the broker's latest list of topics.
type listing struct {
	mu     sync.Mutex
	topics []string
	at     time.Time
}

// listed returns the broker's topics, or none if the consumer has no pattern.
func (t *Tracker) listed(ctx context.Context) ([]string, error) {
	if t.consumer.Topics.pattern == nil {
		return nil, nil
	}
	l := &t.listing
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.at) < listingLife {
		return l.topics, nil
	}
	ctx, cancel := context.WithTimeout(ctx, brokerTimeout)
	defer cancel()
	topics, err := t.source.(TopicLister).Topics(ctx) // Preflight has seen that it is one.
	if err != nil {
		return nil, fmt.Errorf("listing the topics for topic_pattern: %w", err)
	}
	l.topics, l.at = topics, time.Now()
	return topics, nil
}

// describe returns the consumer's topics, and the partitions of those that exist. A topic that the
// ledger has read is asked for by name although the list lacks it, since only that tells a topic
// that was deleted from one that an ACL hides.
func (t *Tracker) describe(ctx context.Context, stored positions) (topics []string, partitions []Partition, err error) {
	listed, err := t.listed(ctx)
	if err != nil {
		return nil, nil, err
	}
	selection, read := t.consumer.Topics, topicsIn(stored)
	asked := selection.Among(read, listed)
	if len(asked) > 0 {
		partitions, err = t.partitions(ctx, asked...)
	}
	if err == nil {
		return selection.Among(read, TopicsOf(partitions)), partitions, nil
	}
	unlisted := slices.DeleteFunc(asked, func(topic string) bool {
		return slices.Contains(selection.Named, topic) || slices.Contains(listed, topic)
	})
	if len(unlisted) > 0 {
		err = fmt.Errorf("%w (the broker no longer lists %s, which the consumer has read; give back the Describe ACL or, if it is not needed, put it in former_topics)",
			err, strings.Join(unlisted, ", "))
	}
	return nil, nil, err
}

// topicsIn returns the topic of each position.
func topicsIn(stored positions) (topics []string) {
	for p := range stored {
		if _, isPattern := store.PatternOf(p); !isPattern {
			topics = append(topics, p.Topic)
		}
	}
	return topics
}

// PatternsIn returns the patterns under which the ledger has begun to read.
func PatternsIn(stored map[store.Partition]store.Position) (patterns []string) {
	for p := range stored {
		if pattern, ok := store.PatternOf(p); ok {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// Awaited reports a topic that the ledger has no position in, although it has begun a pattern that
// matches it. So the topic came later, and all of it is owed.
func Awaited(stored map[store.Partition]store.Position, topic string) bool {
	if _, seen := stored[store.Partition{Topic: topic}]; seen {
		return false
	}
	return slices.ContainsFunc(PatternsIn(stored), func(pattern string) bool {
		compiled, err := compilePattern(pattern)
		return err == nil && matchesTopic(compiled, topic)
	})
}

// floorsIfAwaited returns offset 0 of each partition of an awaited topic, so that what retention
// has removed meanwhile is reported. It returns nil for any other topic.
func (t *Tracker) floorsIfAwaited(topic []Partition, stored positions) positions {
	if len(topic) == 0 || !t.consumer.Topics.matches(topic[0].Topic) || !Awaited(stored, topic[0].Topic) {
		return nil
	}
	floors := positions{}
	for _, p := range topic {
		floors[p.id()] = store.Position{TopicID: p.TopicID, Partitions: int32(len(topic))}
	}
	return floors
}

// beginPattern stores that the pattern has been begun. It comes last in a check, when each topic
// that matches has its position, so that no crash and no other process takes an old topic for a new one.
func (t *Tracker) beginPattern(ctx context.Context, seen observation) error {
	pattern := t.consumer.Topics.Pattern()
	// A process that only recovers may be shown fewer topics than those that read.
	if pattern == "" || t.consumer.RecoveryOnly || slices.Contains(PatternsIn(seen.after), pattern) {
		return nil
	}
	for _, p := range seen.partitions {
		if _, placed := seen.after[store.Partition{Topic: p.Topic}]; p.Err != nil && !placed {
			return nil
		}
	}
	return t.store.BeginPattern(ctx, pattern)
}

// Absent says what the latest check, which returned these partitions, could not find.
func (t *Tracker) Absent(partitions []Partition) Absent {
	return t.consumer.Topics.absent(t.checkedTopics(), partitions)
}

func (t *Tracker) checkedTopics() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.topics
}
