package notify

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/onceward/onceward"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestMain(m *testing.M) { Main(m) }

const secretPath = "/services/T0/hunter2?sig=hunter3"

// channel is a webhook. It keeps the messages that it accepts.
type channel struct {
	url string

	mu       sync.Mutex
	answer   http.HandlerFunc
	accepted []string
}

func newChannel(t *testing.T) *channel {
	c := &channel{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		c.mu.Lock()
		answer := c.answer
		if answer == nil {
			var m struct{ Text string }
			_ = json.Unmarshal(body, &m)
			c.accepted = append(c.accepted, m.Text)
		}
		c.mu.Unlock()
		if answer != nil {
			answer(w, r)
		}
	}))
	t.Cleanup(server.Close)
	c.url = server.URL + secretPath
	return c
}

func (c *channel) answers(answer http.HandlerFunc) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answer = answer
}

// read returns what has come since it was last called.
func (c *channel) read() (messages []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	messages, c.accepted = c.accepted, nil
	return messages
}

type rig struct {
	*DB
	*channel
	t        *testing.T
	notifier *Notifier
	log      Buffer
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	return rigOn(t, ClockedDatabase(t))
}

func rigOn(t *testing.T, db *DB) *rig {
	r := &rig{DB: db, channel: newChannel(t), t: t}
	var err error
	r.notifier, err = New(Config{Webhook: r.url})
	Must(t, err)
	return r
}

// process returns a replica that has just started.
func (r *rig) process(consumers ...string) *watcher {
	return r.notifier.newWatcher(onceward.Watched{Pool: r.Pool, Logger: slog.New(slog.NewTextHandler(&r.log, nil)), Consumers: consumers})
}

// look lets a new process look now, and returns what it told.
func (r *rig) look() string {
	r.t.Helper()
	Must(r.t, r.process().look(r.t.Context(), true))
	messages := r.read()
	Equal(r.t, len(messages) <= 1, true)
	return strings.Join(messages, "")
}

// later is look, once the least gap has passed.
func (r *rig) later() string {
	r.t.Helper()
	r.Advance(defaultEvery + time.Second)
	return r.look()
}

const insertReview = `
	INSERT INTO onceward.reviews (consumer, kind, reason, event_id, consumer_version, topic)
	SELECT 'billing', 'invalid', replace($1, '#', n::text), '', 'v1', '' FROM generate_series(1, $2::integer) n`

func (r *rig) open(reason string) { r.Do(insertReview, reason, 1) }

func (r *rig) settle(where string) {
	r.Do("UPDATE onceward.reviews SET closed_at = now(), resolution = 'dismissed' WHERE closed_at IS NULL AND " + where)
}
