// Package webhook is an outside effect that sends each new event to a URL.
//
// The request is a CloudEvent with the payload, the event's headers, an Idempotency-Key that is the same on
// every attempt and, given a secret, a Standard Webhooks signature. Nothing in an event can choose
// the host, or the path around a placeholder, and no layer repeats the request unseen.
package webhook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/fence"
	"github.com/onceward/onceward/internal/base/secret"
	"github.com/onceward/onceward/internal/base/urltemplate"
	"github.com/onceward/onceward/internal/base/wire"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// Config needs only URL.
type Config struct {
	// URL may have {request_id}, {revision} and {key}, the Idempotency-Key's value, in its path and its query.
	// They are escaped. A value that could still change the path, such as "..", fails for good, and is not sent.
	URL string
	// Method is POST, PUT, PATCH or DELETE. The default is POST. No method makes a step safe to repeat.
	Method string
	// TombstoneMethod is empty or DELETE. It replaces Method for a record whose value is null, and for a change
	// event that deletes its row. URL must then have {request_id}. A 404 or 410 can be a success only for those calls.
	TombstoneMethod string
	// SucceededIf is what a 2xx reply must hold, or else the write is unknown. A record that
	// a lookup finds need not have these fields, but is not present if it has other values in them.
	SucceededIf Fields
	// RejectedIf is what a 2xx reply holds if it is a business refusal, which had no effect.
	RejectedIf Fields
	// LookupURL is fetched with GET. It needs {key}, or else {request_id} with {revision} or LookupMatch. 200 with
	// the record or with no body is present, 404 is absent, and anything else is a failed lookup.
	// Put placeholders in the query if they can hold / \ ; ? or #, since a 404 for such a path proves nothing.
	LookupURL string
	// LookupSucceededIf is what a record must hold to be present. For lookups it replaces SucceededIf and RejectedIf.
	LookupSucceededIf Fields
	// LookupList is the dotted path at which a lookup's 200 lists its matches, or "." for the whole reply.
	// An empty list there is absent, one record is present, and several are a mismatch.
	LookupList string
	// LookupMatch maps fields of the record to the fields of the payload that they must equal, or else it is a
	// mismatch. Both are dotted paths. Numbers compare exactly, and either path may end in a scale such as /100.
	LookupMatch map[string]string
	// Headers go with every request, lookups included, and replace the event's of the same name.
	Headers map[string]string
	// SecretHeaders are Headers whose values may change, such as a token in a [File].
	SecretHeaders map[string]Source
	// Secret signs each call. After the prefix whsec_ it is base64, padded or not. Any other secret is
	// the key itself. If that is also base64, or is v1,whsec_ and base64, a second signature has the decoded key.
	Secret string
	// Secrets sign each call too, so that an old and a new one can overlap. One may hold several that begin with whsec_, one to a line.
	Secrets []Source
	// QuoteKey sends the Idempotency-Key as a quoted string, as the IETF draft has it.
	QuoteKey bool
	// DestinationField is the reply's field that refers to what was written, as a dotted path.
	// The default is "id". Without it, the Location header is used.
	DestinationField string
	// StrictLookup makes a lookup's 200 present only if it has text or a number in the destination field.
	StrictLookup bool
	// Statuses replaces what the listed statuses of a call are taken to mean, whatever the body says.
	Statuses map[int]Meaning
	// Client defaults to a zero one.
	Client *Client
}

// Meaning is what a reply's status says about the write.
type Meaning string

const (
	// Succeeded took effect.
	Succeeded Meaning = "succeeded"
	// Rejected is a business refusal.
	Rejected Meaning = "rejected"
	// Transient had no effect, and is likely to pass.
	Transient Meaning = "transient"
	// Persistent had no effect, and will not pass.
	Persistent Meaning = "persistent"
	// Review had no effect, and goes to a person with nothing compensated.
	Review Meaning = "review"
	// Unknown may have taken effect.
	Unknown Meaning = "unknown"
)

var failures = map[Meaning]retry.Failure{
	Rejected:   {Class: retry.ClassPersistent, Commit: retry.NotCommitted, Rejected: true},
	Transient:  {Class: retry.ClassTransient, Commit: retry.NotCommitted},
	Persistent: {Class: retry.ClassPersistent, Commit: retry.NotCommitted},
	Review:     {Class: retry.ClassPersistent, Commit: retry.NotCommitted, ForReview: true},
	Unknown:    {Class: retry.ClassTransient, Commit: retry.MaybeCommitted},
}

