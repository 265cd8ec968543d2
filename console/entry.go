package console

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/command/advice"
	"github.com/onceward/onceward/ledger"
)

const maxHappenings = 200

type entryPage struct {
	frame
	// Lacks says which reviews could not be read.
	Lacks []string
	ledger.Report
	Summary   *advice.Summary
	Record    *record
	Revisions excerpt[ledger.Entry]
	Reviews   excerpt[ledger.Review]
	Mends     []offer

	Timeline []milestone
	// Earlier and Latest lead to other deliveries, and OtherHappenings counts the history that is not shown.
	Earlier, Latest string
	OtherHappenings int
}

// milestone is one line of a timeline. One of its pointers is set.
type milestone struct {
	At        time.Time
	Delivery  *ledger.Delivery
	Happening *ledger.Happening
	// Revision is another one of the same operation, and Finished an entry whose end left no history.
	Revision, Finished *ledger.Entry
}

func (v *visit) entry() (consumer string, key event.Key, err error) {
	if key, err = event.ParseKey(v.param("key")); err != nil {
		return "", key, refuse(http.StatusBadRequest, err.Error())
	}
	return v.param("consumer"), key, nil
}

func (c *console) entry(v *visit) (view, error) {
	consumer, key, err := v.entry()
	if err != nil {
		return nil, err
	}
	before, err := v.id("before")
	if err != nil {
		return nil, err
	}
	ctx, books := v.Context(), c.app.Ledger()
	p := &entryPage{frame: frame{template: "entry", Title: key.String()}}
	p.Report, err = books.Report(ctx, consumer, key)
	if errors.Is(err, ledger.ErrNotFound) && v.param("else") == "trace" {
		return v.redirect(link("search", "q", key.String()), "")
	}
	if err != nil {
		return nil, err
	}
	p.Summary = summarize(p.Report)
	if p.Record, err = c.original(ctx, p.Entry); err != nil {
		return nil, err
	}
	revisions := ledger.EntryFilter{Consumer: consumer, RequestID: key.RequestID, Operation: key.Operation}
	if p.Revisions, err = take(books.Entries(ctx, revisions), pageRows); err != nil {
		return nil, err
	}
	reviews := ledger.ReviewFilter{Consumer: consumer, RequestID: key.RequestID, IncludeClosed: true}
	if p.Reviews, p.Lacks, err = c.reviewsOfRequest(ctx, reviews); err != nil {
		return nil, err
	}
	deliveries, err := books.LatestDeliveries(ctx, consumer, key, before, pageRows+1)
	if err != nil {
		return nil, err
	}
	if len(deliveries) > pageRows {
		deliveries = deliveries[:pageRows]
		p.Earlier = link("entry", "consumer", consumer, "key", key.String(), "before", strconv.FormatInt(deliveries[pageRows-1].ID, 10))
	}
	if before > 0 {
		p.Latest = entryLink(consumer, key)
	}
	p.merge(deliveries)
	p.Mends = c.entryOffers(v, p.Report, p.Revisions.More)
	return p, nil
}

// firstDelivered returns a time that puts a first delivery after the cancels and signals that came before it, and before all else.
func (p *entryPage) firstDelivered() (at time.Time) {
	for _, h := range p.History {
		if h.State == "" {
			at = h.At.Add(time.Nanosecond)
		}
	}
	return at
}

func (p *entryPage) merge(newestFirst []ledger.Delivery) {
	for _, d := range slices.Backward(newestFirst) {
		at := d.ReceivedAt
		// A first delivery is written with its handler's result, and may bear the later time of the two.
		if d.Disposition == ledger.New || d.Disposition == ledger.NewRevision || d.Disposition == ledger.StaleRevision {
			at = p.firstDelivered()
		}
		p.Timeline = append(p.Timeline, milestone{At: at, Delivery: &d})
	}
	p.OtherHappenings = max(len(p.History)-maxHappenings, 0)
	for _, h := range p.History[p.OtherHappenings:] {
		p.Timeline = append(p.Timeline, milestone{At: h.At, Happening: &h})
	}
	if n := len(p.History); p.State == ledger.Recorded && (n == 0 || p.History[n-1].State != ledger.Recorded) {
		p.Timeline = append(p.Timeline, milestone{At: p.UpdatedAt, Finished: &p.Entry})
	}
	for _, e := range p.Revisions.Items {
		if e.Key != p.Key && !e.CreatedAt.Before(p.CreatedAt) {
			p.Timeline = append(p.Timeline, milestone{At: e.CreatedAt, Revision: &e})
		}
	}
	slices.SortStableFunc(p.Timeline, func(a, b milestone) int { return a.At.Compare(b.At) })
}
