package webhook_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/onceward/onceward/handlers/webhook"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/retry"
)

func fields(t *testing.T, object string) (f webhook.Fields) {
	t.Helper()
	Must(t, json.Unmarshal([]byte(object), &f))
	return f
}

func TestAWriteSucceedsOnlyWithTheFieldsOfSucceededIf(t *testing.T) {
	t.Parallel()
	const ok, none, declined = `{"ok":true}`, `{}`, `{"error":["declined","closed"]}`
	dest := NewDestination(t)
	for _, c := range []struct {
		succeededIf, rejectedIf string
		status                  int
		body, want              string
	}{
		{ok, none, 200, `{"ok":true}`, "succeeded"},
		{ok, none, 200, "\ufeff" + `{"\u006fk" : true, "error": "a warning"}`, "succeeded"},
		{ok, none, 200, `{"ok":false,"id":"hunter2"}`, `false at "ok", and so does not meet succeeded_if (if such a reply always means that nothing was done, set rejected_if)`},
		{ok, none, 201, `{"id":1}`, `no field "ok"`},
		{ok, none, 200, `{"OK":true}`, `no field "ok"`},
		{ok, none, 200, `[{"ok":true}]`, `no field "ok"`},
		{ok, none, 200, `{"ok":"true"}`, `text at "ok"`},
		{ok, none, 200, `{"ok":1}`, `a number at "ok"`},
		{ok, none, 200, `{"ok":[true]}`, `a list or an object at "ok"`},
		{ok, none, 200, `{"ok":false,"ok":true}`, `more than one field "ok"`},
		{ok, none, 200, `{"ok":true`, "not JSON"},
		{ok, none, 200, `{"ok":true}{"ok":false}`, "not JSON"},
		{ok, none, 200, signInPage, "not JSON"},
		{ok, none, 200, `{"ok":true}` + strings.Repeat(" ", 200) + "x", "max_reply_bytes"},
		{ok, none, 204, ``, "no body, so succeeded_if cannot be checked (if that always means success, set statuses: {204: succeeded})"},
		{ok, none, 207, `{"ok":true}`, "a part failed"},
		{ok, none, 500, `{"ok":true}`, "500"},
		{`{"a.s":["paid","captured"],"e":null}`, none, 200, `{"a":{"s":"captured"},"e":null}`, "succeeded"},
		{`{"a.s":["paid","captured"],"e":null}`, none, 200, `{"a":{"s":"captured"}}`, `no field "e"`},
		{`{"a.s":"paid"}`, none, 200, `{"a":{"s":"hunter2"}}`, `another value at "a.s"`},
		{`{"a.s":"paid"}`, none, 200, `{"a":{},"a":{"s":"paid"}}`, `more than one field "a"`},
		{`{"n":9007199254740993}`, none, 200, `{"n":9.007199254740993e15}`, "succeeded"},
		{`{"n":9007199254740993}`, none, 200, `{"n":9007199254740992}`, "another value"},
		{`{"n":0}`, none, 200, `{"n":-0.0}`, "succeeded"},
		{`{"n":0}`, none, 200, `{"n":1e-99999}`, "another value"},
		{`{"n":0}`, none, 200, `{"n":"0"}`, "text at"},
		{ok, declined, 200, `{"ok":false,"error":"closed"}`, "rejected"},
		{ok, declined, 200, `{"ok":false,"error":"timeout"}`, `false at "ok"`},
		{ok, declined, 200, `{"ok":true,"error":"closed"}`, "meets both"},
		{ok, declined, 200, `{"error":"closed"`, "not JSON"},
		{ok, declined, 503, `{"error":"closed"}`, "503"},
		{none, declined, 201, `{"id":1,"error":"closed"}`, "rejected"},
		{none, declined, 201, `{"id":1}`, "succeeded"},
		{none, declined, 201, `{"id":1,"error":"closed"`, "rejected_if cannot be checked"},
		{none, declined, 201, `{"id":1,"error":"closed","error":null}`, "repeats a field"},
	} {
		dest.OnPost(func(p *Post) { p.Answer(c.status, c.body) })
		_, err := newStep(t, webhook.Config{
			URL: dest.URL, SucceededIf: fields(t, c.succeededIf), RejectedIf: fields(t, c.rejectedIf), Client: &webhook.Client{MaxReplyBytes: 200},
		}).Do(t.Context(), call("{}"))
		switch failure := retry.Classify(err); c.want {
		case "succeeded":
			Must(t, err)
		case "rejected":
			Equal(t, failure.Rejected, true)
		default:
			Fails(t, err, c.want)
			Equal(t, failure.Commit, retry.MaybeCommitted)
			Equal(t, strings.Contains(err.Error(), "hunter2"), false)
		}
	}
}

