// Package kafkarules holds the settings and the readings of error codes that both Kafka drivers share.
package kafkarules

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"strings"
	"time"

	"github.com/onceward/onceward/relay"
	"github.com/onceward/onceward/transport"
)

const (
	// CloseTimeout is how long a last commit, or a goodbye, waits for the broker.
	CloseTimeout = 5 * time.Second
	// MaxBatchBytes is a broker's default limit for one batch of records.
	MaxBatchBytes = 1_048_588
)

// ErrClosed is returned by a transport that was closed.
var ErrClosed = errors.New("the Kafka transport is closed")

// WithDefaults returns the config with every unset field filled in.
func WithDefaults(c transport.Config) transport.Config {
	c.ClientID, c.SessionTimeout = cmp.Or(c.ClientID, "onceward"), cmp.Or(c.SessionTimeout, 10*time.Second)
	c.Compression, c.Partitioner = cmp.Or(c.Compression, "snappy"), cmp.Or(c.Partitioner, "murmur2")
	c.SASL.Extensions = maps.Clone(c.SASL.Extensions)
	c.SASL.Mechanism, c.Logger = strings.ToUpper(c.SASL.Mechanism), cmp.Or(c.Logger, slog.Default())
	return c
}

// Heartbeat returns an interval that notices a rebalance soon, and fits the session many times.
func Heartbeat(session time.Duration) time.Duration { return min(session/10, time.Second) }

// TopicID returns an id as Kafka's tools show it, or "" for none.
func TopicID(id [16]byte) string {
	if id == [16]byte{} {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(id[:])
}

// CleanupPolicy names the setting that says whether a topic is compacted.
const CleanupPolicy = "cleanup.policy"

// Compacted reads a topic's settings, or explains the failure to get them.
func Compacted(topic string, settings map[string]string, err error) (bool, error) {
	policy, given := settings[CleanupPolicy]
	if err == nil && !given {
		err = errors.New("the broker did not give the topic's " + CleanupPolicy)
	}
	if err != nil {
		return false, fmt.Errorf("reading the settings of topic %s: %w", topic, err)
	}
	return compacts(policy), nil
}

// compacts reads a cleanup policy, which is a list of "compact" and "delete".
func compacts(policy string) bool { return strings.Contains(policy, "compact") }

// Refusal marks err as a refusal if code, a Kafka error code, is a final answer about a record or its topic.
func Refusal(code int16, err error) error {
	switch code {
	case 2, 10, 18, 32, 87: // corrupt, too large (record, batch), bad timestamp, failed validation
		return fmt.Errorf("%w: %w", relay.ErrRecordRefused, err)
	case 3, 17, 29, 100: // unknown (by name), invalid, not authorized, unknown (by id)
		return fmt.Errorf("%w: %w", relay.ErrTopicRefused, err)
	}
	return err
}

// Unreachable explains the failure of a request about the cluster as a whole.
func Unreachable(brokers []string, err error) error {
	return fmt.Errorf("cannot talk to Kafka at %s: %w", strings.Join(brokers, ","), err)
}

// Offline explains the failure of a request about one partition. It returns nil for nil.
func Offline(topic string, partition int32, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("topic %s, partition %d is offline: %w", topic, partition, err)
}
