package rig

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const releasedCommit = "adb6bd9fba14713c942c5c9bd1aca6380334abe6"

func (r *Rig) buildService(ctx context.Context) error {
	r.service = filepath.Join(r.Dir, "onceward")
	cmd := exec.CommandContext(ctx, "go", "build", "-C", filepath.Join(r.Source, "chaos"), "-overlay", r.Overlay, "-ldflags=-s", "-o", r.service, "./internal/service")
	return runToEnd(cmd, r.service+"-build.log")
}

// buildRelease keeps the binary for later runs, since its source never changes.
func (r *Rig) buildRelease(ctx context.Context) error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	r.release = filepath.Join(cache, "onceward", "released-"+releasedCommit[:7])
	if _, err := os.Stat(r.release); err == nil {
		return nil
	}
	source := filepath.Join(r.Dir, "released")
	if err := errors.Join(r.checkOutRelease(ctx, source), os.MkdirAll(filepath.Dir(r.release), 0o750)); err != nil {
		return err
	}
	// Another run may be building it too.
	mine := r.release + "-" + filepath.Base(r.Dir)
	cmd := exec.CommandContext(ctx, "go", "build", "-C", source, "-trimpath", "-buildvcs=false", "-o", mine, "./cmd/onceward")
	if err := runToEnd(cmd, source+"-build.log"); err != nil {
		return err
	}
	return os.Rename(mine, r.release)
}

func (r *Rig) checkOutRelease(ctx context.Context, to string) error {
	archive, err := exec.CommandContext(ctx, "git", "-C", r.Source, "archive", "--format=zip", "-0", releasedCommit).Output()
	if err != nil {
		return fmt.Errorf("reading the first release; in a shallow clone, run `git fetch origin %s`: %w", releasedCommit, err)
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return err
	}
	return os.CopyFS(to, files)
}
