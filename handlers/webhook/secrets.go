package webhook

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/onceward/onceward/internal/base/secret"
	"github.com/onceward/onceward/retry"
)

// Source gives a secret as it is now. It is asked once by [New], and then before each call and lookup, from
// several goroutines. If it fails or gives "", nothing is sent, and the attempt is made again later.
// Its error reaches the ledger, and so must not hold the secret.
type Source func(ctx context.Context) (string, error)

// File returns a source that reads the file each time, without its byte order mark and last line end.
// To be sure that half a secret is never read, write a new file and rename it, as Kubernetes does.
func File(path string) Source {
	return func(context.Context) (string, error) { return secret.ReadFile(path) }
}

// Fixed returns a source whose secret never changes.
func Fixed(value string) Source { return func(context.Context) (string, error) { return value, nil } }

func (s Source) read(ctx context.Context) (string, error) {
	if s == nil {
		return "", errors.New("its source is nil")
	}
	value, err := s(ctx)
	if err == nil && strings.TrimSpace(value) == "" {
		err = errors.New("it is empty")
	}
	return value, err
}

// currentKeys returns every key to sign with. If one secret cannot be had, the receiver may know no other, so that is an error.
func (h *hook) currentKeys(ctx context.Context) ([][]byte, error) {
	secrets := []string{h.Secret}
	for _, source := range h.Secrets {
		value, err := source.read(ctx)
		if err != nil {
			return nil, fmt.Errorf("secret: %w", err)
		}
		secrets = append(secrets, value)
	}
	var keys [][]byte
	for _, value := range secrets {
		more, err := signingKeysIn(value)
		if err != nil {
			return nil, err
		}
		for _, key := range more {
			if !slices.ContainsFunc(keys, func(known []byte) bool { return slices.Equal(known, key) }) {
				keys = append(keys, key)
			}
			h.redactor.Remember(string(key), base64.RawStdEncoding.EncodeToString(key))
		}
	}
	return keys, nil
}

// currentHeaders returns the configured headers, with those that have a source.
func (h *hook) currentHeaders(ctx context.Context) (map[string]string, error) {
	headers := map[string]string{}
	maps.Copy(headers, h.Headers)
	for _, name := range slices.Sorted(maps.Keys(h.SecretHeaders)) {
		value, err := h.SecretHeaders[name].read(ctx)
		if err != nil {
			return nil, fmt.Errorf("header %s: %w", name, err)
		}
		headers[name] = value
	}
	for name, value := range headers {
		if h.SecretHeaders[name] != nil || isCredential(name, value) {
			h.redactor.Remember(credentialsIn(value)...)
		}
	}
	return headers, validateHeaders(headers)
}

var credentialName = regexp.MustCompile(`(?i)auth($|[^o]|ori)|api.?key|cookie|credential|passw|secret|token`)

// isCredential takes no short key for one. A routing key is often a part of the destination, which must stay whole.
func isCredential(header, value string) bool {
	return credentialName.MatchString(header) || strings.Contains(strings.ToLower(header), "key") && len(value) >= 20
}

// credentialsIn returns a header's value, and the parts of it that a server may repeat alone.
func credentialsIn(value string) []string {
	value = strings.TrimSpace(value)
	parts := []string{value}
	if scheme, rest, ok := strings.Cut(value, " "); ok && !strings.Contains(scheme, "=") {
		value = rest
	}
	for _, part := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(` ,;"`, r) }) {
		_, afterName, _ := strings.Cut(part, "=")
		parts = append(parts, part, afterName)
	}
	return parts
}

// rememberPassword covers the password in a URL, and the header that is made of it.
func (h *hook) rememberPassword(user *url.Userinfo) {
	if password, set := user.Password(); set {
		h.redactor.Remember(password, base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
}

// withoutSecret is the failure of a request that waits for its secret. Every request would fail so, and the breaker counts it.
func withoutSecret(err error) error {
	// The cause is not wrapped, since what it says of another system's call does not hold for this one.
	return retry.Transient(retry.NotSent(errors.New("the request was not sent: " + err.Error())))
}

// redacted is for the errors of net/http, which quote a reply that is not HTTP.
func (h *hook) redacted(err error) error {
	if err == nil {
		return nil
	}
	if safe := h.redactor.Redact(err.Error()); safe != err.Error() {
		failure := retry.Classify(err)
		failure.Err = errors.New(safe)
		return &failure
	}
	return err
}
