// Shop takes orders over HTTP, reserves their stock, and charges them at a provider that may
// decline, lose its reply or answer later. Each order ends paid or cancelled, with an event.
//
// Read events.go, http.go and shop.go for the shop, and payments.go for its calls to the provider.
// This file plays some customers against it, on a private PostgreSQL and broker.
//
//	go run ./examples/shop
package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/examples/internal/play"
	"github.com/onceward/onceward/internal/rig/stack"
	"github.com/onceward/onceward/transport/kafka"
)

func main() { play.Main(run) }

func run(ctx context.Context, pool *pgxpool.Pool, out io.Writer) error {
	if _, err := pool.Exec(ctx, schema+"; INSERT INTO stock VALUES ('lamp', 4200, 10), ('vase', 900, 0)"); err != nil {
		return err
	}
	broker, err := stack.StartBroker()
	if err != nil {
		return err
	}
	defer broker.Close()
	transport := kafka.New(kafka.Config{Brokers: broker.ListenAddrs()})
	defer transport.Close()

	accepted, results := make(chan string, 1), make(chan string, 1)
	bank := newProvider(func(order string) { accepted <- order })
	server := httptest.NewServer(bank)
	defer server.Close()

	app := onceward.New(pool, transport, onceward.Config{Logger: slog.New(slog.DiscardHandler)})
	routes, err := open(app, pool, server.URL).routes()
	if err != nil {
		return err
	}
	// A real shop would write to the customer from here.
	tell := func(result string) func(context.Context, pgx.Tx, Order) error {
		return func(_ context.Context, _ pgx.Tx, o Order) error {
			results <- result + o.Reason
			return nil
		}
	}
	app.Route(onceward.Consumer{Name: "results"}, OrderPaid.Handle(tell("OrderPaid")), OrderCancelled.Handle(tell("OrderCancelled: ")))

	ctx, stop := context.WithCancel(ctx)
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error { return app.Run(ctx) })
	both.Go(func() error {
		defer stop()
		return buy(ctx, client{routes, "customer-1"}, bank, accepted, results, out)
	})
	return both.Wait()
}

// buy places one order after another, and prints the event that each ends with.
func buy(ctx context.Context, c client, bank *provider, accepted, results <-chan string, out io.Writer) error {
	for i, order := range []struct {
		story, sku, card string
		cancel           bool
	}{
		{"A good card", "lamp", "good", false},
		{"Nothing in stock", "vase", "good", false},
		{"A declined card", "lamp", "declined", false},
		{"A lost reply", "lamp", "silent", false},
		{"A late answer", "lamp", "slow", false},
		{"A cancel while it is pending", "lamp", "slow", true},
	} {
		// Each order is sent twice, as by a client that has timed out.
		for range 2 {
			c.order(ctx, fmt.Sprint(i), order.sku, order.card)
		}
		for ended := false; !ended; {
			select {
			case id := <-accepted:
				if order.cancel {
					c.post(ctx, "/orders/"+id+"/cancel", "", "")
				}
				c.post(ctx, "/callbacks", "", bank.settle(id))
			case result := <-results:
				_, _ = fmt.Fprintf(out, "%-30s%s\n", order.story, result)
				ended = true
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	_, err := fmt.Fprintf(out, "The provider keeps the money of %d orders.\n", len(bank.taken()))
	return err
}

// client is a customer, or the provider with its callbacks.
type client struct {
	shop http.Handler
	name string
}

// order returns the id of the order.
func (c client) order(ctx context.Context, key, sku, card string) string {
	return c.post(ctx, "/orders", key, fmt.Sprintf(`{"sku": %q, "card": %q}`, sku, card))
}

func (c client) post(ctx context.Context, path, key, body string) string {
	request, reply := httptest.NewRequestWithContext(ctx, http.MethodPost, path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header = http.Header{"Customer": {c.name}, "Idempotency-Key": {key}}
	c.shop.ServeHTTP(reply, request)
	return reply.Body.String()
}
