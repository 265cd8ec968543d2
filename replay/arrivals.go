package replay

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/published"
	"github.com/onceward/onceward/internal/engine"
)

// Database is where Onceward's tables are. An app's methods take its zero value for the app's own.
type Database struct {
	Pool *pgxpool.Pool
	// Schema is the PostgreSQL schema of the tables. The default is "onceward".
	Schema string
}

func (d Database) log() published.Log {
	return published.Log{Pool: d.Pool, Schema: pg.Schema(d.Schema)}
}

// fate is what became of a published event at one consumer.
type fate int

const (
	// arrived also holds for an event that the consumer has no use for.
	arrived fate = iota
	lost
	onItsWay
	// passedOver is below the place that the consumer's start chose.
	passedOver
	// beforeStart is, or may be, from before the consumer began.
	beforeStart
	// unprovable had its evidence pruned or erased.
	unprovable
	offline
)

// tracked is a published event as one consumer has it.
type tracked struct {
	engine.Arrival
	fate fate
	// sentWith is set at a consumer for which the newest record wins.
	sentWith recordKey
}

// recordKey names the events that are sent again together, where the newest record wins.
type recordKey struct {
	topic string
	hash  published.KeyHash
}

// tracker tells what became of published events at one consumer.
type tracker struct {
	consumer
	log published.Log
	// cutoff is the producer's time from before the extents were read. They say nothing of a later event.
	cutoff time.Time
	// topics has, sorted, those of the consumer's that may have events.
	topics    []string
	extents   []inbox.Extent
	beginning engine.Beginning
	// behind has the topics with unread records that were there at the cutoff.
	behind map[string]bool
	// waiting has the sorted ids of the events with a copy in the outbox. It is read once, since that has no index.
	waiting []int64
}

// newTracker reads the consumer's place before any of its entries, so that a record below that place
// has had its disposition. No event from before since is asked about. catchUp, unless nil, may wait for
// the consumer to read what is there.
func newTracker(ctx context.Context, c consumer, log published.Log, since, cutoff time.Time, catchUp func(context.Context, []span) error) (*tracker, error) {
	ends, err := c.inbox.Extents(ctx, c.source)
	t := &tracker{consumer: c, log: log, cutoff: cutoff, extents: ends, behind: map[string]bool{}}
	if err == nil && catchUp != nil {
		err = catchUp(ctx, pg.Column(ends, func(e *inbox.Extent) span { return span{Extent: *e, to: e.End} }))
		if err == nil {
			t.extents, err = c.inbox.Extents(ctx, c.source)
		}
	}
	if err != nil {
		return nil, err
	}
	for _, end := range ends {
		if now := t.extent(end.Topic, end.Number); now == nil || now.Err != nil || end.Err != nil || max(now.Next, now.Start) < end.Head {
			t.behind[end.Topic] = true
		}
	}
	// The log also knows a topic that was deleted before the consumer saw it, or that an ACL hides.
	var logged []string
	selection := c.engine.Settings().Selection()
	if selection.Pattern() != "" {
		if logged, err = log.Topics(ctx, since); err != nil {
			return nil, err
		}
	}
	t.topics = selection.Among(logged, pg.Column(t.extents, func(e *inbox.Extent) string { return e.Topic }))
	if t.waiting, err = log.WaitingCopies(ctx, t.topics); err != nil {
		return nil, err
	}
	t.beginning, err = c.engine.Beginning(ctx)
	return t, err
}

func (t *tracker) extent(topic string, partition int32) *inbox.Extent {
	if i := slices.IndexFunc(t.extents, func(e inbox.Extent) bool { return e.Topic == topic && e.Number == partition }); i >= 0 {
		return &t.extents[i]
	}
	return nil
}

func (t *tracker) reads(topic string) bool { return slices.Contains(t.topics, topic) }

