// Package pipeline has what the ready set handlers can tell the engine beyond their interface.
package pipeline

import "github.com/onceward/onceward/event"

// Failure is a set's error, with the piece of work at which the set stopped. The engine then need not search for it.
type Failure struct {
	Key event.Key
	Err error
}

func (f Failure) Error() string { return f.Err.Error() }
func (f Failure) Unwrap() error { return f.Err }

// Serial is embedded by a set handler that runs a set's work in order, and never reads what a
// revision replaces. Such a handler can be given several revisions of one request in one set.
type Serial struct{ handler any }

// SerialFor returns the mark for one handler. A type that embeds that handler does not inherit it,
// since it may have a HandleSet of its own.
func SerialFor[Handler any](handler *Handler) Serial { return Serial{handler} }

func (s Serial) marked() any { return s.handler }

// IsSerial reports whether the handler has its own mark.
func IsSerial(handler any) bool {
	s, ok := handler.(interface{ marked() any })
	return ok && s.marked() == handler
}
