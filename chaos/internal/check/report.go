package check

import "fmt"

// Violation is a way to break a guarantee.
type Violation string

const (
	// Lost is a committed event that is not on the topic, or work that is neither done nor in the ledger's care.
	Lost Violation = "lost"
	// Doubled is each effect of a key after its first, unless a person ordered it.
	Doubled Violation = "doubled"
	// OutOfOrder is an event that overtook an earlier one of its record key, or an effect that
	// followed a higher revision's, or did not wait for earlier work of its record key where it must.
	OutOfOrder Violation = "out_of_order"
	// Phantom is a record, a delivery or an effect that no committed event accounts for.
	Phantom Violation = "phantom"
	// NoDisposition is a record that the audit trail does not have.
	NoDisposition Violation = "no_disposition"
	// WrongDisposition is a disposition, or a review, that does not follow from the request's earlier deliveries.
	WrongDisposition Violation = "wrong_disposition"
	// WrongEntry is an entry that disagrees with its deliveries or with its effect.
	WrongEntry Violation = "wrong_entry"
	// Overwritten is a result that was written over a newer one, by a worker that had lost its lease.
	Overwritten Violation = "overwritten"
	// WrongDecision is a review whose end disagrees with what the operators said, or were told.
	WrongDecision Violation = "wrong_decision"
	// Stuck is an unfinished entry that does not wait, visibly, for a person.
	Stuck Violation = "stuck"
	// HalfDone is a step or a row that stands although its work did not succeed, or is gone although it did.
	HalfDone Violation = "half_done"
	// BrokenCancel is work that went on after a cancel had promised otherwise.
	BrokenCancel Violation = "broken_cancel"
	// WrongFinish is an outcome that did not reach the consumer's own table exactly once.
	WrongFinish Violation = "wrong_finish"
	// Unfenced is work that the first release did for a consumer that it would get wrong.
	Unfenced Violation = "unfenced"
	// FalseAllClear is something wrong that status, verify or compare did not report.
	FalseAllClear Violation = "false_all_clear"
	// FalseAlarm is something that one of them reported, and that is not so.
	FalseAlarm Violation = "false_alarm"
)

// Violations lists them all.
var Violations = []Violation{
	Lost, Doubled, OutOfOrder, Phantom, NoDisposition, WrongDisposition, WrongEntry, Overwritten, WrongDecision, Stuck,
	HalfDone, BrokenCancel, WrongFinish, Unfenced, FalseAllClear, FalseAlarm,
}

const examplesOfEach = 3

// Report is the verdict on a run.
type Report struct {
	// Violations has every count, zero or not.
	Violations map[Violation]int `json:"violations"`
	// Examples describes the first few of each.
	Examples []string `json:"examples,omitempty"`

	Events       map[Fate]int   `json:"events"`
	Records      int            `json:"records"`
	Dispositions map[string]int `json:"dispositions"`
	// ByRelease counts the deliveries that the first release's binary took.
	ByRelease int `json:"by_release"`
	// Outcomes counts the finished entries. Retention has emptied Pruned of them, and then removed ForgottenKeys.
	Outcomes      map[string]int `json:"outcomes"`
	Pruned        int            `json:"pruned"`
	ForgottenKeys int            `json:"forgotten_keys"`
	Effects       int            `json:"effects"`
	// Reruns is the part of Effects that a person ordered.
	Reruns int `json:"reruns"`
	// ForgottenCalls is the part that the destination took, and a restore then wiped from the ledger.
	ForgottenCalls int `json:"forgotten_calls"`
	// PartedEffects is the part that a handler wrote, and whose entries a shard then lost.
	PartedEffects int `json:"parted_effects"`
	// OutsideEffects is the part of Effects that the destination logged.
	OutsideEffects int `json:"outside_effects"`
	// InLine counts those that had to follow another of their record key, and did.
	InLine int `json:"in_line"`
	// LateResults counts those that the ledger kept as evidence, from workers that had lost their leases.
	LateResults int `json:"late_results"`
	// InReview counts the entries that wait for a person, and BehindReview those that wait for them.
	InReview     int `json:"in_review"`
	BehindReview int `json:"behind_review"`
	// Escalated counts each time that an entry went to review, whatever became of it. It leaves out those
	// that the run asked for, with a payload or with a restore.
	Escalated int `json:"escalated"`
	// Needless is the part of Escalated that the engine could have settled by itself: transactional
	// work, which never fails here, effects that a lookup would find, and doubts that an authoritative one ends.
	Needless int `json:"needless"`
	// Resolutions counts how reviews of unknown outcomes ended.
	Resolutions map[string]int `json:"resolutions"`
	// Choices counts what operators said and Onceward took, and Replies what they were told.
	Choices map[Choice]int `json:"choices"`
	Replies map[Reply]int  `json:"replies"`
	// Settlements counts the reviews that compare closed, and SignalsHeard the signals that ended a step with no lookup after them.
	Settlements  int `json:"settlements"`
	SignalsHeard int `json:"signals_heard"`
	// Claims counts the reports of status, verify and compare that were held against the truth.
	Claims int `json:"claims"`
}

// Passed reports that no guarantee was broken.
func (r *Report) Passed() bool { return len(r.Examples) == 0 }

// Check judges the streams.
func Check(streams ...Stream) *Report {
	r := &Report{
		Violations: map[Violation]int{}, Events: map[Fate]int{}, Dispositions: map[string]int{}, Outcomes: map[string]int{},
		Resolutions: map[string]int{}, Choices: map[Choice]int{}, Replies: map[Reply]int{},
	}
	for _, v := range Violations {
		r.Violations[v] = 0
	}
	for _, s := range streams {
		c := &checker{Stream: s, report: r}
		c.checkTopic()
		c.checkFence()
		c.checkDecisions()
		c.checkMends()
		c.checkEffects()
		if c.Pruned {
			c.checkEntries(c.replayEntries())
		} else {
			c.checkAuditTrail()
			c.checkEntries(c.replayDeliveries())
		}
		c.checkLines()
		c.checkUnknownWrites()
		c.checkCancels()
		c.checkSignals()
		c.checkEndings()
		c.checkUnfinished()
		c.checkHistory()
	}
	return r
}

// checker judges one stream. Each check fills in what the later ones need.
type checker struct {
	Stream
	report *Report
	// committed has the writes that committed, or may have, by event id. published has where each first appears.
	committed map[string]*Write
	published map[string]Position
	// closers has the decision that closed each review, and gaveUp the keys for which that was [Failed].
	closers map[int64]Decision
	gaveUp  map[Key]bool
	// mends has the latest mend of each key that has had one.
	mends   map[Key]mend
	origins map[Run]origin
	// effects has each key's, in their order.
	effects map[Key][]*Effect
}

func (c *checker) found(v Violation, about Key, format string, args ...any) {
	c.report.found(v, fmt.Sprintf("%s, %s revision %d: %s", c.Name, about.Request, about.Revision, fmt.Sprintf(format, args...)))
}

func (r *Report) found(v Violation, example string) {
	if r.Violations[v]++; r.Violations[v] <= examplesOfEach {
		r.Examples = append(r.Examples, fmt.Sprintf("%s: %s", v, example))
	}
}
