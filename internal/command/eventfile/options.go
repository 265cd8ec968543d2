package eventfile

import (
	"errors"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/onceward/onceward/internal/base/sheet"
)

type format int

const (
	formatUnknown format = iota
	formatJSON
	formatTable
)

// Options settles what a file leaves open. At its zero value, everything is detected.
type Options struct {
	// HeaderLine is the line of a table's header, counted from 1.
	HeaderLine uint
	// KeepHeadings leaves the names of columns as they are written, but for those of the identity.
	KeepHeadings bool
	// OrIDs reads a file with no header as one request id a line.
	OrIDs bool
	// Note is told what was assumed or passed over.
	Note func(string)

	format    format
	encoding  encoding.Encoding
	delimiter rune
	// columns gives, for a field, the file's own name for it.
	columns map[string]string
}

// SetFormat takes jsonl, json, csv or tsv.
func (o *Options) SetFormat(name string) error {
	switch strings.ToLower(name) {
	case "json", "jsonl", "ndjson":
		o.format = formatJSON
	case "csv":
		o.format = formatTable
	case "tsv":
		if o.format = formatTable; o.delimiter == 0 {
			o.delimiter = '\t'
		}
	default:
		return errors.New("the format must be jsonl, json, csv or tsv")
	}
	return nil
}

// SetEncoding takes an encoding's name, as the web or IANA has it.
func (o *Options) SetEncoding(name string) (err error) {
	o.encoding, err = sheet.ParseEncoding(name)
	return err
}

// SetDelimiter takes one character, or the word tab.
func (o *Options) SetDelimiter(name string) (err error) {
	o.delimiter, err = sheet.ParseDelimiter(name)
	return err
}

func (o Options) note(message string) {
	if o.Note != nil {
		o.Note(message)
	}
}
