package migrations

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
)

const (
	selectCitus = `
		SELECT EXISTS (SELECT FROM pg_extension WHERE extname = 'citus'), to_regclass('pg_catalog.pg_dist_schema') IS NOT NULL`
	selectHasWorkers = `SELECT EXISTS (SELECT FROM pg_dist_node WHERE groupid <> 0 AND isactive AND noderole = 'primary')`
	selectPlaced     = `SELECT EXISTS (SELECT FROM pg_dist_schema WHERE schemaid = $1::text::regnamespace)`

	// Citus leaves a shard's rows on the coordinator too, where no erasure or pruning would reach them.
	dropLocalCopy = `SELECT truncate_local_data_after_distributing_table(oid) FROM pg_class WHERE relnamespace = $1::text::regnamespace AND relkind = 'r'`

	// A worker runs the statements about its shards, and some call this function. Citus then gives it to later workers too.
	shareFunctions = `
		SELECT create_distributed_function(f) FROM unnest(ARRAY['onceward.fail_check(text)'::regprocedure]) f
		WHERE NOT EXISTS (SELECT FROM pg_dist_object WHERE classid = 'pg_proc'::regclass AND objid = f)`
)

// place hands Citus each shard that it does not have yet. Without Citus, or without workers, the shards stay where they are.
func (m *migrator) place(ctx context.Context, shards pg.Shards) error {
	var citus, placesSchemas, workers bool
	if err := m.own.QueryRow(ctx, selectCitus).Scan(&citus, &placesSchemas); err != nil || !citus {
		return err
	}
	if err := m.own.QueryRow(ctx, selectHasWorkers).Scan(&workers); err != nil || !workers {
		return err
	}
	if !placesSchemas {
		return errors.New("this Citus cannot place schemas on its workers; shards need Citus 12 or later")
	}
	if err := m.inTx(ctx, func(tx pgx.Tx) error { return execAll(ctx, tx, m.main.SQL(shareFunctions)) }); err != nil {
		return fmt.Errorf("giving Citus's workers the ledger's functions: %w", err)
	}
	for _, s := range shards {
		err := m.inTx(ctx, func(tx pgx.Tx) error {
			var placed bool
			if err := tx.QueryRow(ctx, selectPlaced, s.Schema().Name()).Scan(&placed); err != nil || placed {
				return err
			}
			m.cfg.log().InfoContext(ctx, "placing a shard on a worker; its work waits meanwhile", "shard", s.Number)
			if _, err := tx.Exec(ctx, `SELECT citus_schema_distribute($1::text::regnamespace)`, s.Schema().Name()); err != nil {
				return err
			}
			_, err := tx.Exec(ctx, dropLocalCopy, s.Schema().Name())
			return err
		})
		if err != nil {
			return fmt.Errorf("placing shard %d on a worker: %w", s.Number, err)
		}
	}
	return nil
}
