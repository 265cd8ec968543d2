package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/replay"
)

type republishedView struct {
	RequestID   string                 `json:"request_id"`
	EventID     string                 `json:"event_id"`
	PublishedAt *time.Time             `json:"published_at"`
	Action      replay.RepublishAction `json:"action"`
	Reason      *string                `json:"reason"`
}

func (republishedView) columns() []string {
	return []string{"REQUEST_ID", "EVENT_ID", "PUBLISHED_AT", "ACTION", "REASON"}
}

func (r republishedView) cells() []string {
	return []string{r.RequestID, r.EventID, timeCell(r.PublishedAt), string(r.Action), cell(r.Reason)}
}

func (p *Program) outboxRepublishCommand() *cobra.Command {
	var (
		r        replay.Republishing
		producer producerFlags
	)
	cmd := &cobra.Command{
		Use: "republish --topic TOPIC", Short: "Send published events again",
		Long: `Send published events again, in order, and with their ids, times, record keys and headers.

It puts events that relay.keep_published has kept back in the outbox, and a relay then sends them. A consumer
that has an event takes it for a duplicate. On a compacted topic, the later events of a record key go too.
So they do if a consumer's revision is the offset or the record's time, and that consumer runs them all.

It holds back an event that one of this program's consumers would run after later work, or that is from
before a consumer began, and then exits 3. An erased event is never sent.`,
		Example: `  onceward outbox republish --topic orders --missing-for billing --dry-run
  onceward outbox republish --topic orders --since 2026-10-01 --until 2026-10-02 --note "the topic was made again"`,
		RunE: p.Action(func(ctx context.Context, _ []string) error { return p.republish(ctx, r, producer) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&r.Topic, "topic", "", "the `topic` whose events to send")
	_ = cmd.MarkFlagRequired("topic")
	periodFlags(cmd, &r.Since, &r.Until, "first published")
	flags.StringVar(&r.RequestID, "request-id", "", "only the request with this `id`")
	flags.StringVar(&r.MissingFor, "missing-for", "", "only those that never arrived at the consumer with this `name`")
	flags.BoolVar(&r.OutOfOrder, "out-of-order", false, "also send those that would land on top of newer work")
	flags.BoolVar(&r.PassedOver, "passed-over", false, "also send those from before a consumer began, whose work other software may have done")
	producer.add(cmd)
	changeFlags(cmd, &r.Note, &r.DryRun, &r.By)
	return cmd
}

func (p *Program) republish(ctx context.Context, r replay.Republishing, producer producerFlags) error {
	app, err := p.Desk(ctx)
	if err != nil {
		return err
	}
	if r.Outbox, err = p.producer(ctx, producer); err != nil {
		return err
	}
	r.By = OperatorName(r.By)
	done, err := app.Republish(ctx, r)
	if errors.Is(err, replay.ErrBadRange) {
		return UsageError{err}
	}
	if err != nil {
		return err
	}
	rows, counts := p.newList(republishedView{}), map[replay.RepublishAction]int{}
	for _, e := range done.Events {
		counts[e.Action]++
		err = cmp.Or(err, rows.add(republishedView{e.RequestID, e.EventID, timeOrNull(e.PublishedAt), e.Action, OrNull(e.Reason)}))
	}
	if err := cmp.Or(rows.end(err), p.printRepublished(r, done, counts)); err != nil {
		return err
	}
	if held := counts[replay.RepublishHeld]; held > 0 {
		return needsPerson{fmt.Errorf("held back %s; each line says why, and which flag sends it all the same", plural(held, "event", "events"))}
	}
	return nil
}

func (p *Program) printRepublished(r replay.Republishing, done replay.Republished, counts map[replay.RepublishAction]int) error {
	var sentences string
	for _, warning := range done.Warnings {
		sentences += "Warning: " + text.Printable(warning) + "\n"
	}
	queued, held, erased := counts[replay.RepublishQueued], counts[replay.RepublishHeld], counts[replay.RepublishErased]
	sentences += fmt.Sprintf("%s %s in the outbox, for a relay to send.", Either(r.DryRun, "Would put", "Put"), plural(queued, "event", "events"))
	if held+erased > 0 {
		sentences += fmt.Sprintf(" Not sent: %d held, %d erased.", held, erased)
	}
	return PrintResult(p, struct {
		ID       *int64   `json:"id"`
		Queued   int      `json:"queued"`
		Held     int      `json:"held"`
		Erased   int      `json:"erased"`
		Warnings []string `json:"warnings"`
		By       string   `json:"decided_by"`
		DryRun   bool     `json:"dry_run"`
	}{OrNull(done.ID), queued, held, erased, append([]string{}, done.Warnings...), r.By, r.DryRun}, sentences)
}
