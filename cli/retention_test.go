package cli_test

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/onceward/onceward"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

func TestAReplayAfterPruningStillTellsDuplicatesFromConflicts(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	s.ok("emit", "--topic", s.topic, deskEvents)
	s.ProduceValues(s.topic, 0, "junk")
	s.ok("run", "--drain")
	pruned := func(args ...string) string {
		return s.fields("entries reviews deliveries", append([]string{"prune", "--older-than"}, args...)...)[0]
	}
	Equal(t, pruned("1h"), "0 0 0")
	before := s.everything()
	Equal(t, pruned("0s", "--dry-run"), "6 0 10")
	Equal(t, s.everything(), before)

	// An open review keeps its audit rows, and the payload that a conflict differs from.
	Equal(t, pruned("0s"), "6 0 10")
	Equal(t, s.Strings("SELECT request_id FROM onceward.entries WHERE payload IS NOT NULL"), []string{"R102"})
	Equal(t, s.verify(), []string{"15 records, 1 effects [5 effects: its entry was pruned]"})
	s.ok("review", "dismiss", "--consumer", "desk")
	Equal(t, pruned("0s"), "1 2 5")
	Equal(t, s.Count("onceward.deliveries")+s.Count("onceward.reviews WHERE num_nonnulls(payload, headers, diff) > 0"), 0)
	Equal(t, s.verify(), []string{"15 records, 0 effects [6 effects: its entry was pruned]"})
	Contains(t, s.ok("ledger", "show", "R104|1|queue_review"), "(pruned)", "Q104-1", "DONE")
	s.run("", "review", "retry", "R103|1|queue_review").fails(t, 2, "its payload was pruned")

	Equal(t, s.replay().Counts, map[string]int{"DUPLICATE_SKIPPED": 12, "IDENTITY_CONFLICT": 2, "INVALID": 1})
	Equal(t, [2]int{s.Count("onceward.queue_items"), s.Count("onceward.reviews")}, [2]int{6, 2})

	// Under other rules only the same bytes are sure to be the same, and a null is not what is left of a payload.
	s.configure("franz", "material: {include: [item]}\n"+desk)
	s.Produce(&kgo.Record{Topic: s.topic, Headers: []kgo.RecordHeader{{Key: "ce_requestid", Value: []byte("R109")}, {Key: "ce_revision", Value: []byte("1")}}})
	Equal(t, s.verify()[0][:14], "never_consumed")
	Equal(t, s.replay("--request-id", "R109").Counts, map[string]int{"DUPLICATE_SKIPPED": 1, "IDENTITY_CONFLICT": 1})
	s.run("", "prune", "--older-than", "30").fails(t, 2, "with its unit")
	s.run("", "prune", "--older-than", "30d", "--consumer", "dsek").fails(t, 2, "no consumer named", "it has desk")
}

func TestPruningLeavesUnfinishedWorkAndBusyRequests(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "retry: {waits: [1h]}\n"+invoicing)
	s.Do("CREATE TABLE invoices (key text CHECK (key NOT LIKE 'stuck%'))")
	s.send("stuck", "busy", "stuck")
	s.ProduceValues(s.topic, 0, requests("A", 2500)...)
	s.ok("consume", "--drain")
	s.Do("UPDATE onceward.tallies SET minute = minute - interval '3 days'")
	busy := s.Tx()
	_, err := busy.Exec(t.Context(), s.For("busy", "SELECT FROM onceward.heads WHERE request_id = 'busy' FOR UPDATE"))
	Must(t, err)

	Equal(t, s.fields("entries", "prune", "--older-than", "0s"), []string{"2500"})
	transactions := 0
	for _, shard := range s.Shards() {
		transactions += s.Int(shard.SQL("SELECT count(DISTINCT xmin::text) FROM onceward.entries WHERE removed = 'pruned'"))
	}
	// Each takes a page of one shard.
	Equal(t, transactions, max(3, len(s.Shards())))
	Equal(t, s.Strings("SELECT request_id FROM onceward.deliveries ORDER BY 1"), []string{"busy", "stuck", "stuck"})
	Equal(t, [2]int{s.Count("onceward.history"), s.Count("onceward.tallies WHERE backend <> 0")}, [2]int{1, 0})
	Contains(t, s.ok("status", "--json"), `"PENDING":1,"RECORDED":2501`)
	Must(t, busy.Rollback(t.Context()))
	Equal(t, s.fields("entries", "prune", "--older-than", "0s"), []string{"1"})
}

