package advice

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/ledger"
)

// A running relay empties the outbox in well under this.
const outboxStuckAfter = time.Minute

// ForStatus returns what needs a person, the most pressing first. Each When states a finding.
// An empty list says that all is well only if [NotChecked] is empty too.
func ForStatus(o onceward.Status) []Action {
	next := []Action{}
	add := func(found bool, finding, command string) {
		if found {
			next = append(next, Action{finding, "onceward " + command})
		}
	}
	each := func(look func(c onceward.ConsumerStatus, flag string)) {
		for _, c := range o.Consumers {
			look(c, " --consumer "+c.Name)
		}
	}
	each(func(c onceward.ConsumerStatus, flag string) {
		switch {
		case c.Gap:
			add(true, fmt.Sprint(c.GapErr), "restored --dry-run"+flag)
		case awaitsRepair(c):
			add(true, c.Name+" is paused until it is repaired: "+c.Pause.Note, "restored --dry-run"+flag)
		}
	})
	for _, down := range o.ShardsDown {
		// The cause may name hosts, and the console shows findings.
		add(true, fmt.Sprintf("shard %d is down, and the work that needs it waits; bring its node back", down.Number), "status --check")
	}
	add(o.ReadOnly && !isReplica(o), "the database is read-only, so no work can be recorded; make it writable, or connect to the primary", "status --check")
	add(o.BrokerUnreachable, fmt.Sprintf("Kafka cannot be reached (%v); mend it, or the kafka settings", o.BrokerErr), "status --check")
	each(func(c onceward.ConsumerStatus, flag string) {
		add(c.Unknown > 0, c.Name+" has "+text.Plural(c.Unknown, "unknown outcome", "unknown outcomes"), "reconcile"+flag)
	})
	box := o.Outbox
	add(box.Refused > 0, "the broker refused "+text.Plural(box.Refused, "event", "events"), "outbox list")
	add(box.Due > box.Refused && box.Relays == 0, "events wait in the outbox, and no relay is running", "relay")
	add(box.Refused == 0 && box.Relays > 0 && box.Oldest > outboxStuckAfter,
		fmt.Sprintf("a relay runs, but an event has waited %v", box.Oldest.Round(time.Second)), "relay --drain")
	each(func(c onceward.ConsumerStatus, flag string) {
		add(c.LagErr != nil, fmt.Sprintf("the lag of %s cannot be read from Kafka (%v); mend that", c.Name, c.LagErr), "status --check"+flag)
		if !c.Elsewhere {
			for _, topic := range c.MissingTopics {
				mend := "create it, or mend its name"
				if slices.Contains(c.VanishedTopics, topic) {
					mend = "if it was deleted on purpose, put it in former_topics"
				}
				add(true, c.Name+" reads topic "+topic+", which does not exist; "+mend, "status --check"+flag)
			}
		}
		add(c.UnmatchedPattern != "", c.Name+" has topic_pattern "+c.UnmatchedPattern+", which matches the whole name of no topic; "+
			"create one, or mend the pattern or the ACLs", "status --check"+flag)
		if len(c.Losses) > 0 {
			add(true, c.Name+" may have lost records ("+c.Losses[0]+andMore(len(c.Losses)-1)+"), and opens a review when it next runs"+where(c), "consume"+flag)
		}
		if len(c.Stalled) > 0 {
			add(true, stall(c), "consume"+flag)
		}
	})
	each(func(c onceward.ConsumerStatus, flag string) {
		open := 0
		for _, kind := range ledger.ReviewKinds() {
			open += c.Reviews[kind]
		}
		add(open > 0, c.Name+" has "+text.Plural(open, "open review", "open reviews"), "review summary"+flag)
		switch {
		case c.Pause == nil || awaitsRepair(c):
		case c.Pause.Removed:
			add(true, c.Name+" was removed, and this program still has it; take it out, or give it another name", "status --check")
		case c.Pause.Rebuilding:
			add(true, c.Name+" is being rebuilt, and live work waits; if that was interrupted, go on with it", "ledger redo --all --note '…'"+flag)
		default:
			add(true, c.Name+" is paused", "resume"+flag)
		}
		add(c.Overdue > 0, c.Name+" has "+text.Plural(c.Overdue, "overdue entry", "overdue entries"), "ledger list --overdue"+flag)
	})
	return next
}

// NotChecked returns what the status cannot speak for, where that is no finding in itself.
func NotChecked(o onceward.Status) []string {
	left := []string{}
	if errors.Is(o.BrokerErr, onceward.ErrNoBrokers) {
		left = append(left, "Kafka, and whether records wait there or were lost, since no brokers are set")
	}
	for _, down := range o.ShardsDown {
		left = append(left, fmt.Sprintf("the entries and reviews of shard %d, which no sum includes", down.Number))
	}
	if isReplica(o) {
		left = append(left, "whether the consumers can write, since this connection to the database is read-only")
	}
	var elsewhere []string
	for _, c := range o.Consumers {
		if !c.Elsewhere {
			continue
		}
		elsewhere = append(elsewhere, c.Name)
		for _, topic := range c.MissingTopics {
			left = append(left, "whether "+c.Name+" still needs topic "+topic+", which no longer exists")
		}
	}
	if len(elsewhere) > 0 {
		left = append(left, "the groups and the unread topics of consumers that another program reads for ("+strings.Join(elsewhere, ", ")+")")
	}
	return left
}

// isReplica reports a read-only view of a database that takes writes from others. A relay's lease
// would have run out within seconds otherwise.
func isReplica(o onceward.Status) bool { return o.ReadOnly && o.Outbox.Relays > 0 }

// awaitsRepair reports a pause that only a repair should end.
func awaitsRepair(c onceward.ConsumerStatus) bool {
	return c.Pause != nil && c.Pause.UntilRestored
}

func stall(c onceward.ConsumerStatus) string {
	first := c.Stalled[0]
	// The offsets do not show whether a process is absent, or waits for something.
	return fmt.Sprintf("records wait for %s, which makes no progress (topic %s, partition %d, from offset %d%s); "+
		"if it is running, its log says why, as when a schema registry is down; else start it%s",
		c.Name, first.Topic, first.Partition, first.Next, andMore(len(c.Stalled)-1), where(c))
}

func andMore(n int) string {
	if n == 0 {
		return ""
	}
	return ", and " + strconv.Itoa(n) + " more"
}

func where(c onceward.ConsumerStatus) string {
	if c.Elsewhere {
		return "; use the program that has this consumer or, if it is no longer needed, `onceward consumer remove`"
	}
	return ""
}
