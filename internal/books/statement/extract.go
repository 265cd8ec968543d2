package statement

import (
	"slices"
	"strings"
)

// extract returns the different ids in free text. A line break may end an id or fall within one, so both are tried.
func (r *reader) extract(free string) (ids []string) {
	if r.Unwrap {
		return r.findIDs(nil, strings.Fields(free))
	}
	ids = r.findIDs(nil, []string{free})
	if strings.Contains(free, "\n") {
		ids = r.findIDs(ids, strings.Split(free, "\n"))
	}
	return ids
}

// findIDs adds the ids that the pieces have once they are joined.
func (r *reader) findIDs(ids, pieces []string) []string {
	joined := strings.Join(pieces, "")
	for _, found := range r.Extract.FindAllStringSubmatchIndex(joined, -1) {
		start, end := found[len(found)-2], found[len(found)-1]
		// P-13 is not the id in P-130, whatever the pattern allows.
		if start == end || splitsNumber(pieces, start) || splitsNumber(pieces, end) {
			continue
		}
		if id := joined[start:end]; !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
		// A few are enough to show that there is more than one.
		if len(ids) >= 5 {
			break
		}
	}
	return ids
}

// splitsNumber reports whether an offset in the joined pieces lies between two digits that were written together.
func splitsNumber(pieces []string, at int) bool {
	isDigit := func(b byte) bool { return b >= '0' && b <= '9' }
	for _, piece := range pieces {
		if at < len(piece) {
			return at > 0 && isDigit(piece[at-1]) && isDigit(piece[at])
		}
		at -= len(piece)
	}
	return false
}
