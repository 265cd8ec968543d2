// Package idempotency is net/http middleware that gives a request with an Idempotency-Key header one
// effect, however often its client sends it. It follows the IETF draft "The Idempotency-Key HTTP
// Header Field", and rests on [onceward.App.Once].
//
// # Promises
//
//   - The handler's writes in [Tx] commit together with its reply, and the client gets that reply only afterwards.
//   - A repeat gets the stored reply, and the handler does not run.
//   - A caller never gets the reply to another caller's request.
//
// # Crash points
//
//   - Before COMMIT: there is no effect and no reply, and a repeat runs as new.
//   - After COMMIT, before the reply arrives: a repeat gets that reply.
package idempotency

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/retry"
)

const (
	keyHeader      = "Idempotency-Key"
	replayedHeader = "Idempotent-Replayed"
	defaultLimit   = 1 << 20
)

// Config needs Consumer and Caller.
type Config struct {
	// Consumer names the ledger of these requests, as for `onceward prune`.
	Consumer string
	// Caller returns who is asking, as your authentication has found out. Each caller has keys of
	// their own. A request for which it returns "" is refused, since strangers would share their replies.
	Caller func(*http.Request) string
	// Optional lets a request without a key through, each time as a new one. By default it is refused.
	Optional bool
	// MaxBodyBytes and MaxReplyBytes bound what is held in memory. The default of each is 1 MiB.
	MaxBodyBytes, MaxReplyBytes int64
	// Timeout bounds the handler. The default is 30 seconds.
	Timeout time.Duration
	// Logger is told why a request failed with 500 or 503. It defaults to [slog.Default].
	Logger *slog.Logger
}

// Middleware returns the middleware, or what is wrong with cfg. Put it inside your authentication.
// It passes GET, HEAD, OPTIONS and TRACE on as they are.
//
// A reply with the status 408, 425, 429 or 5xx tells the client to try again. So it is not stored,
// and the handler's writes are undone. Any other is stored, without its cookies, and the writes commit.
func Middleware(app *onceward.App, cfg Config) (func(http.Handler) http.Handler, error) {
	switch {
	case cfg.Caller == nil:
		return nil, errors.New("idempotency keys need a Caller, so that nobody can read another's reply")
	case cfg.MaxBodyBytes < 0 || cfg.MaxReplyBytes < 0 || cfg.MaxReplyBytes > inbox.MaxPayloadBytes/2:
		return nil, errors.New("the limits on a body and a reply cannot be negative, and that on a reply is at most 8 MiB")
	}
	if err := (inbox.Consumer{Name: cfg.Consumer, Retry: retry.Policy{Timeout: cfg.Timeout}}).Validate(); err != nil {
		return nil, err
	}
	cfg.MaxBodyBytes, cfg.MaxReplyBytes = cmp.Or(cfg.MaxBodyBytes, defaultLimit), cmp.Or(cfg.MaxReplyBytes, defaultLimit)
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	return func(next http.Handler) http.Handler { return guard{cfg, app, next} }, nil
}

type txKey struct{}

// Tx returns the transaction that stores the reply, given the context of a request that the
// middleware has handed on. For any other context it returns nil. The handler must not end it.
func Tx(ctx context.Context) pgx.Tx {
	tx, _ := ctx.Value(txKey{}).(pgx.Tx)
	return tx
}

type guard struct {
	Config
	app  *onceward.App
	next http.Handler
}

// errTryAgain undoes a request whose own reply asks the client to send it again.
var errTryAgain = errors.New("the reply asks for another try")

func (g guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace}, r.Method) {
		g.next.ServeHTTP(w, r)
		return
	}
	request, body, refusal := g.read(w, r)
	if refusal != nil {
		refusal.send(w)
		return
	}
	first := newRecorder(g.MaxReplyBytes)
	reply, err := g.app.Once(r.Context(), request, func(ctx context.Context, tx pgx.Tx) ([]byte, error) {
		inner := r.WithContext(context.WithValue(ctx, txKey{}, tx))
		inner.Body = io.NopCloser(bytes.NewReader(body))
		g.next.ServeHTTP(first, inner)
		return first.stored(tx)
	})
	switch {
	case err == nil && reply.Repeated:
		err = replay(w, reply.Body)
	case err == nil, errors.Is(err, errTryAgain):
		first.send(w)
		return
	}
	if err == nil {
		return
	}
	refusal = problemFor(err)
	if refusal.Status >= http.StatusInternalServerError {
		g.Logger.ErrorContext(r.Context(), "a request with an idempotency key failed", "consumer", g.Consumer, "error", err)
	}
	refusal.send(w)
}

// read returns the request as the ledger knows it, and its body.
func (g guard) read(w http.ResponseWriter, r *http.Request) (request onceward.Request, body []byte, refusal *problem) {
	request = onceward.Request{Consumer: g.Consumer, Caller: g.Caller(r), Timeout: g.Timeout}
	switch values := r.Header.Values(keyHeader); {
	case request.Caller == "":
		return request, nil, &problem{"The caller is not known", http.StatusForbidden, "Only a caller who has been authenticated can send this request."}
	case len(values) == 0 && g.Optional:
		request.Key = rand.Text()
	case len(values) == 0:
		return request, nil, &problem{"Idempotency-Key is missing", http.StatusBadRequest, "Send a key that is new for each request, and the same each time that you repeat it."}
	case len(values) == 1:
		request.Key = unquote(values[0])
	}
	if _, err := request.LedgerKey(); err != nil {
		return request, nil, &problem{"Idempotency-Key is not valid", http.StatusBadRequest, "Send the header once, with 1 to 255 characters, bare or in double quotes."}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, g.MaxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return request, nil, &problem{"The body is too large", http.StatusRequestEntityTooLarge, fmt.Sprintf("The limit is %d bytes.", g.MaxBodyBytes)}
	}
	if err != nil {
		return request, nil, &problem{"The body could not be read", http.StatusBadRequest, "Nothing was done. Send the request again."}
	}
	// The address is taken as the client sent it, since a router may have stripped a prefix that tells two requests apart.
	request.Content = fmt.Appendf(nil, "%s %s\n%s", r.Method, cmp.Or(r.RequestURI, r.URL.RequestURI()), body)
	return request, body, nil
}

// unquote reads a string of RFC 8941, as the draft has it. Most clients send the key bare, and mean the same.
// It returns "" for quotes that are not well formed.
func unquote(value string) string {
	if !strings.HasPrefix(value, `"`) {
		return value
	}
	key, _ := strconv.Unquote(value)
	return key
}
