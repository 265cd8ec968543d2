package migrations

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
)

// A person grants on the main schema's names, as if there were no shards. Each shard's grants are a copy of those.

// grant is one privilege of one role.
type grant struct {
	// Object is a table, a view or a sequence. It is empty for the schema itself.
	Object string
	// Privilege may name a column, and Role is quoted.
	Privilege, Role string
}

// grants says of each whether its role owns the object.
type grants map[grant]bool

const selectGrants = `
	SELECT object, privilege_type || column_, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, grantee = owner FROM (
		SELECT '', '', nspowner, coalesce(nspacl, acldefault('n', nspowner)) FROM pg_namespace WHERE nspname = $1::text
		UNION ALL SELECT relname::text, '', relowner, coalesce(relacl, acldefault(CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner))
		FROM pg_class WHERE relnamespace = $1::text::regnamespace AND relkind IN ('r', 'v', 'S')
		UNION ALL SELECT relname::text, format(' (%I)', attname), relowner, attacl
		FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE relnamespace = $1::text::regnamespace AND NOT attisdropped
	) held (object, column_, owner, acl), aclexplode(acl) WHERE object <> '' OR privilege_type = 'USAGE'`

func readGrants(ctx context.Context, db querier, schema pg.Schema) (grants, error) {
	var (
		all   = grants{}
		g     grant
		owner bool
	)
	rows, _ := db.Query(ctx, selectGrants, schema.Name()) // ForEachRow returns the error.
	_, err := pgx.ForEachRow(rows, []any{&g.Object, &g.Privilege, &g.Role, &owner}, func() error {
		all[g] = owner
		return nil
	})
	return all, err
}

func (all grants) has(g grant) bool {
	_, has := all[g]
	return has
}

func (all grants) add(role, object string, privileges ...string) {
	for _, privilege := range privileges {
		all[grant{object, privilege, role}] = false
	}
}

func (g grant) on(schema pg.Schema) string {
	switch {
	case g.Object == "":
		return g.Privilege + " ON SCHEMA " + pgx.Identifier{schema.Name()}.Sanitize()
	case g.Privilege == "USAGE":
		return g.Privilege + " ON SEQUENCE " + pgx.Identifier{schema.Name(), g.Object}.Sanitize()
	}
	return g.Privilege + " ON " + pgx.Identifier{schema.Name(), g.Object}.Sanitize()
}

// alignGrants leaves some of a schema's objects with just the wanted grants, and their owners'.
func alignGrants(ctx context.Context, tx pgx.Tx, schema pg.Schema, objects []string, wanted grants) error {
	held, err := readGrants(ctx, tx, schema)
	if err != nil {
		return err
	}
	var revokes []string
	for g, owner := range held {
		if !owner && !wanted.has(g) && slices.Contains(objects, g.Object) {
			revokes = append(revokes, fmt.Sprintf("REVOKE %s FROM %s CASCADE", g.on(schema), g.Role))
		}
	}
	if err := execAll(ctx, tx, revokes...); err != nil {
		return err
	}
	return addGrants(ctx, tx, schema, objects, wanted)
}

// addGrants reads what is held by itself, since revoking a table's privilege takes its columns' too.
func addGrants(ctx context.Context, tx pgx.Tx, schema pg.Schema, objects []string, wanted grants) error {
	held, err := readGrants(ctx, tx, schema)
	if err != nil {
		return err
	}
	var missing []string
	for g := range wanted {
		if !held.has(g) && slices.Contains(objects, g.Object) {
			missing = append(missing, fmt.Sprintf("GRANT %s TO %s", g.on(schema), g.Role))
		}
	}
	slices.Sort(missing)
	return execAll(ctx, tx, missing...)
}

// Only a sharded ledger uses these, so no grant that a person made need name them.
var (
	ownInShard   = []string{"watermarks", "covered"}
	ownInMain    = []string{"shard_watermarks", "partings", "accepted_logs"}
	ownSequences = []string{"delivery_ids", "review_ids"}
)

// wantedInShards adds to the main schema's grants what a role needs, to do the same in shards.
func wantedInShards(main grants) grants {
	wanted := grants{}
	for g := range main {
		wanted[g] = false
		if !slices.Contains(pg.ShardTables(), g.Object) && g.Object != "positions" {
			continue
		}
		writes := slices.ContainsFunc([]string{"INSERT", "UPDATE", "DELETE"}, func(verb string) bool { return strings.HasPrefix(g.Privilege, verb) })
		for _, table := range slices.Concat(ownInShard, ownInMain) {
			switch {
			case writes:
				wanted.add(g.Role, table, "SELECT", "INSERT", "UPDATE")
			case g.Privilege == "SELECT":
				wanted.add(g.Role, table, "SELECT")
			}
		}
		if writes {
			for _, sequence := range ownSequences {
				wanted.add(g.Role, sequence, "USAGE")
			}
		}
		if g.Privilege == "SELECT" {
			wanted.add(g.Role, "shard_version", "SELECT")
		}
	}
	return wanted
}

// grant changes nothing, and so needs no worker, if the shards already agree with the main schema.
func (m *migrator) grant(ctx context.Context, shards pg.Shards) error {
	held, err := readGrants(ctx, m.own, m.main)
	if err != nil {
		return err
	}
	wanted := wantedInShards(held)
	err = m.inTx(ctx, func(tx pgx.Tx) error {
		return addGrants(ctx, tx, m.main, slices.Concat(ownInMain, ownSequences), wanted)
	})
	objects := slices.Concat(pg.ShardTables(), ownInShard, []string{"", "shard_version"})
	for i := 0; err == nil && i < len(shards); i++ {
		err = m.inTx(ctx, func(tx pgx.Tx) error { return alignGrants(ctx, tx, shards[i].Schema(), objects, wanted) })
	}
	return err
}
