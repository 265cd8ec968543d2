package books

import (
	"fmt"
	"slices"
)

// Several entries can share a value, as a request's revisions do. This file keeps a finding from
// blaming one of them, or a row, where the evidence fits another just as well.

// doubtSurplus holds back the mend of a row that may be the rightful write of an entry which was not compared.
func (c *comparison) doubtSurplus(g *group, f *Finding) {
	if i := slices.IndexFunc(g.entries, func(o ours) bool { return o.standing == leftOut }); i >= 0 && g.match != "" {
		f.Reason += fmt.Sprintf("; a row may be that of %s, which --latest or --operation leaves out", g.entries[i].key)
		f.Mend = "before you remove or refund anything, compare again without --latest and --operation"
	} else if f.Kind == Doubled && c.unmatchable {
		f.Reason += "; a row may be that of an entry whose " + c.match.name + " is lost"
		f.Mend = "before you remove or refund anything, compare again on another value, such as the key"
	}
}

// doubtBlame says so if the row that p lacks may have been given to another entry.
func (c *comparison) doubtBlame(pairs []pair, p pair, f *Finding) {
	i := slices.IndexFunc(pairs, func(other pair) bool {
		return other.entry != nil && other.entry != p.entry && other.row != nil && (other.entry.unread != "" || c.agree(pair{p.entry, other.row}))
	})
	if i >= 0 {
		f.Reason += fmt.Sprintf("; the fault may lie with %s instead, since the rows do not tell the two apart", pairs[i].entry.key)
		f.Mend = "first find which entry is at fault, as with --match key=COLUMN; if it is this one: " + f.Mend
	}
}
