package console

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

// A dry run waits for the request's lock, and a page must not wait long for a handler that holds it.
const offerPatience = time.Second

// offer is a mend on its subject's page: a link to it, or why it cannot be done.
type offer struct {
	*mend
	Link, Refusal string
}

// offer asks the library whether any answers to the form could let the mend through. If it cannot tell, the mend's own page will.
func (c *console) offer(v *visit, m *mend, o order) offer {
	ctx, cancel := context.WithTimeout(v.Context(), offerPatience)
	defer cancel()
	o.Mending = recovery.Mending{DryRun: true, ConfirmNewCall: true, WithLater: true}
	if _, err := m.call(ctx, c.app.Operator(v.operator), o); err != nil && statusOf(err) < http.StatusInternalServerError {
		return offer{mend: m, Refusal: inWords(err)}
	}
	return offer{mend: m, Link: m.link(o.subject)}
}

func (c *console) reviewOffers(v *visit, r ledger.Review) []offer {
	switch {
	case c.cfg.ReadOnly:
		return nil
	case r.Kind == ledger.ReviewConflict:
		return []offer{c.offer(v, acceptMend, order{subject: subject{ReviewID: r.ID}})}
	case r.Kind == ledger.ReviewInvalid, r.Kind == ledger.ReviewFailed:
		return []offer{c.offerCorrection(v, r)}
	}
	return nil
}

// offerCorrection has no corrected payload to try yet, and so tries the original.
func (c *console) offerCorrection(v *visit, r ledger.Review) offer {
	o := order{subject: subject{ReviewID: r.ID}}
	original, err := c.payloadOf(v.Context(), r)
	// An invalid record that can be read again would be refused for the very fault that is to be corrected.
	readable := r.ClosedAt.IsZero() && (r.Removed == "" || r.Removed == ledger.Oversize) && slices.Contains(c.app.Consumers(), r.Consumer)
	if err != nil || readable && (r.Kind == ledger.ReviewInvalid || len(original) == 0) {
		return offer{mend: correctMend, Link: correctMend.link(o.subject)}
	}
	if o.Payload = original; len(original) == 0 {
		o.Payload = []byte("null")
	}
	return c.offer(v, correctMend, o)
}

// payloadOf returns what a correction replaces.
func (c *console) payloadOf(ctx context.Context, r ledger.Review) ([]byte, error) {
	if r.Kind == ledger.ReviewFailed {
		record, err := c.app.Ledger().Original(ctx, r.Consumer, *r.Key)
		return record.Value, err
	}
	record, err := c.app.Ledger().ReviewedRecord(ctx, r.ID)
	return record.Value, err
}

// entryOffers does not ask about a crowded request, since a dry run reads all of it.
func (c *console) entryOffers(v *visit, r ledger.Report, crowded bool) (offers []offer) {
	if c.cfg.ReadOnly {
		return nil
	}
	s, m := subject{Consumer: r.Consumer, Key: r.Key}, redoMend
	if r.State != ledger.Recorded {
		m = cancelMend
		if slices.ContainsFunc(r.Steps, isAccepted) {
			offers = append(offers, offer{mend: signalMend, Link: signalMend.link(s)})
		}
	}
	if crowded {
		return append(offers, offer{mend: m, Link: m.link(s)})
	}
	return append(offers, c.offer(v, m, order{subject: s, Run: r.Run}))
}
