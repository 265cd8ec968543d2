package rig

import (
	"context"
	"fmt"
	"time"

	"github.com/onceward/onceward/internal/base/loop"
)

// startPatience is how long anything may take to come up, on a machine that is busy.
const startPatience = 3 * time.Minute

// Await repeats try until it succeeds.
func Await(ctx context.Context, what string, try func(context.Context) error) error {
	for began := time.Now(); ; {
		once, cancel := context.WithTimeout(ctx, 5*time.Second)
		err := try(once)
		if cancel(); err == nil {
			return nil
		}
		if !loop.Sleep(ctx, 250*time.Millisecond) || time.Since(began) > startPatience {
			return fmt.Errorf("waiting for %s: %w", what, err)
		}
	}
}
