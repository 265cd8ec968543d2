//go:build released && unix

package compat_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestTheReleaseWorksBesidePruningAndCannotRunAForgottenKey(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.Do("CREATE TABLE public.wanted (key text); GRANT INSERT ON public.wanted TO PUBLIC")
	d.next.exits(0, "migrate", "--database-url", d.URL)
	_, err := d.Admin.AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "retention.ms", Value: new("86400000")}}, d.topic)
	Must(t, err)
	d.WithClock()
	d.asRole.Reset()
	config, err := os.ReadFile(d.next.config)
	Must(t, err)
	// The owner has the grants that retention needs, and the moved clock.
	retainAfter := func(days time.Duration, retention string) {
		d.Advance(days * 24 * time.Hour)
		d.next.config = WriteFile(t, strings.Replace(string(config), d.asRole.URL, d.URL, 1)+"retention: "+retention)
		d.next.exits(0, "consume", "--drain")
	}
	Must(t, d.enqueue("A"))
	d.old.exits(0, "run", "--drain")
	retainAfter(11, "{payloads: 10d}")
	Equal(t, d.Count("onceward.entries WHERE payload IS NULL"), 2)

	old, logged := d.startRelease()
	Must(t, d.enqueue("A"))
	Eventually(t, "the release skips the pruned key", func() bool { return d.Count("onceward.deliveries WHERE disposition = 'DUPLICATE_SKIPPED'") == 4 })

	retainAfter(20, "{keys: 30d}")
	Equal(t, d.Count("onceward.entries"), 0)
	Must(t, d.enqueue("A"))
	const refusal = " uses features that this program does not know (retention_keys); upgrade Onceward"
	logged.Await(t, "consumer invoices"+refusal)
	logged.Await(t, "consumer charges"+refusal)
	Must(t, old.Stop())
	for _, consumer := range []string{"invoices", "charges"} {
		Contains(t, d.old.exits(1, "replay", "--consumer", consumer), refusal)
		Contains(t, d.old.exits(1, "restored", "--consumer", consumer), refusal)
	}

	d.next.exits(0, "consume", "--drain")
	Equal(t, d.Count("onceward.reviews WHERE reason LIKE '%before the horizon%'"), 4)
	Equal(t, [3]int{d.Count("onceward.entries"), d.Count("public.effects"), len(d.dest.Posts())}, [3]int{0, 1, 1})
}
