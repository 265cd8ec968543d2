package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/command/advice"
	"github.com/onceward/onceward/ledger"
)

type reviewView struct {
	ID       int64             `json:"id"`
	Consumer string            `json:"consumer"`
	Kind     ledger.ReviewKind `json:"kind"`
	keyView
	Reason  string           `json:"reason"`
	Diff    []differenceView `json:"diff"`
	EventID *string          `json:"event_id"`
	originView
	ConsumerVersion *string            `json:"consumer_version"`
	OpenedAt        time.Time          `json:"opened_at"`
	ClosedAt        *time.Time         `json:"closed_at"`
	Resolution      *ledger.Resolution `json:"resolution"`
	DecidedBy       *string            `json:"decided_by"`
	Note            *string            `json:"note"`
	RecordTime      *time.Time         `json:"record_time"`
}

func viewReview(r ledger.Review) reviewView {
	diff := make([]differenceView, len(r.Diff))
	for i, d := range r.Diff {
		diff[i] = differenceView{d.Field, OrNull(d.Stored), OrNull(d.Received)}
	}
	key := viewKey(r.Key)
	key.RequestID = OrNull(r.RequestID)
	return reviewView{
		r.ID, r.Consumer, r.Kind, key, r.Reason, diff, OrNull(r.EventID), viewOrigin(r.Topic, r.Position),
		OrNull(r.ConsumerVersion), r.OpenedAt.UTC(), timeOrNull(r.ClosedAt), OrNull(r.Resolution), OrNull(r.DecidedBy), OrNull(r.Note),
		timeOrNull(r.RecordTime),
	}
}

func (reviewView) columns() []string {
	return []string{"ID", "CONSUMER", "KIND", "KEY", "OPENED_AT", "REASON"}
}

func (r reviewView) cells() []string {
	reason := r.Reason
	if r.Resolution != nil {
		closed := string(*r.Resolution)
		if r.DecidedBy != nil {
			closed += ", by " + *r.DecidedBy
		}
		reason = "(closed: " + closed + ") " + reason
	}
	return []string{strconv.FormatInt(r.ID, 10), r.Consumer, string(r.Kind), r.subject(), timeCell(&r.OpenedAt), reason}
}

// subject is the key, or as much of it as an invalid record has.
func (r reviewView) subject() string {
	return Either(r.Key == nil && r.RequestID != nil, "request "+cell(r.RequestID), cell(r.Key))
}

type differenceView struct {
	Field    string  `json:"field"`
	Stored   *string `json:"stored"`
	Received *string `json:"received"`
}

func (differenceView) columns() []string { return []string{"FIELD", "STORED", "RECEIVED"} }

func (d differenceView) cells() []string {
	return []string{cmp.Or(d.Field, "(whole payload)"), cmp.Or(cell(d.Stored), "(absent)"), cmp.Or(cell(d.Received), "(absent)")}
}

// reviewListingFlags are the filter of a command that only looks, and so takes any review.
func reviewListingFlags(cmd *cobra.Command, filter *ledger.ReviewFilter) {
	reviewFilterFlags(cmd, filter, ledger.ReviewKinds())
	cmd.Flags().BoolVar(&filter.IncludeClosed, "all", false, "include closed reviews")
}

func (p *Program) reviewListCommand() *cobra.Command {
	var filter ledger.ReviewFilter
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List what waits for a person, oldest first",
		Example: `  onceward review list
  onceward review list --consumer billing --kind conflict --json`,
	}
	reviewListingFlags(cmd, &filter)
	limit := p.listFlags(cmd)
	cmd.RunE = p.ledgerAction(&filter.Consumer, anyConsumer, func(ctx context.Context, books *ledger.Ledger) error {
		return printList(p, books.Reviews(ctx, filter), *limit, viewReview)
	})
	return cmd
}

