package retry

import (
	"cmp"
	"context"
	"errors"
	"net"
	"time"
)

// Class says whether a failure is likely to pass.
type Class string

const (
	// ClassTransient is likely to pass; see [Transient].
	ClassTransient Class = "TRANSIENT"
	// ClassPersistent will not be mended by another attempt; see [Persistent].
	ClassPersistent Class = "PERSISTENT"
	// ClassUnknown is not known to be either.
	ClassUnknown Class = "UNKNOWN"
)

// Commit says whether an attempt took effect.
type Commit string

const (
	// NotApplicable is that of a call that only reads.
	NotApplicable Commit = "NOT_APPLICABLE"
	// Committed is known to have taken effect.
	Committed Commit = "COMMITTED"
	// NotCommitted is known not to have.
	NotCommitted Commit = "NOT_COMMITTED"
	// MaybeCommitted may have.
	MaybeCommitted Commit = "UNKNOWN"
	// NotFinal was accepted, and had yet to be carried out. Only the ledger's history and reports use it.
	NotFinal Commit = "ACCEPTED"
)

// Failure is an error together with what is known about it. A handler or a step returns one,
// wrapped or not, to steer what happens next. Whatever it leaves unsaid is taken to be unknown.
type Failure struct {
	Err    error
	Class  Class
	Commit Commit
	// NotSent means that the request never left, which implies [NotCommitted].
	NotSent bool
	// Rejected marks a business refusal: an answer, not a fault. It implies [NotCommitted].
	Rejected bool
	// ForReview hands the entry to a person as it stands, with nothing compensated.
	ForReview bool
	// OfPayload blames this request and not the dependency, so no circuit breaker counts it.
	// A [ClassPersistent] failure is always taken to be such.
	OfPayload bool
	// Inconclusive is for a lookup that found nothing, but may have been misunderstood. That is never
	// proof. A step that is safe to repeat goes on, and any other goes to a person once it has settled.
	Inconclusive bool
	// After is the least time to wait before another attempt.
	After time.Duration
}

// Error returns the text of Err.
func (f *Failure) Error() string {
	if f.Err == nil {
		return "failed with no reason given"
	}
	return f.Err.Error()
}

// Unwrap returns Err.
func (f *Failure) Unwrap() error { return f.Err }

func mark(f Failure) error {
	if f.Err == nil {
		return nil
	}
	return &f
}

// Persistent marks err as one that another attempt will not mend. It returns nil for nil.
func Persistent(err error) error { return mark(Failure{Err: err, Class: ClassPersistent}) }

// Transient marks err as one that is likely to pass, so it may use the whole budget. It returns nil for nil.
func Transient(err error) error { return mark(Failure{Err: err, Class: ClassTransient}) }

// NotSent marks err as having come before the step did anything outside. It returns nil for nil.
func NotSent(err error) error { return mark(Failure{Err: err, NotSent: true}) }

// Reject refuses the work for a business reason. Nobody needs to look at it.
func Reject(reason string) error {
	return &Failure{Err: errors.New(reason), Class: ClassPersistent, Rejected: true}
}

// Review hands the work to a person.
func Review(reason string) error {
	return &Failure{Err: errors.New(reason), Class: ClassPersistent, ForReview: true}
}

// Classify returns what is known about err, gathering the marks that wrap one another.
//
// A bare network error is [ClassTransient], and says nothing about the commit: even "connection
// refused" can follow a first copy that net/http sent and then repeated by itself.
func Classify(err error) Failure {
	known := Failure{Err: err}
	for link := err; link != nil; link = unwrapOne(link) {
		if f, ok := link.(*Failure); ok { //nolint:errorlint // every link is visited
			known.Class, known.Commit = cmp.Or(known.Class, f.Class), cmp.Or(known.Commit, f.Commit)
			known.NotSent, known.Rejected = known.NotSent || f.NotSent, known.Rejected || f.Rejected
			known.ForReview, known.OfPayload = known.ForReview || f.ForReview, known.OfPayload || f.OfPayload
			known.Inconclusive = known.Inconclusive || f.Inconclusive
			known.After = max(known.After, f.After)
		}
	}
	if _, network := errors.AsType[net.Error](err); network || errors.Is(err, context.Canceled) {
		known.Class = cmp.Or(known.Class, ClassTransient)
	}
	if known.NotSent || known.Rejected {
		known.Commit = cmp.Or(known.Commit, NotCommitted)
	}
	known.Class, known.Commit = cmp.Or(known.Class, ClassUnknown), cmp.Or(known.Commit, MaybeCommitted)
	return known
}

// unwrapOne stops at a join of several errors: that one call was not sent says nothing of the others.
func unwrapOne(err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok && len(joined.Unwrap()) == 1 {
		return joined.Unwrap()[0]
	}
	return errors.Unwrap(err)
}
