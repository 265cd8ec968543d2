package destination

import (
	"slices"
	"strconv"
	"time"

	"github.com/onceward/onceward/chaos/internal/check"
)

// slowFor is how long a slow charge is pending. It outlasts a wait for its signal.
const slowFor = 3 * time.Second

// charge is a line of the log.
type charge struct {
	check.Effect
	stream, outsideKey string
	pendingUntil       time.Time
	// revealed ends its being hidden, and jammed makes its lookups fail.
	revealed, jammed bool
}

// Receipt is the reply to a call. A lookup's is a list of them.
type Receipt struct {
	ID string `json:"id"`
	// State is empty for a charge that stands.
	State string `json:"state,omitempty"`
}

// These are the states of a charge.
const (
	Pending  = "pending"
	Declined = "declined"
	Undone   = "undone"
)

func (c *charge) receipt() Receipt {
	switch {
	case c.Undone:
		return Receipt{c.Reference, Undone}
	case time.Now().Before(c.pendingUntil):
		return Receipt{c.Reference, Pending}
	case c.Declined:
		return Receipt{c.Reference, Declined}
	}
	return Receipt{ID: c.Reference}
}

// book gives the charge its reference. The caller holds the lock.
func (s *Server) book(c *charge) {
	c.Reference = c.stream + "-" + strconv.Itoa(len(s.byReference)+1)
	s.logs[c.stream] = append(s.logs[c.stream], c)
	s.byKey[c.outsideKey] = append(s.byKey[c.outsideKey], c)
	s.byRequest[c.Request] = append(s.byRequest[c.Request], c)
	s.byReference[c.Reference] = c
}

// Log returns a stream's charges, in the order in which they were made.
func (s *Server) Log(stream string) (log []check.Effect) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.logs[stream] {
		log = append(log, c.Effect)
	}
	return log
}

// Sight is what a person sees of a key in the log itself.
type Sight struct {
	// Charge is the key's last. Its Reference is empty if there is none.
	Charge check.Effect
	// Undone says that one of its charges was compensated, and Overtaken that a higher revision has been charged.
	Undone, Overtaken bool
	// Final says that no call for the key is in hand.
	Final bool
}

// Inspect is a person's look at the log.
func (s *Server) Inspect(key check.Key) Sight {
	s.mu.Lock()
	defer s.mu.Unlock()
	sight := Sight{Final: s.inHand[key] == 0}
	for _, c := range s.byRequest[key.Request] {
		if c.Key == key {
			sight.Charge, sight.Undone = c.Effect, sight.Undone || c.Undone
		}
		sight.Overtaken = sight.Overtaken || c.Revision > key.Revision
	}
	return sight
}

func (s *Server) change(reference string, change func(*charge)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.byReference[reference])
}

// Reveal lets lookups find a hidden charge.
func (s *Server) Reveal(reference string) { s.change(reference, func(c *charge) { c.revealed = true }) }

// Jam makes the lookups of a charge fail, until it is undone.
func (s *Server) Jam(reference string) (undo func()) {
	s.change(reference, func(c *charge) { c.jammed = true })
	return func() { s.change(reference, func(c *charge) { c.jammed = false }) }
}

// Conclude ends a slow charge now.
func (s *Server) Conclude(reference string) {
	s.change(reference, func(c *charge) { c.pendingUntil = time.Time{} })
}

// Lose takes a charge off the books, by the destination's own fault.
func (s *Server) Lose(reference string) {
	s.change(reference, func(c *charge) {
		s.logs[c.stream] = slices.DeleteFunc(s.logs[c.stream], func(other *charge) bool { return other == c })
		delete(s.byKey, c.outsideKey)
	})
}

// Double books a charge a second time, by the destination's own fault.
func (s *Server) Double(reference string) { s.change(reference, func(c *charge) { s.book(new(*c)) }) }
