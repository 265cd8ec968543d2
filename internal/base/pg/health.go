package pg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"weak"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/loop"
)

// This file has how a process learns that a shard is down, and that it is back. Nothing is probed while all goes well.

const (
	// The shards are probed when statements have taken this long, and one that is down is probed this often.
	probeEvery = time.Second
	// Statements that go on for long bring ever fewer.
	longestBetweenProbes = 8 * time.Second
	// A shard has this long to answer.
	probePatience = 2 * time.Second
	// What was found this long ago is checked before it is used.
	staleAfter   = 5 * time.Second
	probesAtOnce = 8

	limitProbe = `SET LOCAL statement_timeout = '2s';`
	probeShard = `
		SELECT FROM onceward.entries LIMIT 0; SELECT FROM onceward.reviews LIMIT 0; SELECT FROM onceward.heads LIMIT 0;
		SELECT FROM onceward.deliveries LIMIT 0; SELECT FROM onceward.history LIMIT 0; SELECT FROM onceward.tallies LIMIT 0;
		SELECT FROM onceward.watermarks LIMIT 0;`
)

// ErrShardDown matches every [DownError].
var ErrShardDown = errors.New("a shard is down")

// DownError reports that a shard does not answer, although the main schema does. It does not wrap its
// cause, whose SQLSTATE could pass for a refusal of the work.
type DownError struct {
	Shard  Shard
	cause  error
	health *Health
}

func (e *DownError) Error() string {
	return fmt.Sprintf("shard %d (schema %s) is down: %v", e.Shard.Number, e.Shard.Schema(), e.cause)
}

// Is matches [ErrShardDown].
func (*DownError) Is(target error) bool { return target == ErrShardDown }

// Await reports whether the shard came back before ctx ended.
func (e *DownError) Await(ctx context.Context) bool {
	for loop.Sleep(ctx, probeEvery/5) {
		if e.health.Known(ctx, e.Shard) == nil {
			return ctx.Err() == nil
		}
	}
	return false
}

// IsDown reports an error that is a [DownError].
func IsDown(err error) bool { return errors.Is(err, ErrShardDown) }

// UnlessDown drops an error that is a [DownError].
func UnlessDown(err error) error {
	if IsDown(err) {
		return nil
	}
	return err
}

// Health is what a process knows of a ledger's shards. That of a ledger with one shard is nil, and finds none down.
type Health struct {
	shards Shards
	config *pgxpool.Config

	mu     sync.Mutex
	states []shardState
	// The probes have connections of their own, since a silent shard may hold all of the pool's. The last to end closes them.
	probes  *pgxpool.Pool
	running int
}

// shardState is what the latest probe found.
type shardState struct {
	down         error
	began, ended time.Time
	// probing is closed when the probe that is under way ends. It is nil if there is none.
	probing chan struct{}
}

// isDue reports a shard that is down, and is to be probed again.
func (s shardState) isDue() bool { return s.down != nil && time.Since(s.ended) > probeEvery }

// healths has the *Health of each [ledgerAt].
var healths sync.Map

// Health returns that of these shards, which must be all of the ledger's in this pool.
// Code that has only a caller's transaction has no pool to probe with.
func (all Shards) Health(pool *pgxpool.Pool) *Health {
	if !all.Sharded() || pool == nil {
		return nil
	}
	at := ledgerAt{weak.Make(pool), all[0].main.Name()}
	h, known := healths.Load(at)
	if !known {
		config := pool.Config()
		config.MaxConns, config.MinConns, config.MinIdleConns, config.ConnConfig.ConnectTimeout = probesAtOnce, 0, 0, probePatience
		h, _ = healths.LoadOrStore(at, &Health{shards: all, config: config, states: make([]shardState, len(all))})
		runtime.AddCleanup(pool, func(at ledgerAt) { healths.Delete(at) }, at)
	}
	return h.(*Health)
}

// Reach runs statements that need some shards. If one of those is down, or goes down meanwhile, it soon fails with a [DownError].
// They must return the server's error as it is.
func (h *Health) Reach(ctx context.Context, need Shards, statements func(context.Context) error) error {
	if h == nil || len(need) == 0 {
		return statements(ctx)
	}
	if err := h.Known(ctx, need...); err != nil {
		return err
	}
	watched, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer time.AfterFunc(probeEvery, func() {
		for rest := probeEvery; watched.Err() == nil; rest = min(2*rest, longestBetweenProbes) {
			if err := h.probed(watched, time.Now().Add(-probeEvery), need); err != nil {
				stop(err)
			}
			loop.Sleep(watched, rest)
		}
	}).Stop()
	began := time.Now()
	err := statements(watched)
	switch code := Code(err); {
	case err == nil, ctx.Err() != nil:
		return err
	case watched.Err() != nil:
		return context.Cause(watched)
	case errors.Is(err, context.DeadlineExceeded):
		// The statements' own deadline came before the probe's answer.
		return cmp.Or(h.probed(ctx, began, need), err)
	case code == "", IsRace(err), strings.HasPrefix(code, "22"), strings.HasPrefix(code, "23"):
		// The main schema's server did not raise it, or it is about the data.
		return err
	}
	if down := h.probed(ctx, time.Now(), need); down != nil {
		return down
	}
	return err
}

