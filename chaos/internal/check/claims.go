package check

import (
	"fmt"
	"slices"
)

// Claim is what status, verify or compare said, at a moment when the truth was known.
type Claim struct {
	// What names the command and the moment.
	What string
	// AllClear says that it exited 0.
	AllClear bool
	// Said has its findings, and True those that it should have had.
	Said, True []string
}

// CheckClaim wants all that is wrong reported, and nothing else: guarantee 9.
func (r *Report) CheckClaim(c Claim) {
	r.Claims++
	switch {
	case c.AllClear && len(c.True) > 0:
		r.found(FalseAllClear, fmt.Sprintf("%s exited 0, in spite of %s", c.What, c.True[0]))
	case !c.AllClear && len(c.True) == 0 && len(c.Said) == 0:
		r.found(FalseAlarm, c.What+" exited 3, and nothing was wrong")
	}
	for _, finding := range without(c.True, c.Said) {
		r.found(FalseAllClear, fmt.Sprintf("%s did not report %s", c.What, finding))
	}
	for _, finding := range without(c.Said, c.True) {
		r.found(FalseAlarm, fmt.Sprintf("%s reported %s", c.What, finding))
	}
}

// CheckNewEffects wants what happened between two readings of a stream to have had an effect for
// each of the keys, and no other.
func (r *Report) CheckNewEffects(what string, before, after Stream, keys ...Key) {
	var added []Key
	for _, e := range after.Effects[min(len(before.Effects), len(after.Effects)):] {
		added = append(added, e.Key)
	}
	for i, key := range added {
		if !slices.Contains(keys, key) || slices.Index(added, key) < i {
			r.found(Doubled, fmt.Sprintf("%s ran %s revision %d again", what, key.Request, key.Revision))
		}
	}
	for _, key := range without(keys, added) {
		r.found(Lost, fmt.Sprintf("%s did not run %s revision %d", what, key.Request, key.Revision))
	}
}

// CheckReplay wants a replay of records that were all delivered before to have had no effect, and opened no review.
func (r *Report) CheckReplay(what string, before, after Stream) {
	r.CheckNewEffects(what, before, after)
	if opened := len(after.Reviews) - len(before.Reviews); opened > 0 {
		r.found(WrongDisposition, fmt.Sprintf("%s opened %d reviews", what, opened))
	}
}

func without[T comparable](all, those []T) []T {
	out := make(map[T]bool, len(those))
	for _, one := range those {
		out[one] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return out[one] })
}
