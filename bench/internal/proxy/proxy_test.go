package proxy

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"testing"
	"time"
)

func message(kind byte, bodyBytes int) []byte {
	m := binary.BigEndian.AppendUint32([]byte{kind}, uint32(4+bodyBytes))
	for range bodyBytes {
		m = append(m, serverComplete) // a body that was taken for a header would be counted
	}
	return m
}

func TestMessagesAreFoundHoweverTheStreamIsCut(t *testing.T) {
	var stream []byte
	for i, kind := range []byte("abcde") {
		stream = append(stream, message(kind, 3*i)...)
	}
	for size := 1; size <= len(stream); size++ {
		var f framing
		var kinds []byte
		for at := 0; at < len(stream); at += size {
			f.scan(stream[at:min(at+size, len(stream))], func(kind byte) { kinds = append(kinds, kind) })
		}
		if string(kinds) != "abcde" {
			t.Errorf("in pieces of %d, found %q", size, kinds)
		}
	}
}

// throughProxy returns the two ends of a connection.
func throughProxy(t *testing.T, delay time.Duration) (client, server net.Conn) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	must(err)
	defer func() { _ = listener.Close() }()
	p, err := Start(ctx, listener.Addr().String(), delay)
	must(err)
	t.Cleanup(p.Stop)
	client, err = new(net.Dialer).DialContext(ctx, "tcp", p.Address)
	must(err)
	server, err = listener.Accept()
	must(err)
	t.Cleanup(func() { _, _ = client.Close(), server.Close() })
	deadline, _ := ctx.Deadline()
	must(errors.Join(client.SetDeadline(deadline), server.SetDeadline(deadline)))
	return client, server
}

func TestAnAnswerIsHeldForTheDelay(t *testing.T) {
	const delay = 50 * time.Millisecond
	client, server := throughProxy(t, delay)
	sent, got := message(serverReady, 1), make([]byte, 6)
	began := time.Now()
	_, unsent := server.Write(sent)
	_, unread := io.ReadFull(client, got)
	if took := time.Since(began); unsent != nil || unread != nil || string(got) != string(sent) || took < delay {
		t.Errorf("got %q after %v: %v, %v", got, took, unsent, unread)
	}
}

func TestALongAnswerDoesNotWaitForItsStartToArrive(t *testing.T) {
	// This is far more than the sockets' own buffers hold.
	_, server := throughProxy(t, time.Hour)
	if _, err := server.Write(make([]byte, 64<<20)); err != nil {
		t.Error(err)
	}
}
