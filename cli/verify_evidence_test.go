package cli_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func requestOf(p *Post) string { return strings.Split(p.Key, "|")[1] }

func TestVerifyComparesTheLookupsIDWithTheEntrys(t *testing.T) {
	t.Parallel()
	dest := NewDestination(t)
	dest.OnPost(func(p *Post) {
		switch id := requestOf(p); id {
		case "address", "other-address":
			p.Answer(http.StatusCreated, "", "Location", "/charges/ch_1")
		case "silent-call":
			p.Answer(http.StatusNoContent, "")
		default:
			p.Answer(http.StatusOK, `{"id": "ch_1"}`)
		}
	})
	dest.OnLookup(func(p *Post) {
		switch id := requestOf(p); id {
		case "other", "other-address":
			p.Answer(http.StatusOK, `{"id": "ch_11"}`)
		case "silent-lookup":
			p.Answer(http.StatusOK, "")
		default:
			p.Answer(http.StatusOK, `{"id": "ch_1"}`)
		}
	})
	s := newSite(t, "franz", authoritative(dest))
	s.send("same", "other", "address", "other-address", "silent-call", "silent-lookup")
	Equal(t, s.verify(), []string{"mismatched other", "mismatched other-address", "6 records, 6 effects []"})
	Contains(t, s.verifyExits(3).stdout, `the ledger has "ch_1", and the lookup found "ch_11"`)
}

func TestVerifyNamesWhatTheFirstReleaseMayHaveRecordedWrongly(t *testing.T) {
	t.Parallel()
	dest := NewDestination(t)
	dest.OnPost(func(p *Post) {
		switch id := requestOf(p); {
		case strings.HasPrefix(id, "acknowledged"):
			p.Answer(http.StatusNoContent, "")
		default:
			p.HangUp()
		}
	})
	dest.OnLookup(func(p *Post) {
		if requestOf(p) == "named" {
			p.Answer(http.StatusOK, `{"id": 7}`)
		} else {
			p.Answer(http.StatusOK, "")
		}
	})
	s := newSite(t, "franz", "retry: {waits: [1ms]}\n"+authoritative(dest))
	// These come first, so the lookups are given up before the others are reached.
	s.ProduceValues(s.topic, 1, requests("acknowledged", 60)...)
	s.send("named", "new", "old")
	Eventually(t, "all have succeeded", func() bool {
		s.send()
		return s.Count("onceward.entries WHERE outcome = 'SUCCEEDED'") == 63
	})
	// The first release stored the same steps, without the mark.
	s.Do("UPDATE onceward.entries SET progress = progress #- '{steps,0,lookup_vetted}' WHERE request_id <> 'new'")
	s.verifyExits(0)
	// A lookup with no body is believed, but it cannot confirm its own word.
	Contains(t, s.verifyExits(3, "--strict").stdout, "2 effects: only a lookup that names no record")

	named := func() []string {
		found := s.verify()
		return slices.DeleteFunc(found[:len(found)-1], func(row string) bool { return strings.HasPrefix(row, "lookup_failed") })
	}
	dest.OnLookup(func(p *Post) { p.Answer(http.StatusOK, `{"data": []}`) })
	Equal(t, named(), []string{"unconfirmed old"})
	Contains(t, s.verifyExits(3).stdout, "20 lookups in a row failed")

	for status, want := range map[int]string{http.StatusUnauthorized: "unconfirmed old", http.StatusNotFound: "missing old"} {
		dest.OnLookup(func(p *Post) {
			if requestOf(p) == "old" {
				p.Answer(status, "")
			} else {
				p.Answer(http.StatusOK, "")
			}
		})
		Equal(t, named(), []string{want})
		Contains(t, s.verifyExits(3).stdout, "an earlier release", "ledger redo --note '…' --confirm-new-call")
	}

	for _, handler := range []string{fmt.Sprintf("handler: {type: webhook, url: '%s'}", dest.URL), "handler: {type: sql, statement: SELECT 1}"} {
		s.configure("franz", handler)
		Equal(t, named(), []string{"unconfirmed old"})
		Contains(t, s.verifyExits(3).stdout, "for key desk|old|1|queue_review|send")
	}
}
