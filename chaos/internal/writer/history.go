package writer

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/chaos/internal/check"
)

// logged is a transaction as its writer remembers it.
type logged struct {
	transaction
	began, ended time.Time
	// asked says that its COMMIT was sent, and took that the writer learned of its success.
	asked, took bool
}

// History returns what was written, with each request's events in their order. The writers' word
// stands, unless a loss may have taken a commit. Only then does the business row decide.
func (t *Team) History(ctx context.Context, db check.Database, losses check.Losses) (history []check.Write, err error) {
	var id string
	kept := map[string]bool{}
	rows, _ := db.Query(ctx, `SELECT id FROM transactions WHERE committed`) // the rows have the error
	if _, err := pgx.ForEachRow(rows, []any{&id}, func() error { kept[id] = true; return nil }); err != nil {
		return nil, err
	}
	for _, done := range slices.Concat(t.logs[:]...) {
		fate := done.fate(kept[done.id], losses)
		for _, w := range done.writes {
			w.Fate = fate
			history = append(history, w)
		}
	}
	return history, nil
}

func (l logged) fate(kept bool, losses check.Losses) check.Fate {
	exposed := slices.ContainsFunc(losses, func(loss check.Loss) bool {
		return !loss.OfShard && l.ended.After(loss.From) && l.began.Before(loss.To)
	})
	switch {
	case exposed && l.asked && !kept:
		return check.Forgotten
	case l.took:
		return check.Committed
	}
	return check.RolledBack
}
