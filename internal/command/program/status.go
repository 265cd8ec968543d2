package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/command/advice"
	"github.com/onceward/onceward/ledger"
)

type statusView struct {
	Outbox      backlogView     `json:"outbox"`
	Consumers   []standingView  `json:"consumers"`
	BrokerError *string         `json:"broker_error"`
	ReadOnly    bool            `json:"read_only"`
	ShardsDown  []shardDownView `json:"shards_down,omitempty"`
	NotChecked  []string        `json:"not_checked"`
	Next        []advice.Action `json:"next"`
	// Jobs have no part in Next, and so none in the exit code.
	Jobs []*jobView `json:"jobs"`
}

type shardDownView struct {
	Shard int    `json:"shard"`
	Error string `json:"error"`
}

type backlogView struct {
	Due           int     `json:"due"`
	Delayed       int     `json:"delayed"`
	Refused       int     `json:"refused"`
	OldestSeconds float64 `json:"oldest_seconds"`
	Relays        int     `json:"relays"`
	// DelayedEstimated says that too many events are delayed to count them.
	DelayedEstimated bool `json:"delayed_estimated"`
}

type standingView struct {
	Consumer string                    `json:"consumer"`
	Lag      *int64                    `json:"lag"`
	Entries  map[ledger.State]int      `json:"entries"`
	Reviews  map[ledger.ReviewKind]int `json:"reviews"`
	Overdue  int                       `json:"overdue"`
	Unknown  int                       `json:"unknown"`
	Gap      bool                      `json:"gap"`
	Stalled  bool                      `json:"stalled"`
	Paused   bool                      `json:"paused"`
	PausedBy *string                   `json:"paused_by"`
	PausedAt *time.Time                `json:"paused_at"`
	Note     *string                   `json:"note"`
	Horizon  *time.Time                `json:"horizon"`
}

func viewStatus(o onceward.Status) statusView {
	box := o.Outbox
	v := statusView{
		Outbox: backlogView{box.Due, box.Delayed, box.Refused, box.Oldest.Seconds(), box.Relays, box.DelayedEstimated}, Consumers: []standingView{},
		ReadOnly: o.ReadOnly, NotChecked: advice.NotChecked(o), Next: advice.ForStatus(o), Jobs: []*jobView{},
	}
	for i := range o.Jobs {
		v.Jobs = append(v.Jobs, viewJob(&o.Jobs[i]))
	}
	for _, down := range o.ShardsDown {
		v.ShardsDown = append(v.ShardsDown, shardDownView{down.Number, down.Err.Error()})
	}
	if o.BrokerErr != nil {
		v.BrokerError = new(o.BrokerErr.Error())
	}
	for _, c := range o.Consumers {
		s := standingView{
			Consumer: c.Name, Lag: c.Lag, Entries: withZeros(c.Entries, ledger.States()), Reviews: withZeros(c.Reviews, ledger.ReviewKinds()),
			Overdue: c.Overdue, Unknown: c.Unknown, Gap: c.Gap, Stalled: len(c.Stalled) > 0, Paused: c.Pause != nil,
		}
		s.Horizon = timeOrNull(c.Horizon.At)
		if s.Paused {
			s.PausedBy, s.PausedAt, s.Note = &c.Pause.By, timeOrNull(c.Pause.At), &c.Pause.Note
		}
		v.Consumers = append(v.Consumers, s)
	}
	return v
}

func withZeros[K comparable](counts map[K]int, keys []K) map[K]int {
	all := map[K]int{}
	for _, key := range keys {
		all[key] = counts[key]
	}
	return all
}

func (standingView) columns() []string {
	return []string{"CONSUMER", "LAG", "PENDING", "STARTED", "PARTIAL", "AWAITING", "RECONCILING", "IN_REVIEW", "FINISHING", "RECORDED", "OVERDUE", "OPEN_REVIEWS", "NOTE"}
}

func (s standingView) cells() []string {
	cells, note := []string{s.Consumer, cell(s.Lag)}, ""
	for _, state := range ledger.States() {
		cells = append(cells, strconv.Itoa(s.Entries[state]))
	}
	switch {
	case s.Gap:
		note = "stopped at a gap"
	case s.Paused:
		note = fmt.Sprintf("paused by %s: %s", *s.PausedBy, *s.Note)
	case s.Stalled:
		note = "makes no progress"
	}
	return append(cells, strconv.Itoa(s.Overdue), strconv.Itoa(sum(s.Reviews)), note)
}

