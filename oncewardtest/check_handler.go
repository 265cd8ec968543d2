package oncewardtest

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/rig/testdb"
	"github.com/onceward/onceward/ledger"
)

// HandlerCheck describes a transactional handler to [DB.CheckHandler]. Every field is required.
type HandlerCheck struct {
	// App is on the database's pool, and is not running. Consumer names one of its consumers.
	App      *onceward.App
	Consumer string
	// Event returns an event that the handler accepts, for a request that is new with each trial.
	Event func(requestID string) event.Event
	// Count returns how many times the request has taken effect, wherever the handler acts. If it
	// has several effects, return the highest of their counts.
	Count func(ctx context.Context, requestID string) (int, error)
}

// copies is how many of a thing come at once.
const copies = 8

// The trigger ends the session as it commits an entry, which is all that the server sees of a
// crash. No rollback takes a sequence back, so it strikes once.
const (
	armCrash = `
		CREATE SCHEMA oncewardtest;
		CREATE SEQUENCE oncewardtest.commits;
		CREATE FUNCTION oncewardtest.crash() RETURNS trigger LANGUAGE plpgsql AS $$
		BEGIN
			IF nextval('oncewardtest.commits') = 1 THEN
				PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(10);
			END IF;
			RETURN NULL;
		END $$`
	armShard = `;
		CREATE CONSTRAINT TRIGGER crash AFTER INSERT ON onceward.entries INITIALLY DEFERRED
			FOR EACH ROW EXECUTE FUNCTION oncewardtest.crash()`
	disarmCrash = `DROP SCHEMA oncewardtest CASCADE`
)

// CheckHandler runs a handler through repeats and a crash. Its error is nil only if each request
// took effect once, and nothing outlived a transaction that did not commit. Nothing else may be
// delivered to the database meanwhile.
func (db *DB) CheckHandler(ctx context.Context, check HandlerCheck) (report Report, err error) {
	if check.App == nil || check.Event == nil || check.Count == nil {
		return nil, errors.New("a handler's check needs App, Consumer, Event and Count")
	}
	for _, script := range []struct {
		name string
		play func(*handlerTrial, context.Context) error
	}{
		{noFault, (*handlerTrial).plain},
		{"the acknowledgement is lost, and the event comes again", (*handlerTrial).repeat},
		{"copies of the event come at once", (*handlerTrial).race},
		{"a crash comes before the commit", (*handlerTrial).crash},
	} {
		t := &handlerTrial{HandlerCheck: check, db: db, id: testdb.Name("check"), Trial: Trial{Name: script.name}}
		t.record = recordOf(check.Event(t.id))
		if err = script.play(t, ctx); err == nil {
			err = t.judge(ctx)
		}
		if err != nil {
			return report, errors.Join(report.verdict(), fmt.Errorf("when %s: %w", script.name, err))
		}
		report = append(report, t.Trial)
	}
	return report, report.verdict()
}

type handlerTrial struct {
	HandlerCheck
	Trial
	db     *DB
	id     string
	record event.Record
	reason string
}

func (t *handlerTrial) deliver(ctx context.Context) (inbox.Result, error) {
	result, err := t.App.Deliver(ctx, t.Consumer, t.record)
	if err == nil {
		err = notTaken(result)
	}
	return result, err
}

func (t *handlerTrial) plain(ctx context.Context) error {
	result, err := t.deliver(ctx)
	t.State, t.Outcome, t.reason = result.State, result.Outcome, result.Reason
	return err
}

func (t *handlerTrial) repeat(ctx context.Context) error {
	if _, err := t.deliver(ctx); err != nil {
		return err
	}
	return t.plain(ctx)
}

func (t *handlerTrial) race(ctx context.Context) error {
	var all errgroup.Group
	// A handler that strays to the pool must find a connection there, for the crash to expose it.
	all.SetLimit(max(int(t.db.Pool.Config().MaxConns)-1, 1))
	for range copies {
		all.Go(func() error {
			_, err := t.deliver(ctx)
			return err
		})
	}
	if err := all.Wait(); err != nil {
		return err
	}
	return t.plain(ctx)
}

func (t *handlerTrial) crash(ctx context.Context) error {
	shards, err := pg.Schema("").Shards(ctx, t.db.Pool)
	if err != nil {
		return err
	}
	triggers := pg.Column(shards, func(s *pg.Shard) string { return s.SQL(armShard) })
	if _, err := t.db.Pool.Exec(ctx, armCrash+strings.Join(triggers, "")); err != nil {
		return err
	}
	_, crashed := t.deliver(ctx)
	if _, err := t.db.Pool.Exec(context.WithoutCancel(ctx), disarmCrash); err != nil {
		return err
	}
	if crashed == nil {
		return errors.New("the crash missed the app, which must be on this database and the default schema")
	}
	n, err := t.Count(ctx, t.id)
	if err != nil {
		return fmt.Errorf("counting: %w", err)
	}
	if n != 0 {
		t.Problem = "the effect outlived the rollback, so the handler acts outside its transaction"
	}
	return t.plain(ctx)
}

func (t *handlerTrial) judge(ctx context.Context) error {
	n, err := t.Count(ctx, t.id)
	switch problem := miscount(n, t.Outcome); {
	case err != nil:
		return fmt.Errorf("counting: %w", err)
	case t.Name == noFault && t.Outcome != ledger.Succeeded:
		return fmt.Errorf("the handler must accept the event, but its entry is %s: %s", t.State, t.reason)
	case t.Name == noFault && n == 0:
		return errUnseen
	case t.Problem != "":
	case problem != "":
		t.Problem = "the handler " + problem
	case t.Outcome != ledger.Succeeded:
		t.Problem = "the handler did not finish work that it accepts otherwise: " + t.reason
	}
	return nil
}
