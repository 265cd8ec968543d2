package usersql

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/pg"
)

// faultyStatement has the SQLSTATE classes for a feature, a literal, a schema, and a name or syntax.
var faultyStatement = []string{"0A", "22", "3F", "42"}

// Check has the server parse the statement, without running it. It reports what would fail every
// event, such as a missing table, column or function. It does not see the privileges on tables, and
// returns nil if the database gives no answer within 2 seconds.
func (s *Statement) Check(ctx context.Context, pool *pgxpool.Pool) error {
	// Parsing waits for the locks of the tables that it names.
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	err := pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		_, err := conn.Conn().PgConn().Prepare(ctx, "", s.Text, s.Types)
		return err
	})
	if code := pg.Code(err); len(code) == 5 && slices.Contains(faultyStatement, code[:2]) {
		return fmt.Errorf("the statement cannot be run: %w", err)
	}
	return nil
}
