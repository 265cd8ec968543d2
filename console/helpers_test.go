package console_test

import (
	"context"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/console"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

func TestMain(m *testing.M) { Main(m) }

const (
	token  = "a-token-for-these-tests"
	markup = `<img src=x onerror=alert(1)></td><script>alert(2)</script>`
)

// desk is a console on an app with two consumers. Billing fails for a payload that says "broken",
// and charges loses every reply.
type desk struct {
	*DB
	t       *testing.T
	app     *onceward.App
	handler http.Handler
	logged  *Buffer
}

func newDesk(t *testing.T, cfg console.Config) *desk {
	t.Helper()
	db := Database(t)
	return deskThrough(t, db, db.Pool, cfg)
}

// deskThrough gives the app a pool of its own.
func deskThrough(t *testing.T, db *DB, pool *pgxpool.Pool, cfg console.Config) *desk {
	t.Helper()
	d := &desk{DB: db, t: t}
	cfg.Logger, d.logged = Log(t)
	d.app = onceward.New(pool, nil, onceward.Config{Logger: cfg.Logger, Version: "v1.8.2"})
	d.app.Consume(onceward.Consumer{Name: "billing"}, inbox.HandlerFunc(func(_ context.Context, _ pgx.Tx, w inbox.Work) (string, error) {
		if strings.Contains(string(w.Record.Value), "broken") {
			return "", retry.Persistent(fmt.Errorf("no tax rate for %s", w.Record.Value))
		}
		return "invoice " + w.Key.RequestID, nil
	}))
	d.app.Perform(onceward.Consumer{Name: "charges"}, recovery.Effect{Steps: []recovery.Step{{
		Settle: time.Millisecond,
		Do: func(context.Context, recovery.Call) (recovery.Result, error) {
			return recovery.Result{}, errors.New("the reply was lost")
		},
	}}})
	d.configure(cfg)
	return d
}

func (d *desk) configure(cfg console.Config) {
	d.t.Helper()
	var err error
	d.handler, err = console.New(d.app, cfg)
	Must(d.t, err)
}

func key(requestID string, revision int64) onceward.Key {
	return onceward.Key{RequestID: requestID, Revision: revision, Operation: "pay"}
}

func (d *desk) submit(consumer string, k onceward.Key, payloads ...string) {
	d.t.Helper()
	for _, payload := range payloads {
		_, err := d.app.Submit(d.t.Context(), consumer, k, []byte(payload))
		Must(d.t, err)
	}
}

// newest returns the address of the latest review.
func (d *desk) newest() string {
	return fmt.Sprintf("/review?id=%d", d.Int("SELECT max(id) FROM onceward.reviews"))
}

func (d *desk) conflict(requestID, stored, received string) string {
	d.t.Helper()
	d.submit("billing", key(requestID, 1), stored, received)
	return d.newest()
}

func (d *desk) unknown(requestID, payload string) string {
	d.t.Helper()
	d.submit("charges", key(requestID, 1), payload)
	return d.awaitDoubt(requestID)
}

// unsettled leaves a write of another program's consumer unknown, with a lookup that fails. It returns the entry's address.
func (d *desk) unsettled(requestID string) string {
	d.t.Helper()
	log, _ := Log(d.t)
	app := onceward.New(d.Pool, nil, onceward.Config{Logger: log})
	app.Perform(onceward.Consumer{Name: "refunds", Retry: retry.Policy{Waits: []time.Duration{time.Hour}}}, recovery.Effect{Steps: []recovery.Step{{
		Do: func(context.Context, recovery.Call) (recovery.Result, error) {
			return recovery.Result{}, errors.New("the reply was lost")
		},
		Lookup: func(context.Context, recovery.Call) (recovery.Finding, error) {
			return recovery.Finding{}, retry.Persistent(errors.New("the search is down"))
		},
	}}})
	_, err := app.Submit(d.t.Context(), "refunds", key(requestID, 1), []byte(`{}`))
	Must(d.t, err)
	_, err = app.Drain(d.t.Context())
	Must(d.t, err)
	return entryAddress("refunds", key(requestID, 1))
}

func (d *desk) awaitDoubt(requestID string) string {
	d.t.Helper()
	Eventually(d.t, "the entry is in review, and its call has settled", func() bool {
		_, err := d.app.Drain(d.t.Context())
		Must(d.t, err)
		r := d.report("charges", key(requestID, 1))
		return r.State == ledger.NeedsReview && time.Now().After(r.Steps[0].SettlesAt)
	})
	return d.newest()
}

func (d *desk) report(consumer string, k onceward.Key) ledger.Report {
	d.t.Helper()
	r, err := d.app.Report(d.t.Context(), consumer, k)
	Must(d.t, err)
	return r
}

// failEntries puts n entries of billing in review, as its handler would have. reason is SQL, in which i counts from 1.
func (d *desk) failEntries(prefix string, n int, reason string) {
	d.t.Helper()
	d.Do(`WITH failed AS (SELECT i, $1::text || '-' || i AS id, `+reason+` AS reason FROM generate_series(1, $2::int) i),
		heads AS (INSERT INTO onceward.heads (consumer, request_id) SELECT 'billing', id FROM failed),
		entries AS (
			INSERT INTO onceward.entries (request_id, reason, revision, state, delivery_id, turn, attempts, consumer, operation, destination, event_id, fingerprint, digest, topic, payload)
			SELECT id, reason, 1, 'NEEDS_REVIEW', 0, i, 1, 'billing', 'pay', '', '', sha256('{}'), sha256('{}'), '', '{}' FROM failed)
		INSERT INTO onceward.reviews (request_id, reason, revision, operation, consumer, kind, event_id, consumer_version, topic)
		SELECT id, reason, 1, 'pay', 'billing', 'failed', '', '', '' FROM failed ORDER BY i`, prefix, n)
}

// recordRuns stores n runs of a job of billing, a day apart, the last of them some days ago. sample has findings that stand.
func (d *desk) recordRuns(command, verdict string, n, daysAgo int, sample string) {
	d.t.Helper()
	d.Do(`INSERT INTO onceward.job_runs (job, consumer, command, scope, started_at, finished_at, verdict, checked, stands, sample, counts)
		SELECT left(md5($1), 12), 'billing', $1, '{}', at, at, $2, 48210, $5::text <> '[]', $5::text::jsonb,
			(SELECT coalesce(jsonb_object_agg(kind, n), '{}') FROM (SELECT f ->> 'kind', count(*) FROM jsonb_array_elements($5::text::jsonb) f GROUP BY 1) c (kind, n))
		FROM generate_series(0, $3::int - 1) i, LATERAL (SELECT now() - ($4::int + i) * interval '24 hours') t (at)`, command, verdict, n, daysAgo, sample)
}

// invalid has billing hold a record that has no key. It returns the review's address.
func (d *desk) invalid(payload string) string {
	d.t.Helper()
	_, err := d.app.Operator("").Inboxes["billing"].Deliver(d.t.Context(), event.Record{Topic: "orders", Value: []byte(payload)})
	Must(d.t, err)
	return d.newest()
}

// deliverOld gives billing a horizon of a day, and a record of last week with each payload.
func (d *desk) deliverOld(payloads ...string) {
	d.t.Helper()
	d.Do(`INSERT INTO onceward.features (consumer, feature, horizon) VALUES ('billing', 'retention_keys', now() - interval '1 day')`)
	for _, payload := range payloads {
		_, err := d.app.Operator("").Inboxes["billing"].Deliver(d.t.Context(), event.Record{Topic: "orders", Value: []byte(payload), Time: time.Now().AddDate(0, 0, -7)})
		Must(d.t, err)
	}
}

// addPayouts adds a consumer whose calls succeed, or are only accepted. It returns their count.
func (d *desk) addPayouts(accepted bool) *atomic.Int64 {
	var calls atomic.Int64
	d.app.Perform(onceward.Consumer{Name: "payouts"}, recovery.Effect{Steps: []recovery.Step{{
		Do: func(context.Context, recovery.Call) (recovery.Result, error) {
			return recovery.Result{Destination: fmt.Sprint("po_", calls.Add(1)), Accepted: accepted}, nil
		},
	}}})
	return &calls
}

func (d *desk) drain() {
	d.t.Helper()
	_, err := d.app.Drain(d.t.Context())
	Must(d.t, err)
}

// refuseEvents enqueues n events, as the relay leaves them after a refusal.
func (d *desk) refuseEvents(topic string, n int, held bool) {
	d.Do(`SELECT onceward.enqueue($1, 'R' || i, 1, 'pay', '{}'::text) FROM generate_series(1, $2) i`, topic, n)
	d.Do(`UPDATE onceward.outbox SET refusal = 'MESSAGE_TOO_LARGE', refused_at = now(), held = $2 WHERE topic = $1`, topic, held)
}

// blockWrites holds every write back until the returned function is called.
func (d *desk) blockWrites() (release func()) {
	tx := d.Tx()
	_, err := tx.Exec(d.t.Context(), d.Everywhere("LOCK onceward.entries, onceward.pauses, onceward.outbox IN EXCLUSIVE MODE"))
	Must(d.t, err)
	return func() { Must(d.t, tx.Rollback(d.t.Context())) }
}

func (d *desk) decisions() []string {
	return d.Strings(`SELECT concat_ws(', ', resolution, decided_by, note) FROM onceward.reviews WHERE closed_at IS NOT NULL ORDER BY id`)
}

func entryAddress(consumer string, k onceward.Key) string {
	return "/entry?" + url.Values{"consumer": {consumer}, "key": {k.String()}}.Encode()
}

// request is as a browser on the console's machine sends it. With pairs of field and value, it is a POST.
func (d *desk) request(target string, form ...string) *http.Request {
	method, values := http.MethodGet, url.Values{}
	for i := 0; i < len(form); i += 2 {
		method = http.MethodPost
		values.Set(form[i], form[i+1])
	}
	r := httptest.NewRequestWithContext(d.t.Context(), method, target, strings.NewReader(values.Encode()))
	r.Host, r.RemoteAddr = "localhost:7480", "127.0.0.1:50000"
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r
}

type reply struct {
	*httptest.ResponseRecorder
	t *testing.T
}

func (d *desk) send(r *http.Request) reply {
	w := httptest.NewRecorder()
	d.handler.ServeHTTP(w, r)
	return reply{w, d.t}
}

func (d *desk) get(target string) reply {
	d.t.Helper()
	return d.send(d.request(strings.TrimPrefix(target, "."))).is(http.StatusOK)
}

func (d *desk) post(target string, form ...string) reply { return d.send(d.request(target, form...)) }

// change posts a form that must be accepted, and returns the page that it leads to.
func (d *desk) change(target string, form ...string) reply {
	d.t.Helper()
	posted := d.post(target, form...).is(http.StatusSeeOther)
	next := d.request(strings.TrimPrefix(posted.Header().Get("Location"), "."))
	next.AddCookie(posted.cookie())
	return d.send(next).is(http.StatusOK)
}

// ended waits for the end of a preview or a decision for a group, and returns its page.
func (d *desk) ended(page string) (r reply) {
	d.t.Helper()
	Eventually(d.t, "the page has stopped loading itself", func() bool {
		r = d.get(page)
		return r.Header().Get("Refresh") == ""
	})
	return r
}

func (r reply) cookie() *http.Cookie {
	r.t.Helper()
	cookie, err := http.ParseSetCookie(r.Header().Get("Set-Cookie"))
	Must(r.t, err)
	return cookie
}

func (r reply) is(status int) reply {
	r.t.Helper()
	if r.Code != status {
		r.t.Fatalf("got status %d, want %d: %s", r.Code, status, r.text())
	}
	return r
}

var tags = regexp.MustCompile(`(?s)<style>.*</style>|<[^>]*>`)

// text is what a person reads.
func (r reply) text() string {
	return html.UnescapeString(strings.Join(strings.Fields(tags.ReplaceAllString(r.Body.String(), " ")), " "))
}

func (r reply) says(parts ...string) reply {
	r.t.Helper()
	Contains(r.t, r.text(), parts...)
	return r
}

// all returns the pattern's group, each time that it is in the markup.
func (r reply) all(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(r.Body.String(), -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

func (r reply) choices() []string { return r.all(`name="choice" value="(\w+)"`) }

func (r reply) marked() []string { return r.all(`<mark[^>]*>([^<]*)</mark>`) }

func (r reply) reviews() []string { return r.all(`review\?id=\d+">#(\d+)`) }

func (r reply) next() []string { return r.all(`rel="next" href="([^"]*)"`) }

// hidden returns the name and the value of each hidden field.
func (r reply) hidden() (pairs []string) {
	for _, match := range regexp.MustCompile(`type="hidden" name="([^"]*)" value="([^"]*)"`).FindAllStringSubmatch(r.Body.String(), -1) {
		pairs = append(pairs, match[1], html.UnescapeString(match[2]))
	}
	return pairs
}
