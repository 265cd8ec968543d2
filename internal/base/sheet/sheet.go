// Package sheet holds what the readers of people's files share: decoding, the rows of a table, and the habits of spreadsheets.
package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/unicode/norm"

	"github.com/onceward/onceward/internal/base/text"
)

// Padding includes ^Z, with which some DOS tools end a file.
const Padding = " \t\n\u00a0\u200b\ufeff\x1a"

// LineError reports what is wrong with a file, as opposed to the database.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

// ErrorAt returns a [LineError].
func ErrorAt(line int, format string, args ...any) error {
	return &LineError{line, fmt.Errorf(format, args...)}
}

// Text is a file as UTF-8. It gives a failure to read or decode its line.
type Text struct{ *text.Reader }

// Open refuses a file that is known not to be text. The encoding may be nil.
func Open(file io.Reader, named encoding.Encoding) (Text, error) {
	raw := bufio.NewReader(file)
	start, _ := raw.Peek(4)
	for magic, advice := range map[string]string{
		"PK\x03\x04":       "a workbook or a zip archive; save the sheet as CSV, or unpack it",
		"\xd0\xcf\x11\xe0": "an Excel workbook; save the sheet as CSV",
		"\x1f\x8b":         "compressed; pipe it through gunzip",
	} {
		if bytes.HasPrefix(start, []byte(magic)) {
			return Text{}, ErrorAt(1, "the file is %s", advice)
		}
	}
	return Text{text.Decode(raw, named)}, nil
}

func (t Text) Read(p []byte) (int, error) {
	n, err := t.Reader.Read(p)
	switch {
	case errors.Is(err, text.ErrNotUTF8):
		err = ErrorAt(t.Line(), "%w; save the file as UTF-8, or name its encoding with --encoding", err)
	case err != nil && !errors.Is(err, io.EOF):
		err = &LineError{t.Line(), err}
	}
	return n, err
}

// ParseEncoding takes an encoding's name, as the web or IANA has it.
func ParseEncoding(name string) (encoding.Encoding, error) {
	found, err := htmlindex.Get(name)
	if err != nil {
		found, _ = ianaindex.IANA.Encoding(name) // nil for one that is unknown or has no decoder
	}
	if found == nil || found == encoding.Replacement {
		return nil, errors.New("the encoding must be a name such as utf-8, windows-1250, macintosh, cp850 or shift_jis")
	}
	return found, nil
}

// ParseDelimiter takes one character, or the word tab.
func ParseDelimiter(name string) (rune, error) {
	if name == "tab" || name == `\t` {
		name = "\t"
	}
	r, size := utf8.DecodeRuneInString(name)
	if size != len(name) || strings.ContainsRune("\"\r\n\x00\ufffd", r) || unicode.IsLetter(r) || unicode.IsDigit(r) {
		return 0, errors.New("the delimiter must be tab or one sign, and not a quote")
	}
	return r, nil
}

// Delimiters returns those to try: the one that was named, or else the usual ones.
func Delimiters(named rune) []rune {
	if named != 0 {
		return []rune{named}
	}
	return []rune{',', ';', '\t', '|'}
}

var (
	// SeparatorLine is how a file tells a spreadsheet its delimiter.
	SeparatorLine = regexp.MustCompile(`(?i)^"?sep=(.)"?[,;\t ]*$`)

	startOfJSON = regexp.MustCompile(`^(\{|\[\s*([{\]]|$))`)
	textFormula = regexp.MustCompile(`^="([^"]*)"$`)
	rounded     = regexp.MustCompile(`^\d([.,]\d+)?[Ee]\+(0[5-9]|[1-9]\d+)$`)
)

// IsJSON reports text that begins as an object, or as a list of them.
func IsJSON(start []byte) bool { return startOfJSON.Match(start) }

// Unwrap takes off the formula by which exports keep a spreadsheet from dropping leading zeros.
func Unwrap(cell string) string {
	if !strings.HasPrefix(cell, `="`) {
		return cell
	}
	return textFormula.ReplaceAllString(cell, "$1")
}

// Rounded reports a number as a spreadsheet saves one that is too wide for its column.
func Rounded(cell string) bool { return strings.Contains(cell, "+") && rounded.MatchString(cell) }

// Trim takes the padding off a cell.
func Trim(cell string) string {
	if n := len(cell); n == 0 || cell[0] > ' ' && cell[0] < utf8.RuneSelf && cell[n-1] > ' ' && cell[n-1] < utf8.RuneSelf {
		return cell
	}
	return strings.Trim(cell, Padding)
}

// Plain undoes what saving can do to text unseen. It makes no-break spaces ordinary, drops the marks
// of writing direction, and encodes accents in one way.
func Plain(s string) string {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return norm.NFC.String(strings.Map(visible, s))
		}
	}
	return s
}

func visible(r rune) rune {
	switch {
	case r == '\u00a0':
		return ' '
	case r == '\u061c', r == '\u200e', r == '\u200f', r >= '\u202a' && r <= '\u202e', r >= '\u2066' && r <= '\u2069':
		return -1
	}
	return r
}

// SameHeading passes over letter case, spacing, and how an accent is encoded.
func SameHeading(a, b string) bool {
	plain := func(s string) string { return norm.NFC.String(strings.Join(strings.Fields(Trim(s)), " ")) }
	return strings.EqualFold(plain(a), plain(b))
}

// List quotes the first few of some names, for an error.
func List(names []string) string {
	const most = 30
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.40q", name))
	}
	if len(names) > most {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}
