package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// The usual hand-written inbox, at its leanest: it keeps a message's id and nothing else.
const (
	createProcessed = `CREATE TABLE processed (consumer text COLLATE "C", message_id text COLLATE "C", PRIMARY KEY (consumer, message_id))`
	insertProcessed = `INSERT INTO processed VALUES ($1, $2) ON CONFLICT DO NOTHING`
)

// perMessageWorkers is how many messages are handled at once.
type perMessageWorkers int

const bestPerMessage, bestPerMessageLarge, bestFarPerMessage perMessageWorkers = 16, 8, 64

var (
	perMessage      = &side{name: "per-message", events: 2000, slow: true, run: bestPerMessage.deliver(workload{})}
	perMessageLarge = &side{name: "per-message-large", events: 1600, run: bestPerMessageLarge.deliver(workload{large: true})}
)

func (n perMessageWorkers) String() string { return fmt.Sprint(int(n), " workers") }

func (n perMessageWorkers) deliver(w workload) func(*trial) figures {
	return func(t *trial) figures {
		peer := "Per-message inbox"
		if w.large {
			peer += " at 100 KB"
		}
		t.describeTuning(peer, n)
		db := t.withConnections(t.newDatabase(), int(n))
		in, events := t.newPerMessageInbox(db), w.events(0, t.events)
		got := t.rate(func() {
			t.inParallel(int(n), t.events, 1, func(ctx context.Context, i, _ int) error {
				return in.handle(ctx, events[i].ID, events[i].Payload)
			})
		})
		t.must(in.handle(t.ctx, events[0].ID, events[0].Payload)) // it must skip a repeat, as Onceward does
		t.checkInvoices(db, 0, t.events)
		return got
	}
}

type perMessageInbox struct{ db *database }

func (s *scope) newPerMessageInbox(db *database) perMessageInbox {
	s.describe("Per-message inbox", "for each message BEGIN, INSERT of its id ON CONFLICT DO NOTHING, the same business INSERT, COMMIT; "+
		"pgx with prepared statements; it stores no payload and no audit trail")
	s.exec(db, createProcessed)
	return perMessageInbox{db}
}

func (in perMessageInbox) handle(ctx context.Context, id string, payload []byte) error {
	return pgx.BeginFunc(ctx, in.db, func(tx pgx.Tx) error {
		claim, err := tx.Exec(ctx, insertProcessed, consumerName, id)
		if err != nil || claim.RowsAffected() == 0 {
			return err
		}
		o, err := decodeOrder(payload)
		if err != nil {
			return err
		}
		return o.invoice(ctx, tx)
	})
}
