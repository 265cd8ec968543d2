package schemaregistry

import (
	"container/list"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/onceward/onceward/internal/base/framing"
	"github.com/onceward/onceward/retry"
	"github.com/onceward/onceward/schemaregistry/internal/format"
)

const (
	maxCached      = 1000
	maxCachedBytes = 32 << 20
	// A schema that is missing or unusable is remembered for this long, so that its other records are refused at once.
	verdictLife = 10 * time.Second
	// maxLoad limits the fetching of a schema and all that it refers to.
	maxLoad = 2 * time.Minute
)

// loader returns a schema, and the size of its text. again says that it was refused when it was last asked for.
type loader func(ctx context.Context, id framing.ID, again bool) (format.Schema, int, error)

// cache keeps the schemas that were used last. A schema's id always names the same one, so none grows stale.
type cache struct {
	load loader

	mu   sync.Mutex
	byID map[framing.ID]*cached
	// recent has those that are loaded, with the latest to be used in front. size is the sum of theirs.
	recent list.List
	size   int
}

// cached is a schema, or why there is none. Only id and loaded may be read before loaded is closed.
type cached struct {
	id     framing.ID
	loaded chan struct{}

	schema  format.Schema
	err     error
	size    int
	expires time.Time
	place   *list.Element
}

func newCache(load loader) *cache {
	return &cache{load: load, byID: map[framing.ID]*cached{}}
}

func (c *cache) get(ctx context.Context, id framing.ID) (format.Schema, error) {
	entry := c.entry(ctx, id)
	select {
	case <-entry.loaded:
		return entry.schema, entry.err
	case <-ctx.Done():
		return nil, retry.Transient(fmt.Errorf("waiting for %s from the schema registry: %w", id, ctx.Err()))
	}
}

func (c *cache) entry(ctx context.Context, id framing.ID) *cached {
	c.mu.Lock()
	defer c.mu.Unlock()
	again := false
	switch entry := c.byID[id]; {
	case entry == nil:
	case entry.place == nil:
		return entry
	case entry.err != nil && time.Now().After(entry.expires):
		c.drop(entry)
		again = true
	default:
		c.recent.MoveToFront(entry.place)
		return entry
	}
	entry := &cached{id: id, loaded: make(chan struct{})}
	c.byID[id] = entry
	// It outlives an asker that gives up, since others may wait for it, and a short timeout would otherwise never see its end.
	go c.fill(context.WithoutCancel(ctx), entry, again)
	return entry
}

func (c *cache) fill(ctx context.Context, entry *cached, again bool) {
	ctx, cancel := context.WithTimeout(ctx, maxLoad)
	defer cancel()
	schema, size, err := c.load(ctx, entry.id, again)

	c.mu.Lock()
	defer c.mu.Unlock()
	defer close(entry.loaded)
	entry.schema, entry.size, entry.err, entry.expires = schema, size, err, time.Now().Add(verdictLife)
	if err != nil && retry.Classify(err).Class != retry.ClassPersistent {
		delete(c.byID, entry.id)
		return
	}
	entry.place = c.recent.PushFront(entry)
	c.size += size
	for c.recent.Len() > maxCached || c.size > maxCachedBytes {
		c.drop(c.recent.Back().Value.(*cached))
	}
}

func (c *cache) drop(entry *cached) {
	c.recent.Remove(entry.place)
	c.size -= entry.size
	delete(c.byID, entry.id)
}
