package ops_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func goTool(t *testing.T, args ...string) string {
	t.Helper()
	var stderr Buffer
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %v: %v\n%s", args, err, &stderr)
	}
	return string(out)
}

func TestTheMountLinksNothingHeavy(t *testing.T) {
	t.Parallel()
	heavy := []string{
		"github.com/onceward/onceward/internal/command/demo", "github.com/onceward/onceward/internal/rig/",
		"github.com/fergusstrange/embedded-postgres", "github.com/twmb/franz-go/pkg/kfake",
		"github.com/IBM/sarama", "github.com/ThreeDotsLabs/", "go.opentelemetry.io/otel/exporters/", "google.golang.org/grpc",
		"html/template", "golang.org/x/text/encoding/htmlindex", "github.com/schollz/progressbar",
		"github.com/twmb/avro", "github.com/bufbuild/protocompile",
	}
	linkedBy := func(pkg string) []string {
		listed := goTool(t, "list", "-deps", pkg)
		return slices.DeleteFunc(slices.Clone(heavy), func(prefix string) bool { return !strings.Contains(listed, "\n"+prefix) })
	}
	Equal(t, linkedBy("."), nil)
	// A name that has gone out of date would pass unseen.
	Equal(t, linkedBy(".."), heavy)
}

// smallService relays and consumes, or runs a command.
const smallService = `package main

import (
	"context"
	"log"
	"os"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/cli/ops"
	"github.com/onceward/onceward/transport/kafka"
)

func register(_ context.Context, app *onceward.App, _ *pgxpool.Pool) error {
	type Order struct{ Cents int64 }
	onceward.Handle(app, onceward.Consumer{Name: "billing", Topics: []string{"orders"}}, func(ctx context.Context, tx pgx.Tx, order Order) error {
		_, err := tx.Exec(ctx, "INSERT INTO invoices VALUES ($1)", order.Cents)
		return err
	})
	return nil
}

func main() {
	ctx := context.Background()
	if len(os.Args) > 1 {
		os.Exit(ops.Run(ctx, os.Args[1:], ops.Options{Name: "billing", Register: register}))
	}
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	app := onceward.New(pool, kafka.New(kafka.Config{Brokers: []string{os.Getenv("BROKER")}}), onceward.Config{})
	if err := register(ctx, app, pool); err != nil {
		log.Fatal(err)
	}
	log.Fatal(app.Run(ctx))
}
`

func TestAServiceWithTheMountWeighsAtMost32MB(t *testing.T) {
	t.Parallel()
	source, binary := filepath.Join(t.TempDir(), "main.go"), filepath.Join(t.TempDir(), "service")
	Must(t, os.WriteFile(source, []byte(smallService), 0o600))
	goTool(t, "build", "-o", binary, source)
	file, err := os.Stat(binary)
	Must(t, err)
	t.Logf("%d bytes", file.Size())
	if file.Size() > 32_000_000 {
		t.Fatal("that is over 32 MB; `go tool nm -size` shows what grew, and running any template adds some 7 MB")
	}
}
