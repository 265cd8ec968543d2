// Package cdc reads the change events of Debezium's PostgreSQL connector, as JSON with or without Kafka
// Connect's schema. It knows nothing of their order, for which package entry has the rules.
package cdc

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/identity"
)

// Op is the connector's letter for a kind of change.
type Op string

// A Read is a row of a snapshot.
const (
	Read   Op = "r"
	Create Op = "c"
	Update Op = "u"
	Delete Op = "d"
)

// Change is one row's event.
type Change struct {
	Op Op
	// Table is schema.table. Source also has the connector's topic prefix, and is fit to be an operation.
	Table, Source string
	// Key is the key's columns as a JSON object, and RequestID their values as one name.
	Key       []byte
	RequestID string
	// Row is the row as a JSON object, or null for a delete. Partial says that it leaves out a column that did not change.
	Row     []byte
	Partial bool
	// LSN is 0 for a read of an incremental snapshot. At is the time of the commit or of the snapshot, in microseconds.
	LSN, At int64
}

// ErrNoChange is returned for what the connector writes besides changes: heartbeats, the beginnings
// and ends of transactions, logical messages and tombstones.
var ErrNoChange = errors.New("the record changes no row")

// Truncated is a part of the error for a truncate.
const Truncated = "was truncated, which cannot be put in order with its rows"

// Reader reads the events of connectors that share a placeholder.
type Reader struct{ unavailable placeholders }

// NewReader takes the connector's unavailable.value.placeholder, or "" for its default.
func NewReader(placeholder string) (*Reader, error) {
	forms, err := placeholdersOf(cmp.Or(placeholder, "__debezium_unavailable_value"))
	return &Reader{forms}, err
}

// Read returns what it could read of the change even if it fails.
func (r *Reader) Read(key, value []byte) (c Change, err error) {
	body, schema := unwrap(value)
	if value == nil || body.IsNull() {
		return c, ErrNoChange
	}
	envelope, err := objectOf(body)
	if err != nil {
		return c, fmt.Errorf("the payload is not a change event: %w", err)
	}
	op, _ := envelope["op"].Text()
	if isBookkeeping(envelope, op) {
		return c, ErrNoChange
	}
	badKey := c.readKey(key)
	source, err := objectOf(envelope["source"])
	if err != nil || op == "" {
		return c, errors.New("the payload is not a change event: it lacks op or source; the connector must send whole events, with no transform such as ExtractNewRecordState")
	}
	if err := c.readTable(source); err != nil {
		return c, err
	}
	switch c.Op = Op(op); c.Op {
	case Read, Create, Update, Delete:
	case "t":
		return c, fmt.Errorf("table %s %s; empty its mirror, have the connector snapshot the table again, and dismiss this review", c.Table, Truncated)
	default:
		return c, fmt.Errorf("the change event has the unknown op %.20q", op)
	}
	if len(key) == 0 {
		return c, fmt.Errorf("the change has no key; give table %s a primary key, or name its key in the connector's message.key.columns", c.Table)
	}
	if err := cmp.Or(badKey, c.readPosition(source)); err != nil {
		return c, err
	}
	if c.Op == Delete {
		c.Row = []byte("null")
		return c, nil
	}
	c.Row, err = rewrite(envelope["after"], columnsOf(schema, "after"), func(value canon.Value) (drop bool) {
		// A snapshot reads every value, so there it is the row's own.
		drop = c.Op != Read && r.unavailable.has(value)
		c.Partial = c.Partial || drop
		return drop
	})
	if err != nil {
		return c, fmt.Errorf("the change event's after is not a row: %w", err)
	}
	return c, nil
}

// isBookkeeping is strict, since what it accepts is dropped.
func isBookkeeping(envelope object, op string) bool {
	status, _ := envelope["status"].Text()
	_, counted := envelope["event_count"]
	return op == "m" && envelope["message"] != nil ||
		len(envelope) == 1 && envelope["ts_ms"] != nil ||
		op == "" && envelope["id"] != nil && (status == "BEGIN" && envelope["ts_ms"] != nil && len(envelope) <= 5 || status == "END" && counted)
}

