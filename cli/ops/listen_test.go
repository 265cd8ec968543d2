package ops_test

import (
	"context"
	"io"
	"net/http"
	"regexp"
	"testing"

	"github.com/onceward/onceward/cli/ops"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestOnlyRunListeningServesTheProbesAndMetrics(t *testing.T) {
	t.Parallel()
	args := []string{"relay", "--listen", "127.0.0.1:0", "--database-url", Database(t).URL, "--brokers", Broker(t).Brokers[0]}
	var out Buffer
	Equal(t, ops.Run(t.Context(), args, ops.Options{Stdout: &out, Stderr: &out}), 2)
	Contains(t, out.String(), "call ops.RunListening")

	ctx, stop := context.WithCancel(t.Context())
	exited := make(chan int)
	go func() { exited <- ops.RunListening(ctx, args, ops.Options{Stdout: &out, Stderr: &out}) }()
	defer func() {
		stop()
		Equal(t, <-exited, 0)
	}()
	serving := regexp.MustCompile(`/metrics.*(127\.0\.0\.1:\d+)`)
	Eventually(t, "it listens", func() bool { return serving.MatchString(out.String()) })
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+serving.FindStringSubmatch(out.String())[1]+"/metrics", nil)
	Must(t, err)
	request.Close = true
	reply, err := http.DefaultClient.Do(request)
	Must(t, err)
	body, err := io.ReadAll(reply.Body)
	Must(t, err)
	Must(t, reply.Body.Close())
	Contains(t, string(body), "onceward_database_up 1")
}
