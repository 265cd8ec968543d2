package cli_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
)

func TestAWebhooksOutcomeReachesATableAndATopic(t *testing.T) {
	t.Parallel()
	dest := NewDestination(t)
	dest.OnPost(func(p *Post) {
		switch request := strings.Split(p.Key, "|")[1]; request {
		case "declined":
			p.Answer(http.StatusPaymentRequired, "")
		case "silent":
			p.HangUp()
		default:
			p.Answer(http.StatusCreated, `{"id": "ch'); DROP TABLE payments; --"}`)
		}
	})
	s := newSite(t, "franz", "handler: reviewqueue")
	results := s.Topic(1)
	s.configure("franz", fmt.Sprintf(`retry: {attempts: 1}
handler:
  type: webhook
  url: %s
  rejected: [402]
  finish:
    statement: INSERT INTO payments VALUES (@request_id, @outcome, @destination, @reason)
    topic: %s`, dest.URL, results))
	s.send("paid")
	const key = "paid|1|queue_review"
	Contains(t, s.ok("review", "show", "1"), "the outcome is SUCCEEDED, and Finish failed", `"payments" does not exist`, "to run only Finish again")
	Equal(t, s.fields("state outcome ending", "ledger", "show", key), []string{"NEEDS_REVIEW null SUCCEEDED"})
	s.run("", "review", "failed", "1").fails(t, 2, "cannot change")
	Contains(t, s.run("", "run", "--drain").stderr, "the consumer's finish statement cannot run")

	s.Do("CREATE TABLE payments (request_id text, outcome text, destination text NOT NULL, reason text NOT NULL)")
	Equal(t, s.fields("state", "review", "retry", "1"), []string{"FINISHING"})
	Equal(t, s.fields("answer state dry_run", "ledger", "cancel", "early|1|queue_review", "--note", "by phone", "--by", "on call"), []string{"withdrawn null false"})
	s.send("declined", "silent", "early", "paid")
	// This command has no configuration, and so no Finish.
	decided := run(t, "", "review", "succeeded", "2", "--destination", "ch_9", "--by", "on call", "--database-url", s.URL)
	Contains(t, decided.stdout, "FINISHING", "once a worker has run")
	s.ok("run", "--drain")

	Equal(t, s.Strings("SELECT concat_ws(' / ', request_id, outcome, destination, reason) FROM payments ORDER BY 1"), []string{
		"declined / REJECTED /  / step send: the destination answered 402; it was refused", "early / CANCELLED /  / cancelled by on call: by phone",
		"paid / SUCCEEDED / ch'); DROP TABLE payments; -- / ", "silent / SUCCEEDED / ch_9 / on call decided: succeeded",
	})
	records := s.Read(results)
	Equal(t, [2]int{len(records), len(dest.Posts())}, [2]int{4, 3})
	Equal(t, string(records[3].Value), `{"consumer":"desk","key":"silent|1|queue_review","request_id":"silent","revision":1,"operation":"queue_review",`+
		`"outcome":"SUCCEEDED","destination":"ch_9","reason":"on call decided: succeeded"}`)

	late := s.run("", "ledger", "cancel", key)
	Equal(t, late.code, 3)
	Contains(t, late.stdout, "too late: it has already ended as SUCCEEDED")
	s.ok("status", "--check")

	// A list of entries can be imported elsewhere, and what was cancelled is not passed off as done.
	s.pipe(s.ok("ledger", "list", "--csv"), "ledger", "import", "--consumer", "copy", "-")
	Equal(t, s.fields("request_id", "ledger", "list", "--consumer", "copy"), []string{"paid", "silent"})
}

func TestTheSettingsOfFinishAndSupersedeAreChecked(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "handler: reviewqueue")
	const webhook = "handler: {type: webhook, url: 'http://localhost', finish: %s}"
	for consumer, want := range map[string]string{
		fmt.Sprintf(webhook, "{statement: SELECT @outcom}"):              "an unknown parameter (@outcom); there are @destination,",
		fmt.Sprintf(webhook, "{statement: INSRT}"):                       "syntax error",
		fmt.Sprintf(webhook, "{topic: no topic}"):                        "is not a Kafka topic name",
		fmt.Sprintf(webhook, "{topic: "+s.topic+"}"):                     "one that the consumer reads",
		"handler: {type: sql, statement: SELECT @outcome}":               "an unknown parameter (@outcome)",
		"handler: {type: sql, statement: SELECT 1, finish: {topic: t}}":  "finish is a setting of the type webhook",
		"supersede: true\nlate_revisions: apply\nhandler: 'reviewqueue'": "cannot supersede",
	} {
		s.configure("franz", consumer)
		s.run("", "run", "--drain").fails(t, 2, want)
	}
}

func TestAStepIsSignalledFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "handler: reviewqueue")
	s.register = func(_ context.Context, app *onceward.App, _ *pgxpool.Pool) error {
		app.Perform(onceward.Consumer{Name: "bank", Group: Name("bank"), Topics: []string{s.topic}, Operation: "pay"}, recovery.Effect{Steps: []recovery.Step{{
			Name: "charge", Do: func(context.Context, recovery.Call) (recovery.Result, error) {
				return recovery.Result{Accepted: true}, nil
			},
		}}})
		return nil
	}
	s.send("A")
	key := s.fields("key", "ledger", "list", "--consumer", "bank", "--state", "awaiting")[0]
	Contains(t, s.ok("ledger", "show", "--consumer", "bank", key), "was accepted under key", "ledger signal --consumer bank --step charge")
	s.ok("status", "--check")
	signal := func(key string, more ...string) []string {
		return append([]string{"ledger", "signal", key, "--consumer", "bank", "--step", "charge"}, more...)
	}
	s.run("", signal(key)...).fails(t, 2, "outcome")
	s.run("", signal(key, "--outcome", "failed")...).fails(t, 2, "succeeded rejected")
	s.run("", "ledger", "signal", key, "--consumer", "bank", "--step", "chrage", "--outcome", "rejected").fails(t, 2, `no step "chrage"`)
	s.run("", "ledger", "cancel", key).fails(t, 2, "choose a consumer", "bank, desk")
	s.run("", "ledger", "cancel", key, "--consumer", "bnak").fails(t, 2, "no consumer is named bnak")
	Equal(t, s.fields("answer dry_run", signal(key, "--outcome", "rejected", "--dry-run")...), []string{"taken true"})
	Equal(t, s.fields("answer", "ledger", "cancel", key, "--consumer", "bank", "--dry-run"), []string{"waiting"})
	Equal(t, s.fields("answer", signal(key, "--outcome", "succeeded", "--destination", "ch_1")...), []string{"taken"})
	s.ok("run", "--drain")
	Equal(t, s.fields("outcome destination reason", "ledger", "list", "--consumer", "bank"), []string{"SUCCEEDED ch_1 null"})

	// Signals can contradict one another before their key has an entry.
	Contains(t, s.ok(signal("B|1|pay", "--outcome", "succeeded")...), "kept")
	Equal(t, s.run("", signal("B|1|pay", "--outcome", "rejected")...).code, 3)
	Contains(t, s.ok("review", "show", "1"), "late", "an earlier signal said that it succeeded")
	s.ok("review", "dismiss", "1")
}

func TestADelayedEventIsListedAndCancelled(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "handler: reviewqueue")
	s.Do(`SELECT onceward.enqueue($1, r, 1, 'expire', '{}', event_id => 'timer-' || r, not_before => now() + interval '1 hour') FROM unnest(ARRAY['A', 'B', 'C']) r`, s.topic)
	s.Do(`SELECT onceward.enqueue($1, 'D', 1, 'expire', '{}')`, s.topic)
	Equal(t, s.fields("id request_id event_id", "outbox", "list", "--delayed"), []string{"1 A timer-A", "2 B timer-B", "3 C timer-C"})
	s.run("", "outbox", "list", "--delayed", "--discarded").fails(t, 2, "delayed")

	s.Do(`SELECT onceward.enqueue('t', 'E', 1, 'op', '{}', event_id => '3', not_before => now() + interval '1 hour')`)
	s.run("", "outbox", "cancel", "3").fails(t, 2, "row:3", "row:5")
	Equal(t, s.fields("id in_time", "outbox", "cancel", "row:5", "--dry-run"), []string{"5 true"})
	s.Do("DELETE FROM onceward.outbox WHERE id = 5")
	Equal(t, s.fields("in_time dry_run", "outbox", "cancel", "3", "--dry-run"), []string{"true true"})
	Equal(t, s.fields("id in_time", "outbox", "cancel", "timer-B"), []string{"2 true"})
	for range 2 {
		Contains(t, s.ok("outbox", "cancel", "1", "--note", "paid by phone", "--by", "on call"), "withdrawn in time")
	}
	for _, id := range []string{"4", "99", "timer-D"} {
		late := s.run("", "outbox", "cancel", id, "--json")
		Equal(t, late.code, 3)
		Contains(t, late.stdout, `"in_time":false`)
	}
	Equal(t, s.Strings("SELECT request_id FROM onceward.outbox ORDER BY id"), []string{"C", "D"})
	Equal(t, s.fields("reason discarded_by note", "outbox", "list", "--discarded", "--request-id", "A"), []string{"it was cancelled before its time on call paid by phone"})
}

func TestACancelOfAKeyThatWasNeverDeliveredNamesWhatItDoesNotReach(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "handler: {type: sql, statement: SELECT}")
	s.pipe(`{"request_id": "A", "revision": 1}`, "emit", "--topic", s.topic)
	s.ok("run", "--drain")
	Contains(t, s.ok("ledger", "cancel", "A|0|queue_review", "--by", "ops", "--note", "they rang"), "withdrawn", "does not reach A|1|queue_review, which is SUCCEEDED")
	s.run("", "ledger", "show", "A|0|queue_review").fails(t, 1, "not found", "cancelled by ops: they rang")
	s.run("", "ledger", "cancel", "A|1|queue_review", "--consumer", "dusk").fails(t, 2, "no consumer is named dusk")
	s.run("", "ledger", "signal", "A|1|queue_review", "--step", "send", "--outcome", "rejected").fails(t, 2, "waits for no signal")
}
