package console

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward/recovery"
)

const (
	// Progress is counted, and a stop is noticed, after each batch.
	groupBatch = 200
	// A batch of invalid records runs their handler.
	batchPatience = 5 * time.Minute
	// A small group is done within this, and so its page need not load twice.
	shortWait = 500 * time.Millisecond
)

// carryOut runs a preview or a decision apart from the request, which a closed tab would end. It leads to the page of its progress.
func (c *console) carryOut(v *visit, d *groupDecision) outcome {
	var ids []int64
	state := c.decisions.update(d, func() { ids, d.todo = d.todo, nil })
	ctx, done := context.WithoutCancel(v.Context()), make(chan struct{})
	go func() {
		defer close(done)
		c.runGroup(ctx, d, state, ids)
	}()
	select {
	case <-done:
	case <-time.After(shortWait):
	}
	return outcome{to: state.Link()}
}

func (c *console) runGroup(ctx context.Context, d *groupDecision, state decisionState, ids []int64) {
	operator := c.app.Operator(state.By)
	decision := recovery.Decision{Choice: state.Choice.Name, Note: state.Note, DryRun: state.Preview}
	var err error
	for batch := range slices.Chunk(ids, groupBatch) {
		var decided []recovery.Decided
		decided, err = decideBatch(ctx, operator, batch, decision)
		state = c.decisions.update(d, func() {
			for _, one := range decided {
				d.count(one)
			}
			if err == nil {
				// A review that no longer exists went with its consumer.
				d.Others += len(batch) - len(decided)
			}
		})
		if err != nil || state.StoppedBy != "" {
			break
		}
	}
	if err != nil {
		c.cfg.Logger.ErrorContext(ctx, "the console could not finish a group", "subject", state.subject(), "preview", state.Preview, "by", state.By, "error", err)
	}
	if !state.Preview {
		c.cfg.Logger.InfoContext(ctx, "a decision for a group has ended", "subject", state.subject(), "by", state.By,
			"decided", state.Decided, "left_open", state.Left.Total, "closed_by_others", state.Others, "not_reached", state.NotReached())
	}
	c.decisions.update(d, func() {
		d.Running, d.Ended = false, time.Now()
		if err != nil {
			d.Failure = inWords(err)
		}
	})
}

func decideBatch(ctx context.Context, operator recovery.Operator, ids []int64, d recovery.Decision) (decided []recovery.Decided, _ error) {
	ctx, cancel := context.WithTimeout(ctx, batchPatience)
	defer cancel()
	for one, err := range operator.DecideListed(ctx, ids, d) {
		if err != nil {
			return decided, err
		}
		decided = append(decided, one)
	}
	return decided, nil
}

func (d *groupDecision) count(one recovery.Decided) {
	id := one.Review.ID
	switch {
	case errors.Is(one.Refusal, recovery.ErrAlreadyDecided):
		d.Others++
		return
	case one.Refusal != nil:
		d.Left.add(inWords(one.Refusal), id)
		return
	case d.Preview:
		d.todo = append(d.todo, id)
	}
	d.Decided++
	d.Results.add(strings.TrimSpace(string(one.State)+" "+string(one.Outcome)), id)
	if one.Caveat != "" {
		d.Caveats.add(sentence(one.Caveat), id)
	}
}

// tally counts reviews by what was said of them. Its lines are an array, so that a copy shares nothing.
type tally struct {
	lines [8]tallyLine
	used  int
	// Rest counts the reviews for whose text there was no line left.
	Total, Rest int
}

type tallyLine struct {
	Text    string
	Count   int
	FirstID int64
}

func (t tally) Lines() []tallyLine { return t.lines[:t.used] }

func (t *tally) add(text string, id int64) {
	t.Total++
	switch i := slices.IndexFunc(t.lines[:t.used], func(l tallyLine) bool { return l.Text == text }); {
	case i >= 0:
		t.lines[i].Count++
	case t.used < len(t.lines):
		t.lines[t.used] = tallyLine{text, 1, id}
		t.used++
	default:
		t.Rest++
	}
}
