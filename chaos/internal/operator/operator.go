// Package operator is the people who decide, mend, cancel and repair, with onceward's own commands.
// They tell the truth: they read the destination's log, and only once no call can still land.
package operator

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/destination"
	"github.com/onceward/onceward/chaos/internal/rig"
	"github.com/onceward/onceward/chaos/internal/trap"
)

const (
	// patience is how long one round, errand or repair may take.
	patience = 3 * time.Minute
	// pausePatience is how long a pause waits before the operators are overdue.
	pausePatience = 3 * time.Second
	// writersReturnIn is how long the writers take to hear that they may go on.
	writersReturnIn = 1500 * time.Millisecond
)

// Desk is the operators of one run. Its rounds must not overlap, nor the runs of one errand.
type Desk struct {
	rig         *rig.Rig
	destination *destination.Server
	// bookings has the new ones, before they are written.
	bookings *trap.Set[check.Key]

	// work is held, for reading, through each round and each errand.
	work   sync.RWMutex
	people atomic.Int64
	// awaitedSince is when a pause began to wait for that work, or nil. Pauses come one at a time.
	awaitedSince atomic.Pointer[time.Time]
	// ways has how each entry's reviews are dealt with, and turns counts the reviews of each sort.
	ways  map[check.Key]way
	turns map[string]int
	// forgottenRedos has those that are to be ordered again.
	forgottenRedos []check.Key
	// rebuilding says that a rebuild may have stopped part way.
	rebuilding bool

	mu        sync.Mutex
	decisions map[string][]check.Decision
	done      map[string]time.Time
	losses    check.Losses
	claims    map[string][]check.Claim
}

// New seats the operators.
func New(r *rig.Rig, d *destination.Server, bookings *trap.Set[check.Key]) *Desk {
	return &Desk{
		rig: r, destination: d, bookings: bookings,
		ways: map[check.Key]way{}, turns: map[string]int{}, decisions: map[string][]check.Decision{}, done: map[string]time.Time{},
		claims: map[string][]check.Claim{},
	}
}

// Pause waits for the work in hand, and keeps the operators from more until it is resumed.
func (d *Desk) Pause() (resume func()) {
	d.awaitedSince.Store(new(time.Now()))
	d.work.Lock()
	overdue := d.Overdue()
	d.awaitedSince.Store(nil)
	if overdue {
		// The fault that follows is to meet the writers at work again.
		time.Sleep(writersReturnIn)
	}
	return d.work.Unlock
}

// Overdue reports that a pause has waited long for the operators. On a busy machine, they finish much sooner without the writers.
func (d *Desk) Overdue() bool {
	since := d.awaitedSince.Load()
	return since != nil && time.Since(*since) > pausePatience
}

// begin takes up a round or an errand.
func (d *Desk) begin(ctx context.Context) (_ context.Context, end func()) {
	d.work.RLock()
	ctx, cancel := context.WithTimeout(ctx, patience)
	return ctx, func() {
		cancel()
		d.work.RUnlock()
	}
}

// Decisions returns the operators' own account of a stream.
func (d *Desk) Decisions(stream string) []check.Decision {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.decisions[stream])
}

func (d *Desk) note(stream string, decision check.Decision) {
	d.mu.Lock()
	defer d.mu.Unlock()
	decision.At = time.Now()
	d.decisions[stream] = append(d.decisions[stream], decision)
}

// command signs each with a name of its own, which shows whose decision the ledger kept.
func (d *Desk) command(ctx context.Context, args ...string) (by string, out rig.Output, err error) {
	by = fmt.Sprint("operator-", d.people.Add(1))
	out, err = d.rig.Command(ctx, append(args, "--by", by, "--note", "checked")...)
	return by, out, err
}

// result has the fields of a line that any of the commands prints.
type result struct {
	Request         string `json:"request_id"`
	Revision        int64
	Run             int
	Answer, Refusal string
	// Settled is in the last line of compare.
	Settled *int
}

// say runs the command for a decision, and notes what came of it. It fails if there was no reply.
func (d *Desk) say(ctx context.Context, stream string, decision check.Decision, args ...string) (check.Decision, error) {
	by, out, err := d.command(ctx, args...)
	decision.By, decision.Reply = by, replyOf(err)
	if out.NeedsPerson && len(out.Stdout) == 0 {
		// A rebuild has paused the consumer.
		decision.Reply = check.Refused
	}
	for _, line := range rig.Lines[result](out) {
		switch decision.Answer = line.Answer; {
		case line.Refusal != "":
			decision.Reply = check.Refused
		case line.Run > 0:
			decision.Runs = append(decision.Runs, check.Run{Key: check.Key{Request: line.Request, Revision: line.Revision}, Number: line.Run})
		case line.Settled != nil && *line.Settled == 0:
			// It does not say why.
			decision.Reply = check.NoReply
		case line.Settled != nil:
			decision.Answer = check.Settled
		}
	}
	if d.note(stream, decision); decision.Reply != check.NoReply {
		err = nil
	}
	return decision, err
}

func replyOf(err error) check.Reply {
	switch {
	case err == nil:
		return check.Accepted
	case strings.Contains(err.Error(), "it is already closed"):
		return check.TooLate
	case strings.Contains(err.Error(), "that is not allowed"):
		return check.Refused
	}
	return check.NoReply
}
