// Package canon reduces a payload to its material input, in one spelling, so that two payloads
// mean the same exactly when their forms are the same bytes.
//
// Whatever is not unambiguous JSON keeps its own bytes as its form. That can report a harmless
// difference, and never hides a real one.
package canon

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"
)

const maxDepth = 512

var (
	errTooDeep = errors.New("nested too deeply")
	joiner     = []byte(norm.GraphemeJoiner)
)

// Digest is a SHA-256 sum.
type Digest = [sha256.Size]byte

// kind keeps a null, raw bytes and JSON from ever being equal. Its values are in stored digests.
type kind byte

const (
	kindNull  kind = 'N'
	kindBytes kind = 'B'
	kindJSON  kind = 'J'
)

// Material is a payload's canonical form.
type Material struct {
	kind kind
	body []byte
}

// Raw returns the form that forgives nothing: the payload's own bytes.
func Raw(payload []byte) Material {
	if payload == nil {
		return Material{kind: kindNull}
	}
	return Material{kindBytes, payload}
}

// Equal reports whether the two mean the same.
func (m Material) Equal(other Material) bool {
	return m.kind == other.kind && bytes.Equal(m.body, other.body)
}

// Digest identifies the material.
func (m Material) Digest() Digest { return m.digest(nil) }

func (m Material) digest(salt []byte) (sum Digest) {
	h := sha256.New()
	h.Write(salt)
	h.Write([]byte{byte(m.kind)})
	h.Write(m.body)
	h.Sum(sum[:0])
	return sum
}

// Form is a compiled set of [Rules].
type Form struct {
	root  *field
	rules Digest
}

// Fingerprint identifies the material together with the rules. Without them, a payload stored
// under rules that dropped a field would match a later one that really lacks it.
func (f *Form) Fingerprint(m Material) Digest { return m.digest(f.rules[:]) }

// Of returns the payload's material input.
func (f *Form) Of(payload []byte) Material {
	w := writers.Get().(*writer)
	defer w.release()
	m := w.material(f, payload)
	if m.kind == kindJSON {
		m.body = slices.Clone(m.body)
	}
	return m
}

// FingerprintOf is the [Form.Fingerprint] of the payload's material, which it does not keep.
func (f *Form) FingerprintOf(payload []byte) Digest {
	w := writers.Get().(*writer)
	defer w.release()
	return f.Fingerprint(w.material(f, payload))
}

// material returns what is valid until the writer is released.
func (w *writer) material(f *Form, payload []byte) Material {
	if payload == nil {
		return Raw(payload)
	}
	start := included
	if f.root.holdsIncluded {
		start = 0
	}
	body, err := w.document(payload, f.root, start)
	if err == nil && start == 0 && !w.sawIncluded {
		// With nothing to compare, every payload would be a duplicate. Most likely a name is misspelt.
		body, err = w.document(payload, f.root, included)
	}
	if err != nil {
		return Raw(payload)
	}
	return Material{kindJSON, body}
}

// TrimBOM drops the byte order mark that some producers put before JSON.
func TrimBOM(payload []byte) []byte { return bytes.TrimPrefix(payload, []byte("\ufeff")) }

// writer streams a document into canonical JSON. It builds no tree, so its memory follows the
// payload's size and not the number of values in it.
type writer struct {
	in          jsontext.Decoder
	out         []byte
	scratch     []byte
	members     []span
	sawIncluded bool
}

type span struct{ start, end int }

var writers = sync.Pool{New: func() any { return new(writer) }}

func (w *writer) release() {
	// A very large payload's buffers would stay alive in the pool.
	if cap(w.out) <= 1<<20 {
		writers.Put(w)
	}
}

func (w *writer) document(payload []byte, root *field, rules treatment) ([]byte, error) {
	w.in.Reset(bytes.NewBuffer(TrimBOM(payload)))
	w.out, w.members, w.sawIncluded = slices.Grow(w.out[:0], len(payload)), w.members[:0], false
	rules |= root.rules
	if w.in.PeekKind() != '{' {
		// Paths name an object's fields. In a list of objects, request_id and its like are content.
		root, rules = nil, rules|included
	}
	if err := w.value(root, rules); err != nil {
		return nil, err
	}
	return w.out, atEnd(&w.in)
}

func atEnd(in *jsontext.Decoder) error {
	if _, err := in.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("more follows the JSON value")
	}
	return nil
}

func (w *writer) value(f *field, rules treatment) error {
	next := w.in.PeekKind()
	if next == '{' || next == '[' {
		if w.in.StackDepth() >= maxDepth {
			return errTooDeep
		}
		if _, err := w.in.ReadToken(); err != nil {
			return err
		}
		if next == '{' {
			return w.object(f, rules)
		}
		return w.array(f, rules)
	}
	raw, err := w.in.ReadValue()
	switch {
	case err != nil:
		return err
	case next == '"':
		return w.text(raw, rules)
	case next == '0':
		w.out = appendNumber(w.out, raw)
	default:
		w.out = append(w.out, raw...)
	}
	return nil
}

