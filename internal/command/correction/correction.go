// Package correction checks a payload that a person has edited, for the command line and the console alike.
package correction

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/onceward/onceward/internal/base/canon"
)

// Check refuses a slip of the editor. Where the headers give the key, nothing else would keep it from the handler.
func Check(payload, original []byte) error {
	original = bytes.TrimSpace(canon.TrimBOM(original))
	// Other text, such as 12, may be JSON only by chance.
	if len(payload) == 0 || !json.Valid(original) || original[0] != '{' && original[0] != '[' {
		return nil
	}
	syntax, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(payload, new(json.RawMessage)))
	if !broken {
		return nil
	}
	return fmt.Errorf("the payload that it corrects is JSON, and this is not: line %d: %w", 1+bytes.Count(payload[:max(syntax.Offset-1, 0)], []byte("\n")), syntax)
}

// IsText is false for UTF-16 too, which has a NUL in every character of ASCII.
func IsText(b []byte) bool { return utf8.Valid(b) && bytes.IndexByte(b, 0) < 0 }
