package notify_test

import (
	"fmt"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/notify"
)

func Example() {
	notifier, err := notify.New(notify.Config{
		Webhook: "https://chat.example/hooks/on-call", Every: 5 * time.Minute, ConsoleURL: "https://ops.example/onceward",
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	// App.Run then tells, beside its other work.
	_ = onceward.New(nil, nil, onceward.Config{Notify: notifier})
}
