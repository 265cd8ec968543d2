//go:build released && unix

package compat_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/migrations"
)

const producer = `package main

import (
	"context"
	"os"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/outbox"
)

func main() {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, os.Args[1])
	if err == nil {
		err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
			return outbox.Enqueue(ctx, tx, event.Event{Topic: os.Args[2], RequestID: os.Args[3], Revision: 1, Operation: "op", Payload: []byte("{}")})
		})
	}
	if err != nil {
		panic(err)
	}
}
`

// The role has only the grants that the release documented, from before the migration.
func TestTheReleaseRefusesALedgerInShardsAndStillEnqueues(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	d.Do("CREATE TABLE public.wanted (key text); GRANT INSERT ON public.wanted TO PUBLIC")
	tree, err := releasedTree()
	Must(t, err)
	source := t.TempDir()
	Must(t, os.CopyFS(source, tree))
	Must(t, os.Mkdir(filepath.Join(source, "producer"), 0o755))
	Must(t, os.WriteFile(filepath.Join(source, "producer", "main.go"), []byte(producer), 0o644))
	Must(t, d.enqueue("before"))
	d.old.exits(0, "run", "--drain")

	refuses := func(stage string) {
		for _, args := range [][]string{
			{"run"}, {"run", "--drain"}, {"consume", "--drain"}, {"relay", "--drain"}, {"status"}, {"console"}, {"reconcile"}, {"migrate", "--check"},
			{"ledger", "list", "--consumer", "charges"}, {"ledger", "show", "--consumer", "charges", "before|1|op"}, {"review", "list"}, {"review", "retry", "1"},
			{"verify", "--consumer", "charges"}, {"replay", "--consumer", "charges"}, {"restored", "--consumer", "charges"},
			{"pause", "--consumer", "charges"}, {"resume", "--consumer", "charges"},
			{"erase", "--request-id", "before"}, {"prune", "--consumer", "charges", "--older-than", "0s"},
		} {
			Contains(t, d.old.exits(1, args...), "the ledger is in shards, which this program does not know; upgrade Onceward")
		}
		d.old.exits(1, "migrate", "--database-url", d.URL)
		Must(t, d.enqueue("sql-"+stage))
		_, err := output(source, "go", "run", "-trimpath", "-buildvcs=false", "./producer", d.asRole.URL, d.topic, "go-"+stage)
		Must(t, err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	_, err = migrations.Move(ctx, d.Pool, migrations.Config{Shards: 2}, migrations.Moving{Progress: func(migrations.Moved) { interrupt() }})
	Fails(t, err, "context canceled")
	refuses("during")
	d.next.exits(0, "migrate", "--move", "--database-url", d.URL)
	refuses("after")

	Must(t, d.enqueue("before"))
	d.next.exits(0, "run", "--drain")
	Equal(t, fmt.Sprint(d.Strings(`SELECT key FROM public.effects ORDER BY key COLLATE "C"`)), "[before|1|op go-after|1|op go-during|1|op sql-after|1|op sql-during|1|op]")
	Equal(t, len(d.dest.Posts()), 5)
}
