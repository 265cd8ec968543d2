package statement

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/currency"

	"github.com/onceward/onceward/internal/base/amount"
	"github.com/onceward/onceward/internal/base/sheet"
)

// moneyHabits is what a source's amounts have shown so far.
type moneyHabits struct {
	// doubt is the error for the first amount that needs the decimal mark to be known.
	doubt error
	// decimalLine showed the decimal mark.
	decimalLine int
	// debit is the first that was not zero.
	debit amount.Amount
}

func twoAmounts(column, text string, w amount.Written) error {
	return fmt.Errorf("%q is %.40q, which may be %s or %s; give --decimal point or --decimal comma", column, text, w.Value, w.Value.Shift(3))
}

// readAmount reads one cell, and learns the decimal mark from it. A blank has no value.
func (r *reader) readAmount(line int, column string, c cell) (w amount.Written, err error) {
	if c.text == "" {
		return w, nil
	}
	if c.number {
		exact, ok := amount.Literal(c.text)
		if !ok {
			return w, fmt.Errorf("%q is %.40q, which is not an amount", column, c.text)
		}
		_, fraction, _ := strings.Cut(string(exact), ".")
		return amount.Written{Value: exact, Signed: exact.Negative(), Places: len(fraction)}, nil
	}
	switch w, err = amount.Parse(c.text); {
	case err != nil:
		return w, fmt.Errorf("%q is %.40q, which %w; if the row is no write, leave it out with --where", column, c.text, err)
	case w.Decimal == 0, w.Decimal == r.decimal:
	case r.decimal == 0:
		r.decimal, r.money.decimalLine = w.Decimal, line
	case r.Decimal != 0:
		return w, fmt.Errorf("%q is %.40q, but --decimal says that the decimal mark is %q", column, c.text, r.Decimal)
	default:
		return w, fmt.Errorf("%q is %.40q, but on line %d the decimal mark is %q; correct one of them, since even --decimal takes one mark for a file",
			column, c.text, r.money.decimalLine, r.decimal)
	}
	return w, nil
}

// currencySign leaves out letters that may scale a number or give its sign, such as k, m and CR.
var currencySign = regexp.MustCompile(`^([A-Z]{0,3}\p{Sc}[A-Z]{0,3}|(?i:kr|zł|kč|ft|s?fr|rs|rp|rm|lei|лв|руб|грн)\.?|R|円|元|원)$`)

// readWords applies a mark such as DR, and returns the currency that is written beside the number.
func (r *reader) readWords(w *amount.Written, column, text string) (unit string, err error) {
	if w.Words == [2]string{} {
		return "", nil
	}
	for word := range strings.FieldsSeq(w.Words[0] + " " + w.Words[1]) {
		if marked, err := r.applyMark(w, word); marked || err != nil {
			if err != nil {
				return "", err
			}
		} else if code, unknown := currency.ParseISO(word); unknown == nil {
			unit = code.String()
		} else if currencySign.MatchString(word) {
			unit = cmp.Or(unit, word)
		} else {
			return "", fmt.Errorf("%q is %.40q, and %.20q is no currency; if it gives the sign, list it in --negative or --positive", column, text, word)
		}
	}
	return unit, nil
}

// applyMark reports whether the word is one of those that give a sign.
func (r *reader) applyMark(w *amount.Written, word string) (bool, error) {
	is := func(mark string) bool { return strings.EqualFold(mark, word) }
	negative := slices.ContainsFunc(r.Negative, is)
	switch {
	case !negative && !slices.ContainsFunc(r.Positive, is):
		return false, nil
	case w.Signed && w.Value != amount.Zero && w.Value.Negative() != negative:
		return true, fmt.Errorf("the amount's own sign and its mark %q disagree; check --negative and --positive", word)
	case negative && !w.Value.Negative():
		w.Value = w.Value.Neg()
	}
	w.Signed = true
	return true, nil
}

