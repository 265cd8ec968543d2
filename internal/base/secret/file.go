// Package secret reads secrets from files that change, and keeps them out of text that is stored.
package secret

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 64 << 10

// ReadFile returns the secret that a file holds now, which is never blank. A file's size and time would
// miss a quick rewrite, so it is read for each use. The errors name the file, and quote none of it.
func ReadFile(path string) (string, error) {
	// Opening a pipe would wait for a writer, whatever the caller's deadline.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return "", err
	}
	if len(content) > maxFileBytes {
		return "", fmt.Errorf("%s has more than %d bytes, which is too long for a secret", path, maxFileBytes)
	}
	value, err := Decode(content)
	if err == nil && strings.TrimSpace(value) == "" {
		return "", fmt.Errorf("%s is empty", path)
	}
	return value, err
}

// Decode drops the byte order mark and the last line end that editors add. Without a mark the bytes
// stay as they are, since a signing key need not be text.
func Decode(content []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return strings.TrimRight(string(decoded), "\r\n"), err
}
