package published

import (
	"context"

	"github.com/onceward/onceward/event"
)

// Receipts is told where the broker put each record that it has acknowledged, a key's records in their order.
// It is safe for concurrent use.
type Receipts func(event.Record, event.Position)

type receiptsKey struct{}

// WithReceipts asks a Kafka driver for the positions of what it publishes. The request travels in
// the context, so that it also reaches a driver that is wrapped in another publisher.
func WithReceipts(ctx context.Context, receipts Receipts) context.Context {
	return context.WithValue(ctx, receiptsKey{}, receipts)
}

// ReceiptsIn returns what [WithReceipts] was given, or else a function that does nothing.
func ReceiptsIn(ctx context.Context) Receipts {
	if receipts, ok := ctx.Value(receiptsKey{}).(Receipts); ok {
		return receipts
	}
	return func(event.Record, event.Position) {}
}
