package kafka

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"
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
	answer, err := freshMetadata(ctx, client)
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

// freshMetadata asks a broker about the topics, or about all if none is named. That also renews
// the client's cache, which kadm reads, and which may lack a new topic or partition.
func freshMetadata(ctx context.Context, client *kgo.Client, topics ...string) (*kmsg.MetadataResponse, error) {
	request := kmsg.NewPtrMetadataRequest()
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	return request.RequestWith(ctx, client)
}
