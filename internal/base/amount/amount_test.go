package amount_test

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/onceward/onceward/internal/base/amount"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAmountsAgreeWithExactFractions(t *testing.T) {
	literals := rapid.StringMatching(`-?[0-9]{1,25}(\.[0-9]{1,25})?(e-?[0-9])?`)
	Property(t, func(t *rapid.T) {
		exact := func(s string) *big.Rat {
			r, _ := new(big.Rat).SetString(s)
			return r
		}
		x, y := literals.Draw(t, "x"), literals.Draw(t, "y")
		a, _ := amount.Literal(x)
		b, _ := amount.Literal(y)
		Equal(t, a.Compare(b), exact(x).Cmp(exact(y)))
		Equal(t, a == b, exact(x).Cmp(exact(y)) == 0)
		Equal(t, exact(a.Minus(b).Padded(3)).String(), new(big.Rat).Sub(exact(x), exact(y)).String())
		Equal(t, exact(string(a.Shift(-2))).String(), new(big.Rat).Quo(exact(x), big.NewRat(100, 1)).String())
	})
}

func TestWrittenAmounts(t *testing.T) {
	for text, want := range map[string]amount.Amount{
		"1,234.50": "1234.5", "1.234,50": "1234.5", "1 234,5": "1234.5", "1’234.50": "1234.5", "12,34,567.00": "1234567", "1.234.567": "1234567",
		"(12.50)": "-12.5", "($ 12.50)": "-12.5", "$(12.50)": "-12.5", "12,50-": "-12.5", "−3": "-3", "-€3": "-3", "'-3": "-3", "+0.10": "0.1", "-0.00": "0",
		".5": "0.5", "0,125": "0.125", "1234.567": "1234.567", "12,-": "12", "1.234,-": "1234", "007": "7",
		"1.23450E+03": "1234.5", "－１２．５０": "-12.5",
	} {
		w, err := amount.Parse(text)
		Must(t, err)
		Equal(t, [2]amount.Amount{w.Under('.'), w.Under(',')}, [2]amount.Amount{want, want})
	}
	w, err := amount.Parse("-1,230")
	Must(t, err)
	Equal(t, [2]amount.Amount{w.Under('.'), w.Under(',')}, [2]amount.Amount{"-1230", "-1.23"})
	for _, text := range []string{"", "n/a", "1,2,3", "1.2.3", "12 34", "1,23.4", "1,234.567,8", "1..2", "1.2E+11", "1.2345E+03", "(5", "-(5)", "--5", "1-2", "3/4", "Fr.50"} {
		_, err := amount.Parse(text)
		Fails(t, err)
	}
}
