package rig

import (
	"time"

	"github.com/onceward/onceward/chaos/internal/check"
)

// A stream is a topic, and the consumer of the same name that reads it. All but [Orders] have both
// drivers in their groups. The first release's binary runs Orders, Charges and Deposits too.
const (
	// Orders has the sql handler, and most of the events. Only the franz driver is fast enough for it.
	Orders = "orders"
	// Refunds has the sql handler, and keeps its payloads for only a moment.
	Refunds = "refunds"
	// Invoices has a Go handler, and gets the mends.
	Invoices = "invoices"
	// Charges has the webhook handler.
	Charges = "charges"
	// Deposits has the webhook handler, and order_by: record_key, which shards do not allow.
	Deposits = "deposits"
	// Payouts has the webhook handler, with an authoritative lookup. Its calls are signed, and so dated.
	Payouts = "payouts"
	// Bookings has two steps in Go, with dated calls too, and gets the cancels and the signals.
	Bookings = "bookings"
)

// DatedSettle is how long a dated call may take to land. It outlasts a late call.
const DatedSettle = 5 * time.Second

var (
	// Outside lists the streams whose effects are at the destination.
	Outside = []string{Charges, Deposits, Payouts, Bookings}
	// Streams lists them all.
	Streams = append([]string{Orders, Refunds, Invoices}, Outside...)

	// Each partition slows a broker's return, so the small streams have one for each consumer.
	partitions = map[string]int32{Orders: 6, Refunds: 3, Invoices: 4, Charges: 4, Deposits: 4, Payouts: 3, Bookings: 3}
)

// Traits returns what a stream's consumer promises.
func (r *Rig) Traits(stream string) check.Traits {
	return map[string]check.Traits{
		Refunds:  {Pruned: true},
		Invoices: {Finishes: true},
		Charges:  {Outside: true},
		Deposits: {Outside: true, ByRecordKey: r.Shards == 0},
		Payouts:  {Outside: true, Authoritative: true},
		Bookings: {Outside: true, Authoritative: true, Finishes: true, Steps: []string{"hold", "pay"}},
	}[stream]
}
