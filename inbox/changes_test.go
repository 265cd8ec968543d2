package inbox_test

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/entry"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// connector writes change events of one table, each at the next offset.
type connector struct {
	*logged
	offset int64
}

func newConnector(t *testing.T, change ...func(*inbox.Consumer)) *connector {
	t.Helper()
	return &connector{logged: newLogged(t, func(c *inbox.Consumer) {
		c.Envelope = inbox.DebeziumCDC
		for _, apply := range change {
			apply(c)
		}
	})}
}

// write turns "u K=v 90 @7" into an update of row K at LSN 90, committed at microsecond 7. A value that ends in ~ leaves another out.
func (c *connector) write(specs ...string) (records []event.Record) {
	for _, spec := range specs {
		var op, content, lsn string
		var us int64
		_, err := fmt.Sscanf(spec, "%s %s %s @%d", &op, &content, &lsn, &us)
		Must(c.t, err)
		key, value, _ := strings.Cut(content, "=")
		value, partial := strings.CutSuffix(value, "~")
		row := fmt.Sprintf(`{"do":%q}`, value)
		if partial {
			row = fmt.Sprintf(`{"do":%q,"big":"__debezium_unavailable_value"}`, value)
		}
		records = append(records, event.Record{
			Topic: "t", Key: fmt.Appendf(nil, `{"id":%q}`, key), Position: &event.Position{Offset: c.offset}, Time: time.UnixMilli(1 + c.offset),
			Value: fmt.Appendf(nil, `{"op":%q,"after":%s,"ts_ms":%d,"source":{"name":"db","schema":"public","table":"t","lsn":%s,"ts_us":%d}}`, op, row, c.offset, lsn, us),
		})
		c.offset++
	}
	return records
}

func (c *connector) stream(specs ...string) string {
	c.t.Helper()
	return c.take(c.write(specs...)...)
}

func (c *connector) row(key string) string {
	return strings.NewReplacer(`{"do":"`, "", `"}`, "").Replace(strings.Join(c.applied[key], " "))
}

func TestSnapshotsAndRestartsLeaveTheNewestRowOnTop(t *testing.T) {
	t.Parallel()
	c := newConnector(t, func(c *inbox.Consumer) { c.KeepPayloads = inbox.UnfinishedPayloads })
	// The update wrote before the snapshot, and committed after it.
	all := c.write("r K=a 100 @10", "u K=b 90 @9", "u K=c 120 @12")
	Equal(t, c.take(all...), "new:100 new:101 new:120")
	Equal(t, c.stream("u K=b 90 @9", "u K=c 120 @12", "u K=missed 110 @11"), "duplicate:101 duplicate:120 stale:110")
	// Two snapshots and the next change can all have one LSN, and an incremental snapshot has none.
	later := c.write("r K=d 130 @13", "r K=e 130 @13", "r K=d 130 @14", "d K=- 130 @15", "c K=f 140 @16", "r K=g null @17")
	Equal(t, c.take(later...), "new:130 new:131 new:132 new:133 new:140 new:141")
	Equal(t, strings.Count(c.take(append(all, later...)...), "duplicate"), 9)
	Equal(t, c.row("K"), "a b c d e d - f g")

	// A replay is the first to see these.
	unseen := c.write("r L=a 100 @10", "u L=b 150 @20", "r L=c null @21")
	Equal(t, c.stream("r L=d 200 @30"), "new:200")
	Equal(t, c.take(unseen...), "stale:100 stale:150 stale:0")
	Equal(t, c.stream("r L=copy 101 @10"), "stale:101")
	Equal(t, len(c.reviews()), 0)
}

func TestAChangeOfServerIsAcceptedOnceForAllRows(t *testing.T) {
	t.Parallel()
	c := newConnector(t)
	c.stream("c A=a 500 @10", "c B=a 510 @11", "c C=a 520 @12")
	Equal(t, c.stream("u A=b 20 @50", "u A=c~ 30 @51", "r B=b 40 @52", "d B=- 510 @53"), "invalid invalid new:511 invalid")
	Contains(t, c.reviews()[0].Reason, "source server has changed")
	Equal(t, c.decideAll(entry.ChoseRetry), lines("SUCCEEDED", "SUCCEEDED", "SUCCEEDED"))
	Equal(t, c.stream("u A=b 20 @50", "u A=d 60 @54", "u C=b 70 @55"), "duplicate:501 new:503 new:521")
	Equal(t, lines(c.row("A"), c.row("B"), c.row("C")), lines("a b c d", "a b -", "a b"))
	Equal(t, c.stream("u C=third 10 @90"), "invalid")
}

