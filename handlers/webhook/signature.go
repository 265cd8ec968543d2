package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/onceward/onceward/recovery"
)

// signingKeysIn reads one secret, or several that each begin with whsec_. Any other text may be a key, with its spaces and lines.
func signingKeysIn(text string) (keys [][]byte, err error) {
	secrets := strings.Fields(text)
	if len(secrets) == 0 || slices.ContainsFunc(secrets, func(s string) bool { return !strings.HasPrefix(s, "whsec_") }) {
		return signingKeys(text)
	}
	for _, secret := range secrets {
		more, err := signingKeys(secret)
		if err != nil {
			return nil, err
		}
		keys = append(keys, more...)
	}
	return keys, nil
}

// signingKeys returns each key that a receiver may make of the secret. The Standard Webhooks
// libraries decode base64 with or without whsec_, while other receivers use the text as it is.
func signingKeys(secret string) (keys [][]byte, err error) {
	if secret == "" {
		return nil, nil
	}
	encoded, marked := strings.CutPrefix(secret, "whsec_")
	if !marked {
		keys = append(keys, []byte(secret))
		// Some services show the signature's version in front of the secret.
		encoded, marked = strings.CutPrefix(secret, "v1,whsec_")
	}
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	switch {
	case err == nil && len(decoded) > 0:
		keys = append(keys, decoded)
	case marked:
		return nil, errors.New("the part of the secret after whsec_ is not base64, which has only A-Z a-z 0-9 + / and a padding of =")
	}
	return keys, nil
}

// messageID is a hash of the outside key, since a dot in an id would make the signed text ambiguous.
func messageID(call recovery.Call) string {
	return fmt.Sprintf("msg_%.16x", sha256.Sum256([]byte(call.OutsideKey)))
}

func sign(header http.Header, keys [][]byte, call recovery.Call, body []byte) {
	if len(keys) == 0 {
		return
	}
	id, timestamp := messageID(call), strconv.FormatInt(time.Now().Unix(), 10)
	var signatures []string
	for _, key := range keys {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(id + "." + timestamp + "."))
		mac.Write(body)
		signatures = append(signatures, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	}
	header.Set("Webhook-Id", id)
	header.Set("Webhook-Timestamp", timestamp)
	header.Set("Webhook-Signature", strings.Join(signatures, " "))
}