type hook struct {
	Config
	method                               string
	address, lookupAddress               urltemplate.Template
	succeeded, rejected, lookupSucceeded condition
	redactor                             secret.Redactor
}

// New returns a step that makes the call. Set its RepeatSafety, and whatever else you know of the
// destination, and put it in a [recovery.Effect]. Errors never quote a URL, a header's value or the secret.
func New(cfg Config) (step recovery.Step, err error) {
	h := &hook{Config: cfg}
	h.Client = cmp.Or(h.Client, &Client{})
	if err := cmp.Or(h.parseAddresses(), h.parseConditions(), h.validate(), h.trySecrets()); err != nil {
		return step, err
	}
	if h.method != http.MethodPost || h.hasNewPlaceholder() || h.succeeded.isSet() || h.rejected.isSet() || h.lookupSucceeded.isSet() {
		fence.Set(&step)
	}
	if step.Do = h.call; h.LookupURL != "" {
		step.Lookup = h.lookUp
	}
	return step, nil
}

// trySecrets finds a mistake in them at the start, and not at the first call.
func (h *hook) trySecrets() error {
	for name := range h.Headers {
		for other := range h.SecretHeaders {
			if http.CanonicalHeaderKey(name) == http.CanonicalHeaderKey(other) {
				return fmt.Errorf("header %s is given twice", name)
			}
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	_, ofKeys := h.currentKeys(ctx)
	_, ofHeaders := h.currentHeaders(ctx)
	return cmp.Or(ofKeys, ofHeaders)
}

func (h *hook) validate() error {
	for status, meaning := range h.Statuses {
		if _, known := failures[meaning]; status < 200 || status > 599 || !known && meaning != Succeeded {
			return fmt.Errorf("status %d: a status is from 200 to 599, and means succeeded, rejected, transient, persistent, review or unknown", status)
		}
	}
	if h.Client.MaxReplyBytes < 0 {
		return errors.New("the limit on a reply's size is negative")
	}
	return h.validateSearch()
}

func (h *hook) send(ctx context.Context, method, address string, header http.Header, body []byte) (Reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return Reply{}, retry.Persistent(retry.NotSent(errors.New("the request's URL is not valid")))
	}
	configured, err := h.currentHeaders(ctx)
	if err != nil {
		return Reply{}, withoutSecret(err)
	}
	h.rememberPassword(request.URL.User)
	request.Header = header
	request.Header.Set("User-Agent", "onceward")
	for name, value := range configured {
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	reply, err := h.Client.Send(request)
	return reply, h.redacted(err)
}

func (h *hook) call(ctx context.Context, call recovery.Call) (recovery.Result, error) {
	values := valuesOf(call)
	if err := h.address.Check(values); err != nil {
		return recovery.Result{}, retry.Persistent(retry.NotSent(fmt.Errorf("the request was not sent, since %w (the query of url can hold any value)", err)))
	}
	keys, err := h.currentKeys(ctx)
	if err != nil {
		return recovery.Result{}, withoutSecret(err)
	}
	body := h.bodyOf(call)
	header := h.headersFor(call, body)
	sign(header, keys, call, body)
	reply, err := h.send(ctx, h.methodOf(call), h.address.Expand(values), header, body)
	if err == nil {
		err = h.judge(reply, call)
	}
	if err != nil {
		return recovery.Result{}, err
	}
	return recovery.Result{Destination: h.redactor.Redact(h.destinationIn(reply))}, nil
}

// bodyOf leaves a tombstone's null out of a DELETE, since some servers refuse one that has a body.
func (h *hook) bodyOf(call recovery.Call) []byte {
	body := wire.Body(call.Record)
	if h.methodOf(call) == http.MethodDelete && string(bytes.TrimSpace(canon.TrimBOM(body))) == "null" {
		return nil
	}
	return body
}

func (h *hook) destinationField(v value) value { return fieldAt(v, cmp.Or(h.DestinationField, "id")) }

func (h *hook) destinationIn(reply Reply) string {
	var reference string
	if body := value(reply.Body); body.isWhole() {
		reference = h.destinationField(body).reference()
	}
	return cmp.Or(reference, reply.Header.Get("Location"))
}