func (c *Change) readTable(source object) error {
	connector, _ := source["connector"].Text()
	name, _ := source["name"].Text()
	schema, _ := source["schema"].Text()
	table, _ := source["table"].Text()
	switch {
	case connector != "" && connector != "postgresql":
		return fmt.Errorf("the change event is from Debezium's %.40q connector, and only PostgreSQL's can be read", connector)
	case table == "":
		return errors.New("the change event's source names no table")
	}
	c.Table = strings.TrimPrefix(schema+"."+table, ".")
	c.Source = strings.TrimPrefix(name+"."+c.Table, ".")
	// With a dot in its name, one table could pass for another.
	if (event.Key{RequestID: "any", Operation: c.Source}).Validate() != nil || strings.Contains(schema+table, ".") {
		c.Source = hashOf(fmt.Appendf(nil, "%q %q %q", name, schema, table))
	}
	return nil
}

func (c *Change) readPosition(source object) error {
	lsn, positioned := wholeNumber(source["lsn"])
	if absent := source["lsn"] == nil || source["lsn"].IsNull(); !positioned && (c.Op != Read || !absent) {
		return errors.New("the change event's source has no lsn that is a whole number")
	}
	at, timed := wholeNumber(source["ts_us"])
	if !timed {
		// Connectors before 2.6 give only milliseconds.
		at, timed = wholeNumber(source["ts_ms"])
		at, timed = at*1000, timed && at < math.MaxInt64/1000
	}
	if !timed {
		return errors.New("the change event's source has no ts_us or ts_ms that is a whole number")
	}
	c.LSN, c.At = lsn, at
	return nil
}

// wholeNumber also takes one in quotes, as Protobuf's JSON has it. It leaves room for the revisions that may follow it.
func wholeNumber(value canon.Value) (int64, bool) {
	n, err := strconv.ParseInt(string(bytes.Trim(value, `"`)), 10, 63)
	return n, err == nil && n >= 0
}

func (c *Change) readKey(key []byte) (err error) {
	body, schema := unwrap(key)
	var values []string
	if c.Key, err = rewrite(body, columnsOf(schema, ""), func(canon.Value) bool { return false }); err == nil {
		err = canon.Members(c.Key, func(_ []byte, value canon.Value) {
			text, isText := value.Text()
			switch {
			case value.IsNull():
				// No text in PostgreSQL holds a NUL.
				text = "\x00"
			case !isText:
				text = string(value)
			}
			values = append(values, text)
		})
	}
	if err != nil || len(values) == 0 {
		return errors.New("the record's key is not a JSON object of columns; the connector's key.converter must write JSON, or the consumer must decode it")
	}
	if c.RequestID = values[0]; len(values) > 1 {
		c.RequestID = identity.Join(values...)
	}
	if (event.Key{RequestID: c.RequestID, Operation: "any"}).Validate() != nil {
		c.RequestID = hashOf(fmt.Appendf(nil, "%q", values))
	}
	return nil
}

// hashOf names what is too long or too odd to be a part of a key.
func hashOf(name []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(name)) }

// object is the members of a JSON object.
type object map[string]canon.Value

func objectOf(value canon.Value) (members object, err error) {
	members = object{}
	var repeated error
	err = canon.Members(value, func(name []byte, member canon.Value) {
		if members[string(name)] != nil {
			repeated = fmt.Errorf("it has %.40q twice", name)
		}
		members[string(name)] = member
	})
	if err != nil {
		return nil, errors.New("it is no JSON object")
	}
	return members, repeated
}

// unwrap takes a value out of the wrapper that carries its schema, which is nil if there is none.
func unwrap(wrapper canon.Value) (value, schema canon.Value) {
	if !bytes.Contains(wrapper, []byte(`"payload"`)) {
		return wrapper, nil
	}
	members, err := objectOf(wrapper)
	if schema = members["schema"]; err != nil || len(members) != 2 || members["payload"] == nil || !schema.IsNull() && !bytes.HasPrefix(schema, []byte("{")) {
		return wrapper, nil
	}
	return members["payload"], schema
}
