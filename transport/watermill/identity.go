package watermill

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/IBM/sarama"

	"github.com/onceward/onceward/transport/internal/kafkarules"
)

// sameTopics notices a topic that was made again under a subscription. sarama fetches by name, so
// it would go on in the new topic at the old offsets, and commit them there.
type sameTopics struct {
	*Transport
	// fetches counts the answers that the subscription's connections have read.
	fetches atomic.Int64

	mu  sync.Mutex
	ids map[string]string
	// checked has the count of fetches as it was before each topic's last check.
	checked map[string]int64
}

// check fails unless the topic still has its first id. If it has, all that was fetched so far is
// of the first topic, so it asks only once for each fetch.
func (s *sameTopics) check(ctx context.Context, topic string) error {
	fetches := s.fetches.Load()
	s.mu.Lock()
	defer s.mu.Unlock()
	first, known := s.ids[topic]
	if known && s.checked[topic] >= fetches {
		return nil
	}
	fetches = s.fetches.Load()
	id, err := s.TopicID(ctx, topic)
	switch {
	case err != nil:
		return fmt.Errorf("reading the id of topic %s: %w", topic, err)
	case known && id != first:
		return fmt.Errorf("topic %s was deleted, or made again", topic)
	}
	s.ids[topic], s.checked[topic] = id, fetches
	return nil
}

// TopicID returns what tells a topic from a later one of its name, or "" if the broker gives none.
func (t *Transport) TopicID(ctx context.Context, topic string) (string, error) {
	return withClient(ctx, t, func(client sarama.Client) (string, error) { return topicID(client, topic) })
}

// topicID asks for what sarama's client does not keep.
func topicID(client sarama.Client, topic string) (string, error) {
	response, err := describeTopics(client, topic)
	if err != nil {
		// This drops brokers that do not answer, and its own error would say the same.
		_ = client.RefreshMetadata(topic)
		response, err = describeTopics(client, topic)
	}
	if err != nil {
		return "", err
	}
	if len(response.Topics) != 1 {
		return "", sarama.ErrIncompleteResponse
	}
	if code := response.Topics[0].Err; !errors.Is(code, sarama.ErrNoError) {
		return "", code
	}
	return kafkarules.TopicID(response.Topics[0].Uuid), nil
}

// describeTopics describes them all if none is named.
func describeTopics(client sarama.Client, topics ...string) (*sarama.MetadataResponse, error) {
	broker := client.LeastLoadedBroker()
	if broker == nil {
		return nil, sarama.ErrOutOfBrokers
	}
	response, err := broker.GetMetadata(sarama.NewMetadataRequest(client.Config().Version, topics))
	if err != nil {
		_ = broker.Close() // so that the next request dials again
	}
	return response, err
}
