package idempotency

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/ledger"
)

// problem is a refusal of the middleware's own, in the form of RFC 9457.
type problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

// problemFor never quotes the error, which may hold what a client must not see.
func problemFor(err error) *problem {
	switch {
	case errors.Is(err, onceward.ErrInProgress):
		return &problem{"A request is outstanding for this Idempotency-Key", http.StatusConflict, "Wait, and send it again to get its reply."}
	case errors.Is(err, onceward.ErrKeyReused):
		return &problem{"Idempotency-Key is already used", http.StatusUnprocessableEntity, "It was used for another method, address or body. Give a new request a new key."}
	case errors.Is(err, onceward.ErrReplyGone):
		return &problem{"The reply is no longer kept", http.StatusGone, "The request with this key was handled, and is not handled again."}
	case errors.Is(err, onceward.ErrCancelled):
		return &problem{"The request was cancelled", http.StatusGone, "Nothing was done, and nothing will be under this key."}
	case errors.Is(err, onceward.ErrInDoubt):
		return &problem{"It is not known whether the request was handled", http.StatusServiceUnavailable,
			"Nothing was done now. If you have sent it before, it may have taken effect: find out before you send it again."}
	case errors.Is(err, ledger.ErrShardDown):
		return &problem{"A part of the database is down", http.StatusServiceUnavailable, "Send it again later, with the same key. If it did take effect, you get its reply."}
	case errors.Is(err, ledger.ErrPaused):
		return &problem{"These requests are paused", http.StatusServiceUnavailable, "Nothing was done. Send it again later, with the same key."}
	}
	return &problem{"The request failed", http.StatusInternalServerError, "Send it again with the same key. If it did take effect, you get its reply."}
}

func (p *problem) send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/problem+json")
	if p.Status == http.StatusConflict {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // Only a client that has gone makes it fail.
}
