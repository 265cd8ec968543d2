package cli_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/onceward/onceward"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestRunsOfVerifyAndCompareAreRecordedWhereTheyMayBe(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	s.send("A", "B")
	s.Do("DELETE FROM invoices WHERE key LIKE 'A%'")
	compare := []string{"compare", "--consumer", "desk", "--match", "request_id=id", "--query", "SELECT unnest('{A,B,hunter2}'::text[]) AS id"}

	reader, address := Name("reader"), new(url.URL)
	s.Do("CREATE ROLE " + reader + " LOGIN PASSWORD 'p' IN ROLE pg_read_all_data")
	Must(t, address.UnmarshalBinary([]byte(s.Direct().URL)))
	standby := address.String() + "&default_transaction_read_only=on"
	address.User = url.UserPassword(reader, "p")
	for _, command := range [][]string{{"verify"}, compare} {
		before := s.Count("onceward.job_runs")
		asReader, onStandby := s.run("", append(command, "--database-url", address.String())...), s.run("", append(command, "--database-url", standby)...)
		Equal(t, s.Count("onceward.job_runs"), before)
		written := s.run("", command...)
		Equal(t, []outcome{asReader, onStandby}, []outcome{written, written})
		Equal(t, written.code, 3)
	}
	Equal(t, s.Count("onceward.job_runs r WHERE r::text LIKE '%hunter2%'"), 0)

	s.ok("verify", "--since", "0s")
	status := s.ok("status", "--check", "--json")
	Contains(t, status, `"next":[]`, `"verdict":"clean"`, `"counts":{"missing":1},"sample":[{"kind":"missing","key":"A|1|queue_review"`, `"counts":{"only_in_statement":1}`)
	status = s.ok("status", "--check")
	Contains(t, status, "run it again with no period")
	Equal(t, strings.Contains(status, "Nothing needs a person"), false)

	id := s.Strings("SELECT job FROM onceward.job_runs WHERE command = 'compare'")[0]
	scrape := httptest.NewRecorder()
	onceward.New(s.Pool, nil, onceward.Config{}).Monitor().ServeHTTP(scrape, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	Contains(t, scrape.Body.String(), `onceward_job_findings{command="compare",consumer="desk",id="`+id+`"} 1`, `onceward_job_stopped{command="verify"`)

	s.run("", "job", "retire", "nope").fails(t, 2, `no job has the id "nope"`)
	Contains(t, s.ok("job", "retire", id, "--dry-run"), "Would retire compare (match request_id=id #", "with 1 finding")
	s.ok("job", "retire", id, "--by", "ann", "--note", "a trial")
	Equal(t, s.Strings("SELECT retired_by || ': ' || note FROM onceward.job_runs WHERE job = $1", id), []string{"ann: a trial"})
	s.Do("INSERT INTO invoices VALUES ('A|1|queue_review')")
	s.ok("verify")
	Contains(t, s.ok("status"), "Nothing needs a person")
}

// everythingButRuns is all that verify must leave as it is.
func (s *site) everythingButRuns() []string {
	return slices.DeleteFunc(s.everything(), func(row string) bool { return strings.HasPrefix(row, "job_runs ") })
}
