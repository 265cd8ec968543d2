package destination

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/onceward/onceward/chaos/internal/check"
)

// Call is a POST that has been read, and has had no effect yet.
type Call struct {
	// Effect is the one that it asks for. Charge gives that its Reference.
	check.Effect
	// Caller is the name of the process that made it.
	Caller string
	Stream string
	Quirk  check.Quirk

	server     *Server
	outsideKey string
	expires    time.Time
	receipt    Receipt
	reply      http.ResponseWriter
	replied    bool
}

// Charge makes the call take effect, unless it has expired.
func (c *Call) Charge() {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	if !c.expires.IsZero() && !time.Now().Before(c.expires) {
		return
	}
	c.Declined = c.Quirk.Declines()
	booked := &charge{Effect: c.Effect, stream: c.Stream, outsideKey: c.outsideKey}
	if c.Quirk == check.Slow || c.Quirk == check.SlowDeclined {
		booked.pendingUntil = time.Now().Add(slowFor)
	}
	c.server.book(booked)
	c.Reference, c.receipt = booked.Reference, booked.receipt()
}

// Hide keeps the charge that follows from lookups, as an index that lags would.
func (c *Call) Hide() { c.Hidden = true }

// Acknowledge replies with the charge's receipt, or that the call came too late to make one.
func (c *Call) Acknowledge() {
	if c.Reference == "" {
		c.Fail(http.StatusRequestTimeout)
		return
	}
	c.replied = true
	_ = json.NewEncoder(c.reply).Encode(c.receipt)
}

// Take does what the destination does when nothing goes wrong.
func (c *Call) Take() {
	c.Charge()
	c.Acknowledge()
}

// Fail replies with only a status.
func (c *Call) Fail(status int) {
	c.replied = true
	c.reply.WriteHeader(status)
}

// Postpone refuses the call, and asks for two seconds before the next.
func (c *Call) Postpone() {
	c.reply.Header().Set("Retry-After", "2")
	c.Fail(http.StatusTooManyRequests)
}
