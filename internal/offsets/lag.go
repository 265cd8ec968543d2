package offsets

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/store"
)

// Lag is what waits to be read in one partition.
type Lag struct {
	// Offsets counts from the first unread record to the end. It is 0 if no record waits, although
	// transaction markers or aborted records may follow the last one that was read.
	Offsets int64
	// Since is that record's timestamp.
	Since time.Time
}

// LagOf asks the broker what lies beyond an extent's Next. It fails if the partition is offline.
func LagOf(ctx context.Context, source Source, e Extent) (Lag, error) {
	if e.Err != nil {
		return Lag{}, e.Err
	}
	for from := max(e.Next, e.Start); from < e.End; {
		records, next, err := fetchOn(ctx, source, e.Partition, from)
		if err != nil {
			return Lag{}, err
		}
		if len(records) > 0 {
			return Lag{Offsets: max(e.End-records[0].Position.Offset, 0), Since: records[0].Time}, nil
		}
		from = next
	}
	return Lag{}, nil
}

// fetchOn is one step of a walk through a partition. It has a deadline, and fails unless it gets further.
func fetchOn(ctx context.Context, source Source, p Partition, from int64) (records []event.Record, next int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, brokerTimeout)
	defer cancel()
	records, next, err = source.Fetch(ctx, p.Topic, event.Position{Partition: p.Number, Offset: from})
	if err == nil && next <= from {
		err = fmt.Errorf("the broker returned nothing from offset %d of %s; try again", from, p.id())
	}
	return records, next, err
}

// standstill is what is known of a partition whose group stays at one offset.
type standstill struct {
	at int64
	// end is where the log could be read up to, at the last measurement.
	end int64
	// first is the offset of the next record, if found is set. Otherwise there is none below it.
	first int64
	found bool
}

// CheckAndMeasure is [Tracker.Check], and also sets the lag metric.
func (t *Tracker) CheckAndMeasure(ctx context.Context) ([]Partition, error) {
	partitions, err := t.Check(ctx)
	return t.measured(ctx, partitions, err)
}

// Patrol waits for the next patrol, and is then [Tracker.CheckAndMeasure].
func (t *Tracker) Patrol(ctx context.Context) ([]Partition, error) {
	partitions, err := t.check(ctx, t.store.Patrol, t.store.PatrolAgain)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return t.measured(ctx, partitions, err)
}

// measured passes on what a check returned, once the lag metric agrees with it.
func (t *Tracker) measured(ctx context.Context, partitions []Partition, err error) ([]Partition, error) {
	if err == nil {
		err = t.measureLag(ctx, partitions)
	}
	if err != nil {
		t.ForgetLag()
	}
	return partitions, err
}

// measureLag sets the lag metric. It asks the broker only about a partition whose group stands
// still, since that is where transaction markers would otherwise count as lag for ever.
func (t *Tracker) measureLag(ctx context.Context, partitions []Partition) error {
	if t.Replaced() {
		clear(t.standstills)
	}
	lag, offline, held, mayAsk := map[string]int64{}, map[string]int{}, map[string]int{}, true
	for _, p := range partitions {
		if p.Err != nil {
			offline[p.Topic]++
			continue
		}
		at := t.resumesAt(p)
		s, seen := t.standstills[p.id()]
		if seen && p.Head > p.End && s.end == p.End {
			held[p.Topic]++
		}
		switch {
		case !seen || s.at != at:
			s = standstill{at: at, first: at}
		case !s.found && s.first < p.End && mayAsk:
			// A process that only recovers may not be allowed to read. The offsets then count as they are.
			waiting, err := LagOf(ctx, t.source, Extent{Partition: p, Next: s.first})
			mayAsk = err == nil
			if mayAsk {
				s.first, s.found = p.End-waiting.Offsets, waiting.Offsets > 0
			}
			loop.Beat(ctx)
		}
		s.end = p.End
		t.standstills[p.id()] = s
		lag[p.Topic] += max(p.End-s.first, 0)
		if !s.found {
			if err := t.passMarkers(ctx, p, at, s.first); err != nil {
				return err
			}
		}
	}
	for _, topic := range t.checkedTopics() {
		if _, anyOnline := lag[topic]; anyOnline {
			t.metrics.Lag.WithLabelValues(t.consumer.Name, topic).Set(float64(lag[topic]))
		} else {
			t.metrics.Lag.DeleteLabelValues(t.consumer.Name, topic)
		}
		t.metrics.Blocked.WithLabelValues(t.consumer.Name, topic, "missing").Set(float64(1 - min(len(inTopic(partitions, topic)), 1)))
		t.metrics.Blocked.WithLabelValues(t.consumer.Name, topic, "offline").Set(float64(offline[topic]))
		t.metrics.Blocked.WithLabelValues(t.consumer.Name, topic, "transaction").Set(float64(held[topic]))
	}
	t.measurePattern(partitions)
	return nil
}

