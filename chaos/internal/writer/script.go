package writer

import (
	"fmt"
	"math/rand/v2"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/rig"
)

// remembered is how many of its latest requests a writer comes back to.
const remembered = 64

// depositsPerAccount is few, since one that waits for a person holds up the rest for good.
const depositsPerAccount = 10

// slowStreams cost the most for each event.
var slowStreams = append([]string{rig.Refunds, rig.Invoices}, rig.Outside...)

// script makes up one writer's transactions. They depend on the seed alone, and not on what
// became of the earlier ones. No two writers share a request, so each request's events have an order.
type script struct {
	name   string
	random *rand.Rand
	// slowShare of the new requests go to each of the slow streams.
	slowShare float64

	transactions, events int
	// requests counts those of each stream.
	requests  map[string]int
	recent    []*request
	revisited *request
}

type request struct {
	id, topic string
	top       int64
	// scattered gives each event a record key of its own, so that they race on several partitions.
	scattered bool
	// busy gives them the record key that the writer uses most, which a relay sends in runs.
	busy bool
	// account is the record key of a deposit: a fact, which is never revised. Nor is a booking, or work with a quirk.
	account string
	quirk   check.Quirk
}

type transaction struct {
	id       string
	writes   []check.Write
	rollBack bool
	// booked has the bookings that it is the first to write.
	booked []check.Key
}

func (s *script) next(maxSize int) transaction {
	s.transactions++
	t := transaction{id: fmt.Sprintf("%s-t%d", s.name, s.transactions), rollBack: s.chance(0.08)}
	for range 1 + s.random.IntN(maxSize) {
		bookings := s.requests[rig.Bookings]
		w := s.write()
		if t.writes = append(t.writes, w); s.requests[rig.Bookings] > bookings {
			t.booked = append(t.booked, w.Key)
		}
	}
	return t
}

func (s *script) chance(p float64) bool { return s.random.Float64() < p }

func (s *script) write() check.Write {
	s.events++
	if len(s.recent) == 0 || s.chance(0.6) {
		return s.about(s.newRequest(), 1, 0)
	}
	// Events that follow one another closely are the ones that race.
	if s.revisited == nil || s.chance(0.5) {
		s.revisited = s.recent[s.random.IntN(len(s.recent))]
	}
	r := s.revisited
	switch dice := s.random.Float64(); {
	case r.quirk != "" || r.topic == rig.Bookings:
		return s.about(r, 1, 0)
	case dice < 0.5 && r.account == "": // a revision, which may leave a hole for a late one
		r.top += 1 + s.random.Int64N(2)
		return s.about(r, r.top, 0)
	case dice < 0.8: // a repeat
		return s.about(r, r.top, 0)
	case dice < 0.95: // an old revision: a repeat, or one that is late
		return s.about(r, 1+s.random.Int64N(r.top), 0)
	default: // a conflict
		return s.about(r, r.top, 1+s.random.Int64N(2))
	}
}

func (s *script) newRequest() *request {
	r := &request{id: fmt.Sprintf("%s-r%d", s.name, s.events), topic: rig.Orders, top: 1, scattered: s.chance(0.2)}
	if i := int(s.random.Float64() / s.slowShare); i < len(slowStreams) {
		r.topic = slowStreams[i]
	}
	n := s.requests[r.topic]
	s.requests[r.topic]++
	switch r.topic {
	case rig.Invoices, rig.Bookings:
		r.quirk = quirkOf(r.topic, n)
	case rig.Orders:
		r.busy = s.chance(0.1)
	case rig.Deposits:
		r.account = fmt.Sprintf("%s-a%d", s.name, n/depositsPerAccount)
	}
	// A second garbled event would be another's to correct.
	if r.quirk != check.Garbled {
		s.recent = append(s.recent[max(0, len(s.recent)-remembered+1):], r)
	}
	return r
}

// quirkOf deals them by count, so that even a short run has each. Those that need a person are rare.
func quirkOf(stream string, n int) check.Quirk {
	if stream == rig.Bookings {
		return map[int]check.Quirk{1: check.Slow, 2: check.SlowDeclined, 3: check.Declined}[n%6]
	}
	if n%10 == 3 {
		return check.Declined
	}
	return map[int]check.Quirk{1: check.Broken, 2: check.Garbled}[n%100]
}

// about returns an event for a revision. Its material differs from the usual by surcharge.
func (s *script) about(r *request, revision, surcharge int64) check.Write {
	w := check.Write{
		Key:     check.Key{Request: r.id, Revision: revision},
		EventID: fmt.Sprintf("%s-e%d", s.name, s.events), Topic: r.topic, RecordKey: r.id, Cents: 100*revision + surcharge, Quirk: r.quirk,
	}
	switch {
	case r.account != "":
		w.RecordKey = r.account
	case r.scattered:
		w.RecordKey = w.EventID
	case r.busy:
		w.RecordKey = s.name + "-busy"
	}
	// Neither the event id nor the order of members is material.
	if s.chance(0.5) {
		w.Payload = fmt.Sprintf(`{"cents":%d,"quirk":%q,"event_id":%q}`, w.Cents, w.Quirk, w.EventID)
	} else {
		w.Payload = fmt.Sprintf(`{"event_id": %q, "quirk": %q, "cents": %d}`, w.EventID, w.Quirk, w.Cents)
	}
	return w
}
