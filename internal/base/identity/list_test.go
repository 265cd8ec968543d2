package identity_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/identity"
)

func TestTwoListsNeverGiveOneKey(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(16, 1))
	// With so few pieces, lists that an escape could confuse come up all the time.
	pieces := []string{"a", "/", `\`, "|", "%7C"}
	names := []string{"a", "b", "c"}
	readers := map[int]*identity.Reader{
		2: compile(t, identity.Rules{RequestID: identity.List("field:a", "field:b")}),
		3: compile(t, identity.Rules{RequestID: identity.List("field:a", "field:b", "field:c")}),
	}
	seen := map[string][]string{}
	for range 5000 {
		values, fields := make([]string, 2+random.IntN(2)), map[string]string{}
		for i := range values {
			for range 1 + random.IntN(3) {
				values[i] += pieces[random.IntN(len(pieces))]
			}
			fields[names[i]] = values[i]
		}
		payload, _ := json.Marshal(fields)
		text := keyOf(readers[len(values)], event.Record{Value: payload})
		if other, met := seen[text]; met && !slices.Equal(other, values) {
			t.Fatalf("%q and %q both give %s", values, other, text)
		}
		seen[text] = values
		if key, err := event.ParseKey(text); err != nil || !slices.Equal(identity.Split(key.RequestID), values) {
			t.Fatalf("%q gives %s, which does not lead back to it: %v", values, text, err)
		}
	}
}

func FuzzList(f *testing.F) {
	f.Add("a/b", "c")
	f.Add(`a\`, `\/`)
	f.Add("", `\x`)
	f.Fuzz(func(t *testing.T, a, b string) {
		for _, values := range [][]string{{a}, {a, b}} {
			if back := identity.Split(identity.Join(values...)); !slices.Equal(back, values) {
				t.Fatalf("%q came back as %q", values, back)
			}
		}
		if values := identity.Split(b); values != nil && identity.Join(values...) != b {
			t.Fatalf("%q is a second spelling of %q", b, values)
		}
	})
}
