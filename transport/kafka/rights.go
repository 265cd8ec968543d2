package kafka

import (
	"context"
	"errors"
	"math"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/onceward/onceward/transport/internal/kafkarules"
)

// Rights is what the brokers say that a client may do with a topic or a group. A service can ask
// as it starts, to learn of a missing ACL before the first event does.
type Rights struct {
	// Missing means that there is no such topic.
	Missing bool
	// Known is false if the broker does not say, and the rest then mean nothing.
	Known bool
	// Describe, Read and Write are the ACL operations that the client is allowed.
	Describe, Read, Write bool
}

func rightsIn(operations int32) Rights {
	may := func(operation kmsg.ACLOperation) bool { return operations&(1<<operation) != 0 }
	// Only a client that may describe gets an answer, so a set without that right was never filled in.
	known := operations != math.MinInt32 && may(kmsg.ACLOperationDescribe)
	return Rights{Known: known, Describe: known, Read: may(kmsg.ACLOperationRead), Write: may(kmsg.ACLOperationWrite)}
}

// TopicRights returns what the client may do with a topic. It does not create the topic.
func (t *Transport) TopicRights(ctx context.Context, topic string) (Rights, error) {
	request := &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}, IncludeTopicAuthorizedOperations: true}
	answer, err := ask(ctx, t, request.RequestWith)
	if err != nil {
		return Rights{}, err
	}
	if len(answer.Topics) != 1 {
		return Rights{}, errors.New("the broker did not describe the topic")
	}
	switch err := kerr.ErrorForCode(answer.Topics[0].ErrorCode); {
	case errors.Is(err, kerr.UnknownTopicOrPartition):
		return Rights{Missing: true}, nil
	case errors.Is(err, kerr.TopicAuthorizationFailed):
		return Rights{Known: true}, nil
	default:
		return rightsIn(answer.Topics[0].AuthorizedOperations), err
	}
}

// GroupRights returns what the client may do with a consumer group. It does not join the group.
func (t *Transport) GroupRights(ctx context.Context, group string) (Rights, error) {
	request := &kmsg.DescribeGroupsRequest{Groups: []string{group}, IncludeAuthorizedOperations: true}
	var operations int32
	err := kafkarules.AwaitCoordinator(ctx, noCoordinator, func() error {
		answer, err := ask(ctx, t, request.RequestWith)
		if err != nil {
			return err
		}
		if len(answer.Groups) != 1 {
			return errors.New("the broker did not describe the group")
		}
		operations = answer.Groups[0].AuthorizedOperations
		return kerr.ErrorForCode(answer.Groups[0].ErrorCode)
	})
	switch {
	case errors.Is(err, kerr.GroupAuthorizationFailed):
		return Rights{Known: true}, nil
	case errors.Is(err, kerr.GroupIDNotFound):
		err = nil
	}
	return rightsIn(operations), err
}

// CreatesTopics reports whether a broker says that it makes a topic when one is first written to.
func (t *Transport) CreatesTopics(ctx context.Context) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, kafkarules.RequestTimeout)
	defer cancel()
	client, err := t.asking()
	if err != nil {
		return false, err
	}
	admin := kadm.NewClient(client)
	brokers, err := admin.ListBrokers(ctx)
	if err != nil || len(brokers) == 0 {
		return false, err
	}
	described, err := admin.DescribeBrokerConfigs(ctx, brokers[0].NodeID)
	for _, broker := range described {
		for _, setting := range broker.Configs {
			if setting.Key == "auto.create.topics.enable" {
				return setting.MaybeValue() == "true", nil
			}
		}
	}
	return false, err
}

func ask[Answer any](ctx context.Context, t *Transport, send func(context.Context, kmsg.Requestor) (*Answer, error)) (*Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, kafkarules.RequestTimeout)
	defer cancel()
	client, err := t.asking()
	if err != nil {
		return nil, err
	}
	return send(ctx, client)
}
