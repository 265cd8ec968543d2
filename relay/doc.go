// Package relay moves committed events from the outbox to a broker.
//
// # Promises
//
// An event is deleted only after the broker has acknowledged it, so each is published at least
// once. A key's next event is sent only after its previous one was acknowledged, or with it in a
// run that the broker takes whole or not at all. So their first appearances are in order, whatever
// the client retries or the broker refuses.
//
// No cursor is stored. A transaction that commits late is never skipped, one that stays open
// delays nothing, and a dump or a failover leaves nothing stale behind.
//
// An event that the broker refuses holds up its key, until a person retries or discards it. A topic
// that is refused or does not answer holds up itself, and is probed until it works.
//
// Kafka may drop an event from a compacted topic once a later one has the same record key. The relay
// warns once of each such topic, if its publisher can tell.
//
// With [Config.KeepPublished], the statement that deletes an event also writes it to the published log.
//
// # Polling
//
// A relay polls closely after it has found an event, and after an enqueue in its own process. It
// then slows down to [Config.PollInterval].
//
// # Crash points
//
//   - Before the acknowledgement: the row stays, and is sent again.
//   - After it, before the delete commits: the same. The repeat keeps its event id, and the inbox
//     classifies it as a duplicate. Up to four batches can be at this point together.
//
// # Several relays
//
// Record keys are hashed into 64 buckets, which relays hold by lease. They are the rows of the table
// shards, and have nothing to do with the shards of a ledger. The leases only save repeats. Order does
// not depend on them: a relay that has lost one without knowing still sends no event before its
// own acknowledgement of the one ahead.
//
// A relay that cannot publish to as many topics as another can gives up its share, until a probe works.
package relay
