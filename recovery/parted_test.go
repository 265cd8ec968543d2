//go:build slow

package recovery_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/compare"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/replay"
	"github.com/onceward/onceward/retry"
	"github.com/onceward/onceward/transport/kafka"
)

// In these tests one schema goes back to an earlier copy. The table of effects stands for a node that lost nothing.
const shardOne, mainSchema = "onceward_s1", "onceward"

// nodes is a [rig] in four shards, with a topic. Its consumer is transactional, unless outside is set.
type nodes struct {
	*rig
	broker  *Kafka
	outside bool
	handler inbox.HandlerFunc
	// a, b and c are requests in shard 1, and x and y in shard 2.
	a, b, c, x, y string
}

func newNodes(t *testing.T) *nodes {
	t.Helper()
	t.Parallel()
	db := ClockedShardedDatabase(t, `CREATE TABLE effects (id serial, request text, what text)`)
	n := &nodes{rig: &rig{DB: db, t: t, dest: NewDestination(t)}}
	n.a, n.b, n.c, n.x, n.y = db.RequestIn(1, 0), db.RequestIn(1, 1), db.RequestIn(1, 2), db.RequestIn(2, 0), db.RequestIn(2, 1)
	n.broker, _ = FakeBroker(t)
	transport := kafka.New(kafka.Config{Brokers: n.broker.Brokers})
	t.Cleanup(func() { Must(t, transport.Close()) })
	n.transport = transport
	n.consumer = onceward.Consumer{Name: "c", Topics: []string{n.broker.Topic(1)}, Retry: retry.Policy{Attempts: 3, Waits: []time.Duration{time.Hour}}}
	n.effect.Steps = []recovery.Step{n.step("send")}
	n.handler = func(ctx context.Context, tx pgx.Tx, w inbox.Work) (string, error) {
		return writeEffect(ctx, tx, w.Key.RequestID, "handled")
	}
	return n
}

func writeEffect(ctx context.Context, tx pgx.Tx, request, what string) (id string, err error) {
	err = tx.QueryRow(ctx, `INSERT INTO effects (request, what) VALUES ($1, $2) RETURNING id::text`, request, what).Scan(&id)
	return id, err
}

func countEffects(ctx context.Context, tx pgx.Tx, w inbox.Work, _ string) (n int, err error) {
	err = tx.QueryRow(ctx, `SELECT count(*) FROM effects WHERE request = $1 AND what = 'handled'`, w.Key.RequestID).Scan(&n)
	return n, err
}

func (n *nodes) app() *onceward.App {
	if n.outside {
		return n.rig.app()
	}
	log, _ := Log(n.t)
	app := onceward.New(n.Pool, n.transport, onceward.Config{Logger: log, RelayElsewhere: true})
	app.Consume(n.consumer, n.handler)
	return app
}

func (n *nodes) produce(requests ...string) {
	for _, id := range requests {
		n.broker.ProduceValues(n.consumer.Topics[0], 0, fmt.Sprintf(`{"request_id":%q,"revision":1,"operation":"op"}`, id))
	}
}

func (n *nodes) drain(requests ...string) {
	n.t.Helper()
	n.produce(requests...)
	ctx, cancel := context.WithTimeout(n.t.Context(), Patience)
	defer cancel()
	_, err := n.app().Drain(ctx)
	Must(n.t, err)
}

func (n *nodes) repair(r inbox.Restore) inbox.Restored {
	n.t.Helper()
	r.By = "ops"
	done, err := n.app().Restored(n.t.Context(), "c", r)
	Must(n.t, err)
	return done
}

// isGap checks the error that names a shard and the command.
func (n *nodes) isGap(err error, shard int) {
	n.t.Helper()
	Fails(n.t, err, fmt.Sprintf("shard %d and the main schema", shard), "onceward restored --consumer c")
	Equal(n.t, errors.Is(err, inbox.ErrGap), true)
}

func (n *nodes) refuses(shard int) {
	n.t.Helper()
	_, err := n.app().Drain(n.t.Context())
	n.isGap(err, shard)
}

// has checks that each of the requests has one effect of this kind, and that there is no other.
func (n *nodes) has(what string, requests ...string) {
	n.t.Helper()
	Equal(n.t, n.Strings(`SELECT request FROM effects WHERE what = $1 ORDER BY request COLLATE "C"`, what), slices.Sorted(slices.Values(requests)))
}