func (r *reader) readMoney(row *Row, cells []cell) error {
	column, c := r.Amount, cells[r.at.amount]
	w, err := r.readAmount(row.Line, column, r.undashed(c))
	if err == nil && r.at.debit >= 0 {
		var debit amount.Written
		switch debit, err = r.readAmount(row.Line, r.Debit, r.undashed(cells[r.at.debit])); {
		case err != nil, debit.Value == "", debit.Value == amount.Zero && w.Value != "":
		case w.Value != "" && w.Value != amount.Zero:
			err = fmt.Errorf("both %q and %q have an amount, and they are never netted; leave out --debit, and compare one at a time", column, r.Debit)
		default:
			column, c, w = r.Debit, cells[r.at.debit], debit
			err = r.asDebit(&w)
		}
	}
	if err != nil || w.Value == "" {
		return err
	}
	unit, err := r.readWords(&w, column, c.text)
	if err == nil && r.at.sign >= 0 {
		var marked bool
		if marked, err = r.applyMark(&w, cells[r.at.sign].text); !marked {
			err = fmt.Errorf("%q is %.40q; list that in --negative or --positive", r.Sign, cells[r.at.sign].text)
		}
	}
	if err != nil {
		return err
	}
	if w.Doubtful != 0 && r.money.doubt == nil {
		r.money.doubt = &sheet.LineError{Line: row.Line, Err: twoAmounts(column, c.text, w)}
	}
	row.Value, row.Doubtful, r.Places = w.Value, w.Doubtful, max(r.Places, w.Places)
	if r.Negate {
		row.Value = row.Value.Neg()
	}
	return r.checkUnit(row, unit)
}

// undashed empties the dash that fills the unused one of a debit and a credit column.
func (r *reader) undashed(c cell) cell {
	if r.at.debit >= 0 && strings.Trim(c.text, "-–— ") == "" {
		return cell{}
	}
	return c
}

// asDebit makes a debit negative. Some banks write them so already, but one that differs from the rest may be a reversal.
func (r *reader) asDebit(w *amount.Written) error {
	if w.Value == amount.Zero {
		return nil
	}
	r.money.debit = cmp.Or(r.money.debit, w.Value)
	if w.Value.Negative() != r.money.debit.Negative() {
		return fmt.Errorf("%q has amounts of both signs, so this may be a debit or its reversal; select one kind with --where", r.Debit)
	}
	if !w.Value.Negative() {
		w.Value = w.Value.Neg()
	}
	return nil
}

// checkUnit keeps a currency beside the number from being dropped, where it could make equal numbers unequal amounts.
func (r *reader) checkUnit(row *Row, unit string) error {
	switch unit {
	case "€":
		unit = "EUR"
	case "£":
		unit = "GBP"
	}
	_, isCode := amount.MinorUnits(unit)
	switch {
	case r.at.currency == r.at.amount && !isCode && (unit == "" || !strings.EqualFold(unit, r.OurCurrency)):
		return fmt.Errorf("%q has no currency's code, and a sign such as $ is that of many; give --currency another column, or state the sign as in 'text:$=%s'", r.Amount, r.Amount)
	case r.at.currency == r.at.amount:
		row.Currency = strings.ToUpper(unit)
	case unit == "":
	case r.at.currency >= 0 && (isCode && unit != row.Currency || contradicts(unit, row.Currency)):
		return fmt.Errorf("the amount is in %s, but %q is %.40q; check --currency", unit, r.Currency, row.Currency)
	case r.at.currency >= 0:
	case r.Unit != "" && unit != r.Unit:
		return fmt.Errorf("the amount is in %s, and an earlier one is in %s; give --currency, which may name the amount's own column", unit, r.Unit)
	default:
		r.Unit = unit
	}
	return nil
}

// contradicts reports a sign that is never written for the currency. It knows only the commonest.
func contradicts(sign, code string) bool {
	switch {
	case len(code) != 3:
		return false
	case strings.Contains(sign, "¥"):
		return !slices.Contains([]string{"JPY", "CNY", "CNH", "RMB"}, code)
	case strings.Contains(sign, "$"):
		return slices.Contains([]string{"EUR", "GBP", "JPY", "CNY", "CHF", "INR", "SEK", "NOK", "DKK", "PLN"}, code)
	}
	return sign == "₹" && code != "INR"
}
