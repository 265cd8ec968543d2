package replay

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/ledger"
)

// consumer is an inbox, and the broker that holds its topics.
type consumer struct {
	inbox  *inbox.Inbox
	engine *engine.Consumer
	source inbox.Source
	log    *slog.Logger
}

func consumerOf(in *inbox.Inbox, source inbox.Source) consumer {
	return consumer{in, (*engine.Consumer)(in), source, (*engine.Consumer)(in).Log()}
}

// Options works at its zero value.
type Options struct {
	Range
	// DryRun predicts each result, as [inbox.Preview] does.
	DryRun bool
	// Rate, unless 0, is the most records to deliver in a second.
	Rate float64
	// Each, unless nil, is told every result, in order. An error from it ends the replay.
	Each func(event.Record, inbox.Result) error
	// Progress, unless nil, is told how many of the range's offsets have been passed.
	Progress func(done, total int64)
}

// Report is what a replay did, or a dry run would do.
type Report struct {
	Counts map[ledger.Disposition]int
	// Unfinished counts the new entries that were left for a running consumer, or for a person.
	Unfinished int
	// Warnings tell of parts of the range that could not be read, and of unread records that it overtook.
	Warnings []string
	// ResumeFrom is set if the replay ended early. As a range's From, it goes on from there.
	ResumeFrom []Place
}

// Run delivers the range's records again, and runs the handler for any that are new. Outside
// effects, and second attempts, are left to a running consumer.
//
// When ctx ends it finishes the records in hand. The report is valid even with an error, which may
// be [ErrBadRange], [inbox.ErrGap] or [ledger.ErrPaused].
func Run(ctx context.Context, in *inbox.Inbox, source inbox.Source, o Options) (report Report, err error) {
	c := consumerOf(in, source)
	report.Counts = map[ledger.Disposition]int{}
	r, err := c.open(ctx, o.Range, func(warning string) {
		c.log.WarnContext(ctx, warning)
		report.Warnings = append(report.Warnings, warning)
	})
	if err != nil {
		return report, err
	}
	deliver := in.Deliver
	if o.DryRun {
		preview := in.Preview()
		defer preview.Close()
		deliver = preview.Deliver
	}
	work, cancel := loop.Finish(ctx)
	defer cancel()

	for pace := loop.NewPace(o.Rate, batchRecords); ; {
		var left int64
		if report.ResumeFrom, left = r.places(); o.Progress != nil {
			o.Progress(r.total-left, r.total)
		}
		if left == 0 {
			report.ResumeFrom = nil
			if o.RequestID != "" && len(report.Counts) == 0 {
				r.warn("no record in the range is of request " + o.RequestID + "; ids are case-sensitive")
			}
			return report, nil
		}
		records, err := r.read(ctx, pace.Batch)
		if o.RequestID != "" {
			records = slices.DeleteFunc(records, func(r event.Record) bool {
				var id string
				if err == nil {
					id, err = (*engine.Consumer)(in).RequestOf(ctx, r)
				}
				return id != o.RequestID
			})
		}
		if err = cmp.Or(err, pace.Wait(ctx, len(records))); err != nil {
			return report, err
		}
		results, err := deliver(work, records...)
		if o.RequestID != "" {
			r.warnOfOvertaking(records, results)
		}
		if err = cmp.Or(report.add(records, results, o.Each), err); err != nil {
			return report, err
		}
	}
}

func (c consumer) open(ctx context.Context, chosen Range, warn func(string)) (*reader, error) {
	extents, err := c.inbox.Extents(ctx, c.source)
	if err != nil {
		return nil, err
	}
	survey, err := c.engine.Offsets(c.source).Survey(ctx)
	switch {
	case err != nil:
		return nil, err
	case len(extents) == 0 && len(survey.Missing) > 0:
		return nil, mistake("none of the consumer's topics exists: " + strings.Join(survey.Missing, ", "))
	case len(extents) == 0 && survey.Unmatched != "":
		return nil, mistake(unmatched(survey.Unmatched))
	case len(extents) == 0:
		warn("the consumer has no topics")
	case survey.Unmatched != "" && chosen.Topic == "":
		warn(unmatched(survey.Unmatched))
	}
	for _, topic := range survey.Missing {
		if chosen.Topic == "" {
			warn("topic " + topic + " does not exist")
		}
	}
	for _, loss := range survey.Losses {
		if loss.Replaced && (chosen.Topic == "" || chosen.Topic == loss.Topic) {
			warn(loss.Detail)
		}
	}
	spans, err := chosen.spans(ctx, c.source, extents, warn)
	if err != nil {
		return nil, err
	}
	for _, s := range spans {
		if s.clipped {
			warn(fmt.Sprintf("%s: the consumer began at offset %d, and nothing below that is read", s, s.Floor))
		}
		if unread := max(s.Next, s.Start); unread < s.from && s.from < s.to {
			warn(fmt.Sprintf("%s: the consumer has yet to read offsets %d to %d, so what is new in the range overtakes them", s, unread, s.from-1))
		}
	}
	return newReader(ctx, c, spans, warn)
}

func unmatched(pattern string) string {
	return "topic_pattern " + pattern + " matches the whole name of no topic"
}

// warnOfOvertaking is for a replay that picks records out. Their order matters to a consumer that orders by record key.
func (r *reader) warnOfOvertaking(records []event.Record, results []inbox.Result) {
	for i, result := range results {
		at := records[i].Position
		for _, c := range r.all {
			if unread := max(c.Next, c.Start); isNew(result) && c.Topic == records[i].Topic && c.Number == at.Partition && unread < at.Offset && !c.overtaken {
				c.overtaken = true
				r.warn(fmt.Sprintf("%s: the consumer has yet to read offsets %d to %d, so %s overtakes them", c.span, unread, at.Offset-1, result.Key))
			}
		}
	}
}

func isNew(result inbox.Result) bool {
	return result.Disposition == ledger.New || result.Disposition == ledger.NewRevision || result.Disposition == ledger.StaleRevision
}

func (r *Report) add(records []event.Record, results []inbox.Result, each func(event.Record, inbox.Result) error) (err error) {
	for i, result := range results {
		r.Counts[result.Disposition]++
		if isNew(result) && result.State != ledger.Recorded {
			r.Unfinished++
		}
		if each != nil && err == nil {
			err = each(records[i], result)
		}
	}
	return err
}
