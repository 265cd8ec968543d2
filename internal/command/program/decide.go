package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/user"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

type rulingView struct {
	ID       *int64 `json:"id"`
	Consumer string `json:"consumer"`
	keyView
	Decision recovery.Choice `json:"decision"`
	By       string          `json:"decided_by"`
	DryRun   bool            `json:"dry_run"`
	State    *ledger.State   `json:"state"`
	Outcome  *ledger.Outcome `json:"outcome"`
	Caveat   *string         `json:"caveat"`
}

func (rulingView) columns() []string {
	return []string{"ID", "KEY", "DECISION", "ENTRY_IS_THEN", "CAVEAT"}
}

func (r rulingView) cells() []string {
	decision := string(r.Decision)
	if r.DryRun {
		decision += " (dry run)"
	}
	return []string{cell(r.ID), cell(r.Key), decision, strings.TrimSpace(cell(r.State) + " " + cell(r.Outcome)), cell(r.Caveat)}
}

// decider is one run of a deciding command.
type decider struct {
	recovery.Decision
	operator        recovery.Operator
	books           *ledger.Ledger
	filter          ledger.ReviewFilter
	rate            float64
	quiet, neverRan bool
	// payloadFile, unless empty, has a corrected payload for a retry, which is then a mend.
	payloadFile string
	mending     recovery.Mending
}

func (p *Program) decideCommands() []*cobra.Command {
	return []*cobra.Command{
		p.decideCommand(recovery.Retry, "Give an entry another try", `
A failed entry gets a new budget. An unknown write gets one attempt, once, and only with
--confirm-no-effect and a --note of how you know; no filter ever chooses one. An invalid record is
read again, under today's settings. A SKIPPED entry is retried by its key. If only Finish failed, only
that runs again. A record from before the horizon of retention.keys runs only with --confirm-never-ran
and a --note.

With --payload, an invalid record or a failed entry runs with a file that you have corrected. The
ledger keeps the original.`,
			`  onceward review retry 12 --note "the table exists now"
  onceward review retry 13 --confirm-no-effect --note "no such charge in the dashboard"
  onceward review retry 14 --payload fixed.json --note "the amount lacked its currency"
  onceward review retry --consumer billing --reason "does not exist" --dry-run
  onceward review retry --consumer billing --consumer-version v41 --rate 200 --note "mended in v42"`),
		p.decideCommand(recovery.Succeeded, "Record that the write did take effect", `
Any later steps of the entry then run.`,
			`  onceward review succeeded 13 --destination ch_3Nx --note "found in the dashboard"`),
		p.decideCommand(recovery.Failed, "Give an entry up, as having had no effect", `
Its finished steps are compensated where they can be, and its request's later entries go on.`,
			`  onceward review failed 12 --note "the customer cancelled"`),
		p.decideCommand(recovery.Dismiss, "Close a conflict, an invalid record, a gap, or a late write or signal", `
No entry changes. If a conflict's received payload is the right one, accept it instead.`,
			`  onceward review dismiss 1 --note "sent again as revision 2"
  onceward review dismiss --consumer desk --kind invalid`),
	}
}

func (p *Program) decideCommand(choice recovery.Choice, short, more, example string) *cobra.Command {
	d := &decider{Decision: recovery.Decision{Choice: choice}}
	cmd := &cobra.Command{Use: string(choice) + " [ID...]", Short: short, Long: short + ".\n" + more, Example: example, Args: cobra.ArbitraryArgs}
	flags := cmd.Flags()
	changeFlags(cmd, &d.Note, &d.DryRun, &d.operator.Name)
	if choice == recovery.Succeeded {
		cmd.Use, cmd.Args = "succeeded ID --destination REFERENCE", cobra.ExactArgs(1)
		flags.StringVar(&d.Destination, "destination", "", "the `reference` to what was written")
		_ = cmd.MarkFlagRequired("destination")
	} else {
		reviewFilterFlags(cmd, &d.filter, choice.Kinds())
		rateFlag(cmd, &d.rate, "decisions")
		flags.BoolVarP(&d.quiet, "quiet", "q", false, "with a filter, print only the count")
		p.csvFlag(cmd)
	}
	if choice == recovery.Retry {
		cmd.Use = "retry [ID... | KEY]"
		flags.BoolVar(&d.ConfirmNoEffect, "confirm-no-effect", false, "state that you checked, and the unknown write did not happen")
		flags.BoolVar(&d.neverRan, "confirm-never-ran", false, "state that the records are no repeats of keys that retention has forgotten")
		parsedFlag(cmd, &d.payloadFile, "payload", notEmpty, "the `file` with a corrected payload, or - for standard input")
		mendFlags(cmd, &d.mending)
	}
	cmd.RunE = p.Action(func(ctx context.Context, args []string) error { return p.decide(ctx, d, args) })
	return cmd
}

