// Package schemaregistry decodes Avro, Protobuf and JSON Schema records that Confluent's serializers
// have framed. A [Registry] fetches each record's schema, and its methods are a consumer's decoders:
//
//	registry, err := schemaregistry.New(schemaregistry.Config{URL: "https://registry.example"})
//	consumer := onceward.Consumer{Name: "billing", Decode: registry.Decode, DecodeKey: registry.DecodeKey}
//
// Only a program that imports this package links the Avro and Protobuf parsers.
//
// # Promises
//
//   - A record always gives the same JSON, with the schema's own field names. The schema's id is no part
//     of it, so the same value under two ids is a duplicate. Integers and decimals are exact numbers.
//   - Any failure to get a schema is transient, so the consumer waits. The one exception is the
//     registry's own answer that it has no such schema, once it has given that for two seconds.
//   - A record with bytes that its schema does not explain is refused, in bounded time and memory.
//   - No error has the credentials, and they go to no other address.
//
// docs/schemas.md says how each type is written, and which changes of a schema make a conflict.
package schemaregistry
