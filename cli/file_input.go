package cli

import (
	"context"
	"io"
	"iter"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/command/eventfile"
	"github.com/onceward/onceward/internal/command/program"
)

// fileInput is a file of events, and how to read it.
type fileInput struct {
	name    string
	file    io.Reader
	options eventfile.Options
}

func (in *fileInput) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Func("format", "the file's `format`: jsonl, json, csv or tsv (default: by its content)", in.options.SetFormat)
	flags.Func("encoding", "the file's `encoding`, such as windows-1250 (default: Unicode, or Windows-1252)", in.options.SetEncoding)
	flags.Func("delimiter", "the `character` between a table's cells, or tab (default: by its header)", in.options.SetDelimiter)
	flags.Var(columnFlag{&in.options}, "column", "read a field from the file's own column, as `FIELD=HEADING`; may be repeated")
	flags.UintVar(&in.options.HeaderLine, "header-line", 0, "the `line` of a table's header (default: the first with a request_id column)")
}

// columnFlag adds each of its values to the options.
type columnFlag struct{ options *eventfile.Options }

func (c columnFlag) Set(value string) error { return c.options.MapColumn(value) }
func (columnFlag) String() string           { return "" }
func (columnFlag) Type() string             { return "value" }

// emptiness is added to a result, since the reader's own warning is lost to a script that hides the log.
func (in *fileInput) emptiness() string {
	return " The input is empty: " + text.Printable(in.name) + " has no rows."
}

// openInput opens the file that args name, or standard input. It lasts until the command ends.
func (p full) openInput(in *fileInput, args []string) error {
	if len(args) == 0 || args[0] == "-" {
		in.name, in.file = "standard input", p.Stdin
		return nil
	}
	file, err := os.Open(args[0])
	if err != nil {
		return program.UsageError{Err: err}
	}
	p.Defer(func() { _ = file.Close() })
	in.name, in.file = args[0], file
	return nil
}

// readEvents streams the input under a progress bar. What the reader assumed is logged once the bar is gone.
func (p full) readEvents(ctx context.Context, in fileInput, template event.Event) iter.Seq2[eventfile.Line, error] {
	return func(yield func(eventfile.Line, error) bool) {
		var notes []string
		in.options.Note = func(note string) { notes = append(notes, note) }
		bar := p.progressBar("Reading", sizeOf(in.file), progressbar.OptionShowBytes(true))
		in.options.Read(io.TeeReader(program.Interruptible(ctx, in.file), advancing{bar}), template)(yield)
		_ = bar.Clear()
		for _, note := range notes {
			p.Log.WarnContext(ctx, note, "file", in.name)
		}
	}
}

// advancing drops the bar's errors: a file that has grown past its size must still be read.
type advancing struct{ bar *progressbar.ProgressBar }

func (a advancing) Write(p []byte) (int, error) {
	_ = a.bar.Add(len(p))
	return len(p), nil
}

// sizeOf is a progress bar's total: unknown for a pipe, and nothing for a person who is typing.
func sizeOf(in io.Reader) int64 {
	if file, ok := in.(*os.File); ok {
		if info, err := file.Stat(); err == nil && (info.Mode().IsRegular() || program.IsTerminal(file)) {
			return info.Size()
		}
	}
	return -1
}

// progressBar draws on standard error if that is a terminal, and is otherwise silent. A total of
// -1 is one that is not known. The caller's Clear removes it.
func (p full) progressBar(what string, total int64, options ...progressbar.Option) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total, append([]progressbar.Option{
		progressbar.OptionSetWriter(p.Stderr), progressbar.OptionSetVisibility(program.IsTerminal(p.Stderr) && total != 0),
		progressbar.OptionSetDescription(what), progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(),
		progressbar.OptionThrottle(100 * time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0),
	}, options...)...)
}

// barMeter draws nothing until it knows the total.
func (p full) barMeter(_ context.Context, what string) program.Meter {
	var bar *progressbar.ProgressBar
	return program.Meter{
		Set: func(done, total int64) {
			if bar == nil {
				bar = p.progressBar(what, total)
			}
			_ = bar.Set64(done)
		},
		Clear: func() {
			if bar != nil {
				_ = bar.Clear()
			}
		},
	}
}
