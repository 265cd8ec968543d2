package entry

import "github.com/onceward/onceward/event"

// This file has the rules for a synchronous request. Its entry is made and recorded in one
// transaction, with the hash of the request, and with the reply where another entry has its record.

// ReceiveOnce classifies a request. It returns its entry, or nil if it is to be handled.
// A conflict opens no review, since the caller is told of it.
func (s *Snapshot) ReceiveOnce(d *Delivery) (Disposition, *Entry) {
	e := s.Entry(*d.Key)
	disposition := New
	if e != nil {
		disposition = standing{known: true, sameMaterial: e.imported() || e.Digest == d.Digest, finished: e.State == Recorded}.disposition()
	}
	s.audit(&d.Arrival, disposition)
	if reason := s.Notices[*d.Key].Cancel; e == nil && reason != "" {
		e = s.addOnce(d, nil)
		s.record(e, Cancelled, "", reason)
	}
	return disposition, e
}

// RecordReply makes the entry of a new request. The request was rejected if there is a reason.
func (s *Snapshot) RecordReply(d *Delivery, reply []byte, reason string) {
	e := s.addOnce(d, reply)
	e.Attempts = 1
	if reason == "" {
		s.record(e, Succeeded, "", "")
	} else {
		s.record(e, Rejected, "", reason)
	}
}

// isRequest reports the entry of a synchronous request, which alone has its digest for a fingerprint.
func (e *Entry) isRequest() bool { return e.Fingerprint == e.Digest }

func (s *Snapshot) addOnce(d *Delivery, reply []byte) *Entry {
	e := &Entry{Key: *d.Key, Fingerprint: d.Digest, Digest: d.Digest, DeliveryID: d.ID, Turn: d.ID, Record: &event.Record{Value: reply}}
	s.Add(e)
	return e
}

// HasRecord reports whether the ledger has e's record, which for a synchronous request is its reply.
func (e *Entry) HasRecord() bool { return e.Removed == "" && !e.imported() }
