package entry

import (
	"errors"
	"testing"
	"time"

	"github.com/onceward/onceward/event"
)

func TestARecordsAgeIsTheOlderOfItsTimes(t *testing.T) {
	horizon := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	before, after := horizon.Add(-time.Second), horizon.Add(time.Second)
	for name, c := range map[string]struct {
		stamped, heldSince time.Time
		stated             string
		fromTopic          bool
		want               error
	}{
		"young":                        {stamped: after, stated: "2026-01-01T00:00:01Z"},
		"at the horizon":               {stamped: horizon},
		"an old timestamp":             {stamped: before, stated: "2026-01-01T00:00:01Z", want: errBeforeHorizon},
		"an old event, sent again":     {stamped: after, stated: "2026-01-01T00:59:59.5+01:00", want: errBeforeHorizon},
		"a ce_time that is no time":    {stamped: after, stated: "yesterday"},
		"a ce_time that is Go's zero":  {stamped: after, stated: "0001-01-01T00:00:00Z"},
		"only a ce_time":               {stamped: time.UnixMilli(-1), stated: "2026-01-01T00:00:01Z", fromTopic: true},
		"no time, from a topic":        {stamped: time.UnixMilli(-1), fromTopic: true, want: errAgeUnknown},
		"no time, from a caller":       {},
		"no time, and long in review":  {heldSince: before, want: errBeforeHorizon},
		"no time, and newly in review": {heldSince: after, fromTopic: true, want: errAgeUnknown},
	} {
		d := &Delivery{
			Arrival:   Arrival{Key: &event.Key{RequestID: "R"}, Record: event.Record{Time: c.stamped}},
			HeldSince: c.heldSince, Attributes: event.Headers{{Name: event.HeaderTime, Value: []byte(c.stated)}},
		}
		if c.fromTopic {
			d.Record.Position = &event.Position{}
		}
		if got := (&Snapshot{Horizon: horizon}).Forgotten(d); !errors.Is(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
		if got := (&Snapshot{}).Forgotten(d); got != nil {
			t.Errorf("%s, without a horizon: got %v", name, got)
		}
	}
}