// changeFlags adds those that every command has which changes an entry or an event.
func changeFlags(cmd *cobra.Command, note *string, dryRun *bool, by *string) {
	cmd.Flags().StringVar(note, "note", "", "the `reason`, for the record")
	cmd.Flags().BoolVar(dryRun, "dry-run", false, "show what would happen, and change nothing")
	ByFlag(cmd, by)
}

// ByFlag adds --by.
func ByFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "by", "", "your `name`, for the record (ONCEWARD_OPERATOR, else your login)")
}

// Operator returns the person at the keyboard, and the ledger.
func (p *Program) Operator(ctx context.Context, name string) (recovery.Operator, *ledger.Ledger, error) {
	s, pool, err := p.Migrated(ctx)
	if err != nil {
		return recovery.Operator{}, nil, err
	}
	return recovery.Operator{Pool: pool, Schema: s.Schema, Name: OperatorName(name)}, ledger.Open(pool, ledger.Config{Schema: s.Schema}), nil
}

// OperatorName returns the name to record for the person at the keyboard.
func OperatorName(given string) string {
	login := "uid " + strconv.Itoa(os.Getuid())
	if current, err := user.Current(); err == nil {
		login = cmp.Or(current.Username, login)
	}
	return cmp.Or(strings.TrimSpace(given), strings.TrimSpace(os.Getenv("ONCEWARD_OPERATOR")), os.Getenv("SUDO_USER"), login)
}

func (p *Program) decide(ctx context.Context, d *decider, args []string) (err error) {
	if d.neverRan && d.payloadFile != "" {
		d.mending.ConfirmNeverRan = true
	} else if d.neverRan {
		d.Choice = recovery.NeverRan
	}
	switch narrowed := d.filter != (ledger.ReviewFilter{Consumer: d.filter.Consumer}); {
	case d.Destination == "REFERENCE":
		return Usagef("put the reference to what was written, such as the charge's id, in the place of REFERENCE")
	case d.payloadFile != "" && (len(args) != 1 || strings.Contains(args[0], "|") || d.ConfirmNoEffect):
		return Usagef("--payload corrects one review, so give its id alone")
	case d.payloadFile == "" && d.mending != recovery.Mending{}:
		return Usagef("--confirm-new-call, --with-later and --resend go with --payload")
	case len(args) > 0 && narrowed:
		return Usagef("give ids or a filter, not both")
	case len(args) == 0 && d.filter == ledger.ReviewFilter{}:
		return Usagef("give a review's id, or choose reviews with --consumer or --kind, or another filter")
	case len(args) == 0 && d.ConfirmNoEffect:
		return Usagef("--confirm-no-effect is said of reviews one by one, so give their ids")
	case len(args) == 0:
		return p.decideAll(ctx, d)
	case d.Choice == recovery.Retry && len(args) == 1 && strings.Contains(args[0], "|"):
		return p.retryByKey(ctx, d, args[0])
	}
	ids, err := parseReviewIDs(args)
	if err != nil {
		return err
	}
	if err := p.seat(ctx, d); err != nil {
		return err
	}
	rows := p.newList(rulingView{})
	for i := 0; err == nil && i < len(ids); i++ {
		var view rulingView
		if view, err = d.decideOne(ctx, ids[i], p.Stdin); err == nil {
			err = rows.add(view)
		}
	}
	return rows.end(err)
}

