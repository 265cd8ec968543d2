package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

// Each client numbers its own messages. It is spared Kafka, and the payload.
const pgbenchScript = `
\set number :client_id * :each + :done
\set done :done + 1
BEGIN;
INSERT INTO processed VALUES ('billing', md5(CAST(:number AS text))::uuid) ON CONFLICT DO NOTHING;
INSERT INTO invoices VALUES (:number, '00000000-0000-4000-8000-000000000000', 4200);
COMMIT;
`

var pgbenchRate = regexp.MustCompile(`tps = ([\d.]+) \(without initial connection time\)`)

// pgbenchTuning is pgbench's settings.
type pgbenchTuning struct {
	clients, threads int
	protocol         string
}

var (
	bestPgbench = pgbenchTuning{16, 1, "prepared"}
	pgbench     = &side{name: "pgbench", events: 4000, slow: true, run: bestPgbench.transact}
)

func (p pgbenchTuning) String() string {
	return fmt.Sprintf("--client %d --jobs %d --protocol %s", p.clients, p.threads, p.protocol)
}

func (p pgbenchTuning) transact(t *trial) figures {
	t.describe("pgbench", "for each message BEGIN, INSERT of its id ON CONFLICT DO NOTHING, the business INSERT, COMMIT; "+
		"it reads no topic and parses no payload; the rate is its own, which leaves out connecting")
	t.describeTuning("pgbench", p)
	db, script := t.newDatabase(), filepath.Join(t.dir, "message.sql")
	t.exec(db, createProcessed)
	t.must(os.WriteFile(script, []byte(pgbenchScript), 0o600))
	each := (t.events + p.clients - 1) / p.clients
	t.events = each * p.clients

	at := db.Config().ConnConfig
	cmd := exec.CommandContext(t.ctx, "pgbench", "--no-vacuum", "--file", script, "--protocol", p.protocol, "--client", strconv.Itoa(p.clients),
		"--jobs", strconv.Itoa(p.threads), "--transactions", strconv.Itoa(each), "--define", "each="+strconv.Itoa(each), "--define", "done=0")
	cmd.Env = []string{"PGHOST=" + at.Host, fmt.Sprint("PGPORT=", at.Port), "PGDATABASE=" + at.Database, "PGUSER=" + at.User, "PGPASSWORD=" + at.Password, "PGSSLMODE=disable"}
	said, err := cmd.CombinedOutput()
	if err != nil {
		t.must(fmt.Errorf("running pgbench, which comes with PostgreSQL: %w: %s", err, said))
	}
	match := pgbenchRate.FindSubmatch(said)
	if match == nil {
		t.must(fmt.Errorf("pgbench printed no rate: %s", said))
	}
	rate, err := strconv.ParseFloat(string(match[1]), 64)
	t.must(err)
	t.expect(db, "SELECT count(*) FROM processed", t.events)
	t.checkInvoices(db, 0, t.events)
	return figures{perSecond: rate}
}
