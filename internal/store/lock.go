package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

const (
	// A conflicting row is locked although WHERE false leaves it as it is. Only new heads come back.
	claimHeads = `
		INSERT INTO onceward.heads (consumer, request_id) SELECT $1, unnest($2::text[])
		ON CONFLICT ON CONSTRAINT one_head_per_request DO UPDATE SET consumer = excluded.consumer WHERE false
		RETURNING request_id`
	inLockOrder = ` ORDER BY request_id FOR UPDATE`
	// These are the names of some heads, sorted.
	givenRequests = `$2::text[]`
	linesOfKeys   = `ARRAY(SELECT DISTINCT e.line` + forEachKey + `(SELECT line` + entryOfK + `) e WHERE e.line IS NOT NULL AND ` + hasLines + ` ORDER BY 1)`
	// Only a line's name begins with a control character. Most consumers have none, and then no entry is read for its line.
	hasLines = `(SELECT request_id < ' ' FROM onceward.heads WHERE consumer = $1 ORDER BY request_id LIMIT 1)`

	selectPresent = `SELECT k.*` + forEachKey + `(SELECT` + entryOfK + `) e`
	selectNow     = `SELECT clock_timestamp(), ` + ownTransaction + `, ` + anyTemporaryLine + `,` + featuresAndHorizon
	// A sharded ledger has no lines. With no row written yet, the transaction may have no id on this node.
	selectNowInShards = `SELECT clock_timestamp(), pg_current_xact_id()::text, false,` + featuresAndHorizon
	drawDeliveryIDs   = `SELECT nextval('onceward.delivery_ids') FROM generate_series(1, $1::int)`
	selectIDs         = `SELECT ARRAY(` + drawDeliveryIDs + `), ` + rowsHidden
	selectErasures    = `
		SELECT request_id, max(erased_at) FROM onceward.erasures
		WHERE request_id = ANY ($2::text[]) AND` + bindsConsumer + `GROUP BY request_id`
)

// ErrNoLines refuses an order across requests, which may be in different shards.
var ErrNoLines = errors.New("order_by: record_key cannot be kept in a ledger that has several shards; order by request, or make the record key the request id")

// A later revision's request most likely has a head already. For so few deliveries, looking for their
// entries before that is known costs less than another round trip.
const fewDeliveries = 16

// lockMode says what to do about a head that another transaction holds.
type lockMode string

const waitForLocked, skipLocked lockMode = "", " SKIP LOCKED"

// lockHeads returns the statement that locks the named heads, in that order. It finds them one by one,
// since without statistics the planner may read all of the consumer's to save itself a sort.
func lockHeads(names string, mode lockMode) string {
	return `SELECT h.* FROM unnest(` + names + `) name, LATERAL (
		SELECT request_id, settles_at FROM onceward.heads WHERE consumer = $1 AND request_id = name FOR UPDATE` + string(mode) + `) h`
}

// Tx holds the heads of some requests, and their snapshot. Nothing is written until [Tx.Commit].
type Tx struct {
	entry.Snapshot
	store *Store
	// changed says, for each of the shards, that the transaction writes there. ofCaller says that somebody else commits it.
	shards   pg.Shards
	changed  []bool
	ofCaller bool
	// named has the shards that its statements have named so far.
	named pg.Shards
	// db is nil until the first [Tx.send], which begin goes out with.
	db    pgx.Tx
	begin *pgx.Batch
	// id is the server's for the transaction. temporaryLines says that the consumer has some.
	id             string
	temporaryLines bool
	// nowRead is this process's time when the snapshot's was read.
	nowRead time.Time
	// loaded has the keys that were looked for, and whether each has an entry.
	loaded map[event.Key]bool
	// features has those that were stored when the heads were taken.
	features []entry.Feature
	// seen has the heads that deliveries keep from being forgotten, and until when.
	seen     map[string]time.Time
	verdicts []Verdict
	advances []advance
	// guarded says that the transaction is ready for handlers, lent that one has been given it, and
	// written that only the COMMIT is left.
	guarded, lent, written bool
}

func (s *Store) newTx(db pgx.Tx, shards pg.Shards) *Tx {
	snapshot := entry.Snapshot{SkipLate: s.SkipLate, Supersede: slices.Contains(s.Features, entry.FeatureSupersede), Queues: map[string]*entry.Queue{}}
	return &Tx{Snapshot: snapshot, store: s, shards: shards, changed: make([]bool, len(shards)), ofCaller: db != nil, db: db, loaded: map[event.Key]bool{}}
}

// Rollback undoes everything. After Commit it does nothing.
func (t *Tx) Rollback(ctx context.Context) {
	if t.db != nil {
		pg.Rollback(ctx, t.db)
	}
}

