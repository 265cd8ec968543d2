package forward_test

import (
	"context"
	"testing"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/handlers/forward"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// A deserializer that finds the header would read the JSON as Avro.
func TestAValuesSchemaIsNamedOnlyBesideItsOwnBytes(t *testing.T) {
	t.Parallel()
	db := Database(t)
	app := onceward.New(db.Pool, nil, onceward.Config{})
	app.Consume(onceward.Consumer{Name: "bytes"}, forward.Handler{Topic: "bytes"})
	app.Consume(onceward.Consumer{Name: "json", Decode: func(context.Context, event.Record) ([]byte, error) { return []byte("{}"), nil }}, forward.Handler{Topic: "json"})
	record := event.Record{Topic: "orders", Value: []byte{2}, Headers: event.Headers{
		{Name: event.HeaderRequestID, Value: []byte("O-1")}, {Name: event.HeaderRevision, Value: []byte("0")}, {Name: event.HeaderOperation, Value: []byte("bill")},
		{Name: "__value_schema_id", Value: []byte{0, 0, 0, 0, 7}},
	}}
	for _, name := range app.Consumers() {
		_, err := app.Deliver(t.Context(), name, record)
		Must(t, err)
	}
	Equal(t, db.Count("onceward.outbox"), 2)
	Equal(t, db.Strings("SELECT topic FROM onceward.outbox WHERE position('__value_schema_id' IN headers) > 0"), []string{"bytes"})
}
