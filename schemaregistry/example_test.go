package schemaregistry_test

import (
	"context"
	"log"
	"os"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/schemaregistry"
)

func Example() {
	var app *onceward.App // from onceward.New

	registry, err := schemaregistry.New(schemaregistry.Config{URL: os.Getenv("REGISTRY_URL")})
	if err != nil {
		log.Fatal(err)
	}
	type Order struct{ Cents int64 }
	onceward.Handle(app, onceward.Consumer{
		Name: "billing", Topics: []string{"orders"}, Operation: "bill",
		Decode: registry.Decode, DecodeKey: registry.DecodeKey,
		Identity: inbox.Identity{RequestID: inbox.FromKeyField("id"), Revision: inbox.Nowhere},
	}, func(ctx context.Context, tx pgx.Tx, order Order) error {
		_, err := tx.Exec(ctx, "INSERT INTO invoices VALUES ($1, $2)", onceward.WorkFrom(ctx).Key.RequestID, order.Cents)
		return err
	})
}
