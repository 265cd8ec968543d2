package cli_test

import (
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAConsumerThatKeepsOnlyUnfinishedPayloadsIsStillVerified(t *testing.T) {
	t.Parallel()
	s := newSite(t, "franz", "keep_payloads: unfinished\n"+replacing)
	s.Do("CREATE TABLE invoices (id serial, request text, cents int CHECK (cents > 0), run int)")
	s.emit(`{"request_id": "A", "revision": 1, "cents": 5}`, `{"request_id": "B", "revision": 1, "cents": 0}`)
	Equal(t, s.Strings("SELECT request_id FROM onceward.entries WHERE payload IS NOT NULL"), []string{"B"})
	s.ok("review", "failed", "1", "--note", "it is free")
	Equal(t, s.Count("onceward.entries WHERE payload IS NOT NULL"), 0)
	Contains(t, s.ok("verify", "--all"), "pruned")
}
