package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/command/program"
	"github.com/onceward/onceward/migrations"
)

func (p full) migrateCommand() *cobra.Command {
	var (
		cfg          migrations.Config
		check, asSQL bool
		move         bool
		moving       migrations.Moving
		after        int64
	)
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Create or upgrade the schema",
		Long: `Create or upgrade the schema. It is safe to run again, and from several places at once.

An index of a large table is built last, while writers go on. That waits for the transactions that
are open. The SQL of --print leaves such an index out, and warns; run migrate once to build it.

With shards in the configuration, migrate shards a ledger that is empty. It gives a ledger's shards
each migration and the main schema's grants, and places them on Citus's workers. --print does none of that.

--move takes a ledger that has rows into its shards. Stop every consumer first. Until it has finished,
the ledger refuses all use, and events can still be enqueued. If it is interrupted, run it again.`,
		Example: `  onceward migrate --database-url postgres://app@localhost/shop
  onceward migrate --check
  onceward migrate --move --dry-run
  onceward migrate --print | psql -v ON_ERROR_STOP=1 --single-transaction`,
		RunE: p.Action(func(ctx context.Context, _ []string) error {
			s, err := p.Settings()
			if err != nil {
				return err
			}
			cfg.Schema, cfg.Shards = s.Schema, s.Shards
			if !move && (moving.DryRun || moving.Note != "" || moving.By != "") {
				return program.Usagef("--dry-run, --note and --by go with --move")
			}
			if after != 0 && !asSQL {
				return program.Usagef("--after goes with --print")
			}
			if asSQL {
				script, err := migrations.Script(cfg, after)
				if err == nil {
					_, err = io.WriteString(p.Stdout, script)
				}
				return err
			}
			pool, err := p.Connect(ctx, s)
			if err != nil {
				return err
			}
			cfg.Logger = p.Log
			if move {
				return p.moveIntoShards(ctx, pool, cfg, moving)
			}
			return p.migrate(ctx, pool, cfg, check)
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&check, "check", false, "change nothing; exit 1 if a migration is needed")
	flags.BoolVar(&asSQL, "print", false, "print the SQL for another tool, and connect to nothing")
	flags.Int64Var(&after, "after", 0, "with --print, only the migrations after this `version`")
	program.DurationFlag(cmd, &cfg.LockTimeout, "lock-timeout", "give up after waiting this `long` for a table's lock (default 5s)")
	flags.BoolVar(&move, "move", false, "move the ledger's rows into the shards that the configuration sets")
	flags.BoolVar(&moving.DryRun, "dry-run", false, "with --move, look for what would refuse it, count the rows, and change nothing")
	flags.StringVar(&moving.Note, "note", "", "with --move, the `reason`, for the record")
	program.ByFlag(cmd, &moving.By)
	cmd.MarkFlagsMutuallyExclusive("check", "print", "move")
	return cmd
}

func (p full) migrate(ctx context.Context, pool *pgxpool.Pool, cfg migrations.Config, onlyCheck bool) (err error) {
	var done migrations.Result
	if onlyCheck {
		done.Version, err = migrations.Check(ctx, pool, cfg)
	} else {
		done, err = migrations.Up(ctx, pool, cfg)
	}
	if err != nil {
		return err
	}
	schema := pg.Schema(cfg.Schema)
	shards, err := schema.Shards(ctx, pool)
	if err != nil {
		return err
	}
	several, where := 0, ""
	if shards.Sharded() {
		several, where = len(shards), fmt.Sprintf(", in %d shards", len(shards))
	}
	return program.PrintResult(p.Program, struct {
		Schema  string `json:"schema"`
		Version int64  `json:"version"`
		Applied int    `json:"applied"`
		Shards  int    `json:"shards,omitempty"`
	}{schema.Name(), done.Version, done.Applied, several},
		fmt.Sprintf("Schema %s is at version %d%s; applied %s.", schema.Name(), done.Version, where, text.Plural(done.Applied, "migration", "migrations")))
}

func (p full) moveIntoShards(ctx context.Context, pool *pgxpool.Pool, cfg migrations.Config, options migrations.Moving) error {
	meter, closed := p.LogMeter(ctx, "moving rows into shards"), false
	options.By = program.OperatorName(options.By)
	options.Progress = func(so migrations.Moved) {
		closed = true
		meter.Set(so.Rows, cmp.Or(so.Total, -1))
	}
	done, err := migrations.Move(ctx, pool, cfg, options)
	if err != nil && closed {
		if ctx.Err() != nil {
			// A cancelled context would be reported by itself, without the advice.
			err = errors.New("interrupted before it was done")
		}
		err = fmt.Errorf("%w; the ledger may be closed until you run `onceward migrate --move` again", err)
	}
	if err != nil {
		return err
	}
	schema, rows := pg.Schema(cfg.Schema).Name(), text.Plural(done.Total-done.Rows, "row", "rows")
	said := fmt.Sprintf("Would move %s of schema %s into %d shards.", rows, schema, done.Shards)
	if !options.DryRun {
		said = fmt.Sprintf("Schema %s is in %d shards; moved %s.", schema, done.Shards, text.Plural(done.Rows, "row", "rows"))
	}
	return program.PrintResult(p.Program, struct {
		Schema string `json:"schema"`
		Shards int    `json:"shards"`
		Rows   int64  `json:"rows"`
		Total  int64  `json:"total"`
		DryRun bool   `json:"dry_run"`
	}{schema, done.Shards, done.Rows, done.Total, options.DryRun}, said)
}
