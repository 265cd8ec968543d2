package books

import (
	"cmp"
	"io"
	"time"
)

// Config says what to compare. It needs Consumer, Match, and Files or Query. Each field is a flag
// of the command line, and errors call it by the flag's name.
type Config struct {
	// Schema is the PostgreSQL schema of Onceward's tables. The default is "onceward".
	Schema, Consumer string
	// Files are read in order, each once. Query is one SQL statement, which is run read-only in the ledger's own snapshot.
	Files []File
	Query string

	// Match is OURS=THEIRS. OURS is request_id, key, outside_key, destination or field:PATH, and THEIRS is a column.
	Match string
	// Amount is like Match. Either side may end in a scale: /100, another power of ten, or /minor for the currency's.
	Amount string
	// Currency and Fields must agree too. They are like Match. Currency's OURS may also be stated, as text:EUR.
	Currency string
	Fields   []string
	// MinorUnits replaces the decimal places that ISO 4217 gives a currency. Each is like ISK=2.
	MinorUnits []string

	// Operations limits the entries to those that the statement lists. Latest also leaves out a revision that a higher one has replaced.
	Operations []string
	Latest     bool
	// Step is the one whose writes the statement lists, if the effect has several.
	Step string
	// OutsideKeys is how to derive those that pruning has removed.
	OutsideKeys OutsideKeys

	// Since and Until are the period. An entry is dated by its first delivery, and a row by [Layout].Date.
	Since, Until time.Time
	// Margin is how far outside the period one of a pair may be, and the pair be no finding. The default is three days.
	Margin time.Duration
	// Lag is how late the other side books a write. An entry this close to Until is no finding for lack of a row.
	Lag time.Duration

	Layout Layout
	// Settle, if set, records the unknown writes that the statement shows.
	Settle *Settle
}

// File is one part of a statement.
type File struct {
	// Name is shown in findings and errors.
	Name    string
	Content io.Reader
}

// OutsideKeys has an effect's Scope and HashKeys. Step is the name of its only write, if [Config].Step is not set.
type OutsideKeys struct {
	Scope, Step string
	HashKeys    bool
}

// Layout says how a statement is written. At its zero value every row counts, and all is detected that can be.
type Layout struct {
	// Where selects rows, with conditions such as Type=Settled,Captured or Type!=Fee or Gross>0.
	Where []string
	// Extract is a regular expression that finds the id in free text. If it has a group, that is the id.
	Extract string
	// Unwrap takes all white space out of the text first.
	Unwrap bool
	// Debit is a column of negative amounts, beside the amount's own column of positive ones.
	Debit string
	// Negative and Positive are the marks that give an amount its sign. They stand in the column Sign, or beside the number.
	Sign               string
	Negative, Positive []string
	// Negate turns every amount's sign.
	Negate bool
	// Decimal is "point" or "comma".
	Decimal string
	// Date is the column that dates a row. DateOrder is dmy, mdy or ymd. Zone is that of a time that names none, and defaults to UTC.
	Date, DateOrder string
	Zone            *time.Location

	// Format is csv, tsv, json or jsonl. Encoding is a name such as windows-1250, and Delimiter one character or "tab".
	Format, Encoding, Delimiter string
	HeaderLine                  int
	// WideRows allows a row more cells than its header.
	WideRows bool
	// Rows is the dotted path of the list of rows in JSON, or "." for the top.
	Rows string
}

// Settle is a person's order to settle. It needs [Config].Amount, and either [Layout].Where or AllWrites.
type Settle struct {
	// By is recorded with each decision, and so is Note.
	By, Note string
	// AllWrites states that no row is a refund, a fee or anything else but a write.
	AllWrites bool
	// Destination is the column that has the reference to what was written.
	Destination string
	DryRun      bool
}

func (c *Config) margin() time.Duration { return cmp.Or(c.Margin, 72*time.Hour) }
