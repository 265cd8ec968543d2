-- Finish, cancels and signals, and the fence that keeps the first release away from them.

-- Every stored row met a narrower constraint, so none has to be read.
ALTER TABLE onceward.entries
    -- The outcome that is decided and waits for the consumer's Finish, and that function's attempts.
    ADD finish jsonb,
    DROP CONSTRAINT known_state,
    ADD CONSTRAINT known_state CHECK (state IN
        ('PENDING', 'STARTED', 'PARTIALLY_COMPLETED', 'AWAITING', 'NEEDS_RECONCILIATION', 'NEEDS_REVIEW', 'FINISHING', 'RECORDED')) NOT VALID,
    DROP CONSTRAINT known_outcome,
    ADD CONSTRAINT known_outcome CHECK (outcome IN ('SUCCEEDED', 'REJECTED', 'FAILED', 'COMPENSATED', 'SKIPPED', 'CANCELLED')) NOT VALID,
    DROP CONSTRAINT under_way_is_due,
    ADD CONSTRAINT under_way_is_due CHECK (state IN ('PENDING', 'RECORDED', 'NEEDS_REVIEW', 'FINISHING') OR due_at IS NOT NULL) NOT VALID,
    ADD CONSTRAINT decided_only_finishes CHECK (CASE WHEN finish IS NULL THEN state <> 'FINISHING'
        ELSE state IN ('FINISHING', 'NEEDS_REVIEW') OR outcome IS NOT DISTINCT FROM finish ->> 'outcome' END) NOT VALID;

-- A cancel or a signal is a line of its key's history. So it needs no entry, and leaves a lease alone.
ALTER TABLE onceward.history
    -- A signal's result.
    ADD destination text,
    ADD data        bytea,
    DROP CONSTRAINT known_history_kind,
    ADD CONSTRAINT known_history_kind CHECK (kind IN
        ('start', 'attempt', 'lookup', 'compensation', 'late', 'decision', 'finish', 'cancel', 'signal')) NOT VALID;

-- The features that a consumer has used, and that an older program would get wrong.
CREATE TABLE onceward.features (
    since    timestamptz NOT NULL DEFAULT statement_timestamp(),
    consumer text COLLATE "C" NOT NULL,
    feature  text COLLATE "C" NOT NULL,
    CONSTRAINT feature_id PRIMARY KEY (consumer, feature)
);

-- Whoever may read or add entries may do the same here, so that an upgrade needs no new grant.
DO $$
DECLARE
    held record;
BEGIN
    FOR held IN
        SELECT a.privilege_type, CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END AS grantee
        FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner))) a
        WHERE oid = 'onceward.entries'::regclass AND a.privilege_type IN ('SELECT', 'INSERT')
    LOOP
        EXECUTE format('GRANT %s ON onceward.features TO %s', held.privilege_type, held.grantee);
    END LOOP;
END
$$;

CREATE FUNCTION onceward.refuse_old_writer() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    used constant text := (SELECT string_agg(feature, ', ' ORDER BY feature) FROM onceward.features WHERE consumer = NEW.consumer);
BEGIN
    IF used IS NOT NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE =
            format('consumer %s uses features that this program does not know (%s); upgrade Onceward', NEW.consumer, used);
    END IF;
    RETURN NULL;
END
$$;

-- A program that reads the table of features says so in ledger.writer, and then no trigger runs.
-- Whatever adds entries or deliveries also writes a tally, so those many rows need no trigger of their own.
DO $$
DECLARE
    guarded record;
BEGIN
    FOR guarded IN VALUES ('entries', 'UPDATE'), ('tallies', 'INSERT OR UPDATE'), ('reviews', 'INSERT OR UPDATE'),
        ('positions', 'INSERT OR UPDATE'), ('pauses', 'INSERT OR UPDATE'), ('history', 'UPDATE')
    LOOP
        EXECUTE format($trigger$
            CREATE TRIGGER refuse_old_writer AFTER %s ON onceward.%I FOR EACH ROW
            WHEN (current_setting('ledger.writer', true) IS DISTINCT FROM 'on') EXECUTE FUNCTION onceward.refuse_old_writer()
            $trigger$, guarded.column2, guarded.column1);
    END LOOP;
END
$$;
