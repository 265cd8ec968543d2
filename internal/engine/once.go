package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/metrics"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/offsets"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/retry"
)

// This file runs a synchronous request. It has no retries and no reviews, since its caller waits for the answer.

// A request is turned away with one of these, or with [store.ErrInProgress].
var (
	ErrKeyReused = errors.New("the key was already used for a request with other content")
	ErrReplyGone = errors.New("the request with this key was handled, and its reply is no longer kept")
	ErrCancelled = errors.New("the request with this key was cancelled before it came")
	ErrInDoubt   = errors.New("a node of the database lost commits, so it is not known whether the request with this key was handled")
)

// Once is a consumer of synchronous requests.
type Once struct {
	pool    *pgxpool.Pool
	name    string
	cfg     Config
	log     *slog.Logger
	metrics *metrics.Set
}

// NewOnce returns the consumer of this name.
func NewOnce(pool *pgxpool.Pool, name string, cfg Config) (*Once, error) {
	if err := cmp.Or(Settings{Name: name}.Validate(), pg.Schema(cfg.Schema).Validate()); err != nil {
		return nil, err
	}
	return &Once{pool, name, cfg, cmp.Or(cfg.Logger, slog.Default()).With("consumer", name), metrics.In(cfg.Metrics)}, nil
}

// Restored repairs the consumer. It has no topics, and no unfinished entries.
func (o *Once) Restored(ctx context.Context, r offsets.Restore) (offsets.Restored, error) {
	s := &store.Store{Pool: o.pool, Schema: pg.Schema(o.cfg.Schema), Consumer: o.name, Version: o.cfg.Version}
	return offsets.NewTracker(offsets.Consumer{Name: o.name}, s, nil, o.log, o.metrics).Restored(ctx, r)
}

// Reply is the answer to a request. Package onceward explains it.
type Reply struct {
	Body      []byte
	Rejection string
	Repeated  bool
}

// Replier handles a request in the transaction that stores its reply.
type Replier func(context.Context, pgx.Tx) (reply []byte, err error)

// Do runs handle for a key that is new, and else returns the reply that the key has.
func (o *Once) Do(ctx context.Context, key event.Key, content []byte, timeout time.Duration, handle Replier) (reply Reply, err error) {
	s := &store.Store{Pool: o.pool, Schema: pg.Schema(o.cfg.Schema), Consumer: o.name, Version: o.cfg.Version, Patience: timeout}
	d := &entry.Delivery{Arrival: entry.Arrival{Key: &key, RequestID: key.RequestID}, Digest: canon.Raw(content).Digest()}
	ctx, watchdog := newWatchdog(ctx)
	defer func() { err = pg.Heal(o.pool, watchdog.stop(err)) }()
	tx, err := s.ClaimOnce(ctx, d)
	if err != nil {
		return Reply{}, err
	}
	defer tx.Rollback(ctx)
	watchdog.allow(timeout)

	if until, doubted := tx.RequestInDoubt(key); doubted {
		return Reply{}, fmt.Errorf("%w; such requests are refused until %s, or until `onceward restored --requests %s --resubmits 0s`",
			ErrInDoubt, until.UTC().Format(time.RFC3339), o.name)
	}
	var refusal error
	disposition, e := tx.ReceiveOnce(d)
	switch {
	case e == nil:
		reply, err = o.first(ctx, tx, d, timeout, handle)
	case disposition == entry.IdentityConflict:
		refusal = ErrKeyReused
	case disposition == entry.InProgress:
		refusal = store.ErrInProgress
	case e.Outcome == entry.Cancelled:
		refusal = ErrCancelled
	case !e.HasRecord():
		refusal = ErrReplyGone
	default:
		var stored event.Record
		stored, err = tx.Original(ctx, e)
		reply = Reply{Body: stored.Value, Rejection: e.Reason, Repeated: true}
	}
	if err == nil {
		err = tx.Commit(ctx)
	}
	if err != nil {
		return Reply{}, err
	}
	o.metrics.Deliveries.WithLabelValues(o.name, string(disposition)).Inc()
	return reply, refusal
}

func (o *Once) first(ctx context.Context, tx *store.Tx, d *entry.Delivery, timeout time.Duration, handle Replier) (Reply, error) {
	if err := tx.Savepoint(ctx); err != nil {
		return Reply{}, err
	}
	var reply Reply
	h := lend(ctx, tx, "the handler", timeout, func(ctx context.Context, tx pgx.Tx) (err error) {
		reply.Body, err = handle(ctx, tx)
		return err
	}, func(stack string) { o.log.ErrorContext(ctx, "the handler panicked", "key", *d.Key, "stack", stack) })
	o.metrics.Calls(o.name, "", "handle").Count(1, h.took, h.err)
	rejected := retry.Classify(h.err).Rejected
	switch {
	case h.err != nil && (!rejected || !h.usable || !tx.Undo(ctx)):
		return Reply{}, h.err
	case len(reply.Body) > MaxPayloadBytes:
		return Reply{}, fmt.Errorf("the reply is %d bytes, past the limit of %d, so its writes were undone", len(reply.Body), MaxPayloadBytes)
	case rejected:
		reply.Rejection = entry.Text(cmp.Or(h.err.Error(), "no reason given"))
	}
	tx.RecordReply(d, reply.Body, reply.Rejection)
	return reply, nil
}
