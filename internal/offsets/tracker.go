// Package offsets keeps a consumer's place in its topics: where it starts, how far it has read,
// whether anything was passed over, and what a restore of the database means for that.
//
// The ledger stores a position for each partition, in the transaction that records the records
// before it. The group's offset is committed afterwards. So a group that is ahead of the ledger
// shows that commits were lost, and the consumer stops with [ErrGap].
package offsets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/onceward/onceward/internal/base/metrics"
	"github.com/onceward/onceward/internal/store"
)

// ErrGap stops a consumer whose group has read further than its ledger has recorded.
var ErrGap = store.ErrGap

// Fatal reports an error that ends a run, because only a person can mend its cause.
func Fatal(err error) bool {
	return errors.Is(err, ErrGap) || errors.Is(err, errNoOffsets) || errors.Is(err, errBlind)
}

// positions has a position for each partition.
type positions = map[store.Partition]store.Position

// reader is a way to read the consumer's positions.
type reader func(context.Context) (positions, error)

// Consumer is what a tracker needs of a consumer's settings.
type Consumer struct {
	Name, Group  string
	Topics       Selection
	Start        Start
	RecoveryOnly bool
}

// brokerTimeout bounds each question to the broker.
const brokerTimeout = 15 * time.Second

func (p Partition) id() store.Partition { return store.Partition{Topic: p.Topic, Number: p.Number} }

// Tracker holds the broker's offsets against the ledger's positions, for one run of one consumer.
type Tracker struct {
	consumer Consumer
	store    *store.Store
	source   Source
	log      *slog.Logger
	metrics  *metrics.Set
	// compacted has the topics that are compacted.
	compacted sync.Map
	// standstills belongs to whoever measures the lag.
	standstills map[store.Partition]standstill
	listing     listing

	mu sync.Mutex
	// topics has the consumer's topics as the latest check found them, whether or not they exist.
	topics []string
	// reached has the highest position that the database was seen to hold, for each partition.
	reached map[store.Partition]int64
	// known has each position as the latest check found it.
	known positions
	// offsetless has the partitions in which the group had no offset then.
	offsetless map[store.Partition]bool
	// replaced says that a log has changed under the present subscription. It is set under mu, with reached.
	replaced atomic.Bool
}

// NewTracker returns a tracker that knows nothing yet. source may be nil if the consumer has no topics.
func NewTracker(consumer Consumer, ledger *store.Store, source Source, log *slog.Logger, series *metrics.Set) *Tracker {
	return &Tracker{
		consumer: consumer, store: ledger, source: source, log: log, metrics: series, standstills: map[store.Partition]standstill{},
		reached: map[store.Partition]int64{}, known: positions{}, offsetless: map[store.Partition]bool{},
	}
}

// Preflight fails without the ledger's schema, or without a source for the consumer's topics.
func (t *Tracker) Preflight(ctx context.Context) error {
	if t.source == nil && !t.consumer.Topics.Empty() {
		return fmt.Errorf("consumer %s has topics, and no transport or brokers to read them from", t.consumer.Name)
	}
	if _, lists := t.source.(TopicLister); !lists && t.consumer.Topics.pattern != nil {
		return fmt.Errorf("consumer %s has a topic pattern, and its source (%T) cannot list topics; make that an inbox.TopicLister, or name the topics",
			t.consumer.Name, t.source)
	}
	return t.store.Schema.Check(ctx, t.store.Pool)
}

// Check describes the consumer's partitions, once it has accounted for every offset that the
// group or the broker has moved past.
func (t *Tracker) Check(ctx context.Context) ([]Partition, error) {
	if err := t.store.CheckFit(ctx); err != nil {
		return nil, err
	}
	return t.check(ctx, t.store.Positions, t.store.CurrentPositions)
}

