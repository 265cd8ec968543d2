package inbox

import (
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/retry"
)

// Config holds what the consumers of one service share. It works at its zero value.
type Config struct {
	// Schema is the PostgreSQL schema of Onceward's tables. The default is "onceward".
	Schema string
	// Version is the consuming software's version, kept in the audit trail.
	Version string
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
	// Metrics, unless nil, gets the series that docs/operations.md lists.
	Metrics prometheus.Registerer
}

// Consumer describes one consumer. Only Name is required.
type Consumer struct {
	// Name scopes the ledger: under a new name, every key is new. It is 1 to 128 of
	// a-z A-Z 0-9 . _ -
	Name string
	// Without Topics or a TopicPattern, records come only by [Inbox.Deliver].
	Topics []string
	// FormerTopics lists topics that no process of this consumer reads any more. A consumer without
	// Topics cannot see a gap, so it runs no recovery if its ledger has read any topic but these.
	FormerTopics []string
	// TopicPattern is a regular expression. The consumer also reads each topic whose whole name it
	// matches, except FormerTopics and Kafka's own. One that is made later is read from its beginning,
	// whatever Start is. The source must be a [TopicLister].
	TopicPattern string
	// Start is where a topic is begun. The default is [Oldest].
	Start Start
	// Group is the Kafka consumer group. The default is Name.
	Group string

	// Envelope and then Decode, where set, get the payload out of a record.
	Envelope Envelope
	Decode   Decoder
	// DecodeKey turns the record's Kafka key into JSON, for an identity that is read from it.
	DecodeKey Decoder
	// Tombstones says what becomes of a record whose value is null.
	Tombstones Tombstones
	// UnavailableValue is the connector's unavailable.value.placeholder, for [DebeziumCDC]. The default is the connector's.
	UnavailableValue string
	// Identity says where an event's key is.
	Identity Identity
	// Operation and Revision apply to events that name none. Without them such events are invalid.
	// Where the revision is a time or an offset, and no types are read, the default Operation is sync.
	Operation string
	Revision  *int64
	// Types, if set, lists the types of event that are wanted. Any other is counted as ignored, and
	// not stored. An event's type is then its operation, if it has no other. A handler can supply a
	// default with a method Types() []string.
	Types []string
	// OrderBy defaults to [ByRequest].
	OrderBy Order

	// Material says what is compared when a key comes again.
	Material Material
	// KeepFields lists the dotted paths of payload fields that outlive pruning, for comparisons and
	// lists. Only a string, a number or a boolean of at most 512 bytes is kept. Erasure removes them.
	KeepFields []string
	// KeepPayloads says which entries keep their payloads. The default is [AllPayloads].
	KeepPayloads Payloads
	// Retention has the consumer prune, and forget keys, by itself. By default it does neither.
	Retention Retention
	// LateRevisions says what to do with a revision that arrives after a higher one.
	// The default is [SkipLate].
	LateRevisions LatePolicy
	// Supersede lets a higher revision replace a lower one that still waits, and is known to have had
	// no effect. That one ends as skipped. Set it only if each revision stands for the whole state.
	Supersede bool
	// Retry is the handler's budget of attempts, and its deadline for each. Finish has a like budget of its own.
	Retry retry.Policy

	// Finish runs for work that a transactional handler did not do: it rejected the work, or that was
	// cancelled, superseded or decided by a person. An outside effect has a Finish of its own instead.
	Finish Finish
	// Lookup lets a verification find a transactional handler's effects. A handler can supply a
	// default with a method Lookup() Lookup.
	Lookup Lookup

	// PauseOn stops the consumer everywhere after a burst of escalations, until a person resumes it.
	PauseOn Burst
	// HoldOnFailover pauses an outside effect when its ledger turns up on another server or
	// timeline, or was loaded anew, until a person calls [Inbox.Restored].
	HoldOnFailover bool

	// BatchSize is the most deliveries in one transaction. The default is 500.
	BatchSize int
	// Workers is the most transactions at once for records from topics, and again for parked
	// entries. The default is 4. With a slow handler they share a partition too, and only records with
	// the same request or record key keep their order.
	Workers int
	// RecoveryElsewhere keeps this process from picking up parked entries. Another process must
	// then run this consumer without it.
	RecoveryElsewhere bool
	// RecoveryOnly makes this such a process. It reads no records and joins no group, but it needs
	// the consumer's Topics, Group and Start, and a transport, to stop at a gap as the others do.
	RecoveryOnly bool
}

// Burst is a number of Escalations to review Within some time. The zero value never occurs.
type Burst = engine.Burst

// Finish writes how an entry ended to your tables, and may enqueue, in the transaction that records
// the entry. So its writes commit once. It does not run for a stale revision.
//
// The outcome is stored before Finish first runs, and never changes. The rules of [Handler] apply,
// except that Finish cannot reject. If it keeps failing, a person can only have it tried again.
//
//	func(ctx context.Context, tx pgx.Tx, ended Ended) error
type Finish = engine.Finish

// Ended is what [Finish] is given:
//
//   - Work is the [Work], whose Attempt counts the calls of Finish. [Decode] reads its payload.
//   - Outcome, Destination and Reason are those that the entry is recorded with.
//   - Results has the results of an outside effect's finished steps by name, compensated ones too.
type Ended = engine.Ended

// Lookup counts the effects that a transactional handler has left for some work, which should be
// one. It is given the destination that was recorded, and a transaction that can only read.
// The work's Previous and Late are not set.
//
// After a shard has lost commits, it is also asked about work that is in doubt, with no destination.
// If it finds nothing, the handler runs, and its writes stand only if it then finds them.
//
//	func(ctx context.Context, tx pgx.Tx, work Work, destination string) (effects int, err error)
type Lookup = engine.Lookup

// Payloads says which of a consumer's entries keep their payloads.
type Payloads = engine.Payloads

const (
	// AllPayloads keeps each until it is pruned.
	AllPayloads = engine.AllPayloads // "all"
	// UnfinishedPayloads prunes an entry as it finishes. One that finishes at its first delivery never
	// has its payload stored. Such an entry cannot be redone, and a verification cannot look up its effect.
	UnfinishedPayloads = engine.UnfinishedPayloads // "unfinished"
)

// LatePolicy is what a consumer does with a revision that arrives after a higher one.
type LatePolicy = engine.LatePolicy

const (
	// SkipLate records it as skipped.
	SkipLate = engine.SkipLate // "skip"
	// ApplyLate runs the handler, with the work's Late set.
	ApplyLate = engine.ApplyLate // "apply"
)

// Material says which parts of a JSON payload matter. At its zero value that is all of it except
// the fields that hold the key, and the top-level event_id, run_id, delivered_at and received_at.
//
// It has five lists of fields:
//
//   - Include, if set, has the only fields that matter. A payload that has none of them is compared whole.
//   - Exclude has those that do not matter. It wins over Include.
//   - Trim has those in which outer and repeated white space is harmless.
//   - FoldCase has those in which letter case is harmless.
//   - EmptyIsAbsent has those for which null, "", [] and {} mean the same as leaving them out.
//
// A field is named by a dotted path, such as customer.name, which passes through arrays. A rule
// holds for all that its field contains. In the last three lists, "*" means every field.
//
// A handler can supply defaults with a method Material() Material. Each list that the consumer
// sets, even to an empty one, replaces the handler's.
type Material = engine.Material

// Validate reports the first field that is wrong.
func (c Consumer) Validate() error { return engine.Settings(c).Validate() }
