package program

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/outbox"
)

type refusedView struct {
	ID          int64      `json:"id"`
	Topic       string     `json:"topic"`
	RequestID   string     `json:"request_id"`
	EventID     string     `json:"event_id"`
	Bytes       int        `json:"bytes"`
	Holds       string     `json:"holds"`
	RefusedAt   time.Time  `json:"refused_at"`
	Reason      *string    `json:"reason"`
	DiscardedAt *time.Time `json:"discarded_at"`
	DiscardedBy *string    `json:"discarded_by"`
	Note        *string    `json:"note"`
}

func viewRefused(r outbox.Refused) refusedView {
	return refusedView{
		r.ID, r.Topic, r.RequestID, r.EventID, r.Bytes, Either(r.WholeTopic, "topic", "key"), r.At.UTC(),
		OrNull(r.Reason), timeOrNull(r.DiscardedAt), OrNull(r.DiscardedBy), OrNull(r.Note),
	}
}

func (refusedView) columns() []string {
	return []string{"ID", "TOPIC", "REQUEST_ID", "BYTES", "HOLDS", "REFUSED_AT", "REASON"}
}

func (r refusedView) cells() []string {
	reason := cell(r.Reason)
	if r.DiscardedBy != nil {
		by := *r.DiscardedBy
		if r.Note != nil {
			by += ": " + *r.Note
		}
		reason = fmt.Sprintf("(discarded by %s) %s", by, reason)
	}
	return []string{strconv.FormatInt(r.ID, 10), r.Topic, r.RequestID, strconv.Itoa(r.Bytes), r.Holds, timeCell(&r.RefusedAt), reason}
}

func (p *Program) outboxListCommand() *cobra.Command {
	var (
		filter             outbox.Filter
		discarded, delayed bool
	)
	cmd := &cobra.Command{
		Use: "list", Short: "List the events that the broker refused, or those that are delayed",
		Example: "  onceward outbox list\n  onceward outbox list --delayed --request-id O-17\n  onceward outbox list --discarded --json",
	}
	cmd.Flags().StringVar(&filter.Topic, "topic", "", "only this `topic`")
	cmd.Flags().StringVar(&filter.RequestID, "request-id", "", "only the request with this `id`")
	cmd.Flags().BoolVar(&discarded, "discarded", false, "list those that were discarded or cancelled instead")
	cmd.Flags().BoolVar(&delayed, "delayed", false, "list those that wait for their time instead, the soonest first")
	cmd.MarkFlagsMutuallyExclusive("discarded", "delayed")
	limit := p.listFlags(cmd)
	cmd.RunE = p.Action(func(ctx context.Context, _ []string) error {
		s, pool, err := p.Migrated(ctx)
		if err != nil {
			return err
		}
		box := outbox.Outbox{Schema: s.Schema}
		if delayed {
			return printList(p, box.Delayed(ctx, pool, filter), *limit, viewDelayed)
		}
		list := box.Refused
		if discarded {
			list = box.Discarded
		}
		return printList(p, list(ctx, pool, filter), *limit, viewRefused)
	})
	return cmd
}

func (p *Program) outboxRetryCommand() *cobra.Command {
	var topic string
	cmd := &cobra.Command{
		Use: "retry [ID...]", Short: "Have the relay offer refused events again", Args: cobra.ArbitraryArgs,
		Example: "  onceward outbox retry 1207\n  onceward outbox retry --topic orders",
		RunE: p.Action(func(ctx context.Context, args []string) error {
			ids, err := parseOutboxIDs(args)
			if err != nil || (len(ids) == 0) == (topic == "") {
				return Usagef("give the ids that `onceward outbox list` shows, or --topic")
			}
			s, pool, err := p.Migrated(ctx)
			if err != nil {
				return err
			}
			box := outbox.Outbox{Schema: s.Schema}
			if topic != "" {
				for refused, err := range box.Refused(ctx, pool, outbox.Filter{Topic: topic}) {
					if err != nil {
						return err
					}
					ids = append(ids, refused.ID)
				}
			}
			for _, id := range ids {
				if err := box.Retry(ctx, pool, id); err != nil {
					return err
				}
			}
			return PrintResult(p, struct {
				Retried int `json:"retried"`
			}{len(ids)}, "The relay will offer "+plural(len(ids), "event", "events")+" again.")
		}),
	}
	cmd.Flags().StringVar(&topic, "topic", "", "every refused event of this `topic`")
	return cmd
}

func (p *Program) outboxDiscardCommand() *cobra.Command {
	var d outbox.Discarding
	cmd := &cobra.Command{
		Use: "discard ID...", Short: "Give refused events up, and keep them on record", Args: cobra.MinimumNArgs(1),
		Example: `  onceward outbox discard 1207 --note "sent again in parts"`,
		RunE: p.Action(func(ctx context.Context, args []string) error {
			ids, err := parseOutboxIDs(args)
			if err != nil {
				return err
			}
			operator, _, err := p.Operator(ctx, d.By)
			if err != nil {
				return err
			}
			total := 0
			for _, id := range ids {
				d.By = operator.Name
				n, err := outbox.Outbox{Schema: operator.Schema}.Discard(ctx, operator.Pool, id, d)
				if total += n; err != nil {
					return fmt.Errorf("after discarding %s: %w", plural(total, "event", "events"), err)
				}
			}
			return PrintResult(p, struct {
				Discarded int `json:"discarded"`
			}{total}, "Discarded "+plural(total, "event", "events")+".")
		}),
	}
	cmd.Flags().StringVar(&d.Note, "note", "", "the `reason`, for the record")
	cmd.Flags().BoolVar(&d.WholeTopic, "whole-topic", false, "if it is the topic that was refused, discard all its events")
	ByFlag(cmd, &d.By)
	return cmd
}

func parseOutboxIDs(args []string) ([]int64, error) {
	return parseIDs(args, "an event's", "outbox list")
}
