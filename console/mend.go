package console

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

// This file has the mends of one entry. Each is one call of the library, which alone says whether it can be done.

// mend is one kind of mend.
type mend struct {
	Name, Title, Button, Effect string
	// ofReview says that its subject is a review, and not a key.
	ofReview bool
	// call returns what it did, or in a dry run would do, as sentences.
	call func(context.Context, recovery.Operator, order) ([]string, error)
}

var (
	acceptMend = &mend{
		"accept", "Accept the received payload", "Accept",
		"The key runs again with the received payload. The ledger keeps both, and a later copy of either is a duplicate.", true, accept,
	}
	correctMend = &mend{
		"correct", "Correct the payload", "Correct",
		"It runs with a payload that you have corrected. The ledger keeps the original.", true, correct,
	}
	redoMend = &mend{
		"redo", "Run it again", "Redo",
		"The finished entry runs again, with the same payload. The ledger keeps both runs.", false, redo,
	}
	cancelMend = &mend{
		"cancel", "Cancel the work", "Cancel the work",
		"The key is withdrawn, as far as that can still be done. Finished steps are compensated.", false, cancelKey,
	}
	signalMend = &mend{
		"signal", "Say how its step ended", "Signal",
		"The destination accepted the write, and you know from there whether it succeeded or was rejected.", false, signal,
	}

	mends = []*mend{acceptMend, correctMend, redoMend, cancelMend, signalMend}
)

// subject is what a mend is about. An invalid review has no key.
type subject struct {
	Consumer string
	Key      event.Key
	ReviewID int64
}

func (m *mend) link(s subject) string {
	if m.ofReview {
		return link("mend", "do", m.Name, "id", strconv.FormatInt(s.ReviewID, 10))
	}
	return link("mend", "do", m.Name, "consumer", s.Consumer, "key", s.Key.String())
}

// order is a mend's subject, and what the person has said of it.
type order struct {
	subject
	recovery.Mending
	// Run is the entry's present one, or 0 if the subject is no entry.
	Run               int
	Payload           []byte
	Step, Destination string
	Outcome           ledger.Outcome
}

func (o order) verb(preview, done string) string {
	if o.DryRun {
		return preview
	}
	return done
}

func (o order) tellRun(m recovery.Mended) string {
	told := fmt.Sprintf("%s %s run again, as run %d.", m.Key, o.verb("would", "will"), m.Run)
	if m.EarlierRun == 0 {
		return told
	}
	where := ""
	if m.EarlierDestination != "" {
		where = ", at " + brief(m.EarlierDestination) + ","
	}
	return fmt.Sprintf("%s What run %d wrote%s is not undone: unless the new run replaces it, there will be two.", told, m.EarlierRun, where)
}

func accept(ctx context.Context, operator recovery.Operator, o order) (told []string, err error) {
	mended, err := operator.Accept(ctx, o.ReviewID, o.Mending)
	for _, m := range mended {
		told = append(told, o.tellRun(m))
	}
	return told, err
}

func correct(ctx context.Context, operator recovery.Operator, o order) ([]string, error) {
	ruling, err := operator.Amend(ctx, o.ReviewID, o.Payload, o.Mending)
	return []string{fmt.Sprintf("Review %d %s closed.%s", o.ReviewID, o.verb("would be", "is"), tell(ruling, o.verb("would be", "is now")))}, err
}

func redo(ctx context.Context, operator recovery.Operator, o order) (told []string, _ error) {
	// The library checks the number under the entry's lock, which alone keeps two replicas from ordering a run each.
	for m, err := range operator.Redo(ctx, o.Consumer, recovery.Redoing{Keys: []event.Key{o.Key}, Run: o.Run + 1}, o.Mending) {
		if err != nil {
			return nil, err
		}
		told = append(told, o.tellRun(m))
	}
	return told, nil
}

func cancelKey(ctx context.Context, operator recovery.Operator, o order) ([]string, error) {
	c, err := operator.Cancel(ctx, o.Consumer, o.Key, recovery.Decision{Note: o.Note, DryRun: o.DryRun})
	if err == nil && c.Answer == recovery.CancelTooLate {
		err = refuse(http.StatusConflict, "It is too late to cancel: "+c.Reason)
	}
	return []string{o.tellAnswer(string(c.Answer), c.Reason)}, err
}

func signal(ctx context.Context, operator recovery.Operator, o order) ([]string, error) {
	sig := recovery.Signal{Step: o.Step, Outcome: o.Outcome, Destination: o.Destination, Reason: o.Note}
	r, err := operator.Signal(ctx, o.Consumer, o.Key, sig, recovery.Decision{DryRun: o.DryRun})
	if err == nil && r.Answer == recovery.SignalDuplicate {
		err = refuse(http.StatusConflict, "That is already known: "+r.Reason)
	}
	return []string{o.tellAnswer(string(r.Answer), r.Reason)}, err
}

func (o order) tellAnswer(answer, reason string) string {
	return fmt.Sprintf("The answer %s “%s”: %s.", o.verb("would be", "is"), strings.ReplaceAll(answer, "_", " "), reason)
}
