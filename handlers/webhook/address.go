package webhook

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/onceward/onceward/internal/base/urltemplate"
	"github.com/onceward/onceward/recovery"
)

// This file says where a request goes, and with which method.

// pathDelimiters end or split a path's segment once a server or a proxy has decoded them.
const pathDelimiters = `/\;?#`

func (h *hook) parseAddresses() (err error) {
	// Caches and proxies answer and repeat the other methods as they like.
	h.method = strings.ToUpper(cmp.Or(h.Method, http.MethodPost))
	if !slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}, h.method) {
		return fmt.Errorf("method must be POST, PUT, PATCH or DELETE, not %.20q", h.Method)
	}
	if h.address, err = urltemplate.Parse(h.URL); err != nil {
		return fmt.Errorf("url %w", err)
	}
	if h.LookupURL != "" {
		if h.lookupAddress, err = urltemplate.Parse(h.LookupURL); err != nil {
			return fmt.Errorf("lookup_url %w", err)
		}
	}
	return cmp.Or(h.refuseUnknown("url", h.address), h.refuseUnknown("lookup_url", h.lookupAddress), h.validateTombstoneMethod(), h.validateLookupAddress())
}

func (h *hook) validateTombstoneMethod() error {
	switch {
	case h.TombstoneMethod == "":
	case !strings.EqualFold(h.TombstoneMethod, http.MethodDelete):
		return fmt.Errorf("tombstone_method must be DELETE, not %.20q", h.TombstoneMethod)
	case !h.address.Has(urltemplate.RequestID):
		return errors.New("tombstone_method needs {request_id} in url, or a tombstone would delete whatever the url names")
	}
	return nil
}

func (h *hook) methodOf(call recovery.Call) string {
	if h.TombstoneMethod != "" && call.JSON() == nil {
		return http.MethodDelete
	}
	return h.method
}

// asFirstReleased reports a webhook that has no method, and no placeholder but its lookup's {key}. As in the
// first release, other braces in its URLs are sent as they are, and its lookup is sent for any key.
func (h *hook) asFirstReleased() bool { return h.Method == "" && !h.hasNewPlaceholder() }

// hasNewPlaceholder reports one that the first release would send as it is.
func (h *hook) hasNewPlaceholder() bool {
	namesEntry := func(t urltemplate.Template) bool { return t.Has(urltemplate.RequestID) || t.Has(urltemplate.Revision) }
	return h.address.Has(urltemplate.Key) || namesEntry(h.address) || namesEntry(h.lookupAddress)
}

func (h *hook) refuseUnknown(setting string, t urltemplate.Template) error {
	if unknown := t.Unknown(); unknown != "" && !h.asFirstReleased() {
		return fmt.Errorf("%s has %s, but the placeholders are {request_id}, {key} and {revision}; write other braces as %%7B and %%7D", setting, unknown)
	}
	return nil
}

// validateLookupAddress refuses a lookup that would take some other write for this one.
func (h *hook) validateLookupAddress() error {
	switch t := h.lookupAddress; {
	case h.LookupURL == "", t.Has(urltemplate.Key):
		return nil
	case h.method == http.MethodDelete, h.TombstoneMethod != "":
		return errors.New("the lookup_url of a DELETE must have {key}, since finding the record itself would not show that it was deleted " +
			"(or leave the lookup out, and set repeat_safety: idempotent and statuses: {404: succeeded})")
	case !t.Has(urltemplate.RequestID), !t.Has(urltemplate.Revision) && len(h.LookupMatch) == 0:
		return errors.New("lookup_url must have {key} in its path or query; {request_id} will do only beside {revision} or lookup_match, " +
			"since it finds an earlier revision's write too")
	}
	return nil
}

func valuesOf(call recovery.Call) urltemplate.Values {
	return urltemplate.Values{
		urltemplate.RequestID: call.Key.RequestID,
		urltemplate.Key:       keyValue(call.OutsideKey),
		urltemplate.Revision:  strconv.FormatInt(call.Key.Revision, 10),
	}
}

// misreadInPath says why a server may have understood another path, or returns nil. Its "not found" then proves
// nothing. The key's % counts only if it is in inKey, since a lookup can ask again for a key that has one.
func misreadInPath(t urltemplate.Template, values urltemplate.Values, inKey string) error {
	first := func(p urltemplate.Placeholder, chars string) string {
		if at := strings.IndexAny(values[p], chars); at >= 0 && t.InPath(p) {
			return values[p][at : at+1]
		}
		return ""
	}
	if char := cmp.Or(first(urltemplate.Key, inKey), first(urltemplate.RequestID, pathDelimiters+"%")); char != "" {
		return fmt.Errorf("its path holds an escaped %s, which servers and proxies may decode", char)
	}
	return nil
}
