package inbox

import "github.com/onceward/onceward/internal/engine"

// Decoder turns a record's payload into JSON, which then serves for identity, comparison, display
// and the handler. It is not called for a null payload. The record's own bytes are kept too.
//
// After an error that retry.Classify finds transient, such as a registry that is down, the
// consumer waits and asks again. Any other error makes the delivery invalid. What the JSON leaves
// out is not compared, so a Decoder should refuse content that it does not understand.
//
// It is called again before each later attempt, with the record's first position and time. Its type is
//
//	func(ctx context.Context, record event.Record) (json []byte, err error)
type Decoder = engine.Decoder
