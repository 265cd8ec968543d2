package inbox_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
)

func TestAllSevenDispositionsAreAudited(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	records := recs(`A|2 "n":1`, `A|3`, `A|2 "n":1.0,"event_id":"again"`, `A|2 "n":2`, `A|1`, `B|1 "do":"fail"`, `B|1 "do":"fail"`, `|1`)
	at := time.Date(2026, 10, 14, 9, 0, 0, 0, time.UTC)
	records[2].Topic, records[2].Time, records[2].Position = "t", at, &event.Position{Partition: 3, Offset: 41}
	records[2].Headers = event.Headers{{Name: event.HeaderProducerVersion, Value: []byte("v6")}}

	results := r.send(records...)
	Equal(t, summary(results), lines(newDone, revisionDone, duplicate, conflict,
		"STALE_REVISION RECORDED SKIPPED", newParked, "IN_PROGRESS PENDING", "INVALID"))
	Equal(t, results[2].Destination, "at A|2")
	Equal(t, results[3].Diff, []ledger.Difference{{Field: "n", Stored: "1", Received: "2"}})
	Equal(t, r.effects(), lines("A|2", "A|3 after at A|2"))

	trail := Collect(t, r.books.Deliveries(t.Context(), ledger.DeliveryFilter{Consumer: "c"}))
	Equal(t, len(trail), len(results))
	for i, d := range trail {
		Equal(t, d.Disposition, results[i].Disposition)
	}
	Equal(t, trail[2], ledger.Delivery{
		ID: trail[2].ID, ReceivedAt: trail[2].ReceivedAt, Consumer: "c", Key: &event.Key{RequestID: "A", Revision: 2, Operation: "op"},
		Disposition: ledger.DuplicateSkipped, EventID: "again", Topic: "t", Position: records[2].Position, RecordTime: at,
		ProducerVersion: "v6", ConsumerVersion: "v7",
	})
	Equal(t, Collect(t, r.books.Deliveries(t.Context(), ledger.DeliveryFilter{Consumer: "c", RequestID: "A"})), trail[:5])
}

func TestCopiesAtOnceHaveOneEffect(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	// The second revision finds the head already there, which takes another path to the lock.
	for _, spec := range []string{"A|1", "A|2"} {
		release := make(chan struct{})
		r.hook = func(context.Context, pgx.Tx, inbox.Work) error { <-release; return nil }
		var all errgroup.Group
		for range 32 {
			all.Go(func() error {
				_, err := r.inbox.Deliver(t.Context(), rec(spec))
				return err
			})
		}
		r.AwaitBlocked(31)
		close(release)
		Must(t, all.Wait())
	}
	Equal(t, r.calls, map[string]int{"A|1": 1, "A|2": 1})
	Equal(t, r.effects(), lines("A|1", "A|2 after at A|1"))
	Equal(t, r.Count("onceward.deliveries WHERE disposition = 'DUPLICATE_SKIPPED'"), 62)
}

func TestRacingRevisionsLandInRisingOrder(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var all errgroup.Group
	for worker := range 8 {
		all.Go(func() error {
			for i := range 10 {
				revision := i*8 + worker
				if _, err := r.inbox.Deliver(t.Context(), recs(fmt.Sprint("A|", revision), fmt.Sprint("B|", revision))...); err != nil {
					return err
				}
			}
			return nil
		})
	}
	Must(t, all.Wait())
	Equal(t, r.Count(`(
		SELECT note, split_part(key, '|', 2)::int AS revision, lag(key) OVER chain AS before
		FROM effects WINDOW chain AS (PARTITION BY left(key, 1) ORDER BY n)) e
		WHERE note <> coalesce(' after at ' || before, '') OR revision <= split_part(before, '|', 2)::int`), 0)
	Equal(t, r.entry("A", 79).Outcome, ledger.Succeeded)
}

func TestTwoConsumersEachHandleAnEventOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	other := r.open(r.Pool, inbox.Consumer{Name: "d", Operation: "op"})
	for _, in := range []*inbox.Inbox{r.inbox, other} {
		results, err := in.Deliver(t.Context(), recs("A|1", "A|1", "|1")...)
		Must(t, err)
		Equal(t, summary(results), lines(newDone, duplicate, "INVALID"))
	}
	Equal(t, r.Strings("SELECT consumer FROM effects ORDER BY n"), lines("c", "d"))
	Equal(t, len(r.reviews()), 2)
}

func TestOperationsOfOneRequestAreSeparateKeys(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	Equal(t, r.deliver(`A|2`, `A|1 "operation":"ship"`, `A|2 "operation":"ship"`), lines(newDone, newDone, revisionDone))
}

