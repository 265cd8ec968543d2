package identity

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
)

// part collects the mentions of one part of the key, which must all agree.
type part[T comparable] struct {
	fromText   func(string) (T, error)
	fromNumber func([]byte) (T, error)

	value *T
	where place
	err   error
}

// place is put into words only for an error.
type place struct{ kind, name string }

func (p place) String() string { return p.kind + " " + p.name }

// badPart is an error that knows the places which it is about.
type badPart struct {
	error
	places []place
}

func (b *badPart) Unwrap() error { return b.error }

func (p *part[T]) note(where place, value T, err error) {
	switch {
	case p.err != nil:
	case err != nil:
		p.err = &badPart{fmt.Errorf("%s %w", where, err), []place{where}}
	case p.value == nil:
		p.value, p.where = new(value), where
	case *p.value != value:
		err = fmt.Errorf("%s disagrees with %s: %.80q against %.80q", where, p.where, fmt.Sprint(value), fmt.Sprint(*p.value))
		p.err = &badPart{err, []place{where, p.where}}
	}
}

func (p *part[T]) read(at *locator, headers event.Headers, all found) {
	fields, err := at.descend(all[at.slot])
	if p.err = err; err != nil {
		return
	}
	for _, h := range headers {
		if h.Name == at.header && at.header != "" {
			p.readHeader(at, h.Value)
		}
	}
	for _, raw := range fields {
		if raw.IsNull() && len(fields) == 1 {
			continue
		}
		value, err := p.fromJSON(raw)
		p.note(at.place(), value, err)
	}
}

func (p *part[T]) readHeader(at *locator, raw []byte) {
	var value T
	plain, err := at.encoding.decode(raw)
	if plain != nil {
		value, err = p.fromText(string(plain))
	}
	if plain != nil || err != nil {
		p.note(place{"header", at.header}, value, err)
	}
}

func (p *part[T]) fromJSON(raw canon.Value) (value T, err error) {
	if raw.IsNumber() {
		return p.fromNumber(raw)
	}
	s, ok := raw.Text()
	if !ok {
		return value, errors.New("is neither valid text nor a number")
	}
	return p.fromText(s)
}

func textPart() part[string] { return part[string]{fromText: asText, fromNumber: digits} }

func revisionPart(at *locator) part[int64] {
	if at.isTime {
		return part[int64]{fromText: microseconds, fromNumber: refuseNumber}
	}
	return part[int64]{fromNumber: revision, fromText: func(s string) (int64, error) { return revision([]byte(s)) }}
}

func asText(s string) (string, error) { return s, nil }

// digits makes 104, 104.0 and "104" the same id.
func digits(number []byte) (string, error) {
	s, ok := canon.Integer(number, 512)
	if !ok {
		return "", errors.New("must be text, or a whole number of at most 512 digits")
	}
	return s, nil
}

func revision(number []byte) (int64, error) {
	s, _ := canon.Integer(number, 19)
	n, err := strconv.ParseInt(s, 10, 64)
	if err != nil || n < 0 {
		return 0, fmt.Errorf("must be a whole number from 0 to 2^63-1, not %.40q", number)
	}
	return n, nil
}
