package onceward

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/onceward/onceward/internal/engine"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/retry"
)

var (
	// ErrInProgress turns a repeat away while the first request is being handled. Its caller should ask again shortly.
	ErrInProgress = store.ErrInProgress
	// ErrKeyReused turns away a request whose key was used for other content.
	ErrKeyReused = engine.ErrKeyReused
	// ErrReplyGone turns away a repeat whose reply was pruned or erased. It is not run again.
	ErrReplyGone = engine.ErrReplyGone
	// ErrCancelled turns away a request whose [Request.LedgerKey] was cancelled before it came. It is never run.
	ErrCancelled = engine.ErrCancelled
	// ErrInDoubt turns away a request that has no entry, in a shard that has lost commits. Its writes may have been kept on another node.
	ErrInDoubt = engine.ErrInDoubt
)

const maxOnceKeyBytes = 255

// Request is a synchronous request for [App.Once]. Consumer and Key are required.
type Request struct {
	// Consumer names the ledger of these requests, as for `onceward prune`. No other consumer may have that name.
	Consumer string
	// Caller is who asks, as you have authenticated them. Each caller has keys of their own, and so
	// cannot get another's reply. The ledger keeps only a hash of it.
	Caller string
	// Key is the caller's name for this request. It is at most 255 bytes of UTF-8, not blank and without control characters.
	Key string
	// Content is all that makes the request what it is. It is compared byte for byte, and the ledger keeps only a hash of it.
	Content []byte
	// Timeout bounds the handler. The default is 30 seconds.
	Timeout time.Duration
}

// LedgerKey returns the key that the ledger has the request under, or says why its Key cannot be used.
func (r Request) LedgerKey() (Key, error) {
	if len(r.Key) > maxOnceKeyBytes || (Key{RequestID: r.Key, Operation: "once"}).Validate() != nil {
		return Key{}, fmt.Errorf("a request's key must be 1 to %d bytes of UTF-8, not blank and without control characters", maxOnceKeyBytes)
	}
	caller := sha256.Sum256([]byte(r.Caller))
	return Key{RequestID: fmt.Sprintf("%x:%s", caller[:16], r.Key), Operation: "once"}, nil
}

// Reply is the answer to a [Request]:
//
//   - Body is what the handler returned. Rejection is its reason, if it rejected the request.
//   - Repeated says that the handler did not run, and that the reply is the stored one.
type Reply = engine.Reply

// Once gives a synchronous request one effect, however often its caller sends it.
//
// For a new key it calls handle, and commits that function's writes together with the reply that it
// returns. A repeat gets that reply, or fails with [ErrInProgress], [ErrKeyReused] or [ErrReplyGone].
//
// If handle returns [retry.Reject], its writes are undone, and its reply is stored all the same. Any
// other error undoes everything and is returned, so that the caller can try again. After an error of
// the database, only another call can tell whether the commit happened.
func (a *App) Once(ctx context.Context, r Request, handle func(ctx context.Context, tx pgx.Tx) (reply []byte, err error)) (Reply, error) {
	key, err := r.LedgerKey()
	if err != nil {
		return Reply{}, err
	}
	once, err := a.once(r.Consumer)
	if err = cmp.Or(err, retry.Policy{Timeout: r.Timeout}.Validate(), a.checkShards(ctx)); err != nil {
		return Reply{}, err
	}
	return once.Do(ctx, key, r.Content, retry.Policy{Timeout: r.Timeout}.WithDefaults().Timeout, handle)
}

func (a *App) once(name string) (*engine.Once, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if slices.ContainsFunc(a.consumers, func(c consumer) bool { return c.name == name }) {
		return nil, fmt.Errorf("consumer %s handles events, so requests need another name", name)
	}
	if a.onces[name] == nil {
		made, err := engine.NewOnce(a.pool, name, engine.Config(a.inboxConfig()))
		if err != nil {
			return nil, err
		}
		a.onces[name] = made
	}
	return a.onces[name], nil
}
