package main

import (
	"context"
	"fmt"
	"net/url"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/migrations"
)

// workers is how many transactions each side may have under way, wherever the benchmark decides that.
const workers = 8

type database struct {
	*pgxpool.Pool
	url string
}

// newDatabase returns a database that has Onceward's empty tables, and the business's.
func (s *scope) newDatabase() *database {
	server := s.postgres()
	template := keep(s.run, "template", func(s *scope) string {
		s.exec(server, "CREATE DATABASE migrated")
		db := s.connect(server.sibling("migrated"))
		defer db.Close()
		_, err := migrations.Up(s.ctx, db.Pool, migrations.Config{})
		s.must(err)
		s.exec(db, createInvoices)
		return "migrated"
	})
	name := s.unique("trial")
	s.exec(server, "CREATE DATABASE "+name+" TEMPLATE "+template)
	// This forces a checkpoint, so the next trial does not pay for this one's writes.
	s.cleanup(func() { _, _ = server.Exec(s.run.ctx, "DROP DATABASE "+name+" WITH (FORCE)") })
	address := server.sibling(name)
	if s.far {
		address = s.farAddress(address)
	}
	db := s.connect(address)
	s.openConnections(db, workers)
	return db
}

func (db *database) sibling(name string) string {
	address, _ := url.Parse(db.url) // it has been connected to
	address.Path = name
	return address.String()
}

func (s *scope) connect(address string) *database { return s.connectUpTo(address, 4*workers) }

func (s *scope) connectUpTo(address string, connections int) *database {
	cfg, err := pgxpool.ParseConfig(address)
	s.must(err)
	cfg.MaxConns = int32(connections)
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(s.ctx), cfg)
	s.must(err)
	s.cleanup(pool.Close)
	return &database{pool, address}
}

// withConnections returns another pool for a database, with n connections, all open.
func (s *scope) withConnections(db *database, n int) *database {
	db = s.connectUpTo(db.url, n)
	s.openConnections(db, n)
	return db
}

// openConnections keeps the cost of connecting out of the timed work.
func (s *scope) openConnections(db *database, n int) {
	for range n {
		conn, err := db.Acquire(s.ctx)
		s.must(err)
		defer conn.Release()
	}
}

func (s *scope) exec(db *database, statement string, args ...any) {
	_, err := db.Exec(s.ctx, statement, args...)
	s.must(err)
}

// integer returns a query's only value.
func (s *scope) integer(db *database, query string) (n int) {
	s.must(db.QueryRow(s.ctx, query).Scan(&n))
	return n
}

// expect fails unless a query's only value is want.
func (s *scope) expect(db *database, query string, want int) {
	if got := s.integer(db, query); got != want {
		s.must(fmt.Errorf("%s gave %d, not %d", query, got, want))
	}
}

// column returns a query's only column.
func column[T any](s *scope, db *database, query string, args ...any) []T {
	rows, _ := db.Query(s.ctx, query, args...) // CollectRows returns the error
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	s.must(err)
	return values
}

// columnsOf lists the columns that can be written, as the live schema has them.
func (s *scope) columnsOf(db *database, table string) []string {
	return column[string](s, db, `
		SELECT quote_ident(attname) FROM pg_attribute
		WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = '' AND attidentity = ''
		ORDER BY attnum`, table)
}
