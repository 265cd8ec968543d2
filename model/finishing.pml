/* One entry with one outside write that can be accepted, signalled, cancelled and finished. See README.md. */

/* Within a d_step Spin takes the first open option, so there the first rule that matches wins. */

#define BUDGET 2

mtype = {
	PENDING, STARTED, AWAITING, NEEDS_RECONCILIATION, NEEDS_REVIEW, FINISHING, RECORDED,
	SUCCEEDED, REJECTED, FAILED, CANCELLED,
	NOT_COMMITTED, COMMITTED, UNKNOWN, ACCEPTED,
	TRANSIENT, REFUSAL,
	PRESENT, ABSENT, LOOKUP_FAILED, MISMATCH,
	RETRY, LOOK_UP, UNDO, RECORD, GIVE_UP,
	WITHDRAWN, COMPENSATING, WAITING, TOO_LATE,
	HELD, CARRIED_OUT, REFUSED, UNDONE
};

/* What the step declares. Every combination is checked. */
bool repeatable, canLookUp, authoritative;
bool undoable;	/* chosen only once it matters, which halves the search */

/* The entry, whose state is 0 before the delivery. Each d_step that changes it is one transaction. */
mtype state, outcome, commit = NOT_COMMITTED, lookup;
bool asleep;	/* its lane is not LookLane, so only its timer wakes it */
bool lookupSettled, refused, accepted, acknowledged, answered, heard, oneMore, confirmed;
bool done, undoing, undoFailed, undone;
bool leased;	/* LeaseEnd is set */
bool unsettled;	/* SettlesAt is still to come */
byte attempts, spent, inDoubt, undoAttempts;	/* none counts beyond 2 */

/* The history, which is stored beside the entry. */
bool cancel, lateSuccess, lateAccepted;
mtype signal;

/* The one call whose fence is still the entry's. */
mtype action, result;
bool settled;

/* Workers that have lost their leases, and have yet to report what they saw. */
bool sawSuccess, sawAccepted;

/* The world, which the engine cannot read. */
mtype write;	/* what the destination has made of it, or 0 */
bool stray;	/* an abandoned call is still on its way */
byte finishWrites;
mtype finishedAs;

/* Only the properties read these. */
mtype firstOutcome;
bool withdrawn, cancelKept, signalTaken, knownAccepted;
bool calledAfterEnd, calledAfterCancel, sentAgain, successWasted;

/* Scratch within one transaction. */
mtype move, answer;
bool overdue;

#define unresolved (!done && (leased || commit != NOT_COMMITTED))
#define awaiting   (accepted && unresolved && (lookup == 0 || lookup == ACCEPTED))
#define standing   (done && !undone)
#define lasting    (standing && !undoable)
#define cancels    (cancel && !lasting)
#define budgetLeft (!overdue && !oneMore && spent < BUDGET)
#define hasEffect  (write == HELD || write == CARRIED_OUT)
#define countUp(n) n = (n < 2 -> n + 1 : 2)

#define canProveAbsent (authoritative && !acknowledged && !lateSuccess)

#ifdef CANCELLED_WRITE_REPEATED
#define mayRepeat (repeatable && !refused && budgetLeft)
#else
#define mayRepeat (repeatable && !refused && budgetLeft && !cancels)
#endif

/* model/check fails unless the search prints each of these, so that no property holds for want of a case. */
#define reached(when, what) if :: when -> printf(what) :: else fi

inline endCall() {
	action = 0; result = 0; settled = false
}

/* A call that loses its lease is abandoned, or has a result that is now mere evidence. */
inline touch() {
	stray = stray || action == RETRY && !result;
	sawSuccess = sawSuccess || action != UNDO && (result == COMMITTED || result == PRESENT);
	sawAccepted = sawAccepted || result == ACCEPTED;
	endCall()
}

inline schedule(to, sleeps) {
	state = to; asleep = sleeps; touch()
}

inline commitTx() {
	move = 0; answer = 0; overdue = false;
	firstOutcome = (firstOutcome -> firstOutcome : outcome);
	/* What no later step reads is cleared, so that states which differ only there are one. */
	if
	:: done || outcome && !unresolved ->
		lookup = 0; lookupSettled = false; refused = false; accepted = false; acknowledged = false;
		answered = false; heard = false; oneMore = false; confirmed = false; attempts = 0; spent = 0;
		lateSuccess = false; lateAccepted = false; sawSuccess = false; sawAccepted = false;
		signal = 0; signalTaken = false; knownAccepted = false;
		repeatable = false; canLookUp = false; authoritative = false
	:: else
	fi;
	undoable = undoable && done
}

