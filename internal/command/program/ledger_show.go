package program

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/command/advice"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/retry"
)

type happeningView struct {
	At           time.Time            `json:"at"`
	Kind         ledger.HappeningKind `json:"kind"`
	Step         *string              `json:"step"`
	Number       *int                 `json:"number"`
	DurationMS   int64                `json:"duration_ms"`
	Class        *retry.Class         `json:"failure_class"`
	RepeatSafety *retry.Safety        `json:"repeat_safety"`
	Commit       *retry.Commit        `json:"commit_state"`
	Risk         *retry.Risk          `json:"risk"`
	State        ledger.State         `json:"state"`
	Reason       string               `json:"reason"`
	By           *string              `json:"decided_by"`
}

func (happeningView) columns() []string {
	return []string{"AT", "WHAT", "STEP", "N", "TOOK", "FAILURE", "SAFETY", "COMMIT", "RISK", "THEN", "REASON"}
}

func (h happeningView) cells() []string {
	return []string{
		timeCell(&h.At), string(h.Kind), cell(h.Step), cell(h.Number), fmt.Sprintf("%dms", h.DurationMS),
		cell(h.Class), cell(h.RepeatSafety), cell(h.Commit), cell(h.Risk), string(h.State), h.Reason,
	}
}

type stepView struct {
	Name        string        `json:"name"`
	OutsideKey  *string       `json:"outside_key"`
	Attempts    int           `json:"attempts"`
	Commit      *retry.Commit `json:"commit_state"`
	Done        bool          `json:"done"`
	Compensated bool          `json:"compensated"`
	Destination *string       `json:"destination"`
	Data        *string       `json:"data"`
	DataBase64  []byte        `json:"data_base64,omitempty"`
	SettlesAt   *time.Time    `json:"settles_at"`
}

func (stepView) columns() []string {
	return []string{"STEP", "OUTSIDE_KEY", "COMMIT", "DESTINATION", "DATA"}
}

func (s stepView) cells() []string {
	return []string{s.Name, cell(s.OutsideKey), cell(s.Commit), cell(s.Destination), cell(s.Data) + string(s.DataBase64)}
}

type runView struct {
	Run           int            `json:"run"`
	EndedAt       time.Time      `json:"ended_at"`
	Outcome       ledger.Outcome `json:"outcome"`
	Destination   *string        `json:"destination"`
	Reason        *string        `json:"reason"`
	Payload       *string        `json:"payload"`
	PayloadBase64 []byte         `json:"payload_base64,omitempty"`
}

func (runView) columns() []string {
	return []string{"RUN", "ENDED_AT", "OUTCOME", "DESTINATION", "PAYLOAD", "REASON"}
}

func (r runView) cells() []string {
	return []string{strconv.Itoa(r.Run), timeCell(&r.EndedAt), string(r.Outcome), cell(r.Destination), cell(r.Payload) + string(r.PayloadBase64), cell(r.Reason)}
}

type entryDetail struct {
	entryView
	// Ending is the outcome that waits for Finish.
	Ending     *ledger.Outcome `json:"ending,omitempty"`
	Record     *recordView     `json:"record"`
	Deliveries []deliveryView  `json:"deliveries"`
	Steps      []stepView      `json:"steps"`
	History    []happeningView `json:"history"`
	Report     advice.Summary  `json:"report"`
	OtherRuns  []runView       `json:"other_runs,omitempty"`
}

func (p *Program) ledgerShowCommand() *cobra.Command {
	var consumer string
	cmd := &cobra.Command{
		Use:     "show KEY",
		Short:   "Show one entry: its payload, deliveries and attempts, and what to do next",
		Example: "  onceward ledger show --consumer desk 'R104|1|queue_review'",
		Args:    cobra.ExactArgs(1),
		RunE: p.Action(func(ctx context.Context, args []string) error {
			key, _, books, err := p.findEntry(ctx, args[0], "", &consumer)
			if err != nil {
				return err
			}
			detail, err := readEntry(ctx, books, consumer, key)
			if err != nil {
				return err
			}
			p.nameProgram(detail.Report.Next)
			return printPage(p, detail, detail.draw)
		}),
	}
	consumerFlag(cmd, &consumer)
	return cmd
}

func readEntry(ctx context.Context, books *ledger.Ledger, consumer string, key event.Key) (*entryDetail, error) {
	report, err := books.Report(ctx, consumer, key)
	if errors.Is(err, ledger.ErrNotFound) {
		// A cancel or a signal can come before the entry does.
		early, _ := books.History(ctx, consumer, key)
		for _, h := range early {
			err = fmt.Errorf("%w; waiting for it since %s: %s", err, timeCell(&h.At), h.Reason)
		}
	}
	if err != nil {
		return nil, err
	}
	original, err := books.Original(ctx, consumer, key)
	if err != nil {
		return nil, err
	}
	detail := &entryDetail{viewEntry(report.Entry), OrNull(report.Ending), viewRecord(original, report.Removed), []deliveryView{}, []stepView{}, []happeningView{}, advice.Summarize(report), nil}
	for _, r := range report.OtherRuns {
		payload, binary := textOrBytes(r.Payload)
		detail.OtherRuns = append(detail.OtherRuns, runView{r.Number, r.EndedAt.UTC(), r.Outcome, OrNull(r.Destination), OrNull(r.Reason), payload, binary})
	}
	for d, err := range books.Deliveries(ctx, ledger.DeliveryFilter{Consumer: consumer, RequestID: key.RequestID}) {
		if err != nil {
			return nil, err
		}
		if *d.Key == key {
			detail.Deliveries = append(detail.Deliveries, viewDelivery(d))
		}
	}
	for _, s := range report.Steps {
		data, binary := textOrBytes(s.Data)
		detail.Steps = append(detail.Steps, stepView{
			s.Name, OrNull(s.OutsideKey), s.Attempts, OrNull(s.Commit), s.Done, s.Compensated, OrNull(s.Destination), data, binary, timeOrNull(s.SettlesAt),
		})
	}
	for _, h := range report.History {
		detail.History = append(detail.History, happeningView{
			h.At.UTC(), h.Kind, OrNull(h.Step), OrNull(h.Number), h.Duration.Milliseconds(),
			OrNull(h.Class), OrNull(h.RepeatSafety), OrNull(h.Commit), OrNull(h.Risk), h.State, h.Reason, OrNull(h.By),
		})
	}
	return detail, nil
}

func (e *entryDetail) draw(g page) {
	g.fields([][2]string{
		{"Key", cell(e.Key)}, {"Consumer", e.Consumer}, {"State", string(e.State)}, {"Outcome", cell(e.Outcome)}, {"Ends as", cell(e.Ending)},
		{"Destination", cell(e.Destination)}, {"Superseded by", cell(e.SupersededBy)}, {"Reason", cell(e.Reason)},
		{"Attempts", strconv.Itoa(e.Attempts)}, {"Created", timeCell(&e.CreatedAt)}, {"Updated", timeCell(&e.UpdatedAt)},
		{"Run", Either(len(e.OtherRuns) > 0, strconv.Itoa(e.Run), "")}, {"Kept fields", string(*cmp.Or(e.Fields, &json.RawMessage{}))},
	}...)
	g.record("Payload", e.Record)
	section(g, "Deliveries", e.Deliveries)
	section(g, "Steps", e.Steps)
	section(g, "Other runs", e.OtherRuns)
	section(g, "History", e.History)
	g.summary(&e.Report)
}
