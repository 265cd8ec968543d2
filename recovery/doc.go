// Package recovery gives an event its effect in another system, and never repeats one on a guess.
//
// The inbox stores the entry, and the offset moves on. A [Worker] then takes the entry through
// the steps of an [Effect]. Any number of workers, in any number of processes, share the work.
//
// # Promises
//
//   - An attempt is counted and leased before its call is made, and the call ends before the lease.
//   - Every attempt at a step carries the same outside key.
//   - A write that may have happened is looked up, or handed to a person. It is sent again only
//     if its step declares that safe, a lookup that it declares authoritative finds nothing, or a
//     person confirms that it had no effect.
//   - A finished step never runs again, and nothing is compensated while a step is unknown.
//   - A worker that has lost its lease changes nothing. Its result is kept as evidence.
//   - A write that its destination has accepted is never sent again, and nor is one that was cancelled.
//   - Only a named person makes a key run again, under new outside keys and in its old order.
//   - The writes of Finish commit once, with the entry's outcome.
//
// # Crash points
//
//   - Before STARTED commits: nothing was sent, and no attempt is spent.
//   - From then until the result commits: the lease runs out, and the write is unknown.
//   - Between steps: the next worker goes on from the checkpoint.
//   - During a compensation: it is tried again with the same key, if its policy has an attempt left.
//   - From the result's commit until that of Finish: the outcome stands, and only Finish runs again.
//
// # Where the rules are
//
// The rules for steps and for a person's decisions are in internal/entry. internal/engine makes the
// calls, and internal/admin carries out an [Operator]'s orders.
package recovery
