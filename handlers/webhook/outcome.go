package webhook

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// This file says what a reply means for the write.

func (h *hook) parseConditions() error {
	var errs [3]error
	h.succeeded, errs[0] = newCondition("succeeded_if", h.SucceededIf)
	h.rejected, errs[1] = newCondition("rejected_if", h.RejectedIf)
	h.lookupSucceeded, errs[2] = newCondition("lookup_succeeded_if", h.LookupSucceededIf)
	switch {
	case h.lookupSucceeded.isSet() && h.LookupURL == "":
		return errors.New("lookup_succeeded_if needs lookup_url")
	case h.succeeded.covers(h.rejected), h.rejected.covers(h.succeeded):
		return errors.New("succeeded_if and rejected_if list the same value, and no other field tells the two apart")
	case (h.succeeded.isSet() || h.rejected.isSet()) && h.Statuses[http.StatusOK] != "":
		return errors.New("status 200 has a meaning whatever the body says, so succeeded_if and rejected_if would not be read; take it out of statuses or rejected")
	}
	return cmp.Or(errs[:]...)
}

func (h *hook) judge(reply Reply, call recovery.Call) error {
	meaning, overridden := h.Statuses[reply.Status]
	deletes, missing := h.methodOf(call) == http.MethodDelete, reply.Status == http.StatusNotFound || reply.Status == http.StatusGone
	if h.TombstoneMethod != "" && !deletes && missing && meaning == Succeeded {
		// That meaning is for the tombstones. A write that finds no record has not succeeded.
		meaning, overridden = "", false
	}
	switch {
	case reply.Status == http.StatusNotFound && meaning == Succeeded:
		if why := misreadInPath(h.address, valuesOf(call), pathDelimiters+"%"); why != nil {
			return fmt.Errorf("%w, which does not show that the record is gone, since %w", reply.Err(), why)
		}
		return nil
	case meaning == Succeeded:
		return nil
	case overridden:
		failure := failures[meaning]
		failure.Err, failure.After = fmt.Errorf("the destination answered %d", reply.Status), retry.Classify(reply.Err()).After
		return &failure
	case deletes && missing:
		// A mistyped URL is answered in the same way, so only the user can call this a success.
		return fmt.Errorf("%w (if the url is right, and that means already deleted, set statuses: {%d: succeeded})", reply.Err(), reply.Status)
	case reply.Err() != nil:
		return reply.Err()
	}
	return h.judgeContent(reply)
}

// judgeContent leaves a write unknown if its reply could mean something else than the success that its status claims.
func (h *hook) judgeContent(reply Reply) error {
	body, unreadable := wholeJSON(reply)
	rejected := unreadable == nil && h.rejected.isMetBy(body)
	hint := fmt.Sprintf(" (if that always means success, set statuses: {%d: succeeded})", reply.Status)
	if reply.Status == http.StatusOK && (h.succeeded.isSet() || h.rejected.isSet()) {
		hint = ""
	}
	unknown := func(what string) error {
		// A gateway that asks for a sign-in does so for every request, so the breaker counts that.
		return &retry.Failure{
			Class: retry.ClassTransient, Commit: retry.MaybeCommitted, OfPayload: !isHTML(reply),
			Err: fmt.Errorf("the destination answered %d, %s", reply.Status, what),
		}
	}
	switch {
	case reply.Status == http.StatusPartialContent, reply.Status == http.StatusMultiStatus:
		return unknown("which can mean that a part failed" + hint)
	case rejected && h.succeeded.isMetBy(body):
		return unknown("with a body that meets both succeeded_if and rejected_if")
	case rejected:
		failure := failures[Rejected]
		failure.Err = fmt.Errorf("the destination answered %d, with a body that meets rejected_if", reply.Status)
		return &failure
	case h.succeeded.isSet() && unreadable != nil:
		return unknown(fmt.Sprintf("with %v, so succeeded_if cannot be checked%s", unreadable, hint))
	case h.succeeded.isSet():
		if err := h.succeeded.check(body); err != nil {
			return unknown(fmt.Sprintf("with a body that has %v (if such a reply always means that nothing was done, set rejected_if)", err))
		}
	case h.rejected.isSet() && unreadable != nil && (reply.Truncated || body.kind() == '{'):
		return unknown(fmt.Sprintf("with %v, so rejected_if cannot be checked", unreadable))
	case h.rejected.isInDoubt(body):
		return unknown("with a body that repeats a field of rejected_if")
	case reply.Status == http.StatusCreated:
	case isHTML(reply):
		return unknown("with an HTML page, which may be a gateway's" + hint)
	case h.destinationField(body).isMissing() && slices.ContainsFunc(membersOf(body), member.reportsError):
		return unknown("with a body that reports an error" + hint)
	}
	return nil
}

// wholeJSON returns the body, and why its fields cannot be trusted. What was cut off could repeat any of them.
func wholeJSON(reply Reply) (value, error) {
	switch body := value(reply.Body); {
	case reply.Truncated:
		return body, errTooLong
	case len(bytes.TrimSpace(body)) == 0:
		return body, errors.New("no body")
	case !body.isWhole():
		return body, errors.New("a body that is not JSON")
	default:
		return body, nil
	}
}

// checkFoundRecord keeps a lookup from making a success of a write that the destination stored as failed.
func (h *hook) checkFoundRecord(body, record value) error {
	var err error
	switch {
	case !h.lookupSucceeded.isSet() && !h.succeeded.isSet() && !h.rejected.isSet():
		return nil
	case !body.isWhole() && (body.kind() == '{' || body.kind() == '['):
		return errBroken
	case !h.lookupSucceeded.isSet():
		if err = cmp.Or(h.contradiction(body, maxNesting), h.contradiction(record, maxNesting)); err != nil {
			err = fmt.Errorf("%w (if a lookup shows a success in another way, set lookup_succeeded_if)", err)
		}
	case !body.isWhole():
		err = errors.New("no JSON, and so does not meet lookup_succeeded_if")
	default:
		err = h.lookupSucceeded.check(record)
	}
	if err != nil {
		return &retry.Failure{Inconclusive: true, Err: fmt.Errorf("a record that has %w", err)}
	}
	return nil
}

// contradiction holds the conditions for a call's reply against a lookup's, and against the record that it may wrap.
func (h *hook) contradiction(v value, depth int) error {
	if h.rejected.isMetBy(v) || h.rejected.isInDoubt(v) {
		return errors.New("the fields of rejected_if")
	}
	if err := h.succeeded.contradiction(v); err != nil || depth == 0 {
		return err
	}
	wrapped, members := firstTwo(v), membersOf(v)
	for _, m := range members {
		if m.wraps() || len(members) == 1 {
			wrapped = append(wrapped, m.value)
		}
	}
	for _, inner := range wrapped {
		if err := h.contradiction(inner, depth-1); err != nil {
			return err
		}
	}
	return nil
}