// Known returns the [DownError] of the first of the shards that was found down, or nil. It has such a shard probed again, in the background.
func (h *Health) Known(ctx context.Context, need ...Shard) error {
	for i := 0; h != nil && i < len(need); i++ {
		state := h.state(need[i], shardState.isDue)
		if state.down != nil && state.probing == nil && time.Since(state.ended) > staleAfter {
			state.down = h.await(ctx, state.ended, need[i])
		}
		if state.down != nil {
			return state.down
		}
	}
	return nil
}

// Down returns the shards that are down. Unless it has found that out lately, it asks them all now.
// If ctx ends first, it returns what is known, and the probes go on.
func (all Shards) Down(ctx context.Context, pool *pgxpool.Pool) (down []*DownError) {
	h := all.Health(pool)
	// One statement on the pool is enough while all is well.
	if h == nil || h.Reach(ctx, all, func(ctx context.Context) error {
		_, err := pool.Exec(ctx, strings.Join(Column(all, func(s *Shard) string { return s.SQL(probeShard) }), ""))
		return err
	}) == nil {
		return nil
	}
	now := time.Now()
	for _, shard := range h.shards {
		h.state(shard, func(s shardState) bool { return s.down == nil })
	}
	for _, shard := range h.shards {
		err := h.Known(ctx, shard)
		if err == nil {
			err = h.await(ctx, now, shard)
		}
		if e, ok := errors.AsType[*DownError](err); ok {
			down = append(down, e)
		}
	}
	return down
}

// probed is [Health.Known] by probes that began after since. It has the other shards probed too, since a node holds several.
func (h *Health) probed(ctx context.Context, since time.Time, need Shards) error {
	for _, shard := range slices.Concat(need, h.shards) {
		h.state(shard, func(s shardState) bool { return s.began.Before(since) })
	}
	for _, shard := range need {
		if err := h.await(ctx, since, shard); err != nil {
			return err
		}
	}
	return nil
}

// await returns what a probe found that began after since. If ctx ends first, it returns what was found last.
func (h *Health) await(ctx context.Context, since time.Time, shard Shard) error {
	tooOld := func(s shardState) bool { return s.began.Before(since) }
	for {
		state := h.state(shard, tooOld)
		if !tooOld(state) {
			return state.down
		}
		if state.probing == nil {
			continue
		}
		select {
		case <-state.probing:
		case <-ctx.Done():
			return state.down
		}
	}
}

// state returns a shard's as it was. It then begins a probe if one is wanted, and none is under way.
func (h *Health) state(shard Shard, wantsProbe func(shardState) bool) shardState {
	h.mu.Lock()
	defer h.mu.Unlock()
	state := h.states[shard.Number]
	if state.probing != nil || !wantsProbe(state) {
		return state
	}
	if h.running == 0 {
		h.probes, _ = pgxpool.NewWithConfig(context.Background(), h.config) // It fails only for a size below one.
	}
	h.running++
	h.states[shard.Number].probing = make(chan struct{})
	go h.probe(h.probes, shard)
	return state
}

func (h *Health) probe(pool *pgxpool.Pool, shard Shard) {
	found := shardState{began: time.Now()}
	if cause := whyDown(pool, shard); cause != nil {
		found.down = &DownError{shard, cause, h}
	}
	found.ended = time.Now()
	h.mu.Lock()
	close(h.states[shard.Number].probing)
	h.states[shard.Number] = found
	h.running--
	last := h.running == 0
	h.mu.Unlock()
	if last {
		pool.Close()
	}
}

// whyDown returns nil for a shard that answers. It also does if the whole database does not, which is no shard's fault.
func whyDown(pool *pgxpool.Pool, shard Shard) error {
	conn, err := pool.Acquire(context.Background())
	if err != nil {
		return nil
	}
	defer conn.Release()
	ask := func(statements string) error {
		// The server's own timeout comes first, and keeps the connection.
		ctx, cancel := context.WithTimeout(context.Background(), probePatience+probeEvery/2)
		defer cancel()
		return conn.Conn().PgConn().Exec(ctx, statements).Close()
	}
	if ask(`SELECT`) != nil {
		return nil
	}
	err = ask(limitProbe + shard.SQL(probeShard))
	switch pgErr, answered := errors.AsType[*pgconn.PgError](err); {
	case pgconn.Timeout(err), IsCancelled(err):
		return fmt.Errorf("it did not answer within %v", probePatience)
	case answered && pgErr.SeverityUnlocalized == "ERROR" && pgErr.Code != "42501": // A role need not be allowed to read every table.
		return err
	}
	return nil
}

// Up returns those of the shards that were not found down. It never waits.
func (h *Health) Up(shards Shards) Shards {
	if h == nil {
		return shards
	}
	return slices.DeleteFunc(slices.Clone(shards), func(shard Shard) bool { return h.state(shard, shardState.isDue).down != nil })
}

// Has reports whether the shard is among these.
func (all Shards) Has(shard Shard) bool {
	return slices.ContainsFunc(all, func(s Shard) bool { return s.Number == shard.Number })
}

// NamedIn adds to named the shards whose tables the batch names. It finds none in a ledger that has only one.
func (all Shards) NamedIn(batch *pgx.Batch, named Shards) Shards {
	if !all.Sharded() {
		return named
	}
	prefix := `"` + all[0].main.Name() + `_s`
	for _, q := range batch.QueuedQueries {
		for _, rest, found := strings.Cut(q.SQL, prefix); found; _, rest, found = strings.Cut(rest, prefix) {
			number, _, _ := strings.Cut(rest, `"`)
			if n, err := strconv.Atoi(number); err == nil && n < len(all) && !named.Has(all[n]) {
				named = append(named, all[n])
			}
		}
	}
	return named
}
