package oncewardtest

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/ledger"
)

// ErrUnsafe is in a check's error if an effect was repeated, lost or left behind. Any other error
// means that the check could not be made.
var ErrUnsafe = errors.New("it is not safe")

// Report is a check's trials, in the order in which they ran.
type Report []Trial

// Trial is one request, taken through one fault.
type Trial struct {
	// Name says what was made to happen.
	Name string
	// State and Outcome are where the entry ended. [ledger.NeedsReview] is safe, but costs a person's time.
	State   ledger.State
	Outcome ledger.Outcome
	// Problem is empty if the trial was safe.
	Problem string
}

// String names the trial, and says how it ended.
func (t Trial) String() string {
	if t.Problem != "" {
		return t.Name + ": UNSAFE: " + t.Problem
	}
	return t.Name + ": " + cmp.Or(string(t.Outcome), string(t.State))
}

// String has a line for each trial.
func (r Report) String() string {
	lines := make([]string, len(r))
	for i, trial := range r {
		lines[i] = trial.String()
	}
	return strings.Join(lines, "\n")
}

func (r Report) verdict() error {
	var problems strings.Builder
	for _, trial := range r {
		if trial.Problem != "" {
			fmt.Fprintf(&problems, "\n\t%s: %s", trial.Name, trial.Problem)
		}
	}
	if problems.Len() == 0 {
		return nil
	}
	return fmt.Errorf("%w:%s", ErrUnsafe, &problems)
}

// noFault is every check's first trial. Unless it works, the others could prove nothing.
const noFault = "nothing goes wrong"

var errUnseen = errors.New("it succeeded, but Count finds no effect")

func notTaken(result inbox.Result) error {
	if result.State == "" {
		return fmt.Errorf("the event is %s: %s", result.Disposition, result.Reason)
	}
	return nil
}

// miscount says what is wrong with an effect that stands n times, for an entry that ended so.
func miscount(n int, outcome ledger.Outcome) string {
	switch {
	case n > 1:
		return fmt.Sprintf("took effect %d times", n)
	case n < 0:
		return "was undone more often than it was done"
	case n == 0 && outcome == ledger.Succeeded:
		return "is recorded as done, but had no effect"
	case n == 1 && outcome != ledger.Succeeded && outcome != "":
		return fmt.Sprintf("left its effect, though the entry ended as %s", outcome)
	}
	return ""
}
