package migrations

import (
	"context"
	"io/fs"
	"testing/fstest"

	"github.com/jackc/pgx/v5/pgxpool"
)

// Later has the files of migrations that a later release might add, by name.
type Later map[string]string

func (l Later) files() fs.FS {
	all := fstest.MapFS{}
	names, _ := fs.Glob(files, "sql/*")
	for _, name := range names {
		content, _ := files.ReadFile(name)
		all[name] = &fstest.MapFile{Data: content}
	}
	for name, content := range l {
		all["sql/"+name] = &fstest.MapFile{Data: []byte(content)}
	}
	return all
}

// Up is that release's.
func (l Later) Up(ctx context.Context, pool *pgxpool.Pool, cfg Config) (Result, error) {
	m, err := newMigrator(ctx, pool, cfg, l.files())
	if err != nil {
		return Result{}, err
	}
	defer m.own.Close()
	return m.up(ctx)
}

// Script is that release's.
func (l Later) Script(cfg Config, after int64) (string, error) { return script(cfg, l.files(), after) }

// MoveInPages is [Move] with pages of so many rows.
func MoveInPages(ctx context.Context, pool *pgxpool.Pool, cfg Config, options Moving, rows int) (Moved, error) {
	return move(ctx, pool, cfg, &mover{options: options, pageRows: rows})
}