func (n *nodes) are(want string, requests ...string) {
	n.t.Helper()
	for _, id := range requests {
		n.is(id+"1", want)
	}
}

func (n *nodes) cancel(request string) (c recovery.Cancellation, err error) {
	err = pgx.BeginFunc(n.t.Context(), n.Pool, func(tx pgx.Tx) (err error) {
		c, err = n.app().Cancel(n.t.Context(), tx, "c", key(request+"1"), "not wanted")
		return err
	})
	return c, err
}

var noEffect = recovery.Decision{Choice: recovery.Retry, ConfirmNoEffect: true, Note: "I looked"}

func TestNothingTakesAPartedShardForSound(t *testing.T) {
	n := newNodes(t)
	ctx := t.Context()
	n.drain(n.a)
	lose := n.Backup(shardOne)
	// An import raises only a caller's watermark.
	_, err := n.app().Operator("ops").Import(ctx, "c", func(yield func(recovery.Handled, error) bool) { yield(recovery.Handled{Key: key(n.b + "1")}, nil) })
	Must(t, err)
	lose()
	n.produce(n.b)

	n.refuses(1)
	status, err := n.app().Status(ctx)
	Must(t, err)
	n.isGap(status.Consumers[0].GapErr, 1)
	status, err = onceward.New(n.Pool, nil, onceward.Config{}).Status(ctx)
	Must(t, err)
	n.isGap(status.Consumers[0].GapErr, 1)
	proof, err := n.app().Verify(ctx, "c", replay.Check{})
	Must(t, err)
	Equal(t, proof.Counts[replay.Gap], 1)
	_, err = n.app().Replay(ctx, "c", replay.Options{})
	n.isGap(err, 1)
	_, err = compare.Run(ctx, n.Pool, compare.Config{Consumer: "c", Query: `SELECT request AS id FROM effects`, Match: "request_id=id"}, nil)
	n.isGap(err, 1)
	_, err = n.cancel(n.c)
	n.isGap(err, 1)
	_, err = n.cancel(n.x)
	Must(t, err)
	for _, failed := range n.app().Operator("ops").Redo(ctx, "c", recovery.Redoing{Keys: []onceward.Key{key(n.a + "1")}}, recovery.Mending{Note: "again"}) {
		err = failed
	}
	n.isGap(err, 1)
	_, err = n.app().Operator("ops").Rebuild(ctx, "c", recovery.Rebuilding{Note: "again"})
	n.isGap(err, 1)
	_, err = n.app().Restored(ctx, "c", inbox.Restore{By: "ops", NothingLost: true})
	Fails(t, err, "something was lost: shard 1")
	Equal(t, n.repair(inbox.Restore{DryRun: true}).Parted, []int{1})
	n.refuses(1)

	n.repair(inbox.Restore{})
	n.drain()
	n.are("review unknown", n.b)
	n.has("handled", n.a)
}

func TestAShardIsJudgedByReadsAloneWhereNothingCanBeWritten(t *testing.T) {
	n := newNodes(t)
	lose := n.Backup(shardOne)
	n.drain(n.a)
	lose()
	config := n.Direct().Config()
	config.ConnConfig.RuntimeParams["default_transaction_read_only"] = "on"
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	Must(t, err)
	defer pool.Close()
	status, err := onceward.New(pool, nil, onceward.Config{}).Status(t.Context())
	Must(t, err)
	n.isGap(status.Consumers[0].GapErr, 1)
}

func TestACommitThatHasReachedOnlyTheMainSchemaIsNoLoss(t *testing.T) {
	n := newNodes(t)
	n.drain(n.a)
	late := n.Tx()
	_, err := late.Exec(t.Context(), `UPDATE onceward_s1.watermarks SET mark = mark + 1`)
	Must(t, err)
	n.Do(`UPDATE onceward.shard_watermarks SET mark = mark + 1 WHERE shard = 1`)
	drained := Go(t, func(ctx context.Context) error { _, err := n.app().Drain(ctx); return err })
	n.AwaitBlocked(1)
	Must(t, late.Commit(t.Context()))
	Must(t, drained.Wait())
}