// measurePattern counts a pattern that matches nothing as a missing topic.
func (t *Tracker) measurePattern(partitions []Partition) {
	labels := []string{t.consumer.Name, t.consumer.Topics.Pattern(), "missing"}
	if t.Absent(partitions).Unmatched != "" {
		t.metrics.Blocked.WithLabelValues(labels...).Set(1)
	} else if !slices.Contains(t.checkedTopics(), t.consumer.Topics.Pattern()) {
		t.metrics.Blocked.DeleteLabelValues(labels...)
	}
}

// ForgetLag takes the metrics away while they are not known, so that an old value does not pass for a new one.
func (t *Tracker) ForgetLag() {
	t.metrics.Lag.DeletePartialMatch(prometheus.Labels{"consumer": t.consumer.Name})
	t.metrics.Blocked.DeletePartialMatch(prometheus.Labels{"consumer": t.consumer.Name})
}

// passMarkers moves the stored position over the end of a log that holds no record. Otherwise the
// day that retention removes those offsets would look like a loss.
func (t *Tracker) passMarkers(ctx context.Context, p Partition, from, to int64) error {
	stored := t.stored(p.id())
	if stored.Next < from || stored.Next >= to {
		return nil
	}
	position := stored
	position.Next = to
	return t.store.Place(ctx, p.id(), &stored, position, "")
}

// StandsStill reports that a record up to this offset waits in the partition, and that the group has not moved there since the last measurement.
func (t *Tracker) StandsStill(p store.Partition, offset int64) bool {
	s := t.standstills[p]
	return s.found && s.at <= offset
}

// unknownEnd stands for the end of a partition that was offline when a drain began.
const unknownEnd = math.MaxInt64

// Ends has the offset up to which a drain reads each partition.
type Ends map[store.Partition]int64

// Fix takes the partitions' present ends.
func (ends Ends) Fix(partitions []Partition) {
	for _, p := range partitions {
		ends[p.id()] = p.End
		if p.Err != nil {
			ends[p.id()] = unknownEnd
		}
	}
}

// Behind reports whether a record lies between the group's offsets and ends. Once none does, it
// fails if a partition is offline, or if held gives a reason why it cannot be read further.
func (t *Tracker) Behind(ctx context.Context, ends Ends, held func(store.Partition) error) (bool, error) {
	var stuck error
	partitions, err := t.Check(ctx)
	if err != nil {
		return false, err
	}
	for _, p := range partitions {
		if p.Err != nil {
			continue
		}
		if ends[p.id()] == unknownEnd {
			ends[p.id()] = p.End
		}
		p.End = min(ends[p.id()], p.End)
		from := t.resumesAt(p)
		// A partition may end in transaction markers, which no offset is ever committed past.
		lag, err := LagOf(ctx, t.source, Extent{Partition: p, Next: from})
		if why := held(p.id()); why != nil && lag.Offsets > 0 {
			stuck = why
			continue
		}
		if err != nil || lag.Offsets > 0 {
			return err == nil, err
		}
		if err := t.passMarkers(ctx, p, from, p.End); err != nil {
			return false, err
		}
	}
	return false, cmp.Or(Offline(partitions), stuck)
}
