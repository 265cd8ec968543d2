package eventfile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/onceward/onceward/internal/base/sheet"
)

const (
	requestID = "request_id"
	revision  = "revision"
	operation = "operation"
	eventID   = "event_id"

	// maxTitleLines is how many lines may stand above a header that is to be found.
	maxTitleLines = 100
)

var errNoHeader = errors.New("no header has a request_id column")

// header is a table's first row, and what it shows of how the table is written.
type header struct {
	// names has "" for a column with no heading.
	names    []string
	headings []string
	sheet.Style
	// line is its number, and end the offset of what follows it.
	line, end int
}

// findHeader takes the first line with a request_id column, under any usual delimiter.
func (o Options) findHeader(head string) (header, error) {
	var (
		h     header
		above = map[int]string{}
		first int
	)
	for line := range strings.Lines(head) {
		start := h.end
		h.line, h.end, line = h.line+1, h.end+len(line), strings.TrimSuffix(line, "\n")
		separator := sheet.SeparatorLine.FindStringSubmatch(line)
		switch {
		case separator != nil && o.delimiter == 0:
			if err := o.SetDelimiter(separator[1]); err != nil {
				return h, &LineError{Line: h.line, Err: err}
			}
		case separator != nil, uint(h.line) < o.HeaderLine, o.HeaderLine == 0 && strings.Trim(line, padding+`,;|"`) == "":
		case h.split(head[start:], o):
			if len(h.headings) > sheet.MaxCells {
				return h, &LineError{Line: h.line, Err: sheet.ErrWideRow}
			}
			if h.end == headBytes && !strings.HasSuffix(head, "\n") {
				// The rest of it would be read as a row.
				return h, errorAt(h.line, "the header is too long; it must end within the file's first %d KiB", headBytes>>10)
			}
			return h, o.complete(&h, above)
		default:
			if above[h.line] = line; first == 0 {
				first = h.line
			}
			if o.HeaderLine > 0 || len(above) > maxTitleLines {
				return h, o.noHeader(first, above[first])
			}
		}
	}
	return h, o.noHeader(max(first, int(o.HeaderLine), 1), above[first])
}

func (o Options) noHeader(line int, content string) error {
	if heading, mapped := o.columns[requestID]; mapped {
		return errorAt(line, "%w: --column calls it %q, and this line is %.60q; check the name, and give --delimiter if that is unusual", errNoHeader, heading, content)
	}
	if hint := o.reversed(slices.Sorted(maps.Keys(o.columns))...); hint != "" {
		return errorAt(line, "%w%s", errNoHeader, hint)
	}
	if o.format == formatUnknown {
		return errorAt(line, "%.60q is not a JSON object, and %w; a table needs one, and --delimiter if that is unusual; --column request_id=HEADING names another", content, errNoHeader)
	}
	return errorAt(line, "%w (this line is %.60q); a table needs one, and --delimiter if that is unusual; --column request_id=HEADING names another", errNoHeader, content)
}

// split reports whether rest begins with a header. A quoted heading may run over lines.
func (h *header) split(rest string, o Options) bool {
	line, _, _ := strings.Cut(rest, "\n")
	for _, delimiter := range sheet.Delimiters(o.delimiter) {
		h.Style = sheet.StyleOf(line, delimiter)
		headings, written, err := h.Rows(strings.NewReader(rest)).Strict()
		// One that is too wide is still the header, so that it is refused for that.
		readable := err == nil || len(headings) > sheet.MaxCells
		if readable && line != "" && slices.ContainsFunc(headings, o.namesRequest) {
			whole := strings.TrimSuffix(string(written), "\n")
			h.headings, h.line = headings, h.line+strings.Count(whole, "\n")
			h.end += len(whole) - len(line)
			return true
		}
	}
	return false
}

// complete names the columns, and makes sure that only a title is passed over.
func (o Options) complete(h *header, above map[int]string) error {
	if err := o.checkColumns(h.headings); err != nil {
		return &LineError{Line: h.line, Err: err}
	}
	columns := map[string]int{}
	for i, heading := range h.headings {
		name := o.nameOf(heading)
		if twin, taken := columns[name]; taken && name != "" {
			return errorAt(h.line, "columns %d and %d are both called %.40q; rename one", twin+1, i+1, name)
		}
		h.names, columns[name] = append(h.names, name), i
	}
	for _, line := range slices.Sorted(maps.Keys(above)) {
		if cells, _, err := h.Rows(strings.NewReader(above[line])).Strict(); err == nil && h.fits(cells) {
			return errorAt(line, "this looks like a row, but the header is on line %d; move the header up or, to pass over what is above it, give --header-line %[1]d", h.line)
		}
	}
	if len(above) > 0 {
		o.note(fmt.Sprintf("the header is on line %d, and what is above it was passed over", h.line))
	}
	return nil
}

// fits tells a row from a title, which fills few cells and has no revision.
func (h *header) fits(cells []string) bool {
	if len(cells) != len(h.names) || trim(cells[slices.Index(h.names, requestID)]) == "" {
		return false
	}
	if column := slices.Index(h.names, revision); column >= 0 {
		_, err := strconv.ParseUint(trim(cells[column]), 10, 63)
		return err == nil
	}
	filled := len(slices.DeleteFunc(cells, blank))
	return filled > 1 && 2*filled > len(h.names)
}

// known has the fields that identify an event, or that are left out when two are compared.
var known = map[string]string{
	"requestid": requestID, "revision": revision, "operation": operation, "eventid": eventID,
	"runid": "run_id", "deliveredat": "delivered_at", "receivedat": "received_at",
}

// knownField returns the field that a heading such as "Request ID" or "requestId" means, or "".
func knownField(heading string) string {
	return known[strings.Map(func(r rune) rune {
		if strings.ContainsRune(padding+"_-.#*'", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, heading)]
}

// camelCase was written for a program, and is left alone.
func camelCase(heading string) bool {
	return strings.IndexFunc(heading, unicode.IsLower) == 0 && strings.ContainsFunc(heading, unicode.IsUpper) && !strings.ContainsAny(heading, " \t\n\f\r")
}

func fieldName(heading string, keep bool) string {
	switch heading = trim(heading); {
	case knownField(heading) != "":
		return knownField(heading)
	case keep, camelCase(heading):
		return heading
	}
	return strings.ToLower(strings.Join(strings.Fields(heading), "_"))
}

func trim(cell string) string { return strings.Trim(cell, padding) }
func blank(cell string) bool  { return trim(cell) == "" }