func TestWorkThatAShardLostIsReadAgainAndLookedUp(t *testing.T) {
	n := newNodes(t)
	n.consumer.Lookup = countEffects
	n.drain(n.a)
	n.drain()
	lose := n.Backup(shardOne)
	n.drain(n.b, n.x, n.c)
	lose()
	n.Do(`DELETE FROM effects WHERE request = $1`, n.c)
	n.refuses(1)
	Equal(t, n.repair(inbox.Restore{}).Repairs, []inbox.Repair{{Topic: n.consumer.Topics[0], Ledger: 1, Group: 4, DoubtUntil: 4}})

	// As if the repair had failed before it moved the group.
	n.broker.Commit("c", n.consumer.Topics[0], 0, 4)
	_, err := n.app().Drain(t.Context())
	Equal(t, errors.Is(err, inbox.ErrGap), true)
	n.repair(inbox.Restore{})
	n.drain()
	n.are("SUCCEEDED", n.a, n.b, n.c, n.x)
	n.has("handled", n.a, n.b, n.c, n.x)
	Contains(t, n.report(n.b+"1").Reason, "the lookup found its effect")
}

func TestWithoutALookupAPersonDecidesWorkThatAShardLost(t *testing.T) {
	n := newNodes(t)
	lose := n.Backup(shardOne)
	n.drain(n.a, n.b, n.x)
	lose()
	n.Do(`DELETE FROM effects WHERE request = $1`, n.b)
	n.produce(n.y)
	n.repair(inbox.Restore{})
	answer, err := n.cancel(n.a)
	Must(t, err)
	Equal(t, answer.Answer, recovery.CancelWaiting)
	n.drain()
	n.are("review unknown", n.a, n.b)
	// Its shard lost nothing.
	n.are("SUCCEEDED", n.y)
	result, err := n.app().Submit(t.Context(), "c", key(n.c+"1"), []byte(`{}`))
	Must(t, err)
	Equal(t, result.State, ledger.NeedsReview)

	Fails(t, n.decide(n.b+"1", recovery.Decision{Choice: recovery.Retry}), "confirm that it had no effect")
	Must(t, n.decide(n.b+"1", noEffect))
	Must(t, n.decide(n.a+"1", recovery.Decision{Choice: recovery.Succeeded, Note: "it is there"}))
	n.drain()
	n.are("SUCCEEDED", n.a, n.b)
	n.has("handled", n.a, n.b, n.x, n.y)
}

func TestANewEventThatRepeatsALostKeyBeforeItIsReadAgainIsInDoubt(t *testing.T) {
	n := newNodes(t)
	n.consumer.Lookup = countEffects
	lose := n.Backup(shardOne)
	n.drain(n.a)
	lose()
	n.repair(inbox.Restore{Resubmits: new(time.Duration(0))})
	_, err := n.app().Submit(t.Context(), "c", key(n.a+"1"), []byte(`{}`))
	Must(t, err)
	n.are("PENDING", n.a)
	n.Advance(time.Second)
	n.drain()
	n.are("SUCCEEDED", n.a)
	n.has("handled", n.a)
}

// overtake has revision 1 of request a fail, revision 2 correct it, and three more fail. It then loses all of that but the effect.
// The handler succeeds with any revision from then on. Each record is read in a transaction of its own.
func (n *nodes) overtake() {
	n.t.Helper()
	fails := true
	n.consumer.BatchSize = 1
	n.handler = func(ctx context.Context, tx pgx.Tx, w inbox.Work) (string, error) {
		if fails && w.Key.Revision != 2 {
			return "", retry.Persistent(io.ErrUnexpectedEOF)
		}
		return writeRevision(ctx, tx, w)
	}
	lose := n.Backup(shardOne)
	for revision := 1; revision <= 5; revision++ {
		n.broker.ProduceValues(n.consumer.Topics[0], 0, fmt.Sprintf(`{"request_id":%q,"revision":%d,"operation":"op"}`, n.a, revision))
	}
	n.drain()
	n.wrote("2")
	lose()
	fails = false
	n.repair(inbox.Restore{})
}

func (n *nodes) wrote(revisions ...string) {
	n.t.Helper()
	Equal(n.t, n.Strings(`SELECT what FROM effects ORDER BY id`), revisions)
}

func countRevision(ctx context.Context, tx pgx.Tx, w inbox.Work, _ string) (n int, err error) {
	err = tx.QueryRow(ctx, `SELECT count(*) FROM effects WHERE what = $1`, fmt.Sprint(w.Key.Revision)).Scan(&n)
	return n, err
}

