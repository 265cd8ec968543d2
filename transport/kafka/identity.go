package kafka

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/onceward/onceward/transport/internal/kafkarules"
)

// TopicID returns what tells a topic from a later one of its name, or "" if the broker gives none.
func (t *Transport) TopicID(ctx context.Context, topic string) (string, error) {
	client, err := t.asking()
	if err != nil {
		return "", err
	}
	answer, err := freshMetadata(ctx, client, topic)
	if err != nil {
		return "", err
	}
	if len(answer.Topics) != 1 {
		return "", errors.New("the broker did not describe the topic")
	}
	return kafkarules.TopicID(answer.Topics[0].TopicID), kerr.ErrorForCode(answer.Topics[0].ErrorCode)
}