// check is [Tracker.Check], with the given ways to read the positions.
func (t *Tracker) check(ctx context.Context, read, readAgain reader) ([]Partition, error) {
	seen, err := t.observe(ctx, read, readAgain)
	if err != nil {
		return nil, err
	}
	switch began, err := t.begin(ctx, seen); {
	case err != nil:
		return nil, err
	case began:
		return t.Check(ctx)
	}
	before, partitions, after := seen.before, seen.partitions, seen.after
	// A position that was moved to a new log meanwhile says nothing about the log.
	maps.DeleteFunc(before, func(p store.Partition, earlier store.Position) bool {
		return earlier.Rewinds != after[p].Rewinds || earlier.TopicID != after[p].TopicID
	})
	for _, name := range TopicsOf(partitions) {
		if err := t.checkTopic(ctx, inTopic(partitions, name), before, after); err != nil {
			return nil, err
		}
	}
	if err := t.beginPattern(ctx, seen); err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.topics = seen.topics
	return partitions, nil
}

// observation is the consumer's topics and their partitions, between two readings of its positions.
type observation struct {
	topics        []string
	partitions    []Partition
	before, after positions
}

// observe reads the positions, the partitions, and then the positions again. Other
// workers move all of these forward meanwhile. So a position is compared with the log's end as read
// after it, and with the log's start and the group's offset as read before it.
func (t *Tracker) observe(ctx context.Context, read, readAgain reader) (seen observation, err error) {
	seen.before, err = read(ctx)
	if err == nil {
		seen.topics, seen.partitions, err = t.describe(ctx, seen.before)
	}
	if err == nil {
		seen.after, err = readAgain(ctx)
	}
	return seen, err
}

func (t *Tracker) partitions(ctx context.Context, topics ...string) ([]Partition, error) {
	ctx, cancel := context.WithTimeout(ctx, brokerTimeout)
	defer cancel()
	return t.source.Partitions(ctx, t.consumer.Group, topics)
}

