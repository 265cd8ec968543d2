package format

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/onceward/onceward/internal/base/canon"
)

// These bound the time and memory that one record can take.
const (
	maxBytes  = 16 << 20
	maxValues = 4_000_000
	maxDepth  = 100
	// A whole batch is decoded at once, so a few bytes may not stand for megabytes.
	freeBytes = 256 << 10
	maxGrowth = 256
)

var (
	errTooMany = errors.New("it has too many values")
	errTooDeep = fmt.Errorf("it is nested more than %d deep", maxDepth)
)

// writer builds JSON. It keeps the first error, after which its output means nothing.
type writer struct {
	Options
	out    []byte
	err    error
	values int
	depth  int
	// limit is the most bytes of JSON, and the most values.
	limit int
	// change says that the record is a change event, or a key that Kafka Connect wrote. See [isChangeEvent].
	change bool
}

func newWriter(data []byte, options Options) writer {
	return writer{Options: options, out: make([]byte, 0, 2*len(data)+64), limit: min(maxBytes, freeBytes+maxGrowth*len(data))}
}

func (w *writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// next counts a value, and reports whether to go on. Every loop asks it.
func (w *writer) next() bool {
	w.values++
	switch {
	case w.values > min(maxValues, w.limit):
		w.fail(errTooMany)
	case len(w.out) > w.limit:
		w.fail(fmt.Errorf("its JSON would be over %d bytes", w.limit))
	}
	return w.err == nil
}

// finish returns the JSON with each object's members in the order of their names. The columns of a
// change's key keep their own order, in which they name the row.
func (w *writer) finish() ([]byte, error) {
	if !w.next() {
		return nil, w.err
	}
	value := jsontext.Value(w.out)
	err := value.Format(jsontext.ReorderRawObjects(!w.Key || !w.change))
	if errors.Is(err, jsontext.ErrDuplicateName) {
		return nil, errors.New("a map has the same key twice")
	}
	return value, err
}

func (w *writer) open(bracket byte) {
	w.depth++
	if w.depth > maxDepth {
		w.fail(errTooDeep)
	}
	w.out = append(w.out, bracket)
}

func (w *writer) close(bracket byte) {
	w.depth--
	w.out = append(w.out, bracket)
}

// item begins a value in an array.
func (w *writer) item() {
	if last := w.out[len(w.out)-1]; last != '[' && last != '{' {
		w.out = append(w.out, ',')
	}
}

// member begins a value in an object.
func (w *writer) member(name string) {
	w.item()
	w.text(name)
	w.out = append(w.out, ':')
}

func (w *writer) null()           { w.out = append(w.out, "null"...) }
func (w *writer) boolean(b bool)  { w.out = strconv.AppendBool(w.out, b) }
func (w *writer) integer(n int64) { w.out = strconv.AppendInt(w.out, n, 10) }

func (w *writer) text(s string) {
	var err error
	if w.out, err = jsontext.AppendQuote(w.out, s); err != nil {
		// Replacing the bad bytes would make different values the same.
		w.fail(errors.New("a string is not UTF-8"))
	}
}

func (w *writer) bytes(b []byte) {
	w.out = append(base64.StdEncoding.AppendEncode(append(w.out, '"'), b), '"')
}

// float spells what JSON has no number for as PostgreSQL reads it.
func (w *writer) float(f float64, bits int) {
	switch {
	case math.IsNaN(f):
		w.text("NaN")
	case math.IsInf(f, 1):
		w.text("Infinity")
	case math.IsInf(f, -1):
		w.text("-Infinity")
	default:
		w.out = jsontext.AppendFloat(w.out, f, bits)
	}
}

func (w *writer) instant(t time.Time) { w.text(t.UTC().Format(time.RFC3339Nano)) }

// decimal writes unscaled, which is big-endian and in two's complement, divided by 10^scale.
func (w *writer) decimal(unscaled []byte, scale int32) {
	if len(unscaled) > canon.MaxUnscaledBytes {
		w.fail(fmt.Errorf("a decimal has over %d bytes", canon.MaxUnscaledBytes))
		return
	}
	w.out = canon.AppendUnscaled(w.out, unscaled, scale, w.Key)
}