func TestALookupDoesNotMakeASuccessOfAFailedWrite(t *testing.T) {
	t.Parallel()
	paid := webhook.Config{SucceededIf: fields(t, `{"state":"paid"}`)}
	listed, own, short := paid, paid, paid
	listed.LookupList, own.LookupSucceededIf, short.Client = "charges", fields(t, `{"captured":true}`), &webhook.Client{MaxReplyBytes: 20}
	for _, c := range []struct {
		cfg        webhook.Config
		body, want string
	}{
		{paid, `{"id":1,"state":"paid"}`, "PRESENT 1"},
		{paid, `{"id":1}`, "PRESENT 1"},
		{paid, `{"id":1,"state":"declined"}`, "set lookup_succeeded_if"},
		{paid, `{"data":[{"id":1,"state":"declined"}],"page":1}`, `another value at "state"`},
		{short, `{"id":1,"more":"xxxxxxxx","state":"declined"}`, "max_reply_bytes"},
		{listed, `{"charges":[{"id":1,"state":"declined"}],"page":1}`, `another value at "state"`},
		{listed, `{"charges":[]}`, "ABSENT"},
		{webhook.Config{RejectedIf: fields(t, `{"state":"declined"}`)}, `{"id":1,"state":"declined"}`, "the fields of rejected_if"},
		{own, `{"id":1,"state":"settled","captured":true}`, "PRESENT 1"},
		{own, `{"id":1,"state":"paid"}`, `no field "captured"`},
		{own, ``, "no JSON"},
	} {
		Contains(t, lookUpWith(t, c.cfg, 200, c.body), c.want)
	}
}

func TestAFailureInsideA200EndsInReviewThoughItsRecordIsFound(t *testing.T) {
	t.Parallel()
	dest := NewDestination(t)
	declined := func(p *Post) { p.Answer(200, `{"id":"ch_1","state":"declined"}`) }
	dest.OnPost(declined)
	dest.OnLookup(declined)
	report := charge(t, webhook.Config{URL: dest.URL, LookupURL: dest.LookupURL(), SucceededIf: fields(t, `{"state":"paid"}`)}, retry.NonIdempotent, "O-17")
	Equal(t, string(report.State), "NEEDS_REVIEW")
	Equal(t, len(dest.Posts()), 1)
}

func TestConditionsAreChecked(t *testing.T) {
	t.Parallel()
	for want, cfg := range map[string]webhook.Config{
		`succeeded_if has "a..b"`:         {SucceededIf: fields(t, `{"a..b":1}`)},
		`rejected_if: the value for "a"`:  {RejectedIf: fields(t, `{"a":{"b":1}}`)},
		`succeeded_if: the value for "b"`: {SucceededIf: webhook.Fields{"b": json.RawMessage("paid")}},
		`succeeded_if: the value for "c"`: {SucceededIf: fields(t, `{"c":[]}`)},
		"needs lookup_url":                {LookupSucceededIf: fields(t, `{"a":1}`)},
		"would not be read":               {SucceededIf: fields(t, `{"a":1}`), Statuses: map[int]webhook.Meaning{200: webhook.Succeeded}},
	} {
		cfg.URL = "http://pay.example"
		_, err := webhook.New(cfg)
		Fails(t, err, want)
	}
}
