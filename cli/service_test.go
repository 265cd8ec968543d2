package cli_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestADrainSaysHowManyEntriesItLeft(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "retry: {waits: [1h]}\n"+invoicing)
	s.ProduceValues(s.topic, 0, requests("R", 3)...)
	Contains(t, s.ok("consume", "--drain"), "Left 3 entries unfinished")
	Equal(t, s.fields("unfinished", "run", "--drain"), []string{"3"})
}

func TestAGapStopsTheProcessUnlessGapsAreIsolated(t *testing.T) {
	t.Parallel()
	s := newInvoicing(t, "franz")
	s.withSecondConsumer()
	s.send("A")
	s.Do("UPDATE onceward.positions SET next_offset = 0 WHERE consumer = 'desk'")
	s.run("", "run").fails(t, 1, "consumer desk stopped")

	s.editConfig("consumers:", "isolate_gaps: true\nconsumers:")
	audited := func() int { return s.Count("onceward.entries WHERE consumer = 'audit'") }
	s.Do(`SELECT onceward.enqueue($1, 'B', 1, 'op', '{}')`, s.topic)
	s.run("", "run", "--drain").fails(t, 1, "consumer desk stopped")
	Equal(t, audited(), 2)
	s.run("", "consume", "--consumer", "desk").fails(t, 1, "consumer desk stopped")

	_, logged := s.background("run", "--listen", "127.0.0.1:0")
	get := monitor(t, logged)
	logged.Await(t, "the rest go on")
	s.Do(`SELECT onceward.enqueue($1, 'C', 1, 'op', '{}')`, s.topic)
	Eventually(t, "the relay and the other consumer go on", func() bool { return audited() == 3 })
	Equal(t, s.Count("invoices"), 1)
	Equal(t, []string{get("/readyz"), get("/healthz")}, []string{"503 consumer desk has stopped\n", "200 ok\n"})
	Contains(t, get("/metrics"), `onceward_consumer_stopped{consumer="desk"} 1`, `onceward_consumer_stopped{consumer="audit"} 0`,
		`onceward_loop_up{consumer="audit",loop="consume"} 1`)
}

func TestTheGraceDecidesWhetherACallOutlastsAStop(t *testing.T) {
	t.Parallel()
	for grace, want := range map[string]string{"1ms": "NEEDS_REVIEW null", "1h": "RECORDED SUCCEEDED"} {
		t.Run(grace, func(t *testing.T) {
			t.Parallel()
			dest, called, release := NewDestination(t), make(chan struct{}), make(chan struct{})
			dest.OnPost(func(p *Post) {
				close(called)
				select {
				case <-release:
				case <-p.Context().Done():
				}
			})
			s := newSite(t, "franz", "handler: {type: webhook, timeout: 2h, url: '"+dest.URL+"'}")
			s.editConfig("consumers:", "grace: "+grace+"\nconsumers:")
			s.ProduceValues(s.topic, 0, requests("R", 1)...)
			running, logged := s.background("consume")
			Receive(t, called)
			running.Cancel()
			logged.Await(t, "stopping")
			if grace == "1h" {
				close(release)
			}
			Must(t, running.Wait())
			Equal(t, s.fields("state outcome", "ledger", "list"), []string{want})
		})
	}
}

// withConsumers adds consumers that read the same topic. Their handlers wait for advisory lock 7.
func (s *site) withConsumers(n int) {
	text := strings.TrimSpace(fileText(s.t, s.config)) + "\n"
	for i := range n {
		text += fmt.Sprintf("  - {name: c%d, group: %s, topics: [%s], operation: op, handler: {type: sql, statement: SELECT pg_advisory_xact_lock_shared(7)}}\n",
			i, Name("group"), s.topic)
	}
	s.config = WriteFile(s.t, text)
}

// urlWith returns the database's URL with more parameters.
func (s *site) urlWith(parameters ...string) string {
	address, err := url.Parse(s.URL)
	Must(s.t, err)
	address.RawQuery = strings.Trim(address.RawQuery+"&"+strings.Join(parameters, "&"), "&")
	return address.String()
}

func TestFiftyConsumersShareAModestPoolAndGiveItBack(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	s.withConsumers(49)
	connections := func() int {
		return s.Count("pg_stat_activity WHERE datname = current_database() AND application_name = 'onceward'")
	}
	gate := s.Tx()
	// The second lock makes the gate look like a transaction of the ledger, to which no handler gives way.
	_, err := gate.Exec(t.Context(), "SELECT pg_advisory_xact_lock(7), pg_advisory_xact_lock_shared(1869505381, 60)")
	Must(t, err)
	s.ProduceValues(s.topic, 0, requests("R", 1)...)
	s.background("run")
	s.AwaitBlocked(20)
	// Handlers that wait have all of the pool's connections, so the spare one is opened to look at them.
	Eventually(t, "the spare connection is open", func() bool { return connections() > 20 })
	Equal(t, s.Count("pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'"), 20)
	most := connections()
	Must(t, gate.Rollback(t.Context()))
	Eventually(t, "each has handled it", func() bool {
		most = max(most, connections())
		return s.Count("onceward.entries WHERE outcome = 'SUCCEEDED'") == 50
	})
	Equal(t, most, 21)
	Eventually(t, "idle connections are closed", func() bool { return connections() < 20 })
}

func TestOneConnectionIsEnough(t *testing.T) {
	t.Parallel()
	dest := NewDestination(t)
	s := newSite(t, "franz", authoritative(dest))
	s.withConsumers(4)
	s.Do(`SELECT onceward.enqueue($1, 'R' || n % 20, 1, 'op', jsonb_build_object('n', n % 30)) FROM generate_series(1, 40) n`, s.topic)
	for _, command := range []string{"run --drain", "replay --consumer c0", "verify --all", "reconcile", "status", "review dismiss --kind conflict", "restored"} {
		s.ok(append(strings.Fields(command), "--database-url", s.urlWith("pool_max_conns=1"))...)
	}
	Equal(t, s.Count("onceward.entries WHERE outcome = 'SUCCEEDED'"), 100)
}
