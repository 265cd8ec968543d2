// These tests drive the console in Chromium. They have a module of their own, so that users of the library
// never see chromedp among its requirements. helpers_test.go is a link to the console's own.

package console_test

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/console"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
)

const prefix = "/ops/onceward/"

// browser is headless Chromium, at a console that is mounted under a prefix.
type browser struct {
	t    *testing.T
	ctx  context.Context
	base string
}

func newBrowser(t *testing.T, d *desk) *browser {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("ONCEWARD_TEST_CHROMIUM"), "chromium"))
	if err != nil {
		t.Fatalf("no Chromium to test with (ONCEWARD_TEST_CHROMIUM can name one): %v", err)
	}
	mux := http.NewServeMux()
	mux.Handle(prefix, http.StripPrefix(prefix, d.handler))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	for _, flag := range []string{"disable-background-networking", "disable-component-update", "disable-sync", "disable-quic", "hide-scrollbars"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, giveUp := context.WithTimeout(context.WithoutCancel(t.Context()), 2*Patience)
	t.Cleanup(giveUp)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	b := &browser{t, ctx, server.URL + prefix}
	b.do(chromedp.EmulateViewport(1200, 800))
	return b
}

type step = chromedp.Action[chromedp.Void]

func (b *browser) do(steps ...step) {
	b.t.Helper()
	Must(b.t, chromedp.Do(b.ctx, steps...))
}

// load does steps that end on another page, and returns its status.
func (b *browser) load(steps ...step) int {
	b.t.Helper()
	response, err := chromedp.RunResponse(b.ctx, steps...)
	Must(b.t, err)
	return int(response.Status)
}

func (b *browser) follow(selector string) {
	b.t.Helper()
	Equal(b.t, b.load(chromedp.Click(chromedp.CSS(selector))), http.StatusOK)
}

func typeInto(selector, keys string) step { return chromedp.SendKeys(chromedp.CSS(selector), keys) }

func ask[T any](b *browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	Must(b.t, err)
	return value
}

func (b *browser) text() string { return ask[string](b, "document.body.innerText") }

func (b *browser) photograph(name string) {
	b.t.Helper()
	if folder := os.Getenv("ONCEWARD_TEST_SCREENSHOTS"); folder != "" {
		image, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		Must(b.t, err)
		Must(b.t, os.WriteFile(filepath.Join(folder, name+".png"), image, 0o644))
	}
}

func TestAPersonSettlesAConflictAndAnUnknownOutcome(t *testing.T) {
	d := newDesk(t, console.Config{Token: token})
	d.conflict("R1", `{"cents": 1, "memo": "plain"}`, `{"cents": 1, "memo": "`+markup+`"}`)
	const awkward = "a/b?c#d%e"
	d.unknown(awkward, `{"memo": "`+markup+`"}`)
	b := newBrowser(t, d)
	showsMarkupAsText := func() {
		t.Helper()
		Contains(t, b.text(), markup)
		Equal(t, ask[int](b, "document.querySelectorAll('img, script').length"), 0)
	}

	Equal(t, b.load(chromedp.Navigate(b.base+"reviews")), http.StatusUnauthorized)
	b.photograph("sign-in")
	Equal(t, b.load(typeInto("[name=name]", "on call"), typeInto("[name=token]", token+kb.Enter)), http.StatusOK)
	Equal(t, ask[string](b, "document.cookie"), "")
	// The policy lets the style sheet through, and no script.
	Equal(t, ask[string](b, "getComputedStyle(document.body).margin"), "0px")
	Equal(t, ask[bool](b, `document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = true'})), 'ran' in window`), false)

	b.do(chromedp.KeyEvent(kb.Tab))
	Equal(t, ask[string](b, "document.activeElement.innerText"), "Skip to the content")
	b.do(chromedp.KeyEvent(kb.Enter), chromedp.KeyEvent(kb.Tab))
	Equal(t, ask[string](b, "document.activeElement.name"), "consumer")

	b.follow(`a[href="./review?id=1"]`)
	showsMarkupAsText()
	Equal(t, ask[[]string](b, "[...document.querySelectorAll('mark')].map(m => m.innerText)"), []string{`"plain"`, `"` + markup + `"`})
	Equal(t, b.load(typeInto("#dismiss [name=note]", "sent again as revision 2"+kb.Enter)), http.StatusOK)
	Contains(t, b.text(), "Review 1 is closed")

	b.follow("[rel=next]")
	showsMarkupAsText()
	b.do(typeInto("#succeeded [name=destination]", "ch_3Nx"), typeInto("#succeeded [name=note]", "found in the dashboard"))
	b.follow("#succeeded [name=preview]")
	Contains(t, b.text(), "would be RECORDED SUCCEEDED")
	Equal(t, d.report("charges", key(awkward, 1)).State, ledger.NeedsReview)
	b.follow("#succeeded .primary")
	b.follow(`a[href^="./entry"]`)
	showsMarkupAsText()
	Contains(t, b.text(), awkward, "on call decided: succeeded")

	Equal(t, d.decisions(), []string{"dismiss, on call, sent again as revision 2", "succeeded, on call, found in the dashboard"})
	charge := d.report("charges", key(awkward, 1))
	Equal(t, fmt.Sprint(charge.Outcome, " ", charge.Destination, " ", charge.Attempts), "SUCCEEDED ch_3Nx 1")
	Equal(t, d.Strings("SELECT convert_from(payload, 'UTF8') FROM onceward.entries WHERE consumer = 'billing'"), []string{`{"cents": 1, "memo": "plain"}`})
	Equal(t, b.load(chromedp.Click(chromedp.CSS(".who button"))), http.StatusUnauthorized)
}

