// Package partition names the partitions of topics, for the rules, the store and the drivers alike.
package partition

import (
	"cmp"
	"fmt"

	"github.com/onceward/onceward/event"
)

// ID names one partition of a topic.
type ID struct {
	Topic  string
	Number int32
}

// Of returns the partition of a record from a topic.
func Of(r event.Record) ID { return ID{r.Topic, r.Position.Partition} }

// Compare orders by topic, and then by number. Positions are locked in this order.
func Compare(a, b ID) int {
	return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Number, b.Number))
}

func (p ID) String() string { return fmt.Sprintf("topic %s, partition %d", p.Topic, p.Number) }
