package config_test

import (
	"testing"
	"time"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/command/config"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAConsumerTakesFromTheFileEachRetentionThatItLeavesOut(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	for own, want := range map[string]inbox.Retention{
		"{}":             {Payloads: 90 * day, Keys: 730 * day},
		"{payloads: 7d}": {Payloads: 7 * day, Keys: 730 * day},
		"{keys: 0}":      {Payloads: 90 * day},
	} {
		file, err := config.Parse([]byte("consumers: [{name: c, topics: [t], handler: {type: sql, statement: SELECT 1}, retention: " + own + "}]\n" +
			"retention: {payloads: 90d, keys: 730d}"))
		Must(t, err)
		Equal(t, file.Consumers[0].Settings().Retention, want)
	}
	_, err := config.Parse([]byte("retention: {keys: -1d}"))
	Fails(t, err, "line 1", "keys must be")
	Fails(t, inbox.Consumer{Name: "c", Retention: inbox.Retention{Keys: -1}}.Validate(), "cannot be negative")
}
