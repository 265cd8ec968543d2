package migrations

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/pg"
)

// warn logs what is amiss with a schema that works.
func warn(ctx context.Context, pool *pgxpool.Pool, cfg Config) error {
	if cfg.Logger == nil {
		return nil
	}
	schema := pg.Schema(cfg.Schema)
	err := eachIndex(ctx, pool, schema, func(i index, in pg.Schema) error {
		state, err := i.state(ctx, pool, in)
		if err == nil && !state.valid {
			cfg.Logger.WarnContext(ctx, "an index is not built yet, so some work is slower; `onceward migrate` builds it, as the schema's owner", "index", i.name)
		}
		return err
	})
	if err != nil {
		return err
	}

	switch needs, err := needsTwoPhases(ctx, pool, schema); {
	case err != nil:
		return err
	case needs:
		cfg.Logger.WarnContext(ctx, "Citus was added after the last migration, so a crash can part a worker's write from its event or entry; run `onceward migrate`")
	}

	// By default a role's search_path begins with the schema of its own name.
	var first, role string
	if err := pool.QueryRow(ctx, `SELECT coalesce(current_schema(), ''), session_user`).Scan(&first, &role); err != nil {
		return err
	}
	if first == schema.Name() && first != "public" {
		cfg.Logger.WarnContext(ctx, "this role's search_path begins with Onceward's schema, so its tables are created there, "+
			"and a name such as entries or reviews means Onceward's table",
			"schema", first, "fix", "ALTER ROLE "+pgx.Identifier{role}.Sanitize()+" SET search_path = public")
	}
	return nil
}
