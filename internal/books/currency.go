package books

import (
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/currency"
)

func (p *plan) settlesWithoutCurrency() bool { return p.Settle != nil && p.Currency == "" }

var (
	// An escape may stand for a currency's sign.
	currencyHint = regexp.MustCompile(`(?i)\p{Sc}|\\u|curr|ccy|"cur"|w(ä|ae)hrung|devise|divisa|moneda|moeda|valuta|waluta|euro|dollar`)
	// A word also ends where camel case begins another.
	word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
)

// mayNameCurrency errs towards yes, which costs only a flag. A ledger whose payloads name no currency has just one.
func mayNameCurrency(payload []byte) bool {
	return !jsontext.Value(payload).IsValid() || currencyHint.Match(payload) || slices.ContainsFunc(word.FindAll(payload, -1), func(w []byte) bool {
		_, unknown := currency.ParseISO(string(w))
		return unknown == nil
	})
}
