package inbox

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/base/pipeline"
	"github.com/onceward/onceward/internal/engine"
)

// SetHandler is a [Handler] that can also do many pieces of work at once, and so need not pay a
// round trip for each. The same rules hold for it.
//
// A set is in the order of arrival, and never has two entries that must wait for one another.
// HandleSet returns a destination for each, or none at all. If it fails, its writes are undone and
// the work is tried in smaller sets, at no cost in attempts, until a failure is one entry's own.
// A set of one goes to Handle. A type that embeds a SetHandler and has its own Handle therefore
// needs its own HandleSet too.
type SetHandler interface {
	Handler
	HandleSet(ctx context.Context, tx pgx.Tx, set []Work) (destinations []string, err error)
}

// SetFunc makes a function a [SetHandler].
type SetFunc func(ctx context.Context, tx pgx.Tx, set []Work) (destinations []string, err error)

// HandleSet calls f.
func (f SetFunc) HandleSet(ctx context.Context, tx pgx.Tx, set []Work) ([]string, error) {
	return f(ctx, tx, set)
}

// Handle calls f with a set of one.
func (f SetFunc) Handle(ctx context.Context, tx pgx.Tx, work Work) (string, error) {
	destinations, err := f(ctx, tx, []Work{work})
	if destinations, err = engine.FitDestinations(destinations, 1, err); err != nil {
		return "", err
	}
	return destinations[0], nil
}

// PipelineFunc is a [SetHandler] that only queues each piece of work's statements. A whole set's
// are then sent in one round trip. It can judge a statement's result in the queued query's callback.
type PipelineFunc func(batch *pgx.Batch, work Work) (destination string, err error)

// HandleSet calls f for each piece of work, and sends the batch.
func (f PipelineFunc) HandleSet(ctx context.Context, tx pgx.Tx, set []Work) (destinations []string, err error) {
	var batch pgx.Batch
	destinations = make([]string, len(set))
	// at is the first piece of work whose queries have yet to succeed.
	at := 0
	for i, work := range set {
		queued := batch.Len()
		if destinations[i], err = f(&batch, work); err != nil {
			return nil, failureAt(set, i, err)
		}
		if batch.Len() == queued {
			continue
		}
		if queued == 0 {
			at = i
		} else {
			afterQuery(batch.QueuedQueries[queued-1], func() { at = i })
		}
	}
	if batch.Len() == 0 {
		return destinations, nil
	}
	err = tx.SendBatch(ctx, &batch).Close()
	return destinations, failureAt(set, at, err)
}

// afterQuery has succeeded called once the query and its own callback have succeeded.
func afterQuery(query *pgx.QueuedQuery, succeeded func()) {
	own := query.Fn
	query.Fn = func(results pgx.BatchResults) (err error) {
		if own != nil {
			err = own(results)
		} else {
			_, err = results.Exec()
		}
		if err == nil {
			succeeded()
		}
		return err
	}
}

func failureAt(set []Work, i int, err error) error {
	if err == nil || len(set) == 1 {
		return err
	}
	return pipeline.Failure{Key: set[i].Key, Err: err}
}

// Handle calls f for one piece of work, and sends the batch.
func (f PipelineFunc) Handle(ctx context.Context, tx pgx.Tx, work Work) (string, error) {
	return SetFunc(f.HandleSet).Handle(ctx, tx, work)
}
