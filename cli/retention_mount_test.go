package cli_test

import (
	"context"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/inbox"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

func TestTheFilesRetentionReachesAGoConsumerThatSetsNone(t *testing.T) {
	t.Parallel()
	s := &site{DB: ClockedDatabase(t), Kafka: Broker(t), t: t, group: Name("group")}
	s.topic = s.Topic(1, "retention.ms", "864000000")
	s.configure("franz", "retention: {payloads: 0, keys: 0}\n"+desk)
	consumers, err := os.ReadFile(s.config)
	Must(t, err)
	set := func(settings string) { s.config = WriteFile(t, string(consumers)+settings) }
	s.register = func(_ context.Context, app *onceward.App, _ *pgxpool.Pool) error {
		for name, own := range map[string]onceward.Retention{"plain": {}, "own": {Payloads: 100 * wholeDay}} {
			app.Consume(onceward.Consumer{Name: name, Group: s.group + name, Topics: []string{s.topic}, Operation: "op", Retention: own},
				inbox.HandlerFunc(func(context.Context, pgx.Tx, inbox.Work) (string, error) { return "", nil }))
		}
		return nil
	}
	set("retention: {keys: 5d}")
	checked := s.run("", "config", "check")
	Contains(t, checked.stdout, "consumer plain: retention.keys is refused")
	Equal(t, checked.code, 2)
	set("retention: {keys: 30d}\nrelay: {keep_published: 31d}")
	s.run("", "consume", "--drain").fails(t, 2, "consumer plain", "the published log keeps events for 31d")

	set("retention: {payloads: 10d, keys: 30d}")
	s.send("A")
	s.Advance(11 * wholeDay)
	s.send()
	Equal(t, s.Strings("SELECT consumer FROM onceward.entries WHERE payload IS NULL"), []string{"plain"})
	s.Advance(20 * wholeDay)
	s.send()
	Equal(t, s.Strings("SELECT consumer FROM onceward.entries ORDER BY 1"), []string{"desk", "own"})
}
