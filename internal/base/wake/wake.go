// Package wake tells the relays in this process that an event was enqueued. It is only a hint: the
// transaction has yet to commit, and may be in another database.
package wake

import "sync"

// listeners has the schema of each channel. It belongs to the process, because an enqueue is given
// nothing but a transaction.
var listeners sync.Map

// Listen returns a channel that holds a value if [Relays] was called for the schema since it was last read.
func Listen(schema string) (woken <-chan struct{}, stop func()) {
	listener := make(chan struct{}, 1)
	listeners.Store(listener, schema)
	return listener, func() { listeners.Delete(listener) }
}

// Relays wakes those that listen for the schema. It never waits.
func Relays(schema string) {
	for listener, of := range listeners.Range {
		if of == schema {
			select {
			case listener.(chan struct{}) <- struct{}{}:
			default:
			}
		}
	}
}
