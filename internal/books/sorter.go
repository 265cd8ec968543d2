package books

import (
	"bufio"
	"bytes"
	"cmp"
	"container/heap"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"
)

// sortBytes is how much of one side is held in memory. Tests lower it.
var sortBytes = 12 << 20

// sorter orders records by their keys, and keeps the order of those with one key. What does
// not fit in memory goes to a temporary file in sorted runs, which are merged as they are read.
type sorter struct {
	held  []byte
	spans []span
	file  *os.File
	// ends has the offset at which each run of the file ends.
	ends []int64
	runs runHeap
}

// span is a held record. Its key comes first.
type span struct{ start, keyEnd, end uint32 }

func (s *sorter) add(key string, value []byte) error {
	const spanBytes = 12
	start := len(s.held)
	if start > sortBytes/16 && cap(s.held) < sortBytes {
		// Growing by steps would leave several times this much for the collector.
		s.held = slices.Grow(s.held, sortBytes-start)
	}
	s.held = append(append(s.held, key...), value...)
	s.spans = append(s.spans, span{uint32(start), uint32(start + len(key)), uint32(len(s.held))})
	if len(s.held)+spanBytes*len(s.spans) < sortBytes {
		return nil
	}
	return s.spill()
}

func (s *sorter) writeSorted(out io.Writer) error {
	slices.SortFunc(s.spans, func(a, b span) int {
		if order := bytes.Compare(s.held[a.start:a.keyEnd], s.held[b.start:b.keyEnd]); order != 0 {
			return order
		}
		return cmp.Compare(a.start, b.start)
	})
	w := bufio.NewWriterSize(out, 256<<10)
	for _, at := range s.spans {
		sizes := binary.AppendUvarint(binary.AppendUvarint(w.AvailableBuffer(), uint64(at.keyEnd-at.start)), uint64(at.end-at.start))
		_, _ = w.Write(sizes) // Flush returns the first error.
		_, _ = w.Write(s.held[at.start:at.end])
	}
	s.held, s.spans = s.held[:0], s.spans[:0]
	return w.Flush()
}

func (s *sorter) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "onceward-compare-"); err != nil {
			return fmt.Errorf("sorting needs a temporary file; set TMPDIR to a folder that can be written: %w", err)
		}
		// Where an open file can lose its name, not even a crash leaves the amounts on disk.
		_ = os.Remove(s.file.Name())
	}
	if err := s.writeSorted(s.file); err != nil {
		return fmt.Errorf("sorting in a temporary file; set TMPDIR to a folder with more room: %w", err)
	}
	end, err := s.file.Seek(0, io.SeekCurrent)
	s.ends = append(s.ends, end)
	return err
}

// finish ends the adding, and makes the first record ready.
func (s *sorter) finish() error {
	var (
		sources []io.Reader
		start   int64
		last    bytes.Buffer
	)
	if s.file == nil {
		_ = s.writeSorted(&last) // A buffer takes everything.
	} else if err := s.spill(); err != nil {
		return err
	}
	for _, end := range s.ends {
		sources, start = append(sources, io.NewSectionReader(s.file, start, end-start)), end
	}
	s.held, s.spans = nil, nil
	for i, source := range append(sources, &last) {
		r := &run{in: bufio.NewReaderSize(source, 32<<10), number: i}
		if more, err := r.advance(); err != nil {
			return err
		} else if more {
			s.runs = append(s.runs, r)
		}
	}
	heap.Init(&s.runs)
	return nil
}

// peek returns the least key that is left.
func (s *sorter) peek() (key string, more bool) {
	if len(s.runs) == 0 {
		return "", false
	}
	return s.runs[0].key, true
}

// pop returns the value of the record that peek showed.
func (s *sorter) pop() (string, error) {
	value := s.runs[0].value
	more, err := s.runs[0].advance()
	if more {
		heap.Fix(&s.runs, 0)
	} else {
		heap.Pop(&s.runs)
	}
	return value, err
}

func (s *sorter) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}

// run is a sorted series of records, and the first of them that has not been taken.
type run struct {
	in         *bufio.Reader
	number     int
	key, value string
	scratch    []byte
}

func (r *run) advance() (more bool, err error) {
	keySize, err := binary.ReadUvarint(r.in)
	if err == io.EOF { //nolint:errorlint // An error that wraps it is a file cut short.
		return false, nil
	}
	size, unread := binary.ReadUvarint(r.in)
	if err = cmp.Or(err, unread); err == nil {
		r.scratch = slices.Grow(r.scratch[:0], int(size))[:size]
		_, err = io.ReadFull(r.in, r.scratch)
	}
	if err != nil {
		return false, fmt.Errorf("reading the temporary file: %w", err)
	}
	record := string(r.scratch)
	r.key, r.value = record[:keySize], record[keySize:]
	return true, nil
}

type runHeap []*run

func (h runHeap) Len() int      { return len(h) }
func (h runHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(r any)   { *h = append(*h, r.(*run)) }

func (h runHeap) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[i].key, h[j].key), cmp.Compare(h[i].number, h[j].number)) < 0
}

func (h *runHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
