package entry

import (
	"slices"

	"github.com/onceward/onceward/event"
)

// Notices is what a key has been told from outside. They are lines of its history, so one can come
// before the entry does, and none ends a lease.
type Notices struct {
	// Cancel says who cancelled the key and why, or is empty.
	Cancel string
	// Signals are in the order in which they came.
	Signals []KeptSignal
}

// With returns the notices after one more line of history.
func (n Notices) With(row HistoryRow) Notices {
	switch row.Kind {
	case HappeningCancel:
		n.Cancel = row.Reason
	case HappeningSignal:
		n.Signals = append(n.Signals, keptSignal(row))
	case HappeningRedo:
		return Notices{}
	default:
	}
	return n
}

func (n Notices) signalsFor(step string) []KeptSignal {
	return slices.DeleteFunc(slices.Clone(n.Signals), func(k KeptSignal) bool { return k.step != step })
}

// notify keeps a notice for a key, whose entry may be nil.
func (s *Snapshot) notify(e *Entry, feature Feature, row HistoryRow) {
	row.Reason, row.By = Text(row.Reason), Label(row.By)
	if e != nil {
		row.State = e.State
	}
	if e != nil && e.Removed == Erased {
		row.Reason, row.Result.Data = ErasedText, nil
	}
	if s.Notices == nil {
		s.Notices = map[event.Key]Notices{}
	}
	s.Notices[row.Key] = s.Notices[row.Key].With(row)
	s.History, s.Uses = append(s.History, row), append(s.Uses, feature)
}

// Feature is something that a consumer can use, and that the first release would get wrong.
type Feature string

// A consumer that has used one of these is fenced off from the first release.
const (
	FeatureFinish    Feature = "finish"
	FeatureSupersede Feature = "supersede"
	FeatureCancel    Feature = "cancel"
	FeatureAwait     Feature = "await"
	FeatureRedo      Feature = "redo"
	FeatureFields    Feature = "keep_fields"
	FeaturePayloads  Feature = "keep_payloads"
	FeatureRemoved   Feature = "removed"
	// FeatureKeys is stored with the first horizon, and never without one.
	FeatureKeys Feature = "retention_keys"
	FeatureCall Feature = "call"

	// These are ways to read a record. FeatureIdentity is a part of the key in a place that the release cannot read.
	FeatureTombstones Feature = "tombstones"
	FeatureChanges    Feature = "debezium_cdc"
	FeatureIdentity   Feature = "identity"
	FeatureDecodeKey  Feature = "decode_key"
	FeaturePattern    Feature = "topic_pattern"
)

// Known reports whether these rules have the feature. A later release may have stored another.
func (f Feature) Known() bool {
	return slices.Contains([]Feature{
		FeatureFinish, FeatureSupersede, FeatureCancel, FeatureAwait, FeatureRedo, FeatureFields, FeaturePayloads, FeatureRemoved, FeatureKeys, FeatureCall,
		FeatureTombstones, FeatureChanges, FeatureIdentity, FeatureDecodeKey, FeaturePattern,
	}, f)
}
