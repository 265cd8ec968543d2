package config

import (
	"fmt"

	"github.com/onceward/onceward/internal/engine"
)

func (c Consumer) validateTopics() error {
	if len(c.Topics) == 0 && c.TopicPattern == "" {
		return fmt.Errorf("consumer %s has no topics; set topics or topic_pattern", c.Name)
	}
	return nil
}

func (c Consumer) reads(topic string) bool {
	return engine.Settings(c.Settings()).Selection().Has(topic)
}
