package check

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/internal/base/pg"
)

// purpose says what needs a grant.
type purpose string

const (
	everyRun     purpose = "every run"
	reviewQueue  purpose = "the reviewqueue handler"
	publishedLog purpose = "relay.keep_published"
	pruning      purpose = "retention"
	forgetting   purpose = "retention.keys"
	notifying    purpose = "notify"
	// looking is for what only reads, and may do so in another role.
	looking purpose = "status, trace or the console"
	// sharding is never asked for: `migrate` grants it, and checkShardGrants finds what that has missed.
	sharding purpose = "shards"
	// byHand is for commands that a person runs, perhaps in another role.
	byHand purpose = "a command"
)

// need is one privilege on a table, a sequence or a function. The object "" is the schema itself.
type need struct {
	purpose           purpose
	privilege, object string
}

// grants is the list in docs/operations.md, and a test holds the two together.
var grants = []struct {
	purpose             purpose
	privileges, objects string
}{
	{everyRun, "SELECT", "migrations outbox discards relays shards heads entries deliveries tallies history reviews erasures pauses positions " +
		"features runs marks places published published_state"},
	{everyRun, "USAGE", "delivery_ids"},
	{everyRun, "INSERT", "deliveries history discards features places"},
	{everyRun, "UPDATE", "shards"},
	{everyRun, "INSERT UPDATE", "heads entries reviews positions pauses tallies runs"},
	{everyRun, "INSERT UPDATE DELETE", "outbox relays"},
	{everyRun, "INSERT DELETE", "marks"},
	{reviewQueue, "SELECT INSERT UPDATE", "queue_items"},
	{publishedLog, "INSERT", "published"},
	{publishedLog, "EXECUTE", "rotate_published"},
	{pruning, "DELETE", "deliveries history tallies"},
	{pruning, "UPDATE", "history"},
	{pruning, "SELECT INSERT UPDATE DELETE", "retention unpruned"},
	{forgetting, "SELECT INSERT UPDATE", "ages"},
	{forgetting, "DELETE", "heads ages entries runs places reviews queue_items"},
	{forgetting, "UPDATE", "features"},
	{notifying, "SELECT INSERT UPDATE DELETE", "job_runs notifier notifications"},
	{sharding, "SELECT", "layout shard_watermarks partings accepted_logs"},
	{looking, "SELECT", "job_runs republications"},
	{byHand, "UPDATE", "discards marks"},
	{byHand, "INSERT", "erasures"},
	{byHand, "INSERT", "republications"},
}

// needs returns the grants for some purposes, or all of them.
func needs(purposes ...purpose) (all []need) {
	if purposes == nil || slices.Contains(purposes, everyRun) {
		all = append(all, need{everyRun, "USAGE", ""})
	}
	for _, g := range grants {
		if purposes != nil && !slices.Contains(purposes, g.purpose) {
			continue
		}
		all = append(all, needsOf(g.purpose, g.privileges, g.objects)...)
	}
	return all
}

func needsOf(p purpose, privileges, objects string) (all []need) {
	for object := range strings.FieldsSeq(objects) {
		for privilege := range strings.FieldsSeq(privileges) {
			all = append(all, need{p, privilege, object})
		}
	}
	return all
}

// tables returns Onceward's own. A schema may have others.
func tables() (names []string) {
	for _, n := range needs() {
		if n.privilege == "SELECT" {
			names = append(names, n.object)
		}
	}
	return names
}

// right says whether the role has one privilege. Kind is as GRANT writes it before the object's name.
type right struct {
	Kind, Object, Privilege string
	Held                    bool
}

type rights struct {
	role string
	all  []right
}

// selectRights goes by OIDs, since a role without USAGE on the schema cannot look a name up.
const selectRights = `
	WITH n AS (SELECT oid FROM pg_namespace WHERE nspname = $1)
	SELECT 'SCHEMA ', '', 'USAGE', has_schema_privilege(oid, 'USAGE') FROM n
	UNION ALL SELECT '', relname::text, privilege, has_table_privilege(c.oid, privilege)
		FROM n JOIN pg_class c ON relnamespace = n.oid, unnest(ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE']) privilege WHERE relkind IN ('r', 'p', 'v')
	UNION ALL SELECT 'SEQUENCE ', relname::text, 'USAGE', has_sequence_privilege(c.oid, 'USAGE')
		FROM n JOIN pg_class c ON relnamespace = n.oid WHERE relkind = 'S'
	UNION ALL SELECT 'FUNCTION ', proname::text, 'EXECUTE', has_function_privilege(p.oid, 'EXECUTE') FROM n JOIN pg_proc p ON pronamespace = n.oid`

func readRights(ctx context.Context, pool *pgxpool.Pool, schema pg.Schema) (r rights, err error) {
	if err := pool.QueryRow(ctx, `SELECT quote_ident(current_user)`).Scan(&r.role); err != nil {
		return r, err
	}
	rows, _ := pool.Query(ctx, selectRights, schema.Name())
	r.all, err = pgx.CollectRows(rows, pgx.RowToStructByPos[right])
	return r, err
}

func (r rights) find(privilege, object string) (right, bool) {
	i := slices.IndexFunc(r.all, func(one right) bool { return one.Privilege == privilege && one.Object == object })
	if i < 0 {
		return right{}, false
	}
	return r.all[i], true
}

func (r rights) has(privilege, object string) bool {
	found, _ := r.find(privilege, object)
	return found.Held
}

// purposes returns what this configuration does, each with the setting that asks for it.
func (c *checker) purposes() map[purpose]subject {
	all := map[purpose]subject{everyRun: c.aboutDatabase(grant), looking: c.aboutDatabase(grant)}
	if c.settings.Relay.KeepPublished > 0 {
		all[publishedLog] = c.about(grant, "relay", "keep_published")
	}
	if c.survey.File.Notify != nil {
		all[notifying] = c.about(grant, "notify")
	}
	for _, of := range slices.Backward(c.consumers) {
		if of.Retention.Payloads > 0 || of.Retention.Keys > 0 {
			all[pruning] = c.aboutRetention(grant, of)
		}
		if of.Retention.Keys > 0 {
			all[forgetting] = c.aboutRetention(grant, of)
		}
		if of.ready != nil && of.ready.Type == "reviewqueue" {
			all[reviewQueue] = c.aboutConsumer(grant, of, "handler")
		}
	}
	return all
}

// checkGrants makes one finding of all that an object lacks for one purpose.
func (c *checker) checkGrants(r rights) {
	type lack struct {
		purpose      purpose
		kind, object string
	}
	var (
		order    []lack
		lacking  = map[lack][]string{}
		purposes = c.purposes()
	)
	for _, n := range needs() {
		_, wanted := purposes[n.purpose]
		// An object that is not there yet comes with a migration, which the schema's version asks for.
		if found, exists := r.find(n.privilege, n.object); wanted && exists && !found.Held {
			l := lack{n.purpose, found.Kind, n.object}
			if lacking[l] == nil {
				order = append(order, l)
			}
			lacking[l] = append(lacking[l], n.privilege)
		}
	}
	for _, l := range order {
		object := l.kind + strings.TrimSuffix(c.schema().Name()+"."+l.object, ".")
		privileges := strings.Join(lacking[l], ", ")
		level := Error
		if l.purpose == looking {
			level = Warning
		}
		purposes[l.purpose].add(level, "GRANT "+privileges+" ON "+object+" TO "+r.role+";", "role %s lacks %s on %s, which %s needs", r.role, privileges, strings.ToLower(object), l.purpose)
	}
}
