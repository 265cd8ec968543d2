package check

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

var a1, a3 = Key{"A", 1}, Key{"A", 3}

// rerun has a key run again on a person's order, as the ledger and the destination would show it.
func (s *Stream) rerun(entry int, by string) {
	e := &s.Entries[entry]
	run := 2
	for _, h := range s.History {
		if h.Key == e.Key && h.Kind == "redo" {
			run++
		}
	}
	e.Destination = fmt.Sprint("run-", run, "-", e.EventID)
	s.History = append(s.History, Happening{Key: e.Key, Kind: "redo", State: "PENDING", Number: run, By: by})
	s.Effects = append(s.Effects, Effect{Key: e.Key, Run: run, EventID: e.EventID, Reference: e.Destination, Cents: 100 * e.Revision})
}

// redone is the story after revision 1 of A was run again, with the revision after it.
func redone() *Stream {
	s := story()
	s.rerun(0, "ann")
	s.rerun(1, "ann")
	s.Decisions = []Decision{{Key: a1, By: "ann", Choice: Redo, Reply: Accepted, Runs: []Run{{a1, 2}, {a3, 2}}}}
	return s
}

func TestOnlyAPersonsOrderAllowsASecondRun(t *testing.T) {
	tell(t, redone, variations{
		"nothing is wrong":       {func(*Stream) {}, nil},
		"the order got no reply": {func(s *Stream) { s.Decisions[0].Reply, s.Decisions[0].Runs = NoReply, nil }, nil},

		"nobody ordered it":          {func(s *Stream) { s.Decisions = nil }, counts{WrongDecision: 2, Doubled: 2, WrongEntry: 2}},
		"the order was refused":      {func(s *Stream) { s.Decisions[0].Reply = Refused }, counts{WrongDecision: 4, Doubled: 2, WrongEntry: 2}},
		"a run is made twice":        {func(s *Stream) { s.Effects = append(s.Effects, s.Effects[3]) }, counts{Doubled: 1}},
		"a run has no effect":        {func(s *Stream) { s.Effects = s.Effects[:3] }, counts{Lost: 1, OutOfOrder: 1}},
		"the runs change places":     {func(s *Stream) { s.Effects[2], s.Effects[3] = s.Effects[3], s.Effects[2] }, counts{OutOfOrder: 1}},
		"a handler replaces nothing": {func(s *Stream) { s.Outside = false }, counts{Doubled: 2, Lost: 2}},
		"a handler replaces its row": {func(s *Stream) { s.Outside, s.Effects[0].Undone, s.Effects[1].Undone = false, true, true }, nil},
	})
}

// rebuilt is [redone] with a handler that replaces its rows, and after a rebuild that was interrupted once.
func rebuilt() *Stream {
	s := redone()
	s.rerun(0, "bob")
	s.rerun(1, "cy")
	s.Outside, s.Decisions = false, append(s.Decisions, Decision{By: "bob", Choice: Rebuild, Reply: NoReply}, Decision{By: "cy", Choice: Rebuild, Reply: Accepted})
	for i := range 4 {
		s.Effects[i].Undone, s.Effects[i].Reset = true, int64(i/2)
	}
	return s
}

func TestARebuildHidesNoEarlierHarm(t *testing.T) {
	tell(t, rebuilt, variations{
		"nothing is wrong":        {func(*Stream) {}, nil},
		"broken work was amended": {func(s *Stream) { s.Writes[0].Quirk, s.Effects = Broken, s.Effects[1:] }, nil},

		"a first run had no effect":     {func(s *Stream) { s.Effects = s.Effects[1:] }, counts{Lost: 1}},
		"a redo had no effect":          {func(s *Stream) { s.Effects = slices.Delete(s.Effects, 2, 3) }, counts{Lost: 1}},
		"a redo left two rows":          {func(s *Stream) { s.Effects[0].Reset = 1 }, counts{Doubled: 1, Lost: 1}},
		"a redo left older work on top": {func(s *Stream) { s.Effects[2], s.Effects[3] = s.Effects[3], s.Effects[2] }, counts{OutOfOrder: 1}},
	})
}

