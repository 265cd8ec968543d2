// Package proxy stands between PostgreSQL and its clients, on loopback. It counts what passes, and
// can make the server seem further away. It does not speak TLS.
package proxy

import (
	"bytes"
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/onceward/onceward/internal/base/loop"
)

const (
	readBytes = 256 << 10
	// This many reads can be on their way to one client, so a long answer is delayed only once.
	readsInFlight = 4096
)

// Proxy is a running proxy.
type Proxy struct {
	// Address is where clients connect.
	Address string
	// RoundTrips counts the times that a client sent something after the answer to its last request.
	// What it sends without waiting, such as a batch or the rows of a COPY, is one.
	RoundTrips atomic.Int64
	// Statements counts those that the server finished or refused, with BEGIN, SET and COMMIT.
	Statements atomic.Int64

	server string
	delay  time.Duration
	cancel context.CancelFunc
	all    sync.WaitGroup
}

// Start listens for clients of the server. It adds the delay to each round trip, all of it on the
// way back, since one timer is cheaper and more exact than two.
func Start(ctx context.Context, server string, delay time.Duration) (*Proxy, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{Address: listener.Addr().String(), server: server, delay: delay}
	ctx, p.cancel = context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	p.all.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.all.Go(func() { p.serve(ctx, client) })
		}
	})
	return p, nil
}

// Stop returns once every connection is closed.
func (p *Proxy) Stop() {
	p.cancel()
	p.all.Wait()
}

// answer is some of the server's bytes, and the time at which the client may have them.
type answer struct {
	data []byte
	due  time.Time
}

func (p *Proxy) serve(ctx context.Context, client net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	server, err := new(net.Dialer).DialContext(ctx, "tcp", p.server)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })

	talk, answers := newConversation(p), make(chan answer, readsInFlight)
	p.all.Go(func() {
		defer hangUp()
		readAll(client, func(data []byte) bool {
			talk.fromClient(data)
			_, err := server.Write(data)
			return err == nil
		})
	})
	p.all.Go(func() {
		defer close(answers)
		readAll(server, func(data []byte) bool {
			select {
			case answers <- answer{bytes.Clone(data), time.Now().Add(p.delay)}:
				return true
			case <-ctx.Done():
				return false
			}
		})
	})
	for a := range answers {
		if wait := time.Until(a.due); wait > 0 && !loop.Sleep(ctx, wait) {
			return
		}
		talk.fromServer(a.data)
		if _, err := client.Write(a.data); err != nil {
			return
		}
	}
}

// readAll passes on what it reads, until the connection ends or pass returns false.
func readAll(conn net.Conn, pass func([]byte) bool) {
	buffer := make([]byte, readBytes)
	for {
		n, err := conn.Read(buffer)
		if n > 0 && !pass(buffer[:n]) || err != nil {
			return
		}
	}
}
