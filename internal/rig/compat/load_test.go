//go:build slow

package compat_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/migrations"
)

// load returns a fixture as it was dumped. Its clock is at six hours later, whatever the date is.
func load(t *testing.T, fixture string) *shop {
	t.Helper()
	dump, err := os.ReadFile("testdata/" + fixture + ".sql")
	Must(t, err)
	s := &shop{t: t, db: EmptyDatabase(t).WithClock()}
	_, err = s.db.Exec(t.Context(), "SET LOCAL check_function_bodies = off; "+string(dump))
	Must(t, err)
	var dumped time.Time
	Must(t, s.db.QueryRow(t.Context(), "SELECT at FROM public.dumped").Scan(&dumped))
	s.setClock(dumped.Add(6 * time.Hour))
	return s
}

func (s *shop) migrated() *shop {
	s.t.Helper()
	_, err := migrations.Up(s.t.Context(), s.db.Pool, migrations.Config{})
	Must(s.t, err)
	return s
}

// keepsStoredJSON finds a field that was renamed or dropped, and so would be lost when its row is next written.
func (s *shop) keepsStoredJSON() {
	eachStoredJSON([]*DB{s.db}, func(column, stored string) {
		read := reflect.New(storedJSON[column]).Interface()
		Must(s.t, json.Unmarshal([]byte(stored), read))
		written, err := json.Marshal(read)
		Must(s.t, err)
		Equal(s.t, differences(column, promisedPart(parse(s.t, written)), promisedPart(parse(s.t, []byte(stored)))), nil)
	})
}

// schemaOf describes all that migrations make. A dump has lost the blank lines of its functions.
func schemaOf(db *DB) []string {
	return db.Strings(`
		WITH own AS (SELECT oid FROM pg_namespace WHERE nspname ~ '^onceward'),
		tables AS (SELECT oid FROM pg_class WHERE relnamespace IN (TABLE own))
		SELECT regexp_replace(part, '\s+', ' ', 'g') COLLATE "C" FROM (
			SELECT concat_ws(' ', attrelid::regclass, attname, atttypid::regtype, attnotnull, attcollation::regcollation, pg_get_expr(adbin, adrelid))
			FROM pg_attribute JOIN pg_class c ON c.oid = attrelid AND relkind IN ('r', 'p', 'v') LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
			WHERE attrelid IN (TABLE tables) AND attnum > 0 AND NOT attisdropped
			UNION ALL SELECT concat_ws(' ', conrelid::regclass, conname, translate(pg_get_constraintdef(oid), '()', ''))
			FROM pg_constraint WHERE conrelid IN (TABLE tables) AND contype <> 'n'
			UNION ALL SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid IN (TABLE tables)
			UNION ALL SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE tgrelid IN (TABLE tables) AND NOT tgisinternal
			UNION ALL SELECT pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace IN (TABLE own)
		) parts (part) ORDER BY 1`)
}

// opensWhole migrates the fixture, and reads it.
func opensWhole(t *testing.T, fixture string, shards int) *shop {
	t.Helper()
	s, fresh := load(t, fixture).migrated(), EmptyDatabase(t).WithClock()
	_, err := migrations.Up(t.Context(), fresh.Pool, migrations.Config{Shards: shards})
	Must(t, err)
	Equal(t, schemaOf(s.db), schemaOf(fresh))
	s.keepsStoredJSON()
	s.answersAsWritten(fixture)
	return s
}

// unfinished returns the entries that are not yet recorded.
func (s *shop) unfinished() (all []ledger.Entry) {
	books := s.app().Ledger()
	consumers, err := books.Consumers(s.t.Context())
	Must(s.t, err)
	for _, consumer := range consumers {
		all = append(all, Collect(s.t, books.Entries(s.t.Context(), ledger.EntryFilter{Consumer: consumer}))...)
	}
	return slices.DeleteFunc(all, func(e ledger.Entry) bool { return e.State == ledger.Recorded })
}

// work drains the consumers, over as many hours as their backoffs and their waits for signals take.
func (s *shop) work(consumers ...string) {
	s.t.Helper()
	for range 5 {
		s.drain(consumers...)
		if !slices.ContainsFunc(s.unfinished(), func(e ledger.Entry) bool { return !e.DueAt.IsZero() }) {
			return
		}
		s.db.Advance(day)
	}
}

// ends says of each entry where it stood, and how it has ended.
func (s *shop) ends(before []ledger.Entry) (lines []string) {
	for _, was := range before {
		e, err := s.app().Ledger().Entry(s.t.Context(), was.Consumer, was.Key)
		Must(s.t, err)
		lines = append(lines, fmt.Sprintf("%s %s: %s, then %s (%s)", e.Consumer, e.Key, was.State, cmp.Or(string(e.Outcome), string(e.State)), e.Destination))
	}
	return lines
}

// watchEffects returns what lists the effects from now on. That fails if any has ever been made twice.
func (s *shop) watchEffects() func() []string {
	last := s.db.Int("SELECT max(id) FROM public.effects")
	return func() []string {
		s.t.Helper()
		Equal(s.t, s.db.Strings("SELECT what FROM public.effects GROUP BY what HAVING count(*) > 1"), nil)
		return s.db.Strings(`SELECT trim(what || ': ' || detail) FROM public.effects WHERE id > $1 ORDER BY what COLLATE "C"`, last)
	}
}

// repeatAll delivers again each record that the fixture had. It returns how many were duplicates, and what the others were.
func (s *shop) repeatAll() (duplicates int, others []string) {
	for _, row := range s.db.Strings("SELECT consumer || ' ' || record FROM public.delivered ORDER BY id") {
		consumer, encoded, _ := strings.Cut(row, " ")
		var r event.Record
		Must(s.t, json.Unmarshal([]byte(encoded), &r))
		result, err := s.app(consumer).Deliver(s.t.Context(), consumer, r)
		Must(s.t, err)
		if result.Disposition == ledger.DuplicateSkipped {
			duplicates++
		} else {
			others = append(others, strings.TrimSpace(consumer+" "+result.EventID)+" "+string(result.Disposition))
		}
	}
	return duplicates, others
}
