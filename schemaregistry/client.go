package schemaregistry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/onceward/onceward/internal/base/http1"
	"github.com/onceward/onceward/retry"
)

const (
	maxAnswerBytes = 8 << 20
	// A registry that asks for a longer rest than this is asked again anyway.
	maxRest = time.Minute
)

// client reads from the registry's API.
type client struct {
	// base has no credentials, and no slash at its end.
	base               string
	username, password string
	timeout            time.Duration
	// transport is used with no http.Client, so that no redirect is followed.
	transport http.RoundTripper
	// lag is how long a replica may take to learn of a new schema.
	lag time.Duration

	mu sync.Mutex
	// Until restUntil, every request fails with restFor.
	restUntil time.Time
	restFor   error
}

func newClient(cfg Config) (*client, error) {
	// The parser's error would quote the URL, which may have a password.
	base, err := url.Parse(cfg.URL)
	switch {
	case cfg.URL == "":
		return nil, errors.New("the schema registry needs a url")
	case err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" || strings.ContainsAny(cfg.URL, "?#") || strings.ContainsAny(base.Host+base.Path, ",@"):
		return nil, errors.New("the schema registry's url must be one http or https address, with no query; a password in it must be percent-encoded")
	case base.User != nil && cfg.Username+cfg.Password != "":
		return nil, errors.New("give the schema registry's credentials in its url or as username and password, not both")
	case cfg.Password != "" && cfg.Username == "":
		return nil, errors.New("the schema registry has a password and no username")
	case cfg.TLS != nil && base.Scheme != "https":
		return nil, errors.New("the schema registry has tls settings, so its url must begin with https")
	case cfg.Timeout < 0:
		return nil, errors.New("the schema registry's timeout is negative")
	}
	if base.User != nil {
		cfg.Username = base.User.Username()
		cfg.Password, _ = base.User.Password()
		base.User = nil
	}
	timeout, transport := cmp.Or(cfg.Timeout, 10*time.Second), http1.Transport(cfg.TLS)
	// Requests are rare, and with no connection kept there is nothing to close.
	transport.DisableKeepAlives, transport.TLSHandshakeTimeout = true, 2*timeout
	return &client{
		base: strings.TrimRight(base.String(), "/"), username: cfg.Username, password: cfg.Password,
		timeout: timeout, lag: 2 * time.Second, transport: transport,
	}, nil
}

// refusal is an answer other than 200. It keeps no text of the server's, which might repeat a credential.
type refusal struct {
	status int
	// Code is the registry's own, if it gave one.
	Code int `json:"error_code"`
}

func (r *refusal) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("it answered %d %s", r.status, http.StatusText(r.status)))
	if r.Code != 0 && r.Code != r.status {
		text += fmt.Sprintf(" with the code %d", r.Code)
	}
	switch {
	case r.status == http.StatusUnauthorized || r.status == http.StatusForbidden:
		return text + "; check the username, the password and what they may read"
	case r.status/100 == 3:
		return text + "; no redirect is followed, so set the url to where it leads"
	case r.status == http.StatusNotFound && r.Code/100 != http.StatusNotFound:
		return text + ", and not as a schema registry does; check the url"
	}
	return text
}

// get returns the body of a 200. path is escaped already.
func (c *client) get(ctx context.Context, path string) ([]byte, error) {
	if err := c.resting(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("it gave no answer within %v", c.timeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/vnd.schemaregistry.v1+json, application/json")
	if c.username != "" {
		request.SetBasicAuth(c.username, c.password)
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	switch {
	case err != nil:
		return nil, cmp.Or(context.Cause(ctx), err)
	case response.StatusCode != http.StatusOK:
		refused := &refusal{status: response.StatusCode}
		if json.Unmarshal(body, refused) != nil {
			refused.Code = 0
		}
		if rest, asked := retry.ParseRetryAfter(response.Header.Get("Retry-After"), time.Now()); asked {
			c.rest(min(rest, maxRest), refused)
		}
		return nil, refused
	case len(body) > maxAnswerBytes:
		return nil, fmt.Errorf("its answer is over %d bytes", maxAnswerBytes)
	}
	return body, nil
}

func (c *client) rest(d time.Duration, why error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// It is not wrapped, so that it is never taken for an answer about another schema.
	c.restUntil, c.restFor = time.Now().Add(d), fmt.Errorf("%s, and asked for a rest of %v", why.Error(), d)
}

func (c *client) resting() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Now().Before(c.restUntil) {
		return c.restFor
	}
	return nil
}
