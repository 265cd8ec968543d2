package cli_test

import (
	"fmt"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAnImportHoldsKeysAgainstTheConsumersIdentity(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	configure := func(more string) {
		s.config = WriteFile(t, fmt.Sprintf(
			"database_url: %q\nconsumers: [{name: c, topics: [t], identity: {request_id: event_id}, handler: reviewqueue, %s}]", s.URL, more))
	}
	configure("types: [Placed, Cancelled]")
	args := []string{"ledger", "import", "--consumer", "c"}
	s.run("request_id,operation\ne1,Placed\ne2,bill\n", args...).fails(t, 2, "line 3: ", "e2|0|bill", "always Placed or Cancelled")
	s.run("request_id,revision,operation\ne1,1,Placed\n", args...).fails(t, 2, "line 2: ", "reads no revision")
	s.pipe("request_id,operation\ne1,Placed\n", args...)

	configure("types: [Placed], operation: bill, revision: 3")
	s.run("request_id,operation\ne2,Placed\n", args...).fails(t, 2, "always bill")
	s.pipe("request_id\ne2\n", args...)
	Equal(t, s.fields("key", "ledger", "list"), []string{"e1|0|Placed", "e2|3|bill"})
}

func TestAnImportNamesTheColumnsThatItDoesNotUse(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	const file = "Request ID,Revision,Status,Amount\nA,1,paid,1\nB,1,failed,2\nA,1,paid,1\n"
	args := []string{"ledger", "import", "--consumer", "desk"}
	before := s.everything()
	preview := s.run(file, append(args, "--dry-run")...)
	Equal(t, s.everything(), before)
	Contains(t, preview.stdout, "Would import 2 keys; 1 already had an entry.", "1 row as succeeded", `line 3 has status="failed"`)
	Contains(t, preview.stderr, `columns="status, amount"`)
	s.run(file+"C,x,,\n", append(args, "--dry-run")...).fails(t, 2, "line 5")

	Equal(t, s.pipe(file, append(args, "--json")...), `{"imported":2,"known":1,"left_out":0,"unused_columns":["status","amount"],"doubtful":1}`+"\n")
	Contains(t, s.pipe(`{"request_id": "C", "revision": 1, "state": "failed"}`, args...), `line 1 has state="failed"`)
	Equal(t, s.run(s.ok("ledger", "list", "--csv"), args...), outcome{stdout: "Imported 0 keys; 3 already had an entry.\n"})
	Contains(t, s.run(file, "ledger", "import", "--consumer", "dsek", "--operation", "op", "--dry-run").stderr, "no consumer of that name", "known=desk")
}

func TestAnEmptyExportIsNamedInTheResult(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	for _, content := range []string{"", "[]", "request_id,revision\n"} {
		file := WriteFile(t, content)
		Contains(t, s.ok("emit", "--topic", "t", file, "--log-level", "error"), file+" has no rows")
		Contains(t, s.ok("ledger", "import", "--consumer", "desk", file, "--log-level", "error"), file+" has no rows")
	}
}

func TestAnImportRefusesAMappingThatItCannotUse(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	const file = "request_id,revision,Beleg,Destination\nA,1,B1,Paris\n"
	args := []string{"ledger", "import", "--consumer", "desk", "--column"}
	for _, mapping := range []string{"destinaton=Beleg", "destinaton=Destination", "Beleg=destination"} {
		s.run(file, append(args, mapping)...).fails(t, 2, "reads no field")
	}
	s.pipe(file, append(args, "destination=Beleg", "--column", "their_destination=Destination")...)
	Equal(t, s.standings(), []string{"A RECORDED SUCCEEDED B1"})
}
