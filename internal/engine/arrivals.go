package engine

import (
	"context"
	"time"

	"github.com/onceward/onceward/event"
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
	// Unprovable is a record whose evidence was pruned or erased.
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
	// removed says that the entry's record is gone, or that the request was erased.
	removed bool
}

func (k probes) take(ctx context.Context, r *round, j *job) error {
	e, before := r.tx.Entry(j.key), len(r.tx.Findings)
	err := k.previews.take(ctx, r, j)
	met := encounter{removed: e != nil && e.Removed != ""}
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
	)
	for i, j := range jobs {
		a, result, met := &arrivals[i], results[i], kind.met[j]
		a.Key, a.Line = j.delivery.Key, j.delivery.Line
		acts := result.State != entry.Recorded || result.Outcome == entry.Succeeded
		switch result.Disposition {
		case entry.Ignored:
			continue
		case entry.New, entry.NewRevision, entry.StaleRevision:
			previewed[j.key], a.Runs = true, acts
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
		if found {
			arrivals[places[n]].Presence = Present
		}
	}
	return arrivals, err
}

// Beginning is what the ledger knows of where a consumer began.
type Beginning struct {
	// Chosen says that its start may pass over records.
	Chosen bool
	// FirstDelivery is no earlier than its start. It is zero if the audit trail is empty.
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
// only where a log began that replaced the one which the consumer had read.
func (b Beginning) Floor(topic string, partition int32) (chosen, replaced bool) {
	stored, known := b.Positions[store.Partition{Topic: topic, Number: partition}]
	replaced = stored.Rewinds > 0 && !stored.FloorChosen
	return stored.FloorChosen || !known && b.Chosen, replaced
}
