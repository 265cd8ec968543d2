package rig

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/rig/stack"
)

// Frequent checkpoints keep each recovery short, and each backup small. The log stays with the data,
// in its folder "log". The last two let a backup be promoted.
const postgresSettings = `
fsync = on
synchronous_commit = on
shared_buffers = 512MB
checkpoint_timeout = 30s
max_wal_size = 512MB
logging_collector = on
log_parameter_max_length_on_error = 0
restore_command = 'false'
hot_standby = off
`

// Postgres is a server that waits for the disk, and that can crash.
type Postgres struct {
	options stack.PostgresOptions

	mu     sync.Mutex
	server *stack.Postgres
}

func newPostgres(ctx context.Context, dir string) *Postgres {
	return &Postgres{options: stack.PostgresOptions{DataDir: filepath.Join(dir, "postgres"), Password: rand.Text(), Port: freePort(ctx)}}
}

func (p *Postgres) url() *url.URL {
	return &url.URL{
		Scheme: "postgres", User: url.UserPassword("onceward", p.options.Password), Host: loopback(p.options.Port),
		Path: "/postgres", RawQuery: "sslmode=disable",
	}
}

// create starts the server twice, since its settings go in the folder that the first start makes.
func (p *Postgres) create(ctx context.Context) error {
	if err := p.start(ctx); err != nil {
		return err
	}
	p.stop()
	if err := os.WriteFile(filepath.Join(p.options.DataDir, "postgresql.auto.conf"), []byte(postgresSettings), 0o600); err != nil {
		return err
	}
	return p.start(ctx)
}

func (p *Postgres) start(ctx context.Context) (err error) {
	if p.server, err = stack.StartPostgres(ctx, p.options); err == nil && p.server.URL() != p.url().String() {
		return fmt.Errorf("another program took PostgreSQL's port, %d", p.options.Port)
	}
	return err
}

func (p *Postgres) stop() {
	if p.server != nil {
		p.server.Stop()
		p.server = nil
	}
}

// Crash ends every server process at once, with no checkpoint, and returns when the server has
// recovered from its write-ahead log.
func (p *Postgres) Crash(ctx context.Context, down time.Duration) error {
	return p.whileDown(ctx, func() error {
		loop.Sleep(ctx, down)
		return nil
	})
}

func (p *Postgres) whileDown(ctx context.Context, do func() error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	lock, err := os.ReadFile(filepath.Join(p.options.DataDir, "postmaster.pid"))
	if err != nil {
		return err
	}
	line, _, _ := strings.Cut(string(lock), "\n")
	pid, err := strconv.Atoi(line)
	if err != nil {
		return err
	}
	if err := syscall.Kill(pid, syscall.SIGQUIT); err != nil {
		return err
	}
	<-p.server.Exited()
	p.stop()
	if err := do(); err != nil {
		return err
	}
	return p.start(ctx)
}
