package sql

import (
	"context"
	"maps"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/inbox"
)

// Finisher runs one statement for each entry that ends.
type Finisher struct{ statement *Handler }

// NewFinisher returns a finisher for statement. That has the parameters of [New], and @outcome,
// @destination and @reason as text. The last two may be empty, and are never NULL.
func NewFinisher(statement string) (Finisher, error) {
	all := pgx.NamedArgs{
		"outcome":     textParameter(func(e inbox.Ended) string { return string(e.Outcome) }),
		"destination": textParameter(func(e inbox.Ended) string { return e.Destination }),
		"reason":      textParameter(func(e inbox.Ended) string { return e.Reason }),
	}
	maps.Copy(all, parameters)
	h, err := compile(statement, all)
	return Finisher{h}, err
}

// Finish is an [inbox.Finish].
func (f Finisher) Finish(ctx context.Context, tx pgx.Tx, ended inbox.Ended) error {
	result, err := f.statement.run(ctx, tx, ended)
	if err == nil {
		_, err = result.Close()
	}
	return judge(err)
}

// Check is [Handler.Check] for the finisher's statement.
func (f Finisher) Check(ctx context.Context, pool *pgxpool.Pool) error {
	return f.statement.Check(ctx, pool)
}
