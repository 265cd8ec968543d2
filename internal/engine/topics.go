package engine

import (
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/offsets"
)

func (s Settings) validateTopics() error {
	for _, topic := range s.Topics {
		if err := event.ValidateTopic(topic); err != nil {
			return err
		}
	}
	return nil
}

// Offsets returns a new tracker of the consumer's place in its topics.
func (c *Consumer) Offsets(source offsets.Source) *offsets.Tracker {
	s := &c.settings
	return offsets.NewTracker(offsets.Consumer{Name: s.Name, Group: s.Group, Topics: s.Topics, FormerTopics: s.FormerTopics, Start: s.Start}, c.store, source, c.log, c.metrics)
}
