//go:build slow

package inbox_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

func shardedRig(t *testing.T, change ...func(*inbox.Consumer)) *rig {
	t.Helper()
	t.Parallel()
	return rigOn(t, ShardedDatabase(t, createEffects), change...)
}

// inEachShard returns the nth request of each shard, with a suffix.
func (r *rig) inEachShard(nth int, suffix string) []string {
	return pg.Column(r.Shards(), func(s *pg.Shard) string { return r.RequestIn(s.Number, nth) + suffix })
}

// perShard counts a table's rows in each shard.
func (r *rig) perShard(from string) []int {
	return pg.Column(r.Shards(), func(s *pg.Shard) int { return r.Count(s.SQL("onceward." + from)) })
}

func TestACopyFromAnotherPartitionOrTopicMeetsTheFirstInItsShard(t *testing.T) {
	r := shardedRig(t)
	from := func(topic string, partition int32, suffix string) []string {
		records := recs(r.inEachShard(0, suffix)...)
		for i := range records {
			records[i].Topic, records[i].Key = topic, fmt.Append(nil, topic, partition)
			records[i].Position = &event.Position{Partition: partition, Offset: int64(i)}
		}
		return slices.Compact(summary(r.send(records...)))
	}
	Equal(t, from("t", 0, "|1"), lines(newDone))
	Equal(t, from("t", 1, "|1"), lines(duplicate))
	Equal(t, from("other", 0, "|1"), lines(duplicate))
	Equal(t, from("t", 2, `|1 "n":2`), lines(conflict))
	Equal(t, from("other", 3, `|1 "n":3`), lines(conflict))
	Equal(t, r.effects(), r.inEachShard(0, "|1"))
	Equal(t, r.perShard("entries"), []int{1, 1, 1, 1})
	Equal(t, r.perShard("reviews"), []int{2, 2, 2, 2})
}

func TestABatchARedoAndAnImportCommitInAllTheirShardsOrInNone(t *testing.T) {
	r := shardedRig(t)
	r.Do(`CREATE FUNCTION disk_is_full() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$`)
	// The last shard fails the last statement of each transaction, when the others have had all theirs.
	wholly := func(change func() error, changed string) {
		t.Helper()
		last, effects := r.Shards()[3], r.Count("effects")
		r.Do(last.SQL("CREATE TRIGGER fails AFTER INSERT OR UPDATE ON onceward.watermarks FOR EACH ROW EXECUTE FUNCTION disk_is_full()"))
		Fails(t, change(), "disk_full")
		Equal(t, r.perShard(changed), []int{0, 0, 0, 0})
		Equal(t, r.Count("effects"), effects)
		r.Do(last.SQL("DROP TRIGGER fails ON onceward.watermarks"))
		Must(t, change())
		Equal(t, r.perShard(changed), []int{1, 1, 1, 1})
	}
	keys := func(nth int) []event.Key {
		return pg.Column(r.inEachShard(nth, ""), func(id *string) event.Key { return event.Key{RequestID: *id, Revision: 1, Operation: "op"} })
	}
	wholly(func() error {
		_, err := r.inbox.Deliver(t.Context(), recs(r.inEachShard(0, "|1")...)...)
		return err
	}, "entries")
	wholly(func() (failed error) {
		for _, err := range r.operator().Redo(t.Context(), "c", recovery.Redoing{Keys: keys(0)}, recovery.Mending{Note: "a test"}) {
			failed = errors.Join(failed, err)
		}
		return failed
	}, "entries WHERE mend IS NOT NULL")
	wholly(func() error {
		_, err := r.operator().Import(t.Context(), "c", func(yield func(recovery.Handled, error) bool) {
			for _, key := range keys(1) {
				if !yield(recovery.Handled{Key: key}, nil) {
					return
				}
			}
		})
		return err
	}, "entries WHERE digest = ''")
}

func TestTheShardsListsAreOneListInOneOrder(t *testing.T) {
	r := shardedRig(t)
	r.deliver(r.inEachShard(0, `|1 "do":"break"`)...)
	// The first shard has several pages of each list, and the others have rows on both sides of its pages' ends.
	const more = 5 * pg.PageSize
	r.Do(fmt.Sprintf(`
		INSERT INTO onceward.entries (consumer, request_id, revision, operation, state, outcome, delivery_id, turn, attempts, destination, reason, event_id, fingerprint, digest, topic)
		SELECT 'c', 'S' || n, 1, 'op', 'RECORDED', 'SUCCEEDED', 0, 0, 0, '', '', '', '', '', '' FROM generate_series(1, %d) n;
		INSERT INTO onceward.reviews (consumer, consumer_version, request_id, revision, operation, event_id, topic, kind, reason, digest)
		SELECT 'c', '', 'S' || n, 1, 'op', '', '', 'conflict', '', int4send(n) FROM generate_series(1, %[1]d) n`, more))
	r.deliver(r.inEachShard(1, `|1 "do":"break"`)...)
	Equal(t, slices.Min(r.perShard("reviews")) > pg.PageSize, true)

	reviews := r.reviews()
	Equal(t, len(reviews), more+8)
	for i := 1; i < len(reviews); i++ {
		if reviews[i-1].ID >= reviews[i].ID {
			t.Fatalf("review %d is listed after review %d", reviews[i].ID, reviews[i-1].ID)
		}
	}
	for _, listed := range slices.Concat(reviews[:4], reviews[more+4:]) {
		found, err := r.books.Review(t.Context(), listed.ID)
		Must(t, err)
		Equal(t, found.Key, listed.Key)
	}
	entries := Collect(t, r.books.Entries(t.Context(), ledger.EntryFilter{Consumer: "c"}))
	Equal(t, pg.Column(entries, func(e *ledger.Entry) string { return e.Key.RequestID }), r.Strings("SELECT request_id FROM onceward.entries ORDER BY 1"))
	trail := Collect(t, r.books.Deliveries(t.Context(), ledger.DeliveryFilter{Consumer: "c"}))
	Equal(t, len(trail), 8)
	Equal(t, slices.IsSortedFunc(trail, func(a, b ledger.Delivery) int { return cmp.Compare(a.ID, b.ID) }), true)
}

