package onceward_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/retry"
)

func TestOnceRunsARequestOnceHoweverManyCopiesRace(t *testing.T) {
	t.Parallel()
	db := Database(t, "CREATE TABLE orders (id serial)")
	app := onceward.New(db.Pool, nil, onceward.Config{})
	var copies errgroup.Group
	for i := range 64 {
		copies.Go(func() error {
			request := onceward.Request{Consumer: "api", Key: fmt.Sprint(i % 4)}
			for {
				reply, err := app.Once(t.Context(), request, func(ctx context.Context, tx pgx.Tx) ([]byte, error) {
					_, err := tx.Exec(ctx, "INSERT INTO orders DEFAULT VALUES")
					return []byte(request.Key), err
				})
				if !errors.Is(err, onceward.ErrInProgress) {
					Equal(t, string(reply.Body), request.Key)
					return err
				}
			}
		})
	}
	Must(t, copies.Wait())
	Equal(t, db.Count("orders"), 4)
}

func TestOnceStoresARejectionWithoutItsWritesAndNoOtherFailure(t *testing.T) {
	t.Parallel()
	db := Database(t, "CREATE TABLE orders (id serial)")
	app := onceward.New(db.Pool, nil, onceward.Config{})
	request := onceward.Request{Consumer: "api", Key: "k", Timeout: 50 * time.Millisecond}
	once := func(reply []byte, end func(context.Context) error) (onceward.Reply, error) {
		return app.Once(t.Context(), request, func(ctx context.Context, tx pgx.Tx) ([]byte, error) {
			_, err := tx.Exec(ctx, "INSERT INTO orders DEFAULT VALUES")
			return reply, cmp.Or(err, end(ctx))
		})
	}
	succeed := func(context.Context) error { return nil }
	_, err := once(nil, func(ctx context.Context) error { <-ctx.Done(); return nil })
	Fails(t, err, "passed its deadline of 50ms")
	request.Timeout = 0
	_, err = once(make([]byte, inbox.MaxPayloadBytes+1), succeed)
	Fails(t, err, "past the limit")

	first, err := once([]byte("no"), func(context.Context) error { return retry.Reject("sold out") })
	Must(t, err)
	again, err := once([]byte("yes"), succeed)
	Must(t, err)
	Equal(t, []onceward.Reply{first, again}, []onceward.Reply{{Body: []byte("no"), Rejection: "sold out"}, {Body: []byte("no"), Rejection: "sold out", Repeated: true}})
	Equal(t, db.Count("orders"), 0)

	onceward.Handle(app, onceward.Consumer{Name: "api"}, func(context.Context, pgx.Tx, struct{}) error { return nil })
	_, err = once(nil, succeed)
	Fails(t, err, "requests need another name")
}
