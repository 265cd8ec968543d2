// Package audit asks status, verify and compare about a system that has come to rest and been
// checked, so that the truth is known. It then makes that truth bad in several ways, and asks again.
package audit

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/destination"
	"github.com/onceward/onceward/chaos/internal/rig"
	"github.com/onceward/onceward/internal/base/loop"
)

// Audit needs every node stopped. It spoils the evidence, and adds what it finds to the Report.
type Audit struct {
	Rig         *rig.Rig
	Destination *destination.Server
	Streams     map[string]check.Stream
	Report      *check.Report
}

// Run fails if a command does.
func (a Audit) Run(ctx context.Context) error {
	return errors.Join(a.atRest(ctx), a.loseEvent(ctx), a.plant(ctx), a.replayPruned(ctx), a.forget(ctx))
}

func (a Audit) atRest(ctx context.Context) error {
	var open, late []string
	for _, s := range a.Streams {
		open, late = append(open, waiting(s)...), append(late, undecided(s)...)
		for _, e := range s.Effects {
			if e.Hidden {
				a.Destination.Reveal(e.Reference)
			}
		}
	}
	const when = "at rest"
	return errors.Join(
		a.status(ctx, when, "", open...),
		a.status(ctx, when, rig.Invoices, waiting(a.Streams[rig.Invoices])...),
		a.verify(ctx, when, []string{"--all", "--from-outbox"}, late...),
		a.compare(ctx, when, rig.Invoices),
		a.compare(ctx, when, rig.Charges, unmatched(a.Streams[rig.Charges])...),
	)
}

// loseEvent follows an invoice that waits, is lost with its topic's records, and is sent again.
// The operators have closed the invoices' reviews, so as a rule only that keeps a command from exiting 0.
func (a Audit) loseEvent(ctx context.Context) error {
	const (
		enqueue = `SELECT onceward.enqueue($1, $2, $3, $4, '{"cents": 100}'::text)`
		s       = rig.Invoices
	)
	key, only := check.Key{Request: "unlucky", Revision: 1}, []string{"--consumer", s, "--from-outbox"}
	if _, err := a.Rig.DB.Exec(ctx, enqueue, s, key.Request, key.Revision, check.Operation); err != nil {
		return err
	}
	status := func(when, truth string) error { return a.status(ctx, when, s, append(waiting(a.Streams[s]), truth)...) }
	err := errors.Join(
		status("with an event unsent", unsent),
		a.do(ctx, "relay", "--drain"),
		a.verify(ctx, "with a record unread", only, finding(s, "never_consumed", "")),
		status("with a record unread", finding(s, "stalled", "")),
		a.Rig.Kafka.Empty(ctx, s),
		a.verify(ctx, "with a record lost", only, finding(s, "gap", ""), finding(s, "never_arrived", key.Text())),
		a.do(ctx, "outbox", "republish", "--topic", s, "--missing-for", s, "--note", "it was lost"),
		a.do(ctx, "run", "--drain", "--consumer", s),
		status("with a gap in review", finding(s, "reviews", "1 gap")),
		a.do(ctx, "review", "dismiss", "--consumer", s, "--kind", "gap", "--note", "it was sent again"),
		a.verify(ctx, "after the mend", only),
	)
	if err != nil {
		return err
	}
	after, err := a.reread(ctx, s)
	a.Report.CheckNewEffects("republishing", a.Streams[s], after, key)
	return err
}

// plant removes one effect and doubles another, in the database and at the destination.
func (a Audit) plant(ctx context.Context) error {
	const (
		when   = "with effects lost and doubled"
		lose   = `UPDATE effects SET undone = true WHERE consumer = $1 AND id::text = $2`
		double = `INSERT INTO effects (consumer, request_id, revision, cents)
			SELECT consumer, request_id, revision, cents FROM effects WHERE consumer = $1 AND id::text = $2`
	)
	invoices, charges := recorded(a.Streams[rig.Invoices]), recorded(a.Streams[rig.Charges])
	if len(invoices) < 2 || len(charges) < 2 {
		return errors.New("the run made too few effects to spoil any")
	}
	a.Destination.Lose(charges[0].Reference)
	a.Destination.Double(charges[1].Reference)
	for i, statement := range []string{lose, double} {
		if _, err := a.Rig.DB.Exec(ctx, statement, rig.Invoices, invoices[i].Reference); err != nil {
			return err
		}
	}
	spoilt := func(stream string, effects []check.Effect, lost, doubled string) []string {
		return []string{finding(stream, lost, effects[0].Text()), finding(stream, doubled, effects[1].Text())}
	}
	return errors.Join(
		a.verify(ctx, when, []string{"--consumer", rig.Invoices}, spoilt(rig.Invoices, invoices, "missing", "doubled")...),
		a.verify(ctx, when, []string{"--consumer", rig.Charges}, spoilt(rig.Charges, charges, "missing", "mismatched")...),
		a.compare(ctx, when, rig.Invoices, spoilt(rig.Invoices, invoices, "only_in_ledger", "doubled")...),
		a.compare(ctx, when, rig.Charges, append(unmatched(a.Streams[rig.Charges]), spoilt(rig.Charges, charges, "only_in_ledger", "doubled")...)...),
	)
}

// replayPruned replays the refunds, whose payloads are gone. Each record must still be known for a duplicate or a conflict.
func (a Audit) replayPruned(ctx context.Context) error {
	const s = rig.Refunds
	if err := a.do(ctx, "replay", "--consumer", s, "--quiet"); err != nil {
		return err
	}
	after, err := a.reread(ctx, s)
	a.Report.CheckReplay("a replay of pruned entries", a.Streams[s], after)
	return err
}

// forget has the refunds' keys forgotten, and then replays their records. None may run again.
func (a Audit) forget(ctx context.Context) error {
	const s = rig.Refunds
	if err := a.Rig.Kafka.Expire(ctx, s); err != nil {
		return err
	}
	// The horizon passes no event of the published log, so the relay must first find them all old.
	loop.Sleep(ctx, time.Second)
	for _, args := range [][]string{{"relay", "--drain"}, {"consume", "--drain", "--consumer", s}} {
		if _, err := a.Rig.ForgetfulCommand(ctx, args...); err != nil {
			return err
		}
	}
	before, err := a.reread(ctx, s)
	if err != nil {
		return err
	}
	if a.Report.ForgottenKeys = len(a.Streams[s].Entries) - len(before.Entries); a.Report.ForgottenKeys == 0 {
		return fmt.Errorf("retention forgot none of %d keys", len(before.Entries))
	}
	if err := a.do(ctx, "replay", "--consumer", s, "--quiet"); err != nil {
		return err
	}
	after, err := a.reread(ctx, s)
	a.Report.CheckNewEffects("a replay from before the horizon", before, after)
	return err
}

func (a Audit) do(ctx context.Context, args ...string) error {
	_, err := a.Rig.Command(ctx, args...)
	return err
}

func (a Audit) reread(ctx context.Context, stream string) (check.Stream, error) {
	s := check.Stream{Name: stream}
	err := s.ReadDatabase(ctx, a.Rig.DB)
	return s, err
}
