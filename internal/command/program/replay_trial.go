package program

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/identity"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/ledger"
)

// A reason may quote its record, so a topic can have any number of them.
const reasonsCounted, reasonsShown = 1000, 5

// trial collects what a dry run says of a consumer's settings, for someone who is trying them out.
type trial struct {
	reasons map[string]*reasonView
	// quotedHeader is the name of one that is in a key with its JSON still round it.
	quotedHeader string
	// wanted says that some record was not ignored, and ignoredJSON that an ignored one has a header in JSON.
	wanted, ignoredJSON bool
}

// reasonView is one reason for which records are invalid.
type reasonView struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
	// First is the position of the first record with this reason.
	First string `json:"first"`
}

func (t *trial) add(record event.Record, r inbox.Result) {
	t.wanted = t.wanted || r.Disposition != ledger.Ignored
	for _, h := range record.Headers {
		switch {
		case !t.wanted:
			t.ignoredJSON = t.ignoredJSON || identity.IsJSONHeader(h.Value)
		case t.quotedHeader == "" && isPartOf(r.Key, string(h.Value)) && identity.IsJSONHeader(h.Value):
			t.quotedHeader = h.Name
		}
	}
	if r.Disposition != ledger.Invalid {
		return
	}
	if t.reasons[r.Reason] == nil && len(t.reasons) < reasonsCounted {
		t.reasons[r.Reason] = &reasonView{Reason: r.Reason, First: viewOrigin(record.Topic, record.Position).position()}
	}
	if view := t.reasons[r.Reason]; view != nil {
		view.Count++
	}
}

func isPartOf(key event.Key, value string) bool {
	return key.Operation == value || key.RequestID == value || strings.Contains(key.RequestID, identity.Join(value))
}

// commonest returns the reasons that most records have.
func (t *trial) commonest() []reasonView {
	views := []reasonView{}
	for _, view := range t.reasons {
		views = append(views, *view)
	}
	slices.SortFunc(views, func(a, b reasonView) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Reason, b.Reason)) })
	return views[:min(len(views), reasonsShown)]
}

// hints tells of settings that are likely wrong, although they make no record invalid.
func (t *trial) hints() []string {
	switch {
	case t.quotedHeader != "":
		return []string{fmt.Sprintf("Header %s is in JSON, which has become part of the keys. For a new consumer, set identity: {headers: json}.", t.quotedHeader)}
	case !t.wanted && t.ignoredJSON:
		return []string{"No record has one of the consumer's types, and some have headers in JSON. A type in such a header needs identity: {headers: json}."}
	}
	return []string{}
}

func (t *trial) sentences() (lines string) {
	for _, view := range t.commonest() {
		lines += fmt.Sprintf("\n%d INVALID, first at %s: %s", view.Count, view.First, text.Printable(view.Reason))
	}
	if len(t.reasons) > reasonsShown {
		lines += "\nThere are other reasons too; each record's row has its own."
	}
	for _, hint := range t.hints() {
		lines += "\n" + hint
	}
	return lines
}
