package main

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/bench/internal/report"
	"github.com/onceward/onceward/inbox"
)

func expectFailure(t *testing.T, err error, want string) {
	t.Helper()
	if want == "" && err != nil || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func TestExactlyOnceFindsWhatIsLostRepeatedOrStrange(t *testing.T) {
	for want, seen := range map[string][]int{
		"":                        {7, 5, 6},
		"1 lost and 0 done twice": {5, 7},
		"0 lost and 1 done twice": {5, 6, 6, 7},
		"1 lost and 1 done twice": {5, 5, 7},
		"3 found that were never": {5, 6, 7, 8, 4, -1},
	} {
		expectFailure(t, exactlyOnce(seen, 5, 8), want)
	}
}

// invoicing writes the given number of invoices for each order.
func invoicing(copies func(number int64) int) inbox.Handler {
	return inbox.HandlerFunc(func(ctx context.Context, tx pgx.Tx, work inbox.Work) (string, error) {
		o, err := readOrder(work)
		for i := 0; i < copies(o.Number) && err == nil; i++ {
			err = o.invoice(ctx, tx)
		}
		return "", err
	})
}

func TestASideThatLosesOrRepeatsAnEffectGetsNoFigure(t *testing.T) {
	t.Parallel()
	// The total is right, so counting alone would pass it.
	faulty := invoicing(func(number int64) int { return map[int64]int{3: -1, 4: 1}[number] + 1 })
	sound := &side{name: "sound", events: 20, cold: true, run: delivering(plainHandler(readOrder), workload{})}
	broken := &side{name: "broken", events: 20, cold: true, run: delivering(faulty, workload{})}
	found := records{}
	err := withRig(t.Context(), options{rounds: 2, scale: 1}, func(s *scope) { found.interleave(s, []*side{sound, broken}) })
	if err != nil {
		t.Fatal(err)
	}
	if got := found.judge(row{ours: rateOf(sound)}, nil); got.Error != "" || len(got.Ours.Samples) != 2 {
		t.Errorf("the sound side gave %+v", got)
	}
	got := found.judge(row{ours: rateOf(broken), beside: rateOf(sound), reach: ratio(0.001)}, nil)
	if !strings.Contains(got.Error, "1 lost and 1 done twice") || got.Ratio != 0 || got.Reach.Met {
		t.Errorf("the broken side gave %+v", got)
	}
}

func TestTooManyCallsAtOnceFailTheTrial(t *testing.T) {
	d := &destination{limit: 1}
	d.call(0)
	expectFailure(t, d.check(1), "")
	d.active++ // as if another call were under way
	d.call(1)
	expectFailure(t, d.check(2), "2 calls were made at once")
}

func TestPayloadsAreJSONOfTheStatedSize(t *testing.T) {
	for size, w := range map[int]workload{usualBytes: {}, largeBytes: {large: true}} {
		for _, number := range []int{0, 49_999_999} {
			payload := w.event(number).Payload
			if len(payload) != size || !json.Valid(payload) || numberOf(payload) != number || numberOf(payload[:size-1]) != -1 {
				t.Errorf("event %d has %d bytes: %.300s", number, len(payload), payload)
			}
		}
	}
}

func TestMistakenFlagsAreRefused(t *testing.T) {
	for args, want := range map[string]string{
		"--quick --only relay,idle": "",
		"--only relay,nothing":      `no row is named "nothing"`,
		"--sweep --only pgbench":    "",
		"--sweep --only idle":       `no row is named "idle"`,
		"--rounds 0":                "at least 1",
		"--scale NaN":               "above 0",
		"--json --markdown":         "choose one",
		"relay":                     "use --only",
	} {
		_, err := parseOptions(strings.Fields(args), io.Discard)
		expectFailure(t, err, want)
	}
}

func TestRowsHaveTheirOwnNamesAndTheHeadlineComesFirst(t *testing.T) {
	var shown []report.Row
	var names []string
	for _, r := range slices.Concat(groups...) {
		if slices.Contains(names, r.name) {
			t.Errorf("two rows are named %s", r.name)
		}
		if far := strings.HasSuffix(r.name, "-2ms"); r.ours.side.far != far || r.beside.side != nil && r.beside.side.far != far {
			t.Errorf("a side of %s is at the wrong distance", r.name)
		}
		shown, names = append(shown, report.Row{Name: r.name}), append(names, r.name)
	}
	arrange(shown)
	for i, r := range shown {
		if i < len(headline) && r.Name != headline[i] || (r.Table == "") != (i < len(headline)) {
			t.Errorf("row %d is %s, in the table %q", i, r.Name, r.Table)
		}
	}
}
