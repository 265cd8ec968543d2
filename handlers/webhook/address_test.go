package webhook_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/onceward/onceward/handlers/webhook"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// api keeps each request, whatever its method.
type api struct {
	*httptest.Server
	mu   sync.Mutex
	seen []request
}

type request struct {
	line, body string
	header     http.Header
}

func newAPI(t *testing.T, answer func(w http.ResponseWriter, n int)) *api {
	t.Helper()
	a := &api{}
	a.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		a.mu.Lock()
		a.seen = append(a.seen, request{r.Method + " " + r.RequestURI, string(body), r.Header})
		n := len(a.seen)
		a.mu.Unlock()
		answer(w, n)
	}))
	t.Cleanup(a.Close)
	return a
}

func always(status int) func(http.ResponseWriter, int) {
	return func(w http.ResponseWriter, _ int) { w.WriteHeader(status) }
}

func (a *api) requests() []request {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.seen)
}

func (a *api) lines() (lines []string) {
	for _, r := range a.requests() {
		lines = append(lines, r.line)
	}
	return lines
}

func (r request) isSignedWith(key string) bool {
	verifier, err := standard.NewWebhookRaw([]byte(key))
	return err == nil && verifier.Verify([]byte(r.body), r.header) == nil
}

func callFor(requestID string) recovery.Call {
	c := call("{}")
	c.Key.RequestID = requestID
	c.OutsideKey = "c|" + c.Key.String() + "|send"
	return c
}

func TestNoMethodAndNoBodyIsRepeatedUnseen(t *testing.T) {
	t.Parallel()
	for _, method := range []string{"POST", "PUT", "PATCH", "DELETE"} {
		for _, payload := range [][]byte{[]byte("{}"), []byte("null"), {}, nil} {
			server := newAPI(t, func(_ http.ResponseWriter, n int) {
				if n == 2 {
					panic(http.ErrAbortHandler)
				}
			})
			step, c := newStep(t, webhook.Config{URL: server.URL, Method: method, Secret: "a key"}), call("")
			c.Record.Value = payload
			_, err := step.Do(t.Context(), c)
			Must(t, err)
			_, err = step.Do(t.Context(), c)
			Equal(t, server.lines(), []string{method + " /", method + " /"})
			Equal(t, retry.Classify(err).Commit, retry.MaybeCommitted)

			got, want := server.requests()[0], []string{string(payload), "application/json"}
			if method == "DELETE" && string(payload) != "{}" {
				want = []string{"", ""}
			}
			Equal(t, []string{got.body, got.header.Get("Content-Type")}, want)
			Equal(t, got.isSignedWith("a key"), true)
		}
	}
}

func TestA404ToADeleteIsASuccessOnlyIfTheUserSaysSo(t *testing.T) {
	t.Parallel()
	cfg := webhook.Config{URL: newAPI(t, always(404)).URL + "/users/{request_id}", Method: "delete"}
	_, err := newStep(t, cfg).Do(t.Context(), callFor("17"))
	Fails(t, err, "statuses: {404: succeeded}")
	Equal(t, retry.Classify(err).Class, retry.ClassPersistent)

	cfg.Statuses = map[int]webhook.Meaning{404: webhook.Succeeded}
	_, err = newStep(t, cfg).Do(t.Context(), callFor("17"))
	Must(t, err)
	_, err = newStep(t, cfg).Do(t.Context(), callFor("eu/17"))
	Fails(t, err, "does not show that the record is gone", "escaped /")
}

func TestAValueThatCouldChangeThePathIsNotSent(t *testing.T) {
	t.Parallel()
	server := newAPI(t, always(200))
	step := newStep(t, webhook.Config{URL: server.URL + "/orders/{request_id}/pay", LookupURL: server.URL + "/by/{key}"})
	_, err := step.Do(t.Context(), callFor("a/../../admin"))
	Fails(t, err, "was not sent", "{request_id} would make a . or .. segment")
	failure := retry.Classify(err)
	Equal(t, failure, retry.Failure{Err: err, Class: retry.ClassPersistent, Commit: retry.NotCommitted, NotSent: true})
	_, err = step.Lookup(t.Context(), callFor("a/../../admin"))
	Equal(t, retry.Classify(err).Inconclusive, true)
	Equal(t, server.lines(), nil)
}

func TestARepeatAndALookupUseTheEntrysURL(t *testing.T) {
	t.Parallel()
	server := newAPI(t, func(w http.ResponseWriter, n int) { w.WriteHeader([]int{503, 404, 200}[min(n, 3)-1]) })
	report := charge(t, webhook.Config{
		Method: "PUT", URL: server.URL + "/é/{request_id}?v={revision}&k={key}", LookupURL: server.URL + "/find?id={request_id}&v={revision}",
	}, retry.Idempotent, "a/b #1")
	const put = "PUT /%C3%A9/a%2Fb%20%231?v=1&k=c%7Ca%2Fb%20%231%7C1%7Cpay%7Csend"
	Equal(t, server.lines(), []string{put, "GET /find?id=a%2Fb%20%231&v=1", put})
	Equal(t, string(report.Outcome), "SUCCEEDED")
}

