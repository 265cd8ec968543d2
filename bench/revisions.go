package main

import (
	"github.com/onceward/onceward/handlers/sql"
	"github.com/onceward/onceward/inbox"
)

var (
	sqlMany = &side{name: "sql-many", events: 40_000, run: func(t *trial) figures { return delivering(t.sqlHandler(), workload{})(t) }}
	sqlHot  = &side{name: "sql-revisions", events: sqlMany.events, run: func(t *trial) figures { return delivering(t.sqlHandler(), workload{hot: true})(t) }}

	sqlHotTrips = &side{name: "sql-revisions-trips", events: inboxHot.events, cold: true, once: true, run: func(t *trial) figures {
		db := t.newDatabase()
		pool, wire := t.counted(db)
		t.deliver(t.newInbox(pool, t.sqlHandler()), 1, workload{hot: true}.records(0, t.events))
		t.checkInvoices(db, 0, t.events)
		return figures{tripsEach: float64(wire.RoundTrips.Load()) / float64(t.events)}
	}}
)

func (s *scope) sqlHandler() inbox.Handler {
	handler, err := sql.New(invoiceFromPayload)
	s.must(err)
	return handler
}
