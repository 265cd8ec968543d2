package main

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
)

// subscription is one of Onceward's consumers at work on a topic that the benchmark writes to directly.
type subscription struct {
	*scope
	workload
	// db is where the benchmark looks for the effects.
	db       *database
	producer *producer
	// first is the number of the first event after those that showed the consumer to be ready.
	first int
	stop  func()
}

// subscribe returns once the consumer has had an effect from each partition. It uses the pool that is given.
func (s *scope) subscribe(db, pool *database, partitions int, c onceward.Consumer, handler inbox.Handler) *subscription {
	topic := s.newTopicOf(partitions)
	c.Name, c.Group, c.Topics = consumerName, topic, []string{topic}
	app := s.newAppWith(pool, franz, onceward.Config{RelayElsewhere: true})
	app.Consume(c, handler)
	sub := &subscription{scope: s, workload: workload{topic: topic}, db: db, producer: s.newProducer(partitions), first: partitions}
	sub.stop = s.background(app.Run)
	sub.producer.send(sub.records(0, sub.first))
	sub.awaitEffects(0)
	return sub
}

func (sub *subscription) effects() int {
	return sub.integer(sub.db, "SELECT count(*) FROM invoices") - sub.first
}

func (sub *subscription) awaitEffects(n int) { sub.await("handling", n, sub.effects) }

func (sub *subscription) stopAndCheck(n int) {
	sub.stop()
	sub.checkInvoices(sub.db, 0, sub.first+n)
}
