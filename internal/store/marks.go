package store

import (
	"context"
	"hash/fnv"
	"math"
	"math/rand/v2"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
)

// This file has the marks that a process leaves if it ends while its handlers run. They are committed
// apart, since they must outlive the transaction that they are about.

const (
	insertMark = `INSERT INTO onceward.marks (consumer, id, keys, of_call) VALUES ($1, $2, $3, $4)`
	// See thisProcess.
	selectMarks = `
		SELECT key, count(*) FILTER (WHERE of_call) FROM onceward.marks, unnest(keys) key
		WHERE consumer = $1 AND key IN (SELECT unnest($2::bigint[])) AND id >> 32 <> $3 GROUP BY key`
	deleteMark      = `DELETE FROM onceward.marks WHERE consumer = $1 AND (id = $2 OR made_at < now() - interval '7 days')`
	deleteCallMarks = `DELETE FROM onceward.marks WHERE consumer = $1 AND of_call AND keys <@ $2::bigint[]`
)

// thisProcess is the upper half of the ids of its marks. Those show no death, even if an outage has kept it from removing them.
var thisProcess = 1 + rand.Int64N(math.MaxInt32)

func newMarkID() int64 { return thisProcess<<32 | int64(rand.Uint32()) }

// Mark says that handlers are about to run for some keys.
type Mark struct {
	store *Store
	id    int64
}

// A mark holds no key itself, so an erasure need not reach it.
func hashOf(key *event.Key) int64 {
	h := fnv.New64a()
	h.Write([]byte(key.String()))
	return int64(h.Sum64())
}

// Mark marks the keys, before their transaction begins. It also returns those of them that are in marks
// which were left, each with the number of its own calls that never returned.
func (s *Store) Mark(ctx context.Context, keys []event.Key) (mark *Mark, suspects map[event.Key]int) {
	var batch pgx.Batch
	mark, hashes, deaths := &Mark{s, newMarkID()}, pg.Column(keys, hashOf), map[int64]int{}
	s.queue(&batch, selectMarks, hashes, thisProcess).Query(eachRow(func(hash int64, n int) { deaths[hash] = n }))
	s.queue(&batch, insertMark, mark.id, hashes, false)
	s.sendMarks(ctx, &batch)
	suspects = map[event.Key]int{}
	for i, key := range keys {
		if n, found := deaths[hashes[i]]; found {
			suspects[key] = n
		}
	}
	return mark, suspects
}

// Deaths counts the key's calls that never returned. The transaction holds its head, so none is still running.
func (t *Tx) Deaths(ctx context.Context, key event.Key) (deaths int, err error) {
	var batch pgx.Batch
	t.store.queue(&batch, selectMarks, []int64{hashOf(&key)}, thisProcess).Query(eachRow(func(_ int64, n int) { deaths = n }))
	err = t.send(ctx, &batch)
	return deaths, err
}

// Remove says that the process has outlived the handlers. It also removes the marks of these keys' calls.
// Call it once their transaction has ended.
func (m *Mark) Remove(ctx context.Context, acquitted []event.Key) {
	var batch pgx.Batch
	m.store.queue(&batch, deleteMark, m.id)
	if len(acquitted) > 0 {
		m.store.queue(&batch, deleteCallMarks, pg.Column(acquitted, hashOf))
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), asidePatience)
	defer cancel()
	m.store.sendMarks(ctx, &batch)
}

// sendMarks leaves it to the transaction to report a database that is down.
func (s *Store) sendMarks(ctx context.Context, batch *pgx.Batch) {
	if err := pg.Send(ctx, s.Pool, batch); pg.IsRefusal(err) {
		s.warnOnce(ctx, err)
	}
}

// MarkCall marks one call for the key.
func (s *Store) MarkCall(ctx context.Context, key event.Key) {
	s.sendAside(ctx, insertMark, newMarkID(), []int64{hashOf(&key)}, true)
}

// Acquit removes the marks of all the key's calls.
func (s *Store) Acquit(ctx context.Context, key event.Key) {
	s.sendAside(ctx, deleteCallMarks, []int64{hashOf(&key)})
}

func (s *Store) sendAside(ctx context.Context, statement string, args ...any) {
	var batch pgx.Batch
	s.queue(&batch, statement, args...)
	s.aside(context.WithoutCancel(ctx), &batch, true)
}
