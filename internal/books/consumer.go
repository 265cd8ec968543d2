package books

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/onceward/onceward/internal/base/pg"
)

// ErrRebuilding means that a rebuild of the consumer's projection has not ended, so its entries say nothing of its writes.
var ErrRebuilding = errors.New("its rebuild has not ended")

const selectHold = `SELECT removed, rebuild IS NOT NULL FROM onceward.pauses WHERE consumer = $1 AND resumed_at IS NULL`

// checkConsumer refuses one for which every row or entry would be a finding.
func (p *plan) checkConsumer(ctx context.Context, conn *pgconn.PgConn) error {
	schema := pg.Schema(p.Schema)
	result := conn.ExecParams(ctx, schema.SQL(selectHold), [][]byte{[]byte(p.Consumer)}, nil, nil, []int16{binaryFormat}).Read()
	switch {
	case result.Err != nil || len(result.Rows) == 0:
		return schema.Explain(result.Err)
	case boolean(result.Rows[0][0]):
		return &InputError{fmt.Errorf("consumer %s was removed, and its entries with it", p.Consumer)}
	case boolean(result.Rows[0][1]):
		return fmt.Errorf("consumer %s was not compared, since %w; let it end or, if it was interrupted, go on with `onceward ledger redo --consumer %[1]s --all --note '…'`",
			p.Consumer, ErrRebuilding)
	}
	return nil
}
