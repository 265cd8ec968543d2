// Package fence lets a ready handler mark a step whose call the first release would make, or whose
// reply it would read, in another way. The engine then keeps that release from the consumer's work.
package fence

// Mark is embedded by a step, under a name that is not exported.
type Mark struct{ set bool }

func (m *Mark) mark() *Mark { return m }

type marked interface{ mark() *Mark }

// Set marks the step.
func Set(step marked) { step.mark().set = true }

// IsSet reports whether the step was marked.
func IsSet(step marked) bool { return step.mark().set }
