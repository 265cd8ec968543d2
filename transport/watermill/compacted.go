package watermill

import (
	"context"

	"github.com/IBM/sarama"

	"github.com/onceward/onceward/transport/internal/kafkarules"
)

// Compacted implements inbox.CompactionReporter.
func (t *Transport) Compacted(ctx context.Context, topic string) (bool, error) {
	settings, err := t.topicSettings(ctx, topic)
	return kafkarules.Compacted(topic, settings, err)
}

func (t *Transport) topicSettings(ctx context.Context, topic string) (map[string]string, error) {
	return withClient(ctx, t, func(client sarama.Client) (map[string]string, error) { return describeTopic(client, topic) })
}

func describeTopic(client sarama.Client, topic string) (map[string]string, error) {
	broker := client.LeastLoadedBroker()
	if broker == nil {
		return nil, sarama.ErrOutOfBrokers
	}
	response, err := broker.DescribeConfigs(&sarama.DescribeConfigsRequest{Version: 2, Resources: []*sarama.ConfigResource{
		{Type: sarama.TopicResource, Name: topic, ConfigNames: []string{kafkarules.CleanupPolicy, kafkarules.RetentionMS}},
	}})
	if err != nil {
		_ = broker.Close() // so that the next request dials again
		return nil, err
	}
	settings := map[string]string{}
	for _, resource := range response.Resources {
		if resource.ErrorCode != 0 {
			return nil, sarama.KError(resource.ErrorCode)
		}
		for _, setting := range resource.Configs {
			settings[setting.Name] = setting.Value
		}
	}
	return settings, nil
}