// seat connects the decider. Only a retry may need a consumer's handler.
func (p *Program) seat(ctx context.Context, d *decider) (err error) {
	if d.Choice != recovery.Retry && d.Choice != recovery.NeverRan {
		d.operator, d.books, _, err = p.operatorWithCode(ctx, d.operator.Name)
		return err
	}
	app, err := p.app(ctx, duties{desk: true, offline: true})
	if err == nil {
		d.operator, d.books = app.Operator(OperatorName(d.operator.Name)), app.Ledger()
	}
	return err
}

func (d *decider) decideOne(ctx context.Context, id int64, stdin io.Reader) (rulingView, error) {
	review, err := d.books.Review(ctx, id)
	if err != nil {
		return rulingView{}, err
	}
	if consumer := d.filter.Consumer; consumer != "" && review.Consumer != consumer {
		return rulingView{}, Usagef("review %d is of consumer %s, not %s", id, review.Consumer, consumer)
	}
	if d.payloadFile != "" {
		ruling, err := d.amend(ctx, review, stdin)
		return d.view(&id, review.Consumer, review.Key, ruling), err
	}
	ruling, err := d.operator.Decide(ctx, id, d.Decision)
	if review.Kind == ledger.ReviewUnknown && d.Choice == recovery.Retry && errors.Is(err, recovery.ErrNotAllowed) && (!d.ConfirmNoEffect || d.Note == "") {
		err = fmt.Errorf("%w (--confirm-no-effect --note …)", err)
	}
	return d.view(&id, review.Consumer, review.Key, ruling), err
}

func (p *Program) decideAll(ctx context.Context, d *decider) (err error) {
	if err = p.seat(ctx, d); err == nil && d.filter.Consumer != "" {
		err = p.chooseConsumer(ctx, d.books, &d.filter.Consumer)
	}
	if err != nil {
		return err
	}
	var (
		rows, meter   = p.newList(rulingView{}), p.newMeter(ctx, "deciding", !d.quiet)
		decided, left int
		refusal       error
	)
	for one, failure := range d.operator.DecideAll(ctx, recovery.Selection{Filter: d.filter, Rate: d.rate}, d.Decision) {
		switch err = failure; {
		case err != nil:
		case one.Refusal != nil:
			left, refusal = left+1, cmp.Or(refusal, fmt.Errorf("review %d: %w", one.Review.ID, one.Refusal))
		case d.quiet:
			decided++
		default:
			decided, err = decided+1, rows.add(d.view(&one.Review.ID, one.Review.Consumer, one.Review.Key, one.Ruling))
		}
		if meter.Set(int64(decided+left), -1); err != nil {
			break
		}
	}
	meter.Clear()
	if err = rows.end(err); err != nil && decided == 0 {
		return err
	}
	if d.quiet && p.Flags.JSON {
		err = cmp.Or(err, Encoder(p.Stdout).Encode(struct {
			Decided  int  `json:"decided"`
			LeftOpen int  `json:"left_open"`
			DryRun   bool `json:"dry_run"`
		}{decided, left, d.DryRun}))
	} else {
		_, _ = fmt.Fprintf(p.Stderr, "%s %s: %s.\n", Either(d.DryRun, "Would decide", "Decided"), plural(decided, "review", "reviews"), d.Choice)
	}
	if err == nil && left > 0 {
		err = needsPerson{fmt.Errorf("%s open; the first is %s", plural(left, "review stays", "reviews stay"), refusal.Error())}
	}
	return err
}

func (d *decider) view(id *int64, consumer string, key *event.Key, r recovery.Ruling) rulingView {
	return rulingView{id, consumer, viewKey(key), d.Choice, d.operator.Name, d.DryRun, OrNull(r.State), OrNull(r.Outcome), OrNull(r.Caveat)}
}

func (p *Program) retryByKey(ctx context.Context, d *decider, arg string) error {
	key, operator, _, err := p.findEntry(ctx, arg, d.operator.Name, &d.filter.Consumer)
	if err != nil {
		return err
	}
	d.operator = operator
	ruling, err := d.operator.RetrySkipped(ctx, d.filter.Consumer, key, d.Decision)
	return printList(p, listOf([]recovery.Ruling{ruling}, err), 0,
		func(r recovery.Ruling) rulingView { return d.view(nil, d.filter.Consumer, &key, r) })
}
