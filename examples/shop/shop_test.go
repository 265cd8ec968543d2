package main

import (
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/oncewardtest"
	"github.com/onceward/onceward/recovery"
)

func TestMain(m *testing.M) { Main(m) }

func TestTheExamplePlaysEachKindOfOrderOverKafka(t *testing.T) {
	t.Parallel()
	var out Buffer
	Must(t, run(t.Context(), Database(t).Pool, &out))
	Equal(t, out.String(), `A good card                   OrderPaid
Nothing in stock              OrderCancelled: it is sold out
A declined card               OrderCancelled: step charge: the card was declined; it was refused
A lost reply                  OrderPaid
A late answer                 OrderPaid
A cancel while it is pending  OrderCancelled: cancelled: the customer asked for it
The provider keeps the money of 3 orders.
`)
}

// testShop is the shop on a flow, with a provider that the test can cut off.
type testShop struct {
	*oncewardtest.Flow
	client
	db   *DB
	app  *onceward.App
	bank *provider
	// outage, unless 0, is the status with which the provider turns everything away.
	outage atomic.Int32
}

func newTestShop(t *testing.T, units int) *testShop {
	s := &testShop{Flow: oncewardtest.NewFlow(t, schema, fmt.Sprintf("INSERT INTO stock VALUES ('lamp', 4200, %d), ('vase', 900, 0)", units)), bank: newProvider(func(string) {})}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if status := s.outage.Load(); status != 0 {
			w.WriteHeader(int(status))
			return
		}
		s.bank.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.app, s.db = onceward.New(s.Pool, s.Transport, onceward.Config{Logger: slog.New(slog.DiscardHandler)}), Attach(t, s.URL)
	routes, err := open(s.app, s.Pool, server.URL).routes()
	Must(t, err)
	s.client = client{routes, "customer-1"}
	s.Add(s.app)
	return s
}

func (s *testShop) status(id string) string {
	return s.db.Strings("SELECT status FROM orders WHERE id = $1", id)[0]
}

func TestAnOrderThatIsNotPaidInTimeIsRefundedAndItsStockReleased(t *testing.T) {
	t.Parallel()
	s := newTestShop(t, 2)
	prompt, slow := s.order(t.Context(), "1", "lamp", "slow"), s.order(t.Context(), "2", "lamp", "slow")
	s.Advance(14 * time.Minute)
	Equal(t, s.post(t.Context(), "/callbacks", "", s.bank.settle(prompt)), "taken")
	s.Advance(time.Minute)
	Equal(t, []string{s.status(prompt), s.status(slow)}, []string{"paid", "placed"})

	// Its callback is lost, so the lookup finds it.
	s.bank.settle(slow)
	s.Advance(10 * time.Minute)
	Equal(t, s.status(slow), "cancelled")
	Equal(t, s.bank.taken(), map[string]int64{prompt: 4200})
	Equal(t, s.db.Int("SELECT units FROM stock WHERE sku = 'lamp'"), 1)
	// The other order's timer was withdrawn.
	Equal(t, len(s.Published("orders")), 3)
}

func TestAnOrderThatAPersonReservedByHandIsNotCancelled(t *testing.T) {
	t.Parallel()
	s := newTestShop(t, 1)
	id := s.order(t.Context(), "1", "lamp", "good")
	s.db.Do("ALTER TABLE stock ADD CHECK (sku <> 'lamp' OR units > 0)")
	s.Advance(10 * time.Minute)
	review := Collect(t, s.app.Ledger().Reviews(t.Context(), ledger.ReviewFilter{}))[0]
	_, err := s.app.Operator("ann").Decide(t.Context(), review.ID, recovery.Decision{Choice: recovery.Succeeded})
	Must(t, err)
	s.Drain()
	Equal(t, s.status(id), "placed")
}

func TestARefundThatARestoreForgotIsNotTakenForAPayment(t *testing.T) {
	t.Parallel()
	s := newTestShop(t, 1)
	id := s.order(t.Context(), "1", "lamp", "slow")
	s.Drain()
	s.db.Do("CREATE TABLE backup AS SELECT * FROM onceward.entries WHERE consumer = 'payments'")
	Equal(t, s.post(t.Context(), "/orders/"+id+"/cancel", "", ""), "waiting")
	s.post(t.Context(), "/callbacks", "", s.bank.settle(id))
	s.Drain()
	Equal(t, len(s.bank.taken()), 0)

	s.db.Do(`SET LOCAL ledger.writer = on; DELETE FROM onceward.entries WHERE consumer = 'payments'; INSERT INTO onceward.entries SELECT * FROM backup;
		UPDATE onceward.entries SET fence = 100 WHERE consumer = 'payments'; DELETE FROM onceward.history; UPDATE orders SET status = 'placed'`)
	s.Advance(12 * time.Minute)
	Equal(t, s.status(id), "placed")
	Equal(t, len(Collect(t, s.app.Ledger().Reviews(t.Context(), ledger.ReviewFilter{Kind: ledger.ReviewUnknown}))), 1)
}

