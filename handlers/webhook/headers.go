package webhook

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/onceward/onceward/recovery"
)

var (
	// ours are set by the step or by HTTP itself.
	ours = regexp.MustCompile(`^(idempotency-key|webhook-.*|onceward-(run|replaces)|content-length|transfer-encoding|connection|keep-alive|te|trailer|upgrade|expect)$`)
	// steering could let a producer choose where a request goes, as whom, or how it is read.
	steering = regexp.MustCompile(`^(host|authorization|cookie|forwarded|via|content-encoding|accept-encoding|range|if-.*|proxy-.*|` +
		`x-(forwarded|original|rewrite|real|http-method|method|envoy)(-.*)?|-watermill-message-uuid)$`)
)

func validateHeaders(headers map[string]string) error {
	for name, value := range headers {
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return fmt.Errorf("%q is not an HTTP header's name", name)
		case !httpguts.ValidHeaderFieldValue(value):
			return fmt.Errorf("the value of header %s has a line break or another control character", name)
		case ours.MatchString(strings.ToLower(name)):
			return fmt.Errorf("header %s cannot be set: the webhook or HTTP sets it", name)
		}
	}
	return nil
}

// headersFor follows the HTTP binding of CloudEvents, in which ce_id is Ce-Id. A header that HTTP
// cannot carry, or that an event must not set, is left out.
func (h *hook) headersFor(call recovery.Call, body []byte) http.Header {
	header := http.Header{}
	for _, from := range call.Record.Headers {
		name, value := normal(from.Name), string(from.Value)
		switch {
		case !httpguts.ValidHeaderFieldName(name) || ours.MatchString(name) || steering.MatchString(name) || from.Value == nil:
		case h.configures(name), name == "user-agent", name == "content-type" && !strings.EqualFold(from.Name, name):
		case strings.HasPrefix(name, "ce-"):
			header.Set(name, attributeValue(value))
		case httpguts.ValidHeaderFieldValue(value):
			header.Add(from.Name, value)
		}
	}
	describeEvent(header, call)
	describeRun(header, call)
	if len(body) == 0 && h.methodOf(call) == http.MethodDelete {
		// Some servers would try to parse the body that is not there.
		header.Del("Content-Type")
	} else {
		header.Set("Content-Type", cmp.Or(header.Get("Content-Type"), "application/json"))
	}

	key := keyValue(call.OutsideKey)
	if h.QuoteKey {
		key = strconv.Quote(key)
	}
	header.Set("Idempotency-Key", key)
	return header
}

// describeRun tells the destination that a person has had the key run again, and what it wrote before.
func describeRun(header http.Header, call recovery.Call) {
	if call.Redo == nil {
		return
	}
	header.Set("Onceward-Run", strconv.Itoa(call.Redo.Run))
	if call.Redo.Destination != "" {
		header.Set("Onceward-Replaces", attributeValue(call.Redo.Destination))
	}
}

// normal is the form in which names are judged, since some servers read _ as -.
func normal(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "-")) }

func (h *hook) configures(name string) bool {
	for configured := range h.Headers {
		if normal(configured) == name {
			return true
		}
	}
	for configured := range h.SecretHeaders {
		if normal(configured) == name {
			return true
		}
	}
	return false
}

// keyValue leaves % alone. An outside key has it only as %25 or %7C, so no two keys meet.
func keyValue(outsideKey string) string { return percentEncode(outsideKey, "") }

// percentEncode escapes the bytes outside printable ASCII, and those in also.
func percentEncode(s, also string) string {
	var out strings.Builder
	for _, b := range []byte(s) {
		if b < ' ' || b > '~' || strings.IndexByte(also, b) >= 0 {
			_, _ = fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}
