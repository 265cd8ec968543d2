package program

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/ledger"
)

type entryView struct {
	Consumer string `json:"consumer"`
	keyView
	State        ledger.State     `json:"state"`
	Outcome      *ledger.Outcome  `json:"outcome"`
	Destination  *string          `json:"destination"`
	SupersededBy *event.Key       `json:"superseded_by"`
	Attempts     int              `json:"attempts"`
	Reason       *string          `json:"reason"`
	EventID      *string          `json:"event_id"`
	CreatedAt    time.Time        `json:"created_at"`
	UpdatedAt    time.Time        `json:"updated_at"`
	DueAt        *time.Time       `json:"due_at"`
	Removed      *ledger.Removal  `json:"removed"`
	Run          int              `json:"run"`
	Fields       *json.RawMessage `json:"fields"`
}

// ListColumns are those that `ledger list --csv` writes.
var ListColumns, _, _ = csvFields(entryView{})

func viewEntry(e ledger.Entry) entryView {
	var fields *json.RawMessage
	if e.Fields != "" {
		fields = new(json.RawMessage(e.Fields))
	}
	return entryView{
		e.Consumer, viewKey(&e.Key), e.State, OrNull(e.Outcome), OrNull(e.Destination), e.SupersededBy, e.Attempts,
		OrNull(e.Reason), OrNull(e.EventID), e.CreatedAt.UTC(), e.UpdatedAt.UTC(), timeOrNull(e.DueAt), OrNull(e.Removed), e.Run, fields,
	}
}

func (entryView) columns() []string {
	return []string{"KEY", "STATE", "OUTCOME", "DESTINATION", "SUPERSEDED_BY", "ATTEMPTS", "REASON"}
}

func (e entryView) cells() []string {
	return []string{
		cell(e.Key), string(e.State), cell(e.Outcome), cell(e.Destination), cell(e.SupersededBy), strconv.Itoa(e.Attempts), cell(e.Reason),
	}
}

func (p *Program) ledgerListCommand() *cobra.Command {
	var filter ledger.EntryFilter
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List a consumer's entries, by request and revision",
		Example: `  onceward ledger list --consumer desk
  onceward ledger list --consumer billing --state PENDING --json
  onceward ledger list --consumer billing --outcome REJECTED --since 2026-10-01 --csv`,
	}
	consumerFlag(cmd, &filter.Consumer)
	cmd.Flags().StringVar(&filter.RequestID, "request-id", "", "only the request with this `id`")
	cmd.Flags().StringVar(&filter.Operation, "operation", "", "only this `operation`")
	choiceFlag(cmd, &filter.State, "state", ledger.States(), "only this `state`")
	choiceFlag(cmd, &filter.Outcome, "outcome", ledger.Outcomes(), "only this `outcome`")
	cmd.Flags().BoolVar(&filter.Overdue, "overdue", false, "only entries that have been due for five minutes, or unfinished for a day")
	periodFlags(cmd, &filter.Since, &filter.Until, "last changed")
	limit := p.listFlags(cmd)
	cmd.RunE = p.ledgerAction(&filter.Consumer, oneConsumer, func(ctx context.Context, books *ledger.Ledger) error {
		return printList(p, books.Entries(ctx, filter), *limit, viewEntry)
	})
	return cmd
}
