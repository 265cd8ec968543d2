package entry

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// This file has the rules for code that waits for another program's lock. Its entry gives way, so that
// its batch can go on, and is tried again soon. That is no attempt until it has lasted as long as one may wait.
//
// Meanwhile later records with its Kafka key must not pass it, whatever the consumer's order is. So
// it stands in a temporary line, which they join. An entry leaves that line once it has had its attempt.

// ErrBlocked is the failure of a call that was interrupted while it waited for a lock.
var ErrBlocked = errors.New("it waited for a lock that another session holds")

// Blocked is [ErrBlocked] with what is known of the lock's holder. Its query may be private, and is never read.
type Blocked struct {
	// PID is that of the holder's server process, or zero for a prepared transaction.
	PID         int
	Application string
	// Calls is how many have given way to this holder.
	Calls int
}

func (b Blocked) Error() string {
	switch {
	case b.PID == 0:
		return fmt.Sprintf("%v (a prepared transaction)", ErrBlocked)
	case b.Application == "":
		return fmt.Sprintf("%v (pid %d)", ErrBlocked, b.PID)
	}
	return fmt.Sprintf("%v (pid %d, application %.64q)", ErrBlocked, b.PID, b.Application)
}

func (Blocked) Unwrap() error { return ErrBlocked }

const (
	// LockTimeout is how long one attempt may wait for a lock.
	LockTimeout = 5 * time.Second
	// A wait shorter than this is cheaper than giving way.
	leastLockWait = 25 * time.Millisecond
	// Entries back off together: each call that has given way to a holder adds this to their waits, up to a limit.
	waitPerBlockedCall = 10 * time.Millisecond
	longestSharedWait  = LockTimeout / 2
	// TemporaryLines begins the name of each temporary line. It sorts after the other lines, and before every request id.
	TemporaryLines = "\x02"
)

// TemporaryLineOf names the temporary line of the records with this topic and key. Records without a key have none.
func TemporaryLineOf(topic string, key []byte) string { return lineOf(TemporaryLines, topic, key) }

func (e *Entry) inTemporaryLine() bool { return strings.HasPrefix(e.Line, TemporaryLines) }

func (s *Snapshot) blockedFor(e *Entry) time.Duration {
	if e.BlockedSince.IsZero() {
		return 0
	}
	return max(s.Now.Sub(e.BlockedSince), 0)
}

// LockPatience returns how long e's next call may wait for another program's lock. It grows, so that
// an entry gets its turn at a row that is merely busy.
func (s *Snapshot) LockPatience(e *Entry) time.Duration { return leastLockWait + s.blockedFor(e)/16 }

// giveWay parks e if its call was interrupted, unless that has gone on for so long that it counts as an attempt.
func (s *Snapshot) giveWay(e *Entry, a Attempt) (parked bool) {
	blocked := s.blockedFor(e)
	if !errors.Is(a.Err, ErrBlocked) || blocked >= LockTimeout {
		return false
	}
	holder, _ := errors.AsType[Blocked](a.Err)
	shared := min(time.Duration(holder.Calls)*waitPerBlockedCall, longestSharedWait)
	s.schedule(e, e.State, e.Lane, max(leastLockWait+blocked/4, shared), a.Err.Error())
	e.BlockedSince = s.Now.Add(-blocked)
	return true
}

// leaveTemporaryLine takes e out of such a line, unless only a lock keeps it from its first attempt. It returns the line, or nil.
func (s *Snapshot) leaveTemporaryLine(e *Entry) *Queue {
	if !e.inTemporaryLine() || !s.Holds(e) {
		return nil
	}
	line := s.Queues[e.Line]
	behindItsRequest := line.front() == e && !s.first(e)
	if e.State == Pending && e.Attempts == 0 && !behindItsRequest {
		return nil
	}
	line.entries = slices.DeleteFunc(line.entries, func(other *Entry) bool { return other == e })
	e.Line = ""
	// A revision replaces another only if both are in the same line.
	s.correct(s.Request(e))
	s.wakeSuperseded(s.Request(e))
	return line
}
