package schemaregistry

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/framing"
	"github.com/onceward/onceward/retry"
	"github.com/onceward/onceward/schemaregistry/internal/format"
)

// Config says how to reach a registry that has Confluent's API.
type Config struct {
	// URL is required. For the schemas of a context, end it in /contexts/.NAME.
	URL string
	// Username and Password are sent by HTTP basic authentication. They may be in the URL instead.
	Username, Password string
	// TLS is for an https URL. The default trusts the system's authorities.
	TLS *tls.Config
	// Timeout limits each request. The default is 10 seconds.
	Timeout time.Duration
}

// Registry decodes records, and remembers their schemas. Any number of consumers can share one.
type Registry struct {
	client  *client
	schemas *cache
}

// New checks the settings, and makes no request.
func New(cfg Config) (*Registry, error) {
	client, err := newClient(cfg)
	if err != nil {
		return nil, err
	}
	return &Registry{client, newCache(client.load)}, nil
}

// Decode returns a record's payload as JSON. It is for a consumer's Decode.
//
// A payload that is a JSON object already is returned as it is. That is the form of submitted work,
// and of a payload that a person has corrected.
func (r *Registry) Decode(ctx context.Context, record event.Record) ([]byte, error) {
	return r.decodePayload(ctx, record, format.Options{})
}

// DecodeTyped is [Registry.Decode] for a topic with several types of record. It adds the field
// "@type", with the full name of the Avro record or Protobuf message, or the JSON schema's title.
// Set the consumer's Identity.Type to that field.
func (r *Registry) DecodeTyped(ctx context.Context, record event.Record) ([]byte, error) {
	return r.decodePayload(ctx, record, format.Options{Typed: true})
}

// DecodeKey returns a record's Kafka key as JSON. It is for a consumer's DecodeKey. A key that names
// no schema, such as a plain string, is returned as it is.
func (r *Registry) DecodeKey(ctx context.Context, record event.Record) ([]byte, error) {
	id, data, err := framing.Cut(record.Key, record.Headers, framing.KeyHeader)
	switch {
	case errors.Is(err, framing.ErrUnframed):
		return record.Key, nil
	case err != nil:
		return nil, err
	}
	return r.decode(ctx, id, data, format.Options{Key: true})
}

func (r *Registry) decodePayload(ctx context.Context, record event.Record, options format.Options) (json []byte, err error) {
	payload := record.Payload()
	id, data, err := framing.Cut(payload, record.Headers, framing.ValueHeader)
	if err == nil {
		json, err = r.decode(ctx, id, data, options)
	}
	// This comes last, since a program that turns a value into JSON may leave the header that names its schema.
	if (errors.Is(err, framing.ErrUnframed) || errors.Is(err, errMisfit)) && format.IsJSONObject(payload) {
		return payload, nil
	}
	return json, err
}

var errMisfit = retry.Persistent(errors.New("it does not fit"))

func (r *Registry) decode(ctx context.Context, id framing.ID, data []byte, options format.Options) ([]byte, error) {
	schema, err := r.schemas.get(ctx, id)
	if err != nil {
		return nil, err
	}
	json, err := schema.Decode(data, options)
	if err != nil {
		return nil, fmt.Errorf("%w %s: %s", errMisfit, id, err.Error())
	}
	return json, nil
}
