-- What a ledger in several shards keeps in its main schema. A ledger that is not sharded only reads the first table.

-- It has one row, from the time that the ledger is sharded.
CREATE TABLE onceward.layout (
    sharded_at timestamptz NOT NULL DEFAULT now(),
    -- Every shard has the migrations up to this one.
    version    bigint NOT NULL,
    shards     integer NOT NULL CONSTRAINT several_shards CHECK (shards > 1),
    -- Set until every row is in its shard.
    moving     boolean NOT NULL,
    sharded_by text NOT NULL,
    note       text NOT NULL,
    single     boolean NOT NULL DEFAULT true CONSTRAINT one_layout PRIMARY KEY CONSTRAINT layout_is_single CHECK (single)
);
GRANT SELECT ON onceward.layout TO PUBLIC;

-- The other copy of each shard's watermarks. See shard.sql.
CREATE TABLE onceward.shard_watermarks (
    mark     bigint NOT NULL,
    previous bigint NOT NULL DEFAULT 0,
    shard    integer NOT NULL,
    slot     integer NOT NULL,
    consumer text COLLATE "C" NOT NULL,
    CONSTRAINT shard_watermark_id PRIMARY KEY (consumer, shard, slot)
) WITH (fillfactor = 20);

-- The time of the latest record with which a person accepted that a log had begun again. That holds for every shard.
CREATE TABLE onceward.accepted_logs (
    written_at bigint NOT NULL,
    consumer   text COLLATE "C" CONSTRAINT accepted_log_id PRIMARY KEY
);

-- A shard that a repair found to have parted from the main schema. What commits with an entry may have outlived the entry.
CREATE TABLE onceward.partings (
    repaired_at  timestamptz NOT NULL,
    -- Events from before this time are in doubt, and so is work that comes from no topic until the next.
    doubt_before timestamptz NOT NULL,
    doubt_until  timestamptz NOT NULL,
    -- The entries from before the repair have lower delivery ids.
    next_id      bigint NOT NULL,
    shard        integer NOT NULL,
    consumer     text COLLATE "C" NOT NULL,
    CONSTRAINT parting_id PRIMARY KEY (consumer, shard)
);

-- All the shards draw from it, so that an id names one review.
CREATE SEQUENCE onceward.review_ids CACHE 1;

-- A role that may add entries may write these, so that sharding needs no new grant.
DO $$
DECLARE
    held record;
BEGIN
    FOR held IN
        SELECT a.privilege_type, CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END AS grantee
        FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner))) a
        WHERE oid = 'onceward.entries'::regclass AND a.privilege_type IN ('SELECT', 'INSERT', 'UPDATE')
    LOOP
        EXECUTE format('GRANT %s ON onceward.shard_watermarks, onceward.partings, onceward.accepted_logs TO %s', held.privilege_type, held.grantee);
        IF held.privilege_type = 'INSERT' THEN
            EXECUTE format('GRANT USAGE ON SEQUENCE onceward.review_ids TO %s', held.grantee);
        END IF;
    END LOOP;
END
$$;
