// Package finder finds the request that an id belongs to, when that is not the request's own id.
//
// No index has an event id, a destination or a hashed outside key, since every delivery would pay for
// it. So a search reads either what is open or recent, or whole tables.
package finder

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
)

// Recent is how many of each consumer's deliveries in each shard, and of the published and the discarded events, a quick search reads.
const Recent = 50

// Match is something that has the id.
type Match struct {
	// As is "event id", "destination" or "outside key".
	As string
	// RequestID is empty for the review of a record that names no request. ReviewID is then set.
	RequestID string
	ReviewID  int64
}

// Finder searches one schema.
type Finder struct {
	Pool   *pgxpool.Pool
	Schema pg.Schema
}

// KeysIn returns the keys that a text spells out. A key does, and so does an outside key that is not hashed.
func KeysIn(text string) (keys []event.Key) {
	parts := strings.SplitN(text, "|", 8)
	for i := 0; i+3 <= len(parts); i++ {
		if key, err := event.ParseKey(strings.Join(parts[i:i+3], "|")); err == nil {
			keys = append(keys, key)
		}
	}
	return keys
}

// selectMatches takes a WITH clause that names the rows to read: events, entries and reviews.
func selectMatches(sources string) string {
	return sources + `
		SELECT 'event id', request_id COLLATE "C", 0::bigint FROM events WHERE event_id = $1 AND request_id IS NOT NULL
		UNION
		SELECT 'event id', coalesce(request_id, ''), CASE WHEN request_id IS NULL THEN id ELSE 0 END FROM reviews WHERE event_id = $1
		UNION
		SELECT CASE WHEN event_id = $1 THEN 'event id' WHEN progress @> ` + stepWith("key") + ` THEN 'outside key' ELSE 'destination' END, request_id, 0
		FROM entries WHERE $1 IN (event_id, destination) OR progress @> ` + stepWith("key") + ` OR progress @> ` + stepWith("destination") + `
		ORDER BY 2, 3, 1 LIMIT $2`
}

// The subquery is worked out once, and not for each row.
func stepWith(field string) string {
	return `(SELECT jsonb_build_object('steps', jsonb_build_array(jsonb_build_object('` + field + `', $1::text))))`
}

var (
	selectQuickly = selectMatches(`
		WITH latest AS (
			SELECT d.* FROM unnest($3::text[]) AS c (name), LATERAL (
				SELECT consumer, request_id, operation, revision, event_id FROM onceward.deliveries WHERE consumer = name ORDER BY id DESC LIMIT $4) d
		), events AS (SELECT * FROM latest), entries AS (
			SELECT request_id, event_id, destination, progress FROM onceward.entries WHERE consumer = ANY ($3) AND state <> 'RECORDED'
			UNION ALL
			SELECT e.* FROM latest d, LATERAL (
				SELECT request_id, event_id, destination, progress FROM onceward.entries
				WHERE (consumer, request_id, operation, revision) = (d.consumer, d.request_id, d.operation, d.revision) LIMIT 1) e
		), reviews AS (SELECT * FROM onceward.reviews WHERE closed_at IS NULL)`)

	selectEverywhere = selectMatches(`
		WITH events AS (SELECT event_id, request_id FROM onceward.deliveries), entries AS (
			SELECT request_id, event_id, destination, progress FROM onceward.entries
			UNION ALL SELECT request_id, event_id, destination, progress FROM onceward.runs
		), reviews AS (SELECT * FROM onceward.reviews)`)
)

// selectSent takes a clause for each table that may be too long to read. These tables are in no shard.
func selectSent(discards, published string) string {
	return `
		SELECT DISTINCT 'event id', request_id COLLATE "C", 0::bigint FROM (
			SELECT event_id, request_id FROM onceward.outbox
			UNION ALL (SELECT event_id, request_id FROM onceward.discards` + discards + `)
			UNION ALL (SELECT event_id, request_id FROM onceward.published` + published + `)) events
		WHERE event_id = $1 AND request_id IS NOT NULL ORDER BY 2 LIMIT $2`
}

var (
	selectSentLately = selectSent(fmt.Sprint(` ORDER BY id DESC LIMIT `, Recent), fmt.Sprint(` ORDER BY published_at DESC LIMIT `, Recent))
	selectSentEver   = selectSent("", "")
)

// Quickly reads the outbox, the open reviews, the consumers' unfinished entries, and what is [Recent].
// It returns up to limit matches, and a request only once.
func (f Finder) Quickly(ctx context.Context, id string, consumers []string, limit int) ([]Match, error) {
	return f.find(ctx, selectSentLately, selectQuickly, id, limit, consumers, Recent)
}

// Everywhere is [Finder.Quickly] for whole tables.
func (f Finder) Everywhere(ctx context.Context, id string, limit int) ([]Match, error) {
	return f.find(ctx, selectSentEver, selectEverywhere, id, limit)
}

// find runs the first query in the main schema, and the second in each shard. Only that one is given more.
func (f Finder) find(ctx context.Context, sent, received, id string, limit int, more ...any) (found []Match, err error) {
	read := func(ctx context.Context, query string, more ...any) error {
		rows, _ := f.Pool.Query(ctx, query, append([]any{pgx.QueryExecModeExec, id, limit}, more...)...) // AppendRows returns the error.
		found, err = pgx.AppendRows(found, rows, pgx.RowToStructByPos[Match])
		return err
	}
	shards, err := f.Schema.Shards(ctx, f.Pool)
	if err == nil {
		err = read(ctx, f.Schema.SQL(sent))
	}
	for i := 0; err == nil && i < len(shards); i++ {
		err = shards.Health(f.Pool).Reach(ctx, shards[i:i+1], func(ctx context.Context) error { return read(ctx, shards[i].SQL(received), more...) })
	}
	slices.SortFunc(found, func(a, b Match) int {
		return cmp.Or(cmp.Compare(a.RequestID, b.RequestID), cmp.Compare(a.ReviewID, b.ReviewID), cmp.Compare(a.As, b.As))
	})
	found = slices.CompactFunc(found, func(a, b Match) bool { return a.RequestID == b.RequestID && a.ReviewID == b.ReviewID })
	return found[:min(len(found), limit)], f.Schema.Explain(err)
}
