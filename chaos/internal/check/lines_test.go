package check

import (
	"slices"
	"testing"
)

// account returns four deposits under one record key. A and B are done, C is in doubt, and D waits for it.
func account() *Stream {
	s := &Stream{Name: "deposits", Traits: Traits{Outside: true, ByRecordKey: true}}
	for i, state := range []string{"RECORDED", "RECORDED", "NEEDS_REVIEW", "PENDING"} {
		key := Key{"ABCD"[i : i+1], 1}
		s.Writes = append(s.Writes, Write{Key: key, EventID: key.Request, RecordKey: "account", Fate: Committed})
		s.publish(Record{Key: key, EventID: key.Request, RecordKey: "account"}, "NEW")
		if s.Entries = append(s.Entries, Entry{Key: key, EventID: key.Request, State: state}); state == "RECORDED" {
			s.finish(i)
		}
	}
	s.Reviews = []Review{{Key: Key{"C", 1}, Kind: "unknown", EventID: "C"}}
	return s
}

func (s *Stream) land(i int) {
	s.Effects = append(s.Effects, Effect{Key: s.Entries[i].Key, Run: 1, EventID: s.Entries[i].EventID})
}

func (s *Stream) finish(i int) {
	s.land(i)
	s.Entries[i].State, s.Entries[i].Outcome = "RECORDED", "SUCCEEDED"
}

func TestWorkKeepsTheOrderOfItsRecordKey(t *testing.T) {
	overtaken := counts{OutOfOrder: 1}
	tell(t, account, variations{
		"nothing is wrong":            {func(*Stream) {}, nil},
		"the one in doubt has landed": {func(s *Stream) { s.land(2) }, nil},
		"a rolled back event holds no place": {func(s *Stream) {
			s.Writes = slices.Insert(s.Writes, 0, Write{Key: Key{"B", 1}, EventID: "undone", RecordKey: "account", Fate: RolledBack})
		}, nil},

		"two effects change places":       {func(s *Stream) { slices.Reverse(s.Effects) }, overtaken},
		"one passes a review":             {func(s *Stream) { s.finish(3) }, overtaken},
		"one passes a review that landed": {func(s *Stream) { s.land(2); s.finish(3) }, overtaken},
		"one waits for another account":   {func(s *Stream) { s.Writes[3].RecordKey, s.Records[3].RecordKey = "other", "other" }, counts{Stuck: 1}},
		"one waits where it need not":     {func(s *Stream) { s.ByRecordKey = false }, counts{Stuck: 1}},
	})
}
