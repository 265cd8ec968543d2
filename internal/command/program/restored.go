package program

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

type repairView struct {
	Consumer   string `json:"consumer"`
	Topic      string `json:"topic"`
	Partition  int32  `json:"partition"`
	Ledger     int64  `json:"ledger_offset"`
	Group      int64  `json:"group_offset"`
	Action     string `json:"action"`
	DoubtUntil int64  `json:"doubt_until"`
	DryRun     bool   `json:"dry_run"`
}

func (repairView) columns() []string {
	return []string{"CONSUMER", "TOPIC", "PARTITION", "LEDGER", "GROUP", "ACTION", "IN_DOUBT_BELOW"}
}

func (r repairView) cells() []string {
	action := r.Action + Either(r.DryRun, " (dry run)", "")
	return []string{r.Consumer, r.Topic, strconv.Itoa(int(r.Partition)), cell(&r.Ledger), cell(&r.Group), action, cell(OrNull(r.DoubtUntil))}
}

func (p *Program) restoredCommand() *cobra.Command {
	var (
		d        = duties{consume: true, mayLackKafka: true}
		restore  inbox.Restore
		lostAt   string
		requests []string
	)
	cmd := &cobra.Command{
		Use:   "restored",
		Short: "Repair the consumers after the database was restored, or lost commits",
		Long: `Repair the consumers after the database was restored, or lost commits. Stop them all first.

Each group goes back to the ledger's positions, and transactional work is done again. Outside effects
that the ledger may have forgotten begin as NEEDS_RECONCILIATION: they are looked up, and not repeated.
If a shard has parted from the main schema, transactional work is looked up or reviewed too.`,
		Example: `  onceward restored --dry-run
  onceward restored --lost-at 2026-10-14T09:30:00Z --note "restored from last night's backup"
  onceward restored --consumer desk --skip --note "the backlog is obsolete"
  onceward restored --nothing-lost --note "a planned switchover"
  onceward restored --start same --nothing-lost --note "the topics moved to the new cluster"`,
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&d.only, "consumer", nil, "only the consumer with this `name`; may be repeated")
	flags.StringSliceVar(&requests, "requests", nil, "repair the synchronous requests of this `name`; may be repeated")
	flags.BoolVar(&restore.Skip, "skip", false, "move the ledger forward to the group instead; the records between are never handled")
	flags.StringVar(&lostAt, "lost-at", "", "a `time`, or an age such as 2h, after which the old database took no work; a date means the end of that day in UTC (default: now)")
	parsedFlag(cmd, &restore.Resubmits, "resubmits", func(value string) (*time.Duration, error) {
		d, err := text.ParseDuration(value)
		return &d, err
	}, "for how long, as a `duration`, work that comes from no topic is looked up first (default: 1d); given with --skip or a replaced topic, it covers every new event too")
	parsedFlag(cmd, &restore.Start, "start", parseStart, "`where` to begin a topic that was made again: same, oldest, newest, a time or group:NAME")
	flags.BoolVar(&restore.NothingLost, "nothing-lost", false, "state that the database lost no commit, so that nothing is put in doubt")
	flags.StringVar(&restore.Note, "note", "", "the `reason`, for the record")
	flags.BoolVar(&restore.DryRun, "dry-run", false, "show what would happen, and change nothing")
	ByFlag(cmd, &restore.By)
	cmd.RunE = p.Action(func(ctx context.Context, _ []string) (err error) {
		if lostAt != "" {
			if restore.LostAt, err = parseMoment(lostAt); err != nil {
				return Usagef("--lost-at: %w", err)
			}
			if _, err := time.Parse(time.DateOnly, lostAt); err == nil {
				// Midnight would leave the work of that very day out of doubt.
				restore.LostAt = restore.LostAt.AddDate(0, 0, 1)
			}
		}
		restore.By = OperatorName(restore.By)
		if err := restore.Validate(); err != nil {
			return UsageError{err}
		}
		onlyRequests := len(requests) > 0 && len(d.only) == 0
		if onlyRequests {
			d = duties{desk: true}
		}
		app, err := p.app(ctx, d)
		if err != nil {
			return err
		}
		names := requests
		if !onlyRequests {
			names = slices.Concat(requests, app.Consumers())
		}
		err = printList(p, func(yield func(repairView, error) bool) {
			for i, name := range names {
				restore.Requests = i < len(requests)
				done, err := app.Restored(ctx, name, restore)
				if err != nil {
					yield(repairView{}, err)
					return
				}
				if len(done.Parted) > 0 {
					p.Log.WarnContext(ctx, "a node lost commits, so work that may have run is looked up or reviewed; an entry may also have been kept "+
						"while its effect was lost, so run `onceward verify --all`, and `onceward ledger redo` what it finds missing", "consumer", name, "shards", done.Parted)
				}
				if restore.Requests {
					p.logRequests(ctx, app.Ledger(), name, restore, len(done.Parted) > 0)
				}
				if done.Doubted > 0 {
					p.Log.InfoContext(ctx, "unfinished entries are to be looked up", "consumer", name, "entries", done.Doubted)
				}
				for _, r := range done.Repairs {
					action := "none"
					if r.Group > r.Ledger {
						action = Either(restore.Skip, "skip", "rewind")
					} else if r.Replaced {
						action = "rewind"
					}
					if !yield(repairView{name, r.Topic, r.Partition, r.Ledger, r.Group, action, r.DoubtUntil, restore.DryRun}, nil) {
						return
					}
				}
			}
		}, 0, func(r repairView) repairView { return r })
		if err != nil || len(d.only) > 0 || onlyRequests {
			return err
		}
		return checkOthersParted(ctx, app.Operator(""), names)
	})
	return cmd
}

// logRequests says what a repair means for synchronous requests, which have no partition to list.
func (p *Program) logRequests(ctx context.Context, books *ledger.Ledger, name string, r inbox.Restore, parted bool) {
	about := []any{"consumer", name, "dry_run", r.DryRun}
	if !parted {
		p.Log.InfoContext(ctx, "no shard has lost commits of these requests since their last repair", about...)
		if known, err := books.Consumers(ctx); err == nil && !slices.Contains(known, name) {
			p.Log.WarnContext(ctx, "the ledger has no entry under that name; if it is mistyped, run this again", "consumer", name, "known", known)
		}
	}
	switch {
	case r.Resubmits != nil && *r.Resubmits == 0:
		p.Log.InfoContext(ctx, "no request is refused from now on", about...)
	case r.Resubmits != nil || parted:
		p.Log.InfoContext(ctx, "in a shard that is in doubt, a request with no entry is refused for as long as --resubmits says", about...)
	}
}

// checkOthersParted fails if a consumer that this program does not have needs a repair too.
func checkOthersParted(ctx context.Context, o recovery.Operator, repaired []string) error {
	gaps, err := store.Parted(ctx, o.Pool, pg.Schema(o.Schema))
	for name, gap := range gaps {
		if !slices.Contains(repaired, name) {
			err = errors.Join(err, fmt.Errorf("consumer %s is not in this program, and needs a repair by the one that has it: %w", name, gap))
		}
	}
	return err
}

func parseStart(value string) (inbox.Start, error) {
	if at, err := parseMoment(value); err == nil {
		return inbox.At(at), nil
	}
	return inbox.Start(value), nil
}