func TestAnotherAmountIsAConflictInEveryState(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	Equal(t, r.deliver(`batch|1 "amount":1`, `batch|1 "amount":2`), lines(newDone, conflict))
	for _, state := range ledger.States() {
		first, other := string(state)+`|1 "amount":1`, string(state)+`|1 "amount":2`
		r.deliver(first)
		repeat := duplicate
		if state != ledger.Recorded {
			repeat = "IN_PROGRESS " + string(state)
			r.Do(`UPDATE onceward.entries SET state = $1, outcome = NULL, due_at = CASE WHEN $1 <> 'NEEDS_REVIEW' THEN now() END,
				finish = CASE WHEN $1 = 'FINISHING' THEN '{"outcome": "REJECTED"}'::jsonb END
				WHERE request_id = $1`, string(state))
		}
		before := r.entry(string(state), 1)
		_, standing, _ := strings.Cut(repeat, " ")
		Equal(t, r.deliver(other, first), lines("IDENTITY_CONFLICT "+standing, repeat))
		Equal(t, r.entry(string(state), 1), before)
		Equal(t, r.calls[string(state)+"|1"], 1)
	}
}

func TestAConflictIsReviewedOncePerDistinctContent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.deliver(`A|1 "n":1`, `A|1 "n":2`, `A|1 "n":2.0,"event_id":"x"`)
	r.deliver(`A|1 "n":2`, `A|1 "n":3`)
	reviews := r.reviews()
	Equal(t, len(reviews), 2)
	Equal(t, reviews[1].Diff, []ledger.Difference{{Field: "n", Stored: "1", Received: "3"}})
	Equal(t, reviews[1].Reason, "the payload differs from the stored one in n")

	received, err := r.books.ReviewedRecord(t.Context(), reviews[1].ID)
	Must(t, err)
	stored, err := r.books.Original(t.Context(), "c", *reviews[1].Key)
	Must(t, err)
	Equal(t, [][]byte{stored.Value, received.Value}, [][]byte{rec(`A|1 "n":1`).Value, rec(`A|1 "n":3`).Value})
}

func TestIntegersPastFloat64Conflict(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	Equal(t, r.deliver(`A|1 "n":9007199254740992`, `A|1 "n":9007199254740993`), lines(newDone, conflict))
	Equal(t, r.deliver(`B|9007199254740992`, `B|9007199254740993`), lines(newDone, revisionDone))
}

func TestNullEmptyAndJSONNullStayDistinct(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	payloads := [][]byte{nil, {}, []byte("null")}
	for i, first := range payloads {
		id := fmt.Sprint("R", i)
		// The handler gets the payload from the database, on its second attempt.
		var seen []byte
		r.hook = func(_ context.Context, _ pgx.Tx, work inbox.Work) error {
			if seen = work.Record.Value; work.Attempt == 1 {
				return errors.New("not now")
			}
			return nil
		}
		r.send(withHeaders(id, first))
		r.makeDue()
		Equal(t, seen, first)
		for j, second := range payloads {
			Equal(t, summary(r.send(withHeaders(id, second))), lines(map[bool]string{true: duplicate, false: conflict}[i == j]))
		}
	}
}

func TestNULAndBadUTF8AreStoredOrRefusedAndNeverStall(t *testing.T) {
	t.Parallel()
	const junk = "a\x00\xff"
	r := newRig(t)
	r.hook = func(_ context.Context, _ pgx.Tx, work inbox.Work) error {
		if work.Key.RequestID == "error" {
			return errors.New(junk + strings.Repeat("é", 5000))
		}
		return nil
	}
	everywhere := withHeaders("A", []byte(junk))
	everywhere.Topic, everywhere.Key, everywhere.Time = junk, []byte(junk), time.UnixMilli(math.MaxInt64)
	for _, name := range []string{junk, event.HeaderID, event.HeaderProducerVersion} {
		everywhere.Headers = append(everywhere.Headers, event.Header{Name: name, Value: []byte(junk)})
	}
	results := r.send(everywhere, withHeaders(junk, nil), rec("error|1"),
		rec(`B|1 "\u0000":"\u0000"`), rec(`B|1 "\u0000":"\u0000!"`), rec("C|1 \"note\":\"\xff\""), rec(`D|1 "event_id":"\u0000"`))
	Equal(t, summary(results), lines(newDone, "INVALID", newParked, newDone, conflict, newDone, newDone))
	Contains(t, results[1].Reason, "request_id is not valid UTF-8")
	Contains(t, r.entry("error", 1).Reason, `a\x00\xffé`, "é…")

	stored, err := r.books.Original(t.Context(), "c", results[0].Key)
	Must(t, err)
	Equal(t, stored, event.Record{Topic: `a\x00\xff`, Key: everywhere.Key, Value: everywhere.Value, Headers: everywhere.Headers})
}

