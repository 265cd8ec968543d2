package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

const processConfig = `
consumers:
  - name: billing
    topics: [%s]
    group: %s
    handler:
      type: sql
      statement: ` + invoiceFromPayload + "\n"

var consumeDrain = &side{name: "consume-drain", events: 200_000, cold: true, run: func(t *trial) figures {
	t.describe("Draining a topic", "`onceward consume --drain` with the sql handler and the defaults, from the start of the process to its exit; the handler parses the payload")
	topic := keep(t.group, "full topic", func(s *scope) string {
		w, p := workload{topic: s.newTopic()}, s.newProducer(partitions)
		for records := range slices.Chunk(w.records(0, t.events), 10_000) {
			p.send(records)
		}
		return w.topic
	})
	db := t.newDatabase()
	cmd := t.command(db, topic, "consume", "--drain")
	got := t.rate(func() {
		if said, err := cmd.CombinedOutput(); err != nil {
			t.must(fmt.Errorf("onceward: %w: %s", err, said))
		}
	})
	t.checkInvoices(db, 0, t.events)
	return got
}}

// command returns the real program, set up to invoice a topic's orders as a new group.
func (s *scope) command(db *database, topic string, args ...string) *exec.Cmd {
	config := filepath.Join(s.dir, "onceward.yaml")
	s.must(os.WriteFile(config, fmt.Appendf(nil, processConfig, topic, s.unique("group")), 0o600))
	cmd := exec.CommandContext(s.ctx, keep(s.run, "binary", buildBinary), append(args, "--config", config)...)
	cmd.Env = []string{"ONCEWARD_DATABASE_URL=" + db.url, "ONCEWARD_BROKERS=" + s.kafka().Address}
	return cmd
}

func buildBinary(s *scope) string {
	log.Print("building onceward")
	program := filepath.Join(s.dir, "onceward")
	build := exec.CommandContext(s.ctx, "go", "build", "-C", s.inRepository("."), "-ldflags=-s -w", "-o", program, "./cmd/onceward")
	if said, err := build.CombinedOutput(); err != nil {
		s.must(fmt.Errorf("building onceward: %w: %s", err, said))
	}
	return program
}