inline end(as) {
	outcome = as;
	schedule(FINISHING, false)
}

inline accept() {
#ifdef ACCEPTED_IS_SUCCESS
	commit = COMMITTED;
#else
	accepted = true; commit = UNKNOWN;
#endif
	acknowledged = true; refused = false; knownAccepted = true
}

inline reject() {
	accepted = false; commit = NOT_COMMITTED; refused = true;
#ifndef REJECTION_KEEPS_LOOKUP
	lookup = (lookup == ACCEPTED -> 0 : lookup)
#endif
}

/* The store applies this whenever it loads the steps. */
inline noteLate() {
	if
	:: lateAccepted && !done && !accepted && commit != COMMITTED && !refused && !undoing && !outcome ->
		printf("reached a late acceptance\n");
#ifndef LATE_ACCEPTANCE_IGNORED
		lookup = 0; lookupSettled = false; accept()
#else
		knownAccepted = true
#endif
	:: else
	fi
}

inline noteLanded() {
	inDoubt = (commit != COMMITTED && !answered && inDoubt == 1 -> 0 : inDoubt)
}

inline finishStep() {
	done = true; refused = false; commit = COMMITTED
}

#define clashes (signal == REJECTED && (commit == COMMITTED || lookup == PRESENT || lateSuccess) || \
	lookup == MISMATCH || signal == SUCCEEDED && !unresolved)

inline hear() {
	if
	:: signal && !heard ->
		heard = true;
		if
		:: clashes -> commit = UNKNOWN; acknowledged = true; move = NEEDS_REVIEW
		:: !clashes && signal == SUCCEEDED -> printf("reached a success by signal\n"); noteLanded(); finishStep()
		:: else -> printf("reached a rejection by signal\n"); reject()
		fi
	:: else
	fi
}

/* Without a lookup, overdue stands for the limit of the wait. */
inline decideAccepted() {
	if
	:: lookup == PRESENT -> move = RECORD
#ifndef ACCEPTED_HIDES_SUCCESS
	:: lookup != PRESENT && commit == COMMITTED -> move = RECORD
#endif
#ifdef ACCEPTED_PROVEN_ABSENT
	:: lookup == ABSENT && lookupSettled -> accepted = false; commit = NOT_COMMITTED; move = RETRY
#endif
	:: else ->
		commit = UNKNOWN;
		move = (lookup == MISMATCH || lookup == ABSENT && lookupSettled || overdue -> NEEDS_REVIEW : LOOK_UP)
	fi
}

/* retry.Decide */
inline decideAttempted() {
	if
	:: lookup == PRESENT -> move = RECORD
	:: lookup == MISMATCH -> commit = UNKNOWN; move = NEEDS_REVIEW
	:: lookup == ACCEPTED -> commit = UNKNOWN; move = LOOK_UP
	:: commit == COMMITTED -> move = RECORD
	:: commit == NOT_COMMITTED || lookup == ABSENT && lookupSettled && canProveAbsent ->
		commit = NOT_COMMITTED;
		move = (cancels || refused || !budgetLeft -> GIVE_UP : RETRY)
	:: else ->
		move = (mayRepeat && (!canLookUp || lookup == ABSENT) -> RETRY :
			(!canLookUp -> NEEDS_REVIEW :
			(lookup == 0 -> LOOK_UP :
			(lookup == ABSENT && lookupSettled || overdue -> NEEDS_REVIEW : LOOK_UP))))
	fi
}

inline decide() {
	if
	:: accepted -> decideAccepted()
	:: !accepted && spent == 0 && !refused -> commit = NOT_COMMITTED; move = (overdue -> GIVE_UP : RETRY)
	:: else -> decideAttempted()
	fi;
	inDoubt = (commit == NOT_COMMITTED -> 0 : inDoubt);
	if
	:: move == RECORD -> finishStep(); move = 0
	:: move != RECORD && cancels && !unresolved -> undoing = true; move = 0
	:: else -> move = (move != GIVE_UP -> move : (refused -> REJECTED : NEEDS_REVIEW))
	fi
}

