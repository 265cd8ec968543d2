package inbox_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// oneLog is a partition whose client, like a real one, does not notice when it is replaced.
type oneLog struct {
	inbox.Source
	partition atomic.Pointer[inbox.Partition]
	records   chan []event.Record
	answers   chan error
	// ending holds the context of the latest subscription.
	ending atomic.Pointer[context.Context]
}

func (l *oneLog) Partitions(context.Context, string, []string) ([]inbox.Partition, error) {
	return []inbox.Partition{*l.partition.Load()}, nil
}

func (l *oneLog) Fetch(context.Context, string, event.Position) ([]event.Record, int64, error) {
	return nil, 0, errors.ErrUnsupported
}

func (l *oneLog) Subscribe(ctx context.Context, _ inbox.Subscription, deliver func([]event.Record) error) (err error) {
	l.ending.Store(&ctx)
	for err == nil {
		select {
		case <-ctx.Done():
			return nil
		case records := <-l.records:
			err = deliver(records)
			l.answers <- err
		}
	}
	return err
}

func newLog(end int64) *oneLog {
	log := &oneLog{records: make(chan []event.Record, 1), answers: make(chan error, 1)}
	log.partition.Store(&inbox.Partition{Topic: "t", TopicID: "old", End: end, Head: end})
	return log
}

// atOffsets turns `A|1` or `key:A|1` into records that follow one another.
func atOffsets(first int64, specs ...string) (records []event.Record) {
	for i, spec := range specs {
		key, rest, keyed := strings.Cut(spec, ":")
		r := rec(spec)
		if keyed && !strings.Contains(key, "|") {
			r = rec(rest)
			r.Key = []byte(key)
		}
		r.Topic, r.Time, r.Position = "t", time.Now(), &event.Position{Offset: first + int64(i)}
		records = append(records, r)
	}
	return records
}

func (l *oneLog) offer(request string, offset int64) { l.records <- atOffsets(offset, request+"|1") }

func (l *oneLog) sendAll(t *testing.T, first int64, specs ...string) {
	t.Helper()
	l.records <- atOffsets(first, specs...)
	Must(t, Receive(t, l.answers))
}

func withTopic(c *inbox.Consumer) { c.Topics = []string{"t"} }

// follow runs the consumer on a log that is long enough for any test.
func (r *rig) follow() (*oneLog, *Running) {
	log := newLog(1000)
	return log, Go(r.t, func(ctx context.Context) error { return r.inbox.Run(ctx, log) })
}

func (r *rig) position() int { return r.Int("SELECT next_offset FROM onceward.positions") }

func (l *oneLog) send(t *testing.T, request string, offset int64) error {
	l.offer(request, offset)
	return Receive(t, l.answers)
}

// followLog returns a running consumer that has read two records of three.
func followLog(t *testing.T, hook func(context.Context, pgx.Tx, inbox.Work) error) (*rig, *oneLog, *Running) {
	r := newRig(t, withTopic)
	r.hook = hook
	log := newLog(3)
	running := Go(t, func(ctx context.Context) error { return r.inbox.Run(ctx, log) })
	Must(t, log.send(t, "A", 0))
	Must(t, log.send(t, "B", 1))
	return r, log, running
}

func TestANewLogThatAnotherReplicaNoticedFirstIsNoGap(t *testing.T) {
	t.Parallel()
	for name, topicID := range map[string]string{"made again": "new", "truncated": "old"} {
		t.Run(name, func(t *testing.T) {
			r, log, running := followLog(t, obey)
			log.partition.Store(&inbox.Partition{Topic: "t", TopicID: topicID, End: 1, Head: 1})
			other := r.consumer
			other.RecoveryOnly = true
			_, err := r.open(r.Pool, other).Drain(t.Context(), log)
			Must(t, err)
			// If its own check came first, it has already subscribed again.
			if err := log.send(t, "C", 0); err != nil {
				Fails(t, err, "made again")
				Must(t, log.send(t, "C", 0))
			}
			Must(t, running.Stop())
			Equal(t, r.Count("effects"), 3)
			Equal(t, r.Count("onceward.reviews WHERE kind = 'gap'"), 1)
		})
	}
}

func TestANewLogThatIsNoticedDuringABatchIsNoGap(t *testing.T) {
	t.Parallel()
	inside, release := make(chan struct{}), make(chan struct{})
	_, log, running := followLog(t, func(_ context.Context, _ pgx.Tx, w inbox.Work) error {
		if w.Key.RequestID == "slow" {
			close(inside)
			<-release
		}
		return nil
	})
	log.offer("slow", 2)
	Receive(t, inside)
	log.partition.Store(&inbox.Partition{Topic: "t", TopicID: "new", End: 1, Head: 1})
	Receive(t, (*log.ending.Load()).Done())
	close(release)
	Fails(t, Receive(t, log.answers), "made again")
	Must(t, log.send(t, "C", 0))
	Must(t, running.Stop())
}
