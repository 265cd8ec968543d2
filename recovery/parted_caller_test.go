//go:build slow

package recovery_test

import (
	"testing"

	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/recovery"
)

// A caller raises a watermark of its own. Submit has no patrol to find that one lost.
func TestNothingCommitsInAShardThatLostOnlyACallersCommit(t *testing.T) {
	for name, keepFromRunning := range map[string]func(*nodes) error{
		"an import": func(n *nodes) error {
			_, err := n.app().Operator("ops").Import(n.t.Context(), "c", func(yield func(recovery.Handled, error) bool) {
				yield(recovery.Handled{Key: key(n.b + "1")}, nil)
			})
			return err
		},
		"a cancel": func(n *nodes) error {
			_, err := n.cancel(n.b)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			n := newNodes(t)
			n.drain(n.a)
			lose := n.Backup(shardOne)
			Must(t, keepFromRunning(n))
			lose()
			_, err := n.app().Submit(t.Context(), "c", key(n.b+"1"), []byte(`{}`))
			n.isGap(err, 1)
			n.has("handled", n.a)
		})
	}
}

func TestAnOpenTransactionOfACallerHoldsUpNoOtherRequest(t *testing.T) {
	n := newNodes(t)
	n.drain(n.a)
	n.Do(`SELECT onceward_s1.raise_watermark('c', 1, 7)`)
	_, err := n.Tx().Exec(t.Context(), `SELECT onceward_s1.raise_watermark('c', 1, 7)`)
	Must(t, err)
	n.drain(n.c)
	n.has("handled", n.a, n.c)
}

func TestAShardThatLosesTheRecordOfASkipIsSeenTo(t *testing.T) {
	n := newNodes(t)
	n.drain(n.a)
	losses := []func(){n.Backup(mainSchema), n.Backup(shardOne), n.Backup("onceward_s0"), n.Backup("onceward_s2"), n.Backup("onceward_s3")}
	n.drain(n.b)
	for _, lose := range losses {
		lose()
	}
	loseSkip := n.Backup("onceward_s0")
	Equal(t, len(n.repair(inbox.Restore{Skip: true}).Parted), 0)
	Equal(t, n.Count("onceward.reviews WHERE kind = 'gap'"), 1)
	loseSkip()
	n.refuses(0)
}
