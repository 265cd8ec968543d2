package inbox_test

import (
	"context"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/admin"
	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/entry"
	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/ledger"
)

// The times of the records count from this microsecond.
const epoch = 1_700_000_000_000_000

// logged is a consumer whose revisions come from a log. It notes what its handler is given for each request.
type logged struct {
	*rig
	applied map[string][]string
}

func newLogged(t *testing.T, change func(*inbox.Consumer)) *logged {
	t.Helper()
	return loggedOn(newRig(t, change))
}

func loggedOn(r *rig) *logged {
	l := &logged{r, map[string][]string{}}
	l.hook = func(ctx context.Context, tx pgx.Tx, w inbox.Work) error {
		err := obey(ctx, tx, w)
		if payload := string(w.JSON()); err == nil && w.JSON() != nil {
			l.applied[w.Key.RequestID] = append(l.applied[w.Key.RequestID], payload)
		} else if err == nil {
			l.applied[w.Key.RequestID] = append(l.applied[w.Key.RequestID], "-")
		}
		return err
	}
	return l
}

// take returns each delivery's disposition and revision. A preview must foresee them, and a verification find them.
func (l *logged) take(records ...event.Record) string {
	l.t.Helper()
	words := func(results []inbox.Result) (all []string) {
		for _, r := range results {
			word, _, _ := strings.Cut(strings.ToLower(string(r.Disposition)), "_")
			if r.Key != (event.Key{}) {
				word += fmt.Sprint(":", r.Key.Revision%epoch)
			}
			all = append(all, word)
		}
		return all
	}
	preview := l.inbox.Preview()
	defer preview.Close()
	var foreseen []inbox.Result
	for _, r := range records {
		results, err := preview.Deliver(l.t.Context(), r)
		Must(l.t, err)
		foreseen = append(foreseen, results...)
	}
	got := words(l.send(records...))
	Equal(l.t, words(foreseen), got)
	if l.consumer.KeepPayloads == "" {
		Equal(l.t, slices.Contains(l.audited(records...), false), false)
	}
	return strings.Join(got, " ")
}

func (l *logged) audited(records ...event.Record) []bool {
	l.t.Helper()
	found, err := (*engine.Consumer)(l.inbox).Audited(l.t.Context(), records...)
	Must(l.t, err)
	return found
}

// decideAll returns what became of each open review. A dry run must foresee how many stay open.
func (l *logged) decideAll(choice entry.Choice) (said []string) {
	l.t.Helper()
	o := admin.Operator{Pool: l.Pool, Name: "ann", Consumers: map[string]*engine.Consumer{"c": (*engine.Consumer)(l.inbox)}}
	var runs [2][]string
	for i, dryRun := range []bool{true, false} {
		for _, d := range Collect(l.t, o.DecideAll(l.t.Context(), ledger.ReviewFilter{}, 0, entry.Decision{Choice: choice, DryRun: dryRun})) {
			word := string(d.Outcome)
			if d.Refusal != nil {
				word = "open"
			}
			runs[i] = append(runs[i], word)
		}
	}
	Equal(l.t, runs[0], runs[1])
	return runs[1]
}

// remake does to the position of partition 0 what a subscription does when it finds a new log.
func (l *logged) remake(times int) {
	l.Do(fmt.Sprintf(`SET LOCAL ledger.writer = 'on';
		INSERT INTO onceward.positions (consumer, topic, record_partition, first_offset, next_offset, rewinds) VALUES ('c', 't', 0, 0, 1000, %d)
		ON CONFLICT ON CONSTRAINT one_position_per_partition DO UPDATE SET rewinds = excluded.rewinds`, times))
}

// at turns "K=v 0/5 @7" into the record of key K at offset 5 of partition 0, written at millisecond 7. The value - is null.
func at(specs ...string) (records []event.Record) {
	for _, spec := range specs {
		var (
			content string
			ms      int64
			r       = event.Record{Topic: "t", Position: &event.Position{}}
		)
		if _, err := fmt.Sscanf(spec, "%s %d/%d @%d", &content, &r.Position.Partition, &r.Position.Offset, &ms); err != nil {
			panic(err)
		}
		key, value, _ := strings.Cut(content, "=")
		if r.Key, r.Time = []byte(key), time.UnixMilli(epoch/1000+ms); value != "-" {
			r.Value = []byte(value)
		}
		records = append(records, r)
	}
	return records
}

func by(revision inbox.Locator, keep inbox.Payloads) func(*inbox.Consumer) {
	return func(c *inbox.Consumer) {
		c.Identity, c.Tombstones, c.KeepPayloads = inbox.Identity{RequestID: inbox.FromRecordKey, Revision: revision}, inbox.ApplyTombstones, keep
	}
}

