package books

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/onceward/onceward/internal/base/amount"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/sheet"
	"github.com/onceward/onceward/internal/books/statement"
	"github.com/onceward/onceward/internal/engine"
)

// The parts of an entry that can be compared, besides its payload's fields.
const (
	byRequest     = "request_id"
	byKey         = "key"
	byOutsideKey  = "outside_key"
	byDestination = "destination"
	byField       = "field"
	// byText is a value that is stated for every entry.
	byText = "text"
)

// part is the ledger's side of a pair.
type part struct {
	// kind is empty for a pair that was not asked for.
	kind, name string
	// path is a field's place in the plan's paths.
	path int
}

// scale divides an amount by ten to the power of places, or by its currency's minor units.
type scale struct {
	places int
	minor  bool
}

// plan is a [Config] that has been checked and parsed.
type plan struct {
	Config
	layout                  statement.Layout
	match, amount, currency part
	fields                  []part
	ourScale, theirScale    scale
	// places has the minor units that were given, by currency.
	places map[string]int
	// paths has each field that is read from payloads, once. names has each split at its dots.
	paths []string
	names [][]string
}

var scaled = regexp.MustCompile(`^(.*?)\s*/\s*(\d+|minor)$`)

func newPlan(cfg Config) (*plan, error) {
	p := &plan{Config: cfg}
	if err := cmp.Or(pg.Schema(cfg.Schema).Validate(), engine.Settings{Name: cfg.Consumer}.Validate(), p.readPairs(), p.readLayout()); err != nil {
		return nil, err
	}
	l, bounded := cfg.Layout, !cfg.Since.IsZero() || !cfg.Until.IsZero()
	for _, rule := range []struct {
		broken bool
		says   string
	}{
		{cfg.Match == "", "--match is needed, such as request_id=Reference"},
		{(len(cfg.Files) == 0) == (cfg.Query == ""), "give the statement's files, or --query, and not both"},
		{cfg.Amount == "" && (l.Debit+l.Sign != "" || l.Negate), "--debit, --sign and --negate need --amount"},
		{l.Sign != "" && l.Debit != "", "give --sign or --debit, and not both"},
		{l.Sign != "" && len(l.Negative)+len(l.Positive) == 0, "--sign needs its marks, such as --negative D --positive C"},
		{slices.ContainsFunc(l.Negative, func(mark string) bool { return slices.Contains(l.Positive, mark) }), "a mark is in both --negative and --positive"},
		{(p.ourScale.minor || p.theirScale.minor) && cfg.Currency == "", "the scale /minor needs --currency"},
		{l.Unwrap && l.Extract == "", "--unwrap needs --extract"},
		{!cfg.Until.IsZero() && !cfg.Since.Before(cfg.Until), "--since must be before --until"},
		{cfg.Margin < 0 || cfg.Lag < 0, "--margin and --lag cannot be negative"},
		{cfg.Lag > 0 && cfg.Until.IsZero(), "--lag needs --until"},
		{cfg.Settle != nil && cfg.Amount == "", "--settle needs --amount, since a row with another amount is not the write"},
		{cfg.Settle != nil && len(l.Where) == 0 && !cfg.Settle.AllWrites, "--settle must know which rows are writes, since an unsigned refund looks like a charge; " +
			"select them with --where, or state with --all-writes that there are no others"},
		{cfg.Settle != nil && strings.TrimSpace(cfg.Settle.By) == "", "--settle needs a person's name, for the record"},
	} {
		if rule.broken {
			return nil, errors.New(rule.says)
		}
	}
	if !bounded && cfg.Settle == nil {
		// Without a period or a write to settle, no date can change the result, so none is refused.
		p.layout.Date = ""
	}
	p.places = map[string]int{}
	for _, text := range cfg.MinorUnits {
		code, digits, _ := strings.Cut(text, "=")
		places, err := strconv.ParseUint(digits, 10, 5)
		if err != nil || code == "" {
			return nil, fmt.Errorf("--minor-units %q must be a currency and its decimal places, such as ISK=2", text)
		}
		p.places[strings.ToUpper(code)] = int(places)
	}
	return p, nil
}