func TestIdentity(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, c := range []struct{ headers, payload, want string }{
		{"", `{"request_id":"R1","revision":2,"operation":"x"}`, "R1|2|x"},
		{"", `{"request_id":104,"revision":"2"}`, "104|2|op"},
		{"", `{"request_id":1.04e2,"revision":2.0,"operation":null}`, "104|2|op"},
		{"", `{"request_id":"0104","revision":0}`, "0104|0|op"},
		{"", `{"request\u005fid":"a|b","revision":9223372036854775807}`, "a%7Cb|9223372036854775807|op"},
		{"", "\ufeff" + `{"request_id":"R1","revision":1}`, "R1|1|op"},
		{"", `{"request_id":"R1","revision":1,"x":1,"x":"\ud800"}`, "R1|1|op"},
		{"", `{"request_id":"R1","request_id":"R1","revision":1}`, "R1|1|op"},
		{"", `{"request_id":"R1","revision":1,"x":` + strings.Repeat("[", 600) + strings.Repeat("]", 600) + `}`, "R1|1|op"},
		{"ce_requestid=R1 ce_revision=007 ce_operation=x", "\x00avro", "R1|7|x"},
		{"ce_requestid=104", `{"request_id":104,"revision":1}`, "104|1|op"},

		{"", `{"revision":1}`, "no request_id: there is no ce_requestid header, and the payload has no request_id field"},
		{"", `{"Request_ID":"R1","revision":1}`, "no request_id"},
		{"", `{"data":{"request_id":"R1"},"revision":1}`, "no request_id"},
		{"", `{"request_id":"R1","revision":1,`, "the payload is not a JSON object"},
		{"", `{"request_id":"R1"}`, "no revision"},
		{"", `{"request_id":"R1","request_id":"R2","revision":1}`, "disagrees"},
		{"", `{"request_id":"R1","request_id":null,"revision":1}`, "neither valid text nor a number"},
		{"", `{"request_id":"\ud800","revision":1}`, "neither valid text nor a number"},
		{"", `{"request_id":["R1"],"revision":1}`, "neither valid text nor a number"},
		{"", `{"request_id":1.5,"revision":1}`, "must be text, or a whole number"},
		{"", `{"request_id":1e999999999,"revision":1}`, "must be text, or a whole number"},
		{"", `{"request_id":" ","revision":1}`, "request_id is blank"},
		{"", `{"request_id":"` + strings.Repeat("x", 513) + `","revision":1}`, "the limit is 512"},
		{"", `{"request_id":"R1","revision":1,"operation":""}`, "operation is blank"},
		{"", `{"request_id":"R1","revision":-1}`, "from 0 to 2^63-1"},
		{"", `{"request_id":"R1","revision":1.5}`, "from 0 to 2^63-1"},
		{"", `{"request_id":"R1","revision":9223372036854775808}`, "from 0 to 2^63-1"},
		{"ce_requestid=R1", `{"request_id":"r1","revision":1}`, `field request_id disagrees with header ce_requestid: "r1" against "R1"`},
		{"ce_revision=1 ce_revision=2", `{"request_id":"R1"}`, "disagrees"},
	} {
		record := event.Record{Value: []byte(c.payload)}
		for header := range strings.FieldsSeq(c.headers) {
			name, value, _ := strings.Cut(header, "=")
			record.Headers = append(record.Headers, event.Header{Name: name, Value: []byte(value)})
		}
		if got := r.send(record)[0]; strings.Count(c.want, "|") == 2 {
			Equal(t, got.Key.String(), c.want)
		} else {
			Equal(t, got.Disposition, ledger.Invalid)
			Contains(t, got.Reason, c.want)
		}
	}

	r.inbox = r.open(r.Pool, inbox.Consumer{Name: "c", Revision: new(int64(0))})
	results := r.send(event.Record{Value: []byte(`{"request_id":"F","operation":"x"}`)}, rec("F|1"))
	Equal(t, results[0].Key.String(), "F|0|x")
	Contains(t, results[1].Reason, "no operation", "sets no default", "set operation: NAME")
}

func TestAnInvalidRecordIsKeptOncePerPositionAndContent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	bad := func(offset int64, value string) event.Record {
		return event.Record{Topic: "t", Key: []byte("k"), Value: []byte(value), Position: &event.Position{Offset: offset}}
	}
	Equal(t, summary(r.send(rec("A|1"), bad(1, "junk"), rec("B|1"))), lines(newDone, "INVALID", newDone))
	r.send(bad(1, "junk"), bad(2, "junk"), bad(1, "other"))
	reviews := r.reviews()
	Equal(t, len(reviews), 3)
	Equal(t, reviews[0].Position, &event.Position{Offset: 1})
	kept, err := r.books.ReviewedRecord(t.Context(), reviews[0].ID)
	Must(t, err)
	Equal(t, kept, event.Record{Topic: "t", Key: []byte("k"), Value: []byte("junk")})
}

