package store

import (
	"slices"
	"sync"
	"time"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/entry"
)

const (
	maxLockHolders = 16
	// A session that holds a lock between its transactions has the same name each time, so a holder is forgotten.
	lockHolderMemory = time.Minute
)

// lockHolders has the transactions of other programs that handlers have lately given way to, the latest first.
type lockHolders struct {
	mu       sync.Mutex
	known    []lockHolder
	reported time.Time
}

type lockHolder struct {
	transaction string
	calls       int
	seen        time.Time
	reported    bool
}

func (l *lockHolders) transactions(now time.Time) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.known = slices.DeleteFunc(l.known, func(h lockHolder) bool { return now.Sub(h.seen) > lockHolderMemory })
	return pg.Column(l.known, func(h *lockHolder) string { return h.transaction })
}

// note counts a call that has given way. Each holder is reported once, and a row that changes hands all the time only now and then.
func (l *lockHolders) note(transaction string, now time.Time) (calls int, report bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	holder := lockHolder{transaction: transaction}
	if i := slices.IndexFunc(l.known, func(h lockHolder) bool { return h.transaction == transaction }); i >= 0 {
		holder = l.known[i]
		l.known = slices.Delete(l.known, i, i+1)
	}
	holder.calls, holder.seen = holder.calls+1, now
	report = !holder.reported && now.Sub(l.reported) >= entry.LockTimeout
	if report {
		holder.reported, l.reported = true, now
	}
	l.known = slices.Insert(l.known[:min(len(l.known), maxLockHolders-1)], 0, holder)
	return holder.calls, report
}
