package cli

import (
	"context"
	"fmt"
	"io"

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
		after        int64
	)
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Create or upgrade the schema",
		Long: `Create or upgrade the schema. It is safe to run again, and from several places at once.

An index of a large table is built last, while writers go on. That waits for the transactions that
are open. The SQL of --print leaves such an index out, and warns; run migrate once to build it.`,
		Example: `  onceward migrate --database-url postgres://app@localhost/shop
  onceward migrate --check
  onceward migrate --print | psql -v ON_ERROR_STOP=1 --single-transaction`,
		RunE: p.Action(func(ctx context.Context, _ []string) error {
			s, err := p.Settings()
			if cfg.Schema = s.Schema; err != nil {
				return err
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
			var done migrations.Result
			if check {
				done.Version, err = migrations.Check(ctx, pool, cfg)
			} else {
				done, err = migrations.Up(ctx, pool, cfg)
			}
			if err != nil {
				return err
			}
			schema := pg.Schema(s.Schema).Name()
			return program.PrintResult(p.Program, struct {
				Schema  string `json:"schema"`
				Version int64  `json:"version"`
				Applied int    `json:"applied"`
			}{schema, done.Version, done.Applied},
				fmt.Sprintf("Schema %s is at version %d; applied %s.", schema, done.Version, text.Plural(done.Applied, "migration", "migrations")))
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&check, "check", false, "change nothing; exit 1 if a migration is needed")
	flags.BoolVar(&asSQL, "print", false, "print the SQL for another tool, and connect to nothing")
	flags.Int64Var(&after, "after", 0, "with --print, only the migrations after this `version`")
	program.DurationFlag(cmd, &cfg.LockTimeout, "lock-timeout", "give up after waiting this `long` for a table's lock (default 5s)")
	cmd.MarkFlagsMutuallyExclusive("check", "print")
	return cmd
}
