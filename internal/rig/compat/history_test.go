//go:build released && unix

package compat_test

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

// output runs a tool in a folder.
func output(dir, tool string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(context.Background(), tool, args...)
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &stderr, append(os.Environ(), "GIT_TERMINAL_PROMPT=0")
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", tool, strings.Join(args, " "), err, &stderr)
	}
	return out, nil
}

// treeAt returns a commit's files. It fetches the commit if the clone lacks it, as a shallow one does.
func treeAt(clone, commit string) (fs.FS, error) {
	if _, err := output(clone, "git", "cat-file", "-e", commit+"^{commit}"); err != nil {
		if _, err := output(clone, "git", "fetch", "--no-tags", "origin", commit); err != nil {
			return nil, fmt.Errorf("this test needs commit %.7s, which is not in this clone and could not be fetched; "+
				"run `git fetch --unshallow`, or use a full clone: %w", commit, err)
		}
	}
	archive, err := output(clone, "git", "archive", "--format=zip", "-0", commit)
	if err != nil {
		return nil, err
	}
	return zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
}

var releasedTree = sync.OnceValues(func() (fs.FS, error) { return treeAt("../../..", releasedCommit) })

func TestTheDigestsAreThoseOfTheReleasedCommit(t *testing.T) {
	tree, err := releasedTree()
	Must(t, err)
	Equal(t, releasedDigests(t), digestsOf(t, tree))
}

func TestAShallowCloneFetchesTheCommitOrSaysThatItCannot(t *testing.T) {
	t.Parallel()
	git := func(dir string, args ...string) string {
		out, err := output(dir, "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}, args...)...)
		Must(t, err)
		return strings.TrimSpace(string(out))
	}
	origin, clone := t.TempDir(), t.TempDir()
	git(origin, "init")
	for _, version := range []string{"old", "new"} {
		Must(t, os.WriteFile(filepath.Join(origin, "version"), []byte(version), 0o600))
		git(origin, "add", "version")
		git(origin, "commit", "-m", version)
	}
	old := git(origin, "rev-parse", "HEAD~")
	git(clone, "clone", "--depth=1", "file://"+origin, ".")

	git(clone, "remote", "rename", "origin", "elsewhere")
	_, err := treeAt(clone, old)
	Fails(t, err, "needs commit "+old[:7], "git fetch --unshallow")

	git(clone, "remote", "rename", "elsewhere", "origin")
	tree, err := treeAt(clone, old)
	Must(t, err)
	version, err := fs.ReadFile(tree, "version")
	Must(t, err)
	Equal(t, string(version), "old")
}
