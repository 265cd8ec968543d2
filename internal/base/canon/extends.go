package canon

import "bytes"

// Extends reports whether m is other with more members in its objects, and no further difference.
func (m Material) Extends(other Material) bool {
	return m.kind == kindJSON && other.kind == kindJSON && extends(m.body, other.body, 0)
}

func extends(more, less []byte, depth int) bool {
	if bytes.Equal(more, less) {
		return true
	}
	if more[0] != less[0] || more[0] != '{' && more[0] != '[' || depth == maxDiffDepth {
		return false
	}
	left, right := open(more), open(less)
	for ; left.value != nil; left.advance() {
		// Members are sorted, so one that is out of step is one that the other side lacks.
		if more[0] == '{' && !bytes.Equal(left.name, right.name) {
			continue
		}
		if right.value == nil || !extends(left.value, right.value, depth+1) {
			return false
		}
		right.advance()
	}
	return right.value == nil
}
