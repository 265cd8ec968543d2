package check

import "testing"

func TestAReportIsHeldAgainstTheTruth(t *testing.T) {
	x, xy := []string{"x"}, []string{"x", "y"}
	for name, test := range map[string]struct {
		Claim
		allClears, alarms int
	}{
		"all is well":            {Claim{AllClear: true}, 0, 0},
		"all is reported":        {Claim{Said: xy, True: xy}, 0, 0},
		"one is left out":        {Claim{Said: x, True: xy}, 1, 0},
		"it reports and exits 0": {Claim{AllClear: true, Said: x, True: x}, 1, 0},
		"one is made up":         {Claim{Said: xy, True: x}, 0, 1},
		"it exits 3 for nothing": {Claim{}, 0, 1},
	} {
		r := Check()
		if r.CheckClaim(test.Claim); r.Violations[FalseAllClear] != test.allClears || r.Violations[FalseAlarm] != test.alarms {
			t.Errorf("%s: found %q, want %d false all-clears and %d false alarms", name, r.Examples, test.allClears, test.alarms)
		}
	}
}

func TestOnlyTheExpectedEffectsMayBeAdded(t *testing.T) {
	with := func(keys ...Key) (s Stream) {
		for _, key := range keys {
			s.Effects = append(s.Effects, Effect{Key: key})
		}
		return s
	}
	for name, test := range map[string]struct {
		after         Stream
		doubled, lost int
	}{
		"it runs":          {with(a1, a3), 0, 0},
		"it does not":      {with(a1), 0, 1},
		"it runs twice":    {with(a1, a3, a3), 1, 0},
		"another runs too": {with(a1, a3, a1), 1, 0},
	} {
		r := Check()
		if r.CheckNewEffects("a mend", with(a1), test.after, a3); r.Violations[Doubled] != test.doubled || r.Violations[Lost] != test.lost {
			t.Errorf("%s: found %q, want %d doubled and %d lost", name, r.Examples, test.doubled, test.lost)
		}
	}
}
