// Package webhook is an outside effect that POSTs each new event to a URL.
//
// The request is a CloudEvent with the payload, the event's headers, an Idempotency-Key that is the same on
// every attempt and, given a secret, a Standard Webhooks signature. Nothing in an event can choose
// the host or the path, and no layer repeats the request unseen.
package webhook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/onceward/onceward/internal/base/wire"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

const keyPlaceholder = "{key}"

// Config needs only URL.
type Config struct {
	URL string
	// LookupURL is fetched with GET, with {key} replaced by the Idempotency-Key's value. 200 with
	// the record or with no body is present, 404 is absent, and anything else is a failed lookup.
	// Put {key} in the query if keys can hold / \ ; ? or #, since a 404 for such a path proves nothing.
	LookupURL string
	// LookupList is the dotted path at which a lookup's 200 lists its matches, or "." for the whole reply.
	// An empty list there is absent, one record is present, and several are a mismatch.
	LookupList string
	// LookupMatch maps fields of the record to the fields of the payload that they must equal, or else it is a
	// mismatch. Both are dotted paths. Numbers compare exactly, and either path may end in a scale such as /100.
	LookupMatch map[string]string
	// Headers go with every request, lookups included, and replace the event's of the same name.
	Headers map[string]string
	// Secret signs each POST. After the prefix whsec_ it is base64, padded or not. Any other secret is
	// the key itself. If that is also base64, or is v1,whsec_ and base64, a second signature has the decoded key.
	Secret string
	// QuoteKey sends the Idempotency-Key as a quoted string, as the IETF draft has it.
	QuoteKey bool
	// DestinationField is the reply's field that refers to what was written, as a dotted path.
	// The default is "id". Without it, the Location header is used.
	DestinationField string
	// StrictLookup makes a lookup's 200 present only if it has text or a number in the destination field.
	StrictLookup bool
	// Statuses replaces what the listed statuses of a POST are taken to mean, whatever the body says.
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
	signingKeys [][]byte
}

// New returns a step that makes the call. Set its RepeatSafety, and whatever else you know of the
// destination, and put it in a [recovery.Effect]. Errors never quote a URL, a header's value or the secret.
func New(cfg Config) (step recovery.Step, err error) {
	h := &hook{Config: cfg}
	h.Client = cmp.Or(h.Client, &Client{})
	h.signingKeys, err = signingKeys(cfg.Secret)
	if err != nil {
		return step, err
	}
	if err := h.validate(); err != nil {
		return step, err
	}
	if step.Do = h.post; h.LookupURL != "" {
		step.Lookup = h.lookUp
	}
	return step, nil
}

func (h *hook) validate() error {
	if _, err := parseURL("url", h.URL); err != nil {
		return err
	}
	if h.LookupURL != "" {
		// Two keys must reach the same server, and ask it different things.
		a, err := parseURL("lookup_url", strings.ReplaceAll(h.LookupURL, keyPlaceholder, "a"))
		if err != nil {
			return err
		}
		b, err := parseURL("lookup_url", strings.ReplaceAll(h.LookupURL, keyPlaceholder, "b"))
		if err != nil || a.Host != b.Host || a.RequestURI() == b.RequestURI() {
			return errors.New("lookup_url must have {key} in its path or query, and not in its host")
		}
	}
	for status, meaning := range h.Statuses {
		if _, known := failures[meaning]; status < 200 || status > 599 || !known && meaning != Succeeded {
			return fmt.Errorf("status %d: a status is from 200 to 599, and means succeeded, rejected, transient, persistent, review or unknown", status)
		}
	}
	if h.Client.MaxReplyBytes < 0 {
		return errors.New("the limit on a reply's size is negative")
	}
	return cmp.Or(h.validateSearch(), validateHeaders(h.Headers))
}

func parseURL(name, address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, fmt.Errorf("%s must be an http:// or https:// URL", name)
	}
	return u, nil
}

func (h *hook) send(ctx context.Context, method, address string, header http.Header, body []byte) (Reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return Reply{}, retry.Persistent(retry.NotSent(errors.New("the request's URL is not valid")))
	}
	request.Header = header
	request.Header.Set("User-Agent", "onceward")
	for name, value := range h.Headers {
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	return h.Client.Send(request)
}

func (h *hook) post(ctx context.Context, call recovery.Call) (recovery.Result, error) {
	reply, err := h.send(ctx, http.MethodPost, h.URL, h.headersFor(call), wire.Body(call.Record))
	if err == nil {
		err = h.judge(reply)
	}
	if err != nil {
		return recovery.Result{}, err
	}
	return recovery.Result{Destination: h.destinationIn(reply)}, nil
}

func (h *hook) destinationField(v value) value { return fieldAt(v, cmp.Or(h.DestinationField, "id")) }

func (h *hook) destinationIn(reply Reply) string {
	var reference string
	if body := value(reply.Body); body.isWhole() {
		reference = h.destinationField(body).reference()
	}
	return cmp.Or(reference, reply.Header.Get("Location"))
}

func (h *hook) judge(reply Reply) error {
	meaning, overridden := h.Statuses[reply.Status]
	switch {
	case !overridden:
		return cmp.Or(reply.Err(), h.doubt(reply))
	case meaning == Succeeded:
		return nil
	}
	failure := failures[meaning]
	failure.Err, failure.After = fmt.Errorf("the destination answered %d", reply.Status), retry.Classify(reply.Err()).After
	return &failure
}

// doubt leaves a write unknown if its reply could mean something else than the success that its status claims.
func (h *hook) doubt(reply Reply) error {
	failure := &retry.Failure{Class: retry.ClassTransient, Commit: retry.MaybeCommitted, OfPayload: true}
	var what string
	switch {
	case reply.Status == http.StatusCreated:
		return nil
	case reply.Status == http.StatusPartialContent, reply.Status == http.StatusMultiStatus:
		what = "which can mean that a part failed"
	case isHTML(reply):
		// A gateway that asks for a sign-in does so for every request, so the breaker counts this.
		what, failure.OfPayload = "with an HTML page, which may be a gateway's", false
	case h.destinationField(reply.Body).isMissing() && slices.ContainsFunc(membersOf(reply.Body), member.reportsError):
		what = "with a body that reports an error"
	default:
		return nil
	}
	failure.Err = fmt.Errorf("the destination answered %d, %s (if that always means success, set statuses: {%[1]d: succeeded})", reply.Status, what)
	return failure
}