func TestEveryPageFitsItsScreenInLightAndDark(t *testing.T) {
	d := newDesk(t, console.Config{Operator: "on call"})
	const order = `{"event_id": %q, "customer": "C-2041", "currency": "EUR", "lines": [{"sku": "projector", "quantity": %d, "cents": 42000}], "ship_to": {"city": "Porto", "express": %t}}`
	conflict := d.conflict("O-7741", fmt.Sprintf(order, "E-1", 1, false), fmt.Sprintf(order, "E-2", 10, true))
	unknown := d.unknown("O-7802", fmt.Sprintf(order, "E-3", 2, false))
	d.submit("charges", key("O-7802", 1), fmt.Sprintf(order, "E-4", 2, false))
	d.submit("charges", key("O-7802", 2), fmt.Sprintf(order, "E-5", 3, false))
	for i := range 3 {
		d.submit("billing", key(fmt.Sprint("O-781", i), 1), fmt.Sprint("broken region ", i))
	}
	d.refuseEvents("orders", 2, true)
	d.refuseEvents("closed", 3, false)
	unsettled := d.unsettled("O-7790")
	memo := `{"memo": "` + strings.Repeat("Leave it with the porter. ", 60) + `%s", "total": "1%s000"}`
	subtle := d.conflict("O-7750", fmt.Sprintf(memo, "Flat 12", " "), fmt.Sprintf(memo, "Flat 21", "\u00a0"))
	long := strings.Repeat("W", 500)
	wide := d.conflict(long, `{"`+long+`": 1}`, `{"`+long+`": "`+long+`"}`)
	d.change(wide, "choice", "dismiss", "note", long)
	d.Do(`INSERT INTO onceward.tallies
		SELECT date_trunc('minute', now()) - i * interval '1 minute', n, 0, 'billing', measure FROM generate_series(0, 59) i, LATERAL (VALUES
			('NEW', 420 + 130 * sin(i / 7.0) + i * 37 % 60), ('NEW_REVISION', 30 + i * 13 % 35),
			('DUPLICATE_SKIPPED', CASE WHEN i BETWEEN 17 AND 23 THEN 300 - abs(i - 20) * 60 ELSE 20 + i * 7 % 25 END),
			('IDENTITY_CONFLICT', CASE WHEN i % 19 = 3 THEN 14 ELSE 0 END),
			('UNFINISHED', CASE WHEN i BETWEEN 24 AND 31 THEN 9 WHEN i BETWEEN 12 AND 23 THEN -6 ELSE 0 END),
			('RECORDED', 450 + 130 * sin(i / 7.0) + i * 37 % 60 + i * 13 % 35)) m (measure, n)`)

	d.addPayouts(true)
	d.submit("payouts", key("O-7802", 1), `{}`)
	d.drain()
	d.Do(`SELECT onceward.enqueue('orders', 'O-7802', 3, 'pay', '{}'::text)`)
	d.failEntries("O-79", 30, `'ERROR: relation "tax_rates" does not exist (SQLSTATE 42P01)'`)
	group := strings.Replace(d.newest(), "review", "group", 1)
	d.Do(`UPDATE onceward.entries SET state = 'PENDING' WHERE request_id = 'O-79-7'`)
	preview := d.post(group, "choice", "retry").Header().Get("Location")[1:]
	d.ended(preview)
	d.deliverOld(`{"request_id": "O-12", "revision": 1, "operation": "pay"}`)
	old := d.newest()
	oldGroup := strings.Replace(old, "review", "group", 1)
	oldPreview := d.post(oldGroup, "choice", "never_ran").Header().Get("Location")[1:]
	d.ended(oldPreview)
	lost := preview + "X"
	mend := func(name, consumer string, k onceward.Key) string {
		return strings.Replace(entryAddress(consumer, k), "entry?", "mend?do="+name+"&", 1)
	}

	d.recordRuns("verify", "clean", 9, 3, `[]`)
	d.recordRuns("compare", "findings", 5, 0, `[{"kind": "differs", "request_id": "O-7741", "revision": 1, "operation": "pay", "place": "line 212"},
		{"kind": "only_in_statement", "place": "line 3051"}]`)

	backgrounds := map[string]bool{}
	for _, screen := range []struct {
		scheme string
		width  int64
	}{{"light", 1200}, {"dark", 1200}, {"light", 360}} {
		b := newBrowser(t, d)
		b.do(chromedp.EmulateViewport(screen.width, 600))
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}},
		})
		Must(t, err)
		for name, page := range map[string]string{
			"overview": "/", "queue": "/reviews", "conflict": conflict, "unknown": unknown, "entries": "/entries",
			"entry": entryAddress("charges", key("O-7802", 1)), "search": "/search?q=O-7802", "outbox": "/outbox",
			"discard": "/discard?id=3", "unsettled": unsettled, "subtle": subtle,
			"group": group, "unknown-group": strings.Replace(unknown, "review", "group", 1), "preview": preview, "not-found": "/search?q=O-1|1|pay",
			"accept": "/mend?do=accept&id=1", "correct": "/mend?do=correct&id=3", "failed": "/review?id=3", "awaiting": entryAddress("payouts", key("O-7802", 1)),
			"signal": mend("signal", "payouts", key("O-7802", 1)), "cancel": mend("cancel", "payouts", key("O-7802", 1)),
			"refused-redo": mend("redo", "charges", key("O-7802", 1)), "long-redo": mend("redo", "billing", key(long, 1)), "long-search": "/search?q=" + long,
			"old": old, "old-group": oldGroup, "old-preview": oldPreview, "lost": lost,
			"long-review": wide, "long-entry": entryAddress("billing", key(long, 1)), "long-queue": "/reviews?closed=1",
		} {
			name = fmt.Sprintf("%s-%s-%d", name, screen.scheme, screen.width)
			status := http.StatusOK
			if page == lost {
				status = http.StatusNotFound
			}
			Equal(t, b.load(chromedp.Navigate(b.base+page[1:])), status)
			if width := ask[int64](b, "document.documentElement.scrollWidth"); width > screen.width {
				t.Errorf("%s is %d pixels wide", name, width)
			}
			backgrounds[ask[string](b, "getComputedStyle(document.body).backgroundColor")] = true
			b.photograph(name)
			if screen.width == 360 {
				b.checkControls(name)
			}
		}
	}
	Equal(t, len(backgrounds), 2)
}

