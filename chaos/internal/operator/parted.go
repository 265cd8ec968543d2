package operator

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/chaos/internal/check"
)

const (
	ofWork = ` WHERE consumer = $1 AND request_id = $2 AND revision = $3`
	// Work can end in another way the second time, and a person then removes what Finish wrote the first.
	hasEnding = `WITH wrong AS (DELETE FROM endings` + ofWork + ` AND outcome <> $4) SELECT EXISTS (SELECT FROM endings` + ofWork + ` AND outcome = $4)`
	selectRun = `SELECT coalesce(max(number), 1) FROM LEDGER.history` + ofWork + ` AND kind = 'redo'`
	// The effect of an earlier run is not the one that is asked about.
	selectEffectOfRun = `SELECT id::text FROM effects` + ofWork + ` AND run = $4 AND NOT undone`
	hasHigherEffect   = `SELECT EXISTS (SELECT FROM effects WHERE consumer = $1 AND request_id = $2 AND revision > $3 AND NOT undone)`
)

var outcomeToFinish = regexp.MustCompile(`the outcome is (\w+)`)

func (r review) mayHaveParted() bool { return strings.Contains(r.Reason, check.MayHaveParted) }

// attendParted says whether the writes of a handler or a Finish have outlasted a shard's loss, by looking in their tables.
func (d *Desk) attendParted(ctx context.Context, reviews []review) (err error) {
	var absent, overtaken []review
	for _, r := range reviews {
		var (
			there, higher bool
			effect        string
			failure       error
		)
		if outcome := outcomeToFinish.FindStringSubmatch(r.Reason); outcome != nil {
			failure = d.rig.DB.QueryRow(ctx, hasEnding, r.Consumer, r.Request, r.Revision, outcome[1]).Scan(&there)
		} else {
			effect, failure = d.effectOfRun(ctx, r)
		}
		// A person looks for a higher revision only if the review tells them to.
		if failure == nil && strings.Contains(r.Reason, "a higher revision") {
			failure = d.rig.DB.QueryRow(ctx, hasHigherEffect, r.Consumer, r.Request, r.Revision).Scan(&higher)
		}
		switch {
		case failure != nil:
		case there, effect != "":
			_, failure = d.say(ctx, r.Consumer, r.decision(check.Succeeded), "review", "succeeded", r.id(), "--destination="+effect)
		case higher:
			overtaken = append(overtaken, r)
		default:
			absent = append(absent, r)
		}
		err = errors.Join(err, failure)
	}
	return errors.Join(err, d.decideAll(ctx, overtaken, check.Failed), d.decideAll(ctx, absent, check.Retry, "--confirm-no-effect"))
}

// effectOfRun returns the row that the entry's latest run wrote, or "".
func (d *Desk) effectOfRun(ctx context.Context, r review) (id string, err error) {
	runs, err := check.ReadLedger[struct{ Number int }](ctx, d.rig.DB, selectRun, r.Consumer, r.Request, r.Revision)
	if err != nil {
		return "", err
	}
	latest := 1
	for _, run := range runs {
		latest = max(latest, run.Number)
	}
	if err = d.rig.DB.QueryRow(ctx, selectEffectOfRun, r.Consumer, r.Request, r.Revision, latest).Scan(&id); errors.Is(err, pgx.ErrNoRows) {
		return "", nil
	}
	return id, err
}
