package webhook_test

import (
	"encoding/json"
	"testing"

	"github.com/onceward/onceward/handlers/webhook"
	"github.com/onceward/onceward/internal/base/fence"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestOnlyATombstoneIsADeleteAndOnlyItsNotFoundASuccess(t *testing.T) {
	t.Parallel()
	server := newAPI(t, always(404))
	step := newStep(t, webhook.Config{
		URL: server.URL + "/{request_id}", Method: "PUT", TombstoneMethod: "delete", Statuses: map[int]webhook.Meaning{404: webhook.Succeeded},
	})
	tombstone := callFor("17")
	tombstone.Record.Value = nil
	_, err := step.Do(t.Context(), tombstone)
	Must(t, err)
	_, err = step.Do(t.Context(), callFor("17"))
	Fails(t, err, "404")
	Equal(t, server.lines(), []string{"DELETE /17", "PUT /17"})
	Equal(t, server.requests()[0].header.Get("Content-Type"), "")
	Equal(t, fence.IsSet(new(newStep(t, webhook.Config{URL: server.URL + "/{request_id}", TombstoneMethod: "DELETE"}))), true)
}

func TestSettingsThatWouldMisjudgeACallAreRefused(t *testing.T) {
	t.Parallel()
	const at = "http://pay.example/"
	state := func(values string) webhook.Fields {
		return webhook.Fields{"ok": json.RawMessage("true"), "state": json.RawMessage(values)}
	}
	for want, cfg := range map[string]webhook.Config{
		"url has {request_id, but":     {URL: at + "{request_id", Method: "PUT"},
		"list the same value":          {URL: at, SucceededIf: state(`["paid", "held"]`), RejectedIf: state(`["held", "declined"]`)},
		"no other field tells":         {URL: at, SucceededIf: state(`"paid"`), RejectedIf: webhook.Fields{"ok": json.RawMessage("true")}},
		"needs {request_id} in url":    {URL: at, TombstoneMethod: "DELETE"},
		"would not show that it was d": {URL: at + "{request_id}", TombstoneMethod: "DELETE", LookupURL: at + "{request_id}/{revision}"},
	} {
		_, err := webhook.New(cfg)
		Fails(t, err, want)
	}
	newStep(t, webhook.Config{URL: at, SucceededIf: state(`"paid"`), RejectedIf: state(`"declined"`)})
}