func (t *Tracker) checkTopic(ctx context.Context, topic []Partition, before, after positions) error {
	if err := cmp.Or(t.checkFloors(topic, before), t.checkDoubts(topic, before, everDoubted)); err != nil {
		return err
	}
	// This comes before the new partitions are stored, so that a crash between the two hides nothing.
	if err := t.checkGrowth(ctx, topic, after); err != nil {
		return err
	}
	for _, p := range topic {
		var (
			stored *store.Position
			err    error
		)
		if position, ok := after[p.id()]; ok {
			stored = &position
		}
		if p.Err != nil {
			err = t.holdBack(p, stored)
		} else {
			err = t.account(ctx, p, int32(len(topic)), stored, p.isReplaced(before[p.id()]))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// place returns where the consumer stands in a partition, and the reason for a review if it got
// there by passing something. replaced says that the log is not the one that was read.
func (t *Tracker) place(p Partition, partitions int32, stored *store.Position, replaced bool) (position store.Position, gap string) {
	switch {
	case stored == nil:
		position = store.Position{Next: p.Start, Floor: p.Start, TopicID: p.TopicID, Partitions: partitions}
		if p.Committed > 0 {
			gap = fmt.Sprintf("%s: the group had read offsets below %d that this ledger never saw, and the broker no longer has them", p.id(), p.Committed)
		}
		return position, gap
	case replaced:
		return p.restart(*stored, partitions)
	}
	position = *stored
	if position.TopicID == "" && p.TopicID != "" {
		position.TopicID, position.Partitions = p.TopicID, partitions
	}
	if position.Group == "" && p.Committed == position.Next && p.Committed > 0 {
		// An older version stored it, and the group's offset shows whose it is.
		position.Group = t.consumer.Group
	}
	if position.Next < p.Start {
		position.Next = p.Start
		gap = fmt.Sprintf("%s: the broker removed offsets %d to %d before they were read", p.id(), stored.Next, p.Start-1)
	}
	return position, gap
}

// account stores the partition's position where it must move.
func (t *Tracker) account(ctx context.Context, p Partition, partitions int32, stored *store.Position, replaced bool) error {
	if stored == nil && p.Committed > p.Start {
		return t.groupAlone(p)
	}
	position, gap := t.place(p, partitions, stored, replaced)
	if stored == nil || position != *stored {
		if err := t.store.Place(ctx, p.id(), stored, position, gap); err != nil {
			return err
		}
	}
	if gap != "" {
		t.log.ErrorContext(ctx, "records may have been lost; see `onceward review list`", "reason", gap)
	}
	if p.Committed > position.Next {
		return t.groupAhead(p, position.Next)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	// Another process may have been the one to notice.
	if last, seen := t.known[p.id()]; replaced || seen && (last.TopicID != position.TopicID || last.Rewinds < position.Rewinds) {
		t.replaced.Store(true)
		t.reached[p.id()] = 0
	}
	t.reached[p.id()], t.known[p.id()] = max(t.reached[p.id()], position.Next), position
	t.offsetless[p.id()] = p.NoOffset
	return nil
}

// holdBack checks what it can of an offline partition. It leaves reached alone, so that the first
// record from there brings a whole check.
func (t *Tracker) holdBack(p Partition, stored *store.Position) error {
	if err := t.compareOffline(p, stored); err != nil || stored == nil || p.isRemade(*stored) {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	// A subscription asks for the floor before the partition is back.
	if _, seen := t.known[p.id()]; !seen {
		t.known[p.id()] = *stored
	}
	return nil
}

func (t *Tracker) compareOffline(p Partition, stored *store.Position) error {
	switch {
	case stored == nil && p.Committed > 0:
		return t.groupAlone(p)
	case stored != nil && p.Committed > stored.Next:
		return t.groupAhead(p, stored.Next)
	}
	return nil
}

func (t *Tracker) stored(p store.Partition) store.Position {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.known[p]
}

// Floor returns the offset below which a partition is not read. It is the stored position for a
// group that stored it, and whose offsets have since expired.
func (t *Tracker) Floor(topic string, partition int32) int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	p := store.Partition{Topic: topic, Number: partition}
	if position := t.known[p]; t.offsetless[p] && position.Group == t.consumer.Group {
		return position.Next
	}
	return t.known[p].Floor
}

// resumesAt returns the offset at which the group goes on.
func (t *Tracker) resumesAt(p Partition) int64 {
	return max(p.Committed, p.Start, t.Floor(p.Topic, p.Number))
}

// Replaced reports whether a log has changed under the present subscription.
func (t *Tracker) Replaced() bool { return t.replaced.Load() }

// Resubscribed says that a subscription begins, on the logs as they are now.
func (t *Tracker) Resubscribed() { t.replaced.Store(false) }

// ExplainLoss tells a position that was moved back for a new log, by any process, from one that
// the database lost. It returns any other error as it is.
func (t *Tracker) ExplainLoss(ctx context.Context, reached map[store.Partition]int64, err error) error {
	if !errors.Is(err, store.ErrLost) {
		return err
	}
	// If they cannot be read, the loss stands.
	now, _ := t.store.Positions(ctx)
	for p := range reached {
		if now[p].Rewinds > t.stored(p).Rewinds || t.Replaced() {
			return ErrReplaced
		}
	}
	return t.GapIfLost(t.store.PauseIfLost(ctx, err))
}

// GapIfLost turns a loss of commits into an [ErrGap]. It returns any other error as it is.
func (t *Tracker) GapIfLost(err error) error {
	if errors.Is(err, store.ErrLost) && !errors.Is(err, ErrGap) {
		return t.gapError(err.Error())
	}
	return err
}

func (t *Tracker) gapError(detail string) error {
	return fmt.Errorf("consumer %s stopped, because %w: %s. The database may have been restored, or the topic replaced. "+
		"Stop it everywhere, and run `onceward restored --consumer %[1]s`. To take over a group from other software, set start to group:%[4]s",
		t.consumer.Name, ErrGap, detail, t.consumer.Group)
}
