package program

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/command/advice"
	"github.com/onceward/onceward/internal/command/table"
)

// Encoder writes JSON as every command does.
func Encoder(out io.Writer) *json.Encoder {
	e := json.NewEncoder(out)
	e.SetEscapeHTML(false)
	return e
}

// PrintResult shows one result, as JSON or as the sentence.
func PrintResult[R any](p *Program, result R, sentence string) error {
	return printPage(p, result, func(g page) { _, _ = fmt.Fprintln(g.out, sentence) })
}

// page builds the text form of one thing shown in full.
type page struct {
	out *bufio.Writer
}

// fields shows name and value pairs, leaving out those with no value.
func (g page) fields(pairs ...[2]string) {
	t := table.New(g.out, "")
	for _, pair := range pairs {
		if pair[1] != "" {
			_ = t.Row(pair[0]+":", pair[1]) // the writer keeps its first error for Flush
		}
	}
	_ = t.Flush()
}

func section[R row](g page, title string, rows []R) {
	if len(rows) == 0 {
		return
	}
	_, _ = fmt.Fprintf(g.out, "\n%s\n", title)
	t := table.New(g.out, "  ")
	_ = t.Row(rows[0].columns()...)
	for _, r := range rows {
		_ = t.Row(r.cells()...)
	}
	_ = t.Flush()
}

func (g page) record(title string, r *recordView) {
	if r == nil {
		return
	}
	payload := text.Printable(string(r.raw.Payload()))
	switch {
	case r.Removed != nil:
		payload = "(" + string(*r.Removed) + ")"
	case r.raw.Value == nil:
		payload = "(a null value)"
	}
	_, _ = fmt.Fprintf(g.out, "\n%s\n  %s\n", title, cmp.Or(payload, "(an empty value)"))
}

func (g page) summary(s *advice.Summary) {
	if s == nil {
		return
	}
	_, _ = fmt.Fprintln(g.out)
	for _, line := range s.Lines() {
		_, _ = fmt.Fprintln(g.out, text.Printable(line))
	}
}

// printPage shows one thing in full, as JSON or as draw lays it out.
func printPage[R any](p *Program, result R, draw func(page)) error {
	if p.Flags.JSON {
		return Encoder(p.Stdout).Encode(result)
	}
	out := bufio.NewWriter(p.Stdout)
	draw(page{out})
	return out.Flush()
}

// OrNull makes a zero value JSON's null.
func OrNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

func timeOrNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC())
}

// cell shows an optional value.
func cell[T any](v *T) string {
	if v == nil {
		return ""
	}
	return fmt.Sprint(*v)
}

func timeCell(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// Either chooses between two texts.
func Either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

var plural = text.Plural[int]

// IsTerminal reports whether a person is at the other end.
func IsTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Meter shows how far a long command has got: as a bar on a terminal, and else as a line in the log now and then.
type Meter struct {
	Set   func(done, total int64)
	Clear func()
}

// newMeter takes whether the command lists rows meanwhile, which a bar on the same terminal would garble.
func (p *Program) newMeter(ctx context.Context, what string, listing bool) Meter {
	if !IsTerminal(p.Stderr) || listing && IsTerminal(p.Stdout) {
		return p.LogMeter(ctx, what)
	}
	return p.edition.TerminalMeter(ctx, what)
}

// LogMeter logs a line every two seconds.
func (p *Program) LogMeter(ctx context.Context, what string) Meter {
	logged := time.Now()
	return Meter{Clear: func() {}, Set: func(done, total int64) {
		if time.Since(logged) < 2*time.Second {
			return
		}
		logged = time.Now()
		if total < 0 {
			p.Log.InfoContext(ctx, what, "done", done)
		} else {
			p.Log.InfoContext(ctx, what, "done", done, "of", total)
		}
	}}
}

func sum[K comparable](counts map[K]int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}
