package fault

import (
	"context"
	"net/http"
	"time"

	"github.com/onceward/onceward/chaos/internal/destination"
	"github.com/onceward/onceward/chaos/internal/rig"
)

// lateBy is past a call's timeout, and within its settling time.
const lateBy = 3500 * time.Millisecond

type mishap = func(*destination.Call)

// loseCall leaves nothing for a lookup to find, so the entry must go to a person unless that is authoritative.
func loseCall(*destination.Call) {}

func refuseCall(c *destination.Call) { c.Fail(http.StatusTooManyRequests) }

// delayCall takes effect after the caller has given up, and after a lookup has found nothing.
func delayCall(c *destination.Call) {
	time.Sleep(lateBy)
	c.Take()
}

func loseReply(c *destination.Call) { c.Charge() }

// hideCharge looks to Onceward just as a lost call does, and only a person can tell them apart.
func hideCharge(c *destination.Call) {
	c.Hide()
	c.Charge()
}

func failAfterCharging(c *destination.Call) {
	c.Charge()
	c.Fail(http.StatusServiceUnavailable)
}

func delayReply(c *destination.Call) {
	c.Charge()
	time.Sleep(lateBy)
	c.Acknowledge()
}

// fallible has the streams whose lookups are not declared authoritative, and so may miss a charge.
var fallible = []string{rig.Charges, rig.Deposits}

// onCall has each of the mishaps befall the next calls of each of the streams.
func onCall(streams []string, mishaps ...mishap) strike {
	type aim struct {
		stream string
		mishap mishap
	}
	var aims []aim
	for _, stream := range streams {
		for _, m := range mishaps {
			aims = append(aims, aim{stream, m})
		}
	}
	return func(ctx context.Context, t Target, _ int) error {
		return spoil(ctx, aims, func(ctx context.Context, a aim) error {
			return t.Destination.Calls.Catch(ctx, func(c *destination.Call) bool { return c.Stream == a.stream }, a.mishap)
		})
	}
}
