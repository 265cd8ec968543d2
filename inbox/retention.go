package inbox

import (
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/offsets"
)

// Retention says what a consumer drops by itself, while [Inbox.Run] runs and at the end of [Inbox.Drain].
// It has two durations, and zero keeps for ever:
//
//   - Payloads is how long finished work keeps its payload, history and audit rows. It is then pruned.
//   - Keys is how long a request is remembered after the last thing that happened to it. A record from before
//     that horizon is held for review if its key is unknown. A repeat that comes later with a new time runs again.
//     The horizon waits for the records that the consumer has yet to read.
//
// Neither touches unfinished work or an open review. Its method Validate reports a field that is wrong.
// docs/operations.md has the rest.
type Retention = engine.Retention

// ErrShortHorizon refuses a [Retention] whose Keys is shorter than a topic or the published log
// keeps records, or is not known to be as long.
var ErrShortHorizon = offsets.ErrShortHorizon

// RetentionReporter is a [Source] that can tell how long a topic keeps its records, which the Keys of
// a [Retention] needs. Both Kafka drivers are one.
//
//	Retention(ctx context.Context, topic string) (TopicRetention, error)
//
// An error means that the broker could not be asked, and is waited out.
type RetentionReporter = offsets.RetentionReporter

// TopicRetention is how long a topic keeps its records:
//
//   - Age is its retention.ms. It means nothing if one of the others is set.
//   - Forever says that no record is deleted for its age, and Compacted that this is because the topic is only compacted.
//   - Hidden says that the broker will not tell this client, as without the DescribeConfigs permission.
type TopicRetention = offsets.TopicRetention
