package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

type mendedView struct {
	Consumer string `json:"consumer"`
	keyView
	Run     *int    `json:"run"`
	Refusal *string `json:"refusal"`
	By      string  `json:"decided_by"`
	DryRun  bool    `json:"dry_run"`
	// These name the write that the new run does not undo.
	EarlierRun         *int    `json:"earlier_run"`
	EarlierDestination *string `json:"earlier_destination"`
}

func (mendedView) columns() []string { return []string{"KEY", "NEXT_RUN", "NOT_UNDONE", "REFUSAL"} }

func (m mendedView) cells() []string {
	earlier := Either(m.EarlierRun == nil, "", "run "+cell(m.EarlierRun)) + Either(m.EarlierDestination == nil, "", ", at "+cell(m.EarlierDestination))
	return []string{cell(m.Key), cell(m.Run), earlier, cell(m.Refusal)}
}

// mendFlags adds those of a command that has entries run again, besides [changeFlags].
func mendFlags(cmd *cobra.Command, m *recovery.Mending) {
	flags := cmd.Flags()
	flags.BoolVar(&m.ConfirmNewCall, "confirm-new-call", false, "state that another system is to get a new call, and that nothing undoes an earlier one")
	flags.BoolVar(&m.WithLater, "with-later", false, "also run again what came later in the same order, and succeeded")
	flags.BoolVar(&m.Resend, "resend", false, "send the events that are enqueued for work which has succeeded before")
}

// redoRequest is what one run of `ledger redo` is asked to do.
type redoRequest struct {
	recovery.Mending
	chosen       recovery.Redoing
	rebuilding   recovery.Rebuilding
	consumer, by string
	all, quiet   bool
}

func (p *Program) ledgerRedoCommand() *cobra.Command {
	var r redoRequest
	cmd := &cobra.Command{
		Use: "redo [KEY...]", Short: "Run finished entries again, or rebuild a projection",
		Long: `Run finished entries again, or rebuild a projection.

Choose entries by key, by the version that ran them, or by when they ended. The consumer's workers then
run each again, and tell the handler what it replaces. An entry is refused if a later one in its order
has succeeded, unless that runs again too. Events that the handler enqueues are not sent a second time.

--all runs every success again in this process, in order, while live work waits. If it is interrupted,
run it again to go on.`,
		Example: `  onceward ledger redo --consumer billing --consumer-version v41 --with-later --dry-run
  onceward ledger redo --consumer billing --since 2026-10-14 --until 2026-10-15 --note "VAT was wrong"
  onceward ledger redo --consumer charges 'O-17|0|pay' --run 2 --confirm-new-call --note "the bank lost it"
  onceward ledger redo --consumer totals --all --reset 'TRUNCATE totals' --note "a new column"`,
		Args: cobra.ArbitraryArgs,
	}
	flags := cmd.Flags()
	consumerFlag(cmd, &r.consumer)
	changeFlags(cmd, &r.Note, &r.DryRun, &r.by)
	mendFlags(cmd, &r.Mending)
	flags.StringVar(&r.chosen.ConsumerVersion, "consumer-version", "", "only those whose latest attempt this `version` of the software made")
	periodFlags(cmd, &r.chosen.Since, &r.chosen.Until, "that ended")
	parsedFlag(cmd, &r.chosen.Operation, "operation", notEmpty, "only this `operation`")
	choiceFlag(cmd, &r.chosen.Outcome, "outcome", ledger.Outcomes(), "only this `outcome` (default SUCCEEDED)")
	flags.IntVar(&r.chosen.Run, "run", 0, "refuse unless each key's new run has this `number`, so that the command is safe to repeat")
	flags.BoolVarP(&r.quiet, "quiet", "q", false, "list only the entries that are refused")
	flags.BoolVar(&r.all, "all", false, "rebuild the projection from every entry that succeeded")
	flags.StringVar(&r.rebuilding.Reset, "reset", "", "with --all, the `SQL` that empties the projection; it runs once, when live work has stopped")
	flags.BoolVar(&r.rebuilding.LeaveOutGone, "leave-out-gone", false, "with --all, go ahead without the entries whose payload is gone")
	p.csvFlag(cmd)
	for _, other := range []string{"consumer-version", "since", "until", "operation", "outcome", "run", "confirm-new-call", "csv"} {
		cmd.MarkFlagsMutuallyExclusive("all", other)
	}
	cmd.RunE = p.Action(func(ctx context.Context, args []string) error {
		switch {
		case r.all && len(args) > 0:
			return Usagef("give keys or --all, not both")
		case r.all:
			return p.rebuild(ctx, r)
		case flags.Changed("reset") || r.rebuilding.LeaveOutGone:
			return Usagef("--reset and --leave-out-gone go with --all")
		}
		return p.redo(ctx, r, args)
	})
	return cmd
}

