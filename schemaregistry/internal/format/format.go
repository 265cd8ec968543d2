// Package format turns Avro, Protobuf and JSON Schema records into JSON. It does no I/O.
//
// Libraries parse the schemas. This package writes the JSON itself, since two values must give the
// same text only if they are the same, and a hostile record must cost little. docs/schemas.md has the rules.
package format

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// TypeField is the member that holds the name of a record's type. No field of Avro or Protobuf can have this name.
const TypeField = "@type"

// Source is the text of a schema.
type Source struct {
	// Name is what other schemas import it as.
	Name, Text string
}

// Options says what the JSON is for.
type Options struct {
	// Key asks for the one spelling of each decimal, since a key's text may name a request.
	Key bool
	// Typed asks for [TypeField] at the top.
	Typed bool
}

// Schema decodes records, from any goroutine.
type Schema interface {
	// Decode takes what follows the schema's id. For Protobuf, that begins with the message indexes.
	Decode(data []byte, options Options) ([]byte, error)
}

// Compile reads a schema of the kind that a registry calls AVRO, PROTOBUF or JSON, given all that it refers to.
func Compile(kind, text string, references []Source) (schema Schema, err error) {
	defer func() {
		// The text is another party's, and must not end the process.
		if fault := recover(); fault != nil {
			schema, err = nil, fmt.Errorf("the parser failed: %v", fault)
		}
	}()
	switch kind {
	case "AVRO":
		return compileAvro(text, references)
	case "PROTOBUF":
		return compileProtobuf(text, references)
	case "JSON":
		return compileJSON(text), nil
	}
	return nil, fmt.Errorf("its type is %.40q, and only AVRO, PROTOBUF and JSON can be read", kind)
}

// IsJSONObject reports whether data is one JSON object.
func IsJSONObject(data []byte) bool {
	value := jsontext.Value(data)
	return value.Kind() == '{' && value.IsValid(jsontext.AllowDuplicateNames(true))
}

// isChangeEvent reports whether a record with these fields is Debezium's. Its rows are written as
// Kafka Connect's JSON converter writes them, where a null column is not one that was left out.
func isChangeEvent(has func(field string) bool) bool {
	return has("before") && has("after") && has("source") && has("op")
}

var errCutShort = errors.New("it ends in the middle of a value")
