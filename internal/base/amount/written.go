package amount

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Written is an amount as a person or a report wrote it.
type Written struct {
	// Value takes a Doubtful mark for the decimal one.
	Value Amount
	// Decimal is the decimal mark that the text shows to be in use, or 0.
	Decimal byte
	// Doubtful is the mark in a text such as 1,234, which may be either kind. Otherwise it is 0.
	Doubtful byte
	// Places counts the digits after a decimal mark that is not in doubt.
	Places int
	// Signed means that the text has a sign or brackets.
	Signed bool
	// Words has what stood before and after the number, such as a currency's sign or CR.
	Words [2]string
}

// Under returns the value, given the decimal mark.
func (w Written) Under(decimal byte) Amount {
	if w.Doubtful != 0 && w.Doubtful != decimal {
		return w.Value.Shift(3)
	}
	return w.Value
}

var (
	errNoNumber = errors.New("is not an amount")
	errGroups   = errors.New("has marks that are neither a decimal mark nor those between thousands")
	errSigns    = errors.New("has more than one sign, or a bracket without its pair")
	errExponent = errors.New("has an exponent, so a spreadsheet may have rounded it; export the column again in full")
)

const (
	minusSigns = "-−–‐‑"
	// groupMarks never mean anything but thousands.
	groupMarks = " \u00a0\u202f\u2009'’"
)

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

// Parse reads an amount with any marks, sign, brackets and words round it. Its errors follow the quoted text.
func Parse(s string) (w Written, err error) {
	if strings.ContainsFunc(s, func(r rune) bool { return r >= '\uff00' }) {
		s = width.Fold.String(s)
	}
	first, last := strings.IndexFunc(s, isDigit), strings.LastIndexFunc(s, isDigit)
	if first < 0 {
		return w, errNoNumber
	}
	// The point of .50 is the number's, and that of Fr.50 may not be.
	if first > 0 && (s[first-1] == '.' || s[first-1] == ',') {
		if first > 1 && unicode.IsLetter(rune(s[first-2])) {
			return w, errGroups
		}
		first--
	}
	if err := w.readDigits(s[first : last+1]); err != nil {
		return w, err
	}
	if first == 0 && last == len(s)-1 {
		return w, nil
	}
	return w, w.readEnds(s[:first], s[last+1:])
}

func (w *Written) readEnds(before, after string) error {
	// A dash after the mark, as in 12,- or 12.–, stands for no cents.
	if len(after) > 1 && (after[0] == '.' || after[0] == ',') && w.Places == 0 {
		if rest := strings.TrimLeft(after[1:], minusSigns); rest != after[1:] {
			w.Value, w.Decimal, w.Doubtful, after = w.Under(after[0]), after[0], 0, rest
		}
	}
	var plus, minus, opened, closed int
	for i, end := range []string{before, after} {
		w.Words[i] = strings.TrimSpace(strings.Map(func(r rune) rune {
			switch {
			case r == '+':
				plus++
			case strings.ContainsRune(minusSigns, r):
				minus++
			case r == '(' && i == 0:
				opened++
			case r == ')' && i == 1:
				closed++
			case r == '\'' && i == 0: // It keeps a spreadsheet from taking a sign for a formula.
			default:
				return r
			}
			return -1
		}, end))
	}
	if opened != closed || plus+minus+opened > 1 {
		return errSigns
	}
	if minus+opened > 0 {
		w.Value = w.Value.Neg()
	}
	w.Signed = plus+minus+opened > 0
	return nil
}

func (w *Written) readDigits(s string) error {
	var (
		groups = make([]string, 0, 8)
		marks  = make([]rune, 0, 8)
		start  int
	)
	for i, r := range s {
		switch {
		case isDigit(r):
		case r == '.', r == ',', strings.ContainsRune(groupMarks, r):
			groups, marks, start = append(groups, s[start:i]), append(marks, r), i+len(string(r))
		case r == 'e', r == 'E':
			return w.readExponent(s)
		default:
			return errNoNumber
		}
	}
	groups = append(groups, s[start:])
	fraction := ""
	if n := len(marks); n > 0 && (marks[n-1] == '.' || marks[n-1] == ',') && (n == 1 || marks[n-2] != marks[n-1]) {
		if fraction = groups[n]; n == 1 && inThousands(groups) {
			w.Doubtful = byte(marks[0])
		} else {
			w.Decimal, w.Places = byte(marks[n-1]), len(fraction)
		}
		groups, marks = groups[:n], marks[:n-1]
	}
	for _, mark := range marks {
		if mark != marks[0] || !inThousands(groups) {
			return errGroups
		}
		switch mark {
		case '.':
			w.Decimal = ','
		case ',':
			w.Decimal = '.'
		}
	}
	w.Value = build(false, strings.Join(groups, ""), fraction)
	return nil
}

var scientific = regexp.MustCompile(`^\d([.,])(\d+)[eE]([-+]?\d{1,3})$`)

// readExponent takes a number only if its digits reach to the cents. With fewer, it may have been rounded.
func (w *Written) readExponent(s string) error {
	parts := scientific.FindStringSubmatch(s)
	if parts == nil {
		return errExponent
	}
	if exponent, _ := strconv.Atoi(parts[3]); len(parts[2])-exponent < 2 {
		return errExponent
	}
	w.Value, _ = Literal(strings.Replace(s, ",", ".", 1)) // It has just that form.
	w.Decimal = parts[1][0]
	return nil
}

// inThousands also takes India's groups of two, as in 12,34,567.
func inThousands(groups []string) bool {
	last := len(groups) - 1
	if groups[0] == "" || groups[0][0] == '0' || len(groups[0]) > len(groups[1]) || len(groups[last]) != 3 {
		return false
	}
	for _, group := range groups[1:last] {
		if len(group) != len(groups[1]) || len(group) != 2 && len(group) != 3 {
			return false
		}
	}
	return true
}
