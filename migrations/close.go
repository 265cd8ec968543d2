package migrations

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
)

//go:embed close.sql
var closeSQL string

// closedPrefix begins the names of the old tables during a move. Views that raise an error have their own names.
const (
	closedPrefix = "unsharded_"
	closed       = "onceward." + closedPrefix
)

// stillTables stay in the main schema. They must agree with the rows that are moved, and so take no writes meanwhile.
var stillTables = []string{"positions", "pauses", "features", "erasures"}

var (
	errHasRows  = errors.New("the ledger has rows; stop its consumers, and run `onceward migrate --move` to move them into shards")
	errUnderWay = errors.New("transactions of the ledger are under way; stop every consumer, and try again")
)

const (
	// The subquery is kept whole. Otherwise a condition on its nulls would be false in advance, and the table would look empty.
	selectRefusingView = `
		SELECT format('CREATE VIEW %I.%I AS SELECT * FROM (SELECT %s WHERE onceward.refuse_unsharded() OFFSET 0) refused', $1::text, $2::text,
			string_agg(format('NULL::%s AS %I', format_type(atttypid, atttypmod), attname), ', ' ORDER BY attnum))
		FROM pg_attribute WHERE attrelid = format('%I.%I', $1, $2)::regclass AND attnum > 0 AND NOT attisdropped`
	refuseViewWrites = `CREATE TRIGGER refuse_unsharded INSTEAD OF INSERT OR UPDATE OR DELETE ON onceward.%s FOR EACH ROW EXECUTE FUNCTION onceward.refuse_unsharded_write()`
	refuseWrites     = `CREATE TRIGGER refuse_unsharded BEFORE INSERT OR UPDATE OR DELETE ON onceward.%s EXECUTE FUNCTION onceward.refuse_unsharded_write()`

	// hold_on_failover knows a server by a text that ends with the oid of entries, and the transaction that wrote the row.
	// Only that end is renewed, so a server that has changed in any other way is still not trusted.
	keepTrust = `
		UPDATE onceward.pauses p SET server = left(server, -length(old.ending)) || concat('/', 'onceward.entries'::regclass::oid, '/', pg_current_xact_id()::xid)
		FROM (SELECT id, concat('/', '` + closed + `entries'::regclass::oid, '/', xmin) AS ending FROM onceward.pauses) old
		WHERE old.id = p.id AND right(server, length(old.ending)) = old.ending`

	insertLayout = `INSERT INTO onceward.layout (shards, moving, version, sharded_by, note) VALUES ($1, true, $2, coalesce(nullif($3, ''), session_user), $4)`
)

// closeLedger keeps every program away from the ledger's tables, in one transaction that changes nothing if it fails.
func (m *migrator) closeLedger(ctx context.Context, version int64) error {
	// This first look holds up nobody.
	if err := m.checkMovable(ctx, m.own, version); err != nil {
		return err
	}
	var by, note string
	if m.move != nil {
		by, note = m.move.options.By, m.move.options.Note
	}
	return m.inTx(ctx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, m.main.SQL(`LOCK onceward.`+strings.Join(slices.Concat(pg.ShardTables(), stillTables), ", onceward.")))
		if pg.IsLockTimeout(err) || pg.IsRace(err) {
			return errUnderWay
		}
		if err != nil {
			return err
		}
		if err := m.checkMovable(ctx, tx, version); err != nil {
			return err
		}
		if err := m.putViews(ctx, tx); err != nil {
			return err
		}
		statements := []string{m.main.SQL(keepTrust)}
		for _, table := range stillTables {
			statements = append(statements, m.main.SQL(fmt.Sprintf(refuseWrites, table)))
		}
		if err := execAll(ctx, tx, statements...); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, m.main.SQL(`INSERT INTO onceward.move_cursors (table_name) SELECT unnest($1::text[])`), pg.ShardTables()); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, m.main.SQL(insertLayout), m.cfg.Shards, version, by, note)
		return err
	})
}

// putViews gives each table's name and grants to a view.
func (m *migrator) putViews(ctx context.Context, tx pgx.Tx) error {
	before, err := readGrants(ctx, tx, m.main)
	if err != nil {
		return err
	}
	statements := []string{m.main.SQL(closeSQL)}
	for _, table := range pg.ShardTables() {
		var view string
		if err := tx.QueryRow(ctx, m.main.SQL(selectRefusingView), m.main.Name(), table).Scan(&view); err != nil {
			return err
		}
		statements = append(statements,
			m.main.SQL(`ALTER TABLE onceward.`+table+` RENAME TO `+closedPrefix+table), view, m.main.SQL(fmt.Sprintf(refuseViewWrites, table)))
	}
	if err := execAll(ctx, tx, statements...); err != nil {
		return err
	}
	return alignGrants(ctx, tx, m.main, append(pg.ShardTables(), "migrations"), before)
}

