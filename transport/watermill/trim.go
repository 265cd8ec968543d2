package watermill

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"sync"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/onceward/onceward/transport/internal/kafkarules"
)

// trimFetches bounds the memory that fetched records take. sarama decompresses all of an answer
// before it shows any, and has no limit or hook for that. So its connections cut each partition's
// batches short, as a broker may, and it fetches the rest again. share is called once for each answer,
// with the number of its partitions, and returns how much each may take.
func trimFetches(c *sarama.Config, share func(partitions int) int) *sarama.Config {
	d := trimmingDialer{share: share, dial: (&net.Dialer{Timeout: c.Net.DialTimeout, KeepAlive: c.Net.KeepAlive, LocalAddr: c.Net.LocalAddr}).Dial}
	if c.Net.Proxy.Enable {
		d.dial = c.Net.Proxy.Dialer.Dial
	}
	if c.Net.TLS.Enable {
		// The answers must be read above the encryption, which sarama would add on top.
		d.tls = cmp.Or(c.Net.TLS.Config, &tls.Config{MinVersion: tls.VersionTLS12})
	}
	c.Net.Proxy.Enable, c.Net.Proxy.Dialer = true, d
	c.Net.TLS.Enable, c.Net.TLS.Config = false, nil
	return c
}

type trimmingDialer struct {
	dial  func(network, address string) (net.Conn, error)
	tls   *tls.Config
	share func(partitions int) int
}

func (d trimmingDialer) Dial(network, address string) (net.Conn, error) {
	conn, err := d.dial(network, address)
	if err != nil {
		return nil, err
	}
	if d.tls != nil {
		config := d.tls.Clone()
		host, _, _ := net.SplitHostPort(address) // it has just been dialled
		config.ServerName = cmp.Or(config.ServerName, host)
		conn = tls.Client(conn, config)
	}
	return &trimmingConn{Conn: conn, share: d.share, fetches: map[uint32]int16{}}, nil
}

// trimmingConn passes everything on unchanged, except the answers to fetches.
type trimmingConn struct {
	net.Conn
	share func(partitions int) int

	// answer holds the unread bytes of the answer in hand, of which there are left.
	answer io.Reader
	left   int64

	mu sync.Mutex
	// fetches has the version of each unanswered fetch, by correlation id.
	fetches map[uint32]int16
}

// Write takes one whole request, which begins with its length, key, version and correlation id.
func (c *trimmingConn) Write(request []byte) (int, error) {
	if len(request) >= 12 && int16(binary.BigEndian.Uint16(request[4:])) == kmsg.Fetch.Int16() {
		c.mu.Lock()
		c.fetches[binary.BigEndian.Uint32(request[8:])] = int16(binary.BigEndian.Uint16(request[6:]))
		c.mu.Unlock()
	}
	return c.Conn.Write(request)
}

func (c *trimmingConn) Read(p []byte) (int, error) {
	if c.left == 0 {
		if err := c.nextAnswer(); err != nil {
			return 0, err
		}
	}
	n, err := c.answer.Read(p[:min(int64(len(p)), c.left)])
	c.left -= int64(n)
	if c.left == 0 {
		c.answer = nil
	}
	return n, err
}

// nextAnswer reads an answer's length and its correlation id, which a bare SASL exchange lacks.
func (c *trimmingConn) nextAnswer() error {
	head := make([]byte, 8)
	if _, err := io.ReadFull(c.Conn, head[:4]); err != nil {
		return err
	}
	length := int64(binary.BigEndian.Uint32(head))
	head = head[:4+min(length, 4)]
	if _, err := io.ReadFull(c.Conn, head[4:]); err != nil {
		return err
	}
	version, isFetch := c.takeFetch(head[4:])
	if !isFetch || length > int64(sarama.MaxResponseSize) {
		c.answer, c.left = io.MultiReader(bytes.NewReader(head), c.Conn), 4+length
		return nil
	}
	answer := make([]byte, 4+length)
	copy(answer, head)
	if _, err := io.ReadFull(c.Conn, answer[8:]); err != nil {
		return err
	}
	answer, err := c.trim(answer, version)
	if err != nil {
		return fmt.Errorf("reading the answer to a fetch: %w", err)
	}
	c.answer, c.left = bytes.NewReader(answer), int64(len(answer))
	return nil
}

func (c *trimmingConn) takeFetch(correlationID []byte) (version int16, found bool) {
	if len(correlationID) < 4 {
		return 0, false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	id := binary.BigEndian.Uint32(correlationID)
	version, found = c.fetches[id]
	delete(c.fetches, id)
	return version, found
}

func (c *trimmingConn) trim(answer []byte, version int16) ([]byte, error) {
	response, header := kmsg.FetchResponse{Version: version}, 8
	if response.IsFlexible() {
		header++ // for the count of the header's tagged fields, of which Kafka defines none
	}
	if err := response.ReadFrom(answer[min(header, len(answer)):]); err != nil {
		return nil, err
	}
	partitions, changed := 0, false
	for _, topic := range response.Topics {
		partitions += len(topic.Partitions)
	}
	limit := c.share(max(partitions, 1))
	for _, topic := range response.Topics {
		for i, p := range topic.Partitions {
			if n := fitting(p.RecordBatches, limit); n < len(p.RecordBatches) {
				topic.Partitions[i].RecordBatches, changed = p.RecordBatches[:n], true
			}
			// sarama hides empty batches, so a fetch that has only those learns from the log's start how far it got.
			if next := afterEmptied(p.RecordBatches); next > max(p.LogStartOffset, 0) {
				topic.Partitions[i].LogStartOffset, changed = next, true
			}
		}
	}
	if !changed {
		return answer, nil
	}
	answer = response.AppendTo(bytes.Clone(answer[:header]))
	binary.BigEndian.PutUint32(answer, uint32(len(answer)-4))
	return answer, nil
}

// lengthEnd is where the part of a batch begins that its length counts.
const lengthEnd = 12

// afterEmptied returns the offset that follows the first batches, if compaction has left no record in them, and else 0.
func afterEmptied(batches []byte) (next int64) {
	for {
		var batch kmsg.RecordBatch
		if batch.ReadFrom(batches) != nil || batch.Magic != 2 || batch.NumRecords > 0 {
			return next
		}
		next, batches = batch.FirstOffset+int64(batch.LastOffsetDelta)+1, batches[lengthEnd+int(batch.Length):]
	}
}

var decompressor = kgo.DefaultDecompressor()

// fitting returns the length of the first batches, up to the one that fills the limit once it is
// decompressed. What it cannot read, such as a batch that the broker cut off, is left to sarama.
func fitting(batches []byte, limit int) (n int) {
	const codecMask = 0b111
	for limit > 0 {
		var batch kmsg.RecordBatch
		if batch.ReadFrom(batches[n:]) != nil || batch.Magic != 2 {
			return len(batches)
		}
		records, err := decompressor.Decompress(batch.Records, kgo.CompressionCodecType(batch.Attributes&codecMask))
		if err != nil {
			return len(batches)
		}
		n += lengthEnd + int(batch.Length)
		if batch.NumRecords > 0 {
			limit -= kafkarules.BatchMemory(len(records), int(batch.NumRecords))
		}
	}
	return n
}
