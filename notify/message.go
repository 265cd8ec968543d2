package notify

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode"

	"github.com/onceward/onceward/internal/base/text"
)

const (
	// Slack asks for at most 4,000 characters of text. With the card's copy of it, that stays well under Teams' 28 KB.
	maxText  = 3000
	maxItems = 10
	// maxQuoted bounds each text of a user's, in bytes.
	maxQuoted = 200
)

// item is one cause, as a person reads it.
type item struct {
	// sentence has passed whatever a user wrote through [quote].
	sentence string
	// page is a path under the console's URL, and command follows "onceward".
	page, command string
}

// message is read by all three services. Slack takes the text, and Teams takes the Adaptive Card.
type message struct {
	Type        string       `json:"type"`
	Text        string       `json:"text"`
	Mrkdwn      bool         `json:"mrkdwn"`
	UnfurlLinks bool         `json:"unfurl_links"`
	Attachments []attachment `json:"attachments"`
}

type attachment struct {
	ContentType string `json:"contentType"`
	Content     card   `json:"content"`
	// Slack reads attachments too, and wants this of each.
	Fallback string `json:"fallback"`
}

type card struct {
	Type    string    `json:"type"`
	Schema  string    `json:"$schema"`
	Version string    `json:"version"`
	Body    []element `json:"body"`
}

// element is a RichTextBlock, one of its TextRuns, or an action. A TextRun takes no Markdown, as a TextBlock would.
type element struct {
	Type         string    `json:"type"`
	Inlines      []element `json:"inlines,omitempty"`
	Text         string    `json:"text,omitempty"`
	Weight       string    `json:"weight,omitempty"`
	Color        string    `json:"color,omitempty"`
	FontType     string    `json:"fontType,omitempty"`
	SelectAction *element  `json:"selectAction,omitempty"`
	URL          string    `json:"url,omitempty"`
}

// body lists the first items, and counts those that do not fit.
func (n *Notifier) body(headline string, items []item) []byte {
	headline = quote(n.name) + ": " + headline
	plain := headline
	blocks := []element{{Type: "RichTextBlock", Inlines: []element{{Type: "TextRun", Text: headline, Weight: "Bolder"}}}}
	add := func(it item) {
		next := element{Type: "TextRun", Text: "onceward " + it.command, FontType: "Monospace"}
		if n.console != "" {
			link := n.console + it.page
			next = element{Type: "TextRun", Text: link, Color: "Accent", SelectAction: &element{Type: "Action.OpenUrl", URL: link}}
		} else {
			it.sentence += " Run:"
		}
		plain += "\n\n" + it.sentence + " " + next.Text
		blocks = append(blocks, element{Type: "RichTextBlock", Inlines: []element{{Type: "TextRun", Text: it.sentence + " "}, next}})
	}
	for i, it := range items {
		if i == maxItems || len(plain)+len(it.sentence)+len(n.console)+len(it.page)+len(it.command) > maxText {
			add(item{sentence: "And " + text.Plural(len(items)-i, "more cause", "more causes") + ".", command: "status"})
			break
		}
		add(it)
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(message{Type: "message", Text: plain, Attachments: []attachment{{ //nolint:errchkjson // strings cannot fail
		ContentType: "application/vnd.microsoft.card.adaptive", Fallback: headline,
		Content: card{Type: "AdaptiveCard", Schema: "http://adaptivecards.io/schemas/adaptive-card.json", Version: "1.2", Body: blocks},
	}}})
	return out.Bytes()
}

// quote returns a user's text so that it is only text. No escape works in Slack's markup, Markdown, HTML and a
// card's templates alike. So each character that could begin a link, a mention or a style gives way to its full-width twin.
func quote(s string) string {
	const toFullWidth = '！' - '!'
	// Cutting first keeps the work small, and cutting again bounds what the twins and escapes add.
	runes := []rune(text.Storable(s, maxQuoted))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		switch {
		case strings.ContainsRune("<>&[]{}`*~@\\", r),
			r == '_' && (!inWord(i-1) || !inWord(i+1)),
			r == ':' && i+1 < len(runes) && runes[i+1] != ' ' && !unicode.IsDigit(runes[i+1]):
			runes[i] += toFullWidth
		}
	}
	return text.Storable(text.Printable(string(runes)), maxQuoted)
}
