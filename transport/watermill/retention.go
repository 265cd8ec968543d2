package watermill

import (
	"context"
	"errors"
	"fmt"

	"github.com/IBM/sarama"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/transport/internal/kafkarules"
)

// Retention implements [inbox.RetentionReporter].
func (t *Transport) Retention(ctx context.Context, topic string) (inbox.TopicRetention, error) {
	settings, err := t.topicSettings(ctx, topic)
	if refused, ok := errors.AsType[sarama.KError](err); err != nil && (!ok || !kafkarules.Denied(int16(refused))) {
		return inbox.TopicRetention{}, fmt.Errorf("reading the settings of topic %s: %w", topic, err)
	}
	return kafkarules.Retention(settings), nil
}
