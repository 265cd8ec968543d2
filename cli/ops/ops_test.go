package ops_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/cli"
	"github.com/onceward/onceward/cli/ops"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/retry"
)

func TestMain(m *testing.M) { Main(m) }

func ExampleRun() {
	type Order struct{ Cents int64 }
	register := func(_ context.Context, app *onceward.App, _ *pgxpool.Pool) error {
		onceward.Handle(app, onceward.Consumer{Name: "billing", Topics: []string{"orders"}}, func(ctx context.Context, tx pgx.Tx, order Order) error {
			_, err := tx.Exec(ctx, "INSERT INTO invoices VALUES ($1)", order.Cents)
			return err
		})
		return nil
	}
	// A main passes os.Args[1:], and exits with the result.
	ops.Run(context.Background(), []string{"demo"}, ops.Options{Name: "billing", Register: register, Stderr: os.Stdout})
	// Output: billing: this program has only the operating commands; run `onceward demo`, or mount cli.Run
}

// mount is the type of both cli.Run and ops.Run, which holds only while they share their Options.
type mount func(context.Context, []string, cli.Options) int

// exits runs a command, checks its exit code, and returns all that it wrote.
func (run mount) exits(t *testing.T, code int, options ops.Options, command string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	var out Buffer
	options.Stdout, options.Stderr = &out, &out
	if got := run(ctx, strings.Fields(command), options); got != code {
		t.Fatalf("%s exited with %d, want %d:\n%s", command, got, code, &out)
	}
	return out.String()
}

// service has one Go consumer and one order in its outbox. The handler fails until the table invoices exists.
type service struct {
	*DB
	run func(code int, command string) string
}

func newService(t *testing.T) service {
	t.Helper()
	db, broker := Database(t), Broker(t)
	topic := broker.Topic(1)
	options := ops.Options{Name: "billing", Register: func(_ context.Context, app *onceward.App, _ *pgxpool.Pool) error {
		consumer := onceward.Consumer{Name: "billing", Group: topic, Topics: []string{topic}, Retry: retry.Policy{Attempts: 1}}
		onceward.Handle(app, consumer, func(ctx context.Context, tx pgx.Tx, _ struct{}) error {
			_, err := tx.Exec(ctx, "INSERT INTO invoices VALUES ($1)", onceward.WorkFrom(ctx).Key.RequestID)
			return err
		})
		return nil
	}}
	s := service{db, func(code int, command string) string {
		t.Helper()
		return mount(ops.Run).exits(t, code, options, fmt.Sprintf("%s --database-url %s --brokers %s", command, db.URL, strings.Join(broker.Brokers, ",")))
	}}
	s.Do(`SELECT onceward.enqueue($1, 'O-17', 1, 'bill', '{}')`, topic)
	return s
}

func TestAnIncidentIsSettledWithTheOperatingCommandsAlone(t *testing.T) {
	s := newService(t)
	Contains(t, s.run(0, "run --drain"), "Published 1 event", "Left 1 entry unfinished")
	Contains(t, s.run(3, "status --check"), "billing review summary")
	Contains(t, s.run(0, "review summary"), "invoices")
	Contains(t, s.run(0, "ledger show O-17|1|bill"), "billing review retry 1")
	Contains(t, s.run(0, "pause --consumer billing"), "is now paused")
	s.Do("CREATE TABLE invoices (id text)")
	s.run(0, "review retry 1 --note mended")
	Contains(t, s.run(0, "resume --consumer billing"), "is now free to run")
	s.run(0, "consume --drain")
	Contains(t, s.run(0, "replay"), "1 DUPLICATE_SKIPPED")
	Contains(t, s.run(0, "verify"), "found 0 discrepancies")
	Contains(t, s.run(0, "erase --request-id O-17"), "from 1 entry")
	for _, command := range []string{"reconcile", "restored --dry-run", "outbox list", "deliveries", "prune --older-than 1h", "status --check"} {
		s.run(0, command)
	}
	Equal(t, s.Strings("SELECT id FROM invoices"), []string{"O-17"})
}

func TestEveryCommandIsTheSameAsInTheFullMountOrSaysWhereItIs(t *testing.T) {
	var absent []string
	var visit func(command string)
	visit = func(command string) {
		whole, light := mount(cli.Run).exits(t, 0, ops.Options{}, "help "+command), mount(ops.Run).exits(t, 0, ops.Options{}, "help "+command)
		_, listed, isGroup := strings.Cut(whole, "\nCommands:\n")
		listed, _, _ = strings.Cut(listed, "\n\n")
		for line := range strings.Lines(listed) {
			sub := strings.TrimSpace(command + " " + strings.Fields(line)[0])
			if strings.Contains(light, line) {
				visit(sub)
				continue
			}
			absent = append(absent, sub)
			Contains(t, mount(ops.Run).exits(t, 2, ops.Options{}, sub+" --any-flag argument"), "run `onceward "+sub+"`, or mount cli.Run")
		}
		if !isGroup {
			Equal(t, light, strings.Replace(whole, "franz or watermill", "franz", 1))
		}
	}
	visit("")
	Equal(t, absent, []string{"compare", "config", "console", "consumer", "demo", "dev", "emit", "ledger import", "migrate", "notify", "retry", "trace"})
}

func TestTheWatermillDriverIsRefusedWhereKafkaIsNeeded(t *testing.T) {
	s, file := newService(t), WriteFile(t, "kafka: {driver: watermill}")
	Contains(t, s.run(2, "relay --drain --config "+file), "no watermill driver", "--driver franz")
	s.run(0, "review list --config "+file)
	Contains(t, s.run(0, "relay --drain --driver franz --config "+file), "Published 1 event")
}

func TestAConfiguredWebhookIsRefused(t *testing.T) {
	file := WriteFile(t, "consumers: [{name: charges, topics: [orders], handler: {type: webhook, url: 'http://pay.example'}}]")
	Contains(t, mount(ops.Run).exits(t, 2, ops.Options{}, "status --config "+file), "consumer charges", "no webhook handler", "mount cli.Run")
}

func TestAConfiguredRetentionReachesTheProgramsConsumers(t *testing.T) {
	s, file := newService(t), WriteFile(t, "retention: {payloads: 1ns}")
	s.Do("CREATE TABLE invoices (id text)")
	s.run(0, "run --drain --config "+file)
	Equal(t, s.Count("onceward.entries WHERE removed = 'pruned'"), 1)
}

func TestAConfiguredSchemaRegistryIsRefused(t *testing.T) {
	file := WriteFile(t, "schema_registry: {url: 'http://registry.example'}\nconsumers: [{name: desk, topics: [orders], decode: schema_registry, handler: reviewqueue}]")
	Contains(t, mount(ops.Run).exits(t, 2, ops.Options{}, "status --config "+file), "line 1", "no schema_registry", "mount cli.Run")
}

func TestSpansGoToTheProgramsOwnProviderOrAreRefused(t *testing.T) {
	s := newService(t)
	t.Setenv("OTEL_TRACES_EXPORTER", "otlp")
	Contains(t, s.run(2, "run --drain"), "has no exporter", "OTEL_TRACES_EXPORTER=none", "otel.SetTracerProvider")
	s.run(0, "status")

	spans := tracetest.NewSpanRecorder()
	otel.SetTracerProvider(trace.NewTracerProvider(trace.WithSpanProcessor(spans)))
	defer otel.SetTracerProvider(noop.NewTracerProvider())
	s.run(0, "run --drain")
	Equal(t, len(spans.Ended()), 1)
}
