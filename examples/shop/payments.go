package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/onceward/onceward/handlers/webhook"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// charge is a payment as the provider has it.
type charge struct {
	ID     string `json:"id"`
	Order  string `json:"order"`
	Cents  int64  `json:"cents"`
	Card   string `json:"card"`
	Status string `json:"status"`
	// Reference is ours. The provider can search for it, but takes a repeat as a new charge.
	Reference string `json:"reference"`
	Refunded  bool   `json:"refunded"`
}

const (
	pending  = "pending"
	captured = "captured"
	declined = "declined"
)

// providerClient has the three calls of the step: the charge, its lookup and its compensation.
type providerClient struct {
	url    string
	client webhook.Client
}

func (p *providerClient) charge(ctx context.Context, call recovery.Call) (recovery.Result, error) {
	o, err := StockReserved.Decode(call.Work)
	if err != nil {
		return recovery.Result{}, err
	}
	var made charge
	err = send(ctx, p, "/charges", charge{Order: o.ID, Cents: o.Cents, Card: o.Card, Reference: call.OutsideKey}, &made)
	if err == nil && made.Status == declined {
		err = retry.Reject("the card was declined")
	}
	return recovery.Result{Destination: made.ID, Accepted: made.Status != captured}, err
}

func (p *providerClient) find(ctx context.Context, call recovery.Call) (recovery.Finding, error) {
	var found []charge
	switch err := send(ctx, p, "/search", charge{Reference: call.OutsideKey}, &found); {
	case err != nil:
		return recovery.Finding{}, err
	case len(found) == 0:
		return recovery.Finding{Answer: retry.Absent}, nil
	case len(found) > 1, found[0].Refunded:
		// A restored database may have forgotten a refund, and the order must not then end as paid.
		return recovery.Finding{Answer: retry.Mismatch}, nil
	}
	answer := map[string]retry.Answer{pending: retry.Accepted, captured: retry.Present, declined: retry.Rejected}[found[0].Status]
	return recovery.Finding{Answer: answer, Result: recovery.Result{Destination: found[0].ID}}, nil
}

func (p *providerClient) refund(ctx context.Context, call recovery.Call) error {
	return send(ctx, p, "/refunds", charge{ID: call.Results["charge"].Destination}, &charge{})
}

// send makes one request, which nothing repeats unseen. Its error says whether the request may have arrived.
func send[Reply any](ctx context.Context, p *providerClient, path string, about charge, into *Reply) error {
	body, err := json.Marshal(about)
	if err != nil {
		return retry.NotSent(err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.url+path, bytes.NewReader(body))
	if err != nil {
		return retry.NotSent(err)
	}
	reply, err := p.client.Send(request)
	if err != nil {
		return err
	}
	return cmp.Or(reply.Err(), json.Unmarshal(reply.Body, into))
}
