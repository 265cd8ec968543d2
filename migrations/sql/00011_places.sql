-- Where each record stood, for a consumer whose revisions are offsets, record times or positions in a
-- source's WAL. Those can begin again, so a record's revision is settled once and found here afterwards.
-- It holds nothing of a payload but a hash, and is never pruned. Other consumers never touch it.
CREATE TABLE onceward.places (
    -- NULL for a record that was held for review, or was stale with no revision free.
    revision      bigint,
    -- The record's time, or its change's, in microseconds since 1970.
    written_at    bigint NOT NULL,
    -- -1 for a record from no topic, and for a change event.
    record_offset bigint NOT NULL,
    delivery_id   bigint NOT NULL,
    -- With this record, a person accepted that its log had begun again.
    accepts       boolean NOT NULL,
    consumer      text COLLATE "C" NOT NULL,
    request_id    text COLLATE "C" NOT NULL,
    operation     text COLLATE "C" NOT NULL,
    -- Every copy of the record has this hash and this time.
    mark          bytea NOT NULL,
    place         jsonb NOT NULL,
    CONSTRAINT place_id PRIMARY KEY (consumer, request_id, operation, mark, written_at, record_offset, delivery_id),
    CONSTRAINT one_place_per_key UNIQUE (consumer, request_id, operation, revision)
);

CREATE INDEX places_accepted ON onceward.places (consumer, written_at) WHERE accepts;

-- Whoever may read, add or delete entries may do the same here, so that an upgrade needs no new grant.
DO $$
DECLARE
    held record;
BEGIN
    FOR held IN
        SELECT a.privilege_type, CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END AS grantee
        FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner))) a
        WHERE oid = 'onceward.entries'::regclass AND a.privilege_type IN ('SELECT', 'INSERT', 'DELETE')
    LOOP
        EXECUTE format('GRANT %s ON onceward.places TO %s', held.privilege_type, held.grantee);
    END LOOP;
END
$$;
