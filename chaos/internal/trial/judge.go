package trial

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/onceward/onceward/chaos/internal/audit"
	"github.com/onceward/onceward/chaos/internal/check"
	"github.com/onceward/onceward/chaos/internal/fault"
	"github.com/onceward/onceward/chaos/internal/rig"
	"github.com/onceward/onceward/chaos/internal/writer"
)

const (
	// callsAtOnce is the default limit of one consumer.
	callsAtOnce = 16
	// manyFaults makes a run so long that the rarer decisions cannot all have been cut short.
	manyFaults = 100
)

// judge gathers the evidence, and hands it to the checker. If that is clean, the truth is known, and the audit follows.
func (t *trial) judge(ctx context.Context, team *writer.Team) error {
	t.Log.InfoContext(ctx, "checking")
	ctx, cancel := context.WithTimeout(ctx, 20*time.Minute)
	defer cancel()
	streams, err := t.gather(ctx, team)
	if err != nil {
		return err
	}
	t.result.Report = check.Check(slices.Collect(maps.Values(streams))...)
	for _, kind := range fault.OfShards {
		for _, claim := range t.Desk.Claims(kind) {
			t.result.CheckClaim(claim)
		}
	}
	if t.result.Passed() {
		t.Log.InfoContext(ctx, "auditing")
		if err := (audit.Audit{Rig: t.Rig, Destination: t.Destination, Streams: streams, Report: t.result.Report}).Run(ctx); err != nil {
			t.result.Trouble = append(t.result.Trouble, "the audit failed: "+err.Error())
		}
	}
	if t.judgeEffort(); t.result.Passed() {
		return nil
	}
	for _, s := range streams {
		to := filepath.Join(t.result.Dir, s.Name)
		err = errors.Join(err, save(to+".writes", s.Writes), save(to+".records", s.Records), save(to+".deliveries", s.Deliveries),
			save(to+".entries", s.Entries), save(to+".history", s.History), save(to+".reviews", s.Reviews), save(to+".effects", s.Effects),
			save(to+".endings", s.Endings), save(to+".decisions", s.Decisions))
	}
	return errors.Join(err, save(filepath.Join(t.result.Dir, "losses"), t.Desk.Losses()))
}

func (t *trial) gather(ctx context.Context, team *writer.Team) (map[string]check.Stream, error) {
	history, err := team.History(ctx, t.DB, t.Desk.Losses())
	if err != nil {
		return nil, err
	}
	writes := map[string][]check.Write{}
	for _, w := range history {
		writes[w.Topic] = append(writes[w.Topic], w)
	}
	streams := map[string]check.Stream{}
	for _, name := range rig.Streams {
		s := check.Stream{
			Name: name, Traits: t.Traits(name), Losses: t.Desk.Losses(),
			Writes: writes[name], Decisions: t.Desk.Decisions(name), Effects: t.Destination.Log(name),
		}
		if err := errors.Join(s.ReadTopic(ctx, t.Kafka.Direct), s.ReadDatabase(ctx, t.DB)); err != nil {
			return nil, err
		}
		streams[name] = s
	}
	return streams, nil
}

// judgeEffort objects to a run that broke no guarantee only because it tried none.
func (t *trial) judgeEffort() {
	r := t.result
	// Handing everything to a person is safe. A fault can catch all the calls in flight, and now and
	// then one lands after its last lookup.
	if r.Escalated > callsAtOnce*t.Faults || r.Needless > t.Faults/20 {
		r.Trouble = append(r.Trouble, fmt.Sprintf("%d entries went to review, %d of them needlessly", r.Escalated, r.Needless))
	}
	happened := func(kind string) bool { return r.Faults[kind] > 0 }
	unspoken := func(kind string) bool { return happened(kind) && t.Desk.Claims(kind) == nil }
	lostCalls, hiddenCharges := happened("lost-call"), happened("hidden-charge")
	for what, missed := range map[string]bool{
		"no lost call was retried":                  lostCalls && r.Resolutions[string(check.Retry)] == 0,
		"no person found a hidden charge":           hiddenCharges && r.Resolutions[string(check.Succeeded)] == 0,
		"no lookup found a hidden charge":           hiddenCharges && r.Resolutions[check.FoundByLookup]+r.Choices[check.Reconcile] == 0,
		"no review stayed open":                     (lostCalls || hiddenCharges) && r.InReview == 0,
		"no restore forgot a call":                  len(t.Desk.Losses()) > 0 && r.ForgottenCalls == 0,
		"no effect parted from its entry":           happened("shard-loss") && r.PartedEffects == 0,
		"status never spoke of a shard in trouble":  slices.ContainsFunc(fault.OfShards, unspoken),
		"the first release took no delivery":        len(t.Released) > 0 && r.ByRelease == 0,
		"retention pruned nothing":                  r.Pruned == 0,
		"no mend had an effect":                     r.Reruns == 0,
		"no conflict was accepted":                  t.Faults >= manyFaults && r.Choices[check.Accept] == 0,
		"compare settled nothing":                   t.Faults >= manyFaults && hiddenCharges && r.Settlements == 0,
		"no cancel stopped work":                    r.Outcomes["CANCELLED"] == 0,
		"no signal ended a step without a lookup":   r.SignalsHeard == 0,
		"no payload was corrected":                  r.Choices[check.Amend] == 0,
		"no work was compensated, or none rejected": r.Outcomes["COMPENSATED"] == 0 || r.Outcomes["REJECTED"] == 0,
	} {
		if missed {
			r.Trouble = append(r.Trouble, what)
		}
	}
}

// save writes one row to a line, so that grep finds a request's whole story.
func save[T any](name string, rows []T) error {
	file, err := os.Create(name + ".jsonl")
	if err != nil {
		return err
	}
	buffer := bufio.NewWriter(file)
	lines := json.NewEncoder(buffer)
	for _, row := range rows {
		_ = lines.Encode(row) // Flush reports a failed write
	}
	return errors.Join(buffer.Flush(), file.Close())
}
