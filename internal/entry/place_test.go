package entry_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/entry"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// mirror takes the records of one request, and shows the value with the highest revision.
type mirror struct {
	entry.Snapshot
	values   map[int64]string
	top, ids int64
}

func newMirror() *mirror {
	places := entry.Places{Trails: map[entry.Series]*entry.Trail{}, Rewinds: map[entry.Partition]int{}}
	return &mirror{Snapshot: entry.Snapshot{SkipLate: true, Places: places}, values: map[int64]string{}}
}

type logRecord struct {
	placing entry.Placing
	value   string
}

func (m *mirror) take(t *rapid.T, r logRecord) (revision int64) {
	m.ids++
	d := &entry.Delivery{Arrival: entry.Arrival{ID: m.ids, Key: &event.Key{RequestID: "K"}}, Placing: &r.placing}
	m.Place([]*entry.Delivery{d})
	revision = d.Key.Revision
	if first, known := m.values[revision]; revision == entry.NoRevision || known && first != r.value {
		t.Fatalf("%+v is held or a conflict, at revision %d", r, revision)
	}
	m.values[revision], m.top = r.value, max(m.top, revision)
	return revision
}

// check delivers the log, in which any record may come again at any time. Its last value must end on top.
func (m *mirror) check(t *rapid.T, log []logRecord, want string) {
	var revisions []int64
	for i, r := range log {
		revisions = append(revisions, m.take(t, r))
		again := rapid.IntRange(0, i).Draw(t, "again")
		Equal(t, m.take(t, log[again]), revisions[again])
	}
	Equal(t, m.values[m.top], want)
}

func logRecordAt(basis entry.Basis, claim, at int64, position event.Position, mark, value string) logRecord {
	return logRecord{*entry.NewPlacing(basis, claim, event.Record{Topic: "t", Position: &position}, at, sha256.Sum256([]byte(mark))), value}
}

func TestTheNewestRecordWinsThroughAnyLogs(t *testing.T) {
	Property(t, func(t *rapid.T) {
		m, basis, now := newMirror(), rapid.SampledFrom([]entry.Basis{entry.ByOffset, entry.ByTime}).Draw(t, "basis"), int64(1000)
		for rewinds := range rapid.IntRange(1, 4).Draw(t, "logs") {
			var log []logRecord
			at := event.Position{Partition: rapid.Int32Range(0, 1).Draw(t, "partition"), Offset: rapid.Int64Range(0, 3).Draw(t, "first")}
			m.Places.Rewinds[entry.Partition{Topic: "t", Number: at.Partition}] = rewinds
			now += 1000
			for _, value := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "deleted"}), 1, 8).Draw(t, "values") {
				now, at.Offset = now+1000*rapid.Int64Range(0, 1).Draw(t, "ms"), at.Offset+1
				log = append(log, logRecordAt(basis, map[entry.Basis]int64{entry.ByOffset: at.Offset, entry.ByTime: now}[basis], now, at, value, value))
			}
			m.check(t, log, log[len(log)-1].value)
		}
	})
}

// The connector of this model lags, restarts and takes snapshots, while a transaction may be open.
func TestARowEndsAsItsSourceDoes(t *testing.T) {
	type change struct {
		kind    entry.ChangeKind
		lsn, at int64
		value   string
	}
	Property(t, func(t *rapid.T) {
		var (
			wal      []change
			open     *change
			log      []logRecord
			streamed int
			lsn, now = int64(1), int64(1)
			row      = "first"
		)
		send := func(c change) {
			mark := fmt.Sprint(c.kind, c.lsn)
			if c.kind == entry.RowRead {
				mark += c.value
			}
			r := logRecordAt(entry.ByLSN, c.lsn, c.at, event.Position{Offset: int64(len(log))}, mark, c.value)
			r.placing.Stated.Change = entry.Change{Kind: c.kind, LSN: c.lsn}
			log = append(log, r)
		}
		send(change{entry.RowRead, lsn, now, row})
		for _, step := range rapid.SliceOfN(rapid.SampledFrom([]string{"update", "delete", "commit", "commit", "stream", "restart", "blocking", "incremental"}), 0, 40).Draw(t, "steps") {
			lsn, now = lsn+rapid.Int64Range(0, 2).Draw(t, "other writes"), now+1
			switch {
			case (step == "update" || step == "delete") && open == nil:
				open = &change{kind: entry.RowUpdated, lsn: lsn, value: fmt.Sprint("v", now)}
				if row == "deleted" {
					open.kind = entry.RowInserted
				} else if step == "delete" {
					open.kind, open.value = entry.RowDeleted, "deleted"
				}
				lsn++
			case step == "commit" && open != nil:
				open.at = now
				wal, row, open = append(wal, *open), open.value, nil
			case step == "stream" && streamed < len(wal):
				send(wal[streamed])
				streamed++
			case step == "restart":
				streamed = rapid.IntRange(0, streamed).Draw(t, "flushed")
			case step == "blocking" && row != "deleted":
				send(change{entry.RowRead, lsn, now, row})
			case step == "incremental" && row != "deleted" && streamed == len(wal):
				send(change{entry.RowRead, 0, now, row})
			}
		}
		for c := range slices.Values(wal[streamed:]) {
			send(c)
		}
		newMirror().check(t, log, row)
	})
}