// Claim begins a transaction for these deliveries. It waits for their requests' heads, and loads
// what classifying them needs. It fails with [ledger.ErrPaused] while the consumer is paused.
//
// With expectRepeats it first looks for those that need neither, and sets their Repeats.
func (s *Store) Claim(ctx context.Context, deliveries []*entry.Delivery, expectRepeats bool) (*Tx, error) {
	for _, d := range deliveries {
		d.Repeats = nil
	}
	t, err := s.open(ctx, func(t *Tx) error { return t.claim(ctx, deliveries, expectRepeats && !s.forgets.Load()) })
	// A request that can be forgotten must be held even for a repeat, which keeps it longer.
	if err == nil && !t.Horizon.IsZero() {
		s.forgets.Store(true)
		if slices.ContainsFunc(deliveries, func(d *entry.Delivery) bool { return d.Repeats != nil }) {
			t.Rollback(ctx)
			return s.Claim(ctx, deliveries, false)
		}
	}
	return t, err
}

func (t *Tx) claim(ctx context.Context, deliveries []*entry.Delivery, expectRepeats bool) error {
	s, open := t.store, deliveries
	if t.shards.Sharded() && slices.ContainsFunc(deliveries, func(d *entry.Delivery) bool { return d.Line != "" }) {
		return ErrNoLines
	}
	// A claim and the same bytes do not make a repeat: a log that was made again has tombstones at the same offsets.
	if expectRepeats && !slices.ContainsFunc(deliveries, isPlaced) {
		if err := t.findRepeats(ctx, deliveries); err != nil {
			return err
		}
		open = slices.DeleteFunc(slices.Clone(deliveries), func(d *entry.Delivery) bool { return d.Repeats != nil })
	}
	var (
		batch  pgx.Batch
		ids    []int64
		hidden bool
	)
	s.queuePauseCheck(&batch)
	t.queueHeads(&batch, claimHeads, open)
	t.named = t.shards.NamedIn(&batch, t.named)
	first := t.anyShard()
	batch.Queue(first.SQL(selectIDs), len(deliveries)).QueryRow(func(row pgx.Row) error { return row.Scan(&ids, &hidden) })
	for shard := range pg.ByShard(t.shards, keysOf(open), requestOfKey) {
		if shard.Number != first.Number {
			batch.Queue(shard.SQL(`SELECT WHERE ` + rowsHidden)).Exec(func(tag pgconn.CommandTag) error {
				hidden = hidden || tag.RowsAffected() > 0
				return nil
			})
		}
	}
	t.queueClock(&batch)
	// The reads of entries are later statements than the locks, so they see what the last holder wrote.
	if len(open) <= fewDeliveries {
		t.queueExact(&batch, without(keysOf(open), func(k event.Key) bool { return k.Revision <= 1 }))
	}
	t.expectHandlers(&batch)
	if err := t.send(ctx, &batch); err != nil {
		return err
	}
	if hidden {
		return errRowsHidden
	}
	for i, d := range deliveries {
		d.ID = ids[i]
	}
	t.Deliveries = make([]entry.AuditRow, 0, len(deliveries))
	t.noteSeen(open)
	t.Place(open)
	return t.loadFor(ctx, open)
}

// queueClock also reads the consumer's features. It comes after the locks, and so sees a feature that their last holder began to use.
func (t *Tx) queueClock(batch *pgx.Batch) {
	query := selectNow
	if t.shards.Sharded() {
		query = selectNowInShards
	}
	t.store.queue(batch, query).QueryRow(func(row pgx.Row) error {
		var features []entry.Feature
		if err := row.Scan(&t.Now, &t.id, &t.temporaryLines, &features, (*zeronull.Timestamptz)(&t.Horizon)); err != nil {
			return err
		}
		t.nowRead = time.Now()
		t.store.Memory.clock.Store(t.Now.UnixMicro())
		return t.noteFeatures(features)
	})
}

// queueHeads learns which of the deliveries' requests are new, from a statement that returns those.
// It also loads what else bears on work that has no entry.
func (t *Tx) queueHeads(batch *pgx.Batch, statement string, deliveries []*entry.Delivery) {
	names := make([]string, 0, len(deliveries))
	t.Queues = make(map[string]*entry.Queue, len(deliveries))
	for _, d := range deliveries {
		for _, name := range [...]string{d.RequestID, d.Line} {
			if name != "" && t.Queues[name] == nil {
				t.Queues[name], names = &entry.Queue{}, append(names, name)
			}
		}
	}
	slices.Sort(names)
	t.queueForNames(batch, statement, names, func(rows pgx.Rows) error {
		for rows.Next() {
			// Text is the same in both formats.
			t.Queues[string(rows.RawValues()[0])].IsNew = true
		}
		return rows.Err()
	})
	t.store.queue(batch, selectErasures, names).Query(eachRow(func(id string, at time.Time) { t.Queues[id].ErasedAt = at }))
	if t.store.Outside {
		t.queueDoubts(batch)
	} else {
		t.queuePartings(batch)
	}
	t.store.queuePlaces(batch, t.shards, deliveries, &t.Places)
}

