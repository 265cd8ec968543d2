package idempotency_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/idempotency"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
)

func TestMain(m *testing.M) { Main(m) }

// api is a server whose handler writes a row, and then does what the rest of the test says.
type api struct {
	*DB
	t      *testing.T
	app    *onceward.App
	url    string
	logged *Buffer
	then   http.HandlerFunc
}

func newAPI(t *testing.T, cfg idempotency.Config) *api {
	t.Parallel()
	a := &api{DB: Database(t, "CREATE TABLE orders (id serial, body text, CHECK (body <> 'bad'), u text UNIQUE DEFERRABLE INITIALLY DEFERRED)"), t: t}
	cfg.Consumer, cfg.Caller = "api", func(r *http.Request) string { return r.Header.Get("Authorization") }
	cfg.Logger, a.logged = Log(t)
	a.app = onceward.New(a.Pool, nil, onceward.Config{Logger: cfg.Logger})
	once, err := idempotency.Middleware(a.app, cfg)
	Must(t, err)
	server := httptest.NewServer(once(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		tx, id := idempotency.Tx(r.Context()), 0
		if tx == nil {
			_, _ = io.WriteString(w, "no transaction")
			return
		}
		body, _ := io.ReadAll(r.Body)
		_ = tx.QueryRow(r.Context(), "INSERT INTO orders (body) VALUES ($1) RETURNING id", string(body)).Scan(&id)
		if a.then != nil {
			a.then(w, r)
			return
		}
		w.Header().Set("Location", fmt.Sprint("/orders/", id))
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "a-secret"})
		w.WriteHeader(http.StatusCreated)
		_, _ = fmt.Fprint(w, "order ", id)
	})))
	t.Cleanup(server.Close)
	a.url = server.URL
	return a
}

type reply struct {
	Status int
	Body   string
	header http.Header
}

func (r reply) String() string { return fmt.Sprint(r.Status, " ", r.Body) }

// send takes a target such as "POST /orders".
func (a *api) send(caller, target, body string, keys ...string) reply {
	a.t.Helper()
	method, path, _ := strings.Cut(target, " ")
	request, err := http.NewRequestWithContext(a.t.Context(), method, a.url+path, strings.NewReader(body))
	Must(a.t, err)
	request.Header, request.Close = http.Header{"Authorization": {caller}, "Idempotency-Key": keys}, true
	response, err := http.DefaultClient.Do(request)
	Must(a.t, err)
	read, err := io.ReadAll(response.Body)
	Must(a.t, cmp.Or(err, response.Body.Close()))
	return reply{response.StatusCode, string(read), response.Header}
}

func (a *api) post(key, body string) reply {
	a.t.Helper()
	return a.send("Bearer a-token", "POST /orders", body, key)
}

func (a *api) refuses(r reply, status int, title string) {
	a.t.Helper()
	Contains(a.t, r.String(), fmt.Sprintf(`%d {"title":%q,"status":%[1]d,`, status, title))
	Equal(a.t, r.header.Get("Content-Type"), "application/problem+json")
}