/* Plan.next and nextUndo. */
inline next() {
	if
	:: lateSuccess && !done && commit == NOT_COMMITTED -> commit = UNKNOWN; move = NEEDS_REVIEW
	:: else
	fi;
	if :: !move && !undoing && !done -> hear() :: else fi;
	if :: !move && !undoing && !done -> decide() :: else fi;
	if
	:: !move && !undoing && cancels -> undoing = true
	:: !move && !undoing && !cancels -> move = SUCCEEDED
	:: else
	fi;
	if
#ifdef CANCEL_SKIPS_UNDO
	:: !move -> move = CANCELLED
#endif
	:: !move -> move = (!standing -> CANCELLED : (undoFailed && undoAttempts == 2 -> NEEDS_REVIEW : UNDO))
	:: else
	fi
}

/* PENDING also stands for PARTIALLY_COMPLETED. */
#define waitingState (awaiting -> AWAITING : (unresolved -> NEEDS_RECONCILIATION : PENDING))

inline follow() {
	if
	:: move == RETRY || move == LOOK_UP || move == UNDO -> schedule(waitingState, true)
	:: move == NEEDS_REVIEW -> schedule(NEEDS_REVIEW, false)
	:: else -> end(move)
	fi
}

inline beginLookup() {
	action = LOOK_UP; settled = !unsettled
}

#ifdef UNDO_BEFORE_SETTLED
#define mayUndo true
#else
#define mayUndo (undoAttempts > 0 || inDoubt == 0 || !unsettled)
#endif

inline lease() {
	calledAfterEnd = calledAfterEnd || firstOutcome;
	if
	:: move == RETRY ->
		calledAfterCancel = calledAfterCancel || cancelKept;
		sentAgain = sentAgain || knownAccepted;
		countUp(attempts); spent++; lookup = 0; lookupSettled = false;
		schedule(STARTED, false); leased = true; action = RETRY
	:: move == UNDO -> countUp(undoAttempts); schedule(STARTED, false); leased = true; action = UNDO
	:: move == LOOK_UP ->
		schedule(waitingState, false);
		lookup = (lookup == 0 || lookup == ACCEPTED -> LOOKUP_FAILED : lookup);
		beginLookup()
	fi
}

inline noteCall(what) {
	leased = false;
	if
	:: done -> undone = what == COMMITTED; undoFailed = !undone
	:: !done && what == ACCEPTED -> accept(); answered = true; unsettled = true
	:: !done && what == COMMITTED -> commit = COMMITTED; acknowledged = true; answered = true; refused = false
	:: !done && what == UNKNOWN -> commit = UNKNOWN; refused = false; countUp(inDoubt); unsettled = true
	:: else -> refused = what == REFUSAL
	fi
}

#define believesRejection (!lateSuccess && (accepted || !acknowledged) && (settled || attempts == 1))

inline noteLookup() {
	lookup = result; lookupSettled = settled && result == ABSENT;
	if
	:: result == ACCEPTED -> printf("reached a lookup that says accepted\n"); accept()
	:: result == PRESENT -> noteLanded()
	:: result == REJECTED && (lateSuccess || acknowledged && !accepted) -> lookup = MISMATCH
	:: result == REJECTED && believesRejection -> printf("reached a rejection by lookup\n"); reject()
	:: else -> reached(accepted && result == ABSENT, "reached a lookup that misses an accepted write\n")
	fi
}

/* In review, an answer that settles nothing is not stored. */
#define provesAbsent (result == ABSENT && settled && canProveAbsent)
#define reconsiders  (result == PRESENT || result == REJECTED && believesRejection || result == ACCEPTED && !accepted || provesAbsent)

inline conclude() {
	if
	:: action != LOOK_UP ->
#ifdef EARLY_SIGNAL_DROPPED
		signal = 0;
#endif
		noteCall(result); answer = (action == RETRY -> result : 0)
	:: action == LOOK_UP && state != NEEDS_REVIEW -> noteLookup()
	:: action == LOOK_UP && state == NEEDS_REVIEW && reconsiders ->
		noteLookup();
		if
		:: provesAbsent -> commit = NOT_COMMITTED; inDoubt = 0; move = (cancels -> 0 : NEEDS_REVIEW)
		:: else
		fi
	:: else -> move = WAITING
	fi;
	endCall();
	if :: !move -> next() :: else fi;
	if :: move != WAITING -> follow() :: else fi;
	successWasted = successWasted || answer == COMMITTED && !done
}