// Resume begins a transaction to go on with these unfinished entries. It passes over requests
// whose heads are taken, and all of them in a pause. It fails with [ErrLost] if the database holds less than the store remembers.
func (s *Store) Resume(ctx context.Context, keys []event.Key) (*Tx, error) {
	t, err := s.open(ctx, func(t *Tx) error {
		var (
			batch pgx.Batch
			free  bool
		)
		t.queueRecall(&batch, keys)
		s.queueServerCheck(&batch)
		s.queue(&batch, `SELECT `+notPaused).QueryRow(scanInto(&free))
		err := t.hold(ctx, &batch, skipLocked, keys, func(batch *pgx.Batch, held []event.Key) {
			t.queueOriginals(batch, held, maxPrefetchBytes)
			t.expectHandlers(batch)
		})
		if !free {
			// The pause came after these were found due.
			t.Queues, t.Changes = nil, entry.Changes{}
		}
		return err
	})
	if lost, ok := errors.AsType[lostCallError](err); ok {
		if err = s.confirmLost(ctx, lost); err == nil {
			return s.Resume(ctx, keys)
		}
	}
	return t, s.PauseIfLost(ctx, err)
}

// Hold begins a transaction on these entries, in whatever state. It waits for their requests' heads.
func (s *Store) Hold(ctx context.Context, keys []event.Key) (*Tx, error) {
	return s.open(ctx, func(t *Tx) error { return t.hold(ctx, &pgx.Batch{}, waitForLocked, keys) })
}

// HoldFree is [Store.Hold] for the requests whose heads are free. It also returns the keys of the
// entries that another transaction holds, or whose shard is down.
func (s *Store) HoldFree(ctx context.Context, keys []event.Key) (t *Tx, busy []event.Key, err error) {
	t, err = s.open(ctx, func(t *Tx) error {
		keys, busy = t.apartFromDown(keys)
		err := t.hold(ctx, &pgx.Batch{}, skipLocked, keys)
		if others := without(keys, func(k event.Key) bool { return t.Holds(t.Entry(k)) }); err == nil && len(others) > 0 {
			var batch pgx.Batch
			t.queueForKeys(&batch, selectPresent, others, pg.CollectInto(&busy, pgx.RowToStructByPos[event.Key]))
			err = t.send(ctx, &batch)
		}
		return err
	})
	return t, busy, err
}

// hold locks the keys' entries and loads them, in at most two round trips. The batch goes out with the first.
// Each of more adds to the second, and is given the keys of the entries that are held.
func (t *Tx) hold(ctx context.Context, batch *pgx.Batch, mode lockMode, keys []event.Key, more ...func(*pgx.Batch, []event.Key)) error {
	batch.Queue(forbidSort)
	t.queueLocks(batch, mode, keys)
	alone := t.queueHeld(batch, keys)
	batch.Queue(allowSort)
	if err := t.send(ctx, batch); err != nil {
		return err
	}
	var (
		second pgx.Batch
		lines  []string
		locked = without(keys, func(k event.Key) bool { return t.Queues[k.RequestID] == nil })
		held   = without(locked, func(k event.Key) bool { return !t.loaded[k] })
	)
	for _, key := range held {
		if line := t.Entry(key).Line; t.Queues[line] != nil {
			lines = append(lines, line)
		}
	}
	t.queueAround(&second, without(locked, func(k event.Key) bool { return alone[k] }), lines)
	t.queueNotices(&second, locked)
	for _, queue := range more {
		if len(held) > 0 {
			queue(&second, held)
		}
	}
	if err := t.send(ctx, &second); err != nil {
		return err
	}
	for _, key := range held {
		t.SleepIfEarly(t.Entry(key))
	}
	return nil
}

// queueLocks gives a queue to each of the keys' requests whose head it takes. It takes those of their lines
// too, whatever the consumer's order is today, since an entry keeps the line that it was stored with.
func (t *Tx) queueLocks(batch *pgx.Batch, mode lockMode, keys []event.Key) {
	hold := eachRow(func(name string, settles pgtype.Timestamptz) { t.Queues[name] = &entry.Queue{SettlesAt: settles.Time} })
	if !t.shards.Sharded() {
		t.queueForKeys(batch, lockHeads(linesOfKeys, mode), keys, hold)
	}
	t.queueForNames(batch, lockHeads(givenRequests, mode), requestsOf(keys), hold)
	t.queueClock(batch)
}
