package engine

import (
	"errors"
	"testing"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/store"
)

func TestAPartitionFailsUntilItsOwnRecordsAreRecorded(t *testing.T) {
	t.Parallel()
	at := func(partition int32) []event.Record {
		return []event.Record{{Topic: "t", Position: &event.Position{Partition: partition, Offset: 7}}}
	}
	var f failures
	expect := func(groupAt int64, want error) {
		t.Helper()
		if got := f.lasting(func(_ store.Partition, offset int64) bool { return groupAt <= offset }); !errors.Is(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
	f.note(at(0), errUndecoded)
	f.note(at(1), nil)
	expect(7, errUndecoded)
	expect(8, nil)
	f.note(at(0), nil)
	expect(7, nil)
}
