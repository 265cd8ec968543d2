package text

import (
	"strconv"
	"time"
)

// Days writes a duration as [ParseDuration] reads it, in days if it is a whole number of them.
func Days(d time.Duration) string {
	const day = 24 * time.Hour
	if d > 0 && d%day == 0 {
		return strconv.FormatInt(int64(d/day), 10) + "d"
	}
	return d.String()
}
