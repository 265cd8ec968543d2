package cli_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func (s *site) send(ids ...string) {
	s.t.Helper()
	for _, id := range ids {
		s.ProduceValues(s.topic, 0, fmt.Sprintf(`{"request_id": %q, "revision": 1}`, id))
	}
	s.ok("consume", "--drain")
}

func (s *site) standings() []string {
	return s.fields("request_id state outcome destination", "ledger", "list")
}

func TestAWebhookFromTheConfiguration(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		dest := NewDestination(t)
		dest.OnPost(func(p *Post) {
			if strings.Contains(p.Key, "declined") {
				p.Answer(http.StatusPaymentRequired, "bad token hunter2")
				return
			}
			p.Write()
			p.Answer(http.StatusServiceUnavailable, "")
		})
		s := newSite(t, driver, fmt.Sprintf(`handler:
  type: webhook
  url: %s
  lookup_url: %s
  repeat_safety: non_idempotent
  scope: charges
  rejected: [402]
  secret: hunter2
  headers: {Authorization: Bearer hunter2}`, dest.URL, dest.LookupURL()))
		s.send("R1", "declined", "R1")
		Equal(t, s.standings(), []string{"R1 RECORDED SUCCEEDED at charges|R1|1|queue_review|send", "declined RECORDED REJECTED null"})
		Equal(t, len(dest.Writes()), 1)
		Equal(t, dest.Posts()[0].Header.Get("Authorization"), "Bearer hunter2")
		Contains(t, s.ok("ledger", "show", "R1|1|queue_review"), "NEEDS_RECONCILIATION", "NON_IDEMPOTENT", "503", "DONE: SUCCEEDED, after 1 attempt")
		Equal(t, s.Count("(SELECT e::text AS row FROM onceward.entries e UNION ALL SELECT h::text FROM onceward.history h) r WHERE row LIKE '%hunter2%'"), 0)
	})
}

func TestSettlingUnknownOutcomes(t *testing.T) {
	t.Parallel()
	dest := NewDestination(t)
	dest.OnPost(func(p *Post) {
		if p.N > 1 || strings.Contains(p.Key, "|A|") {
			p.Write()
		}
		if p.N == 1 {
			p.HangUp()
		}
	})
	handler := "handler:\n  type: webhook\n  settle: 1ns\n  limits: {failures: 99}\n  url: " + dest.URL
	s := newSite(t, "franz", handler)
	for _, id := range []string{"A", "B", "C", "D"} {
		s.send(id)
	}
	Equal(t, s.fields("id kind request_id", "review", "list"), []string{"1 unknown A", "2 unknown B", "3 unknown C", "4 unknown D"})
	Contains(t, s.ok("ledger", "show", "B|1|queue_review"), "BLOCKED: ", "may have taken effect, under key desk|B|1|queue_review|send",
		"onceward review retry 2 --confirm-no-effect", "onceward review succeeded 2 --destination")

	s.configure("franz", "handler: reviewqueue")
	o := s.run("", "reconcile")
	Equal(t, o.code, 3)
	Contains(t, o.stdout, "has no lookup for the consumer")
	s.configure("franz", handler+"\n  lookup_url: "+dest.LookupURL())
	o = s.run("", "reconcile", "--consumer", "desk", "--json", "--brokers", "unused")
	Equal(t, o.code, 3)
	Contains(t, o.stdout, `"request_id":"A","revision":1,"operation":"queue_review","step":"send","lookup":"PRESENT","resolved":true`)
	Contains(t, o.stderr, "3 outcomes are still unknown", "ledger show --consumer NAME KEY")
	Contains(t, o.stdout, `"mend":null`, "onceward review retry 2 --confirm-no-effect", "onceward review succeeded 4")

	s.run("", "review", "retry", "2").fails(t, 2, "may have taken effect", "--confirm-no-effect")
	s.run("", "review", "retry", "--consumer", "desk").fails(t, 0, "Decided 0 reviews")
	s.run("", "review", "failed", "--kind", "unknown").fails(t, 2, "--kind", "must be one of [failed]")
	s.run("", "review", "failed", "--consumer", "desk").fails(t, 0, "Decided 0 reviews")
	s.run("", "review", "retry", "--consumer", "desk", "--confirm-no-effect", "--note", "checked").fails(t, 2, "one by one")
	Equal(t, s.Count("onceward.reviews WHERE closed_at IS NULL"), 3)
	Contains(t, s.ok("review", "failed", "2", "--dry-run"), "failed (dry run)", "RECORDED FAILED")
	s.ok("review", "retry", "2", "--confirm-no-effect", "--note", "checked", "--by", "night shift")
	s.ok("review", "succeeded", "3", "--destination", "by hand")
	s.ok("review", "failed", "4", "--note", "cancelled")
	s.run("", "review", "failed", "2").fails(t, 1, "already closed (retry, by night shift)")
	Equal(t, s.fields("resolution decided_by note", "review", "show", "2"), []string{"retry night shift checked"})

	s.ok("run", "--drain")
	s.ok("reconcile")
	Equal(t, s.standings(), []string{
		"A RECORDED SUCCEEDED at desk|A|1|queue_review|send", "B RECORDED SUCCEEDED at desk|B|1|queue_review|send",
		"C RECORDED SUCCEEDED by hand", "D RECORDED FAILED null",
	})
	Equal(t, len(dest.Writes()), 2)
}

