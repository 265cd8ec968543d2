package cli_test

import (
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestACancelThatCameBeforeItsKeyIsTracedAndErased(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", desk)
	s.ok("ledger", "cancel", "P|1|queue_review", "--note", "Jane Doe phoned", "--by", "ann")
	Equal(t, s.fields("consumer stage key detail", "trace", "P"), []string{"desk cancel P|1|queue_review cancelled by ann: Jane Doe phoned; it came before its key was delivered"})
	Contains(t, s.ok("erase", "--request-id", "P", "--dry-run", "--json"), `"found":true`, `"notices":1`)

	erased := s.run("P\n", "erase", "-")
	Equal(t, erased.code, 0)
	Contains(t, erased.stdout, "1 cancel or signal whose key has no entry")
	Contains(t, erased.stderr, "with no reason")
	Equal(t, strings.Contains(s.ok("trace", "P"), "Jane"), false)
	Equal(t, s.run("P\n", "erase", "-", "--note", "ticket 1").stderr, "")
	for _, array := range []string{`["P", "Q"]`, "[\n  \"P\"\n]", `[1, 2]`} {
		s.run(array, "erase", "-").fails(t, 2, "this is a JSON array of ids; give one id a line")
	}
}
