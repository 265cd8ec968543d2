package check

import (
	"slices"
	"testing"
)

// contested is the story after B's charge was found, and two operators said so at once.
func contested() *Stream {
	s, b := story(), Key{"B", 1}
	s.Entries[3].State, s.Entries[3].Outcome = "RECORDED", "SUCCEEDED"
	s.Entries[4].State, s.Entries[4].Outcome = "RECORDED", "SUCCEEDED"
	s.Effects = append(s.Effects, doubtedCharge, Effect{Key: Key{"B", 2}, Run: 1, EventID: "e6", Reference: "for-e6", Cents: 200})
	s.Reviews[1].Resolution, s.Reviews[1].By = "succeeded", "ann"
	s.History = append(s.History, Happening{Key: b, Kind: "decision", State: "RECORDED", By: "ann"})
	s.Decisions = []Decision{{Key: b, Review: 2, By: "ann", Choice: Succeeded, Reply: Accepted}, {Key: b, Review: 2, By: "bob", Choice: Succeeded, Reply: TooLate}}
	return s
}

// retried is the story after a retry of B was lost too, and a second retry was refused.
func retried() *Stream {
	s, b := story(), Key{"B", 1}
	s.Reviews[1].Resolution, s.Reviews[1].By = "retry", "ann"
	s.Reviews = append(s.Reviews, Review{Key: b, ID: 3, Kind: "unknown", EventID: "e5"})
	s.History = append(s.History, Happening{Key: b, Kind: "decision", State: "PENDING", By: "ann"})
	s.Decisions = []Decision{{Key: b, Review: 2, By: "ann", Choice: Retry, Reply: Accepted}, {Key: b, Review: 3, By: "bob", Choice: Retry, Reply: Refused}}
	return s
}

func (s *Stream) closeWithoutAPerson(resolution string) {
	s.Reviews[1].Resolution, s.Reviews[1].By, s.History, s.Decisions = resolution, "", s.History[:2], nil
}

func TestADecisionHasOneWinner(t *testing.T) {
	wrong := counts{WrongDecision: 1}
	tell(t, contested, variations{
		"one wins":                  {func(*Stream) {}, nil},
		"the winner hears nothing":  {func(s *Stream) { s.Decisions[0].Reply = NoReply }, nil},
		"the loser hears nothing":   {func(s *Stream) { s.Decisions[1].Reply = NoReply }, nil},
		"a lookup finds the charge": {func(s *Stream) { s.closeWithoutAPerson(FoundByLookup) }, nil},

		"both are accepted":          {func(s *Stream) { s.Decisions[1].Reply = Accepted }, wrong},
		"both are too late":          {func(s *Stream) { s.Decisions[0].Reply = TooLate }, wrong},
		"the truth is refused":       {func(s *Stream) { s.Decisions[1].Reply = Refused }, wrong},
		"another choice is kept":     {func(s *Stream) { s.Reviews[1].Resolution = "failed" }, counts{WrongDecision: 2}},
		"the winner never spoke":     {func(s *Stream) { s.Decisions = s.Decisions[1:] }, wrong},
		"the winner leaves no trace": {func(s *Stream) { s.History = s.History[:2] }, wrong},
		"the loser leaves a trace": {func(s *Stream) {
			s.History = slices.Insert(s.History, 0, Happening{Key: Key{"B", 1}, Kind: "decision", By: "bob"})
		}, wrong},
		"the review closes by itself": {func(s *Stream) { s.closeWithoutAPerson("corrected") }, wrong},
		"the reference is not kept":   {func(s *Stream) { s.Entries[3].Destination = "" }, counts{WrongEntry: 1}},
	})
}

func TestAnUnknownWriteIsRetriedOnce(t *testing.T) {
	wrong := counts{WrongDecision: 1}
	tell(t, retried, variations{
		"a second retry is refused":        {func(*Stream) {}, nil},
		"an open review is called closed":  {func(s *Stream) { s.Decisions[1].Reply = TooLate }, wrong},
		"a first retry is refused":         {func(s *Stream) { s.Decisions[1].Review = 2 }, wrong},
		"a lookup finds what is not there": {func(s *Stream) { s.closeWithoutAPerson(FoundByLookup) }, wrong},
		"a second retry is taken": {func(s *Stream) {
			s.Reviews = append(s.Reviews, Review{Key: Key{"B", 1}, ID: 4, Kind: "unknown", EventID: "e5"})
			s.Reviews[2].Resolution, s.Reviews[2].By, s.Decisions[1].Reply = "retry", "bob", Accepted
			s.History = append(s.History, Happening{Key: Key{"B", 1}, Kind: "decision", State: "PENDING", By: "bob"})
		}, wrong},
	})
}

func TestAReviewThatWasNotNeededIsCounted(t *testing.T) {
	for name, test := range map[string]struct {
		story  func() *Stream
		change func(*Stream)
		want   int
	}{
		"a lost call":                            {story, func(*Stream) {}, 0},
		"the same, with an authoritative lookup": {story, func(s *Stream) { s.Authoritative = true }, 1},
		"transactional work":                     {story, func(s *Stream) { s.Outside = false }, 1},
		"a charge in plain view":                 {story, func(s *Stream) { s.Effects = append(s.Effects, doubtedCharge) }, 1},
		"the same, settled by a person":          {contested, func(*Stream) {}, 1},
		"a hidden charge":                        {contested, func(s *Stream) { s.Effects[2].Hidden = true }, 0},
		"a charge that came of a retry":          {contested, func(s *Stream) { s.Reviews[1].Resolution = "retry" }, 0},
	} {
		s := test.story()
		test.change(s)
		if report := Check(*s); report.Needless != test.want || report.Escalated != 1 {
			t.Errorf("%s: %d of %d reviews are needless, want %d of 1", name, report.Needless, report.Escalated, test.want)
		}
	}
}
