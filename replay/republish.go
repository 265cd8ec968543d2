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
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/published"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/ledger"
)

// Republishing says which published events to send again. Topic and By are required.
type Republishing struct {
	// Outbox is the producer's database. The default is the consumers' own.
	Outbox Database
	Topic  string
	// Since and Until bound when an event was first published. Until is not included.
	Since, Until time.Time
	// RequestID, if set, leaves other requests' events out.
	RequestID string
	// MissingFor, if set, keeps only the events that never arrived at this consumer.
	MissingFor string
	// OutOfOrder also sends the events that would land on top of newer work.
	OutOfOrder bool
	// PassedOver also sends the events from before a consumer began, whose work other software may have done.
	PassedOver bool
	// DryRun changes nothing.
	DryRun   bool
	By, Note string
}

// RepublishedEvent is one event that was chosen, or that had to go with one.
type RepublishedEvent struct {
	RequestID, EventID string
	// PublishedAt is zero for an event that had yet to leave the outbox.
	PublishedAt time.Time
	Action      RepublishAction
	// Reason says why it is not sent, why it goes with the others, or what the order accepted for it.
	Reason string
}

// RepublishAction is what is done with an event.
type RepublishAction string

const (
	// RepublishQueued is an event that is in the outbox again, for a relay to send.
	RepublishQueued RepublishAction = "queued"
	// RepublishHeld is an event that is sent only with [Republishing.OutOfOrder] or [Republishing.PassedOver].
	RepublishHeld RepublishAction = "held"
	// RepublishErased is an event that is never sent again.
	RepublishErased RepublishAction = "erased"
)

// Republished is what was done, or what a dry run would do.
type Republished struct {
	// ID is that of the record of who and why. It is 0 if nothing was queued.
	ID int64
	// Events are in the order in which they were first published, and are sent again.
	Events []RepublishedEvent
	// Warnings say what could not be checked.
	Warnings []string
}

// Republish puts events of the published log back in the outbox, in order, and with their ids, times,
// record keys and headers. A consumer that has one takes it for a duplicate.
//
// It first finds what each of the inboxes would do with them, and holds back what would be harmful.
// On a compacted topic, an event goes only together with the later ones of its record key. So it does
// if a consumer's revision is [inbox.FromOffset] or [inbox.FromRecordTime], for which every copy is new work.
// own is the inboxes' database. A mistake in r fails with [ErrBadRange]. Memory follows the number of events chosen.
func Republish(ctx context.Context, own Database, inboxes []*inbox.Inbox, source inbox.Source, r Republishing) (Republished, error) {
	if r.Outbox.Pool == nil {
		r.Outbox = Database{own.Pool, cmp.Or(r.Outbox.Schema, own.Schema)}
	}
	if err := r.validate(); err != nil {
		return Republished{}, err
	}
	p := &republication{Republishing: r, own: own, log: r.Outbox.log()}
	err := p.survey(ctx, inboxes, source)
	for _, step := range []func(context.Context) error{p.choose, p.addLater, p.markErased, p.addUnlogged} {
		if err == nil {
			err = step(ctx)
		}
	}
	if err != nil {
		return Republished{}, err
	}
	done, send := p.decide()
	if r.DryRun || len(send.Refs) == 0 {
		return done, nil
	}
	id, newer, err := p.log.Copy(ctx, published.Order{
		Topic: r.Topic, Since: r.Since, Until: r.Until, RequestID: r.RequestID, MissingFor: r.MissingFor,
		OutOfOrder: r.OutOfOrder, PassedOver: r.PassedOver, By: r.By, Note: r.Note,
	}, send)
	if err != nil {
		return Republished{}, err
	}
	done.ID = id
	for _, ref := range newer {
		done.Events = append(done.Events, RepublishedEvent{ref.RequestID, ref.EventID, ref.At, RepublishQueued, followsReason})
	}
	return done, nil
}

// mistake is an [ErrBadRange] that is told in its own words.
type mistake string

func (m mistake) Error() string { return string(m) }

func (mistake) Is(target error) bool { return target == ErrBadRange }

