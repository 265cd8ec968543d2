package config

import (
	"reflect"
	"slices"
	"strings"
)

// Choices is the values that a setting may have.
type Choices struct {
	Values  []string
	AnyCase bool
}

// Has also takes an empty value, which leaves the default.
func (c Choices) Has(value string) bool {
	return value == "" || slices.ContainsFunc(c.Values, func(choice string) bool { return choice == value || c.AnyCase && strings.EqualFold(choice, value) })
}

// ChoicesOf returns no values for a setting that is free. For a map, they are those of its values.
// The library decides what is valid, and a test holds this list against it.
func ChoicesOf(section reflect.Type, field string) Choices {
	exactly := func(values ...string) Choices { return Choices{Values: values} }
	anyCase := func(values ...string) Choices { return Choices{values, true} }
	switch section.Name() + "." + field {
	case "Kafka.driver":
		return exactly("franz", "watermill")
	case "Kafka.compression":
		return exactly("none", "gzip", "snappy", "lz4", "zstd")
	case "Kafka.partitioner":
		return exactly("murmur2", "fnv", "crc32")
	case "SASL.mechanism":
		return anyCase("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER")
	case "Consumer.envelope":
		return exactly("cloudevents", "debezium", "debezium_cdc")
	case "Consumer.decode":
		return exactly("schema_registry")
	case "Consumer.tombstones":
		return exactly("apply", "ignore")
	case "Consumer.order_by":
		return exactly("request", "record_key")
	case "Consumer.keep_payloads":
		return exactly("all", "unfinished")
	case "Consumer.late_revisions":
		return exactly("skip", "apply")
	case "Identity.headers":
		return exactly("text", "json", "int32", "int64", "uuid", "hex")
	case "Handler.type":
		return exactly("sql", "webhook", "forward", "reviewqueue")
	case "Handler.method":
		return anyCase("POST", "PUT", "PATCH", "DELETE")
	case "Handler.statuses":
		return exactly("succeeded", "rejected", "transient", "persistent", "review", "unknown")
	case "Handler.repeat_safety":
		return anyCase("non_idempotent", "idempotent", "deduplicated", "read_only")
	case "Handler.risk":
		return anyCase("low", "medium", "high")
	}
	return Choices{}
}

// HasShorthand reports that a struct or a map may be written as a single value.
func HasShorthand(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[shorthand]())
}

// DecodesItself reports a type whose form in the file is not that of its kind.
func DecodesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[selfDecoder]())
}

// Fields returns a section's settings, with their names in the tag yaml.
func Fields(section reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(section), func(field reflect.StructField) bool { return field.Tag.Get("yaml") == "" })
}
