package pg

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"strings"
	"sync"
	"weak"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ShardTables are the ledger's tables that each shard has its own of. All others are in the main schema.
func ShardTables() []string {
	return []string{"heads", "entries", "deliveries", "history", "runs", "places", "reviews", "tallies", "ages", "unpruned", "retention"}
}

// OnCitus is the SQL for whether the server has Citus loaded.
const OnCitus = `current_setting('citus.version', true) IS NOT NULL`

// MostShards is the limit. A transaction can lock the tables of every shard, and the server has room for only so many locks.
const MostShards = 64

// ValidateShards checks the setting shards, in which zero takes the ledger as it is.
func ValidateShards(n int) error {
	if n < 0 || n > MostShards {
		return fmt.Errorf("shards must be 1 to %d, not %d", MostShards, n)
	}
	return nil
}

// Shard holds some of a ledger's requests. A ledger that is not sharded has one, which is its main schema.
type Shard struct {
	Number int
	main   Schema
	// names is nil unless the ledger is sharded.
	names *strings.Replacer
}

// IsOneOfSeveral reports whether the shard's ledger is sharded.
func (s Shard) IsOneOfSeveral() bool { return s.names != nil }

// Schema returns the one that has the shard's tables.
func (s Shard) Schema() Schema {
	if s.names == nil {
		return s.main
	}
	return s.main.ofShard(s.Number)
}

// SQL points a statement written for the default schema at this shard's tables, and at the main schema for the rest.
// Citus can run few statements that name both.
func (s Shard) SQL(statement string) string {
	if s.names == nil {
		return s.main.SQL(statement)
	}
	return s.names.Replace(statement)
}

// Shards is all of a ledger's, by number. Transactions take their locks in this order.
type Shards []Shard

// InShards returns the shards that the schema has if its ledger is in n of them. Callers share the slice, and must not change it.
func (s Schema) InShards(n int) Shards {
	if n <= 1 {
		return Shards{{main: s}}
	}
	if known, ok := sharded.Load(split{s, n}); ok {
		return known.(Shards)
	}
	all := make(Shards, n)
	for i := range all {
		var pairs []string
		// A table's name also begins those of its indexes.
		for _, name := range append(ShardTables(), "keep_heads", "watermarks", "raise_watermark", "covered") {
			pairs = append(pairs, defaultSchema+"."+name, s.ofShard(i).SQL(defaultSchema+"."+name))
		}
		all[i] = Shard{i, s, strings.NewReplacer(append(pairs, defaultSchema+".", s.SQL(defaultSchema+"."))...)}
	}
	sharded.Store(split{s, n}, all)
	return all
}

// sharded has the [Shards] of each [split], since a caller's transaction reads the layout anew at each call.
var sharded sync.Map

type split struct {
	main   Schema
	shards int
}

func (s Schema) ofShard(number int) Schema { return Schema(fmt.Sprintf("%s_s%d", s.Name(), number)) }

// Sharded reports whether there are several.
func (all Shards) Sharded() bool { return len(all) > 1 }

// Keyless stands for the request of a row that has no key: an invalid record, or a gap. Those are in the first shard.
const Keyless = ""

// Of returns a request's shard. It is the partition that Kafka's default partitioner would choose among so many.
func (all Shards) Of(requestID string) Shard {
	if len(all) == 1 || requestID == Keyless {
		return all[0]
	}
	return all[int(murmur2([]byte(requestID))&0x7fffffff)%len(all)]
}

// Having returns the shards of these requests, each once.
func (all Shards) Having(requestIDs ...string) (some Shards) {
	for shard := range ByShard(all, requestIDs, func(id *string) string { return *id }) {
		some = append(some, shard)
	}
	return some
}

