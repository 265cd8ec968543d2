package console

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

// This file has the pages on which one decision takes all the reviews that have one cause.

const groupSample = 20

// groupChoice is a choice as it is put for a whole group.
type groupChoice struct {
	Name           recovery.Choice
	Button, Effect string
}

// groupChoices returns those that the library makes for many reviews of a kind.
func groupChoices(kind ledger.ReviewKind) []groupChoice {
	retry := groupChoice{recovery.Retry, "Retry", "The cause is mended. Each entry gets a new budget of attempts."}
	if kind == ledger.ReviewInvalid {
		retry.Effect = "Each record is read again, under the consumer's present settings."
	}
	return slices.DeleteFunc([]groupChoice{
		retry,
		{recovery.Failed, "Give up", "They had no effect, and are not tried again. Finished steps are compensated where they can be."},
		{recovery.Dismiss, "Dismiss", "Closes the reviews. No entry changes, and their records are not handled."},
	}, func(c groupChoice) bool { return !slices.Contains(c.Name.Kinds(), kind) })
}

// choicesFor adds the choice for records from before the horizon, if the group's oldest is one.
func (c *console) choicesFor(v *visit, g ledger.ReviewGroup) []groupChoice {
	choices := groupChoices(g.Kind)
	if g.Count == 0 || !c.isBeforeHorizon(v, g.Consumer, g.Kind, g.Reason, g.FirstID) {
		return choices
	}
	return slices.Insert(choices, 1, groupChoice{recovery.NeverRan, "Let through", "They never ran. " + neverRanEffect})
}

func groupLink(reviewID int64) string { return link("group", "id", strconv.FormatInt(reviewID, 10)) }

func reviews(n int) string { return counted(n, "review", "reviews") }

type groupPage struct {
	frame
	ID          int64
	Group       ledger.ReviewGroup
	Choices     []groupChoice
	Decisions   []decisionState
	Reviews     excerpt[ledger.Review]
	First, Next string
}

func (c *console) group(v *visit) (view, error) {
	id, err := v.id("id")
	if err != nil {
		return nil, err
	}
	after, err := v.id("after")
	if err != nil {
		return nil, err
	}
	g, ids, err := c.app.Ledger().GroupOf(v.Context(), id)
	if err != nil {
		return nil, err
	}
	p := &groupPage{
		frame: frame{template: "group", Title: "A group of " + reviews(g.Count), Section: "reviews"},
		ID:    id, Group: g, Choices: c.choicesFor(v, g),
		Decisions: c.decisions.latest(func(other ledger.ReviewGroup) bool { return sameCause(g, other) }),
	}
	if after > 0 {
		passed, _ := slices.BinarySearch(ids, after+1)
		ids, p.First = ids[passed:], v.after(0)
	}
	if len(ids) > groupSample {
		ids, p.Next = ids[:groupSample], v.after(ids[groupSample-1])
	}
	p.Reviews.Items, err = c.app.Ledger().ReviewsByID(v.Context(), ids)
	return p, err
}

// previewGroup fixes which reviews a decision is about, and tries it on each of them.
func (c *console) previewGroup(v *visit) (outcome, error) {
	id, err := v.id("id")
	if err != nil {
		return outcome{}, err
	}
	g, ids, err := c.app.Ledger().GroupOf(v.Context(), id)
	if err != nil {
		return outcome{}, err
	}
	choices := c.choicesFor(v, g)
	i := slices.IndexFunc(choices, func(c groupChoice) bool { return string(c.Name) == v.field("choice") })
	switch {
	case len(choices) == 0:
		return outcome{}, refuse(http.StatusUnprocessableEntity, "Reviews of kind "+string(g.Kind)+" are decided one by one, each on its own evidence.")
	case len(ids) == 0:
		return outcome{}, refuse(http.StatusConflict, "No review with this cause is open any more.")
	case i < 0:
		return outcome{}, errNoChoice
	}
	d, err := c.decisions.preview(g, choices[i], ids, v.operator)
	if err != nil {
		return outcome{}, err
	}
	return c.carryOut(v, d), nil
}

var errForgotten = refuse(http.StatusNotFound, "This console has no record of that preview or decision.")

type decisionPage struct {
	frame
	decisionState
	// Follows says that the page loads itself again.
	Follows bool
	Typed   string
}

func (c *console) groupDecision(v *visit) (view, error) {
	state, known := c.decisions.state(v.param("id"))
	if !known {
		return c.lostDecision(v)
	}
	p := &decisionPage{
		frame:         frame{template: "decision", Title: state.Choice.Button + " " + reviews(state.Group.Count), Section: "reviews"},
		decisionState: state, Typed: v.field("note"),
	}
	p.holdsTyped = state.CanStart()
	// The answer to a form stays, so that it can be read.
	p.Follows = state.Running && v.param("still") == "" && v.Method != http.MethodPost
	if p.Follows {
		v.w.Header().Set("Refresh", "2; url="+state.Link())
	}
	return p, nil
}

func (c *console) startOrStop(v *visit) (outcome, error) {
	id := v.param("id")
	before, known := c.decisions.state(id)
	switch {
	case !known:
		// The page says what is known.
		return outcome{}, nil
	case v.field("choice") == "stop":
		state, err := c.decisions.stop(id, v.operator)
		if err != nil {
			return outcome{}, err
		}
		return c.changed(v, "stop", state.subject(), state.Link(), "")
	case v.field("choice") != "start":
		return outcome{}, errNoChoice
	case v.field("note") == "":
		return outcome{}, errNoNote
	case before.Choice.Name == recovery.NeverRan && v.field("confirm") == "":
		return outcome{}, errUnconfirmed
	}
	d, isNew, err := c.decisions.start(id, v.operator, v.field("note"))
	if err != nil {
		return outcome{}, err
	}
	state, _ := c.decisions.state(id)
	if !isNew {
		return outcome{to: state.Link()}, nil
	}
	return c.changed(v, string(state.Choice.Name), state.subject(), c.carryOut(v, d).to, "")
}
