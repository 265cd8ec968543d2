package cli_test

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

const replacing = `keep_fields: [cents]
retry: {attempts: 1}
handler:
  type: sql
  statement: >
    WITH old AS (DELETE FROM invoices WHERE id::text = @replaces)
    INSERT INTO invoices (request, cents, run) VALUES (@request_id, (@payload::jsonb ->> 'cents')::int, @run) RETURNING id
  lookup: SELECT FROM invoices WHERE request = @request_id`

func newReplacing(t *testing.T, events ...string) *site {
	t.Helper()
	t.Parallel()
	s := newSite(t, "franz", replacing)
	s.Do("CREATE TABLE invoices (id serial, request text, cents int, run int)")
	s.emit(events...)
	return s
}

// emit sends events, and consumes them.
func (s *site) emit(events ...string) {
	s.t.Helper()
	s.pipe(strings.Join(events, "\n"), "emit", "--topic", s.topic)
	s.ok("run", "--drain")
}

func (s *site) invoices() []string {
	return s.Strings("SELECT concat_ws(' ', request, cents, run) FROM invoices ORDER BY 1")
}

// findings is [site.fields] for a command that finds something. It leaves out the lines that sum up.
func (s *site) findings(names string, args ...string) (rows []string) {
	s.t.Helper()
	o := s.run("", append(args, "--json")...)
	if o.code != 3 {
		s.t.Fatalf("%v exited with %d:\n%s%s", args, o.code, o.stdout, o.stderr)
	}
	for line := range strings.Lines(o.stdout) {
		var object map[string]json.RawMessage
		Must(s.t, json.Unmarshal([]byte(line), &object))
		if object["kind"] == nil {
			continue
		}
		var row []string
		for name := range strings.FieldsSeq(names) {
			var value string
			Must(s.t, json.Unmarshal(object[name], &value))
			row = append(row, value)
		}
		rows = append(rows, strings.TrimSpace(strings.Join(row, " ")))
	}
	return rows
}

// follow runs the last command that a mend names, as a person would who has pasted it into a shell.
func (s *site) follow(mend string) string {
	s.t.Helper()
	command, key, hasKey := strings.Cut(mend, " -- ")
	args := strings.Fields(strings.NewReplacer("'…'", "mended", "'", "").Replace(command[strings.LastIndex(command, "onceward ")+len("onceward "):]))
	args = append(args, "--config", s.config)
	if hasKey {
		args = append(args, "--", strings.Trim(key, "'"))
	}
	o := runWith(s.t, s.register, "", args)
	if o.code != 0 {
		s.t.Fatalf("%v exited with %d:\n%s", args, o.code, o.stderr)
	}
	return o.stdout
}

func TestAConflictIsAcceptedFromTheCommandLine(t *testing.T) {
	s := newReplacing(t, `{"request_id": "A", "revision": 1, "cents": 5}`, `{"request_id": "A", "revision": 1, "cents": 6}`)
	Contains(t, s.ok("review", "show", "1"), "onceward review accept 1 --note")
	s.run("", "review", "accept", "1").fails(t, 2, "--note")
	s.run("", "review", "succeeded", "1", "--destination", "REFERENCE").fails(t, 2, "in the place of REFERENCE")
	Equal(t, s.fields("key run dry_run", "review", "accept", "1", "--dry-run"), []string{"A|1|queue_review 2 true"})
	Equal(t, s.fields("run decided_by", "review", "accept", "1", "--note", "sales says so", "--by", "ops"), []string{"2 ops"})
	s.run("", "review", "accept", "1", "--note", "again").fails(t, 1, "already closed")
	s.ok("consume", "--drain")
	Equal(t, s.invoices(), []string{"A 6 2"})
	Contains(t, s.ok("ledger", "show", "A|1|queue_review"), "Other runs", `"cents": 5`, "run 2 was ordered by ops: sales says so", `{"cents": 6}`)
	Equal(t, s.fields("run fields", "ledger", "list"), []string{`2 {"cents":6}`})
	Contains(t, s.ok("replay"), "2 DUPLICATE_SKIPPED")
	s.ok("verify", "--strict")
}

func TestAPayloadIsCorrectedFromAFileAsAnEditorSavesIt(t *testing.T) {
	s := newReplacing(t, `{"request_id": "A", "revision": 1, "cents": "five"}`)
	const corrected = `{"request_id": "A", "revision": 1, "cents": 5}`
	retry := func(file string) outcome {
		return s.run("", "review", "retry", "1", "--payload", file, "--note", "a typo")
	}
	retry(WriteFile(t, "\xff\xfe{\x00}\x00")).fails(t, 2, "save it as UTF-8")
	retry(WriteFile(t, "{\"note\": \"caf\xe9\"}")).fails(t, 2, "save it as UTF-8")
	retry(WriteFile(t, "{\"cents\": 5,\n}")).fails(t, 2, "this is not: line 2")
	retry(WriteFile(t, "")).fails(t, 2, "not 0")
	retry(WriteFile(t, strings.Replace(corrected, `"A"`, `"B"`, 1))).fails(t, 2, "cannot be that of A|1|queue_review")
	retry(t.TempDir()).fails(t, 2, "directory")
	s.run("", "review", "retry", "--consumer", "desk", "--payload", "-").fails(t, 2, "one review")
	s.run("", "review", "retry", "1", "--resend").fails(t, 2, "go with --payload")
	Equal(t, retry(WriteFile(t, "\ufeff"+corrected+"\r\n")).code, 0)
	s.ok("consume", "--drain")
	Equal(t, s.invoices(), []string{"A 5 2"})
	Equal(t, s.fields("resolution note", "review", "list", "--all"), []string{"amended a typo"})
}