func notEmpty(value string) (string, error) {
	if value == "" {
		return "", errors.New("give it a value, or leave it out")
	}
	return value, nil
}

func (p *Program) redo(ctx context.Context, r redoRequest, args []string) error {
	for _, arg := range distinct(args) {
		key, err := event.ParseKey(arg)
		if err != nil {
			return UsageError{err}
		}
		r.chosen.Keys = append(r.chosen.Keys, key)
	}
	operator, err := p.operatorOf(ctx, r.by, &r.consumer)
	if err != nil {
		return err
	}
	return p.printMended(ctx, operator.Redo(ctx, r.consumer, r.chosen, r.Mending), mendedView{Consumer: r.consumer, By: operator.Name, DryRun: r.DryRun}, r.quiet)
}

// printMended lists the entries, each as a copy of like, and sums them up on standard error.
func (p *Program) printMended(ctx context.Context, all iter.Seq2[recovery.Mended, error], like mendedView, quiet bool) (err error) {
	rows, meter := p.newList(like), p.newMeter(ctx, "reopening", !quiet)
	reopened, refused, warning := 0, 0, ""
	for one, failure := range all {
		view := like
		view.keyView, view.Run = viewKey(&one.Key), OrNull(one.Run)
		if one.EarlierRun > 0 {
			view.EarlierRun, view.EarlierDestination = &one.EarlierRun, OrNull(one.EarlierDestination)
			warning = " Onceward undoes no earlier write: unless the new run replaces it, there will be two."
		}
		switch err = failure; {
		case err != nil:
		case one.Refusal != nil:
			view.Refusal = new(one.Refusal.Error())
			refused, err = refused+1, rows.add(view)
		case quiet:
			reopened++
		default:
			reopened, err = reopened+1, rows.add(view)
		}
		if err != nil {
			break
		}
		meter.Set(int64(reopened+refused), -1)
	}
	meter.Clear()
	err = rows.end(err)
	if err == nil || reopened > 0 {
		_, _ = fmt.Fprintf(p.Stderr, "%s %s run again%s.%s\n", plural(reopened, "entry", "entries"), Either(like.DryRun, "would", "will"),
			Either(like.DryRun || reopened == 0, "", ", when a worker of "+like.Consumer+" next looks"), warning)
	}
	if err == nil && reopened+refused == 0 {
		p.Log.WarnContext(ctx, "no entry matches; `deliveries --json` shows the versions, and only successes are taken without --outcome")
	}
	if err == nil && refused > 0 {
		err = needsPerson{fmt.Errorf("%s refused", plural(refused, "entry was", "entries were"))}
	}
	return err
}

func (p *Program) rebuild(ctx context.Context, r redoRequest) error {
	app, err := p.appOf(ctx, &r.consumer, duties{consume: true, offline: true})
	if err != nil {
		return err
	}
	operator, meter, how := app.Operator(OperatorName(r.by)), p.newMeter(ctx, "rebuilding", false), r.rebuilding
	how.Note, how.DryRun, how.Resend = r.Note, r.DryRun, r.Resend
	how.Progress = func(done, total int) { meter.Set(int64(done), int64(total)) }
	done, err := operator.Rebuild(ctx, r.consumer, how)
	meter.Clear()
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted after " + strconv.Itoa(done.Entries) + "; if the rebuild had begun, live work waits until you run this again")
	}
	if err != nil {
		return err
	}
	said := fmt.Sprintf("%s %s again", Either(r.DryRun, "Would run", "Ran"), plural(done.Entries, "entry", "entries"))
	said += Either(done.Resumed, ", going on from an earlier start, with no reset.", ".")
	said += Either(done.LeftOut > 0, " Left out "+plural(done.LeftOut, "entry", "entries")+" whose payload is gone.", "")
	err = PrintResult(p, struct {
		Consumer   string `json:"consumer"`
		Entries    int    `json:"entries"`
		LeftOut    int    `json:"left_out"`
		Unfinished int    `json:"unfinished"`
		Resumed    bool   `json:"resumed"`
		By         string `json:"decided_by"`
		DryRun     bool   `json:"dry_run"`
	}{r.consumer, done.Entries, done.LeftOut, done.Unfinished, done.Resumed, operator.Name, r.DryRun}, said)
	switch {
	case done.Unfinished > 0 && !r.DryRun:
		err = cmp.Or[error](err, needsPerson{fmt.Errorf("the projection is not whole: %s failed, or waits behind one that did; see `%s status`", plural(done.Unfinished, "entry", "entries"), p.name)})
	case done.LeftOut > 0 && !how.LeaveOutGone:
		err = cmp.Or[error](err, needsPerson{errors.New("the projection is not whole, since payloads were pruned or erased during the rebuild")})
	}
	return err
}
