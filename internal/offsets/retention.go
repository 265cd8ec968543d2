package offsets

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/onceward/onceward/internal/base/text"
)

// RetentionReporter is explained in package inbox.
type RetentionReporter interface {
	Retention(ctx context.Context, topic string) (TopicRetention, error)
}

// TopicRetention is how long a topic keeps its records.
type TopicRetention struct {
	// Age is its retention.ms. It means nothing if one of the others is set.
	Age time.Duration
	// Forever says that no record is deleted for its age, and Compacted that this is because the topic is only compacted.
	Forever, Compacted bool
	// Hidden says that the broker will not tell this client.
	Hidden bool
}

// ErrShortHorizon refuses to forget keys whose records could still be read.
var ErrShortHorizon = errors.New("retention.keys is refused")

// CheckHorizon fails with [ErrShortHorizon] unless each of the consumer's topics is known to drop
// its records within keys. A topic that does not exist has none.
func (t *Tracker) CheckHorizon(ctx context.Context, keys time.Duration) error {
	if t.consumer.Topics.Empty() {
		topic, err := t.unlistedTopic(ctx, t.store.Positions)
		if topic != "" {
			return fmt.Errorf("%w: the ledger has read topic %s, which this program does not list; set it where the consumer has its topics", ErrShortHorizon, topic)
		}
		return err
	}
	reporter, ok := t.source.(RetentionReporter)
	if !ok {
		return fmt.Errorf("%w: the source (%T) cannot tell how long a topic keeps its records; make it an inbox.RetentionReporter", ErrShortHorizon, t.source)
	}
	stored, err := t.store.Positions(ctx)
	if err != nil {
		return err
	}
	_, partitions, err := t.describe(ctx, stored)
	if err != nil {
		return err
	}
	for _, topic := range TopicsOf(partitions) {
		asking, cancel := context.WithTimeout(ctx, brokerTimeout)
		kept, err := reporter.Retention(asking, topic)
		cancel()
		if err != nil {
			return err
		}
		if why := kept.outlasts(keys); why != "" {
			return fmt.Errorf("%w: topic %s %s", ErrShortHorizon, topic, why)
		}
	}
	return nil
}

// ReadUpTo returns the timestamp of the oldest record that waits at the head of a partition, or now if none is older.
// It goes by the ledger's positions, and fails where [Tracker.Extents] does.
func (t *Tracker) ReadUpTo(ctx context.Context, now time.Time) (time.Time, error) {
	if t.consumer.Topics.Empty() {
		return now, nil
	}
	extents, err := t.Extents(ctx)
	if err != nil {
		return time.Time{}, err
	}
	for _, e := range extents {
		lag, err := LagOf(ctx, t.source, e)
		if err != nil {
			return time.Time{}, fmt.Errorf("finding the oldest unread record: %w", err)
		}
		if lag.Offsets > 0 && lag.Since.Before(now) {
			now = lag.Since
		}
	}
	return now, nil
}

// outlasts says how a record could be read after its key was forgotten, and what to do. It is empty if none could.
func (r TopicRetention) outlasts(keys time.Duration) string {
	switch {
	case r.Hidden:
		return "does not show how long it keeps its records; grant DescribeConfigs on it"
	case r.Compacted:
		return "is compacted, and so keeps some records for ever; add delete to its cleanup.policy, or keep this consumer's keys"
	case r.Forever:
		return "keeps its records for ever; give it a retention.ms, or keep this consumer's keys"
	case r.Age > keys:
		return fmt.Sprintf("keeps its records for %s, which is longer than %s; raise retention.keys, or lower the topic's retention.ms", text.Days(r.Age), text.Days(keys))
	}
	return ""
}
