package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/cdc"
	"github.com/onceward/onceward/internal/base/identity"
	"github.com/onceward/onceward/internal/base/metrics"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/engine/gate"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/ledger"
)

// Consumer is one consumer at work. An inbox.Inbox is this very type, so it must have no exported field.
type Consumer struct {
	settings Settings
	executor executor
	reader   *identity.Reader
	// changes is nil unless the records are change events. basis is 0 unless revisions come from a log.
	changes *cdc.Reader
	basis   entry.Basis
	form    *canon.Form
	store   *store.Store
	log     *slog.Logger
	metrics *metrics.Set
	// registerer gets the series that only some consumers have. It may be nil.
	registerer prometheus.Registerer
	// replaying says that the last batch was mostly duplicates.
	replaying atomic.Bool
	// hasSets says that the consumer has a set handler. pace is that of any transactional one.
	hasSets bool
	pace    paceMeter
	backlog backlog
	// blockedUntil is when the last entry that gave way to a lock here falls due.
	blockedMu    sync.Mutex
	blockedUntil time.Time
}

// executor gives a consumer's entries their effect.
type executor interface {
	// execute does the first of the jobs in the round, and any that must go with it. It returns how many.
	execute(ctx context.Context, r *round, jobs []*job) (int, error)
	// preview is execute as if all of the user's code succeeded. It calls none.
	preview(ctx context.Context, r *round, jobs []*job) (int, error)
	// followUp goes on with committed jobs that need a second transaction before their results are final.
	followUp(ctx context.Context, jobs []*job)
	// wake says that entries were stored. It does not block.
	wake()
	// run works on entries as they fall due, until ctx ends or it finds that commits were lost. It returns which.
	run(ctx context.Context) error
	// drain works until nothing is due, and returns how many attempts it made.
	drain(ctx context.Context) (int, error)
	// inspect looks up the effects of the first of the successes, and of as many more as suits it.
	// It returns how many. spared, unless empty, is why no destination is to be asked.
	inspect(ctx context.Context, successes []*store.Success, spared string) ([]Sighting, int, error)
}

// newConsumer returns a consumer that has yet to be given its executor. defaults are the handler's.
func newConsumer(pool *pgxpool.Pool, s Settings, defaults Material, cfg Config) (*Consumer, error) {
	if err := errors.Join(s.Validate(), pg.Schema(cfg.Schema).Validate()); err != nil {
		return nil, err
	}
	if pool == nil {
		return nil, needsPoolAndHandler(s)
	}
	s = s.withStateOperation()
	reader, err := s.reader()
	if err != nil {
		return nil, fmt.Errorf("consumer %s: %w", s.Name, err)
	}
	// This is not part of Validate, since a handler may supply the types.
	if !reader.ReadsOperation() && s.Identity.Func == nil && s.Operation == "" && len(s.Types) == 0 {
		return nil, fmt.Errorf("consumer %s: no event would have an operation: set one, list the types, or say in identity where it is", s.Name)
	}
	keyFields := reader.Fields()
	changes, _ := s.changeReader() // Validate has checked it.
	if changes != nil {
		keyFields = nil
	}
	form, err := s.Material.compile(defaults, keyFields)
	if err != nil {
		return nil, fmt.Errorf("consumer %s: the handler's %w", s.Name, err)
	}
	s.Topics = slices.Compact(slices.Sorted(slices.Values(s.Topics)))
	s.Group, s.BatchSize, s.Workers, s.Retry = cmp.Or(s.Group, s.Name), cmp.Or(s.BatchSize, 500), cmp.Or(s.Workers, 4), s.Retry.WithDefaults()
	keep, _ := canon.NewPicker(s.KeepFields) // Validate has checked them.
	log := cmp.Or(cfg.Logger, slog.Default()).With("consumer", s.Name)
	return &Consumer{
		settings: s, reader: reader, changes: changes, basis: s.basis(), form: form, metrics: metrics.In(cfg.Metrics), registerer: cfg.Metrics, log: log,
		store: &store.Store{
			Pool: pool, Schema: pg.Schema(cfg.Schema), Consumer: s.Name, Version: cfg.Version, HoldOnFailover: s.HoldOnFailover,
			SkipLate: s.LateRevisions != ApplyLate, PauseAfter: s.PauseOn.Escalations, PauseWindow: s.PauseOn.Within, Features: s.features(), Keep: keep,
			Warn: func(ctx context.Context, err error) {
				log.WarnContext(ctx, "a handler that waits for a lock or ends the process may not be found", "error", err)
			},
			DropPayloads: s.KeepPayloads == UnfinishedPayloads, WholeRecords: s.Lookup != nil || s.Decode != nil,
		},
	}, nil
}

// features returns what the settings use that the first release would get wrong.
func (s Settings) features() (used []entry.Feature) {
	for feature, uses := range map[entry.Feature]bool{
		entry.FeatureFinish:     s.Finish != nil,
		entry.FeatureSupersede:  s.Supersede,
		entry.FeatureFields:     len(s.KeepFields) > 0,
		entry.FeaturePayloads:   s.KeepPayloads == UnfinishedPayloads,
		entry.FeatureTombstones: s.Tombstones != "",
		entry.FeatureChanges:    s.Envelope == DebeziumCDC,
		entry.FeatureIdentity:   !s.Identity.isReleased(),
		entry.FeatureDecodeKey:  s.DecodeKey != nil,
		entry.FeaturePattern:    s.TopicPattern != "",
	} {
		if uses {
			used = append(used, feature)
		}
	}
	// Two processes that store them in one order cannot deadlock.
	slices.Sort(used)
	return used
}