func TestAMendKeepsTheOrderBeneathTheHighestRevisionToo(t *testing.T) {
	three := func() *Stream {
		s := &Stream{Name: "payouts", Traits: Traits{Outside: true}, Decisions: []Decision{{Key: a1, By: "ann", Choice: Redo, Reply: NoReply}}}
		for i, disposition := range []string{"NEW", "NEW_REVISION", "NEW_REVISION"} {
			key, id := Key{"A", int64(i + 1)}, fmt.Sprint("e", i)
			s.Writes = append(s.Writes, Write{Key: key, EventID: id, Cents: 100 * key.Revision, Fate: Committed})
			s.publish(Record{Key: key, EventID: id}, disposition)
			s.Entries = append(s.Entries, Entry{Key: key, EventID: id, State: "RECORDED", Outcome: "SUCCEEDED"})
			s.Effects = append(s.Effects, Effect{Key: key, Run: 1, EventID: id, Cents: 100 * key.Revision})
		}
		return s
	}
	rerun := func(entries ...int) func(*Stream) {
		return func(s *Stream) {
			for _, entry := range entries {
				s.rerun(entry, "ann")
			}
		}
	}
	tell(t, three, variations{
		"all follow in order":    {rerun(0, 1, 2), nil},
		"two change places":      {rerun(1, 0, 2), counts{OutOfOrder: 1}},
		"the second is left out": {rerun(0, 2), counts{OutOfOrder: 1}},
	})
}

func TestAHandlerThatFailsLeavesNoRow(t *testing.T) {
	tell(t, func() *Stream { s := story(); s.Outside = false; return s }, variations{
		"nothing is wrong":       {func(*Stream) {}, nil},
		"declined work succeeds": {func(s *Stream) { s.Writes[0].Quirk = Declined }, counts{HalfDone: 1}},
		"broken work succeeds":   {func(s *Stream) { s.Writes[0].Quirk = Broken }, counts{HalfDone: 1}},
	})
}

func TestWorkGivesWayToAHigherRevisionOnlyForAReason(t *testing.T) {
	skipped := func() *Stream {
		s := story()
		s.Entries[0].Outcome, s.Effects, s.Losses = "SKIPPED", s.Effects[1:], lostHour
		s.History = slices.Insert(s.History, 1, Happening{Key: a1, Kind: "lookup", State: "PENDING", Number: 1})
		return s
	}
	tell(t, skipped, variations{
		"it had failed, and was corrected": {func(s *Stream) {
			s.Reviews = append(s.Reviews, Review{Key: a1, ID: 3, Kind: "failed", Resolution: "corrected"})
		}, nil},
		"a lost history had passed it":    {func(s *Stream) { s.Effects[0].At = noon }, nil},
		"it was only tried and looked up": {func(*Stream) {}, counts{Lost: 1}},
	})
}

// accepted is the story after the conflict over revision 3 of A was accepted.
func accepted() *Stream {
	s := story()
	s.Entries[1].EventID, s.Reviews[0].Resolution, s.Reviews[0].By = "e3", "accept", "ann"
	s.rerun(1, "ann")
	s.Effects[2].Cents = 301
	s.Decisions = []Decision{{Key: a3, Review: 1, By: "ann", Choice: Accept, Reply: Accepted, Runs: []Run{{a3, 2}}}}
	return s
}

// acceptAfterRedo puts a redo before the accept. Its run has no effect, and has come as far as state.
func (s *Stream) acceptAfterRedo(state string) {
	s.History[2].Number, s.Effects[2].Run, s.Decisions[0].Runs = 3, 3, []Run{{a3, 3}}
	s.History = slices.Insert(s.History, 2, Happening{Key: a3, Kind: "redo", Number: 2, By: "bob"}, Happening{Key: a3, Kind: "attempt", State: state})
	s.Decisions = append(s.Decisions, Decision{Key: a3, By: "bob", Choice: Redo, Reply: NoReply})
}

func TestAnAcceptedConflictTakesTheKey(t *testing.T) {
	tell(t, accepted, variations{
		"nothing is wrong":                {func(*Stream) {}, nil},
		"its copy is then a repeat":       {func(s *Stream) { s.publish(s.Records[3], "DUPLICATE_SKIPPED") }, nil},
		"it replaces a run that waits":    {func(s *Stream) { s.acceptAfterRedo("PENDING") }, nil},
		"it follows a run with no effect": {func(s *Stream) { s.acceptAfterRedo("RECORDED") }, counts{Lost: 1}},
		"the old payload runs again":      {func(s *Stream) { s.Effects[2].EventID, s.Effects[2].Cents = "e2", 300 }, counts{WrongEntry: 1}},
		"the entry keeps the old":         {func(s *Stream) { s.Entries[1].EventID = "e2" }, counts{WrongEntry: 1}},
	})
}

var (
	noon     = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	lostHour = Losses{{From: noon.Add(-time.Hour), To: noon.Add(time.Hour)}}
)

