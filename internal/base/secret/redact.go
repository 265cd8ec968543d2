package secret

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"sync"
)

const (
	// A shorter text would turn up in honest ids.
	minLength = 6
	// maxRemembered bounds the memory of a process whose token changes for years.
	maxRemembered = 256
)

// Redactor remembers the secrets that were used last, old ones too. It works at its zero value, and is safe for concurrent use.
type Redactor struct {
	mu       sync.Mutex
	clock    uint64
	lastUsed map[string]uint64
}

// Remember notes that the secrets are in use.
func (r *Redactor) Remember(secrets ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lastUsed == nil {
		r.lastUsed = map[string]uint64{}
	}
	for _, secret := range secrets {
		if len(secret) >= minLength {
			r.clock++
			r.lastUsed[secret] = r.clock
		}
	}
	for len(r.lastUsed) > maxRemembered {
		var oldest string
		for secret, used := range r.lastUsed {
			if oldest == "" || used < r.lastUsed[oldest] {
				oldest = secret
			}
		}
		delete(r.lastUsed, oldest)
	}
}

// Redact replaces each secret in the text, plain or escaped for a URL.
func (r *Redactor) Redact(text string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var found []string
	for secret := range r.lastUsed {
		for _, form := range []string{secret, url.QueryEscape(secret), url.PathEscape(secret)} {
			if strings.Contains(text, form) {
				found = append(found, form)
			}
		}
	}
	// One secret may be a part of another, whose rest must not be left behind.
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, form := range found {
		text = strings.ReplaceAll(text, form, "[secret]")
	}
	return text
}
