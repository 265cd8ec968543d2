package eventfile

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/onceward/onceward/internal/base/sheet"
)

// table makes each row of a CSV or TSV file an object whose values are all text.
type table struct {
	header
	rows *sheet.Rows
	// width is that of the first row, which a delimiter at each line's end makes wider than the header.
	width int
}

func newTable(in io.Reader, h header) *table {
	rows := h.Rows(in)
	rows.Line = h.line + 1
	return &table{header: h, rows: rows}
}

func (t *table) next() ([]byte, int, error) {
	for {
		cells, line, err := t.rows.Next()
		if err != nil {
			return nil, 0, err
		}
		if !slices.ContainsFunc(cells, func(cell string) bool { return !blank(cell) }) || t.repeatedBy(cells) {
			continue
		}
		object, err := t.object(cells)
		if err != nil {
			return nil, 0, &LineError{Line: line, Err: err}
		}
		return object, line, nil
	}
}

// repeatedBy finds the header again, as it is in files that were joined.
func (t *table) repeatedBy(cells []string) bool {
	return slices.EqualFunc(cells, t.headings, func(a, b string) bool { return trim(a) == trim(b) })
}

func (t *table) object(cells []string) ([]byte, error) {
	if err := t.checkShape(cells); err != nil {
		return nil, err
	}
	object := append(make([]byte, 0, 256), '{')
	for i, name := range t.names {
		if name == "" {
			continue
		}
		value := sheet.Unwrap(cells[i])
		if name == requestID || name == revision || name == operation || name == eventID {
			value = trim(value)
			if err := checkIdentity(name, value, cells); err != nil {
				return nil, err
			}
			if value == "" {
				continue
			}
		}
		// The text is valid UTF-8, so quoting it cannot fail.
		object, _ = jsontext.AppendQuote(object, name)
		object, _ = jsontext.AppendQuote(append(object, ':'), value)
		object = append(object, ',')
	}
	object[len(object)-1] = '}'
	return object, nil
}

// checkShape refuses a row whose cells may be under the wrong headings.
func (t *table) checkShape(cells []string) error {
	if t.width == 0 {
		t.width = len(cells)
	}
	for i := range max(len(cells), len(t.names)) {
		switch named := i < len(t.names) && t.names[i] != ""; {
		case i >= len(cells) && named:
			return fmt.Errorf("the row ends before column %d, %.40q; fill it out with %q, or delete it if it is no event", i+1, t.names[i], t.Delimiter)
		case i >= len(cells) || named || blank(cells[i]):
		case i < len(t.names):
			return fmt.Errorf("column %d holds %.40q and has no heading; name the column, or delete it", i+1, cells[i])
		default:
			return fmt.Errorf("the row has %d cells, and the header on line %d has %d; put quotes round a cell that holds %q, or give --header-line if that is not the header",
				len(cells), t.line, len(t.names), t.Delimiter)
		}
	}
	if len(cells) != t.width {
		return fmt.Errorf("the row has %d cells, and the first row has %d; put quotes round a cell that holds %q", len(cells), t.width, t.Delimiter)
	}
	return nil
}

var (
	grouped  = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)
	total    = regexp.MustCompile(`(?i)^((grand |sub)?totals?|sum):?$`)
	rowCount = regexp.MustCompile(`^\(\d+ rows?( affected)?\)$`)
)

// checkIdentity refuses what a spreadsheet or a report has put in place of a part of the key.
func checkIdentity(name, value string, row []string) error {
	switch {
	case name == requestID && value == "":
		return errors.New("request_id is blank; fill it in, or delete the row if it is no event")
	case sheet.Rounded(value):
		return fmt.Errorf("%s is %s, a number that a spreadsheet has rounded; export the column again as text", name, value)
	case name == revision && grouped.MatchString(value):
		return fmt.Errorf("revision %s may have a decimal point or a thousands separator; write it as digits alone", value)
	case name != requestID:
	case knownField(value) == requestID:
		return errors.New("this is a second header, unlike the first; give each table as a file of its own, or give --header-line")
	case rowCount.MatchString(value), total.MatchString(value) && (len(row) == 1 || slices.ContainsFunc(row, blank)):
		return fmt.Errorf("the row of %q looks like a total, and not an event; delete it", value)
	}
	return nil
}
