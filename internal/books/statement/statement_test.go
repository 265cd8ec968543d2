package statement_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/onceward/onceward/internal/books/statement"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

type layout = statement.Layout

func where(conditions ...string) (parsed []statement.Condition) {
	for _, text := range conditions {
		c, err := statement.ParseCondition(text)
		if err != nil {
			panic(err)
		}
		parsed = append(parsed, c)
	}
	return parsed
}

// read gives each row as its line, id, amount, currency and time. The columns default to ref and sum.
func read(l layout, file string) (string, error) {
	if l.ID == "" {
		l.ID, l.Amount = "ref", "sum"
	}
	var rows []statement.Row
	source, err := l.Read(strings.NewReader(file), func(r *statement.Row) error {
		rows = append(rows, *r)
		return nil
	})
	var got []string
	for _, r := range rows {
		text := fmt.Sprint(r.Line, " ", r.ID+r.Problem, " ", source.AmountOf(&r), " ", r.Currency)
		if l.Date != "" {
			text += time.UnixMicro(source.TimeOf(&r)).UTC().Format(" 2006-01-02T15:04")
		}
		got = append(got, strings.Join(strings.Fields(text), " "))
	}
	return strings.Join(got, "; "), err
}

func TestStatementsAreReadAsDownloaded(t *testing.T) {
	order := regexp.MustCompile(`ORD-\d{4}`)
	for name, c := range map[string]struct {
		layout
		file, want string
	}{
		"a summary above, and footers below": {layout{Currency: "ccy"},
			"Payout report\nsum,ccy\n30.00,USD\n\nRef,Sum,CCY,Note\n007,\"1,010.50\",usd,\nB,(20.00),USD,5\" disk\nTotal,990.50,,\n\nRows,,\nEnd of report\n",
			"6 007 1010.5 USD; 7 B -20 USD"},
		"kinds of row in one file": {layout{Where: where("type=Settled,captured", "sum>0")},
			"type\tref\tsum\nSettled\tA\t5\nFee\t\tn/a\textra\nCAPTURED\tB\t6\nSettled\tC\t-6\nFooter\n", "2 A 5; 4 B 6"},
		"a near miss that is listed, or is left out anyway": {layout{Where: where("type=Paid,Ｐａｉｄ", "type!=Paid.", "ref!=D")},
			"type,ref,sum\nPaid,A,5\nPaid.,B,6\nＰａｉｄ,C,7\nPaid..,D,8\n", "2 A 5; 4 C 7"},
		"a later value shows the mark":    {layout{}, "ref;sum\nA;1.234\nB;2,50 €\n", "2 A 1234; 3 B 2.5"},
		"the flag gives the mark":         {layout{Decimal: '.'}, "ref;sum\nA;1.234\n", "2 A 1.234"},
		"yen beside dollars":              {layout{Currency: "sum"}, "ref|sum\nA|JPY 1,200\nB|12.00 usd\n", "2 A 1200 JPY; 3 B 12 USD"},
		"a mark in another column":        {layout{Sign: "dc", Negative: []string{"D"}, Positive: []string{"C"}}, "ref,sum,dc\nA,5,d\nB,6,C\n", "2 A -5; 3 B 6"},
		"a mark beside the number":        {layout{Negative: []string{"DR"}, Positive: []string{"CR"}, Negate: true}, "ref,sum\nA,5 DR\nB,6CR\n", "2 A 5; 3 B -6"},
		"debits and credits":              {layout{Debit: "out"}, "ref,out,sum\nA,5.00,\nB,0.00,6\nC,-,7\nD,8\n", "2 A -5; 3 B 6; 4 C 7; 5 D -8"},
		"identical rows":                  {layout{}, "ref,sum\nA,5\nA,5\n", "2 A 5; 3 A 5"},
		"a row without an id":             {layout{}, "ref,sum\n,5\n", `2 its "ref" is blank 5`},
		"a row without an amount":         {layout{}, "ref,sum\nA,\n", "2 A"},
		"a shop that is called Total":     {layout{}, "shop,ref,sum\nTotal,A,5\n", "2 A 5"},
		"files that were joined":          {layout{}, "sep=;\r\nref;sum\r\n=\"01\";5\r\n\ufeffsum;ref\r\n6;B\r\n", "3 01 5; 5 B 6"},
		"extra cells that are allowed":    {layout{WideRows: true}, "ref,sum\nA,5,more,text\n", "2 A 5"},
		"a later date shows the order":    {layout{Date: "on"}, "ref,sum,on\nA,5,01/02/2026\nB,5,1/13/2026 2:05 PM\n", "2 A 5 2026-01-02T00:00; 3 B 5 2026-01-13T14:05"},
		"a zone for times that have none": {layout{Date: "on", Zone: time.FixedZone("", 3600), Order: "dmy"}, "ref,sum,on\nA,5,01.02.26 00:30\n", "2 A 5 2026-01-31T23:30"},
		"dates of programs": {layout{Date: "on"}, "ref;sum;on\nA;5;1767225600\nB;5;2026-01-01 05:30:00.5+05:30\nC;5;20260101\nD;5;Dec 31, 2025 20:30 -0330\n",
			"2 A 5 2026-01-01T00:00; 3 B 5 2026-01-01T00:00; 4 C 5 2026-01-01T00:00; 5 D 5 2026-01-01T00:00"},
		"ids in free text": {layout{Extract: order}, "ref,sum\nfor ORD-0001 (ORD-0001),5\n\"thanks OR\nD-0002\",6\nrent,7\nORD-0003 ORD-0004,8\n",
			`2 ORD-0001 5; 3 ORD-0002 6; 5 no id is in "rent" 7; 6 "ORD-0003 ORD-0004" has more than one id: "ORD-0003", "ORD-0004" 8`},
		"a bank's balances":           {layout{Extract: order}, "on,ref,sum\n1 Oct,Opening balance,9\n2 Oct,Total ORD-0001,5\n", "3 ORD-0001 5"},
		"accents and spaces as saved": {layout{Where: where("kind=Débit carte")}, "ref,sum,kind\nZoe\u0308,5,De\u0301bit\u00a0carte\n", "2 Zoë 5"},
		"an id that a space splits":   {layout{Extract: order, Unwrap: true}, "ref,sum\nORD-00 05,5\n", "2 ORD-0005 5"},
		"an id within a longer number": {layout{Extract: order}, "ref,sum\nORD-00019,5\n\"ORD-00\n019\",6\n",
			`2 no id is in "ORD-00019" 5; 3 no id is in "ORD-00\n019" 6`},
		"an id that ends a longer number": {layout{Extract: regexp.MustCompile(`(\d{2})/X`)}, "ref,sum\n113/X,5\n13/X,6\n", `2 no id is in "113/X" 5; 3 13 6`},
		"a number after an unwrapped id":  {layout{Extract: order, Unwrap: true}, "ref,sum\nORD-00 05 31 Dec,5\nORD-00 051,6\n", `2 ORD-0005 5; 3 no id is in "ORD-00 051" 6`},
		"marks of direction":              {layout{}, "ref,sum\n\u200e A,\u200e10.50\nB,\u202a-1\u200f.50\u202c\n", "2 A 10.5; 3 B -1.5"},
		"JSON Lines":                      {layout{}, "{\"ref\":104.0,\"sum\":1.234}\n\n{\"sum\":\"12345678901234567890.10\",\"ref\":\"B\"}\n", "1 104 1.234; 3 B 12345678901234567890.1"},
		"pages of a list in an object": {layout{ID: "id", Amount: "amount.value"},
			"{\"id\":\"page\",\"data\":[\n{\"id\":\"A\",\"amount\":{\"value\":5},\"refunds\":[{\"id\":\"r\",\"amount\":{\"value\":1}}]},\n{\"id\":\"B\",\"amount\":{\"value\":6}}]}\n" +
				`{"data":[{"id":"C","amount":{"value":7}}]}`, "2 A 5; 3 B 6; 4 C 7"},
		"the list that was chosen": {layout{List: "booked"}, `{"pending":[{"ref":"A","sum":1}],"booked":[{"ref":"B","sum":2}]}`, "1 B 2"},
		"an empty page":            {layout{}, `{"data":[],"has_more":false}`, ""},
		"an empty list":            {layout{}, `[]`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := read(c.layout, c.file)
			Must(t, err)
			Equal(t, got, c.want)
		})
	}
}

