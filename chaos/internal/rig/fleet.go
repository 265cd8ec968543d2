package rig

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/onceward/onceward/chaos/internal/check"
)

// Launch starts the nodes, and keeps them running.
func Launch(ctx context.Context, nodes ...[]*Node) {
	for _, n := range slices.Concat(nodes...) {
		n.start(ctx)
	}
}

// Retire ends the nodes with SIGTERM, until they are launched again.
func Retire(nodes ...[]*Node) { stopAll(nodes, (*Node).Terminate) }

// Halt does the same with SIGKILL.
func Halt(nodes ...[]*Node) { stopAll(nodes, (*Node).Kill) }

func stopAll(nodes [][]*Node, how func(*Node) bool) {
	var all sync.WaitGroup
	for _, n := range slices.Concat(nodes...) {
		if n != nil && n.retire != nil {
			all.Go(func() { n.stop(how) })
		}
	}
	all.Wait()
}

const (
	refusal         = "upgrade Onceward"
	selectByVersion = `SELECT FROM LEDGER.deliveries WHERE consumer = $1 AND consumer_version = $2 LIMIT 1`
)

// RunStraggler runs the first release on a consumer that has a Finish, until the database refuses
// it, or until it has done work for the checker to find.
func (r *Rig) RunStraggler(ctx context.Context) error {
	n := r.straggler
	before, _ := os.ReadFile(n.logPath) // there is none at first
	n.start(ctx)
	defer n.stop((*Node).Kill)
	return Await(ctx, "the first release to be refused", func(ctx context.Context) error {
		if log, err := os.ReadFile(n.logPath); err != nil || bytes.Contains(log[len(before):], []byte(refusal)) {
			return err
		}
		if taken, err := check.ReadLedger[struct{}](ctx, r.DB, selectByVersion, Invoices, check.ReleasedVersion); err != nil || taken != nil {
			return err
		}
		return errors.New("its log has no refusal")
	})
}
