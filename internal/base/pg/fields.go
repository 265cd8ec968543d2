package pg

import (
	"encoding/binary"
	"math"
	"time"
)

// The constructors are not inlined, since each column would add a copy of their closures to every program.

// Field is one column of a [Table], and how to get its value from a row.
type Field[Row any] struct {
	name, arrayType string
	// appendValue serves COPY, and array serves INSERT.
	appendValue func([]byte, *Row) []byte
	array       func([]Row) any
}

// newField takes a pick that returns false for NULL.
//
//go:noinline
func newField[Row, Value any](name, arrayType string, pick func(*Row) (Value, bool), encode func([]byte, Value) []byte) Field[Row] {
	return Field[Row]{
		name: name, arrayType: arrayType,
		appendValue: func(out []byte, row *Row) []byte {
			value, valid := pick(row)
			out = binary.BigEndian.AppendUint32(out, math.MaxUint32)
			if start := len(out); valid {
				out = encode(out, value)
				binary.BigEndian.PutUint32(out[start-4:], uint32(len(out)-start))
			}
			return out
		},
		array: func(rows []Row) any {
			return Column(rows, func(row *Row) *Value {
				if value, valid := pick(row); valid {
					return &value
				}
				return nil
			})
		},
	}
}

func appendText(out []byte, s string) []byte { return append(out, s...) }

func appendBigint(out []byte, n int64) []byte { return binary.BigEndian.AppendUint64(out, uint64(n)) }

// Text describes a text column that is never NULL.
//
//go:noinline
func Text[Row any](name string, pick func(*Row) string) Field[Row] {
	return newField(name, "text[]", func(row *Row) (string, bool) { return pick(row), true }, appendText)
}

//go:noinline
func unlessEmpty[Row any](pick func(*Row) string) func(*Row) (string, bool) {
	return func(row *Row) (string, bool) {
		s := pick(row)
		return s, s != ""
	}
}

// TextOrNull describes a text column that has NULL for an empty value.
//
//go:noinline
func TextOrNull[Row any](name string, pick func(*Row) string) Field[Row] {
	return newField(name, "text[]", unlessEmpty(pick), appendText)
}

// JSONB describes a jsonb column that has NULL for an empty text.
//
//go:noinline
func JSONB[Row any](name string, pick func(*Row) string) Field[Row] {
	const version = 1
	return newField(name, "text[]::jsonb[]", unlessEmpty(pick), func(out []byte, s string) []byte { return append(append(out, version), s...) })
}

// Bytes describes a bytea column that has NULL for nil.
//
//go:noinline
func Bytes[Row any](name string, pick func(*Row) []byte) Field[Row] {
	f := newField(name, "bytea[]", func(row *Row) ([]byte, bool) {
		b := pick(row)
		return b, b != nil
	}, func(out, b []byte) []byte { return append(out, b...) })
	f.array = func(rows []Row) any { return Column(rows, pick) }
	return f
}

// Int describes an integer column. pick returns false for NULL.
//
//go:noinline
func Int[Row any](name string, pick func(*Row) (int32, bool)) Field[Row] {
	return newField(name, "int[]", pick, func(out []byte, n int32) []byte { return binary.BigEndian.AppendUint32(out, uint32(n)) })
}

// Bigint describes a bigint column. pick returns false for NULL.
//
//go:noinline
func Bigint[Row any](name string, pick func(*Row) (int64, bool)) Field[Row] {
	return newField(name, "bigint[]", pick, appendBigint)
}

// Time describes a timestamptz column. pick returns false for NULL.
//
//go:noinline
func Time[Row any](name string, pick func(*Row) (time.Time, bool)) Field[Row] {
	// PostgreSQL counts from the year 2000.
	const epochMicros = 946_684_800_000_000
	return newField(name, "timestamptz[]", pick, func(out []byte, t time.Time) []byte { return appendBigint(out, t.UnixMicro()-epochMicros) })
}
