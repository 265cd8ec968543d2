//go:build unix && slow

package main_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

// chains enqueues the numbers from first to last, for each of 200 keys.
func (s service) chains(db *DB, first, last int) {
	db.Do(`SELECT onceward.enqueue($1, 'R' || key, n, 'op', n::text)
		FROM (SELECT * FROM generate_series($2::int, $3::int) n, generate_series(1, 200) key ORDER BY n) ordered`, s.topic, first, last)
}

// checkChains requires that each key's numbers first appear in order, from 1 to last.
func (s service) checkChains(t *testing.T, last int) {
	t.Helper()
	reached := map[string]int{}
	for _, record := range s.Read(s.topic) {
		key := string(record.Key)
		n, err := strconv.Atoi(string(record.Value))
		if Must(t, err); n > reached[key]+1 {
			t.Fatalf("key %s went from %d to %d", key, reached[key], n)
		}
		reached[key] = max(reached[key], n)
	}
	Equal(t, slices.Collect(maps.Values(reached)), slices.Repeat([]int{last}, 200))
}

func TestThreeRelaysWithOneKilledAndOneFrozenPastItsLease(t *testing.T) {
	t.Parallel()
	for _, driver := range drivers {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			s := newService(t, driver, "SELECT 1")
			var relays []*process
			for range 3 {
				relays = append(relays, start(t, s.env, "relay"))
			}
			holders := func(n int) func() bool {
				return func() bool {
					return s.Int("SELECT count(DISTINCT relay) FROM onceward.shards") == n && s.Count("onceward.shards WHERE relay IS NULL") == 0
				}
			}
			Eventually(t, "three relays hold shares", holders(3))
			s.chains(s.DB, 1, 150)
			Eventually(t, "they are under way", func() bool { return s.Size(s.topic) > 0 })
			relays[0].signal(syscall.SIGKILL)
			relays[1].signal(syscall.SIGSTOP)
			t.Logf("struck with %d events in the outbox", s.Count("onceward.outbox"))

			Eventually(t, "one relay holds it all", holders(1))
			s.chains(s.DB, 151, 200)
			relays[1].signal(syscall.SIGCONT)
			Eventually(t, "the outbox is empty", func() bool { return s.Count("onceward.outbox") == 0 })
			Eventually(t, "the thawed one has a share again", holders(2))
			s.checkChains(t, 200)
		})
	}
}

func TestTheBinaryExportsTraces(t *testing.T) {
	t.Parallel()
	var exported atomic.Bool
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		exported.CompareAndSwap(false, r.URL.Path == "/v1/traces" && bytes.Contains(body, []byte("R1|1|op")))
	}))
	defer collector.Close()
	s := newService(t, "franz", "SELECT 1")
	s.Do(`SELECT onceward.enqueue($1, 'R1', 1, 'op', '{}')`, s.topic)
	start(t, append(s.env, fmt.Sprint("OTEL_EXPORTER_OTLP_ENDPOINT=", collector.URL)), "run", "--drain").succeeds()
	Equal(t, exported.Load(), true)
}
