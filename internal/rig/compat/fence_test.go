//go:build released && unix

package compat_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

// startRelease runs the release until it is stopped, and returns its log.
func (d *deployment) startRelease() (*Running, *Buffer) {
	var logged Buffer
	return Go(d.t, func(ctx context.Context) error {
		cmd := d.old.command(ctx, []string{"run"})
		cmd.Stderr = &logged
		if err := cmd.Run(); ctx.Err() == nil {
			return fmt.Errorf("the release ended by itself (%w)", err)
		}
		return nil
	}), &logged
}

// The role has only the grants that the release documented, from before the migration.
func TestTheRunningReleaseIsFencedOffFromAConsumerThatUsesANewFeature(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.Do("CREATE TABLE public.wanted (key text); CREATE TABLE public.results (key text, outcome text); GRANT INSERT ON public.wanted, public.results TO PUBLIC")
	old, logged := d.startRelease()
	count := func(consumer, condition string) int {
		return d.Count("onceward.entries WHERE consumer = $1 AND "+condition, consumer)
	}
	d.next.exits(0, "migrate", "--database-url", d.URL)
	Must(t, cmp.Or(d.enqueue("before"), d.enqueue("R-bad")))
	Eventually(t, "the release works on the new schema", func() bool {
		return count("charges", "state IN ('RECORDED', 'NEEDS_REVIEW')")+count("invoices", "state = 'RECORDED'") == 4 &&
			d.Int("SELECT sum(next_offset) FROM onceward.positions") == 2*4
	})

	// Both an entry that is due and a record that is unread would now be run wrongly.
	d.next.exits(0, "ledger", "cancel", "--consumer", "charges", "cancelled|1|op")
	d.next.exits(0, "review", "retry", "1")
	Must(t, cmp.Or(d.enqueue("cancelled"), d.enqueue("after")))
	const refusal = "consumer charges uses features that this program does not know (cancel); upgrade Onceward"
	Eventually(t, "both of its loops are refused, and its other consumer goes on", func() bool {
		return logged.Count(refusal) >= 2 && count("invoices", "state = 'RECORDED'") == 4
	})
	Must(t, old.Stop())
	Equal(t, [2]int{count("charges", "true"), len(d.dest.Posts())}, [2]int{2, 2})

	config, err := os.ReadFile(d.next.config)
	Must(t, err)
	d.next.config = WriteFile(t, strings.Replace(string(config), "type: webhook,", "type: webhook, finish: {statement: 'INSERT INTO results VALUES (@key, @outcome)'},", 1))
	Must(t, d.enqueue("second-bad"))
	d.next.exits(0, "run", "--drain")
	Equal(t, d.Strings(`SELECT key || ' ' || outcome FROM public.results ORDER BY key COLLATE "C"`), []string{"R-bad|1|op SUCCEEDED", "after|1|op SUCCEEDED", "cancelled|1|op CANCELLED"})

	asOwner := "--database-url=" + d.URL
	before := d.Strings("SELECT e::text FROM onceward.entries e UNION ALL SELECT r::text FROM onceward.reviews r ORDER BY 1")
	for _, args := range [][]string{
		{"review", "succeeded", "2", "--destination", "by hand"}, {"review", "failed", "2"}, {"review", "retry", "2"}, {"restored", "--consumer", "charges"},
		{"pause", "--consumer", "charges"}, {"erase", "--request-id", "after", asOwner}, {"prune", "--consumer", "charges", "--older-than", "0s", asOwner},
	} {
		Contains(t, d.old.exits(1, args...), "(cancel, finish); upgrade Onceward")
	}
	Equal(t, d.Strings("SELECT e::text FROM onceward.entries e UNION ALL SELECT r::text FROM onceward.reviews r ORDER BY 1"), before)
	Contains(t, d.old.exits(0, "ledger", "list", "--consumer", "charges"), "CANCELLED")
	d.old.exits(0, "restored", "--consumer", "invoices")
	d.next.exits(0, "restored", "--consumer", "charges")
}

// The release still has the old settings, under which it would read the same record as other work.
func TestTheReleaseIsFencedOffFromAConsumerThatReadsInANewWay(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.Do("CREATE TABLE public.wanted (key text); GRANT INSERT ON public.wanted TO PUBLIC")
	d.next.exits(0, "migrate", "--database-url", d.URL)
	config, err := os.ReadFile(d.next.config)
	Must(t, err)
	d.next.config = WriteFile(t, strings.Replace(string(config), "- name: invoices", "- name: invoices\n    identity: {revision: offset}\n    tombstones: apply", 1))
	Must(t, d.enqueue("first"))
	d.next.exits(0, "run", "--drain")
	// The event is sent twice, and each offset is work of its own.
	Equal(t, d.Strings("SELECT key FROM public.effects ORDER BY 1"), []string{"first|0|sync", "first|1|sync"})
	Contains(t, d.old.exits(1, "replay", "--consumer", "invoices"), "(identity, tombstones); upgrade Onceward")
	Equal(t, d.Count("public.effects"), 2)
	d.old.exits(0, "replay", "--consumer", "charges")
}
