package wire_test

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/wire"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

var (
	sent  = event.Event{ID: "e", RequestID: "A", Revision: 2, Operation: "op", Time: time.UnixMicro(1e15 + 1), Payload: []byte("{}")}
	facts = wire.Facts{Key: event.Key{RequestID: "A", Revision: 2, Operation: "op"}, EventID: "e", CreatedAt: time.UnixMicro(1e15 + 64)}
)

func TestOurOwnHeadersAreStoredAsTheseBytes(t *testing.T) {
	short, implied := wire.Shorten(sent.Record(), facts)
	Equal(t, short, event.Record{Value: sent.Payload})
	Equal(t, implied, []byte{0x85, 0xff, 126})
}

func TestAnyRecordSurvivesShortening(t *testing.T) {
	values := rapid.SampledFrom([][]byte{nil, {}, []byte("A"), []byte("02"), []byte("other"), []byte("0000-01-01T00:00:00.000000Z"),
		[]byte("9999-12-31T23:59:59.999999Z"), []byte("2001-09-09T01:46:40Z"), []byte("2001-09-09T01:46:40.000000+01:00"),
		[]byte("2001-09-09T1:46:40.0000000Z"), []byte("2001-09-09T01:46:40,000000Z"), []byte("2001-09-09t01:46:40.000000Z"), []byte("2001-02-30T01:46:40.000000Z")})
	Property(t, func(t *rapid.T) {
		r := sent.Record()
		for range rapid.IntRange(0, 5).Draw(t, "changes") {
			at := rapid.IntRange(0, len(r.Headers)-1)
			switch i, j := at.Draw(t, "i"), at.Draw(t, "j"); rapid.IntRange(0, 5).Draw(t, "change") {
			case 0:
				r.Headers[i], r.Headers[j] = r.Headers[j], r.Headers[i]
			case 1:
				r.Headers = slices.Delete(r.Headers, i, i+1)
			case 2:
				r.Headers = slices.Insert(r.Headers, i, r.Headers[j])
			case 3:
				r.Headers[i].Value = values.Draw(t, "value")
			case 4:
				r.Headers[i].Name = rapid.SampledFrom([]string{"", "traceparent", event.HeaderProducerVersion}).Draw(t, "name")
			case 5:
				r.Key = values.Draw(t, "key")
			}
		}
		short, implied := wire.Shorten(r, facts)
		restored, err := wire.Restore(short, facts, implied)
		Must(t, err)
		Equal(t, restored, r)
	})
}
