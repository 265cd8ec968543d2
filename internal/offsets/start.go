package offsets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/store"
)

// Start is where a consumer begins a topic that it has never read. Package inbox explains its forms.
type Start string

// These starts have a name. Any other is a time, an age or a group.
const (
	Oldest      Start = "oldest"
	Newest      Start = "newest"
	SameOffsets Start = "same"
)

// AfterGroup starts where another group has got to.
func AfterGroup(group string) Start { return Start("group:" + group) }

var errNoOffsets = errors.New("the consumer cannot start")

func (s Start) group() (string, bool) { return strings.CutPrefix(string(s), "group:") }

func (s Start) time() (time.Time, bool) {
	t, err := text.ParseTime(string(s), time.Now())
	return t, err == nil
}

// moves reports a start that means another place each time that it is worked out.
func (s Start) moves() bool {
	_, notAnAge := text.ParseDuration(string(s))
	return s == Newest || notAnAge == nil
}

// ValidateStart says what a start must be, unless s is one.
func ValidateStart(s Start) error {
	group, isGroup := s.group()
	if _, isTime := s.time(); s == "" || s == Oldest || s == Newest || isTime || isGroup && group != "" {
		return nil
	}
	return errors.New("start must be oldest, newest, group:NAME, " + text.TimeForms)
}

// floors returns where the consumer begins each partition of one topic.
func (t *Tracker) floors(ctx context.Context, start Start, partitions []Partition) (positions, error) {
	ctx, cancel := context.WithTimeout(ctx, brokerTimeout)
	defer cancel()
	topic := partitions[0].Topic
	// A topic's floors are stored together, and a guessed one would stand for ever.
	if err := Offline(partitions); err != nil {
		return nil, err
	}
	chosen := map[int32]int64{}
	if at, ok := start.time(); ok {
		var err error
		if chosen, err = t.source.OffsetsAt(ctx, topic, at); err != nil {
			return nil, err
		}
	} else if group, ok := start.group(); ok {
		theirs, err := t.source.Partitions(ctx, group, []string{topic})
		if err = cmp.Or(err, Offline(theirs)); err != nil {
			return nil, err
		}
		// Starting from nothing would handle the whole history again, most likely for a misspelt name.
		if !slices.ContainsFunc(theirs, func(p Partition) bool { return p.Committed > 0 }) &&
			slices.ContainsFunc(partitions, func(p Partition) bool { return p.End > p.Start }) {
			return nil, fmt.Errorf("%w: group %s has no offsets in topic %s", errNoOffsets, group, topic)
		}
		// Their ends were read after their offsets, so only these can be compared.
		partitions = theirs
		for _, p := range theirs {
			chosen[p.Number] = p.Committed
		}
	}
	floors := positions{}
	for _, p := range partitions {
		offset := chosen[p.Number]
		if start == Newest {
			offset = p.End
		}
		if _, isGroup := start.group(); isGroup && offset > p.Head {
			return nil, fmt.Errorf("%w: %s is at offset %d of %s, which ends at %d", errNoOffsets, start, offset, p.id(), p.Head)
		}
		// A group's offset below the oldest record stays, so that the loss is reported.
		if offset == 0 {
			offset = p.Start
		}
		floors[p.id()] = store.Position{
			Next: offset, Floor: offset, FloorChosen: offset > p.Start, TopicID: p.TopicID, Partitions: int32(len(partitions)),
		}
	}
	return floors, nil
}

// floorsToStore returns a topic's floors if the consumer has never seen it, and must not begin at its oldest record.
func (t *Tracker) floorsToStore(ctx context.Context, topic string, partitions []Partition, stored positions) (positions, error) {
	first := store.Partition{Topic: topic}
	_, seen := stored[first]
	hasOffsets := slices.ContainsFunc(partitions, func(p Partition) bool { return p.Committed > 0 })
	lost := func() error {
		return t.gapError("it has offsets in topic " + topic + ", and the ledger has no position there")
	}
	switch start, awaited := t.consumer.Start, t.floorsIfAwaited(partitions, stored); {
	case awaited != nil && hasOffsets:
		return nil, lost()
	case awaited != nil:
		return awaited, nil
	case seen, start == "", start == Oldest:
		return nil, nil
	case len(partitions) == 0:
		// A topic that is not there yet has nothing to pass over.
		return positions{first: {}}, nil
	case start != AfterGroup(t.consumer.Group) && hasOffsets:
		return nil, lost()
	}
	return t.floors(ctx, t.consumer.Start, partitions)
}

// begin stores the floors of the topics that the consumer has never seen, and reports whether there were any.
// It stores all or none, since a gap in one topic may mean that the ledger has lost where it began the others.
func (t *Tracker) begin(ctx context.Context, seen observation) (began bool, err error) {
	all := positions{}
	for _, topic := range seen.topics {
		floors, err := t.floorsToStore(ctx, topic, inTopic(seen.partitions, topic), seen.after)
		if err != nil {
			return false, err
		}
		maps.Copy(all, floors)
	}
	if len(all) == 0 {
		return false, nil
	}
	return true, t.store.Begin(ctx, all)
}
