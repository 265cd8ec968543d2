package engine

import (
	"context"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/entry"
)

// Work is what a handler, a step or a lookup is asked to do.
type Work struct {
	Consumer string
	Key      event.Key
	EventID  string
	// Type is set if the consumer reads types.
	Type string
	// Record is the key's first delivery, without its position and time. It must not be modified.
	Record event.Record
	// Attempt counts from 1.
	Attempt int
	// Previous is the highest lower revision of this operation that succeeded, or nil.
	Previous *Previous
	// Late means that a higher revision has already succeeded. Only a consumer that applies late revisions sees it.
	Late bool
	// Redo is nil unless a person has had the key run again.
	Redo *Redo
}

// Redo tells a later run of a key what it replaces. Package inbox explains it.
type Redo struct {
	Run                int
	Succeeded, Rebuild bool
	Destination        string
	Payload            []byte
}

// Run returns the number of the key's run, from 1.
func (w Work) Run() int {
	if w.Redo == nil {
		return 1
	}
	return w.Redo.Run
}

// Previous is the entry that a revision replaces.
type Previous struct {
	Key         event.Key
	Destination string
}

// Ended is what [Finish] is given. Package inbox explains it.
type Ended struct {
	Work
	Outcome             entry.Outcome
	Destination, Reason string
	Results             map[string]entry.StepResult
}

// JSON returns the payload as a JSON parser wants it: decoded, and without any byte order mark.
func (w Work) JSON() []byte { return canon.TrimBOM(w.Record.Payload()) }

// workFor is the one place that builds a [Work]. A lookup that verifies an old success passes an
// empty queue for the request, and so gets no Previous and no Late.
func (c *Consumer) workFor(e *entry.Entry, request *entry.Queue, record event.Record, attempt int) Work {
	record.Position, record.Time = nil, time.Time{}
	if isDeletedRow(record) {
		record.Value, record.Decoded = nil, nil
	}
	work := Work{
		Consumer: c.settings.Name, Key: e.Key, EventID: e.EventID, Type: e.Type, Record: record, Attempt: attempt, Late: request.OvertakerOf(e) != nil,
	}
	if work.Type == "" && c.reader.ReadsTypes() {
		// The entry was stored before its consumer read types.
		opened, _ := c.open(record)
		opened.Decoded = record.Decoded
		claims, _ := c.reader.Read(opened)
		work.Type = claims.Type
	}
	if previous := request.Previous(e); previous != nil {
		work.Previous = &Previous{previous.Key, previous.Destination}
	}
	switch m := e.Mend; {
	case e.Run() == 1:
	case m.Reverted:
		// Only a lookup sees an entry that has gone back to an earlier run.
		work.Redo = &Redo{Run: e.Run()}
	case m.Reset:
		// Nothing is left to replace, and the old destination may by now name another entry's row.
		work.Redo = &Redo{Run: m.Run, Rebuild: m.Rebuild != 0}
	default:
		work.Redo = &Redo{Run: m.Run, Succeeded: m.Stands > 0, Rebuild: m.Rebuild != 0, Destination: m.Destination, Payload: canon.TrimBOM(e.Replaces)}
	}
	return work
}

// runUserCode is the one way in which a handler, a step, a lookup or a decoder is called. It gives
// the code a timeout, and reports whether its context had ended when it returned. A panic is the
// code's failure, and its stack goes to panicked, unless that is nil.
func runUserCode[T any](ctx context.Context, who string, timeout time.Duration, code func(context.Context) (T, error), panicked func(stack string)) (result T, overran bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result, err = loop.Guard(who, func() (T, error) { return code(ctx) }, panicked)
	return result, ctx.Err() != nil, err
}
