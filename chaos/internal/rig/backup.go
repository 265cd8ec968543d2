package rig

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

func (p *Postgres) backup() string { return p.options.DataDir + "-backup" }

// BackUp crashes the server and copies its files, which gives what a snapshot of its disk would.
func (p *Postgres) BackUp(ctx context.Context) error {
	return p.whileDown(ctx, func() error {
		return runToEnd(exec.CommandContext(ctx, "cp", "-a", p.options.DataDir, p.backup()), p.backup()+".log")
	})
}

// Restore crashes the server, and starts the backup in its place. With promote, that takes a new
// timeline, as a standby does. Without, nothing in the database shows what has happened.
func (p *Postgres) Restore(ctx context.Context, promote bool) error {
	return p.whileDown(ctx, func() error {
		data := p.options.DataDir
		err := errors.Join(os.RemoveAll(data), os.Rename(p.backup(), data))
		if err != nil || !promote {
			return err
		}
		// The server runs as another user if this program is root.
		return os.WriteFile(filepath.Join(data, "recovery.signal"), nil, 0o666)
	})
}
