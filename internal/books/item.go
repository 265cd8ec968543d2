package books

import (
	"encoding/binary"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/amount"
	"github.com/onceward/onceward/internal/books/statement"
)

// standing is what the ledger says of a write.
type standing int64

// A row that agrees with none of its entries is given to the first of these that is left.
const (
	succeeded standing = iota
	unknown
	noEffect
	// earlierRun is a key or a destination of a run other than the one that counts.
	earlierRun
	// leftOut is an entry that the statement is not about. It only keeps another from being settled.
	leftOut
)

// traits are facts about an entry that choose its mend.
type traits int64

const (
	outsideEffect traits = 1 << iota
	imported
	recordGone
	ranAgain
	// noMatch means that the entry has no value to match on.
	noMatch
	// ownCurrency means that the payload may name a currency. It is set only for a write that could be settled.
	ownCurrency
)

// ours is one write as the ledger has it.
type ours struct {
	key      event.Key
	standing standing
	traits   traits
	// state is the entry's outcome, or else its state. step is the one whose outside key was matched.
	state, step string
	// created and updated are in Unix microseconds.
	created, updated int64
	// review is the open one that the entry waits on, and conflict its newest open conflict.
	review, conflict int64
	amount           amount.Amount
	currency         string
	// fields has the value of each of the plan's fields. A number's begins with isNumber, and any other with isText.
	fields []string
	// unread says which value is not to be had, and why. The entry then cannot be checked.
	unread string
}

const isNumber, isText = "#", "'"

// theirs is one row.
type theirs struct {
	statement.Row
	file int64
	// amount and at are set once its whole file has been read.
	amount amount.Amount
	at     int64
}

// codec moves an item's values to or from the sorter, so that one list of them serves both ways.
type codec struct {
	out     []byte
	in      string
	reading bool
}

func (c *codec) numbers(values ...*int64) {
	for _, v := range values {
		if !c.reading {
			c.out = binary.AppendUvarint(c.out, uint64(*v))
			continue
		}
		n, size := binary.Uvarint([]byte(c.in[:min(len(c.in), binary.MaxVarintLen64)]))
		*v, c.in = int64(n), c.in[size:]
	}
}

func (c *codec) texts(values ...*string) {
	for _, v := range values {
		size := int64(len(*v))
		c.numbers(&size)
		if c.reading {
			*v, c.in = c.in[:size], c.in[size:]
		} else {
			c.out = append(c.out, *v...)
		}
	}
}

func (c *codec) list(values *[]string) {
	size := int64(len(*values))
	c.numbers(&size)
	if c.reading {
		*values = make([]string, size)
	}
	for i := range *values {
		c.texts(&(*values)[i])
	}
}

func (c *codec) ours(o *ours) {
	c.numbers(&o.key.Revision, (*int64)(&o.standing), (*int64)(&o.traits), &o.created, &o.updated, &o.review, &o.conflict)
	c.texts(&o.key.RequestID, &o.key.Operation, &o.state, &o.step, (*string)(&o.amount), &o.currency, &o.unread)
	c.list(&o.fields)
}

func (c *codec) theirs(t *theirs) {
	line, doubtful := int64(t.Line), int64(t.Doubtful)
	c.numbers(&t.file, &line, &doubtful, &t.DayFirst, &t.MonthFirst)
	t.Line, t.Doubtful = int(line), byte(doubtful)
	c.texts((*string)(&t.Value), &t.Currency, &t.Destination, &t.Problem)
	c.list(&t.Fields)
}
