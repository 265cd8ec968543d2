package advice_test

import (
	"strings"
	"testing"

	"github.com/onceward/onceward/internal/base/cdc"
	"github.com/onceward/onceward/internal/command/advice"
	"github.com/onceward/onceward/internal/entry"
	"github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
)

func TestAHeldChangeIsOfferedOnlyItsOwnMend(t *testing.T) {
	t.Parallel()
	for reason, want := range map[string][]string{
		"table t " + cdc.Truncated:                {"dismiss"},
		"it is older; " + entry.SnapshotAgain:     {"retry"},
		entry.Unordered + ": " + entry.KeySwapped: {"dismiss", "retry"},
		entry.Unordered + ": it has no time":      {"retry", "dismiss"},
		"no request_id":                           {"retry", "retry", "dismiss"},
	} {
		var choices []string
		for _, action := range advice.ForRecord(ledger.Review{Kind: ledger.ReviewInvalid, Reason: reason}) {
			choices = append(choices, strings.Fields(action.Command)[2])
		}
		testenv.Equal(t, choices, want)
	}
}
