package format

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
)

// avroReader writes Avro's binary encoding as JSON while it reads it, so that no length or count in a record sizes an allocation.
type avroReader struct {
	writer
	data []byte
}

// Decode implements [Schema].
func (t *avroType) Decode(data []byte, options Options) ([]byte, error) {
	r := avroReader{newWriter(data, options), data}
	if t.kind == "bytes" {
		// Confluent's serializers write these with no length.
		r.binary(t, r.take(int64(len(data))))
	} else {
		r.value(t)
	}
	if len(r.data) > 0 {
		r.fail(fmt.Errorf("%d bytes follow its end", len(r.data)))
	}
	return r.finish()
}

func (r *avroReader) take(n int64) (taken []byte) {
	if n < 0 || n > int64(len(r.data)) {
		r.fail(errCutShort)
		return nil
	}
	taken, r.data = r.data[:n], r.data[n:]
	return taken
}

func (r *avroReader) long() int64 {
	n, size := binary.Varint(r.data)
	if size < 0 {
		r.fail(errors.New("a long has more than 64 bits"))
	} else if size == 0 {
		r.fail(errCutShort)
	}
	r.data = r.data[max(size, 0):]
	return n
}

func (r *avroReader) int() int32 {
	n := r.long()
	if n != int64(int32(n)) {
		r.fail(errors.New("an int has more than 32 bits"))
	}
	return int32(n)
}

// littleEndian reads an unsigned number of at most 8 bytes.
func (r *avroReader) littleEndian(size int64) uint64 {
	var padded [8]byte
	copy(padded[:], r.take(size))
	return binary.LittleEndian.Uint64(padded[:])
}

// choice reads the index of one of n things.
func (r *avroReader) choice(n int, what string) (i int, ok bool) {
	index := r.long()
	if index < 0 || index >= int64(n) {
		r.fail(fmt.Errorf("it names %s that its schema does not have", what))
	}
	return int(index), r.err == nil
}

// branch returns the type that the next value has, and whether JSON alone would hide which that is.
func (r *avroReader) branch(t *avroType) (chosen *avroType, named bool) {
	if t.kind != "union" {
		return t, false
	}
	if i, ok := r.choice(len(t.of), "a union's branch"); ok {
		return t.of[i], t.ambiguous
	}
	return t, false
}

func (r *avroReader) value(t *avroType) { r.plain(r.branch(t)) }

func (r *avroReader) plain(t *avroType, named bool) {
	if !r.next() {
		return
	}
	switch t.kind {
	case "null":
		r.null()
	case "boolean":
		b := r.littleEndian(1)
		if b > 1 {
			r.fail(errors.New("a boolean is neither 0 nor 1"))
		}
		r.boolean(b == 1)
	case "int":
		r.whole(t, int64(r.int()))
	case "long":
		r.whole(t, r.long())
	case "float":
		r.float(float64(math.Float32frombits(uint32(r.littleEndian(4)))), 32)
	case "double":
		r.float(math.Float64frombits(r.littleEndian(8)), 64)
	case "string":
		r.text(string(r.take(r.long())))
	case "bytes":
		r.binary(t, r.take(r.long()))
	case "fixed":
		r.binary(t, r.take(int64(t.size)))
	case "enum":
		if i, ok := r.choice(len(t.symbols), "an enum's symbol"); ok {
			r.text(t.symbols[i])
		}
	case "array":
		r.blocks('[', ']', t.of[0], r.item)
	case "map":
		r.blocks('{', '}', t.of[0], func() { r.member(string(r.take(r.long()))) })
	case "record":
		r.record(t, named)
	default:
		r.fail(fmt.Errorf("its schema has a type of the unknown kind %.40q", t.kind))
	}
}

// blocks reads an array or a map. begin reads what comes before each value.
func (r *avroReader) blocks(opening, closing byte, of *avroType, begin func()) {
	r.open(opening)
	for count := r.long(); count != 0 && r.err == nil; count = r.long() {
		if count < -maxValues || count > maxValues {
			r.fail(errTooMany)
		} else if count < 0 {
			// The block's size follows, for readers that skip it.
			count = -count
			r.long()
		}
		for ; count > 0 && r.err == nil; count-- {
			begin()
			r.value(of)
		}
	}
	r.close(closing)
}

func (r *avroReader) record(t *avroType, named bool) {
	if t.logical == variableScaleDecimal {
		scale := r.int()
		r.decimal(r.take(r.long()), scale)
		return
	}
	if r.depth == 0 {
		named = named || r.Typed
		r.change = r.Key && t.ofConnect || isChangeEvent(func(name string) bool {
			return slices.ContainsFunc(t.fields, func(f avroField) bool { return f.name == name })
		})
	}
	r.open('{')
	if named {
		r.member(TypeField)
		r.text(t.name)
	}
	for _, field := range t.fields {
		if !r.next() {
			break
		}
		// A null is left out, so that a record is the same before and after its schema gains the field.
		if of, named := r.branch(field.of); of.kind != "null" || field.defaulted || r.change {
			r.member(field.name)
			r.plain(of, named)
		}
	}
	r.close('}')
}

var perSecond = map[string]int64{"millis": 1e3, "micros": 1e6, "nanos": 1e9}

// whole writes a time as text, since the same number means another time in another unit.
func (r *avroReader) whole(t *avroType, n int64) {
	if t.logical == "" || r.change && t.ofConnect {
		r.integer(n)
		return
	}
	const day = 24 * 60 * 60
	cut := strings.LastIndexByte(t.logical, '-')
	kind, units := t.logical[:max(cut, 0)], perSecond[t.logical[cut+1:]]
	var at time.Time
	if units > 0 {
		at = time.Unix(n/units, n%units*(1e9/units)).UTC()
	}
	switch {
	case t.logical == "date" && t.kind == "int":
		r.text(time.Unix(n*day, 0).UTC().Format(time.DateOnly))
	case units > 0 && kind == "timestamp":
		r.instant(at)
	case units > 0 && kind == "local-timestamp":
		r.text(at.Format("2006-01-02T15:04:05.999999999"))
	case units == 0 || kind != "time":
		r.integer(n)
	case n < 0 || n > day*units:
		r.fail(errors.New("a time of day is not within a day"))
	case n == day*units:
		r.text("24:00:00")
	default:
		r.text(at.Format("15:04:05.999999999"))
	}
}

func (r *avroReader) binary(t *avroType, b []byte) {
	inner := avroReader{data: b}
	switch {
	case t.logical == "decimal":
		r.decimal(b, t.scale)
	case t.logical == "big-decimal" && t.kind == "bytes":
		r.decimal(inner.take(inner.long()), inner.int())
		if inner.err != nil || len(inner.data) > 0 {
			r.fail(errors.New("a big-decimal is malformed"))
		}
	case t.logical == "uuid" && t.kind == "fixed" && len(b) == 16:
		r.text(uuid.UUID(b).String())
	case t.logical == "duration" && t.kind == "fixed" && len(b) == 12:
		r.out = fmt.Appendf(r.out, `{"months":%d,"days":%d,"milliseconds":%d}`, inner.littleEndian(4), inner.littleEndian(4), inner.littleEndian(4))
	default:
		r.bytes(b)
	}
}