func TestWorkThatAShardLostDoesNotLandOnAHigherRevision(t *testing.T) {
	n := newNodes(t)
	n.consumer.Lookup = countRevision
	n.overtake()
	n.drain()
	n.wrote("2", "3", "4", "5")
	n.is(n.a+"1", "SKIPPED")
	n.is(n.a+"2", "SUCCEEDED")
}

func TestLostWorkThatFollowedARejectedRevisionIsNotTakenForStale(t *testing.T) {
	n := newNodes(t)
	n.consumer.Lookup = countRevision
	fails := true
	n.handler = func(ctx context.Context, tx pgx.Tx, w inbox.Work) (string, error) {
		switch {
		case w.Key.Revision == 3:
			return "", retry.Reject("no")
		case w.Key.Revision == 1 && fails:
			return "", retry.Persistent(io.ErrUnexpectedEOF)
		}
		return writeRevision(ctx, tx, w)
	}
	lose := n.Backup(shardOne)
	for _, revision := range []int{1, 3, 2} {
		n.broker.ProduceValues(n.consumer.Topics[0], 0, fmt.Sprintf(`{"request_id":%q,"revision":%d,"operation":"op"}`, n.a, revision))
		n.drain()
	}
	n.wrote("2")
	lose()
	fails = false
	n.repair(inbox.Restore{})
	n.drain()
	n.wrote("2")
	n.is(n.a+"1", "SKIPPED")
	n.is(n.a+"2", "SUCCEEDED")
}

func TestLostWorkThatIsFoundIsMendedBeforeItsHigherRevisions(t *testing.T) {
	for name, lookup := range map[string]inbox.Lookup{"by the lookup": countRevision, "by a person": nil} {
		t.Run(name, func(t *testing.T) {
			n := newNodes(t)
			n.consumer.Lookup = lookup
			n.handler = writeRevision
			lose := n.Backup(shardOne)
			n.submitRevisions("1", "2", "3", "4")
			lose()
			// The records come back in another order, as they may from several partitions.
			again := []string{"3", "1", "4", "2"}
			n.readAgain(inbox.Restore{Resubmits: new(time.Duration(0))}, again...)
			for _, revision := range again {
				if n.drain(); lookup == nil {
					Must(t, n.decide(n.a+revision, recovery.Decision{Choice: recovery.Succeeded, Note: "it is there"}))
				}
			}
			n.wrote("1", "2", "3", "4")

			n.rebuildWrites("1", "2", "3", "4")
			_, err := redo(t.Context(), n.app().Operator("ops"), recovery.Redoing{Keys: []event.Key{key(n.a + "2")}}, recovery.Mending{WithLater: true})
			Must(t, err)
			n.drain()
			n.wrote("1", "2", "3", "4", "2", "3", "4")
		})
	}
}

// submitRevisions submits these revisions of request a.
func (n *nodes) submitRevisions(revisions ...string) {
	n.t.Helper()
	for _, revision := range revisions {
		_, err := n.app().Submit(n.t.Context(), "c", key(n.a+revision), []byte(`{}`))
		Must(n.t, err)
	}
}

// readAgain repairs a loss, and has these revisions of request a come from the topic.
func (n *nodes) readAgain(r inbox.Restore, revisions ...string) {
	n.t.Helper()
	for _, revision := range revisions {
		n.broker.ProduceValues(n.consumer.Topics[0], 0, fmt.Sprintf(`{"request_id":%q,"revision":%s,"operation":"op"}`, n.a, revision))
	}
	n.repair(r)
	n.drain()
}

func (n *nodes) rebuildWrites(revisions ...string) {
	n.t.Helper()
	_, err := n.app().Operator("ops").Rebuild(n.t.Context(), "c", recovery.Rebuilding{Note: "afresh", Reset: "DELETE FROM effects"})
	Must(n.t, err)
	n.wrote(revisions...)
}

func writeRevision(ctx context.Context, tx pgx.Tx, w inbox.Work) (string, error) {
	return writeEffect(ctx, tx, w.Key.RequestID, fmt.Sprint(w.Key.Revision))
}

func TestLostWorkThatIsFoundLeavesEarlierWorkInItsOrder(t *testing.T) {
	n := newNodes(t)
	n.consumer.Lookup, n.handler = countRevision, writeRevision
	_, err := n.app().Submit(t.Context(), "c", key(n.x+"9"), []byte(`{}`))
	Must(t, err)
	n.submitRevisions("1")
	lose := n.Backup(shardOne)
	n.submitRevisions("2", "3", "4", "5")
	lose()
	n.readAgain(inbox.Restore{}, "5", "3", "2", "4")
	n.rebuildWrites("9", "1", "2", "3", "4", "5")
}

