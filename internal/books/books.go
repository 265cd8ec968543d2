// Package books compares a consumer's entries with the other side's own record. Package compare documents it.
//
// Each side is read once and sorted by the value to match on, on disk if it is large. The two are then
// merged, and join.go judges the entries and rows of one value at a time. Nothing is written to
// the database, unless a write is settled.
package books

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/sheet"
	"github.com/onceward/onceward/internal/books/statement"
	"github.com/onceward/onceward/internal/store"
)

// InputError reports a mistake in the [Config], or a statement that cannot be read in only one way.
type InputError struct{ Err error }

func (e *InputError) Error() string { return e.Err.Error() }
func (e *InputError) Unwrap() error { return e.Err }

// queryName stands where a file's name would.
const queryName = "query"

// comparison is one run.
type comparison struct {
	*plan
	pool   *pgxpool.Pool
	report func(Finding) error

	ours, theirs sorter
	sources      []statement.Source
	// unit is the currency that the statement writes beside its amounts, if none is compared.
	unit string
	// unusedOperations are those that were asked for, and that no entry has.
	unusedOperations []string
	// unmatchable means that some entry's value to match on is lost, so it could be any row's.
	unmatchable bool
	// nameless counts the entries that may have written, and have no value to match on.
	nameless int
	// references has each row's, if settling is to record them.
	references       sorter
	sharedReferences map[string]bool
	tally            tally
	// horizon is zero unless the consumer has forgotten entries.
	horizon time.Time
	// skewed means that the query may have seen other commits than the ledger's reading did.
	skewed bool
}

// Validate returns an [InputError] if the settings cannot work. It reads no file.
func (c Config) Validate() error {
	if _, err := newPlan(c); err != nil {
		return &InputError{err}
	}
	return nil
}

// Run reads both sides whole before it reports or settles anything.
func Run(ctx context.Context, pool *pgxpool.Pool, cfg Config, report func(Finding) error) (Summary, error) {
	p, err := newPlan(cfg)
	if err != nil {
		return Summary{}, &InputError{err}
	}
	if err := pg.Schema(cfg.Schema).Check(ctx, pool); err != nil {
		return Summary{}, err
	}
	if gaps, err := store.Parted(ctx, pool, pg.Schema(cfg.Schema), cfg.Consumer); err != nil || len(gaps) > 0 {
		return Summary{}, fmt.Errorf("consumer %s was not compared: %w", cfg.Consumer, cmp.Or(gaps[cfg.Consumer], err))
	}
	c := &comparison{plan: p, pool: pool, report: report, tally: newTally()}
	defer c.ours.close()
	defer c.theirs.close()
	defer c.references.close()
	if err := c.keepDates(ctx); err != nil {
		return Summary{}, err
	}
	both, reading := errgroup.WithContext(ctx)
	both.Go(func() error { return c.readDatabase(reading) })
	if cfg.Query == "" {
		both.Go(func() error { return c.readFiles(reading) })
	}
	if err := both.Wait(); err != nil {
		return Summary{}, err
	}
	if err := c.findSharedReferences(); err != nil {
		return Summary{}, err
	}
	err = c.merge(ctx)
	return c.summary(), err
}

// readDatabase gives the query the ledger's own snapshot, so that work which commits meanwhile is on both sides or on neither.
// On Citus that holds only within a node.
func (c *comparison) readDatabase(ctx context.Context) error {
	shards, err := pg.Schema(c.Schema).Shards(ctx, c.pool)
	if err != nil {
		return err
	}
	if down := shards.Down(ctx, c.pool); len(down) > 0 {
		return down[0]
	}
	tx, err := c.pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ` +
		`SET LOCAL jit = off; SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 1`})
	if err != nil {
		return err
	}
	defer pg.Rollback(ctx, tx)
	if err := c.checkConsumer(ctx, tx.Conn().PgConn()); err != nil {
		return err
	}
	if err := c.readHorizon(ctx, tx.Conn().PgConn()); err != nil {
		return err
	}
	var (
		values = c.newValueReader()
		coder  codec
	)
	keep := func(match string, o *ours) error {
		coder.out = coder.out[:0]
		coder.ours(o)
		return c.ours.add(sheet.Plain(match), coder.out)
	}
	c.unusedOperations = slices.Clone(c.Operations)
	take := func(s *stored) error {
		c.unusedOperations = slices.DeleteFunc(c.unusedOperations, func(name string) bool { return name == s.key.Operation })
		return c.writesOf(s, values, keep)
	}
	for _, shard := range shards {
		read := func(ctx context.Context) error { return c.readShard(ctx, tx.Conn().PgConn(), shard, take) }
		if err := shards.Health(c.pool).Reach(ctx, pg.Shards{shard}, read); err != nil {
			return err
		}
	}
	c.unmatchable = values.lostMatch
	if c.Query != "" {
		if err := tx.QueryRow(ctx, `SELECT `+pg.OnCitus, pgx.QueryExecModeExec).Scan(&c.skewed); err != nil {
			return err
		}
		source, err := c.layout.Query(ctx, tx.Conn().PgConn(), c.Query, c.keepRow(ctx, 0))
		if pg.IsRefusal(err) || pg.Code(err) == "25006" { // a write in a read-only transaction
			return &InputError{fmt.Errorf("--query: %w", err)}
		}
		if err != nil {
			return located(ctx, queryName, err)
		}
		c.sources, c.unit = append(c.sources, source), source.Unit
		if err := c.theirs.finish(); err != nil {
			return err
		}
	}
	return c.ours.finish()
}

func (c *comparison) readFiles(ctx context.Context) error {
	var digests [][sha256.Size]byte
	for i, file := range c.Files {
		hash := sha256.New()
		source, err := c.layout.Read(io.TeeReader(file.Content, hash), c.keepRow(ctx, i))
		if err != nil {
			return located(ctx, file.Name, err)
		}
		digest := [sha256.Size]byte(hash.Sum(nil))
		if twin := slices.Index(digests, digest); twin >= 0 && source.Selected > 0 {
			return &InputError{fmt.Errorf("%s and %s are the same file, so every row would count twice; give it once", c.Files[twin].Name, file.Name)}
		}
		if source.Unit != "" && c.unit != "" && source.Unit != c.unit {
			return &InputError{fmt.Errorf("the amounts of %s are in %s, and an earlier file's are in %s; give --currency, which may name the amount's own column",
				file.Name, source.Unit, c.unit)}
		}
		c.unit = cmp.Or(c.unit, source.Unit)
		c.sources, digests = append(c.sources, source), append(digests, digest)
	}
	return c.theirs.finish()
}

func (c *comparison) keepRow(ctx context.Context, file int) func(*statement.Row) error {
	var coder codec
	return func(row *statement.Row) error {
		if _, known := c.placesOf(c.theirScale, row.Currency); !known {
			return sheet.ErrorAt(row.Line, "the minor units of currency %.40q are not known; give --minor-units", row.Currency)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if row.Destination != "" {
			if err := c.references.add(row.Destination, nil); err != nil {
				return err
			}
		}
		coder.out = coder.out[:0]
		coder.theirs(&theirs{Row: *row, file: int64(file)})
		return c.theirs.add(row.ID, coder.out)
	}
}

func located(ctx context.Context, name string, err error) error {
	if _, ok := errors.AsType[*sheet.LineError](err); ok && ctx.Err() == nil {
		return &InputError{fmt.Errorf("%s, %w", name, err)}
	}
	return err
}

func (c *comparison) nameOf(file int64) string {
	if c.Query != "" {
		return queryName
	}
	return c.Files[file].Name
}