func TestAPauseAndADiscardNeedOnlyTheKeyboard(t *testing.T) {
	d := newDesk(t, console.Config{})
	d.refuseEvents("orders", 2, false)
	b := newBrowser(t, d)
	for page, want := range map[string]string{"": "billing is now paused", "outbox": "Discarded 1 event"} {
		b.load(chromedp.Navigate(b.base + page))
		b.do(chromedp.Focus(chromedp.CSS("[popovertarget]")), chromedp.KeyEvent(kb.Enter), chromedp.KeyEvent("a deploy"))
		const open = "[...document.querySelectorAll('.ask')].filter(form => form.checkVisibility()).length"
		Equal(t, ask[int](b, open), 1)
		b.do(chromedp.KeyEvent(kb.Escape))
		Equal(t, ask[int](b, open), 0)
		// The focus is back on the button, and the note is still in the form.
		b.do(chromedp.KeyEvent(kb.Enter))
		b.photograph("asking-" + page)
		Equal(t, b.load(chromedp.KeyEvent(kb.Enter)), http.StatusOK)
		Contains(t, b.text(), want)
	}
	Equal(t, d.Strings("SELECT note FROM onceward.pauses UNION ALL SELECT note FROM onceward.discards"), []string{"a deploy", "a deploy"})
}

