package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/published"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/ledger"
)

// Stage says what a [TraceStep] tells of.
type Stage string

// These stages are the producer's.
const (
	// StageEnqueued is an event that came to the outbox. A delayed event comes anew when it is due.
	StageEnqueued Stage = "enqueued"
	// StageUnsent is an event that waits for a relay.
	StageUnsent Stage = "unsent"
	// StageDelayed is an event that waits for its time.
	StageDelayed Stage = "delayed"
	// StageRefused is an event that the broker would not take.
	StageRefused Stage = "refused"
	// StageDiscarded is an event that a person gave up.
	StageDiscarded Stage = "discarded"
	// StagePublished is an event that Kafka acknowledged, at the step's Position.
	StagePublished Stage = "published"
	// StageRepublished is a copy that [Republish] put in the outbox.
	StageRepublished Stage = "republished"
)

// These stages are a consumer's.
const (
	// StageDelivered has the delivery's disposition as its status.
	StageDelivered Stage = "delivered"
	// StageEntry has the entry's outcome as its status, or else its state.
	StageEntry Stage = "entry"
	// StageReview has the review's kind as its status.
	StageReview Stage = "review"
	// StageCancel is a cancel of a key, whether or not that has an entry.
	StageCancel Stage = "cancel"
	// StageSignal is a signal for a key, whether or not that has an entry.
	StageSignal Stage = "signal"
	// StageUnseen is a published event of which a consumer of its topic shows nothing. It may be on
	// its way, ignored, pruned or lost; [Check.Outbox] tells which.
	StageUnseen Stage = "unseen"
)

// TraceStep is one thing that happened to a request.
type TraceStep struct {
	// At is by the clock of the database that has the step. It is zero for [StageUnseen].
	At    time.Time
	Stage Stage
	// Consumer is empty for a step of the producer's.
	Consumer string
	Status   string
	// Key is nil where not all of it is known.
	Key            *event.Key
	EventID, Topic string
	Position       *event.Position
	Detail         string
}

// Traced is one request's way from enqueue to each consumer's outcome.
type Traced struct {
	// Steps has the producer's, and then each consumer's. Within each of those they are oldest first.
	Steps []TraceStep
	// Unchecked says what the trace may lack.
	Unchecked []string
}

// Tracing says where [Trace] looks. It works at its zero value.
type Tracing struct {
	// Outbox is the producer's database. The default is the consumers' own.
	Outbox Database
	// MaxDiscards, unless 0, is the most discarded events to look through, newest first.
	// No index has their requests, so by default all are read.
	MaxDiscards int
}

// Trace reads what the producer's outbox and published log, and every consumer in own, hold of a request.
// It needs no broker and no handler, shows no payload, and changes nothing.
func Trace(ctx context.Context, own Database, requestID string, t Tracing) (traced Traced, err error) {
	if t.MaxDiscards < 0 {
		return traced, mistake(fmt.Sprintf("MaxDiscards (%d) cannot be negative", t.MaxDiscards))
	}
	outbox := t.Outbox
	if outbox.Pool == nil {
		outbox = Database{own.Pool, cmp.Or(outbox.Schema, own.Schema)}
	}
	if err := (event.Key{RequestID: requestID, Operation: "any"}).Validate(); err != nil {
		return traced, mistake(err.Error())
	}
	if own.Pool == nil {
		return traced, errors.New("a trace needs a pool")
	}
	coverage, err := outbox.log().Coverage(ctx)
	if err != nil {
		return traced, err
	}
	if lacks := coverage.Lacks(time.Time{}); lacks != "" {
		traced.Unchecked = append(traced.Unchecked, lacks)
	}
	happenings, err := outbox.log().Happenings(ctx, requestID, t.MaxDiscards)
	if err != nil {
		return traced, err
	}
	for _, h := range happenings {
		traced.Steps = append(traced.Steps, producerStep(requestID, h))
	}
	books := ledger.Open(own.Pool, ledger.Config{Schema: own.Schema})
	// A consumer that only a shard which is down knows has nothing in the shards that are read below.
	names, err := books.Consumers(ctx)
	if pg.UnlessDown(err) != nil || err != nil && len(names) == 0 {
		return Traced{}, err
	}
	for _, name := range names {
		steps, err := consumerSteps(ctx, books, name, requestID, traced.noteDown)
		if err != nil {
			return Traced{}, err
		}
		reads, err := engine.TopicsByLedger(ctx, own.Pool, own.Schema, name)
		if err != nil {
			return Traced{}, err
		}
		horizon, err := books.Horizon(ctx, name)
		if err != nil {
			return Traced{}, err
		}
		if hides(horizon, time.Time{}) {
			traced.Unchecked = append(traced.Unchecked, "consumer "+name+"'s entries "+forgottenBefore(horizon))
		}
		traced.Steps = slices.Concat(traced.Steps, steps, unseen(name, reads, traced.Steps[:len(happenings)], steps))
	}
	if t.MaxDiscards == 0 {
		return traced, nil
	}
	more, err := outbox.log().HasMoreDiscards(ctx, t.MaxDiscards)
	if more {
		traced.Unchecked = append(traced.Unchecked, fmt.Sprintf("events that were discarded before the latest %d", t.MaxDiscards))
	}
	return traced, err
}