func TestLostWorkThatWasAppliedLateKeepsItsTurn(t *testing.T) {
	for name, lookup := range map[string]inbox.Lookup{"by the lookup": countRevision, "by a person": nil} {
		t.Run(name, func(t *testing.T) {
			n := newNodes(t)
			n.consumer.Lookup, n.consumer.LateRevisions, n.handler = lookup, inbox.ApplyLate, writeRevision
			lose := n.Backup(shardOne)
			n.submitRevisions("2", "1")
			lose()
			n.readAgain(inbox.Restore{}, "2", "1")
			for _, revision := range []string{"2", "1"} {
				if n.drain(); lookup == nil {
					Must(t, n.decide(n.a+revision, recovery.Decision{Choice: recovery.Succeeded, Note: "it is there"}))
				}
			}
			n.rebuildWrites("2", "1")
		})
	}
}

func TestLostWorkThatComesBackAfterAHigherRevisionWasFoundIsLookedUp(t *testing.T) {
	n := newNodes(t)
	n.consumer.Lookup, n.handler = countRevision, writeRevision
	lose := n.Backup(shardOne)
	n.submitRevisions("1", "3", "2")
	lose()
	n.readAgain(inbox.Restore{}, "3")
	n.submitRevisions("1", "2")
	n.drain()
	n.wrote("1", "3")
	n.rebuildWrites("1", "3")
	n.is(n.a+"2", "SKIPPED")
}

func TestADrainThatReadsNoTopicEndsAlthoughLostWorkWaitsForOne(t *testing.T) {
	n := newNodes(t)
	n.consumer.Lookup = countEffects
	lose := n.Backup(shardOne)
	n.drain(n.a)
	lose()
	n.repair(inbox.Restore{})
	for _, id := range []string{n.b, n.c} {
		_, err := n.app().Submit(t.Context(), "c", key(id+"1"), []byte(`{}`))
		Must(t, err)
	}
	// As with a large backlog, one entry is due again by the time that the others are parked.
	n.Do(`CREATE FUNCTION slowly() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(1.1); RETURN NULL; END'`)
	n.Do(`CREATE TRIGGER slowly AFTER UPDATE ON onceward_s1.entries FOR EACH ROW EXECUTE FUNCTION slowly()`)
	n.Advance(time.Second)
	n.consumer.RecoveryOnly = true
	n.drain()
	n.are("PENDING", n.b, n.c)
}

func TestAReviewOfLostWorkWarnsOfAHigherRevision(t *testing.T) {
	for name, lookup := range map[string]inbox.Lookup{
		"no lookup":                   nil,
		"a lookup that finds nothing": func(context.Context, pgx.Tx, inbox.Work, string) (int, error) { return 0, nil },
		"a lookup that fails for it": func(ctx context.Context, tx pgx.Tx, w inbox.Work, _ string) (int, error) {
			if w.Key.Revision == 2 {
				return 0, io.ErrUnexpectedEOF
			}
			return countRevision(ctx, tx, w, "")
		},
	} {
		t.Run(name, func(t *testing.T) {
			n := newNodes(t)
			n.consumer.Lookup = lookup
			n.overtake()
			n.drain()
			n.wrote("2")
			n.are("review unknown", n.a)
			Contains(t, n.report(n.a+"1").Reason, "a higher revision, up to ", "would land on top")
		})
	}
}

func TestALookupThatCannotFindLostWorkDoublesNothing(t *testing.T) {
	n := newNodes(t)
	n.consumer.Lookup = func(ctx context.Context, tx pgx.Tx, w inbox.Work, destination string) (effects int, err error) {
		if w.Key.RequestID == n.b {
			_, err = tx.Exec(ctx, `ROLLBACK`)
			return 0, err
		}
		err = tx.QueryRow(ctx, `SELECT count(*) FROM effects WHERE id::text = $1`, destination).Scan(&effects)
		return effects, err
	}
	lose := n.Backup(shardOne)
	n.drain(n.a, n.b)
	lose()
	n.repair(inbox.Restore{})
	n.drain()
	n.are("review unknown", n.a, n.b)
	n.has("handled", n.a, n.b)
}

