package inbox_test

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
)

func TestHeadersThatRepeatTheKeyAreStoredOnlyWhereTheFirstReleaseNeedsThem(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	send := func(id, payload string) (key event.Key, sent event.Record) {
		sent = event.Event{ID: "e", RequestID: id, Revision: 1, Operation: "op", Source: "shop", Time: time.Now(), Payload: []byte(payload)}.Record()
		key = r.send(sent)[0].Key
		stored, err := r.books.Original(t.Context(), "c", key)
		Must(t, err)
		Equal(t, stored, sent)
		return key, sent
	}
	key, sent := send("done", `{}`)
	send("parked", `{"do": "fail"}`)
	r.consumer.Decode = func(_ context.Context, record event.Record) ([]byte, error) { return record.Value, nil }
	r.inbox = r.open(r.Pool, r.consumer)
	r.send(event.Event{ID: "e", RequestID: "decoded", Revision: 1, Operation: "op", Source: "shop", Time: time.Now(), Payload: []byte(`{}`)}.Record())
	r.consumer.Decode = nil
	r.consumer.Lookup = func(context.Context, pgx.Tx, inbox.Work, string) (int, error) { return 1, nil }
	r.inbox = r.open(r.Pool, r.consumer)
	send("looked-up", `{}`)
	Equal(t, r.Strings("SELECT request_id FROM onceward.entries WHERE record_key IS NULL AND length(headers) < 30"), lines("done"))

	var again event.Record
	r.hook = func(_ context.Context, _ pgx.Tx, work inbox.Work) error { again = work.Record; return nil }
	for _, err := range r.operator().Redo(t.Context(), "c", recovery.Redoing{Keys: []event.Key{key}}, recovery.Mending{Note: "again"}) {
		Must(t, err)
	}
	r.drain()
	Equal(t, again.Key, sent.Key)
	Equal(t, again.Headers, sent.Headers)

	// This is how the first release erases.
	r.Do("SET LOCAL ledger.writer = on; UPDATE onceward.entries SET record_key = NULL, headers = NULL, payload = NULL, removed = 'erased' WHERE request_id = 'done'")
	stored, err := r.books.Original(t.Context(), "c", key)
	Must(t, err)
	Equal(t, stored, event.Record{})
}

func (r *rig) operator() recovery.Operator {
	return recovery.Operator{Pool: r.Pool, Name: "ann", Inboxes: map[string]*inbox.Inbox{"c": r.inbox}}
}

func keepingUnfinished(c *inbox.Consumer) { c.KeepPayloads = inbox.UnfinishedPayloads }

func (r *rig) withPayloads() []string {
	return r.Strings("SELECT request_id FROM onceward.entries WHERE num_nonnulls(payload, headers, record_key) > 0 OR removed IS NULL ORDER BY 1")
}

func TestOnlyUnfinishedEntriesKeepTheirPayloads(t *testing.T) {
	t.Parallel()
	r := newRig(t, keepingUnfinished)
	r.deliver(`A|2 "n":1`, `B|1 "do":"flake"`, `C|1 "do":"reject"`, `D|1 "do":"break"`)
	Equal(t, r.withPayloads(), lines("B", "D"))
	Equal(t, r.Strings("SELECT request_id FROM onceward.deliveries ORDER BY id"), lines("B", "D"))
	Equal(t, r.Strings("SELECT attempt_version FROM onceward.entries WHERE request_id = 'A'"), lines("v7"))
	Equal(t, r.Strings("SELECT feature FROM onceward.features"), lines("keep_payloads"))

	Equal(t, r.deliver(`A|2 "n":1`, `A|2  "n": 1.0`, `A|2 "n":2`, "A|1"), lines(duplicate, duplicate, conflict, "STALE_REVISION RECORDED SKIPPED"))
	Equal(t, r.Count("onceward.deliveries WHERE request_id = 'A'"), 4)

	// The setting is younger than these two entries.
	r.consumer.KeepFields = []string{"do"}
	r.inbox = r.open(r.Pool, r.consumer)
	r.Do("SET LOCAL ledger.writer = on; UPDATE onceward.entries SET due_at = now() WHERE due_at IS NOT NULL")
	r.drain()
	Equal(t, r.withPayloads(), lines("D"))
	_, err := r.operator().Decide(t.Context(), r.reviews()[0].ID, recovery.Decision{Choice: recovery.Failed, Note: "no"})
	Must(t, err)
	r.deliver(`E|1 "do":"nothing"`)
	Equal(t, r.withPayloads(), nil)
	Equal(t, r.Strings("SELECT fields ->> 'do' FROM onceward.entries WHERE fields IS NOT NULL ORDER BY request_id"), lines("flake", "break", "nothing"))
	Equal(t, r.effects(), lines("A|2", "B|1", "E|1"))

	_, err = r.operator().Prune(t.Context(), "c", recovery.Pruning{})
	Must(t, err)
	Equal(t, r.Count("onceward.history"), 0)
}

func TestAnUnknownChoiceOfPayloadsIsRefused(t *testing.T) {
	t.Parallel()
	Fails(t, inbox.Consumer{Name: "c", KeepPayloads: "none"}.Validate(), `keep_payloads must be all or unfinished, not "none"`)
}
