package check

import (
	"context"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// This file makes a GRANT of the server's refusal to plan a user's statement.

var denied = regexp.MustCompile(`^permission denied for (table|view|materialized view|foreign table|function|schema) (.+)$`)

// A refusal names no schema. So this takes the object whose schema the statement names, and else the one on the search path.
const selectDenied = `
	SELECT name, quote_ident(current_user) FROM (
		SELECT 'table', oid::regclass::text, relnamespace, pg_table_is_visible(oid) FROM pg_class WHERE relname = $2 AND relkind IN ('r', 'p', 'v', 'm', 'f')
		UNION ALL SELECT 'function', 'FUNCTION ' || oid::regprocedure::text, pronamespace, pg_function_is_visible(oid) FROM pg_proc
			WHERE proname = $2 AND NOT has_function_privilege(oid, 'EXECUTE')
		UNION ALL SELECT 'schema', 'SCHEMA ' || quote_ident(nspname), oid, true FROM pg_namespace WHERE nspname = $2
	) o (kind, name, space, visible) JOIN pg_namespace n ON n.oid = space
	WHERE kind = $1 ORDER BY strpos(lower(replace($3, '"', '')), lower(nspname || '.' || $2)) > 0 DESC, visible DESC LIMIT 1`

// grantFor returns "" if the refusal is of another kind, or is in another language.
func (s statementCheck) grantFor(ctx context.Context, refusal *pgconn.PgError) string {
	parts := denied.FindStringSubmatch(refusal.Message)
	if refusal.Code != noPrivilege || parts == nil {
		return ""
	}
	kind, name := parts[1], parts[2]
	privileges := map[string]string{"function": "EXECUTE", "schema": "USAGE"}[kind]
	if privileges == "" {
		kind, privileges = "table", privilegesOn(name, s.Text)
	}
	var object, role string
	if s.pool.QueryRow(ctx, selectDenied, kind, name, s.Text).Scan(&object, &role) != nil {
		return ""
	}
	return "GRANT " + privileges + " ON " + object + " TO " + role + ";"
}

// privilegesOn goes by the statement's words, since there is no plan. The next check shows whether they were enough.
func privilegesOn(table, sql string) string {
	name := `(only\s+)?(\S+\.)?"?` + regexp.QuoteMeta(table) + `"?(\W|$)`
	has := func(pattern string) bool { return regexp.MustCompile(`(?is)\b(` + pattern + `)`).MatchString(sql) }
	inserts, merges := `insert\s+into\s+`+name, `merge\s+into\s+`+name+`.*\bthen\s+`
	var privileges []string
	for _, use := range [][2]string{
		{"INSERT", inserts + `|` + merges + `insert`},
		{"UPDATE", `update\s+` + name + `|` + inserts + `.*\bdo\s+update|` + merges + `update|from\s+` + name + `.*\bfor\s+(update|share|no\s+key|key)`},
		{"DELETE", `delete\s+from\s+` + name + `|` + merges + `delete`},
	} {
		if has(use[1]) {
			privileges = append(privileges, use[0])
		}
	}
	// Only a plain INSERT reads nothing of its table.
	if len(privileges) != 1 || privileges[0] != "INSERT" || has(`returning\b|on\s+conflict\b|(from|join|merge\s+into)\s+`+name) {
		privileges = append(privileges, "SELECT")
	}
	return strings.Join(privileges, ", ")
}
