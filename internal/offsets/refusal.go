package offsets

import "errors"

// CannotStart tells the errors with which a consumer would stop from those of a server that did not answer.
func CannotStart(err error) bool { return errors.Is(err, ErrGap) || errors.Is(err, errNoOffsets) }