func TestARunningConsumerStopsAtALossAndItsParkedWorkIsLookedUp(t *testing.T) {
	n := newNodes(t)
	n.consumer.Lookup = countEffects
	n.handler = func(ctx context.Context, tx pgx.Tx, w inbox.Work) (string, error) {
		if w.Attempt == 1 {
			return "", io.ErrUnexpectedEOF
		}
		return writeEffect(ctx, tx, w.Key.RequestID, "handled")
	}
	n.drain(n.a)
	lose := n.Backup(shardOne)
	running := Go(t, n.app().Run)
	n.Advance(2 * time.Hour)
	Eventually(t, "the retry", func() bool { return n.Count("effects") == 1 })
	lose()
	n.isGap(running.Wait(), 1)
	Equal(t, n.repair(inbox.Restore{}).Doubted, 1)
	n.drain()
	n.are("SUCCEEDED", n.a)
	n.has("handled", n.a)
}

func TestAnIdleConsumersPatrolCopiesItsPositionsAndNoticesALoss(t *testing.T) {
	n := newNodes(t)
	n.produce(n.a)
	running := Go(t, n.app().Run)
	Eventually(t, "the copies", func() bool { return n.Count("onceward_s3.covered WHERE next_offset = 1") == 1 })
	lose := n.Backup(shardOne)
	_, err := n.cancel(n.b)
	Must(t, err)
	lose()
	n.isGap(running.Wait(), 1)
}

func TestALostLeaseIsLookedUpAndItsFinishReviewed(t *testing.T) {
	n := newNodes(t)
	n.outside, n.consumer.RecoveryElsewhere = true, true
	n.effect.Finish = func(ctx context.Context, tx pgx.Tx, ended inbox.Ended) error {
		_, err := writeEffect(ctx, tx, ended.Key.RequestID, "finished")
		return err
	}
	n.drain(n.a, n.b)
	n.drain()
	lose := n.Backup(shardOne)
	n.consumer.RecoveryElsewhere = false
	n.drain()
	lose()
	n.Do(`DELETE FROM effects WHERE request = $1`, n.b)
	n.refuses(1)
	Equal(t, n.repair(inbox.Restore{}).Repairs[0].Ledger, 2)
	n.drain()
	n.are("review unknown", n.a, n.b)
	Fails(t, n.decide(n.a+"1", recovery.Decision{Choice: recovery.Failed, Note: "no"}), "cannot change")
	Must(t, n.decide(n.a+"1", recovery.Decision{Choice: recovery.Succeeded, Note: "it is there"}))
	Must(t, n.decide(n.b+"1", noEffect))
	n.drain()
	n.are("SUCCEEDED", n.a, n.b)
	n.has("finished", n.a, n.b)
	Equal(t, n.posts(), 2)
}

func TestARepairRenumbersAReviewWhoseIDWasGivenTwice(t *testing.T) {
	n := newNodes(t)
	n.handler = func(context.Context, pgx.Tx, inbox.Work) (string, error) {
		return "", retry.Persistent(errors.New("no"))
	}
	n.drain()
	lose := n.Backup(mainSchema)
	n.drain(n.a)
	lose()
	// Another consumer has lost nothing, and goes on before the repair.
	app := n.app()
	app.Consume(onceward.Consumer{Name: "other"}, n.handler)
	_, err := app.Submit(t.Context(), "other", key(n.x+"1"), []byte(`{}`))
	Must(t, err)
	const reviews = `SELECT id || ' ' || consumer FROM onceward.reviews WHERE kind = 'failed' ORDER BY consumer`
	Equal(t, n.Strings(reviews), []string{"1 c", "1 other"})

	n.repair(inbox.Restore{})
	ids := n.Strings(`SELECT id::text FROM onceward.reviews`)
	Equal(t, len(slices.Compact(slices.Sorted(slices.Values(ids)))), len(ids))
	Equal(t, n.Strings(reviews)[0], "1 c")
	review, err := app.Ledger().Review(t.Context(), int64(n.Int(`SELECT id FROM onceward.reviews WHERE consumer = 'other'`)))
	Must(t, err)
	Equal(t, review.Consumer, "other")
}

