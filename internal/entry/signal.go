package entry

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/retry"
)

// This file has the rules for a signal, which is a destination's last word on one step.

const maxSignalBytes = 64 << 10

// Signal says how a step ended. It converts from the one of package recovery.
type Signal struct {
	Step        string
	Outcome     Outcome
	Destination string
	Data        []byte
	Reason      string
}

// Validate reports the first field that is wrong.
func (sig Signal) Validate() error {
	switch {
	case sig.Outcome != Succeeded && sig.Outcome != Rejected:
		return NotAllowed("a signal's outcome must be SUCCEEDED or REJECTED, not %.40q", sig.Outcome)
	case len(sig.Data) > maxSignalBytes:
		return NotAllowed("a signal's data is %d bytes; the limit is %d", len(sig.Data), maxSignalBytes)
	case !IsName(sig.Step):
		return NotAllowed("a signal's step must be 1 to 64 of a-z A-Z 0-9 . _ -")
	}
	return nil
}

// IsName reports whether a step or a scope may have this name.
func IsName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return name != "" && len(name) <= 64 && strings.Trim(name, allowed) == ""
}

// SignalAnswer is what became of a signal. Package recovery explains each.
type SignalAnswer string

// These are the answers to a signal.
const (
	SignalTaken     SignalAnswer = "taken"
	SignalKept      SignalAnswer = "kept"
	SignalDuplicate SignalAnswer = "duplicate"
	SignalInReview  SignalAnswer = "in_review"
)

// Receipt is the answer to a signal.
type Receipt struct {
	Answer SignalAnswer
	// Reason says why, in words.
	Reason string
}

// KeptSignal is a signal as its line of history has it.
type KeptSignal struct {
	step, reason string
	succeeded    bool
	result       StepResult
	// early says that the step had not been called, so that the signal tells nothing of its calls so far.
	early bool
}

func keptSignal(row HistoryRow) KeptSignal {
	return KeptSignal{row.Step, row.Reason, row.Commit == retry.Committed, row.Result, row.Number == 0}
}

func (k KeptSignal) String() string {
	if !k.succeeded {
		return "was rejected"
	}
	return strings.TrimSuffix("succeeded at "+k.result.Destination, " at ")
}

// agrees reports whether the signal fits a step that ended so.
func (k KeptSignal) agrees(succeeded bool, destination string) bool {
	return k.succeeded == succeeded && (!succeeded || sameWrite(k.result.Destination, destination))
}

// sameWrite reports whether two destinations may name one write. One that is left out fits any.
func sameWrite(a, b string) bool { return a == "" || b == "" || a == b }

// Signal keeps a signal for the key's step, and has a worker look at an entry that waits for it. by may be empty.
func (s *Snapshot) Signal(key event.Key, sig Signal, by string) Receipt {
	e, earlier := s.Entry(key), s.Notices[key].signalsFor(sig.Step)
	cp := &Checkpoint{}
	if e != nil {
		cp = cmp.Or(e.Progress.Step(sig.Step), cp)
	}
	row := HistoryRow{Key: key, Result: StepResult{Destination: StepText(sig.Destination), Data: sig.Data}, Happening: Happening{
		Kind: HappeningSignal, Step: sig.Step, Number: cp.Attempts, By: by, Commit: retry.NotCommitted,
	}}
	if sig.Outcome == Succeeded {
		row.Commit = retry.Committed
	}
	row.Reason = signed("a signal", by, "") + signed(" said that it "+keptSignal(row).String(), "", sig.Reason)
	kept := keptSignal(row)
	if slices.ContainsFunc(earlier, func(k KeptSignal) bool { return kept.agrees(k.succeeded, k.result.Destination) }) {
		if e != nil && e.Decided() != "" && e.clashAtEnd(kept, e.Decided()) != "" {
			// A sender that tries again must not take its second answer for the better one.
			return Receipt{SignalInReview, "an earlier signal said the same, and was put before a person"}
		}
		return Receipt{SignalDuplicate, "an earlier signal said the same"}
	}

	if doubt := e.otherRun(cp, kept); doubt != "" {
		if kept.succeeded && e.stands() && kept.result.Destination != "" && kept.result.Destination == e.Mend.Destination {
			return Receipt{SignalDuplicate, "an earlier run has already ended that way"}
		}
		return Receipt{SignalInReview, s.flagSignal(key, kept, doubt)}
	}

	over := e != nil && (e.Decided() != "" || e.Progress.Undoing != "" || cp.Done)
	clash := cp.clash(kept, earlier)
	if over {
		clash = e.clashAtEnd(kept, e.Decided())
	}
	if over && clash == "" {
		return Receipt{SignalDuplicate, "the step has already ended that way"}
	}
	s.notify(e, FeatureAwait, row)
	switch {
	case clash != "":
		reason := s.flagSignal(key, kept, clash)
		if !over {
			s.doubtRefuted(e, cp)
		}
		return Receipt{SignalInReview, reason}
	case !cp.Unresolved():
		return Receipt{SignalKept, fmt.Sprintf("step %s is not waiting yet, and gets the signal when it does", sig.Step) + s.otherRevision(key)}
	case e.State == NeedsReview:
		s.closeReview(e, ResolvedSignalled)
		s.resume(e, row.Reason)
	case e.Lane != LookLane && e.State != Started:
		// Any other entry is leased or due, and its worker finds the signal.
		s.schedule(e, e.State, LookLane, 0, row.Reason)
	}
	return Receipt{SignalTaken, "a worker takes the entry on from here" + s.fateOfCancel(e, cp, kept)}
}

