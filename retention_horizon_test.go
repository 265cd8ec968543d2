package onceward_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/relay"
)

// The relay stamps each copy anew, so only the ce_time can ever show that one is old.
func TestAKeyIsKeptUntilTheHorizonPassesAnEventTimeThatIsAhead(t *testing.T) {
	t.Parallel()
	a := forgetting(t)
	ahead := event.Header{Name: event.HeaderTime, Value: []byte(a.now().Add(20 * oneDay).Format(time.RFC3339))}
	send := func(request string, want ledger.Disposition) {
		r := a.record(request, 1, `{}`)
		r.Headers = append(r.Headers, ahead)
		a.deliver(r, want)
	}
	send("A", ledger.New)
	send("B", ledger.New)
	a.pass(31)
	send("A", ledger.DuplicateSkipped)
	a.pass(20)
	send("B", ledger.Invalid)
}

func TestAnAppRefusesToForgetKeysSoonerThanItsRelayDropsEvents(t *testing.T) {
	t.Parallel()
	db := Database(t)
	validate := func(keepPublished time.Duration, topics ...string) error {
		app := onceward.New(db.Pool, nil, onceward.Config{Relay: relay.Config{KeepPublished: keepPublished}})
		app.Consume(onceward.Consumer{Name: "c", Topics: topics, Operation: "op", Retention: onceward.Retention{Keys: 30 * oneDay}},
			inbox.HandlerFunc(func(context.Context, pgx.Tx, inbox.Work) (string, error) { return "", nil }))
		return app.Validate()
	}
	err := validate(31*oneDay, "t")
	Fails(t, err, "consumer c: retention.keys is refused: the published log keeps events for 31d")
	Equal(t, errors.Is(err, inbox.ErrShortHorizon), true)
	Must(t, validate(30*oneDay, "t"))
	Must(t, validate(31*oneDay))
}

func TestTheTimeUpToWhichRetentionIsAppliedStandsStillWhileNoPassEnds(t *testing.T) {
	t.Parallel()
	a := forgetting(t)
	daysBehind := func() int {
		return int(a.now().Sub(time.Unix(int64(a.metric("onceward_retention_applied_timestamp_seconds", "")), 0)) / oneDay)
	}
	Equal(t, daysBehind(), 0)
	// A process that hangs in a step keeps the others out, and none of them has failed.
	other := a.Tx()
	must(other.Exec(t.Context(), a.Everywhere("SELECT FROM onceward.retention FOR UPDATE")))
	a.pass(3)
	Equal(t, a.metric("onceward_retention_up", ""), 1)
	Equal(t, daysBehind(), 3)
	a.start(a.Pool)
	a.pass(0)
	Equal(t, a.metric("onceward_retention_applied_timestamp_seconds", ""), 0)
	Must(t, other.Rollback(t.Context()))
	a.pass(0)
	Equal(t, daysBehind(), 0)
}
