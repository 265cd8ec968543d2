// Package oncewardtest helps to test a service that is built on Onceward, on a real PostgreSQL and
// with no broker.
//
// [Database] gives a test a migrated database. [Deliver] and [DB.Perform] take an event to its
// result, and [DB.AssertEnqueued] looks at the outbox. [DB.CheckHandler] and [DB.CheckEffect] run
// your own code through repeats, lost replies and crashes, and say whether it acted once.
// [NewFlow] runs whole apps, on a clock that the test moves.
//
// # Promises
//
//   - Each database is one test's own, so tests may run in parallel. It is dropped with the test.
//   - The server is the one in ONCEWARD_TEST_DATABASE_URL, whose role must be allowed to create
//     databases. Without that it is a private one, which the tests of one process share.
//   - The private server and its files go when the process ends, however it ends. No TestMain is needed.
//   - A test that cannot get its database fails. It is never skipped.
package oncewardtest
