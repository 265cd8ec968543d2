package eventfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/sheet"
)

// MapColumn takes FIELD=HEADING. The column, or an object's own field, of that name is then read as FIELD.
func (o *Options) MapColumn(mapping string) error {
	field, heading, _ := strings.Cut(mapping, "=")
	field, heading = cmp.Or(knownField(field), trim(field)), trim(heading)
	if field == "" || heading == "" {
		return errors.New(`it must be FIELD=HEADING, such as request_id="Order No"`)
	}
	for other, taken := range o.columns {
		switch same := sheet.SameHeading(taken, heading); {
		case other == field && !same:
			return fmt.Errorf("%s is already read from %q", field, taken)
		case other != field && same:
			return fmt.Errorf("%q is already read as %s", heading, other)
		}
	}
	if o.columns == nil {
		o.columns = map[string]string{}
	}
	o.columns[field] = heading
	return nil
}

// Columns returns the heading that each field was mapped to.
func (o Options) Columns() map[string]string { return maps.Clone(o.columns) }

// reversed ends an error, if the mapping of one of the fields looks like HEADING=FIELD.
func (o Options) reversed(fields ...string) string {
	for _, field := range fields {
		if heading := o.columns[field]; knownField(field) == "" && (knownField(heading) != "" || heading == "destination") {
			return fmt.Sprintf("; --column %q looks reversed, so try %q", field+"="+heading, heading+"="+field)
		}
	}
	return ""
}

// mapped returns the field that a heading was mapped to, or "".
func (o Options) mapped(heading string) string {
	for field, own := range o.columns {
		if sheet.SameHeading(own, heading) {
			return field
		}
	}
	return ""
}

func (o Options) nameOf(heading string) string {
	return cmp.Or(o.mapped(heading), fieldName(heading, o.KeepHeadings))
}

func (o Options) namesRequest(heading string) bool {
	if own, mapped := o.columns[requestID]; mapped {
		return sheet.SameHeading(own, heading)
	}
	return knownField(heading) == requestID
}

// checkColumns refuses a mapping that would be passed over, or that would leave two columns with one name.
func (o Options) checkColumns(headings []string) error {
	for _, field := range slices.Sorted(maps.Keys(o.columns)) {
		if !slices.ContainsFunc(headings, func(h string) bool { return o.mapped(h) == field }) {
			return fmt.Errorf("--column reads %s from %q, and the header has no such column; it has %s%s", field, o.columns[field], sheet.List(headings), o.reversed(field))
		}
	}
	for _, heading := range headings {
		if name := o.nameOf(heading); o.mapped(heading) == "" && o.columns[name] != "" {
			return o.clash(name, heading)
		}
	}
	return nil
}

func (o Options) clash(field, own string) error {
	if hint := o.reversed(field); hint != "" {
		return fmt.Errorf("--column reads %s from %q, but the file has %q too%s", field, o.columns[field], own, hint)
	}
	return fmt.Errorf("--column reads %s from %q, but the file has %q too; give that another name, as with --column %q",
		field, o.columns[field], own, "their_"+field+"="+own)
}

// renamedObjects gives JSON objects their mapped names. Values stay as they were written.
type renamedObjects struct {
	objects
	Options
}

func (o Options) renamed(source objects) objects {
	if len(o.columns) == 0 {
		return source
	}
	return renamedObjects{source, o}
}

func (r renamedObjects) next() ([]byte, int, error) {
	object, line, err := r.objects.next()
	if err != nil {
		return nil, line, err
	}
	var (
		out   = []byte{'{'}
		names []string
	)
	unreadable := canon.Members(object, func(written []byte, value canon.Value) {
		name := string(written)
		if len(names) > 0 {
			out = append(out, ',')
		}
		names = append(names, name)
		if r.mapped(name) == "" && r.columns[name] != "" {
			err = r.clash(name, name)
		}
		out, _ = jsontext.AppendQuote(out, cmp.Or(r.mapped(name), name)) // The text is valid UTF-8.
		out = append(append(out, ':'), value...)
	})
	if unreadable != nil {
		return nil, line, &LineError{Line: line, Err: notWhole(object, line, unreadable)}
	}
	for _, field := range slices.Sorted(maps.Keys(r.columns)) {
		// A default in place of a misspelt field would make another key.
		if err == nil && !slices.ContainsFunc(names, func(name string) bool { return r.mapped(name) == field }) {
			err = fmt.Errorf("--column reads %s from %q, and the object has no such field; it has %s%s", field, r.columns[field], sheet.List(names), r.reversed(field))
		}
	}
	if err != nil {
		return nil, line, &LineError{Line: line, Err: err}
	}
	return append(out, '}'), line, nil
}
