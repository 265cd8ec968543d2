package schemaregistry

import "time"

const MaxCached = maxCached

// SetLag shortens the wait for a replica.
func (r *Registry) SetLag(lag time.Duration) { r.client.lag = lag }

// PassTime ends every verdict and every rest.
func (r *Registry) PassTime() {
	r.client.rest(0, errMisfit)
	r.schemas.mu.Lock()
	defer r.schemas.mu.Unlock()
	for _, entry := range r.schemas.byID {
		entry.expires = time.Time{}
	}
}
