package console

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/command/correction"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

const (
	maxEditedBytes = 256 << 10
	maxTold        = 20
)

// mendPage is a mend's form, with its preview.
type mendPage struct {
	frame
	Mend *mend
	// Order is what the form holds.
	Order        order
	Action, Back string
	// Entry is how the key stands now, if that is the subject and it has one.
	Entry *ledger.Entry
	// Reruns says that an entry begins another run, which the options of a [recovery.Mending] are about.
	Reruns bool
	// Succeeded says that one of its runs has, and so may have sent events.
	Succeeded bool
	// Steps has those that a signal may be for, the waiting ones first.
	Steps    []string
	original []byte

	// Refusal says why the mend cannot be done, and Closed that nothing typed could change that.
	Refusal string
	Closed  bool
	// outrun says that the form was made for an earlier run of the entry.
	outrun  bool
	Preview *preview
}

// preview is what a dry run said.
type preview struct {
	Told []string
	// Needs has the statements without which the library refuses the mend.
	Needs recovery.Mending
	// Digest comes back with the form, so that only what was previewed is done. It covers the
	// number of the entry's run, so a form that is sent again does nothing to a later one.
	Digest string
}

// readMend returns the page without its preview.
func (c *console) readMend(v *visit) (p *mendPage, err error) {
	i := slices.IndexFunc(mends, func(m *mend) bool { return m.Name == v.param("do") })
	if i < 0 {
		return nil, errNoChoice
	}
	m := mends[i]
	p = &mendPage{frame: frame{template: "mend", Title: m.Title}, Mend: m, Order: order{Mending: recovery.Mending{
		Note: v.field("note"), ConfirmNewCall: v.field("confirm") != "", WithLater: v.field("later") != "", Resend: v.field("resend") != "",
		ConfirmNeverRan: v.field("never_ran") != "",
	}}}
	if m.ofReview {
		err = c.readReviewMend(v, p)
	} else {
		err = c.readEntryMend(v, p)
	}
	p.Action = m.link(p.Order.subject)
	return p, err
}

func (c *console) readReviewMend(v *visit, p *mendPage) error {
	id, err := v.id("id")
	if err != nil {
		return err
	}
	r, err := c.app.Ledger().Review(v.Context(), id)
	if err != nil {
		return err
	}
	p.Order.subject = subject{Consumer: r.Consumer, ReviewID: id}
	p.Section, p.Back, p.Reruns = "reviews", reviewLink(id), r.Kind != ledger.ReviewInvalid
	if r.Key != nil {
		p.Order.Key = *r.Key
		report, err := c.app.Ledger().Report(v.Context(), r.Consumer, *r.Key)
		if err != nil && statusOf(err) != http.StatusNotFound {
			return err
		}
		p.Succeeded = everSucceeded(report)
	}
	if p.Mend != correctMend {
		return nil
	}
	if p.original, err = c.payloadOf(v.Context(), r); err != nil {
		return err
	}
	if p.Order.Payload = canon.TrimBOM(p.original); v.PostForm.Has("payload") {
		p.Order.Payload = withLineEndsOf(p.original, v.PostForm.Get("payload"))
	}
	if !c.cfg.ReadOnly {
		p.Refusal = c.offerCorrection(v, r).Refusal
	}
	if p.Refusal == "" && !editable(p.original) {
		p.Refusal = fmt.Sprintf("This payload is too large for a form, or is not plain text that a browser would leave as it is. "+
			"Correct it in a file, and run: onceward review retry %d --payload FILE", id)
	}
	p.Closed = p.Refusal != ""
	return nil
}

func everSucceeded(r ledger.Report) bool {
	return r.Outcome == ledger.Succeeded || slices.ContainsFunc(r.OtherRuns, func(run ledger.Run) bool { return run.Outcome == ledger.Succeeded })
}

// editable reports a payload that comes back from a text area unchanged. A browser makes all line ends alike.
func editable(payload []byte) bool {
	return len(payload) <= maxEditedBytes && correction.IsText(payload) && bytes.Equal(payload, withLineEndsOf(payload, string(payload)))
}

func withLineEndsOf(original []byte, typed string) []byte {
	end := "\n"
	if bytes.Contains(original, []byte("\r\n")) {
		end = "\r\n"
	}
	return []byte(strings.NewReplacer("\r\n", end, "\r", end, "\n", end).Replace(typed))
}

func (c *console) readEntryMend(v *visit, p *mendPage) (err error) {
	o := &p.Order
	if o.Consumer, o.Key, err = v.entry(); err != nil {
		return err
	}
	known, err := c.consumers(v.Context())
	if err != nil {
		return err
	}
	if !slices.Contains(known, o.Consumer) {
		return errNoConsumer
	}
	p.Back, p.Reruns = entryLink(o.Consumer, o.Key), p.Mend == redoMend
	report, err := c.app.Ledger().Report(v.Context(), o.Consumer, o.Key)
	if p.Mend == cancelMend && statusOf(err) == http.StatusNotFound {
		// A key can be cancelled before it is delivered.
		p.Back = link("search", "q", o.Key.String())
		return nil
	}
	if err != nil {
		return err
	}
	p.Entry, o.Run, p.Succeeded = &report.Entry, report.Run, everSucceeded(report)
	// Such a form is not offered again: filled in and confirmed, it would be one click from another call.
	if seen := v.field("run"); seen != "" && seen != strconv.Itoa(o.Run) {
		p.Refusal = fmt.Sprintf("Run %d has been ordered since this form was made, by an earlier click or by somebody else. The entry's page says who.", o.Run)
		p.Closed, p.outrun = true, true
		return nil
	}
	if p.Mend != signalMend {
		return nil
	}
	o.Step, o.Outcome, o.Destination = v.field("step"), ledger.Outcome(v.field("outcome")), v.field("destination")
	for _, step := range report.Steps {
		if isAccepted(step) {
			p.Steps = slices.Insert(p.Steps, 0, step.Name)
		} else {
			p.Steps = append(p.Steps, step.Name)
		}
	}
	if p.Steps == nil {
		p.Refusal, p.Closed = "No step of this entry has been called, so none waits for a signal.", true
	}
	return nil
}

