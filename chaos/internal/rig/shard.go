package rig

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/loop"
)

// Shard stands for the node that has one of the ledger's shards. Other faults may be in its way, so each change is repeated until it is made.
type Shard struct {
	Number int
	schema string
	rig    *Rig
}

// Shard returns the one that a fault's victim chooses.
func (r *Rig) Shard(victim int) Shard {
	n := victim % r.Shards
	return Shard{n, r.DB.Ledgers[n], r}
}

func (s Shard) tables(ctx context.Context, tx pgx.Tx) ([]string, error) {
	rows, _ := tx.Query(ctx, `SELECT tablename::text FROM pg_tables WHERE schemaname = $1`, s.schema) // the rows have the error
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// forEachTable runs a script for each of the shard's, for which it says TABLE_NAME.
func (s Shard) forEachTable(ctx context.Context, tx pgx.Tx, script string) error {
	tables, err := s.tables(ctx, tx)
	for i := 0; err == nil && i < len(tables); i++ {
		_, err = tx.Exec(ctx, strings.NewReplacer("LEDGER", s.schema, "TABLE_NAME", tables[i]).Replace(script))
	}
	return err
}

// lock ends the sessions that are using the shard, as its node's trouble would, and keeps out all others.
func (s Shard) lock(ctx context.Context, tx pgx.Tx) error {
	var ending sync.WaitGroup
	defer ending.Wait()
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	pid := tx.Conn().PgConn().PID()
	ending.Go(func() {
		for loop.Sleep(waiting, 20*time.Millisecond) {
			_, _ = s.rig.DB.Exec(ctx, `SELECT pg_terminate_backend(unnest(pg_blocking_pids($1)))`, pid)
		}
	})
	return s.forEachTable(ctx, tx, `LOCK TABLE LEDGER.TABLE_NAME`)
}

// WhileGone makes every statement that names the shard fail, until during returns.
func (s Shard) WhileGone(ctx context.Context, during func()) error {
	rename := func(from, to string) error {
		return Await(ctx, "a shard to be renamed", func(ctx context.Context) error {
			var done bool
			if err := s.rig.DB.QueryRow(ctx, `SELECT to_regnamespace($1) IS NOT NULL`, to).Scan(&done); err != nil || done {
				return err
			}
			_, err := s.rig.DB.Exec(ctx, fmt.Sprintf("ALTER SCHEMA %s RENAME TO %s", from, to))
			return err
		})
	}
	if err := rename(s.schema, "gone"); err != nil {
		return err
	}
	during()
	return rename("gone", s.schema)
}

// ErrThawed says that a shard answered again too soon, since the server had crashed.
var ErrThawed = errors.New("the shard did not stay frozen")

// WhileFrozen makes every statement that names the shard hang, until during returns.
func (s Shard) WhileFrozen(ctx context.Context, during func()) error {
	var tx pgx.Tx
	if err := Await(ctx, "a shard's locks", func(ctx context.Context) (err error) {
		if tx, err = s.rig.DB.Begin(ctx); err != nil {
			return err
		}
		if err = s.lock(ctx, tx); err != nil {
			_ = tx.Rollback(ctx)
		}
		return err
	}); err != nil {
		return err
	}
	during()
	if tx.Commit(ctx) != nil {
		return ErrThawed
	}
	return nil
}

// BackUp copies the shard's tables as they are at one moment, and notes which effects there were then.
func (s Shard) BackUp(ctx context.Context) error {
	const prepare = `DROP SCHEMA IF EXISTS backup CASCADE; CREATE SCHEMA backup; CREATE TABLE backup.effects AS SELECT id FROM effects`
	return Await(ctx, "a shard's backup", func(ctx context.Context) error {
		return pgx.BeginTxFunc(ctx, s.rig.DB, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) error {
			if _, err := tx.Exec(ctx, prepare); err != nil {
				return err
			}
			return s.forEachTable(ctx, tx, `CREATE TABLE backup.TABLE_NAME AS TABLE LEDGER.TABLE_NAME`)
		})
	})
}

const (
	markParted = `
		UPDATE effects e SET parted = true
		WHERE (consumer, request_id) IN (SELECT consumer, request_id FROM LEDGER.entries) AND NOT EXISTS (SELECT FROM backup.effects b WHERE b.id = e.id)`
	selectForgetful = `
		SELECT DISTINCT consumer::text FROM (
			SELECT consumer, request_id, revision FROM LEDGER.entries EXCEPT SELECT consumer, request_id, revision FROM backup.entries) lost`
)

// Restore puts the backup in the shard's place, and leaves the main schema and the handlers' tables as they are.
// It returns streams that have lost entries.
func (s Shard) Restore(ctx context.Context) (forgetful []string, err error) {
	err = Await(ctx, "a shard's restore", func(ctx context.Context) error {
		return pgx.BeginFunc(ctx, s.rig.DB, func(tx pgx.Tx) error {
			if err := s.lock(ctx, tx); err != nil {
				return err
			}
			if _, err := tx.Exec(ctx, strings.ReplaceAll(markParted, "LEDGER", s.schema)); err != nil {
				return err
			}
			rows, _ := tx.Query(ctx, strings.ReplaceAll(selectForgetful, "LEDGER", s.schema)) // the rows have the error
			if forgetful, err = pgx.CollectRows(rows, pgx.RowTo[string]); err != nil {
				return err
			}
			return s.forEachTable(ctx, tx, `SET LOCAL session_replication_role = replica;
				DELETE FROM LEDGER.TABLE_NAME; INSERT INTO LEDGER.TABLE_NAME OVERRIDING SYSTEM VALUE TABLE backup.TABLE_NAME`)
		})
	})
	return forgetful, err
}
