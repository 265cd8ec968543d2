package store

import (
	"context"
	"encoding/json"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/entry"
)

const (
	// Previewed entries come after every stored one.
	firstPreviewedID = 1 << 62

	selectHeadless = `
		SELECT request FROM unnest($2::text[]) request
		WHERE (SELECT true FROM onceward.heads WHERE consumer = $1 AND request_id = request) IS NULL`
)

// Preview gives transactions that read the ledger, lock nothing and write nothing. What one
// would have written is remembered, and laid over the ledger for those that follow.
type Preview struct {
	Store *Store
	// memory has each previewed entry under its key, and each request's landmarks under its id.
	memory spillMap
	drawn  int64
	// acceptedAt is that of the previewed places.
	acceptedAt int64
}

// summary is what classifying needs of an entry.
type summary struct {
	State               entry.State
	Outcome             entry.Outcome `json:",omitempty"`
	Turn                int64
	Fingerprint, Digest []byte
	Type, Line          string `json:",omitempty"`
	Stored              bool   `json:",omitempty"`
}

// Claim is like [Store.Claim], but pays no heed to a pause. End the transaction with Keep, and never with Commit.
func (p *Preview) Claim(ctx context.Context, deliveries []*entry.Delivery) (*Tx, error) {
	var begin pgx.Batch
	begin.BeginTx(pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly})
	begin.Queue(pinPlan)
	return p.Store.openWith(ctx, &begin, func(t *Tx) error {
		var batch pgx.Batch
		t.queueHeads(&batch, selectHeadless, deliveries)
		t.queueClock(&batch)
		if err := t.send(ctx, &batch); err != nil {
			return err
		}
		for _, d := range deliveries {
			p.drawn++
			d.ID = firstPreviewedID + p.drawn
		}
		if err := p.recallPlaces(t, deliveries); err != nil {
			return err
		}
		t.Place(deliveries)
		if err := p.recall(t, keysOf(deliveries)); err != nil {
			return err
		}
		return t.loadFor(ctx, deliveries)
	})
}

// A request's id holds no control character, so this is no key's text.
func landmarksOf(requestID string) string { return "\x00" + requestID }

func (p *Preview) recall(t *Tx, keys []event.Key) error {
	// Only a request with landmarks has anything previewed.
	var wanted []event.Key
	seen := map[string]bool{}
	for id := range t.Queues {
		var landmarks []event.Key
		found, err := recallJSON(&p.memory, landmarksOf(id), &landmarks)
		if err != nil {
			return err
		}
		seen[id], wanted = found, append(wanted, landmarks...)
	}
	for _, key := range append(wanted, without(keys, func(k event.Key) bool { return !seen[k.RequestID] })...) {
		if t.loaded[key] {
			continue
		}
		var s summary
		found, err := recallJSON(&p.memory, key.String(), &s)
		if err != nil {
			return err
		}
		if found {
			t.add(&entry.Entry{
				Key: key, State: s.State, Outcome: s.Outcome, Type: s.Type, Line: s.Line, Turn: s.Turn, Previewed: true, Unwritten: !s.Stored,
				Fingerprint: canon.Digest(s.Fingerprint), Digest: canon.Digest(s.Digest),
			})
		}
	}
	return nil
}

// Keep remembers what the transaction would have written.
func (p *Preview) Keep(t *Tx) error {
	touched := map[string]bool{}
	for _, e := range t.Changed {
		e.Previewed, e.Unwritten, touched[e.Key.RequestID] = true, e.Unwritten || e.IsNew(), true
		if e.Line != "" {
			touched[e.Line] = true
		}
		kept := summary{e.State, e.Outcome, e.Turn, e.Fingerprint[:], e.Digest[:], e.Type, e.Line, !e.Unwritten}
		if err := keepJSON(&p.memory, e.Key.String(), kept); err != nil {
			return err
		}
	}
	for id := range touched {
		if err := keepJSON(&p.memory, landmarksOf(id), t.Queues[id].Landmarks()); err != nil {
			return err
		}
	}
	return p.keepPlaces(t.Placed)
}

func keepJSON[T any](m *spillMap, key string, value T) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return m.Put(key, encoded)
}

func recallJSON[T any](m *spillMap, key string, into *T) (found bool, err error) {
	encoded, err := m.Get(key)
	if err != nil || encoded == nil {
		return false, err
	}
	return true, json.Unmarshal(encoded, into)
}

// Close forgets what was previewed.
func (p *Preview) Close() { p.memory.Close() }
