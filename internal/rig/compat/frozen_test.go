package compat_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

const (
	// releasedCommit is the first release. freeze_test.go holds the later ones, which need no commit.
	releasedCommit = "adb6bd9fba14713c942c5c9bd1aca6380334abe6"
	// sumFile has the digests of the frozen files as that commit has them, so that a clone needs no history.
	sumFile = "released.sum"
	// sumOfSumFile keeps a line from being dropped there too.
	sumOfSumFile = "bef15fc711776702bf8e32f998944ce69b4b669f72c00a2561579a1eb5a12341"
)

var (
	repository = releasedLayout{os.DirFS("../../..")}
	// These may not change at all.
	frozenWhole = []string{"migrations/sql/00001_engine.sql", "migrations/sql/00002_review_queue.sql", "internal/compat/testdata/release-1.sql"}
	// These may gain lines anywhere, and lose none.
	frozenLines = []string{"internal/compat/testdata/migrations.tsv", "internal/compat/testdata/fingerprints.tsv", "internal/compat/testdata/api.txt"}
)

// releasedLayout shows this package's files under the paths that they have in the released commit.
type releasedLayout struct{ fs.FS }

func (l releasedLayout) Open(name string) (fs.File, error) {
	return l.FS.Open(strings.Replace(name, "internal/compat/", "internal/rig/compat/", 1))
}

// digest stands for a whole file, or for one line of it if line is above 0.
type digest struct {
	path string
	line int
	sum  string
}

// frozenFiles has the paths of those that may not change at all, and of those that may gain lines.
type frozenFiles struct{ whole, lines []string }

func (f frozenFiles) digests(t *testing.T, tree fs.FS) (all []digest) {
	t.Helper()
	for _, path := range slices.Concat(f.whole, f.lines) {
		content, err := fs.ReadFile(tree, path)
		Must(t, err)
		if slices.Contains(f.whole, path) {
			all = append(all, digest{path, 0, fmt.Sprintf("%x", sha256.Sum256(content))})
			continue
		}
		for i, line := range slices.Collect(strings.Lines(string(content))) {
			all = append(all, digest{path, i + 1, fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.TrimRight(line, "\r\n"))))})
		}
	}
	return all
}

// digestsOf covers the first release's files.
func digestsOf(t *testing.T, tree fs.FS) []digest {
	t.Helper()
	return frozenFiles{frozenWhole, frozenLines}.digests(t, tree)
}

// formatSums returns a sum file, which has a line for each file: its path, and then its digests.
func formatSums(all []digest) (sums []byte) {
	for _, d := range all {
		if d.line <= 1 {
			sums = append(sums, "\n"+d.path...)
		}
		sums = append(sums, " "+d.sum...)
	}
	return append(sums[1:], '\n')
}

// parseSums knows the digest of a whole file by its length.
func parseSums(sums []byte) (all []digest) {
	for line := range strings.Lines(string(sums)) {
		fields := strings.Fields(line)
		for i, sum := range fields[1:] {
			d := digest{fields[0], i + 1, sum}
			if len(sum) == 2*sha256.Size {
				d.line = 0
			}
			all = append(all, d)
		}
	}
	return all
}

func releasedDigests(t *testing.T) []digest {
	t.Helper()
	stored, err := os.ReadFile(sumFile)
	Must(t, err)
	Equal(t, fmt.Sprintf("%s %x", sumFile, sha256.Sum256(stored)), sumFile+" "+sumOfSumFile)
	return parseSums(stored)
}

// lostSinceRelease names what the first release had, and the tree has not.
func lostSinceRelease(t *testing.T, tree fs.FS) []string {
	t.Helper()
	return lostOf(releasedDigests(t), digestsOf(t, tree))
}

func lostOf(released, now []digest) (lost []string) {
	present := map[string]bool{}
	for _, d := range now {
		present[d.path+" "+d.sum] = true
	}
	for _, d := range released {
		switch {
		case present[d.path+" "+d.sum]:
		case d.line == 0:
			lost = append(lost, d.path+" has changed")
		default:
			lost = append(lost, fmt.Sprintf("%s has lost the release's line %d", d.path, d.line))
		}
	}
	return lost
}

func TestTheFrozenFilesKeepAllThatWasReleased(t *testing.T) {
	t.Parallel()
	if lost := lostSinceRelease(t, repository); len(lost) > 0 {
		t.Fatalf("%s\nPut it back; `git diff %.7s -- FILE` shows it.", strings.Join(lost, "\n"), releasedCommit)
	}
}

func TestTheCheckOfTheFrozenFilesFailsWhenALineIsRemovedOrChanged(t *testing.T) {
	t.Parallel()
	released := releasedDigests(t)
	for _, path := range slices.Concat(frozenWhole, frozenLines) {
		// The first line of the file may be newer than the release.
		at, want, afterAdding := 0, path+" has changed", []string{path + " has changed"}
		if slices.Contains(frozenLines, path) {
			first := released[slices.IndexFunc(released, func(d digest) bool { return d.path == path })]
			now := digestsOf(t, repository)
			at = now[slices.IndexFunc(now, func(d digest) bool { return d.path == path && d.sum == first.sum })].line - 1
			want, afterAdding = path+" has lost the release's line 1", nil
		}
		Equal(t, lostSinceRelease(t, edited(t, path, at, at+1)), []string{want})
		Equal(t, lostSinceRelease(t, edited(t, path, at, at+1, "changed\n")), []string{want})
		Equal(t, lostSinceRelease(t, edited(t, path, at, at, "added\n")), afterAdding)
	}
}

// edited returns the frozen files, with some lines of one replaced.
func edited(t *testing.T, path string, from, to int, replacement ...string) fs.FS {
	t.Helper()
	tree := fstest.MapFS{}
	for _, frozen := range slices.Concat(frozenWhole, frozenLines) {
		content, err := fs.ReadFile(repository, frozen)
		Must(t, err)
		tree[frozen] = &fstest.MapFile{Data: content}
	}
	lines := slices.Collect(strings.Lines(string(tree[path].Data)))
	tree[path].Data = []byte(strings.Join(slices.Replace(lines, from, to, replacement...), ""))
	return tree
}
