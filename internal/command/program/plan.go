package program

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/onceward/onceward/internal/base/canon"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/retry"
)

type planView struct {
	Action           string  `json:"action"`
	DelayMS          int64   `json:"delay_ms"`
	JitterMS         int64   `json:"jitter_ms"`
	EscalationReason *string `json:"escalation_reason"`
	NextRetryAt      *string `json:"next_retry_at"`
	KeyPreserved     bool    `json:"idempotency_key_preserved"`
}

func (p *Program) retryCommand() *cobra.Command {
	var (
		at   string
		seed uint64
	)
	cmd := &cobra.Command{
		Use:   "plan",
		Short: "Say whether and when to retry a failed HTTP call",
		Long: `Say whether and when to retry a failed HTTP call. Each JSON object on standard input gets one in reply.

Required: status_code (0 for no reply), retry_count, max_retries, latency_budget_ms.
Optional: retry_after_header, error_type, idempotency_key.`,
		Example: `  echo '{"status_code": 429, "retry_count": 1, "max_retries": 5, "latency_budget_ms": 30000}' | onceward retry plan`,
	}
	cmd.Flags().StringVar(&at, "now", "", "plan as of this `time`: "+text.TimeForms)
	cmd.Flags().Uint64Var(&seed, "seed", 0, "draw the jitter from this `number`, so that it can be repeated")
	cmd.RunE = p.Action(func(ctx context.Context, _ []string) error {
		now, random := time.Now, rand.Float64
		if at != "" {
			fixed, err := text.ParseTime(at, time.Now())
			if err != nil {
				return Usagef("--now must be %s", text.TimeForms)
			}
			now = func() time.Time { return fixed }
		}
		if cmd.Flags().Changed("seed") {
			random = rand.New(rand.NewPCG(seed, 0)).Float64
		}
		return p.plan(ctx, now, random)
	})
	return group("retry", "Plan retries for a caller outside the ledger", cmd)
}

func (p *Program) plan(ctx context.Context, now func() time.Time, random func() float64) error {
	input := bufio.NewReader(text.AsUTF8(Interruptible(ctx, p.Stdin)))
	if r, _, err := input.ReadRune(); err == nil && r != '\ufeff' {
		_ = input.UnreadRune()
	}
	objects := jsontext.NewDecoder(input)
	for n := 1; ; n++ {
		object, err := objects.ReadValue()
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, io.EOF) && n > 1:
			return nil
		case errors.Is(err, io.EOF):
			return Usagef("standard input is empty; it must hold a JSON object")
		case err != nil:
			return Usagef("object %d is not valid JSON: %s", n, strings.TrimPrefix(err.Error(), "jsontext: "))
		}
		request, err := readPlanRequest(object)
		var plan retry.PlanResult
		if err == nil {
			plan, err = retry.Plan(request, now(), random())
		}
		if err != nil {
			return Usagef("object %d: %w", n, err)
		}
		view := planView{"escalate", plan.Delay.Milliseconds(), plan.Jitter.Milliseconds(), OrNull(plan.EscalationReason), nil, plan.KeyPreserved}
		if plan.Retry {
			view.Action, view.NextRetryAt = "retry", new(plan.At.UTC().Format("2006-01-02T15:04:05.000Z"))
		}
		if err := Encoder(p.Stdout).Encode(view); err != nil {
			return err
		}
	}
}

func readPlanRequest(object []byte) (r retry.PlanRequest, err error) {
	fields := map[string]canon.Value{}
	if canon.Members(object, func(name []byte, value canon.Value) { fields[string(name)] = value }) != nil {
		return r, errors.New("it is not a JSON object")
	}
	var faults []error
	// number saturates: past int64, one count is as large as another.
	number := func(name string) int64 {
		value, given := fields[name]
		delete(fields, name)
		digits, whole := canon.Integer(value, 1000)
		if !given {
			faults = append(faults, fmt.Errorf("%s is missing", name))
		} else if !whole {
			faults = append(faults, fmt.Errorf("%s must be a whole number", name))
		}
		n, _ := strconv.ParseInt(digits, 10, 64)
		return n
	}
	optional := func(name string) string {
		value, given := fields[name]
		delete(fields, name)
		s, isText := value.Text()
		if name == "retry_after_header" && value.IsNumber() {
			return string(value)
		}
		if given && !isText && !value.IsNull() {
			faults = append(faults, fmt.Errorf("%s must be text or null", name))
		}
		return s
	}
	const longest = math.MaxInt64 / int64(time.Millisecond)
	r = retry.PlanRequest{
		StatusCode: int(min(max(number("status_code"), math.MinInt32), math.MaxInt32)),
		RetryCount: number("retry_count"), MaxRetries: number("max_retries"),
		LatencyBudget: time.Duration(min(max(number("latency_budget_ms"), -longest), longest)) * time.Millisecond,
		RetryAfter:    optional("retry_after_header"), ErrorType: optional("error_type"), IdempotencyKey: optional("idempotency_key"),
	}
	for name := range fields {
		faults = append(faults, fmt.Errorf("%.40q is not a known field", name))
	}
	if len(faults) > 0 {
		return r, errors.New(strings.ReplaceAll(errors.Join(faults...).Error(), "\n", "; "))
	}
	return r, nil
}

// Interruptible lets a signal end a read from a terminal or a quiet pipe.
func Interruptible(ctx context.Context, file io.Reader) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(writer, file)
		writer.CloseWithError(err)
	}()
	return reader
}
