package inbox_test

import (
	"context"
	"errors"
	"hash/fnv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// markCall stores the mark of another process's call.
func (r *rig) markCall(id int, key string) {
	hash := fnv.New64a()
	hash.Write([]byte(key + "|op"))
	r.Do("INSERT INTO onceward.marks (consumer, id, of_call, keys) VALUES ('c', $1, true, ARRAY[$2::bigint])", id, int64(hash.Sum64()))
}

// It is not parallel, since a suspect keeps all other tests' handlers waiting.
func TestACallThatAnotherReplicaIsStillMakingIsNoDeath(t *testing.T) {
	r := newRig(t, withTopic)
	// A kill has hit one call, and a replica that has lost the partition is in the next.
	r.markCall(1, "A|1")
	r.markCall(2, "A|1")
	replica := r.Tx()
	_, err := replica.Exec(t.Context(), r.For("A", "INSERT INTO onceward.heads (consumer, request_id) VALUES ('c', 'A')"))
	Must(t, err)
	log, running := r.follow()
	log.offer("A", 0)
	r.AwaitBlocked(1)
	r.Do("DELETE FROM onceward.marks WHERE of_call")
	Must(t, replica.Rollback(t.Context()))
	Must(t, errors.Join(Receive(t, log.answers), running.Stop()))
	Equal(t, r.entries(), lines("A|1 RECORDED SUCCEEDED 1"))
}

// It is not parallel, for the same reason.
func TestASuspectRunsAloneAndOnlyOnceTheConvictionBeforeItHasCommitted(t *testing.T) {
	r := newRig(t, withTopic)
	r.markCall(1, "guilty|1")
	r.markCall(2, "guilty|1")
	r.markCall(3, "suspect|1")
	var reviews int
	r.hook = func(ctx context.Context, _ pgx.Tx, w inbox.Work) error {
		if w.Key.RequestID == "suspect" {
			reviews = r.Count("onceward.reviews")
			ctx, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
			defer cancel()
			_, _ = r.inbox.Deliver(ctx, rec("bystander|1"))
		}
		return nil
	}
	log, running := r.follow()
	log.sendAll(t, 0, "guilty|1", "suspect|1")
	Must(t, running.Stop())
	Equal(t, reviews, 1)
	Equal(t, r.calls, map[string]int{"suspect|1": 1})
	Equal(t, r.Count("onceward.marks"), 0)
}

func TestAMarkThatALivingProcessCouldNotRemoveIsNoDeath(t *testing.T) {
	t.Parallel()
	r := newRig(t, withTopic)
	// This stands for a database that goes down during each call.
	r.Do("CREATE RULE stays AS ON DELETE TO onceward.marks DO INSTEAD NOTHING")
	r.hook = func(_ context.Context, _ pgx.Tx, w inbox.Work) error {
		if w.Key.RequestID == "A" && r.calls["A|1"] <= 3 {
			return &pgconn.PgError{Severity: "ERROR", Code: "40P01"}
		}
		return nil
	}
	log, running := r.follow()
	log.sendAll(t, 0, "A|1", "B|1")
	Must(t, running.Stop())
	Equal(t, r.entries(), lines("A|1 RECORDED SUCCEEDED 1", "B|1 RECORDED SUCCEEDED 1"))
}

func TestTheFirstBatchIsStillMarkedWhenItComesAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, withTopic, func(c *inbox.Consumer) { c.BatchSize = 1 })
	r.Do(`CREATE SEQUENCE tries;
		CREATE FUNCTION outage() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN IF nextval('public.tries') = 1 THEN RAISE disk_full; END IF; RETURN NULL; END $$;
		CREATE TRIGGER outage AFTER INSERT ON onceward.deliveries EXECUTE FUNCTION outage()`)
	var marked []int
	r.hook = func(context.Context, pgx.Tx, inbox.Work) error {
		marked = append(marked, r.Count("onceward.marks"))
		return nil
	}
	log, running := r.follow()
	log.sendAll(t, 0, "A|1", "B|1")
	Must(t, running.Stop())
	Equal(t, marked, []int{1, 1, 0})
}
