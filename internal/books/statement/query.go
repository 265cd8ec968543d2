package statement

import (
	"context"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/internal/base/sheet"
)

// Query is [Layout.Read] for the result of one SQL statement. A row's line is its number.
func (l *Layout) Query(ctx context.Context, conn *pgconn.PgConn, query string, take func(*Row) error) (Source, error) {
	// After a bad row, the rest of a long result is not waited for.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r, result := l.reader(take), conn.ExecParams(ctx, query, nil, nil, nil, nil)
	err := r.readResult(result)
	if err != nil {
		cancel()
	}
	if _, failed := result.Close(); err == nil {
		err = failed
	}
	return r.finish(err)
}

func (r *reader) readResult(result *pgconn.ResultReader) error {
	more := result.NextRow()
	fields := result.FieldDescriptions()
	if !more {
		if _, err := result.Close(); err != nil {
			return err
		}
	}
	var headings []string
	for _, field := range fields {
		headings = append(headings, field.Name)
	}
	columns, missing, err := r.locate(headings)
	if len(missing) > 0 {
		return sheet.ErrorAt(1, "the result has no column %s; it has %s", sheet.List(missing), sheet.List(headings))
	}
	if err != nil {
		return &sheet.LineError{Line: 1, Err: err}
	}
	cells := make([]cell, len(columns))
	for line := 1; more; line, more = line+1, result.NextRow() {
		for i, column := range columns {
			kind := fields[column].DataTypeOID
			cells[i] = cell{sheet.Trim(string(result.Values()[column])), kind == pgtype.NumericOID || kind == pgtype.Float8OID || kind == pgtype.Float4OID}
		}
		if err := r.offer(line, cells); err != nil {
			return err
		}
	}
	return nil
}
