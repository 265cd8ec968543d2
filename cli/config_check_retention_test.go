package cli_test

import (
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestConfigCheckWarnsOfARetentionOfMinutes(t *testing.T) {
	t.Parallel()
	check := func(retention string) checked {
		return checkConfig(t, nil, "retention: "+retention+"\nconsumers: [{name: desk, topics: t, handler: reviewqueue}]", "--offline").exits(0)
	}
	check("{payloads: 3m}").says("warning", "1: retention.payloads is 3m0s", "90d")
	check("{keys: 24m}").says("warning", "retention.keys is 24m0s")
	Equal(t, check("{payloads: 1d}").findings["warning"], nil)
}
