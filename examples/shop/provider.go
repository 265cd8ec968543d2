package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// provider stands in for a payment provider. It is no part of the shop.
//
// The words in a card's name say what happens to its charge: declined, slow (it stays pending until
// it is settled), and silent (the charge is made, and its reply is lost).
type provider struct {
	mu       sync.Mutex
	charges  []*charge
	refunded map[string]bool
	// accepted is told of each charge that is left pending.
	accepted func(order string)
}

func newProvider(accepted func(order string)) *provider {
	return &provider{refunded: map[string]bool{}, accepted: accepted}
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var c charge
	if !read(w, r, &c) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch r.URL.Path {
	case "/charges":
		c.ID, c.Status = fmt.Sprint("ch_", len(p.charges)+1), verdict(c.Card)
		if strings.Contains(c.Card, "slow") {
			c.Status = pending
			p.accepted(c.Order)
		}
		p.charges = append(p.charges, &c)
		if strings.Contains(c.Card, "silent") {
			panic(http.ErrAbortHandler)
		}
	case "/search":
		_ = json.NewEncoder(w).Encode(slices.DeleteFunc(slices.Clone(p.charges), func(made *charge) bool { return made.Reference != c.Reference }))
		return
	case "/refunds":
		p.refunded[c.ID] = true
		for _, made := range p.charges {
			made.Refunded = p.refunded[made.ID]
		}
	}
	_ = json.NewEncoder(w).Encode(c)
}

func verdict(card string) string {
	if strings.Contains(card, declined) {
		return declined
	}
	return captured
}

// settle makes an order's charge final, and returns the body of its callback. That is empty if the order has no charge.
func (p *provider) settle(order string) (callback string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.charges {
		if c.Order == order {
			c.Status = verdict(c.Card)
			callback = fmt.Sprintf(`{"id": %q, "order": %q, "status": %q}`, c.ID, c.Order, c.Status)
		}
	}
	return callback
}

// taken returns the cents that were captured and not refunded, by order.
func (p *provider) taken() map[string]int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	taken := map[string]int64{}
	for _, c := range p.charges {
		if c.Status == captured && !p.refunded[c.ID] {
			taken[c.Order] += c.Cents
		}
	}
	return taken
}