func (m *migrator) hasRows(ctx context.Context, db querier, prefix string) (has bool, err error) {
	each := pg.Column(pg.ShardTables(), func(table *string) string { return `EXISTS (SELECT FROM onceward.` + prefix + *table + `)` })
	err = db.QueryRow(ctx, m.main.SQL(`SELECT `+strings.Join(each, " OR "))).Scan(&has)
	return has, err
}

const (
	selectRoom = `
		SELECT ARRAY(SELECT nspname::text FROM pg_namespace WHERE nspname = ANY ($1::text[]) ORDER BY 1),
			has_database_privilege(current_database(), 'CREATE'),
			ARRAY(SELECT relname::text FROM pg_class WHERE oid = ANY ($2::text[]::regclass[]) AND row_security_active(oid) ORDER BY 1),
			ARRAY(SELECT DISTINCT pg_describe_object(classid, objid, 0) FROM pg_depend d
				WHERE refclassid = 'pg_class'::regclass AND refobjid = ANY ($2::text[]::regclass[]) AND deptype = 'n' AND NOT EXISTS (
					SELECT FROM pg_depend part WHERE (part.classid, part.objid, part.refclassid) = (d.classid, d.objid, d.refclassid)
						AND part.refobjid = ANY ($2::text[]::regclass[]) AND part.deptype <> 'n') ORDER BY 1)`

	// A lookup's lease shows only as a due time. It changes nothing outside, and its result would be refused.
	selectInTheWay = `
		SELECT count(*) FILTER (WHERE due_at > now() AND (state = 'STARTED' OR progress @? 'strict $.**.lease_end')),
			count(line), coalesce(string_agg(DISTINCT consumer, ', ') FILTER (WHERE line IS NOT NULL), '')
		FROM onceward.entries WHERE state <> 'RECORDED'`
)

// checkMovable finds whatever would stop a move half way, or make it wrong.
func (m *migrator) checkMovable(ctx context.Context, db querier, version int64) error {
	if version != m.latest() {
		return fmt.Errorf("the schema is at version %d, and this program can shard only version %d; upgrade Onceward", version, m.latest())
	}
	if err := m.checkRoom(ctx, db); err != nil {
		return err
	}
	if m.move == nil {
		has, err := m.hasRows(ctx, db, "")
		if has {
			return errHasRows
		}
		return err
	}
	var (
		leased, inLine int
		consumers      string
	)
	switch err := db.QueryRow(ctx, m.main.SQL(selectInTheWay)).Scan(&leased, &inLine, &consumers); {
	case err != nil:
		return err
	case leased > 0:
		return fmt.Errorf("%s a live lease, so a call may be under way; stop every consumer, and try again once the leases have run out",
			text.Plural(leased, "entry has", "entries have"))
	case inLine > 0:
		return fmt.Errorf("%s in a line (consumer %s), and shards do not keep a line's order; let that work finish, or decide it, and try again",
			text.Plural(inLine, "unfinished entry stands", "unfinished entries stand"), consumers)
	}
	return nil
}

func (m *migrator) checkRoom(ctx context.Context, db querier) error {
	names := pg.Column(m.main.InShards(m.cfg.Shards), func(s *pg.Shard) string { return s.Schema().Name() })
	if last := names[len(names)-1]; pg.Schema(last).Validate() != nil {
		return fmt.Errorf("schema %s is too long a name for shards: %s would pass PostgreSQL's 63 characters", m.main.Name(), last)
	}
	var (
		taken, hidden, dependents []string
		mayCreate                 bool
	)
	switch err := db.QueryRow(ctx, selectRoom, names, m.qualified(pg.ShardTables())).Scan(&taken, &mayCreate, &hidden, &dependents); {
	case err != nil:
		return err
	case len(taken) > 0:
		return fmt.Errorf("the shards need the names of schemas that exist (%s); rename those, or drop them if they are left from another ledger", strings.Join(taken, ", "))
	case !mayCreate:
		return errors.New("the role may not create the shards' schemas; grant it CREATE on the database")
	case len(hidden) > 0:
		return fmt.Errorf("row-level security could hide rows of %s from the move; disable it", strings.Join(hidden, ", "))
	case len(dependents) > 0:
		return fmt.Errorf("the ledger's tables give way to the shards, so first drop what depends on them: %s", strings.Join(dependents, "; "))
	}
	return nil
}

func (m *migrator) qualified(tables []string) []string {
	return pg.Column(tables, func(table *string) string { return m.main.SQL("onceward." + *table) })
}
