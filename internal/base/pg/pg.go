// Package pg holds what every package that speaks SQL shares: the schema's name and version,
// and the meaning of PostgreSQL's errors.
package pg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
)

// Version is the newest migration that this code needs.
const Version = 14

// UnfinishedSince is the SQL for when an unfinished entry's present run began.
const UnfinishedSince = `coalesce((mend ->> 'at')::timestamptz, created_at)`

// With rows between them, InsertTallies and AddOnConflict are the SQL that adds to a consumer's counters.
const (
	InsertTallies = ` INSERT INTO onceward.tallies AS t (consumer, minute, backend, measure, n) `
	AddOnConflict = ` ON CONFLICT ON CONSTRAINT one_tally_per_backend DO UPDATE SET n = t.n + excluded.n`
)

const (
	defaultSchema       = "onceward"
	readOnlyTransaction = "25006"
)

// Schema names the PostgreSQL schema that holds Onceward's tables. Empty means "onceward".
type Schema string

// Name returns the schema's name, unquoted.
func (s Schema) Name() string { return cmp.Or(string(s), defaultSchema) }

var schemaName = regexp.MustCompile(`^[a-z_][a-z0-9_]{0,62}$`)

// Validate refuses names that would need quoting, which function bodies and goose cannot give.
func (s Schema) Validate() error {
	if !schemaName.MatchString(s.Name()) {
		return fmt.Errorf("schema %q must be 1 to 63 of a-z 0-9 _, and not begin with a digit", s.Name())
	}
	return nil
}

// SQL points a statement written for the default schema at this one.
func (s Schema) SQL(statement string) string {
	if s.Name() == defaultSchema {
		return statement
	}
	return strings.ReplaceAll(statement, defaultSchema+".", pgx.Identifier{s.Name()}.Sanitize()+".")
}

// Check fails unless the schema has every migration that this code needs. A newer schema passes.
func (s Schema) Check(ctx context.Context, pool *pgxpool.Pool) error {
	_, err := s.Version(ctx, pool)
	return err
}

// Version is Check, and also returns the schema's version.
func (s Schema) Version(ctx context.Context, pool *pgxpool.Pool) (version int64, err error) {
	if err := s.Validate(); err != nil {
		return 0, err
	}
	var batch pgx.Batch
	// A sharded ledger refuses to show its version to the first release, and shows us the one that all its shards have.
	batch.Queue(`SELECT ` + MarkWriter)
	batch.Queue(s.SQL(`SELECT coalesce(max(version_id), 0) FROM onceward.migrations`)).QueryRow(func(row pgx.Row) error { return row.Scan(&version) })
	err = Send(ctx, pool, &batch)
	if err == nil && version < Version {
		err = s.notMigrated()
	}
	return version, s.Explain(err)
}

// Explain says what to do about the error of one of our own statements, when its cause is in how
// the database is set up.
func (s Schema) Explain(err error) error {
	switch Code(err) {
	case "3F000", "42P01", "42883": // no such schema, table or function
		return s.notMigrated()
	case "42704", "42P10", "42703": // no such constraint or column, as in the views that a move leaves
		return withAdvice(err, "if the ledger has been moved into shards, restart this program")
	}
	return Advise(err)
}

// Advise is Explain for an error that may come from a handler's statement too.
func Advise(err error) error {
	advice := ""
	switch Code(err) {
	case "42501":
		advice = "the role needs the grants in docs/operations.md"
	case "42P05", "26000": // a prepared statement of another session
		advice = "behind a transaction pooler, add default_query_exec_mode=cache_describe to the database URL"
	}
	return withAdvice(err, advice)
}

func withAdvice(err error, advice string) error {
	if advice == "" || strings.Contains(err.Error(), advice) {
		return err
	}
	return fmt.Errorf("%w; %s", err, advice)
}

func (s Schema) notMigrated() error {
	command := "onceward migrate"
	if s.Name() != defaultSchema {
		command += " --schema " + s.Name()
	}
	return fmt.Errorf("the schema is missing or out of date: run `%s`, or call migrations.Up", command)
}

// Code returns the SQLSTATE in err, or "" if the server did not raise it.
func Code(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}

// IsRace reports a deadlock or a serialization failure: bad luck, which says nothing about the work.
func IsRace(err error) bool {
	code := Code(err)
	return code == "40P01" || code == "40001"
}

// IsLockTimeout reports that a statement gave up waiting for a lock.
func IsLockTimeout(err error) bool { return Code(err) == "55P03" }

// IsCancelled reports that the server stopped a statement, at its timeout or because somebody asked.
func IsCancelled(err error) bool { return Code(err) == "57014" }

// ErrDeferredTooLong reports that the server stopped the work that a transaction had deferred to its COMMIT.
var ErrDeferredTooLong = errors.New("a deferred trigger or constraint passed the deadline")

// IsRefusal reports that a working server said no to a statement, as opposed to being down, out
// of resources or read-only.
func IsRefusal(err error) bool {
	if errors.Is(err, ErrDeferredTooLong) {
		return true
	}
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || len(pgErr.Code) != 5 {
		return errors.Is(err, pgx.ErrTxCommitRollback)
	}
	switch pgErr.Code[:2] {
	case "08", "53", "57", "58": // connection, resources, operator, system
		return false
	}
	return cmp.Or(pgErr.SeverityUnlocalized, pgErr.Severity) == "ERROR" && pgErr.Code != readOnlyTransaction
}

// Rollback ends tx even when ctx is done. If it fails, pgx closes the connection, to the same effect.
func Rollback(ctx context.Context, tx pgx.Tx) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_ = tx.Rollback(ctx)
}

// Column picks one field from each row, as an array for unnest.
func Column[Row, Field any](rows []Row, pick func(*Row) Field) []Field {
	column := make([]Field, len(rows))
	for i := range rows {
		column[i] = pick(&rows[i])
	}
	return column
}

// PinPlan keeps the rest of a transaction's statements on their indexes. With stale statistics, or a
// plan that was cached while a table was small, each would read all of it.
const PinPlan = `SELECT ` + SetPinned

// SetPinned is the select list of [PinPlan].
const SetPinned = `set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)`

// SetGeneric is a select list that keeps the plans of the rest of a transaction's statements. For a few
// rows the server would plan each anew, which takes longer than running it.
const SetGeneric = `set_config('plan_cache_mode', 'force_generic_plan', true)`

// SetUnsorted is a select list that makes scans follow an index. One that is sorted afterwards cannot stop at its first rows.
const SetUnsorted = `set_config('enable_sort', 'off', true)`

// CollectInto returns a batch's callback that adds all of a statement's rows.
func CollectInto[T any](all *[]T, scan pgx.RowToFunc[T]) func(pgx.Rows) error {
	return func(rows pgx.Rows) error {
		more, err := pgx.CollectRows(rows, scan)
		if *all == nil {
			*all = more
		} else {
			*all = append(*all, more...)
		}
		return err
	}
}

// Position returns the position in two nullable columns, or nil.
func Position(partition pgtype.Int4, offset pgtype.Int8) *event.Position {
	if !partition.Valid {
		return nil
	}
	return &event.Position{Partition: partition.Int32, Offset: offset.Int64}
}

// TimeOrNull makes the zero time NULL.
func TimeOrNull(t time.Time) pgtype.Timestamptz {
	return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()}
}
