package webhook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/onceward/onceward/internal/base/urltemplate"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// maxNesting is how many wrappers deep a record is looked for. It bounds the work that a reply can cause.
const maxNesting = 4

func (h *hook) lookUp(ctx context.Context, call recovery.Call) (recovery.Finding, error) {
	values := valuesOf(call)
	misread := misreadInPath(h.lookupAddress, values, pathDelimiters)

	reply, err := h.get(ctx, values)
	if key := values[urltemplate.Key]; err == nil && reply.Status == http.StatusNotFound && misread == nil &&
		h.lookupAddress.InPath(urltemplate.Key) && strings.Contains(key, "%") {
		// Behind a proxy that decodes the path, the server decodes it a second time, and so was asked
		// for another key. Any other server finds nothing under this form, which is no write's key.
		twice := valuesOf(call)
		twice[urltemplate.Key] = urltemplate.Escape(key)
		reply, err = h.get(ctx, twice)
	}
	nothing := "404"
	if err == nil && reply.Status == http.StatusOK {
		found, err := h.findingIn(reply, call.Record.Payload())
		if other := h.otherWriter(call); found.Answer == retry.Present && other != "" {
			return recovery.Finding{}, inconclusive(errors.New("the record that the lookup found may be that of " + other))
		}
		if err != nil || found.Answer != retry.Absent {
			return found, err
		}
		// A server may decode the key in a path twice, and list nothing for that other key.
		nothing, misread = "empty list", misreadInPath(h.lookupAddress, values, pathDelimiters+"%")
	}
	switch {
	case err != nil:
		return recovery.Finding{}, err
	case reply.Status != http.StatusNotFound && reply.Status != http.StatusOK:
		return recovery.Finding{}, cmp.Or(reply.Err(), retry.Persistent(fmt.Errorf("the destination answered %d, which is neither 200 nor 404", reply.Status)))
	case misread != nil:
		return recovery.Finding{}, inconclusive(fmt.Errorf("the lookup's %s proves nothing, since %w%s", nothing, misread, howToAskSafely))
	case isCached(reply):
		return recovery.Finding{}, retry.Persistent(fmt.Errorf("the lookup's %s came from a cache, and may be older than the write", nothing))
	}
	return recovery.Finding{Answer: retry.Absent}, nil
}

// otherWriter names another write of the request that the lookup cannot tell from this one, or returns "".
func (h *hook) otherWriter(call recovery.Call) string {
	switch t := h.lookupAddress; {
	case t.Has(urltemplate.Key):
	case call.Run() > 1:
		return "an earlier run (put {key} in lookup_url)"
	case !t.Has(urltemplate.Revision) && (call.Previous != nil || call.Late):
		// Two revisions may differ only in fields that LookupMatch does not compare.
		return "another revision (put {key} or {revision} in lookup_url)"
	}
	return ""
}

const howToAskSafely = " (put the placeholder in the query of lookup_url, or use {key} and set hash_keys for new entries)"

func inconclusive(err error) error {
	return &retry.Failure{Class: retry.ClassPersistent, Inconclusive: true, Err: err}
}

func (h *hook) get(ctx context.Context, values urltemplate.Values) (Reply, error) {
	if err := h.lookupAddress.Check(values); err != nil && !h.asFirstReleased() {
		return Reply{}, inconclusive(retry.NotSent(fmt.Errorf("the lookup was not sent, since %w%s", err, howToAskSafely)))
	}
	// A cache may keep a 404 unless it is told not to. Pragma is for those that speak HTTP/1.0.
	header := http.Header{"Cache-Control": {"no-cache, no-store"}, "Pragma": {"no-cache"}}
	return h.send(ctx, http.MethodGet, h.lookupAddress.Expand(values), header, nil)
}

func isCached(reply Reply) bool {
	seconds, _ := strconv.Atoi(reply.Header.Get("Age"))
	return seconds > 0
}

