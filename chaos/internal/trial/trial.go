// Package trial is one run: start the system, write under faults, let it heal, and check it.
package trial

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/destination"
	"github.com/onceward/onceward/chaos/internal/fault"
	"github.com/onceward/onceward/chaos/internal/operator"
	"github.com/onceward/onceward/chaos/internal/rig"
	"github.com/onceward/onceward/chaos/internal/sabotage"
)

// Options describes a run.
type Options struct {
	// Seed fixes what the writers write, and the faults' kinds, victims and order. Timing is the machine's.
	Seed uint64
	// Events is the least that is committed. The writers go on while a fault needs them.
	Events int
	Faults int
	Kinds  []string
	// Patience is how long the system may make no progress before it is checked as it stands.
	Patience time.Duration
	Sabotage sabotage.Sabotage
	// Shards is the ledger's number of them, or 0.
	Shards int
	// WithRelease adds the first release's relay and consumer.
	WithRelease bool
	// Database is an empty one on somebody else's server, or nil.
	Database *url.URL
	Log      *slog.Logger
}

// Result is what a run found.
type Result struct {
	*check.Report
	Seed uint64 `json:"seed"`
	// Faults counts those that happened, by kind.
	Faults map[string]int `json:"faults"`
	// UnknownCommits counts the writers' commits whose outcome they had to look up.
	UnknownCommits int64 `json:"unknown_commits"`
	// Trouble has what the checker cannot see: a process that broke down, a fault that did not
	// happen, a system that did not come to rest.
	Trouble []string `json:"trouble,omitempty"`
	Seconds int      `json:"seconds"`
	// Dir holds the logs, the servers' data and, unless the run passed, the evidence.
	Dir string `json:"dir,omitempty"`
}

// Passed reports a run with no violation and no trouble.
func (r *Result) Passed() bool { return r.Report.Passed() && len(r.Trouble) == 0 }

// Discard removes the run's files.
func (r *Result) Discard() error {
	dir := r.Dir
	r.Dir = ""
	return os.RemoveAll(dir)
}

type trial struct {
	Options
	fault.Target
	result *Result
	// diary has the tasks that faults have spoilt, which are too many to show.
	diary *slog.Logger
}

// Run fails only if it could not reach a verdict. It leaves its files, and no process.
func Run(ctx context.Context, options Options) (*Result, error) {
	dir, err := os.MkdirTemp("", "onceward-chaos-")
	if err != nil {
		return nil, err
	}
	began := time.Now()
	t := &trial{Options: options, result: &Result{Seed: options.Seed, Faults: map[string]int{}, Dir: dir}}
	if err := t.run(ctx); ctx.Err() != nil {
		return nil, errors.Join(context.Cause(ctx), t.result.Discard())
	} else if err != nil {
		return nil, fmt.Errorf("%w; the logs are in %s", err, dir)
	}
	t.result.Seconds = int(time.Since(began).Seconds())
	return t.result, nil
}

func (t *trial) run(ctx context.Context) error {
	t.Log.InfoContext(ctx, "starting", "seed", t.Seed, "dir", t.result.Dir)
	source, err := findSource(ctx)
	if err != nil {
		return err
	}
	overlay, err := t.Sabotage.Overlay(source, t.result.Dir)
	if err != nil {
		return err
	}
	if t.Destination, err = destination.Start(ctx, rig.DatedSettle); err != nil {
		return err
	}
	defer t.Destination.Close()
	t.Rig, err = rig.Start(ctx, rig.Options{
		Dir: t.result.Dir, Source: source, Overlay: overlay, DestinationURL: t.Destination.URL,
		Database: t.Database, Shards: t.Shards, WithRelease: t.WithRelease, Brokers: fault.Brokers(t.Kinds),
	})
	if err != nil {
		return err
	}
	defer t.Close()

	if err := t.AwaitConsumers(ctx); err != nil {
		return err
	}
	diary, err := os.Create(filepath.Join(t.result.Dir, "tasks.log"))
	if err != nil {
		return err
	}
	defer func() { _ = diary.Close() }()
	team := t.hireWriters()
	t.Desk, t.diary = operator.New(t.Rig, t.Destination, &team.Bookings), slog.New(slog.NewTextHandler(diary, nil))
	dismissDesk := t.repeat(ctx, roundInterval, t.round)
	defer dismissDesk()
	if err := t.storm(ctx, team); err != nil {
		return err
	}
	t.heal(ctx, dismissDesk)
	t.result.Trouble = append(t.result.Trouble, t.Breakdowns()...)
	return t.judge(ctx, team)
}

// findSource returns the root of the repository.
func findSource(ctx context.Context) (string, error) {
	out, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/onceward/onceward").Output()
	if err != nil {
		return "", fmt.Errorf("finding Onceward's source; run this in a clone, with Go installed: %w", err)
	}
	return strings.TrimSpace(string(out)), nil
}
