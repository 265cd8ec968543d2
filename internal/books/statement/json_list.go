package statement

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/onceward/onceward/internal/base/sheet"
)

// maxSurveyed bounds the lists, and the fields of each, that a survey remembers.
const maxSurveyed = 200

// survey notes which fields the objects of each list have.
type survey struct {
	*reader
	in    *jsontext.Decoder
	lists []*list
	// empty has the paths of the lists that have nothing in them.
	empty []string
}

// list is the objects at one path.
type list struct {
	path    string
	objects int
	fields  []string
}

func (r *reader) newSurvey(in *jsontext.Decoder) *survey { return &survey{reader: r, in: in} }

// walk reads one value. It is the field of an object in owner, or else is outside every list.
func (s *survey) walk(path string, owner *list, field string) error {
	switch s.in.PeekKind() {
	case '[':
		elements := 0
		err := within(s.in, func(string) error {
			elements++
			return s.element(path)
		})
		if elements == 0 && len(s.empty) < maxSurveyed {
			s.empty = append(s.empty, path)
		}
		return err
	case '{':
		return within(s.in, func(name string) error { return s.walk(join(path, name), owner, join(field, name)) })
	}
	if owner != nil && !slices.Contains(owner.fields, field) && (len(owner.fields) < maxSurveyed || slices.Contains(s.names, field)) {
		owner.fields = append(owner.fields, field)
	}
	return s.in.SkipValue()
}

func (s *survey) element(path string) error {
	i := slices.IndexFunc(s.lists, func(l *list) bool { return l.path == path })
	if s.in.PeekKind() != '{' || i < 0 && len(s.lists) == maxSurveyed {
		return s.walk(path, nil, "")
	}
	if i < 0 {
		i, s.lists = len(s.lists), append(s.lists, &list{path: path})
	}
	s.lists[i].objects++
	return s.walk(path, s.lists[i], "")
}

// candidates returns the paths of the lists that have the id and the amount. One that lies
// within several rows of another, such as each charge's refunds, is part of those rows.
func (s *survey) candidates() (paths []string) {
	var outer []*list
	for _, l := range s.lists {
		has := func(name string) bool { return slices.Contains(l.fields, name) }
		inRows := slices.ContainsFunc(outer, func(o *list) bool { return leadsTo(o.path, l.path) && o.objects > 1 })
		if has(s.ID) && (s.Amount == "" || has(s.Amount) || s.Debit != "" && has(s.Debit)) && !inRows {
			outer, paths = append(outer, l), append(paths, l.path)
		}
	}
	return paths
}

func severalLists(line int, paths []string) error {
	for i := range paths {
		paths[i] = cmp.Or(paths[i], ".")
	}
	return sheet.ErrorAt(line, "the rows may be those at any of %s; choose with --rows", sheet.List(paths))
}

// findList returns the path of the rows, going by the start of the file.
func (r *reader) findList(head []byte) (string, error) {
	s := r.newSurvey(jsontext.NewDecoder(bytes.NewReader(bytes.TrimRight(head, sheet.Padding))))
	var err error
	for err == nil {
		err = s.element("")
	}
	paths, chosen := s.candidates(), r.List
	if chosen == "." {
		chosen = ""
	}
	syntax, broken := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case broken && (len(head) < headBytes || !errors.Is(err, io.ErrUnexpectedEOF)):
		return "", sheet.ErrorAt(1+bytes.Count(head[:syntax.ByteOffset], []byte("\n")), "the JSON is broken or cut short: %w", syntax.Err)
	case r.List != "":
		if broken || slices.Contains(s.empty, chosen) || slices.ContainsFunc(s.lists, func(l *list) bool { return l.path == chosen }) {
			return chosen, nil
		}
		return "", sheet.ErrorAt(1, "--rows is %q, and no list of objects is there", r.List)
	case len(paths) > 1:
		return "", severalLists(1, paths)
	case len(paths) == 1:
		return paths[0], nil
	case len(s.empty) > 0 && !broken && (len(s.lists) == 0 || len(s.lists) == 1 && s.lists[0].objects == 1 && !slices.Contains(s.lists[0].fields, r.ID)):
		return s.empty[0], nil
	case len(s.lists) == 0:
		return "", sheet.ErrorAt(1, "the JSON has no objects")
	}
	longest := slices.MaxFunc(s.lists, func(a, b *list) int { return cmp.Or(a.objects-b.objects, len(a.path)-len(b.path)) })
	return "", sheet.ErrorAt(1, "no objects have %s; those at %q have %s", sheet.List(r.names[:max(r.at.id, r.at.amount)+1]), cmp.Or(longest.path, "."), sheet.List(longest.fields))
}
