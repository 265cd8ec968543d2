package cli_test

import (
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestWhatCompareCannotCheckIsNeitherFineNorADisagreement(t *testing.T) {
	s := newReplacing(t, `{"request_id":"A","revision":1,"cents":1}`, `{"request_id":"B","revision":1,"cents":2}`)
	compare := func(field string) outcome {
		o := s.run("", "compare", "--consumer", "desk", "--query", "SELECT request, cents FROM invoices", "--match", "request_id=request", "--amount", "field:"+field+"=cents")
		Equal(t, o.code, 3)
		return o
	}
	s.ok("erase", "--request-id", "A")
	o := compare("cents")
	Contains(t, o.stderr, "no disagreement was found, but 1 item could not be checked")
	Contains(t, o.stdout, "0 findings, 1 not checked", "against your own records")
	Contains(t, s.ok("status", "--json"), `"findings":0`, `"verdict":"not_checked"`, `"standing":[]`)
	Contains(t, s.ok("status"), "Nothing was found in what was checked")

	s.Do("INSERT INTO invoices (request, cents) VALUES ('B', 2)")
	Contains(t, compare("cents").stderr, "do not agree: 1 finding, and 1 item could not be checked")
	// A query's rows have no order, and so no place.
	Contains(t, s.ok("status", "--json"), `"counts":{"doubled":1}`, `"place":null`)
	Contains(t, s.ok("status"), "`job retire`")

	// A run that could check nothing answers no finding.
	s.Do("DELETE FROM invoices WHERE run IS NULL")
	compare("misspelt")
	Contains(t, s.ok("status", "--json"), `"findings":1`)
	compare("cents")
	Contains(t, s.ok("status", "--json"), `"standing":[]`)

	s.run("id\nZ\n", "compare", "--consumer", "desk", "-", "--match", "request_id=id")
	Contains(t, s.ok("status", "--json"), `"place":"line 2"`)
}

func TestAMistakeInACompareIsRecordedOnlyForAJobThatHasRun(t *testing.T) {
	s := newReplacing(t, `{"request_id":"A","revision":1,"cents":1}`)
	compare := []string{"compare", "--consumer", "desk", "--query", "SELECT request FROM bills", "--match", "request_id=request"}
	s.run("", compare...).fails(t, 2, "does not exist")
	Equal(t, s.Count("onceward.job_runs"), 0)
	s.Do("CREATE TABLE bills AS TABLE invoices")
	s.ok(compare...)
	s.Do("DROP TABLE bills")
	s.run("", compare...).fails(t, 2, "does not exist")
	Contains(t, s.ok("status"), "its last run failed", "`job retire`")
}
