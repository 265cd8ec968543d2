package identity

import (
	"errors"
	"regexp"
	"strconv"
	"time"
)

// instant matches RFC 3339 and PostgreSQL's text form. It also lets Java leave out seconds that
// are zero, and the colon in a zone.
var instant = regexp.MustCompile(`^(\d{4})-(\d\d)-(\d\d)[Tt ](\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,6})\d*)?)?` +
	`([Zz]|([+-])(\d\d)(?::(\d\d)(?::(\d\d))?|(\d\d))?)?$`)

var (
	errNotATime    = errors.New("is not a time such as 2026-01-31T09:30:00.25Z or 2026-01-31 10:30:00.25+01")
	errNoZone      = errors.New("is a time without a zone, which could be any of several instants")
	errLeapSecond  = errors.New("is in a leap second, which has no place among the microseconds since 1970")
	errNoSuchTime  = errors.New("names a day, a time or a zone that does not exist")
	errBefore1970  = errors.New("is before 1970, and a revision cannot be negative")
	errTimeIsCount = errors.New("is a number and not a time; field:PATH reads a whole number as the revision")
)

// microseconds returns a time as a revision. It drops any finer digits.
func microseconds(text string) (int64, error) {
	m := instant.FindStringSubmatch(text)
	if m == nil {
		return 0, errNotATime
	}
	// A group that is absent counts as zero.
	number := func(digits string) int {
		n, _ := strconv.Atoi("0" + digits)
		return n
	}
	month, day, hour, minute, second := time.Month(number(m[2])), number(m[3]), number(m[4]), number(m[5]), number(m[6])
	zoneHours, zoneMinutes, zoneSeconds := number(m[10]), number(m[11]+m[13]), number(m[12])
	local := time.Date(number(m[1]), month, day, hour, minute, second, 0, time.UTC)
	switch {
	case m[8] == "":
		return 0, errNoZone
	case second == 60:
		return 0, errLeapSecond
	case local.Month() != month || local.Day() != day || hour > 23 || zoneHours > 23 || max(minute, second, zoneMinutes, zoneSeconds) > 59:
		return 0, errNoSuchTime
	}
	east := time.Duration(zoneHours*3600+zoneMinutes*60+zoneSeconds) * time.Second
	if m[9] == "-" {
		east = -east
	}
	since1970 := local.Add(-east).UnixMicro() + int64(number((m[7] + "000000")[:6]))
	if since1970 < 0 {
		return 0, errBefore1970
	}
	return since1970, nil
}

func refuseNumber([]byte) (int64, error) { return 0, errTimeIsCount }

// isTimestamp is false for Kafka's -1, for the 0 of a producer that set none, and for a count in
// a finer unit than Kafka's milliseconds, which would make every later record stale.
// The ledger can store any other, so a record that is read again has the same one.
func isTimestamp(at time.Time) bool { return at.Unix() > 0 && at.Year() < 9999 }
