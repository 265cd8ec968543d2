package console

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/onceward/onceward/ledger"
)

const (
	previewLifetime = time.Hour
	// Each takes up to two connections of a pool that the consumers may share.
	maxRunning = 2
	maxKept    = 50
	maxListed  = 5
)

// groupDecisions holds the previews and the decisions for whole groups. Only their progress is in
// memory: each batch commits by itself, so the end of the process leaves the rest of a group open.
type groupDecisions struct {
	// mu guards every decision too.
	mu sync.Mutex
	// kept is oldest first.
	kept []*groupDecision
}

// groupDecision is first a preview, and then the decision itself.
type groupDecision struct {
	decisionState
	// todo has the reviews that the next pass takes. A preview leaves there those that it would decide.
	todo []int64
}

// decisionState is how far a preview or a decision has come.
type decisionState struct {
	ID string
	// Group is as it was counted for the preview.
	Group               ledger.ReviewGroup
	Choice              groupChoice
	Preview, Running    bool
	By, Note, StoppedBy string
	Began, Ended        time.Time

	// Each of the group's reviews is Decided, Left open, closed by Others, or not reached.
	Decided, Others int
	Left            tally
	// Results and Caveats are of the decided ones.
	Results, Caveats tally
	// Failure says what interrupted it.
	Failure string
}

func (s decisionState) Link() string    { return link("decision", "id", s.ID) }
func (s decisionState) Reached() int    { return s.Decided + s.Others + s.Left.Total }
func (s decisionState) NotReached() int { return s.Group.Count - s.Reached() }

// CanStart reports a preview that is whole, and that found something to decide.
func (s decisionState) CanStart() bool {
	return s.Preview && !s.Running && s.Failure == "" && s.NotReached() == 0 && s.Decided > 0
}

func (s decisionState) subject() string {
	return fmt.Sprintf("the group of review %d (%s)", s.Group.FirstID, reviews(s.Group.Count))
}

func sameCause(a, b ledger.ReviewGroup) bool {
	return a.Consumer == b.Consumer && a.Kind == b.Kind && a.Reason == b.Reason && a.ConsumerVersion == b.ConsumerVersion
}

// preview adds one that is yet to be carried out.
func (all *groupDecisions) preview(g ledger.ReviewGroup, choice groupChoice, ids []int64, by string) (*groupDecision, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if err := all.roomFor(g); err != nil {
		return nil, err
	}
	if len(all.kept) == maxKept {
		oldest := slices.IndexFunc(all.kept, func(d *groupDecision) bool { return !d.Running })
		all.kept = slices.Delete(all.kept, oldest, oldest+1)
	}
	d := &groupDecision{decisionState{ID: newDecisionID(g), Group: g, Choice: choice, Preview: true, Running: true, By: by, Began: time.Now()}, ids}
	all.kept = append(all.kept, d)
	return d, nil
}

// start turns a preview into its decision. The same form, sent again, finds that done.
func (all *groupDecisions) start(id, by, note string) (d *groupDecision, isNew bool, err error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	d = all.find(id)
	switch {
	case d == nil:
		return nil, false, errForgotten
	case !d.Preview && d.By == by && d.Note == note:
		return d, false, nil
	case !d.Preview:
		return nil, false, refuse(http.StatusConflict, "This decision was already made, by "+d.By+".")
	case !d.CanStart():
		return nil, false, refuse(http.StatusConflict, "A decision needs a whole preview that found something to decide.")
	case time.Since(d.Ended) > previewLifetime:
		return nil, false, refuse(http.StatusConflict, "This preview is more than an hour old. Go back to the group, and preview it again.")
	}
	if err := all.roomFor(d.Group); err != nil {
		return nil, false, err
	}
	// What the preview left open stays counted, with its reasons, since the decision does not try it.
	d.Preview, d.Running, d.By, d.Note, d.StoppedBy, d.Began = false, true, by, note, "", time.Now()
	d.Decided, d.Results, d.Caveats = 0, tally{}, tally{}
	return d, true, nil
}

// roomFor keeps two decisions from sharing a group out between them.
func (all *groupDecisions) roomFor(g ledger.ReviewGroup) error {
	running := 0
	for _, d := range all.kept {
		if !d.Running {
			continue
		}
		if !d.Preview && sameCause(d.Group, g) {
			return refuse(http.StatusConflict, "A decision of "+d.By+" for this group is under way. Wait for its end, or stop it.")
		}
		running++
	}
	if running >= maxRunning {
		return refuse(http.StatusTooManyRequests, "The console is busy with other groups. Try again when one of them has ended.")
	}
	return nil
}

// stop lets the batch that is under way finish.
func (all *groupDecisions) stop(id, by string) (decisionState, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	d := all.find(id)
	switch {
	case d == nil:
		return decisionState{}, errForgotten
	case !d.Running:
		return decisionState{}, refuse(http.StatusConflict, "It had already ended.")
	}
	d.StoppedBy = by
	return d.decisionState, nil
}

func (all *groupDecisions) find(id string) *groupDecision {
	if i := slices.IndexFunc(all.kept, func(d *groupDecision) bool { return d.ID == id }); i >= 0 {
		return all.kept[i]
	}
	return nil
}

func (all *groupDecisions) state(id string) (s decisionState, known bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if d := all.find(id); d != nil {
		return d.decisionState, true
	}
	return s, false
}

// latest returns the newest decisions for the chosen groups, and no preview.
func (all *groupDecisions) latest(chosen func(ledger.ReviewGroup) bool) (found []decisionState) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, d := range all.kept {
		if !d.Preview && chosen(d.Group) {
			found = append(found, d.decisionState)
		}
	}
	slices.SortFunc(found, func(a, b decisionState) int { return b.Began.Compare(a.Began) })
	return found[:min(len(found), maxListed)]
}

// update changes a decision under the lock, and returns its state.
func (all *groupDecisions) update(d *groupDecision, change func()) decisionState {
	all.mu.Lock()
	defer all.mu.Unlock()
	change()
	return d.decisionState
}