// isReleased lists what the first release could read, so that any later kind of place is fenced too.
func (id Identity) isReleased() bool {
	return len(id.Headers) == 0 && !slices.ContainsFunc([]Locator{id.RequestID, id.Revision, id.Operation, id.Type}, func(at Locator) bool {
		kind, _, _ := strings.Cut(string(at), ":")
		return !slices.Contains([]string{"", "header", "field", "record_key", "event_id", "source_and_id", "type", "none"}, kind)
	})
}

func needsPoolAndHandler(s Settings) error {
	return fmt.Errorf("consumer %s needs a pool and a handler", s.Name)
}

// Settings returns the consumer's settings, with their defaults filled in.
func (c *Consumer) Settings() Settings { return c.settings }

// Ledger returns a reader of the ledger that the consumer writes.
func (c *Consumer) Ledger() *ledger.Ledger {
	return ledger.Open(c.store.Pool, ledger.Config{Schema: string(c.store.Schema)})
}

// Features returns those that the consumer's settings use.
func (c *Consumer) Features() []entry.Feature { return c.store.Features }

// Keep returns what picks the values that outlive a payload.
func (c *Consumer) Keep() canon.Picker { return c.store.Keep }

// Steps returns the names of an outside effect's steps. A transactional handler has none.
func (c *Consumer) Steps() []string {
	if x, outside := c.executor.(*Leased); outside {
		return pg.Column(x.plan.Steps, func(s *entry.Step) string { return s.Name })
	}
	return nil
}

// Gates returns what rations the calls of an outside effect's steps, which may share one.
func (c *Consumer) Gates() []*gate.Gate {
	return pg.Column(c.Steps(), func(name *string) *gate.Gate { return c.executor.(*Leased).code[*name].Gate })
}

// Log returns the consumer's logger.
func (c *Consumer) Log() *slog.Logger { return c.log }

// Deliver takes records that came from no subscription, and returns the results of those that are committed.
func (c *Consumer) Deliver(ctx context.Context, records []event.Record) ([]entry.Result, error) {
	jobs, err := c.jobsFor(ctx, records)
	if err != nil {
		return nil, err
	}
	return c.batchOf(deliveries{c}).run(ctx, jobs)
}

// Submit delivers a payload under a key of the caller's.
func (c *Consumer) Submit(ctx context.Context, key event.Key, payload []byte) (entry.Result, error) {
	if err := key.Validate(); err != nil {
		return entry.Result{}, err
	}
	d, err := c.read(ctx, event.Record{Value: payload, Headers: event.Headers{
		{Name: event.HeaderRequestID, Value: []byte(key.RequestID)},
		{Name: event.HeaderRevision, Value: strconv.AppendInt(nil, key.Revision, 10)},
		{Name: event.HeaderOperation, Value: []byte(key.Operation)},
	}}, &key)
	if err != nil {
		return entry.Result{}, err
	}
	// Fields of the key are not compared, so they must not say anything else.
	if err := c.reader.Agrees(d.Record, key); d.Key != nil && err != nil {
		d.Key, d.Invalid = nil, err
	}
	results, err := c.batchOf(deliveries{c}).run(ctx, []*job{jobFor(d)})
	if err != nil {
		return entry.Result{}, err
	}
	return results[0], nil
}

// Redrive delivers the records of invalid reviews under today's settings. In the same transaction
// it closes the review of each that is no longer invalid, with the verdict of the same index. One
// whose review is already closed changes nothing, and its result is zero.
func (c *Consumer) Redrive(ctx context.Context, records []event.Record, verdicts []store.Verdict) ([]entry.Result, error) {
	jobs, err := c.jobsFor(ctx, records)
	if err != nil {
		return nil, err
	}
	eachPlacing(jobs, markRedriven)
	kind := &redrives{deliveries: deliveries{c}, verdicts: map[*job]store.Verdict{}}
	for i, j := range jobs {
		kind.verdicts[j], j.delivery.NeverRan = verdicts[i], verdicts[i].NeverRan
	}
	return c.batchOf(kind).run(ctx, jobs)
}

// Preview says what delivering records would do. Package inbox explains it.
type Preview struct {
	batch  batch
	ledger *store.Preview
}

// Preview returns one that has been given nothing yet. Close it after use.
func (c *Consumer) Preview() *Preview {
	ledger := &store.Preview{Store: c.store}
	return &Preview{c.previewOf(previews{deliveries{c}, ledger}), ledger}
}

// Deliver returns the results that the records would have. New work has no destination.
func (p *Preview) Deliver(ctx context.Context, records ...event.Record) ([]entry.Result, error) {
	jobs, err := p.batch.jobsFor(ctx, records)
	if err != nil {
		return nil, err
	}
	return p.batch.run(ctx, jobs)
}

// PreviewRedrive is [Preview.Deliver] for the records of invalid reviews. A method would be one of package inbox too.
func PreviewRedrive(ctx context.Context, p *Preview, records []event.Record, neverRan bool) ([]entry.Result, error) {
	jobs, err := p.batch.jobsFor(ctx, records)
	if err != nil {
		return nil, err
	}
	eachPlacing(jobs, markRedriven)
	for _, j := range jobs {
		j.delivery.NeverRan = neverRan
	}
	return p.batch.run(ctx, jobs)
}

// Close frees what the preview remembers.
func (p *Preview) Close() { p.ledger.Close() }
