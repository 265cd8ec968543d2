package books

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/onceward/onceward/internal/base/amount"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/sheet"
	"github.com/onceward/onceward/internal/entry"
)

// valueReader reads from each entry the values that the plan compares.
type valueReader struct {
	*plan
	entry      *stored
	outsideKey string
	// found has the payload's value at each path, and twice says where it has more than one.
	found []canon.Value
	twice []bool
	// unparsed means that the payload is no JSON object.
	unparsed bool
	// lostMatch means that some entry's value to match on is lost, so that it could be any row's.
	lostMatch bool
}

func (p *plan) newValueReader() *valueReader {
	return &valueReader{plan: p, found: make([]canon.Value, len(p.paths)), twice: make([]bool, len(p.paths))}
}

// fill sets o's values, and returns the one to match on. It is empty if the entry has none.
func (v *valueReader) fill(o *ours, s *stored, outsideKey string) string {
	v.entry, v.outsideKey = s, outsideKey
	v.search()
	read := func(from part) (value string, number bool) {
		value, number, why := v.valueOf(from)
		o.unread = cmp.Or(o.unread, why)
		return value, number
	}
	match, _ := read(v.match)
	if match == "" {
		v.lostMatch = v.lostMatch || o.unread != "" && v.match.kind == byField
		o.unread, o.traits = cmp.Or(o.unread, "it has no "+v.match.name), o.traits|noMatch
	}
	if v.currency.kind != "" {
		code, _ := read(v.currency)
		if o.currency = strings.ToUpper(sheet.Trim(code)); o.currency == "" {
			o.unread = cmp.Or(o.unread, "it has no "+v.currency.name)
		}
	}
	if v.amount.kind != "" {
		text, _ := read(v.amount)
		exact, isAmount := amount.Literal(sheet.Trim(text))
		switch places, known := v.placesOf(v.ourScale, o.currency); {
		case text == "":
			o.unread = cmp.Or(o.unread, "it has no "+v.amount.name)
		case !isAmount:
			o.unread = cmp.Or(o.unread, fmt.Sprintf("its %s is %.40q, which is not a plain number", v.amount.name, text))
		case !known:
			o.unread = cmp.Or(o.unread, fmt.Sprintf("the minor units of %.40q are not known; give --minor-units", o.currency))
		default:
			o.amount = exact.Shift(-places)
		}
	}
	for _, field := range v.fields {
		if value, number := read(field); number {
			o.fields = append(o.fields, isNumber+value)
		} else {
			o.fields = append(o.fields, isText+sheet.Plain(sheet.Trim(value)))
		}
	}
	return match
}

// search reads the payload once for all the paths.
func (v *valueReader) search() {
	clear(v.found)
	clear(v.twice)
	v.unparsed = v.entry.payload != nil && canon.Members(v.entry.payload, func(name []byte, value canon.Value) {
		for i, names := range v.names {
			if string(name) == names[0] {
				v.descend(i, names[1:], value)
			}
		}
	}) != nil
}

func (v *valueReader) descend(path int, names []string, value canon.Value) {
	if len(names) == 0 {
		v.twice[path] = v.twice[path] || v.found[path] != nil && string(v.found[path]) != string(value)
		v.found[path] = value
		return
	}
	// What is no object has no such field.
	_ = canon.Members(value, func(name []byte, inner canon.Value) {
		if string(name) == names[0] {
			v.descend(path, names[1:], inner)
		}
	})
}

// valueOf returns "" for a value that the entry is known to lack. Where that is not known, it says why.
func (v *valueReader) valueOf(from part) (value string, number bool, why string) {
	s := v.entry
	switch from.kind {
	case byRequest:
		return s.key.RequestID, false, ""
	case byText:
		return from.name, false, ""
	case byKey:
		return s.key.String(), false, ""
	case byDestination:
		return s.destination, false, ""
	case byOutsideKey:
		if v.outsideKey == "" && s.imported {
			why = "it was imported, and so has no outside key"
		} else if v.outsideKey == "" && s.removed != "" {
			why = "its outside key was " + s.removed + "; to derive it, give --step, and --scope and --hash-keys if the effect sets them"
		}
		return v.outsideKey, false, why
	}
	found := canon.Value(s.kept[from.path])
	switch {
	case found != nil:
	case s.imported:
		return "", false, "it was imported, and so has no " + from.name
	case s.removed == string(entry.Erased):
		return "", false, "its request was erased, and its " + from.name + " with it"
	case s.removed != "":
		return "", false, fmt.Sprintf("its payload was %s, and keep_fields did not keep %s", s.removed, from.name)
	case v.unparsed:
		return "", false, "its payload is not a JSON object"
	case v.twice[from.path]:
		return "", false, "its payload has two values for " + from.name
	default:
		found = v.found[from.path]
	}
	switch {
	case found == nil, found.IsNull():
		return "", false, ""
	case found.IsNumber():
		if exact, ok := amount.Literal(string(found)); ok {
			return string(exact), true, ""
		}
		return "", false, fmt.Sprintf("its %s has too large an exponent", from.name)
	case found[0] == '{', found[0] == '[':
		return "", false, fmt.Sprintf("its %s is not one value", from.name)
	}
	if text, ok := found.Text(); ok {
		return text, false, ""
	}
	return string(found), false, ""
}
