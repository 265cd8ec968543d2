package webhook_test

import (
	"strings"
	"testing"

	"github.com/onceward/onceward/handlers/webhook"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestASearchReplyIsReadAtItsList(t *testing.T) {
	for _, c := range [][3]string{
		{"data", `{"id":"req_1","data":[]}`, "ABSENT"},
		{"data", `{"id":"req_1","data":[{"id":"ch_1"}]}`, "PRESENT ch_1"},
		{"data", `{"data":["ch_1"]}`, "PRESENT ch_1"},
		{"data", `{"data":[{"id":"ch_1"},{"id":"ch_2"}]}`, "MISMATCH"},
		{"hits.hits", `{"hits":{"total":0,"hits":[]}}`, "ABSENT"},
		{".", `[]`, "ABSENT"},
		{".", `[{"id":7}]`, "PRESENT 7"},
		{"data", `{"results":[]}`, `no list at "data"`},
		{"data", `{"data":null}`, "no list"},
		{"data", `{"data":[{"id":"ch_1"}],"data":[]}`, "no list"},
		{"data", `{"data":[null]}`, "holds no record"},
		{"data", `{"data":[],"error":"the index is being rebuilt"}`, "reports an error"},
		{"data", `{"data":[],"has_more":true}`, "only a part"},
		{"data", `{"data":[]`, "cannot be read"},
		{"data", ``, "cannot be read"},
		{"data", signInPage, "HTML"},
	} {
		Contains(t, lookUpWith(t, webhook.Config{LookupList: c[0]}, 200, c[1]), c[2])
	}
	Contains(t, lookUpWith(t, webhook.Config{LookupList: "data"}, 200, `{"data":[]}`, "Age", "30"), "failed", "empty list came from a cache")
}

func TestARecordThatDoesNotMatchIsNeverPresent(t *testing.T) {
	const payload = `{"cents":9007199254740993,"order":{"ref":"007"},"paid":true}`
	dest := NewDestination(t)
	for _, c := range []struct{ theirs, ours, record, want string }{
		{"amount", "cents", `"amount":9007199254740993`, "PRESENT"},
		{"amount", "cents", `"amount":"9007199254740993.00"`, "PRESENT"},
		{"amount", "cents", `"amount":9.007199254740993e15`, "PRESENT"},
		{"amount", "cents", `"amount":9007199254740992`, "MISMATCH"},
		{"amount", "cents", `"amount":-9007199254740993`, "MISMATCH"},
		{"amount.value", "cents/100", `"amount":{"value":"90071992547409.93"}`, "PRESENT"},
		{"amount", "cents/100", `"amount":9007199254740993`, "MISMATCH"},
		{"ref", "order.ref", `"ref":"007"`, "PRESENT"},
		{"ref", "order.ref", `"ref":7`, "MISMATCH"},
		{"paid", "paid", `"paid":false`, "MISMATCH"},
		{"amount", "cents", `"total":1`, `no one value at "amount"`},
		{"amount", "cents", `"amount":1,"amount":9007199254740993`, "no one value"},
		{"amount", "missing", `"amount":null`, "no one value"},
		{"amount", "missing", `"amount":1`, "the payload has no one value"},
	} {
		record := `{"id":"ch_1",` + c.record + `}`
		for list, body := range map[string]string{"": record, "data": `{"data":[` + record + `]}`} {
			dest.OnLookup(func(p *Post) { p.Answer(200, body) })
			cfg := webhook.Config{URL: dest.URL, LookupURL: dest.LookupURL(), LookupList: list, LookupMatch: map[string]string{c.theirs: c.ours}}
			found, err := newStep(t, cfg).Lookup(t.Context(), call(payload))
			if c.want == strings.ToUpper(c.want) {
				Must(t, err)
				Equal(t, string(found.Answer), c.want)
			} else {
				Fails(t, err, c.want)
			}
		}
	}
	Contains(t, lookUpWith(t, webhook.Config{LookupMatch: map[string]string{"amount": "cents"}}, 200, ""), "failed", "no one value")
}

func TestSearchSettingsAreChecked(t *testing.T) {
	const address = "http://pay.example/?key={key}"
	for want, cfg := range map[string]webhook.Config{
		"need lookup_url": {LookupList: "data"},
		"lookup_list":     {LookupURL: address, LookupList: "data."},
		"power of ten":    {LookupURL: address, LookupMatch: map[string]string{"amount": "cents/3"}},
	} {
		cfg.URL = address
		_, err := webhook.New(cfg)
		Fails(t, err, want)
	}
}
