package recovery_test

import (
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
)

func TestARedoThatNamesItsRunIsSafeToRepeat(t *testing.T) {
	p := newProjection(t)
	p.deliver("A1", "B1")
	as := func(run int, names ...string) recovery.Redoing {
		return recovery.Redoing{Keys: named(names...).Keys, Run: run}
	}
	p.refuses(as(3, "A1"), plainly, "its next run is 2")
	p.refuses(as(1, "A1"), plainly, "2 or more")
	p.refuses(recovery.Redoing{ConsumerVersion: "v1", Run: 2}, plainly, "goes with keys")
	Equal(t, p.redo(as(2, "A1"), plainly), []string{"A1#2"})
	p.drain()
	p.refuses(as(2, "B1", "A1"), plainly, "run 2 has already been ordered")
	p.drain()
	Equal(t, p.Count("applied"), 3)
}