func TestAnErasureReachesItsInvalidReviewInTheFirstShard(t *testing.T) {
	r := shardedRig(t)
	erased, kept := r.RequestIn(2, 0), r.RequestIn(2, 1)
	r.deliver(erased+`|1 "card":"secret"`, erased+`|"none" "card":"secret"`, kept+`|"none"`)
	Equal(t, r.perShard("reviews"), []int{2, 0, 0, 0})
	done, err := r.operator().Erase(t.Context(), recovery.Erasure{RequestID: erased, Note: "asked"})
	Must(t, err)
	Equal(t, done, recovery.Erased{Entries: 1, Reviews: 1})
	Equal(t, r.Strings("SELECT request_id FROM onceward.reviews WHERE payload IS NOT NULL OR closed_at IS NULL"), lines(kept))
	Equal(t, r.Count("onceward.entries WHERE payload IS NOT NULL"), 0)
}

func TestALogThatIsAcceptedInOneShardIsAcceptedInTheOthers(t *testing.T) {
	l := loggedOn(shardedRig(t, by(inbox.FromOffset, "")))
	a, b := l.RequestIn(1, 0), l.RequestIn(2, 0)
	l.take(at(a+"=a 0/7 @50", b+"=a 0/8 @50")...)
	Equal(t, l.take(at(a+"=b 0/0 @60")...), "invalid")
	Equal(t, l.decideAll(entry.ChoseRetry), lines("SUCCEEDED"))
	Equal(t, l.take(at(b+"=b 0/1 @70")...), "new:9")
}

func TestASelfPauseCountsTheReviewsOfAllShards(t *testing.T) {
	r := shardedRig(t, func(c *inbox.Consumer) { c.PauseOn = inbox.Burst{Escalations: 4, Within: time.Hour} })
	for _, spec := range r.inEachShard(0, `|1 "do":"break"`) {
		Equal(t, r.deliver(spec), lines(newBroken))
	}
	_, err := r.inbox.Deliver(t.Context(), rec("next|1"))
	Equal(t, errors.Is(err, ledger.ErrPaused), true)
}

func TestShardsRefuseTheOrderOfRecordKeysBeforeAnyWork(t *testing.T) {
	r := shardedRig(t, withTopic, func(c *inbox.Consumer) { c.OrderBy = inbox.ByRecordKey })
	// It is given no record.
	_, running := r.follow()
	Fails(t, running.Wait(), store.ErrNoLines.Error())
	_, err := r.inbox.Deliver(t.Context(), inLine("x:A|1")...)
	Fails(t, err, store.ErrNoLines.Error())
	Equal(t, r.Count("onceward.heads"), 0)
}

func TestABatchFromAnAlignedPartitionWritesInOneShard(t *testing.T) {
	r := shardedRig(t)
	// The topic has twice as many partitions as the ledger has shards, and its record keys are the request ids.
	producer := kgo.StickyKeyPartitioner(nil).ForTopic("t")
	var specs []string
	for i := 0; len(specs) < 20; i++ {
		if id := fmt.Sprint("order-", i); producer.Partition(&kgo.Record{Key: []byte(id)}, 8) == 6 {
			specs = append(specs, id+"|1")
		}
	}
	r.deliver(specs...)
	Equal(t, r.perShard("entries"), []int{0, 0, 20, 0})
	Equal(t, r.perShard("watermarks"), []int{0, 0, 1, 0})
	Equal(t, r.perShard("tallies WHERE measure = 'NEW'"), []int{0, 0, 1, 0})
}

func TestARebuildKeepsTheFirstOrderAcrossShards(t *testing.T) {
	r := shardedRig(t)
	first := slices.Concat(r.inEachShard(0, "|1"), r.inEachShard(1, "|1"))
	slices.Reverse(first)
	r.deliver(first...)
	_, err := r.operator().Rebuild(t.Context(), "c", recovery.Rebuilding{Note: "a test", Reset: "DELETE FROM effects"})
	Must(t, err)
	Equal(t, r.effects(), first)
}
