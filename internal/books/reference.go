package books

import (
	"fmt"
	"regexp"

	"github.com/onceward/onceward/internal/base/sheet"
)

// This file judges the reference that settling would record. The ledger's own references are checked under the entry's lock.

var noReference = regexp.MustCompile(`(?i)^([^\pL\pN]*|0|#?n/?a|null|none|#[a-z]+[!?])$`)

// badReference says why a row's reference must not be recorded.
func (c *comparison) badReference(reference string) string {
	switch {
	case noReference.MatchString(reference):
		return fmt.Sprintf("its %q is %.40q, which is no reference", c.layout.Destination, reference)
	case sheet.Rounded(reference):
		return fmt.Sprintf("its %q is %s, a number that has been rounded; export the column again as text", c.layout.Destination, reference)
	case c.sharedReferences[reference]:
		return fmt.Sprintf("another row has the reference %.80q too", reference)
	}
	return ""
}

// findSharedReferences collects those that several rows have, as a batch's number would be.
func (c *comparison) findSharedReferences() error {
	const mostShared = 100_000
	if err := c.references.finish(); err != nil {
		return err
	}
	c.sharedReferences = map[string]bool{}
	var last string
	for next, more := c.references.peek(); more; next, more = c.references.peek() {
		if next == last {
			c.sharedReferences[next] = true
		}
		if len(c.sharedReferences) > mostShared {
			return &InputError{fmt.Errorf("more than %d values of %q are in several rows, so it names no one write; check --destination", mostShared, c.layout.Destination)}
		}
		if _, err := c.references.pop(); err != nil {
			return err
		}
		last = next
	}
	return nil
}
