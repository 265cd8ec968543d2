// Package onceward gives a business event exactly one effect, however often Kafka delivers it.
//
// An [App] wires the parts together. [App.Enqueue] puts events in your transaction, [Handle]
// registers a typed handler, and [App.Run] relays the outbox to Kafka and consumes from it:
//
//	your tx → outbox → relay → Kafka → inbox → ledger entry + handler, one tx → offset commit
//
// For an effect in another system, [App.Perform] registers steps that are never repeated on a guess.
// [App.Cancel] and [App.Signal] steer such work, and [App.Once] gives a synchronous request one effect.
// An [EventType] declares an event once, for its producer and its consumers.
//
// Each part can also be used alone: see the packages outbox, relay, inbox, recovery and ledger.
package onceward
