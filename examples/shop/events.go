package main

import "github.com/onceward/onceward"

// Order is the payload of every event.
type Order struct {
	ID    string `json:"id"`
	SKU   string `json:"sku"`
	Cents int64  `json:"cents"`
	Card  string `json:"card"`
	// Reason is set in OrderCancelled.
	Reason string `json:"reason,omitempty"`
}

// Each type is declared once, for its producer and its consumers alike.
var (
	OrderPlaced    = orderEvent("orders", "place")
	OrderExpired   = orderEvent("orders", "expire")
	StockReserved  = orderEvent("payments", "pay")
	OrderPaid      = orderEvent("order-results", "paid")
	OrderCancelled = orderEvent("order-results", "cancelled")
)

func orderEvent(topic, operation string) onceward.EventType[Order] {
	return onceward.EventType[Order]{Topic: topic, Operation: operation, RequestID: func(o Order) string { return o.ID }}
}