func TestARepeatGetsTheStoredReplyAndNobodyElseDoes(t *testing.T) {
	a := newAPI(t, idempotency.Config{})
	first, again := a.post("k", "a card number"), a.post(`"k"`, "a card number")
	Equal(t, []string{first.String(), again.String()}, []string{"201 order 1", "201 order 1"})
	headers := func(r reply) []string {
		return []string{r.header.Get("Location"), r.header.Get("Content-Type"), r.header.Get("Set-Cookie"), r.header.Get("Idempotent-Replayed")}
	}
	Equal(t, headers(first), []string{"/orders/1", "text/plain; charset=utf-8", "session=a-secret", ""})
	Equal(t, headers(again), []string{"/orders/1", "text/plain; charset=utf-8", "", "true"})
	Equal(t, a.send("Bearer another", "POST /orders", "a card number", "k").String(), "201 order 2")
	a.refuses(a.send("", "POST /orders", "a card number", "k"), 403, "The caller is not known")

	for _, other := range [][2]string{{"POST /orders", "another card"}, {"PUT /orders", "a card number"}, {"POST /refunds", "a card number"}, {"POST /orders?dry", "a card number"}} {
		a.refuses(a.send("Bearer a-token", other[0], other[1], "k"), 422, "Idempotency-Key is already used")
	}
	Equal(t, [2]int{a.Count("orders"), a.Count("onceward.reviews")}, [2]int{2, 0})
	Equal(t, a.Strings("SELECT disposition || ' ' || count(*) FROM onceward.deliveries GROUP BY disposition ORDER BY 1"), []string{"DUPLICATE_SKIPPED 1", "IDENTITY_CONFLICT 4", "NEW 2"})
	stored := strings.Join(a.Strings("SELECT e::text || encode(payload, 'escape') FROM onceward.entries e"), "")
	Contains(t, stored, "order 1")
	Equal(t, regexp.MustCompile("a-secret|a-token|a card").FindString(stored), "")
}

func TestAConcurrentRepeatIsToldToWaitAndTheReplyComesOnlyAfterTheCommit(t *testing.T) {
	a := newAPI(t, idempotency.Config{})
	handling, proceed, replies := make(chan struct{}), make(chan struct{}), make(chan reply, 1)
	a.then = func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(make([]byte, 1<<16))
		_ = http.NewResponseController(w).Flush()
		close(handling)
		<-proceed
	}
	go func() { replies <- a.post("k", "") }()
	Receive(t, handling)
	waiting := a.post("k", "")
	a.refuses(waiting, 409, "A request is outstanding for this Idempotency-Key")
	Equal(t, waiting.header.Get("Retry-After"), "1")
	Equal(t, len(replies), 0)
	close(proceed)
	Equal(t, Receive(t, replies).Status, 200)

	var copies sync.WaitGroup
	for range 8 {
		copies.Go(func() { Equal(t, len(a.post("k", "").Body), 1<<16) })
	}
	copies.Wait()
	Equal(t, a.Count("orders"), 1)
}

func TestAFailureIsUndoneAndNotStored(t *testing.T) {
	a := newAPI(t, idempotency.Config{MaxReplyBytes: 100})
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "own words", code) }
	}
	running := func(statement string) http.HandlerFunc {
		return func(_ http.ResponseWriter, r *http.Request) {
			_, _ = idempotency.Tx(r.Context()).Exec(r.Context(), statement)
		}
	}
	const failed = `500 {"title":"The request failed"`
	for _, c := range []struct {
		then         http.HandlerFunc
		want, logged string
	}{
		{status(503), "503 own words", ""},
		{status(429), "429 own words", ""},
		{func(http.ResponseWriter, *http.Request) { panic("a private detail") }, failed, "a private detail"},
		{func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 101)) }, failed, "raise MaxReplyBytes"},
		{running("SELECT 1/0"), failed, "a statement failed"},
		{running("COMMIT"), failed, "must not commit"},
		{running("INSERT INTO orders (u) VALUES ('twice'), ('twice')"), failed, "duplicate key"},
	} {
		a.then = c.then
		got := a.post("k", "").String()
		Contains(t, got, c.want)
		Contains(t, a.logged.String(), c.logged)
		Equal(t, strings.Contains(got, "private"), false)
		Equal(t, a.Count("orders")+a.Count("onceward.entries"), 0)
	}
	a.then = nil
	Equal(t, a.post("k", "").Status, 201)
}

