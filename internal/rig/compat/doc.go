// Package compat has only tests. They hold each version to what earlier releases promised: the Go
// API, the migrations, the fingerprints, and databases with unfinished work in them. The tag "slow"
// adds the second release's databases, and the names of commands, settings, routes, SQL functions
// and metrics. With the tag "released", they also run the first release's binary beside this one.
//
// What a release has left in testdata is never changed. A later one adds to it.
package compat
