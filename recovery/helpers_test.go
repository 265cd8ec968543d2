package recovery_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/handlers/webhook"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
	"github.com/onceward/onceward/retry"
)

func TestMain(m *testing.M) {
	if script := os.Getenv(victimVar); script != "" {
		victim(script)
	}
	if script := os.Getenv(finishVictimVar); script != "" {
		finishVictim(script)
	}
	RunAtOnce(4)
	Main(m)
}

// rig is a consumer called c, whose steps call a real HTTP server. Its waits are an hour, so
// that only pass moves time.
type rig struct {
	*DB
	t        *testing.T
	dest     *Destination
	consumer onceward.Consumer
	effect   recovery.Effect
	logged   *Buffer
	// transport is nil unless the consumer has topics.
	transport onceward.Transport
}

func newRig(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	return rigOn(t, ClockedDatabase(t))
}

func rigOn(t *testing.T, db *DB) *rig {
	r := &rig{DB: db, t: t, dest: NewDestination(t), consumer: onceward.Consumer{
		Name: "c", Retry: retry.Policy{Attempts: 3, Waits: []time.Duration{time.Hour}},
	}}
	r.effect.Steps = []recovery.Step{r.step("send")}
	return r
}

// httpStep has a lookup and a compensation. Its breaker never opens.
func httpStep(url, name string) recovery.Step {
	step, err := webhook.New(webhook.Config{URL: url, LookupURL: url + "/?key={key}"})
	if err != nil {
		panic(err)
	}
	post := step.Do
	step.Name, step.Settle, step.Dependency = name, time.Hour, recovery.NewDependency(retry.Limits{Failures: 1 << 30})
	step.Compensate = func(ctx context.Context, call recovery.Call) error {
		_, err := post(ctx, call)
		return err
	}
	return step
}

func (r *rig) step(name string) recovery.Step { return httpStep(r.dest.URL, name) }

func (r *rig) steps(names ...string) {
	r.effect.Steps = nil
	for _, name := range names {
		r.effect.Steps = append(r.effect.Steps, r.step(name))
	}
}

// only returns the step of a single-step effect.
func (r *rig) only() *recovery.Step { return &r.effect.Steps[0] }

// app is a new process, as it were, with the effect as it stands now.
func (r *rig) app() *onceward.App {
	log, logged := Log(r.t)
	r.logged = logged
	app := onceward.New(r.Pool, r.transport, onceward.Config{Logger: log, RelayElsewhere: true})
	app.Perform(r.consumer, r.effect)
	return app
}

// tracedApp is a process with a pool of its own, whose statements the tracer sees.
func (r *rig) tracedApp(tracer pgx.QueryTracer) *onceward.App {
	cfg := r.Config()
	cfg.ConnConfig.Tracer = tracer
	pool, err := pgxpool.NewWithConfig(r.t.Context(), cfg)
	Must(r.t, err)
	r.t.Cleanup(pool.Close)
	log, _ := Log(r.t)
	app := onceward.New(pool, nil, onceward.Config{Logger: log})
	app.Perform(r.consumer, r.effect)
	return app
}

// key turns A1 into revision 1 of request A.
func key(spec string) onceward.Key {
	return onceward.Key{RequestID: spec[:len(spec)-1], Revision: int64(spec[len(spec)-1] - '0'), Operation: "op"}
}

func (r *rig) submit(specs ...string) {
	r.t.Helper()
	for _, spec := range specs {
		_, err := r.app().Submit(r.t.Context(), "c", key(spec), []byte(`{"cents": 5}`))
		Must(r.t, err)
	}
}

// run submits the work, and does all that is due.
func (r *rig) run(specs ...string) {
	r.t.Helper()
	r.submit(specs...)
	ctx, cancel := context.WithTimeout(r.t.Context(), Patience)
	defer cancel()
	_, err := r.app().Drain(ctx)
	Must(r.t, err)
}

// pass makes d go by, and does all that is then due.
func (r *rig) pass(d time.Duration) {
	r.t.Helper()
	r.Advance(d)
	r.run()
}

func (r *rig) report(spec string) ledger.Report {
	r.t.Helper()
	report, err := ledger.Open(r.Pool, ledger.Config{}).Report(r.t.Context(), "c", key(spec))
	Must(r.t, err)
	return report
}

// is checks an entry's outcome, else the kind of its review, else its state.
func (r *rig) is(spec, want string) {
	r.t.Helper()
	if report := r.report(spec); standing(report) != want {
		r.t.Fatalf("%s is %s (%s), not %s; its history: %q", spec, standing(report), report.Reason, want, r.history(spec))
	}
}

func standing(report ledger.Report) string {
	switch report.State {
	case ledger.Recorded:
		return string(report.Outcome)
	case ledger.NeedsReview:
		return "review " + string(report.Review.Kind)
	default:
		return string(report.State)
	}
}

func (r *rig) history(spec string) (lines []string) {
	r.t.Helper()
	for _, h := range r.report(spec).History {
		lines = append(lines, fmt.Sprint(h.Kind, " ", h.State))
	}
	return lines
}

// brief turns c|A|1|op|send into A1 send.
func brief(outsideKey string) string {
	parts := strings.SplitN(outsideKey, "|", 5)
	return parts[1] + parts[2] + " " + parts[4]
}

// wrote checks what the destination itself says took effect, in order.
func (r *rig) wrote(want ...string) {
	r.t.Helper()
	var got []string
	for _, k := range r.dest.Writes() {
		got = append(got, brief(k))
	}
	Equal(r.t, got, want)
}

func (r *rig) posts() int { return len(r.dest.Posts()) }

// script deals with the POSTs whose keys end in the given ways, and writes the rest.
func (r *rig) script(acts map[string]func(*Post)) {
	r.dest.OnPost(func(p *Post) {
		for suffix, act := range acts {
			if strings.HasSuffix(p.Key, suffix) {
				act(p)
				return
			}
		}
		p.Write()
	})
}

func loseReply(p *Post)   { p.Write(); p.HangUp() }
func loseRequest(p *Post) { p.HangUp() }

func answer(status int, headers ...string) func(*Post) {
	return func(p *Post) { p.Answer(status, "", headers...) }
}

// once acts on a key's first POST, and writes the later ones.
func once(act func(*Post)) func(*Post) {
	return func(p *Post) {
		if p.N == 1 {
			act(p)
		} else {
			p.Write()
		}
	}
}

func (r *rig) decide(spec string, d recovery.Decision) error {
	r.t.Helper()
	_, err := r.app().Operator("ops").Decide(r.t.Context(), r.report(spec).Review.ID, d)
	return err
}

func (r *rig) reconcile() (lines []string) {
	r.t.Helper()
	for _, got := range Collect(r.t, r.app().Reconcile(r.t.Context(), "c")) {
		lines = append(lines, fmt.Sprint(got.Key.RequestID, " ", got.Lookup, " ", got.Resolved, " ", got.State))
	}
	return lines
}

// anHour is just past the rig's waits and settling time.
const anHour = time.Hour + time.Second
