package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/entry"
)

// A rebuild is a pause that only its own end can lift. Each entry that it has taken bears its number,
// so it needs no cursor, and can be taken up again at any point.

const rebuildNote = "its projection is being rebuilt"

const (
	notRebuilt = ` outcome = 'SUCCEEDED' AND (mend -> 'rebuild') IS DISTINCT FROM to_jsonb($2::bigint) `
	// An imported entry has no digest, and a synchronous request has its reply where a payload would be.
	hasPayload    = ` removed IS NULL AND digest <> '' AND digest <> fingerprint `
	surveyRebuild = `
		SELECT count(*) FILTER (WHERE` + notRebuilt + `AND` + hasPayload + `), count(*) FILTER (WHERE` + notRebuilt + `AND NOT (` + hasPayload + `)),
			count(*) FILTER (WHERE` + isUnfinished + `AND mend IS NOT NULL AND (mend -> 'rebuild') IS DISTINCT FROM to_jsonb($2::bigint)),
			count(*) FILTER (WHERE` + isUnfinished + `AND mend -> 'rebuild' = to_jsonb($2::bigint))
		FROM onceward.entries WHERE consumer = $1`
	selectForgotten = `SELECT coalesce(max(forgotten), 0) FROM onceward.features WHERE consumer = $1`
	selectToRebuild = `
		SELECT request_id, revision, operation, coalesce(line, '') AS line, turn FROM onceward.entries
		WHERE consumer = $1 AND` + notRebuilt + `AND` + hasPayload

	// The revision that an entry first replaced is not the one just below it, if that came late.
	selectFirstPrevious = `
		SELECT e.*` + forEachKey + `(SELECT turn AS own` + entryOfK + `) self, LATERAL (
			` + selectEntries + hasOperationK + `AND revision < k.rev AND outcome = 'SUCCEEDED' AND turn < own ORDER BY revision DESC LIMIT 1) e`

	selectRebuild = `
		SELECT coalesce(max(rebuild), 0), coalesce(bool_or(rebuild_begun), false), coalesce(bool_or(rebuild_reset), false),
			coalesce(bool_or(rebuild_resend), false), coalesce(bool_or(removed), false)
		FROM onceward.pauses WHERE` + isPaused
	markRebuild  = `UPDATE onceward.pauses SET rebuild = nextval('onceward.delivery_ids') WHERE` + isPaused + `AND rebuild IS NULL`
	beginRebuild = `UPDATE onceward.pauses SET rebuild_begun = true, rebuild_reset = $3, rebuild_resend = $4 WHERE` + isPaused + `AND rebuild = $2 AND NOT rebuild_begun`
	// A pause that was there before the rebuild stays.
	endRebuild = `
		UPDATE onceward.pauses SET rebuild = NULL, rebuild_begun = false, rebuild_reset = false, rebuild_resend = false,
			resumed_at = CASE WHEN note = $5 THEN now() END, resumed_by = CASE WHEN note = $5 THEN $4 END
		WHERE` + isPaused + `AND rebuild = $2 AND rebuild_begun = $3`

	ledgerTransactions = `
		SELECT ARRAY(SELECT virtualtransaction FROM pg_locks WHERE locktype = 'advisory' AND classid = ` + mark + ` AND objsubid = 2
			AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND ($1::text[] IS NULL OR virtualtransaction = ANY ($1)))`
)

// ErrRebuilding refuses to end a pause that only the end of a rebuild may end.
var ErrRebuilding = errors.New("its rebuild has not ended")

var errRebuildEnded = errors.New("another process has ended this rebuild")

// Rebuild is where a consumer's rebuild stands. Its zero value is none.
type Rebuild struct {
	Number int64
	// Begun says that any reset has been run. Reset says that there was one, and Resend that events are let through.
	Begun, Reset, Resend bool
	// Removed says that the consumer was, and so can have none.
	Removed bool
}

func (r *Rebuild) scan(row pgx.Row) error {
	return row.Scan(&r.Number, &r.Begun, &r.Reset, &r.Resend, &r.Removed)
}

// RebuildSurvey counts what a rebuild has before it.
type RebuildSurvey struct {
	// Left are the successes that it has yet to take, and Gone those that it cannot, for lack of a payload.
	Left, Gone int
	// Mending are the unfinished entries that something else has had run again, and Unfinished those that it has.
	Mending, Unfinished int
	// Forgotten are the entries that retention has deleted.
	Forgotten int
}

// Rebuilding returns the consumer's rebuild.
func (s *Store) Rebuilding(ctx context.Context) (r Rebuild, err error) {
	err = r.scan(s.Pool.QueryRow(ctx, s.Schema.SQL(selectRebuild), s.Consumer))
	return r, s.Schema.Explain(err)
}

