package webhook

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/onceward/onceward/internal/base/http1"
	"github.com/onceward/onceward/internal/base/tracing"
	"github.com/onceward/onceward/retry"
)

// Client sends an HTTP request exactly once, and says how far it got. Steps written in Go should
// use it in place of [http.Client], which follows redirects and silently repeats some requests.
// It works at its zero value, and is safe for concurrent use.
type Client struct {
	// TLS is for a private authority or a client certificate.
	TLS *tls.Config
	// MaxReplyBytes is the most of a reply's body that is read. The default is 1 MiB.
	MaxReplyBytes int64
	// Timeout ends a request, with the reading of its reply, if its context has no deadline. A step's
	// context always has one. The default is 5 minutes.
	Timeout time.Duration

	once             sync.Once
	pooled, unpooled *http.Transport
}

// Reply is a server's answer.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	// Truncated means that Body is only the start of a longer one.
	Truncated bool
}

// Err returns nil for 2xx, and else what the status says about a write; see [retry.FromStatus].
// It does not quote the body, in which a server may repeat the request's credentials. Nor does it
// read it: a sign-in page can come with 200, so check that the reply is what the destination sends.
func (r Reply) Err() error {
	err := retry.FromStatus(r.Status)
	if f, ok := errors.AsType[*retry.Failure](err); ok {
		f.After, _ = retry.ParseRetryAfter(r.Header.Get("Retry-After"), time.Now())
	}
	return err
}

func (c *Client) transport(hasBody bool) *http.Transport {
	c.once.Do(func() {
		c.pooled = http1.Transport(c.TLS)
		c.pooled.MaxResponseHeaderBytes, c.pooled.MaxIdleConnsPerHost = 64<<10, 256
		// A request sent as the server closes an idle connection is unknown, so close first.
		c.pooled.IdleConnTimeout = time.Second
		c.unpooled = c.pooled.Clone()
		c.unpooled.DisableKeepAlives = true
	})
	if hasBody {
		return c.pooled
	}
	// net/http repeats a request only on a reused connection, and nothing else stops it for an empty body.
	return c.unpooled
}

// Send returns the reply, whatever its status. Its error means that there was no whole reply,
// and says whether the request was sent. It never holds the URL, which may have a secret in it.
func (c *Client) Send(request *http.Request) (Reply, error) {
	ctx := request.Context()
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, cmp.Or(c.Timeout, 5*time.Minute))
		defer cancel()
	}
	var connected atomic.Bool
	request = request.Clone(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}))
	// With no way to get the body again, net/http cannot repeat the request.
	request.GetBody = nil
	for _, h := range tracing.Headers(request.Context()) {
		request.Header.Set(h.Name, string(h.Value))
	}
	if user := request.URL.User; user != nil && request.Header.Get("Authorization") == "" {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	response, err := c.transport(request.ContentLength > 0).RoundTrip(request)
	if err != nil {
		return Reply{}, noReply(err, connected.Load())
	}
	defer func() { _ = response.Body.Close() }()

	limit := min(cmp.Or(c.MaxReplyBytes, 1<<20), math.MaxInt64-1)
	body, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	if err != nil {
		return Reply{}, retry.FromNetwork(fmt.Errorf("the reply broke off: %w", plain(err)), true)
	}
	kept := min(int64(len(body)), limit)
	return Reply{Status: response.StatusCode, Header: response.Header, Body: body[:kept], Truncated: kept < int64(len(body))}, nil
}

func noReply(err error, connected bool) error {
	if connected {
		return retry.FromNetwork(fmt.Errorf("the request was sent, and no reply came: %w", plain(err)), true)
	}
	return retry.FromNetwork(fmt.Errorf("the request was not sent: %w", plain(err)), false)
}

// plain drops the URL, and the local port that would make each failure look like a new one.
func plain(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return context.DeadlineExceeded
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return &net.OpError{Op: op.Op, Net: op.Net, Addr: op.Addr, Err: op.Err}
	}
	return err
}
