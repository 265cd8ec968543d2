package migrations

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
)

// Each transaction copies one page, and stores how far it has got. Only the rows' addresses and requests pass through this process.
const pageRows, pageBytes = 5000, 32 << 20

// routes has the SQL for the request that chooses a row's shard, where that is not its request_id. It must agree with the store's
// requestOfAudit and reviewsRequest, which judge rows that are not yet stored.
// It is empty for [pg.Keyless], and null for a row that is left behind.
var routes = map[string]string{
	"heads":      unlessLine,
	"ages":       unlessLine,
	"deliveries": requestOfAudit,
	"reviews":    `CASE WHEN kind = 'invalid' OR revision IS NULL THEN '' ELSE coalesce(request_id, '') END`,
	// It only points to an audit row, which may be gone.
	"unpruned": `(SELECT ` + requestOfAudit + ` FROM onceward.{prefix}deliveries d WHERE (d.consumer, d.id) = (t.consumer, t.delivery_id))`,
	// A tally names no request. Its sum over the shards is what counts, and see [mover.splitTallies].
	"tallies":  `''`,
	everyShard: `''`,
}

const (
	// Only a line's name begins with a control character.
	unlessLine     = `CASE WHEN request_id >= ' ' THEN request_id END`
	requestOfAudit = `CASE disposition WHEN 'INVALID' THEN '' ELSE request_id END`
	// everyShard is the table that each shard gets whole. Its cursors are as true of a part of the ledger as of all of it.
	everyShard = "retention"
)

func routeOf(table, prefix string) string {
	return strings.ReplaceAll(cmp.Or(routes[table], "request_id"), "{prefix}", prefix)
}

// countOld returns how many of a table's rows belong in shards.
func (v *mover) countOld(ctx context.Context, table, prefix string) (n int64, err error) {
	err = v.inTx(ctx, func(tx pgx.Tx) error {
		return tx.QueryRow(ctx, v.main.SQL(`SELECT count(`+routeOf(table, prefix)+`) FROM onceward.`+prefix+table+` t`)).Scan(&n)
	})
	return n, err
}

// count sets Total and Rows.
func (v *mover) count(ctx context.Context, prefix string) error {
	v.counts = map[string]int64{}
	for _, table := range pg.ShardTables() {
		n, err := v.countOld(ctx, table, prefix)
		if err != nil {
			return err
		}
		v.counts[table] = n
		v.Total += n
	}
	if prefix != closedPrefix {
		return nil
	}
	return v.own.QueryRow(ctx, v.main.SQL(`SELECT sum(copied)::bigint FROM onceward.move_cursors`)).Scan(&v.Rows)
}

func (v *mover) copyAll(ctx context.Context) error {
	if err := v.count(ctx, closedPrefix); err != nil {
		return err
	}
	v.report()
	if v.Total == 0 {
		return nil
	}
	for _, table := range pg.ShardTables() {
		if err := v.copyTable(ctx, table); err != nil {
			return fmt.Errorf("copying %s: %w", table, err)
		}
	}
	// This comes last, so that it also sees what a node has lost since an earlier run.
	for _, table := range pg.ShardTables() {
		if err := v.verify(ctx, table); err != nil {
			return err
		}
	}
	return nil
}

// copier has the statements for one table.
type copier struct {
	table string
	// first and next read a page, and next takes the last key. insert takes rows' addresses, and advance that of the last.
	first, next, insert, advance string
}

const selectShape = `
	SELECT array_agg(quote_ident(attname) ORDER BY attnum),
		concat_ws(' + ', '0::bigint', string_agg(format('coalesce(pg_column_size(%I), 0)', attname), ' + ') FILTER (WHERE attlen < 0)),
		array_agg(attname::text ORDER BY array_position(conkey, attnum)) FILTER (WHERE attnum = ANY (conkey))
	FROM pg_attribute JOIN pg_constraint ON conrelid = attrelid AND contype = 'p'
	WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped`

