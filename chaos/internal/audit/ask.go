package audit

import (
	"context"
	"fmt"
	"strings"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/rig"
)

// ask runs a command, and holds the findings that read takes from its lines against the truth.
func ask[Line any](ctx context.Context, a Audit, when string, args, truth []string, read func(Line) []string) error {
	out, err := a.Rig.Command(ctx, args...)
	if err != nil {
		return err
	}
	claim := check.Claim{What: fmt.Sprintf("%s, %s", when, args[0]), AllClear: !out.NeedsPerson, True: truth}
	for _, line := range rig.Lines[Line](out) {
		claim.Said = append(claim.Said, read(line)...)
	}
	a.Report.CheckClaim(claim)
	return nil
}

// status asks about every stream if it is given none.
func (a Audit) status(ctx context.Context, when, stream string, truth ...string) error {
	type report struct {
		Outbox    struct{ Due int }
		Consumers []struct {
			Consumer             string
			Entries, Reviews     map[string]int
			Gap, Stalled, Paused bool
		}
	}
	args := []string{"status", "--check"}
	if stream != "" {
		args = append(args, "--consumer", stream)
	}
	return ask(ctx, a, when, args, truth, func(r report) (said []string) {
		if r.Outbox.Due > 0 {
			said = append(said, unsent)
		}
		for _, c := range r.Consumers {
			said = append(said, counted(c.Consumer, "reviews", c.Reviews)...)
			said = append(said, counted(c.Consumer, "entries", c.Entries)...)
			for kind, found := range map[string]bool{"gap": c.Gap, "stalled": c.Stalled, "paused": c.Paused} {
				if found {
					said = append(said, finding(c.Consumer, kind, ""))
				}
			}
		}
		return said
	})
}

func (a Audit) verify(ctx context.Context, when string, flags []string, truth ...string) error {
	type line struct{ Consumer, Kind, Key string }
	return ask(ctx, a, when, append([]string{"verify"}, flags...), truth, func(l line) []string {
		if l.Kind == "" {
			return nil
		}
		return []string{finding(l.Consumer, l.Kind, l.Key)}
	})
}

// compare holds a stream against the destination's statement, or against its own table.
func (a Audit) compare(ctx context.Context, when, stream string, truth ...string) error {
	theirs := fmt.Sprintf(`--query=SELECT concat_ws('|', request_id, revision, '%s') AS key, cents FROM effects WHERE consumer = '%s' AND NOT undone`,
		check.Operation, stream)
	if a.Streams[stream].Outside {
		var statement strings.Builder
		statement.WriteString("key,cents\n")
		for _, e := range a.Destination.Log(stream) {
			fmt.Fprintf(&statement, "%s,%d\n", e.Text(), e.Cents)
		}
		var err error
		if theirs, err = a.Rig.File(".csv", statement.String()); err != nil {
			return err
		}
	}
	type line struct{ Kind, Match string }
	args := []string{"compare", theirs, "--consumer", stream, "--match=key=key", "--amount=field:cents=cents"}
	return ask(ctx, a, when, args, truth, func(l line) []string {
		if l.Kind == "" {
			return nil
		}
		return []string{finding(stream, l.Kind, l.Match)}
	})
}
