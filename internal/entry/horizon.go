package entry

import (
	"errors"
	"time"

	"github.com/onceward/onceward/event"
)

// This file has the rules for a consumer that forgets keys. A request is forgotten only once each record
// that came for it is older than the horizon. So a copy of such a record is too, and never runs as new.

// These make up the reasons why a record is held. Those name no time or key, so that like reviews can be decided together.
const (
	BeforeHorizon = "before the horizon of retention.keys"
	heldAdvice    = "so its key may have run and been forgotten; dismiss it, or if it never ran and nothing later has replaced it, retry it with --confirm-never-ran"
)

var (
	errBeforeHorizon = errors.New("it is from " + BeforeHorizon + ", " + heldAdvice)
	errAgeUnknown    = errors.New("it has no time, and may be from " + BeforeHorizon + ", " + heldAdvice)
)

// ChoseNeverRan is [ChoseRetry] for an invalid record, with a person's word that it is no repeat of a forgotten key.
const ChoseNeverRan Choice = "never_ran"

// Forgotten says why a delivery must not make an entry, since its key may have had one. It is nil if it may, or has one.
func (s *Snapshot) Forgotten(d *Delivery) error {
	if s.Horizon.IsZero() || d.Key == nil || s.Entry(*d.Key) != nil || d.Key.Revision == NoRevision && !d.Placing.fresh {
		return nil
	}
	return s.tooOld(d)
}

// tooOld is [Snapshot.Forgotten] for a delivery of which the ledger is known to have nothing.
func (s *Snapshot) tooOld(d *Delivery) error {
	if s.Horizon.IsZero() || d.NeverRan {
		return nil
	}
	// The relay stamps a record when it sends it, and so only ce_time shows the age of an event that is sent again.
	stamped, happened := d.Record.Time, d.eventTime()
	for _, at := range [...]time.Time{stamped, happened, d.HeldSince} {
		if isTime(at) && at.Before(s.Horizon) {
			return errBeforeHorizon
		}
	}
	// Work that has neither a time nor a position is a caller's request, which is made now.
	if !isTime(stamped) && !isTime(happened) && d.Record.Position != nil {
		return errAgeUnknown
	}
	return nil
}

// LatestTime returns a time that no copy of the record can seem younger than. It is zero if the record has none.
// A copy that is read again has the record's timestamp, and one that is sent again has only its ce_time.
func (d *Delivery) LatestTime() time.Time {
	at := later(d.Record.Time, d.eventTime())
	if !isTime(at) {
		return time.Time{}
	}
	// A producer can send any time, and the ledger cannot store them all.
	if last := time.Date(9998, 1, 1, 0, 0, 0, 0, time.UTC); at.After(last) {
		return last
	}
	return at
}

// eventTime is zero if the event has no ce_time that can be read.
func (d *Delivery) eventTime() time.Time {
	at, _ := time.Parse(time.RFC3339, d.Attributes.Get(event.HeaderTime))
	return at
}

// isTime is false for what stands for none: Go's zero, Kafka's -1, and 0.
func isTime(at time.Time) bool { return at.Unix() > 0 }

// refuseForgotten holds a delivery for review, for the reason that [Snapshot.Forgotten] gave.
func (s *Snapshot) refuseForgotten(d *Delivery, reason error, erased bool) Result {
	refused := *d
	refused.Invalid = reason
	return s.refuse(&refused, d.invalidDigest(), erased)
}

// unlessForgotten qualifies the claim that a key has not been delivered. It may be empty.
func (s *Snapshot) unlessForgotten() string {
	if s.Horizon.IsZero() {
		return ""
	}
	return ", unless it ran before " + s.Horizon.UTC().Format(time.RFC3339) + " and has been forgotten"
}