// array applies the array's own rules to each element, so paths need no indexes.
func (w *writer) array(f *field, rules treatment) error {
	w.out = append(w.out, '[')
	for first := true; w.in.PeekKind() != ']'; first = false {
		if !first {
			w.out = append(w.out, ',')
		}
		if err := w.value(f, rules); err != nil {
			return err
		}
	}
	w.out = append(w.out, ']')
	_, err := w.in.ReadToken()
	return err
}

func (w *writer) object(f *field, rules treatment) error {
	w.out = append(w.out, '{')
	start, base := len(w.out), len(w.members)
	for w.in.PeekKind() != '}' {
		from := len(w.out)
		kept, err := w.member(f, rules)
		if err != nil {
			return err
		}
		if !kept {
			w.out = w.out[:from]
			continue
		}
		w.out = append(w.out, ',')
		w.members = append(w.members, span{from, len(w.out)})
	}
	if members := w.members[base:]; len(members) > 0 {
		w.sortMembers(start, members)
		w.out = w.out[:len(w.out)-1]
	}
	w.members = w.members[:base]
	w.out = append(w.out, '}')
	_, err := w.in.ReadToken()
	return err
}

// sortMembers compares whole members. Names are unique and quoted, so the name always decides.
func (w *writer) sortMembers(start int, members []span) {
	compare := func(a, b span) int { return bytes.Compare(w.out[a.start:a.end], w.out[b.start:b.end]) }
	if slices.IsSortedFunc(members, compare) {
		return
	}
	slices.SortFunc(members, compare)
	w.scratch = w.scratch[:0]
	for _, m := range members {
		w.scratch = append(w.scratch, w.out[m.start:m.end]...)
	}
	copy(w.out[start:], w.scratch)
}

// member writes the next name and value, and reports whether they are material.
func (w *writer) member(parent *field, rules treatment) (bool, error) {
	raw, err := w.in.ReadValue()
	if err != nil {
		return false, err
	}
	name, simple := raw[1:len(raw)-1], isSimple(raw)
	if !simple {
		if w.scratch, err = jsontext.AppendUnquote(w.scratch[:0], raw); err != nil {
			return false, err
		}
		name = w.scratch
	}
	f := parent.member(name)
	if f != nil {
		rules |= f.rules
	}
	onTheWay := rules&included == 0
	if rules&excluded != 0 || onTheWay && (f == nil || !f.holdsIncluded) {
		return false, w.in.SkipValue()
	}
	if simple {
		w.out = append(w.out, raw...)
	} else if w.out, err = jsontext.AppendQuote(w.out, name); err != nil {
		return false, err
	}
	w.out = append(w.out, ':')
	start := len(w.out)
	w.sawIncluded = w.sawIncluded || !onTheWay
	if err := w.value(f, rules); err != nil {
		return false, err
	}
	switch string(w.out[start:]) {
	case "{}":
		return !onTheWay && rules&emptyDropped == 0, nil
	case "null", `""`, "[]":
		return rules&emptyDropped == 0, nil
	}
	return true, nil
}

// isSimple reports a JSON string that is ASCII and has no escape, and so has one spelling already.
func isSimple(quoted []byte) bool {
	const wordSize, highBits = 8, 0x8080808080808080
	if bytes.IndexByte(quoted, '\\') >= 0 {
		return false
	}
	var seen uint64
	for ; len(quoted) >= wordSize; quoted = quoted[wordSize:] {
		seen |= binary.LittleEndian.Uint64(quoted)
	}
	for _, b := range quoted {
		seen |= uint64(b)
	}
	return seen&highBits == 0
}

func (w *writer) text(raw []byte, rules treatment) (err error) {
	if rules&(trimmed|folded) == 0 && isSimple(raw) {
		w.out = append(w.out, raw...)
		return nil
	}
	if w.scratch, err = jsontext.AppendUnquote(w.scratch[:0], raw); err != nil {
		return err
	}
	s := norm.NFC.Bytes(w.scratch)
	if n := bytes.Count(s, joiner); n > 0 && n > bytes.Count(w.scratch, joiner) {
		// The library broke up a run of over 30 marks. That text is not the one that has a joiner there.
		s = w.scratch
	}
	if rules&trimmed != 0 {
		s = squeeze(s)
	}
	if rules&folded != 0 {
		s = bytes.Map(fold, s)
	}
	w.out, err = jsontext.AppendQuote(w.out, s)
	return err
}

// squeeze drops outer white space, and makes each inner run of it one space.
func squeeze(s []byte) []byte {
	out := make([]byte, 0, len(s))
	for word := range bytes.FieldsSeq(s) {
		if len(out) > 0 {
			out = append(out, ' ')
		}
		out = append(out, word...)
	}
	return out
}

// fold picks one rune for each case-folding class, in lower case where the class has one.
// It is simple folding: full folding would make Maße and Masse the same word.
func fold(r rune) rune {
	if r < utf8.RuneSelf {
		return unicode.ToLower(r)
	}
	least := r
	for next := unicode.SimpleFold(r); next != r; next = unicode.SimpleFold(next) {
		least = min(least, next)
	}
	for next := unicode.SimpleFold(least); next != least; next = unicode.SimpleFold(next) {
		if next == unicode.ToLower(least) {
			return next
		}
	}
	return least
}
