package statement

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/onceward/onceward/internal/base/sheet"
)

const dayFirst, monthFirst, yearFirst = "dmy", "mdy", "ymd"

// dateHabits is what a source's dates have shown so far.
type dateHabits struct {
	// doubt is the error for the first date that needs the order to be known.
	doubt error
	// The last date is kept, since rows of one day come together.
	last     string
	readings [2]int64
}

var (
	dateForm = regexp.MustCompile(`^(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?(\d{1,4}|[A-Za-z]{3,9})[-/. ] ?(\d{1,2}|[A-Za-z]{3,9})[-/., ] ?(\d{1,4})(?:(?:T|,? +)(.+))?$`)
	timeForm = regexp.MustCompile(`(?i)^(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?[ \x{202f}]?([AP]M)? ?(Z|UTC|GMT)?(?:([-+]\d\d):?(\d\d)?)?( ?[A-Z]{2,5})?$`)
)

func (r *reader) readDate(row *Row, text string) error {
	if text == "" || text != r.dates.last {
		first, second, err := r.readingsOf(text)
		if err != nil {
			return fmt.Errorf("%q is %.40q, %w", r.Date, text, err)
		}
		r.dates.last, r.dates.readings = text, [2]int64{first.UnixMicro(), second.UnixMicro()}
	}
	row.DayFirst, row.MonthFirst = r.dates.readings[0], r.dates.readings[1]
	if row.DayFirst != row.MonthFirst && r.dates.doubt == nil {
		r.dates.doubt = sheet.ErrorAt(row.Line, "%q is %.40q, which may begin with the day or the month; give --date-order dmy or mdy", r.Date, text)
	}
	return nil
}

// dateError follows the quoted value.
type dateError string

func (e dateError) Error() string { return string(e) }

const errNoDate dateError = "which is not a date such as 2026-10-31 or 31/10/2026 14:05; if the row is no write, leave it out with --where"

// readingsOf returns the moment with the day first, and with the month first. They are equal unless the text leaves that open.
func (r *reader) readingsOf(text string) (first, second time.Time, err error) {
	if at, ok := r.stamp(text); ok {
		return at, at, nil
	}
	parts := dateForm.FindStringSubmatch(text)
	if n := number(text); n > 30_000 && n < 80_000 {
		return first, second, dateError("a spreadsheet's count of days, which may start in 1900 or in 1904; format the column as a date, and save it again")
	}
	if parts == nil {
		return first, second, errNoDate
	}
	a, b, c, clock := parts[1], parts[2], parts[3], parts[4]
	switch {
	case a[0] > '9':
		first, err = r.moment(c, a, b, clock)
	case len(a) == 4, r.Order == yearFirst && len(c) < 4:
		first, err = r.moment(a, b, c, clock)
	case b[0] > '9':
		first, err = r.moment(c, b, a, clock)
	case len(c) < 4 && r.Order == "":
		err = dateError("whose year may come first or last; give --date-order dmy, mdy or ymd")
	default:
		return r.eitherWay(a, b, c, clock)
	}
	return first, first, err
}

func (r *reader) eitherWay(a, b, year, clock string) (first, second time.Time, err error) {
	first, notDayFirst := r.moment(year, b, a, clock)
	second, notMonthFirst := r.moment(year, a, b, clock)
	shown := dayFirst
	switch {
	case notDayFirst != nil && notMonthFirst != nil:
		return first, second, notDayFirst
	case notDayFirst == nil && notMonthFirst == nil && r.order != yearFirst:
		return first, second, nil
	case notDayFirst != nil:
		first, shown = second, monthFirst
	}
	if r.order = cmp.Or(r.order, shown); r.order != shown {
		err = dateError("but --date-order, or an earlier date, says that the order is " + r.order)
	}
	return first, first, err
}

// stamp reads the forms that programs write. The count of digits tells them apart.
func (r *reader) stamp(text string) (time.Time, bool) {
	n, err := strconv.ParseInt(text, 10, 64)
	layout := time.RFC3339
	switch {
	case err != nil && len(text) == len(time.DateTime):
		layout = time.DateTime
	case err != nil:
	case len(text) == 10:
		return time.Unix(n, 0), true
	case len(text) == 13:
		return time.UnixMilli(n), true
	case len(text) == 8, len(text) == 14:
		layout = "20060102150405"[:len(text)]
	}
	at, err := time.ParseInLocation(layout, text, cmp.Or(r.Zone, time.UTC))
	return at, err == nil && at.Year() >= 1970 && at.Year() < 2200
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // A part that was left out is 0.
	return n
}

func (r *reader) moment(year, month, day, clock string) (time.Time, error) {
	y, m, d := number(year), time.Month(number(month)), number(day)
	if len(year) == 2 {
		y += 2000
	}
	for named := time.January; m == 0 && named <= time.December; named++ {
		if strings.HasPrefix(strings.ToLower(named.String()), strings.ToLower(month)) {
			m = named
		}
	}
	t := timeForm.FindStringSubmatch(cmp.Or(clock, "0:00"))
	if t == nil || y < 1970 || m < 1 || m > 12 || time.Date(y, m, d, 0, 0, 0, 0, time.UTC).Day() != d {
		return time.Time{}, errNoDate
	}
	hour, minute, second, zone := number(t[1]), number(t[2]), number(t[3]), cmp.Or(r.Zone, time.UTC)
	switch {
	case hour > 23, minute > 59, second > 60, t[5] != "" && hour > 12:
		return time.Time{}, errNoDate
	case t[7] != "":
		zone = time.FixedZone("", number(t[7])*3600+number(t[7][:1]+t[8])*60)
	case t[6] != "":
		zone = time.UTC
	case t[9] != "" && r.Zone == nil:
		return time.Time{}, dateError("and such letters can name several zones; give --zone, such as America/Chicago")
	}
	if t[5] != "" {
		hour %= 12
	}
	if strings.EqualFold(t[5], "PM") {
		hour += 12
	}
	return time.Date(y, m, d, hour, minute, second, number((t[4] + "000000000")[:9]), zone), nil
}