/* A destination gives a repeat the answer that the write has by then, and takes it anew once it was compensated. */
#ifdef REJECTION_NOT_FINAL
#define takesAnew (!hasEffect)
#else
#define takesAnew (!hasEffect && write != REFUSED)
#endif

inline land() {
	if
	:: takesAnew -> write = HELD
	:: takesAnew -> write = CARRIED_OUT
	:: else
	fi
}

inline chooseUndoable() {
	if :: cancel && !done -> undoable = true :: skip fi
}

/* Any transaction may find the deadline passed. */
inline beginTx() {
	if :: !done -> overdue = true :: skip fi;
	chooseUndoable()
}

#ifdef FINISH_RETRY_CALLS
#define working (state && state != STARTED && state != NEEDS_REVIEW && state != FINISHING && state != RECORDED)
#else
#define working (state && state != STARTED && state != NEEDS_REVIEW && !outcome)
#endif

inline runFinish() {
	countUp(finishWrites); finishedAs = outcome
}

proctype workers() {
	bool waits;
	do
	/* Snapshot.Receive */
	:: d_step {
		state == 0 -> state = PENDING;
#ifdef EARLY_CANCEL_FORGOTTEN
		cancel = false;
#endif
		if :: cancel -> printf("reached a cancel before the delivery\n"); end(CANCELLED) :: else fi;
		commitTx()
	}

	/* Choose and Lease. A lookup's lease may have run out, and the next call may have to wait. */
	:: atomic {
		working -> beginTx();
		if :: waits = true :: skip fi;
		d_step {
			noteLate(); next();
			if
			:: !waits && (move == RETRY || move == LOOK_UP && canLookUp || move == UNDO && mayUndo) -> lease()
			:: else -> follow()
			fi;
			waits = false; commitTx()
		}
	}

	/* Expire. It also stands for a crash at any point of a call. */
	:: atomic {
		state == STARTED -> beginTx();
		d_step { noteLate(); touch(); noteCall(UNKNOWN); next(); follow(); commitTx() }
	}

	/* `onceward reconcile` takes no lease. */
	:: d_step {
		!action && state != STARTED && canLookUp && unresolved ->
		calledAfterEnd = calledAfterEnd || firstOutcome; beginLookup()
	}

	:: atomic {
		action == RETRY && !result ->
		if
		:: land(); result = (write == HELD -> ACCEPTED : (write == REFUSED -> REFUSAL : COMMITTED))
		:: result = UNKNOWN; stray = true
		:: result = TRANSIENT
		:: !hasEffect -> result = REFUSAL
		fi
	}
	:: atomic {
		action == UNDO && !result ->
		if
		:: write = UNDONE; result = COMMITTED
		:: write = UNDONE; result = TRANSIENT
		:: result = TRANSIENT
		fi
	}
	:: atomic {
		action == LOOK_UP && !result ->
		if
		:: write == HELD -> result = ACCEPTED
		:: write == CARRIED_OUT -> result = PRESENT
		:: write == REFUSED -> result = REJECTED
		:: write == 0 || !authoritative -> result = ABSENT
		:: result = LOOKUP_FAILED
		fi
	}

	:: atomic { result -> beginTx(); d_step { noteLate(); conclude(); commitTx() } }
	:: d_step { action == LOOK_UP -> endCall() }

	/* keepLate */
	:: d_step { sawSuccess -> sawSuccess = false; lateSuccess = true }
	:: d_step { sawAccepted -> sawAccepted = false; lateAccepted = true }

	/* ConcludeFinish. A crash or a failure within the budget rolls back, and so changes nothing here. */
#ifdef FINISH_APART
	:: d_step { state == FINISHING -> runFinish() }
	:: d_step { state == FINISHING && finishWrites > 0 -> schedule(RECORDED, false); commitTx() }
#else
	:: d_step {
		state == FINISHING -> runFinish(); schedule(RECORDED, false);
		reached(outcome == SUCCEEDED, "reached Finish as SUCCEEDED\n");
		reached(outcome == REJECTED, "reached Finish as REJECTED\n");
		reached(outcome == FAILED, "reached Finish as FAILED\n");
		reached(outcome == CANCELLED, "reached Finish as CANCELLED\n");
		reached(outcome == CANCELLED && undone, "reached a cancel that was compensated\n");
		reached(outcome == SUCCEEDED && cancel, "reached a success despite a cancel\n");
		commitTx()
	}
#endif
#ifdef FINISH_FAILURE_RECORDED
	:: d_step { state == FINISHING -> schedule(RECORDED, false); commitTx() }
#else
	:: d_step { state == FINISHING -> schedule(NEEDS_REVIEW, false) }
#endif
	od
}

