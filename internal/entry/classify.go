package entry

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/wire"
)

// Arrival is one delivery, as the audit trail keeps it.
type Arrival struct {
	// ID is that of its audit row. The store draws it.
	ID int64
	// Key is nil if the record has no usable identity.
	Key *event.Key
	// RequestID is the key's, or all of an identity that could be read, or empty.
	RequestID, EventID string
	Record             event.Record
}

// Delivery is a record with all that can be known about it without the ledger.
type Delivery struct {
	Arrival
	// Type and Line may be empty.
	Type, Line string
	// Digest is that of the record's own bytes. Form says which parts of the payload are material.
	Digest canon.Digest
	Form   *canon.Form
	// Keep picks the values that are to outlive the payload.
	Keep canon.Picker
	// Invalid says why Key is nil, unless the record is ignored.
	Invalid           error
	Ignored, Oversize bool
	// HeldSince is when the review that has kept the record was opened. It is zero if none has.
	HeldSince time.Time
	// Attributes has the record's headers once its envelope is off. NeverRan is a person's word that it repeats no forgotten key.
	Attributes event.Headers
	NeverRan   bool
	// Placing is set if its revision comes from a log. The Key's is then settled by [Snapshot.Place].
	Placing *Placing
	// Repeats is set if the store found this to be the very record that made a finished entry.
	Repeats *Ending

	// hash and material are made on demand, since a byte-identical repeat needs neither.
	hash     canon.Digest
	material *canon.Material
}

// Ending is how an entry ended for good.
type Ending struct {
	Outcome             Outcome
	Destination, Reason string
}

// Result is what became of one delivery.
type Result struct {
	Disposition Disposition
	// Key is zero when the delivery is invalid or ignored.
	Key     event.Key
	EventID string
	// State, Outcome and Destination are those of the key's entry, just after this delivery.
	// For a repeat or a conflict, they tell what became of the first delivery.
	State       State
	Outcome     Outcome
	Destination string
	// Reason says why the delivery is invalid or a conflict, or else why the entry has not succeeded.
	Reason string
	// Diff lists a conflict's differing fields.
	Diff []Difference
}

// ResultOf describes a delivery of e's key, with e as it is now.
func ResultOf(disposition Disposition, eventID string, e *Entry) Result {
	return Result{disposition, e.Key, eventID, e.State, e.Outcome, e.Destination, e.Reason, nil}
}

// standing is what the ledger holds for a delivery's request and operation.
type standing struct {
	// known means that the key has an entry, which the next two describe.
	known, sameMaterial, finished bool
	// higher counts only revisions that had an effect or may yet have one.
	higher, lower bool
}

func (s standing) disposition() Disposition {
	switch {
	case s.known && !s.sameMaterial:
		return IdentityConflict
	case s.known && s.finished:
		return DuplicateSkipped
	case s.known:
		return InProgress
	case s.higher:
		return StaleRevision
	case s.lower:
		return NewRevision
	default:
		return New
	}
}

// Receive classifies a delivery, and returns the entry that it made, if it is the first of its key.
// original is the payload of the key's entry. It is used only if [Delivery.NeedsOriginal] says so.
func (s *Snapshot) Receive(d *Delivery, original []byte) (Result, *Entry) {
	request := s.Queues[d.RequestID]
	erased := request != nil && !d.Record.Time.IsZero() && d.Record.Time.Before(request.ErasedAt)
	switch forgotten := s.Forgotten(d); {
	case d.Ignored:
		s.Ignored++
		return Result{Disposition: Ignored, EventID: d.EventID}, nil
	case d.Repeats != nil:
		s.audit(&d.Arrival, DuplicateSkipped)
		return Result{DuplicateSkipped, *d.Key, d.EventID, Recorded, d.Repeats.Outcome, d.Repeats.Destination, d.Repeats.Reason, nil}, nil
	case d.Key == nil:
		return s.refuse(d, d.invalidDigest(), erased), nil
	case forgotten != nil:
		return s.refuseForgotten(d, forgotten, erased), nil
	case d.Key.Revision == NoRevision:
		return s.receiveUnplaced(d, erased), nil
	}
	if e := s.Entry(*d.Key); e != nil {
		s.doubtRepeated(e, d)
		return s.repeat(d, e, original, erased), nil
	}
	if erased {
		// Doing work from before its request's erasure would store the content again.
		return s.refuse(d, d.invalidDigest(), erased), nil
	}
	return s.admit(d, request)
}

// admit makes the entry of a key's first delivery, last in its queues.
func (s *Snapshot) admit(d *Delivery, request *Queue) (Result, *Entry) {
	higher := request.higher(*d.Key)
	disposition := standing{higher: higher != nil, lower: request.hasLower(*d.Key)}.disposition()
	s.audit(&d.Arrival, disposition)
	e := &Entry{
		Key: *d.Key, State: Pending, EventID: Label(d.EventID), Type: Label(d.Type), Fingerprint: d.fingerprint(), Digest: d.Digest,
		DeliveryID: d.ID, Turn: d.ID, Line: d.Line, Record: &d.Record, Fields: d.Keep.Pick(d.Record.Payload()),
	}
	s.Add(e)
	s.touch(e)
	s.keepPlace(d)
	s.correct(request)
	s.wakeSuperseded(request)
	parted := s.MayHaveParted(d)
	if parted && s.Doubts.RestoredAt.IsZero() {
		higher = s.overtakerBeforeLoss(e)
	}
	s.skipFor(e, higher)
	if s.Doubts.cover(d.Record, cmp.Or(d.HeldSince, s.Now)) || parted && !s.Doubts.RestoredAt.IsZero() {
		s.beginInDoubt(e)
	}
	if parted {
		e.markParted()
	}
	// After a restore a worker does this, since only it knows whether a record in doubt may yet come.
	if s.Doubts.RestoredAt.IsZero() {
		s.endIfCancelled(e)
	}
	return ResultOf(disposition, d.EventID, e), e
}

