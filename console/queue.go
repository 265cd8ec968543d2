package console

import (
	"strconv"

	"github.com/onceward/onceward/ledger"
)

const (
	pageRows = 50
	// The queue shows the largest groups, and on request many more.
	fewGroups, manyGroups = 8, 200
)

type queuePage struct {
	frame
	Filter    ledger.ReviewFilter
	Filtered  bool
	Consumers []string
	Kinds     []ledger.ReviewKind

	// Open counts the reviews in every group, and OtherGroups the groups that are not shown.
	Groups            []ledger.ReviewGroup
	Open, OtherGroups int
	MoreGroups        string
	// Decisions are the latest that this console has made for whole groups.
	Decisions []decisionState

	Reviews     excerpt[ledger.Review]
	First, Next string
}

func (c *console) queue(v *visit) (_ view, err error) {
	f := ledger.ReviewFilter{
		Consumer: v.param("consumer"), RequestID: v.param("request"), Reason: v.param("reason"),
		ConsumerVersion: v.param("version"), IncludeClosed: v.param("closed") != "",
	}
	if f.Kind, err = oneOf(v, "kind", ledger.ReviewKinds()); err != nil {
		return nil, err
	}
	p := &queuePage{
		frame: frame{template: "queue", Title: "Reviews", Section: "reviews"},
		Kinds: ledger.ReviewKinds(), Filtered: f != ledger.ReviewFilter{},
	}
	if f.AfterID, err = v.id("after"); err != nil {
		return nil, err
	}
	p.Filter = f
	if p.Consumers, err = c.consumers(v.Context()); err != nil {
		return nil, err
	}
	if p.Reviews, err = take(c.app.Ledger().Reviews(v.Context(), f), pageRows); err != nil {
		return nil, err
	}
	if p.Reviews.More {
		p.Next = v.after(p.Reviews.Items[pageRows-1].ID)
	}
	if f.AfterID > 0 {
		p.First = v.after(0)
		return p, nil
	}

	// Closed reviews only ever grow, so they are listed but never summed.
	f.IncludeClosed = false
	groups, err := c.app.Ledger().ReviewGroups(v.Context(), f)
	for _, g := range groups {
		p.Open += g.Count
	}
	shown := manyGroups
	if values := v.URL.Query(); !values.Has("groups") {
		values.Set("groups", "all")
		shown, p.MoreGroups = fewGroups, address(v.page, values)
	}
	p.Groups = groups[:min(len(groups), shown)]
	p.OtherGroups = len(groups) - len(p.Groups)
	p.Decisions = c.decisions.latest(func(g ledger.ReviewGroup) bool { return f.Consumer == "" || g.Consumer == f.Consumer })
	return p, err
}

// after is the address of this same list, from past an id.
func (v *visit) after(id int64) string {
	values := v.URL.Query()
	if values.Del("after"); id > 0 {
		values.Set("after", strconv.FormatInt(id, 10))
	}
	return address(v.page, values)
}