func (b *browser) signIn() int {
	b.t.Helper()
	return b.load(typeInto("[name=name]", "on call"), typeInto("[name=token]", token+kb.Enter))
}

func TestABrowserIsSignedInToTwoConsolesOnOneHost(t *testing.T) {
	d := newDesk(t, console.Config{Token: token})
	b := newBrowser(t, d)
	d.configure(console.Config{Token: token})
	other := httptest.NewServer(http.StripPrefix(prefix, d.handler))
	t.Cleanup(other.Close)
	bases := []string{b.base, other.URL + prefix}
	for _, base := range bases {
		Equal(t, b.load(chromedp.Navigate(base)), http.StatusUnauthorized)
		Equal(t, b.signIn(), http.StatusOK)
	}
	Equal(t, b.load(chromedp.Click(chromedp.CSS(".who button"))), http.StatusUnauthorized)
	Equal(t, b.load(chromedp.Navigate(b.base)), http.StatusOK)
}

func TestANoteOutlivesTheEndOfASignIn(t *testing.T) {
	d := newDesk(t, console.Config{Token: token})
	review := d.conflict("R1", `1`, `2`)
	var running atomic.Value
	running.Store(d.handler)
	d.handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { running.Load().(http.Handler).ServeHTTP(w, r) })
	b := newBrowser(t, d)
	b.load(chromedp.Navigate(b.base + review[1:]))
	b.signIn()
	// A restart ends every sign-in, as age does.
	d.configure(console.Config{Token: token})
	running.Store(d.handler)
	Equal(t, b.load(typeInto("#dismiss [name=note]", "sent again as revision 2"+kb.Enter)), http.StatusUnauthorized)
	b.photograph("sign-in-ended")
	b.signIn()
	b.photograph("signed-in-again")
	b.follow("main .primary")
	Equal(t, d.decisions(), []string{"dismiss, on call, sent again as revision 2"})
}

func TestADoubleClickInABrowserGetsOneMessage(t *testing.T) {
	d := newDesk(t, console.Config{})
	review := d.unknown("R1", `{}`)
	inner, posts := d.handler, make(chan struct{}, 2)
	d.handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			posts <- struct{}{}
		}
		inner.ServeHTTP(w, r)
	})
	b := newBrowser(t, d)
	b.load(chromedp.Navigate(b.base + review[1:]))
	b.do(typeInto("#failed [name=note]", "cancelled"))
	release := d.blockWrites()
	ask[bool](b, `[100, 600].map(ms => setTimeout(() => document.querySelector('#failed button').click(), ms)), true`)
	Receive(t, posts)
	Receive(t, posts)
	release()
	b.do(chromedp.WaitVisible(chromedp.CSS(".closed")))
	Equal(t, ask[[]string](b, "[...document.querySelectorAll('.banner')].map(m => m.innerText)"), []string{"Review 1 is closed. The entry is now RECORDED FAILED."})
}
