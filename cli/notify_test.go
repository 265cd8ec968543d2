package cli_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/console"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAPersonIsToldWhatWaits(t *testing.T) {
	t.Parallel()
	messages := make(chan string, 100)
	chat := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var message struct{ Text string }
		_ = json.NewDecoder(r.Body).Decode(&message)
		messages <- message.Text
	}))
	defer chat.Close()
	s := newSite(t, "franz", "handler: {type: sql, statement: 'SELECT (@request_id::text)::integer'}")
	s.run("", "notify", "test").fails(t, 2, "has no notify")
	s.send("1")
	Equal(t, s.Count("onceward.notifier"), 0)

	plain := fileText(t, s.config) + "\n"
	s.config = WriteFile(t, plain+"notify: {webhook_file: /nowhere}")
	s.run("", "status").fails(t, 2, "line ", "/nowhere")
	s.config = WriteFile(t, plain+"notify: {webhook: '"+chat.URL+"', every: 1ms, console_url: 'http://localhost', name: Shop}")
	s.ok("notify", "test")
	Contains(t, Receive(t, messages), "Shop: this is a test")

	restore := s.backUp()
	s.ProduceValues(s.topic, 0, "hunter2", "hunter2, again")
	s.ok("pause", "--consumer", "other")
	s.ok("run", "--drain")
	told := Receive(t, messages)
	Contains(t, told, "Consumer desk has 2 reviews of kind invalid", "Consumer other was paused")
	Equal(t, strings.Contains(told, "hunter2"), false)

	running, _ := s.background("run")
	s.ProduceValues(s.topic, 0, `{"request_id": "1", "revision": 1, "name": "hunter2"}`)
	conflict := Receive(t, messages)
	Contains(t, conflict, "1 thing", "1 review of kind conflict")
	Must(t, running.Stop())

	pages, err := console.New(onceward.New(s.Pool, nil, onceward.Config{}), console.Config{})
	Must(t, err)
	links := regexp.MustCompile(`http://\S+`).FindAllString(told+" "+conflict, -1)
	Equal(t, len(links), 3)
	for _, link := range links {
		page, request := httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodGet, link, nil)
		request.RemoteAddr = "127.0.0.1:1"
		pages.ServeHTTP(page, request)
		Equal(t, link+" "+http.StatusText(page.Code), link+" OK")
	}

	// The gap ends the process, which must tell before it exits.
	restore()
	s.run("", "run").fails(t, 1, "onceward restored")
	Contains(t, Receive(t, messages), "Consumer desk has stopped")
	s.run("", "run", "--drain").fails(t, 1, "onceward restored")
	Equal(t, len(messages), 0)
	s.ok("restored", "--note", "a backup")
	Equal(t, s.Count("onceward.notifications WHERE kind = 'stopped'"), 0)
}
