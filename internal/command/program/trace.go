package program

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/replay"
)

type traceView struct {
	At       *time.Time   `json:"at"`
	Consumer *string      `json:"consumer"`
	Stage    replay.Stage `json:"stage"`
	Status   *string      `json:"status"`
	keyView
	EventID *string `json:"event_id"`
	originView
	Detail *string `json:"detail"`
}

func viewTraced(s replay.TraceStep) traceView {
	return traceView{
		timeOrNull(s.At), OrNull(s.Consumer), s.Stage, OrNull(s.Status), viewKey(s.Key), OrNull(s.EventID), viewOrigin(s.Topic, s.Position), OrNull(s.Detail),
	}
}

func (traceView) columns() []string {
	return []string{"AT", "CONSUMER", "STAGE", "STATUS", "KEY", "EVENT_ID", "POSITION", "DETAIL"}
}

func (s traceView) cells() []string {
	return []string{timeCell(s.At), cell(s.Consumer), string(s.Stage), cell(s.Status), cell(s.Key), cell(s.EventID), s.position(), cell(s.Detail)}
}

func (p *Program) traceCommand() *cobra.Command {
	var producer producerFlags
	cmd := &cobra.Command{
		Use: "trace REQUEST_ID", Short: "Follow one request from enqueue to each consumer's outcome", Args: cobra.ExactArgs(1),
		Long: `Follow one request from enqueue to each consumer's outcome.

It shows the request's events that are unsent, delayed, refused or discarded, and with relay.keep_published those
that were published. Each consumer's deliveries, reviews, cancels, signals and entries follow. It changes nothing.`,
		Example: "  onceward trace O-17\n  onceward trace O-17 --producer-database-url \"$SHOP_DATABASE_URL\" --json",
		RunE:    p.Action(func(ctx context.Context, args []string) error { return p.traceRequest(ctx, args[0], producer) }),
	}
	producer.add(cmd)
	p.csvFlag(cmd)
	return cmd
}

func (p *Program) traceRequest(ctx context.Context, requestID string, producer producerFlags) error {
	s, pool, err := p.Migrated(ctx)
	if err != nil {
		return err
	}
	outbox, err := p.producer(ctx, producer)
	if err != nil {
		return err
	}
	traced, err := replay.Trace(ctx, replay.Database{Pool: pool, Schema: s.Schema}, requestID, replay.Tracing{Outbox: outbox})
	if errors.Is(err, replay.ErrBadRange) {
		return UsageError{err}
	}
	for _, what := range traced.Unchecked {
		p.Log.WarnContext(ctx, "the trace does not show "+what)
	}
	if err == nil && len(traced.Steps) == 0 {
		p.Log.WarnContext(ctx, "no table holds anything of that request; ids are case-sensitive", "request_id", requestID)
	}
	return printList(p, listOf(traced.Steps, err), 0, viewTraced)
}