type reviewDetail struct {
	reviewView
	// Stored is the record that made the key's entry, and Received the one that was set aside.
	Stored   *recordView `json:"stored"`
	Received *recordView `json:"received"`
	// Report is the entry's, while it waits on this review.
	Report *advice.Summary `json:"report"`
	// Next has the choices for a conflict or an invalid record.
	Next []advice.Action `json:"next"`
	// Horizon is the consumer's, for an invalid record.
	Horizon *time.Time `json:"horizon"`
}

func (p *Program) reviewShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show ID",
		Short:   "Show one review, with its payloads and the fields that differ",
		Example: "  onceward review show 1",
		Args:    cobra.ExactArgs(1),
		RunE: p.Action(func(ctx context.Context, args []string) error {
			ids, err := parseReviewIDs(args)
			if err != nil {
				return err
			}
			_, books, err := p.Operator(ctx, "")
			if err != nil {
				return err
			}
			detail, err := readReview(ctx, books, ids[0])
			if err != nil {
				return err
			}
			if detail.Report != nil {
				p.nameProgram(detail.Report.Next)
			}
			p.nameProgram(detail.Next)
			return printPage(p, detail, detail.draw)
		}),
	}
}

func parseReviewIDs(args []string) ([]int64, error) {
	return parseIDs(args, "a review's", "review list")
}

func readReview(ctx context.Context, books *ledger.Ledger, id int64) (*reviewDetail, error) {
	review, err := books.Review(ctx, id)
	if err != nil {
		return nil, err
	}
	detail := &reviewDetail{reviewView: viewReview(review), Next: advice.ForRecord(review)}
	if review.Kind == ledger.ReviewInvalid {
		horizon, err := books.Horizon(ctx, review.Consumer)
		if err != nil {
			return nil, err
		}
		detail.Horizon = timeOrNull(horizon.At)
	}
	if review.Key != nil {
		entry, err := books.Entry(ctx, review.Consumer, *review.Key)
		if errors.Is(err, ledger.ErrNotFound) {
			// Two signals can contradict one another before their key is delivered.
			return detail, nil
		}
		if err != nil {
			return nil, err
		}
		stored, err := books.Original(ctx, review.Consumer, *review.Key)
		if err != nil {
			return nil, err
		}
		detail.Stored = viewRecord(stored, entry.Removed)
	}
	if review.Kind == ledger.ReviewConflict || review.Kind == ledger.ReviewInvalid {
		received, err := books.ReviewedRecord(ctx, id)
		if err != nil {
			return nil, err
		}
		detail.Received = viewRecord(received, review.Removed)
	} else if review.Key != nil && review.ClosedAt.IsZero() {
		report, err := books.Report(ctx, review.Consumer, *review.Key)
		if err != nil {
			return nil, err
		}
		detail.Report = new(advice.Summarize(report))
	}
	return detail, nil
}

func (r *reviewDetail) draw(g page) {
	// An event that was sent again shows its age only here.
	var eventTime *string
	if r.Horizon != nil {
		for _, h := range r.Received.Headers {
			if h.Name == event.HeaderTime {
				eventTime = h.Value
			}
		}
	}
	g.fields([][2]string{
		{"Review", strconv.FormatInt(r.ID, 10)}, {"Kind", string(r.Kind)}, {"Consumer", r.Consumer}, {"Key", r.subject()},
		{"Reason", r.Reason}, {"Event", cell(r.EventID)}, {"Position", r.position()},
		{"Stamped", timeCell(r.RecordTime)}, {"Event time", cell(eventTime)}, {"Horizon", timeCell(r.Horizon)},
		{"Opened", timeCell(&r.OpenedAt)}, {"Closed", timeCell(r.ClosedAt)}, {"Resolution", cell(r.Resolution)},
		{"Decided by", cell(r.DecidedBy)}, {"Note", cell(r.Note)},
	}...)
	section(g, "Differences", r.Diff)
	g.record("Stored payload", r.Stored)
	g.record("Received payload", r.Received)
	g.summary(r.Report)
	for _, action := range r.Next {
		_, _ = fmt.Fprintf(g.out, "\nNext, %s:\n  %s\n", action.When, action.Command)
	}
}
