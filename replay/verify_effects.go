package replay

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/retry"
)

// After this many failed lookups in a row the destination is taken to be down, and is spared the rest.
const maxFailedLookups = 20

// effects reads every success even once the lookups have been given up, since the ledger alone shows which are unproven.
func (v *verification) effects(ctx context.Context) error {
	var (
		blind           = map[string]int{}
		total, failures int
		spared          string
	)
	defer func() {
		if total > 0 {
			v.Omitted = append(v.Omitted, text.Plural(total, "effect", "effects"))
		}
		for _, reason := range slices.Sorted(maps.Keys(blind)) {
			v.Unchecked = append(v.Unchecked, text.Plural(blind[reason], "effect", "effects")+": "+reason)
		}
	}()
	for s, err := range v.engine.Inspect(ctx, v.Since, func() string { return spared }) {
		if err != nil {
			return err
		}
		if s.Answer == retry.LookupFailed && spared != "" {
			// It was already under way.
			s.Answer, s.Reason = "", spared
		}
		if s.Answer == retry.Present && s.Unnamed && s.Found == "" {
			// Asking the same lookup again would only repeat its mistake, if it is one.
			failures, s.Answer, s.Unproven = 0, "", false
			s.Reason = "only a lookup that names no record says that it was made; have the lookup return the record's id"
		}
		switch s.Answer {
		case "":
			blind[s.Reason]++
			total++
		case retry.LookupFailed:
			total++
			failures++
		default:
			failures = 0
			v.Effects++
			v.tell()
		}
		if failures == maxFailedLookups {
			spared = fmt.Sprintf("no more were looked up, since %d lookups in a row failed", failures)
		}
		if d := discrepancyOf(s); d.Kind != "" {
			if err := v.found(d); err != nil {
				return err
			}
		}
	}
	return nil
}

const unprovenCause = "an earlier release recorded it on a lookup's reply that named no record"

// discrepancyOf returns one with no kind if nothing is known to be wrong.
func discrepancyOf(s engine.Sighting) Discrepancy {
	d := Discrepancy{Key: &s.Key, Step: s.Step}
	switch unanswered := s.Answer == "" || s.Answer == retry.LookupFailed; {
	case unanswered && s.Unproven:
		d.Kind, d.Detail = Unconfirmed, fmt.Sprintf("%s, and nothing confirms it now (%s); mend the lookup and verify again, or search the destination "+
			"for key %s", unprovenCause, s.Reason, s.OutsideKey)
	case s.Answer == "":
	case s.Answer == retry.LookupFailed:
		d.Kind, d.Detail = LookupFailed, s.Reason
	case s.Answer == retry.Absent && s.Unproven:
		d.Kind, d.Detail = Missing, "the entry succeeded, and its effect is not at the destination; "+unprovenCause+
			", so it may never have been made"
	case s.Answer == retry.Absent:
		d.Kind, d.Detail = Missing, "the entry succeeded, and its effect is not at the destination"
	case s.Answer == retry.Rejected:
		d.Kind, d.Detail = Missing, "the entry succeeded, and the destination says that it rejected the write"
	case s.Answer == retry.Accepted:
		d.Kind, d.Detail = Mismatched, "the entry succeeded, and the destination says that the write is not final"
	case s.Effects > 1:
		d.Kind, d.Detail = Doubled, fmt.Sprintf("its effect is at the destination %d times", s.Effects)
	case s.Answer == retry.Mismatch:
		d.Kind, d.Detail = Mismatched, "its effect is at the destination more than once, or with other content"
	case s.Recorded != "" && s.Found != "" && !sameRecord(s.Recorded, s.Found):
		d.Kind, d.Detail = Mismatched, fmt.Sprintf("the ledger has %q, and the lookup found %q; check whether the destination has both", s.Recorded, s.Found)
	}
	return d
}

// sameRecord allows for a call that answers with a record's address, and a lookup that answers with its id, or the reverse.
func sameRecord(a, b string) bool {
	return a == b || isAddressOf(a, b) || isAddressOf(b, a)
}

// isAddressOf reports whether address is a URL that has id in its path or query, or is the absolute form of it.
func isAddressOf(address, id string) bool {
	u, err := url.Parse(address)
	if err != nil || !strings.Contains(address, "/") {
		return false
	}
	inQuery := slices.ContainsFunc(slices.Collect(maps.Values(u.Query())), func(values []string) bool { return slices.Contains(values, id) })
	return inQuery || u.RequestURI() == id || strings.Contains("/"+u.Path+"/", "/"+id+"/")
}
