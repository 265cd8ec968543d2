package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/ledger"
)

// itself stands for the person, in a pause that nobody asked for.
const itself = "itself"

// The notes of the pauses that a sign of lost commits begins.
const (
	lostCallNote   = "the database forgot a call that was made"
	lostOffsetNote = "the database forgot records that were read"
)

var (
	// ErrUnrepaired refuses to end a pause that only a repair may end.
	ErrUnrepaired = errors.New("the consumer could repeat a call")

	errLostBefore = errors.New("the database forgot a call, or records that were read")
)

const (
	selectPause  = `SELECT paused_by, note, until_restored, server_changed, rebuild IS NOT NULL, removed FROM onceward.pauses WHERE` + isPaused
	insertPause  = `INSERT INTO onceward.pauses (consumer, paused_by, note) SELECT $1, $2, $3`
	unlessPaused = ` ON CONFLICT DO NOTHING`
	// A person's pause takes over that of a rebuild, which would otherwise end it.
	outlastRebuild = `
		ON CONFLICT (consumer) WHERE resumed_at IS NULL DO UPDATE SET paused_by = $2, note = $3, paused_at = statement_timestamp()
		WHERE pauses.rebuild IS NOT NULL AND pauses.note = '` + rebuildNote + `'`
	// Escalations from before the last resume were seen by the person who resumed.
	burstBegan = `greatest(statement_timestamp() - $5::interval, (SELECT max(resumed_at) FROM onceward.pauses WHERE consumer = $1))`
	countBurst = `(SELECT count(*) FROM onceward.reviews WHERE consumer = $1 AND` + holdsEntry + `AND opened_at > ` + burstBegan + `)`
	// A changed server is only a suspicion, and never replaces evidence of a loss.
	pauseUntilRestored = `
		INSERT INTO onceward.pauses AS p (consumer, paused_by, note, until_restored, server_changed) VALUES ($1, $2, $3, true, $4)
		ON CONFLICT (consumer) WHERE resumed_at IS NULL
		DO UPDATE SET until_restored = true, server_changed = $4 AND (p.server_changed OR NOT p.until_restored)`
	endPause     = `UPDATE onceward.pauses SET resumed_at = now(), resumed_by = $2 WHERE` + isPaused
	endSeenPause = endPause + ` AND ($3::timestamptz IS NULL OR paused_at = $3) AND NOT until_restored AND rebuild IS NULL AND NOT removed`
	allowResume  = `UPDATE onceward.pauses SET until_restored = false, server_changed = false WHERE` + isPaused
)

// CheckFit fails unless the consumer may work: with [ledger.ErrPaused] while it is paused, with [pg.ErrReadOnly],
// and with [ErrGap] if a shard has parted. If the consumer holds on a failover and there was one, it begins that pause.
func (s *Store) CheckFit(ctx context.Context) error {
	var batch pgx.Batch
	pg.QueueWritable(&batch)
	s.queuePauseCheck(&batch)
	s.queueServerCheck(&batch)
	err := pg.Send(ctx, s.Pool, &batch)
	if errors.Is(err, errServerUnknown) {
		var first pgx.Batch
		s.queueTrustServer(&first, itself, "it began to watch its server")
		err = s.send(ctx, &first)
	}
	if err == nil {
		err = s.watchShards(ctx)
	}
	return s.PauseIfLost(ctx, err)
}

// CheckPause fails with [ledger.ErrPaused] while the consumer is paused.
func (s *Store) CheckPause(ctx context.Context) error {
	var batch pgx.Batch
	s.queuePauseCheck(&batch)
	return pg.Send(ctx, s.Pool, &batch)
}

func (s *Store) queuePauseCheck(batch *pgx.Batch) { s.queue(batch, selectPause).QueryRow(s.scanPause) }

