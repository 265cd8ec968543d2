package console_test

import (
	"testing"

	"github.com/onceward/onceward/console"
)

func TestAJobThatFailedNamesItsWayOut(t *testing.T) {
	t.Parallel()
	d := newDesk(t, console.Config{})
	d.recordRuns("compare", "failed", 1, 0, "[]")
	d.get("/").says("onceward job retire")
}
