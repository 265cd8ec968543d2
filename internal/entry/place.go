package entry

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/onceward/onceward/event"
)

// This file has how a record gets its revision when that comes from a log: a Kafka offset, a record's
// time, or a position in PostgreSQL's WAL. Such a number can begin again, and two records can share it.
// So the ledger keeps each record's place, and order.go compares a record with its request's last one.
//
// A record keeps the number that it claims wherever that puts it in the right order. A newer one that
// claims too little gets the revision after the last, and its place gives it the same one ever after.

// Basis is where a record's claim comes from.
type Basis int

// These are the kinds of claim.
const (
	ByOffset Basis = iota + 1
	ByTime
	ByLSN
)

// Ceiling is the highest revision that a stale record with this claim may take. A record's time is in
// milliseconds, and its revision in microseconds.
func (b Basis) Ceiling(claim int64) int64 {
	if b == ByTime {
		return claim - claim%1000 + 999
	}
	return claim
}

// Spot is the offset under which a place is looked for. A change event is the same change at any.
func (b Basis) Spot(p Place) int64 {
	if b == ByLSN {
		return -1
	}
	return p.Offset
}

const (
	// NoRevision is that of a record which has no entry.
	NoRevision = -1
	// unknownLog stands for the Rewinds of a record that may be from a log which has since been replaced.
	unknownLog = -1
)

// Mark is a hash of what every copy of a record has in common, apart from its time.
type Mark [16]byte

// Place is what the ledger keeps of where a record stood. It is stored as JSON, and never pruned.
type Place struct {
	// Revision is [NoRevision] for a record that was held for review, and for one that is Stale.
	Revision int64 `json:"revision"`
	// Stale says that it was older than the last, and that no lower revision was free.
	Stale bool `json:"stale,omitempty"`
	// Foreign marks the stand-in for an entry that has no place, since other settings gave it its
	// revision. At is when the entry was made. A stand-in is never stored.
	Foreign bool `json:"foreign,omitempty"`
	// At is the record's time, or that of a change, in microseconds. It is 0 if there is none.
	At int64 `json:"at"`
	// Arrival is the id of the delivery that first brought it.
	Arrival int64 `json:"arrival"`
	// Rewinds tells a partition's log from those that it replaced. Offset is -1 without a position.
	Topic     string `json:"topic"`
	Partition int32  `json:"partition,omitempty"`
	Rewinds   int    `json:"rewinds,omitempty"`
	Offset    int64  `json:"offset"`
	// Change is set for [ByLSN].
	Change Change `json:"change,omitzero"`
}

// Placing is a delivery's claim, and what was made of it.
type Placing struct {
	Basis Basis
	Claim int64
	Mark  Mark
	// Stated is the place as the record tells it.
	Stated Place
	// Redriven says that a person has had it delivered from its review. Untimed says that its time is not the broker's.
	Redriven, Untimed bool

	// The rest is set by [Snapshot.Place].
	place Place
	// fresh says that the place is not yet stored.
	fresh bool
	// held says why it waits for a person.
	held error
	// seen says that an earlier delivery of the record was left without a revision.
	seen bool
	// accepts says that it is a person's word that a log began again.
	accepts bool
}

// WasSetAside reports that the record has been held or passed over before, and so has a place that leads to no entry.
func (p *Placing) WasSetAside() bool { return p.seen }

// NewPlacing returns the claim of a record that was written at this time, in microseconds.
func NewPlacing(basis Basis, claim int64, r event.Record, at int64, mark [sha256.Size]byte) *Placing {
	p := &Placing{Basis: basis, Claim: claim, Mark: Mark(mark[:len(Mark{})]), Stated: Place{At: at, Topic: Label(r.Topic), Offset: -1}}
	if r.Position != nil {
		p.Stated.Partition, p.Stated.Offset = r.Position.Partition, r.Position.Offset
	}
	return p
}

// Series names the records whose revisions are compared.
type Series struct{ RequestID, Operation string }

// SeriesOf returns that of a delivery which has a key.
func SeriesOf(d *Delivery) Series { return Series{d.Key.RequestID, d.Key.Operation} }

// Trail is the places of a series that bear on some deliveries. Those are its last, and for each delivery
// the ones at its position, the first with its mark and time, and the highest up to its claim's ceiling.
type Trail struct {
	last  *Place
	alike map[Mark][]Place
	taken map[int64]bool
}

