package offsets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/onceward/onceward/internal/store"
)

// Restore describes a repair. It converts from the one of package inbox.
type Restore struct {
	By, Note            string
	Skip                bool
	LostAt              time.Time
	Resubmits           *time.Duration
	Start               Start
	NothingLost, DryRun bool
	Requests            bool
}

// Repair is what a restore means for one partition.
type Repair struct {
	Topic     string
	Partition int32
	// Ledger and Group are their positions before the repair.
	Ledger, Group int64
	// DoubtUntil is the offset below which an outside effect is looked up before it is made.
	DoubtUntil int64
	// Replaced says that the log is not the one that was read. Ledger is then where the new one is begun.
	Replaced bool
}

// Validate reports the first field that is wrong.
func (r Restore) Validate() error {
	switch {
	case strings.TrimSpace(r.By) == "":
		return errors.New("a repair needs a name, for the record")
	case r.Resubmits != nil && *r.Resubmits < 0:
		return errors.New("the time for which work may be submitted again is negative")
	case r.NothingLost && (r.Skip || !r.LostAt.IsZero() || r.Resubmits != nil):
		return errors.New("if nothing was lost, there is nothing to skip or to put in doubt")
	case r.Start != SameOffsets && ValidateStart(r.Start) != nil:
		return errors.New("a topic that was made again is begun at same, oldest, newest, group:NAME, or a time")
	}
	return nil
}

// Restored is what a repair found and did.
type Restored struct {
	Repairs []Repair
	// Doubted counts the unfinished entries that it put in doubt.
	Doubted int
	// Parted has the shards that no longer had the same commits as the main schema.
	Parted []int
}

