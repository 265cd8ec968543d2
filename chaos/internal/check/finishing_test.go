package check

import (
	"testing"
	"time"
)

// bookings returns two. A has succeeded, and B was cancelled at noon, after its first step.
func bookings() *Stream {
	s := &Stream{Name: "bookings", Traits: Traits{Outside: true, Finishes: true, Steps: []string{"hold", "pay"}}}
	for i, outcome := range []string{"SUCCEEDED", "CANCELLED"} {
		key := Key{"AB"[i : i+1], 1}
		s.Writes = append(s.Writes, Write{Key: key, EventID: key.Request, Fate: Committed})
		s.publish(Record{Key: key, EventID: key.Request}, "NEW")
		s.Entries = append(s.Entries, Entry{Key: key, EventID: key.Request, State: "RECORDED", Outcome: outcome})
		s.Endings = append(s.Endings, Ending{key, outcome})
		s.Effects = append(s.Effects, Effect{Key: key, Run: 1, EventID: key.Request, Step: "hold", Undone: i == 1})
	}
	s.Effects = append(s.Effects, Effect{Key: a1, Run: 1, EventID: "A", Step: "pay"})
	s.Decisions = []Decision{{Key: Key{"B", 1}, Choice: Cancel, At: noon, Reply: Accepted, Answer: "compensating"}}
	return s
}

func (s *Stream) end(entry int, outcome string) {
	s.Entries[entry].Outcome, s.Endings[entry].Outcome = outcome, outcome
}

var signalOfA = Decision{Key: a1, By: "ann", Choice: Signal, Reply: Accepted, Answer: "taken"}

func TestASignalIsHeardOnlyIfNoLookupFollowsIt(t *testing.T) {
	signal, lookup := Happening{Key: a1, Kind: "signal", By: "ann"}, Happening{Key: a1, Kind: "lookup"}
	for want, history := range [][]Happening{{signal, lookup}, {lookup, signal}} {
		s := bookings()
		s.History, s.Decisions = history, append(s.Decisions, signalOfA)
		if report := Check(*s); report.SignalsHeard != want || !report.Passed() {
			t.Errorf("%d signals were heard, want %d: %q", report.SignalsHeard, want, report.Examples)
		}
	}
}

func TestStepsCancelsAndFinish(t *testing.T) {
	latePayment := Effect{Key: Key{"B", 1}, Run: 1, EventID: "B", Step: "pay", At: noon.Add(time.Second), Undone: true}
	cancelA := func(answer string) func(*Stream) {
		return func(s *Stream) {
			s.Decisions = append(s.Decisions, Decision{Key: a1, Choice: Cancel, At: noon, Reply: Accepted, Answer: answer})
		}
	}
	lateReview := func(key Key, resultOf string) func(*Stream) {
		return func(s *Stream) {
			s.Reviews = append(s.Reviews, Review{Key: key, Kind: "late"})
			s.History = append(s.History, Happening{Key: key, Kind: "late", Step: resultOf, State: "RECORDED", Number: 1})
		}
	}
	tell(t, bookings, variations{
		"nothing is wrong":           {func(*Stream) {}, nil},
		"a cancel is too late":       {cancelA("too_late"), nil},
		"a call under way is undone": {func(s *Stream) { s.Effects, s.Decisions[0].Answer = append(s.Effects, latePayment), "waiting" }, nil},
		"declined work is compensated": {func(s *Stream) {
			s.Writes[1].Quirk, s.Decisions = Declined, nil
			s.end(1, "COMPENSATED")
		}, nil},

		"a late result of an undone step is reviewed": {lateReview(Key{"B", 1}, "hold"), nil},
		"so is one of a step that a restore forgot":   {func(s *Stream) { s.Losses, s.Effects[0].At = lostHour, noon; lateReview(a1, "hold")(s) }, nil},
		"a late result of a step that stands is, too": {lateReview(a1, "hold"), counts{WrongDisposition: 1}},

		"a step is not compensated":           {func(s *Stream) { s.Effects[1].Undone = false }, counts{HalfDone: 1}},
		"a success was compensated":           {func(s *Stream) { s.Effects[0].Undone = true }, counts{HalfDone: 1}},
		"a success was declined":              {func(s *Stream) { s.Effects[2].Declined = true }, counts{HalfDone: 1}},
		"a step is made twice":                {func(s *Stream) { s.Effects = append(s.Effects, s.Effects[2]) }, counts{Doubled: 1}},
		"nobody cancelled":                    {func(s *Stream) { s.Decisions = nil }, counts{Lost: 1}},
		"good work is compensated":            {func(s *Stream) { s.end(1, "COMPENSATED") }, counts{Lost: 1}},
		"cancelled work succeeds":             {cancelA("waiting"), counts{BrokenCancel: 1}},
		"a call follows its cancel":           {func(s *Stream) { s.Effects = append(s.Effects, latePayment) }, counts{BrokenCancel: 1}},
		"a true signal is doubted":            {func(s *Stream) { s.Decisions = append(s.Decisions, Decision{Choice: Signal, Answer: "in_review"}) }, counts{WrongDecision: 1}},
		"work is dropped after a late cancel": {func(s *Stream) { s.Decisions[0].Answer = "too_late" }, counts{Lost: 1}},
		"work is dropped after a refusal":     {func(s *Stream) { s.Decisions[0].Reply = Refused }, counts{Lost: 1}},
		"a cancel in time is called late":     {func(s *Stream) { cancelA("too_late")(s); s.Effects[2].At = latePayment.At }, counts{BrokenCancel: 1}},
		"a signal is taken, and dropped":      {func(s *Stream) { s.Decisions = append(s.Decisions, signalOfA) }, counts{WrongDecision: 1}},
		"Finish does not run":                 {func(s *Stream) { s.Endings = s.Endings[1:] }, counts{WrongFinish: 1}},
		"Finish runs twice":                   {func(s *Stream) { s.Endings = append(s.Endings, s.Endings[0]) }, counts{WrongFinish: 1}},
		"Finish is told another end":          {func(s *Stream) { s.Endings[1].Outcome = "SUCCEEDED" }, counts{WrongFinish: 1}},
		"Finish runs without an entry":        {func(s *Stream) { s.Endings = append(s.Endings, Ending{a3, "SUCCEEDED"}) }, counts{WrongFinish: 1}},
		"the first release takes part":        {func(s *Stream) { s.Deliveries[0].Version = ReleasedVersion }, counts{Unfenced: 1}},
	})
}
