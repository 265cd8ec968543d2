package inbox_test

import (
	"bytes"
	"context"
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/retry"
)

// unframeKey takes JSON from behind a zero and one byte that stands for a schema.
func unframeKey(_ context.Context, record event.Record) ([]byte, error) {
	switch {
	case record.Key[0] != 0:
		return record.Key, nil
	case record.Key[1] == 'x':
		return nil, errors.New("no such schema")
	case record.Key[1] == 'w':
		return nil, retry.Transient(errors.New("the registry is down"))
	}
	return record.Key[2:], nil
}

func withKey(key, value string) event.Record {
	return event.Record{Topic: "t", Key: []byte(key), Value: []byte(value)}
}

func TestIdentityReadsTheDecodedKeyAndTheLedgerKeepsItsBytes(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c *inbox.Consumer) {
		c.DecodeKey, c.Identity = unframeKey, inbox.Identity{RequestID: "record_key", Revision: inbox.Nowhere}
		c.Decode = func(_ context.Context, record event.Record) ([]byte, error) {
			if !bytes.HasPrefix(record.Value, []byte("{")) {
				return nil, errors.New("it is no object")
			}
			return record.Value, nil
		}
	})
	var handed []string
	r.hook = func(_ context.Context, _ pgx.Tx, work inbox.Work) error {
		handed = append(handed, string(work.Record.Key))
		return nil
	}
	for _, c := range []struct {
		key, value, request string
		want                ledger.Disposition
		reason              string
	}{
		{"\x00a\"O-\\u0031\"", "{}", "O-1", "NEW", ""},
		{"\x00b\"O-1\"", "{}", "O-1", "DUPLICATE_SKIPPED", ""},
		{"O-1", "{}", "O-1", "DUPLICATE_SKIPPED", ""},
		{`"O-1"`, "{}", `"O-1"`, "NEW", ""},
		{"\x00a17", "{}", "17", "NEW", ""},
		{"\x00anull", "{}", "", "INVALID", "has no key"},
		{"", "{}", "", "INVALID", "has no key"},
		{"\x00a", "{}", "", "INVALID", "returned nothing for the record key"},
		{"\x00x", "{}", "", "INVALID", "the record key could not be decoded: no such schema"},
		{"\x00a\"O-2\"", "bad", "", "INVALID", "the payload could not be decoded"},
	} {
		result := r.send(withKey(c.key, c.value))[0]
		Equal(t, result.Disposition, c.want)
		Equal(t, result.Key.RequestID, c.request)
		Contains(t, result.Reason, c.reason)
	}
	Equal(t, handed, []string{"\x00a\"O-\\u0031\"", `"O-1"`, "\x00a17"})
	stored, err := r.books.Original(t.Context(), "c", event.Key{RequestID: "17", Operation: "op"})
	Must(t, err)
	Equal(t, string(stored.Key), "\x00a17")
	Equal(t, r.Count("onceward.reviews WHERE request_id = 'O-2'"), 1)

	// A key that may yet be decoded outranks a payload that cannot be.
	reviews := len(r.reviews())
	for _, value := range []string{"{}", "bad"} {
		_, err = r.inbox.Deliver(t.Context(), withKey("\x00w", value))
		Fails(t, err, "cannot be decoded for now", "the registry is down")
	}
	Equal(t, len(r.reviews()), reviews)
}

func TestAKeyIsDecodedOnlyForAnIdentityThatReadsIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c *inbox.Consumer) {
		c.DecodeKey, c.Identity = unframeKey, inbox.Identity{RequestID: inbox.FromField("record_key"), Revision: inbox.Nowhere}
	})
	Equal(t, r.send(withKey("\x00x", `{"record_key": "O-1"}`))[0].Disposition, "NEW")

	for _, c := range []struct {
		place        inbox.Locator
		key, request string
	}{
		{inbox.FromKeyField("id"), "\x00a{\"id\": 3}", "3"},
		{inbox.FromAll(inbox.FromField("tenant"), "record_key"), "\x00a4", "acme/4"},
	} {
		r.consumer.Identity.RequestID = c.place
		r.inbox = r.open(r.Pool, r.consumer)
		Equal(t, r.send(withKey(c.key, `{"tenant": "acme"}`))[0].Key.RequestID, c.request)
	}

	r.consumer.Identity = inbox.Identity{Func: func(record event.Record) (event.Key, error) {
		return event.Key{RequestID: string(record.Key)}, nil
	}}
	r.inbox, r.hook = r.open(r.Pool, r.consumer), func(context.Context, pgx.Tx, inbox.Work) error { return nil }
	tombstone := event.Record{Topic: "t", Key: []byte("\x00a\"O-2\"")}
	Equal(t, r.send(tombstone)[0].Key.RequestID, "O-2")
}
