package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/base/pg"
)

const (
	maxFormBytes = 64 << 10
	// A mend's form may hold a payload, which a sign-in may carry, and so encode twice.
	maxPayloadFormBytes = maxFormBytes + 8*maxEditedBytes
	// A page that takes longer gives its connection back to the consumers that share the pool.
	patience = 30 * time.Second
)

// Config works at its zero value, which serves only the machine that it runs on.
type Config struct {
	// Token, of at least 16 bytes, admits those who know it, from any address, and nobody else.
	// A browser signs in with it and a name. Another client sends it as a bearer token.
	// A sign-in is kept in this handler's memory, so several replicas need session affinity.
	Token string
	// CurrentToken, in place of Token, is asked at every request. A new token ends every sign-in,
	// and an error admits nobody.
	CurrentToken func() (string, error)
	// Authenticate leaves admission to a program that has its own login, in place of Token and of
	// the checks for loopback. It returns the name to record with decisions, or "" to refuse.
	Authenticate func(*http.Request) (operator string)
	// Operator is the name to record when no sign-in gives one. The default is "console".
	Operator string
	// ReadOnly refuses every change.
	ReadOnly bool
	// Logger gets each change and each failure. It defaults to [slog.Default].
	Logger *slog.Logger
}

type console struct {
	app     *onceward.App
	cfg     Config
	origins *http.CrossOriginProtection
	routes  map[string]route

	sessions    sessions
	submissions submissions
	decisions   groupDecisions
	// mending has the subjects whose mend is being ordered.
	mending sync.Map
}

// route is what one path does. Its post is nil if it takes no form.
type route struct {
	get  func(*visit) (view, error)
	post func(*visit) (outcome, error)
}

// New returns the console for everything in the app's schema. The app need not be running, and
// needs no consumers and no transport; without a transport, lag is not shown.
func New(app *onceward.App, cfg Config) (http.Handler, error) {
	switch {
	case app == nil:
		return nil, errors.New("the console needs an app")
	case cfg.Token != "" && cfg.CurrentToken != nil:
		return nil, errors.New("the console takes Token or CurrentToken, not both")
	case cfg.Token != "":
		cfg.CurrentToken = func() (string, error) { return cfg.Token, nil }
	}
	if cfg.CurrentToken != nil && cfg.Authenticate != nil {
		return nil, errors.New("the console takes a token or Authenticate, not both")
	}
	cfg.Operator = cmp.Or(strings.TrimSpace(cfg.Operator), "console")
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	c := &console{app: app, cfg: cfg, origins: http.NewCrossOriginProtection()}
	if _, err := c.token(); err != nil {
		return nil, err
	}
	c.routes = map[string]route{
		"":         {c.overview, c.pauseOrResume},
		"reviews":  {get: c.queue},
		"review":   {c.review, c.decide},
		"group":    {c.group, c.previewGroup},
		"decision": {c.groupDecision, c.startOrStop},
		"mend":     {c.mend, c.orderMend},
		"entries":  {get: c.entries},
		"entry":    {c.entry, c.decideEntry},
		"search":   {get: c.search},
		"outbox":   {c.outbox, c.settleRefused},
		"discard":  {c.countTopic, c.discardTopic},
	}
	return c, nil
}

func (c *console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	v := &visit{w: w, page: strings.TrimPrefix(r.URL.Path, "/")}
	protect(w.Header())
	var shown view
	err := pg.Within(r.Context(), c.app.Operator("").Pool, patience, func(ctx context.Context) (err error) {
		v.Request = r.WithContext(ctx)
		v.Body = http.MaxBytesReader(w, r.Body, formLimit(v.page))
		shown, err = c.answer(v)
		return err
	})
	if err != nil {
		shown = c.explain(v, err)
	}
	if shown != nil {
		c.render(v, shown)
	}
}

func formLimit(page string) int64 {
	if page == "mend" || page == "sign-in" {
		return maxPayloadFormBytes
	}
	return maxFormBytes
}

// answer returns no view when it has redirected.
func (c *console) answer(v *visit) (view, error) {
	if err := c.origins.Check(v.Request); err != nil {
		return nil, refuse(http.StatusForbidden, "That request came from another site's page, so nothing was changed.")
	}
	// Relative links need the prefix to end in a slash.
	if asked, _, _ := strings.Cut(v.RequestURI, "?"); v.page == "" && asked != "" && !strings.HasSuffix(asked, "/") {
		return v.redirect("./"+path.Base(asked)+"/", "")
	}
	// The form is read before any refusal, so that the refusal can give it back.
	unreadable := v.readForm()
	token, err := c.token()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoToken, err)
	}
	v.token = token
	if token != "" && v.Method == http.MethodPost && unreadable == nil {
		switch v.page {
		case "sign-in":
			return c.signIn(v)
		case "sign-out":
			return c.signOut(v)
		}
	}
	if err := cmp.Or(c.admit(v), unreadable); err != nil {
		return nil, err
	}
	r, known := c.routes[v.page]
	switch {
	case !known:
		return nil, refuse(http.StatusNotFound, "There is no such page.")
	case v.Method == http.MethodGet || v.Method == http.MethodHead:
		return r.get(v)
	case c.cfg.ReadOnly:
		return nil, refuse(http.StatusForbidden, "This console is read-only.")
	case r.post == nil:
		v.w.Header().Set("Allow", "GET, HEAD")
	case v.Method == http.MethodPost:
		return c.submit(v, r)
	default:
		v.w.Header().Set("Allow", "GET, HEAD, POST")
	}
	return nil, refuse(http.StatusMethodNotAllowed, "This page does not take that method.")
}
