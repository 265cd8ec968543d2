//go:build slow

package onceward_test

import (
	"testing"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

func forgettingInShards(t *testing.T) *ageing {
	t.Helper()
	t.Parallel()
	a := ageingOn(t, ClockedShardedDatabase(t), onceward.Consumer{Retention: onceward.Retention{Payloads: 10 * oneDay, Keys: 30 * oneDay}})
	a.pass(0)
	return a
}

func TestARequestIsForgottenTogetherWithItsInvalidReviewInTheFirstShard(t *testing.T) {
	a := forgettingInShards(t)
	reviewed, plain := a.RequestIn(2, 0), a.RequestIn(2, 1)
	a.add(reviewed, `{}`)
	a.add(plain, `{}`)
	a.deliver(a.record(reviewed, -1, `{}`), ledger.Invalid)
	a.pass(31)
	Equal(t, a.requests("entries"), reviewed)
	Equal(t, a.requests("reviews WHERE payload IS NOT NULL"), reviewed)
	Equal(t, a.requests("deliveries"), reviewed)

	a.pass(20)
	a.decide(ledger.ReviewFilter{RequestID: reviewed}, recovery.Decision{Choice: recovery.Dismiss})
	// The request is looked at again, and its review was closed too lately.
	a.pass(11)
	Equal(t, a.requests("entries"), reviewed)
	Equal(t, a.requests("reviews WHERE payload IS NULL"), reviewed)
	a.pass(20)
	for _, table := range []string{"heads", "ages", "entries", "deliveries", "reviews", "unpruned"} {
		Equal(t, a.Count("onceward."+table), 0)
	}
	Equal(t, must(a.app.Ledger().Horizon(t.Context(), "c")).Forgotten, 2)
}

func TestARepairTellsTheMainSchemaAgainWhatTheShardsHaveForgotten(t *testing.T) {
	t.Parallel()
	for name, hadHorizon := range map[string]bool{"it lost the count": true, "it lost the horizon too": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := ageingOn(t, ClockedShardedDatabase(t), onceward.Consumer{Retention: onceward.Retention{Payloads: 10 * oneDay, Keys: 30 * oneDay}})
			if hadHorizon {
				a.pass(0)
			}
			old := a.add(a.RequestIn(1, 0), `{}`)
			a.add(a.RequestIn(2, 0), `{}`)
			lose := a.Backup("onceward")
			a.pass(31)
			before := must(a.app.Ledger().Horizon(t.Context(), "c"))
			Equal(t, before.Forgotten, 2)
			lose()
			Equal(t, must(a.app.Ledger().Horizon(t.Context(), "c")).Forgotten, 0)

			a.start(a.Pool)
			must(a.app.Restored(t.Context(), "c", inbox.Restore{By: "ops"}))
			Equal(t, must(a.app.Ledger().Horizon(t.Context(), "c")), before)
			a.deliver(old, ledger.Invalid)
		})
	}
}

func TestARepairRestoresTheHorizonBehindWhichOnlyACancelWasForgotten(t *testing.T) {
	a := forgettingInShards(t)
	cancelled := a.RequestIn(1, 0)
	late := a.record(cancelled, 1, `{}`)
	must(a.app.Operator("ops").Cancel(t.Context(), "c", opKey(cancelled), recovery.Decision{Note: "no"}))
	a.pass(0)
	lose := a.Backup("onceward")
	a.pass(31)
	Equal(t, a.requests("history"), "")
	before := must(a.app.Ledger().Horizon(t.Context(), "c"))
	lose()

	a.start(a.Pool)
	must(a.app.Restored(t.Context(), "c", inbox.Restore{By: "ops", LostAt: a.now().Add(-time.Hour)}))
	a.deliver(late, ledger.Invalid)
	Equal(t, must(a.app.Ledger().Horizon(t.Context(), "c")), before)
}

// A shard lists its heads once. After that, only a delivery that sees a horizon lists its own.
func TestAKeyThatComesAfterTheFirstHorizonWasLostIsForgottenInItsTime(t *testing.T) {
	t.Parallel()
	a := ageingOn(t, ClockedShardedDatabase(t), onceward.Consumer{Retention: onceward.Retention{Payloads: 10 * oneDay, Keys: 30 * oneDay}})
	lose := a.Backup("onceward")
	a.pass(0)
	lose()

	a.start(a.Pool)
	must(a.app.Restored(t.Context(), "c", inbox.Restore{By: "ops"}))
	a.Advance(oneDay)
	a.add(a.RequestIn(1, 0), `{}`)
	Equal(t, len(a.ran), 1)
	a.pass(31)
	Equal(t, a.requests("entries"), "")
}

func TestAShardThatFailsStopsNoOthersRetention(t *testing.T) {
	a := forgettingInShards(t)
	for shard := range 4 {
		a.add(a.RequestIn(shard, 0), `{}`)
	}
	failing := a.RequestIn(1, 0)
	a.Do(a.For(failing, "ALTER TABLE onceward.entries ADD CONSTRAINT refused CHECK (removed IS NULL)"))
	a.Advance(5 * oneDay)
	pruned, err := a.app.Operator("ops").Prune(t.Context(), "c", recovery.Pruning{})
	Fails(t, err, "shard 1: ", "refused")
	Equal(t, pruned.Entries, 3)

	a.Advance(26 * oneDay)
	must(a.app.Drain(t.Context()))
	Equal(t, a.requests("entries"), failing)
	Contains(t, a.logged.String(), "retention failed", "shard 1: ")
	Equal(t, a.metric("onceward_retention_up", ""), 0)

	a.Do(a.For(failing, "ALTER TABLE onceward.entries DROP CONSTRAINT refused"))
	must(a.app.Drain(t.Context()))
	Equal(t, a.requests("entries"), "")
	Equal(t, a.metric("onceward_retention_up", ""), 1)
}
