package onceward_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/oncewardtest"
	"github.com/onceward/onceward/recovery"
)

type price struct {
	SKU      string `json:"sku"`
	Revision int64  `json:"rev"`
	Cents    int64  `json:"cents"`
}

var priceSet = onceward.EventType[price]{
	Topic: "prices", Operation: "set", Version: 2,
	RequestID: func(p price) string { return p.SKU }, Revision: func(p price) int64 { return p.Revision },
	Upcast: func(_ int, payload []byte) (price, error) {
		var old struct {
			price
			Euros int64 `json:"euros"`
		}
		err := json.Unmarshal(payload, &old)
		old.Cents = old.Euros * 100
		return old.price, err
	},
}

var skuDropped = onceward.EventType[string]{Topic: "catalogue", Operation: "drop", RequestID: func(sku string) string { return sku }}

func TestProducerAndConsumerShareADeclaration(t *testing.T) {
	t.Parallel()
	flow := oncewardtest.NewFlow(t)
	log, _ := Log(t)
	app := onceward.New(flow.Pool, flow.Transport, onceward.Config{Logger: log})
	var seen []string
	var mu sync.Mutex
	note := func(parts ...string) error {
		mu.Lock()
		defer mu.Unlock()
		seen = append(seen, strings.Join(parts, " "))
		return nil
	}
	logging := func(next inbox.Handler) inbox.Handler {
		return inbox.HandlerFunc(func(ctx context.Context, tx pgx.Tx, work inbox.Work) (string, error) {
			Must(t, note("middleware", work.Key.String()))
			return next.Handle(ctx, tx, work)
		})
	}
	app.Route(onceward.Consumer{Name: "shelf"},
		priceSet.Handle(func(_ context.Context, _ pgx.Tx, p price) error { return note("price", p.SKU, fmt.Sprint(p.Cents)) }),
		skuDropped.Handle(func(_ context.Context, _ pgx.Tx, sku string) error { return note("dropped", sku) }).With(logging))
	flow.Add(app)

	Must(t, pgx.BeginFunc(t.Context(), flow.Pool, func(tx pgx.Tx) error {
		return errors.Join(priceSet.Enqueue(t.Context(), app, tx, price{"lamp", 1, 4200}), skuDropped.Enqueue(t.Context(), app, tx, "vase"))
	}))
	flow.Drain()
	raw := func(sku, version, payload string) onceward.Event {
		e := onceward.Event{Topic: "prices", RequestID: sku, Revision: 1, Operation: "set", Payload: []byte(payload)}
		if version != "" {
			e.Headers = event.Headers{{Name: onceward.HeaderTypeVersion, Value: []byte(version)}}
		}
		return e
	}
	flow.Publish(raw("lamp", "1", `{"sku":"lamp","rev":1,"euros":42}`), raw("lamp", "", `{"sku":"lamp","rev":1,"euros":43}`), raw("desk", "", `{"sku":"desk","euros":7}`),
		raw("sofa", "3", `{}`), raw("sofa", "v1", `{}`), raw("sofa", "1", `[]`), onceward.Event{Topic: "prices", RequestID: "lamp", Operation: "other"})
	flow.Drain()
	_, err := app.Submit(t.Context(), "shelf", priceSet.Key(price{SKU: "rug"}), []byte(`{"sku":"rug","cents":5}`))
	Must(t, err)

	slices.Sort(seen)
	Equal(t, seen, []string{"dropped vase", "middleware vase|0|drop", "price desk 700", "price lamp 4200", "price rug 5"})
	reviews := Collect(t, app.Ledger().Reviews(t.Context(), ledger.ReviewFilter{}))
	Equal(t, len(reviews), 4)
	for i, want := range []string{"differs from the stored one in cents", "knows only up to 2", "must be a whole number", "reading version 1 of set as version 2"} {
		Contains(t, reviews[i].Reason, want)
	}
	// A payload that needs no upcast is not stored twice.
	Equal(t, Attach(t, flow.URL).Strings("SELECT request_id FROM onceward.entries WHERE decoded IS NOT NULL"), []string{"desk"})
}

func TestAnEventWithQuotedHeadersIsUpcast(t *testing.T) {
	t.Parallel()
	flow := oncewardtest.NewFlow(t)
	log, _ := Log(t)
	app := onceward.New(flow.Pool, flow.Transport, onceward.Config{Logger: log})
	var seen []price
	app.Route(onceward.Consumer{Name: "shelf", Identity: inbox.Identity{Headers: map[string]inbox.HeaderEncoding{"*": inbox.JSONHeader}}},
		priceSet.Handle(func(_ context.Context, _ pgx.Tx, p price) error {
			seen = append(seen, p)
			return nil
		}))
	flow.Add(app)
	flow.Publish(onceward.Event{
		Topic: "prices", RequestID: "desk", Operation: "set", Type: `"set"`, Payload: []byte(`{"sku":"desk","euros":7}`),
		Headers: event.Headers{{Name: onceward.HeaderTypeVersion, Value: []byte(`"1"`)}},
	})
	flow.Drain()
	Equal(t, seen, []price{{SKU: "desk", Cents: 700}})
}

func TestAMistakeInADeclarationIsNamed(t *testing.T) {
	t.Parallel()
	pool := Database(t).Pool
	nameless, misplaced := skuDropped, skuDropped
	nameless.RequestID, misplaced.Topic = nil, "no topic"
	for want, types := range map[string][]onceward.Declaration{
		"it has no event types": nil, "two event types are named drop": {skuDropped, skuDropped},
		"needs an Operation and a RequestID": {nameless}, "is not a Kafka topic name": {misplaced},
	} {
		app := onceward.New(pool, nil, onceward.Config{})
		app.PerformOn(onceward.Consumer{Name: "c"}, recovery.Effect{}, types...)
		Fails(t, app.Validate(), "consumer c: ", want)
	}
	_, err := nameless.Event("vase")
	Fails(t, err, `event type "drop": it needs`)
}
