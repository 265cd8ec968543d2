package eventfile

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/onceward/onceward/internal/base/sheet"
)

var arrayOfIDs = regexp.MustCompile(`^\[\s*("|\d+\s*,)`)

// idList reads a file that has no header as one request id a line.
type idList struct {
	rows *sheet.Rows
	// heading is the first line if it has no digit. Above ids that have one, it may not be an id.
	heading     string
	headingLine int
	// begun means that an id was read, and numbered that one had a digit.
	begun, numbered bool
}

// newIDList takes the delimiter from the first line that has one, so that a table is never taken for a list.
func (o Options) newIDList(in io.Reader, head string) *idList {
	delimiters := sheet.Delimiters(o.delimiter)
	style := sheet.Style{Delimiter: delimiters[0]}
	if at := strings.IndexAny(head, string(delimiters)); at >= 0 {
		style.Delimiter = []rune(head[at:])[0]
	}
	return &idList{rows: style.Rows(in)}
}

func (l *idList) next() ([]byte, int, error) {
	for {
		cells, line, err := l.rows.Next()
		if errors.Is(err, io.EOF) && l.heading != "" && l.numbered {
			return nil, 0, errorAt(l.headingLine, "%.60q may be a heading; if it is, give --column %.80q, and if it is an id, put a line that says request_id above it",
				l.heading, requestID+"="+l.heading)
		}
		if err != nil {
			return nil, 0, err
		}
		id, err := loneCell(cells)
		if err != nil {
			return nil, 0, &LineError{Line: line, Err: err}
		}
		if id == "" {
			continue
		}
		hasDigit := strings.ContainsFunc(id, unicode.IsDigit)
		if !l.begun && !hasDigit {
			l.heading, l.headingLine = id, line
		}
		l.begun, l.numbered = true, l.numbered || hasDigit
		object, _ := jsontext.AppendQuote([]byte(`{"request_id":`), id) // The text is valid UTF-8.
		return append(object, '}'), line, nil
	}
}

// loneCell returns a row's one value, or "" for a blank row.
func loneCell(cells []string) (id string, err error) {
	for _, cell := range cells {
		switch value := trim(sheet.Unwrap(trim(cell))); {
		case value == "":
		case id != "":
			return "", fmt.Errorf("the row has several cells (%s), and no column is headed request_id; "+
				"name the column with --column request_id=HEADING or, if this is one id, put it in quotes", sheet.List(cells))
		default:
			id = value
		}
	}
	if id == "" {
		return "", nil
	}
	return id, checkIdentity(requestID, id, []string{id})
}
