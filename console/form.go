package console

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/onceward/onceward/ledger"
)

const (
	// Each page gives its forms a new value of this field, which tells a double click from a later wish.
	formIDField = "form"
	// A second click comes before the first one's page does, which is well within this.
	repeatWindow = 10 * time.Second
)

// outcome is what a form did, and the page that follows. With no page it was a preview.
type outcome struct{ to, notice string }

// submit makes a form's change once, however often the form arrives, and says what came of it.
func (c *console) submit(v *visit, r route) (view, error) {
	done, err := c.submissions.once(v, func() (outcome, error) { return c.change(v, r) })
	switch {
	case err != nil:
		return c.again(v, r, err)
	case done.to != "":
		return v.redirect(done.to, done.notice)
	}
	shown, err := r.get(v)
	if err == nil {
		shown.framed().Notice = done.notice
	}
	return shown, err
}

func (c *console) change(v *visit, r route) (outcome, error) {
	// A second click ends the first request, which must not cut its commit short.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(v.Context()), patience)
	defer cancel()
	detached := *v
	detached.Request = v.WithContext(ctx)
	// A database that is already down fails here, while it is certain that nothing was written.
	if _, err := c.app.Ledger().Consumers(ctx); err != nil && !errors.Is(err, ledger.ErrShardDown) {
		return outcome{}, err
	}
	return r.post(&detached)
}

// changed logs a change, and leads to a page that is safe to reload.
func (c *console) changed(v *visit, what, subject, to, notice string) (outcome, error) {
	c.cfg.Logger.InfoContext(v.Context(), "changed in the console", "change", what, "subject", subject, "by", v.operator)
	return outcome{to, notice}, nil
}

// again shows a refused form's page once more, with the reason and what was typed.
func (c *console) again(v *visit, r route, why error) (view, error) {
	if statusOf(why) >= http.StatusInternalServerError {
		return nil, why
	}
	shown, err := r.get(v)
	if err != nil {
		return nil, why
	}
	f := shown.framed()
	f.status, f.Problem = statusOf(why), unchanged+inWords(why)
	if !f.holdsTyped {
		f.Draft = c.draftOf(v.target(), v.PostForm)
	}
	return shown, nil
}

// submissions remembers the answers to the latest forms.
type submissions struct{ answers sync.Map }

func (s *submissions) once(v *visit, change func() (outcome, error)) (outcome, error) {
	if v.field(formIDField) == "" {
		return change()
	}
	id := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", v.operator, v.target(), v.PostForm.Encode()))
	answer, _ := s.answers.LoadOrStore(id, sync.OnceValues(func() (outcome, error) {
		// The window opens when the change has ended.
		defer time.AfterFunc(repeatWindow, func() { s.answers.Delete(id) })
		return change()
	}))
	return answer.(func() (outcome, error))()
}

// draft is a form that is not known to have made its change, kept so that nothing typed is lost.
type draft struct {
	Action, Subject, Note string
	// Fields has the rest of the form.
	Fields  url.Values
	CanSend bool
}

// draftOf is nil unless a form was sent to a page that takes one. So it never holds the token.
func (c *console) draftOf(target string, sent url.Values) *draft {
	r, action := c.resolve(target)
	if r.post == nil || len(sent) == 0 {
		return nil
	}
	d := &draft{Action: action, Subject: subjectOf(target), Note: sent.Get("note"), Fields: maps.Clone(sent)}
	d.Fields.Del("note")
	d.Fields.Del(formIDField)
	return d
}

// subjectOf names what a form at this address acts on. It is empty where the form's fields say that.
func subjectOf(target string) string {
	page, query, _ := strings.Cut(target, "?")
	values, _ := url.ParseQuery(query) // the target was resolved
	if page == "mend" {
		page = "entry"
		if values.Has("id") {
			page = "review"
		}
	}
	return map[string]string{
		"review":   "review " + values.Get("id"),
		"group":    "the group of review " + values.Get("id"),
		"decision": "a group of reviews",
		"entry":    "entry " + values.Get("key") + " of " + values.Get("consumer"),
		"outbox":   "outbox event " + values.Get("id"),
		"discard":  "the whole topic of outbox event " + values.Get("id"),
	}[page]
}
