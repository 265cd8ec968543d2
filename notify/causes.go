package notify

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/jobs"
	"github.com/onceward/onceward/ledger"
)

// These are the kinds of cause. The schema and [onceward.App.Restored] know kindStopped by its name too.
const (
	kindStopped = "stopped"
	kindShard   = "shard"
	kindPause   = "pause"
	kindRefused = "refused"
	kindStuck   = "stuck"
	kindJob     = "job"
	kindReview  = "review"
)

// causeID is a row's key in the table of notifications.
type causeID struct{ kind, name string }

// cause is something that waits for a person now.
type cause struct {
	causeID
	item
	// witness is stored, so that the next look can tell whether the cause ended in between.
	witness int64
	// returned says that it did, and has come back.
	returned bool
}

const (
	selectPauses = `
		SELECT id, consumer, paused_by, note, until_restored, rebuild IS NOT NULL FROM onceward.pauses
		WHERE resumed_at IS NULL AND NOT removed ORDER BY id`
	selectRefused = `
		SELECT topic, count(*), coalesce((extract(epoch FROM min(refused_at)) * 1e6)::bigint, 0), coalesce((extract(epoch FROM max(refused_at)) * 1e6)::bigint, 0)
		FROM onceward.outbox WHERE refusal IS NOT NULL GROUP BY topic ORDER BY topic`
	// What waits behind a refusal is left out, since that has been told.
	selectStuck = `
		SELECT EXISTS (
			SELECT FROM (
				SELECT topic, record_key FROM onceward.outbox WHERE not_before IS NULL AND enqueued_at < now() - interval '15 minutes'
				UNION ALL SELECT topic, record_key FROM onceward.outbox WHERE not_before < now() - interval '15 minutes') late
			WHERE topic <> ALL (ARRAY(SELECT DISTINCT topic FROM onceward.outbox WHERE refusal IS NOT NULL AND NOT held))
				AND NOT EXISTS (SELECT FROM onceward.outbox WHERE held AND record_key = late.record_key))`
)

func forConsumer(name string) string { return " --consumer " + text.ShellWord(name) }

// stops returns the stops that any process has noted.
func (w *watcher) stops(known map[causeID]note) (causes []cause) {
	var names []string
	for id, note := range known {
		// A consumer that this process has just started may have been repaired.
		if id.kind == kindStopped && (note.told || !w.starting[id.name]) {
			names = append(names, id.name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		causes = append(causes, cause{causeID: causeID{kindStopped, name}, item: item{
			"Consumer " + quote(name) + " has stopped, and takes no work. Its log says why.", "?consumer=" + url.QueryEscape(name), "status" + forConsumer(name),
		}})
	}
	return causes
}

// shardsDown returns a cause for each shard that does not answer.
func (w *watcher) shardsDown(ctx context.Context) ([]cause, error) {
	shards, err := w.schema.Shards(ctx, w.Pool)
	return pg.Column(shards.Down(ctx, w.Pool), func(down **pg.DownError) cause {
		number := strconv.Itoa((*down).Shard.Number)
		return cause{causeID: causeID{kindShard, number}, item: item{"Shard " + number + " is down, and the work that needs it waits.", "", "status"}}
	}), err
}

// holdUps returns the pauses, and what is wrong in the outbox.
func (w *watcher) holdUps(ctx context.Context, known map[causeID]note) (causes []cause, err error) {
	var (
		batch           pgx.Batch
		pauses, refused []cause
		stuck           bool
	)
	batch.Queue(pg.PinPlan)
	batch.Queue(w.schema.SQL(selectPauses)).Query(pg.CollectInto(&pauses, scanPause))
	batch.Queue(w.schema.SQL(selectRefused)).Query(pg.CollectInto(&refused, func(row pgx.CollectableRow) (c cause, err error) {
		var events, first int64
		err = row.Scan(&c.name, &events, &first, &c.witness)
		c.kind = kindRefused
		c.returned = first > known[c.causeID].witness
		c.item = item{"The broker refused " + text.Plural(events, "event", "events") + " for topic " + quote(c.name) + ".", "outbox", "outbox list"}
		return c, err
	}))
	batch.Queue(w.schema.SQL(selectStuck)).QueryRow(func(row pgx.Row) error { return row.Scan(&stuck) })
	if err := w.Pool.SendBatch(ctx, &batch).Close(); err != nil {
		return nil, err
	}
	causes = slices.Concat(pauses, refused)
	if stuck {
		causes = append(causes, cause{causeID: causeID{kind: kindStuck}, item: item{"An event has waited in the outbox for 15 minutes. No relay is running, or Kafka is down.", "", "status"}})
	}
	return causes, nil
}

func scanPause(row pgx.CollectableRow) (cause, error) {
	var (
		id       int64
		consumer string
		pause    ledger.Pause
	)
	err := row.Scan(&id, &consumer, &pause.By, &pause.Note, &pause.UntilRestored, &pause.Rebuilding)
	c := cause{causeID: causeID{kindPause, strconv.FormatInt(id, 10)}, item: item{
		"Consumer " + quote(consumer), "?consumer=" + url.QueryEscape(consumer), "status" + forConsumer(consumer),
	}}
	switch {
	case pause.UntilRestored:
		// A person's pause can turn into this one, whose note may name a key.
		c.name += " until restored"
		c.sentence += " is paused until it is repaired, since the database may have lost commits."
	case pause.Rebuilding:
		c.sentence += " is being rebuilt, and live work waits."
	case pause.Note == "":
		c.sentence += " was paused by " + quote(pause.By) + "."
	default:
		c.sentence += " was paused by " + quote(pause.By) + `: "` + quote(pause.Note) + `".`
	}
	return c, err
}

// jobCauses returns what is wrong with the runs of verify and compare.
func (w *watcher) jobCauses(ctx context.Context) (causes []cause, err error) {
	all, err := w.ledger.Jobs(ctx)
	for _, job := range all {
		add := func(what, sentence string) {
			causes = append(causes, cause{causeID: causeID{kindJob, job.ID + " " + what}, item: item{
				"The job " + quote(jobs.Name(job)) + " " + sentence + ".", "?consumer=" + url.QueryEscape(job.Consumer), "status" + forConsumer(job.Consumer),
			}})
		}
		if job.Stopped {
			add("stopped", "has stopped. It ran every "+text.Plural(int(job.Every.Hours()), "hour", "hours"))
		}
		if job.Last.Verdict == ledger.JobFailed {
			add("failed", "failed")
		}
		most := map[string]int{}
		for _, run := range job.Standing {
			for kind, n := range run.Counts {
				most[kind] = max(most[kind], n)
			}
		}
		for _, kind := range slices.Sorted(maps.Keys(most)) {
			add("found "+kind, fmt.Sprintf("has %s of kind %s", text.Plural(most[kind], "finding", "findings"), quote(kind)))
		}
	}
	return causes, err
}
