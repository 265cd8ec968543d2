package entry

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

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

// Spare is how many revisions above its claim a stale record may take. A record's time is in
// milliseconds, and its revision in microseconds.
func (b Basis) Spare() int64 {
	if b == ByTime {
		return 999
	}
	return 0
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
	// Revision is [NoRevision] for a record that was held for review.
	Revision int64 `json:"revision"`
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
	// held says why it has no revision, and known that an earlier delivery was held too.
	held  error
	known bool
	// overtaken says that it has no revision since it is stale, and accepts that it is a person's word that a log began again.
	overtaken, accepts bool
}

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

// Trail is some of the places of a series: its last, those with the marks of the deliveries, and those at their claims.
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
		fresh := s.place(p, d.ID, cmp.Or(s.Places.Trails[SeriesOf(d)], &Trail{}))
		if fresh {
			s.Places.Add(SeriesOf(d), p.Mark, p.place)
		}
		d.Key.Revision, d.Invalid = p.place.Revision, nil
		if p.known {
			// This leaves a review open that is being retried.
			d.Invalid = p.held
		}
	}
}

// Recall is [Snapshot.Place] for a delivery that is only looked for. Without a place, it gets [NoRevision].
func (ps *Places) Recall(d *Delivery) {
	p := d.Placing
	p.place, d.Key.Revision = p.Stated, NoRevision
	p.place.Rewinds = ps.Rewinds[Partition{p.Stated.Topic, p.Stated.Partition}]
	if first := cmp.Or(ps.Trails[SeriesOf(d)], &Trail{}).firstOf(p); first != nil {
		d.Key.Revision = first.Revision
	}
}

// place reports whether the record's place is one that the trail lacks.
func (s *Snapshot) place(p *Placing, id int64, t *Trail) (fresh bool) {
	p.place, p.held, p.known, p.overtaken, p.accepts = p.Stated, nil, false, false, false
	p.place.Arrival, p.place.Rewinds = id, s.Places.Rewinds[Partition{p.Stated.Topic, p.Stated.Partition}]
	if before := t.heldAs(p); before != nil {
		p.known, p.place.Arrival, p.place.Rewinds = true, before.Arrival, before.Rewinds
	} else if p.Redriven && p.place.Rewinds > 0 {
		p.place.Rewinds = unknownLog
	}
	if first := t.firstOf(p); first != nil {
		p.place = *first
		return false
	}

	order, doubt := newer, ""
	if t.last != nil {
		order, doubt = p.against(t.last)
	}
	switch decided := p.Redriven && p.known; {
	case order == newer || order == older:
	case decided && p.place.Arrival < t.last.Arrival:
		order = older
	case decided:
		order, p.accepts = newer, order == begunAgain
	case order == begunAgain && !p.Redriven && t.last.logTime() < s.Places.AcceptedAt:
		order = newer
	}
	p.place.Revision = NoRevision
	switch {
	case p.known && !p.Redriven:
		// Its review decides, even if that has been dismissed.
		p.held = errors.New(Unordered + ", and was set aside when it first came")
	case order == newer && p.place.Change.lacksValues(t.last):
		p.held = errMovedWithout
	case order == newer:
		p.putAfter(t.last)
	case order == older && t.last.Change.Partial:
		p.held = errBeforeDelta
	case order == older:
		p.putBefore(t, s.SkipLate)
	default:
		p.held = fmt.Errorf("%s: %s; retry it if it is the newer, and else dismiss it", Unordered, doubt)
	}
	return !p.overtaken && (p.held == nil || !p.known)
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

// putBefore gives a stale record a revision below the last, if its own is free.
func (p *Placing) putBefore(t *Trail, skipLate bool) {
	for revision := p.Claim; revision <= p.Claim+p.Basis.Spare() && revision < t.last.Revision; revision++ {
		if !t.taken[revision] {
			p.place.Revision = revision
			return
		}
	}
	if p.Redriven && skipLate {
		p.overtaken = true
		return
	}
	p.held = errors.New("it is older than its request's last record, and no lower revision is free for it; dismiss it")
}

// heldAs returns the place with which this very record was held, or nil. A review does not say which log its record is from.
func (t *Trail) heldAs(p *Placing) *Place {
	return latest(t.alike[p.Mark], func(other *Place) bool {
		return other.Revision == NoRevision && p.isAt(other) && (p.Redriven || other.Rewinds == p.place.Rewinds || other.Rewinds == unknownLog)
	})
}

// firstOf returns the place of the record, or of the one that it is a copy of. It is nil if there is none.
func (t *Trail) firstOf(p *Placing) *Place {
	alike := slices.DeleteFunc(slices.Clone(t.alike[p.Mark]), func(other Place) bool { return other.Revision == NoRevision })
	if same := latest(alike, func(other *Place) bool { return p.isAt(other) && other.Rewinds == p.place.Rewinds }); same != nil {
		return same
	}
	if len(alike) == 0 || !p.mayBeCopy(t.last, latest(t.alike[p.Mark], func(other *Place) bool { return *other == *t.last }) != nil) {
		return nil
	}
	// Of several with one time and content, it is the nearest before it.
	return cmp.Or(
		latest(alike, func(other *Place) bool { return other.At == p.place.At && other.Offset <= p.place.Offset }),
		latest(alike, func(other *Place) bool { return other.At == p.place.At }))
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
		s.Placed = append(s.Placed, PlaceRow{SeriesOf(d), p.Mark, p.place, d.ID, p.accepts})
	}
}

// receiveUnplaced is [Snapshot.Receive] for a delivery that got no revision.
func (s *Snapshot) receiveUnplaced(d *Delivery, erased bool) Result {
	p := d.Placing
	if p.overtaken {
		return Result{Disposition: StaleRevision, EventID: d.EventID, Reason: "a newer record of its request has been taken"}
	}
	if !p.known {
		s.keepPlace(d)
	}
	refused := *d
	refused.Invalid = p.held
	digest := sha256.Sum256(fmt.Appendf(nil, "unplaced %q %d", d.RequestID, p.place.Arrival))
	return s.refuse(&refused, digest[:], erased)
}