func TestNewWorkInAnotherLogIsNeitherStaleNorADuplicate(t *testing.T) {
	t.Parallel()
	for _, keep := range []inbox.Payloads{"", inbox.UnfinishedPayloads} {
		l := newLogged(t, by(inbox.FromOffset, keep))
		// Within a log the offset decides, whatever the clocks say.
		first := at("K=a 0/0 @10", "K=- 0/1 @10", "K=a 0/2 @10", "K=- 0/3 @9")
		Equal(t, l.take(first...), "new:0 new:1 new:2 new:3")
		Equal(t, l.audited(at("K=- 0/1 @20")...), []bool{false})
		Equal(t, l.take(first...), "duplicate:0 duplicate:1 duplicate:2 duplicate:3")

		// A move to another cluster copies records, and may give them other offsets.
		l.remake(1)
		Equal(t, l.take(at("K=- 0/0 @9")...), "duplicate:3")

		l.remake(2)
		second := at("K=a 0/0 @20", "K=- 0/1 @20", "K=b 0/2 @19")
		Equal(t, l.take(second...), "new:4 new:5 new:6")
		Equal(t, l.take(at("K=- 1/0 @30", "K=c 1/50 @30")...), "new:7 new:50")
		Equal(t, l.take(second...), "duplicate:4 duplicate:5 duplicate:6")
		Equal(t, strings.Join(l.applied["K"], ""), "a-a-a-b-c")
		Equal(t, len(l.reviews()), 0)
	}
}

func TestWhatNeitherOffsetNorTimeOrdersWaitsForAPerson(t *testing.T) {
	t.Parallel()
	l := newLogged(t, by(inbox.FromOffset, ""))
	l.take(at("A=a 0/7 @50", "B=a 0/8 @50", "C=a 0/9 @50")...)
	l.remake(1)
	// A's record of another partition came after the one that was held, so that one must not end on top.
	remade := at("A=b 0/0 @40", "B=b 0/1 @40", "B=- 0/2 @40", "A=c 1/0 @60")
	Equal(t, l.take(remade...), "invalid invalid invalid new:8")
	Equal(t, l.take(remade...), "invalid invalid invalid duplicate:8")
	Contains(t, l.reviews()[0].Reason, "cannot be put in order", "offset 7 of what may be another log of", "retry it")
	Equal(t, l.decideAll(entry.ChoseRetry), lines("SKIPPED", "SUCCEEDED", "SUCCEEDED"))
	Equal(t, l.take(append(remade, at("B=c 0/3 @30")...)...), "duplicate:0 duplicate:9 duplicate:10 duplicate:8 new:11")

	backlog := at("C=old 2/0 @45")
	Equal(t, l.take(backlog...), "invalid")
	l.decideAll(entry.ChoseDismiss)
	Equal(t, l.take(backlog...), "invalid")
	Equal(t, l.applied, map[string][]string{"A": {"a", "c"}, "B": {"a", "b", "-", "c"}, "C": {"a"}})
	Equal(t, len(l.reviews()), 0)
}

// Without a subscription, nothing tells the consumer that the topic was made again.
func TestALowerOffsetWithALaterTimeIsAskedAboutOnce(t *testing.T) {
	t.Parallel()
	l := newLogged(t, by(inbox.FromOffset, ""))
	l.take(at("A=a 0/7 @50", "B=a 0/8 @50", "C=- 0/9 @50")...)
	Equal(t, l.take(at("A=missed 0/3 @49", "A=b 0/0 @60", "C=- 0/9 @61")...), "stale:3 invalid new:10")
	Equal(t, l.decideAll(entry.ChoseRetry), lines("SUCCEEDED"))
	Equal(t, l.take(at("B=b 0/1 @70", "A=c 0/2 @70", "B=again 0/0 @80")...), "new:9 new:9 invalid")
}

func TestARecordFromAReviewIsNotTakenForOneOfTheNewLog(t *testing.T) {
	t.Parallel()
	broken := true
	l := newLogged(t, func(c *inbox.Consumer) {
		by(inbox.FromOffset, "")(c)
		c.Decode = func(_ context.Context, r event.Record) ([]byte, error) {
			if broken && string(r.Value) == "old" {
				return nil, fmt.Errorf("cannot read %s", r.Value)
			}
			return r.Value, nil
		}
	})
	l.take(at("K=old 0/900 @10")...)
	l.remake(1)
	l.take(at("K=new 0/0 @20")...)
	broken = false
	// Its review was not about its order, so this retry is no word on that.
	Equal(t, l.decideAll(entry.ChoseRetry), lines("open"))
	Contains(t, l.reviews()[0].Reason, "cannot be put in order")
	Equal(t, l.applied["K"], lines("new"))
}

