package webhook

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/onceward/onceward/internal/base/amount"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

// This file reads a lookup's 200 as the settings LookupList and LookupMatch say.

// wholeReply is the LookupList of a reply that is the list itself.
const wholeReply = "."

// scaledPath is a dotted path, and perhaps a power of ten to divide by.
var scaledPath = regexp.MustCompile(`^([^./]+(?:\.[^./]+)*)(?:/1(0*))?$`)

func (h *hook) validateSearch() error {
	if h.LookupURL == "" && (h.LookupList != "" || len(h.LookupMatch) > 0) {
		return errors.New("lookup_list and lookup_match need lookup_url")
	}
	if h.LookupList != "" && h.LookupList != wholeReply && slices.Contains(strings.Split(h.LookupList, "."), "") {
		return errors.New("lookup_list must be a dotted path such as data, or . if the reply is the list")
	}
	for theirs, ours := range h.LookupMatch {
		if !scaledPath.MatchString(theirs) || !scaledPath.MatchString(ours) {
			return fmt.Errorf("lookup_match has %.40q: %.40q; each must be a dotted path, which may end in a power of ten such as /100", theirs, ours)
		}
	}
	return nil
}

// findingFor judges a whole body, which is neither a page nor compressed.
func (h *hook) findingFor(payload, body value) (found recovery.Finding, err error) {
	record := body
	if h.LookupList != "" {
		found, record, err = h.findingInList(body)
	} else if found, err = h.findingOf(body, maxNesting); len(firstTwo(body)) == 1 {
		record = firstTwo(body)[0]
	}
	if err != nil || found.Answer != retry.Present {
		return found, err
	}
	if err := h.checkFoundRecord(body, record); err != nil {
		return recovery.Finding{}, err
	}
	for _, theirs := range slices.Sorted(maps.Keys(h.LookupMatch)) {
		if equal, err := matches(record, theirs, payload, h.LookupMatch[theirs]); err != nil {
			return recovery.Finding{}, err
		} else if !equal {
			return recovery.Finding{Answer: retry.Mismatch}, nil
		}
	}
	return found, nil
}

// findingInList takes an empty list for absent, but only in a reply that says nothing against it.
func (h *hook) findingInList(body value) (found recovery.Finding, record value, err error) {
	if !body.isWhole() {
		return found, nil, errBroken
	}
	list, around := body, []member(nil)
	if h.LookupList != wholeReply {
		for name := range strings.SplitSeq(h.LookupList, ".") {
			around, list = append(around, membersOf(list)...), onlyField(list, name)
		}
	}
	switch elements := firstTwo(list); {
	case list.kind() != '[':
		return found, nil, fmt.Errorf("no list at %q (check lookup_list)", h.LookupList)
	case slices.ContainsFunc(around, member.reportsError):
		return found, nil, errors.New("a body that reports an error")
	case len(elements) > 1:
		return recovery.Finding{Answer: retry.Mismatch}, nil, nil
	case slices.ContainsFunc(around, member.promisesMore):
		return found, nil, errors.New("only a part of its matches (ask for a larger page in lookup_url)")
	case len(elements) == 0:
		return recovery.Finding{Answer: retry.Absent}, nil, nil
	case elements[0].isEmpty(), elements[0].kind() == '[':
		return found, nil, errors.New("a list that holds no record")
	default:
		record = elements[0]
	}
	return recovery.Finding{Answer: retry.Present, Result: recovery.Result{Destination: cmp.Or(h.destinationField(record).reference(), record.reference())}}, record, nil
}

func (m member) promisesMore() bool {
	switch strings.ToLower(strings.ReplaceAll(m.name, "_", "")) {
	case "hasmore", "hasnextpage", "incompleteresults", "timedout":
		return m.value.kind() == 't'
	}
	return false
}

// onlyField follows a dotted path. A name that is repeated could mean either value, and so leads nowhere.
func onlyField(v value, path string) value {
	for name := range strings.SplitSeq(path, ".") {
		named := fieldsNamed(v, name)
		if len(named) != 1 {
			return nil
		}
		v = named[0].value
	}
	return v
}

func fieldsNamed(object value, name string) []member {
	return slices.DeleteFunc(membersOf(object), func(m member) bool { return m.name != name })
}

// matches compares one field of the record with one of the payload. Its errors quote no value, since they reach the ledger.
func matches(record value, theirs string, payload value, ours string) (bool, error) {
	a, b := operandAt(record, theirs), operandAt(payload, ours)
	switch {
	case !a.found:
		return false, fmt.Errorf("a record that has no one value at %q (check lookup_match)", theirs)
	case !b.found:
		return false, fmt.Errorf("a record, but the payload has no one value at %q to hold it against (check lookup_match)", ours)
	case a.number != "" && b.number != "":
		return a.number == b.number, nil
	}
	return !a.scaled && !b.scaled && a.text == b.text, nil
}

// operand is one side of a match.
type operand struct {
	found, scaled bool
	text          string
	// number is empty unless the value is a number, or text that is written as JSON would write one.
	number amount.Amount
}

var (
	// An id such as 007 or 12e3 is text.
	numberInText = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?$`)
	scalars      = []jsontext.Kind{'"', '0', 't', 'f'}
)

func operandAt(v value, setting string) (o operand) {
	parts := scaledPath.FindStringSubmatch(setting)
	field := onlyField(v, parts[1])
	o.found, o.scaled, o.text = slices.Contains(scalars, field.kind()), parts[2] != "", string(field)
	if field.kind() == '"' {
		o.text, o.found = canon.Value(field).Text()
	}
	if field.kind() == '0' || numberInText.MatchString(o.text) {
		o.number, _ = amount.Literal(o.text) // It stays empty for a vast exponent.
		o.number = o.number.Shift(-len(parts[2]))
	}
	return o
}
