// Command chaos runs real onceward processes on PostgreSQL and Apache Kafka under seeded faults,
// lets them heal, and checks every guarantee against what happened. It needs Linux, Java, Maven and git.
//
//	go run -C chaos .                                  # each kind of fault once
//	go run -C chaos . --events 1100000 --faults 320    # the long run
//	go run -C chaos . --sabotage all                   # show that the checker can fail
//
// It exits 0 if the run passed, or every control passed and every sabotage was caught; 1 if not; and 2 on bad usage.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/onceward/onceward/chaos/internal/trial"
)

func main() {
	c, err := parse(os.Args[1:], os.Stderr)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return
	case err != nil:
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends it at once
	if err := c.run(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "chaos:", err)
		os.Exit(1)
	}
}

func (c command) run(ctx context.Context) error {
	failed, clean := 0, controls{}
	for _, options := range c.trials {
		result, err := trial.Run(ctx, options)
		if err != nil {
			return err
		}
		v := clean.judge(options, result)
		if !v.OK {
			failed++
		} else if !c.keep {
			if err := result.Discard(); err != nil {
				return err
			}
		}
		if err := v.print(os.Stdout, c.json); err != nil {
			return err
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d runs failed", failed, len(c.trials))
	}
	return nil
}
