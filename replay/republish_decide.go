package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/published"
)

const followsReason = "it follows a chosen event of its record key, where the newest record wins"

// hazard is a harm that sending an event may do, and the flag that accepts it.
type hazard struct {
	harm, flag string
	accepted   bool
}

func (p *republication) outOfOrder(format string, args ...any) hazard {
	return hazard{fmt.Sprintf(format, args...), "--out-of-order", p.OutOfOrder}
}

// decide gives each chosen event its action, and returns those to send. It does no I/O.
func (p *republication) decide() (done Republished, send published.Selection) {
	send = published.Selection{ChosenAt: p.coverage.Now, NewestWins: p.newestWins}
	hazards := p.hazards()
	// begun has the record keys of which an event is sent.
	begun := map[published.KeyHash]bool{}
	for _, c := range p.candidates {
		follows := p.newestWins && c.Topic == p.Topic && begun[c.Key]
		if !c.chosen && !follows {
			continue
		}
		r := RepublishedEvent{RequestID: c.RequestID, EventID: c.EventID, PublishedAt: c.At, Action: RepublishQueued}
		var reasons []string
		if !c.chosen {
			reasons = append(reasons, followsReason)
		}
		for _, h := range hazards[c] {
			if !h.accepted {
				r.Action, h.harm = RepublishHeld, h.harm+" ("+h.flag+" sends it)"
			}
			reasons = append(reasons, h.harm)
		}
		r.Reason = strings.Join(reasons, "; ")
		if c.Erased {
			r.Action, r.Reason = RepublishErased, "its request was erased"
		}
		if r.Action == RepublishQueued {
			begun[c.Key], send.Refs = true, append(send.Refs, c.Ref)
		} else {
			send.Withheld = append(send.Withheld, c.ID)
		}
		done.Events = append(done.Events, r)
	}
	done.Warnings = p.warnings
	return done, send
}

// hazards walks from the newest event to the oldest, so that each meets what came after it.
func (p *republication) hazards() map[*candidate][]hazard {
	var (
		found = map[*candidate][]hazard{}
		later = make([]laterWork, len(p.readers))
		// barred says, for a record key, why one of its later events is not sent.
		barred = map[published.KeyHash]hazard{}
		// erased has the record keys with a later event of which the ledger can say nothing.
		erased = map[published.KeyHash]bool{}
	)
	for i := range later {
		later[i] = laterWork{}
	}
	for _, c := range slices.Backward(p.candidates) {
		for i, reader := range p.readers {
			found[c] = append(found[c], p.hazardsAt(reader.engine.Settings().Name, c.at[i], later[i], erased[c.Key])...)
			later[i].add(c.at[i])
		}
		erased[c.Key] = erased[c.Key] || c.Erased && c.Topic == p.Topic
		if !p.newestWins || c.Topic != p.Topic {
			continue
		}
		if h, isBarred := barred[c.Key]; isBarred {
			found[c] = append(found[c], h)
		} else if !c.At.IsZero() && p.coverage.Lacks(c.At) != "" {
			found[c] = append(found[c], p.outOfOrder("the newest event of a record key wins, and the log may lack a later one"))
		}
		if i := slices.IndexFunc(found[c], func(h hazard) bool { return !h.accepted }); i >= 0 && !c.Erased {
			barred[c.Key] = hazard{harm: "it goes only with event " + c.EventID + ", which is held", flag: found[c][i].flag}
		} else if c.Erased && barred[c.Key].harm == "" {
			barred[c.Key] = p.outOfOrder("a later event of its record key was erased, so this one would become the newest")
		}
	}
	return found
}

// hazardsAt is what an event would do at one consumer. One that is on its way runs before
// its copy comes, which is then a duplicate unless the newest record wins.
func (p *republication) hazardsAt(consumer string, at tracked, later laterWork, beforeErased bool) (found []hazard) {
	if !at.Runs || at.fate == onItsWay && at.sentWith == (recordKey{}) {
		return nil
	}
	if at.fate == passedOver || at.fate == beforeStart || at.fate == offline {
		found = append(found, hazard{
			"it may be from before consumer " + consumer + " began, so other software may have done its work", "--passed-over", p.PassedOver,
		})
	}
	if key := later.after(at); key != nil {
		found = append(found, p.outOfOrder("consumer %s would run %s after the later %s", consumer, at.Key, key))
	} else if beforeErased && at.Line != "" {
		found = append(found, p.outOfOrder("consumer %s may have run a later event of its record key, which was erased", consumer))
	}
	return found
}

// laterWork has work that one consumer has run, or will before a copy comes, by their request and by their line.
type laterWork map[string][]tracked

// overtakes reports that sending the event again would leave it on top of later work. That is not so
// if it is that very work, or if the later event is sent again after it.
func (at tracked) overtakes(later tracked) bool {
	if at.sentWith != (recordKey{}) || later.sentWith != (recordKey{}) {
		return at.sentWith != later.sentWith
	}
	return *at.Key != *later.Key
}

func queuesOf(at tracked) []string {
	if at.Line == "" {
		return []string{at.Key.RequestID}
	}
	return []string{at.Key.RequestID, at.Line}
}

func (w laterWork) add(at tracked) {
	if !at.Ran && (!at.Runs || at.fate != onItsWay) {
		return
	}
	for _, queue := range queuesOf(at) {
		// Of two that differ, at least one differs from the event which asks.
		if kept := w[queue]; len(kept) == 0 || len(kept) == 1 && at.overtakes(kept[0]) {
			w[queue] = append(kept, at)
		}
	}
}

func (w laterWork) after(at tracked) *event.Key {
	for _, queue := range queuesOf(at) {
		for _, later := range w[queue] {
			if at.overtakes(later) {
				return later.Key
			}
		}
	}
	return nil
}
