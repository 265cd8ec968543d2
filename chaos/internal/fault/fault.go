// Package fault holds what can go wrong, and makes it happen on a seeded schedule.
package fault

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/chaos/internal/destination"
	"github.com/onceward/onceward/chaos/internal/operator"
	"github.com/onceward/onceward/chaos/internal/rig"
)

// Target is what faults are aimed at.
type Target struct {
	*rig.Rig
	Destination *destination.Server
	Desk        *operator.Desk
}

// A strike returns once the fault has happened and been undone. It fails if the fault found no
// moment to happen. victim chooses among the brokers, relays or consumers.
type strike func(ctx context.Context, t Target, victim int) error

var kinds = map[string]strike{
	"kill-relay":      atProduce(kill),
	"freeze-relay":    atProduce(freeze),
	"kill-in-batch":   inBatch(kill),
	"freeze-in-batch": inBatch(freeze),
	"kill-in-call":    inCall(kill),
	"freeze-in-call":  inCall(freeze),
	"rebalance":       rebalance,
	"straggler":       runStraggler,

	"kill-broker":    killBroker,
	"crash-postgres": crashPostgres,
	"restore":        loseCommits(restore),
	"failover":       loseCommits(failOver),

	"shard-down":   shardOutage("shard-down", rig.Shard.WhileGone),
	"shard-frozen": shardOutage("shard-frozen", rig.Shard.WhileFrozen),
	"shard-loss":   loseShardsCommits,

	"cut-before-commit":  onWire(cutBefore, consumersCommit, writersCommit),
	"cut-after-commit":   onWire(cutAfter, consumersCommit, writersCommit),
	"cut-before-produce": onWire(cutBefore, produce),
	"cut-after-produce":  onWire(cutAfter, produce),
	"late-produce":       onWire(holdBack, produce),
	"cut-before-delete":  onWire(cutBefore, outboxDelete),
	"cut-after-delete":   onWire(cutAfter, outboxDelete),
	"cut-offset-commit":  onWire(cutBefore, offsetCommit),

	"lost-call":     onCall(rig.Outside, loseCall),
	"late-call":     onCall(rig.Outside, delayCall),
	"refused-call":  onCall(rig.Outside, refuseCall),
	"lost-reply":    onCall(rig.Outside, loseReply, failAfterCharging),
	"hidden-charge": onCall(fallible, hideCharge),
	"late-reply":    onCall(rig.Outside, delayReply),
}

// Kinds returns the name of every kind of fault, sorted.
func Kinds() []string { return slices.Sorted(maps.Keys(kinds)) }

// OfServer lists the kinds that need PostgreSQL's files, its process or its superuser.
var OfServer = []string{"crash-postgres", "restore", "failover", "shard-loss"}

// OfShards lists those that need a ledger in shards.
var OfShards = []string{"shard-down", "shard-frozen", "shard-loss"}

// The costly kinds make a backup and need a repair, so they are in only every third pack.
var costly = []string{"restore", "failover", "shard-loss"}

// victims is divided evenly by three brokers, and by four relays or consumers.
const victims = 12

// Fault is one that is planned.
type Fault struct {
	Kind   string
	Victim int
}

// Plan deals n faults from shuffled packs of the given kinds, so that all come up before any repeats.
func Plan(seed uint64, n int, among []string) []Fault {
	random := rand.New(rand.NewPCG(seed, math.MaxUint64))
	var plan []Fault
	for pack := 0; len(plan) < n; pack++ {
		for _, i := range random.Perm(len(among)) {
			if pack%3 == 0 || !slices.Contains(costly, among[i]) {
				plan = append(plan, Fault{among[i], random.IntN(victims)})
			}
		}
	}
	return plan[:n]
}

// Brokers returns how many the kinds need. Each costs more than all of Onceward's processes.
func Brokers(kinds []string) int {
	if slices.Contains(kinds, "kill-broker") {
		return 3
	}
	return 1
}

// NeedsTraffic reports that the fault may wait for a request or a call.
func (f Fault) NeedsTraffic() bool { return f.Kind != "kill-broker" }

// Strike makes the fault happen, and returns once it is undone. Any number may overlap.
func (f Fault) Strike(ctx context.Context, t Target) error { return kinds[f.Kind](ctx, t, f.Victim) }

const (
	// burst is how many requests or calls one fault spoils in each way.
	burst = 3
	// patience is how long a fault waits for its moment. A restore may stop all traffic meanwhile.
	patience = 3 * time.Minute
)

// spoil sets a burst of traps for each way, all at once.
func spoil[Way any](ctx context.Context, ways []Way, catch func(context.Context, Way) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var all errgroup.Group
	for _, way := range slices.Repeat(ways, burst) {
		all.Go(func() error { return catch(ctx, way) })
	}
	return all.Wait()
}
