// Package sabotage takes one of onceward's defences out, to show that the checker
// can fail. The edits reach the compiler as an overlay, so the product has no switch for them.
package sabotage

import "github.com/onceward/onceward/chaos/internal/check"

// Sabotage is one defence taken out. Its zero value is the product as it is.
type Sabotage struct {
	Name string
	// Faults are the kinds that the defence is there for.
	Faults []string
	// Shows has the harms that follow. The checker must find one of them.
	Shows []check.Violation
	edits []edit
}

// edit replaces text that must occur exactly once in a file.
type edit struct{ file, old, new string }

var commitEarly = edit{
	"transport/kafka/poll.go",
	"err := deliver(fromKafka(records))",
	"_ = p.client.CommitRecords(ctx, records...); err := deliver(fromKafka(records))",
}

// anyFault is one whose control other sabotages have too.
var anyFault = []string{"lost-reply"}

var shardOutages = []string{"shard-down", "shard-frozen"}

// All lists the sabotages.
var All = []Sabotage{
	{
		// The gap check then stops the consumers for good, so the loss is not a quiet one.
		Name: "commit-early", Faults: []string{"kill-in-batch"}, Shows: []check.Violation{check.NoDisposition},
		edits: []edit{commitEarly},
	},
	{
		Name: "commit-early-unnoticed", Faults: []string{"kill-in-batch"}, Shows: []check.Violation{check.Lost},
		edits: []edit{commitEarly, {"internal/offsets/tracker.go", "if p.Committed > position.Next {", "if false {"}},
	},
	{
		// A worker's result counts although its lease has passed to another.
		Name: "no-lease-check", Faults: []string{"freeze-in-call"}, Shows: []check.Violation{check.Overwritten},
		edits: []edit{{"internal/entry/conclude.go", "if !c.HasLease(e) {", "if false {"}},
	},
	{
		// Two workers take one entry, and both call.
		Name: "no-head-lock", Faults: []string{"refused-call", "rebalance"}, Shows: []check.Violation{check.Doubled},
		edits: []edit{{"internal/store/lock.go", "name FOR UPDATE` + string(mode) + `", "name"}},
	},
	{
		// A batch does not see another's entry, or queues one behind an entry that is just finishing,
		// so that nothing wakes it. The unique key on entries still keeps an effect from being doubled.
		Name: "no-head-lock-in-inbox", Faults: []string{"freeze-in-batch", "late-produce"}, Shows: []check.Violation{check.WrongDisposition, check.Stuck},
		edits: []edit{{"internal/store/lock.go", "DO UPDATE SET consumer = excluded.consumer WHERE false", "DO NOTHING"}},
	},
	{
		Name: "resend-on-unknown", Faults: []string{"lost-reply"}, Shows: []check.Violation{check.Doubled},
		edits: []edit{{"retry/decide.go", `case obstacle == "" && (`, `case s.BudgetLeft || (`}},
	},
	{
		// order_by is read, and changes nothing.
		Name: "no-record-key-order", Faults: []string{"lost-reply"}, Shows: []check.Violation{check.OutOfOrder},
		edits: []edit{{"internal/entry/queue.go", "if len(key) == 0 {", "if true {"}},
	},
	{
		// The slower of two operators is taken at their word too.
		Name: "two-winners", Faults: []string{"hidden-charge"}, Shows: []check.Violation{check.WrongDecision},
		edits: []edit{
			{"internal/admin/decide.go", "case !open:", "case !open && false:"},
			{"internal/entry/decide.go", "e == nil || e.State != NeedsReview", "e == nil"},
		},
	},
	{
		// A record that is read again after a restore is taken for new work.
		Name: "no-doubt", Faults: []string{"restore"}, Shows: []check.Violation{check.Doubled},
		edits: []edit{{"internal/entry/doubt.go", "case known.Before(d.RestoredAt):", "case true: return false; case false:"}},
	},
	{
		// A process neither watches the server nor remembers what it saw committed.
		Name: "failover-unnoticed", Faults: []string{"failover"}, Shows: []check.Violation{check.Doubled},
		edits: []edit{
			{"internal/engine/consumer.go", "HoldOnFailover: s.HoldOnFailover", "HoldOnFailover: false"},
			{"internal/store/loss.go", "maps.Clone(m.reached), slices.Clone(m.calls)", "maps.Clone(map[Partition]reach{}), m.calls[:0]"},
		},
	},
	{
		// Each process has its own idea of a request's shard.
		Name: "shard-by-process", Faults: shardOutages, Shows: []check.Violation{check.Doubled},
		edits: []edit{
			{"internal/base/pg/shards.go", `"runtime"`, `"os"; "runtime"`},
			{"internal/base/pg/shards.go", "murmur2([]byte(requestID))", "murmur2(fmt.Append(nil, requestID, os.Getpid()))"},
		},
	},
	{
		// A partition goes on past the records whose shard is down.
		Name: "shard-down-passed", Faults: shardOutages, Shows: []check.Violation{check.NoDisposition},
		edits: []edit{{"internal/engine/outage.go", "if len(left) == 0 {", "if true {"}},
	},
	{
		Name: "shard-down-unsaid", Faults: shardOutages, Shows: []check.Violation{check.FalseAllClear},
		edits: []edit{{"internal/command/program/status.go", "range o.ShardsDown {", "range o.ShardsDown[:0] {"}},
	},
	{
		// The consumers stop and the repair works, but status shows no gap.
		Name: "shard-loss-unseen", Faults: []string{"shard-loss"}, Shows: []check.Violation{check.FalseAllClear},
		edits: []edit{
			{"status.go", "Gap: gaps[name] != nil, GapErr: gaps[name]", ""},
			{"status_topics.go", "c.Gap, c.GapErr = true, err", ""},
		},
	},
	{
		// A handler runs again for a record whose entry a shard has lost.
		Name: "no-parting", Faults: []string{"shard-loss"}, Shows: []check.Violation{check.Doubled},
		edits: []edit{{"internal/entry/parted.go", "if s.PartingOf == nil || d.Key == nil {", "if true {"}},
	},
	{
		Name: "no-fence", Faults: []string{"straggler"}, Shows: []check.Violation{check.Unfenced},
		edits: []edit{{"migrations/sql/00005_finishing.sql", "IF used IS NOT NULL THEN", "IF false THEN"}},
	},
	// The rest need no fault, since every run has the errands and the audit.
	{
		Name: "no-compensation", Faults: anyFault, Shows: []check.Violation{check.HalfDone},
		edits: []edit{{"internal/entry/plan.go", "range slices.Backward(p.Steps) {", "range slices.Backward(p.Steps[:0]) {"}},
	},
	{
		Name: "failed-finish-counts", Faults: anyFault, Shows: []check.Violation{check.WrongFinish},
		edits: []edit{{"internal/entry/finish.go", "if a.Err == nil {", "if true {"}},
	},
	{
		// A cancel is answered and stored, and no worker reads it.
		Name: "cancel-unread", Faults: anyFault, Shows: []check.Violation{check.BrokenCancel},
		edits: []edit{{"internal/entry/notice.go", "n.Cancel = row.Reason", ""}},
	},
	{
		// Every signal is taken for a success.
		Name: "signal-misread", Faults: anyFault, Shows: []check.Violation{check.HalfDone},
		edits: []edit{{"internal/entry/signal.go", "if last.succeeded {", "if true {"}},
	},
	{
		// Older work may run again alone.
		Name: "redo-beneath", Faults: anyFault, Shows: []check.Violation{check.OutOfOrder},
		edits: []edit{
			{"internal/entry/redo.go", "refusal = cmp.Or(refusal, obstacles[q])", "_ = q"},
			{"internal/entry/replace.go", "if higher == nil ||", "if higher == nil || e.Mend != nil ||"},
		},
	},
	{
		// A record from before the horizon runs as new.
		Name: "no-horizon", Faults: anyFault, Shows: []check.Violation{check.Doubled},
		edits: []edit{{"internal/entry/horizon.go", "if s.Horizon.IsZero() || d.NeverRan {", "if true {"}},
	},
	{
		// Pruning takes the digests too, by which a repeat is known.
		Name: "digests-pruned", Faults: anyFault, Shows: []check.Violation{check.WrongDisposition},
		edits: []edit{{"internal/store/prune.go", "attempt_version = coalesce(", "digest = sha256(digest), fingerprint = sha256(fingerprint), attempt_version = coalesce("}},
	},
	{
		Name: "status-blind", Faults: anyFault, Shows: []check.Violation{check.FalseAllClear},
		edits: []edit{{"internal/command/advice/status.go", "if len(c.Stalled) > 0 {", "if false {"}},
	},
	{
		Name: "verify-blind", Faults: anyFault, Shows: []check.Violation{check.FalseAllClear},
		edits: []edit{{"replay/verify_effects.go", "case s.Answer == retry.Absent:", "case false:"}},
	},
	{
		Name: "lost-event-unsaid", Faults: anyFault, Shows: []check.Violation{check.FalseAllClear},
		edits: []edit{{"replay/verify_outbox.go", "err = v.found(v.neverArrived(page[i], fates[i]))", ""}},
	},
	{
		Name: "compare-blind", Faults: anyFault, Shows: []check.Violation{check.FalseAllClear},
		edits: []edit{{"internal/books/join.go", "return OnlyInLedger", `return ""`}},
	},
}
