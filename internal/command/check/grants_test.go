package check

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestMain(m *testing.M) { Main(m) }

// The server reads the page's statements, so that their wording does not matter.
func TestTheGrantsAreThoseInTheDocs(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../../docs/operations.md")
	Must(t, err)
	db, role := UnshardedDatabase(t).Direct(), Name("role")
	db.Do("CREATE ROLE " + role)
	t.Cleanup(func() { db.Do("DROP OWNED BY " + role + "; DROP ROLE " + role) })
	for _, statement := range regexp.MustCompile(`(?m)^GRANT [^;]*;`).FindAllString(string(page), -1) {
		db.Do(strings.Replace(statement, "TO app", "TO "+role, 1))
	}
	documented := db.Strings(`
		WITH objects (name, acl) AS (
			SELECT '', nspacl FROM pg_namespace WHERE nspname = 'onceward'
			UNION ALL SELECT relname::text, relacl FROM pg_class WHERE relnamespace = 'onceward'::regnamespace AND NOT relispartition
			UNION ALL SELECT proname::text, proacl FROM pg_proc WHERE pronamespace = 'onceward'::regnamespace)
		SELECT privilege_type || ' ' || name FROM objects, aclexplode(acl) WHERE grantee = $1::text::regrole`, role)
	var checked []string
	for _, n := range needs() {
		checked = append(checked, n.privilege+" "+n.object)
	}
	Equal(t, slices.Compact(slices.Sorted(slices.Values(checked))), slices.Sorted(slices.Values(documented)))
}
