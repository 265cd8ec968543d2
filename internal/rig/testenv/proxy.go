package testenv

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
)

// Proxy stands between a client and a test's database, and can cut the line.
type Proxy struct {
	// URL reaches the database through the proxy.
	URL string
	// Writes counts the messages that clients have sent, each of which awaits an answer.
	Writes atomic.Int64

	loseCommit atomic.Bool
	mu         sync.Mutex
	down       bool
	conns      []net.Conn
}

// Proxy returns a proxy on loopback, which closes with the test.
func (db *DB) Proxy() *Proxy {
	t := db.t
	t.Helper()
	address, err := url.Parse(db.URL)
	Must(t, err)
	listener := Listen(t)
	p := &Proxy{}
	target := address.Host
	query := address.Query()
	query.Set("sslmode", "disable")
	address.Host, address.RawQuery = listener.Addr().String(), query.Encode()
	p.URL = address.String()

	var all sync.WaitGroup
	all.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			all.Go(func() { p.serve(client, target) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		p.Down()
		all.Wait()
	})
	return p
}

// Listen returns a listener on loopback, which closes with the test.
func Listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// FreeAddress returns a loopback address that was just given up, for another process to listen on.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener := Listen(t)
	Must(t, listener.Close())
	return listener.Addr().String()
}

// DeadAddress returns a loopback address that refuses connections. It is the near end of one that
// stays open, since a port that was given up could go to another test's server.
func DeadAddress(t testing.TB) string {
	t.Helper()
	listener := Listen(t)
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
	Must(t, err)
	t.Cleanup(func() {
		_ = conn.Close()
		_ = listener.Close()
	})
	return conn.LocalAddr().String()
}

// Down cuts every connection, and refuses new ones until Up.
func (p *Proxy) Down() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		_ = conn.Close()
	}
	p.down, p.conns = true, nil
}

// Up lets connections through again.
func (p *Proxy) Up() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = false
}

// LoseNextCommitReply lets the next COMMIT take effect, and cuts its connection before the client hears.
func (p *Proxy) LoseNextCommitReply() { p.loseCommit.Store(true) }

func (p *Proxy) serve(client net.Conn, target string) {
	defer func() { _ = client.Close() }()
	server, err := new(net.Dialer).DialContext(context.Background(), "tcp", target)
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	p.mu.Lock()
	down := p.down
	p.conns = append(p.conns, client, server)
	p.mu.Unlock()
	if down {
		return
	}
	var upstream sync.WaitGroup
	upstream.Go(func() {
		_, _ = io.Copy(writerFunc(func(b []byte) (int, error) {
			p.Writes.Add(1)
			return server.Write(b)
		}), client)
		_ = server.Close()
	})
	_, _ = io.Copy(writerFunc(func(b []byte) (int, error) {
		if bytes.Contains(b, []byte("COMMIT\x00Z")) && p.loseCommit.CompareAndSwap(true, false) {
			return 0, net.ErrClosed
		}
		return client.Write(b)
	}), server)
	_ = client.Close()
	upstream.Wait()
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(b []byte) (int, error) { return f(b) }
