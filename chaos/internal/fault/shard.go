package fault

import (
	"context"
	"errors"
	"time"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/rig"
	"github.com/onceward/onceward/internal/base/loop"
)

// answerWithin is many times what it takes to find a shard down.
const answerWithin = time.Minute

// shardOutage takes a shard away for longer than a lease, and has an operator ask how things stand meanwhile.
func shardOutage(kind string, while func(rig.Shard, context.Context, func()) error) strike {
	return func(ctx context.Context, t Target, victim int) error {
		t.Turn.Lock()
		defer t.Turn.Unlock()
		var (
			shard  = t.Shard(victim)
			claims []check.Claim
			hung   error
		)
		err := while(shard, ctx, func() {
			until := time.Now().Add(frozenFor)
			asking, cancel := context.WithTimeoutCause(ctx, answerWithin, errors.New("a command waited for the shard, and did not say that it is down"))
			defer cancel()
			claims, hung = t.Desk.AskAboutOutage(asking, shard.Number), context.Cause(asking)
			loop.Sleep(ctx, time.Until(until))
		})
		if errors.Is(err, rig.ErrThawed) {
			return ErrUnaimed
		}
		t.Desk.NoteClaims(kind, claims)
		return errors.Join(err, hung)
	}
}

// loseShardsCommits puts one shard back to a backup, under running processes. The handlers' tables keep what it loses.
func loseShardsCommits(ctx context.Context, t Target, victim int) error {
	t.Turn.Lock()
	defer t.Turn.Unlock()
	defer t.Desk.Pause()()
	leaveCallsDue(ctx, t)
	shard, loss := t.Shard(victim), check.Loss{From: time.Now(), OfShard: true}
	if err := shard.BackUp(ctx); err != nil {
		return err
	}
	noCalls := doDoomedWork(ctx, t)

	var forgetful []string
	lostAt, err := underRunningNodes(ctx, t, func() (err error) {
		forgetful, err = shard.Restore(ctx)
		return err
	})
	if loss.To = time.Now(); err != nil {
		return err
	}
	t.Desk.NoteClaims("shard-loss", t.Desk.AskAboutLoss(ctx, forgetful))
	return errors.Join(noCalls, t.Desk.Repair(ctx, loss, lostAt))
}