// noteDown says that a shard's reviews are left out. The first shard has those of invalid records, whatever their request.
func (t *Traced) noteDown(down *pg.DownError) {
	if lacks := fmt.Sprintf("the reviews in shard %d, which is down", down.Shard.Number); !slices.Contains(t.Unchecked, lacks) {
		t.Unchecked = append(t.Unchecked, lacks)
	}
}

func producerStep(requestID string, h published.Happening) TraceStep {
	s := TraceStep{At: h.At, Stage: Stage(h.Kind), EventID: h.EventID, Topic: h.Topic, Position: h.Position}
	if h.Revision != nil && h.Operation != "" {
		s.Key = &event.Key{RequestID: requestID, Revision: *h.Revision, Operation: h.Operation}
	}
	facts := []string{h.Reason, decision(h.By, h.Note)}
	if s.Stage == StageDelayed {
		facts = append(facts, "until "+h.NotBefore.UTC().Format(time.RFC3339))
	}
	if h.Erased && s.Stage == StagePublished {
		facts = append(facts, "its content was erased")
	}
	s.Detail = sentence(facts...)
	return s
}

func decision(by, note string) string {
	if by == "" {
		return ""
	}
	return strings.TrimSuffix("by "+by+": "+note, ": ")
}

func sentence(facts ...string) string {
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), "; ")
}

func consumerSteps(ctx context.Context, books *ledger.Ledger, name, requestID string, noteDown func(*pg.DownError)) (steps []TraceStep, _ error) {
	for d, err := range books.Deliveries(ctx, ledger.DeliveryFilter{Consumer: name, RequestID: requestID}) {
		if err != nil {
			return nil, err
		}
		steps = append(steps, TraceStep{d.ReceivedAt, StageDelivered, name, string(d.Disposition), d.Key, d.EventID, d.Topic, d.Position, ""})
	}
	for r, err := range books.Reviews(ctx, ledger.ReviewFilter{Consumer: name, RequestID: requestID, IncludeClosed: true}) {
		if down, ok := errors.AsType[*pg.DownError](err); ok {
			noteDown(down)
			continue
		} else if err != nil {
			return nil, err
		}
		standing := fmt.Sprintf("review %d is open", r.ID)
		if r.Resolution != "" {
			standing = fmt.Sprintf("review %d was closed with %s", r.ID, r.Resolution)
		}
		steps = append(steps, TraceStep{
			r.OpenedAt, StageReview, name, string(r.Kind), r.Key, r.EventID, r.Topic, r.Position, sentence(standing, decision(r.DecidedBy, r.Note), r.Reason),
		})
	}
	notices, err := books.Notices(ctx, name, requestID)
	if err != nil {
		return nil, err
	}
	for _, n := range notices {
		if n.Early {
			n.Reason = sentence(n.Reason, "it came before its key was delivered")
		}
		steps = append(steps, TraceStep{At: n.At, Stage: Stage(n.Kind), Consumer: name, Key: &n.Key, Detail: n.Reason})
	}
	for e, err := range books.Entries(ctx, ledger.EntryFilter{Consumer: name, RequestID: requestID}) {
		if err != nil {
			return nil, err
		}
		steps = append(steps, TraceStep{
			At: e.UpdatedAt, Stage: StageEntry, Consumer: name, Status: cmp.Or(string(e.Outcome), string(e.State)),
			Key: &e.Key, EventID: e.EventID, Detail: sentence(e.Destination, e.Reason),
		})
	}
	// An entry's row is written before its audit row, though the delivery came first.
	delivered := map[event.Key]time.Time{}
	for i := range steps {
		switch s := &steps[i]; {
		case s.Stage == StageDelivered && s.Key != nil && delivered[*s.Key].IsZero():
			delivered[*s.Key] = s.At
		case s.Stage == StageEntry && s.At.Before(delivered[*s.Key]):
			s.At = delivered[*s.Key]
		}
	}
	slices.SortStableFunc(steps, func(a, b TraceStep) int { return a.At.Compare(b.At) })
	return steps, nil
}

// unseen returns a step for each event that was published to one of a consumer's topics, and is in none of its steps.
func unseen(name string, reads func(topic string) bool, sent, own []TraceStep) (steps []TraceStep) {
	seen := map[string]bool{}
	for _, s := range own {
		seen[s.EventID] = true
	}
	for _, s := range sent {
		if s.Stage == StagePublished && !seen[s.EventID] && reads(s.Topic) {
			seen[s.EventID] = true
			steps = append(steps, TraceStep{
				Stage: StageUnseen, Consumer: name, Key: s.Key, EventID: s.EventID, Topic: s.Topic, Position: s.Position,
				Detail: "no delivery is on record under this request; `verify --from-outbox` says whether it is lost",
			})
		}
	}
	return steps
}
