// Package rig runs the system under test on loopback: PostgreSQL, Kafka, and three relays
// and three consumers with perhaps one more of each from the first release.
// Onceward reaches the servers only through proxies.
//
// No process outlives this program, however it ends. That rests on Linux's parent-death signal.
package rig

import (
	"context"
	"net/url"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/wiretap"
)

// These name links to PostgreSQL.
const (
	WritersLink   = "writers"
	OperatorsLink = "operators"
)

// Options has no defaults.
type Options struct {
	// Dir takes the data, the settings and the logs.
	Dir string
	// Source is the root of the repository.
	Source string
	// Overlay is a file for go build -overlay, which may change what goes into the binary.
	Overlay string
	// DestinationURL is the base of the outside calls.
	DestinationURL string
	// Brokers is the size of the cluster. Shards is the ledger's number of them, or 0.
	Brokers, Shards int
	// WithRelease adds the first release's relay and consumer.
	WithRelease bool
	// Database is an empty one on somebody else's server, or nil.
	Database *url.URL
}

// Rig is the running system.
type Rig struct {
	Options
	Network wiretap.Network
	// Postgres is nil if the server is somebody else's.
	Postgres *Postgres
	Kafka    *Kafka
	// Relays and Consumers have the nodes by their duty, and Current and Released by their binary.
	Relays, Consumers, Current, Released []*Node
	// Turn is held by a fault that changes which nodes run.
	Turn sync.Mutex
	// DB reaches PostgreSQL directly.
	DB check.Database
	// WritersURL reaches it through [WritersLink].
	WritersURL string

	address          *url.URL
	service, release string
	// desk and forgetful have the settings for commands. straggler is the first release, on a consumer that it must not run.
	desk, forgetful, straggler *Node
}

// Start returns once the servers are up and the processes are launched.
func Start(ctx context.Context, options Options) (*Rig, error) {
	r := &Rig{Options: options, address: options.Database}
	if err := r.start(ctx); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Rig) start(ctx context.Context) (err error) {
	if r.Kafka, err = newKafka(ctx, r.Dir, r.Brokers, &r.Network); err != nil {
		return err
	}
	all, starting := errgroup.WithContext(ctx)
	all.Go(func() error { return r.buildService(starting) })
	all.Go(func() error { return r.buildRelease(starting) })
	all.Go(func() error { return r.Kafka.create(starting, r.Source) })
	if r.Database == nil {
		r.Postgres = newPostgres(ctx, r.Dir)
		r.address = r.Postgres.url()
		all.Go(func() error { return r.Postgres.create(starting) })
	}
	if err := all.Wait(); err != nil {
		return err
	}
	if err := r.cast(); err != nil {
		return err
	}
	if err := r.prepareDatabase(ctx); err != nil {
		return err
	}
	Launch(ctx, r.Current, r.Released)
	return nil
}

// Breakdowns describes each time that a process panicked, saw a gap, or would not stop.
// Call it once the nodes have retired.
func (r *Rig) Breakdowns() (all []string) {
	for _, n := range slices.Concat(r.Current, r.Released) {
		all = append(all, n.breakdowns...)
	}
	return all
}

// Close ends every process, and leaves the files.
func (r *Rig) Close() {
	Halt(r.Current, r.Released)
	if r.DB.Pool != nil {
		r.DB.Close()
	}
	if r.Kafka != nil {
		r.Kafka.stop()
	}
	r.Network.Close()
	if r.Postgres != nil {
		r.Postgres.stop()
	}
}
