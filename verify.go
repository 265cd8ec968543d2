package onceward

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/jobs"
	"github.com/onceward/onceward/replay"
)

// Verify lists these kinds whatever its period.
var ofAnyPeriod = []replay.DiscrepancyKind{replay.Overdue, replay.Gap, replay.NoTopic, replay.Undecided}

// Verify checks a consumer's topics against its ledger, and that against its destination. See [replay.Verify].
// If the database lets it, it records the run for [ledger.Ledger.Jobs].
func (a *App) Verify(ctx context.Context, consumerName string, check replay.Check) (replay.Proof, error) {
	c, err := a.working(ctx, consumerName)
	if err != nil {
		return replay.Proof{}, err
	}
	check = a.withOwnOutbox(check)
	run := jobs.Run{Consumer: c.name, Command: "verify", Scope: scopeOf(check), Since: check.Since, Started: time.Now()}
	each := check.Each
	check.Each = func(d replay.Discrepancy) error {
		place := ""
		if at := d.Place; at != nil {
			place = fmt.Sprintf("%s/%d@%d", at.Topic, at.Partition, at.Offset)
		}
		run.Found(string(d.Kind), d.Key, place, slices.Contains(ofAnyPeriod, d.Kind))
		if each == nil {
			return nil
		}
		return each(d)
	}
	proof, err := replay.Verify(ctx, c.inbox, a.transport, check)
	end := jobs.End{Checked: proof.Records + proof.Effects + proof.Published, LeftOut: len(proof.Unchecked) > 0, Failed: err != nil}
	if lost := run.Store(ctx, a.pool, pg.Schema(a.cfg.Schema), end); lost != nil && err == nil {
		a.cfg.Logger.WarnContext(ctx, "this run of verify could not be recorded", "consumer", c.name, "error", lost)
	}
	return proof, err
}

func scopeOf(check replay.Check) (scope []string) {
	if check.Strict {
		scope = append(scope, "strict")
	}
	if from := check.Outbox; from != nil {
		// One producer's log says nothing of another's. The host is left out, since each machine may have its own name for it.
		scope = append(scope, "from-outbox "+from.Pool.Config().ConnConfig.Database+"."+pg.Schema(from.Schema).Name())
	}
	return scope
}
