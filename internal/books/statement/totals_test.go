package statement_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/onceward/onceward/internal/books/statement"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestOnlyALineThatCanBeNoPaymentIsPassedOver(t *testing.T) {
	for line, isRow := range map[string]bool{
		"29/12/2026,TOTAL,61.00,":                   true,
		"29/12/2026,Balance,61.00,":                 true,
		"TOTAL,card,61.00,29/12/2026":               true,
		"TOTAL,card,61.00,20261229":                 true,
		"Total Oil,,61.00,":                         true,
		",New Balance,61.00,":                       true,
		"29/12/2026,Closing balance for P-1,5,":     true,
		"Total,,61.00,":                             false,
		"Total EUR,,61.00,":                         false,
		",Total,61.00,":                             false,
		"29/12/2026,Total debits,61.00,":            false,
		"29/12/2026,Balance brought forward,,":      false,
		"29/12/2026,Closing balance as at 31 Dec,,": false,
	} {
		got, err := read(layout{Extract: regexp.MustCompile(`P-\d`)}, "first,ref,sum,last\n"+line+"\n")
		Must(t, err)
		if (got != "") != isRow {
			t.Errorf("%s was read as %q", line, got)
		}
	}
}

func TestATotalIsHeldAgainstItsRows(t *testing.T) {
	for _, c := range []struct {
		layout
		rows, says string
	}{
		{layout{}, "A;10.50 B;2,000 Total;9999.99", "line 4 has a total of 9999.99, but the file's rows add up to 2010.50"},
		{layout{}, "A;5 Total;0", "a total of 0, but"},
		{layout{}, "A;5 Subtotal;5 B;6 Subtotal;7 Total;11", "line 5 has a total of 7"},
		{layout{Debit: "more"}, "A;5 B;;6 Total;5;7", "a total of 7"},
		{layout{}, "A;1.000 B;2,50 Total;1.002,50", ""},
		{layout{}, "Total;11 A;5 B;6", ""},
		{layout{}, "A;5 Subtotal;5 B;6 C;-2 Subtotal;4 Total;9", ""},
		{layout{Where: where("more=paid")}, "A;5;paid B;-1;fee C;n/a;note Total;4 Total;5", ""},
		{layout{Currency: "more"}, "A;5;EUR B;6;USD Total;5;EUR Total;6;USD", ""},
		{layout{Debit: "more", Negate: true}, "A;5 B;;6 Total;5;6", ""},
	} {
		c.ID, c.Amount = "ref", "sum"
		source, err := c.Read(strings.NewReader("ref;sum;more\n"+strings.ReplaceAll(c.rows, " ", "\n")), func(*statement.Row) error { return nil })
		Must(t, err)
		notes := strings.Join(source.Notes, "\n")
		if warned := strings.Contains(notes, "has a total of"); warned != (c.says != "") || !strings.Contains(notes, c.says) {
			t.Errorf("%s has the notes %q", c.rows, notes)
		}
	}
}