#ifdef UNKNOWN_IS_WITHDRAWN
#define inQuestion (state == STARTED && !done)
#else
#define inQuestion (unresolved || lateSuccess && !done)
#endif

/* A cancel or a signal wastes a success if it takes away the lease under which that was to be recorded. */
#define cleanSuccess (action == RETRY && result == COMMITTED)

inline takeCancel() {
	answer = (state == 0 || outcome == CANCELLED -> WITHDRAWN :
		(outcome || lasting -> TOO_LATE :
		(inQuestion -> WAITING :
		(standing -> COMPENSATING : WITHDRAWN))));
	reached(answer == WITHDRAWN && attempts > 0 && !outcome, "reached withdrawn after an attempt\n");
	reached(answer == COMPENSATING, "reached compensating\n");
	reached(answer == WAITING && accepted, "reached waiting for an accepted write\n");
	reached(answer == TOO_LATE && state == FINISHING, "reached too late while finishing\n");
	reached(cleanSuccess, "reached a cancel during a call that succeeds\n");
	withdrawn = withdrawn || answer == WITHDRAWN;
	if
	:: answer != TOO_LATE && !outcome -> cancel = true; cancelKept = true
	:: else
	fi;
	if
#ifdef CANCEL_VOIDS_LEASE
	:: state == STARTED -> touch()
#endif
	:: state && !outcome && state != STARTED && answer == WITHDRAWN -> end(CANCELLED)
	:: state && !outcome && state != STARTED && answer == COMPENSATING && !undoing -> schedule(PENDING, false)
	:: else
	fi
}

/* A repeat changes nothing, and one that comes after the step's end can only open a review of its own. */
inline takeSignal() {
	if
	:: signal -> printf("reached a repeated signal\n")
	:: !signal && (outcome || undoing || done) -> printf("reached a signal after the end\n")
	:: else ->
		signal = (write == CARRIED_OUT -> SUCCEEDED : REJECTED); signalTaken = unresolved;
		reached(result == ACCEPTED && state == STARTED, "reached a signal before its call has returned\n");
		reached(state == AWAITING && asleep, "reached a signal during the wait\n");
		reached(state == NEEDS_REVIEW && accepted, "reached a signal after the limit\n");
		if
		:: clashes || !unresolved
		:: state == NEEDS_REVIEW -> schedule(PENDING, false)
#ifdef SIGNAL_VOIDS_LEASE
		:: state == STARTED -> touch()
#endif
#ifndef SIGNAL_DOES_NOT_WAKE
		:: asleep -> schedule(state, false)
#endif
		:: else
		fi
	fi
}

proctype senders() {
	bool clean;
	do
	:: d_step {
		clean = cleanSuccess; noteLate(); takeCancel();
		successWasted = successWasted || clean && !action; clean = false; commitTx()
	}
	:: d_step {
		write == CARRIED_OUT || write == REFUSED ->
		clean = cleanSuccess; noteLate(); takeSignal();
		successWasted = successWasted || clean && !action; clean = false; commitTx()
	}
	od
}

inline renew() {
	if :: !done -> spent = 0; oneMore = false; lookup = 0; lookupSettled = false :: else fi;
	refused = false; undoFailed = false
}

/* A person who says that there was no effect has looked after the call settled, and found nothing pending either. */
#ifdef FAILED_WHILE_PENDING
#define saysNoEffect (!unsettled && write != CARRIED_OUT)
#else
#define saysNoEffect (!unsettled && !hasEffect)
#endif

