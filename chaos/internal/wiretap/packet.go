package wiretap

import (
	"bytes"
	"encoding/binary"

	"github.com/Shopify/toxiproxy/v2/stream"
	"github.com/Shopify/toxiproxy/v2/toxics"
)

// Packet is what one read took from a client, on its way to the server.
type Packet struct {
	Link     string
	chunk    *stream.StreamChunk
	stub     *toxics.ToxicStub
	prepared statements
}

// Forward sends the packet on.
func (p *Packet) Forward() { p.stub.Output <- p.chunk }

// Cut closes the connection. After Forward, the server has the request and its reply is lost.
func (p *Packet) Cut() { p.stub.Close() }

// Holds reports whether the text is in the packet.
func (p *Packet) Holds(text string) bool { return bytes.Contains(p.chunk.Data, []byte(text)) }

// IsCommit reports a PostgreSQL COMMIT, as pgx sends it alone, or the ledger at the end of its writes.
func (p *Packet) IsCommit() bool {
	return bytes.EqualFold(p.chunk.Data, []byte("Q\x00\x00\x00\x0bcommit\x00")) || p.Runs("commit")
}

// API is a kind of Kafka request.
type API uint16

// The requests that faults aim at.
const (
	Produce      API = 0
	OffsetCommit API = 8
)

// IsKafka reports one whole Kafka request of that kind, from a client whose id begins with client.
func (p *Packet) IsKafka(api API, client string) bool {
	// The header is the size, the API, its version, a correlation id, and the client id after its length.
	const clientAt = 4 + 2 + 2 + 4 + 2
	data := p.chunk.Data
	return len(data) > clientAt && int(binary.BigEndian.Uint32(data)) == len(data)-4 &&
		API(binary.BigEndian.Uint16(data[4:])) == api && bytes.HasPrefix(data[clientAt:], []byte(client))
}
