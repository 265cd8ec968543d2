package config

import (
	"fmt"
	"slices"
)

func (c Consumer) validateTopics() error {
	if len(c.Topics) == 0 {
		return fmt.Errorf("consumer %s has no topics", c.Name)
	}
	return nil
}

func (c Consumer) reads(topic string) bool { return slices.Contains(c.Topics, topic) }
