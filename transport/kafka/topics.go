package kafka

import (
	"context"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/onceward/onceward/transport/internal/kafkarules"
)

// Topics implements inbox.TopicLister.
func (t *Transport) Topics(ctx context.Context) (names []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, kafkarules.RequestTimeout)
	defer cancel()
	client, err := t.asking()
	if err != nil {
		return nil, err
	}
	answer, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, client)
	if err != nil {
		return nil, kafkarules.Unreachable(t.cfg.Brokers, err)
	}
	for _, topic := range answer.Topics {
		if topic.Topic != nil && !topic.IsInternal {
			names = append(names, *topic.Topic)
		}
	}
	return names, nil
}