// RefuseRebuild fails while the consumer has a rebuild, which must be the only thing that reopens its entries.
func (t *Tx) RefuseRebuild(ctx context.Context) error {
	var r Rebuild
	if err := r.scan(t.db.QueryRow(ctx, t.store.Schema.SQL(selectRebuild), t.store.Consumer)); err != nil || r.Number == 0 {
		return err
	}
	return entry.NotAllowed("consumer %s is being rebuilt; let that end first", t.store.Consumer)
}

// SurveyRebuild reads all of the consumer's entries.
func (s *Store) SurveyRebuild(ctx context.Context, r Rebuild) (n RebuildSurvey, err error) {
	if err = s.sum(ctx, surveyRebuild, []any{r.Number}, &n.Left, &n.Gone, &n.Mending, &n.Unfinished); err == nil {
		err = s.Pool.QueryRow(ctx, s.Schema.SQL(selectForgotten), s.Consumer).Scan(&n.Forgotten)
	}
	return n, s.Schema.Explain(err)
}

// HoldForRebuild stops live work everywhere, waits for that which is under way, and returns the rebuild, which may be an earlier one.
func (s *Store) HoldForRebuild(ctx context.Context, by string) (r Rebuild, err error) {
	if err := s.CheckParted(ctx); err != nil {
		return r, err
	}
	var batch pgx.Batch
	s.queueFeatures(&batch, []entry.Feature{entry.FeatureRedo})
	s.queue(&batch, insertPause+unlessPaused, entry.Label(by), rebuildNote)
	s.queue(&batch, markRebuild)
	s.queue(&batch, selectRebuild).QueryRow(r.scan)
	if err := s.send(ctx, &batch); err != nil {
		return r, err
	}
	if r.Number == 0 {
		return r, errors.New("somebody resumed the consumer just then; try again")
	}
	return r, s.awaitTransactions(ctx)
}

// awaitTransactions waits until the ledger's transactions that are open now have ended. Those began
// before a pause that has just committed, and so may not have seen it.
func (s *Store) awaitTransactions(ctx context.Context) error {
	var open []string
	for {
		if err := s.Pool.QueryRow(ctx, ledgerTransactions, open).Scan(&open); err != nil || len(open) == 0 {
			return err
		}
		if !loop.Sleep(ctx, 20*time.Millisecond) {
			return ctx.Err()
		}
	}
}

// BeginRebuild runs the reset, which may be empty, unless the rebuild has begun. So that runs once.
// It returns the rebuild as it first began.
func (s *Store) BeginRebuild(ctx context.Context, r Rebuild, reset string, resend bool) (begun Rebuild, err error) {
	err = s.Write(ctx, false, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, s.Schema.SQL(beginRebuild), s.Consumer, r.Number, reset != "", resend)
		if err == nil {
			err = begun.scan(tx.QueryRow(ctx, s.Schema.SQL(selectRebuild), s.Consumer))
		}
		if err != nil || tag.RowsAffected() == 0 || reset == "" {
			return err
		}
		if _, err := tx.Exec(ctx, reset); err != nil {
			// It is not wrapped, so that a table of the user's that is missing is not taken for one of ours.
			return fmt.Errorf("the reset failed: %s", err.Error())
		}
		return nil
	})
	if err == nil && begun.Number != r.Number {
		err = errRebuildEnded
	}
	return begun, err
}

// EndRebuild lets live work go on. It does nothing unless the rebuild stands as r says.
func (s *Store) EndRebuild(ctx context.Context, r Rebuild, by string) error {
	_, err := s.changePause(ctx, endRebuild, r.Number, r.Begun, entry.Label(by), rebuildNote)
	return err
}

// ToRebuild streams the successes that the rebuild has yet to take, in the order of their turns.
func (s *Store) ToRebuild(ctx context.Context, r Rebuild, size int) iter.Seq2[[]Waiting, error] {
	return s.stream(ctx, size, selectToRebuild, s.Consumer, r.Number)
}

// HoldToRebuild is [Store.Hold] for a rebuild. It fails if that is no longer the consumer's.
func (s *Store) HoldToRebuild(ctx context.Context, keys []event.Key, r Rebuild) (*Tx, error) {
	if err := s.findIndex(ctx); err != nil {
		return nil, err
	}
	return s.open(ctx, func(t *Tx) error {
		var (
			batch  pgx.Batch
			stored Rebuild
		)
		if err := t.hold(ctx, &pgx.Batch{}, waitForLocked, keys); err != nil {
			return err
		}
		s.queue(&batch, selectRebuild).QueryRow(stored.scan)
		batch.Queue(forbidSort)
		t.queueForKeys(&batch, selectFirstPrevious, keys, t.scanEntries)
		batch.Queue(allowSort)
		t.queueOriginals(&batch, keys, maxPrefetchBytes)
		if err := t.send(ctx, &batch); err != nil || stored == r {
			return err
		}
		return errRebuildEnded
	})
}
