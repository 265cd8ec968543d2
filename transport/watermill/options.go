package watermill

import (
	"context"
	"time"

	"github.com/IBM/sarama"
	"github.com/xdg-go/scram"

	"github.com/onceward/onceward/transport"
	"github.com/onceward/onceward/transport/internal/kafkarules"
)

var partitioners = map[string]sarama.PartitionerConstructor{
	"murmur2": sarama.NewMurmur2Partitioner, "fnv": sarama.NewHashPartitioner, "crc32": sarama.NewConsistentCRCHashPartitioner,
}

// role is what differs between the transport's clients.
type role struct {
	// buffered sizes sarama's channels, which count records whatever their size. A consumer has one
	// for each partition, and gathers its batches from there.
	buffered int
	// readTimeout is how long a silent connection goes unnoticed. A broker takes up to ten seconds
	// to acknowledge a record, and answers a member that joins only once the others have.
	readTimeout time.Duration
}

var (
	asking    = role{buffered: 1, readTimeout: 10 * time.Second}
	producing = role{buffered: 16, readTimeout: 20 * time.Second}
)

// consuming outwaits the session of a dead member, which holds up every join.
func (t *Transport) consuming() role {
	return role{buffered: 1, readTimeout: max(30*time.Second, t.cfg.SessionTimeout+5*time.Second)}
}

func (t *Transport) sarama(as role) *sarama.Config {
	c := sarama.NewConfig()
	c.ClientID = t.cfg.ClientID
	c.ChannelBufferSize = as.buffered
	c.Net.DialTimeout, c.Net.ReadTimeout = 10*time.Second, as.readTimeout
	c.Net.TLS.Enable, c.Net.TLS.Config = t.cfg.TLS != nil, t.cfg.TLS
	t.authenticate(c)
	c.Metadata.Full = false
	c.Metadata.Retry.Backoff = 100 * time.Millisecond

	c.Producer.Partitioner = partitioners[t.cfg.Partitioner]
	_ = c.Producer.Compression.UnmarshalText([]byte(t.cfg.Compression)) // Validate has seen it
	c.Producer.Retry.Max = 5
	c.Producer.MaxMessageBytes = kafkarules.MaxBatchBytes

	c.Consumer.Fetch.Default = kafkarules.PartitionFetchBytes
	c.Consumer.Retry.Backoff = 250 * time.Millisecond
	// Only acknowledged records are marked, so only they are committed.
	c.Consumer.Offsets.AutoCommit.Interval = 100 * time.Millisecond
	c.Consumer.Group.Session.Timeout = t.cfg.SessionTimeout
	c.Consumer.Group.Heartbeat.Interval = kafkarules.Heartbeat(t.cfg.SessionTimeout)
	c.Consumer.Group.Rebalance.Retry.Max = 20
	c.Consumer.Group.Rebalance.Retry.Backoff = 250 * time.Millisecond

	for _, option := range t.options {
		option(c)
	}
	// The guarantees rest on these, so no option changes them.
	c.Producer.RequiredAcks = sarama.WaitForAll
	c.Producer.Return.Successes, c.Producer.Return.Errors, c.Consumer.Return.Errors = true, true, true
	c.Consumer.IsolationLevel = sarama.ReadCommitted
	// With a limit, sarama passes over a record that is larger.
	c.Consumer.Fetch.Max = 0
	c.Consumer.Offsets.Initial = sarama.OffsetOldest
	c.Metadata.AllowAutoTopicCreation = false
	return c
}

func (t *Transport) authenticate(c *sarama.Config) {
	auth, sasl := t.cfg.SASL, &c.Net.SASL
	sasl.Enable, sasl.Mechanism, sasl.User, sasl.Password = auth.Mechanism != "", sarama.SASLMechanism(auth.Mechanism), auth.Username, auth.Password
	sasl.TokenProvider = tokenSource{auth}
	sasl.SCRAMClientGeneratorFunc = func() sarama.SCRAMClient {
		if sasl.Mechanism == sarama.SASLTypeSCRAMSHA512 {
			return &scramClient{hash: scram.SHA512}
		}
		return &scramClient{hash: scram.SHA256}
	}
}

type tokenSource struct{ sasl transport.SASL }

func (source tokenSource) Token() (*sarama.AccessToken, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	token, err := source.sasl.Token(ctx)
	return &sarama.AccessToken{Token: token, Extensions: source.sasl.Extensions}, err
}

type scramClient struct {
	hash scram.HashGeneratorFcn
	*scram.ClientConversation
}

// Begin takes the password as it is, as Kafka does. The library's own preparation would also
// quote it in an error.
func (c *scramClient) Begin(user, password, authzID string) error {
	client, err := c.hash.NewClientUnprepped(user, password, authzID)
	if err == nil {
		c.ClientConversation = client.NewConversation()
	}
	return err
}