func TestARefusalIsStoredEvenAfterAStatementFailed(t *testing.T) {
	a := newAPI(t, idempotency.Config{})
	a.then = func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no", http.StatusPaymentRequired) }
	Equal(t, []string{a.post("k1", "good").String(), a.post("k2", "bad").String()}, []string{"402 no\n", "402 no\n"})
	a.then = nil
	Equal(t, []string{a.post("k1", "good").String(), a.post("k2", "bad").String()}, []string{"402 no\n", "402 no\n"})
	Equal(t, a.Strings("SELECT body FROM orders"), []string{"good"})
	Equal(t, a.Strings("SELECT outcome FROM onceward.entries ORDER BY turn"), []string{"SUCCEEDED", "REJECTED"})
}

func TestARepeatWhoseReplyIsGoneIsRefusedAndNeverRun(t *testing.T) {
	a := newAPI(t, idempotency.Config{})
	a.post("pruned", "")
	_, err := a.app.Operator("ops").Prune(t.Context(), "api", recovery.Pruning{})
	Must(t, err)
	a.post("erased", "")
	key, err := onceward.Request{Caller: "Bearer a-token", Key: "erased"}.LedgerKey()
	Must(t, err)
	_, err = a.app.Operator("ops").Erase(t.Context(), recovery.Erasure{RequestID: key.RequestID})
	Must(t, err)
	for _, key := range []string{"pruned", "erased"} {
		a.refuses(a.post(key, ""), 410, "The reply is no longer kept")
		a.refuses(a.post(key, "other"), 422, "Idempotency-Key is already used")
	}
	_, err = a.app.Operator("ops").Pause(t.Context(), "api", recovery.Pausing{})
	Must(t, err)
	a.refuses(a.post("new", ""), 503, "These requests are paused")
	Equal(t, a.Count("orders"), 2)
}

func TestARequestThatWasCancelledBeforeItCameIsNeverRun(t *testing.T) {
	a := newAPI(t, idempotency.Config{})
	cancel := func(name string) recovery.CancelAnswer {
		key, err := onceward.Request{Caller: "Bearer a-token", Key: name}.LedgerKey()
		Must(t, err)
		c, err := a.app.Operator("ops").Cancel(t.Context(), "api", key, recovery.Decision{})
		Must(t, err)
		return c.Answer
	}
	a.post("handled", "")
	Equal(t, []recovery.CancelAnswer{cancel("handled"), cancel("slow")}, []recovery.CancelAnswer{recovery.CancelTooLate, recovery.CancelWithdrawn})
	a.refuses(a.post("slow", ""), 410, "The request was cancelled")
	a.refuses(a.post("slow", ""), 410, "The request was cancelled")
	Equal(t, a.post("handled", "").String(), "201 order 1")
	Equal(t, a.Count("orders"), 1)
}

func TestABadRequestIsRefusedWithItsCause(t *testing.T) {
	a := newAPI(t, idempotency.Config{MaxBodyBytes: 10})
	a.refuses(a.send("a", "POST /", ""), 400, "Idempotency-Key is missing")
	for _, keys := range [][]string{{""}, {`""`}, {`"open`}, {"a", "b"}, {strings.Repeat("k", 256)}, {"\xff"}, {`"a\tb"`}} {
		a.refuses(a.send("a", "POST /", "", keys...), 400, "Idempotency-Key is not valid")
	}
	a.refuses(a.post("k", "eleven bytes"), 413, "The body is too large")
	Equal(t, a.send("", "GET /", "").String(), "200 no transaction")
	Equal(t, a.Count("orders"), 0)

	for want, cfg := range map[string]idempotency.Config{
		"need a Caller": {Consumer: "api"}, "consumer name": {Caller: (*http.Request).UserAgent},
		"cannot be negative": {Consumer: "api", Caller: (*http.Request).UserAgent, MaxBodyBytes: -1},
	} {
		_, err := idempotency.Middleware(a.app, cfg)
		Fails(t, err, want)
	}
}

func TestAnOptionalKeyMayBeLeftOut(t *testing.T) {
	a := newAPI(t, idempotency.Config{Optional: true})
	Equal(t, []string{a.send("a", "POST /", "").Body, a.send("a", "POST /", "").Body}, []string{"order 1", "order 2"})
}
