package entry_test

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/onceward/onceward/internal/entry"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/retry"
)

// This file has the words that the tables use. Each act calls the rules as the engine or an operator does.
type (
	act func(*world)
	do  []act
)

// A step has 3 attempts, 2s and then 4s apart, and a handler has the same. A call times out after 10s, its lease
// lasts 30s, and it settles 1m after it was abandoned. The deadline is 1h. At this jitter, every wait is exact.
var policy = retry.Policy{Attempts: 3, Waits: []time.Duration{2 * time.Second, 4 * time.Second}, Jitter: 0.2, Timeout: 10 * time.Second}

const noJitter = 0.5

// These are the ways in which a call fails. Only errLost and errOdd leave its effect unknown.
var (
	errBusy     = &retry.Failure{Err: errors.New("busy"), Class: retry.ClassTransient, Commit: retry.NotCommitted}
	errUnsent   = &retry.Failure{Err: errors.New("no route"), Class: retry.ClassTransient, NotSent: true}
	errBroken   = &retry.Failure{Err: errors.New("bad request"), Class: retry.ClassPersistent, Commit: retry.NotCommitted}
	errDenied   = &retry.Failure{Err: errors.New("forbidden"), Commit: retry.NotCommitted, ForReview: true}
	errDeclined = retry.Reject("declined")
	errLost     = retry.Transient(errors.New("no reply"))
	errOdd      = errors.New("odd")
)

// errPending stands for a call that its destination accepts, and has yet to carry out.
var errPending = errors.New("pending")

func askWait(d time.Duration) error { return &retry.Failure{Err: errBusy, After: d} }

// step returns a non-idempotent write of medium risk, as the traits change it.
func step(name string, traits ...func(*entry.Step)) entry.Step {
	s := entry.Step{Name: name, RepeatSafety: retry.NonIdempotent, Risk: retry.Medium, Retry: policy, Lease: 30 * time.Second, Settle: time.Minute, Await: 15 * time.Minute}
	s.CompensateRetry = policy
	s.CompensateRetry.Attempts = entry.UndoAttempts
	for _, trait := range traits {
		trait(&s)
	}
	return s
}

func lookup(s *entry.Step)        { s.CanLookUp = true }
func authoritative(s *entry.Step) { s.CanLookUp, s.Authoritative = true, true }
func verified(s *entry.Step)      { s.CanLookUp, s.Verify = true, true }
func undoable(s *entry.Step)      { s.CanCompensate = true }
func highRisk(s *entry.Step)      { s.Risk = retry.High }
func readOnly(s *entry.Step)      { s.RepeatSafety = retry.ReadOnly }
func deduplicated(s *entry.Step)  { s.RepeatSafety, s.Remembers = retry.Deduplicated, 10*time.Minute }

func deploy(steps ...entry.Step) act {
	return func(w *world) { w.plan = entry.Plan{Steps: steps, Scope: "shop", Deadline: time.Hour} }
}

// charge begins A1 under an effect of one step. saga begins it under one that first takes a hold, which can be undone.
func charge(traits ...func(*entry.Step)) act {
	return all(deploy(step("charge", traits...)), deliver("A1"))
}
func saga(traits ...func(*entry.Step)) act {
	return all(deploy(step("hold", undoable), step("charge", traits...)), deliver("A1"), call(nil))
}

func all(acts ...act) act {
	return func(w *world) {
		for _, a := range acts {
			a(w)
		}
	}
}

func skipLate(w *world)               { w.skipLate = true }
func about(name string) act           { return func(w *world) { w.subject = key(name) } }
func withoutHead(name string) act     { return func(w *world) { w.unheld = name } }
func edit(change func(*stored)) act   { return func(w *world) { change(w.entry()) } }
func removed(why entry.Removal) act   { return edit(func(e *stored) { e.Removed = why }) }
func passes(d time.Duration) act      { return func(w *world) { w.now = w.now.Add(d) } }
func inLine(d *entry.Delivery)        { d.Line = "line" }
func on(name string, acts ...act) act { return all(about(name), all(acts...), about("A1")) }

func untilDue(w *world) {
	if e := w.entry(); e.Scheduled && e.dueAt.After(w.now) {
		w.now = e.dueAt
	}
}

func deliver(name string, options ...func(*entry.Delivery)) act {
	return func(w *world) {
		r := w.receive(name, options...)
		w.say(r.Disposition, r.State, r.Outcome, after("at ", r.Destination))
	}
}

// ifReady applies a worker's rule, if it is the subject's turn and time.
func (w *world) ifReady(rule func(*entry.Snapshot, *entry.Entry)) {
	w.transact(func(s *entry.Snapshot, e *entry.Entry) {
		if s.Ready(e) {
			rule(s, e)
		} else {
			w.say("not ready")
		}
	})
}

// handle waits until the subject is due, and has a transactional handler return err.
func handle(err error) act {
	return all(untilDue, func(w *world) {
		w.ifReady(func(s *entry.Snapshot, e *entry.Entry) {
			if s.NeedsHandler(e) {
				s.ConcludeAttempt(e, entry.Attempt{Destination: "row", Err: err, Took: time.Second}, policy, noJitter)
			}
		})
	})
}

// work is a worker's look at the subject, which leases its next call if there is one.
func work(w *world) {
	w.ifReady(func(s *entry.Snapshot, e *entry.Entry) {
		if m, now := s.Choose(&w.plan, e, noJitter); now {
			w.began(s.Lease(&w.plan, e, m))
		}
	})
}

