-- What keeps one request's trouble from holding up the others.

-- Set while the entry's present attempt has given way to another program's lock. Such an entry may
-- also have a temporary line, whose name begins with U+0002.
ALTER TABLE onceward.entries ADD blocked_since timestamptz;

-- A process stores a mark before some of its handlers run, and removes it afterwards. So one that
-- is left shows what ran when a process ended. Nothing is lost with them, so they need not be logged.
CREATE UNLOGGED TABLE onceward.marks (
    id       bigint NOT NULL,
    made_at  timestamptz NOT NULL DEFAULT statement_timestamp(),
    -- It is for one call, and not for a whole batch.
    of_call  boolean NOT NULL,
    consumer text COLLATE "C" NOT NULL,
    -- Hashes of the keys.
    keys     bigint[] NOT NULL,
    CONSTRAINT mark_id PRIMARY KEY (consumer, id)
);

-- A role that consumes may keep marks, so that an upgrade needs no new grant.
DO $$
DECLARE
    grantee text;
BEGIN
    FOR grantee IN
        SELECT CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END
        FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner))) a
        WHERE oid = 'onceward.entries'::regclass AND a.privilege_type = 'INSERT'
    LOOP
        EXECUTE format('GRANT SELECT, INSERT, DELETE ON onceward.marks TO %s', grantee);
    END LOOP;
END
$$;
