package console_test

import (
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// checkControls goes through a page with Tab. Each control must be reached, show its focus and have a name.
// A phone zooms in on a field whose text is under 16 pixels, and then the page no longer fits.
func (b *browser) checkControls(page string) {
	b.t.Helper()
	n := ask[int](b, `window.controls = [...document.querySelectorAll('a, button, input, select, textarea, summary')].filter(e => e.checkVisibility());
		window.reached = new Set();
		controls.length`)
	// A page runs no script, and so no listener could note the focus.
	for range n {
		b.do(chromedp.KeyEvent(kb.Tab))
		ask[bool](b, `(e => (getComputedStyle(e).outlineStyle != 'none' && reached.add(e.type == 'radio' ? e.name : e), true))(document.activeElement)`)
	}
	if faults := ask[[]string](b, `controls.flatMap(e => [
		!reached.has(e.type == 'radio' ? e.name : e) && 'shows no focus',
		!(e.ariaLabel || e.labels?.[0]?.innerText || e.innerText) && 'has no name',
		e.matches('select, textarea, input:not([type=checkbox], [type=radio])') && parseFloat(getComputedStyle(e).fontSize) < 16 && 'has small text',
	].filter(Boolean).map(fault => e.outerHTML.slice(0, 80) + ' ' + fault))`); len(faults) > 0 {
		b.t.Errorf("on %s:\n%s", page, strings.Join(faults, "\n"))
	}
}