func (s *Store) scanPause(row pgx.Row) error {
	var (
		by, note                                          string
		untilRestored, serverChanged, rebuilding, removed bool
	)
	switch err := row.Scan(&by, &note, &untilRestored, &serverChanged, &rebuilding, &removed); {
	case errors.Is(err, pgx.ErrNoRows):
		return nil
	case err != nil:
		return err
	case removed:
		return fmt.Errorf("%w for good by %s (%s): %w", ledger.ErrPaused, by, note, ErrRemoved)
	case rebuilding:
		return fmt.Errorf("%w, and %w; if that was interrupted, run `onceward ledger redo --all --consumer %s` again", ledger.ErrPaused, ErrRebuilding, s.Consumer)
	case untilRestored && serverChanged:
		return fmt.Errorf("%w: %w, so %w; run `onceward restored --consumer %s`, with --nothing-lost if you know that no commit was lost",
			ledger.ErrPaused, ErrServerChanged, ErrUnrepaired, s.Consumer)
	case untilRestored:
		return fmt.Errorf("%w: %w, so %w; stop it everywhere, and run `onceward restored --consumer %s`", ledger.ErrPaused, errLostBefore, ErrUnrepaired, s.Consumer)
	}
	return fmt.Errorf("%w by %s (%s); run `onceward resume --consumer %s`", ledger.ErrPaused, by, note, s.Consumer)
}

// Pause stops the consumer everywhere, and reports whether it was running.
func (s *Store) Pause(ctx context.Context, by, note string) (bool, error) {
	return s.changePause(ctx, insertPause+outlastRebuild, entry.Label(by), entry.Text(note))
}

// Unpause lets the consumer go on, and reports whether it was paused. Unless pausedAt is nil, it ends only the pause that began then.
// A pause that stays is its error, which may wrap [ErrUnrepaired], [ErrRebuilding] or [ErrRemoved].
func (s *Store) Unpause(ctx context.Context, by string, pausedAt *time.Time) (bool, error) {
	resumed, err := s.changePause(ctx, endSeenPause, entry.Label(by), pausedAt)
	if err != nil || resumed {
		return resumed, err
	}
	return false, s.CheckPause(ctx)
}

func (s *Store) changePause(ctx context.Context, statement string, args ...any) (changed bool, err error) {
	var (
		batch pgx.Batch
		rows  int
	)
	s.queue(&batch, statement, args...).Exec(countInto(&rows))
	err = s.send(ctx, &batch)
	return err == nil && rows > 0, err
}

// PauseIfLost acts on a sign that calls may be forgotten. The pause stops the other processes, and
// this one's successor, which may see no sign of the loss. It returns any other error as it is.
func (s *Store) PauseIfLost(ctx context.Context, err error) error {
	var failed error
	switch {
	case errors.Is(err, ErrServerChanged):
		_, failed = s.changePause(ctx, pauseUntilRestored, itself, ErrServerChanged.Error(), true)
		if failed == nil {
			failed = s.CheckPause(ctx)
		}
	case errors.Is(err, errLostCall):
		_, failed = s.changePause(ctx, pauseUntilRestored, itself, lostCallNote, false)
	case errors.Is(err, ErrLost) && s.Outside:
		_, failed = s.changePause(ctx, pauseUntilRestored, itself, lostOffsetNote, false)
	}
	return cmp.Or(failed, err)
}

// queueRepaired ends the pause that a sign of lost commits began. One that was there before stays.
func (s *Store) queueRepaired(batch *pgx.Batch, by string) {
	s.queue(batch, endPause+` AND until_restored AND note = ANY ($3::text[])`, by,
		[]string{lostCallNote, lostOffsetNote, ErrServerChanged.Error()})
	s.queue(batch, allowResume)
}

func (t *Tx) queueSelfPause(batch *pgx.Batch) {
	s := t.store
	escalated := func(f entry.Finding) bool { return f.Kind == entry.ReviewFailed || f.Kind == entry.ReviewUnknown }
	if s.PauseAfter == 0 || !slices.ContainsFunc(t.Findings, escalated) {
		return
	}
	// A shard that is down is not counted. With none up, the statement is still whole, and is never sent.
	counts := append(pg.Column(t.shardsUp(), func(shard *pg.Shard) string { return shard.SQL(countBurst) }), "0")
	batch.Queue(s.Schema.SQL(insertPause)+` WHERE $4 <= `+strings.Join(counts, " + ")+unlessPaused, s.Consumer, itself,
		fmt.Sprintf("%s went to review within %v", text.Plural(s.PauseAfter, "entry", "entries"), s.PauseWindow), s.PauseAfter, s.PauseWindow)
}
