package wire

import "github.com/onceward/onceward/event"

// EntryRecord is the select list for an entry's record. The first release leaves implied as it is when it removes one.
const EntryRecord = `topic, record_key, payload, decoded, headers, CASE WHEN removed IS NULL THEN implied END AS implied, event_id, created_at`

// Stored is a row of [EntryRecord].
type Stored struct {
	record           event.Record
	headers, implied []byte
	facts            Facts
}

// Columns returns where to scan the row.
func (s *Stored) Columns() []any {
	r := &s.record
	return []any{&r.Topic, &r.Key, &r.Value, &r.Decoded, &s.headers, &s.implied, &s.facts.EventID, &s.facts.CreatedAt}
}

// EventID returns that of the entry.
func (s *Stored) EventID() string { return s.facts.EventID }

// Record returns the record as it was received, but for its position and time. key is the entry's.
func (s *Stored) Record(key event.Key) (r event.Record, err error) {
	s.facts.Key = key
	if s.record.Headers, err = UnpackHeaders(s.headers); err != nil {
		return r, err
	}
	return Restore(s.record, s.facts, s.implied)
}
