package migrations

import (
	"context"
	_ "embed"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/pg"
)

//go:embed shard.sql
var shardSQL string

const (
	// It leaves a schema with only the tables that $2 names.
	selectTrims = `
		SELECT format('DROP %s IF EXISTS %s CASCADE', CASE relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END, oid::regclass) FROM pg_class
		WHERE relnamespace = $1::text::regnamespace AND (relkind IN ('r', 'p') AND relname <> ALL ($2::text[]) OR relname IN ('delivery_ids', 'review_ids'))
		UNION ALL SELECT format('DROP FUNCTION IF EXISTS %s CASCADE', oid::regprocedure) FROM pg_proc WHERE pronamespace = $1::text::regnamespace`
	selectKeepHeads = `SELECT replace(pg_get_functiondef('onceward.keep_heads'::regproc), $1 || '.', $2 || '.')`

	createRefusal = `
		CREATE FUNCTION onceward.refuse_unsharded() RETURNS boolean LANGUAGE plpgsql AS $$
		BEGIN
			RAISE object_not_in_prerequisite_state USING MESSAGE = 'the ledger is now in shards; restart this program, and upgrade Onceward if that does not help';
		END
		$$`
	selectRefusingView = `
		SELECT format('CREATE VIEW %I.%I AS SELECT %s WHERE onceward.refuse_unsharded()', $1::text, $2::text,
			string_agg(format('NULL::%s AS %I', format_type(atttypid, atttypmod), attname), ', ' ORDER BY attnum))
		FROM pg_attribute WHERE attrelid = format('%I.%I', $1, $2)::regclass AND attnum > 0 AND NOT attisdropped`
)

// shard gives an empty ledger its shards, unless it has them.
func shard(ctx context.Context, pool *pgxpool.Pool, cfg Config) error {
	main := pg.Schema(cfg.Schema)
	main.ForgetShards(pool)
	defer main.ForgetShards(pool)
	has, err := main.Shards(ctx, pool)
	switch {
	case err != nil || cfg.Shards == 0 || cfg.Shards == len(has):
		return err
	case has.Sharded():
		return fmt.Errorf("the ledger has %d shards, and not %d", len(has), cfg.Shards)
	}
	return pgx.BeginTxFunc(ctx, pool, pg.Durable(), func(tx pgx.Tx) error {
		for _, s := range main.InShards(cfg.Shards) {
			if err := createShard(ctx, tx, main, s); err != nil {
				return fmt.Errorf("creating shard %d: %w", s.Number, err)
			}
		}
		statements := []string{main.SQL(createRefusal), main.SQL(fmt.Sprintf(`INSERT INTO onceward.layout VALUES (%d, false)`, cfg.Shards))}
		for _, table := range pg.ShardTables() {
			var view string
			if err := tx.QueryRow(ctx, main.SQL(selectRefusingView), main.Name(), table).Scan(&view); err != nil {
				return err
			}
			statements = append(statements, main.SQL(`DROP TABLE onceward.`+table), view)
		}
		return execAll(ctx, tx, statements)
	})
}

// createShard runs the migrations, so that no table is described twice.
func createShard(ctx context.Context, tx pgx.Tx, main pg.Schema, s pg.Shard) error {
	script, err := Script(Config{Schema: s.Schema().Name()}, 0)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, script); err != nil {
		return err
	}
	var keepHeads string
	if err := tx.QueryRow(ctx, main.SQL(selectKeepHeads), main.Name(), pg.Schema("").Name()).Scan(&keepHeads); err != nil {
		return err
	}
	rows, _ := tx.Query(ctx, selectTrims, s.Schema().Name(), pg.ShardTables()) // CollectRows returns the error.
	trims, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	return execAll(ctx, tx, slices.Concat(trims, []string{s.SQL(keepHeads), s.SQL(shardSQL)}))
}

func execAll(ctx context.Context, tx pgx.Tx, statements []string) error {
	for _, statement := range statements {
		if _, err := tx.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
