package store

import (
	"errors"
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestACallIsRememberedUntilALaterTransactionHasCheckedIt(t *testing.T) {
	s := newSearcher(t)
	lost, kept := event.Key{RequestID: "A", Revision: 1, Operation: "op"}, event.Key{RequestID: "B", Revision: 1, Operation: "op"}
	s.Do(insertDue, "B", "", time.Duration(0))
	s.Do("UPDATE onceward.entries SET fence = 1")
	isLost := func() bool {
		tx, err := s.store.Resume(t.Context(), []event.Key{kept})
		if err == nil {
			tx.Rollback(t.Context())
		}
		return errors.Is(err, ErrLost)
	}

	// These two ran side by side, so neither shows that the other's commit was kept.
	began := time.Now()
	s.store.Memory.called(0, lost, 1, began)
	s.store.Memory.called(0, kept, 1, began)
	Equal(t, isLost(), true)

	s.store.Memory.called(0, kept, 1, time.Now())
	Equal(t, isLost(), false)
}