func TestWhenTheMainSchemaLosesCommitsEveryShardIsInDoubtAndNoIDIsDrawnTwice(t *testing.T) {
	n := newNodes(t)
	n.drain()
	// Shard 2 loses the very same commits, and so agrees with the main schema.
	loseMain, loseTwo := n.Backup(mainSchema), n.Backup("onceward_s2")
	n.broker.ProduceValues(n.consumer.Topics[0], 0, slices.Repeat([]string{`not an event`}, 20)...)
	n.drain(n.a, n.x)
	_, err := n.cancel(n.b)
	Must(t, err)
	loseMain()
	loseTwo()
	n.refuses(0)
	Equal(t, n.repair(inbox.Restore{LostAt: time.Now()}).Parted, []int{0, 1, 3})
	Equal(t, n.Count(`onceward.deliveries WHERE id > (SELECT last_value FROM onceward.delivery_ids)`), 0)
	Equal(t, n.Count(`onceward.reviews WHERE id > (SELECT last_value FROM onceward.review_ids)`), 0)
	n.Advance(48 * time.Hour)
	n.drain()
	n.are("SUCCEEDED", n.a)
	n.are("review unknown", n.x)
	_, err = n.app().Submit(t.Context(), "c", key(n.b+"1"), []byte(`{}`))
	Must(t, err)
	n.are("CANCELLED", n.b)
	n.has("handled", n.a, n.x)
	for _, table := range []string{"onceward.reviews", "onceward.deliveries"} {
		Equal(t, n.Int("SELECT count(DISTINCT id) FROM "+table), n.Count(table))
	}
}

func TestWhenAllNodesGoBackToOnePointTransactionalWorkSimplyRunsAgain(t *testing.T) {
	n := newNodes(t)
	n.drain()
	all := []func(){n.Backup(mainSchema), n.Backup("public")}
	for _, shard := range n.Shards() {
		all = append(all, n.Backup(shard.Schema().Name()))
	}
	n.drain(n.a)
	for _, lose := range all {
		lose()
	}
	Equal(t, n.repair(inbox.Restore{}).Parted, nil)
	n.drain()
	n.are("SUCCEEDED", n.a)
	n.has("handled", n.a)
}

func TestASynchronousRequestThatAShardMayHaveLostIsRefused(t *testing.T) {
	n := newNodes(t)
	app, keys := onceward.New(n.Pool, nil, onceward.Config{}), map[int][]string{}
	for i := 0; len(keys[1]) < 3 || len(keys[2]) < 1; i++ {
		k, err := onceward.Request{Key: fmt.Sprint(i)}.LedgerKey()
		Must(t, err)
		shard := n.Shards().Of(k.RequestID).Number
		keys[shard] = append(keys[shard], fmt.Sprint(i))
	}
	ask := func(key string) error {
		_, err := app.Once(t.Context(), onceward.Request{Consumer: "c", Key: key}, func(ctx context.Context, tx pgx.Tx) ([]byte, error) {
			id, err := writeEffect(ctx, tx, key, "handled")
			return []byte(id), err
		})
		return err
	}
	kept, lost, fresh, other := keys[1][0], keys[1][1], keys[1][2], keys[2][0]
	Must(t, ask(kept))
	lose := n.Backup(shardOne)
	Must(t, ask(lost))
	lose()
	n.isGap(ask(lost), 1)
	_, err := app.Restored(t.Context(), "c", inbox.Restore{By: "ops", Requests: true})
	Must(t, err)
	Equal(t, errors.Is(ask(lost), onceward.ErrInDoubt), true)
	Must(t, ask(kept))
	Must(t, ask(other))
	_, err = app.Restored(t.Context(), "c", inbox.Restore{By: "ops", Requests: true, Resubmits: new(time.Duration(0))})
	Must(t, err)
	Must(t, ask(fresh))
	n.has("handled", kept, lost, fresh, other)
}

func TestARedoThatAShardLostIsNotSimplyRunAgain(t *testing.T) {
	n := newNodes(t)
	n.consumer.Lookup = countEffects
	redo := func(request string) {
		for mended, err := range n.app().Operator("ops").Redo(t.Context(), "c", recovery.Redoing{Keys: []onceward.Key{key(request + "1")}}, recovery.Mending{Note: "it is gone"}) {
			Must(t, errors.Join(err, mended.Refusal))
		}
		n.drain()
	}
	n.drain(n.a, n.b)
	n.Do(`DELETE FROM effects`)
	lose := n.Backup(shardOne)
	redo(n.a)
	lose()
	n.repair(inbox.Restore{})
	n.drain()
	redo(n.a)
	redo(n.b)
	n.are("review unknown", n.a)
	n.has("handled", n.a, n.b)
}
