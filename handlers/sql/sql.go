// Package sql is a handler that runs one SQL statement for each new event.
//
// The statement commits with the ledger entry, or not at all. An event's data reaches it only as
// bound parameters, and is never pasted into its text.
package sql

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/pipeline"
	"github.com/onceward/onceward/internal/usersql"
	"github.com/onceward/onceward/retry"
)

// No parameter tells of an earlier revision, so the revisions of one request can be sent together.
type serial = pipeline.Serial

// Handler runs one statement.
type Handler struct {
	serial
	statement *usersql.Statement
}

// New returns a handler for statement, which may use these parameters:
//
//   - @key, @request_id, @operation, @event_id, @type and @payload, as text;
//   - @revision and @run, as bigint;
//   - @replaces, the destination of the key's earlier run that succeeded, as text, or NULL;
//   - @table and @row_key, a change event's schema.table and its key's columns in JSON, as text, or NULL;
//   - @payload_bytes, the record's own bytes, as bytea.
//
// They are bound, never pasted into the statement. A null payload is NULL. If the statement
// returns rows, the first column of the first is the entry's destination.
//
// A value that PostgreSQL refuses as bad data, or as a NULL where none may be, sends its entry to
// review at once. Any other error is retried.
func New(statement string) (*Handler, error) {
	compiled, err := usersql.Compile(statement)
	if err != nil {
		return nil, err
	}
	h := &Handler{statement: compiled}
	h.serial = pipeline.SerialFor(h)
	return h, nil
}

// CheckSyntax has the server parse the statement, without running it, and reports a syntax error. It reports
// nothing else, since a missing table may well be made before an event comes, and it waits at most 2 seconds.
func (h *Handler) CheckSyntax(ctx context.Context, pool *pgxpool.Pool) error {
	if err := h.statement.Check(ctx, pool); pg.Code(err) == "42601" {
		return err
	}
	return nil
}

// Handle implements [inbox.Handler].
func (h *Handler) Handle(ctx context.Context, tx pgx.Tx, work inbox.Work) (destination string, err error) {
	result, err := h.statement.Run(ctx, tx, inbox.Ended{Work: work})
	if err != nil {
		return "", err
	}
	destination, err = destinationIn(result)
	return destination, withAdvice(judge(err), work)
}

// withAdvice names the connector's settings for a value of a change event that is not in a form which PostgreSQL reads.
func withAdvice(err error, work inbox.Work) error {
	const badText, badTime, timeOutOfRange = "22P02", "22007", "22008"
	if err == nil || work.Record.Headers.Get(inbox.HeaderRowKey) == "" || !slices.Contains([]string{badText, badTime, timeOutOfRange}, pg.Code(err)) {
		return err
	}
	return retry.Persistent(fmt.Errorf("%w; Debezium sends a decimal as base64 unless decimal.handling.mode is string, "+
		"and a date or a time as a number unless time.precision.mode is isostring", err))
}

// judge marks the error of a value that the statement cannot take. Waiting would not mend it, and
// would keep its correction waiting too. Other constraints depend on other rows, which may change.
func judge(err error) error {
	const dataException, notNullViolation = "22", "23502"
	if code := pg.Code(err); strings.HasPrefix(code, dataException) || code == notNullViolation {
		return retry.Persistent(err)
	}
	return err
}

// HandleSet implements [inbox.SetHandler]. It has the statement parsed once, and sends all its runs together.
func (h *Handler) HandleSet(ctx context.Context, tx pgx.Tx, set []inbox.Work) (destinations []string, err error) {
	var batch pgconn.Batch
	for i, work := range set {
		values, err := h.statement.Values(inbox.Ended{Work: work})
		switch {
		case err != nil:
			return nil, pipeline.Failure{Key: work.Key, Err: err}
		case i == 0:
			batch.ExecParams(h.statement.Text, values, h.statement.Types, h.statement.Formats, nil)
		default:
			// The unnamed statement lasts until the next one, and needs nothing of a transaction pooler.
			batch.ExecPrepared("", values, h.statement.Formats, nil)
		}
	}
	results := tx.Conn().PgConn().ExecBatch(ctx, &batch)
	for results.NextResult() {
		destination, err := destinationIn(results.ResultReader())
		if err != nil {
			break // Close returns it.
		}
		destinations = append(destinations, destination)
	}
	if err = judge(results.Close()); err != nil && len(destinations) < len(set) {
		return nil, pipeline.Failure{Key: set[len(destinations)].Key, Err: err}
	}
	return destinations, err
}

func destinationIn(result *pgconn.ResultReader) (destination string, err error) {
	if result.NextRow() && len(result.Values()) > 0 {
		destination = string(result.Values()[0])
	}
	_, err = result.Close()
	return destination, err
}
