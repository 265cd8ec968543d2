package entry

import (
	"crypto/sha256"
	"encoding/base64"
	"iter"
	"slices"
	"time"

	"github.com/onceward/onceward/event"
)

// An entry stands in its request's queue, and perhaps in a line with entries of other requests.
// Each queue has a head, which is a row to lock, and a snapshot has a [Queue] for each head that it holds.
//
// An entry runs when it is first in both, and changes only under both heads. There is one
// exception: whoever holds either head may make it due. That may be too early, and then the worker
// that finds it puts it back to sleep. So no wake-up is lost, and nobody locks out of order.

// LineOf names the line of the records with this topic and key. Records without a key have none.
// It sorts before every request id, so lines are always locked first.
func LineOf(topic string, key []byte) string { return lineOf("\x01", topic, key) }

func lineOf(prefix, topic string, key []byte) string {
	if len(key) == 0 {
		return ""
	}
	sum := sha256.Sum256(append([]byte(topic+"\x00"), key...))
	return prefix + base64.RawURLEncoding.EncodeToString(sum[:16])
}

// Queue is what a snapshot knows of one request, or of one line. It need not have every entry, only
// those that decide the answers below for the keys that were loaded.
type Queue struct {
	// IsNew means that the queue had no head, and so has nothing stored.
	IsNew bool
	// SettlesAt is when no abandoned call of a finished entry can land any more. It is not loaded for deliveries.
	SettlesAt time.Time
	// ErasedAt is when the request was last erased. It is loaded only for deliveries.
	ErasedAt time.Time

	entries []*Entry
	// top is the highest revision among the entries. Most keys are above it, and need no search.
	top   int64
	woken bool
}

// highest returns the highest revision of key's operation that match accepts, or nil.
func (q *Queue) highest(key event.Key, match func(*Entry) bool) (found *Entry) {
	// Revisions mostly rise, so from the end few get past the first test.
	for _, e := range slices.Backward(q.entries) {
		if (found == nil || e.Key.Revision > found.Key.Revision) && match(e) && e.Key.Operation == key.Operation {
			found = e
		}
	}
	return found
}

// earliest returns the unfinished entry with the first turn that match accepts, or nil.
func (q *Queue) earliest(match func(*Entry) bool) (found *Entry) {
	for _, e := range q.entries {
		if e.State != Recorded && match(e) && (found == nil || byTurn(e, found) < 0) {
			found = e
		}
	}
	return found
}

// hasLower reports whether any lower revision of key's operation is there, however it ended.
func (q *Queue) hasLower(key event.Key) bool {
	return slices.ContainsFunc(q.entries, func(e *Entry) bool { return e.Key.Revision < key.Revision && e.Key.Operation == key.Operation })
}

// higher returns the highest revision above key that had an effect or may yet have one, or nil.
func (q *Queue) higher(key event.Key) *Entry {
	return q.above(key, (*Entry).counts)
}

// above returns the highest revision above key that match accepts, or nil.
func (q *Queue) above(key event.Key, match func(*Entry) bool) *Entry {
	if key.Revision >= q.top {
		return nil
	}
	return q.highest(key, func(e *Entry) bool { return e.Key.Revision > key.Revision && match(e) })
}

// OvertakerOf returns the highest revision above e that succeeded, or nil.
func (q *Queue) OvertakerOf(e *Entry) *Entry {
	return q.above(e.Key, func(other *Entry) bool { return other.succeededBefore(e) })
}

// Previous returns the highest revision below e that succeeded, or nil.
func (q *Queue) Previous(e *Entry) *Entry {
	return q.highest(e.Key, func(other *Entry) bool { return other.Key.Revision < e.Key.Revision && other.succeededBefore(e) })
}

// succeededBefore reports a success that next must reckon with. In a rebuild, those with a later turn have yet to run again.
func (e *Entry) succeededBefore(next *Entry) bool {
	return e.Outcome == Succeeded && (next.Mend == nil || next.Mend.Rebuild == 0 || e.Turn < next.Turn)
}

