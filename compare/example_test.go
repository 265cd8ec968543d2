package compare_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/compare"
)

func ExampleRun() {
	var pool *pgxpool.Pool // your database
	file, err := os.Open("october.csv")
	if err != nil {
		log.Fatal(err)
	}
	summary, err := compare.Run(context.Background(), pool, compare.Config{
		Consumer: "charges", Files: []compare.File{{Name: file.Name(), Content: file}},
		Match: "request_id=Reference", Amount: "field:cents/100=Gross",
		Layout: compare.Layout{Where: []string{"Type=Settled"}},
	}, func(f compare.Finding) error {
		_, err := fmt.Println(f.Kind, f.Match, f.Mend)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Matched, "matched, and", summary.Findings(), "need a person")
}
