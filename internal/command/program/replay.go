package program

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/replay"
)

type replayedView struct {
	EventID *string `json:"event_id"`
	keyView
	Disposition ledger.Disposition `json:"disposition"`
	originView
	State       *ledger.State   `json:"state"`
	Outcome     *ledger.Outcome `json:"outcome"`
	Destination *string         `json:"destination"`
	Reason      *string         `json:"reason"`
}

func viewReplayed(record event.Record, r inbox.Result) replayedView {
	return replayedView{
		OrNull(r.EventID), viewKey(OrNull(r.Key)), r.Disposition, viewOrigin(record.Topic, record.Position),
		OrNull(r.State), OrNull(r.Outcome), OrNull(r.Destination), OrNull(r.Reason),
	}
}

func (replayedView) columns() []string {
	return []string{"POSITION", "EVENT_ID", "KEY", "DISPOSITION", "REASON"}
}

func (r replayedView) cells() []string {
	return []string{r.position(), cell(r.EventID), cell(r.Key), string(r.Disposition), cell(r.Reason)}
}

func (p *Program) replayCommand() *cobra.Command {
	var (
		consumer string
		quiet    bool
		o        replay.Options
	)
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Read a consumer's topics again, or preview what that would do",
		Long: `Read a consumer's topics again, or preview what that would do.

It reads from the consumer's start to the end that it sees when it begins, and runs the handler only
for work that is new. It is safe beside live consumers, and moves none of their offsets. If it is
interrupted, run it again, from the start or with the --from that it prints.

With --dry-run it also tries out a new consumer's settings: it shows each record's key, and ends with
the commonest reasons for which records are invalid.`,
		Example: `  onceward replay --consumer desk --dry-run
  onceward replay --consumer billing --from 2h --rate 500 --quiet
  onceward replay --consumer billing --from orders/3@1200 --to orders/3@1300 --partition 3
  onceward replay --consumer desk --request-id R104 --json`,
		RunE: p.Action(func(ctx context.Context, _ []string) error { return p.replay(ctx, consumer, o, quiet) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&consumer, "consumer", "", "the consumer's `name`; needed if there are several")
	parsedFlag(cmd, &o.From, "from", parseBound, "begin at this `place`: an offset, topic/partition@offset,…, "+text.TimeForms)
	parsedFlag(cmd, &o.To, "to", parseBound, "stop before this `place`")
	flags.StringVar(&o.Topic, "topic", "", "only this `topic`")
	flags.Int32SliceVar(&o.Partitions, "partition", nil, "only the partitions with these `numbers`; may be repeated")
	flags.StringVar(&o.RequestID, "request-id", "", "only the request with this `id`")
	flags.BoolVar(&o.DryRun, "dry-run", false, "predict each disposition; write nothing, and call no handler")
	flags.BoolVarP(&quiet, "quiet", "q", false, "print only the counts")
	rateFlag(cmd, &o.Rate, "records")
	p.csvFlag(cmd)
	return cmd
}

func (p *Program) replay(ctx context.Context, consumer string, o replay.Options, quiet bool) error {
	app, err := p.appOf(ctx, &consumer, duties{consume: true})
	if err != nil {
		return err
	}
	rows, meter := p.newList(replayedView{}), p.newMeter(ctx, "replaying", !quiet)
	tried := trial{reasons: map[string]*reasonView{}}
	o.Progress = meter.Set
	o.Each = func(record event.Record, r inbox.Result) error {
		if o.DryRun {
			tried.add(record, r)
		}
		if quiet {
			return nil
		}
		return rows.add(viewReplayed(record, r))
	}
	report, err := app.Replay(ctx, consumer, o)
	meter.Clear()
	resume := strings.Join(pg.Column(report.ResumeFrom, (*replay.Place).String), ",")
	switch err = rows.end(err); {
	case errors.Is(err, replay.ErrBadRange):
		return UsageError{err}
	case err != nil && resume == "":
		return err
	}
	none := Either(err == nil, "No records are in the range.", "No record was replayed.")
	sentences := describeCounts(Either(o.DryRun, "Would replay", "Replayed"), report.Counts, none)
	if report.Unfinished > 0 {
		sentences += fmt.Sprintf(" That %s %s to a running consumer%s.", Either(o.DryRun, "would leave", "leaves"),
			plural(report.Unfinished, "unfinished entry", "unfinished entries"), Either(o.DryRun, "", "; see `"+p.name+" status`"))
	}
	sentences += tried.sentences()
	if err != nil {
		sentences += "\nIt stopped early. To go on from there, run it again with --from " + resume
	}
	return errors.Join(err, printSummary(p, struct {
		Counts     map[ledger.Disposition]int `json:"counts"`
		DryRun     bool                       `json:"dry_run"`
		Unfinished int                        `json:"unfinished"`
		Warnings   []string                   `json:"warnings"`
		ResumeFrom *string                    `json:"resume_from"`
		Reasons    []reasonView               `json:"reasons,omitempty"`
		Hints      []string                   `json:"hints,omitempty"`
	}{report.Counts, o.DryRun, report.Unfinished, append([]string{}, report.Warnings...), OrNull(resume), tried.commonest(), tried.hints()}, sentences))
}
