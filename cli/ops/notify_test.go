package ops_test

import (
	"strings"
	"testing"

	"github.com/onceward/onceward/cli/ops"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAConfiguredNotifierIsRefusedAndNotLinked(t *testing.T) {
	file := WriteFile(t, "notify: {webhook: 'http://chat.example'}")
	Contains(t, mount(ops.Run).exits(t, 2, ops.Options{}, "run --config "+file), "line 1", "has no notify", "mount cli.Run")
	Equal(t, strings.Contains(goTool(t, "list", "-deps", "."), "onceward/notify\n"), false)
}
