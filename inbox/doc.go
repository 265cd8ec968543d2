// Package inbox gives each key one effect, however often it is delivered.
//
// It reads a delivery's identity, locks the request, and classifies the delivery against the
// ledger before anything is written. For new work it calls the [Handler] in the transaction that
// holds the ledger entry, so the two commit together or not at all.
//
// It knows no broker. [Inbox.Deliver] takes records from anywhere, such as an HTTP request, and
// [Inbox.Run] follows a [Source].
//
// # Promises
//
//   - A batch gives the same results as its deliveries one by one.
//   - A request's entries run in the order in which they arrived.
//   - A handler's failure undoes its own writes and holds up its own request, and nothing else.
//     With [ByRecordKey], it also holds up the entries that share its record key.
//   - A handler that waits for another session's lock, or ends the process, holds up a subscription only briefly.
//   - While the database is down, nothing is parked and nothing is acknowledged.
//
// # Crash points
//
//   - Before COMMIT: no effect and no entry. The record is delivered again, and is new.
//   - After COMMIT, before the offset is committed: the record is delivered again, and is a duplicate.
//   - While records run side by side: the position is before them all, and those that had committed come again as duplicates.
//   - During COMMIT: one of the two, and the next delivery finds out which.
//
// # Where the rules are
//
// The rules for classifying, order and retries are in internal/entry. internal/engine runs the
// batches, and internal/offsets keeps the consumer's place in its topics.
package inbox