// The seed chooses what customers and the provider do, and in which order. The workers' own timing still varies.
func TestTheMoneyTakenEqualsTheOrdersPaid(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			const moves = 90
			s, ctx, random := newTestShop(t, lamps), t.Context(), rand.New(rand.NewPCG(seed, 0))
			pick := func(from ...string) string { return from[random.IntN(len(from))] }
			orders, bodies, withdrawn := []string{s.order(ctx, "0", "lamp", "good")}, [][2]string{{"lamp", "good"}}, map[string]bool{}
			for range moves {
				// The newest orders are the ones that still have something to race with.
				i := len(orders) - 1 - random.IntN(min(len(orders), 4))
				switch id := orders[i]; pick("order", "order", "order", "again", "cancel", "callback", "callback", "quietly", "lie", "repeat", "settle", "settle", "wait", "outage") {
				case "order":
					body := [2]string{pick("lamp", "lamp", "lamp", "lamp", "vase"), pick("good", "good", "declined") + pick("", " slow") + pick("", "", " silent")}
					orders, bodies = append(orders, s.order(ctx, fmt.Sprint(len(orders)), body[0], body[1])), append(bodies, body)
				case "again":
					Equal(t, s.order(ctx, fmt.Sprint(i), bodies[i][0], bodies[i][1]), id)
				case "cancel":
					withdrawn[id] = s.post(ctx, "/orders/"+id+"/cancel", "", "") == "withdrawn" || withdrawn[id]
				case "callback":
					s.post(ctx, "/callbacks", "", s.bank.settle(id))
				case "quietly":
					s.bank.settle(id)
				case "lie":
					// The true callback is followed by one that contradicts it.
					truth := s.bank.settle(id)
					s.post(ctx, "/callbacks", "", truth)
					s.post(ctx, "/callbacks", "", strings.NewReplacer(captured, declined, declined, captured).Replace(truth))
				case "repeat":
					s.Repeat(pick("orders", "payments"))
				case "settle":
					s.Drain()
					s.checkBooks(t, false)
				case "wait":
					s.Advance(time.Duration(random.IntN(12*60)) * time.Second)
				case "outage":
					s.outage.Store([]int32{http.StatusTooManyRequests, http.StatusServiceUnavailable}[random.IntN(2)])
					s.Advance(3 * time.Second)
					s.outage.Store(0)
				}
			}
			s.Advance(5 * time.Minute)
			for _, id := range orders {
				s.bank.settle(id)
			}
			s.Advance(20 * time.Minute)
			s.checkBooks(t, true)

			for id, promised := range withdrawn {
				if promised && s.status(id) != "cancelled" || promised && s.bank.taken()[id] != 0 {
					t.Errorf("order %s was withdrawn, and is %s with %d cents taken", id, s.status(id), s.bank.taken()[id])
				}
			}
			Equal(t, s.db.Count("orders"), len(orders))
			t.Log(s.db.Strings("SELECT status || ' ' || count(*) FROM orders GROUP BY status ORDER BY 1"), len(s.bank.refunded), "refunded")
			if s.db.Count("orders WHERE status = 'paid'") == 0 || s.db.Count("orders WHERE status = 'cancelled'") == 0 {
				t.Error("the run lacks a paid or a cancelled order, so it shows little")
			}
		})
	}
}

// lamps is the stock that the property test begins with.
const lamps = 14

var seeds = flag.Int("shop.seeds", 4, "how many seeds the shop's property test runs")

// checkBooks holds the provider's books against the shop's, order by order. At the end, an order may be open only if it waits for a person.
func (s *testShop) checkBooks(t *testing.T, atEnd bool) {
	t.Helper()
	taken, events, charges, inReview := s.bank.taken(), map[string][]string{}, map[string]int{}, map[string]bool{}
	for _, r := range s.Published("order-results") {
		events[string(r.Key)] = append(events[string(r.Key)], r.Headers.Get(event.HeaderOperation))
	}
	for _, c := range s.bank.charges {
		charges[c.Order]++
	}
	for _, review := range Collect(t, s.app.Ledger().Reviews(t.Context(), ledger.ReviewFilter{Kind: ledger.ReviewUnknown})) {
		inReview[review.Key.RequestID] = true
	}
	for _, id := range s.db.Strings("SELECT id FROM orders") {
		status := s.status(id)
		got := fmt.Sprintf("%s, %d cents, events %v", status, taken[id], events[id])
		switch {
		case charges[id] > 1:
			t.Fatalf("order %s was charged %d times", id, charges[id])
		case got == "paid, 4200 cents, events [paid]", got == "cancelled, 0 cents, events [cancelled]":
		case status == "placed" && events[id] == nil && (!atEnd || inReview[id]):
		default:
			t.Fatalf("order %s is %s", id, got)
		}
	}
	if atEnd {
		Equal(t, s.db.Int("SELECT sum(units) FROM stock")+s.db.Count("orders WHERE status <> 'cancelled'"), lamps)
	}
}
