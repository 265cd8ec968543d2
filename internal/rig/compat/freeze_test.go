package compat_test

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

var freeze = flag.Int("freeze", 0, "freeze the working tree as the release with this `number`")

const (
	here = "internal/rig/compat/"
	// sealsFile lists each release's sum file with its digest, so that none is dropped or cut short by mistake.
	sealsFile = "sealed.sum"
)

// freezable returns all that a release made from the tree would promise.
func freezable(t *testing.T, tree fs.FS) frozenFiles {
	t.Helper()
	glob := func(patterns ...string) (paths []string) {
		for _, pattern := range patterns {
			found, err := fs.Glob(tree, pattern)
			Must(t, err)
			paths = append(paths, found...)
		}
		return paths
	}
	return frozenFiles{glob("migrations/sql/*.sql", here+"testdata/release-*"), glob(here+"testdata/*.tsv", here+"testdata/*.txt")}
}

// frozen returns the files that freeze the tree as a release, by their names in this folder.
func frozen(t *testing.T, tree fs.FS, release int) map[string][]byte {
	t.Helper()
	seals, err := fs.ReadFile(tree, here+sealsFile)
	Must(t, err)
	name, sums := fmt.Sprintf("release-%d.sum", release), formatSums(freezable(t, tree).digests(t, tree))
	return map[string][]byte{name: sums, sealsFile: fmt.Appendf(seals, "%x  %s\n", sha256.Sum256(sums), name)}
}

// lostSinceLaterReleases names what a release after the first had, and the tree has not.
func lostSinceLaterReleases(t *testing.T, tree fs.FS) (lost []string) {
	t.Helper()
	seals, err := fs.ReadFile(tree, here+sealsFile)
	Must(t, err)
	unsealed, err := fs.Glob(tree, here+"release-*.sum")
	Must(t, err)
	for line := range strings.Lines(string(seals)) {
		seal, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		unsealed = slices.DeleteFunc(unsealed, func(path string) bool { return path == here+name })
		if sums, err := fs.ReadFile(tree, here+name); err != nil || fmt.Sprintf("%x", sha256.Sum256(sums)) != seal {
			lost = append(lost, here+name+" has changed")
		} else if name != sumFile {
			lost = append(lost, lostOf(parseSums(sums), freezable(t, tree).digests(t, tree))...)
		}
	}
	for _, path := range unsealed {
		lost = append(lost, sealsFile+" has lost "+path)
	}
	return lost
}

func TestTheFrozenFilesKeepAllThatLaterReleasesHad(t *testing.T) {
	t.Parallel()
	if lost := lostSinceLaterReleases(t, repository); len(lost) > 0 {
		t.Fatalf("%s\nPut it back; `git log -p -- FILE` shows it.", strings.Join(lost, "\n"))
	}
	if *freeze == 0 {
		return
	}
	if _, err := os.Stat(fmt.Sprintf("release-%d.sum", *freeze)); err == nil || *freeze < 2 {
		t.Fatalf("release %d is frozen already", *freeze)
	}
	for name, content := range frozen(t, repository, *freeze) {
		Must(t, os.WriteFile(name, content, 0o644))
	}
}

func TestAFreezeAllowsAdditionsAndNothingElse(t *testing.T) {
	t.Parallel()
	const migration, fixture, api, sums = "migrations/sql/00003_a.sql", here + "testdata/release-2.sql", here + "testdata/api.txt", here + "release-2.sum"
	lostAfter := func(path, content string) []string {
		tree := fstest.MapFS{migration: {Data: []byte("a\n")}, fixture: {Data: []byte("b\n")}, api: {Data: []byte("c\nd\n")}, here + sealsFile: {}}
		for name, content := range frozen(t, tree, 2) {
			tree[here+name] = &fstest.MapFile{Data: content}
		}
		tree[path] = &fstest.MapFile{Data: []byte(content)}
		if content == "gone" {
			delete(tree, path)
		}
		return lostSinceLaterReleases(t, tree)
	}
	Equal(t, lostAfter(api, "new\nc\nnewer\nd\n"), nil)
	Equal(t, lostAfter("migrations/sql/00004_b.sql", "new\n"), nil)
	Equal(t, lostAfter(api, "c\ne\n"), []string{api + " has lost the release's line 2"})
	for _, path := range []string{migration, fixture, sums} {
		Equal(t, lostAfter(path, "a\nb\n"), []string{path + " has changed"})
		Equal(t, lostAfter(path, "gone"), []string{path + " has changed"})
	}
	Equal(t, lostAfter(here+sealsFile, ""), []string{sealsFile + " has lost " + sums})
}
