package pg

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
)

const (
	// The signature of COPY's binary format, with no flags and no extension.
	copyHeader = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	// From about this many bytes, COPY saves more than the round trip that it costs.
	minCopyBytes = 48 << 10
	maxKeptBytes = 1 << 20
)

// Table adds rows to one table, by whichever of INSERT and COPY is faster for them.
type Table[Row any] struct {
	fields       []Field[Row]
	insert, copy string
}

// NewTable describes a table of the default schema, by the columns that new rows fill.
func NewTable[Row any](name string, fields ...Field[Row]) *Table[Row] {
	names, arrays := make([]string, len(fields)), make([]string, len(fields))
	for i, f := range fields {
		names[i], arrays[i] = f.name, fmt.Sprintf("unnest($%d::%s)", i+1, f.arrayType)
	}
	target := name + " (" + strings.Join(names, ", ") + ")"
	return &Table[Row]{fields, "INSERT INTO " + target + " SELECT " + strings.Join(arrays, ", "), "COPY " + target + " FROM STDIN (FORMAT binary)"}
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Add queues an INSERT of the rows in batch, or else copies them at once in tx. Unlike pgx's own
// COPY, this needs no round trip to learn the columns' types, and allocates nothing for a value.
func (t *Table[Row]) Add(ctx context.Context, tx pgx.Tx, batch *pgx.Batch, shard Shard, rows []Row) (err error) {
	if len(rows) == 0 {
		return nil
	}
	buffer := buffers.Get().(*[]byte)
	*buffer = t.appendRows((*buffer)[:0], rows)
	if len(*buffer) < minCopyBytes {
		batch.Queue(shard.SQL(t.insert), Column(t.fields, func(f *Field[Row]) any { return f.array(rows) })...)
	} else {
		_, err = tx.Conn().PgConn().CopyFrom(ctx, bytes.NewReader(*buffer), shard.SQL(t.copy))
	}
	// After a failure, pgconn may still be reading the buffer.
	if err == nil && cap(*buffer) <= maxKeptBytes {
		buffers.Put(buffer)
	}
	return err
}

// appendRows writes the rows in COPY's binary format.
func (t *Table[Row]) appendRows(out []byte, rows []Row) []byte {
	out = append(out, copyHeader...)
	for i := range rows {
		out = binary.BigEndian.AppendUint16(out, uint16(len(t.fields)))
		for f := range t.fields {
			out = t.fields[f].appendValue(out, &rows[i])
		}
	}
	return append(out, 0xff, 0xff)
}
