package cli

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/command/eventfile"
	"github.com/onceward/onceward/internal/command/program"
	"github.com/onceward/onceward/ledger"
)

// Objects may each have fields of their own, so only so many are named.
const maxUnusedNames, maxUnusedNameBytes = 50, 80

// checkImportColumns refuses a mapping to a name that an import does not read, since an import cannot be undone.
// A mapping may still move a column out of the way, if the file has its own use for such a name.
func checkImportColumns(columns map[string]string) error {
	read := []string{"request_id", "revision", "operation", "destination", "key", "state", "outcome"}
	bare := strings.NewReplacer("_", "", " ", "", "-", "").Replace
	for _, field := range slices.Sorted(maps.Keys(columns)) {
		movesAside := slices.ContainsFunc(read, func(name string) bool { return strings.EqualFold(bare(name), bare(columns[field])) })
		if !slices.Contains(read, field) && (!movesAside || !strings.HasPrefix(field, "their_")) {
			return program.Usagef("--column takes FIELD=HEADING, and an import reads no field %q; it reads %s, and their_NAME=NAME moves such a column aside",
				field, strings.Join(read, ", "))
		}
	}
	return nil
}

// unusedColumns is what an import passed over. A file's own status column is the usual case, and
// only its owner knows whether "failed" there means that the work is still to do.
type unusedColumns struct {
	names []string
	// doubtful counts the rows that were taken as succeeded, though such a column suggests otherwise.
	doubtful int
	first    string
}

var (
	statusColumn = regexp.MustCompile(`(?i)status|state|result|outcome`)
	notDone      = regexp.MustCompile(`(?i)fail|error|reject|declin|cancel|abort|pending|skip|unknown|unsuccess|time.?out`)
)

func (u *unusedColumns) add(line eventfile.Line, row importRow) {
	var doubt string
	_ = canon.Members(line.Event.Payload, func(member []byte, value canon.Value) { // readImportRow has read it already
		name := text.Storable(string(member), maxUnusedNameBytes)
		content, _ := value.Text()
		if row.uses(name, content) {
			return
		}
		if len(u.names) < maxUnusedNames && !slices.Contains(u.names, name) {
			u.names = append(u.names, name)
		}
		if doubt == "" && row.succeeded() && statusColumn.MatchString(name) && notDone.MatchString(content) {
			doubt = fmt.Sprintf("line %d has %s=%.40q", line.Number, text.Printable(name), content)
		}
	})
	if doubt == "" {
		return
	}
	if u.doubtful == 0 {
		u.first = doubt
	}
	u.doubtful++
}

// uses reports whether the import takes account of this cell of the row.
func (r importRow) uses(name, content string) bool {
	switch name {
	case "request_id", "revision", "operation", "destination":
		return true
	case "state":
		return content == "" || slices.Contains(ledger.States(), r.state)
	case "outcome":
		return content == "" || slices.Contains(ledger.Outcomes(), r.outcome)
	}
	// The columns of `ledger list` are passed over by design.
	return r.listed && slices.Contains(program.ListColumns, name)
}

func (u *unusedColumns) doubt() string {
	return fmt.Sprintf("That counts %s as succeeded whose own status says otherwise: %s", text.Plural(u.doubtful, "row", "rows"), u.first)
}

func (u *unusedColumns) warn(ctx context.Context, log *slog.Logger, file string) {
	if len(u.names) > 0 {
		log.WarnContext(ctx, "these columns are not used, so a row counts as succeeded whatever they say", "columns", strings.Join(u.names, ", "), "file", file)
	}
}
