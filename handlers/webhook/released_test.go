package webhook_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/onceward/onceward/handlers/webhook"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// Some receivers compare the whole header with the one signature that they expect.
func TestASecretThatIsTheKeyItselfSignsOnce(t *testing.T) {
	t.Parallel()
	for _, secret := range []string{"a key ", " a key", "c2VjcmV0 ", "-----BEGIN KEY-----\nab\n-----END KEY-----", "a key\n\x80\x81"} {
		for _, cfg := range []webhook.Config{{Secret: secret}, {Secrets: []webhook.Source{webhook.File(WriteFile(t, secret+"\n"))}}} {
			server := newAPI(t, always(200))
			cfg.URL = server.URL
			_, err := newStep(t, cfg).Do(t.Context(), call("{}"))
			Must(t, err)
			Equal(t, strings.Count(server.requests()[0].header.Get("Webhook-Signature"), "v1,"), 1)
			Equal(t, server.requests()[0].isSignedWith(secret), true)
		}
	}
}

func TestADestinationKeepsWhatAnOrdinaryHeaderSays(t *testing.T) {
	t.Parallel()
	const random = "9f8e7d6c5b4a39281706f5e4"
	server := newAPI(t, func(w http.ResponseWriter, _ int) { w.Header().Set("Location", "/payments/billing/"+random) })
	step := newStep(t, webhook.Config{URL: server.URL, Headers: map[string]string{"X-Routing-Key": "payments", "X-Author": "billing", "X-Functions-Key": random}})
	result, err := step.Do(t.Context(), call("{}"))
	Must(t, err)
	Equal(t, result.Destination, "/payments/billing/[secret]")
}
