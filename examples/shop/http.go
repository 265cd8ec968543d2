package main

import (
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/idempotency"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

// customer stands for your authentication. A real shop would check a session here, and the provider's signature on its callbacks.
func customer(r *http.Request) string { return r.Header.Get("Customer") }

func (s *shop) routes() (http.Handler, error) {
	once, err := idempotency.Middleware(s.app, idempotency.Config{Consumer: "checkout", Caller: customer})
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("POST /orders", once(http.HandlerFunc(s.place)))
	mux.HandleFunc("POST /orders/{id}/cancel", s.cancel)
	mux.HandleFunc("POST /callbacks", s.callback)
	return mux, nil
}

// place stores the order, its event and the reply in one transaction. A repeat gets the same reply.
func (s *shop) place(w http.ResponseWriter, r *http.Request) {
	var o Order
	if !read(w, r, &o) {
		return
	}
	ctx, tx := r.Context(), idempotency.Tx(r.Context())
	err := tx.QueryRow(ctx, "INSERT INTO orders (customer, cents) SELECT $1, cents FROM stock WHERE sku = $2 RETURNING id, cents",
		customer(r), o.SKU).Scan(&o.ID, &o.Cents)
	if err == nil {
		err = OrderPlaced.Enqueue(ctx, s.app, tx, o)
	}
	answer(w, o.ID, err)
}

// cancel works at any moment, even before the payment has been asked for.
func (s *shop) cancel(w http.ResponseWriter, r *http.Request) {
	var cancelled recovery.Cancellation
	ctx := r.Context()
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) (err error) {
		var o Order
		if err := tx.QueryRow(ctx, "SELECT id FROM orders WHERE id = $1 AND customer = $2", r.PathValue("id"), customer(r)).Scan(&o.ID); err != nil {
			return err
		}
		cancelled, err = s.app.Cancel(ctx, tx, "payments", StockReserved.Key(o), "the customer asked for it")
		return err
	})
	answer(w, string(cancelled.Answer), err)
}

// callback takes the provider's last word on a charge. That may come early, late, twice or never.
func (s *shop) callback(w http.ResponseWriter, r *http.Request) {
	var c charge
	if !read(w, r, &c) {
		return
	}
	outcome, final := map[string]ledger.Outcome{captured: ledger.Succeeded, declined: ledger.Rejected}[c.Status]
	if !final {
		return
	}
	var receipt recovery.Receipt
	ctx := r.Context()
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) (err error) {
		signal := recovery.Signal{Step: "charge", Outcome: outcome, Destination: c.ID}
		receipt, err = s.app.Signal(ctx, tx, "payments", StockReserved.Key(Order{ID: c.Order}), signal)
		return err
	})
	answer(w, string(receipt.Answer), err)
}

func read[T any](w http.ResponseWriter, r *http.Request, into *T) bool {
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<16)).Decode(into)
	if err != nil {
		http.Error(w, "the body must be JSON: "+err.Error(), http.StatusBadRequest)
	}
	return err == nil
}

func answer(w http.ResponseWriter, text string, err error) {
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		http.Error(w, "there is no such thing", http.StatusNotFound)
	case err != nil:
		slog.Error("a request failed", "error", err)
		http.Error(w, "please try again", http.StatusInternalServerError)
	default:
		w.Header().Set("Content-Type", "text/plain")
		_, _ = io.WriteString(w, text)
	}
}
