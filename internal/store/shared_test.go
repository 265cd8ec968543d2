package store

import (
	"errors"
	"testing"
	"time"

	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
)

func TestOneSearchTellsEachConsumerOfItsOwnEntries(t *testing.T) {
	s := newSearcher(t)
	store := func(name string) *Store { return &Store{Pool: s.Pool, Consumer: name} }
	// Two sweep, two search from their bookmarks, and one is paused.
	stores := []*Store{store("sweeps"), store("none"), store("bookmarked"), s.store, store("paused")}
	_, err := stores[2].Due(t.Context(), Room{Lanes: map[string]int{"a": 1, "b": 1}}, 1, 0)
	Must(t, err)
	stores[2].bookmarksOf(0).charge(int64(time.Hour / sweepRowTime))
	_, err = stores[4].Pause(t.Context(), "ops", "")
	Must(t, err)
	lanes := map[string]string{"sweeps": "new", "bookmarked": "b", "c": "look", "paused": ""}
	for name, lane := range lanes {
		s.Do(insertDue, name, lane, time.Duration(0))
	}
	s.Do("UPDATE onceward.entries SET consumer = request_id")

	found, err := searchForEach(t.Context(), stores)
	Must(t, err)
	var got []string
	for _, each := range stores {
		for _, b := range found[each] {
			for lane := range b.oldest {
				got = append(got, each.Consumer+" "+lane)
			}
		}
	}
	Equal(t, got, []string{"sweeps new", "bookmarked b", "c look"})
}

func TestOneSweepChargesEachConsumerForItsOwnRows(t *testing.T) {
	s := newSearcher(t)
	_, err := s.Tx().Exec(t.Context(), "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")
	Must(t, err)
	s.Do(insertDue, "A", "", time.Duration(0))
	s.Do(`DO $$ BEGIN FOR i IN 1..2000 LOOP UPDATE onceward.entries SET due_at = due_at + interval '1 ms'; END LOOP; END $$`)
	stores := []*Store{{Pool: s.Pool, Consumer: "before"}, {Pool: s.Pool, Consumer: "c"}, {Pool: s.Pool, Consumer: "after"}}
	_, err = searchForEach(t.Context(), stores)
	Must(t, err)
	for _, each := range stores {
		Equal(t, each.bookmarksOf(0).last.Load().rowsRead > 1000, each.Consumer == "c")
	}
}

func TestOnePatrolGivesEachConsumerItsOwnPositionsAndFitness(t *testing.T) {
	s := newSearcher(t)
	p := Partition{Topic: "t"}
	var stores []*Store
	for i, name := range []string{"plain", "paused", "trusting", "moved", "new"} {
		each := &Store{Pool: s.Pool, Consumer: name, HoldOnFailover: i >= 2}
		Must(t, each.Begin(t.Context(), map[Partition]Position{p: {Next: int64(i)}}))
		if name != "new" {
			Must(t, each.CheckFit(t.Context()))
		}
		stores = append(stores, each)
	}
	_, err := stores[1].Pause(t.Context(), "ops", "")
	Must(t, err)
	s.Do("UPDATE onceward.pauses SET server = 'another' WHERE consumer = 'moved'")

	found, err := readStandings(t.Context(), stores)
	Must(t, err)
	for i, each := range stores {
		Equal(t, found[each].suspect, each.Consumer != "plain" && each.Consumer != "trusting")
		Equal(t, found[each].positions, map[Partition]Position{p: {Next: int64(i), Floor: int64(i)}})
		_, err := each.PatrolAgain(t.Context())
		Equal(t, errors.Is(err, ledger.ErrPaused), each.Consumer == "paused" || each.Consumer == "moved")
	}
}
