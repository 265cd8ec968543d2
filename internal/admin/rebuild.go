package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/store"
)

// Rebuilding is how a projection is to be rebuilt. It converts from the one of package recovery.
type Rebuilding struct {
	Note, Reset                  string
	LeaveOutGone, Resend, DryRun bool
	Progress                     func(done, total int)
}

// Rebuilt is what one call of [Operator.Rebuild] came to.
type Rebuilt struct {
	// Entries counts those that it ran again, or in a dry run would.
	Entries int
	// LeftOut counts the successes whose payload is gone.
	LeftOut int
	// Unfinished counts the entries of the whole rebuild that have yet to succeed again.
	Unfinished int
	// Resumed says that an earlier call had begun the rebuild, so that nothing was reset.
	Resumed bool
}

// Rebuild runs every success of a consumer again, while its live work waits.
func (o Operator) Rebuild(ctx context.Context, consumer string, how Rebuilding) (done Rebuilt, err error) {
	s, err := o.store(consumer)
	code := o.Consumers[consumer]
	switch err = cmp.Or(err, needNote(how.Note, how.DryRun)); {
	case err != nil:
		return done, err
	case code == nil:
		return done, entry.NotAllowed("a rebuild runs the handler of consumer %s, which this program does not have", consumer)
	case code.Steps() != nil:
		return done, entry.NotAllowed("consumer %s calls another system, so its entries run again only one by one, by their keys", consumer)
	}
	r, err := s.Rebuilding(ctx)
	if err != nil {
		return done, err
	}
	before, err := surveyRebuild(ctx, s, r, how)
	done = Rebuilt{LeftOut: before.Gone, Unfinished: before.Unfinished, Resumed: r.Begun}
	if err != nil || how.DryRun {
		done.Entries = before.Left
		return done, err
	}
	if r, before, err = o.beginRebuild(ctx, s, how); err != nil {
		return done, err
	}

	done.Entries, err = code.Rebuild(ctx, r, entry.Order{By: o.Name, Note: how.Note, Resend: how.Resend || r.Resend}, func(taken int) {
		if how.Progress != nil {
			how.Progress(taken, before.Left)
		}
	})
	if err == nil {
		var after store.RebuildSurvey
		after, err = s.SurveyRebuild(ctx, r)
		done.LeftOut, done.Unfinished = after.Gone, after.Unfinished
	}
	if err == nil {
		err = s.EndRebuild(ctx, r, o.Name)
	}
	if err != nil {
		return done, fmt.Errorf("the rebuild stopped part way, and live work waits until it is run again: %w", err)
	}
	return done, nil
}

// beginRebuild stops live work, and resets the projection. If it fails before that, live work goes on.
func (o Operator) beginRebuild(ctx context.Context, s *store.Store, how Rebuilding) (r store.Rebuild, survey store.RebuildSurvey, err error) {
	r, err = s.HoldForRebuild(ctx, o.Name)
	if err == nil {
		survey, err = surveyRebuild(ctx, s, r, how)
	}
	var begun store.Rebuild
	if err == nil {
		begun, err = s.BeginRebuild(ctx, r, how.Reset, how.Resend)
	}
	if err != nil && !r.Begun {
		return r, survey, errors.Join(err, s.EndRebuild(context.WithoutCancel(ctx), r, o.Name))
	}
	return begun, survey, err
}

// surveyRebuild refuses a rebuild that could not be whole. One that has begun must be able to end, whatever has gone since.
func surveyRebuild(ctx context.Context, s *store.Store, r store.Rebuild, how Rebuilding) (store.RebuildSurvey, error) {
	n, err := s.SurveyRebuild(ctx, r)
	switch {
	case err != nil || r.Begun:
	case r.Removed:
		err = entry.NotAllowed("%v", store.ErrRemoved)
	case n.Forgotten > 0:
		err = entry.NotAllowed("retention.keys has forgotten %s, so the projection would lack that work; "+
			"rebuild it from its source, under a new consumer's name", text.Plural(n.Forgotten, "entry", "entries"))
	case n.Gone > 0 && !how.LeaveOutGone:
		err = entry.NotAllowed("the payload of %s was pruned or erased, or never stored, so the projection would lack that work; "+
			"if that is right, leave it out (--leave-out-gone)", text.Plural(n.Gone, "entry that succeeded", "entries that succeeded"))
	case n.Mending > 0:
		err = entry.NotAllowed("%s running again already; let that finish first", text.Plural(n.Mending, "entry is", "entries are"))
	}
	return n, err
}
