package check

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/command/config"
)

const (
	syntaxError   = "42601"
	noPrivilege   = "42501"
	noUniqueIndex = "42P10"
	noTable       = "42P01"
	triedToWrite  = "25006"
)

const tryIt = "send one event to a test system, and see it with `onceward ledger show`"

// faulty has the SQLSTATE classes for a feature, a literal, a constraint, a schema, a name or a right, and a view that takes no writes.
var faulty = []string{"0A", "22", "23", "3F", "42", "55000"}

// statementCheck looks at one of the user's statements, in a transaction that cannot write.
type statementCheck struct {
	subject
	pool *pgxpool.Pool
	config.Statement
}

func (s statementCheck) name() string { return strings.Join(s.Path, " ") }

func (s statementCheck) run(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, pg.Patience)
	defer cancel()
	// This is what a run checks when it starts.
	err := s.Check(ctx, s.pool)
	if err == nil {
		err = s.inspect(ctx)
	}
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	switch {
	case err == nil:
	case errors.Is(err, errNoPlan):
		s.add(NotChecked, tryIt, "the tables and rights that the %s needs, since %v", s.name(), errNoPlan)
	case errors.Is(err, errDistributed):
		s.add(NotChecked, tryIt, "the distributed tables that the %s uses, since %v", s.name(), errDistributed)
	case answered && refusal.Code == triedToWrite:
		s.add(NotChecked, tryIt, "the tables and rights that the %s needs, since planning it calls a function that writes", s.name())
	case answered && slices.ContainsFunc(faulty, func(class string) bool { return strings.HasPrefix(refusal.Code, class) }):
		s.add(Error, s.hide(cmp.Or(s.grantFor(ctx, refusal), mendOfStatement(refusal))), "the %s cannot run: %s", s.name(), s.hide(refusal.Message))
	default:
		s.add(Failed, "check again when the server answers, and nothing holds a lock on its tables", "the %s could not be checked: %s", s.name(), s.hide(err.Error()))
	}
}

// hide puts each ${…} of the statement back in place of its value, which the server may quote.
func (s statementCheck) hide(message string) string {
	var pairs []string
	for _, variable := range s.at.Variables() {
		quoted := regexp.MustCompile(`(?i)(^|\W)` + regexp.QuoteMeta(variable[0]) + `($|\W)`)
		if quoted.MatchString(message) || len(variable[0]) >= 8 {
			// The server folds a name to lower case.
			pairs = append(pairs, variable[0], variable[1], strings.ToLower(variable[0]), variable[1])
		}
	}
	return strings.NewReplacer(pairs...).Replace(message)
}

func mendOfStatement(refusal *pgconn.PgError) string {
	switch {
	case refusal.Code == noPrivilege:
		return "grant the role what the statement does with it; WHERE, RETURNING and ON CONFLICT also need SELECT"
	case refusal.Code == noUniqueIndex && strings.Contains(refusal.Message, "ON CONFLICT"):
		return "CREATE UNIQUE INDEX on the columns that ON CONFLICT names, or name those of an index that is there"
	case refusal.Code == noTable:
		return "create the table, or correct its name; one outside the role's search_path needs its schema"
	case refusal.Hint != "":
		return "correct the statement or the table. " + refusal.Hint
	}
	return "correct the statement, or the table"
}