// front returns the entry whose turn it is, or nil when all are finished.
func (q *Queue) front() *Entry { return q.earliest(func(*Entry) bool { return true }) }

// Landmarks returns the previewed entries that bear on a key other than their own. Recalling all
// of them for every batch would make a much-revised request ever slower.
func (q *Queue) Landmarks() (keys []event.Key) {
	previewed := Queue{entries: slices.DeleteFunc(slices.Clone(q.entries), func(e *Entry) bool { return !e.Previewed })}
	lowest, highest, front := map[string]*Entry{}, map[string]*Entry{}, previewed.front()
	for _, e := range previewed.entries {
		op := e.Key.Operation
		if lowest[op] == nil || e.Key.Revision < lowest[op].Key.Revision {
			lowest[op] = e
		}
		if e.counts() && (highest[op] == nil || e.Key.Revision > highest[op].Key.Revision) {
			highest[op] = e
		}
	}
	for _, e := range previewed.entries {
		// A stored entry that was changed must go on hiding what the ledger says of it.
		if !e.Unwritten || e == front || e == lowest[e.Key.Operation] || e == highest[e.Key.Operation] {
			keys = append(keys, e.Key)
		}
	}
	return keys
}

// queuesOf returns e's request and line, leaving out any whose head is not held.
func (s *Snapshot) queuesOf(e *Entry) iter.Seq[*Queue] {
	return func(yield func(*Queue) bool) {
		for _, name := range [...]string{e.Key.RequestID, e.Line} {
			if q := s.Queues[name]; q != nil && !yield(q) {
				return
			}
		}
	}
}

// Holds reports whether e has been loaded, and every head that it changes under is held. e may be nil.
func (s *Snapshot) Holds(e *Entry) bool {
	return e != nil && s.Queues[e.Key.RequestID] != nil && (e.Line == "" || s.Queues[e.Line] != nil)
}

// first reports that nothing is known to stand before e.
func (s *Snapshot) first(e *Entry) bool {
	for q := range s.queuesOf(e) {
		if q.front() != e {
			return false
		}
	}
	return true
}

// Ready reports whether it is e's turn, and e is waiting neither for a time nor for a person. e may be nil.
func (s *Snapshot) Ready(e *Entry) bool {
	return s.Holds(e) && e.State != Recorded && e.State != NeedsReview && (e.Due || !e.Scheduled) && s.first(e)
}

// waitsForTurn reports a state that an entry can be in while others stand before it.
func (e *Entry) waitsForTurn() bool { return e.State == Pending || e.State == Finishing }

// WakeNext makes due each entry whose turn has come, so that no queue is left with nobody to run it.
// It is the last rule before the changes are written.
func (s *Snapshot) WakeNext() {
	var left []*Queue
	for i := 0; i < len(s.Changed); i++ { //nolint:intrange // The list grows when leaving a line lets one entry replace another.
		if line := s.leaveTemporaryLine(s.Changed[i]); line != nil {
			left = append(left, line)
		}
	}
	for _, line := range left {
		s.wakeFront(line)
	}
	for _, e := range s.Changed {
		for q := range s.queuesOf(e) {
			s.wakeFront(q)
		}
	}
}

func (s *Snapshot) wakeFront(q *Queue) {
	if q.woken {
		return
	}
	q.woken = true
	next := q.front()
	if next == nil || !next.waitsForTurn() || next.Scheduled {
		return
	}
	// The front of a temporary line is woken even if it cannot run, so that it leaves the line.
	if s.first(next) || next.inTemporaryLine() && s.Queues[next.Line] == q {
		next.Scheduled, next.Wait = true, 0
		s.touch(next)
	}
}

// SleepIfEarly puts e back to sleep if it was woken before its turn. e may be nil.
func (s *Snapshot) SleepIfEarly(e *Entry) {
	if s.Holds(e) && e.waitsForTurn() && e.Scheduled && !s.first(e) {
		e.Scheduled, e.Due = false, false
		s.touch(e)
	}
}
