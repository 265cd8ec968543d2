package canon

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// maxPickedBytes bounds a value as it is written.
const maxPickedBytes = 512

// PostgreSQL refuses a number with a much longer exponent.
var longExponent = regexp.MustCompile(`[eE][+-]?\d{4}`)

// Picker takes some values out of a payload. It maps each dotted path to its parts, and may be nil.
type Picker map[string][]string

// NewPicker returns nil if there are no paths.
func NewPicker(paths []string) (Picker, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	p := Picker{}
	for _, path := range paths {
		names, err := SplitPath(path)
		if err == nil && strings.ContainsRune(path, 0) {
			err = errors.New("holds a NUL")
		}
		if err != nil {
			return nil, fmt.Errorf("%q %w", path, err)
		}
		p[path] = names
	}
	return p, nil
}

// Pick returns a JSON object, fit for jsonb, with the value at each path, or null where there is none.
// It leaves out a path whose value is not one short string, number or boolean. A nil picker returns nil.
func (p Picker) Pick(payload []byte) []byte {
	if p == nil {
		return nil
	}
	picked := map[string]json.RawMessage{}
	for path, names := range p {
		if value, ok := valueAt(payload, names); ok && value.isStorable() {
			picked[path] = json.RawMessage(value)
		}
	}
	encoded, _ := json.Marshal(picked) // Each value was read as JSON.
	return encoded
}

// valueAt is not ok if the way leads through something else than an object, or through a repeated name.
func valueAt(value Value, names []string) (found Value, ok bool) {
	for _, wanted := range names {
		inner, times := Value("null"), 0
		err := Members(value, func(name []byte, member Value) {
			if string(name) == wanted {
				inner, times = member, times+1
			}
		})
		if err != nil || times > 1 {
			return nil, false
		}
		if inner.IsNull() {
			return inner, true
		}
		value = inner
	}
	return value, true
}

func (v Value) isStorable() bool {
	switch {
	case len(v) > maxPickedBytes, v[0] == '{', v[0] == '[':
		return false
	case v[0] == '"':
		text, ok := v.Text()
		return ok && !strings.ContainsRune(text, 0)
	}
	return !longExponent.Match(v)
}
