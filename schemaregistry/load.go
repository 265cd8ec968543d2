package schemaregistry

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/onceward/onceward/internal/base/framing"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/retry"
	"github.com/onceward/onceward/schemaregistry/internal/format"
)

// This file decides what the registry's answers say about a record. A persistent error makes it invalid, and a transient one makes it wait.

const (
	// These limit a schema together with all that it refers to.
	maxReferences  = 500
	maxSchemaBytes = 16 << 20

	codeSchemaNotFound = 40403
)

// answer is what the registry says of a schema.
type answer struct {
	Schema     string      `json:"schema"`
	Type       string      `json:"schemaType"`
	References []reference `json:"references"`
	RuleSet    struct {
		Domain   []rule `json:"domainRules"`
		Encoding []rule `json:"encodingRules"`
	} `json:"ruleSet"`
}

type reference struct {
	Name    string `json:"name"`
	Subject string `json:"subject"`
	Version int    `json:"version"`
}

type rule struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Disabled bool   `json:"disabled"`
}

// load is a [loader].
func (c *client) load(ctx context.Context, id framing.ID, again bool) (format.Schema, int, error) {
	root, err := c.byID(ctx, id, again)
	if err != nil {
		return nil, 0, err
	}
	if err := root.checkRules(); err != nil {
		return nil, 0, unreadable(id, err)
	}
	var sources []format.Source
	kind, size, wanted := cmp.Or(root.Type, "AVRO"), len(root.Schema), root.References
	if kind == "JSON" {
		// Its records are read without them.
		wanted = nil
	}
	for seen := map[reference]bool{}; len(wanted) > 0; wanted = wanted[1:] {
		next := wanted[0]
		if seen[next] {
			continue
		}
		seen[next] = true
		if len(seen) > maxReferences || size > maxSchemaBytes {
			return nil, 0, unreadable(id, fmt.Errorf("it has over %d references, or %d bytes with them", maxReferences, maxSchemaBytes))
		}
		// A version that was soft-deleted still describes the records that were written with it.
		found, err := c.schemaAt(ctx, fmt.Sprintf("/subjects/%s/versions/%d?deleted=true", url.PathEscape(next.Subject), next.Version))
		if err != nil {
			// A registry keeps what a schema refers to, so even "not found" is its fault and not the record's.
			return nil, 0, c.unavailable(id, fmt.Errorf("it refers to version %d of %.80q: %w", next.Version, next.Subject, err))
		}
		sources, wanted = append(sources, format.Source{Name: next.Name, Text: found.Schema}), append(wanted, found.References...)
		size += len(found.Schema) + 64*len(found.References)
	}
	schema, err := format.Compile(kind, root.Schema, sources)
	if err != nil {
		return nil, 0, unreadable(id, err)
	}
	return schema, size, nil
}

// byID believes that a schema does not exist only once a replica has had time to learn of it.
func (c *client) byID(ctx context.Context, id framing.ID, again bool) (*answer, error) {
	const pauses = 4
	tries := 0
	if again {
		// It has had that time. Another wait could outlast the consumer's timeout at every turn.
		tries = pauses
	}
	for ; ; tries++ {
		found, err := c.schemaAt(ctx, "/schemas/"+id.Collection+"/"+id.Text)
		refused, _ := errors.AsType[*refusal](err)
		switch {
		case err == nil:
			return found, nil
		case refused == nil || refused.status != http.StatusNotFound || refused.Code != codeSchemaNotFound:
			return nil, c.unavailable(id, err)
		case tries < pauses && !loop.Sleep(ctx, c.lag/pauses):
			return nil, c.unavailable(id, ctx.Err())
		case tries < pauses:
		case c.isEmpty(ctx):
			return nil, c.unavailable(id, errors.New("it has no schemas at all, so it has lost them or is the wrong one; check the url"))
		default:
			return nil, retry.Persistent(fmt.Errorf("the schema registry at %s has no %s; if the producer uses another, set that one and run `review retry`", c.base, id))
		}
	}
}

// isEmpty reports whether the registry says that it has no subject. Not every account may ask.
func (c *client) isEmpty(ctx context.Context) bool {
	subjects, err := c.get(ctx, "/subjects?deleted=true&limit=1")
	return err == nil && string(bytes.Join(bytes.Fields(subjects), nil)) == "[]"
}

func (c *client) schemaAt(ctx context.Context, path string) (*answer, error) {
	body, err := c.get(ctx, path)
	if err != nil {
		return nil, err
	}
	var found answer
	if json.Unmarshal(body, &found) != nil || found.Schema == "" {
		return nil, errors.New("its answer is not a schema; check the url")
	}
	return &found, nil
}

// checkRules refuses records that are encrypted. A handler would take the ciphertext for the value, and a repeat would not match.
func (a *answer) checkRules() error {
	encrypting := slices.DeleteFunc(slices.Clone(a.RuleSet.Domain), func(r rule) bool { return !strings.HasPrefix(r.Type, "ENCRYPT") })
	for _, r := range append(encrypting, a.RuleSet.Encoding...) {
		if !r.Disabled {
			return fmt.Errorf("its rule %.80q, of type %.40q, encrypts or encodes its records, and no rule is applied here", r.Name, r.Type)
		}
	}
	return nil
}

func (c *client) unavailable(id framing.ID, err error) error {
	return retry.Transient(fmt.Errorf("waiting for %s from the schema registry at %s: %w", id, c.base, err))
}

func unreadable(id framing.ID, err error) error {
	return retry.Persistent(fmt.Errorf("%s cannot be used: %w", id, err))
}
