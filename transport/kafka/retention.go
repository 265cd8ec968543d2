package kafka

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/transport/internal/kafkarules"
)

// Retention implements [inbox.RetentionReporter].
func (t *Transport) Retention(ctx context.Context, topic string) (inbox.TopicRetention, error) {
	settings, err := t.topicSettings(ctx, topic)
	if refused, ok := errors.AsType[*kerr.Error](err); err != nil && (!ok || !kafkarules.Denied(refused.Code)) {
		return inbox.TopicRetention{}, fmt.Errorf("reading the settings of topic %s: %w", topic, err)
	}
	return kafkarules.Retention(settings), nil
}