// doubtRefuted makes a write unknown that seemed to have had no effect, and that a signal contradicts.
// That cannot wait for a worker, since a cancel or a correction would meanwhile end the entry. One that a
// restore has put in doubt is safe from both. e may be nil.
func (s *Snapshot) doubtRefuted(e *Entry, cp *Checkpoint) {
	if e == nil || cp.Unresolved() || e.State == Started || !s.first(e) || !e.Progress.RestoredAt.IsZero() {
		return
	}
	contradiction := e.Progress.hear(cp, s.Notices[e.Key].signalsFor(cp.Name))
	if contradiction == "" {
		return
	}
	if e.State == NeedsReview {
		s.closeReview(e, ResolvedSignalled)
	}
	e.Progress.Current = cp.Name
	s.escalate(e, contradiction)
}

// clash says how a signal contradicts what is known of a step that has not ended, or is empty.
func (cp *Checkpoint) clash(k KeptSignal, earlier []KeptSignal) string {
	for _, other := range earlier {
		if !k.agrees(other.succeeded, other.result.Destination) {
			return "an earlier signal said that it " + other.String()
		}
	}
	switch tookEffect := cp.Commit == retry.Committed || cp.Lookup.Answer == retry.Present || cp.LateSuccess; {
	case cp.Lookup.Answer == retry.Mismatch:
		return "the lookup found other content, or more than one"
	case tookEffect && !k.agrees(true, cp.Destination):
		return "the destination said that it " + KeptSignal{succeeded: true, result: StepResult{Destination: cp.Destination}}.String()
	case k.succeeded && !cp.Unresolved() && (cp.Failure.Rejected || !k.early):
		return "it was taken to have had no effect"
	case !k.succeeded && cp.Accepted && cp.Attempts > 1 && !sameWrite(k.result.Destination, cp.Destination):
		return "the write that waits is at " + cp.Destination + ", so that may be an earlier call's refusal"
	}
	return ""
}

// clashAtEnd is clash for a step that has ended, or that will never run. An entry without steps has only its outcome.
func (e *Entry) clashAtEnd(k KeptSignal, outcome Outcome) string {
	ended := KeptSignal{succeeded: outcome == Succeeded}
	if p := e.Progress; p != nil && len(p.Steps) > 0 {
		cp := cmp.Or(p.Step(k.step), &Checkpoint{})
		ended = KeptSignal{succeeded: cp.Done, result: StepResult{Destination: cp.Destination}}
	}
	switch {
	case k.agrees(ended.succeeded, ended.result.Destination):
		return ""
	case ended.succeeded:
		return "the ledger has recorded that it " + ended.String()
	}
	return "the ledger has no such write"
}

// flagSignal shows a person a signal that cannot be acted on, once however often it comes.
func (s *Snapshot) flagSignal(key event.Key, k KeptSignal, clash string) (reason string) {
	reason = fmt.Sprintf("a signal said that step %s %s, but %s", k.step, k, clash)
	digest := sha256.Sum256(fmt.Appendf(nil, "signal %q %q %q", key, k.step, k))
	s.Flag(Finding{Arrival: Arrival{Key: &key, RequestID: key.RequestID}, Kind: ReviewLate, Reason: reason, Digest: digest[:]})
	return reason
}

// flagUnheard shows a person each signal that e ends against, and that no worker has acted on.
func (s *Snapshot) flagUnheard(e *Entry, outcome Outcome) {
	seen := map[string]int{}
	for _, k := range s.Notices[e.Key].Signals {
		seen[k.step]++
		if e.Progress != nil && seen[k.step] <= cmp.Or(e.Progress.Step(k.step), &Checkpoint{}).Heard {
			continue
		}
		if clash := e.clashAtEnd(k, outcome); clash != "" {
			s.flagSignal(e.Key, k, clash)
		}
	}
}

// hear ends a step as its signals say. If they contradict anything, it leaves the write unknown, and says why.
func (p *Progress) hear(cp *Checkpoint, signals []KeptSignal) (contradiction string) {
	if len(signals) <= cp.Heard || cp.Attempts == 0 || !cp.Writes {
		return ""
	}
	for i := cp.Heard; i < len(signals); i++ {
		if clash := cp.clash(signals[i], signals[:i]); clash != "" {
			cp.Heard, cp.Commit, cp.Acknowledged = len(signals), retry.MaybeCommitted, true
			return fmt.Sprintf("step %s: a signal said that it %s, but %s", cp.Name, signals[i], clash)
		}
	}
	last := signals[len(signals)-1]
	if last.early && !cp.Unresolved() {
		return ""
	}
	cp.Heard = len(signals)
	if last.succeeded {
		cp.noteLanded()
		cp.keep(last.result)
		finishStep(p, cp)
	} else {
		cp.reject(last.reason)
	}
	return ""
}
