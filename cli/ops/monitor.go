package ops

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"github.com/onceward/onceward"
)

// monitor serves only the text format, since Prometheus's own handler links 400 KB for the others.
func monitor(app *onceward.App) http.Handler {
	return app.MonitorWith(func(series prometheus.Gatherer) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			families, err := series.Gather()
			if err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
				return
			}
			w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
			for _, family := range families {
				if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
					return
				}
			}
		})
	})
}
