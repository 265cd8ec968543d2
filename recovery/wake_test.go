package recovery_test

import (
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestACancelWakesATransactionalConsumerInItsOwnProcess(t *testing.T) {
	r := newRig(t)
	app, counted := r.runIdle(1)
	// It is never committed, so no search can find work. Only a consumer that was woken searches alone.
	_, err := app.Cancel(t.Context(), r.Tx(), "other0", key("A1"), "not wanted")
	Must(t, err)
	Eventually(t, "it searches alone", func() bool { return counted.searchedFor.Load() == 1 })
}
