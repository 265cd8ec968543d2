// Package usersql compiles the statements that a user gives to handlers/sql, which explains their parameters.
// The check of a configuration reads the same statements, to ask the server about them.
package usersql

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
	"github.com/onceward/onceward/retry"
)

// Blank matches white space and comments.
const Blank = `(?:\s|--[^\r\n]*(?:[\r\n]|$)|/\*(?:[^*]|\*+[^*/])*\*+/)`

var onlyComments = regexp.MustCompile(`^(?:;|` + Blank + `)*$`)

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

// Statement is one as the server gets it.
type Statement struct {
	// Text has numbered parameters. Types has the OID of each, and Formats its format code.
	Text       string
	Types      []uint32
	Formats    []int16
	parameters []parameter
}

// Compile is for the statement of a handler or of a lookup.
func Compile(statement string) (*Statement, error) { return compile(statement, parameters) }

// CompileFinish is for a statement that is also told how its entry ended.
func CompileFinish(statement string) (*Statement, error) {
	all := pgx.NamedArgs{
		"outcome":     textParameter(func(e inbox.Ended) string { return string(e.Outcome) }),
		"destination": textParameter(func(e inbox.Ended) string { return e.Destination }),
		"reason":      textParameter(func(e inbox.Ended) string { return e.Reason }),
	}
	maps.Copy(all, parameters)
	return compile(statement, all)
}

func compile(statement string, parameters pgx.NamedArgs) (*Statement, error) {
	if onlyComments.MatchString(statement) {
		// The server would run it without complaint, and every event would succeed with nothing done.
		return nil, errors.New("the statement is empty, or is all comment")
	}
	rewritten, args, err := parameters.RewriteQuery(context.Background(), nil, statement, nil)
	if err != nil {
		return nil, err
	}
	s := &Statement{Text: rewritten}
	for _, arg := range args {
		p, ok := arg.(parameter)
		if !ok {
			return nil, fmt.Errorf("the statement uses %s; there are @%s", unknownIn(statement, parameters), strings.Join(slices.Sorted(maps.Keys(parameters)), ", @"))
		}
		s.parameters, s.Types, s.Formats = append(s.parameters, p), append(s.Types, p.oid), append(s.Formats, p.format)
	}
	return s, nil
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

// Run sends the statement with the values of some work.
func (s *Statement) Run(ctx context.Context, tx pgx.Tx, work inbox.Ended) (*pgconn.ResultReader, error) {
	values, err := s.Values(work)
	if err != nil {
		return nil, err
	}
	// tx.Exec would let the server infer each type from its first use, so that @payload::jsonb
	// in one place would make @payload jsonb in all.
	return tx.Conn().PgConn().ExecParams(ctx, s.Text, values, s.Types, s.Formats, nil), nil
}

// Values returns one for each numbered parameter.
func (s *Statement) Values(work inbox.Ended) (values [][]byte, err error) {
	values = make([][]byte, len(s.parameters))
	for i, p := range s.parameters {
		if values[i], err = p.value(work); err != nil {
			return nil, err
		}
	}
	return values, nil
}