func TestEachFindingOfVerifyNamesAMendThatWorks(t *testing.T) {
	s := newReplacing(t, `{"request_id": "it's", "revision": 1, "cents": 5}`, `{"request_id": "B", "revision": 1, "cents": 5}`, `{"request_id": "B", "revision": 1, "cents": 6}`)
	s.Do("DELETE FROM invoices WHERE request <> 'B'")
	s.ProduceValues(s.topic, 0, `{"request_id": "C", "revision": 1, "cents": 7}`)
	found := s.findings("kind mend", "verify", "--strict", "--wait", "0s")
	Equal(t, found, []string{
		"never_consumed start the consumer, or run: onceward replay --consumer desk",
		`missing onceward ledger redo --note '…' --with-later --consumer desk -- 'it'\''s|1|queue_review'`,
		"undecided to run it again with the received payload: onceward review accept 1 --note '…' --with-later; to keep what was done: onceward review dismiss 1 --note '…'",
	})
	for _, finding := range found {
		s.follow(strings.ReplaceAll(finding, `'\''`, "'"))
	}
	s.ok("consume", "--drain")
	s.ok("verify", "--strict")
}

func TestRedoSaysWhatItRefusedAndWhy(t *testing.T) {
	s := newReplacing(t, `{"request_id": "A", "revision": 1, "cents": 5}`, `{"request_id": "B", "revision": 1, "cents": 5}`)
	s.ok("erase", "--request-id", "B")
	for _, wrong := range [][]string{{}, {"A|1"}, {"--all", "A|1|queue_review"}, {"--since", "1h", "--reset", "SELECT"}, {"--since", "1h", "--operation", ""}, {"B|1|queue_review"}} {
		s.run("", append([]string{"ledger", "redo", "--note", "why"}, wrong...)...).fails(t, 2)
	}
	some := s.run("", "ledger", "redo", "--since", "1h", "--note", "why", "--quiet")
	Equal(t, some.code, 3)
	Contains(t, some.stdout, "B|1|queue_review", "erased")
	Contains(t, some.stderr, "1 entry will run again", "1 entry was refused")
}

func TestAProjectionIsRebuiltAndStatusSaysSoMeanwhile(t *testing.T) {
	s := newReplacing(t, `{"request_id": "A", "revision": 1, "cents": 5}`, `{"request_id": "B", "revision": 1, "cents": 6}`)
	rebuild := []string{"ledger", "redo", "--all", "--reset", "DELETE FROM invoices", "--note", "a new column"}
	Equal(t, s.fields("entries dry_run", append(rebuild, "--dry-run")...), []string{"2 true"})

	blocker := s.Tx()
	_, err := blocker.Exec(t.Context(), s.Everywhere("SELECT FROM onceward.heads FOR UPDATE"))
	Must(t, err)
	rebuilding, _ := s.background(rebuild...)
	s.AwaitBlocked(1)
	rebuilding.Cancel()
	Fails(t, rebuilding.Wait(), "interrupted")
	Must(t, blocker.Rollback(t.Context()))
	Equal(t, s.invoices(), nil)

	status := s.run("", "status", "--check")
	Equal(t, status.code, 3)
	Contains(t, status.stdout, "desk is being rebuilt")
	Equal(t, s.run("", "verify").code, 3)
	s.run("", "resume", "--consumer", "desk").fails(t, 2, "rebuild has not ended")
	Contains(t, s.follow(status.stdout), "Ran 2 entries again, going on from an earlier start")
	Equal(t, s.invoices(), []string{"A 5 2", "B 6 2"})
	s.ok("status", "--check")
}

func TestAConsumerIsRemovedFromTheCommandLine(t *testing.T) {
	s := newReplacing(t, `{"request_id": "A", "revision": 1, "cents": 5}`)
	remove := []string{"consumer", "remove", "desk", "--note", "retired"}
	s.run("", remove...).fails(t, 2, "still has consumer desk")
	withDesk := s.config
	s.config = WriteFile(t, "database_url: "+s.URL)
	s.run("", "consumer", "remove", "dusk", "--note", "retired").fails(t, 2, "no consumer named")
	Equal(t, s.fields("entries dry_run", append(remove, "--dry-run")...), []string{"1 true"})
	s.run("", remove...).fails(t, 2, "pause it first")
	s.ok("pause", "--consumer", "desk")
	Contains(t, s.ok(remove...), "Removed consumer desk, with 1 entry")
	Equal(t, s.fields("consumers", "status", "--check"), []string{"[]"})

	s.config = withDesk
	Contains(t, s.run("", "status", "--check").stderr, "desk was removed")
	Contains(t, s.run("", "replay").stderr, "it was removed")
	Equal(t, s.invoices(), []string{"A 5 1"})
}
