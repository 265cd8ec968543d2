package engine

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/offsets"
	"github.com/onceward/onceward/internal/store"
)

func (s Settings) validateTopics() error {
	for _, topic := range s.Topics {
		if err := event.ValidateTopic(topic); err != nil {
			return err
		}
	}
	_, err := offsets.Select(s.Topics, s.FormerTopics, s.TopicPattern)
	return err
}

// Selection says which topics are the consumer's. It leaves out a pattern that Validate refuses.
func (s Settings) Selection() offsets.Selection {
	selection, _ := offsets.Select(s.Topics, s.FormerTopics, s.TopicPattern)
	return selection
}

// Awaits reports a topic that was made after the consumer began its pattern, and that it has yet to see.
func (b Beginning) Awaits(topic string) bool { return offsets.Awaited(b.Positions, topic) }

// TopicsByLedger tells a consumer's topics from others without its settings: it has a position in them, or awaits them.
func TopicsByLedger(ctx context.Context, pool *pgxpool.Pool, schema, consumer string) (reads func(topic string) bool, err error) {
	stored, err := (&store.Store{Pool: pool, Schema: pg.Schema(schema), Consumer: consumer}).Positions(ctx)
	return func(topic string) bool {
		for p := range stored {
			if p.Topic == topic {
				return true
			}
		}
		return offsets.Awaited(stored, topic)
	}, err
}

// Offsets returns a new tracker of the consumer's place in its topics.
func (c *Consumer) Offsets(source offsets.Source) *offsets.Tracker {
	s := &c.settings
	return offsets.NewTracker(offsets.Consumer{Name: s.Name, Group: s.Group, Topics: s.Selection(), Start: s.Start, RecoveryOnly: s.RecoveryOnly}, c.store, source, c.log, c.metrics)
}
