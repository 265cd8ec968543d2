package recovery_test

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
)

func TestAPayloadThatIsNotKeptOutlastsFinishAndItsStepsOutlastIt(t *testing.T) {
	r := newRig(t)
	var finished string
	r.consumer.KeepPayloads = inbox.UnfinishedPayloads
	r.effect.Finish = func(_ context.Context, _ pgx.Tx, ended inbox.Ended) error {
		finished = string(ended.Record.Value)
		return nil
	}
	r.run("A1")
	Equal(t, finished, `{"cents": 5}`)
	const gone = "onceward.entries WHERE outcome = 'SUCCEEDED' AND removed = 'pruned' AND payload IS NULL AND headers IS NULL"
	Equal(t, r.Count(gone+" AND progress IS NOT NULL"), 1)

	_, err := r.app().Operator("ann").Prune(t.Context(), "c", recovery.Pruning{})
	Must(t, err)
	Equal(t, r.Count(gone+" AND progress IS NULL"), 1)
}
