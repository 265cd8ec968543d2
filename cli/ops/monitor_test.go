package ops

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/prometheus/common/expfmt"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/rig/testenv"
)

func TestTheMountServesProbesAndMetricsAsText(t *testing.T) {
	t.Parallel()
	handler := monitor(onceward.New(testenv.Database(t).Pool, nil, onceward.Config{}))
	get := func(path string) *http.Response {
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
		testenv.Equal(t, reply.Code, http.StatusOK)
		return reply.Result()
	}
	testenv.Must(t, get("/healthz").Body.Close())
	reply := get("/metrics")
	testenv.Equal(t, expfmt.ResponseFormat(reply.Header).FormatType(), expfmt.TypeTextPlain)
	families, err := new(expfmt.TextParser).TextToMetricFamilies(reply.Body)
	testenv.Must(t, err)
	testenv.Must(t, reply.Body.Close())
	testenv.Equal(t, families["onceward_database_up"].GetMetric()[0].GetGauge().GetValue(), 1.0)
}