// Places is what a snapshot knows of places.
type Places struct {
	Trails map[Series]*Trail
	// Rewinds has the partitions whose logs were replaced.
	Rewinds map[Partition]int
	// AcceptedAt is the latest time at which a person has accepted that a log began again, or 0.
	AcceptedAt int64
}

// Add notes a place. It may be told of one twice.
func (ps *Places) Add(series Series, mark Mark, place Place) {
	t := ps.Trails[series]
	if t == nil {
		t = &Trail{alike: map[Mark][]Place{}, taken: map[int64]bool{}}
		ps.Trails[series] = t
	}
	t.alike[mark], t.taken[place.Revision] = append(t.alike[mark], place), true
	if place.Revision != NoRevision && (t.last == nil || place.Revision > t.last.Revision) {
		t.last = &place
	}
}

// PlaceRow is a place to store.
type PlaceRow struct {
	Series
	Basis      Basis
	Mark       Mark
	Place      Place
	DeliveryID int64
	Accepts    bool
}

// Place sets the revision of each delivery that has a Placing. It comes before their entries are loaded.
func (s *Snapshot) Place(deliveries []*Delivery) {
	for _, d := range deliveries {
		p := d.Placing
		if p == nil {
			continue
		}
		p.fresh = s.place(p, d.ID, cmp.Or(s.Places.Trails[SeriesOf(d)], &Trail{}))
		// A record that is held for its age keeps no place, so none may be judged by it.
		if p.fresh && s.tooOld(d) == nil {
			s.Places.Add(SeriesOf(d), p.Mark, p.place)
		}
		d.Key.Revision, d.Invalid = p.place.Revision, nil
		if p.seen {
			// This leaves a review open that is being retried.
			d.Invalid = p.held
		}
	}
}

// Recall is [Snapshot.Place] for a delivery that is only looked for. Without a place, it gets [NoRevision].
func (ps *Places) Recall(d *Delivery) {
	p := d.Placing
	p.place, d.Key.Revision = p.Stated, NoRevision
	p.place.Rewinds = ps.Rewinds[Partition{Topic: p.Stated.Topic, Number: p.Stated.Partition}]
	t := cmp.Or(ps.Trails[SeriesOf(d)], &Trail{})
	p.seen = t.withoutRevision(p) != nil
	if first := t.firstOf(p); first != nil {
		d.Key.Revision = first.Revision
	}
}

// place reports whether the record's place is one that the trail lacks.
func (s *Snapshot) place(p *Placing, id int64, t *Trail) (fresh bool) {
	p.place, p.held, p.seen, p.accepts = p.Stated, nil, false, false
	p.place.Revision, p.place.Arrival = NoRevision, id
	p.place.Rewinds = s.Places.Rewinds[Partition{Topic: p.Stated.Topic, Number: p.Stated.Partition}]
	if before := t.withoutRevision(p); before != nil {
		p.seen, p.place.Arrival, p.place.Rewinds = true, before.Arrival, before.Rewinds
	} else if p.Redriven && p.place.Rewinds > 0 {
		p.place.Rewinds = unknownLog
	}
	if first := t.firstOf(p); first != nil {
		p.place = *first
		return false
	}
	if p.seen && !p.Redriven {
		// Its review decides, even if that has been dismissed.
		p.held = errors.New(Unordered + ", and was set aside when it first came")
		return false
	}

	switch order, doubt := s.orderOf(p, t.last); {
	case order == newer && p.place.Change.lacksValues(t.last):
		p.held = errMovedWithout
	case order == newer:
		p.putAfter(t.last)
	case order == older && t.last.mayNeed(&p.place):
		p.held = errBeforeDelta
	case order == older:
		p.putBefore(t, s.SkipLate)
	default:
		p.held = fmt.Errorf("%s: %s; %s", Unordered, doubt, mendOf(doubt))
	}
	return p.held == nil || !p.seen
}

