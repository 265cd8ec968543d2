package cli_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestTheDocumentedMirrorOfSeveralTablesKeepsThemApart(t *testing.T) {
	t.Parallel()
	s := mirrorSite(t, 2, "envelope: debezium_cdc")
	page, err := os.ReadFile("../docs/mirroring.md")
	Must(t, err)
	s.Do("CREATE TABLE customers (id bigint PRIMARY KEY, name text); CREATE TABLE orders (LIKE customers INCLUDING ALL)")
	s.Do(regexp.MustCompile("(?s)(CREATE FUNCTION mirror.*?)```").FindStringSubmatch(string(page))[1])
	row := CapturedChanges(t, "../testdata/debezium-changes.jsonl", "plain.public.t")[0]
	for _, table := range []string{"customers", "orders", "refunds"} {
		value := strings.NewReplacer(`"t"`, `"`+table+`"`, `"one"`, `"`+table+`"`).Replace(string(row.Value))
		s.Produce(&kgo.Record{Topic: s.topic, Key: row.Key, Value: []byte(value)})
	}
	s.ok("consume", "--drain")
	Equal(t, s.Strings("SELECT concat_ws(' ', id, c.name, o.name) FROM customers c FULL JOIN orders o USING (id)"), []string{"1 customers orders"})
	Contains(t, strings.Join(s.fields("reason", "review", "list"), "\n"), "table public.refunds has no mirror")
}
