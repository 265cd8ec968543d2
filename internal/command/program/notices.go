package program

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

// noticeView is the answer to a cancel or a signal.
type noticeView struct {
	Consumer string `json:"consumer"`
	keyView
	Answer string `json:"answer"`
	Reason string `json:"reason"`
	By     string `json:"decided_by"`
	DryRun bool   `json:"dry_run"`
}

func (n noticeView) sentence() string {
	return text.Printable(fmt.Sprintf("%s%s: %s: %s.", Either(n.DryRun, "(Dry run) ", ""), n.Key, strings.ReplaceAll(n.Answer, "_", " "), n.Reason))
}

// notice is what the commands that cancel and signal share.
type notice struct {
	recovery.Decision
	consumer, by string
}

func (p *Program) noticeCommand(cmd *cobra.Command, send func(context.Context, recovery.Operator, noticeView, recovery.Decision) error) *cobra.Command {
	var n notice
	cmd.Args = cobra.ExactArgs(1)
	consumerFlag(cmd, &n.consumer)
	changeFlags(cmd, &n.Note, &n.DryRun, &n.by)
	cmd.RunE = p.Action(func(ctx context.Context, args []string) error {
		key, err := event.ParseKey(args[0])
		if err != nil {
			return UsageError{err}
		}
		operator, err := p.operatorOf(ctx, n.by, &n.consumer)
		if err != nil {
			return err
		}
		return send(ctx, operator, noticeView{Consumer: n.consumer, keyView: viewKey(&key), By: operator.Name, DryRun: n.DryRun}, n.Decision)
	})
	return cmd
}

func (p *Program) ledgerCancelCommand() *cobra.Command {
	return p.noticeCommand(&cobra.Command{
		Use: "cancel KEY", Short: "Withdraw the work under a key, even before it is delivered",
		Long: `Withdraw the work under a key, even before it is delivered.

It answers withdrawn, compensating, waiting (for a write that is not yet known) or too late. It exits 3
for the last. The consumer is then fenced off from the first release.`,
		Example: `  onceward ledger cancel --consumer charges 'O-7802|1|pay' --dry-run
  onceward ledger cancel --consumer charges 'O-7802|1|pay' --note "the customer phoned"`,
	}, func(ctx context.Context, operator recovery.Operator, view noticeView, d recovery.Decision) error {
		c, err := operator.Cancel(ctx, view.Consumer, *view.Key, d)
		if err != nil {
			return err
		}
		view.Answer, view.Reason = string(c.Answer), c.Reason
		err = PrintResult(p, struct {
			noticeView
			State   *ledger.State   `json:"state"`
			Outcome *ledger.Outcome `json:"outcome"`
		}{view, OrNull(c.State), OrNull(c.Outcome)}, view.sentence())
		if err == nil && c.Answer == recovery.CancelTooLate {
			err = needsPerson{errors.New("it is too late to cancel, and nothing changed; `onceward ledger show` says what took effect")}
		}
		return err
	})
}

func (p *Program) ledgerSignalCommand() *cobra.Command {
	var (
		signal  recovery.Signal
		outcome string
	)
	cmd := p.noticeCommand(&cobra.Command{
		Use: "signal KEY --step NAME --outcome succeeded|rejected", Short: "Say how a step ended that its destination had accepted",
		Long: `Say how a step ended that its destination had accepted.

It answers taken, kept (for a step that is not waiting yet), duplicate or in review (if it contradicts
what is known). It exits 3 for the last. The consumer is then fenced off from the first release.`,
		Example: `  onceward ledger signal --consumer charges 'O-7802|1|pay' --step charge --outcome succeeded --destination ch_3Nx
  onceward ledger signal --consumer charges 'O-7803|1|pay' --step charge --outcome rejected --note "expired at the bank"`,
	}, func(ctx context.Context, operator recovery.Operator, view noticeView, d recovery.Decision) error {
		signal.Outcome, signal.Reason = ledger.Outcome(strings.ToUpper(outcome)), d.Note
		r, err := operator.Signal(ctx, view.Consumer, *view.Key, signal, d)
		if err != nil {
			return err
		}
		view.Answer, view.Reason = string(r.Answer), r.Reason
		err = PrintResult(p, view, view.sentence())
		if err == nil && r.Answer == recovery.SignalInReview {
			err = needsPerson{errors.New("the signal contradicts what is known; see `onceward review list --kind late`")}
		}
		return err
	})
	cmd.Flags().StringVar(&signal.Step, "step", "", "the step's `name`")
	cmd.Flags().StringVar(&signal.Destination, "destination", "", "the `reference` to what was written")
	choiceFlag(cmd, &outcome, "outcome", []string{"succeeded", "rejected"}, "the step's `outcome`")
	_ = cmd.MarkFlagRequired("step")
	_ = cmd.MarkFlagRequired("outcome")
	return cmd
}
