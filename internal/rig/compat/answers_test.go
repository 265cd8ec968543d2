//go:build slow

package compat_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/onceward/onceward/cli"
	"github.com/onceward/onceward/handlers/reviewqueue"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/outbox"
)

// This file reads all of a fixture. Its .answers file has what the release that dumped it read: on each
// line a question, a tab, and JSON. A later release may add fields to an answer, and must keep the rest.

// unpromised has the fields that are advice in words, or that depend on the moment of asking.
var unpromised = []string{"why", "known", "next", "detail", "not_checked", "oldest_seconds", "Oldest"}

func parse(t *testing.T, encoded []byte) (value any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	Must(t, decoder.Decode(&value))
	return value
}

// promisedPart also puts times in UTC.
func promisedPart(value any) any {
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = promisedPart(value[i])
		}
	case map[string]any:
		for name := range value {
			if value[name] = promisedPart(value[name]); slices.Contains(unpromised, name) {
				delete(value, name)
			}
		}
	case string:
		if at, err := time.Parse(time.RFC3339Nano, value); err == nil {
			return at.UTC().Format(time.RFC3339Nano)
		}
	}
	return value
}

// differences names each part of want that got lacks, or has another value for.
func differences(path string, got, want any) (found []string) {
	gotList, _ := got.([]any)
	gotFields, isObject := got.(map[string]any)
	switch want := want.(type) {
	case []any:
		if len(gotList) != len(want) {
			return []string{fmt.Sprintf("%s has %d items, and had %d", path, len(gotList), len(want))}
		}
		for i := range want {
			found = append(found, differences(fmt.Sprintf("%s[%d]", path, i), gotList[i], want[i])...)
		}
	case map[string]any:
		if !isObject {
			return []string{path + " is no longer an object"}
		}
		for _, name := range slices.Sorted(maps.Keys(want)) {
			if field, ok := gotFields[name]; ok {
				found = append(found, differences(path+"."+name, field, want[name])...)
			} else {
				found = append(found, path+"."+name+" is gone")
			}
		}
	default:
		if got != want {
			return []string{fmt.Sprintf("%s is %v, and was %v", path, got, want)}
		}
	}
	return found
}

// answers asks the Go API and the command line for all that they show.
func (s *shop) answers() map[string]any {
	t, ctx, books, all := s.t, s.t.Context(), s.app().Ledger(), map[string]any{}
	note := func(question ...any) func(any, error) {
		return func(answer any, err error) {
			if err != nil {
				t.Fatalf("%v: %v", question, err)
			}
			encoded, err := json.Marshal(answer)
			Must(t, err)
			all[strings.TrimSpace(fmt.Sprintln(question...))] = promisedPart(parse(t, encoded))
		}
	}
	config := WriteFile(t, "{}")
	run := func(args ...string) {
		var stdout, stderr bytes.Buffer
		flags := []string{"--json", "--config", config, "--database-url", s.db.URL}
		if code := cli.Run(ctx, slices.Concat(args, flags), cli.Options{Stdout: &stdout, Stderr: &stderr}); code != 0 {
			t.Fatalf("%s exits %d: %s", args, code, &stderr)
		}
		lines := []json.RawMessage{}
		for line := range bytes.Lines(stdout.Bytes()) {
			lines = append(lines, line)
		}
		note("onceward", strings.Join(args, " "))(lines, nil)
	}

	consumers, err := books.Consumers(ctx)
	note("Consumers")(consumers, err)
	for _, consumer := range consumers {
		note("Standing", consumer)(books.Standing(ctx, consumer))
		note("Deliveries", consumer)(Collect(t, books.Deliveries(ctx, ledger.DeliveryFilter{Consumer: consumer})), nil)
		run("ledger", "list", "--consumer", consumer)
		for _, e := range Collect(t, books.Entries(ctx, ledger.EntryFilter{Consumer: consumer})) {
			note("Report", consumer, e.Key)(books.Report(ctx, consumer, e.Key))
			run("ledger", "show", "--consumer", consumer, e.Key.String())
		}
	}
	for _, r := range Collect(t, books.Reviews(ctx, ledger.ReviewFilter{IncludeClosed: true})) {
		note("Review", r.ID)(r, nil)
		run("review", "show", fmt.Sprint(r.ID))
	}
	for _, id := range []string{"cancelled-early", "signalled-early"} {
		note("Notices", id)(books.Notices(ctx, "pay", id))
	}
	for _, id := range []string{"first-slot", "resent", "forgettable", "lost", "withdrawn", "cancelled-early"} {
		if s.db.Count("onceward.published") > 0 {
			run("trace", id)
		}
	}
	note("Jobs")(books.Jobs(ctx))
	note("Items")(reviewqueue.Queue{}.Items(ctx, s.db.Pool, "desk"))
	box := outbox.Outbox{}
	note("Backlog")(box.Backlog(ctx, s.db.Pool))
	note("Refused")(Collect(t, box.Refused(ctx, s.db.Pool, outbox.Filter{})), nil)
	note("Delayed")(Collect(t, box.Delayed(ctx, s.db.Pool, outbox.Filter{})), nil)
	note("Discarded")(Collect(t, box.Discarded(ctx, s.db.Pool, outbox.Filter{})), nil)
	run("outbox", "list")
	run("outbox", "list", "--delayed")
	run("status")
	return all
}

func writeAnswers(t *testing.T, fixture string) {
	all, lines := load(t, fixture).migrated().answers(), ""
	for _, question := range slices.Sorted(maps.Keys(all)) {
		answer, err := json.Marshal(all[question])
		Must(t, err)
		lines += question + "\t" + string(answer) + "\n"
	}
	Must(t, os.WriteFile("testdata/"+fixture+".answers", []byte(lines), 0o644))
}

func (s *shop) answersAsWritten(fixture string) {
	s.t.Helper()
	written := map[string]any{}
	for _, row := range rowsOf(s.t, fixture+".answers") {
		written[row[0]] = parse(s.t, []byte(row[1]))
	}
	Equal(s.t, differences("", s.answers(), written), nil)
}
