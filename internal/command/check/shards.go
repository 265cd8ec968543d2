package check

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/store"
)

// checkShards holds the settings and the role against the ledger's shards. The schema must be migrated.
func (c *checker) checkShards(ctx context.Context, about subject, main rights) (err error) {
	c.shards, err = c.schema().Shards(ctx, c.pool)
	if errors.Is(err, pg.ErrMoving) {
		about.add(Error, "let `onceward migrate --move` end, or run it again", "the ledger is being moved into shards")
		return nil
	} else if err != nil {
		return err
	}
	if err := pg.SameShards(len(c.shards), c.settings.Shards); err != nil {
		fault, mend, _ := strings.Cut(err.Error(), "; ")
		c.about(setting, "shards").add(Error, mend, "%s", fault)
	}
	if !c.shards.Sharded() {
		return nil
	}
	for _, of := range c.consumers {
		if of.inbox == nil {
			continue
		}
		if err := (*engine.Consumer)(of.inbox).CheckShards(ctx); errors.Is(err, store.ErrNoLines) {
			fault, mend, _ := strings.Cut(store.ErrNoLines.Error(), "; ")
			c.aboutConsumer(setting, of, "order_by").add(Error, mend, "%s", fault)
		} else if err != nil {
			return err
		}
	}
	up := slices.Clone(c.shards)
	for _, down := range c.shards.Down(ctx, c.pool) {
		about.add(Failed, "bring its node back, and check again", "%v", down)
		up = slices.DeleteFunc(up, func(s pg.Shard) bool { return s.Number == down.Shard.Number })
	}
	return c.checkShardGrants(ctx, main, up)
}

// checkShardGrants finds what `migrate` has yet to derive from the main schema's grants. Those that are lacking there have findings of their own.
func (c *checker) checkShardGrants(ctx context.Context, main rights, shards pg.Shards) error {
	var (
		purposes        = c.purposes()
		inMain, inShard []need
	)
	for _, n := range needs() {
		_, wanted := purposes[n.purpose]
		if wanted && main.has(n.privilege, n.object) && (n.object == "" || slices.Contains(pg.ShardTables(), n.object)) {
			inShard = append(inShard, n)
		}
	}
	if main.has("INSERT", "entries") {
		inMain = append(needsOf(everyRun, "SELECT INSERT UPDATE", "shard_watermarks partings accepted_logs"), needsOf(everyRun, "USAGE", "review_ids")...)
		inShard = append(inShard, needsOf(everyRun, "SELECT INSERT UPDATE", "watermarks covered")...)
	}
	c.reportUncopied(c.schema(), main, inMain)
	for _, shard := range shards {
		own, err := readRights(ctx, c.pool, shard.Schema())
		if err != nil {
			return err
		}
		c.reportUncopied(shard.Schema(), own, inShard)
	}
	return nil
}

// reportUncopied makes one finding of all that the role lacks in a schema.
func (c *checker) reportUncopied(schema pg.Schema, held rights, wanted []need) {
	const mostNamed = 3
	var lacking []string
	for _, n := range wanted {
		if !held.has(n.privilege, n.object) {
			lacking = append(lacking, n.privilege+" on "+strings.TrimSuffix(schema.Name()+"."+n.object, "."))
		}
	}
	if len(lacking) > mostNamed {
		lacking = append(lacking[:mostNamed], "and more")
	}
	if len(lacking) > 0 {
		c.aboutDatabase(grant).add(Error, c.mendByMigrating(), "role %s lacks what its grants call for in a sharded ledger: %s", held.role, strings.Join(lacking, ", "))
	}
}
