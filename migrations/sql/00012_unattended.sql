-- The runs of verify and compare, and what the notifier has told.

-- Each new run trims its consumer's older ones, so the table needs no pruning. It holds no value of a payload or a statement.
CREATE TABLE onceward.job_runs (
    id          bigint GENERATED ALWAYS AS IDENTITY CONSTRAINT job_run_id PRIMARY KEY,
    started_at  timestamptz NOT NULL,
    finished_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    -- The period that was checked. Null is no bound.
    since       timestamptz,
    until       timestamptz,
    checked     bigint NOT NULL DEFAULT 0,
    -- It has findings, and no later run has looked at all that this one did.
    stands      boolean NOT NULL DEFAULT false,
    -- Its findings are of kinds that a run of any period would report.
    any_period  boolean NOT NULL DEFAULT false,
    -- A hash of the next three.
    job         text COLLATE "C" NOT NULL,
    consumer    text COLLATE "C" NOT NULL,
    command     text NOT NULL,
    scope       text[] NOT NULL,
    verdict     text NOT NULL,
    counts      jsonb NOT NULL DEFAULT '{}',
    -- The first findings, each with its kind, key and place. It is emptied once they no longer stand.
    sample      jsonb NOT NULL DEFAULT '[]',
    -- A job that was retired has one row, with these.
    retired_by  text,
    note        text,
    CONSTRAINT known_verdict CHECK (verdict IN ('clean', 'findings', 'not_checked', 'failed', 'retired'))
);

-- It has one row, from the time that a process first has notify set.
CREATE TABLE onceward.notifier (
    next_look_at    timestamptz NOT NULL DEFAULT '-infinity',
    -- Set while one process looks and tells.
    lease_until     timestamptz,
    last_message_at timestamptz,
    -- Rises with each lease. A process records what it did only if this is still its own.
    fence           bigint NOT NULL DEFAULT 0,
    -- The causes of the open reviews up to this id have been told, as long as their ids have this digest.
    reviews_through bigint NOT NULL DEFAULT 0,
    reviews_digest  text NOT NULL DEFAULT '',
    single          boolean NOT NULL DEFAULT true CONSTRAINT one_notifier PRIMARY KEY CONSTRAINT notifier_is_single CHECK (single)
) WITH (fillfactor = 20);

-- The causes that have been told, and still last. A row goes when its cause ends.
CREATE TABLE onceward.notifications (
    -- A review's id or a refusal's time, which shows later whether the cause ended in between.
    witness  bigint NOT NULL DEFAULT 0,
    noted_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    -- A consumer's stop is in no other table, so it waits here to be told.
    told     boolean NOT NULL,
    kind     text COLLATE "C" NOT NULL,
    -- A name, an id or a hash, and never a reason.
    cause    text COLLATE "C" NOT NULL,
    CONSTRAINT one_notification_per_cause PRIMARY KEY (kind, cause)
);

-- An erasure reaches the samples through a trigger, so that the first release's does too, and no role needs a new grant for it.
CREATE FUNCTION onceward.erase_findings() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- A run holds this lock while it is stored. So it has committed by now, or will see this erasure.
    PERFORM pg_advisory_xact_lock_shared(hashtextextended('job runs ' || TG_TABLE_SCHEMA, 0));
    UPDATE onceward.job_runs
    SET sample = jsonb_path_query_array(sample, '$[*] ? (!(@.request_id == $id))', jsonb_build_object('id', NEW.request_id))
    WHERE id IN (
        SELECT id FROM onceward.job_runs
        WHERE stands AND NEW.consumer IN ('', consumer) AND sample @> jsonb_build_array(jsonb_build_object('request_id', NEW.request_id))
        ORDER BY id FOR UPDATE);
    RETURN NULL;
END
$$;
REVOKE EXECUTE ON FUNCTION onceward.erase_findings FROM PUBLIC;
CREATE CONSTRAINT TRIGGER erasure_reaches_findings AFTER INSERT ON onceward.erasures DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION onceward.erase_findings();

-- A consumer that is removed leaves no job to be missed, and no stop to be told.
CREATE FUNCTION onceward.forget_removed() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    DELETE FROM onceward.job_runs WHERE consumer = NEW.consumer;
    DELETE FROM onceward.notifications WHERE kind = 'stopped' AND cause = NEW.consumer;
    RETURN NULL;
END
$$;
REVOKE EXECUTE ON FUNCTION onceward.forget_removed FROM PUBLIC;
CREATE TRIGGER removal_reaches_jobs AFTER INSERT ON onceward.pauses
    FOR EACH ROW WHEN (NEW.removed) EXECUTE FUNCTION onceward.forget_removed();

-- Whoever may read entries may read these, and whoever may add entries may write them, so that an upgrade needs no new grant.
DO $$
DECLARE
    held record;
BEGIN
    FOR held IN
        SELECT CASE a.privilege_type WHEN 'SELECT' THEN 'SELECT' ELSE 'INSERT, UPDATE, DELETE' END AS privileges,
            CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END AS grantee
        FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner))) a
        WHERE oid = 'onceward.entries'::regclass AND a.privilege_type IN ('SELECT', 'INSERT')
    LOOP
        EXECUTE format('GRANT %s ON onceward.job_runs, onceward.notifier, onceward.notifications TO %s', held.privileges, held.grantee);
    END LOOP;
END
$$;
