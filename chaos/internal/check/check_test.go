package check

import (
	"go/build"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// story returns the evidence of a run with no fault in it. Request A is sent (0), repeated (1),
// revised (2), contradicted (3) and revised late (4). B is in doubt (5), with a revision waiting
// behind it (6). C is rolled back.
func story() *Stream {
	s := &Stream{Name: "charges", Traits: Traits{Outside: true}}
	for i, step := range []struct {
		Key
		cents                       int64
		disposition, state, outcome string
	}{
		{Key{"A", 1}, 100, "NEW", "RECORDED", "SUCCEEDED"},
		{Key{"A", 1}, 100, "DUPLICATE_SKIPPED", "", ""},
		{Key{"A", 3}, 300, "NEW_REVISION", "RECORDED", "SUCCEEDED"},
		{Key{"A", 3}, 301, "IDENTITY_CONFLICT", "", ""},
		{Key{"A", 2}, 200, "STALE_REVISION", "RECORDED", "SKIPPED"},
		{Key{"B", 1}, 100, "NEW", "NEEDS_REVIEW", ""},
		{Key{"B", 2}, 200, "NEW_REVISION", "PENDING", ""},
	} {
		id, at := "e"+strconv.Itoa(i), Position{0, int64(i)}
		s.Writes = append(s.Writes, Write{Key: step.Key, EventID: id, RecordKey: step.Request, Cents: step.cents, Fate: Committed})
		s.Records = append(s.Records, Record{Key: step.Key, Position: at, EventID: id, RecordKey: step.Request})
		s.Deliveries = append(s.Deliveries, Delivery{Key: step.Key, Position: at, EventID: id, Disposition: step.disposition})
		if step.state != "" {
			s.Entries = append(s.Entries, Entry{Key: step.Key, EventID: id, State: step.state, Outcome: step.outcome, Destination: "for-" + id})
		}
		if step.outcome == "SUCCEEDED" {
			s.Effects = append(s.Effects, Effect{Key: step.Key, Run: 1, EventID: id, Reference: "for-" + id, Cents: step.cents})
		}
	}
	s.Writes = append(s.Writes, Write{Key: Key{"C", 1}, EventID: "undone", RecordKey: "C", Cents: 100, Fate: RolledBack})
	s.Reviews = []Review{{Key: Key{"A", 3}, ID: 1, Kind: "conflict", EventID: "e3"}, {Key: Key{"B", 1}, ID: 2, Kind: "unknown", EventID: "e5"}}
	s.History = []Happening{{Key{"A", 1}, "start", "", "STARTED", 1, ""}, {Key{"A", 1}, "attempt", "", "RECORDED", 1, ""}}
	return s
}

// publish puts a record at the end of the topic, and delivers it.
func (s *Stream) publish(r Record, disposition string) {
	r.Offset = int64(len(s.Records))
	s.Records, s.Deliveries = append(s.Records, r), append(s.Deliveries, Delivery{Key: r.Key, Position: r.Position, EventID: r.EventID, Disposition: disposition})
}

var doubtedCharge = Effect{Key: Key{"B", 1}, Run: 1, EventID: "e5", Reference: "for-e5", Cents: 100}

type (
	counts     = map[Violation]int
	variations map[string]struct {
		change func(*Stream)
		want   counts
	}
)

// tell checks each variation of a story.
func tell(t *testing.T, story func() *Stream, all variations) {
	for name, test := range all {
		t.Run(name, func(t *testing.T) {
			s := story()
			test.change(s)
			report := Check(*s)
			maps.DeleteFunc(report.Violations, func(_ Violation, n int) bool { return n == 0 })
			if !maps.Equal(report.Violations, test.want) || report.Passed() != (test.want == nil) {
				t.Errorf("found %v, want %v: %q", report.Violations, test.want, report.Examples)
			}
		})
	}
}

func TestEachViolationIsCounted(t *testing.T) {
	tell(t, story, variations{
		"nothing is wrong":            {func(*Stream) {}, nil},
		"a relay repeats a record":    {func(s *Stream) { s.publish(s.Records[0], "DUPLICATE_SKIPPED") }, nil},
		"a call in doubt took effect": {func(s *Stream) { s.Effects = append(s.Effects, doubtedCharge) }, nil},
		"a late result is kept":       {func(s *Stream) { s.History = append(s.History, Happening{Key{"A", 1}, "late", "", "RECORDED", 1, ""}) }, nil},

		"a committed event is not published": {func(s *Stream) { s.Writes[7].Fate = Committed }, counts{Lost: 1}},
		"a success has no effect":            {func(s *Stream) { s.Effects = s.Effects[1:] }, counts{Lost: 1}},
		"a key has no entry":                 {func(s *Stream) { s.Entries = s.Entries[:4] }, counts{Lost: 1}},
		"work is skipped untried":            {func(s *Stream) { s.Entries[0].Outcome, s.Effects = "SKIPPED", s.Effects[1:] }, counts{Lost: 1}},

		"a key takes effect twice": {func(s *Stream) { s.Effects = append(s.Effects, s.Effects[1]) }, counts{Doubled: 1}},

		"an event overtakes another":     {func(s *Stream) { slices.Reverse(s.Writes[:2]) }, counts{OutOfOrder: 1}},
		"a record key changes partition": {func(s *Stream) { s.Records[6].Partition, s.Deliveries[6].Partition = 1, 1 }, counts{OutOfOrder: 1}},
		"a record is handled early":      {func(s *Stream) { slices.Reverse(s.Deliveries[3:5]) }, counts{OutOfOrder: 1}},
		"a lower revision lands last":    {func(s *Stream) { slices.Reverse(s.Effects) }, counts{OutOfOrder: 1}},

		"a rolled back event is published": {func(s *Stream) { s.publish(Record{Key: Key{"C", 1}, EventID: "undone", RecordKey: "C"}, "NEW") }, counts{Phantom: 1}},
		"a payload is altered":             {func(s *Stream) { s.Records[1].Payload = "other" }, counts{Phantom: 1, Lost: 1}},
		"a delivered record is gone":       {func(s *Stream) { s.Records = slices.Delete(s.Records, 1, 2) }, counts{Phantom: 1, Lost: 1}},
		"an effect has other content":      {func(s *Stream) { s.Effects[0].Cents++ }, counts{Phantom: 1}},

		"a record is passed over": {func(s *Stream) { s.Deliveries = slices.Delete(s.Deliveries, 1, 2) }, counts{NoDisposition: 1}},

		"a conflict is called a duplicate": {func(s *Stream) { s.Deliveries[3].Disposition = "DUPLICATE_SKIPPED" }, counts{WrongDisposition: 1}},
		"a revision is called new":         {func(s *Stream) { s.Deliveries[2].Disposition = "NEW" }, counts{WrongDisposition: 1}},
		"a conflict is not shown":          {func(s *Stream) { s.Reviews = s.Reviews[1:] }, counts{WrongDisposition: 1}},
		"a conflict closes itself":         {func(s *Stream) { s.Reviews[0].Resolution = "dismiss" }, counts{WrongDisposition: 2}},
		"a gap is reported":                {func(s *Stream) { s.Reviews = append(s.Reviews, Review{Kind: "gap"}) }, counts{WrongDisposition: 1}},

		"a conflict replaces the entry":  {func(s *Stream) { s.Entries[1].EventID = "e3" }, counts{WrongEntry: 1}},
		"a stale revision succeeds":      {func(s *Stream) { s.Entries[2].Outcome = "SUCCEEDED" }, counts{WrongEntry: 1}},
		"an entry names another effect":  {func(s *Stream) { s.Entries[0].Destination = "other" }, counts{WrongEntry: 1}},
		"unfinished work is called done": {func(s *Stream) { s.publish(s.Records[6], "DUPLICATE_SKIPPED") }, counts{WrongEntry: 1}},
		"an effect is called a failure":  {func(s *Stream) { s.Effects, s.Reviews[1].Kind = append(s.Effects, doubtedCharge), "failed" }, counts{WrongEntry: 1}},

		"a finished entry changes": {func(s *Stream) {
			s.History = append(s.History, Happening{Key{"A", 1}, "lookup", "", "RECORDED", 1, ""})
		}, counts{Overwritten: 1}},
		"an attempt has two results": {func(s *Stream) {
			s.History = slices.Insert(s.History, 1, Happening{Key{"A", 1}, "attempt", "", "NEEDS_RECONCILIATION", 1, ""})
		}, counts{Overwritten: 1}},

		"a review is not listed": {func(s *Stream) { s.Reviews = s.Reviews[:1] }, counts{Stuck: 2}},
		"an attempt never ends":  {func(s *Stream) { s.Entries[4].State = "STARTED" }, counts{Stuck: 1}},
	})
}

func TestWhatWaitsForAPersonIsCounted(t *testing.T) {
	if report := Check(*story()); report.InReview != 1 || report.BehindReview != 1 {
		t.Errorf("%d in review and %d behind, want 1 and 1", report.InReview, report.BehindReview)
	}
}

func TestTheCheckerSharesNoCodeWithOnceward(t *testing.T) {
	own, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range own.Imports {
		if strings.HasPrefix(path, "github.com/onceward/") {
			t.Errorf("the checker imports %s", path)
		}
	}
}
