package program

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/admin"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/command/advice"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/retry"
)

type reconciledView struct {
	Consumer string `json:"consumer"`
	keyView
	Step     *string       `json:"step"`
	Lookup   *retry.Answer `json:"lookup"`
	Resolved bool          `json:"resolved"`
	State    ledger.State  `json:"state"`
	Reason   *string       `json:"reason"`
	Mend     *string       `json:"mend"`
}

func (reconciledView) columns() []string {
	return []string{"CONSUMER", "KEY", "STEP", "LOOKUP", "RESOLVED", "STATE", "REASON", "MEND"}
}

func (r reconciledView) cells() []string {
	return []string{r.Consumer, cell(r.Key), cell(r.Step), cell(r.Lookup), Either(r.Resolved, "yes", "no"), string(r.State), cell(r.Reason), cell(r.Mend)}
}

func (p *Program) reconcileCommand() *cobra.Command {
	d := duties{consume: true, offline: true}
	cmd := &cobra.Command{
		Use:   "reconcile",
		Short: "Look up every unknown outcome now, and report each",
		Long: `Look up every unknown outcome now, those in review included, and report each.

It only reads from destinations, and needs no Kafka. It exits 3 while something is unresolved.`,
		Example: "  onceward reconcile\n  onceward reconcile --consumer charges --json",
		RunE:    p.Action(func(ctx context.Context, _ []string) error { return p.reconcile(ctx, d) }),
	}
	cmd.Flags().StringSliceVar(&d.only, "consumer", nil, "only the consumer with this `name`; may be repeated")
	p.csvFlag(cmd)
	return cmd
}

func (p *Program) reconcile(ctx context.Context, d duties) error {
	app, err := p.app(ctx, d)
	if err != nil {
		return err
	}
	names := d.only
	if len(names) == 0 {
		if names, err = app.Ledger().Consumers(ctx); err != nil {
			return err
		}
	}
	unknown := 0
	err = printList(p, func(yield func(reconciledView, error) bool) {
		for _, name := range names {
			outcomes := app.Reconcile(ctx, name)
			if !slices.Contains(app.Consumers(), name) {
				// Its lookup is in another program, but it would be wrong to report that all is known.
				outcomes = admin.Unresolved(ctx, app.Ledger(), name)
			}
			for r, err := range outcomes {
				if !r.Resolved {
					unknown++
				}
				view := reconciledView{name, viewKey(&r.Key), OrNull(r.Step), OrNull(r.Lookup), r.Resolved, r.State, OrNull(r.Reason), nil}
				if err == nil && (!r.Resolved || r.State == ledger.NeedsReview) {
					view.Mend, err = p.mendOfEntry(ctx, app.Ledger(), name, r.Key)
				}
				if !yield(view, err) {
					return
				}
			}
		}
	}, 0, func(r reconciledView) reconciledView { return r })
	if err == nil && unknown > 0 {
		err = needsPerson{fmt.Errorf("%s still unknown; `onceward ledger show --consumer NAME KEY` says what to do", plural(unknown, "outcome is", "outcomes are"))}
	}
	return err
}

// mendOfEntry lists what a person can do about an entry that a lookup has just failed to settle.
func (p *Program) mendOfEntry(ctx context.Context, books *ledger.Ledger, consumer string, key event.Key) (*string, error) {
	report, err := books.Report(ctx, consumer, key)
	next := slices.DeleteFunc(advice.Summarize(report).Next, func(a advice.Action) bool { return strings.HasPrefix(a.Command, "onceward reconcile") })
	if len(next) == 0 {
		next = []advice.Action{{When: "to see what it waits for", Command: "onceward ledger show --consumer " + consumer + " -- " + text.ShellWord(key.String())}}
	}
	p.nameProgram(next)
	return new(strings.Join(pg.Column(next, func(a *advice.Action) string { return a.When + ": " + a.Command }), "; ")), err
}
