// Package check decides whether Onceward kept its guarantees in a run, from five accounts of it:
// the writers' history, the topic, the ledger, the destination's own log, and the operators' notes.
//
// It is written from the documentation, and imports nothing of Onceward's, so that the two
// cannot share a mistake. It assumes what the run arranges: one operation, late revisions
// skipped, and operators who tell the truth.
package check

import (
	"fmt"
	"slices"
	"time"
)

// Traits is what a consumer promises beyond one effect for each key.
type Traits struct {
	// Outside says that its effects are in another system, and so can be in doubt.
	Outside bool
	// Authoritative says that its lookup settles every doubt.
	Authoritative bool
	// ByRecordKey says that work waits for all that came before it under its record key, and is never revised.
	ByRecordKey bool
	// Steps names them, if the effect has several. Each can be compensated.
	Steps []string
	// Finishes says that it has a Finish, which fences the first release off.
	Finishes bool
	// Pruned says that retention removes its payloads, its history and its audit trail.
	Pruned bool
}

// Stream is the evidence about one topic and its consumer.
type Stream struct {
	Name string
	Traits
	Losses Losses

	// Writes has each request's events, and each record key's, in the order in which they were written.
	Writes []Write
	// Records has each partition's in their order.
	Records []Record
	// Deliveries, Entries, History and Effects have each request's in the order in which they happened.
	Deliveries []Delivery
	Entries    []Entry
	History    []Happening
	Effects    []Effect
	Reviews    []Review
	Endings    []Ending
	Decisions  []Decision
}

// Loss is a time whose commits a restore took from the database.
type Loss struct {
	From, To time.Time
	// OfShard says that only one shard lost them. The operators did nothing meanwhile, and the writers lost nothing.
	OfShard bool
}

// Losses has those of a run.
type Losses []Loss

// Cover reports that the database has forgotten what happened at that time.
func (all Losses) Cover(at time.Time) bool {
	return slices.ContainsFunc(all, func(l Loss) bool { return at.After(l.From) && at.Before(l.To) })
}

// Key is one piece of work.
type Key struct {
	Request  string
	Revision int64
}

// Operation is that of every event.
const Operation = "pay"

// Text returns the key as the command line writes it.
func (k Key) Text() string { return fmt.Sprintf("%s|%d|%s", k.Request, k.Revision, Operation) }

// Position is a place in the topic.
type Position struct {
	Partition int32
	Offset    int64
}

// Quirk is a field of the payload that asks a Go handler, or the destination, for an unusual end.
type Quirk string

const (
	// Declined work is rejected, at its last step if it has several.
	Declined Quirk = "declined"
	// Slow work has its last step accepted, and carried out later.
	Slow Quirk = "slow"
	// SlowDeclined work has it accepted, and then rejected.
	SlowDeclined Quirk = "slow-declined"
	// Broken work fails until a person corrects its payload.
	Broken Quirk = "broken"
	// Garbled is a record that is invalid until then.
	Garbled Quirk = "garbled"
)

// Declines reports work that is to be rejected.
func (q Quirk) Declines() bool { return q == Declined || q == SlowDeclined }

// Fate is what became of a writer's transaction.
type Fate string

// A Forgotten transaction may have committed in a history that was lost. Its events may or may not have been sent.
const (
	Committed  Fate = "committed"
	RolledBack Fate = "rolled_back"
	Forgotten  Fate = "forgotten"
)

// Write is an event that a writer enqueued. Cents is all of its material input that varies within a request.
type Write struct {
	Key
	EventID, Topic, RecordKey, Payload string
	Cents                              int64
	Quirk                              Quirk
	Fate                               Fate
}

// Record is one on the topic.
type Record struct {
	Key
	Position
	EventID, RecordKey, Payload string
}

// ReleasedVersion is the version under which the first release's binary runs.
const ReleasedVersion = "released"

// Delivery is a row of the audit trail. Those of different shards have no order.
type Delivery struct {
	Key
	Position
	EventID, Disposition, Version, Shard string
}

// Entry is what the ledger holds for a key.
type Entry struct {
	Key
	EventID, State, Outcome, Destination string
	// Pruned says that its payload is gone.
	Pruned bool
}

// Happening is a row of an entry's history. State is the entry's afterwards, and By names the person who decided.
type Happening struct {
	Key
	Kind, Step, State string
	Number            int
	By                string
}

// Review is an item of the review list. Resolution is empty while it is open, and By unless a person closed it.
type Review struct {
	Key
	// Position is that of an invalid record.
	Position
	ID                            int64
	Kind, EventID, Resolution, By string
	// OfRestore says that its reason is a restore, and OfParting that it is a shard's loss.
	OfRestore, OfParting bool
}

// MayHaveParted is in the reason of a review that asks whether the writes of a handler or a Finish are there.
const MayHaveParted = "another may have kept"

// WasRestored is in the reason of a review that a restore has opened.
const WasRestored = "was restored"

// FoundByLookup is the resolution of a review that `onceward reconcile` settled.
const FoundByLookup = "present"

// Settled stands for the answer of a `compare --settle` that closed its review.
const Settled = "settled"

// Ending is a row that Finish wrote.
type Ending struct {
	Key
	Outcome string
}

// Choice is what an operator told Onceward.
type Choice string

// Those of the first group close a review, and are its resolution.
const (
	Retry     Choice = "retry"
	Succeeded Choice = "succeeded"
	Failed    Choice = "failed"
	Dismiss   Choice = "dismiss"
	Accept    Choice = "accept"
	Amend     Choice = "amended"

	Take      Choice = "take"
	Reconcile Choice = "reconcile"
	Cancel    Choice = "cancel"
	Signal    Choice = "signal"
	Redo      Choice = "redo"
	Rebuild   Choice = "rebuild"
	Republish Choice = "republish"
)

// Decision is one command of an operator's, as they noted it. No two about one key have the same By.
type Decision struct {
	Key
	// Review is 0 unless the decision closes one.
	Review int64
	By     string
	Choice Choice
	// At is when the Reply came.
	At    time.Time
	Reply Reply
	// Answer is that to a cancel, a signal or a settlement, and Runs has those that a mend said it had ordered.
	Answer string
	Runs   []Run
}

// Reply is what the operator heard back.
type Reply string

// With NoReply, the decision may or may not have been taken.
const (
	Accepted Reply = "accepted"
	TooLate  Reply = "too_late"
	Refused  Reply = "refused"
	NoReply  Reply = "no_reply"
)

// Run is one of a key's, counted from 1.
type Run struct {
	Key
	Number int
}

// Effect is a row that the handler wrote, or a write that the destination took.
type Effect struct {
	Key
	Run                      int
	Step, EventID, Reference string
	Cents                    int64
	// Undone says that it was compensated, or replaced by a later run.
	Undone bool
	// Parted says that the row stayed when its entry's shard lost the commit.
	Parted bool
	// Reset is the same for all the rows that still stood when one rebuild undid them, and otherwise 0.
	Reset int64

	// The rest is the destination's. At is when the call came.
	At time.Time `db:"-"`
	// Declined says that it refused the write in the end.
	Declined bool `db:"-"`
	// Hidden says that lookups did not find it until a person had looked.
	Hidden bool `db:"-"`
}

// Stands reports an effect that is there to be seen.
func (e *Effect) Stands() bool { return !e.Undone && !e.Declined }
