package program

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/recovery"
)

func (p *Program) eraseCommand() *cobra.Command {
	var (
		by      string
		ids     []string
		erasure recovery.Erasure
	)
	cmd := &cobra.Command{
		Use:   "erase --request-id ID",
		Short: "Scrub one request's content from every table",
		Long: `Scrub one request's payloads, headers, diffs, step results, errors and notes from every table.

Its keys, hashes, outcomes and destination references stay, so a replay does no work again, and stores no
content again. It cannot be undone. Kafka's copy, and whatever your handlers wrote, are yours to remove.`,
		Example: "  onceward erase --request-id R104 --dry-run\n  onceward erase --request-id R104 --note \"ticket 4411\"",
		RunE:    p.Action(func(ctx context.Context, _ []string) error { return p.erase(ctx, by, ids, erasure) }),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&ids, "request-id", nil, "the request's `id`; may be repeated")
	_ = cmd.MarkFlagRequired("request-id")
	flags.StringVar(&erasure.Consumer, "consumer", "", "only in the consumer with this `name`, and not in the outbox")
	flags.StringVar(&erasure.Note, "note", "", "the `reason`, for the record")
	flags.BoolVar(&erasure.DiscardUnsent, "discard-unsent", false, "give up the request's events that are still in the outbox")
	flags.BoolVar(&erasure.DryRun, "dry-run", false, "count, and change nothing")
	cmd.MarkFlagsMutuallyExclusive("consumer", "discard-unsent")
	ByFlag(cmd, &by)
	return cmd
}

// erase takes each request in a transaction of its own, so one that is refused does not hold up the others.
func (p *Program) erase(ctx context.Context, by string, ids []string, e recovery.Erasure) error {
	for _, id := range ids {
		if err := (event.Key{RequestID: id, Operation: "any"}).Validate(); err != nil {
			return UsageError{err}
		}
	}
	operator, books, err := p.Operator(ctx, by)
	if err == nil && e.Consumer != "" {
		_, err = knownConsumers(ctx, books, []string{e.Consumer})
	}
	if err != nil {
		return err
	}
	var failures []error
	for _, id := range distinct(ids) {
		e.RequestID = id
		done, err := operator.Erase(ctx, e)
		switch {
		case err == nil:
			err = p.printErased(ctx, e, done)
		case len(ids) > 1:
			err = fmt.Errorf("request %s was not erased: %w", id, err)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func (p *Program) printErased(ctx context.Context, e recovery.Erasure, done recovery.Erased) error {
	sentence := fmt.Sprintf("%s request %s from %s, %s and %s.",
		Either(e.DryRun, "Would erase", "Erased"), text.Printable(e.RequestID), plural(done.Entries, "entry", "entries"),
		plural(done.Reviews, "review", "reviews"), plural(done.Events, "discarded event", "discarded events"))
	if done.Published > 0 {
		sentence += fmt.Sprintf(" That includes the published log, which has %s of it.", plural(done.Published, "event", "events"))
	}
	if done == (recovery.Erased{}) {
		p.Log.WarnContext(ctx, "no table holds anything of that request; ids are case-sensitive", "request_id", e.RequestID)
		sentence = fmt.Sprintf("Found nothing to erase of request %s.", text.Printable(e.RequestID))
	}
	return PrintResult(p, struct {
		RequestID string `json:"request_id"`
		Entries   int    `json:"entries"`
		Reviews   int    `json:"reviews"`
		Events    int    `json:"events"`
		Published int    `json:"published"`
		DryRun    bool   `json:"dry_run"`
	}{e.RequestID, done.Entries, done.Reviews, done.Events, done.Published, e.DryRun}, sentence)
}
