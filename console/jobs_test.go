package console_test

import (
	"net/http"
	"strconv"
	"testing"

	"github.com/onceward/onceward/console"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAJobsFindingLeadsToItsEntryOrItsTrace(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	d.get("/").says("No run of onceward verify or onceward compare is on record")
	d.submit("billing", key("R1", 1), `1`)
	d.recordRuns("verify", "findings", 2, 1, `[{"kind": "differs", "request_id": "R1", "revision": 1, "operation": "pay"},
		{"kind": "missing", "request_id": "R2", "revision": 1, "operation": "pay"}, {"kind": "missing", "request_id": "R3"},
		{"kind": "invalid", "place": `+strconv.Quote(markup)+`}]`)
	// A later run of a shorter period does not clear them.
	d.recordRuns("verify", "clean", 1, 0, `[]`)
	page := d.get("/").says("has 4 findings", "1 differs 1 invalid 2 missing", markup)
	Equal(t, page.all(`(<script|<img|tag good)`), nil)
	Equal(t, page.all(`href="#(job-\w+)"`), page.all(`id="(job-\w+)"`))
	links := page.all(`<li><a href="\.([^"]*)"><code>`)
	Equal(t, len(links), 3)
	d.get(links[0]).says("R1|1|pay SUCCEEDED")
	Equal(t, d.send(d.request(links[1])).is(http.StatusSeeOther).Header().Get("Location"), "./search?q=R2%7C1%7Cpay")
	Equal(t, links[2], "/search?q=R3")
}
