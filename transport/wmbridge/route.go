package wmbridge

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/base/loop"
	"github.com/onceward/onceward/retry"
	"github.com/onceward/onceward/sqltx"
)

// Some Pub/Subs offer a nacked message again at once.
const nackDelay = 250 * time.Millisecond

// route is one handler's subscription, and its inbox.
type route struct {
	*installation
	ctx     context.Context
	cancel  context.CancelFunc
	topic   string
	failing atomic.Bool

	mu sync.Mutex
	// next is the handler, with the middleware inside the inbox.
	next message.HandlerFunc
	// begun says that the rest is set. inbox stays nil for a handler that is left as it is.
	begun        bool
	publishTopic string
	inbox        *inbox.Inbox
	mistake      error
	recovery     sync.WaitGroup
}

func (in *installation) newRoute(ctx context.Context, topic string) *route {
	r := &route{installation: in, topic: topic}
	r.ctx, r.cancel = context.WithCancel(ctx)
	return r
}

func (r *route) wrap(next message.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.next == nil {
		r.next = next
	}
}

// begin returns the inbox of the handler that the Router has named on a context. The first call
// makes it, and starts on its parked entries, whose messages get the values of base.
func (r *route) begin(named, base context.Context) (*inbox.Inbox, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	handler, again := message.HandlerNameFromCtx(named), r.begun
	if r.begun = true; again || slices.Contains(r.Except, handler) {
		return r.inbox, r.mistake
	}
	r.publishTopic = message.PublishTopicFromCtx(named)
	r.inbox, r.mistake = r.open(handler, r, r.Metrics)
	if r.mistake == nil && r.ctx.Err() == nil {
		r.recovery.Go(func() { r.resumeParked(base) })
	}
	return r.inbox, r.mistake
}

func (r *route) resumeParked(base context.Context) {
	ctx, cancel := context.WithCancel(base)
	defer cancel()
	defer context.AfterFunc(r.ctx, cancel)()
	outage := loop.Outage{Log: r.Logger, What: "starting on parked entries"}
	for ctx.Err() == nil {
		if err := r.inbox.Run(ctx, nil); err != nil {
			outage.Failed(ctx, err)
		}
	}
}

func (r *route) stop() {
	r.mu.Lock()
	r.cancel()
	r.mu.Unlock()
	r.recovery.Wait()
}

// receive returns no error of the inbox's. It nacks the message itself, since middleware outside,
// such as a poison queue, would take an error for the message's fault and acknowledge it.
func (r *route) receive(msg *message.Message) ([]*message.Message, error) {
	in, err := r.begin(msg.Context(), r.ctx)
	switch {
	case err != nil:
	case in == nil:
		return r.next(msg)
	default:
		err = r.deliver(in, msg)
	}
	failed := err != nil
	if changed := r.failing.Swap(failed) != failed; changed && failed {
		r.Logger.WarnContext(r.ctx, "messages cannot be recorded, and are nacked", "handler", message.HandlerNameFromCtx(msg.Context()), "error", err)
	} else if changed {
		r.Logger.InfoContext(r.ctx, "messages are recorded again", "handler", message.HandlerNameFromCtx(msg.Context()))
	}
	if failed {
		loop.Sleep(r.ctx, nackDelay)
		msg.Nack()
	}
	return nil, nil
}

func (r *route) deliver(in *inbox.Inbox, msg *message.Message) error {
	record := toRecord(r.topic, msg)
	if r.RecordKey != nil {
		record.Key = r.RecordKey(msg)
	}
	ctx, cancel := loop.Finish(msg.Context())
	defer cancel()
	_, err := in.Deliver(ctx, record)
	return err
}

// Handle makes the message anew from the stored record, so every attempt sees the same one, and
// a handler's own Ack cannot come before the commit.
func (r *route) Handle(ctx context.Context, tx pgx.Tx, work inbox.Work) (string, error) {
	var produced []*message.Message
	call, msg := handling{work: work, tx: tx, watch: &watch{}}, toMessage(work.Record)
	err := sqltx.Borrow(ctx, tx, func(borrowed *sql.Tx) (err error) {
		call.sql = borrowed
		ctx = context.WithValue(WithTx(ctx, tx), handlingKey{}, call)
		msg.SetContext(ctx)
		produced, err = r.next(msg)
		return err
	})
	err = call.watch.after(err)
	select {
	case <-msg.Nacked():
		return "", cmp.Or(err, errors.New("the handler nacked the message"))
	default:
	}
	switch {
	case err != nil || len(produced) == 0:
		return "", err
	case r.publishTopic == "":
		return "", retry.Persistent(message.ErrOutputInNoPublisherHandler)
	}
	// This comes after the loan, whose end closes any rows that the handler left open.
	return "", r.Outbox.enqueue(ctx, r.publishTopic, produced)
}
