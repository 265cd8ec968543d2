package check

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
)

// plan is a node of what EXPLAIN prints.
type plan struct {
	Type      string `json:"Node Type"`
	Provider  string `json:"Custom Plan Provider"`
	Role      string `json:"Parent Relationship"`
	Table     string `json:"Relation Name"`
	Schema    string
	Operation string
	Output    []string
	Plans     []plan
}

// nodes returns this one, and all below it.
func (p plan) nodes() []plan {
	all := []plan{p}
	for _, child := range p.Plans {
		all = append(all, child.nodes()...)
	}
	return all
}

func (p plan) writes() bool { return p.Type == "ModifyTable" }

// inserted returns the expression for each column of the row that an INSERT makes, or nil.
func (p plan) inserted() []string {
	if i := slices.IndexFunc(p.Plans, func(child plan) bool { return child.Role == "Outer" }); i >= 0 && p.Operation == "Insert" {
		return p.Plans[i].Output
	}
	return nil
}

// errNoPlan is for a statement that parses, and that EXPLAIN does not take.
var errNoPlan = errors.New("PostgreSQL plans no statement of this kind")

// errDistributed is for a statement on a table that Citus distributes. Citus plans the rest of it once it has the values.
var errDistributed = errors.New("its values decide how Citus plans it")

// explain has the server plan a statement and check the role's rights, without running it. The plan is
// generic, since one made for NULL parameters would drop the parts that they make constant.
func explain(ctx context.Context, tx pgx.Tx, sql string, types []uint32) (root plan, err error) {
	var parameters, arguments string
	if len(types) > 0 {
		err = tx.QueryRow(ctx, `SELECT '(' || string_agg(format_type(type, NULL), ', ' ORDER BY n) || ')' FROM unnest($1::oid[]) WITH ORDINALITY AS p (type, n)`, types).Scan(&parameters)
		if err != nil {
			return root, err
		}
		arguments = "(" + strings.Join(slices.Repeat([]string{"NULL"}, len(types)), ", ") + ")"
	}
	// This protocol takes only one statement at a time, whatever the text holds.
	send := func(command string) ([][][]byte, error) {
		result := tx.Conn().PgConn().ExecParams(ctx, command, nil, nil, nil, nil).Read()
		return result.Rows, result.Err
	}
	name := "onceward_check_" + rand.Text()
	if _, err := send("PREPARE " + name + parameters + " AS " + sql); pg.Code(err) == syntaxError {
		return root, errNoPlan
	} else if err != nil {
		return root, err
	}
	var rows [][][]byte
	err = pgx.BeginFunc(ctx, tx, func(pgx.Tx) (err error) {
		rows, err = send("EXPLAIN (VERBOSE, COSTS OFF, FORMAT JSON) EXECUTE " + name + arguments)
		return err
	})
	const nullNotAllowed = "22004"
	if pg.Code(err) == nullNotAllowed && strings.Contains(err.Error(), "partition column") {
		// The NULL is one of the arguments above, and no fault of the statement.
		err = errDistributed
	}
	// A prepared statement outlives a rollback, and a pooler would hand it to the next client.
	if _, left := send("DEALLOCATE " + name); err != nil || left != nil {
		return root, errors.Join(err, left)
	}
	var plans []struct{ Plan plan }
	if err := json.Unmarshal(rows[0][0], &plans); err != nil {
		// A rule can replace a statement by one that has no plan.
		return root, fmt.Errorf("%w: %w", errNoPlan, err)
	}
	for _, each := range plans {
		root.Plans = append(root.Plans, each.Plan)
	}
	return root, nil
}
