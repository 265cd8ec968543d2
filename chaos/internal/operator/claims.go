package operator

import (
	"context"
	"fmt"
	"slices"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/rig"
)

// In the middle of a run, only what a fault has just done is known. So these claims leave out whatever else a command finds.

type status struct {
	ShardsDown []struct{ Shard int } `json:"shards_down"`
	Consumers  []struct {
		Consumer string
		Gap      bool
	}
}

// AskAboutOutage returns what status and verify say while a shard is down.
func (d *Desk) AskAboutOutage(ctx context.Context, shard int) []check.Claim {
	name := func(shard int) string { return fmt.Sprintf("shard %d being down", shard) }
	truth := []string{name(shard)}
	claims := d.askStatus(ctx, "with a shard down, status", truth, func(s status) (said []string) {
		for _, down := range s.ShardsDown {
			said = append(said, name(down.Shard))
		}
		return said
	})
	// It should fail, and then claims nothing.
	if out, err := d.rig.Command(ctx, "verify", "--consumer", rig.Invoices); err == nil && !out.NeedsPerson {
		claims = append(claims, check.Claim{What: "with a shard down, verify", AllClear: true, True: truth})
	}
	return claims
}

// AskAboutLoss returns what status says once a shard has lost entries of these streams.
func (d *Desk) AskAboutLoss(ctx context.Context, streams []string) []check.Claim {
	name := func(stream string) string { return "the gap of " + stream }
	var truth []string
	for _, stream := range streams {
		truth = append(truth, name(stream))
	}
	return d.askStatus(ctx, "after a shard's loss, status", truth, func(s status) (said []string) {
		for _, c := range s.Consumers {
			if c.Gap {
				said = append(said, name(c.Consumer))
			}
		}
		return said
	})
}

// askStatus returns no claim if another fault cuts the command short.
func (d *Desk) askStatus(ctx context.Context, what string, truth []string, read func(status) []string) []check.Claim {
	out, err := d.rig.Command(ctx, "status", "--check")
	if err != nil || truth == nil {
		return nil
	}
	claim := check.Claim{What: what, AllClear: !out.NeedsPerson, True: truth}
	for _, s := range rig.Lines[status](out) {
		claim.Said = slices.DeleteFunc(read(s), func(finding string) bool { return !slices.Contains(truth, finding) })
	}
	return []check.Claim{claim}
}

// NoteClaims keeps them for the checker, by the kind of fault that they are about.
func (d *Desk) NoteClaims(kind string, claims []check.Claim) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.claims[kind] = append(d.claims[kind], claims...)
}

// Claims returns those that were noted for a kind of fault.
func (d *Desk) Claims(kind string) []check.Claim {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.claims[kind])
}
