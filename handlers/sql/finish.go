package sql

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/usersql"
)

// Finish returns an [inbox.Finish] that runs one statement for each entry that ends. The statement has the parameters
// of [New], and @outcome, @destination and @reason as text. The last two may be empty, and are never NULL.
func Finish(statement string) (inbox.Finish, error) {
	compiled, err := usersql.CompileFinish(statement)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, tx pgx.Tx, ended inbox.Ended) error {
		result, err := compiled.Run(ctx, tx, ended)
		if err == nil {
			_, err = result.Close()
		}
		return judge(err)
	}, nil
}
