package engine

import (
	"context"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/offsets"
	"github.com/onceward/onceward/internal/store"
)

// Presence says whether the ledger knows of a record.
type Presence int

const (
	// Present is a record with the key and content of an entry, or of a review. So is one of an ignored type, which needs neither.
	Present Presence = iota
	// Absent is a record that has had no disposition.
	Absent
	// Unprovable is a record whose evidence was pruned, erased or forgotten.
	Unprovable
)

// Arrival is what the ledger shows of one record, wherever it may have come from.
type Arrival struct {
	Presence Presence
	// Key is nil if the record has no usable identity, or is ignored. Line may be empty.
	Key  *event.Key
	Line string
	// Runs says that a delivery now would be new work. Ran says that it repeats an entry which has had an effect, or may have.
	Runs, Ran bool
}

// probes are previews that also note what each delivery met.
type probes struct {
	previews
	met map[*job]encounter
}

type encounter struct {
	// finding is the digest of the review that the delivery would open.
	finding []byte
	// removed says that the entry's record is gone, or that the request was erased or may be forgotten.
	removed bool
}

func (k probes) take(ctx context.Context, r *round, j *job) error {
	e, before := r.tx.Entry(j.key), len(r.tx.Findings)
	err := k.previews.take(ctx, r, j)
	// A request is kept until the horizon has passed the times of its records.
	met := encounter{removed: e != nil && e.Removed != "" || e == nil && j.delivery.Record.Time.Before(r.tx.Horizon)}
	for _, f := range r.tx.Findings[before:] {
		met.finding, met.removed = f.Digest, met.removed || f.Removed == entry.Erased
	}
	k.met[j] = met
	return err
}

// Arrivals looks for each record in the ledger, by its key and content under today's settings. It changes nothing.
func (c *Consumer) Arrivals(ctx context.Context, records []event.Record) ([]Arrival, error) {
	jobs, err := c.jobsFor(ctx, records)
	if err != nil {
		return nil, err
	}
	// The published log has the time at which the broker answered, and not the one that it stamped.
	eachPlacing(jobs, func(p *entry.Placing) { p.Untimed = true })
	ledger := &store.Preview{Store: c.store}
	defer ledger.Close()
	kind := probes{previews{deliveries{c}, ledger}, map[*job]encounter{}}
	results, err := c.previewOf(kind).run(ctx, jobs)
	if err != nil {
		return nil, err
	}
	var (
		arrivals = make([]Arrival, len(jobs))
		suspects []store.Suspect
		places   []int
		// previewed has the keys whose entries only this preview has made.
		previewed = map[event.Key]bool{}
		// shadowed has the records that may have been kept from running by nothing but such an entry.
		shadowed []int
		begun    = map[string]bool{}
	)
	for i, j := range jobs {
		a, result, met := &arrivals[i], results[i], kind.met[j]
		a.Key, a.Line = j.delivery.Key, j.delivery.Line
		acts := result.State != entry.Recorded || result.Outcome == entry.Succeeded
		if begun[j.key.RequestID] && result.Disposition == entry.StaleRevision || previewed[j.key] && result.Disposition == entry.IdentityConflict {
			shadowed = append(shadowed, i)
		}
		switch result.Disposition {
		case entry.Ignored:
			continue
		case entry.New, entry.NewRevision, entry.StaleRevision:
			previewed[j.key], begun[j.key.RequestID], a.Runs = true, true, acts
		case entry.DuplicateSkipped, entry.InProgress:
			if !previewed[j.key] {
				a.Ran = acts
				continue
			}
			a.Runs = acts
		}
		a.Presence = Absent
		if met.removed {
			a.Presence = Unprovable
		}
		suspects, places = append(suspects, store.Suspect{Delivery: j.delivery, Finding: met.finding}), append(places, i)
	}
	reviewed, err := c.store.Reviewed(ctx, suspects)
	for n, found := range reviewed {
		if found.Surely {
			arrivals[places[n]].Presence = Present
		} else if found.Perhaps {
			arrivals[places[n]].Presence = Unprovable
		}
	}
	if err != nil || len(shadowed) == 0 {
		return arrivals, err
	}
	// One of these may be sent without the record before it, so they are looked at again without that.
	alone, err := c.Arrivals(ctx, pg.Column(shadowed, func(i *int) event.Record { return records[*i] }))
	for n, a := range alone {
		arrivals[shadowed[n]] = a
	}
	return arrivals, err
}

// OtherWork is what [Consumer.WorkSince] finds.
type OtherWork = store.Work

// WorkSince is [store.Store.WorkSince].
func (c *Consumer) WorkSince(ctx context.Context, since time.Time, requests, lines []string) ([]OtherWork, error) {
	return c.store.WorkSince(ctx, since, requests, lines)
}

// Beginning is what the ledger knows of where a consumer began.
type Beginning struct {
	// Chosen says that its start may pass over records.
	Chosen bool
	// FirstDelivery is no earlier than its start. It is zero if none is known.
	FirstDelivery time.Time
	Positions     map[store.Partition]store.Position
}

// Beginning changes nothing.
func (c *Consumer) Beginning(ctx context.Context) (b Beginning, err error) {
	b.Chosen = c.settings.Start != "" && c.settings.Start != offsets.Oldest
	if b.FirstDelivery, err = c.store.FirstDelivery(ctx); err != nil {
		return b, err
	}
	b.Positions, err = c.store.Positions(ctx)
	return b, err
}

// Floor says how a partition's floor came about: whether the start chose it, or else whether it is
// only the start of a log that came after the consumer began. That is an added partition, or a log that replaced another.
func (b Beginning) Floor(topic string, partition int32) (chosen, later bool) {
	stored := b.Positions[store.Partition{Topic: topic, Number: partition}]
	first, begun := b.Positions[store.Partition{Topic: topic}]
	added := first.Partitions > 0 && partition >= first.Partitions
	return stored.FloorChosen || !begun && b.Chosen, (stored.Rewinds > 0 || added) && !stored.FloorChosen
}

// MayHaveRead is false if the consumer never began the topic that had this id.
func (b Beginning) MayHaveRead(topic, id string) bool {
	for p, stored := range b.Positions {
		if p.Topic == topic && (stored.TopicID == id || stored.TopicID == "" || stored.Rewinds > 0) {
			return true
		}
	}
	return false
}
