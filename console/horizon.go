package console

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

// This file has the choice for records that are held as older than the horizon of retention.keys.

const neverRanEffect = "The ledger may have forgotten work from that long ago. What did run before runs a second time, and may land on top of a later revision."

var errUnconfirmed = refuse(http.StatusUnprocessableEntity, "Confirm that you have checked that this work never ran.")

// isBeforeHorizon reports an invalid record that a plain retry would refuse for its age.
// One that was held for another fault can pass the horizon while it waits, and then only a dry run shows that.
func (c *console) isBeforeHorizon(v *visit, consumer string, kind ledger.ReviewKind, reason string, reviewID int64) bool {
	if c.cfg.ReadOnly || kind != ledger.ReviewInvalid || !slices.Contains(c.app.Consumers(), consumer) {
		return false
	}
	if strings.Contains(reason, engine.BeforeHorizon) {
		return true
	}
	ctx, cancel := context.WithTimeout(v.Context(), offerPatience)
	defer cancel()
	if horizon, err := c.app.Ledger().Horizon(ctx, consumer); err != nil || horizon.At.IsZero() {
		return false
	}
	_, err := c.app.Operator(v.operator).Decide(ctx, reviewID, recovery.Decision{Choice: recovery.Retry, DryRun: true})
	return err != nil && strings.Contains(err.Error(), engine.BeforeHorizon)
}
