package cli_test

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAfterARestoreANewRepeatThatIsReadFirstMakesNoSecondCall(t *testing.T) {
	t.Parallel()
	dest := NewDestination(t)
	s := newSite(t, "franz", authoritative(dest))
	s.send()
	restore := s.backUp()
	s.send("A")
	restore()
	s.ok("restored")
	s.Produce(&kgo.Record{Topic: s.topic, Partition: 1, Timestamp: time.Now().Add(time.Minute), Value: []byte(`{"request_id": "A", "revision": 1}`)})
	s.ok("replay", "--partition", "1")
	s.settle()
	wroteOnce(t, dest, "A")
}
