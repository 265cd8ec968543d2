package program

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"

	"github.com/onceward/onceward/outbox"
)

type delayedView struct {
	ID         int64     `json:"id"`
	Topic      string    `json:"topic"`
	RequestID  string    `json:"request_id"`
	Revision   *int64    `json:"revision"`
	Operation  *string   `json:"operation"`
	EventID    string    `json:"event_id"`
	Bytes      int       `json:"bytes"`
	EnqueuedAt time.Time `json:"enqueued_at"`
	NotBefore  time.Time `json:"not_before"`
}

func viewDelayed(d outbox.Delayed) delayedView {
	return delayedView{d.ID, d.Topic, d.RequestID, d.Revision, OrNull(d.Operation), d.EventID, d.Bytes, d.EnqueuedAt.UTC(), d.NotBefore.UTC()}
}

func (delayedView) columns() []string {
	return []string{"ID", "TOPIC", "REQUEST_ID", "REVISION", "OPERATION", "NOT_BEFORE"}
}

func (d delayedView) cells() []string {
	return []string{strconv.FormatInt(d.ID, 10), d.Topic, d.RequestID, cell(d.Revision), cell(d.Operation), timeCell(&d.NotBefore)}
}

func (p *Program) outboxCancelCommand() *cobra.Command {
	var c outbox.Cancelling
	cmd := &cobra.Command{
		Use: "cancel ID", Short: "Withdraw a delayed event before it is sent", Args: cobra.ExactArgs(1),
		Long: `Withdraw a delayed event before it is sent.

ID is the number that ` + "`onceward outbox list --delayed`" + ` shows, or the event's own id. If a number is both, write
row:ID. The event is kept on record among the discarded ones. It exits 3 if that was not in time.`,
		Example: `  onceward outbox cancel 1207 --note "the customer has paid by phone"`,
		RunE:    p.Action(func(ctx context.Context, args []string) error { return p.cancelTimer(ctx, args[0], c) }),
	}
	changeFlags(cmd, &c.Note, &c.DryRun, &c.By)
	return cmd
}

func (p *Program) cancelTimer(ctx context.Context, arg string, c outbox.Cancelling) error {
	operator, _, err := p.Operator(ctx, c.By)
	if err != nil {
		return err
	}
	c.By = operator.Name
	box := outbox.Outbox{Schema: operator.Schema}
	id, err := timerID(ctx, box, operator.Pool, arg)
	inTime := false
	if err == nil && id != nil {
		inTime, err = box.Cancel(ctx, operator.Pool, *id, c)
	}
	if err != nil {
		return err
	}
	said := Either(c.DryRun, "The event would be withdrawn in time.", "The event is withdrawn in time, and will not be sent.")
	err = PrintResult(p, struct {
		ID     *int64 `json:"id"`
		InTime bool   `json:"in_time"`
		By     string `json:"decided_by"`
		DryRun bool   `json:"dry_run"`
	}{id, inTime, c.By, c.DryRun}, Either(inTime, said, "Too late: nothing was withdrawn."))
	if err == nil && !inTime {
		err = needsPerson{fmt.Errorf("no delayed event has the id %q, so it is sent, on its way or withdrawn, or the id is wrong; "+
			"`onceward outbox list --delayed` shows the ids, and "+
			"`onceward ledger cancel` withdraws work at its consumer", arg)}
	}
	return err
}

// timerID returns the number of the row that arg names, or nil if it names none. An event's own id may be a number too.
func timerID(ctx context.Context, box outbox.Outbox, pool *pgxpool.Pool, arg string) (id *int64, _ error) {
	for d, err := range box.Delayed(ctx, pool, outbox.Filter{}) {
		switch {
		case err != nil:
			return nil, err
		case d.EventID != arg && strconv.FormatInt(d.ID, 10) != strings.TrimPrefix(arg, rowMark):
		case id != nil:
			return nil, Usagef("%q names both the delayed events %d and %d; give one as row:%[2]d or row:%[3]d", arg, *id, d.ID)
		default:
			id = &d.ID
		}
	}
	if number, err := strconv.ParseInt(strings.TrimPrefix(arg, rowMark), 10, 64); id == nil && err == nil {
		// It may have been cancelled before.
		return &number, nil
	}
	return id, nil
}

// rowMark says that what follows is a row's number.
const rowMark = "row:"
