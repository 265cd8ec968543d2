package console

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/command/advice"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/outbox"
	"github.com/onceward/onceward/recovery"
)

// window is a range of time that the charts can show.
type window struct {
	Name, Words string
	Period      time.Duration
	periods     int
}

var windows = []window{
	{"1h", "hour", time.Minute, 60},
	{"6h", "6 hours", 6 * time.Minute, 60},
	{"24h", "24 hours", 30 * time.Minute, 48},
	{"7d", "7 days", 3 * time.Hour, 56},
	{"30d", "30 days", 12 * time.Hour, 60},
}

type overviewPage struct {
	frame
	Outbox    outbox.Backlog
	Consumers []consumerRow
	Total     consumerRow
	// LagKnown says that Total has the lag of every consumer.
	LagKnown, NoBrokers bool
	// All is well only if there are no Findings, and nothing is NotChecked.
	Findings   []finding
	NotChecked []string
	Jobs       []jobRow
	OtherJobs  int

	// Consumer is the one that the charts show, or empty for all.
	Consumer string
	Window   window
	Windows  []window
	Charts   charts
}

type consumerRow struct {
	onceward.ConsumerStatus
	Recorded, Unfinished, InReview, Behind int
}

// finding is advice, and the page that shows its subject, if one does.
type finding struct {
	advice.Action
	Link string
}

func (c *console) overview(v *visit) (view, error) {
	names := pg.Column(windows, func(w *window) string { return w.Name })
	name, err := oneOf(v, "range", names)
	if err != nil {
		return nil, err
	}
	o, err := c.app.Status(v.Context())
	if err != nil {
		return nil, err
	}
	p := &overviewPage{
		frame:  frame{template: "overview", Title: "Overview", Section: "overview"},
		Outbox: o.Outbox, Consumer: v.param("consumer"), Window: windows[max(slices.Index(names, name), 0)], Windows: windows,
	}
	p.LagKnown, p.NoBrokers, p.NotChecked = o.BrokerErr == nil, errors.Is(o.BrokerErr, onceward.ErrNoBrokers), advice.NotChecked(o)
	for _, action := range advice.ForStatus(o) {
		p.Findings = append(p.Findings, finding{action, pageFor(action.Command)})
	}
	p.addJobs(o.Jobs)
	var charted []string
	for _, consumer := range o.Consumers {
		p.add(consumer)
		if p.Consumer == "" || p.Consumer == consumer.Name {
			charted = append(charted, consumer.Name)
		}
	}
	if p.Consumer != "" && charted == nil {
		return nil, errNoConsumer
	}
	periods, err := c.app.Ledger().TotalActivity(v.Context(), charted, p.Window.Period, p.Window.periods)
	p.Charts = draw(periods, p.Window)
	if len(o.ShardsDown) > 0 {
		// The page says that its sums leave those out.
		err = pg.UnlessDown(err)
	}
	return p, err
}

var errNoConsumer = refuse(http.StatusNotFound, "No consumer has that name.")

func (p *overviewPage) add(c onceward.ConsumerStatus) {
	row := consumerRow{ConsumerStatus: c, Recorded: c.Entries[ledger.Recorded]}
	for state, n := range c.Entries {
		if state != ledger.Recorded {
			row.Unfinished += n
		}
	}
	for _, n := range c.Reviews {
		row.InReview += n
	}
	if c.Lag != nil {
		row.Behind = int(*c.Lag)
	} else {
		p.LagKnown = false
	}
	p.Consumers = append(p.Consumers, row)
	p.Total.Recorded += row.Recorded
	p.Total.Unfinished += row.Unfinished
	p.Total.InReview += row.InReview
	p.Total.Behind += row.Behind
	p.Total.Unknown += row.Unknown
	p.Total.Overdue += row.Overdue
}

func pageFor(command string) string {
	verb, consumer, _ := strings.Cut(strings.TrimPrefix(command, "onceward "), " --consumer ")
	switch verb {
	case "reconcile":
		return link("entries", "consumer", consumer, "only", "unknown")
	case "ledger list --overdue":
		return link("entries", "consumer", consumer, "only", "overdue")
	case "review summary":
		return link("reviews", "consumer", consumer)
	case "outbox list":
		return link("outbox")
	case "resume":
		return "#consumers"
	}
	return ""
}

// consumers does without a shard that is down. Whatever then reads that shard reports it.
func (c *console) consumers(ctx context.Context) ([]string, error) {
	names, err := c.app.Ledger().Consumers(ctx)
	if names = append(names, c.app.Consumers()...); len(names) > 0 {
		err = pg.UnlessDown(err)
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), err
}

func (c *console) pauseOrResume(v *visit) (outcome, error) {
	consumer, choice, operator := v.field("consumer"), v.field("choice"), c.app.Operator(v.operator)
	known, err := c.consumers(v.Context())
	if err != nil {
		return outcome{}, err
	}
	var changed bool
	state := "paused"
	switch {
	case !slices.Contains(known, consumer):
		err = errNoConsumer
	case choice == "resume":
		state = "free to run"
		changed, err = resume(v, operator, consumer)
	case choice != "pause":
		err = errNoChoice
	case v.field("note") == "":
		err = errNoNote
	default:
		changed, err = operator.Pause(v.Context(), consumer, recovery.Pausing{Note: v.field("note")})
	}
	switch {
	case err != nil:
		return outcome{}, ofWrite(err)
	case !changed:
		return outcome{}, refuse(http.StatusConflict, "Consumer "+consumer+" was already "+state+".")
	}
	return c.changed(v, choice, "consumer "+consumer, "./", "Consumer "+consumer+" is now "+state+".")
}

// resume ends only the pause that the form's page showed, so that an old form cannot end one that nobody has seen.
func resume(v *visit, operator recovery.Operator, consumer string) (bool, error) {
	if v.field("paused_at") == "" {
		return operator.Resume(v.Context(), consumer)
	}
	pausedAt, err := time.Parse(time.RFC3339, v.field("paused_at"))
	if err != nil {
		return false, refuse(http.StatusBadRequest, "The form's paused_at is not a time.")
	}
	return operator.ResumeFrom(v.Context(), consumer, pausedAt)
}