func TestARestoreExcusesOnlyWhatItForgot(t *testing.T) {
	stale := Effect{Key: Key{"A", 2}, Run: 1, EventID: "e4", Reference: "for-e4", Cents: 200, At: noon}
	second := Effect{Key: a3, Run: 2, EventID: "e2", Reference: "again", Cents: 300, At: noon}
	tell(t, func() *Stream { s := story(); s.Losses = lostHour; return s }, variations{
		"a forgotten event is not sent": {func(s *Stream) { s.Writes[7].Fate = Forgotten }, nil},
		"a forgotten event was sent":    {func(s *Stream) { s.Writes[0].Fate = Forgotten }, nil},
		"a revision was not stale then": {func(s *Stream) { s.Effects = []Effect{s.Effects[0], stale, s.Effects[1]} }, nil},
		"a repeat came first then":      {func(s *Stream) { s.Effects[0].EventID, s.Effects[0].At = "e1", noon }, nil},
		"a run was ordered then": {func(s *Stream) {
			s.Effects, s.Decisions = append(s.Effects, second), []Decision{{Key: a3, By: "ann", Choice: Redo, At: noon, Reply: NoReply}}
		}, nil},

		"a handler's lost work is skipped": {func(s *Stream) {
			s.Outside, s.Effects = false, []Effect{s.Effects[0], stale, s.Effects[1]}
		}, counts{WrongEntry: 1}},
		"a forgotten call is made again":      {func(s *Stream) { s.Effects = append(s.Effects, s.Effects[1]); s.Effects[1].At = noon }, counts{Doubled: 1}},
		"a revision lands on a forgotten one": {func(s *Stream) { s.Effects = append(s.Effects, stale) }, counts{OutOfOrder: 1}},
		"a repeat came first at another time": {func(s *Stream) { s.Effects[0].EventID = "e1" }, counts{WrongEntry: 1}},
		"a run was never ordered":             {func(s *Stream) { s.Effects = append(s.Effects, second) }, counts{Doubled: 1}},
	})
}

func TestOnlyAnEffectThatPartedFromItsEntryMayGoUnnamed(t *testing.T) {
	tell(t, func() *Stream { s := story(); s.Entries[0].Destination = ""; return s }, variations{
		"it parted":              {func(s *Stream) { s.Effects[0].Parted = true }, nil},
		"it did not":             {func(*Stream) {}, counts{WrongEntry: 1}},
		"it parted, and ran too": {func(s *Stream) { s.Effects[0].Parted = true; s.Effects = append(s.Effects, s.Effects[0]) }, counts{Doubled: 1}},
	})
}

func TestWithoutAnAuditTrailTheEntriesAreStillChecked(t *testing.T) {
	tell(t, func() *Stream { s := story(); s.Pruned, s.Deliveries = true, nil; return s }, variations{
		"nothing is wrong":          {func(*Stream) {}, nil},
		"a key has no entry":        {func(s *Stream) { s.Entries = s.Entries[:4] }, counts{Lost: 1}},
		"a conflict is not shown":   {func(s *Stream) { s.Reviews = s.Reviews[1:] }, counts{WrongDisposition: 1}},
		"a stale revision succeeds": {func(s *Stream) { s.Entries[2].Outcome = "SUCCEEDED" }, counts{WrongEntry: 1}},
	})
}

func TestAnInvalidRecordRunsOnlyOnceItIsCorrected(t *testing.T) {
	garbled := func() *Stream {
		s := story()
		s.Writes[7].Fate, s.Writes[7].Quirk = Committed, Garbled
		s.publish(Record{Key: Key{"C", 1}, EventID: "undone", RecordKey: "C"}, "INVALID")
		s.Reviews = append(s.Reviews, Review{Position: Position{0, 7}, ID: 3, Kind: "invalid", EventID: "undone"})
		return s
	}
	tell(t, garbled, variations{
		"it waits":        {func(*Stream) {}, nil},
		"it is not shown": {func(s *Stream) { s.Reviews = s.Reviews[:2] }, counts{WrongDisposition: 1}},
		"it is taken up":  {func(s *Stream) { s.publish(s.Records[7], "NEW") }, counts{WrongDisposition: 2}},
		"its correction is lost": {func(s *Stream) {
			s.Reviews[2].Resolution, s.Reviews[2].By = "amended", "ann"
			s.Decisions = []Decision{{Review: 3, By: "ann", Choice: Amend, Reply: Accepted}}
		}, counts{Lost: 1}},
	})
}
