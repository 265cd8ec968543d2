// Package sql is a handler that runs one SQL statement for each new event.
//
// The statement commits with the ledger entry, or not at all. An event's data reaches it only as
// bound parameters, and is never pasted into its text.
package sql

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/pipeline"
	"github.com/onceward/onceward/retry"
)

// blank is white space and comments.
const blank = `(?:\s|--[^\r\n]*(?:[\r\n]|$)|/\*(?:[^*]|\*+[^*/])*\*+/)`

var onlyComments = regexp.MustCompile(`^(?:;|` + blank + `)*$`)

// A parameter takes its value from how an entry ended. For a handler, only the work is set.
type parameter struct {
	oid    uint32
	format int16
	value  func(inbox.Ended) ([]byte, error)
}

func textParameter(pick func(inbox.Ended) string) parameter {
	return parameter{oid: pgtype.TextOID, value: func(w inbox.Ended) ([]byte, error) { return []byte(pick(w)), nil }}
}

// headerParameter is NULL without the header.
func headerParameter(name string) parameter {
	return parameter{oid: pgtype.TextOID, value: func(w inbox.Ended) ([]byte, error) {
		if value := w.Record.Headers.Get(name); value != "" {
			return []byte(value), nil
		}
		return nil, nil
	}}
}

var parameters = pgx.NamedArgs{
	"key":        textParameter(func(w inbox.Ended) string { return w.Key.String() }),
	"request_id": textParameter(func(w inbox.Ended) string { return w.Key.RequestID }),
	"operation":  textParameter(func(w inbox.Ended) string { return w.Key.Operation }),
	"event_id":   textParameter(func(w inbox.Ended) string { return w.EventID }),
	"type":       textParameter(func(w inbox.Ended) string { return w.Type }),
	"table":      headerParameter(inbox.HeaderTable),
	"row_key":    headerParameter(inbox.HeaderRowKey),
	"revision": parameter{oid: pgtype.Int8OID, value: func(w inbox.Ended) ([]byte, error) {
		return strconv.AppendInt(nil, w.Key.Revision, 10), nil
	}},
	"run": parameter{oid: pgtype.Int8OID, value: func(w inbox.Ended) ([]byte, error) { return []byte(strconv.Itoa(w.Run())), nil }},
	"replaces": parameter{oid: pgtype.TextOID, value: func(w inbox.Ended) ([]byte, error) {
		if w.Redo == nil || !w.Redo.Succeeded {
			return nil, nil
		}
		return []byte(w.Redo.Destination), nil
	}},
	"payload": parameter{oid: pgtype.TextOID, value: payloadAsText},
	"payload_bytes": parameter{oid: pgtype.ByteaOID, format: pgtype.BinaryFormatCode, value: func(w inbox.Ended) ([]byte, error) {
		return w.Record.Value, nil
	}},
}

func payloadAsText(w inbox.Ended) ([]byte, error) {
	payload := w.JSON()
	if !utf8.Valid(payload) || bytes.IndexByte(payload, 0) >= 0 {
		return nil, retry.Persistent(errors.New("@payload is text, and this payload holds a NUL or is not UTF-8; use @payload_bytes"))
	}
	return payload, nil
}

// No parameter tells of an earlier revision, so the revisions of one request can be sent together.
type serial = pipeline.Serial

// Handler runs one statement.
type Handler struct {
	serial
	statement  string
	parameters []parameter
	oids       []uint32
	formats    []int16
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
func New(statement string) (*Handler, error) { return compile(statement, parameters) }

func compile(statement string, parameters pgx.NamedArgs) (*Handler, error) {
	if onlyComments.MatchString(statement) {
		// The server would run it without complaint, and every event would succeed with nothing done.
		return nil, errors.New("the statement is empty, or is all comment")
	}
	rewritten, args, err := parameters.RewriteQuery(context.Background(), nil, statement, nil)
	if err != nil {
		return nil, err
	}
	h := &Handler{statement: rewritten}
	h.serial = pipeline.SerialFor(h)
	for _, arg := range args {
		p, ok := arg.(parameter)
		if !ok {
			return nil, fmt.Errorf("the statement uses %s; there are @%s", unknownIn(statement, parameters), strings.Join(slices.Sorted(maps.Keys(parameters)), ", @"))
		}
		h.parameters, h.oids, h.formats = append(h.parameters, p), append(h.oids, p.oid), append(h.formats, p.format)
	}
	return h, nil
}

var placeholder = regexp.MustCompile(`@([a-zA-Z_]\w*)`)

// unknownIn is only for the message: it may also name an @ inside a string or a comment.
func unknownIn(statement string, parameters pgx.NamedArgs) string {
	var names []string
	for _, match := range placeholder.FindAllStringSubmatch(statement, -1) {
		if parameters[match[1]] == nil {
			names = append(names, match[0])
		}
	}
	return "an unknown parameter (" + strings.Join(names, " or ") + ")"
}

// Handle implements [inbox.Handler].
func (h *Handler) Handle(ctx context.Context, tx pgx.Tx, work inbox.Work) (destination string, err error) {
	result, err := h.run(ctx, tx, inbox.Ended{Work: work})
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
		values, err := h.valuesFor(inbox.Ended{Work: work})
		switch {
		case err != nil:
			return nil, pipeline.Failure{Key: work.Key, Err: err}
		case i == 0:
			batch.ExecParams(h.statement, values, h.oids, h.formats, nil)
		default:
			// The unnamed statement lasts until the next one, and needs nothing of a transaction pooler.
			batch.ExecPrepared("", values, h.formats, nil)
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

func (h *Handler) run(ctx context.Context, tx pgx.Tx, work inbox.Ended) (*pgconn.ResultReader, error) {
	values, err := h.valuesFor(work)
	if err != nil {
		return nil, err
	}
	// tx.Exec would let the server infer each type from its first use, so that @payload::jsonb
	// in one place would make @payload jsonb in all.
	return tx.Conn().PgConn().ExecParams(ctx, h.statement, values, h.oids, h.formats, nil), nil
}

func (h *Handler) valuesFor(work inbox.Ended) (values [][]byte, err error) {
	values = make([][]byte, len(h.parameters))
	for i, p := range h.parameters {
		if values[i], err = p.value(work); err != nil {
			return nil, err
		}
	}
	return values, nil
}
