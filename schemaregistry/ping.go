package schemaregistry

import (
	"context"
	"errors"
	"net/http"

	"github.com/onceward/onceward/retry"
)

// Ping reports whether a registry answers at the URL, and lets this client read schemas. An answer
// that waiting would not change, such as a refused password, is marked with [retry.Persistent].
func (r *Registry) Ping(ctx context.Context) error {
	// Decoding needs only this route. No registry has come to this id, so no subject's own rules apply.
	_, err := r.client.get(ctx, "/schemas/ids/2147483647")
	refused, answered := errors.AsType[*refusal](err)
	switch {
	case err == nil:
		return retry.Persistent(errors.New("it has an answer for any path, as a sign-in page has and a schema registry has not; check the url"))
	case !answered, refused.status >= http.StatusInternalServerError, refused.status == http.StatusTooManyRequests, refused.status == http.StatusRequestTimeout:
		return err
	case refused.status == http.StatusNotFound && refused.Code/100 == http.StatusNotFound:
		return nil
	}
	return retry.Persistent(err)
}
