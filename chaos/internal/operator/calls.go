package operator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/rig"
	"github.com/onceward/onceward/chaos/internal/wiretap"
)

const (
	// wakesIn is how long a worker that was frozen may take to send the call that it had begun.
	wakesIn = 2 * time.Second
	// overlap is how long the first rival's COMMIT is held, so that the other finds the review still open.
	overlap = 300 * time.Millisecond
)

// A way is how the review of an unknown write is dealt with.
type way struct {
	// people decide it at once. With reconcile, a lookup that can now find the charge runs beside them.
	people    int
	reconcile bool
	// settle has compare do it, from a statement.
	settle bool
}

// Reviews get these in turn, so that even a few of each sort meet the ways that matter most.
var (
	leaveOpen     = way{}
	waysIfAbsent  = []way{{people: 2}, leaveOpen, {people: 1}}
	waysIfCharged = []way{{people: 2}, {reconcile: true}, {settle: true}, leaveOpen, {people: 1, reconcile: true}, {people: 1}}
)

// attendCalls decides the reviews of outside effects by what the destination has.
func (d *Desk) attendCalls(ctx context.Context, reviews []review) (err error) {
	var neverMade, unwanted []review
	for _, r := range reviews {
		sight := d.destination.Inspect(r.key())
		if !sight.Final || slices.ContainsFunc(d.rig.Consumers, func(n *rig.Node) bool { return !n.AwakeFor(wakesIn) }) {
			continue
		}
		charged := sight.Charge.Reference != "" && r.Kind == "unknown"
		switch {
		case sight.Undone, sight.Overtaken && !charged:
			unwanted = append(unwanted, r)
		case charged:
			err = errors.Join(err, d.decide(ctx, r, sight.Charge, "charged", waysIfCharged))
		case r.Kind == "failed", strings.Contains(r.Reason, check.WasRestored):
			neverMade = append(neverMade, r)
		default:
			err = errors.Join(err, d.decide(ctx, r, check.Effect{}, "absent", waysIfAbsent))
		}
	}
	return errors.Join(err, d.decideAll(ctx, unwanted, check.Failed), d.decideAll(ctx, neverMade, check.Retry, "--confirm-no-effect"))
}

// decide runs all of the review's commands at once. charge is zero if none was made.
func (d *Desk) decide(ctx context.Context, r review, charge check.Effect, sort string, ways []way) error {
	w, chosen := d.ways[r.key()]
	if !chosen {
		w = inTurn(d, sort, ways...)
		d.ways[r.key()] = w
	}
	if w.settle {
		// A person is there if that fails.
		d.ways[r.key()] = way{people: 1}
		return d.settle(ctx, r, charge)
	}
	if w.people > 1 || w.people > 0 && w.reconcile {
		defer d.holdNextCommit(ctx)()
	}
	var all errgroup.Group
	if w.reconcile {
		d.destination.Reveal(charge.Reference)
		all.Go(func() error { return d.reconcile(ctx, r) })
	}
	choice, grounds := check.Retry, "--confirm-no-effect"
	if charge.Reference != "" {
		choice, grounds = check.Succeeded, "--destination="+charge.Reference
	}
	said := make([]check.Decision, w.people)
	for i := range said {
		all.Go(func() (err error) {
			said[i], err = d.say(ctx, r.Consumer, r.decision(choice), "review", string(choice), r.id(), grounds)
			return err
		})
	}
	err := all.Wait()
	if slices.ContainsFunc(said, func(one check.Decision) bool { return one.Reply == check.Refused }) {
		d.ways[r.key()] = leaveOpen
	}
	return err
}

// reconcile looks up every unknown outcome, and so races the workers too. It notes those in review that it settled.
func (d *Desk) reconcile(ctx context.Context, reviews ...review) error {
	type line struct {
		Key      string
		Resolved bool
	}
	out, err := d.rig.Command(ctx, "reconcile")
	for _, r := range reviews {
		if slices.Contains(rig.Lines[line](out), line{r.key().Text(), true}) {
			d.note(r.Consumer, check.Decision{Key: r.key(), Choice: check.Reconcile, Reply: check.Accepted})
		}
	}
	return err
}

// settle gives compare only this charge, so that it settles no other.
func (d *Desk) settle(ctx context.Context, r review, charge check.Effect) error {
	file, err := d.rig.File(".csv", fmt.Sprintf("key,id,cents\n%s,%s,%d\n", charge.Text(), charge.Reference, charge.Cents))
	if err == nil {
		_, err = d.say(ctx, r.Consumer, r.decision(check.Succeeded), "compare", file, "--consumer", r.Consumer,
			"--match=key=key", "--amount=field:cents=cents", "--settle", "--all-writes", "--destination=id")
	}
	return err
}

func (d *Desk) holdNextCommit(ctx context.Context) (disarm func()) {
	ctx, disarm = context.WithCancel(ctx)
	go func() {
		// A command that fails early never commits.
		_ = d.rig.Network.Packets.Catch(ctx,
			func(p *wiretap.Packet) bool { return p.Link == rig.OperatorsLink && p.IsCommit() },
			func(p *wiretap.Packet) {
				time.Sleep(overlap)
				p.Forward()
			})
	}()
	return disarm
}
