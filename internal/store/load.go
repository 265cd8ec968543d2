package store

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

const (
	entryColumns = `request_id, revision, operation, state, coalesce(outcome, ''), destination, reason, event_id,
		attempts, fingerprint, digest, delivery_id, turn, due_at IS NOT NULL, coalesce(due_at <= statement_timestamp(), false),
		budget_from, fence, lane, coalesce(commit_state, ''), coalesce(removed, ''), coalesce(event_type, ''), coalesce(line, ''), finish, mend, blocked_since`
	selectEntries = `SELECT ` + entryColumns + ` FROM onceward.entries WHERE`
	selectExact   = `SELECT e.*` + forEachKey + `(SELECT ` + entryColumns + entryOfK + `) e`

	// Each key can finish at most one of a queue's entries, so one more than that shows whose turn is next.
	forEachQueue = `
		SELECT e.* FROM (SELECT name, count(*) AS keys FROM unnest($2::text[]) name GROUP BY name) q, LATERAL (
			` + selectEntries + isUnfinished + `AND consumer = $1 AND `
	selectRequestFronts = forEachQueue + `request_id = q.name ORDER BY turn LIMIT q.keys + 1) e`
	selectLineFronts    = forEachQueue + `line = q.name ORDER BY turn LIMIT q.keys + 1) e`

	// Without statistics the planner may read a whole queue and sort it, for the sake of its first rows.
	// Handlers get the setting back as the session had it.
	forbidSort = `SELECT set_config('ledger.enable_sort', current_setting('enable_sort'), true), set_config('enable_sort', 'off', true)`
	allowSort  = `SELECT set_config('enable_sort', current_setting('ledger.enable_sort'), true)`

	selectProgress = `SELECT k.*, e.progress, late.*` + forEachKey + `(SELECT progress` + entryOfK + `) e, ` + lateOfK
	// A late result says something only of a step that the entry's progress has.
	lateOfK = `LATERAL (
		SELECT array_agg(step) FILTER (WHERE commit_state = 'COMMITTED'), array_agg(step) FILTER (WHERE commit_state = 'ACCEPTED')
		FROM onceward.history WHERE e.progress IS NOT NULL AND` + hasKeyK + `AND kind = 'late' AND id > coalesce(
			(SELECT max(id) FROM onceward.history WHERE` + hasKeyK + `AND kind = 'redo'), 0)) late`
)

// loadFor loads what classifying the deliveries needs.
func (t *Tx) loadFor(ctx context.Context, deliveries []*entry.Delivery) error {
	stored := without(keysOf(deliveries), func(k event.Key) bool { return t.Queues[k.RequestID].IsNew })
	var exact, around pgx.Batch
	t.queueExact(&exact, stored)
	if err := t.send(ctx, &exact); err != nil {
		return err
	}
	var lines []string
	for _, d := range deliveries {
		if d.Line != "" && d.Key != nil && !t.Queues[d.Line].IsNew && !t.loaded[*d.Key] {
			lines = append(lines, d.Line)
		}
	}
	fresh := without(stored, func(k event.Key) bool { return t.loaded[k] })
	t.queueAround(&around, fresh, lines)
	t.queueNotices(&around, fresh)
	return t.send(ctx, &around)
}

// queueExact loads the entries of the keys that have not been looked for, if their requests are held.
func (t *Tx) queueExact(batch *pgx.Batch, keys []event.Key) {
	keys = without(keys, func(k event.Key) bool {
		found, sought := t.loaded[k]
		t.loaded[k] = found
		return sought
	})
	t.queueForKeys(batch, selectExact, keys, func(rows pgx.Rows) error {
		return t.scanEntriesIf(rows, func(k event.Key) bool { return t.Queues[k.RequestID] != nil })
	})
}

// queueAround loads the fronts of the queues, and the revisions beside the keys. It takes a line once for each key in it.
func (t *Tx) queueAround(batch *pgx.Batch, keys []event.Key, lines []string) {
	if len(keys) == 0 && len(lines) == 0 {
		return
	}
	batch.Queue(forbidSort)
	if len(keys) > 0 {
		t.queueForNames(batch, selectRequestFronts, pg.Column(keys, requestOfKey), t.scanEntries)
		t.queueNeighbours(batch, keys)
	}
	t.queueForNames(batch, selectLineFronts, lines, t.scanEntries)
	batch.Queue(allowSort)
}

func (t *Tx) scanEntries(rows pgx.Rows) error {
	return t.scanEntriesIf(rows, func(event.Key) bool { return true })
}

func (t *Tx) scanEntriesIf(rows pgx.Rows, wanted func(event.Key) bool) error {
	for rows.Next() {
		e, err := scanEntry(rows)
		if err != nil {
			return err
		}
		if !t.loaded[e.Key] && wanted(e.Key) {
			t.add(e)
		}
	}
	return rows.Err()
}

