// Package engine runs a consumer. It reads records, takes them through the ledger in batches, and
// calls the user's code. The rules are in package entry, and the SQL in package store.
//
// A batch (batch.go) is some jobs of one kind (kinds.go). It takes as few transactions as limits
// and failures allow, and each try at one is a round. In a round, an executor gives entries their effect:
//
//   - The in-transaction executor (transactional.go) calls a handler inside the round, so that its
//     writes commit with the entry. It runs parked entries again as later batches (retries.go).
//   - The leased executor (leased.go) only stores entries in the round. Its loop (worker.go) then
//     leases each call in one transaction, makes it in none, and records its result in another.
//
// A consumer's Finish (finish.go) runs in a later round, after the one that stored the outcome.
package engine
