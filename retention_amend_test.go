package onceward_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

func TestACorrectionThatDropsAnEventsTimeStillNeedsAPersonsWord(t *testing.T) {
	t.Parallel()
	const envelope = `{"specversion":"1.0","id":"e","source":"s","type":"op",%s"requestid":"A","revision":1,"operation":"op","data":{}}`
	a := forgetting(t)
	first := a.add("A", `{}`)
	a.pass(31)
	a.deliver(event.Record{
		Time: a.now(), Headers: event.Headers{{Name: event.HeaderContentType, Value: []byte("application/cloudevents+json")}},
		Value: fmt.Appendf(nil, envelope, fmt.Sprintf(`"time":%q,`, first.Time.Format(time.RFC3339))),
	}, ledger.Invalid)
	amend := func(neverRan bool) error {
		_, err := a.app.Operator("ops").Amend(t.Context(), int64(a.Int("SELECT id FROM onceward.reviews")),
			fmt.Appendf(nil, envelope, ""), recovery.Mending{Note: "mended", ConfirmNeverRan: neverRan})
		return err
	}
	Fails(t, amend(false), "--confirm-never-ran")
	Equal(t, len(a.ran), 1)
	Must(t, amend(true))
	Equal(t, len(a.ran), 2)
}