// scanEntry reads a row that begins with entryColumns, and its other columns into more.
func scanEntry(row pgx.Row, more ...any) (*entry.Entry, error) {
	var (
		e                   entry.Entry
		fingerprint, digest []byte
	)
	err := row.Scan(slices.Concat([]any{
		&e.Key.RequestID, &e.Key.Revision, &e.Key.Operation, (*string)(&e.State), (*string)(&e.Outcome),
		&e.Destination, &e.Reason, &e.EventID, &e.Attempts, &fingerprint, &digest, &e.DeliveryID, &e.Turn, &e.Scheduled, &e.Due,
		&e.BudgetFrom, &e.Fence, &e.Lane, (*string)(&e.Commit), (*string)(&e.Removed), &e.Type, &e.Line, &e.Finish, &e.Mend,
		(*zeronull.Timestamptz)(&e.BlockedSince),
	}, more)...)
	copy(e.Fingerprint[:], fingerprint)
	copy(e.Digest[:], digest)
	return &e, err
}

func (t *Tx) add(e *entry.Entry) {
	t.loaded[e.Key], e.StoredState = true, e.State
	t.Add(e)
}

// LoadProgress fills in the Progress of those of the entries that are loaded, and lack it. One with none gets an empty one.
func (t *Tx) LoadProgress(ctx context.Context, keys []event.Key) error {
	keys = without(keys, func(k event.Key) bool { return t.Entry(k) == nil || t.Entry(k).Progress != nil })
	if len(keys) == 0 {
		return nil
	}
	var batch pgx.Batch
	t.queueForKeys(&batch, selectProgress, keys, func(rows pgx.Rows) error {
		var (
			key event.Key
			p   storedProgress
		)
		_, err := pgx.ForEachRow(rows, []any{&key.RequestID, &key.Revision, &key.Operation, &p.steps, &p.succeeded, &p.accepted}, func() error {
			return p.giveTo(t.Entry(key))
		})
		return err
	})
	return t.send(ctx, &batch)
}

const selectHigherInDoubt = `SELECT e.*` + forEachKey + `(` + selectEntries + hasOperationK + `AND revision > k.rev AND` + isUnfinished + `AND commit_state = 'UNKNOWN') e`

// LoadHigherInDoubt loads what [entry.Snapshot.HigherInDoubt] needs.
func (t *Tx) LoadHigherInDoubt(ctx context.Context, e *entry.Entry) error {
	if !t.MayBeOvertaken(e) {
		return nil
	}
	var (
		batch pgx.Batch
		keys  []event.Key
	)
	t.queueForKeys(&batch, selectHigherInDoubt, []event.Key{e.Key}, t.scanEntries)
	if err := t.send(ctx, &batch); err != nil {
		return err
	}
	for key, found := range t.loaded {
		if found && key.RequestID == e.Key.RequestID {
			keys = append(keys, key)
		}
	}
	return t.LoadProgress(ctx, keys)
}

// storedProgress is an entry's progress, if it has any, and the steps that a late result saw succeed or accepted.
type storedProgress struct {
	steps               []byte
	succeeded, accepted []string
}

func (p *storedProgress) giveTo(e *entry.Entry) error {
	e.Progress = &entry.Progress{}
	if p.steps == nil {
		return nil
	}
	err := json.Unmarshal(p.steps, e.Progress)
	e.NoteLate(p.succeeded, p.accepted)
	return err
}

// A skipped entry can be given another turn. A mend can reopen any, and the repeat is then taken to have come just before.
const selectEnded = `
	SELECT k.n, e.* FROM unnest($2::text[], $3::bigint[], $4::text[], $5::bytea[]) WITH ORDINALITY AS k (request, rev, op, digest, n), LATERAL (
		SELECT outcome, destination, reason, coalesce(event_type, '') FROM onceward.entries
		WHERE` + hasKeyK + `AND digest = k.digest AND outcome IS DISTINCT FROM 'SKIPPED' OFFSET 0) e
	WHERE outcome IS NOT NULL`

// findRepeats marks the deliveries that need no lock, since nothing that they depend on can change.
func (t *Tx) findRepeats(ctx context.Context, deliveries []*entry.Delivery) error {
	var batch pgx.Batch
	keyed := slices.DeleteFunc(slices.Clone(deliveries), func(d *entry.Delivery) bool { return d.Key == nil })
	for shard, keyed := range pg.ByShard(t.shards, keyed, requestOfDelivery) {
		digests := pg.Column(keyed, func(d **entry.Delivery) []byte { return (*d).Digest[:] })
		batch.Queue(shard.SQL(selectEnded), t.store.keyArgs(keysOf(keyed), digests)...).Query(noteRepeats(keyed))
	}
	return t.send(ctx, &batch)
}