func (s statementCheck) inspect(ctx context.Context) error {
	// Waiting in the queue for a lock would hold up the table's other users too.
	tx, err := s.pool.BeginTx(ctx, pgx.TxOptions{
		BeginQuery: `BEGIN READ ONLY; SET LOCAL lock_timeout = '2s'; SET LOCAL statement_timeout = '10s'; SET LOCAL plan_cache_mode = force_generic_plan`,
	})
	if err != nil {
		return err
	}
	defer pg.Rollback(ctx, tx)
	root, err := explain(ctx, tx, s.Text, s.Types)
	if err != nil {
		return err
	}
	for _, node := range root.nodes() {
		if err := s.checkSequences(ctx, tx, node); err != nil {
			return err
		}
		if node.Table == "" {
			continue
		}
		if err := s.checkTable(ctx, tx, node); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(root.nodes(), func(node plan) bool { return strings.HasPrefix(node.Provider, "Citus") }) {
		return errDistributed
	}
	return nil
}

// An identity column's nextval has no cast in a plan, and needs no right.
var nextval = regexp.MustCompile(`nextval\('((?:[^']|'')+)'::regclass\)`)

// checkSequences finds the rights that the server asks for only when it makes a row.
func (s statementCheck) checkSequences(ctx context.Context, tx pgx.Tx, node plan) error {
	for _, call := range nextval.FindAllStringSubmatch(strings.Join(node.Output, " "), -1) {
		var (
			sequence, role = strings.ReplaceAll(call[1], "''", "'"), ""
			allowed        bool
		)
		if err := tx.QueryRow(ctx, `SELECT has_sequence_privilege($1::text, 'USAGE, UPDATE'), quote_ident(current_user)`, sequence).Scan(&allowed, &role); err != nil {
			return err
		}
		if !allowed {
			s.add(Error, "GRANT USAGE ON SEQUENCE "+sequence+" TO "+role+";", "the %s cannot run: role %s may not use the sequence %s", s.name(), role, sequence)
		}
	}
	return nil
}

// Of a trigger's type, 2 is the bit for BEFORE.
const selectTable = `
	SELECT c.oid::regclass::text, row_security_active(c.oid), EXISTS (SELECT FROM pg_policy WHERE polrelid = c.oid),
		EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal),
		EXISTS (SELECT FROM pg_trigger WHERE tgrelid = ANY (ARRAY(SELECT relid FROM pg_partition_tree(c.oid)) || c.oid::regclass) AND tgtype & 2 <> 0),
		ARRAY(SELECT CASE WHEN attnotnull AND attgenerated = '' AND NOT attisdropped THEN attname::text ELSE '' END
			FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum)
	FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = $1 AND c.relname = $2`

// table is what a plan does not show of one.
type table struct {
	Name                            string
	RowSecurity, Policies, Triggers bool
	// Fills means that a trigger may set a column before the row is stored.
	Fills bool
	// Required has an item for each column: its name if it is NOT NULL, and else "".
	Required []string
}

func (s statementCheck) checkTable(ctx context.Context, tx pgx.Tx, node plan) error {
	rows, _ := tx.Query(ctx, selectTable, node.Schema, node.Table)
	t, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[table])
	if err != nil {
		return err
	}
	name := s.hide(t.Name)
	switch {
	case t.RowSecurity && !t.Policies:
		s.add(Error, "CREATE POLICY for the role on "+name+", or disable row-level security there",
			"table %s has row-level security and no policy, so the %s can neither see nor write a row", name, s.name())
	case t.RowSecurity:
		s.add(NotChecked, tryIt, "which rows the policies on table %s let the %s see and write", name, s.name())
	}
	if !node.writes() {
		return nil
	}
	if s.Path[0] == "lookup" {
		s.add(Error, "make the lookup a query", "the lookup writes to table %s, and runs in a transaction that cannot write", name)
	}
	if t.Triggers {
		s.add(NotChecked, tryIt, "what the triggers on table %s do", name)
	}
	if node.Operation == "Merge" {
		s.add(NotChecked, tryIt, "the sequences and the NOT NULL columns of table %s, which the plan of a MERGE does not show", name)
	}
	if row := node.inserted(); len(row) == len(t.Required) && !t.Fills {
		for i, column := range t.Required {
			if column != "" && strings.HasPrefix(row[i], "NULL::") {
				s.add(Error, "give the column a value in the statement, or a default", "the %s cannot run: column %s of table %s is NOT NULL, and gets no value", s.name(), column, name)
			}
		}
	}
	return nil
}
