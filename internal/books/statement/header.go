package statement

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/onceward/onceward/internal/base/amount"
	"github.com/onceward/onceward/internal/base/sheet"
)

// maxTitleLines is how many lines may stand above a header that is to be found.
const maxTitleLines = 1000

var jsonLine = regexp.MustCompile(`(?m)^[{\[]\s*["{]`)

// header is the line that has every named column.
type header struct {
	sheet.Style
	headings []string
	// columns has the place in a row of each of the reader's names.
	columns   []int
	idHeading string
	// line is the number of its last line, and end the offset of what follows it.
	line, end int
}

// locate finds the named columns among headings. A heading that is spelt exactly so beats those that differ in case.
func (r *reader) locate(headings []string) (columns []int, missing []string, err error) {
	for _, name := range r.names {
		var exact, alike []int
		for i, heading := range headings {
			if sheet.Trim(heading) == name {
				exact = append(exact, i)
			} else if sheet.SameHeading(sheet.Unwrap(heading), name) {
				alike = append(alike, i)
			}
		}
		if len(exact) == 0 {
			exact = alike
		}
		if len(exact) == 0 {
			missing = append(missing, name)
			continue
		}
		if columns = append(columns, exact[0]); len(exact) > 1 {
			err = fmt.Errorf("columns %d and %d are both called %q; rename one", exact[0]+1, exact[1]+1, name)
		}
	}
	return columns, missing, err
}

func (r *reader) findHeader(head string) (header, error) {
	var (
		number, start int
		above         string
		delimiter     = r.Delimiter
		// nearest describes the line that came closest, for the error.
		nearest = sheet.ErrorAt(max(r.HeaderLine, 1), "there is no header")
		best    = -1
	)
	for line := range strings.Lines(head) {
		rest := head[start:]
		number, start, line = number+1, start+len(line), strings.TrimSuffix(line, "\n")
		if named := sheet.SeparatorLine.FindStringSubmatch(line); named != nil && delimiter == 0 {
			delimiter, _ = sheet.ParseDelimiter(named[1]) // The usual ones are tried in place of a bad one.
		}
		if number > max(maxTitleLines, r.HeaderLine) || r.HeaderLine > 0 && number > r.HeaderLine {
			break
		}
		for _, candidate := range sheet.Delimiters(delimiter) {
			h := header{Style: sheet.StyleOf(line, candidate)}
			headings, written, err := h.Rows(strings.NewReader(rest)).Strict()
			if err != nil || line == "" || number < r.HeaderLine {
				continue
			}
			columns, missing, err := r.locate(headings)
			if score := len(columns)*sheet.MaxCells + len(headings); len(missing) > 0 && score > best {
				best, nearest = score, sheet.ErrorAt(number, "no header has %s; the nearest is this line, with %s (if those are not its cells, give --delimiter)",
					sheet.List(missing), sheet.List(headings))
			}
			if len(missing) > 0 {
				continue
			}
			h.headings, h.columns, h.idHeading = headings, columns, sheet.Trim(headings[columns[r.at.id]])
			h.line, h.end = number+strings.Count(strings.TrimSuffix(string(written), "\n"), "\n"), len(head)-len(rest)+len(written)
			switch {
			case err != nil:
				return h, &sheet.LineError{Line: number, Err: err}
			case h.end == headBytes:
				return h, sheet.ErrorAt(number, "the header must end within the file's first %d KiB", headBytes>>10)
			case r.HeaderLine == 0 && r.isRow(h, above):
				return h, sheet.ErrorAt(number-1, "this looks like a row, but the header is below it; move the header up or, to pass over what is above it, give --header-line %d", number)
			case number > 1:
				r.Notes = append(r.Notes, fmt.Sprintf("the header is on line %d, and what is above it was passed over", number))
			}
			return h, nil
		}
		above = line
	}
	if start := jsonLine.FindStringIndex(head); start != nil && r.Format == "" && best < sheet.MaxCells {
		nearest = sheet.ErrorAt(1, "this is neither JSON nor a header; if the JSON begins on line %d, delete what is round it", 1+strings.Count(head[:start[0]], "\n"))
	}
	return header{}, nearest
}

// isRow tells a row that sorting has put above the header from a title, which fills few cells.
func (r *reader) isRow(h header, line string) bool {
	cells, _, err := h.Rows(strings.NewReader(line)).Next()
	if err != nil || len(cells) != len(h.headings) || sheet.Trim(cells[h.columns[r.at.id]]) == "" {
		return false
	}
	if r.at.amount >= 0 {
		if _, err := amount.Parse(cells[h.columns[r.at.amount]]); err != nil {
			return false
		}
	}
	filled := len(slices.DeleteFunc(cells, func(s string) bool { return sheet.Trim(s) == "" }))
	return filled > 1 && 2*filled > len(h.headings)
}
