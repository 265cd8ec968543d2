package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/sheet"
	"github.com/onceward/onceward/internal/command/eventfile"
	"github.com/onceward/onceward/internal/command/program"
	"github.com/onceward/onceward/recovery"
)

func (p full) eraseFile(ctx context.Context, by string, file program.IDFile, e recovery.Erasure) error {
	ids, err := p.readIDs(ctx, file)
	if err != nil {
		return err
	}
	if e.Note == "" && !e.DryRun {
		p.Log.WarnContext(ctx, "these erasures are recorded with no reason; to record one, run the command again with --note")
	}
	return p.EraseListed(ctx, by, ids, e)
}

// readIDs returns each id of a file once. An erasure cannot be undone, so one bad line refuses the whole file.
func (p full) readIDs(ctx context.Context, file program.IDFile) (ids []program.ListedID, err error) {
	var in fileInput
	if in.options, err = idOptions(file); err != nil {
		return nil, program.UsageError{Err: err}
	}
	if err := p.openInput(&in, []string{file.Name}); err != nil {
		return nil, program.Usagef("%w; for one id, give --request-id", err)
	}
	seen := map[string]bool{}
	for line, err := range p.readEvents(ctx, in, event.Event{}) {
		var id string
		if err == nil {
			if id, err = requestIDOf(line); err != nil {
				err = &eventfile.LineError{Line: line.Number, Err: err}
			}
		}
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			return nil, program.Usagef("nothing was erased: %s, %w", in.name, err)
		case !seen[id]:
			seen[id] = true
			ids = append(ids, program.ListedID{ID: id, Line: line.Number})
		}
	}
	if len(ids) == 0 {
		return nil, program.Usagef("nothing was erased: %s has no ids", in.name)
	}
	return ids, nil
}

func idOptions(file program.IDFile) (eventfile.Options, error) {
	options := eventfile.Options{OrIDs: true, HeaderLine: file.HeaderLine}
	for _, flag := range []struct {
		value string
		set   func(string) error
	}{{file.Column, options.MapColumn}, {file.Encoding, options.SetEncoding}, {file.Delimiter, options.SetDelimiter}} {
		if flag.value == "" {
			continue
		}
		if err := flag.set(flag.value); err != nil {
			return options, err
		}
	}
	if file.Column != "" && options.Columns()["request_id"] == "" {
		return options, errors.New("--column must be request_id=HEADING, since erase reads no other")
	}
	return options, nil
}

// requestIDOf holds a row of one of Onceward's own lists against its key, which a spreadsheet leaves as it is.
func requestIDOf(line eventfile.Line) (string, error) {
	id := line.Event.RequestID
	if e := line.Event; e.Operation != "" && !e.OmitRevision {
		row, err := readImportRow(line, nil)
		if id = row.Key.RequestID; err != nil {
			return "", err
		}
	}
	// Ids are compared byte for byte, and both spellings look the same in a report.
	if line.FromTable && sheet.Plain(id) != id {
		return "", fmt.Errorf("%+q has an accent in two parts, a no-break space or a mark of direction, which saving can add; "+
			"type it again or, if the id is really so, give it with --request-id", id)
	}
	return id, event.Key{RequestID: id, Operation: "any"}.Validate()
}
