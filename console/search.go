package console

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/command/finder"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/replay"
)

const (
	maxMatches = 20
	// A trace shows this many steps of the producer, and of each consumer.
	maxSteps = 60
	// No index has the request of a discarded event, so a quick trace reads only the latest.
	recentDiscards = 1000
	// A search of whole tables gives up in time for the page to say so.
	scanPatience = patience * 2 / 3
)

type searchPage struct {
	frame
	// Everywhere says that the person has asked for whole tables to be read.
	Everywhere bool
	// Partial says that they were not read, or not to the end.
	Partial bool
	// As says what the id is of the request that is shown. It is empty if it is the request's own, or a key.
	As string
	request
	// Review is the one whose number was typed, and Others the matches besides the request that is shown.
	Review      excerpt[ledger.Review]
	Others      excerpt[finder.Match]
	NotSearched []string
	// Cancels has a link for each consumer that has yet to cancel it, if the id is a key that none of them has seen.
	Cancels map[string]string
}

// request is all that is known of one.
type request struct {
	RequestID string
	Entries   excerpt[ledger.Entry]
	Reviews   excerpt[ledger.Review]
	Trace     []leg
	// Untraced says what the trace may lack.
	Untraced []string
}

// leg is the steps of one consumer, or of the producer if Consumer is empty.
type leg struct {
	Consumer string
	Steps    []replay.TraceStep
	Earlier  int
}

func (r request) Known() bool { return len(r.Entries.Items)+len(r.Reviews.Items)+len(r.Trace) > 0 }

func (c *console) search(v *visit) (_ view, err error) {
	typed := v.param("q")
	p := &searchPage{frame: frame{template: "search", Title: "Search", Query: typed}, Everywhere: v.param("all") != ""}
	ctx, id := v.Context(), strings.TrimSpace(typed)
	if id == "" {
		return p, nil
	}
	if number, notNumber := strconv.ParseInt(strings.TrimPrefix(id, "#"), 10, 64); notNumber == nil {
		if p.Review.Items, err = c.app.Ledger().ReviewsByID(ctx, []int64{number}); err != nil {
			return nil, err
		}
	}
	// What is pasted may be a whole key, or have stray spaces. An id may also really look like that.
	readings := []string{typed, id}
	for _, key := range finder.KeysIn(id) {
		readings = append(readings, key.RequestID)
	}
	for _, reading := range slices.Compact(readings) {
		if p.request, err = c.readRequest(ctx, reading, p.Everywhere); err != nil {
			return nil, err
		}
		if p.Known() {
			break
		}
	}
	if p.Known() && !p.Everywhere {
		p.NotSearched = append(p.NotSearched, "whether this is also an event id or a destination of another request")
	} else if err := c.searchOtherIDs(ctx, p, id); err != nil {
		return nil, err
	}
	return p, c.offerEarlyCancels(ctx, p, id)
}

// searchOtherIDs shows the request that has the id in some other role, unless there are several or one is shown already.
func (c *console) searchOtherIDs(ctx context.Context, p *searchPage, id string) error {
	matches, err := c.findMatches(ctx, p, id)
	if err != nil {
		return err
	}
	shown := finder.Match{RequestID: p.RequestID}
	switch reviewed := p.Review.Items; {
	case p.Known():
	case len(reviewed) > 0 && reviewed[0].Key != nil:
		shown = finder.Match{As: "review's number", RequestID: reviewed[0].Key.RequestID}
	case len(matches) == 1 && matches[0].RequestID != "":
		shown = matches[0]
	}
	if shown.As != "" {
		p.As = shown.As
		p.request, err = c.readRequest(ctx, shown.RequestID, p.Everywhere)
	}
	matches = slices.DeleteFunc(matches, func(m finder.Match) bool { return p.Known() && m.RequestID == p.RequestID })
	p.Others = excerpt[finder.Match]{matches[:min(len(matches), maxMatches)], len(matches) > maxMatches}
	return err
}

// findMatches reads whole tables only if the person has asked, since every mistyped id would pay for that.
func (c *console) findMatches(ctx context.Context, p *searchPage, id string) ([]finder.Match, error) {
	operator := c.app.Operator("")
	f := finder.Finder{Pool: operator.Pool, Schema: pg.Schema(operator.Schema)}
	if p.Everywhere {
		scan, cancel := context.WithTimeout(ctx, scanPatience)
		defer cancel()
		all, err := f.Everywhere(scan, id, maxMatches+2)
		if err == nil || !errors.Is(scan.Err(), context.DeadlineExceeded) {
			p.NotSearched = append(p.NotSearched, "ids that pruning or erasing has removed, such as a step's destination, a hashed outside key, or the event id of a repeat")
			return all, err
		}
		p.NotSearched = append(p.NotSearched, "whole tables, since that took more than "+span(scanPatience))
	}
	p.Partial = true
	p.NotSearched = append(p.NotSearched, "event ids, destinations and hashed outside keys of finished work before each consumer's latest "+
		number(finder.Recent)+" deliveries, and of as many published and discarded events, since no index has them")
	consumers, err := c.consumers(ctx)
	if err != nil {
		return nil, err
	}
	return f.Quickly(ctx, id, consumers, maxMatches+2)
}

func (c *console) readRequest(ctx context.Context, id string, everywhere bool) (r request, err error) {
	r.RequestID = id
	if !canBeRequestID(id) {
		return r, nil
	}
	if r.Entries, err = c.findEntries(ctx, ledger.EntryFilter{RequestID: id}); err != nil {
		return r, err
	}
	if r.Reviews, r.Untraced, err = c.reviewsOfRequest(ctx, ledger.ReviewFilter{RequestID: id, IncludeClosed: true}); err != nil {
		return r, err
	}
	var traced replay.Traced
	switch {
	case everywhere:
		traced, err = c.app.Trace(ctx, id, replay.Tracing{})
	case r.Entries.More:
		traced.Unchecked = slices.Concat(r.Untraced, []string{"the trace and the unsent events of a request that has so many entries"})
	default:
		traced, err = c.app.Trace(ctx, id, replay.Tracing{MaxDiscards: recentDiscards})
	}
	r.Trace, r.Untraced = legsOf(traced.Steps), traced.Unchecked
	return r, err
}

func canBeRequestID(id string) bool {
	return event.Key{RequestID: id, Operation: "any"}.Validate() == nil
}

// legsOf keeps the latest steps of each.
func legsOf(steps []replay.TraceStep) (legs []leg) {
	for _, step := range steps {
		if len(legs) == 0 || legs[len(legs)-1].Consumer != step.Consumer {
			legs = append(legs, leg{Consumer: step.Consumer})
		}
		l := &legs[len(legs)-1]
		l.Steps = append(l.Steps, step)
		if len(l.Steps) > maxSteps {
			l.Steps, l.Earlier = l.Steps[1:], l.Earlier+1
		}
	}
	return legs
}

func (c *console) offerEarlyCancels(ctx context.Context, p *searchPage, id string) error {
	keys := finder.KeysIn(id)
	if c.cfg.ReadOnly || len(keys) == 0 || keys[0].String() != id || len(p.Entries.Items) > 0 {
		return nil
	}
	consumers, err := c.consumers(ctx)
	p.Cancels = map[string]string{}
	for _, name := range consumers {
		p.Cancels[name] = cancelMend.link(subject{Consumer: name, Key: keys[0]})
	}
	for _, l := range p.Trace {
		if slices.ContainsFunc(l.Steps, func(s replay.TraceStep) bool { return s.Stage == replay.StageCancel && *s.Key == keys[0] }) {
			delete(p.Cancels, l.Consumer)
		}
	}
	return err
}
