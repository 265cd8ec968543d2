package cli_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/cli"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestMain(m *testing.M) {
	RunAtOnce(6)
	Main(m)
}

const deskEvents = "../testdata/desk.jsonl"

type outcome struct {
	code           int
	stdout, stderr string
}

func run(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	return runWith(t, nil, stdin, args)
}

type registration = func(context.Context, *onceward.App, *pgxpool.Pool) error

func runWith(t *testing.T, register registration, stdin string, args []string) outcome {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	var stdout, stderr Buffer
	code := cli.Run(ctx, args, cli.Options{Stdin: strings.NewReader(stdin), Stdout: &stdout, Stderr: &stderr, Register: register})
	return outcome{code, stdout.String(), stderr.String()}
}

func (o outcome) fails(t *testing.T, code int, parts ...string) {
	t.Helper()
	Contains(t, o.stderr, parts...)
	Equal(t, o.code, code)
	Equal(t, o.stdout, "")
}

// site is a database, a topic, and a configuration with one consumer, called desk.
type site struct {
	*DB
	*Kafka
	t                    *testing.T
	topic, group, config string
	register             registration
}

// newSite takes the consumer's handler, and any more of its settings, as YAML.
func newSite(t *testing.T, driver, consumer string) *site {
	t.Helper()
	// Shards have no lines.
	if strings.Contains(consumer, "order_by: record_key") {
		return siteOn(t, UnshardedDatabase(t), driver, consumer)
	}
	return siteOn(t, Database(t), driver, consumer)
}

func siteOn(t *testing.T, db *DB, driver, consumer string) *site {
	t.Helper()
	s := &site{DB: db, Kafka: Broker(t), t: t, group: Name("group")}
	s.topic = s.Topic(3)
	s.configure(driver, consumer)
	return s
}

func (s *site) configure(driver, consumer string) {
	s.config = WriteFile(s.t, fmt.Sprintf(`
database_url: %q
kafka: {driver: %s, brokers: %q}
consumers:
  - name: desk
    group: %s
    topics: [%s]
    operation: queue_review
    %s
`, s.URL, driver, strings.Join(s.Brokers, ","), s.group, s.topic, strings.ReplaceAll(consumer, "\n", "\n    ")))
}

func (s *site) run(stdin string, args ...string) outcome {
	s.t.Helper()
	return runWith(s.t, s.register, stdin, append(args, "--config", s.config))
}

// background runs a command until it is stopped, and returns its log.
func (s *site) background(args ...string) (*Running, *Buffer) {
	logged := &Buffer{}
	return Go(s.t, func(ctx context.Context) error {
		if code := cli.Run(ctx, append(args, "--config", s.config), cli.Options{Stdout: logged, Stderr: logged}); code != 0 {
			return fmt.Errorf("%v exited with %d:\n%s", args, code, logged)
		}
		return nil
	}), logged
}

func (s *site) ok(args ...string) string {
	s.t.Helper()
	return s.pipe("", args...)
}

func (s *site) pipe(stdin string, args ...string) string {
	s.t.Helper()
	o := s.run(stdin, args...)
	if o.code != 0 {
		s.t.Fatalf("%v exited with %d:\n%s", args, o.code, o.stderr)
	}
	return o.stdout
}

// fields runs a command with --json, and returns the named fields of each line, joined by spaces.
func (s *site) fields(names string, args ...string) (rows []string) {
	s.t.Helper()
	for line := range strings.Lines(s.ok(append(args, "--json")...)) {
		var object map[string]json.RawMessage
		Must(s.t, json.Unmarshal([]byte(line), &object))
		var row []string
		for name := range strings.FieldsSeq(names) {
			if object[name] == nil {
				s.t.Fatalf("no field %s in %s", name, line)
			}
			row = append(row, strings.Trim(string(object[name]), `"`))
		}
		rows = append(rows, strings.Join(row, " "))
	}
	return rows
}

func onBothDrivers(t *testing.T, test func(t *testing.T, driver string)) {
	t.Parallel()
	for _, driver := range []string{"franz", "watermill"} {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			test(t, driver)
		})
	}
}
