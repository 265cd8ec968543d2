package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/command/program"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
)

// connect sets the pool, if the database answers.
func (c *checker) connect(ctx context.Context) {
	const mendURL = "correct database_url, --database-url or ONCEWARD_DATABASE_URL"
	about := c.aboutDatabase(database)
	unread := c.survey.Faulty["schema"] || c.survey.Faulty["database_url"] && c.settings.DatabaseURL == ""
	var err error
	switch {
	case unread, c.Offline && c.settings.DatabaseURL == "":
	case c.Offline:
		_, err = c.program.PoolConfig(c.settings)
	default:
		c.pool, err = c.program.Connect(ctx, c.settings)
	}
	_, misuse := errors.AsType[program.UsageError](err)
	const refusedLogin, noSuchDatabase, mayNotConnect = "28", "3D000", "42501"
	switch code := pg.Code(err); {
	case err == nil:
	case misuse, isUntrusted(err), strings.HasPrefix(code, refusedLogin), code == noSuchDatabase, code == mayNotConnect:
		about.add(Error, mendURL, "%v", err)
	default:
		about.add(Failed, mendServer, "%v", err)
	}
	if c.pool == nil {
		about.add(NotChecked, c.whyNot(), "the database, its schema and the grants")
	}
}

// aboutDatabase has the line of the file's URL, unless a flag or the environment gives another.
func (c *checker) aboutDatabase(kind Kind) subject {
	if c.settings.DatabaseURL != c.survey.File.DatabaseURL {
		return c.about(kind)
	}
	return c.about(kind, "database_url")
}

func (c *checker) schema() pg.Schema { return pg.Schema(c.settings.Schema) }

func (c *checker) checkLedger(ctx context.Context) {
	if c.pool == nil {
		return
	}
	about := c.aboutDatabase(database)
	ctx, cancel := context.WithTimeout(ctx, 2*pg.Patience)
	defer cancel()
	for _, step := range []func(context.Context, subject) error{c.checkPooler, c.checkServer, c.checkSchema, c.checkRowSecurity, c.checkNames} {
		if err := step(ctx, about); err != nil {
			about.add(Failed, mendServer, "the database could not be checked to the end: %v", pg.Advise(err))
			return
		}
	}
}

// checkPooler looks for a pooler by the process id that it makes up. A check has too few sessions to meet the failure that a run would.
func (c *checker) checkPooler(ctx context.Context, about subject) error {
	if c.pool.Config().ConnConfig.DefaultQueryExecMode != pgx.QueryExecModeCacheStatement {
		return nil
	}
	return c.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		var pid uint32
		err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&pid)
		if err == nil && pid != conn.Conn().PgConn().PID() {
			about.add(Warning, "add default_query_exec_mode=cache_describe to the database URL",
				"the connection goes through a pooler, and a run fails if that pools transactions and does not keep prepared statements")
		}
		return err
	})
}

func (c *checker) checkServer(ctx context.Context, about subject) error {
	var (
		encoding string
		version  int
	)
	err := c.pool.QueryRow(ctx, `SELECT current_setting('server_encoding'), current_setting('server_version_num')::int`).Scan(&encoding, &version)
	if err != nil {
		return err
	}
	if version < 15_00_00 {
		about.add(Error, "use PostgreSQL 15 or later", "the server is PostgreSQL %d", version/1_00_00)
	}
	if encoding != "UTF8" {
		about.add(Error, "use a database with the encoding UTF8", "the database's encoding is %s", encoding)
	}
	if err = pg.CheckWritable(ctx, c.pool); errors.Is(err, pg.ErrReadOnly) {
		about.add(Error, "connect to the primary, and leave default_transaction_read_only off", "the database takes no writes")
		return nil
	}
	return err
}

func (c *checker) mendByMigrating() string {
	const migrate = "run `onceward migrate%s` as the schema's owner"
	name := c.schema().Name()
	return fmt.Sprintf(migrate, program.Either(name == pg.Schema("").Name(), "", " --schema "+name))
}

func (c *checker) checkSchema(ctx context.Context, about subject) error {
	schema, mend := c.schema(), c.mendByMigrating()
	rights, err := readRights(ctx, c.pool, schema)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(rights.all, func(r right) bool { return r.Object == "migrations" }) {
		about.add(Error, mend, "the database has no schema %s with Onceward's tables", schema.Name())
		c.aboutDatabase(grant).add(NotChecked, mendAbove, "the grants on Onceward's tables")
		return nil
	}
	c.checkGrants(rights)
	if !rights.has("USAGE", "") || !rights.has("SELECT", "migrations") {
		about.add(NotChecked, mendAbove, "the schema's version")
		return nil
	}
	version, err := schema.Version(ctx, c.pool)
	switch {
	case version > 0 && version < pg.Version:
		about.add(Error, mend, "schema %s is at version %d, and this program needs %d", schema.Name(), version, pg.Version)
		c.aboutDatabase(grant).add(NotChecked, mendAbove, "the grants on the tables that the migration adds")
		return nil
	case err == nil:
		c.readable = !slices.ContainsFunc(needs(everyRun), func(n need) bool { return n.privilege == "SELECT" && !rights.has(n.privilege, n.object) })
		err = c.checkShards(ctx, about, rights)
	}
	return err
}

// checkRowSecurity refuses a policy even if it hides nothing today, as the consumer does.
func (c *checker) checkRowSecurity(ctx context.Context, about subject) error {
	schemas := append(pg.Column(c.shards, func(s *pg.Shard) string { return s.Schema().Name() }), c.schema().Name())
	rows, _ := c.pool.Query(ctx, `
		SELECT n.nspname || '.' || c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE n.nspname = ANY ($1::text[]) AND c.relname = ANY ($2::text[]) AND row_security_active(c.oid) ORDER BY 1`, schemas, tables())
	guarded, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for _, table := range guarded {
		about.add(Error, "ALTER TABLE "+table+" DISABLE ROW LEVEL SECURITY; or give the role BYPASSRLS",
			"row-level security applies to this role on %s, and could hide a row", table)
	}
	return err
}

// checkNames finds the consumers whose names the ledger would refuse.
func (c *checker) checkNames(ctx context.Context, _ subject) error {
	if !c.readable {
		return nil
	}
	for _, of := range c.consumers {
		// With no features of its own to declare, a store only reads.
		used, err := (&store.Store{Pool: c.pool, Schema: c.schema(), Consumer: of.Name}).Declare(ctx)
		about := c.aboutConsumer(setting, of, "name")
		switch {
		case err != nil:
			return err
		case slices.Contains(used, entry.FeatureRemoved):
			about.add(Error, "take it out of the configuration, or give it another name", "a consumer of this name was removed")
		case slices.ContainsFunc(used, func(f entry.Feature) bool { return !f.Known() }):
			about.add(Error, "upgrade Onceward", "the consumer has used a feature that this program does not know")
		}
	}
	return nil
}
