package onceward

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/identity"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/recovery"
)

// Route is an event type and its handler. [EventType.Handle] makes one.
type Route struct {
	Type    Declaration
	Handler inbox.Handler
}

// With returns the route with middleware round its handler. See [inbox.Chain].
func (r Route) With(middleware ...inbox.Middleware) Route {
	return Route{r.Type, inbox.Chain(r.Handler, middleware...)}
}

// Route registers a consumer that gives each of several event types to its own handler. The
// consumer reads their topics, and ignores any other type. It is otherwise like [App.Consume].
func (a *App) Route(c Consumer, routes ...Route) {
	handlers, types := inbox.ByType{}, make([]Declaration, len(routes))
	for i, r := range routes {
		types[i], handlers[r.Type.declared().name] = r.Type, r.Handler
	}
	if a.read(&c, types) {
		a.Consume(c, handlers)
	}
}

// PerformOn is [App.Perform] for a consumer of these event types. It reads their topics, and ignores any other type.
func (a *App) PerformOn(c Consumer, effect recovery.Effect, types ...Declaration) {
	if a.read(&c, types) {
		a.Perform(c, effect)
	}
}

// read sets the consumer up for the types. If it cannot, it notes the mistake and returns false.
func (a *App) read(c *Consumer, types []Declaration) bool {
	byName, err := declarations(types)
	if err != nil {
		a.register(*c, consumer{}, fmt.Errorf("consumer %s: %w", c.Name, err))
		return false
	}
	// The caller's lists are left as they are.
	c.Topics, c.Types = slices.Clone(c.Topics), slices.Collect(maps.Keys(byName))
	for _, d := range byName {
		c.Topics = append(c.Topics, d.topic)
	}
	c.Decode = upcasting(*c, byName)
	return true
}

func declarations(types []Declaration) (map[string]declaration, error) {
	if len(types) == 0 {
		return nil, errors.New("it has no event types")
	}
	byName := map[string]declaration{}
	for _, t := range types {
		d := t.declared()
		if d.mistake != nil {
			return nil, fmt.Errorf("event type %q: %w", d.name, d.mistake)
		}
		if _, twice := byName[d.name]; twice {
			return nil, fmt.Errorf("two event types are named %s", d.name)
		}
		byName[d.name] = d
	}
	return byName, nil
}

// upcasting returns a decoder that brings each payload to its declared version, after the consumer's own decoder.
func upcasting(c Consumer, byName map[string]declaration) inbox.Decoder {
	rules := engine.RulesOf(c.Identity)
	// The consumer reports a place that is wrong.
	types, _ := identity.Compile(identity.Rules{Type: rules.Type, Headers: rules.Headers, Typed: true, Keyless: true})
	return func(ctx context.Context, record event.Record) (payload []byte, err error) {
		if c.Decode != nil {
			if record.Decoded, err = c.Decode(ctx, record); err != nil || len(record.Decoded) == 0 {
				return nil, err
			}
		}
		// Submitted work names no type, and is of the present version.
		claims, _ := types.Read(record)
		d, declared := byName[claims.Type]
		if !declared {
			return record.Payload(), nil
		}
		version, err := types.Header(record.Headers, HeaderTypeVersion)
		if err != nil {
			return nil, err
		}
		return d.current(version, record.Payload())
	}
}