func noteRepeats(keyed []*entry.Delivery) func(pgx.Rows) error {
	return func(rows pgx.Rows) error {
		var (
			n     int64
			found entry.Entry
			all   = make([]entry.Ending, len(keyed))
		)
		_, err := pgx.ForEachRow(rows, []any{&n, (*string)(&found.Outcome), &found.Destination, &found.Reason, &found.Type}, func() error {
			if d := keyed[n-1]; !found.OtherType(d.Type) {
				all[n-1] = entry.Ending{Outcome: found.Outcome, Destination: found.Destination, Reason: found.Reason}
				d.Repeats = &all[n-1]
			}
			return nil
		})
		return err
	}
}

// The two give the same rows. The second follows the index entries_that_count, and so passes over
// no revision. A large ledger may not have that index yet, and there it would read them all.
var (
	selectNeighbours        = neighboursBy("revision")
	selectIndexedNeighbours = neighboursBy("revision + 0")
)

const selectIndexed = `SELECT EXISTS (SELECT FROM pg_index WHERE indexrelid = to_regclass('onceward.entries_that_count') AND indisvalid)`

// neighboursBy returns the query for all that the methods of [entry.Queue] can return, apart from the
// front of the queue. Reading every revision would make a much-revised request ever slower, so each
// part stops at its first rows. Revisions 0 and 1 are not in the index, and are always read.
// The keys above all that is stored have the same neighbours, so the last stands for them.
func neighboursBy(revision string) string {
	const (
		sameOperation = selectEntries + hasOperationK
		succeeded     = sameOperation + ` AND revision > 1 AND coalesce(outcome, '') = 'SUCCEEDED'`
		unfinished    = sameOperation + ` AND revision > 1 AND coalesce(outcome, '') = ''`
	)
	above, below, inOrder := ` AND `+revision+` > k.rev`, ` AND `+revision+` < k.rev`, ` ORDER BY `+revision
	return `
		WITH operations AS (
			SELECT request, op, min(rev) AS rev, max(rev) AS last, array_agg(rev) AS revs, CASE WHEN count(*) > 1 THEN (
				SELECT revision FROM onceward.entries WHERE` + hasOperationK + `ORDER BY revision DESC LIMIT 1) END AS stored
			FROM unnest($2::text[], $3::bigint[], $4::text[]) AS k (request, rev, op) GROUP BY request, op),
		k AS (SELECT request, r AS rev, op FROM operations, unnest(revs) r WHERE r <= stored OR r = last),
		top AS (SELECT e.* FROM operations k, LATERAL (` + succeeded + inOrder + ` DESC LIMIT 1) e)
		SELECT * FROM top
		UNION ALL SELECT e.* FROM operations k, LATERAL (` + sameOperation + ` AND revision <= 1 ORDER BY revision LIMIT 2) e
		UNION ALL SELECT e.* FROM operations k, LATERAL (` + unfinished + above + inOrder + ` DESC LIMIT 2) e
		UNION ALL SELECT e.* FROM k JOIN top ON (top.request_id, top.operation) = (k.request, k.op) AND top.revision > k.rev, LATERAL (
			` + succeeded + below + inOrder + ` DESC LIMIT 1) e
		UNION ALL SELECT e.* FROM k, LATERAL (` + sameOperation + ` AND k.rev > 2 AND revision < k.rev ORDER BY revision DESC LIMIT 1) e
		UNION ALL SELECT e.* FROM k, LATERAL (` + unfinished + above + ` AND state = 'PENDING' AND line IS NOT DISTINCT FROM (
			SELECT line` + entryOfK + `)
			` + inOrder + ` LIMIT 1) e`
}

func (t *Tx) queueNeighbours(batch *pgx.Batch, keys []event.Key) {
	s, query := t.store, selectNeighbours
	// A shard is empty when its index is made.
	if s.indexed.Load() || t.shards.Sharded() {
		query = selectIndexedNeighbours
	} else {
		batch.Queue(s.Schema.SQL(selectIndexed)).QueryRow(s.scanIndexed)
	}
	t.queueForKeys(batch, query, keys, t.scanEntries)
}

func (s *Store) scanIndexed(row pgx.Row) error {
	var built bool
	err := row.Scan(&built)
	s.indexed.Store(built)
	return err
}

// findIndex is for a first transaction that may hold thousands of one request's revisions. Others find the index as they go.
func (s *Store) findIndex(ctx context.Context) error {
	if s.indexed.Load() {
		return nil
	}
	return s.scanIndexed(s.Pool.QueryRow(ctx, s.Schema.SQL(selectIndexed)))
}
