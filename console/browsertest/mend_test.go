package console_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/onceward/onceward/console"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
)

// tabTo presses Tab until the focus is on the element, and fails if the keyboard cannot reach it.
func (b *browser) tabTo(selector string) {
	b.t.Helper()
	for range 60 {
		b.do(chromedp.KeyEvent(kb.Tab))
		if ask[bool](b, "document.activeElement.matches(`"+selector+"`)") {
			return
		}
	}
	b.t.Fatalf("the keyboard does not reach %s", selector)
}

func (b *browser) enter(selector string) {
	b.t.Helper()
	b.tabTo(selector)
	Equal(b.t, b.load(chromedp.KeyEvent(kb.Enter)), http.StatusOK)
	b.t.Logf("%6.0f ms for %s", ask[float64](b, "performance.getEntriesByType('navigation')[0].responseEnd"), ask[string](b, "document.title"))
}

// awaitText waits for a page that loads itself again.
func (b *browser) awaitText(text string) {
	b.t.Helper()
	began := time.Now()
	Eventually(b.t, "the page says: "+text, func() bool {
		// A question that meets a reload has no answer.
		shown, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.readyState == 'complete' ? document.body.innerText : ''"))
		return err == nil && strings.Contains(shown, text)
	})
	b.t.Logf("%6d ms until %q", time.Since(began).Milliseconds(), text)
}

func (b *browser) awaitFocus(text string) {
	b.t.Helper()
	Eventually(b.t, "the focus is on: "+text, func() bool {
		focused, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.activeElement.innerText"))
		return err == nil && focused == text
	})
}

func TestAGroupAmongFortyThousandReviewsIsDecidedByKeyboard(t *testing.T) {
	d := newDesk(t, console.Config{Operator: "on call"})
	d.unknown("O-1", `{}`)
	d.failEntries("tax", 25_000, `'ERROR: relation "tax_rates" does not exist (SQLSTATE 42P01)'`)
	d.failEntries("stock", 14_699, `'no stock of article ' || i || ' for stock-' || i`)
	d.failEntries("card", 300, `'the provider answered 402: ' || to_json('card ' || i || ' has expired')`)
	d.Do("ANALYZE")
	b := newBrowser(t, d)
	b.load(chromedp.Navigate(b.base))
	b.enter(`a[href="./reviews"]`)
	Contains(t, b.text(), "40,000 open", "25,000", "14,699", "no stock of article * for *", "the provider answered 402: *", "One by one")
	b.photograph("crowded-queue")
	b.enter("#groups .button")
	Contains(t, b.text(), "25,000 reviews with one cause")
	b.enter("#retry button")
	b.awaitText("This would decide 25,000 of 25,000 reviews")
	Equal(t, d.decisions(), nil)

	d.failEntries("since", 5, `'ERROR: relation "tax_rates" does not exist (SQLSTATE 42P01)'`)
	// The decision gets as far as this entry, and waits there while its tab is left.
	held := d.Tx()
	_, err := held.Exec(t.Context(), "SELECT FROM onceward.heads WHERE request_id = 'tax-10001' FOR UPDATE")
	Must(t, err)
	b.tabTo("#start [name=note]")
	Equal(t, b.load(chromedp.KeyEvent("the table exists now"+kb.Enter)), http.StatusOK)
	b.awaitText("Decided 10,000 of 25,000 so far")
	// Each reload puts the focus back, too soon for a person to reach Stop with Tab.
	b.awaitFocus("Hold this page still")
	b.load(chromedp.Navigate(ask[string](b, "location.href") + "&still=1"))
	b.tabTo("[value=stop]")
	Equal(t, ask[int](b, "document.querySelector('progress').value"), 10_000)
	b.photograph("progress")
	b.do(chromedp.Navigate("about:blank"))
	Must(t, held.Rollback(t.Context()))

	b.load(chromedp.Navigate(b.base + "reviews?consumer=billing"))
	b.photograph("queue-with-decision")
	b.enter(`a[href^="./decision"]`)
	b.awaitText("Decided 25,000 of 25,000 reviews")
	b.photograph("decided")
	Equal(t, d.Strings(`SELECT concat_ws(' ', split_part(request_id, '-', 1), count(*), resolution, decided_by, note) FROM onceward.reviews
		GROUP BY split_part(request_id, '-', 1), resolution, decided_by, note ORDER BY min(id)`),
		[]string{"O 1", "tax 25000 retry on call the table exists now", "stock 14699", "card 300", "since 5"})
	Equal(t, d.Count("onceward.entries WHERE state = 'PENDING'"), 25_000)
}

func TestAPayloadIsCorrectedAndACallIsRedoneOnAPhone(t *testing.T) {
	d := newDesk(t, console.Config{})
	calls := d.addPayouts(false)
	d.submit("payouts", key("R2", 1), `{}`)
	d.drain()
	const original = "\n{\"memo\": \"</textarea>" + markup + " &amp; +\u00a0\",\n\t\"region\": \"broken\"}\n"
	d.submit("billing", key("R1", 1), original)
	b := newBrowser(t, d)
	b.do(chromedp.EmulateViewport(360, 700))
	b.load(chromedp.Navigate(b.base + "review?id=1"))
	b.enter("#correct a")
	Equal(t, ask[int](b, "document.querySelectorAll('img, script').length"), 0)
	b.tabTo("textarea")
	ask[bool](b, "(t => (t.setSelectionRange(t.value.indexOf('broken'), t.value.indexOf('broken') + 6), true))(document.activeElement)")
	b.do(chromedp.KeyEvent("north"))
	b.enter("[name=preview]")
	b.photograph("correct-previewed")
	b.do(typeInto("[name=note]", "a typo"))
	b.enter("#order")
	d.drain()
	Equal(t, d.report("billing", key("R1", 1)).Outcome, ledger.Succeeded)
	Equal(t, d.Strings("SELECT convert_from(payload, 'UTF8') FROM onceward.entries WHERE consumer = 'billing'"),
		[]string{strings.Replace(original, "broken", "north", 1)})

	b.tabTo("[name=q]")
	b.load(chromedp.KeyEvent("po_1" + kb.Enter))
	b.enter(`a[href^="./entry"]`)
	b.enter("#redo a")
	b.do(typeInto("[name=note]", "the bank lost it"))
	Equal(t, ask[bool](b, "document.querySelector('#mend').checkValidity()"), false)
	b.tabTo("[name=confirm]")
	b.do(chromedp.KeyEvent(" "))
	b.photograph("redo-confirmed")
	b.enter("#order")
	d.drain()
	Equal(t, calls.Load(), 2)
	b.load(chromedp.Reload())
	b.photograph("redone")
}
