package cli_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestTheGrantsThatConfigCheckPrintsAreEnoughToRunAndToLook(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	role, file := s.withRole()
	s.Do(fmt.Sprintf(`REVOKE SELECT ON onceward.republications, onceward.job_runs FROM %s;
		CREATE SCHEMA shop; CREATE TABLE shop."Bills" (key text PRIMARY KEY); CREATE TABLE "Bills" (); CREATE TABLE log (key text); CREATE TABLE prices (key text);
		CREATE FUNCTION secret(text) RETURNS text STRICT LANGUAGE plpgsql AS 'BEGIN RETURN $1; END'; REVOKE EXECUTE ON FUNCTION secret FROM PUBLIC`, role))
	file += fmt.Sprintf(`consumers:
- {name: a, topics: %s, handler: {type: sql, statement: 'INSERT INTO shop."Bills" VALUES (@key) ON CONFLICT (key) DO UPDATE SET key = @key'}}
- {name: b, topics: %[1]s, handler: {type: sql, statement: 'insert into log select secret(key) from prices where key = @key'}}
`, s.topic)
	var pasted []string
	for range 4 {
		found := checkConfig(t, nil, file).findings
		for _, finding := range append(found["error"], found["warning"]...) {
			if _, grant, ok := strings.Cut(finding, " => GRANT "); ok {
				s.Do("GRANT " + grant)
				pasted = append(pasted, grant)
			}
		}
	}
	checkConfig(t, nil, file).exits(0)
	Contains(t, "\n"+strings.Join(pasted, "\n"), "\nINSERT, UPDATE, SELECT ON shop.\"Bills\" TO", "\nINSERT ON log TO", "\nSELECT ON prices TO")
	s.config = WriteFile(t, file)
	s.ok("trace", "A")
	s.ok("status")
}
