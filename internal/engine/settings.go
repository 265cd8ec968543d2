package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/offsets"
	"github.com/onceward/onceward/retry"
)

// Config holds what the consumers of one service share. It converts from the one of package inbox.
type Config struct {
	Schema, Version string
	Logger          *slog.Logger
	Metrics         prometheus.Registerer
}

// Settings describes one consumer. It converts from inbox.Consumer, which explains each field.
type Settings struct {
	Name                            string
	Topics, FormerTopics            []string
	TopicPattern                    string
	Start                           offsets.Start
	Group                           string
	Envelope                        Envelope
	Decode, DecodeKey               Decoder
	Tombstones                      Tombstones
	UnavailableValue                string
	Identity                        Identity
	Operation                       string
	Revision                        *int64
	Types                           []string
	OrderBy                         Order
	Material                        Material
	KeepFields                      []string
	KeepPayloads                    Payloads
	Retention                       Retention
	LateRevisions                   LatePolicy
	Supersede                       bool
	Retry                           retry.Policy
	Finish                          Finish
	Lookup                          Lookup
	PauseOn                         Burst
	HoldOnFailover                  bool
	BatchSize, Workers              int
	RecoveryElsewhere, RecoveryOnly bool
}

// Package inbox exports these types, and explains each.
type (
	// Order says which entries wait for one another.
	Order string
	// LatePolicy is what becomes of a revision that arrives after a higher one.
	LatePolicy string
	// Payloads says which entries keep their records.
	Payloads string
	// Finish writes an entry's outcome to the user's tables.
	Finish func(ctx context.Context, tx pgx.Tx, ended Ended) error
	// Lookup counts the effects that a transactional handler has left for some work.
	Lookup func(ctx context.Context, tx pgx.Tx, work Work, destination string) (effects int, err error)
)

// These are the values that a setting may have.
const (
	ByRequest   Order      = "request"
	ByRecordKey Order      = "record_key"
	SkipLate    LatePolicy = "skip"
	ApplyLate   LatePolicy = "apply"

	AllPayloads        Payloads = "all"
	UnfinishedPayloads Payloads = "unfinished"
)

// Burst is a number of entries sent to review within some time. The zero value never occurs.
type Burst struct {
	Escalations int
	Within      time.Duration
}

// Material says which parts of a JSON payload matter.
type Material struct {
	// Include, if set, lists the only fields that matter. A payload that has none of them is
	// compared whole.
	Include []string
	// Exclude lists fields that do not matter. It wins over Include.
	Exclude []string
	// Trim lists fields in which outer and repeated white space is harmless.
	Trim []string
	// FoldCase lists fields in which letter case is harmless.
	FoldCase []string
	// EmptyIsAbsent lists fields for which null, "", [] and {} mean the same as leaving them out.
	EmptyIsAbsent []string
}

func (m Material) compile(defaults Material, keyFields []string) (*canon.Form, error) {
	or := func(own, fallback []string) []string {
		if own != nil {
			return own
		}
		return fallback
	}
	return canon.Compile(canon.Rules{
		Include:       or(m.Include, defaults.Include),
		Exclude:       or(m.Exclude, defaults.Exclude),
		Trim:          or(m.Trim, defaults.Trim),
		FoldCase:      or(m.FoldCase, defaults.FoldCase),
		EmptyIsAbsent: or(m.EmptyIsAbsent, defaults.EmptyIsAbsent),
		Ignore:        append(keyFields, "event_id", "run_id", "delivered_at", "received_at"),
	})
}

var consumerName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,128}$`)

// Validate reports the first field that is wrong.
func (s Settings) Validate() error {
	if !consumerName.MatchString(s.Name) {
		return fmt.Errorf("consumer name %q must be 1 to 128 of a-z A-Z 0-9 . _ -", s.Name)
	}
	if err := s.validateFields(); err != nil {
		return fmt.Errorf("consumer %s: %w", s.Name, err)
	}
	return nil
}

func (s Settings) validateFields() error {
	if err := cmp.Or(s.validateTopics(), s.validateEnvelope(), s.Retention.Validate()); err != nil {
		return err
	}
	defaults := event.Key{RequestID: "any", Operation: cmp.Or(s.Operation, "any")}
	if s.Revision != nil {
		defaults.Revision = *s.Revision
	}
	if err := defaults.Validate(); err != nil {
		return fmt.Errorf("the default %w", err)
	}
	if err := s.Retry.Validate(); err != nil {
		return fmt.Errorf("retry: %w", err)
	}
	switch {
	case s.OrderBy != "" && s.OrderBy != ByRequest && s.OrderBy != ByRecordKey:
		return fmt.Errorf("the order must be by request or record_key, not %q", s.OrderBy)
	case s.LateRevisions != "" && s.LateRevisions != SkipLate && s.LateRevisions != ApplyLate:
		return fmt.Errorf("late revisions must be skip or apply, not %q", s.LateRevisions)
	case s.KeepPayloads != "" && s.KeepPayloads != AllPayloads && s.KeepPayloads != UnfinishedPayloads:
		return fmt.Errorf("keep_payloads must be all or unfinished, not %q", s.KeepPayloads)
	case s.Supersede && s.LateRevisions == ApplyLate:
		return errors.New("a consumer that applies late revisions wants every revision, so it cannot supersede")
	case s.PauseOn != Burst{} && (s.PauseOn.Escalations <= 0 || s.PauseOn.Within <= 0):
		return errors.New("to pause on a burst, both its escalations and its time must be above zero")
	case s.RecoveryOnly && s.RecoveryElsewhere:
		return errors.New("RecoveryOnly and RecoveryElsewhere together leave it nothing to do")
	case s.BatchSize < 0 || s.Workers < 0:
		return errors.New("batch size and workers cannot be negative")
	}
	if _, err := canon.NewPicker(s.KeepFields); err != nil {
		return fmt.Errorf("keep_fields: %w", err)
	}
	_, badReader := s.reader()
	_, badMaterial := s.Material.compile(Material{}, nil)
	return cmp.Or(badReader, badMaterial, offsets.ValidateStart(s.Start))
}
