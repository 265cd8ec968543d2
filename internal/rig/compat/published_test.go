//go:build released && unix

package compat_test

import (
	"cmp"
	"os"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestTheReleaseMarksThePublishedLogIncompleteAndErasesFromIt(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.Do("CREATE TABLE public.wanted (key text); GRANT INSERT ON public.wanted TO PUBLIC")
	asOwner := "--database-url=" + d.URL
	d.next.exits(0, "migrate", asOwner)
	config, err := os.ReadFile(d.next.config)
	Must(t, err)
	d.next.config = WriteFile(t, "relay: {keep_published: 1d}\n"+string(config))
	Must(t, cmp.Or(d.enqueue("kept"), d.enqueue("private")))
	d.next.exits(0, "run", "--drain", asOwner)
	Contains(t, d.next.exits(0, "verify", "--consumer", "invoices", "--from-outbox", "--strict"), "published events")

	// The release relays with the grants that it always had.
	Must(t, d.enqueue("unlogged"))
	d.next.exits(0, "outbox", "republish", "--topic", d.topic, "--request-id", "kept", asOwner)
	d.old.exits(0, "run", "--drain")
	Equal(t, d.Count("onceward.outbox"), 0)
	Contains(t, d.next.exits(3, "verify", "--consumer", "invoices", "--from-outbox", "--strict"), "a relay without keep_published was running")

	d.old.exits(0, "erase", "--request-id", "private", asOwner)
	Equal(t, d.Strings("SELECT DISTINCT request_id FROM onceward.published WHERE payload IS NOT NULL"), []string{"kept"})
}