// AsksFirst reports a mend that has nothing to preview until the person has typed something.
func (p *mendPage) AsksFirst() bool { return p.Mend == correctMend || p.Mend == signalMend }

// previewMend tries the mend with as few statements as will do, and so learns which to ask for.
func (c *console) previewMend(ctx context.Context, operator recovery.Operator, p *mendPage) (_ *preview, err error) {
	o := p.Order
	if err := correction.Check(o.Payload, p.original); err != nil {
		return nil, refuse(http.StatusUnprocessableEntity, err.Error())
	}
	tries := []recovery.Mending{{}, {ConfirmNewCall: true}, {WithLater: true}, {ConfirmNewCall: true, WithLater: true}}
	switch {
	case p.Reruns:
	case p.Mend == correctMend:
		tries = []recovery.Mending{{}, {ConfirmNeverRan: true}}
	default:
		tries = tries[:1]
	}
	for _, needs := range tries {
		o.Mending, o.DryRun = needs, true
		var told []string
		if told, err = p.Mend.call(ctx, operator, o); err == nil {
			digest := sha256.Sum256(fmt.Appendf(nil, "%q %v %d %q %q %q %q", told, needs, o.Run, o.Payload, o.Step, o.Outcome, o.Destination))
			return &preview{firstOf(told), needs, fmt.Sprintf("%x", digest)}, nil
		}
		if statusOf(err) != http.StatusUnprocessableEntity {
			break
		}
	}
	return nil, err
}

func firstOf(told []string) []string {
	if len(told) <= maxTold {
		return told
	}
	return append(told[:maxTold:maxTold], "And "+number(len(told)-maxTold)+" more.")
}

func (c *console) mend(v *visit) (view, error) {
	p, err := c.readMend(v)
	if err != nil {
		return nil, err
	}
	if !c.cfg.ReadOnly && !p.Closed && (!p.AsksFirst() || v.Method == http.MethodPost) {
		p.Preview, err = c.previewMend(v.Context(), c.app.Operator(v.operator), p)
		if err != nil && statusOf(err) >= http.StatusInternalServerError {
			return nil, err
		}
		if err != nil {
			p.Refusal, p.Closed = inWords(err), !p.AsksFirst()
		}
	}
	p.holdsTyped = !p.Closed
	return p, nil
}

// unticked names a box that the form needs, or is empty. The library's own refusal would name a flag.
func unticked(needs, given recovery.Mending) string {
	switch {
	case needs.ConfirmNewCall && !given.ConfirmNewCall:
		return "Tick the box that confirms the call: it would make a new call to another system, and undo no earlier one."
	case needs.WithLater && !given.WithLater:
		return "Tick the box that runs later work again too, since that came after it and took effect."
	case needs.ConfirmNeverRan && !given.ConfirmNeverRan:
		return "Tick the box that says that it never ran, since it is from before the horizon."
	}
	return ""
}

func (c *console) orderMend(v *visit) (outcome, error) {
	p, err := c.readMend(v)
	switch {
	case err != nil:
		return outcome{}, err
	case p.outrun:
		return outcome{}, refuse(http.StatusConflict, p.Refusal)
	case p.Closed:
		return outcome{}, refuse(http.StatusUnprocessableEntity, p.Refusal)
	case v.field("preview") != "":
		return outcome{}, nil
	case p.Order.Note == "":
		return outcome{}, errNoNote
	}
	// No other mend of this replica's may come between the check of the preview and the order.
	o, operator := p.Order, c.app.Operator(v.operator)
	if _, taken := c.mending.LoadOrStore(o.subject, true); taken {
		return outcome{}, refuse(http.StatusConflict, "Somebody else is mending it at this moment.")
	}
	defer c.mending.Delete(o.subject)
	now, err := c.previewMend(v.Context(), operator, p)
	if err != nil {
		return outcome{}, err
	}
	if now.Digest != v.field("previewed") {
		return outcome{}, refuse(http.StatusConflict, "The form or the entry has changed since the preview. Read the new one below.")
	}
	if why := unticked(now.Needs, o.Mending); why != "" {
		return outcome{}, refuse(http.StatusUnprocessableEntity, why)
	}
	o.ConfirmNewCall, o.WithLater = o.ConfirmNewCall && now.Needs.ConfirmNewCall, o.WithLater && now.Needs.WithLater
	o.ConfirmNeverRan = o.ConfirmNeverRan && now.Needs.ConfirmNeverRan
	told, err := p.Mend.call(v.Context(), operator, o)
	if err != nil {
		return outcome{}, ofWrite(err)
	}
	return c.changed(v, p.Mend.Name, subjectOf(v.target()), p.Back, strings.Join(firstOf(told), " "))
}