// ByShard yields each shard that has some of the rows, and those rows in their order.
func ByShard[Row any](all Shards, rows []Row, request func(*Row) string) iter.Seq2[Shard, []Row] {
	return func(yield func(Shard, []Row) bool) {
		parts := [][]Row{rows}
		if all.Sharded() {
			parts = make([][]Row, len(all))
			for i := range rows {
				n := all.Of(request(&rows[i])).Number
				parts[n] = append(parts[n], rows[i])
			}
		}
		for n, part := range parts {
			if len(part) > 0 && !yield(all[n], part) {
				return
			}
		}
	}
}

// murmur2 is the 32-bit MurmurHash2 with Kafka's seed. Stored ledgers depend on it.
func murmur2(data []byte) uint32 {
	const mix = 0x5bd1e995
	hash := 0x9747b28c ^ uint32(len(data))
	for ; len(data) >= 4; data = data[4:] {
		word := binary.LittleEndian.Uint32(data) * mix
		hash = hash*mix ^ (word^word>>24)*mix
	}
	if len(data) > 0 {
		var tail [4]byte
		copy(tail[:], data)
		hash = (hash ^ binary.LittleEndian.Uint32(tail[:])) * mix
	}
	hash = (hash ^ hash>>13) * mix
	return hash ^ hash>>15
}

// ErrMoving refuses all work on a ledger that is half way into its shards.
var ErrMoving = errors.New("the ledger is being moved into shards; if that was interrupted, run `onceward migrate --move` again")

const selectLayout = `SELECT coalesce(max(shards), 1), coalesce(bool_or(moving), false) FROM onceward.layout`

// QueueShards has a batch read the ledger's shards.
func (s Schema) QueueShards(batch *pgx.Batch, into *Shards) {
	batch.Queue(s.SQL(selectLayout)).QueryRow(func(row pgx.Row) error {
		var (
			n      int
			moving bool
		)
		switch err := row.Scan(&n, &moving); {
		case err != nil:
			return err
		case moving:
			return ErrMoving
		}
		*into = s.InShards(n)
		return nil
	})
}

// layouts has the [Shards] of each [ledgerAt]. They change only once, and the database then refuses the old statements.
var layouts sync.Map

type ledgerAt struct {
	pool   weak.Pointer[pgxpool.Pool]
	schema string
}

// Shards returns the ledger's. It asks the database once for each pool.
func (s Schema) Shards(ctx context.Context, pool *pgxpool.Pool) (all Shards, err error) {
	at := ledgerAt{weak.Make(pool), s.Name()}
	if known, ok := layouts.Load(at); ok {
		return known.(Shards), nil
	}
	var batch pgx.Batch
	s.QueueShards(&batch, &all)
	if err := Send(ctx, pool, &batch); err != nil {
		return nil, s.Explain(err)
	}
	layouts.Store(at, all)
	runtime.AddCleanup(pool, func(at ledgerAt) { layouts.Delete(at) }, at)
	return all, nil
}

// CheckShards fails unless the ledger has, or is getting, so many. Zero takes it as it is.
func (s Schema) CheckShards(ctx context.Context, pool *pgxpool.Pool, want int) error {
	if err := ValidateShards(want); err != nil || want == 0 {
		return err
	}
	all, err := s.Shards(ctx, pool)
	has := len(all)
	if errors.Is(err, ErrMoving) {
		err = pool.QueryRow(ctx, s.SQL(selectLayout)).Scan(&has, nil)
	}
	if err != nil {
		return err
	}
	if has != want {
		// The next call may come after the ledger was sharded.
		s.ForgetShards(pool)
	}
	return SameShards(has, want)
}

// SameShards is [Schema.CheckShards] for a number that has been read.
func SameShards(has, want int) error {
	switch {
	case want == 0 || want == has:
		return nil
	case has > 1:
		return fmt.Errorf("shards is set to %d, but the ledger has %d, and that cannot change; correct the setting", want, has)
	}
	return fmt.Errorf("shards is set to %d, but the ledger is not in shards; run `onceward migrate`, with --move if it has rows", want)
}

// ForgetShards is for whoever has just changed them.
func (s Schema) ForgetShards(pool *pgxpool.Pool) { layouts.Delete(ledgerAt{weak.Make(pool), s.Name()}) }
