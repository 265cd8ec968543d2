package inbox_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// reconnect gives the rig's inbox one connection, which is never pinged.
func (r *rig) reconnect(address string, mode pgx.QueryExecMode) {
	r.t.Helper()
	config, err := pgxpool.ParseConfig(address)
	Must(r.t, err)
	config.MaxConns, config.ShouldPing = 1, func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	config.ConnConfig.DefaultQueryExecMode = mode
	pool, err := pgxpool.NewWithConfig(r.t.Context(), config)
	Must(r.t, err)
	r.t.Cleanup(pool.Close)
	r.inbox = r.open(pool, r.consumer)
}

func TestABatchOfOneTakesThreeRoundTrips(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	proxy := r.Proxy()
	r.reconnect(proxy.URL, r.Config().ConnConfig.DefaultQueryExecMode)
	trips := func(spec, want string) int64 {
		before := proxy.Writes.Load()
		Equal(t, r.deliver(spec), lines(want))
		return proxy.Writes.Load() - before
	}
	// A connection prepares each statement once.
	a, b := r.RequestIn(0, 0), r.RequestIn(0, 1)
	r.deliver(a + "|1")
	r.deliver(a + "|2")
	r.deliver(a + "|3")
	Equal(t, trips(b+"|1", newDone), 3)
	Equal(t, trips(b+"|2", revisionDone), 4)
	Equal(t, trips(b+"|2", duplicate), 2)
}

func TestFewRowsAndManyAreStoredAlikeInEveryMode(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c *inbox.Consumer) { c.KeepFields = []string{"do"} })
	full := rec(`A|1 "do":"fail"`)
	full.Topic, full.Key, full.Position = `t"{\`, []byte{}, &event.Position{Partition: 3, Offset: 7}
	full.Time, full.Headers = time.Unix(1e9, 1000), event.Headers{{Name: "null"}, {Name: "NULL", Value: []byte{0, '\\'}}}
	records := []event.Record{full, rec("NULL|2"), withHeaders("empty", []byte{}), withHeaders("null", nil), {Value: []byte("invalid")}}
	stored := func(name string, mode pgx.QueryExecMode, more int) []string {
		r.consumer.Name = name
		r.reconnect(r.URL, mode)
		batch := records
		for i := range more {
			batch = append(batch, withHeaders(fmt.Sprint("more-", i, strings.Repeat("x", 400)), nil))
		}
		r.send(batch...)
		return r.Strings(`
			SELECT (to_jsonb(e) - '{consumer,delivery_id,turn,created_at,updated_at,due_at,implied}'::text[])::text || (due_at IS NULL)
			FROM onceward.entries e WHERE consumer = $1 AND request_id NOT LIKE 'more-%'
			UNION ALL SELECT (to_jsonb(d) - '{consumer,id,received_at}'::text[])::text
			FROM onceward.deliveries d WHERE consumer = $1 AND coalesce(request_id, '') NOT LIKE 'more-%' ORDER BY 1`, name)
	}
	copied := stored("copied", pgx.QueryExecModeCacheDescribe, 120)
	Equal(t, len(copied), 9)
	for i, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheDescribe, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol} {
		Equal(t, stored(fmt.Sprint("inserted", i), mode, 0), copied)
	}
}

func TestATransactionThatAHandlerKeepsIsClosed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var kept []pgx.Tx
	r.hook = func(ctx context.Context, tx pgx.Tx, _ inbox.Work) error {
		nested, err := tx.Begin(ctx)
		kept = append(kept, tx, nested)
		return err
	}
	Equal(t, r.deliver("A|1"), lines(newDone))
	for _, tx := range kept {
		_, err := tx.Exec(t.Context(), "DELETE FROM effects")
		Equal(t, errors.Is(err, pgx.ErrTxClosed), true)
	}
}

func TestAnEntryThatVanishesStopsTheCommitThatWasSentWithItsUpdate(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.deliver(`A|1 "do":"flake"`)
	r.hook = func(context.Context, pgx.Tx, inbox.Work) error {
		r.Do("DELETE FROM onceward.entries")
		return nil
	}
	r.Do("UPDATE onceward.entries SET due_at = now()")
	_, err := r.inbox.Drain(t.Context(), nil)
	Fails(t, err, "did not hold its request")
	Equal(t, r.effects(), nil)
}

const deferOnEffects = `
	CREATE FUNCTION deferred() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN %s; RETURN NULL; END $$;
	CREATE CONSTRAINT TRIGGER deferred AFTER INSERT ON effects INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION deferred()`

func TestADeferredTriggerThatOutlastsTheTimeoutIsItsEventsFailure(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c *inbox.Consumer) { c.Retry.Timeout, c.Retry.Attempts = 700*time.Millisecond, 2 })
	r.Do(fmt.Sprintf(deferOnEffects, "PERFORM pg_sleep(600) WHERE NEW.key = 'X|1'"))
	Equal(t, r.deliver("A|1", "X|1", "B|1"), lines(newDone, newParked, newDone))
	Contains(t, r.entry("X", 1).Reason, "a deferred trigger or constraint passed the deadline of 700ms")
	r.makeDue()
	Equal(t, r.entries(), lines("A|1 RECORDED SUCCEEDED 1", "B|1 RECORDED SUCCEEDED 1", "X|1 NEEDS_REVIEW 2"))
	Equal(t, r.effects(), lines("A|1", "B|1"))
}

func TestADeferredTriggerMayRelyOnADeferredConstraint(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Do("CREATE TABLE parents (id int PRIMARY KEY); CREATE TABLE children (parent int REFERENCES parents INITIALLY DEFERRED);" +
		fmt.Sprintf(deferOnEffects, "INSERT INTO children VALUES (NEW.n); INSERT INTO parents VALUES (NEW.n)"))
	Equal(t, r.deliver("A|1", "B|1"), lines(newDone, newDone))
	Equal(t, r.Count("children"), 2)
	Equal(t, r.calls, map[string]int{"A|1": 1, "B|1": 1})
}

func TestAPositionThatWentBackStopsTheCommitThatWasSentWithIt(t *testing.T) {
	t.Parallel()
	var r *rig
	r, log, running := followLog(t, func(_ context.Context, _ pgx.Tx, work inbox.Work) error {
		if work.Key.RequestID == "C" {
			r.Do("UPDATE onceward.positions SET next_offset = 1")
		}
		return nil
	})
	Fails(t, log.send(t, "C", 2), "lost commits")
	Fails(t, running.Wait(), "lost commits")
	Equal(t, r.effects(), lines("A|1", "B|1"))
}
