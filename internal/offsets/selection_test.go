package offsets_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/onceward/onceward/internal/offsets"
)

func TestAPatternMatchesWholeNamesAndNoInternalOrFormerTopic(t *testing.T) {
	t.Parallel()
	listed := []string{"cdc.b", "cdc.a", "cdc.ab", "cdc.old", "x.cdc.a", "cdc.a", "__consumer_offsets", "_own"}
	for pattern, want := range map[string][]string{
		``:              {"named"},
		`^cdc\..*`:      {"cdc.a", "cdc.ab", "cdc.b", "named"},
		`cdc\.a`:        {"cdc.a", "named"},
		`^cdc\.`:        {"named"},
		`cdc\.a|cdc.ab`: {"cdc.a", "cdc.ab", "named"},
		`cdc\.a.*?`:     {"cdc.a", "cdc.ab", "named"},
		`\Qcdc.b`:       {"cdc.b", "named"},
		`_.*`:           {"_own", "named"},
	} {
		s, err := offsets.Select([]string{"named"}, []string{"cdc.old", "named"}, pattern)
		if got := s.Among(listed); err != nil || !slices.Equal(got, want) {
			t.Errorf("%#q selects %q, %v; want %q", pattern, got, err, want)
		}
	}
}

func TestABadPatternIsNamedInItsError(t *testing.T) {
	t.Parallel()
	for pattern, want := range map[string]string{
		`*.events`:                "topic_pattern `*.events`: error parsing regexp: missing argument",
		`a)|(b`:                   "topic_pattern `a)|(b`: error parsing regexp",
		`cdc\.(?!old).*`:          "unsupported Perl syntax",
		"cdc.*\n":                 `topic_pattern "cdc.*\n": it has a space, a line break`,
		"a\x00":                   "no topic's name has",
		strings.Repeat("a", 1001): "longer than 1000 bytes",
	} {
		if _, err := offsets.Select(nil, nil, pattern); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v; want %q", pattern, err, want)
		}
	}
}

func FuzzAPatternIsRefusedOrMatchesNoInternalTopic(f *testing.F) {
	f.Add(`.*`, "consumer_offsets")
	f.Add(`(?i)\Q__a`, "a")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		s, err := offsets.Select(nil, nil, pattern)
		if s.Has("__"+name) || err != nil && !s.Empty() || err == nil && s.Pattern() != pattern {
			t.Fatalf("%q, with error %v, is kept as %q and takes __%s: %v", pattern, err, s.Pattern(), name, s.Has("__"+name))
		}
	})
}
