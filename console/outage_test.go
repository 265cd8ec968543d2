//go:build slow

package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/onceward/onceward/console"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestTheConsoleNamesAShardThatIsDownAndServesTheOthers(t *testing.T) {
	t.Parallel()
	db := ShardedDatabase(t)
	d := deskThrough(t, db, db.Pool, console.Config{})
	up, down := key(db.RequestIn(1, 0), 1), key(db.RequestIn(0, 0), 1)
	d.submit("billing", up, `"broken"`)
	d.submit("billing", down, `"broken"`)
	db.TakeDown(0)

	overview := d.get("/").says("shard 0 is down", "billing has 1 open review", "Not checked: the entries and reviews of shard 0")
	Equal(t, strings.Contains(overview.text(), "Nothing needs a person"), false)
	for _, page := range []string{"/reviews", "/entries", "/review?id=2", entryAddress("billing", down)} {
		d.send(d.request(page)).is(http.StatusServiceUnavailable).says("Shard 0 is down")
	}
	d.get(entryAddress("billing", up)).says("no tax rate", "the reviews in shard 0, which is down")
	d.get("/search?q=" + up.RequestID).says("reviews in shard 0, which is down")
	d.get("/review?id=1").says("no tax rate")
	d.post("/review?id=1", "choice", "retry", "note", "mended").is(http.StatusSeeOther)
	d.get("/review?id=1").says("mended")
	d.post("/", "consumer", "billing", "choice", "pause", "note", "outage").is(http.StatusSeeOther)
}
