//go:build unix && slow

package main_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestTheBinaryExportsNoTracesWhenToldNotTo(t *testing.T) {
	t.Parallel()
	var exports atomic.Int64
	collector := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { exports.Add(1) }))
	defer collector.Close()
	s := newService(t, "franz", "SELECT 1")
	for i, off := range []string{"OTEL_SDK_DISABLED=true", "OTEL_TRACES_EXPORTER=none"} {
		s.Do(`SELECT onceward.enqueue($1, $2, 1, 'op', '{}')`, s.topic, off)
		start(t, append(s.env, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL, off), "run", "--drain").succeeds()
		Equal(t, s.Count("onceward.entries WHERE outcome = 'SUCCEEDED'"), i+1)
		Equal(t, exports.Load(), 0)
	}
}