func TestWhatCanBeReadTwoWaysIsRefused(t *testing.T) {
	long := strings.Repeat(`{"ref":"A","sum":1,"note":"`+strings.Repeat("x", 4000)+`"},`, 300)
	for _, c := range []struct {
		layout
		file, line, says string
	}{
		{layout{}, "ref;sum\nA;5\nB;1,234\n", "line 3", "may be 1.234 or 1234; give --decimal"},
		{layout{}, `[{"ref":"A","sum":"1.234"}]`, "line 1", "--decimal"},
		{layout{Where: where("sum>10")}, "ref;sum\nB;1,234\n", "line 2", "--decimal"},
		{layout{Where: where("type=Paid")}, "ref,sum,type\nA,5,Paid\nA,5,paid.\n", "line 3", "list it in --where"},
		{layout{Where: where("type!=Refund")}, "ref,sum,type\nA,5,Ｒｅｆｕｎｄ\n", "line 2", "list it in --where"},
		{layout{}, "ref;sum\nA;1.50\nB;1,50\n", "line 3", "on line 2 the decimal mark is '.'"},
		{layout{Decimal: ','}, "ref;sum\nA;1.50\n", "line 2", "--decimal says"},
		{layout{}, "ref,sum\nA,5 CR\n", "line 2", "--negative or --positive"},
		{layout{}, "ref,sum\nA,5k\n", "line 2", "no currency"},
		{layout{}, "ref,sum\nA,$5\nB,€5\n", "line 3", "--currency"},
		{layout{Currency: "ccy"}, "ref,sum,ccy\nA,€5,USD\n", "line 2", "the amount is in EUR"},
		{layout{Currency: "ccy"}, "ref,sum,ccy\nA,¥5,EUR\n", "line 2", "the amount is in ¥"},
		{layout{Currency: "ccy"}, "ref,sum,ccy\nA,$5,CAD\nB,$5,EUR\n", "line 3", "the amount is in $"},
		{layout{Currency: "sum"}, "ref,sum\nA,$5\n", "line 2", "no currency's code"},
		{layout{Sign: "dc", Negative: []string{"D"}}, "ref,sum,dc\nA,5,RD\n", "line 2", "--negative or --positive"},
		{layout{Sign: "dc", Positive: []string{"C"}}, "ref,sum,dc\nA,-5,C\n", "line 2", "disagree"},
		{layout{Debit: "out"}, "ref,sum,out\nA,5,6\n", "line 2", "never netted"},
		{layout{Debit: "out"}, "ref,sum,out\nA,,6\nB,,-6\n", "line 3", "both signs"},
		{layout{Date: "on"}, "ref,sum,on\nA,5,01/02/2026\n", "line 2", "--date-order"},
		{layout{Date: "on"}, "ref,sum,on\nA,5,26-02-13\n", "line 2", "--date-order"},
		{layout{Date: "on"}, "ref,sum,on\nA,5,13/02/2026\nB,5,02/13/2026\n", "line 3", "the order is dmy"},
		{layout{Date: "on"}, "ref,sum,on\nA,5,2026-02-01 10:00 CST\n", "line 2", "--zone"},
		{layout{Date: "on"}, "ref,sum,on\nA,5,2026-02-30\n", "line 2", "not a date"},
		{layout{}, "ref,sum\n1.23457E+15,5\n", "line 2", "rounded"},
		{layout{}, "ref,sum\nA,1.2E+11\n", "line 2", "rounded"},
		{layout{}, "ref,sum\nA,12,50\n", "line 2", "--wide-rows"},
		{layout{}, "ref,on,sum\nA,x,5\nB,x", "line 3", "cut short"},
		{layout{}, "ref,sum\n\"A,5\nB,6\n", "line 2", "quote"},
		{layout{}, "ref,sum,sum\nA,5,6\n", "line 1", "both called"},
		{layout{}, "A,5\nref,sum\nB,6\n", "line 1", "--header-line 2"},
		{layout{}, "Report\nref,total\nA,5\n", "line 2", `no header has "sum"; the nearest is this line, with "ref", "total"`},
		{layout{}, "// saved\n[{\"ref\":1}]", "line 1", "the JSON begins on line 2"},
		{layout{Date: "on"}, "ref,sum,on\nA,5,46298\n", "line 2", "count of days"},
		{layout{}, " \n", "line 1", "empty"},
		{layout{}, "PK\x03\x04", "line 1", "workbook"},
		{layout{}, "[{\"ref\":\"A\",\"sum\":1},\n{\"ref\":\"B\",\"su", "line 2", "cut short"},
		{layout{}, "[" + long + "\n", "line", "cut short"},
		{layout{}, `{"ref":"A","sum":1,"sum":2}`, "line 1", "duplicate"},
		{layout{}, `{"charges":[{"ref":"A","sum":1}],"refunds":[{"ref":"A","sum":1}]}`, "line 1", "--rows"},
		{layout{}, `{"charges":[` + long + `null],"refunds":[{"ref":"A","sum":1}]}`, "line 1", "--rows"},
		{layout{}, `{"ref":"payout","sum":1,"items":[{"ref":"A","sum":1}]}`, "line 1", "--rows"},
		{layout{}, `{"data":[{"id":"A","sum":1}]}`, "line 1", `those at "data" have "id", "sum"`},
		{layout{Where: where("kind!=fee")}, `[{"ref":"A","sum":1}]`, "line 1", `no row has the field "kind"`},
	} {
		_, err := read(c.layout, c.file)
		Fails(t, err, c.line, c.says)
	}
}

func FuzzStatement(f *testing.F) {
	for _, seed := range []string{"Title\nref;sum;on\nA;(1.234,50 €);13.01.2026\nTotal;1;\n", `{"data":[{"ref":1,"sum":"2,-","on":1767225600}]}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		if _, err := read(layout{Date: "on"}, file); err != nil && !strings.HasPrefix(err.Error(), "line ") {
			t.Fatalf("the error names no line: %v", err)
		}
	})
}
