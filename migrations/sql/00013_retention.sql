-- What lets a consumer prune and forget by itself. A consumer without `retention` touches none of these tables.

-- These are set in the row of the feature retention_keys, which every write of the consumer reads.
ALTER TABLE onceward.features
    -- A request may be forgotten if nothing has happened to it since then. It only moves forward.
    ADD horizon   timestamptz,
    -- How many entries have been forgotten.
    ADD forgotten bigint NOT NULL DEFAULT 0;

-- How far retention has got. Each of its steps locks the consumer's row, so one process works at a time.
CREATE TABLE onceward.retention (
    -- Each audit row up to this id is gone, or is in unpruned.
    pruned_to bigint NOT NULL DEFAULT 0,
    -- The tallies before this minute are by the hour.
    folded_to timestamptz NOT NULL DEFAULT 'epoch',
    consumer  text COLLATE "C" CONSTRAINT retention_id PRIMARY KEY,
    -- The heads up to this name are in ages. Null once all are, that were made before the consumer had a horizon.
    listed_to text COLLATE "C" DEFAULT ''
) WITH (fillfactor = 20);

-- Old audit rows that had to stay. None is read again until `since` is old enough to be pruned.
CREATE TABLE onceward.unpruned (
    delivery_id bigint NOT NULL,
    since       timestamptz NOT NULL,
    consumer    text COLLATE "C" NOT NULL,
    CONSTRAINT unpruned_id PRIMARY KEY (consumer, delivery_id)
);

CREATE INDEX unpruned_by_age ON onceward.unpruned (consumer, since);

-- One row for each head of a consumer that has a horizon. An index on the ledger's own tables would cost every consumer.
CREATE TABLE onceward.ages (
    -- When its last delivery came, or that record's own time if that is later.
    seen_at    timestamptz NOT NULL,
    -- It is not read until the horizon passes this. A delivery leaves it alone, and so changes no index.
    look_at    timestamptz NOT NULL,
    consumer   text COLLATE "C" NOT NULL,
    request_id text COLLATE "C" NOT NULL,
    CONSTRAINT one_age_per_head PRIMARY KEY (consumer, request_id)
);

-- Only a line's name begins with a control character.
CREATE INDEX ages_of_requests ON onceward.ages (consumer, look_at) WHERE request_id >= ' ';
CREATE INDEX ages_of_lines ON onceward.ages (consumer, look_at) WHERE request_id < ' ';

-- Keeps heads until the horizon has passed these times. A null time is now. It needs no grant unless the consumer has a horizon.
CREATE FUNCTION onceward.keep_heads(of_consumer text, names text[], times timestamptz[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM onceward.features WHERE consumer = of_consumer AND horizon IS NOT NULL) THEN
        INSERT INTO onceward.ages AS a (consumer, request_id, seen_at, look_at)
        SELECT of_consumer, name, max(coalesce(at, statement_timestamp())), least(max(at), statement_timestamp())
        FROM unnest(names, times) AS k (name, at) GROUP BY name ORDER BY name COLLATE "C"
        ON CONFLICT ON CONSTRAINT one_age_per_head DO UPDATE SET seen_at = excluded.seen_at WHERE a.seen_at < excluded.seen_at;
    END IF;
END
$$;
GRANT EXECUTE ON FUNCTION onceward.keep_heads TO PUBLIC;

-- Finds the closed reviews that belong to no request. As with earlier indexes, `onceward migrate` builds it afterwards if the table is large.
DO $$
BEGIN
    IF pg_relation_size('onceward.reviews') <= 32 * 1024 * 1024 THEN
        CREATE INDEX IF NOT EXISTS reviews_to_forget ON onceward.reviews (consumer, closed_at)
            WHERE closed_at IS NOT NULL AND request_id IS NULL AND kind = 'invalid';
    ELSE
        RAISE WARNING 'the reviews are many, so index reviews_to_forget is not built yet; `onceward migrate` builds it without stopping writers';
    END IF;
END
$$;

-- A role may do with ages what it may do with heads, and one that prunes may note how far it has got. So an upgrade needs no new grant.
DO $$
DECLARE
    held record;
BEGIN
    FOR held IN
        SELECT c.relname, a.privilege_type, CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END AS grantee
        FROM pg_class c, aclexplode(coalesce(relacl, acldefault('r', relowner))) a
        WHERE c.oid = 'onceward.heads'::regclass AND a.privilege_type IN ('SELECT', 'INSERT', 'UPDATE', 'DELETE')
            OR c.oid = 'onceward.deliveries'::regclass AND a.privilege_type IN ('SELECT', 'DELETE')
    LOOP
        IF held.relname = 'heads' THEN
            EXECUTE format('GRANT %s ON onceward.ages TO %s', held.privilege_type, held.grantee);
        ELSE
            EXECUTE format('GRANT %s ON onceward.retention, onceward.unpruned TO %s',
                CASE held.privilege_type WHEN 'SELECT' THEN 'SELECT' ELSE 'INSERT, UPDATE, DELETE' END, held.grantee);
        END IF;
    END LOOP;
END
$$;