// holding returns the tables in which text stands, plainly or encoded.
func (s *site) holding(text string) (tables []string) {
	for _, row := range s.everything() {
		for _, form := range []string{text, hex.EncodeToString([]byte(text)), base64.StdEncoding.EncodeToString([]byte(text))} {
			if strings.Contains(row, form) {
				tables = append(tables, strings.Fields(row)[0])
			}
		}
	}
	return slices.Compact(tables)
}

func TestErasingScrubsEveryTableAndAReplayStoresNothingAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	calls := 0
	s.register = func(_ context.Context, app *onceward.App, _ *pgxpool.Pool) error {
		app.Perform(onceward.Consumer{Name: "outside", Group: s.group + "2", Topics: []string{s.topic}, Operation: "op"}, recovery.Effect{Steps: []recovery.Step{
			{Name: "draft", RepeatSafety: retry.ReadOnly, Dependency: recovery.NewDependency(retry.Limits{Concurrency: 1}),
				Do: func(_ context.Context, call recovery.Call) (recovery.Result, error) {
					calls++
					return recovery.Result{Data: []byte(map[string]string{"R1": "secret"}[call.Key.RequestID])}, nil
				}},
			{Name: "save", Do: func(_ context.Context, call recovery.Call) (recovery.Result, error) {
				if call.Key.RequestID == "R1" {
					return recovery.Result{}, retry.Persistent(retry.NotSent(errors.New("no such secret")))
				}
				return recovery.Result{}, nil
			}},
		}})
		return nil
	}
	for _, value := range []string{
		`{"request_id": "R1", "revision": 1, "item": "secret", "duration_days": 1, "message": "secret",
			"as_of": "secret", "requester_type": "secret", "request_kind": "secret"}`,
		`{"request_id": "R1", "revision": 1, "item": "secret 2"}`, `{"request_id": "R1", "revision": "secret"}`,
	} {
		s.Produce(&kgo.Record{Topic: s.topic, Key: []byte("secret"), Headers: []kgo.RecordHeader{{Key: "who", Value: []byte("secret")}}, Value: []byte(value)})
	}
	s.ProduceValues(s.topic, 0, `{"request_id": "R2", "revision": 1, "item": "harmless"}`)
	s.ok("consume", "--drain")
	s.ProduceValues(s.topic, 0, `{"request_id": "R1", "revision": 2, "item": "secret, and not yet read"}`)
	s.Do(`SELECT onceward.enqueue('t', 'R1', 1, 'op', 'secret', 'secret', '{"who": "secret"}') FROM generate_series(1, 2);
		UPDATE onceward.outbox SET refusal = 'secret', held = true`)
	s.ok("outbox", "discard", s.fields("id", "outbox", "list")[0], "--note", "secret")

	s.run("", "erase", "--request-id", "R1").fails(t, 2, "R1|1|op of consumer outside is NEEDS_REVIEW")
	s.ok("review", "failed", "--kind", "failed", "--note", "secret")
	s.run("", "erase", "--request-id", "R1").fails(t, 2, "the outbox still holds 1 event")
	s.ok("erase", "--request-id", "R1", "--discard-unsent", "--dry-run")
	Equal(t, s.holding("secret"), []string{"discards", "entries", "history", "outbox", "queue_items", "reviews"})

	Equal(t, s.fields("entries reviews events", "erase", "--request-id", "R1", "--discard-unsent", "--by", "privacy"), []string{"2 5 2"})
	Equal(t, s.holding("secret"), nil)
	Equal(t, s.holding("harmless"), []string{"entries", "queue_items"})
	Equal(t, s.Count("onceward.reviews WHERE closed_at IS NULL"), 0)
	Contains(t, s.ok("ledger", "show", "--consumer", "desk", "R1|1|queue_review"), "(erased)", "Q1-1")

	// Neither other rules nor another consumer's name bring it back.
	s.configure("franz", "material: {include: [item]}\n"+desk)
	want := map[string]int{"DUPLICATE_SKIPPED": 2, "IDENTITY_CONFLICT": 1, "INVALID": 2}
	Equal(t, s.replay("--consumer", "desk", "--dry-run").Counts, want)
	Equal(t, s.replay("--consumer", "desk").Counts, want)
	s.config = WriteFile(t, strings.NewReplacer("name: desk", "name: rebuilt", s.group, s.group+"3").Replace(fileText(t, s.config)))
	s.ok("consume", "--drain")
	Equal(t, s.holding("secret"), nil)
	Equal(t, calls, 2)
	Equal(t, s.Strings("SELECT consumer || ' ' || id FROM onceward.queue_items ORDER BY 1"), []string{"desk Q1-1", "desk Q2-1", "rebuilt Q2-1"})
	Contains(t, s.ok("review", "list", "--consumer", "rebuilt"), "request R1 was erased after this record was written")

	s.ProduceValues(s.topic, 0, `{"request_id": "R1", "revision": 3, "item": "afresh"}`)
	Equal(t, s.fields("counts", "consume", "--drain", "--consumer", "rebuilt"), []string{`{"NEW":1}`})
}

