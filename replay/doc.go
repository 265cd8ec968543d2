// Package replay reads a consumer's topics again: to preview them, to deliver them, or to prove
// that the books balance. With the relay's published log it also proves that events arrived, sends
// them again, and traces a request.
//
// # Promises
//
//   - It joins no group, and moves neither an offset nor a stored position.
//   - It is safe beside live consumers, and to interrupt: a record meets the same lock and the same
//     ledger as any other delivery.
//   - It reads no further than the topics reached at its start, and never below the consumer's floor.
//   - A preview and a verification write nothing and call no handler.
//   - A verification says what it could not check, even when it fails part-way.
//   - A ledger that is behind its group, as after a restore, is handed nothing.
//   - Its memory follows the number of partitions, and not the number of records. Only [Republish] and [Trace]
//     keep a line for each event, and a verification the ids of copies that are yet to be sent.
package replay
