package offsets

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// maxPattern keeps a pattern within what the index of positions can hold.
const maxPattern = 1000

// Selection says which topics are a consumer's.
type Selection struct {
	// Named are read whatever else is set. Former are left out of what the pattern matches.
	Named, Former []string
	pattern       *regexp.Regexp
}

// Select returns the named topics, and those that match the pattern unless it is empty.
func Select(named, former []string, pattern string) (Selection, error) {
	s := Selection{Named: named, Former: former}
	if pattern == "" {
		return s, nil
	}
	var err error
	if s.pattern, err = compilePattern(pattern); err != nil {
		return s, fmt.Errorf("topic_pattern %#.80q: %w", pattern, err)
	}
	return s, nil
}

func compilePattern(pattern string) (*regexp.Regexp, error) {
	if len(pattern) > maxPattern {
		return nil, fmt.Errorf("it is longer than %d bytes", maxPattern)
	}
	// This catches the line break at the end of a YAML block, with which nothing would ever match.
	if strings.ContainsFunc(pattern, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("it has a space, a line break or another character that no topic's name has")
	}
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	compiled.Longest()
	return compiled, nil
}

// matchesTopic reports that the pattern matches the whole name. Kafka begins the names of its own topics with two underscores.
func matchesTopic(pattern *regexp.Regexp, topic string) bool {
	return !strings.HasPrefix(topic, "__") && slices.Equal(pattern.FindStringIndex(topic), []int{0, len(topic)})
}

// Pattern returns the pattern as it was written, or "".
func (s Selection) Pattern() string {
	if s.pattern == nil {
		return ""
	}
	return s.pattern.String()
}

// Empty reports that no topic can ever be selected.
func (s Selection) Empty() bool { return len(s.Named) == 0 && s.pattern == nil }

// Has reports whether the consumer reads a topic, or would if it existed.
func (s Selection) Has(topic string) bool { return slices.Contains(s.Named, topic) || s.matches(topic) }

func (s Selection) matches(topic string) bool {
	return s.pattern != nil && matchesTopic(s.pattern, topic) && !slices.Contains(s.Former, topic)
}

// Among returns the named topics and those of the candidates that match, sorted.
func (s Selection) Among(candidates ...[]string) []string {
	topics := slices.Concat(append(candidates, s.Named)...)
	slices.Sort(topics)
	return slices.DeleteFunc(slices.Compact(topics), func(topic string) bool { return !s.Has(topic) })
}

// Absent is what a consumer should be reading, and cannot find.
type Absent struct {
	// Missing has the topics that do not exist. Vanished has those of them that only the pattern
	// selects, and that the ledger has a position in.
	Missing, Vanished []string
	// Unmatched is the pattern, if it matches no topic at all.
	Unmatched string
}

// absent takes the consumer's topics, and the partitions that the broker has of them.
func (s Selection) absent(topics []string, partitions []Partition) (a Absent) {
	present := TopicsOf(partitions)
	for _, topic := range topics {
		if _, exists := slices.BinarySearch(present, topic); exists {
			continue
		}
		a.Missing = append(a.Missing, topic)
		if !slices.Contains(s.Named, topic) {
			a.Vanished = append(a.Vanished, topic)
		}
	}
	if !slices.ContainsFunc(topics, s.matches) {
		a.Unmatched = s.Pattern()
	}
	return a
}
