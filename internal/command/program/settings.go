package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/command/config"
)

const defaultConfigFile = "onceward.yaml"

// Settings returns the file with the environment, and then the flags, laid over it.
func (p *Program) Settings() (config.File, error) {
	path, absent := p.ConfigPath()
	if absent {
		return p.Overlay(config.File{})
	}
	s, err := p.edition.LoadConfig(path)
	if err != nil {
		return s, UsageError{err}
	}
	return p.Overlay(s)
}

// ConfigPath returns the file to read. Only the default one may be absent, and not a file that it names.
func (p *Program) ConfigPath() (path string, absent bool) {
	if named := cmp.Or(p.Flags.config, os.Getenv("ONCEWARD_CONFIG")); named != "" {
		return named, false
	}
	_, err := os.Lstat(defaultConfigFile)
	return defaultConfigFile, errors.Is(err, fs.ErrNotExist)
}

// Overlay lays the environment, and then the flags, over a file.
func (p *Program) Overlay(s config.File) (config.File, error) {
	s.DatabaseURL = cmp.Or(p.Flags.databaseURL, os.Getenv("ONCEWARD_DATABASE_URL"), os.Getenv("DATABASE_URL"), s.DatabaseURL)
	s.Schema = cmp.Or(p.Flags.schema, os.Getenv("ONCEWARD_SCHEMA"), s.Schema)
	s.Version = cmp.Or(s.Version, "onceward/"+p.release())
	s.Kafka.Driver = cmp.Or(p.Flags.Driver, os.Getenv("ONCEWARD_DRIVER"), s.Kafka.Driver)
	s.Kafka.Brokers = strings.FieldsFunc(cmp.Or(p.Flags.brokers, os.Getenv("ONCEWARD_BROKERS"), strings.Join(s.Kafka.Brokers, ",")),
		func(r rune) bool { return r == ',' || r == ' ' })
	if err := cmp.Or(pg.Schema(s.Schema).Validate(), config.ValidateDriver(s.Kafka.Driver)); err != nil {
		return s, UsageError{err}
	}
	return s, nil
}

// PoolConfig reads the database's URL, and connects to nothing.
func (p *Program) PoolConfig(s config.File) (*pgxpool.Config, error) {
	if s.DatabaseURL == "" {
		return nil, Usagef("no database is set: pass --database-url or set ONCEWARD_DATABASE_URL (`onceward dev` starts one)")
	}
	cfg, err := pgxpool.ParseConfig(s.DatabaseURL)
	// An unescaped @ or / puts part of the password in the host or the database's name.
	if err != nil || strings.Contains(cfg.ConnConfig.Host+cfg.ConnConfig.Database, "@") && strings.Contains(s.DatabaseURL, "://") {
		// The parser's message quotes the URL, and cannot always find the password in a broken one.
		return nil, Usagef("the database URL cannot be read; its form is postgres://user:password@host:5432/name, " +
			"with any special character in the password percent-encoded")
	}
	p.sizePool(cfg, s)
	cfg.ConnConfig.ConnectTimeout = cmp.Or(cfg.ConnConfig.ConnectTimeout, 10*time.Second)
	cfg.ConnConfig.RuntimeParams["application_name"] = cmp.Or(cfg.ConnConfig.RuntimeParams["application_name"], "onceward")
	return cfg, nil
}

// Connect returns a pool that has answered. It lasts until the command ends.
func (p *Program) Connect(ctx context.Context, s config.File) (*pgxpool.Pool, error) {
	cfg, err := p.PoolConfig(s)
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(ctx, cfg)
	if err != nil {
		return nil, UsageError{err}
	}
	p.Defer(pool.Close)
	if err := pool.Ping(ctx); err != nil {
		return nil, fmt.Errorf("cannot reach PostgreSQL: %w", err)
	}
	return pool, nil
}

// sizePool sets what the URL leaves out. Connections are made only as needed, and given back when idle.
func (p *Program) sizePool(cfg *pgxpool.Config, s config.File) {
	// Three replicas then fit a stock PostgreSQL's 100 connections, with room for others.
	const modest = 20
	unset := func(name string) bool { return !strings.Contains(s.DatabaseURL, name) }
	if unset("pool_max_conns") {
		wanted, most := 2, modest
		for _, c := range s.Consumers {
			own := min(2*cmp.Or(c.Workers, 4), 64) + 1
			// A consumer that was given many workers can still use them.
			wanted, most = wanted+own, max(most, own+2)
		}
		if p.register != nil {
			// The program's own consumers are not known until there is a pool, and its handlers may use the pool too.
			most = max(most, 34)
			wanted = most
		}
		cfg.MaxConns = int32(min(wanted, most))
	}
	if unset("pool_max_conn_idle_time") {
		cfg.MaxConnIdleTime = 5 * time.Second
	}
	if unset("pool_health_check_period") {
		// Each check reorders the pool, so that idle connections are used again. The next check must find them idle long enough.
		cfg.HealthCheckPeriod = 10 * time.Second
	}
}

// Transport lasts until the command ends.
func (p *Program) Transport(k config.Kafka) (onceward.Transport, error) {
	if len(k.Brokers) == 0 {
		return nil, Usagef("no Kafka brokers are set: pass --brokers or set ONCEWARD_BROKERS (`onceward dev` starts one)")
	}
	driver, linked := p.edition.Drivers[cmp.Or(k.Driver, "franz")]
	if !linked {
		return nil, Usagef("this program has no %s driver; pass --driver franz, or mount cli.Run", k.Driver)
	}
	cfg, err := k.Settings()
	if err != nil {
		return nil, UsageError{err}
	}
	cfg.Logger = p.Log
	t := driver(cfg)
	p.Defer(func() { _ = t.Close() })
	return t, nil
}

// Migrated returns the settings, and a pool on a database that has the schema.
func (p *Program) Migrated(ctx context.Context) (config.File, *pgxpool.Pool, error) {
	s, err := p.Settings()
	if err != nil {
		return s, nil, err
	}
	pool, err := p.Connect(ctx, s)
	if err != nil {
		return s, nil, err
	}
	return s, pool, checkLedger(ctx, pool, s)
}

// checkLedger fails unless the database has the schema, in as many shards as are set.
func checkLedger(ctx context.Context, pool *pgxpool.Pool, s config.File) error {
	if err := pg.Schema(s.Schema).Check(ctx, pool); err != nil {
		return err
	}
	return pg.Schema(s.Schema).CheckShards(ctx, pool, s.Shards)
}
