// Package wmbridge puts Onceward under a service that is built on Watermill, on any Pub/Sub.
// It links no broker client.
//
//   - [Install] puts the inbox before a Router's handlers, as middleware.
//   - [Commands], [Events] and [EventGroups] keep a CQRS processor from hiding a failure from it.
//   - [Outbox] is a message.Publisher that enqueues in a transaction.
//   - [RelayTo] lets a relay publish to any message.Publisher.
//
// # Promises
//
//   - A message is acknowledged only once its disposition is durable. While the database is down
//     or its consumer is paused, it is nacked.
//   - Each handler is a consumer of its own, and acts once per key. A message that names no key
//     is identified by its UUID.
//   - A handler's writes, the messages that it returns and its ledger entry commit together.
//   - A handler that fails is called again from the ledger, with the middleware inside the
//     inbox, for as long as the router runs. That needs no redelivery, even after a restart.
//
// The Pub/Sub owns the position in the topic, so a gap after a restore of the database is not noticed.
package wmbridge