func (v statusView) draw(g page) {
	box, oldest := v.Outbox, ""
	if box.Due > 0 {
		oldest = fmt.Sprintf(", the oldest for %v", time.Duration(box.OldestSeconds)*time.Second)
	}
	_, _ = fmt.Fprintf(g.out, "Outbox: %d waiting%s; %s%d delayed; %d refused; %s running\n",
		box.Due, oldest, Either(box.DelayedEstimated, "about ", ""), box.Delayed, box.Refused, plural(box.Relays, "relay", "relays"))
	section(g, "Consumers", v.Consumers)
	for _, c := range v.Consumers {
		if c.Horizon != nil {
			_, _ = fmt.Fprintf(g.out, "\nThe horizon of %s is at %s: an older record is held if its key is unknown.\n", text.Printable(c.Consumer), timeCell(c.Horizon))
		}
	}
	section(g, "Jobs", v.Jobs)
	if v.BrokerError != nil {
		_, _ = fmt.Fprintf(g.out, "\nLag is not known: %s\n", text.Printable(*v.BrokerError))
	}
	for _, down := range v.ShardsDown {
		_, _ = fmt.Fprintf(g.out, "\nNo answer: %s\n", text.Printable(down.Error))
	}
	for _, what := range v.NotChecked {
		_, _ = fmt.Fprintf(g.out, "\nNot checked: %s.\n", text.Printable(what))
	}
	switch {
	case len(v.Next) > 0:
	case slices.ContainsFunc(v.Jobs, func(j *jobView) bool { return j.trouble() != "" }):
		_, _ = fmt.Fprintln(g.out, "\nSee the notes on the jobs.")
	case len(v.NotChecked) > 0, slices.ContainsFunc(v.Jobs, func(j *jobView) bool { return j.Last.Verdict == ledger.JobNotChecked }):
		_, _ = fmt.Fprintln(g.out, "\nNothing was found in what was checked.")
	default:
		_, _ = fmt.Fprintln(g.out, "\nNothing needs a person.")
	}
	for _, action := range v.Next {
		_, _ = fmt.Fprintf(g.out, "\nNext, since %s:\n  %s\n", text.Printable(action.When), action.Command)
	}
}

func (p *Program) statusCommand() *cobra.Command {
	var (
		only  []string
		check bool
	)
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show backlog, lag, entries by state, what is overdue, and the next command to run",
		Example: "  onceward status\n  onceward status --consumer billing --json\n  onceward status --check",
		RunE: p.Action(func(ctx context.Context, _ []string) error {
			app, err := p.Desk(ctx)
			if err != nil {
				return err
			}
			overview, err := app.Status(ctx)
			if err == nil && len(only) > 0 {
				overview, err = narrowStatus(overview, only)
			}
			if err != nil {
				return err
			}
			v := viewStatus(overview)
			p.nameProgram(v.Next)
			if err := printPage(p, v, v.draw); err != nil || !check || len(v.Next) == 0 {
				return err
			}
			return needsPerson{errors.New(v.Next[0].When)}
		}),
	}
	cmd.Flags().StringSliceVar(&only, "consumer", nil, "only the consumer with this `name`; may be repeated")
	cmd.Flags().BoolVar(&check, "check", false, "exit 3 if something needs a person")
	return cmd
}

// narrowStatus leaves out the other consumers, and what is wrong with their topics.
func narrowStatus(s onceward.Status, names []string) (onceward.Status, error) {
	for _, name := range names {
		if !slices.ContainsFunc(s.Consumers, func(c onceward.ConsumerStatus) bool { return c.Name == name }) {
			return s, Usagef("no consumer is named %q, in the configuration or in the ledger", name)
		}
	}
	s.Consumers = slices.DeleteFunc(s.Consumers, func(c onceward.ConsumerStatus) bool { return !slices.Contains(names, c.Name) })
	all := s.Jobs
	s.Jobs = nil
	for _, job := range all {
		if slices.Contains(names, job.Consumer) {
			s.Jobs = append(s.Jobs, job)
		}
	}
	if s.BrokerUnreachable || errors.Is(s.BrokerErr, onceward.ErrNoBrokers) {
		return s, nil
	}
	s.BrokerErr = nil
	for _, c := range s.Consumers {
		s.BrokerErr = cmp.Or(s.BrokerErr, c.LagErr)
	}
	return s, nil
}
