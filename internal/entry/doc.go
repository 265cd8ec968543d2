// Package entry holds every rule about a ledger entry and its steps. It does no I/O, reads no clock
// and draws no random number: the time and the jitter are arguments.
//
// The store loads a [Snapshot] of some requests. The rules change its entries in memory, and note
// what they did in its [Changes]. The store then writes those in one transaction.
//
// # The state machine
//
//	From                  On                                  To                    Rule
//	nothing               a first delivery                    PENDING               Receive
//	nothing               one that a restore put in doubt     NEEDS_RECONCILIATION  Receive
//	PENDING               its turn, with a handler            as it is, or an end   NeedsHandler
//	PENDING               the handler's attempt               PENDING, or an end    ConcludeAttempt
//	waiting               its turn, with no call to make now  waiting, or an end    Choose
//	waiting               an attempt or a compensation        STARTED               Lease
//	waiting               a lookup                            NEEDS_RECONCILIATION  Lease, Reconcile
//	STARTED               the call's result                   waiting, or an end    Conclude
//	STARTED               the end of its lease                waiting, or an end    Expire
//	STARTED               a write that is accepted            AWAITING              Conclude
//	AWAITING              a signal, or the limit of its wait  waiting, or an end    Signal, Choose
//	NEEDS_RECONCILIATION  a lookup's answer                   waiting, or an end    Conclude
//	NEEDS_RECONCILIATION  a person who takes it               NEEDS_REVIEW          Take
//	NEEDS_REVIEW          a person's decision                 waiting, or RECORDED  Decide
//	NEEDS_REVIEW          a lookup's answer                   waiting, or an end    Conclude
//	without effect        a higher revision                   RECORDED, as SKIPPED  skipFor, correct, superseded
//	without effect        a cancel                            RECORDED              Cancel
//	FINISHING             an attempt at Finish                as it is, or an end   ConcludeFinish
//	RECORDED, as SKIPPED  a person's retry                    PENDING               RetrySkipped
//	RECORDED              a person's mend                     PENDING               Redo, Rebuild
//	first in its queues   a restore, unless it is STARTED     NEEDS_RECONCILIATION  PutInDoubt
//	any other unfinished  a restore                           as it is, in doubt    PutInDoubt
//	PENDING, not begun    a repeat that is in doubt           as it is, in doubt    Receive
//	unfinished            a loss on one node of several       as it is, in doubt    Part
//	PENDING, in doubt     its turn, with records yet to read  as it is              HoldParted
//	PENDING, in doubt     the handler's lookup                as it is, or an end   ConcludeLookup, ConcludeAhead
//	FINISHING, in doubt   its turn                            NEEDS_REVIEW          MayFinish
//
// Each rule is a method of [Snapshot].
// "Waiting" is PENDING, PARTIALLY_COMPLETED, AWAITING or NEEDS_RECONCILIATION, and "an end" is RECORDED or
// NEEDS_REVIEW. Plan.next chooses among them. If the consumer has a Finish, the way to RECORDED
// leads through FINISHING. model/README.md lays these rules beside the Spin model.
package entry