func (p *plan) readPairs() (err error) {
	pair := func(flag, text string) (ours part, theirs string) {
		if text == "" || err != nil {
			return ours, ""
		}
		name, theirs, _ := strings.Cut(text, "=")
		name, theirs = strings.TrimSpace(name), sheet.Trim(theirs)
		var ourScale, theirScale error
		if flag == "amount" {
			name, p.ourScale, ourScale = cutScale(name)
			theirs, p.theirScale, theirScale = cutScale(theirs)
		}
		if stated, isText := strings.CutPrefix(name, "text:"); isText && stated != "" && flag == "currency" {
			ours, p.layout.OurCurrency = part{kind: byText, name: stated}, stated
		} else {
			ours, err = p.partNamed(name)
		}
		if theirs == "" {
			err = errors.New("it must be OURS=THEIRS, where THEIRS is a column's heading")
		}
		if err = cmp.Or(ourScale, theirScale, err); err != nil {
			err = fmt.Errorf("--%s %q: %w", flag, text, err)
		}
		return ours, theirs
	}
	p.match, p.layout.ID = pair("match", p.Match)
	p.amount, p.layout.Amount = pair("amount", p.Amount)
	p.currency, p.layout.Currency = pair("currency", p.Currency)
	for _, text := range p.Fields {
		ours, theirs := pair("field", cmp.Or(text, "="))
		p.fields, p.layout.Fields = append(p.fields, ours), append(p.layout.Fields, theirs)
	}
	return err
}

func cutScale(text string) (string, scale, error) {
	parts := scaled.FindStringSubmatch(text)
	switch {
	case parts == nil:
		return text, scale{}, nil
	case parts[2] == "minor":
		return parts[1], scale{minor: true}, nil
	case strings.TrimRight(parts[2], "0") != "1":
		return "", scale{}, errors.New("a scale is a power of ten, such as /100, or /minor; if that ends the column's heading, add /1")
	}
	return parts[1], scale{places: len(parts[2]) - 1}, nil
}

func (p *plan) partNamed(name string) (part, error) {
	path, isField := strings.CutPrefix(name, "field:")
	if !isField {
		if !slices.Contains([]string{byRequest, byKey, byOutsideKey, byDestination}, name) {
			return part{}, errors.New("OURS must be request_id, key, outside_key, destination or field:PATH")
		}
		return part{kind: name, name: name}, nil
	}
	names, err := canon.SplitPath(path)
	if err != nil {
		return part{}, fmt.Errorf("its path %w", err)
	}
	if !slices.Contains(p.paths, path) {
		p.paths, p.names = append(p.paths, path), append(p.names, names)
	}
	return part{byField, path, slices.Index(p.paths, path)}, nil
}

func (p *plan) readLayout() (err error) {
	given, l := p.Layout, &p.layout
	l.Debit, l.Sign, l.Date, l.List = sheet.Trim(given.Debit), sheet.Trim(given.Sign), sheet.Trim(given.Date), given.Rows
	l.Negative, l.Positive, l.Negate, l.Unwrap = given.Negative, given.Positive, given.Negate, given.Unwrap
	l.Zone, l.Order, l.HeaderLine, l.WideRows = given.Zone, strings.ToLower(given.DateOrder), given.HeaderLine, given.WideRows
	if p.Settle != nil {
		l.Destination = sheet.Trim(p.Settle.Destination)
	}
	for _, text := range given.Where {
		condition, err := statement.ParseCondition(text)
		if err != nil {
			return fmt.Errorf("--where %q: %w", text, err)
		}
		l.Where = append(l.Where, condition)
	}
	if given.Extract != "" {
		if l.Extract, err = regexp.Compile(given.Extract); err != nil {
			return fmt.Errorf("--extract: %w", err)
		}
		if l.Extract.NumSubexp() > 1 {
			return errors.New("--extract may have one group, which is the id; write the others as (?:…)")
		}
	}
	var known bool
	if l.Decimal, known = map[string]byte{"": 0, "point": '.', ".": '.', "comma": ',', ",": ','}[given.Decimal]; !known {
		return errors.New("--decimal must be point or comma")
	}
	if !slices.Contains([]string{"", "dmy", "mdy", "ymd"}, l.Order) {
		return errors.New("--date-order must be dmy, mdy or ymd")
	}
	format := strings.ToLower(given.Format)
	if l.Format, known = map[string]string{"": "", "csv": "table", "tsv": "table", "json": "json", "jsonl": "json", "ndjson": "json"}[format]; !known {
		return errors.New("--format must be jsonl, json, csv or tsv")
	}
	if format == "tsv" {
		l.Delimiter = '\t'
	}
	if given.Delimiter != "" {
		l.Delimiter, err = sheet.ParseDelimiter(given.Delimiter)
	}
	if given.Encoding != "" && err == nil {
		l.Encoding, err = sheet.ParseEncoding(given.Encoding)
	}
	return err
}

func (p *plan) minorUnits(currency string) (int, bool) {
	if places, given := p.places[currency]; given {
		return places, true
	}
	return amount.MinorUnits(currency)
}

// placesOf returns false if the scale follows a currency that is not known.
func (p *plan) placesOf(s scale, currency string) (int, bool) {
	if s.minor {
		return p.minorUnits(currency)
	}
	return s.places, true
}

func (p *plan) uses(kind string) bool {
	return p.match.kind == kind || p.amount.kind == kind || p.currency.kind == kind || slices.ContainsFunc(p.fields, func(f part) bool { return f.kind == kind })
}
