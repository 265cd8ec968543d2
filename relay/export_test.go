package relay

import "time"

// ListInPartsOf spares a test a backlog of the real limit's size.
func (r *Relay) ListInPartsOf(n int) *Relay {
	r.listLimit = n
	return r
}

// GiveUpAfter spares a test the real deadlines of statements.
func (r *Relay) GiveUpAfter(d time.Duration) *Relay {
	r.patience = d
	return r
}

// PromoteEvery spares a test a slow broker.
func (r *Relay) PromoteEvery(d time.Duration) *Relay {
	r.promoteEvery = d
	return r
}