func TestDecidingByFilterAndByKey(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "handler: {type: sql, statement: 'INSERT INTO invoices VALUES (@key)'}\nretry: {attempts: 1}")
	s.ProduceValues(s.topic, 0, `{"request_id": "A", "revision": 2}`, `{"request_id": "A", "revision": 2, "n": 1}`, `{"request_id": "A", "revision": 1}`, "junk")
	s.send("B")
	conflict := s.fields("id", "review", "list", "--kind", "conflict")[0]
	s.run("", "review", "retry", conflict).fails(t, 2, "can only be dismissed", "review accept")
	s.run("", "review", "dismiss").fails(t, 2, "give a review's id")
	Equal(t, s.fields("request_id", "review", "dismiss", "--consumer", "desk"), []string{"A", "null"})

	s.Do("CREATE TABLE invoices (key text)")
	s.ok("review", "failed", s.fields("id", "review", "list")[0])
	Equal(t, s.fields("request_id state", "review", "retry", "--kind", "failed"), []string{"B PENDING"})
	Equal(t, s.fields("state", "review", "retry", "A|1|queue_review"), []string{"PENDING"})
	s.ok("run", "--drain")
	Equal(t, s.Strings("SELECT key FROM invoices ORDER BY key"), []string{"A|1|queue_review", "B|1|queue_review"})
	Equal(t, s.fields("id", "review", "list"), nil)
}

func TestAPausedConsumerTakesNothingUntilItIsResumed(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		s := newSite(t, driver, "handler: reviewqueue")
		Equal(t, s.ok("pause", "--consumer", "desk", "--note", "moving", "--by", "ops"), "Consumer desk is now paused.\n")
		s.ProduceValues(s.topic, 0, `{"request_id": "R1", "revision": 1}`)
		s.run("", "run", "--drain").fails(t, 3, "paused by ops (moving)", "onceward resume --consumer desk")

		running, logged := s.background("run")
		logged.Await(t, "paused by ops")
		Equal(t, s.Count("onceward.deliveries"), 0)
		s.ok("resume", "--consumer", "desk")
		Eventually(t, "it is consumed", func() bool { return s.Count("onceward.queue_items") == 1 })
		Must(t, running.Stop())
	})
}

func TestForwardingGivesAStreamOfFirstDeliveries(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		clean := Broker(t).Topic(1)
		s := newSite(t, driver, "handler: {type: forward, topic: "+clean+"}")
		s.ProduceValues(s.topic, 0, fileLines(t, deskEvents)...)
		headers := []kgo.RecordHeader{
			{Key: "ce_requestid", Value: []byte("X")}, {Key: "ce_revision", Value: []byte("1")}, {Key: "ce_id", Value: []byte("EX")},
			{Key: "ce_time", Value: []byte("2026-10-14T09:00:00.000000Z")}, {Key: "ce_source", Value: []byte("/shop")}, {Key: "own", Value: []byte{0xff}},
		}
		s.Produce(&kgo.Record{Topic: s.topic, Key: []byte("k"), Headers: headers})
		s.ok("run", "--drain")

		var got []string
		for _, record := range s.Read(clean) {
			sent := map[string]string{}
			for _, h := range record.Headers {
				sent[h.Key] = string(h.Value)
			}
			got = append(got, sent["ce_id"]+" "+string(record.Key)+" "+sent["ce_operation"])
			for _, h := range headers {
				Equal(t, sent["ce_id"] != "EX" || sent[h.Key] == string(h.Value) && record.Value == nil, true)
			}
		}
		Equal(t, slices.Sorted(slices.Values(got)), []string{
			"E001 R101 queue_review", "E002 R102 queue_review", "E003 R103 queue_review", "E004 R104 queue_review",
			"E010 R109 queue_review", "E011 R104 queue_review", "EX k queue_review",
		})
	})
}

func TestRetryPlan(t *testing.T) {
	t.Parallel()
	const base = `"max_retries": 5, "latency_budget_ms": 60000`
	plan := func(input string) outcome {
		return run(t, input, "retry", "plan", "--now", "2026-10-14T12:00:00Z", "--seed", "1")
	}
	Equal(t, plan("\ufeff"+`{"status_code": 429, "retry_count": 0, "retry_after_header": "0", "idempotency_key": "k", `+base+`}
		{"status_code": 503, "retry_count": 1e30, "retry_after_header": null, "error_type": "unavailable", "idempotency_key": null, `+base+"}"), outcome{stdout: `` +
		`{"action":"retry","delay_ms":0,"jitter_ms":0,"escalation_reason":null,"next_retry_at":"2026-10-14T12:00:00.000Z","idempotency_key_preserved":true}` + "\n" +
		`{"action":"escalate","delay_ms":0,"jitter_ms":0,"escalation_reason":"max_retries_exceeded","next_retry_at":null,"idempotency_key_preserved":false}` + "\n"})

	huge := `{"status_code": 500, "retry_count": 4000000000, "max_retries": 1e30, "latency_budget_ms": 1e30}`
	Contains(t, plan(huge).stdout, `"delay_ms":30000`)
	Equal(t, plan(huge), plan(huge))

	for fields, want := range map[string]string{
		`"retry_count": 0`:                                        "status_code is missing",
		`"status_code": "500", "retry_count": 0`:                  "status_code must be a whole number",
		`"status_code": 99, "retry_count": 0`:                     "status_code must be from 100 to 599",
		`"status_code": 500, "retry_count": -1`:                   "retry_count (-1) is negative",
		`"status_code": 500, "retry_count": 1.5`:                  "retry_count must be a whole number",
		`"status_code": 500, "retry_count": 0, "error_type": "x"`: "error_type must be rate_limited",
		`"status_code": 500, "retry_count": 0, "error_type": 5`:   "error_type must be text or null",
		`"status_code": 500, "retry_count": 0, "retries": 1`:      `"retries" is not a known field`,
		`"status_code": 500, "status_code": 400`:                  "status_code",
	} {
		plan("{"+fields+", "+base+"}").fails(t, 2, want)
	}
	plan("").fails(t, 2, "empty")
	plan("[]").fails(t, 2, "not a JSON object")
}