func TestAPayloadPastTheLimitIsInvalidWithItsPosition(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	fits, over := withHeaders("A", make([]byte, inbox.MaxPayloadBytes)), withHeaders("B", make([]byte, inbox.MaxPayloadBytes+1))
	over.Position = &event.Position{Partition: 1, Offset: 9}
	Equal(t, summary(r.send(fits, over, rec("C|1"))), lines(newDone, "INVALID", newDone))
	Equal(t, r.reviews()[0].Position, over.Position)
	Contains(t, r.reviews()[0].Reason, "16777217 bytes")
}

func TestChangedRulesJudgeTheStoredOriginal(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c *inbox.Consumer) { c.Material.Exclude = []string{"amount"} })
	r.deliver(`A|1 "amount":5,"sent_at":1`, `B|1 "amount":5`)

	r.consumer.Material.Exclude = []string{"sent_at"}
	r.inbox = r.open(r.Pool, r.consumer)
	Equal(t, r.deliver(`A|1 "amount":5,"sent_at":2`, `A|1 "amount":6,"sent_at":1`, `B|1`), lines(duplicate, conflict, conflict))

	// Identical bytes need no original.
	r.Do("UPDATE onceward.entries SET payload = NULL")
	Equal(t, r.deliver(`B|1 "amount":5`), lines(duplicate))
}

type handlerWithRules struct{ inbox.Handler }

func (handlerWithRules) Material() inbox.Material {
	return inbox.Material{Trim: []string{"a"}, FoldCase: []string{"a"}}
}

func TestTheConsumersRulesReplaceTheHandlersListByList(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c *inbox.Consumer) { c.Material.FoldCase = []string{} })
	log, _ := Log(t)
	var err error
	r.inbox, err = inbox.New(r.Pool, r.consumer, handlerWithRules{r}, inbox.Config{Logger: log})
	Must(t, err)
	Equal(t, r.deliver(`A|1 "a":"x"`, `A|1 "a":" x "`, `A|1 "a":"X"`), lines(newDone, duplicate, conflict))
}

func TestRevisionLinksPassOverThoseWithoutEffect(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, spec := range []string{`A|1`, `A|5 "do":"reject"`, `A|3`, `A|7`, `A|2`} {
		r.deliver(spec)
	}
	Equal(t, r.effects(), lines("A|1", "A|3 after at A|1", "A|7 after at A|3"))
	for revision, want := range map[int64]string{1: "A|3|op", 2: "A|3|op", 3: "A|7|op", 5: "A|7|op", 7: "<nil>"} {
		Equal(t, fmt.Sprint(r.entry("A", revision).SupersededBy), want)
	}
}

func TestLateRevisionsCanBeApplied(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c *inbox.Consumer) { c.LateRevisions = inbox.ApplyLate })
	r.deliver("A|1", "A|3")
	Equal(t, r.deliver("A|2"), lines("STALE_REVISION RECORDED SUCCEEDED"))
	Equal(t, r.effects(), lines("A|1", "A|3 after at A|1", "A|2 after at A|1 late"))
}

func TestListsRunPastOnePage(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var specs []string
	for i := range 1100 {
		specs = append(specs, fmt.Sprintf("R%d|%d", i%7, i), fmt.Sprintf(`R%d|%d "n":1`, i%7, i))
	}
	r.deliver(specs...)
	Equal(t, len(slices.Compact(r.entries())), 1100)
	Equal(t, len(r.reviews()), 1100)
	Equal(t, len(Collect(t, r.books.Deliveries(t.Context(), ledger.DeliveryFilter{Consumer: "c"}))), 2200)
}

func TestBadSettingsAreNamed(t *testing.T) {
	t.Parallel()
	for want, c := range map[string]inbox.Consumer{
		"consumer name":                    {Name: "a b"},
		"not a Kafka topic name":           {Name: "c", Topics: []string{"a,b"}},
		"the default revision is negative": {Name: "c", Revision: new(int64(-1))},
		"the default operation is blank":   {Name: "c", Operation: " "},
		"skip or apply":                    {Name: "c", LateRevisions: "drop"},
		"material trim":                    {Name: "c", Material: inbox.Material{Trim: []string{""}}},
		"cannot be negative":               {Name: "c", Workers: -1},
		"needs a pool and a handler":       {Name: "c"},
	} {
		_, err := inbox.New(nil, c, nil, inbox.Config{})
		Fails(t, err, want)
	}
}

func TestAMissingSchemaNamesTheCommand(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Do("DROP SCHEMA onceward CASCADE")
	_, err := r.inbox.Deliver(t.Context(), rec("A|1"))
	Fails(t, err, "run `onceward migrate`")
	Fails(t, r.inbox.Run(t.Context(), nil), "run `onceward migrate`")
}
