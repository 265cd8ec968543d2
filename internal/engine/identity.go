package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/identity"
	"github.com/onceward/onceward/internal/base/loop"
)

// Locator is a place in a record.
type Locator string

// Package inbox explains these places.
const (
	FromOffset     Locator = "offset"
	FromRecordTime Locator = "record_time"
)

// HeaderEncoding is how a producer wrote a header's value.
type HeaderEncoding string

// Identity says where an event's key is.
type Identity struct {
	// RequestID, Revision and Operation are each read from their ce_ header, or else from the
	// payload's top-level field of their name, unless they are given a place here.
	RequestID, Revision, Operation Locator
	// Type is where the event's type is. The default is the header ce_type, else the payload's
	// top-level field type. Setting it has types read even by a consumer that lists none, so that
	// two types under one key are a conflict.
	Type Locator
	// Headers says how the producer encoded each header that is not plain text.
	Headers map[string]HeaderEncoding
	// Func, in place of the first three, returns the key of a record whose payload has been
	// decoded. An empty operation gets the consumer's default. An error makes the delivery
	// invalid. It must give the same answer every time.
	Func func(event.Record) (event.Key, error)
}

// RulesOf returns an identity in the terms of its reader.
func RulesOf(id Identity) identity.Rules {
	headers := identity.Encodings{}
	for name, encoding := range id.Headers {
		headers[name] = identity.Encoding(encoding)
	}
	return identity.Rules{
		RequestID: string(id.RequestID), Revision: string(id.Revision), Operation: string(id.Operation), Type: string(id.Type),
		Headers: headers, Typed: id.Type != "", Keyless: id.Func != nil,
	}
}

func (s Settings) reader() (*identity.Reader, error) {
	id, rules := s.Identity, RulesOf(s.Identity)
	rules.Typed = rules.Typed || len(s.Types) > 0
	reader, err := identity.Compile(rules)
	switch {
	case err != nil:
		return nil, err
	case id.Func != nil && id.RequestID+id.Revision+id.Operation != "":
		return nil, errors.New("identity has a function, so it cannot also say where the parts of the key are")
	case slices.Contains(s.Types, ""):
		return nil, errors.New("one of the types is empty")
	}
	return reader, reader.CheckHeaders()
}

func (c *Consumer) keyOf(record event.Record, claims identity.Claims) (event.Key, error) {
	s := &c.settings
	if len(s.Types) > 0 && claims.Type == "" {
		return event.Key{}, c.reader.NoType(claims)
	}
	operation := cmp.Or(s.Operation, claims.Type)
	if s.Identity.Func == nil {
		return c.reader.Key(claims, s.Revision, operation)
	}
	// It takes no context, so it can be given no timeout.
	key, err := loop.Guard("it", func() (event.Key, error) { return s.Identity.Func(record) }, nil)
	if err != nil {
		return key, fmt.Errorf("the identity function failed: %w", err)
	}
	key.Operation = cmp.Or(key.Operation, operation)
	return key, key.Validate()
}

// CheckSubmit fails if the topic decides the revision. One of the caller's would make records stale, or take the key of one.
func (c *Consumer) CheckSubmit() error {
	if c.reader.RevisionIsOffset() || c.reader.RevisionIsRecordTime() {
		return fmt.Errorf("consumer %s takes its revision from each record's %s, and submitted work has none; send it through the topic",
			c.settings.Name, c.settings.Identity.Revision)
	}
	return nil
}
