package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAnAPIIsCalledAsItIsWhileItsSecretsRotate(t *testing.T) {
	t.Parallel()
	token, secret, next := WriteFile(t, "first-token\n"), WriteFile(t, "first-secret\n"), WriteFile(t, "first-secret\n")
	var calls Buffer
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		seen := []string{r.Method, r.RequestURI, r.Header.Get("Authorization")}
		for _, key := range []string{"first-secret", "second-secret", "fixed-secret"} {
			if verifier, err := standard.NewWebhookRaw([]byte(key)); err == nil && verifier.Verify(body, r.Header) == nil {
				seen = append(seen, key)
			}
		}
		_, _ = fmt.Fprintln(&calls, strings.Join(seen, " "))
		_, _ = io.WriteString(w, map[string]string{
			"/orders/a/1":      `{"ok": true, "id": "ch_1"}`,
			"/orders/echo":     `{"ok": true, "id": "first-token+second-token"}`,
			"/orders/declined": `{"ok": false, "error": "declined"}`,
			"/orders/odd":      `{"ok": "second-token", "id": "ch_2"}`,
		}[r.URL.Path])
	}))
	defer api.Close()
	s := newSite(t, "franz", fmt.Sprintf(`handler:
  type: webhook
  method: PUT
  url: %s/orders/{request_id}?v={revision}
  succeeded_if: {ok: true}
  rejected_if: {error: [declined]}
  headers: {Authorization: "Bearer ${file:%s}"}
  secret: ["${file:%s}", "${file:%s}", fixed-secret]`, api.URL, token, secret, next))
	running, logged := s.background("run")
	send := func(id string, ended int) {
		s.ProduceValues(s.topic, 0, fmt.Sprintf(`{"request_id": %q, "revision": 1}`, id))
		Eventually(t, id+" has ended", func() bool {
			return len(s.Strings("SELECT state::text FROM onceward.entries WHERE state IN ('RECORDED', 'NEEDS_REVIEW')")) == ended
		})
	}
	send("a/1", 1)
	Must(t, os.WriteFile(token, []byte("second-token\n"), 0o600))
	Must(t, os.WriteFile(next, []byte("second-secret\n"), 0o600))
	for i, id := range []string{"echo", "declined", "odd", ".."} {
		send(id, i+2)
	}
	Must(t, running.Stop())

	const rotated = "?v=1 Bearer second-token first-secret second-secret fixed-secret\n"
	Equal(t, calls.String(), "PUT /orders/a%2F1?v=1 Bearer first-token first-secret fixed-secret\n"+
		"PUT /orders/echo"+rotated+"PUT /orders/declined"+rotated+"PUT /orders/odd"+rotated)
	Equal(t, slices.Sorted(slices.Values(s.standings())), []string{
		".. NEEDS_REVIEW null null", "a/1 RECORDED SUCCEEDED ch_1", "declined RECORDED REJECTED null",
		"echo RECORDED SUCCEEDED [secret]+[secret]", "odd NEEDS_REVIEW null null",
	})
	shown := logged.String()
	for _, id := range []string{"echo", "odd", ".."} {
		shown += s.ok("ledger", "show", id+"|1|queue_review")
	}
	Contains(t, shown, `text at "ok"`, "would make a . or .. segment")
	Equal(t, []bool{strings.Contains(shown, "-token"), strings.Contains(shown, "-secret")}, []bool{false, false})
}
