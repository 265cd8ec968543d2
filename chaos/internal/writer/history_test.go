package writer

import (
	"testing"
	"time"

	"github.com/onceward/onceward/chaos/internal/check"
)

func TestOnlyALossCanTakeACommit(t *testing.T) {
	at := func(second int64) time.Time { return time.Unix(second, 0) }
	losses := check.Losses{{From: at(10), To: at(20)}}
	for name, test := range map[string]struct {
		logged
		kept bool
		want check.Fate
	}{
		"it is gone, and from before the backup": {logged{began: at(1), ended: at(2), asked: true, took: true}, false, check.Committed},
		"it is gone with the loss":               {logged{began: at(11), ended: at(12), asked: true, took: true}, false, check.Forgotten},
		"it was looked up after the loss":        {logged{began: at(19), ended: at(21), asked: true}, false, check.Forgotten},
		"it went to the new database":            {logged{began: at(19), ended: at(19), asked: true, took: true}, true, check.Committed},
		"it never asked to commit":               {logged{began: at(11), ended: at(12)}, false, check.RolledBack},
	} {
		if got := test.fate(test.kept, losses); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
