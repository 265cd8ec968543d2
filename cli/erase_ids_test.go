package cli_test

import (
	"context"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/onceward/onceward/cli"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func (s *site) erasedIDs() []string {
	return s.Strings(`SELECT request_id FROM onceward.entries WHERE removed = 'erased' ORDER BY request_id COLLATE "C"`)
}

func TestEraseTakesAFileAndSaysWhichIDsWereNotFoundOrRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	s.send("R1", "R2", "R3", "R4")
	s.Do("SELECT onceward.enqueue(topic => 't', request_id => 'R2', revision => 2, operation => 'op', payload => '{}')")
	const ids = "R1\nR2\nr4\nR1\nR3\n"

	preview := s.run(ids, "erase", "-", "--dry-run", "--json")
	Equal(t, preview.code, 2)
	Contains(t, preview.stdout, `{"request_id":"r4","entries":0,"reviews":0,"events":0,"published":0,"dry_run":true,"found":false,"line":3}`,
		`"found":true,"line":2,"refusal":"`, `{"erased":2,"not_found":["r4"],"refused":["R2"],"left":0,"dry_run":true}`)
	Equal(t, s.erasedIDs(), nil)
	Equal(t, s.Count("onceward.erasures"), 0)

	file := WriteFile(t, ids)
	o := s.run("", "erase", file, "--note", "ticket 7")
	Equal(t, o.code, 2)
	Contains(t, o.stdout, "Line 2: Cannot erase request R2: ", "the outbox still holds", "Line 5: Erased request R3 from 1 entry",
		"Erased 2 requests; 1 not found, 1 refused.\nNot found: r4\n")
	Equal(t, s.erasedIDs(), []string{"R1", "R3"})
	Equal(t, s.Count("onceward.erasures WHERE request_id = 'R1' AND note = 'ticket 7'"), 1)

	Equal(t, s.run("", "erase", file, "--discard-unsent").code, 3)
	Equal(t, s.erasedIDs(), []string{"R1", "R2", "R3"})
	Equal(t, s.run("R1\nR4", "erase", "-").code, 0)
}

// cancelling ends a command as soon as it has printed anything.
type cancelling struct {
	Buffer
	cancel context.CancelFunc
}

func (c *cancelling) Write(p []byte) (int, error) {
	c.cancel()
	return c.Buffer.Write(p)
}

func TestAnInterruptedErasureSaysSoAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	s.send("R1", "R2", "R3")
	file := WriteFile(t, "R1\nR2\nR3\n")
	ctx, cancel := context.WithCancel(t.Context())
	out := &cancelling{cancel: cancel}
	Equal(t, cli.Run(ctx, []string{"erase", file, "--note", "they asked", "--config", s.config}, cli.Options{Stdout: out, Stderr: out}), 1)
	Contains(t, out.String(), "Erased 1 request; 0 not found, 0 refused. Stopped with 2 left")
	Equal(t, s.erasedIDs(), []string{"R1"})
	Contains(t, s.ok("erase", file), "Erased 3 requests; 0 not found")
	Equal(t, s.erasedIDs(), []string{"R1", "R2", "R3"})
}

func TestAFileOfIDsReadsLikeACleanOneOrIsRefusedWhole(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	s.send("007", "-5", "é,2")
	const clean = "007\n-5\n\"é,2\"\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	Must(t, err)
	listed := s.ok("ledger", "list", "--csv")
	for content, flags := range map[string]string{
		clean: "",
		utf16: "",
		"\ufeff007\r\n\r\n-5 \t\r\n007\r\n\"é,2\"\r\n\x1a":    "",
		"=\"007\",\n-5,\n,\n\"\xe9,2\",\n":                    "",
		"\"Request ID\"\n\"007\"\n\"-5\"\n\"é,2\"":            "",
		"To erase\n\nwho;request_id\nAl;007\nBo;-5\nCy;é,2\n": "",
		"Order No\n" + clean:                                  "--column=request_id=order no",
		"007\n-5\né,2\n":                                      "--delimiter=tab",
		listed:                                                "",
		s.ok("ledger", "list", "--json"):                      "",
	} {
		o := s.run(content, strings.FieldsFunc("erase|-|--dry-run|"+flags, func(r rune) bool { return r == '|' })...)
		Contains(t, o.stdout+o.stderr, "request 007 from 1", "request -5 from 1", "request é,2 from 1", "Would erase 3 requests; 0 not found")
	}
	for content, reason := range map[string]string{
		"007\n1.23457E+11\n":                       "line 2: request_id is 1.23457E+11, a number that a spreadsheet has rounded",
		"request_id\n007\n1,23457E+11\n":           "line 3",
		"Order No\n007\n":                          `line 1: "Order No" may be a heading; if it is, give --column "request_id=Order No"`,
		"007\né,2\n":                               "line 2: the row has several cells",
		"007;Al\n-5;Bo\n":                          "line 1: the row has several cells",
		"007\n-5|1|queue_review\n":                 "line 2: the row has several cells",
		"007\n\"-5\n":                              "line 2: a cell begins with a quote",
		"007\ne\u0301-2\n":                         `line 2: "e\u0301-2" has an accent in two parts`,
		"007\n(1 row)\n":                           "looks like a total",
		"007\n" + strings.Repeat("9", 513):         "line 2: request_id",
		"PK\x03\x04007":                            "a workbook",
		" \n\n":                                    "has no ids",
		"request_id\n":                             "has no ids",
		strings.Replace(listed, ",007,", ",7,", 1): "but its parts make",
	} {
		s.run(content, "erase", "-").fails(t, 2, "nothing was erased", reason)
	}
	for args, reason := range map[string]string{
		"":                                "request-id",
		"007":                             "for one id, give --request-id",
		"--request-id 007 8":              "give one file",
		"--request-id 007 --encoding gbk": "are for a file",
		"- --column note=id":              "request_id=HEADING",
		"- --encoding morse":              "the encoding must be",
	} {
		s.run(clean, strings.Fields("erase "+args)...).fails(t, 2, reason)
	}
	Equal(t, s.Count("onceward.erasures"), 0)
}
