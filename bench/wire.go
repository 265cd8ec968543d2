package main

import (
	"net/url"
	"time"

	"github.com/onceward/onceward/bench/internal/proxy"
)

// behindProxy returns another address of a database, and the proxy that it leads through.
func (s *scope) behindProxy(address string, delay time.Duration) (string, *proxy.Proxy) {
	parsed, err := url.Parse(address)
	s.must(err)
	p, err := proxy.Start(s.ctx, parsed.Host, delay)
	s.must(err)
	s.cleanup(p.Stop)
	parsed.Host = p.Address
	return parsed.String(), p
}

// counted returns a second pool for a database, and what counts that pool's traffic.
func (s *scope) counted(db *database) (*database, *proxy.Proxy) {
	s.describe("Counts", "a proxy reads PostgreSQL's protocol; a round trip is whatever a client sends without waiting for an answer; "+
		"statements are those that the server answers, with BEGIN, SET, COMMIT and the pool's pings")
	address, wire := s.behindProxy(db.url, 0)
	return s.connect(address), wire
}
