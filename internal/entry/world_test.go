package entry_test

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/entry"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/retry"
)

// This file runs the tables against a store in memory. acts_test.go has the words that their rows use.

// A row is one scenario. Its given acts make the starting state, and its want describes what the others did.
type row struct {
	name        string
	given, when do
	want        want
}

// In a want, an empty field of the first four means that there is nothing of the kind. Lists are joined by "; ".
type want struct {
	// is has each entry's name, state, outcome, commit, destination, lane and wait. "A2" is revision 2 of request A.
	is string
	// said is what the rules returned, and review is what they opened and closed.
	said, review string
	// history has each line's kind, step, number and commit, and the state that followed.
	history string
	// why is a part of the subject's reason, noted of its last history line's, and refusal of the error.
	why, noted, refusal string
}

func run(t *testing.T, rows []row) {
	t.Helper()
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			w := play(t, r.given...)
			w.said, w.reviews, w.lines = nil, nil, nil
			all(r.when...)(w)
			if r.want.refusal == "" {
				Must(t, w.err)
			} else {
				Fails(t, w.err, "that is not allowed: ", r.want.refusal)
			}
			Equal(t, want{is: w.String(), said: list(w.said), review: list(w.reviews), history: list(w.lines)},
				want{is: r.want.is, said: r.want.said, review: r.want.review, history: r.want.history})
			if r.want.why != "" {
				Contains(t, w.entry().Reason, r.want.why)
			}
			if r.want.noted != "" {
				Contains(t, w.history[len(w.history)-1].Reason, r.want.noted)
			}
		})
	}
}

// A world is a ledger and its clock. Like the store, it keeps only what a snapshot lists in its Changes.
type world struct {
	t                             T
	now                           time.Time
	plan                          entry.Plan
	skipLate, supersede, finishes bool
	doubts                        entry.Doubts
	partingOf                     func(string) entry.Parting
	// subject is the entry that acts apply to, and unheld a head that the transactions do not get.
	subject event.Key
	unheld  string

	entries  []*stored
	heads    map[string]entry.Queue
	turns    int64
	history  []entry.HistoryRow
	findings []entry.Finding

	// calls has those that have begun and not ended, and last is the latest to do either.
	calls []*entry.Call
	last  *entry.Call

	said, reviews, lines []string
	err                  error
}

type stored struct {
	entry.Entry
	progress         []byte
	dueAt, updatedAt time.Time
}

var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// play returns the world after some acts, none of which may be refused.
func play(t T, acts ...act) *world {
	w := &world{t: t, now: start, subject: key("A1"), heads: map[string]entry.Queue{}}
	for _, a := range acts {
		a(w)
		Must(t, w.err)
	}
	return w
}

// key reads a name such as "A2", or "A2/cancel" for another operation.
func key(name string) event.Key {
	name, operation, _ := strings.Cut(name, "/")
	revision, _ := strconv.ParseInt(name[1:], 10, 64)
	return event.Key{RequestID: name[:1], Revision: revision, Operation: cmp.Or(operation, "pay")}
}

func nameOf(k event.Key) string {
	return strings.TrimSuffix(fmt.Sprintf("%s%d/%s", k.RequestID, k.Revision, k.Operation), "/pay")
}

func (w *world) find(k event.Key) *stored {
	if i := slices.IndexFunc(w.entries, func(e *stored) bool { return e.Key == k }); i >= 0 {
		return w.entries[i]
	}
	return nil
}

func (w *world) entry() *stored { return w.find(w.subject) }

// progress reads the subject's steps from their JSON, and their late successes from the history.
func (w *world) progress() *entry.Progress {
	p := &entry.Progress{}
	if encoded := w.entry().progress; encoded != nil {
		Must(w.t, json.Unmarshal(encoded, p))
	}
	late := map[retry.Commit][]string{}
	for _, h := range w.history {
		if h.Key == w.subject && h.Kind == "late" {
			late[h.Commit] = append(late[h.Commit], h.Step)
		}
	}
	(&entry.Entry{Progress: p, Outcome: w.entry().Decided()}).NoteLate(late[retry.Committed], late[retry.NotFinal])
	return p
}

func (w *world) load() *entry.Snapshot {
	s := &entry.Snapshot{Now: w.now, SkipLate: w.skipLate, Doubts: w.doubts, PartingOf: w.partingOf, Queues: map[string]*entry.Queue{}}
	s.Supersede, s.Finishes, s.Notices = w.supersede, w.finishes, map[event.Key]entry.Notices{}
	for _, h := range w.history {
		s.Notices[h.Key] = s.Notices[h.Key].With(h)
	}
	for name, head := range w.heads {
		if name != w.unheld {
			s.Queues[name] = &head
		}
	}
	for _, e := range w.entries {
		finish := e.Finish
		if finish != nil {
			finish = new(*finish)
		}
		mend := e.Mend
		if mend != nil {
			mend = new(*mend)
		}
		s.Add(&entry.Entry{
			Finish: finish, Mend: mend,
			Key: e.Key, State: e.State, StoredState: e.State, Outcome: e.Outcome, Destination: e.Destination, Reason: e.Reason,
			EventID: e.EventID, Type: e.Type, Attempts: e.Attempts, BudgetFrom: e.BudgetFrom, Fence: e.Fence, Commit: e.Commit,
			Fingerprint: e.Fingerprint, Digest: e.Digest, Removed: e.Removed, Unwritten: e.Unwritten, DeliveryID: e.DeliveryID,
			Turn: e.Turn, BlockedSince: e.BlockedSince, Line: e.Line, Lane: e.Lane, Record: e.Record, Scheduled: e.Scheduled, Due: e.Scheduled && !e.dueAt.After(w.now),
		})
	}
	return s
}