// orderOf is [Placing.against], with what a person has said of a doubt. last may be nil.
func (s *Snapshot) orderOf(p *Placing, last *Place) (order sequence, doubt string) {
	if last == nil {
		return newer, ""
	}
	order, doubt = p.against(last)
	switch retried := p.Redriven && p.seen; {
	case order == newer || order == older:
	case retried && p.place.Arrival < last.Arrival:
		order = older
	case retried:
		order, p.accepts = newer, order == begunAgain
	case order == begunAgain && !p.Redriven && last.logTime() < s.Places.AcceptedAt:
		order = newer
	}
	return order, doubt
}

// Unordered begins the reason of a record that is held because its order is not known.
const Unordered = "it cannot be put in order"

func (p *Placing) putAfter(last *Place) {
	p.place.Revision = p.Claim
	if last != nil {
		p.place.Revision = max(p.Claim, last.Revision+1)
	}
	if p.Basis == ByLSN {
		p.place.follow(last)
	}
}

// putBefore gives a stale record a revision below the last, if one is free.
func (p *Placing) putBefore(t *Trail, skipLate bool) {
	ceiling := p.Basis.Ceiling(p.Claim)
	free := ceiling + 1
	for free > p.Claim && !t.taken[free-1] {
		free--
	}
	switch {
	case free <= ceiling && free < t.last.Revision:
		p.place.Revision = free
	case skipLate:
		p.place.Stale = true
	default:
		p.held = errors.New("it is older than its request's last record, and no lower revision is free for it; dismiss it")
	}
}

// withoutRevision returns the place with which the record was held or passed over, or nil.
func (t *Trail) withoutRevision(p *Placing) *Place {
	return latest(t.alike[p.Mark], func(other *Place) bool {
		// A review does not say which log its record is from.
		same := p.isAt(other) && (p.Redriven || other.Rewinds == p.place.Rewinds || other.Rewinds == unknownLog)
		// A connector that restarts sends a held change again, and the one review decides both.
		resent := p.Basis == ByLSN && other.At == p.place.At && !other.Stale
		return other.Revision == NoRevision && (same || resent)
	})
}

// firstOf returns the settled place of the record, or of the one that it is a copy of. It is nil if there is none.
func (t *Trail) firstOf(p *Placing) (first *Place) {
	own, alike := &p.place, t.alike[p.Mark]
	if same := latest(alike, func(other *Place) bool {
		return (other.Revision != NoRevision || other.Stale) && p.isAt(other) && other.Rewinds == own.Rewinds
	}); same != nil {
		return same
	}
	likeLast := false
	for i := range alike {
		if other := &alike[i]; other.Revision != NoRevision && other.At == own.At {
			likeLast = likeLast || other.Revision == t.last.Revision
			if first == nil || other.Offset < first.Offset {
				first = other
			}
		}
	}
	if first == nil || !p.mayBeCopy(t.last, likeLast) {
		return nil
	}
	return first
}

func (p *Placing) isAt(other *Place) bool {
	own := &p.place
	return (p.Untimed || own.At == other.At) && own.Topic == other.Topic && own.Partition == other.Partition && own.Offset == other.Offset
}

// latest returns the last to arrive of the places that match accepts, or nil.
func latest(places []Place, match func(*Place) bool) (found *Place) {
	for i := range places {
		if p := &places[i]; match(p) && (found == nil || p.Arrival > found.Arrival) {
			found = p
		}
	}
	return found
}

// keepPlace has the delivery's place stored.
func (s *Snapshot) keepPlace(d *Delivery) {
	if p := d.Placing; p != nil {
		s.Placed = append(s.Placed, PlaceRow{SeriesOf(d), p.Basis, p.Mark, p.place, d.ID, p.accepts})
	}
}

// receiveUnplaced is [Snapshot.Receive] for a delivery that got no revision.
func (s *Snapshot) receiveUnplaced(d *Delivery, erased bool) Result {
	p := d.Placing
	if p.fresh {
		s.keepPlace(d)
	}
	if p.place.Stale {
		disposition := DuplicateSkipped
		if p.fresh {
			disposition = StaleRevision
		}
		s.audit(&d.Arrival, disposition)
		return Result{Disposition: disposition, EventID: d.EventID, State: Recorded, Outcome: Skipped, Reason: "a newer record of its request has been taken"}
	}
	refused := *d
	refused.Invalid = p.held
	digest := sha256.Sum256(fmt.Appendf(nil, "unplaced %q %d", d.RequestID, p.place.Arrival))
	return s.refuse(&refused, digest[:], erased)
}
