-- What lets a person have a finished entry run again, and what outlives a payload.

ALTER TABLE onceward.entries
    -- Null until a person has the entry run again. Its "run" counts the runs from 1, and its "stands" is
    -- the latest earlier run that succeeded, if any did. It is never pruned.
    ADD mend jsonb,
    -- The version of the software that made the latest attempt. Null if that is the first delivery's,
    -- until the delivery is pruned.
    ADD attempt_version text,
    -- The payload's values that the consumer keeps past pruning, by their dotted paths.
    ADD fields jsonb;

-- The runs of an entry, other than the one that the entry itself shows.
CREATE TABLE onceward.runs (
    revision    bigint NOT NULL,
    ended_at    timestamptz NOT NULL,
    run         integer NOT NULL,
    consumer    text COLLATE "C" NOT NULL,
    request_id  text COLLATE "C" NOT NULL,
    operation   text COLLATE "C" NOT NULL,
    outcome     text NOT NULL,
    destination text NOT NULL,
    reason      text NOT NULL,
    progress    jsonb,
    -- As the entry had it.
    attempt_version text,
    -- The rest is the run's record. It is here, and digest is set, only if another took its place.
    digest      bytea,
    fingerprint bytea,
    event_id    text,
    event_type  text,
    record_key  bytea,
    headers     bytea,
    payload     bytea,
    decoded     bytea,
    fields      jsonb,
    removed     text,
    CONSTRAINT one_row_per_run PRIMARY KEY (consumer, request_id, operation, revision, run)
);

-- A role may do here what it may do with entries, so that an upgrade needs no new grant.
DO $$
DECLARE
    held record;
BEGIN
    FOR held IN
        SELECT a.privilege_type, CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END AS grantee
        FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner))) a
        WHERE oid = 'onceward.entries'::regclass AND a.privilege_type IN ('SELECT', 'INSERT', 'UPDATE', 'DELETE')
    LOOP
        EXECUTE format('GRANT %s ON onceward.runs TO %s', held.privilege_type, held.grantee);
    END LOOP;
END
$$;

-- Every stored row met a narrower constraint, so none has to be read.
ALTER TABLE onceward.history
    DROP CONSTRAINT known_history_kind,
    ADD CONSTRAINT known_history_kind CHECK (kind IN
        ('start', 'attempt', 'lookup', 'compensation', 'late', 'decision', 'finish', 'cancel', 'signal', 'redo')) NOT VALID;

ALTER TABLE onceward.pauses
    -- Names the rebuild that live work waits for. Each entry that it has taken has this number in its mend.
    ADD rebuild       bigint,
    -- The projection has been reset, and must not be again.
    ADD rebuild_begun boolean NOT NULL DEFAULT false,
    -- How it began, which holds for all of it: with a reset, and with its events let through.
    ADD rebuild_reset  boolean NOT NULL DEFAULT false,
    ADD rebuild_resend boolean NOT NULL DEFAULT false,
    -- The consumer was removed, so this pause never ends.
    ADD removed       boolean NOT NULL DEFAULT false;
