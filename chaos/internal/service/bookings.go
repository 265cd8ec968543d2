package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/chaos/internal/destination"
	"github.com/onceward/onceward/handlers/webhook"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

var client webhook.Client

// registerBookings adds an outside effect that holds a seat, and then pays for it.
func registerBookings(app *onceward.App) error {
	settle, err := time.ParseDuration(os.Getenv("CHAOS_SETTLE"))
	if err != nil {
		return fmt.Errorf("this program is for the chaos run to start: %w", err)
	}
	c := consumer("bookings")
	c.HoldOnFailover = os.Getenv("CHAOS_HOLD_ON_FAILOVER") == "true"
	effect := recovery.Effect{Finish: finish, Lease: 3 * time.Second}
	for _, name := range []step{"hold", "pay"} {
		effect.Steps = append(effect.Steps, recovery.Step{
			Name: string(name), Do: name.do, Lookup: lookUp, Authoritative: true, Settle: settle, Await: 2 * time.Second,
			Compensate: name.undo, CompensateRetry: &c.Retry, Dependency: recovery.NewDependency(retry.Limits{Cooldown: time.Second}),
		})
	}
	app.Perform(c, effect)
	return nil
}

type step string

func (s step) do(ctx context.Context, call recovery.Call) (result recovery.Result, err error) {
	var p payload
	if err := json.Unmarshal(call.JSON(), &p); err != nil {
		return result, retry.NotSent(err)
	}
	if s != "pay" {
		p.Quirk = ""
	}
	body, _ := json.Marshal(p) // it has only a number and a string
	reply, err := send(ctx, http.MethodPost, "", body, map[string]string{
		"Idempotency-Key": call.OutsideKey, "Step": string(s), "Caller": os.Getenv("CHAOS_NODE"),
		"Ce-Id": call.EventID, "Ce-Requestid": call.Key.RequestID, "Ce-Revision": strconv.FormatInt(call.Key.Revision, 10),
		"Webhook-Timestamp": strconv.FormatInt(time.Now().Unix(), 10),
	})
	var receipt destination.Receipt
	if err == nil {
		err = json.Unmarshal(reply.Body, &receipt)
	}
	if receipt.State == destination.Declined {
		return result, retry.Reject("it is declined")
	}
	return recovery.Result{Destination: receipt.ID, Accepted: receipt.State == destination.Pending}, err
}

func (s step) undo(ctx context.Context, call recovery.Call) error {
	_, err := send(ctx, http.MethodDelete, "/"+call.Results[string(s)].Destination, nil, nil)
	return err
}

// A write that was undone is a mismatch, since a restore may have forgotten its compensation.
var answers = map[string]retry.Answer{
	"": retry.Present, destination.Pending: retry.Accepted, destination.Declined: retry.Rejected, destination.Undone: retry.Mismatch,
}

func lookUp(ctx context.Context, call recovery.Call) (recovery.Finding, error) {
	reply, err := send(ctx, http.MethodGet, "/"+url.PathEscape(call.OutsideKey), nil, nil)
	if reply.Status == http.StatusNotFound {
		return recovery.Finding{Answer: retry.Absent}, nil
	}
	var found []destination.Receipt
	if err == nil {
		err = json.Unmarshal(reply.Body, &found)
	}
	switch {
	case err != nil:
		return recovery.Finding{}, err
	case len(found) != 1:
		return recovery.Finding{Answer: retry.Mismatch}, nil
	}
	return recovery.Finding{Answer: answers[found[0].State], Result: recovery.Result{Destination: found[0].ID}}, nil
}

// send fails unless the reply is a success.
func send(ctx context.Context, method, path string, body []byte, headers map[string]string) (webhook.Reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, os.Getenv("CHAOS_DESTINATION")+"/bookings"+path, bytes.NewReader(body))
	if err != nil {
		return webhook.Reply{}, retry.NotSent(err)
	}
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	reply, err := client.Send(request)
	if err != nil {
		return reply, err
	}
	return reply, reply.Err()
}
