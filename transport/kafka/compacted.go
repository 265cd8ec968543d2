package kafka

import (
	"context"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/transport/internal/kafkarules"
)

// Compacted implements inbox.CompactionReporter.
func (t *Transport) Compacted(ctx context.Context, topic string) (bool, error) {
	settings, err := t.topicSettings(ctx, topic)
	return kafkarules.Compacted(topic, settings, err)
}

// Unbroken implements inbox.CompactionReporter.
func (t *Transport) Unbroken(ctx context.Context, topic string, from event.Position) (int64, error) {
	records, _, err := t.peek(ctx, kgo.ProcessFetchPartitionOpts{IsolationLevel: kgo.ReadUncommitted(), KeepControlRecords: true}, topic, from)
	until := from.Offset
	for _, r := range records {
		if r.Offset == until {
			until++
		}
	}
	return until, err
}

func (t *Transport) topicSettings(ctx context.Context, topic string) (map[string]string, error) {
	ctx, cancel := context.WithTimeout(ctx, kafkarules.RequestTimeout)
	defer cancel()
	client, err := t.asking()
	if err != nil {
		return nil, err
	}
	described, err := kadm.NewClient(client).DescribeTopicConfigs(ctx, topic)
	if err != nil {
		return nil, err
	}
	settings := map[string]string{}
	for _, resource := range described {
		if resource.Err != nil {
			return nil, resource.Err
		}
		for _, setting := range resource.Configs {
			if setting.Value != nil {
				settings[setting.Key] = *setting.Value
			}
		}
	}
	return settings, nil
}