func (r Republishing) validate() error {
	err := event.ValidateTopic(r.Topic)
	if err == nil && r.RequestID != "" {
		err = event.Key{RequestID: r.RequestID, Operation: "any"}.Validate()
	}
	switch {
	case err != nil:
		return mistake(err.Error())
	case !r.Until.IsZero() && !r.Since.Before(r.Until):
		return badRange("it ends before it begins")
	case strings.TrimSpace(r.By) == "":
		return errors.New("republishing needs a name, for the record")
	case r.Outbox.Pool == nil:
		return errors.New("republishing needs a pool")
	}
	return nil
}

// republication is one call of [Republish].
type republication struct {
	Republishing
	own      Database
	log      published.Log
	coverage published.Coverage
	// readers are the consumers of the topic, and missingFor is the place of the named one among them, or -1.
	readers    []*tracker
	missingFor int
	newestWins bool
	warnings   []string
	// candidates are the chosen events and the later ones that bear on them, in order.
	candidates []*candidate
}

type candidate struct {
	published.Ref
	chosen bool
	// at has its fate at each of the readers.
	at []tracked
}

func (p *republication) warn(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

// survey learns how complete the log is, who reads the topic, and whether its newest record wins.
func (p *republication) survey(ctx context.Context, inboxes []*inbox.Inbox, source inbox.Source) (err error) {
	if p.coverage, err = p.log.Coverage(ctx); err != nil {
		return err
	}
	if !p.coverage.Begun {
		return mistake("no published event is kept, since no relay has run with keep_published in this database and schema")
	}
	if lacks := p.coverage.Lacks(p.Since); lacks != "" {
		p.warn("the log may lack %s", lacks)
	}
	var names []string
	for _, in := range inboxes {
		c := consumerOf(in, source)
		settings := c.engine.Settings()
		if !settings.Selection().Has(p.Topic) {
			continue
		}
		if source == nil {
			return mistake(fmt.Sprintf("consumer %s reads topic %s, and its place there cannot be seen without the brokers", settings.Name, p.Topic))
		}
		t, err := newTracker(ctx, c, p.log, p.Since, p.coverage.Now, nil)
		if err != nil {
			return err
		}
		p.readers, names = append(p.readers, t), append(names, settings.Name)
	}
	p.missingFor = slices.Index(names, p.MissingFor)
	if p.MissingFor != "" && p.missingFor < 0 {
		return mistake(fmt.Sprintf("no consumer named %q reads topic %s in this program", p.MissingFor, p.Topic))
	}
	for i, reader := range p.readers {
		if reader.engine.NewestWins() {
			p.newestWins = true
			p.warn("consumer %s takes its revision from %s, so it runs each event that is sent, even one that it has had", names[i], reader.engine.Settings().Identity.Revision)
		}
	}
	if !p.newestWins {
		p.askCompaction(ctx, source)
	}
	return p.warnOfOtherReaders(ctx, names)
}

// askCompaction takes a topic for compacted unless it is known not to be, since a repeat does no harm.
func (p *republication) askCompaction(ctx context.Context, source inbox.Source) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := errors.New("no broker can be asked")
	if reporter, ok := source.(inbox.CompactionReporter); ok {
		p.newestWins, err = reporter.Compacted(ctx, p.Topic)
	}
	if err != nil {
		p.newestWins = true
		p.warn("topic %s is treated as compacted, since that is not known: %v", p.Topic, err)
	}
}

func (p *republication) warnOfOtherReaders(ctx context.Context, known []string) error {
	const risk = "an event may run there out of order, or although it is from before the consumer began"
	books := ledger.Open(p.own.Pool, ledger.Config{Schema: p.own.Schema})
	names, err := books.Consumers(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		reads, err := engine.TopicsByLedger(ctx, p.own.Pool, p.own.Schema, name)
		if err != nil {
			return err
		}
		if !slices.Contains(known, name) && reads(p.Topic) {
			p.warn("consumer %s reads the topic, and is not in this program, so it was not checked: %s", name, risk)
		}
	}
	if len(known) == 0 {
		p.warn("no consumer in this program reads the topic, so none was checked: %s", risk)
	}
	return nil
}
