package store

import (
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

// queue adds a statement whose $1 is the consumer.
func (s *Store) queue(batch *pgx.Batch, statement string, args ...any) *pgx.QueuedQuery {
	return batch.Queue(s.Schema.SQL(statement), append([]any{s.Consumer}, args...)...)
}

// keyArgs returns the consumer and the keys, as $1 to $4.
func (s *Store) keyArgs(keys []event.Key, more ...any) []any {
	return append([]any{
		s.Consumer,
		pg.Column(keys, func(k *event.Key) string { return k.RequestID }),
		pg.Column(keys, func(k *event.Key) int64 { return k.Revision }),
		pg.Column(keys, func(k *event.Key) string { return k.Operation }),
	}, more...)
}

// requestsOf sorts, because transactions that lock in one order cannot deadlock on heads.
func requestsOf(keys []event.Key) []string {
	return slices.Compact(slices.Sorted(slices.Values(pg.Column(keys, func(k *event.Key) string { return k.RequestID }))))
}

func keysOf(deliveries []*entry.Delivery) []event.Key {
	keys := make([]event.Key, 0, len(deliveries))
	for _, d := range deliveries {
		if d.Key != nil {
			keys = append(keys, *d.Key)
		}
	}
	return keys
}

func without(keys []event.Key, drop func(event.Key) bool) []event.Key {
	return slices.DeleteFunc(slices.Clone(keys), drop)
}

func scanInto[T any](value *T) func(pgx.Row) error {
	return func(row pgx.Row) error { return row.Scan(value) }
}

func addInto(sum *int) func(pgx.Row) error {
	return func(row pgx.Row) error {
		var n int
		err := row.Scan(&n)
		*sum += n
		return err
	}
}

// eachRow reads a result that has two columns.
func eachRow[A, B any](use func(A, B)) func(pgx.Rows) error {
	return func(rows pgx.Rows) error {
		a, b := new(A), new(B)
		_, err := pgx.ForEachRow(rows, []any{a, b}, func() error {
			use(*a, *b)
			return nil
		})
		return err
	}
}

func countInto(n *int) func(pgconn.CommandTag) error {
	return func(tag pgconn.CommandTag) error {
		*n += int(tag.RowsAffected())
		return nil
	}
}

func orNull(s string) pgtype.Text { return pgtype.Text{String: s, Valid: s != ""} }
