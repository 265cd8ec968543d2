package cli_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAConsumerThatKeepsOnlyUnfinishedPayloadsIsStillVerified(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "keep_payloads: unfinished\n"+replacing)
	s.Do("CREATE TABLE invoices (id serial, request text, cents int CHECK (cents > 0), run int)")
	s.emit(`{"request_id": "A", "revision": 1, "cents": 5}`, `{"request_id": "B", "revision": 1, "cents": 0}`)
	Equal(t, s.Strings("SELECT request_id FROM onceward.entries WHERE payload IS NOT NULL"), []string{"B"})
	s.ok("review", "failed", "1", "--note", "it is free")
	Equal(t, s.Count("onceward.entries WHERE payload IS NOT NULL"), 0)
	Contains(t, s.ok("verify", "--all"), "pruned")
}

func TestErasingReachesAnInvalidRecordWhoseEntryHasNoAuditRow(t *testing.T) {
	t.Parallel()
	const secret, same = `{"order": "R1", "revision": 1, "item": "secret"}`, `{"revision": 1}`
	record := func(key, id, value string) *kgo.Record {
		r := &kgo.Record{Key: []byte(key), Value: []byte(value)}
		if id != "" {
			r.Headers = []kgo.RecordHeader{{Key: "ce_id", Value: []byte(id)}}
		}
		return r
	}
	for name, c := range map[string]struct {
		locator    string
		own, other *kgo.Record
	}{
		"by its payload":  {"field:order", record("", "", secret), record("", "", `{"order": "R2", "revision": 1, "after": "R1"}`)},
		"by its key":      {"record_key", record("R1", "", same), record("R2", "", same)},
		"by its event id": {"event_id", record("", "R1", same), record("", "R2", same)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newInvoicing(t, "franz")
			for _, r := range []*kgo.Record{c.own, c.other} {
				r.Topic = s.topic
				s.Produce(r)
			}
			s.ok("consume", "--drain")
			s.configure("franz", "keep_payloads: unfinished\nidentity: {request_id: '"+c.locator+"'}\n"+invoicing)
			s.ok("replay", "--request-id", "R1")
			Equal(t, s.Count("invoices"), 1)
			s.ok("erase", "--request-id", "R1")
			Equal(t, s.Strings("SELECT record_offset::text FROM onceward.reviews WHERE payload IS NOT NULL"), []string{"1"})
		})
	}
}
