//go:build unix && slow

package main_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

// privateTemp is open to all, since a downloaded server may have to run from it as nobody.
func privateTemp(t *testing.T) (dir string, env []string) {
	t.Helper()
	dir, err := os.MkdirTemp("", "onceward-test") //nolint:usetesting // t.TempDir is closed to other users
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	Must(t, os.Chmod(dir, 0o755))
	return dir, []string{"TMPDIR=" + dir, "HOME=" + dir, "XDG_CACHE_HOME=" + dir}
}

func matches(pattern ...string) []string {
	found, _ := filepath.Glob(filepath.Join(pattern...))
	return found
}

// serverPID waits for a server that has got as far as binding its port. initdb's own runs have a negative pid.
func serverPID(t *testing.T, pattern ...string) (pid int) {
	t.Helper()
	Eventually(t, "PostgreSQL has started", func() bool {
		for _, file := range matches(append(pattern, "postmaster.pid")...) {
			content, _ := os.ReadFile(file)
			line, _, _ := strings.Cut(string(content), "\n")
			pid, _ = strconv.Atoi(line)
		}
		return pid > 0
	})
	return pid
}

func awaitGone(t *testing.T, pid int, temp string) {
	t.Helper()
	Eventually(t, "the server and its files are gone", func() bool {
		return (pid == 0 || syscall.Kill(pid, 0) != nil) && len(matches(temp, "*")) == 0
	})
}

func TestTheDemoNeedsNoSettingsAndLeavesNothing(t *testing.T) {
	t.Parallel()
	temp, env := privateTemp(t)
	p := start(t, append(env, "DATABASE_URL=not-for-the-demo"), "demo")
	Contains(t, p.succeeds(), "dies before it can delete them", "writes 6 queue items", "writes 0 more",
		"E104-repeat", "STALE_REVISION", "Q104-1  NEEDS_INFO   PENDING  Q104-2", "duration_days was 3, and came again as 30",
		"NEEDS_RECONCILIATION", "PRESENT: Q109-1", "Items at that desk: 1. Its deliveries, the second from a replay: [NEW DUPLICATE_SKIPPED]", "BLOCKED: ")
	Equal(t, append(matches(temp, "*"), matches(p.cmd.Dir, "*")...), nil)
}

func TestAKilledDemoLeavesNothing(t *testing.T) {
	t.Parallel()
	for when, await := range map[string]func(*testing.T, string) int{
		"at the start": func(t *testing.T, temp string) int {
			Eventually(t, "there is a folder", func() bool { return len(matches(temp, "*")) > 0 })
			return 0
		},
		"during initdb": func(t *testing.T, temp string) int {
			Eventually(t, "initdb is under way", func() bool { return len(matches(temp, "*", "data", "PG_VERSION")) > 0 })
			return 0
		},
		"with the server up": func(t *testing.T, temp string) int { return serverPID(t, temp, "*", "data") },
	} {
		t.Run(when, func(t *testing.T) {
			temp, env := privateTemp(t)
			p := start(t, env, "demo", "--driver", "watermill")
			pid := await(t, temp)
			p.signal(syscall.SIGKILL)
			Equal(t, p.wait(), -1)
			awaitGone(t, pid, temp)
		})
	}
}

func TestWithoutPostgreSQLTheDemoSaysWhatToDo(t *testing.T) {
	t.Parallel()
	temp, env := privateTemp(t)
	p := start(t, append(env, "ONCEWARD_POSTGRES="+temp), "demo")
	Equal(t, p.wait(), 1)
	Contains(t, p.stderr.String(), "does not hold initdb and postgres")

	p = start(t, append(env, "ONCEWARD_POSTGRES=download", "HTTPS_PROXY=http://"+DeadAddress(t), "NO_PROXY=", "no_proxy="), "demo")
	Equal(t, p.wait(), 1)
	Contains(t, p.stderr.String(), "could not download one", "apt install postgresql")
	Equal(t, matches(temp, "*"), nil)
}

func TestDevKeepsItsDataBetweenRuns(t *testing.T) {
	t.Parallel()
	temp, env := privateTemp(t)
	dir := filepath.Join(t.TempDir(), "closed to others")
	dev := func() (*process, []string) {
		p := start(t, env, "dev", "--dir", dir, "--json")
		p.stderr.Await(t, "Ready")
		p.stdout.Await(t, "\n")
		var printed struct {
			URL     string `json:"database_url"`
			Brokers string `json:"brokers"`
		}
		Must(t, json.Unmarshal([]byte(p.stdout.String()), &printed))
		return p, []string{"ONCEWARD_DATABASE_URL=" + printed.URL, "ONCEWARD_BROKERS=" + printed.Brokers}
	}
	example, err := filepath.Abs("../../examples/desk/onceward.yaml")
	Must(t, err)

	p, settings := dev()
	start(t, settings, "emit", "--topic", "requests", WriteFile(t, `{"request_id": "R1", "revision": 1}`)).succeeds()
	start(t, settings, "relay", "--drain").succeeds()
	second := start(t, env, "dev", "--dir", dir)
	Equal(t, second.wait(), 1)
	Contains(t, second.stderr.String(), "postmaster.pid")
	pid := serverPID(t, dir, "postgres")
	p.signal(syscall.SIGKILL)
	awaitGone(t, pid, temp)

	p, settings = dev()
	Contains(t, start(t, settings, "consume", "--drain", "--config", example).succeeds(), "1 NEW")
	p.signal(syscall.SIGINT)
	p.succeeds()
	Equal(t, matches(temp, "*"), nil)
}
