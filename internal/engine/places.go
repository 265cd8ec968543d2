package engine

import (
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

// NewestWins reports that a record which is sent again is new work, and lands on top of its request.
func (c *Consumer) NewestWins() bool { return c.basis == entry.ByOffset || c.basis == entry.ByTime }

// microsOf returns 0 for a record without a time, and for one whose time a review could not keep.
func microsOf(at time.Time) int64 {
	if at.Unix() < 0 || at.Year() >= 9999 {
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

// followKeys gives the jobs the revisions that the round's transaction has settled. If the round has
// marked other keys, it asks for another, since a handler that ends the process is known by its key.
func (r *round) followKeys(jobs []*job) (err error) {
	if r.basis == 0 {
		return nil
	}
	for _, j := range jobs {
		if d := j.delivery; d != nil && d.Placing != nil && j.key != *d.Key {
			j.key, j.original, j.wantsOriginal = *d.Key, nil, false
			if r.mark != nil {
				err = errDecodeFirst
			}
		}
	}
	return err
}
