package migrations

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/pg"
)

// Moving works at its zero value.
type Moving struct {
	// DryRun looks for what would refuse the move, counts the rows, and changes nothing.
	DryRun bool
	// By and Note are kept in the table layout. By defaults to the database role.
	By, Note string
	// Progress is called after each step that was committed.
	Progress func(Moved)
}

// Moved says how far [Move] has got.
type Moved struct {
	// Shards is how many the ledger has, or is getting.
	Shards int
	// Rows counts those that are in their shards, from earlier calls too, and Total all that belong there.
	// Both are zero for a ledger that was already in its shards, and until the rows have been counted.
	Rows, Total int64
}

// Move is [Up] for a ledger that has rows, and is to be in [Config.Shards] shards. Stop its consumers first.
//
// It refuses, with no harm done, while a transaction of the ledger is open, a lease is live, or an unfinished entry
// stands in a line. From then on the ledger refuses all use until Move has returned without an error, but
// events can be enqueued and relayed. If it is interrupted at any point, call it again, and it goes on from there.
// The old tables go only once the shards have been counted, so the database needs room for both.
func Move(ctx context.Context, pool *pgxpool.Pool, cfg Config, options Moving) (Moved, error) {
	return move(ctx, pool, cfg, &mover{options: options, pageRows: pageRows})
}

type mover struct {
	*migrator
	Moved
	options  Moving
	shards   pg.Shards
	pageRows int
	// counts has the part of Total that is in each table.
	counts map[string]int64
}

func (v *mover) report() {
	if v.options.Progress != nil {
		v.options.Progress(v.Moved)
	}
}

func move(ctx context.Context, pool *pgxpool.Pool, cfg Config, v *mover) (_ Moved, err error) {
	if v.migrator, err = newMigrator(ctx, pool, cfg, files); err != nil {
		return Moved{}, err
	}
	defer v.own.Close()
	v.move = v
	now, err := v.checkLayout(ctx)
	v.Shards = max(now.shards, cfg.Shards)
	switch {
	case err != nil:
	case v.Shards == 1:
		err = errors.New("a move needs the number of shards: set shards to 2 or more")
	case v.options.DryRun:
		err = v.preview(ctx, now)
	default:
		_, err = v.up(ctx)
	}
	return v.Moved, err
}

const selectWriters = `
	SELECT EXISTS (SELECT FROM pg_locks WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
		AND relation = ANY ($1::text[]::regclass[]) AND mode IN ('RowShareLock', 'RowExclusiveLock'))`

// preview takes no lock that would hold up a consumer.
func (v *mover) preview(ctx context.Context, now layout) error {
	version, err := v.main.Version(ctx, v.own)
	switch {
	case err != nil:
		return err
	case now.moving:
		return v.count(ctx, closedPrefix)
	case now.sharded():
		return nil
	}
	if err := v.checkMovable(ctx, v.own, version); err != nil {
		return err
	}
	var writers bool
	if err := v.own.QueryRow(ctx, selectWriters, v.qualified(pg.ShardTables())).Scan(&writers); err != nil {
		return err
	}
	if writers {
		return errUnderWay
	}
	return v.count(ctx, "")
}
