package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const elapsed = "ms in all"

var (
	comparing = &side{name: "compare", events: statementRows, cold: true, run: compareStatement}
	joining   = &side{name: "copy-and-join", events: statementRows, cold: true, run: copyAndJoin}
)

const statementRows = 1_000_000

// closedMonth is a ledger, and a statement that differs from it in three rows.
type closedMonth struct {
	db   *database
	file string
}

func closeMonth(s *scope) closedMonth {
	s.describe("Compare", "a ledger loaded by SQL, with each amount in a payload of about 300 bytes, and a CSV file of five columns in another order; "+
		"`onceward compare` as a process, beside COPY into a temporary table, ANALYZE and a FULL JOIN with the payloads; one row is missing, one extra and one wrong")
	m, n := closedMonth{s.newDatabase(), filepath.Join(s.dir, "statement.csv")}, s.scaled(statementRows)
	s.exec(m.db, `
		INSERT INTO onceward.entries (consumer, request_id, revision, operation, state, outcome, payload,
			delivery_id, turn, attempts, destination, reason, event_id, fingerprint, digest, topic)
		SELECT 'charges', id, 1, 'charge', 'RECORDED', 'SUCCEEDED', convert_to(json_build_object('request_id', id, 'revision', 1, 'cents', 100 + n % 99991,
			'currency', 'usd', 'customer', json_build_object('id', n, 'name', md5(id)), 'note', repeat(md5(id), 3))::text, 'UTF8'),
			n, n, 1, 'ch_' || n, '', id, sha256(id::bytea), sha256(id::bytea), 'orders'
		FROM generate_series(1, $1::int) n, LATERAL (SELECT md5(n::text)::uuid::text AS id) ids`, n)
	s.exec(m.db, "VACUUM ANALYZE onceward.entries")
	s.exec(m.db, "CHECKPOINT")
	file, err := os.Create(m.file)
	s.must(err)
	conn, err := m.db.Acquire(s.ctx)
	s.must(err)
	defer conn.Release()
	out := bufio.NewWriter(file)
	_, err = conn.Conn().PgConn().CopyTo(s.ctx, out, fmt.Sprintf(`COPY (
		SELECT 'Charge' AS type, md5(n::text)::uuid AS reference, round((100 + n %% 99991 + (n = 2)::int) / 100.0, 2) AS gross, 'USD' AS currency, 'ch_' || n AS id
		FROM generate_series(2, %d) n ORDER BY md5(n || 'shuffled')) TO STDOUT (FORMAT csv, HEADER)`, n+1))
	s.must(errors.Join(err, out.Flush(), file.Close()))
	return m
}

func compareStatement(t *trial) figures {
	m, program := keep(t.group, "month", closeMonth), keep(t.run, "binary", buildBinary)
	cmd := exec.CommandContext(t.ctx, program, "compare", "--consumer", "charges", m.file, "--json", "--where", "type=Charge",
		"--match", "request_id=reference", "--amount", "field:cents/100=gross", "--currency", "field:currency=currency")
	var printed bytes.Buffer
	cmd.Stdout, cmd.Env = &printed, []string{"ONCEWARD_DATABASE_URL=" + m.db.url, "TMPDIR=" + t.dir}
	began := time.Now()
	peak, err := runAndWatch(cmd)
	took := time.Since(began)
	const findings = 3 // the exit code
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != findings {
		t.must(errors.Join(errors.New("compare did not exit with its findings"), err))
	}
	want := fmt.Sprintf(`{"differs":1,"doubled":0,"not_checked":0,"only_in_ledger":1,"only_in_statement":1,"unrecorded":0},"matched":%d,`, t.events-2)
	if !bytes.Contains(printed.Bytes(), []byte(want)) {
		t.must(fmt.Errorf("compare did not find just what was planted: %.2000s", &printed))
	}
	return figures{elapsed: took.Seconds() * 1000, peakMB: float64(peak) / 1e6}
}

func copyAndJoin(t *trial) figures {
	m := keep(t.group, "month", closeMonth)
	file, err := os.Open(m.file)
	t.must(err)
	defer func() { _ = file.Close() }()
	tx, err := m.db.Begin(t.ctx)
	t.must(err)
	defer func() { _ = tx.Rollback(t.ctx) }()

	began := time.Now()
	_, err = tx.Exec(t.ctx, "CREATE TEMPORARY TABLE statement (type text, reference text, gross numeric, currency text, id text)")
	t.must(err)
	_, err = tx.Conn().PgConn().CopyFrom(t.ctx, file, "COPY statement FROM STDIN (FORMAT csv, HEADER)")
	t.must(err)
	_, err = tx.Exec(t.ctx, "ANALYZE statement")
	t.must(err)
	var found int
	t.must(tx.QueryRow(t.ctx, `
		SELECT count(*) FROM (
			SELECT request_id, cents, currency FROM onceward.entries, json_to_record(convert_from(payload, 'UTF8')::json) AS p (cents numeric, currency text)
			WHERE consumer = 'charges' AND outcome = 'SUCCEEDED'
		) ours FULL JOIN (SELECT * FROM statement WHERE type = 'Charge') theirs ON request_id = reference COLLATE "C"
		WHERE cents IS DISTINCT FROM gross * 100 OR upper(ours.currency) IS DISTINCT FROM theirs.currency`).Scan(&found))
	took := time.Since(began)
	if found != 3 {
		t.must(fmt.Errorf("the join found %d differences, and 3 were planted", found))
	}
	return figures{elapsed: took.Seconds() * 1000}
}