func TestALaterRunIsNotTakenForAnEarlierOne(t *testing.T) {
	t.Parallel()
	server, again := newAPI(t, always(200)), callFor("17")
	again.Redo, again.OutsideKey = &inbox.Redo{Run: 2}, again.OutsideKey+"~2"
	step := newStep(t, webhook.Config{URL: server.URL + "/{request_id}/{key}", LookupURL: server.URL + "/{request_id}/{revision}"})
	found, err := step.Lookup(t.Context(), callFor("17"))
	Must(t, err)
	Equal(t, found.Answer, retry.Present)
	_, err = step.Lookup(t.Context(), again)
	Fails(t, err, "earlier run")
	_, err = step.Do(t.Context(), again)
	Must(t, err)
	Equal(t, server.lines()[2], "POST /17/c%7C17%7C1%7Cpay%7Csend~2")
}

func TestARevisionIsNotTakenForAnotherThatMatchesToo(t *testing.T) {
	t.Parallel()
	server := newAPI(t, func(w http.ResponseWriter, _ int) {
		_, _ = io.WriteString(w, `{"id": 17, "amount": 500, "address": "old"}`)
	})
	first := call(`{"cents": 500, "address": "new"}`)
	later, late := first, first
	later.Previous, late.Late = &inbox.Previous{}, true
	lookUp := func(query string, of recovery.Call) (recovery.Finding, error) {
		cfg := webhook.Config{Method: "PUT", URL: server.URL, LookupURL: server.URL + "/{request_id}" + query, LookupMatch: map[string]string{"amount": "cents"}}
		return newStep(t, cfg).Lookup(t.Context(), of)
	}
	for _, other := range []recovery.Call{later, late} {
		_, err := lookUp("", other)
		Fails(t, err, "another revision", "{revision}")
		Equal(t, retry.Classify(err).Inconclusive, true)
	}
	for query, of := range map[string]recovery.Call{"": first, "?v={revision}": later, "?k={key}": late} {
		found, err := lookUp(query, of)
		Must(t, err)
		Equal(t, found.Answer, retry.Present)
	}
}

func TestA404ForARequestIDThatMayHaveBeenDecodedProvesNothing(t *testing.T) {
	t.Parallel()
	server := newAPI(t, always(404))
	step := newStep(t, webhook.Config{URL: server.URL, LookupURL: server.URL + "/{request_id}/{revision}"})
	for _, id := range []string{"a/b", "5%25"} {
		_, err := step.Lookup(t.Context(), callFor(id))
		Fails(t, err, "proves nothing")
	}
	found, err := step.Lookup(t.Context(), callFor("é 1"))
	Must(t, err)
	Equal(t, found.Answer, retry.Absent)
}

func TestBracesInAURLOfTheFirstReleaseAreSentAsBefore(t *testing.T) {
	t.Parallel()
	server := newAPI(t, always(200))
	step := newStep(t, webhook.Config{URL: server.URL + "/{tenant}?q={a}", LookupURL: server.URL + "/?q={charge{id}}&k={key}"})
	_, err := step.Do(t.Context(), callFor("17"))
	Must(t, err)
	_, err = step.Lookup(t.Context(), callFor("17"))
	Must(t, err)
	Equal(t, server.lines(), []string{"POST /%7Btenant%7D?q={a}", "GET /?q={charge{id}}&k=c%7C17%7C1%7Cpay%7Csend"})
}

func TestMethodsAndURLsAreChecked(t *testing.T) {
	t.Parallel()
	const at = "http://pay.example/"
	match := map[string]string{"amount": "cents"}
	for want, cfg := range map[string]webhook.Config{
		`PATCH or DELETE, not "GET"`:   {URL: at, Method: "GET"},
		"url has {requestId}, but":     {URL: at + "{requestId}", Method: "PUT"},
		"url has {tenant}, but":        {URL: at + "{tenant}/{request_id}"},
		"lookup_url has {rev}, but":    {URL: at, LookupURL: at + "{request_id}/{rev}"},
		"url must have {request_id}":   {URL: "http://{request_id}.example/"},
		"an earlier revision's write":  {URL: at, LookupURL: at + "{request_id}"},
		"lookup_url must have {key}":   {URL: at, LookupURL: at + "{revision}", LookupMatch: match},
		"would not show that it was d": {URL: at, Method: "DELETE", LookupURL: at + "{request_id}/{revision}"},
	} {
		_, err := webhook.New(cfg)
		Fails(t, err, want)
	}
	newStep(t, webhook.Config{URL: at, LookupURL: at + "{request_id}", LookupMatch: match})
}
