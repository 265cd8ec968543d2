package config

import (
	"github.com/onceward/onceward/internal/base/urltemplate"
	"github.com/onceward/onceward/internal/usersql"
)

// Statement is one of a handler's SQL statements.
type Statement struct {
	*usersql.Statement
	// Path leads from the handler to the setting.
	Path []string
	// Warning says what follows if it cannot run.
	Warning string
}

// Statements returns those that are set, and that compile.
func (h Handler) Statements() (all []Statement) {
	if compiled, err := usersql.Compile(h.Statement); err == nil {
		all = append(all, Statement{compiled, []string{"statement"},
			"the consumer's statement cannot run, and every event will fail until the statement or the database is mended"})
	}
	if compiled, err := usersql.Compile(h.Lookup); err == nil {
		all = append(all, Statement{compiled, []string{"lookup"},
			"the consumer's lookup cannot run, and verify cannot check its effects until the lookup or the database is mended"})
	}
	if compiled, err := usersql.CompileFinish(h.Finish.Statement); err == nil {
		all = append(all, Statement{compiled, []string{"finish", "statement"},
			"the consumer's finish statement cannot run, and no entry will be recorded until the statement or the database is mended"})
	}
	return all
}

// BracesWarning is for each setting that [Webhook.StrayBraces] returns.
const BracesWarning = "a URL of the webhook has a name in braces that is sent as it is; the placeholders are {request_id}, {key} and {revision}"

// StrayBraces returns the settings with what may be a mistyped placeholder, where it cannot be refused.
func (w Webhook) StrayBraces() (settings []string) {
	for _, address := range [][2]string{{"url", w.URL}, {"lookup_url", w.LookupURL}} {
		if t, err := urltemplate.Parse(address[1]); err == nil && t.Unknown() != "" {
			settings = append(settings, address[0])
		}
	}
	return settings
}
