package store

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// searcher is a store that may not sweep, as under an old snapshot, and so has only its bookmarks.
type searcher struct {
	*DB
	t     *testing.T
	store *Store
}

func newSearcher(t *testing.T) *searcher {
	t.Helper()
	t.Parallel()
	db := UnshardedDatabase(t)
	s := &searcher{db, t, &Store{Pool: db.Pool, Consumer: "c"}}
	Equal(t, s.due(nil), nil)
	s.store.bookmarksOf(0).charge(int64(24 * time.Hour / sweepRowTime))
	return s
}

// insertDue takes a request, a lane, and how long ago the entry fell due.
const insertDue = `
	WITH head AS (INSERT INTO onceward.heads (consumer, request_id) VALUES ('c', $1))
	INSERT INTO onceward.entries (consumer, request_id, revision, operation, state, lane, due_at,
		delivery_id, turn, attempts, destination, reason, event_id, fingerprint, digest, topic)
	VALUES ('c', $1, 1, 'op', 'PENDING', $2, now() - $3::interval, 1, 1, 0, '', '', '', '', '', '')`

func (s *searcher) due(room map[string]int) []string {
	s.t.Helper()
	due, err := s.store.Due(s.t.Context(), Room{Lanes: room, Others: 10}, 10, 0)
	Must(s.t, err)
	return pg.Column(due, func(w *Waiting) string { return w.RequestID })
}

func (s *searcher) await(room map[string]int, request string) {
	s.t.Helper()
	Eventually(s.t, request+" is found", func() bool {
		due := s.due(room)
		return len(due) == 1 && due[0] == request
	})
}

// pass searches until the bookmarks have moved on by d.
func (s *searcher) pass(d time.Duration, room map[string]int) {
	s.t.Helper()
	until := uptime() + d
	Eventually(s.t, "the bookmarks have moved on", func() bool {
		Equal(s.t, s.due(room), nil)
		return uptime() > until
	})
}

func TestALateCommitIsFoundBehindTheBookmark(t *testing.T) {
	s := newSearcher(t)
	tx := s.Tx()
	_, err := tx.Exec(t.Context(), insertDue, "late", "", time.Duration(0))
	Must(t, err)
	s.pass(time.Second, nil)
	Must(t, tx.Commit(t.Context()))
	s.await(nil, "late")
}

func TestAnEntryThatCannotBeTakenHoldsTheBookmark(t *testing.T) {
	s := newSearcher(t)
	s.Do(insertDue, "old", "", 24*time.Hour)
	due, err := s.store.AnyDue(t.Context(), Room{Others: 1})
	Must(t, err)
	Equal(t, due, true)

	locker := s.Tx()
	_, err = locker.Exec(t.Context(), "SELECT FROM onceward.heads FOR UPDATE")
	Must(t, err)
	s.pass(4*lookBackTick, nil)
	Must(t, locker.Rollback(t.Context()))
	Equal(t, s.due(nil), []string{"old"})

	s.pass(4*lookBackTick, map[string]int{"": 0})
	Equal(t, s.due(nil), []string{"old"})

	_, err = s.store.Pause(t.Context(), "ops", "")
	Must(t, err)
	s.pass(4*lookBackTick, nil)
	_, err = s.store.Unpause(t.Context(), "ops", nil)
	Must(t, err)
	Equal(t, s.due(nil), []string{"old"})
}

func TestLanesThatOtherProcessesFillAreSearched(t *testing.T) {
	s := newSearcher(t)
	room := map[string]int{"retry:send": 1}
	Equal(t, s.due(room), nil)
	for _, lane := range []string{"", entry.LookLane, "retry:send"} {
		s.Do(insertDue, "in "+lane, lane, time.Duration(0))
		s.await(room, "in "+lane)
		s.Do("DELETE FROM onceward.entries")
	}
}

func TestOnlyASweepFindsWhatIsFarBehindOrInAnUnknownLane(t *testing.T) {
	for name, cause := range map[string]func(*searcher){
		"its time has come": func(s *searcher) { s.store.bookmarksOf(0).paidAt.Store(0) },
		"a drain would end": func(s *searcher) {
			due, err := s.store.AnyDue(s.t.Context(), Room{Others: 1})
			Must(s.t, err)
			Equal(s.t, due, true)
		},
		"the table was loaded anew": func(s *searcher) {
			s.Do(`DROP INDEX onceward.entries_due;
				CREATE INDEX entries_due ON onceward.entries (consumer, lane, due_at) WHERE due_at IS NOT NULL`)
		},
		"the clock went back": func(s *searcher) { s.store.bookmarksOf(0).last.Load().now = time.Now().Add(time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSearcher(t)
			s.Do(insertDue, "behind", "", 24*time.Hour)
			s.Do(insertDue, "elsewhere", "call:renamed", time.Duration(0))
			Equal(t, s.due(nil), nil)
			cause(s)
			Equal(t, s.due(nil), []string{"behind", "elsewhere"})
		})
	}
}

func TestWithNoDeadRowsEverySearchIsASweep(t *testing.T) {
	s := newSearcher(t)
	s.store = &Store{Pool: s.Pool, Consumer: "c"}
	for range 20 {
		Equal(t, s.due(nil), nil)
	}
	s.Do(insertDue, "behind", "", 24*time.Hour)
	Equal(t, s.due(nil), []string{"behind"})
}

func TestASearchSetsItsOwnIsolationLevel(t *testing.T) {
	s := newSearcher(t)
	s.store.Pool = Connect(t, s.URL)
	s.Do(`DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_isolation = serializable', current_database()); END $$`)
	levels, err := collect[struct{ Level string }](t.Context(), s.store, s.Shards()[0],
		`SELECT current_setting('transaction_isolation') WHERE $1::text <> ''`)
	Must(t, err)
	Equal(t, levels[0].Level, "read committed")
}

func TestLookingBackFindsACommitWithinAFewTimesItsLateness(t *testing.T) {
	t.Parallel()
	const poll = 20 * time.Millisecond
	for range 1000 {
		due := time.Hour + rand.N(time.Hour)
		late := rand.N(lookBackTick << rand.N(maxDoublings))
		// The first search to see the commit follows this one.
		last := due + late
		for last-lookBack(last, last+poll) > due {
			last += poll
		}
		if waited := last - due - late; waited > 2*late {
			t.Fatalf("a commit that was %v late waited %v more", late, waited)
		}
	}
}

func TestAnEntryThatWasFoundDueBeforeAPauseIsNotTakenInIt(t *testing.T) {
	s := newSearcher(t)
	s.Do(insertDue, "A", "", time.Duration(0))
	key := event.Key{RequestID: "A", Revision: 1, Operation: "op"}
	for _, paused := range []bool{false, true} {
		tx, err := s.store.Resume(t.Context(), []event.Key{key})
		Must(t, err)
		tx.Rollback(t.Context())
		Equal(t, tx.Ready(tx.Entry(key)), !paused)
		_, err = s.store.Pause(t.Context(), "ops", "")
		Must(t, err)
	}
}

func TestAPausedConsumerHasNothingDueHoweverItsSchemaIsSpelt(t *testing.T) {
	s := newSearcher(t)
	s.Do(insertDue, "A", "", time.Second)
	// The pool already knows the ledger under the empty name.
	s.store = &Store{Pool: s.Pool, Schema: "onceward", Consumer: "c"}
	Equal(t, s.due(nil), []string{"A"})
	s.Do(`INSERT INTO onceward.pauses (consumer, paused_by, note) VALUES ('c', 'ann', '')`)
	Equal(t, s.due(nil), nil)
}
