package proxy

import (
	"encoding/binary"
	"sync/atomic"
)

// These are the types of PostgreSQL's messages that matter to the counts.
const (
	clientFlush, clientTerminate = 'H', 'X'

	serverReady, serverComplete, serverEmptyQuery, serverError = 'Z', 'C', 'I', 'E'
)

// conversation follows one connection.
type conversation struct {
	proxy             *Proxy
	requests, answers framing
	// answered says that the client has had what it could have been waiting for.
	answered atomic.Bool
	// flushed says that the client has asked for an answer in the middle of a request.
	flushed atomic.Bool
}

func newConversation(p *Proxy) *conversation {
	// A client's first message has no type.
	return &conversation{proxy: p, requests: framing{filled: 1}}
}

func (c *conversation) fromClient(data []byte) {
	c.requests.scan(data, func(kind byte) {
		if kind != clientTerminate && c.answered.Swap(false) {
			c.proxy.RoundTrips.Add(1)
		}
		c.flushed.Store(kind == clientFlush)
	})
}

func (c *conversation) fromServer(data []byte) {
	c.answers.scan(data, func(kind byte) {
		if kind == serverComplete || kind == serverEmptyQuery || kind == serverError {
			c.proxy.Statements.Add(1)
		}
		if kind == serverReady || c.flushed.Load() {
			c.answered.Store(true)
		}
	})
}

// framing finds the messages in a stream. Each has a byte for its type, and four for its length.
type framing struct {
	header [5]byte
	filled int
	// body is how much of the current message has yet to pass.
	body int
}

func (f *framing) scan(data []byte, found func(kind byte)) {
	for len(data) > 0 {
		if f.body > 0 {
			passed := min(f.body, len(data))
			f.body, data = f.body-passed, data[passed:]
			continue
		}
		n := copy(f.header[f.filled:], data)
		f.filled, data = f.filled+n, data[n:]
		if f.filled == len(f.header) {
			f.filled, f.body = 0, int(binary.BigEndian.Uint32(f.header[1:]))-4
			found(f.header[0])
		}
	}
}
