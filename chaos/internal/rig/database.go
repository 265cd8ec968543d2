package rig

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/jackc/pgx/v5/pgxpool"
)

// Nothing in effects or endings is unique, so only Onceward can keep a row from being doubled.
const businessTables = `
	CREATE TABLE transactions (id text PRIMARY KEY, committed boolean NOT NULL);
	CREATE TABLE endings (consumer text, request_id text, revision bigint, outcome text);
	CREATE TABLE effects (id bigint GENERATED ALWAYS AS IDENTITY, consumer text, request_id text, revision bigint, event_id text,
		cents bigint, run integer NOT NULL DEFAULT 1, undone boolean NOT NULL DEFAULT false, parted boolean NOT NULL DEFAULT false,
		reset bigint NOT NULL DEFAULT 0);
	CREATE INDEX ON effects (consumer, request_id)`

// ParseDatabaseURL refuses what the proxies could not reach, or could not read.
func ParseDatabaseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Port() == "" || u.Query().Get("sslmode") != "disable" {
		return nil, errors.New("it must be like postgres://USER@HOST:PORT/DATABASE?sslmode=disable")
	}
	return u, nil
}

func (r *Rig) urlAt(host string) string {
	u := *r.address
	u.Host = host
	return u.String()
}

// ledgers returns the schemas that have the entries.
func ledgers(shards int) (schemas []string) {
	if shards == 0 {
		return []string{"onceward"}
	}
	for i := range shards {
		schemas = append(schemas, fmt.Sprint("onceward_s", i))
	}
	return schemas
}

func (r *Rig) prepareDatabase(ctx context.Context) error {
	proxy, err := r.Network.Proxy(WritersLink, r.address.Host)
	if err != nil {
		return err
	}
	r.WritersURL, r.DB.Ledgers = r.urlAt(proxy), ledgers(r.Shards)
	if r.DB.Pool, err = pgxpool.New(ctx, r.address.String()); err != nil {
		return err
	}
	if _, err := r.DB.Exec(ctx, businessTables); err != nil {
		return fmt.Errorf("making the tables, which needs an empty database: %w", err)
	}
	_, err = r.Command(ctx, "migrate")
	return err
}

// Progress is how far Onceward says that it has come. It only decides when to go on, never the verdict.
type Progress struct {
	// Begun counts the consumers that have a position, and Read the records below those.
	Begun, Read int64
	// Rereading says that a repair has put records in doubt that are not yet read again.
	Rereading bool
}

const selectProgress = `
	SELECT count(DISTINCT consumer), coalesce(sum(next_offset), 0)::bigint, coalesce(bool_or(next_offset < doubt_until), false)
	FROM onceward.positions`

// Progress reads the positions.
func (r *Rig) Progress(ctx context.Context) (p Progress, err error) {
	err = r.DB.QueryRow(ctx, selectProgress).Scan(&p.Begun, &p.Read, &p.Rereading)
	return p, err
}

// AwaitConsumers returns once every group has found its coordinator, and has read what a repair put in
// doubt. Kafka makes the topic for their offsets only then, and cannot while a broker is dead.
func (r *Rig) AwaitConsumers(ctx context.Context) error {
	return Await(ctx, "the consumers", func(ctx context.Context) error {
		p, err := r.Progress(ctx)
		if err == nil && (p.Begun < int64(len(Streams)) || p.Rereading) {
			return fmt.Errorf("they have come only this far: %+v", p)
		}
		return err
	})
}
