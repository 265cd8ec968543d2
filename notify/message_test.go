package notify

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestUsersTextStaysText(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		"order_lines-v2.1 at 10:30: naïve": "order_lines-v2.1 at 10:30: naïve",
		"<!channel> <@U1> @here":           "＜!channel＞ ＜＠U1＞ ＠here",
		"<https://a.example|x> &amp;":      "＜https：//a.example|x＞ ＆amp;",
		"[x](mailto:a) <at>Ann</at>":       "［x］(mailto：a) ＜at＞Ann＜/at＞",
		"`a` *b* _c_ ~d~ \\":               "｀a｀ ＊b＊ ＿c＿ ～d～ ＼",
		"{{DATE(x)}} ${x} @{y}":            "｛｛DATE(x)｝｝ $｛x｝ ＠｛y｝",
		"a\u202eb\u2066\n# c":              `a\u202eb\u2066\n# c`,
	} {
		Equal(t, quote(given), want)
	}
}

func TestOneBodyServesSlackAndTeams(t *testing.T) {
	t.Parallel()
	n, err := New(Config{Webhook: "https://chat.example/x", ConsoleURL: "https://ops.example/onceward", Name: "Shop & Co"})
	Must(t, err)
	var got, want any
	Must(t, json.Unmarshal(n.body("news", []item{{"It waits.", "review?id=1", "review show 1"}}), &got))
	Must(t, json.Unmarshal([]byte(`{
		"text": "Shop ＆ Co: news\n\nIt waits. https://ops.example/onceward/review?id=1", "mrkdwn": false, "unfurl_links": false,
		"type": "message", "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive", "fallback": "Shop ＆ Co: news", "content": {
			"type": "AdaptiveCard", "$schema": "http://adaptivecards.io/schemas/adaptive-card.json", "version": "1.2", "body": [
				{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "Shop ＆ Co: news", "weight": "Bolder"}]},
				{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "It waits. "},
					{"type": "TextRun", "text": "https://ops.example/onceward/review?id=1", "color": "Accent",
						"selectAction": {"type": "Action.OpenUrl", "url": "https://ops.example/onceward/review?id=1"}}]}]}}]}`), &want))
	Equal(t, got, want)

	for _, filler := range []string{"", `"`, "\u202e", "<"} {
		long := quote(strings.Repeat(filler, 9000))
		n.name, n.console = long, "https://"+strings.Repeat("a", maxConsoleURL)
		body := n.body("news", slices.Repeat([]item{{sentence: long + long + long}}, 40000))
		var m message
		Must(t, json.Unmarshal(body, &m))
		Equal(t, []bool{len(m.Text) <= 4000, len(body) <= 20000}, []bool{true, true})
		Contains(t, m.Text, fmt.Sprintf("And %d more causes.", 40000+2-len(m.Attachments[0].Content.Body)))
	}
}

func TestOnlyAnAcceptedMessageCountsAndNoErrorHasTheURL(t *testing.T) {
	t.Parallel()
	c, elsewhere := newChannel(t), newChannel(t)
	says := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", elsewhere.url)
			w.WriteHeader(status)
			_, _ = io.WriteString(w, strings.ReplaceAll(body, "URL", r.RequestURI))
		}
	}
	file := WriteFile(t, "http://"+DeadAddress(t)+secretPath+"\n")
	n, err := New(Config{WebhookFile: file})
	Must(t, err)
	fails := func(want string) {
		t.Helper()
		err := n.Test(t.Context())
		Fails(t, err, want)
		shown := fmt.Sprintf("%v %+v", err, n)
		Equal(t, strings.Contains(shown, "hunter") || strings.Contains(shown, "127.0.0.1"), false)
	}
	fails("connection")
	Must(t, os.WriteFile(file, []byte(c.url), 0o600))
	for want, answer := range map[string]http.HandlerFunc{
		"redirect is not followed": says(307, ""),
		"400 Bad Request":          says(400, "URL"),
		"HTTP error 429":           says(200, "Microsoft Teams endpoint returned HTTP error 429 for URL"),
		"web page":                 says(200, "<html>URL"),
		"was not HTTP": func(w http.ResponseWriter, r *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			_, _ = io.WriteString(conn, r.RequestURI+"\r\n\r\n")
			_ = conn.Close()
		},
	} {
		c.answers(answer)
		fails(want)
	}
	Equal(t, elsewhere.read(), nil)
	for _, accepted := range []http.HandlerFunc{says(200, "ok"), says(200, "1"), says(202, "")} {
		c.answers(accepted)
		Must(t, n.Test(t.Context()))
	}
}

func TestABadSettingIsNamedAndNotQuoted(t *testing.T) {
	t.Parallel()
	const good = "https://chat.example/hunter2"
	for _, c := range []struct {
		cfg  Config
		want string
	}{
		{Config{}, "either webhook or webhook_file"},
		{Config{Webhook: good, WebhookFile: "f"}, "either webhook or webhook_file"},
		{Config{Webhook: "chat.example/hunter2"}, "https://"},
		{Config{Webhook: good + "%zz"}, "https://"},
		{Config{WebhookFile: WriteFile(t, "\n")}, "is empty"},
		{Config{Webhook: good, Every: -1}, "negative"},
		{Config{Webhook: good, ConsoleURL: "ops.example"}, "console_url"},
		{Config{Webhook: good, ConsoleURL: "https://ann:hunter2@ops.example"}, "console_url"},
		{Config{Webhook: good, ConsoleURL: "https://ops.example?token=hunter2"}, "console_url"},
	} {
		_, err := New(c.cfg)
		Fails(t, err, c.want)
		Equal(t, strings.Contains(err.Error(), "hunter2"), false)
	}
}