// newCopier goes by the old table's columns, so one that a shard lacks is an error and not a loss.
func (v *mover) newCopier(ctx context.Context, table string) (copier, error) {
	var (
		from         = closed + table
		columns, key []string
		size         string
	)
	if err := v.own.QueryRow(ctx, selectShape, v.main.SQL(from)).Scan(&columns, &size, &key); err != nil {
		return copier{}, err
	}
	list := func(names []string, format string) string {
		return strings.Join(pg.Column(names, func(name *string) string { return fmt.Sprintf(format, *name) }), ", ")
	}
	values := pg.Column(columns, func(column *string) string {
		if table == "entries" && *column == "line" {
			return "NULL"
		}
		return *column
	})
	read := `SELECT ctid::text, ` + routeOf(table, closedPrefix) + `, ` + size + ` FROM ` + from + ` t`
	afterKey := ` WHERE (` + list(key, "%s") + `) > (` + list(key, "(jsonb_populate_record(NULL::"+from+", $1::text::jsonb)).%s") + `)`
	inOrder := fmt.Sprintf(` ORDER BY %s LIMIT %d`, list(key, "%s"), v.pageRows)
	return copier{
		table: table, first: read + inOrder, next: read + afterKey + inOrder,
		insert: `INSERT INTO onceward.` + table + ` (` + list(columns, "%s") + `) SELECT ` + list(values, "%s") + ` FROM ` + from + ` WHERE ctid = ANY ($1::text[]::tid[])`,
		advance: `UPDATE onceward.move_cursors SET copied = copied + $2, last_key = (
			SELECT jsonb_build_object(` + list(key, "'%[1]s', %[1]s") + `) FROM ` + from + ` WHERE ctid = $3::text::tid) WHERE table_name = $1`,
	}, nil
}

func (v *mover) copyTable(ctx context.Context, table string) error {
	c, err := v.newCopier(ctx, table)
	for more := true; err == nil && more; {
		var copied int
		err = v.inTx(ctx, func(tx pgx.Tx) (err error) {
			copied, more, err = v.copyPage(ctx, tx, c)
			return err
		})
		if err == nil && more {
			v.Rows += int64(copied)
			v.report()
		}
	}
	return err
}

type oldRow struct {
	Address string
	Request *string
	Bytes   int64
}

func (v *mover) readPage(ctx context.Context, tx pgx.Tx, c copier) ([]oldRow, error) {
	// The lock waits for the last transaction of a process that was killed.
	var last *string
	err := tx.QueryRow(ctx, v.main.SQL(`SELECT last_key::text FROM onceward.move_cursors WHERE table_name = $1 FOR UPDATE`), c.table).Scan(&last)
	if err != nil {
		return nil, err
	}
	if _, err := tx.Exec(ctx, pg.PinPlan+", "+pg.SetUnsorted); err != nil {
		return nil, err
	}
	query, args := c.first, []any(nil)
	if last != nil {
		query, args = c.next, []any{*last}
	}
	rows, _ := tx.Query(ctx, v.main.SQL(query), args...) // CollectRows returns the error.
	page, err := pgx.CollectRows(rows, pgx.RowToStructByPos[oldRow])
	var bytes int64
	for i, row := range page {
		if bytes += row.Bytes; bytes >= pageBytes {
			return page[:i+1], err
		}
	}
	return page, err
}

func (v *mover) copyPage(ctx context.Context, tx pgx.Tx, c copier) (copied int, found bool, err error) {
	page, err := v.readPage(ctx, tx, c)
	if err != nil || len(page) == 0 {
		return 0, false, err
	}
	addresses := make([][]string, len(v.shards))
	for _, row := range page {
		if row.Request == nil {
			continue
		}
		copied++
		to := v.shards
		if c.table != everyShard {
			to = pg.Shards{v.shards.Of(*row.Request)}
		}
		for _, s := range to {
			addresses[s.Number] = append(addresses[s.Number], row.Address)
		}
	}
	var batch pgx.Batch
	for _, s := range v.shards {
		if len(addresses[s.Number]) > 0 {
			batch.Queue(s.SQL(c.insert), addresses[s.Number])
		}
	}
	batch.Queue(v.main.SQL(c.advance), c.table, copied, page[len(page)-1].Address)
	return copied, true, tx.SendBatch(ctx, &batch).Close()
}

// verify fails unless the shards have as many rows as the old table. It then has the next run copy that table anew.
func (v *mover) verify(ctx context.Context, table string) error {
	want, found := v.counts[table], int64(0)
	if table == everyShard {
		want *= int64(len(v.shards))
	}
	err := v.inTx(ctx, func(tx pgx.Tx) error {
		for _, s := range v.shards {
			var n int64
			if err := tx.QueryRow(ctx, s.SQL(`SELECT count(*) FROM onceward.`+table)).Scan(&n); err != nil {
				return err
			}
			found += n
		}
		if found == want {
			return nil
		}
		truncates := pg.Column(v.shards, func(s *pg.Shard) string { return s.SQL(`TRUNCATE onceward.` + table) })
		return execAll(ctx, tx, append(truncates, v.main.SQL(`UPDATE onceward.move_cursors SET copied = 0, last_key = NULL WHERE table_name = '`+table+`'`))...)
	})
	if err != nil || found == want {
		return err
	}
	return fmt.Errorf("the shards have %d rows of %s, and should have %d; the old table is whole, so run the move again to copy it anew", found, table, want)
}
