package webhook

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/onceward/onceward/internal/base/amount"
	"github.com/onceward/onceward/internal/base/canon"
)

// Fields is what a reply must hold. It maps dotted paths to JSON: text, a number, true, false or null, or
// a list of those, of which any one will do. Types count, so true is not "true". Numbers compare exactly.
type Fields map[string]json.RawMessage

// condition is Fields that have been checked, in the order of their paths.
type condition struct {
	setting string
	fields  []wantedField
}

type wantedField struct {
	path  string
	anyOf []scalar
}

// scalar is a JSON value in a form that is equal for equal values.
type scalar struct{ kind, content string }

func scalarOf(v value) (s scalar, ok bool) {
	switch v.kind() {
	case '"':
		content, ok := canon.Value(v).Text()
		return scalar{"text", content}, ok
	case '0':
		number, ok := amount.Literal(string(v))
		return scalar{"a number", string(number)}, ok
	case 't', 'f', 'n':
		return scalar{kind: string(v)}, true
	}
	return scalar{kind: "a list or an object"}, false
}

func newCondition(setting string, fields Fields) (condition, error) {
	c := condition{setting: setting}
	for _, path := range slices.Sorted(maps.Keys(fields)) {
		if slices.Contains(strings.Split(path, "."), "") {
			return c, fmt.Errorf("%s has %.40q, which is not a dotted path such as result.status", setting, path)
		}
		anyOf, ok := scalarsIn(fields[path])
		if !ok {
			return c, fmt.Errorf("%s: the value for %.40q must be JSON: text in quotes, a number, true, false, null, or a list of those", setting, path)
		}
		c.fields = append(c.fields, wantedField{path, anyOf})
	}
	return c, nil
}

func scalarsIn(written json.RawMessage) (scalars []scalar, ok bool) {
	if value(written).kind() != '[' {
		written = slices.Concat([]byte("["), written, []byte("]"))
	}
	var list []json.RawMessage
	if json.Unmarshal(written, &list) != nil {
		return nil, false
	}
	for _, element := range list {
		s, ok := scalarOf(value(element))
		if !ok {
			return nil, false
		}
		scalars = append(scalars, s)
	}
	return scalars, len(scalars) > 0
}

func (c condition) isSet() bool { return len(c.fields) > 0 }

// covers reports that a reply which the other condition lists is sure to meet this one too.
func (c condition) covers(other condition) bool {
	for _, own := range c.fields {
		if !slices.ContainsFunc(other.fields, own.sharesValueWith) {
			return false
		}
	}
	return c.isSet()
}

func (f wantedField) sharesValueWith(other wantedField) bool {
	return f.path == other.path && slices.ContainsFunc(f.anyOf, func(s scalar) bool { return slices.Contains(other.anyOf, s) })
}

func (c condition) isMetBy(v value) bool { return c.isSet() && c.check(v) == nil }

// isInDoubt reports JSON that repeats one of the fields, and so could be read either way.
func (c condition) isInDoubt(v value) bool {
	return slices.ContainsFunc(c.fields, func(f wantedField) bool { return errors.Is(f.check(v), errRepeated) })
}

var (
	errNoField  = errors.New("no field")
	errRepeated = errors.New("more than one field")
)

// check says what keeps whole JSON from meeting the condition.
func (c condition) check(v value) error {
	for _, field := range c.fields {
		if err := field.check(v); err != nil {
			return fmt.Errorf("%w, and so does not meet %s", err, c.setting)
		}
	}
	return nil
}

// contradiction is check for JSON that need not have the fields.
func (c condition) contradiction(v value) error {
	for _, field := range c.fields {
		if err := field.check(v); err != nil && !errors.Is(err, errNoField) {
			return fmt.Errorf("%w, and so does not meet %s", err, c.setting)
		}
	}
	return nil
}

// check quotes no text or number of the reply, since its error reaches the ledger.
func (f wantedField) check(v value) error {
	for name := range strings.SplitSeq(f.path, ".") {
		switch named := fieldsNamed(v, name); len(named) {
		case 0:
			return fmt.Errorf("%w %.80q", errNoField, f.path)
		case 1:
			v = named[0].value
		default:
			return fmt.Errorf("%w %.80q", errRepeated, name)
		}
	}
	switch got, ok := scalarOf(v); {
	case ok && slices.Contains(f.anyOf, got):
		return nil
	case slices.ContainsFunc(f.anyOf, func(s scalar) bool { return s.kind == got.kind }):
		return fmt.Errorf("another value at %.80q", f.path)
	default:
		return fmt.Errorf("%s at %.80q", got.kind, f.path)
	}
}
