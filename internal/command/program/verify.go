package program

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/replay"
)

type discrepancyView struct {
	Consumer string                 `json:"consumer"`
	Kind     replay.DiscrepancyKind `json:"kind"`
	keyView
	Step    *string `json:"step"`
	EventID *string `json:"event_id"`
	originView
	Detail string `json:"detail"`
	Mend   string `json:"mend"`

	amongSeveral bool
}

func viewDiscrepancy(consumer string, d replay.Discrepancy, amongSeveral bool) discrepancyView {
	v := discrepancyView{Consumer: consumer, Kind: d.Kind, keyView: viewKey(d.Key), Step: OrNull(d.Step), EventID: OrNull(d.EventID), Detail: d.Detail, Mend: d.Mend, amongSeveral: amongSeveral}
	if at := d.Place; at != nil {
		v.originView = viewOrigin(at.Topic, &event.Position{Partition: at.Partition, Offset: at.Offset})
	}
	return v
}

func (d discrepancyView) columns() []string {
	return d.line("CONSUMER", "DISCREPANCY", "KEY", "STEP", "POSITION", "DETAIL", "MEND")
}

func (d discrepancyView) cells() []string {
	return d.line(d.Consumer, string(d.Kind), cell(d.Key), cell(d.Step), d.position(), d.Detail, d.Mend)
}

// line leaves the consumer out of a table that covers only one.
func (d discrepancyView) line(consumer string, rest ...string) []string {
	if d.amongSeveral {
		return append([]string{consumer}, rest...)
	}
	return rest
}

// verifyRequest is what one run of verify is asked to do.
type verifyRequest struct {
	consumers []string
	all       bool
	check     replay.Check

	fromOutbox bool
	producer   producerFlags
}

func (p *Program) verifyCommand() *cobra.Command {
	var r verifyRequest
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check the topic against the ledger, and the ledger against the destination",
		Long: `Check the topic against the ledger, and the ledger against the destination.

Every topic must exist and have lost nothing unread, every record must have a disposition, every entry
that succeeded must have its effect at the destination once, and nothing may be overdue. It changes
no entry, and exits 3 if it finds a discrepancy. Its last line says what was checked, and what was not.
If its role may write, it records the run for status and the console.`,
		Example: `  onceward verify --consumer desk
  onceward verify --consumer charges --consumer refunds --since 26h --json
  onceward verify --all --from-outbox
  onceward verify --all --strict --since 26h`,
		RunE: p.Action(func(ctx context.Context, _ []string) error { return p.verify(ctx, r) }),
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&r.consumers, "consumer", nil, "the consumer's `name`, if there are several; may be repeated")
	flags.BoolVar(&r.all, "all", false, "verify every consumer")
	flags.BoolVar(&r.check.Strict, "strict", false, "also exit 3 for anything that could not be checked, and for an open conflict or invalid record")
	flags.BoolVar(&r.fromOutbox, "from-outbox", false, "also check that every event in the relay's published log has arrived")
	r.producer.add(cmd)
	cmd.MarkFlagsMutuallyExclusive("consumer", "all")
	parsedFlag(cmd, &r.check.Since, "since", parseMoment, "only records and effects from this `time` on: "+text.TimeForms)
	parsedFlag(cmd, &r.check.Wait, "wait", parseWait, "how `long` a consumer that is behind may stand still before its unread records count (default 5s)")
	p.csvFlag(cmd)
	return cmd
}

// parseWait keeps 0s from meaning the default, as a zero Wait does.
func parseWait(value string) (time.Duration, error) {
	wait, err := text.ParseDuration(value)
	return max(wait, time.Nanosecond), err
}

func (p *Program) verify(ctx context.Context, r verifyRequest) error {
	if !r.fromOutbox && r.producer != (producerFlags{}) {
		return Usagef("the producer's database and schema are read only with --from-outbox")
	}
	r.consumers = distinct(r.consumers)
	app, err := p.app(ctx, duties{consume: true, only: r.consumers})
	if err == nil && r.fromOutbox {
		r.check.Outbox = &replay.Database{}
		*r.check.Outbox, err = p.producer(ctx, r.producer)
	}
	if _, misuse := errors.AsType[UsageError](err); misuse {
		return err
	}
	if err != nil {
		none := verdict{consumers: r.consumers, since: r.check.Since, err: err}
		none.omit("everything", "everything, since the check could not begin")
		return errors.Join(err, p.printVerdict(none, ""))
	}
	names := app.Consumers()
	if len(names) > 1 && len(r.consumers) == 0 && !r.all {
		return Usagef("choose a consumer with --consumer: %s; or give --all", strings.Join(names, ", "))
	}
	verdicts := p.verifyEach(ctx, app, r.check, r.producer)
	if len(names) > 1 {
		for _, v := range verdicts {
			err = cmp.Or(err, p.printVerdict(v, v.consumers[0]+": "))
		}
	}
	total := sumVerdicts(verdicts)
	if len(r.consumers) == 0 {
		total.omitOthers(ctx, app.Ledger())
	}
	err = cmp.Or(err, p.printVerdict(total, ""))
	return cmp.Or(total.err, err, judgeVerdicts(verdicts, total, r.check.Strict))
}

// verifyEach lists the discrepancies of all the app's consumers as one table. A consumer that cannot be checked does not stop the next.
func (p *Program) verifyEach(ctx context.Context, app *onceward.App, check replay.Check, producer producerFlags) (verdicts []verdict) {
	several := len(app.Consumers()) > 1
	rows := p.newList(discrepancyView{amongSeveral: several})
	var failure error
	for _, name := range app.Consumers() {
		v := verdict{consumers: []string{name}, since: check.Since, fromOutbox: check.Outbox != nil}
		meter := p.newMeter(ctx, "verifying", false)
		check.Each = func(d replay.Discrepancy) error {
			meter.Clear()
			v.cause, d.Mend = cmp.Or(v.cause, d.Detail), p.OwnCommand(producer.inMend(d.Mend))
			return rows.add(viewDiscrepancy(name, d, several))
		}
		check.Progress = func(checked int64) { meter.Set(checked, -1) }
		v.Proof, v.err = app.Verify(ctx, name, check)
		meter.Clear()
		verdicts, failure = append(verdicts, v), cmp.Or(failure, v.err)
	}
	if err := rows.end(failure); failure == nil {
		verdicts[0].err = err
	}
	return verdicts
}
