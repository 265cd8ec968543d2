package identity

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/onceward/onceward/internal/base/canon"
)

// The locators that take no name. See inbox.Locator for their meaning.
const (
	recordKey   = "record_key"
	eventID     = "event_id"
	sourceAndID = "source_and_id"
	eventType   = "type"
	nowhere     = "none"
	offset      = "offset"
	recordTime  = "record_time"
)

// locator is where one part is found: in a header, in a field, in both, or in a special place.
type locator struct {
	// field is of the payload, and keyField of the record key. path is that of either.
	header, field, keyField string
	path                    []string
	// isTime says that the field holds a time.
	isTime  bool
	special string

	// encoding is the header's, and slot is where [found] has the path's first name.
	encoding Encoding
	slot     int
}

func standard(field, header string) locator {
	return locator{header: header, field: field, path: []string{field}}
}

// parseRequest returns the places whose values make up the request id.
func parseRequest(text string, fallback locator) ([]locator, error) {
	list, isList := strings.CutPrefix(text, listPrefix)
	if !isList {
		at, err := parseLocator("request_id", text, fallback)
		return []locator{at}, err
	}
	items := Split(list)
	if items == nil || slices.Contains(items, "") {
		return nil, errors.New("identity request_id: the list is empty, or has an empty item")
	}
	places := make([]locator, len(items))
	for i, item := range items {
		var err error
		if places[i], err = parseLocator("request_id", item, fallback); err != nil {
			return nil, err
		}
		if slices.Contains(items[:i], item) {
			return nil, fmt.Errorf("identity request_id: the list has %q twice", item)
		}
	}
	return places, nil
}

func parseLocator(part, text string, fallback locator) (locator, error) {
	kind, name, _ := strings.Cut(text, ":")
	switch name = strings.TrimSpace(name); {
	case text == "":
		return fallback, nil
	case kind == "header" && name != "":
		return locator{header: name}, nil
	case kind == "field", kind == "key", kind == "time" && part == "revision":
		path, err := canon.SplitPath(name)
		if err != nil {
			return locator{}, fmt.Errorf("identity %s: %q %w", part, text, err)
		}
		if kind == "key" {
			return locator{keyField: name, path: path}, nil
		}
		return locator{field: name, path: path, isTime: kind == "time"}, nil
	case strings.HasPrefix(text, listPrefix):
		return locator{}, fmt.Errorf("identity %s: only request_id can be a list, and no list can hold another", part)
	}
	allowed := map[string][]string{
		"request_id": {recordKey, eventID, sourceAndID},
		"revision":   {offset, recordTime, nowhere},
		"operation":  {eventType, nowhere},
	}[part]
	if slices.Contains(allowed, text) {
		return locator{special: text}, nil
	}
	forms := slices.Concat([]string{"header:NAME", "field:PATH"}, allowed, []string{"key:PATH"})
	if part == "revision" {
		forms = append(forms, "time:PATH")
	}
	return locator{}, fmt.Errorf("identity %s: %q is not one of %s", part, text, strings.Join(forms, ", "))
}

// isStandard reports that no setting chose the place.
func (l *locator) isStandard() bool { return l.header != "" && l.field != "" }

// namesEvent reports whether the place holds the id of one event.
func (l *locator) namesEvent() bool { return l.special == eventID || l.special == sourceAndID }

// place names the locator's field or special place, and else its header.
func (l *locator) place() place {
	switch {
	case l.field != "":
		return place{"field", l.field}
	case l.keyField != "":
		return place{"key field", l.keyField}
	case l.special != "":
		return place{"the", l.special}
	}
	return place{"header", l.header}
}

// absence says where the part was looked for in vain.
func (l *locator) absence(c Claims) string {
	var places []string
	if l.header != "" {
		places = append(places, "there is no "+l.header+" header")
	}
	switch {
	case l.field != "" && c.Unreadable() != nil:
		places = append(places, "the payload is not a JSON object")
	case l.field != "":
		places = append(places, "the payload has no "+l.field+" field")
	case l.keyField == "":
	case c.key == nil:
		return "the record has no key, in which to find " + l.keyField
	case !isObject(c.key):
		return "the record key is not a JSON object, in which to find " + l.keyField
	default:
		return "the record key has no " + l.keyField + " field"
	}
	if len(places) > 0 {
		return strings.Join(places, ", and ")
	}
	return map[string]string{
		recordKey:   "the record has no key",
		eventID:     "the event has no id",
		sourceAndID: "the event lacks its CloudEvents source or id",
		eventType:   "the event has no type",
		nowhere:     "none is read",
		offset:      "the record has no offset, since it was not read from a topic",
		recordTime:  "the record has no timestamp, or one outside the years 1970 to 9998",
	}[l.special]
}

func isObject(text []byte) bool { return canon.Members(text, func([]byte, canon.Value) {}) == nil }

// descend returns what the path names, given the values that its first name has. A repeated name
// can make that several.
func (l *locator) descend(values []canon.Value) ([]canon.Value, error) {
	for depth := 1; depth < len(l.path); depth++ {
		var inner []canon.Value
		for _, outer := range values {
			if outer.IsNull() {
				continue
			}
			err := canon.Members(outer, func(name []byte, value canon.Value) {
				if string(name) == l.path[depth] {
					inner = append(inner, value)
				}
			})
			if err != nil {
				return nil, fmt.Errorf("%s cannot be read, since %s is not an object", l.place(), l.path[depth-1])
			}
		}
		values = inner
	}
	return values, nil
}
