package inbox

import "github.com/onceward/onceward/internal/engine"

// Decoder turns a record's payload into JSON, which then serves for identity, comparison, display
// and the handler. It is not called for a null payload. The record's own bytes are kept too.
//
// After an error that retry.Classify finds transient, such as a registry that is down, the
// consumer waits and asks again. Any other error makes the delivery invalid. What the JSON leaves
// out is not compared, so a Decoder should refuse content that it does not understand.
//
// As a consumer's DecodeKey, it turns the record's Key into JSON, and returns a key that needs no
// decoding as it is. It is called only where the identity reads the key, and also for a null
// payload. A JSON string then counts as its plain text, and null as no key. The handler and the
// ledger get the key's own bytes.
//
// It is called again before each later attempt, with the record's first position and time. Its type is
//
//	func(ctx context.Context, record event.Record) (json []byte, err error)
type Decoder = engine.Decoder