func reconcile(w *world) {
	w.transact(func(s *entry.Snapshot, e *entry.Entry) {
		if c, possible := s.Reconcile(&w.plan, e, noJitter); possible {
			w.began(c)
		}
	})
}

func (w *world) began(c entry.Call) {
	c.Jitter = noJitter
	w.calls, w.last = append(w.calls, &c), &c
	w.say(c.Action, fmt.Sprintf("%s#%d", c.Step.Name, c.Number), map[bool]string{true: "settled"}[c.Settled])
}

// next waits until the subject is due, and works on it. After a call began, that is when its lease runs out.
var next = all(untilDue, work)

func call(err error) act           { return all(next, ends(err)) }
func look(answer retry.Answer) act { return all(next, finds(answer, nil)) }

// ends gives the newest open call its result, and finds does so for a lookup. oldest makes them take the oldest instead.
func ends(err error) act { return finds("", err) }
func oldest(w *world)    { slices.Reverse(w.calls) }

func finds(answer retry.Answer, err error) act {
	return func(w *world) {
		if len(w.calls) == 0 {
			w.t.Fatalf("no call is under way: %s", w)
		}
		c := w.calls[len(w.calls)-1]
		if (c.Action == entry.LookUp) != (answer != "") {
			w.t.Fatalf("the call under way is a %s, and the row answers it with %q", c.Action, answer)
		}
		c.Answer, c.Err, c.Took = answer, err, time.Second
		switch {
		case answer == retry.Present:
			c.Result = entry.StepResult{Destination: "found", Data: []byte("seen")}
		case answer == "" && err == nil:
			c.Result = entry.StepResult{Destination: c.Step.Name + "-1", Data: []byte("ok")}
		case errors.Is(err, errPending):
			c.Result, c.Err = entry.StepResult{Destination: c.Step.Name + "-1", Accepted: true}, nil
		}
		w.calls, w.last = w.calls[:len(w.calls)-1], c
		w.transact(func(s *entry.Snapshot, e *entry.Entry) {
			if lateWrite := s.Conclude(&w.plan, e, c); lateWrite != "" {
				w.say(lateWrite)
			}
		})
	}
}

// These are the decisions of a person, whose name is ann.
var (
	retries  = decide(entry.Decision{Choice: entry.ChoseRetry})
	confirms = decide(entry.Decision{Choice: entry.ChoseRetry, ConfirmNoEffect: true, Note: "I looked"})
	accepts  = decide(entry.Decision{Choice: entry.ChoseSucceeded, Destination: "by-hand"})
	givesUp  = decide(entry.Decision{Choice: entry.ChoseFailed})
	takes    = take(entry.Decision{Note: "urgent"})
)

func decide(d entry.Decision) act {
	return order(func(s *entry.Snapshot, e *entry.Entry) (entry.Ruling, error) { return s.Decide(e, "ann", d) })
}

func take(d entry.Decision) act {
	return order(func(s *entry.Snapshot, e *entry.Entry) (entry.Ruling, error) { return s.Take(e, "ann", d) })
}

func retriesSkipped(w *world) {
	w.turns++
	order(func(s *entry.Snapshot, e *entry.Entry) (entry.Ruling, error) {
		return s.RetrySkipped(e, "ann", entry.Decision{}, w.turns, w.entry().updatedAt)
	})(w)
}

func withFinish(w *world)  { w.finishes = true }
func superseding(w *world) { w.skipLate, w.supersede = true, true }

// finish waits until the subject is due, and has Finish return err.
func finish(err error) act {
	return all(untilDue, func(w *world) {
		w.ifReady(func(s *entry.Snapshot, e *entry.Entry) {
			if e.NeedsFinish() {
				s.ConcludeFinish(e, entry.Attempt{Err: err}, policy, noJitter)
			}
		})
	})
}

// notify applies a rule that needs the subject's head, and no entry.
func notify(rule func(*world, *entry.Snapshot)) act {
	return func(w *world) {
		// This makes the head, if there is none.
		head := w.heads[w.subject.RequestID]
		w.heads[w.subject.RequestID] = head
		w.transact(func(s *entry.Snapshot, _ *entry.Entry) { rule(w, s) })
	}
}

var cancels = notify(func(w *world, s *entry.Snapshot) { w.say(s.Cancel(w.subject, "", "no longer wanted").Answer) })

// signal says how the step called charge ended.
func signal(outcome entry.Outcome, destination string) act {
	return notify(func(w *world, s *entry.Snapshot) {
		w.say(s.Signal(w.subject, entry.Signal{Step: "charge", Outcome: outcome, Destination: destination}, "").Answer)
	})
}

var paid, refused = signal(entry.Succeeded, ""), signal(entry.Rejected, "")

// order applies an operator's rule, checks that the ruling tells where the entry stands, and says the caveat.
func order(rule func(*entry.Snapshot, *entry.Entry) (entry.Ruling, error)) act {
	return func(w *world) {
		w.transact(func(s *entry.Snapshot, e *entry.Entry) {
			var ruling entry.Ruling
			if ruling, w.err = rule(s, e); w.err != nil {
				return
			}
			Equal(w.t, words(ruling.State, ruling.Outcome), words(e.State, e.Outcome))
			if ruling.Caveat != "" {
				w.say(ruling.Caveat)
			}
		})
	}
}