func TestNoDeltaIsSkipped(t *testing.T) {
	t.Parallel()
	c := newConnector(t)
	c.stream("u F=break 10 @1", "u F=b~ 20 @2")
	Equal(t, c.entries(), lines("F|10|db.public.t NEEDS_REVIEW 1", "F|20|db.public.t PENDING 0"))
	c.decideAll(entry.ChoseFailed)

	missed := c.write("u K=a 10 @1")
	Equal(t, c.stream("u K=b~ 20 @2", "d Old=- 30 @3", "c New=a~ 30 @3"), "new:20 new:30 invalid")
	Equal(t, c.take(missed...), "invalid")
	Contains(t, c.reviews()[0].Reason, "lacks large values", "snapshot the row again", "REPLICA IDENTITY FULL")
	Contains(t, c.reviews()[1].Reason, "older than a change that left out large values")
	Equal(t, c.decideAll(entry.ChoseRetry), lines("open", "open"))
	Equal(t, len(c.reviews()), 2)

	c.stream("r K=whole null @4", "r New=whole null @4")
	Equal(t, c.decideAll(entry.ChoseRetry), lines("", "SKIPPED"))
	Equal(t, lines(c.row("K"), c.row("New")), lines("b whole", "whole"))
	Equal(t, c.stream("r Early=whole 50 @6", "c Early=a~ 40 @5"), "new:50 new:51")
	Equal(t, len(c.reviews()), 0)
}

func TestCapturedChangeEvents(t *testing.T) {
	t.Parallel()
	c := newConnector(t)
	captured := func(topics ...string) []event.Record {
		return CapturedChanges(t, "../testdata/debezium-changes.jsonl", topics...)
	}
	// The two rows swap their keys, so that key 2 is created before it is deleted.
	c.take(captured("plain.public.swap")[:8]...)
	Equal(t, len(c.reviews()), 1)
	Contains(t, c.reviews()[0].Reason, "gave this key to a second row", "if the source has a row with this key, dismiss it")
	Contains(t, c.applied["1"][2], `"v":"b"`)
	Contains(t, c.applied["2"][len(c.applied["2"])-1], `"v":"a"`)

	// Row 1 of this table has a lower LSN than row 1 of that one.
	var got []string
	c.hook = func(_ context.Context, _ pgx.Tx, w inbox.Work) error {
		got = append(got, fmt.Sprintf("%s %s %s %s %.28s", w.Key.Operation, w.Type, w.Record.Headers.Get(inbox.HeaderTable), w.Record.Headers.Get(inbox.HeaderRowKey), w.JSON()))
		return nil
	}
	c.take(captured("schema.public.t", "schema.transaction", "schema.message", "__debezium-heartbeat.schema")...)
	Equal(t, got, lines(
		`schema.public.t snapshot public.t {"id":1} {"id":1,"name":"one","body":`,
		`schema.public.t snapshot public.t {"id":2} {"id":2,"name":"two","body":`,
		`schema.public.t update public.t {"id":1} {"id":1,"name":"uno","price"`,
		`schema.public.t delete public.t {"id":1} `,
		`schema.public.t delete public.t {"id":2} `))
	Equal(t, len(c.reviews()), 2)
}

func TestAChangeIsOpenedAfterItsDecodersAtEachAttempt(t *testing.T) {
	t.Parallel()
	c := newConnector(t, func(c *inbox.Consumer) {
		c.Types = []string{"update", "delete"}
		c.Decode = func(_ context.Context, r event.Record) ([]byte, error) { return r.Value[1:], nil }
		c.DecodeKey = func(_ context.Context, r event.Record) ([]byte, error) { return r.Key[1:], nil }
	})
	records := c.write("c K=a 5 @1", "u K=flake~ 10 @1", "d K=- 20 @2")
	for i, r := range records {
		records[i].Key, records[i].Value = bytes.Join([][]byte{nil, r.Key}, []byte{0}), bytes.Join([][]byte{nil, r.Value}, []byte{0})
	}
	Equal(t, c.take(records...), "ignored new:10 new:20")
	c.Do("SET LOCAL ledger.writer = 'on'; UPDATE onceward.entries SET due_at = now() WHERE due_at IS NOT NULL")
	c.drain()
	Equal(t, c.row("K"), "flake -")
	Equal(t, c.Strings("SELECT feature FROM onceward.features ORDER BY 1"), lines("debezium_cdc", "decode_key"))
}
