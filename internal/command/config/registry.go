package config

import (
	"crypto/tls"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward/inbox"
)

// SchemaRegistry says how to reach the registry that `decode: schema_registry` asks.
type SchemaRegistry struct {
	Line     int
	URL      string        `yaml:"url"`
	Username string        `yaml:"username"`
	Password string        `yaml:"password"`
	TLS      *TLS          `yaml:"tls"`
	Timeout  time.Duration `yaml:"timeout"`
}

// Decoders are a registry's. Typed is Payload with the field @type added.
type Decoders struct{ Payload, Typed, Key inbox.Decoder }

// RegistryOpener is given by the program, so that this package links no Avro or Protobuf parser.
type RegistryOpener func(SchemaRegistry, *tls.Config) (Decoders, error)

// openRegistry gives the consumers their decoders, which share one cache. It makes no request.
func (f File) openRegistry(open RegistryOpener) (err error) {
	r := f.SchemaRegistry
	if r == nil {
		return nil
	}
	var secure *tls.Config
	switch {
	case r.TLS == nil:
	case !r.TLS.off:
		if secure, err = r.TLS.load(); err != nil {
			return fmt.Errorf("line %d: schema_registry.tls: %w", r.Line, err)
		}
	case strings.HasPrefix(strings.ToLower(r.URL), "https:"):
		return fmt.Errorf("line %d: schema_registry.tls is false, and its url begins with https", r.Line)
	}
	decoders, err := open(*r, secure)
	if err != nil {
		return fmt.Errorf("line %d: %w", r.Line, err)
	}
	for i := range f.Consumers {
		c := &f.Consumers[i]
		if c.Decode == "" {
			continue
		}
		c.decode, c.decodeKey = decoders.Payload, decoders.Key
		if id := c.Identity; slices.Contains(append([]string{id.Type, id.Operation}, id.RequestID...), "field:@type") {
			c.decode = decoders.Typed
		}
	}
	return nil
}

func (f File) validateDecode(c Consumer) error {
	switch {
	case c.Decode != "" && c.Decode != "schema_registry":
		return fmt.Errorf("consumer %s: decode must be schema_registry, not %.40q", c.Name, c.Decode)
	case c.Decode != "" && f.SchemaRegistry == nil:
		return fmt.Errorf("consumer %s: decode needs the registry's address; add `schema_registry: {url: ...}` at the top of the file", c.Name)
	}
	return nil
}
