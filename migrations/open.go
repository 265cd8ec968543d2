package migrations

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
)

const (
	// The old sequences count too, since an id that was pruned must not name another row.
	raiseSequences = `
		SELECT setval('onceward.review_ids', greatest(max(id), pg_sequence_last_value(pg_get_serial_sequence('` + closed + `reviews', 'id')))) FROM ` + closed + `reviews;
		SELECT setval('onceward.delivery_ids', greatest(max(id), pg_sequence_last_value(pg_get_serial_sequence('` + closed + `history', 'id')),
			pg_sequence_last_value('onceward.delivery_ids'))) FROM ` + closed + `history`

	keepAccepted = `INSERT INTO onceward.accepted_logs (consumer, written_at) SELECT consumer, max(written_at) FROM ` + closed + `places WHERE accepts GROUP BY consumer`

	selectConsumers = `
		SELECT consumer FROM ` + closed + `heads UNION SELECT consumer FROM ` + closed + `tallies
		UNION SELECT consumer FROM ` + closed + `reviews UNION SELECT consumer FROM onceward.positions ORDER BY 1`

	copyPositions = `
		INSERT INTO onceward.covered (consumer, topic, record_partition, topic_id, rewinds, next_offset)
		SELECT consumer, topic, record_partition, topic_id, rewinds, next_offset FROM onceward.positions WHERE record_partition >= 0`

	// The search for due work names this index. So a process that ran through the move gets as far as the view that tells it to restart.
	keepIndexName = `CREATE VIEW onceward.entries_due AS SELECT`

	countStates = `SELECT consumer, CASE state WHEN 'RECORDED' THEN state ELSE 'UNFINISHED' END, count(*) FROM onceward.entries GROUP BY 1, 2`
	// No chart reaches back to this minute, where retention keeps its oldest sums too.
	addToOldest = pg.InsertTallies + `VALUES ($1, 'epoch', 0, $2, $3)` + pg.AddOnConflict
)

// openLedger drops the old tables and lets programs in, all in one transaction.
func (v *mover) openLedger(ctx context.Context) error {
	var batch pgx.Batch
	if err := v.splitTallies(ctx, &batch); err != nil {
		return err
	}
	err := v.inTx(ctx, func(tx pgx.Tx) error {
		consumers, err := collect[string](ctx, tx, v.main.SQL(selectConsumers))
		if err != nil {
			return err
		}
		if err := execAll(ctx, tx, v.main.SQL(raiseSequences), v.main.SQL(keepAccepted)); err != nil {
			return err
		}
		for _, s := range v.shards {
			batch.Queue(s.SQL(copyPositions))
			// A watermark makes the consumer known, and shows it if a node loses what was moved.
			for _, consumer := range consumers {
				batch.Queue(s.SQL(`SELECT onceward.raise_watermark($1, $2, 0)`), consumer, s.Number)
			}
		}
		if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
			return err
		}
		script := `UPDATE onceward.layout SET moving = false; DROP TABLE onceward.move_cursors;`
		for _, table := range pg.ShardTables() {
			script += `DROP TABLE ` + closed + table + `;`
		}
		for _, table := range stillTables {
			script += `DROP TRIGGER refuse_unsharded ON onceward.` + table + `;`
		}
		return execAll(ctx, tx, v.main.SQL(script), keepFromCitus+v.main.SQL(keepIndexName))
	})
	if err != nil {
		return fmt.Errorf("opening the ledger in its shards: %w", err)
	}
	v.report()
	return nil
}

// splitTallies has the batch hand each shard the count of its own entries. All tallies were copied to the first, and their sums stay.
func (v *mover) splitTallies(ctx context.Context, batch *pgx.Batch) error {
	for _, s := range v.shards[1:] {
		err := v.inTx(ctx, func(tx pgx.Tx) error {
			var (
				consumer, measure string
				n                 int64
			)
			rows, _ := tx.Query(ctx, s.SQL(countStates)) // ForEachRow returns the error.
			_, err := pgx.ForEachRow(rows, []any{&consumer, &measure, &n}, func() error {
				batch.Queue(s.SQL(addToOldest), consumer, measure, n)
				batch.Queue(v.shards[0].SQL(addToOldest), consumer, measure, -n)
				return nil
			})
			return err
		})
		if err != nil {
			return fmt.Errorf("counting the entries of shard %d: %w", s.Number, err)
		}
	}
	return nil
}