// findingIn reads a 200. Without LookupList that is never absent: a search that was misunderstood finds nothing too.
func (h *hook) findingIn(reply Reply, payload value) (found recovery.Finding, err error) {
	body := value(bytes.TrimSpace(reply.Body))
	switch encoding := reply.Header.Get("Content-Encoding"); {
	case len(body) > 0 && slices.Contains([]string{"gzip", "deflate", "br", "zstd"}, encoding):
		err = errors.New("a compressed body (take Accept-Encoding out of headers)")
	case len(body) == 0 && reply.Truncated:
		err = errBroken
	case isHTML(reply):
		err = errors.New("an HTML page, which may be a gateway's (it must answer with the record, or with no body)")
	default:
		found, err = h.findingFor(payload, body)
	}
	if errors.Is(err, errBroken) && reply.Truncated {
		err = errTooLong
	}
	if h.StrictLookup && found.Answer == retry.Present && found.Result.Destination == "" {
		err = errors.New("no destination field, which strict_lookup requires (check destination_field)")
	}
	if err != nil {
		return recovery.Finding{}, retry.Persistent(fmt.Errorf("the destination answered 200 with %w", err))
	}
	if found.Answer == retry.Present {
		found.Result.Destination = h.redactor.Redact(cmp.Or(found.Result.Destination, reply.Header.Get("Location")))
	}
	return found, nil
}

const howToSettle = " (if there is no record, it must answer 404; if this is the record, set destination_field to a field that only a record has)"

var (
	errBroken    = errors.New("JSON that cannot be read")
	errTooLong   = errors.New("a body that is too long to read (raise max_reply_bytes)")
	errEmptyList = errors.New("an empty list" + howToSettle)
	errNoRecord  = errors.New("no record" + howToSettle)
)

// findingOf judges a body, or the part of one that should be the record.
func (h *hook) findingOf(v value, depth int) (recovery.Finding, error) {
	found, err := h.findingByContent(v, depth)
	// An envelope's id is the request's. Unless the user named that field, it does not make up for a missing record.
	if field := h.destinationField(v); !field.isMissing() && (err == nil || h.DestinationField != "" || !isEnvelope(membersOf(v))) {
		return recovery.Finding{Answer: retry.Present, Result: recovery.Result{Destination: field.reference()}}, nil
	}
	return found, err
}

func (h *hook) findingByContent(v value, depth int) (recovery.Finding, error) {
	switch elements := firstTwo(v); {
	case len(elements) > 1:
		return recovery.Finding{Answer: retry.Mismatch}, nil
	case (v.kind() == '{' || v.kind() == '[') && !v.isWhole():
		return recovery.Finding{}, errBroken
	case v.isEmptyList():
		return recovery.Finding{}, errEmptyList
	case v.isEmpty(), v.saysNo():
		return recovery.Finding{}, errNoRecord
	case depth > 0 && len(elements) == 1:
		return h.findingOf(elements[0], depth-1)
	case depth > 0 && v.kind() == '{':
		return h.findingAmong(membersOf(v), depth-1)
	}
	return recovery.Finding{Answer: retry.Present}, nil
}

// findingAmong judges an object by its fields other than bookkeeping. One alone may wrap what a search found.
func (h *hook) findingAmong(members []member, depth int) (recovery.Finding, error) {
	if slices.ContainsFunc(members, member.denies) {
		return recovery.Finding{}, errNoRecord
	}
	content := slices.DeleteFunc(slices.Clone(members), func(m member) bool { return len(members) > 1 && m.isBookkeeping() })
	for _, m := range content {
		// Any other field may be a part of the record, whose id is not the record's.
		holdsRecord := m.name == "data" || m.name == "results" || len(members) == 1
		if !holdsRecord && len(content) > 1 {
			continue
		}
		inner, err := h.findingOf(m.value, depth)
		if holdsRecord && inner.Result.Destination != "" || len(content) == 1 && inner.Answer != retry.Present && !isListOfScalars(m.value) {
			return inner, err
		}
	}
	switch {
	case h.hasEmptyList(members, depth):
		return recovery.Finding{}, errEmptyList
	case !slices.ContainsFunc(content, func(m member) bool { return !m.value.isEmpty() }):
		return recovery.Finding{}, errNoRecord
	}
	return recovery.Finding{Answer: retry.Present}, nil
}

// isListOfScalars tells a record's own list, such as its tags, from a list of matches.
func isListOfScalars(v value) bool {
	elements := firstTwo(v)
	return len(elements) > 1 && elements[0].kind() != '{'
}

// hasEmptyList also looks in inner objects, but not in one that has the destination field, and so is a record.
func (h *hook) hasEmptyList(members []member, depth int) bool {
	return slices.ContainsFunc(members, func(m member) bool {
		return m.value.isEmptyList() || depth > 0 && h.destinationField(m.value).isMissing() && h.hasEmptyList(membersOf(m.value), depth-1)
	})
}
