package canon_test

import (
	"testing"

	"github.com/onceward/onceward/internal/base/canon"
)

func TestOnlyMoreMembersExtendAMaterial(t *testing.T) {
	t.Parallel()
	form, err := canon.Compile(canon.Rules{})
	if err != nil {
		t.Fatal(err)
	}
	less := form.Of([]byte(`{"b": 1, "l": [{"n": 2}]}`))
	for more, want := range map[string]bool{
		`{"b": 1.0, "l": [{"n": 2}]}`:                       true,
		`{"z": 0, "b": 1, "l": [{"m": 0, "n": 2}], "a": 0}`: true,
		`{"b": 2, "l": [{"n": 2}], "z": 0}`:                 false,
		`{"c": 1, "l": [{"n": 2}]}`:                         false,
		`{"b": 1, "l": [{"n": 2}, {}]}`:                     false,
		`{"b": 1, "l": []}`:                                 false,
		`{"b": 1, "l": [{}]}`:                               false,
		`{"b": 1, "l": {"n": 2}}`:                           false,
		`{"b": 1}`:                                          false,
		`not JSON`:                                          false,
	} {
		if got := form.Of([]byte(more)).Extends(less); got != want {
			t.Errorf("%s: got %v, want %v", more, got, want)
		}
	}
}
