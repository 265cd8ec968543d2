// Package amount has exact decimal numbers of any size, and reads them as people and programs write them.
//
// An amount is kept as its digits. Comparing and scaling a million of them then needs no arithmetic.
package amount

import (
	"cmp"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// Amount is the one spelling of a number, such as -12.5, so equal numbers are equal strings. Empty means none.
type Amount string

// Zero has no sign.
const Zero Amount = "0"

func build(negative bool, whole, fraction string) Amount {
	whole, fraction = cmp.Or(strings.TrimLeft(whole, "0"), "0"), strings.TrimRight(fraction, "0")
	if fraction != "" {
		whole += "." + fraction
	}
	if negative {
		return Amount(whole).Neg()
	}
	return Amount(whole)
}

func (a Amount) parts() (negative bool, whole, fraction string) {
	digits, negative := strings.CutPrefix(string(a), "-")
	whole, fraction, _ = strings.Cut(digits, ".")
	return negative, whole, fraction
}

// An exponent is bounded, since its zeros are written out.
var literal = regexp.MustCompile(`^(-?)([0-9]+)(?:\.([0-9]+))?(?:[eE]([-+]?[0-9]{1,4}))?$`)

// Literal reads a number as JSON and PostgreSQL write one.
func Literal(s string) (Amount, bool) {
	if whole, fraction, point := strings.Cut(s, "."); allDigits(whole) && (!point || allDigits(fraction)) {
		return build(false, whole, fraction), true
	}
	parts := literal.FindStringSubmatch(s)
	if parts == nil {
		return "", false
	}
	exponent, _ := strconv.Atoi(parts[4])
	return build(parts[1] != "", parts[2], parts[3]).Shift(exponent), true
}

func allDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return s != ""
}

// Negative reports an amount below zero.
func (a Amount) Negative() bool { return strings.HasPrefix(string(a), "-") }

// Neg returns the amount with the other sign.
func (a Amount) Neg() Amount {
	switch {
	case a == "", a == Zero:
		return a
	case a.Negative():
		return a[1:]
	}
	return "-" + a
}

// Shift multiplies by ten to the power of n.
func (a Amount) Shift(n int) Amount {
	if n == 0 || a == "" {
		return a
	}
	negative, whole, fraction := a.parts()
	digits, point := whole+fraction, len(whole)+n
	if point < 0 {
		digits, point = strings.Repeat("0", -point)+digits, 0
	}
	if point > len(digits) {
		digits += strings.Repeat("0", point-len(digits))
	}
	return build(negative, digits[:point], digits[point:])
}

// Compare returns -1, 0 or 1, as a is below, at or above b.
func (a Amount) Compare(b Amount) int {
	negative, whole, fraction := a.parts()
	otherNegative, otherWhole, otherFraction := b.parts()
	order := 1
	if negative == otherNegative {
		order = cmp.Or(cmp.Compare(len(whole), len(otherWhole)), cmp.Compare(whole, otherWhole), cmp.Compare(fraction, otherFraction))
	}
	if negative {
		return -order
	}
	return order
}

// Padded writes at least so many decimal places. It never rounds.
func (a Amount) Padded(places int) string {
	_, _, fraction := a.parts()
	switch {
	case a == "", len(fraction) >= places:
		return string(a)
	case fraction == "":
		return string(a) + "." + strings.Repeat("0", places)
	}
	return string(a) + strings.Repeat("0", places-len(fraction))
}

// Sum adds amounts up. Its zero value is zero.
type Sum struct {
	// units counts in the last of places decimal places.
	units, term big.Int
	places      int
}

// Add passes over an empty amount.
func (s *Sum) Add(a Amount) {
	if a == "" {
		return
	}
	negative, whole, fraction := a.parts()
	if more := len(fraction) - s.places; more > 0 {
		s.units.Mul(&s.units, s.term.Exp(big.NewInt(10), big.NewInt(int64(more)), nil))
		s.places += more
	}
	digits := whole + fraction + strings.Repeat("0", s.places-len(fraction))
	if small, err := strconv.ParseInt(digits, 10, 64); err == nil {
		s.term.SetInt64(small)
	} else {
		s.term.SetString(digits, 10)
	}
	if negative {
		s.term.Neg(&s.term)
	}
	s.units.Add(&s.units, &s.term)
}

// Total returns the sum so far.
func (s *Sum) Total() Amount { return Amount(s.units.String()).Shift(-s.places) }

// Minus returns a less b, or none if either is none.
func (a Amount) Minus(b Amount) Amount {
	if a == "" || b == "" {
		return ""
	}
	var s Sum
	s.Add(a)
	s.Add(b.Neg())
	return s.Total()
}

// MinorUnits returns how many decimal places ISO 4217 gives a currency, and false for what is no code in capitals.
func MinorUnits(code string) (int, bool) {
	switch code {
	case "BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG", "RWF", "UGX", "UYI", "VND", "VUV", "XAF", "XOF", "XPF":
		return 0, true
	case "BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND":
		return 3, true
	case "CLF", "UYW":
		return 4, true
	}
	return 2, len(code) == 3 && !strings.ContainsFunc(code, func(r rune) bool { return r < 'A' || r > 'Z' })
}
