package kafkarules

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/onceward/onceward/inbox"
)

// RetentionMS names the setting that says how long a topic keeps its records.
const RetentionMS = "retention.ms"

// Retention reads a topic's settings. Those that lack what it needs count as hidden.
func Retention(settings map[string]string) inbox.TopicRetention {
	policy, given := settings[CleanupPolicy]
	ms, err := strconv.ParseInt(settings[RetentionMS], 10, 64)
	switch {
	case given && !strings.Contains(policy, "delete"):
		return inbox.TopicRetention{Forever: true, Compacted: compacts(policy)}
	case !given || err != nil:
		return inbox.TopicRetention{Hidden: true}
	case ms < 0 || ms > math.MaxInt64/int64(time.Millisecond):
		return inbox.TopicRetention{Forever: true}
	}
	return inbox.TopicRetention{Age: time.Duration(ms) * time.Millisecond}
}

// Denied reports the Kafka error codes with which a broker hides a topic's settings from a client.
func Denied(code int16) bool { return code == 29 || code == 31 } // topic, cluster not authorized
