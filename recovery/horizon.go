package recovery

import "github.com/onceward/onceward/internal/entry"

// NeverRan is [Retry] for invalid records, and also lets through those from before the horizon of the
// consumer's retention. It states that they are no repeats of forgotten keys, and needs a note of how you know.
const NeverRan = entry.ChoseNeverRan // "never_ran"
