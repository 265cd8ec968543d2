package console

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/onceward/onceward/outbox"
)

type outboxPage struct {
	frame
	Topic       string
	Discarded   bool
	Events      excerpt[outbox.Refused]
	First, Next string
}

func (c *console) outbox(v *visit) (view, error) {
	after, err := v.id("after")
	if err != nil {
		return nil, err
	}
	p := &outboxPage{
		frame: frame{template: "outbox", Title: "Outbox", Section: "outbox"},
		Topic: v.param("topic"), Discarded: v.param("discarded") != "",
	}
	operator := c.app.Operator(v.operator)
	box := outbox.Outbox{Schema: operator.Schema}
	list := box.Refused
	if p.Discarded {
		list = box.Discarded
	}
	p.Events, err = take(func(yield func(outbox.Refused, error) bool) {
		for e, err := range list(v.Context(), operator.Pool, outbox.Filter{Topic: p.Topic}) {
			if (err != nil || e.ID > after) && !yield(e, err) {
				return
			}
		}
	}, pageRows)
	if p.Events.More {
		p.Next = v.after(p.Events.Items[pageRows-1].ID)
	}
	if after > 0 {
		p.First = v.after(0)
	}
	return p, err
}

func (c *console) settleRefused(v *visit) (outcome, error) {
	id, err := v.id("id")
	if err != nil {
		return outcome{}, err
	}
	operator, choice := c.app.Operator(v.operator), v.field("choice")
	box, notice := outbox.Outbox{Schema: operator.Schema}, fmt.Sprintf("The relay will offer event %d again.", id)
	switch {
	case choice == "retry":
		err = box.Retry(v.Context(), operator.Pool, id)
	case choice != "discard":
		err = errNoChoice
	case v.field("whole") != "":
		err = errNotCounted
	case v.field("note") == "":
		err = errNoNote
	default:
		var n int
		n, err = box.Discard(v.Context(), operator.Pool, id, outbox.Discarding{By: v.operator, Note: v.field("note")})
		notice = "Discarded " + events(n) + "."
	}
	if err != nil {
		return outcome{}, ofWrite(err)
	}
	return c.changed(v, choice, fmt.Sprintf("outbox event %d", id), link("outbox", "topic", v.param("topic")), notice)
}

var errNotCounted = refuse(http.StatusUnprocessableEntity, "A whole topic is discarded from the page that counts its events first.")

func events(n int) string { return counted(n, "event", "events") }

type discardPage struct {
	frame
	outbox.TopicCount
	ID    int64
	Count string
}

func (c *console) countTopic(v *visit) (view, error) {
	id, err := v.id("id")
	if err != nil {
		return nil, err
	}
	operator := c.app.Operator(v.operator)
	count, err := outbox.Outbox{Schema: operator.Schema}.CountTopic(v.Context(), operator.Pool, id)
	return &discardPage{frame{template: "discard", Title: "Discard a topic", Section: "outbox"}, count, id, events(count.Events)}, err
}

func (c *console) discardTopic(v *visit) (outcome, error) {
	id, err := v.id("id")
	through, uncounted := strconv.ParseInt(v.field("through"), 10, 64)
	switch {
	case err != nil:
		return outcome{}, err
	case uncounted != nil || through < 1:
		return outcome{}, errNotCounted
	case v.field("note") == "":
		return outcome{}, errNoNote
	}
	operator := c.app.Operator(v.operator)
	how := outbox.Discarding{By: v.operator, Note: v.field("note"), WholeTopic: true, LastID: through}
	n, err := outbox.Outbox{Schema: operator.Schema}.Discard(v.Context(), operator.Pool, id, how)
	if err != nil {
		return outcome{}, ofWrite(err)
	}
	return c.changed(v, "discard", fmt.Sprintf("the topic of outbox event %d", id), link("outbox"), "Discarded "+events(n)+".")
}
