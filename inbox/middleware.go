package inbox

import (
	"slices"

	"github.com/onceward/onceward/internal/engine"
)

// Middleware wraps a handler, as to log, to set the tenant, or to check each payload. It runs inside
// the transaction, on every attempt. An error that it hides commits the failed call's writes.
type Middleware func(next Handler) Handler

// Chain puts middleware round a handler, the first outermost. The result keeps the handler's own
// Types, Material and Lookup. It gets no sets, so that the middleware sees each piece of work.
func Chain(handler Handler, middleware ...Middleware) Handler {
	c := chain{Handler: handler, inner: handler}
	for _, wrap := range slices.Backward(middleware) {
		c.Handler = wrap(c.Handler)
	}
	return c
}

type chain struct {
	Handler
	inner Handler
}

func (c chain) Types() []string    { return engine.DefaultsOf(c.inner).Types }
func (c chain) Material() Material { return engine.DefaultsOf(c.inner).Material }
func (c chain) Lookup() Lookup     { return engine.DefaultsOf(c.inner).Lookup }
