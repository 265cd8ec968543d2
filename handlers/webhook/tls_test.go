package webhook_test

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/onceward/onceward/handlers/webhook"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// Another transport that shares the settings adds h2 to them.
func TestTLSSettingsThatOfferHTTP2StillGetAReply(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Spoken", r.Proto) }))
	server.EnableHTTP2, server.TLS = true, &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	server.StartTLS()
	defer server.Close()
	shared := server.Client().Transport.(*http.Transport).TLSClientConfig
	shared.NextProtos = server.TLS.NextProtos

	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, strings.NewReader("{}"))
	Must(t, err)
	reply, err := (&webhook.Client{TLS: shared}).Send(request)
	Must(t, err)
	Equal(t, reply.Header.Get("Spoken"), "HTTP/1.1")
	Equal(t, shared.NextProtos, []string{"h2", "http/1.1"})
}
