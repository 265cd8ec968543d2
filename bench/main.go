// Bench measures Onceward beside what people use today, on its own PostgreSQL and Apache Kafka.
//
//	go run -C bench . --help
//
// rows.go lists what is compared. Each row names two sides, and a side is a function that makes
// one trial: it prepares a fresh database, times the work, and checks that every event had its
// effect exactly once. The files named peer_* hold the other products, and their settings.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime/pprof"
	"slices"
	"syscall"

	"github.com/onceward/onceward/bench/internal/report"
)

func main() {
	log.SetFlags(0)
	o, err := parseOptions(os.Args[1:], os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return
	}
	if err == nil {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		err = run(ctx, o)
		stop()
	}
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(ctx context.Context, o options) error {
	if o.cpuProfile != "" {
		file, err := os.Create(o.cpuProfile)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	results, err := obtain(ctx, o)
	if err == nil {
		err = show(results, o)
	}
	if err == nil && slices.ContainsFunc(results.Rows, func(r report.Row) bool { return r.Error != "" }) {
		err = errors.New("some rows failed")
	}
	return err
}

func obtain(ctx context.Context, o options) (results report.Results, err error) {
	if o.from == "" {
		return measure(ctx, o)
	}
	saved, err := os.ReadFile(o.from)
	if err != nil {
		return results, err
	}
	if err := json.Unmarshal(saved, &results); err != nil || len(results.Rows) == 0 {
		return results, errors.Join(fmt.Errorf("%s does not hold what --json prints", o.from), err)
	}
	return results, nil
}

func show(results report.Results, o options) (err error) {
	switch {
	case o.json:
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(results)
	case results.Sweep:
		_, err = fmt.Print(results.SweepTable())
	case o.markdown:
		_, err = fmt.Print(results.Markdown())
	default:
		_, err = fmt.Print(results.Text())
	}
	if err == nil && o.svg != "" {
		err = os.WriteFile(o.svg, []byte(results.Chart()), 0o644)
	}
	return err
}
