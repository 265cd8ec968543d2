// Package secret reads secrets from files that change, and keeps them out of text that is stored.
package secret

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/internal/base/text"
)

const (
	maxFileBytes = 64 << 10
	// A change is believed once the file has stayed the same for this long, since it may be half written.
	quietTime = 100 * time.Millisecond
	maxWaits  = 5
)

// File is a secret that is read anew for each use. Its size and time would miss a quick rewrite.
// It is safe for concurrent use.
type File struct {
	path     string
	wait     func(context.Context, time.Duration) bool
	believed atomic.Pointer[[]byte]
}

// NewFile reads nothing yet.
func NewFile(path string) *File { return &File{path: path, wait: loop.Sleep} }

// Read returns the secret, which is never blank. Its errors name the file, and quote none of it.
func (f *File) Read(ctx context.Context) (string, error) {
	content, err := f.settledContent(ctx)
	if err != nil {
		return "", err
	}
	value, err := decode(content)
	switch {
	case err != nil:
		return "", fmt.Errorf("%s: %w; save the file as UTF-8", f.path, err)
	case strings.TrimSpace(value) == "":
		return "", fmt.Errorf("%s is empty", f.path)
	}
	return value, nil
}

func (f *File) settledContent(ctx context.Context) ([]byte, error) {
	previous := f.believed.Load()
	for waits := 0; ; waits++ {
		content, err := f.content()
		if err != nil {
			return nil, err
		}
		if previous == nil || bytes.Equal(content, *previous) {
			f.believed.Store(&content)
			return content, nil
		}
		if waits == maxWaits || !f.wait(ctx, quietTime) {
			return nil, fmt.Errorf("%s is still being written", f.path)
		}
		previous = &content
	}
}

func (f *File) content() ([]byte, error) {
	// Opening a pipe would wait for a writer, whatever the context says.
	if info, err := os.Stat(f.path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", f.path)
	}
	file, err := os.Open(f.path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(content) > maxFileBytes {
		return nil, fmt.Errorf("%s has more than %d bytes, which is too long for a secret", f.path, maxFileBytes)
	}
	return content, err
}

// decode drops what editors add. A signing key may be raw bytes, so what is not plainly text is kept as it is.
func decode(content []byte) (string, error) {
	decoded, err := io.ReadAll(text.AsUTF8(bytes.NewReader(content)))
	marked := bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff"))
	if !marked && (err != nil || bytes.ContainsFunc(decoded, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' && r != '\t' })) {
		decoded, err = bytes.TrimPrefix(content, []byte("\ufeff")), nil
	}
	return strings.TrimRight(string(decoded), "\r\n"), err
}