// transact applies a rule to the subject, with its steps loaded, and commits unless the rule sets w.err.
func (w *world) transact(rule func(*entry.Snapshot, *entry.Entry)) {
	s := w.load()
	e := s.Entry(w.subject)
	if e != nil {
		e.Progress = w.progress()
	}
	s.SleepIfEarly(e)
	w.err = nil
	rule(s, e)
	if w.err == nil {
		w.commit(s)
	}
}

func (w *world) commit(s *entry.Snapshot) {
	s.WakeNext()
	for _, e := range s.Changed {
		if e.IsNew() {
			w.entries = append(w.entries, &stored{})
			w.entries[len(w.entries)-1].Key = e.Key
		}
		to := w.find(e.Key)
		to.Entry, to.dueAt, to.updatedAt = *e, w.now.Add(e.Wait), w.now
		if e.Progress != nil {
			to.progress = []byte(encode(w.t, e.Progress))
		}
		if head := w.heads[e.Key.RequestID]; e.Progress != nil && e.Decided() != "" && e.Progress.SettlesAt().After(head.SettlesAt) {
			head.SettlesAt = e.Progress.SettlesAt()
			w.heads[e.Key.RequestID], w.heads[e.Line] = head, head
			delete(w.heads, "")
		}
	}
	for _, c := range s.Closings {
		w.reviews = append(w.reviews, words("close", nameOf(c.Key), "as", c.Resolution))
	}
	for _, f := range s.Findings {
		w.reviews = append(w.reviews, words("open", f.Kind, f.Removed, after("and close as ", string(f.Resolution))))
	}
	for _, h := range s.History {
		call := strings.TrimSuffix(fmt.Sprintf("%s#%d", h.Step, h.Number), "#0")
		w.lines = append(w.lines, words(h.Kind, call, h.Commit, after("by ", h.By), "->", h.State))
	}
	w.history, w.findings = append(w.history, s.History...), append(w.findings, s.Findings...)
}

// receive delivers the record {"n":1} under a name, as the options change it.
func (w *world) receive(name string, options ...func(*entry.Delivery)) entry.Result {
	form, err := canon.Compile(canon.Rules{})
	Must(w.t, err)
	w.turns++
	k := key(name)
	d := &entry.Delivery{Form: form, Arrival: entry.Arrival{ID: w.turns, Key: &k, RequestID: k.RequestID, EventID: "ev", Record: event.Record{
		Topic: "orders", Value: []byte(`{"n":1}`), Time: w.now, Position: &event.Position{Partition: 2, Offset: 10},
	}}}
	for _, option := range options {
		option(d)
	}
	d.Digest = sha256.Sum256(d.Record.Value)
	for _, head := range []string{d.RequestID, d.Line} {
		if _, known := w.heads[head]; !known && head != "" {
			w.heads[head] = entry.Queue{}
		}
	}
	s := w.load()
	var original []byte
	if e := s.Entry(k); d.NeedsOriginal(e) {
		original = e.Record.Payload()
	}
	result, _ := s.Receive(d, original)
	// Every delivery is either audited once, with the disposition that was returned, or counted as ignored.
	audited := slices.Repeat([]entry.Disposition{"IGNORED"}, s.Ignored)
	for _, a := range s.Deliveries {
		audited = append(audited, a.Disposition)
	}
	Equal(w.t, audited, []entry.Disposition{result.Disposition})
	w.commit(s)
	return result
}

func (w *world) String() string {
	var lines []string
	for _, e := range w.entries {
		wait := ""
		if e.Scheduled {
			wait = strings.Replace("in "+max(e.dueAt.Sub(w.now), 0).String(), "in 0s", "due", 1)
		}
		lines = append(lines, words(nameOf(e.Key), e.State, e.Outcome, e.Commit, after("at ", e.Destination), e.Lane, wait))
	}
	return list(lines)
}

func (w *world) say(parts ...any) { w.said = append(w.said, words(parts...)) }

func words(parts ...any) string { return strings.Join(strings.Fields(fmt.Sprintln(parts...)), " ") }

func list(items []string) string { return strings.Join(items, "; ") }

// after puts a prefix before a value, unless the value is empty.
func after(prefix, value string) string {
	if value == "" {
		return ""
	}
	return prefix + value
}

func encode(t T, value any) string {
	encoded, err := json.Marshal(value)
	Must(t, err)
	return string(encoded)
}