// track returns the fate of each event. It sets Last of those that have not arrived.
func (t *tracker) track(ctx context.Context, events []published.Event) ([]tracked, error) {
	var (
		fates   = make([]tracked, len(events))
		records []event.Record
		places  []int
	)
	for i, e := range events {
		switch {
		case !t.reads(e.Topic):
		case e.Erased:
			fates[i].fate = unprovable
		default:
			records, places = append(records, e.Record), append(places, i)
		}
	}
	arrivals, err := t.engine.Arrivals(ctx, records)
	if err != nil {
		return nil, err
	}
	var absent []*published.Event
	for n, a := range arrivals {
		fates[places[n]].Arrival = a
		if a.Presence == engine.Absent {
			absent = append(absent, &events[places[n]])
		}
	}
	if err := t.log.FindCopies(ctx, absent); err != nil {
		return nil, err
	}
	if t.engine.NewestWins() {
		if err := t.trackCopies(ctx, events, fates, places); err != nil {
			return nil, err
		}
	}
	for _, i := range places {
		switch fates[i].Presence {
		case engine.Absent:
			fates[i].fate = t.locate(events[i])
		case engine.Unprovable:
			fates[i].fate = unprovable
		}
	}
	return fates, nil
}

// trackCopies amends the fates at the given places, for a consumer that knows a record by where it
// stood. An event may have arrived as its copy, and any further copy would run.
func (t *tracker) trackCopies(ctx context.Context, events []published.Event, fates []tracked, places []int) error {
	copied := slices.DeleteFunc(slices.Clone(places), func(i int) bool {
		return fates[i].Presence != engine.Absent || events[i].Last.At.Equal(events[i].At)
	})
	arrivals, err := t.engine.Arrivals(ctx, pg.Column(copied, func(i *int) event.Record {
		record, last := events[*i].Record, events[*i].Last
		record.Time, record.Position = last.At, last.Position
		return record
	}))
	for n, a := range arrivals {
		fates[copied[n]].Arrival = a
	}
	for _, i := range places {
		fates[i].Runs, fates[i].sentWith = fates[i].Key != nil, recordKey{events[i].Topic, events[i].Key}
	}
	return err
}

// locate says why the ledger knows nothing of an event.
func (t *tracker) locate(e published.Event) fate {
	_, copied := slices.BinarySearch(t.waiting, e.ID)
	if copied || e.At.IsZero() || e.Last.At.After(t.cutoff) {
		return onItsWay
	}
	at := e.Last.Position
	if at != nil {
		// A topic that was made again uses the same offsets for other records.
		if x := t.extent(e.Topic, at.Partition); x != nil && (x.TopicID == e.Last.TopicID || x.TopicID == "" || e.Last.TopicID == "") {
			return t.locateIn(x, at.Offset)
		}
	}
	// An event with a position gets this far if its log is gone.
	missed := at != nil && e.Last.TopicID != "" && !t.beginning.MayHaveRead(e.Topic, e.Last.TopicID)
	began := t.beginning.FirstDelivery
	early := began.IsZero() || e.Last.At.Before(began)
	switch {
	case at == nil && t.behind[e.Topic]:
		return onItsWay
	case missed && (early || !t.beginning.Awaits(e.Topic)), early && t.beganLate(e.Topic):
		return beforeStart
	}
	return lost
}

func (t *tracker) locateIn(x *inbox.Extent, offset int64) fate {
	switch chosen, later := t.beginning.Floor(x.Topic, x.Number); {
	case x.Err != nil:
		return offline
	case offset < x.Floor && chosen:
		return passedOver
	case offset < x.Floor && !later && !t.readEarlierLog(x):
		return beforeStart
	case max(x.Next, x.Start) <= offset && offset < x.Head:
		return onItsWay
	}
	return lost
}

// readEarlierLog reports a topic that was made again, and that the consumer has yet to begin anew.
func (t *tracker) readEarlierLog(x *inbox.Extent) bool {
	for p, stored := range t.beginning.Positions {
		if p.Topic == x.Topic && stored.TopicID != "" && stored.TopicID != x.TopicID {
			return true
		}
	}
	return false
}

// beganLate reports that the topic may have had records before the place where the consumer began.
func (t *tracker) beganLate(topic string) bool {
	return t.beginning.Chosen || slices.ContainsFunc(t.extents, func(x inbox.Extent) bool {
		_, later := t.beginning.Floor(x.Topic, x.Number)
		return x.Topic == topic && x.Floor > 0 && !later && !t.readEarlierLog(&x)
	})
}
