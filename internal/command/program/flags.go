package program

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/replay"
)

// parsed is a flag whose text a function reads.
type parsed[T any] struct {
	into  *T
	parse func(string) (T, error)
	text  string
}

func (f *parsed[T]) String() string { return f.text }
func (f *parsed[T]) Type() string   { return "value" }

func (f *parsed[T]) Set(value string) (err error) {
	f.text = value
	*f.into, err = f.parse(strings.TrimSpace(value))
	return err
}

func parsedFlag[T any](cmd *cobra.Command, into *T, name string, parse func(string) (T, error), usage string) {
	cmd.Flags().Var(&parsed[T]{into: into, parse: parse}, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.NoFileCompletions)
}

// DurationFlag adds a flag that reads a duration as the configuration does.
func DurationFlag(cmd *cobra.Command, into *time.Duration, name, usage string) {
	parsedFlag(cmd, into, name, text.ParseDuration, usage)
}

// choiceFlag takes one of the choices, in any letter case, and completes them in a shell.
func choiceFlag[T ~string](cmd *cobra.Command, into *T, name string, choices []T, usage string) {
	names := pg.Column(choices, func(choice *T) string { return string(*choice) })
	cmd.Flags().Var(&parsed[T]{into: into, parse: func(value string) (T, error) {
		if i := slices.IndexFunc(names, func(choice string) bool { return strings.EqualFold(choice, value) }); i >= 0 {
			return choices[i], nil
		}
		return "", fmt.Errorf("it must be one of %v", choices)
	}}, name, usage+": "+strings.Join(names, ", "))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
}

func periodFlags(cmd *cobra.Command, since, until *time.Time, what string) {
	parsedFlag(cmd, since, "since", parseMoment, "only those "+what+" at or after this `time`: "+text.TimeForms)
	parsedFlag(cmd, until, "until", parseMoment, "only those "+what+" before this `time`")
}

func rateFlag(cmd *cobra.Command, into *float64, what string) {
	parsedFlag(cmd, into, "rate", func(value string) (float64, error) {
		rate, err := strconv.ParseFloat(strings.TrimSuffix(value, "/s"), 64)
		if err != nil || !(rate >= 0) || math.IsInf(rate, 0) {
			return 0, errors.New("it must be a number, such as 200 or 0.5")
		}
		return rate, nil
	}, "at most `N` "+what+" a second (default: no limit)")
}

// parseMoment refuses the year 1, since a zero time stands for a flag that was left out.
func parseMoment(value string) (time.Time, error) {
	at, err := text.ParseTime(value, time.Now())
	if err == nil && at.Year() <= 1 {
		err = errors.New("it must be " + text.TimeForms)
	}
	return at, err
}

var placeForm = regexp.MustCompile(`^([^/]+)/([0-9]{1,9})@([0-9]{1,18})$`)

func parseBound(value string) (b replay.Bound, err error) {
	if offset, err := strconv.ParseUint(value, 10, 63); err == nil {
		return replay.Bound{Offset: new(int64(offset))}, nil
	}
	if !strings.Contains(value, "@") {
		if b.Time, err = parseMoment(value); err != nil {
			err = fmt.Errorf("unless it is an offset or topic/partition@offset, %w", err)
		}
		return b, err
	}
	for place := range strings.SplitSeq(value, ",") {
		parts := placeForm.FindStringSubmatch(strings.TrimSpace(place))
		if parts == nil {
			return b, fmt.Errorf("%q is not of the form topic/partition@offset", place)
		}
		partition, _ := strconv.ParseInt(parts[2], 10, 32)
		offset, _ := strconv.ParseInt(parts[3], 10, 64)
		b.Places = append(b.Places, replay.Place{Topic: parts[1], Partition: int32(partition), Offset: offset})
	}
	return b, nil
}
