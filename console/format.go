package console

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/replay"
	"github.com/onceward/onceward/retry"
)

const (
	maxShownBytes = 4000
	maxBriefBytes = 240
)

// show is for all text from outside. The templates escape markup, and this bounds the text and
// spells out what cannot be seen, or would reorder its neighbours.
func show(s string) string { return visible(text.Storable(s, maxShownBytes)) }

// brief is show for a row of a list.
func brief(s string) string { return visible(text.Storable(s, maxBriefBytes)) }

// Two values that differ by a zero-width space or a no-break space must not look the same.
func visible(s string) string {
	var out strings.Builder
	for _, r := range text.Printable(s) {
		if r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Zs, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func number(n int) string { return message.NewPrinter(language.English).Sprint(n) }

func size(bytes int) string {
	switch {
	case bytes >= 1<<20:
		return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
	case bytes >= 1<<10:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	}
	return text.Plural(bytes, "byte", "bytes")
}

func span(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%d s", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%d h", d/time.Hour)
	}
	return fmt.Sprintf("%d days", d/day)
}

func ago(t time.Time) string {
	if since := time.Since(t); since >= time.Second {
		return span(since) + " ago"
	}
	return "just now"
}

func moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }

func entryLink(consumer string, key event.Key) string {
	return link("entry", "consumer", consumer, "key", key.String())
}

func reviewLink(id int64) string { return link("review", "id", strconv.FormatInt(id, 10)) }

var tones = map[string]string{
	string(ledger.New): "good", string(ledger.NewRevision): "good", string(ledger.Succeeded): "good", string(ledger.Done): "good",

	string(ledger.InProgress): "busy", string(ledger.Pending): "busy", string(ledger.Started): "busy",
	string(ledger.PartiallyCompleted): "busy", string(ledger.Underway): "busy",
	string(ledger.Awaiting): "busy", string(ledger.Finishing): "busy", string(retry.NotFinal): "busy",

	string(ledger.IdentityConflict): "warn", string(ledger.ReviewConflict): "warn", string(ledger.NeedsReview): "warn", string(ledger.Blocked): "warn",

	string(ledger.NeedsReconciliation): "doubt", string(ledger.ReviewUnknown): "doubt", string(retry.MaybeCommitted): "doubt",

	string(replay.StagePublished): "good", string(replay.StageUnsent): "busy", string(replay.StageDelayed): "busy",
	string(replay.StageUnseen): "warn", string(replay.StageRefused): "bad", string(replay.StageDiscarded): "bad",

	string(ledger.Invalid): "bad", string(ledger.ReviewInvalid): "bad", string(ledger.ReviewFailed): "bad",
	string(ledger.ReviewGap): "bad", string(ledger.ReviewLate): "bad", string(ledger.Failed): "bad",
}

// tone is the style of one of the ledger's terms.
func tone(term string) string {
	if t, ok := tones[term]; ok {
		return t
	}
	return "plain"
}

// counted is a number, with its digits grouped, and its noun.
func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return number(n) + " " + many
}
