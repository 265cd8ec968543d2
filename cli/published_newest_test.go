package cli_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAnEventGoesWithItsLaterOnesWhereARevisionIsTheRecordsPlace(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{"offset", "record_time"} {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			s := newKeeping(t, "franz", "identity: {request_id: record_key, revision: "+revision+"}\n"+
				`handler: {type: sql, statement: "INSERT INTO invoices VALUES (@request_id::text || (@payload::jsonb->>'n'))"}`)
			s.Do("ALTER TABLE invoices ADD turn serial")
			s.publish(`a1 A put {"n":1} A`, `b1 B put {"n":1} B`)
			s.loseUnread()
			s.publish(`a2 A put {"n":2} A`)
			s.Produce(&kgo.Record{Topic: s.topic, Key: []byte("B"), Value: []byte(`{"n":2}`), Headers: []kgo.RecordHeader{{Key: "ce_operation", Value: []byte("put")}}})
			s.send()
			Equal(t, s.verifyArrivals().lost, []string{"a1", "b1"})

			// B's later record is another producer's, so it cannot be sent after b1.
			sent, output := s.republish(3, "--missing-for", "desk")
			Equal(t, sent, []string{"a1 queued", "b1 held", "a2 queued"})
			Contains(t, output, "consumer desk takes its revision from "+revision)
			s.ok("run", "--drain")
			Equal(t, s.Strings("SELECT key FROM invoices ORDER BY left(key, 1), turn"), []string{"A2", "A1", "A2", "B2"})
			Equal(t, s.verifyArrivals().lost, []string{"b1"})
		})
	}
}
