package wiretap

import (
	"bytes"
	"encoding/binary"
	"iter"
	"strings"
)

// PostgreSQL's messages from a client.
const (
	parse = 'P'
	bind  = 'B'
	// sync ends a request, and commits it unless a transaction was begun.
	sync = "S\x00\x00\x00\x04"
)

// statements has the SQL that one connection has prepared, by name. Only the name is sent to run it.
type statements map[string]string

func (s statements) learn(data []byte) {
	for name, sql := range messages(data, parse) {
		s[string(name)] = strings.TrimSpace(string(sql))
	}
}

// Runs reports one whole PostgreSQL request that runs a prepared statement which begins with sql.
func (p *Packet) Runs(sql string) bool {
	for _, name := range messages(p.chunk.Data, bind) {
		if strings.HasPrefix(p.prepared[string(name)], sql) {
			return bytes.HasSuffix(p.chunk.Data, []byte(sync))
		}
	}
	return false
}

// messages yields the two strings that begin each message of that kind. It stops at anything that
// is not a whole message.
func messages(data []byte, kind byte) iter.Seq2[[]byte, []byte] {
	const header = 1 + 4
	return func(yield func(first, second []byte) bool) {
		for len(data) >= header {
			end := 1 + int(binary.BigEndian.Uint32(data[1:]))
			if end < header || end > len(data) {
				return
			}
			if data[0] == kind {
				if fields := bytes.SplitN(data[header:end], []byte{0}, 3); len(fields) == 3 && !yield(fields[0], fields[1]) {
					return
				}
			}
			data = data[end:]
		}
	}
}
