package kafkarules

import "time"

const (
	largestBatch = 4096
	// A stop waits for the batch in hand, and a rebalance perhaps for the next too, so their size follows the handler's speed.
	batchTarget = time.Second
)

// NextBatch returns the most records to deliver at once, given the last limit and how long got records took.
func NextBatch(size, got int, took time.Duration) int {
	fits := int(int64(got) * int64(batchTarget) / max(int64(took), 1))
	if took < batchTarget {
		// A small batch's time is mostly overhead, and is no reason to shrink.
		fits = max(fits, size)
	}
	return max(1, min(fits, 4*size, largestBatch))
}
