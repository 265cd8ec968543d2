package config

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/handlers/forward"
	"github.com/onceward/onceward/handlers/sql"
	"github.com/onceward/onceward/inbox"
)

// Finish says where a webhook's outcomes go.
type Finish struct {
	Statement string `yaml:"statement"`
	Topic     string `yaml:"topic"`
}

// build returns nil if nothing is set. reads tells the consumer's topics from others.
func (f Finish) build(reads func(topic string) bool, schema string) (inbox.Finish, error) {
	var parts []inbox.Finish
	if f.Statement != "" {
		finish, err := sql.Finish(f.Statement)
		if err != nil {
			return nil, fmt.Errorf("finish: %w", err)
		}
		parts = append(parts, finish)
	}
	if f.Topic != "" {
		if err := event.ValidateTopic(f.Topic); err != nil {
			return nil, fmt.Errorf("finish: %w", err)
		}
		if reads(f.Topic) {
			return nil, errors.New("finish: its topic is one that the consumer reads, where each outcome would be a conflict")
		}
		parts = append(parts, forward.Handler{Topic: f.Topic, Schema: schema}.Finish)
	}
	if parts == nil {
		return nil, nil
	}
	return func(ctx context.Context, tx pgx.Tx, ended inbox.Ended) error {
		for _, finish := range parts {
			if err := finish(ctx, tx, ended); err != nil {
				return err
			}
		}
		return nil
	}, nil
}