func TestErasingInOneConsumerLeavesTheOthers(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	s.ProduceValues(s.topic, 0, `{"request_id": "17", "revision": 1, "item": "secret"}`)
	s.ok("consume", "--drain")
	s.ok("erase", "--request-id", "17", "--consumer", "desk")
	Equal(t, s.holding("secret"), nil)
	s.config = WriteFile(t, strings.NewReplacer("name: desk", "name: other", s.group, s.group+"2").Replace(fileText(t, s.config)))
	Equal(t, s.fields("counts", "consume", "--drain"), []string{`{"NEW":1}`})
	s.ok("erase", "--request-id", "17", "--consumer", "desk")
	Equal(t, s.holding("secret"), []string{"entries", "queue_items"})
	Contains(t, s.run("", "erase", "--request-id", "18").stderr, "no table holds anything")
	s.run("", "erase", "--request-id", " ").fails(t, 2, "blank")
}

// An invalid record that names no request may turn out to have one, once the settings are mended.
func TestErasingReachesARecordThatWasInvalidAtFirst(t *testing.T) {
	t.Parallel()
	erase, retry := []string{"erase", "--request-id", "R1"}, []string{"review", "retry", "1"}
	replay := []string{"replay", "--request-id", "R1"}
	for name, c := range map[string]struct {
		commands [][]string
		invoices int
	}{
		"retry, erase":         {[][]string{retry, erase}, 1},
		"replay, erase":        {[][]string{replay, erase}, 1},
		"erase, retry":         {[][]string{erase, retry}, 0},
		"erase, replay, erase": {[][]string{erase, replay, erase}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newInvoicing(t, "franz")
			s.ProduceValues(s.topic, 0, `{"order": "R1", "revision": 1, "item": "secret"}`)
			s.ok("consume", "--drain")
			s.ProduceValues(s.topic, 0, `{"order": "R2", "revision": 1, "item": "harmless"}`)
			s.ok("consume", "--drain")
			s.configure("franz", "identity: {request_id: 'field:order'}\n"+invoicing)
			for _, command := range c.commands {
				s.ok(append(command, "--dry-run")...)
				Equal(t, len(s.holding("secret")) > 0, true)
				s.ok(command...)
			}
			Equal(t, s.holding("secret"), nil)
			Equal(t, s.Count("invoices"), c.invoices)
			Equal(t, s.fields("offset", "review", "list"), []string{"1"})
			Equal(t, s.holding("harmless"), []string{"reviews"})
		})
	}
}

func TestARecordWrittenAfterAnErasureIsRetriedAsUsual(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	s.ok("erase", "--request-id", "R1")
	s.ProduceValues(s.topic, 0, `{"order": "R1", "revision": 1}`)
	s.ok("consume", "--drain")
	s.configure("franz", "identity: {request_id: 'field:order'}\n"+invoicing)
	Contains(t, s.ok("review", "retry", "1"), "which is NEW")
}
