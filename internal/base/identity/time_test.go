package identity_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/internal/base/identity"
)

var byTime = identity.Rules{RequestID: "record_key", Revision: "time:at"}

func stamped(value string) event.Record {
	return event.Record{Key: []byte("A"), Value: []byte(`{"at":` + value + `}`)}
}

func TestTimesCompareAsInstants(t *testing.T) {
	t.Parallel()
	reader := compile(t, byTime)
	const minute = 1769851800_000000 // 2026-01-31T09:30:00Z
	for text, want := range map[string]int64{
		"2026-01-31T09:30:00Z":                 minute,
		"2026-01-31t09:30:00z":                 minute,
		"2026-01-31T09:30:00-00:00":            minute,
		"2026-01-31T10:30+01:00":               minute,
		"2026-01-31T15:00:00.000+0530":         minute,
		"2026-01-30 23:30:00-10":               minute,
		"2026-01-31 08:45:30-00:44:30":         minute,
		"2026-01-31 10:30:00.25+01":            minute + 250000,
		"2026-01-31T09:30:00.000001Z":          minute + 1,
		"2026-01-31T09:30:00.999999999999999Z": minute + 999999,
		"1969-12-31T23:00:00-01:00":            0,
	} {
		if got := keyOf(reader, stamped(`"`+text+`"`)); got != "A|"+strconv.FormatInt(want, 10)+"|op" {
			t.Errorf("%s gives %s, not revision %d", text, got, want)
		}
	}
}

func TestATimeThatIsNoOneInstantIsRefused(t *testing.T) {
	t.Parallel()
	reader := compile(t, byTime)
	for want, values := range map[string][]string{
		"field at is a time without a zone": {`"2026-01-31T09:30:00"`, `"2026-01-31 09:30:00.5"`},
		"field at is in a leap second":      {`"2016-12-31T23:59:60Z"`},
		"field at is before 1970":           {`"1969-12-31T23:59:59.999999Z"`, `"1970-01-01T00:30:00+01:00"`, `"0001-01-01T00:00:00Z"`},
		"field at is a number":              {`1769851800`, `1769851800.25`},
		"field at is neither":               {`true`, `[2026,1,31]`},
		"field at names a day, a time or a zone that does not exist": {
			`"2026-02-29T00:00:00Z"`, `"2026-13-01T00:00:00Z"`, `"2026-01-31T24:00:00Z"`, `"2026-01-31T09:60:00Z"`, `"2026-01-31T09:30:00+24:00"`, `"2026-01-31T09:30:00+01:60"`,
		},
		"field at is not a time such as": {
			`""`, `"1769851800"`, `"2026-01-31"`, `"infinity"`, `"2026-01-31 09:30:00 CET"`, `"0044-03-15 12:00:00+00 BC"`, `"2026-01-31T09:30:00.Z"`, `"2026-01-31T09:30:00Z\n"`,
		},
	} {
		for _, value := range values {
			if got := keyOf(reader, stamped(value)); !strings.HasPrefix(got, want) {
				t.Errorf("%s gives %q, not %q", value, got, want)
			}
		}
	}
}

// Package time must find the same instant in whatever is read, and what it writes must be read.
func FuzzTime(f *testing.F) {
	for _, seed := range []string{"2026-01-31T09:30:00.123456789Z", "2026-01-31 09:30:00-03:30:01", "2026-01-31T09:30+0100", "2024-02-29 00:00:00+01", "2026-01-31T09:30:60Z"} {
		f.Add(seed, int64(1769851800_000001), int16(-210))
	}
	reader := compile(f, byTime)
	read := func(text string) (*int64, error) {
		quoted, _ := json.Marshal(text)
		claims, err := reader.Read(stamped(string(quoted)))
		return claims.Revision, err
	}
	f.Fuzz(func(t *testing.T, text string, micros int64, zoneMinutes int16) {
		if at := time.UnixMicro(micros).In(time.FixedZone("", int(zoneMinutes)%(24*60)*60)); micros >= 0 && at.Year() <= 9999 {
			if got, err := read(at.Format(time.RFC3339Nano)); err != nil || *got != micros {
				t.Fatalf("%s was not read as %d: %v", at, micros, err)
			}
		}
		got, err := read(text)
		if err != nil {
			return
		}
		for _, clock := range []string{"15:04:05", "15:04"} {
			for _, zone := range []string{"Z07:00", "Z07", "Z0700", "Z07:00:00"} {
				if at, err := time.Parse("2006-01-02T"+clock+zone, strings.ToUpper(strings.Replace(text, " ", "T", 1))); err == nil && at.UnixMicro() == *got {
					return
				}
			}
		}
		t.Fatalf("%q was read as %d", text, *got)
	})
}
