package inbox_test

import (
	"context"
	"testing"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// After a batch of duplicates, an inbox looks for more before it takes any lock.
func TestInAReplayOnlyASettledRepeatGoesWithoutALock(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c *inbox.Consumer) { c.Types = []string{"paid", "refunded"} })
	paid := func(spec string) event.Record { return raw("", string(rec(spec).Value), "ce_type=paid") }
	r.send(paid("A|2"), paid("A|1"), paid(`B|1 "do":"fail"`), paid(`C|1 "do":"reject"`))
	for want, record := range map[string]event.Record{
		"IN_PROGRESS PENDING":                  paid(`B|1 "do":"fail"`),
		"DUPLICATE_SKIPPED RECORDED SKIPPED":   paid("A|1"),
		"DUPLICATE_SKIPPED RECORDED REJECTED":  paid(`C|1 "do":"reject"`),
		"IDENTITY_CONFLICT RECORDED REJECTED":  paid(`C|1 "do":"fail"`),
		"IDENTITY_CONFLICT RECORDED SUCCEEDED": raw("", string(rec("A|2").Value), "ce_type=refunded"),
	} {
		r.send(paid("A|2"))
		Equal(t, summary(r.send(record)), lines(want))
	}

	r.send(paid("A|2"))
	_, err := r.Tx().Exec(t.Context(), r.Everywhere("SELECT FROM onceward.heads FOR UPDATE"))
	Must(t, err)
	var results []inbox.Result
	Must(t, Go(t, func(ctx context.Context) (err error) {
		results, err = r.inbox.Deliver(ctx, paid("A|2"))
		return err
	}).Wait())
	Equal(t, lines(summary(results)[0], results[0].Destination), lines(duplicate, "at A|2"))
}
