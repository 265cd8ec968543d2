package ops_test

import (
	"testing"

	"github.com/onceward/onceward/cli/ops"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestAFileOfIDsIsLeftToTheFullProgram(t *testing.T) {
	Contains(t, mount(ops.Run).exits(t, 2, ops.Options{}, "erase "+WriteFile(t, "R1\n")), "run `onceward erase FILE`")
}