func TestRecordsOfOneKeyWithOneTime(t *testing.T) {
	t.Parallel()
	l := newLogged(t, by(inbox.FromRecordTime, ""))
	records := at("K=a 0/0 @5", "K=a 0/1 @5", "K=- 0/2 @5", "K=a 0/3 @5", "K=x 0/4 @4", "K=y 0/5 @4", "K=- 0/6 @6", "K=a 0/7 @5")
	Equal(t, l.take(records...), "new:5000 duplicate:5000 new:5001 new:5002 stale:4000 stale:4001 new:6000 duplicate:5000")
	Equal(t, l.take(records...), "duplicate:5000 duplicate:5000 duplicate:5001 duplicate:5002 duplicate:4000 duplicate:4001 duplicate:6000 duplicate:5000")
	Equal(t, l.take(at("K=- 1/0 @6", "K=b 1/1 @6")...), "duplicate:6000 invalid")
	Equal(t, strings.Join(l.applied["K"], ""), "a-a-")
}

func TestThePublishedLogFindsARecordWithoutItsTime(t *testing.T) {
	t.Parallel()
	l := newLogged(t, by(inbox.FromOffset, ""))
	l.take(at("K=a 0/5 @10", "K=b 1/0 @20")...)
	arrivals, err := (*engine.Consumer)(l.inbox).Arrivals(t.Context(), at("K=a 0/5 @11", "K=b 1/0 @21", "K=b 1/1 @22"))
	Must(t, err)
	Equal(t, []engine.Presence{arrivals[0].Presence, arrivals[1].Presence, arrivals[2].Presence}, []engine.Presence{engine.Present, engine.Present, engine.Absent})
}

func TestTombstoneSettings(t *testing.T) {
	t.Parallel()
	ignoring := newLogged(t, func(c *inbox.Consumer) { c.Tombstones = inbox.IgnoreTombstones })
	empty := at("K=- 0/1 @1")[0]
	empty.Value = []byte{}
	Equal(t, ignoring.take(append(at("K=- 0/0 @1"), empty)...), "ignored invalid")

	typed := newLogged(t, func(c *inbox.Consumer) {
		by(inbox.FromOffset, "")(c)
		c.Types, c.Envelope, c.Operation = []string{"saved"}, inbox.CloudEvents, ""
	})
	Equal(t, typed.take(at(`K={"specversion":"1.0","type":"saved","data":1} 0/0 @1`, "K=- 0/1 @1")...), "new:0 new:1")
	Equal(t, typed.applied["K"], lines("1", "-"))
	Equal(t, typed.Strings("SELECT feature FROM onceward.features ORDER BY 1"), lines("identity", "tombstones"))

	for want, c := range map[string]inbox.Consumer{
		`apply or ignore, not "drop"`: {Tombstones: "drop"},
		"offset or record_time":       {Tombstones: inbox.ApplyTombstones},
		`it is "offsets"`:             {Tombstones: inbox.ApplyTombstones, Identity: inbox.Identity{Revision: "offsets"}},
		"does not go with":            {Envelope: inbox.DebeziumCDC, Tombstones: inbox.ApplyTombstones},
		"cannot supersede":            {Envelope: inbox.DebeziumCDC, Supersede: true},
		"late revisions":              {Envelope: inbox.DebeziumCDC, LateRevisions: inbox.ApplyLate},
		"identity cannot be set":      {Envelope: inbox.DebeziumCDC, Identity: inbox.Identity{Revision: inbox.FromOffset}},
		"unavailable_value needs":     {UnavailableValue: "x"},
		"hexadecimal":                 {Envelope: inbox.DebeziumCDC, UnavailableValue: "hex:z"},
	} {
		c.Name = "c"
		Fails(t, c.Validate(), want)
	}
}

// A handler that ends the process is known by the key in its mark, which must be the one that it runs under.
func TestABatchIsMarkedWithItsSettledKeys(t *testing.T) {
	t.Parallel()
	l := newLogged(t, func(c *inbox.Consumer) {
		withTopic(c)
		by(inbox.FromOffset, "")(c)
	})
	l.take(at("K=a 1/500 @1")...)
	marked := 0
	l.hook = func(_ context.Context, _ pgx.Tx, w inbox.Work) error {
		hash := fnv.New64a()
		hash.Write([]byte(w.Key.String()))
		marked = l.Count("onceward.marks WHERE $1 = ANY (keys)", int64(hash.Sum64()))
		return nil
	}
	log, running := l.follow()
	log.records <- at("K=b 0/0 @2")
	Must(t, Receive(t, log.answers))
	Must(t, running.Stop())
	Equal(t, l.effects(), lines("K|500", "K|501 after at K|500"))
	Equal(t, marked, 1)
}
