package cli_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

// Watermill's driver reads each partition by itself, so the second need not wait for a new subscription.
func TestAnotherPartitionsSuccessDoesNotHideAnOutageOfTheRegistry(t *testing.T) {
	t.Parallel()
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	t.Cleanup(down.Close)
	s := newSite(t, "watermill", "decode: schema_registry\n"+desk)
	s.editConfig("consumers:", "schema_registry: {url: '"+down.URL+"'}\nconsumers:")
	s.ProduceValues(s.topic, 0, "\x00\x00\x00\x00\x07\x02")
	_, logged := s.background("consume", "--listen", "127.0.0.1:0")
	get := monitor(t, logged)
	Eventually(t, "it is not ready", func() bool { return strings.Contains(get("/readyz"), "keeps failing") })
	for i, request := range requests("R", 2) {
		s.ProduceValues(s.topic, 1, request)
		Eventually(t, "the other partition goes on", func() bool { return s.Count("onceward.queue_items") == i+1 })
	}
	Contains(t, get("/readyz"), "503")
}
