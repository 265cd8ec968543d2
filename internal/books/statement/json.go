package statement

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/onceward/onceward/internal/base/sheet"
)

// document follows JSON down to its rows, without ever holding more than one value.
type document struct {
	*reader
	in    *jsontext.Decoder
	lines *lineCounter
	// list is the path of the rows. Lists add nothing to a path, and the top has the empty one.
	list  string
	cells []cell
	seen  []bool
}

func (r *reader) readJSON(in io.Reader, head []byte) error {
	list, err := r.findList(head)
	if err != nil {
		return err
	}
	d := &document{reader: r, list: list, lines: &lineCounter{in: in}, cells: make([]cell, len(r.names)), seen: make([]bool, len(r.names))}
	d.in = jsontext.NewDecoder(d.lines)
	d.lines.used = d.in.InputOffset
	for err == nil && d.in.PeekKind() != 0 {
		err = d.walk("")
	}
	if err == nil {
		if _, err = d.in.ReadToken(); err == io.EOF { //nolint:errorlint // An error that wraps it is a file cut short.
			err = nil
		}
	}
	if located, ok := errors.AsType[*sheet.LineError](err); ok {
		return located
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return sheet.ErrorAt(d.lines.at(syntax.ByteOffset), "the JSON is broken or cut short: %w", syntax.Err)
	}
	if i := slices.Index(d.seen, false); err == nil && i >= 0 && r.Selected+r.LeftOut > 0 {
		return sheet.ErrorAt(1, "no row has the field %q; write a nested one as a path, such as amount.value", r.names[i])
	}
	return err
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

// leadsTo reports whether target is the path, or lies under it.
func leadsTo(path, target string) bool {
	return path == "" || strings.HasPrefix(target, path) && (len(target) == len(path) || target[len(path)] == '.')
}

// within calls visit for each element of the next list, or with the name of each member of the next object.
func within(in *jsontext.Decoder, visit func(name string) error) error {
	opening, err := in.ReadToken()
	isObject := opening.Kind() == '{'
	for err == nil && in.PeekKind() != '}' && in.PeekKind() != ']' {
		var name string
		if isObject {
			token, err := in.ReadToken()
			if err != nil {
				return err
			}
			name = token.String()
		}
		err = visit(name)
	}
	if err == nil {
		_, err = in.ReadToken()
	}
	return err
}

func (d *document) walk(path string) error {
	switch kind := d.in.PeekKind(); {
	case !leadsTo(path, d.list):
		return d.passBy(path)
	case kind == '[':
		return within(d.in, func(string) error { return d.walk(path) })
	case kind == '{' && path == d.list:
		return d.row()
	case kind == '{':
		return within(d.in, func(name string) error { return d.walk(join(path, name)) })
	}
	value, err := d.in.ReadValue()
	if err == nil && value.Kind() != 'n' {
		err = sheet.ErrorAt(d.lines.at(d.in.InputOffset()), "%.40q is not a JSON object", []byte(value))
	}
	return err
}

// passBy skips what is not the rows. It must not hold rows too, unless the user chose the list.
func (d *document) passBy(path string) error {
	if d.in.PeekKind() == 't' && (path == "has_more" || path == "hasMore") {
		d.Notes = append(d.Notes[:0], "it says that it has more pages; make sure that you gave them all")
	}
	line, s := d.lines.at(d.in.InputOffset()), d.newSurvey(d.in)
	if err := s.walk(path, nil, ""); err != nil {
		return err
	}
	if others := s.candidates(); d.List == "" && len(others) > 0 {
		return severalLists(line, append([]string{d.list}, others...))
	}
	return nil
}

func (d *document) row() error {
	clear(d.cells)
	line := d.lines.at(d.in.InputOffset() + int64(bytes.IndexByte(d.in.UnreadBuffer(), '{')))
	if err := d.members("", line); err != nil {
		return err
	}
	return d.offer(line, d.cells)
}

func (d *document) members(prefix string, line int) error {
	return within(d.in, func(name string) error {
		path := join(prefix, name)
		i := slices.Index(d.names, path)
		if i < 0 && d.in.PeekKind() == '{' && slices.ContainsFunc(d.names, func(wanted string) bool { return leadsTo(path, wanted) }) {
			return d.members(path, line)
		}
		if i < 0 {
			return d.in.SkipValue()
		}
		token, err := d.in.ReadToken()
		switch kind := token.Kind(); {
		case err != nil:
			return err
		case kind == '{', kind == '[':
			return sheet.ErrorAt(line, "%q is not one value; name a field within it, such as %q", path, path+".value")
		case kind != 'n':
			d.cells[i] = cell{sheet.Trim(token.String()), kind == '0'}
		}
		d.seen[i] = true
		return nil
	})
}

// lineCounter gives the line of an offset, and bounds how much the decoder may hold.
type lineCounter struct {
	in   io.Reader
	used func() int64
	read int64
	// breaks has the offsets of the line ends that are not yet counted in passed.
	breaks []int64
	passed int
}

func (l *lineCounter) Read(p []byte) (int, error) {
	if line := l.at(l.used()); l.read-l.used() > sheet.MaxRowBytes {
		return 0, &sheet.LineError{Line: line, Err: fmt.Errorf("a value is longer than %d bytes", sheet.MaxRowBytes)}
	}
	n, err := l.in.Read(p)
	for i, c := range p[:n] {
		switch c {
		case '\n':
			l.breaks = append(l.breaks, l.read+int64(i))
		case '\x1a': // Some DOS tools end a file with it.
			p[i] = ' '
		}
	}
	l.read += int64(n)
	return n, err
}

// at takes offsets in rising order.
func (l *lineCounter) at(offset int64) int {
	for len(l.breaks) > 0 && l.breaks[0] < offset {
		l.breaks, l.passed = l.breaks[1:], l.passed+1
	}
	return l.passed + 1
}
