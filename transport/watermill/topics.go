package watermill

import (
	"context"

	"github.com/IBM/sarama"

	"github.com/onceward/onceward/transport/internal/kafkarules"
)

// Topics implements inbox.TopicLister.
func (t *Transport) Topics(ctx context.Context) ([]string, error) {
	return withClient(ctx, t, func(client sarama.Client) (names []string, err error) {
		response, err := describeTopics(client)
		if err != nil {
			// This drops brokers that do not answer, and its own error would say the same.
			_, _ = client.RefreshController()
			response, err = describeTopics(client)
		}
		if err != nil {
			return nil, kafkarules.Unreachable(t.cfg.Brokers, err)
		}
		for _, topic := range response.Topics {
			if !topic.IsInternal {
				names = append(names, topic.Name)
			}
		}
		return names, nil
	})
}