#ifdef FINISH_REVIEW_DECIDES
#define mayEnd (state == NEEDS_REVIEW)
#else
#define mayEnd (state == NEEDS_REVIEW && !outcome)
#endif

inline allowRetry() {
	if
	:: unresolved && lateSuccess
#ifndef ACCEPTED_RETRY_CONFIRMED
	:: unresolved && accepted -> printf("reached another wait\n"); renew(); schedule(AWAITING, false)
#endif
	:: unresolved && (confirmed || !saysNoEffect)
	:: else ->
		undoAttempts = (standing && undoAttempts > 0 -> 1 : undoAttempts);
		undoing = undoing && undoAttempts > 0;
		renew();
		if
		:: unresolved ->
			commit = NOT_COMMITTED; inDoubt = 0; acknowledged = false; oneMore = true; confirmed = true;
#ifdef ACCEPTED_RETRY_CONFIRMED
			accepted = false
#endif
		:: else
		fi;
		schedule(PENDING, false)
	fi
}

proctype people() {
	do
	:: d_step { state == NEEDS_REVIEW && !outcome -> noteLate(); allowRetry(); commitTx() }

	/* retryFinish */
	:: d_step {
		state == NEEDS_REVIEW && outcome -> printf("reached a retry of Finish\n");
#ifdef FINISH_RETRY_CALLS
		allowRetry()
#else
		schedule(FINISHING, false)
#endif
	}

	/* acceptSuccess */
	:: atomic {
		mayEnd && undoAttempts == 0 && write == CARRIED_OUT -> chooseUndoable();
		d_step {
			noteLate(); undoing = false; finishStep();
			if :: cancels -> schedule(PENDING, false) :: else -> end(SUCCEEDED) fi;
			commitTx()
		}
	}

	/* giveUp. A write whose compensation failed is left standing, and the person is told so. */
	:: d_step {
		mayEnd && (!unresolved || !lateSuccess && saysNoEffect) ->
		noteLate(); commit = (done -> commit : NOT_COMMITTED); end(FAILED); commitTx()
	}
	od
}

proctype world() {
	do
	:: d_step { write == HELD -> write = CARRIED_OUT }
	:: d_step { write == HELD -> write = REFUSED }
	/* One flag stands for every abandoned call, so it stays set after one lands unless that was the only one. */
	:: atomic { stray -> land(); stray = inDoubt + (leased && !done && (result == UNKNOWN || !action)) > 1 }
	/* A call that is under way can only make the settling time later. */
	:: d_step { unsettled && result != UNKNOWN -> unsettled = false; stray = false }
	od
}

init {
	atomic {
		if :: repeatable = true :: skip fi;
		if :: canLookUp = true; authoritative = true :: canLookUp = true :: skip fi;
		run workers(); run senders(); run people(); run world()
	}
}

#define endedWithout (outcome == REJECTED || outcome == CANCELLED || outcome == FAILED && undoAttempts == 0)

#define FINISH_ONCE       (finishWrites == (state == RECORDED) && (finishWrites == 0 || finishedAs == outcome))
#define OUTCOME_FIXED     (outcome == firstOutcome)
#define NO_CALL_AFTER_END (!calledAfterEnd)
#define TRUE_OUTCOME      ((outcome != SUCCEEDED || write == CARRIED_OUT) && (!endedWithout || !hasEffect))
#define TRUE_WITHDRAWN    (!withdrawn || !hasEffect)
#define CANCEL_STOPS      (!calledAfterCancel)
#define SUCCESS_KEPT      (!successWasted)
#define NEVER_SENT_AGAIN  (!sentAgain)
#define SIGNAL_HEARD      (!signalTaken || !unresolved || !asleep && state != NEEDS_REVIEW)

#ifndef PROPERTY
#define PROPERTY FINISH_ONCE && OUTCOME_FIXED && NO_CALL_AFTER_END && TRUE_OUTCOME && TRUE_WITHDRAWN && \
	CANCEL_STOPS && SUCCESS_KEPT && NEVER_SENT_AGAIN && SIGNAL_HEARD
#endif

/* Each property is an invariant, so an assertion that can run in any state checks it. */
active proctype monitor() {
	d_step { !(PROPERTY) -> assert(!true) }
}
