package relay

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/onceward/onceward/internal/base/loop"
)

const (
	probeInterval = 250 * time.Millisecond
	longestProbe  = 5 * time.Second
	// A relay that gave up its share, and finds no event to probe with, tries again after this many leases.
	benchLeases = 20
)

const (
	// The oldest of a topic is the first of its key, so sending it out of turn overtakes nothing.
	// It is taken from any bucket: a relay that hung has lost its own, and must not take that for a recovery.
	// The last probe's event is still first, and finding it again would walk every delayed event before it.
	selectOldestOfTopic = `
		SELECT coalesce(
			(SELECT id FROM onceward.outbox o WHERE id = $2 AND ` + sendable + `),
			(SELECT id FROM onceward.outbox o WHERE topic = $1 AND ` + sendable + ` ORDER BY id LIMIT 1), 0)`
	selectOthersStalls = `SELECT ARRAY(SELECT DISTINCT topic FROM onceward.relays, unnest(stalled) topic WHERE topic <> ALL ($1::text[]))`
)

// stall is a topic that this relay cannot publish to. It is kept in memory, since the trouble may
// be this process's own.
type stall struct {
	since, next time.Time
	wait        time.Duration
	// offered is the id of the event that the last probe sent, or 0.
	offered int64
}

func (s *session) stall(ctx context.Context, topic string, cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stalled[topic] == nil {
		s.stalled[topic] = &stall{since: time.Now()}
		s.log.ErrorContext(ctx, "cannot publish to a topic; its events wait, and other topics go on", "topic", topic, "error", cause)
	}
}

// lastingStalls leaves out those younger than a lease, which are not worth moving buckets for.
func (s *session) lastingStalls() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	topics := []string{}
	for topic, at := range s.stalled {
		if time.Since(at.since) > s.lease {
			topics = append(topics, topic)
		}
	}
	return topics
}

// probeUntilStopped works beside the passes, so that a topic that hangs delays none of them.
func (s *session) probeUntilStopped(ctx context.Context) {
	ctx, unwatch := s.watch(ctx)
	defer unwatch()
	var compared time.Time
	for loop.Sleep(ctx, probeInterval) {
		loop.Beat(ctx)
		s.mu.Lock()
		stalled := maps.Clone(s.stalled)
		s.mu.Unlock()
		topics := slices.Sorted(maps.Keys(stalled))
		for _, topic := range topics {
			if at := stalled[topic]; time.Now().After(at.next) && !s.probe(ctx, topic, at) {
				at.wait = min(max(2*at.wait, probeInterval), longestProbe)
				at.next = time.Now().Add(at.wait)
			}
		}
		if len(topics) > 0 && time.Since(compared) > s.lease {
			s.tryOthersStalls(ctx, topics)
			compared = time.Now()
		}
	}
}

// tryOthersStalls makes the relays' counts comparable. Each meets only the topics in its own share,
// so one that is cut off would otherwise tie with one that has met a misspelt topic.
func (s *session) tryOthersStalls(ctx context.Context, own []string) {
	topics, err := queryValue[[]string](ctx, s.Relay, selectOthersStalls, own)
	if err != nil {
		return
	}
	for _, topic := range topics {
		if offered, _ := s.offerOldest(ctx, topic, 0); offered != nil && offered.stallsTopic() {
			s.stall(ctx, topic, offered.failure)
		}
	}
}

// probe ends the topic's stall if the broker gives one of its events an answer.
func (s *session) probe(ctx context.Context, topic string, at *stall) bool {
	offered, err := s.offerOldest(ctx, topic, at.offered)
	if offered != nil {
		at.offered = offered.id
	}
	if err != nil || offered != nil && offered.stallsTopic() {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// That other relays have emptied the topic's backlog says nothing for this one.
	if offered == nil && s.benched && time.Since(at.since) < benchLeases*s.lease {
		return false
	}
	delete(s.stalled, topic)
	s.recovered = true
	s.log.InfoContext(ctx, "a topic takes events again", "topic", topic)
	return true
}

// offerOldest publishes and settles one event of the topic. It returns nil if there is none to send.
func (s *session) offerOldest(ctx context.Context, topic string, last int64) (*row, error) {
	id, err := queryValue[int64](ctx, s.Relay, selectOldestOfTopic, topic, last)
	if err != nil || id == 0 {
		return nil, err
	}
	rows, err := s.read(ctx, []int64{id})
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	s.publish(ctx, rows)
	return rows[0], s.settle(ctx, rows)
}
