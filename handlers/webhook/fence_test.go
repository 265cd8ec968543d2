package webhook_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/handlers/webhook"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
)

func TestAWebhookThatTheFirstReleaseWouldCallWronglyFencesItsConsumer(t *testing.T) {
	t.Parallel()
	db, at := Database(t), newAPI(t, always(200)).URL+"/"
	app, ok := onceward.New(db.Pool, nil, onceward.Config{}), webhook.Fields{"ok": json.RawMessage("true")}
	for i, cfg := range []webhook.Config{
		{URL: at + "{tenant}", LookupURL: at + "{key}", Secret: "a key"},
		{URL: at, Method: "post"},
		{URL: at, Method: "PUT"},
		{URL: at + "{key}"},
		{URL: at, LookupURL: at + "{request_id}/{key}"},
		{URL: at, SucceededIf: ok},
		{URL: at, RejectedIf: ok},
		{URL: at, LookupURL: at + "{key}", LookupSucceededIf: ok},
	} {
		app.Perform(onceward.Consumer{Name: fmt.Sprint(i)}, recovery.Effect{Steps: []recovery.Step{newStep(t, cfg)}})
		_, err := app.Deliver(t.Context(), fmt.Sprint(i), event.Event{Topic: "t", RequestID: "A", Operation: "pay", Payload: []byte("{}")}.Record())
		Must(t, err)
	}
	Equal(t, db.Strings("SELECT consumer FROM onceward.features WHERE feature = 'call' ORDER BY 1"), []string{"2", "3", "4", "5", "6", "7"})
}
