package program

import (
	"context"
	"errors"
	"fmt"

	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/recovery"
)

// IDFile is a file of request ids, with the flags that say how to read it. The name - is standard input.
type IDFile struct {
	Name, Column, Encoding, Delimiter string
	HeaderLine                        uint
}

// ListedID is a request id, and the first line that has it.
type ListedID struct {
	ID   string
	Line int
}

// eraseTotals is the last line of an erasure from a file.
type eraseTotals struct {
	Erased   int      `json:"erased"`
	NotFound []string `json:"not_found"`
	Refused  []string `json:"refused"`
	// Left counts the ids from the one at which the run stopped.
	Left   int  `json:"left"`
	DryRun bool `json:"dry_run"`
}

// EraseListed goes on after a refusal. It stops at any other failure, which the next id would meet too.
func (p *Program) EraseListed(ctx context.Context, by string, ids []ListedID, e recovery.Erasure) error {
	operator, err := p.eraser(ctx, by, e)
	if err != nil {
		return err
	}
	totals := eraseTotals{NotFound: []string{}, Refused: []string{}, Left: len(ids), DryRun: e.DryRun}
	meter := p.newMeter(ctx, "Erasing", true)
	var stopped error
	for i, listed := range ids {
		e.RequestID = listed.ID
		done, err := operator.Erase(ctx, e)
		if err != nil && !errors.Is(err, recovery.ErrNotAllowed) {
			stopped = fmt.Errorf("stopped at line %d, and the same command can be run again: %w", listed.Line, err)
			break
		}
		totals.add(listed.ID, done, err)
		if stopped = p.printErased(e, done, listed.Line, err); stopped != nil {
			break
		}
		meter.Set(int64(i+1), int64(len(ids)))
	}
	meter.Clear()
	switch err := errors.Join(stopped, PrintResult(p, totals, totals.sentence())); {
	case err != nil:
		return err
	case len(totals.Refused) > 0:
		return Usagef("%s refused; each line says why, and the same command can then be run again", plural(len(totals.Refused), "request was", "requests were"))
	case len(totals.NotFound) > 0:
		return NeedsPersonf("%s not found; ids are case-sensitive, and a spreadsheet may have changed them", plural(len(totals.NotFound), "id was", "ids were"))
	}
	return nil
}

func (t *eraseTotals) add(id string, done recovery.Erased, refusal error) {
	t.Left--
	switch {
	case refusal != nil:
		t.Refused = append(t.Refused, id)
	case done == recovery.Erased{}:
		t.NotFound = append(t.NotFound, id)
	default:
		t.Erased++
	}
}

func (t *eraseTotals) sentence() string {
	sentence := fmt.Sprintf("%s %s; %d not found, %d refused.",
		Either(t.DryRun, "Would erase", "Erased"), plural(t.Erased, "request", "requests"), len(t.NotFound), len(t.Refused))
	if t.Left > 0 {
		sentence += fmt.Sprintf(" Stopped with %d left; run the same command again.", t.Left)
	}
	for _, id := range t.NotFound {
		sentence += "\nNot found: " + text.Printable(id)
	}
	return sentence
}