// Restored mends a ledger that is behind its group. The consumer must be stopped everywhere.
func (t *Tracker) Restored(ctx context.Context, r Restore) (done Restored, err error) {
	if err := r.Validate(); err != nil {
		return Restored{}, err
	}
	if err := t.Preflight(ctx); err != nil {
		return Restored{}, err
	}
	if err := t.checkRepairable(ctx); err != nil {
		return Restored{}, err
	}
	repair := store.Restore{
		Partitions: map[store.Partition]store.Restoration{}, Resubmits: *cmp.Or(r.Resubmits, new(24*time.Hour)),
		Skip: r.Skip, NothingLost: r.NothingLost, LostAt: r.LostAt, By: r.By, Note: r.Note, DryRun: r.DryRun,
		Accepted: r.NothingLost || r.Skip || r.Start != "", ResubmitsGiven: r.Resubmits != nil, Requests: r.Requests,
	}
	if repair.Parting, err = t.store.Parting(ctx); err != nil {
		return Restored{}, err
	}
	if done.Parted = repair.Parting.Shards; r.NothingLost && repair.Parting.Any() {
		return Restored{}, fmt.Errorf("something was lost: shard %d and the main schema no longer have the same commits of consumer %s", done.Parted[0], t.consumer.Name)
	}
	seen, err := t.observe(ctx, t.store.CurrentPositions, t.store.CurrentPositions)
	if err != nil {
		return Restored{}, err
	}
	rewinds := map[string]map[int32]int64{}
	for _, topic := range seen.topics {
		repairs, err := t.planRepair(ctx, topic, r, &repair)
		if err != nil {
			return Restored{}, err
		}
		done.Repairs, rewinds[topic] = append(done.Repairs, repairs...), map[int32]int64{}
		for _, p := range repairs {
			if p.Group > p.Ledger && !r.Skip {
				rewinds[topic][p.Partition] = p.Ledger
			}
		}
	}
	// The ledger goes first. If the rewind then fails, the consumer still refuses to run.
	done.Doubted, err = t.store.Restore(ctx, repair)
	if err != nil || r.DryRun {
		return done, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for topic, offsets := range rewinds {
		if len(offsets) == 0 {
			continue
		}
		if err := t.source.Commit(ctx, t.consumer.Group, topic, offsets); err != nil {
			return done, fmt.Errorf("moving group %s back, for which all its members must have stopped: %w", t.consumer.Group, err)
		}
	}
	return done, nil
}

// planRepair adds a topic's partitions to the repair, and describes them in the order of their numbers.
func (t *Tracker) planRepair(ctx context.Context, topic string, r Restore, repair *store.Restore) (repairs []Repair, err error) {
	stored, err := t.store.CurrentPositions(ctx)
	if err != nil {
		return nil, err
	}
	partitions, err := t.partitions(ctx, topic)
	if err = cmp.Or(err, Offline(partitions)); err != nil || len(partitions) == 0 {
		return nil, err
	}
	SortPartitions(partitions)
	if err := t.checkDoubts(partitions, stored, store.Position.Rereading); err != nil && r.NothingLost {
		return nil, fmt.Errorf("something was lost: %w", err)
	}
	floors, err := t.floorsToRestore(ctx, partitions, stored, r)
	if err != nil {
		return nil, err
	}
	for _, p := range partitions {
		at := restorationOf(p, int32(len(partitions)), stored, floors)
		if r.NothingLost && at.Replaced == nil && p.Committed > at.From.Next {
			return nil, fmt.Errorf("something was lost: %w", t.groupAhead(p, at.From.Next))
		}
		repair.Parting.MainLost = repair.Parting.MainLost || p.Committed > at.From.Next
		if position, seen := stored[p.id()]; seen && at.Replaced == nil && repair.Parting.Any() {
			// What the ledger had passed was read, wherever the group stands.
			at.From.Next, p.Committed = repair.Parting.ReadOnFrom(p.id(), position), max(p.Committed, position.Next)
		}
		if t.store.Outside && !r.NothingLost || repair.Parting.Any() {
			if at.DoubtUntil, err = t.lastInDoubt(ctx, p, at.From.Next, r.LostAt); err != nil {
				return nil, err
			}
		}
		// The keys of records that are not read again stay unknown, so a new event may be a repeat of one.
		if unread := at.Replaced != nil || at.From.Next < p.Start || r.Skip && p.Committed > at.From.Next; unread && r.Resubmits != nil {
			repair.Resends = *r.Resubmits
		}
		repair.Partitions[p.id()] = at
		repairs = append(repairs, Repair{topic, p.Number, at.From.Next, at.Group, at.DoubtUntil, at.Replaced != nil})
	}
	return repairs, nil
}

// floorsToRestore returns where a topic is begun, if the ledger has lost that or it no longer holds.
func (t *Tracker) floorsToRestore(ctx context.Context, topic []Partition, stored positions, r Restore) (positions, error) {
	name := topic[0].Topic
	// A skip is counted from the oldest record, so that all that it passes over is on record.
	if _, seen := stored[store.Partition{Topic: name}]; !seen && !r.Skip {
		if floors := t.floorsIfAwaited(topic, stored); floors != nil {
			return floors, nil
		}
		if start := t.consumer.Start; start.moves() || start == AfterGroup(t.consumer.Group) {
			return nil, fmt.Errorf("the ledger has lost where consumer %s began topic %s; set its start to that time", t.consumer.Name, name)
		}
		return t.floors(ctx, t.consumer.Start, topic)
	}
	switch question := t.checkFloors(topic, stored); {
	case question == nil || r.Start == "":
		return nil, question
	case r.Start != SameOffsets:
		return t.floors(ctx, r.Start, topic)
	}
	floors := positions{}
	for id, position := range stored {
		if id.Topic != name {
			continue
		}
		if int(id.Number) >= len(topic) || position.Floor > topic[id.Number].Head {
			return nil, fmt.Errorf("the new topic does not have the same offsets: the consumer began %s at offset %d, which it does not reach", id, position.Floor)
		}
		floor := max(position.Floor, topic[id.Number].Start)
		floors[id] = store.Position{Next: floor, Floor: floor, FloorChosen: true}
	}
	return floors, nil
}

func restorationOf(p Partition, partitions int32, stored, floors positions) store.Restoration {
	at := store.Restoration{From: store.Position{Next: p.Start, Floor: p.Start, TopicID: p.TopicID, Partitions: partitions}, Group: p.Committed}
	position, seen := stored[p.id()]
	switch {
	case seen && !p.isReplaced(position):
		at.From = position
		return at
	case seen:
		at.Replaced = &position
		at.From, at.Gap = p.restart(position, partitions)
	}
	if floor, ok := floors[p.id()]; ok {
		at.From.Next, at.From.Floor, at.From.FloorChosen = floor.Next, floor.Floor, floor.FloorChosen
	}
	return at
}

// lastInDoubt returns the offset after the last record that the old database may have acted on.
// That is never below from: a record that was invalid or ignored has no entry, and may since have
// been redriven or replayed. Offsets are committed after the work, so the group's own is too low a bound.
// It reads the records, since their timestamps need not rise, and the log may end in markers that nobody reads.
func (t *Tracker) lastInDoubt(ctx context.Context, p Partition, from int64, lostAt time.Time) (until int64, err error) {
	for until, from = from, max(from, p.Start); from < p.End; {
		records, next, err := fetchOn(ctx, t.source, p, from)
		if err != nil {
			return 0, err
		}
		for _, r := range records {
			if lostAt.IsZero() || !r.Time.After(lostAt) || r.Position.Offset < p.Committed {
				until = r.Position.Offset + 1
			}
		}
		from = next
	}
	return until, nil
}
