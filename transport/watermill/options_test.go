package watermill

import (
	"testing"
	"time"

	"github.com/onceward/onceward/internal/rig/testenv"
)

func TestAMemberWaitsLongerToJoinThanADeadOnesSessionLasts(t *testing.T) {
	for session, want := range map[time.Duration]time.Duration{0: 30 * time.Second, 45 * time.Second: 50 * time.Second} {
		driver := New(Config{SessionTimeout: session})
		testenv.Equal(t, driver.sarama(driver.consuming()).Net.ReadTimeout, want)
	}
}