// refuse sets a delivery aside as invalid.
func (s *Snapshot) refuse(d *Delivery, digest []byte, erased bool) Result {
	finding := Finding{Arrival: d.Arrival, Kind: ReviewInvalid, Digest: digest}
	finding.Key = nil
	switch {
	case erased:
		finding.Removed, finding.Reason = Erased, "request "+d.RequestID+" was erased after this record was written, so it was not handled"
	case d.Oversize:
		finding.Removed, finding.Reason = Oversize, d.Invalid.Error()
	default:
		finding.Reason = d.Invalid.Error()
	}
	s.audit(&finding.Arrival, Invalid)
	s.Flag(finding)
	return Result{Disposition: Invalid, EventID: d.EventID, Reason: finding.Reason}
}

// repeat classifies a delivery whose key already has an entry. It never changes the entry.
func (s *Snapshot) repeat(d *Delivery, e *Entry, original []byte, erased bool) Result {
	diff := d.compare(e, original)
	result := ResultOf(standing{known: true, sameMaterial: diff == nil, finished: e.State == Recorded}.disposition(), d.EventID, e)
	s.audit(&d.Arrival, result.Disposition)
	if diff == nil {
		return result
	}
	result.Diff, result.Reason = diff, describe(diff)
	// The digest is the same for every delivery that has this key and material.
	digest := sha256.Sum256(fmt.Appendf(nil, "conflict %q %q %x", d.Key, d.Type, d.materialOf().Digest()))
	finding := Finding{Arrival: d.Arrival, Kind: ReviewConflict, Reason: result.Reason, Diff: diff, Digest: digest[:]}
	if e.Removed == Erased || erased {
		finding.Removed, finding.Reason = Erased, "the payload differs from the first, and the request was erased"
	}
	s.Flag(finding)
	return result
}

func (s *Snapshot) audit(a *Arrival, disposition Disposition) {
	s.Deliveries = append(s.Deliveries, AuditRow{a, disposition})
}

// NeedsOriginal reports that only e's stored record can tell a duplicate from a conflict. e may be nil.
func (d *Delivery) NeedsOriginal(e *Entry) bool {
	return e != nil && e.Removed == "" && !e.Unwritten && !e.OtherType(d.Type) && !d.sameHashes(e)
}

// TypeField stands for the event's type, in a conflict's difference.
const TypeField = "(type)"

// compare returns nil when the delivery has the material of the entry, or of one of its other runs.
func (d *Delivery) compare(e *Entry, original []byte) (diff []Difference) {
	switch {
	case e.Mend.knows(d.Digest) || e.Mend != nil && e.Mend.knows(d.fingerprint()):
		return nil
	case e.OtherType(d.Type):
		return []Difference{{Field: TypeField, Stored: strconv.Quote(e.Type), Received: fmt.Sprintf("%.512q", d.Type)}}
	case d.sameHashes(e):
		return nil
	case !d.NeedsOriginal(e):
		return []Difference{{Stored: "(" + cmp.Or(string(e.Removed), "previewed") + ")", Received: "(another payload)"}}
	}
	// The fingerprint may date from other rules, so the original decides, under today's.
	for _, difference := range canon.Diff(d.Form.Of(original), d.materialOf()) {
		diff = append(diff, Difference{Field: difference.Field, Stored: difference.A, Received: difference.B})
	}
	return diff
}

func (d *Delivery) sameHashes(e *Entry) bool {
	return e.imported() || d.Digest == e.Digest || d.fingerprint() == e.Fingerprint
}

func (d *Delivery) fingerprint() canon.Digest {
	if d.hash == (canon.Digest{}) {
		d.hash = d.Form.FingerprintOf(d.Record.Payload())
	}
	return d.hash
}

func (d *Delivery) materialOf() canon.Material {
	if d.material == nil {
		d.material = new(d.Form.Of(d.Record.Payload()))
	}
	return *d.material
}

// invalidDigest is the same for every delivery of this content from this position.
func (d *Delivery) invalidDigest() []byte {
	r := d.Record
	at := *cmp.Or(r.Position, &event.Position{Partition: -1})
	sum := sha256.Sum256(fmt.Appendf(nil, "invalid %q %d %d %x %x %x", r.Topic, at.Partition, at.Offset, d.Digest, r.Key, wire.PackHeaders(r.Headers)))
	return sum[:]
}

// describe names fields and no values, since reasons are logged and values may be private.
func describe(diff []Difference) string {
	const named = 5
	if diff[0].Field == "" {
		return "the payload differs from the stored one"
	}
	var fields []string
	for _, d := range diff[:min(len(diff), named)] {
		fields = append(fields, d.Field)
	}
	reason := "the payload differs from the stored one in " + strings.Join(fields, ", ")
	if len(diff) > named {
		reason += " and more"
	}
	return reason
}
