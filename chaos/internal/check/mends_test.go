package check

import (
	"testing"
	"time"
)

var a1, a3 = Key{"A", 1}, Key{"A", 3}

// rerun has a key run again on a person's order, as the ledger and the destination would show it.
func (s *Stream) rerun(entry int, by string) {
	e := &s.Entries[entry]
	e.Destination = "again-" + e.EventID
	s.History = append(s.History, Happening{Key: e.Key, Kind: "redo", State: "PENDING", Number: 2, By: by})
	s.Effects = append(s.Effects, Effect{Key: e.Key, Run: 2, EventID: e.EventID, Reference: e.Destination, Cents: 100 * e.Revision})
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

// accepted is the story after the conflict over revision 3 of A was accepted.
func accepted() *Stream {
	s := story()
	s.Entries[1].EventID, s.Reviews[0].Resolution, s.Reviews[0].By = "e3", "accept", "ann"
	s.rerun(1, "ann")
	s.Effects[2].Cents = 301
	s.Decisions = []Decision{{Key: a3, Review: 1, By: "ann", Choice: Accept, Reply: Accepted, Runs: []Run{{a3, 2}}}}
	return s
}

func TestAnAcceptedConflictTakesTheKey(t *testing.T) {
	tell(t, accepted, variations{
		"nothing is wrong":           {func(*Stream) {}, nil},
		"its copy is then a repeat":  {func(s *Stream) { s.publish(s.Records[3], "DUPLICATE_SKIPPED") }, nil},
		"the old payload runs again": {func(s *Stream) { s.Effects[2].EventID, s.Effects[2].Cents = "e2", 300 }, counts{WrongEntry: 1}},
		"the entry keeps the old":    {func(s *Stream) { s.Entries[1].EventID = "e2" }, counts{WrongEntry: 1}},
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
