package engine

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/onceward/onceward/internal/entry"
)

// This file has the engine's part in revisions that come from a log. entry/place.go has the rules.

// basis returns the log that revisions come from, or 0.
func (s Settings) basis() entry.Basis {
	switch {
	case s.Envelope == DebeziumCDC:
		return entry.ByLSN
	case s.Identity.Revision == FromOffset:
		return entry.ByOffset
	case s.Identity.Revision == FromRecordTime:
		return entry.ByTime
	}
	return 0
}

// stateOperation is that of records which hold a state, and so seldom say what to do with it.
const stateOperation = "sync"

// withStateOperation gives a default operation to a consumer whose revisions are times or offsets.
func (s Settings) withStateOperation() Settings {
	id := &s.Identity
	states := id.Revision == FromOffset || id.Revision == FromRecordTime || strings.HasPrefix(string(id.Revision), "time:")
	switch {
	case s.Tombstones == ApplyTombstones:
		// Revisions are compared within one operation, and a tombstone deletes every record of its key.
		s.Operation, id.Operation = cmp.Or(s.Operation, stateOperation), cmp.Or(id.Operation, "none")
	case states && len(s.Types) == 0 && id.Type+id.Operation == "":
		s.Operation = cmp.Or(s.Operation, stateOperation)
	}
	return s
}

// NewestWins reports that a record which is sent again is new work, and lands on top of its request.
func (c *Consumer) NewestWins() bool { return c.basis == entry.ByOffset || c.basis == entry.ByTime }

// microsOf returns 0 for a record without a time, and for one whose time a review could not keep.
func microsOf(at time.Time) int64 {
	if !entry.IsStorableTime(at) {
		return 0
	}
	return at.UnixMicro()
}

func eachPlacing(jobs []*job, change func(*entry.Placing)) {
	for _, j := range jobs {
		if p := j.delivery.Placing; p != nil {
			change(p)
		}
	}
}

func markRedriven(p *entry.Placing) { p.Redriven = true }

// errMarkAgain asks for another round, since a handler that ends the process is known by the key in its mark.
var errMarkAgain = errors.New("the jobs were marked under other keys")

// followKeys gives the jobs the revisions that the round's transaction has settled.
func (r *round) followKeys(jobs []*job) (err error) {
	if r.basis == 0 {
		return nil
	}
	for _, j := range jobs {
		if d := j.delivery; d != nil && d.Placing != nil && j.key != *d.Key {
			j.key, j.original, j.wantsOriginal = *d.Key, nil, false
			if r.mark != nil {
				err = errMarkAgain
			}
		}
	}
	return err
}
