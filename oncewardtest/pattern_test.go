package oncewardtest_test

import (
	"context"
	"testing"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/oncewardtest"
	"github.com/onceward/onceward/recovery"
)

func TestAConsumerWithATopicPatternRunsInAFlowAndAlone(t *testing.T) {
	t.Parallel()
	flow := oncewardtest.NewFlow(t)
	log, _ := Log(t)
	app := onceward.New(flow.Pool, flow.Transport, onceward.Config{Logger: log})
	consumer := onceward.Consumer{Name: "mirror", TopicPattern: `cdc\..*`, Start: inbox.Newest}
	effect := recovery.Effect{Steps: []recovery.Step{{Do: func(context.Context, recovery.Call) (recovery.Result, error) { return recovery.Result{}, nil }}}}
	app.Perform(consumer, effect)
	flow.Add(app)
	flow.Drain()
	to := func(topic string) onceward.Event {
		return onceward.Event{Topic: topic, RequestID: topic, Operation: "copy"}
	}
	flow.Publish(to("cdc.orders"), to("orders"))
	flow.Drain()
	Equal(t, Attach(t, flow.URL).Strings("SELECT request_id FROM onceward.entries WHERE outcome = 'SUCCEEDED'"), []string{"cdc.orders"})
	Equal(t, flow.Perform(t, consumer, effect, to("cdc.people")).Outcome, ledger.Succeeded)
}
