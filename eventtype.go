package onceward

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/canon"
)

// HeaderTypeVersion holds the Version of an [EventType]. An event without it is of version 1.
const HeaderTypeVersion = "ce_typeversion"

// EventType declares one type of event, whose payload is JSON for T. Declare it once, and use it in
// both the producer and the consumers. Topic, Operation and RequestID are required.
type EventType[T any] struct {
	Topic     string
	Operation string
	// Name tells the type from others that have the same Operation. The default is Operation.
	Name string
	// RequestID and Revision give a payload's [Key]. Without Revision, that is 0.
	RequestID func(T) string
	Revision  func(T) int64

	// Version counts the shapes that the payload has had, from 1. It is no part of the key.
	Version int
	// Upcast reads the payload of a lower version. A consumer then sees only T, and takes the same
	// event in two versions for a duplicate. An event that it cannot read goes to review as invalid.
	Upcast func(version int, payload []byte) (T, error)
}

// Key returns the key of the event with this payload, as [App.Cancel] and [App.Signal] take it.
func (t EventType[T]) Key(payload T) Key {
	key := Key{Operation: t.Operation}
	if t.RequestID != nil {
		key.RequestID = t.RequestID(payload)
	}
	if t.Revision != nil {
		key.Revision = t.Revision(payload)
	}
	return key
}

// Event returns the event with this payload. You may add to it before you enqueue it, as with NotBefore.
func (t EventType[T]) Event(payload T) (Event, error) {
	declared := t.declared()
	encoded, err := json.Marshal(payload)
	if err = cmp.Or(declared.mistake, err); err != nil {
		return Event{}, fmt.Errorf("event type %q: %w", declared.name, err)
	}
	key := t.Key(payload)
	return Event{
		Topic: t.Topic, RequestID: key.RequestID, Revision: key.Revision, Operation: key.Operation, Type: declared.name, Payload: encoded,
		Headers: event.Headers{{Name: HeaderTypeVersion, Value: strconv.AppendInt(nil, int64(declared.version), 10)}},
	}, nil
}

// Enqueue adds the event with this payload to tx. See [App.Enqueue].
func (t EventType[T]) Enqueue(ctx context.Context, app *App, tx pgx.Tx, payload T) error {
	e, err := t.Event(payload)
	if err != nil {
		return err
	}
	return app.Enqueue(ctx, tx, e)
}

// Decode reads the payload of work of this type, as in a step or in Finish. See [inbox.Decode].
func (EventType[T]) Decode(work inbox.Work) (T, error) { return inbox.Decode[T](work) }

// Handle returns the route that gives events of this type to handler, as [Handle] describes.
func (t EventType[T]) Handle(handler func(ctx context.Context, tx pgx.Tx, payload T) error) Route {
	return Route{t, Typed(handler)}
}

// Declaration is any [EventType].
type Declaration interface{ declared() declaration }

// declaration is an [EventType] without the type of its payload.
type declaration struct {
	topic, name string
	version     int
	upcast      func(version int, payload []byte) ([]byte, error)
	mistake     error
}

func (t EventType[T]) declared() declaration {
	d := declaration{topic: t.Topic, name: cmp.Or(t.Name, t.Operation), version: cmp.Or(t.Version, 1), mistake: event.ValidateTopic(t.Topic)}
	switch {
	case t.Operation == "" || t.RequestID == nil:
		d.mistake = errors.New("it needs an Operation and a RequestID")
	case t.Version < 0:
		d.mistake = errors.New("its version is negative")
	}
	d.upcast = func(version int, payload []byte) ([]byte, error) {
		if t.Upcast == nil {
			return nil, errors.New("there is no Upcast")
		}
		current, err := t.Upcast(version, payload)
		if err != nil {
			return nil, err
		}
		return json.Marshal(current)
	}
	return d
}

// current returns a payload in the declared version. stated is the version in its header.
func (d declaration) current(stated string, payload []byte) ([]byte, error) {
	version, err := strconv.Atoi(cmp.Or(stated, "1"))
	switch {
	case err != nil || version < 1:
		return nil, fmt.Errorf("header %s must be a whole number from 1, not %.40q", HeaderTypeVersion, stated)
	case version > d.version:
		return nil, fmt.Errorf("it is version %d of %s, and this consumer knows only up to %d; deploy a newer one, and retry the review", version, d.name, d.version)
	case version == d.version:
		return payload, nil
	}
	if payload, err = d.upcast(version, canon.TrimBOM(payload)); err != nil {
		return nil, fmt.Errorf("reading version %d of %s as version %d: %w", version, d.name, d.version, err)
	}
	return payload, nil
}
