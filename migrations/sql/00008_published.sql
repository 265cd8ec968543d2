-- The published log: the events that the broker has acknowledged. Only a relay with keep_published writes it.

ALTER TABLE onceward.outbox
    -- Both are set on an event that is sent again: the id that it first had here, and the order to send it.
    ADD copy_of       bigint,
    ADD republication bigint;

ALTER TABLE onceward.relays ADD keeps_log boolean NOT NULL DEFAULT false;

-- The partitions are a ring of slots, which are emptied whole and used again. Dropping a partition would lock
-- the whole log, and making one would take the owner's rights.
CREATE TABLE onceward.published (
    -- The id that the event had in the outbox.
    id               bigint NOT NULL,
    published_at     timestamptz NOT NULL,
    event_time       timestamptz NOT NULL,
    enqueued_at      timestamptz NOT NULL,
    revision         bigint,
    -- A copy's row says only where it went. The first row of the event has its content.
    copy_of          bigint,
    republication    bigint,
    -- The position is null, and topic_id empty, if the publisher gave none.
    record_offset    bigint,
    record_partition integer,
    slot             smallint NOT NULL,
    -- Once erased, a row has no headers or payload, and record_key is the key's SHA-256.
    erased           boolean NOT NULL DEFAULT false,
    topic            text COLLATE "C" NOT NULL,
    topic_id         text NOT NULL,
    record_key       bytea NOT NULL,
    request_id       text COLLATE "C" NOT NULL,
    operation        text NOT NULL,
    event_id         text NOT NULL,
    type             text NOT NULL,
    source           text NOT NULL,
    content_type     text NOT NULL,
    producer_version text NOT NULL,
    headers          bytea,
    payload          bytea
) PARTITION BY LIST (slot);

DO $$
BEGIN
    ALTER TABLE onceward.published ALTER payload SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
END
$$;

CREATE TABLE onceward.published_0 PARTITION OF onceward.published FOR VALUES IN (0);
CREATE TABLE onceward.published_1 PARTITION OF onceward.published FOR VALUES IN (1);
CREATE TABLE onceward.published_2 PARTITION OF onceward.published FOR VALUES IN (2);
CREATE TABLE onceward.published_3 PARTITION OF onceward.published FOR VALUES IN (3);
CREATE TABLE onceward.published_4 PARTITION OF onceward.published FOR VALUES IN (4);
CREATE TABLE onceward.published_5 PARTITION OF onceward.published FOR VALUES IN (5);
CREATE TABLE onceward.published_6 PARTITION OF onceward.published FOR VALUES IN (6);
CREATE TABLE onceward.published_7 PARTITION OF onceward.published FOR VALUES IN (7);

-- The key gives the log its order. Without one, a publication of all tables would have PostgreSQL refuse an erasure.
DO $$
BEGIN
    FOR slot IN 0 .. 7 LOOP
        EXECUTE format('ALTER TABLE onceward.published_%s ADD PRIMARY KEY (published_at, id),
            SET (autovacuum_vacuum_insert_scale_factor = 0, autovacuum_vacuum_insert_threshold = 20000)', slot);
    END LOOP;
END
$$;

CREATE INDEX published_copies ON onceward.published (copy_of) WHERE copy_of IS NOT NULL;
-- Request ids come in no order, so a B-tree would cost the relay more than the row does. These Bloom filters
-- cost it nothing: vacuum makes them, and the rows that it has yet to reach are read.
CREATE INDEX published_of_request ON onceward.published
    USING brin (request_id text_bloom_ops (n_distinct_per_range = 2000, false_positive_rate = 0.0005)) WITH (pages_per_range = 64);
-- A new or emptied index has a filter for its first pages already, which each of their rows would write again.
SELECT brin_desummarize_range(indexrelid, 0) FROM pg_index JOIN pg_inherits ON inhrelid = indexrelid
WHERE inhparent = 'onceward.published_of_request'::regclass;

-- It has one row, from the time that a relay first keeps the log.
CREATE TABLE onceward.published_state (
    -- The log has every event that was published from then on. Null if it has all that ever were.
    complete_since timestamptz,
    -- The slot that is being filled, and since when.
    slot_since     timestamptz NOT NULL,
    slot           smallint NOT NULL,
    single         boolean NOT NULL DEFAULT true CONSTRAINT one_published_state PRIMARY KEY CONSTRAINT is_single CHECK (single)
);

-- Each time that a person had events sent again, and how they were chosen.
CREATE TABLE onceward.republications (
    id             bigint GENERATED ALWAYS AS IDENTITY CONSTRAINT republication_id PRIMARY KEY,
    republished_at timestamptz NOT NULL DEFAULT now(),
    since          timestamptz,
    until          timestamptz,
    events         bigint NOT NULL,
    out_of_order   boolean NOT NULL,
    passed_over    boolean NOT NULL,
    topic          text NOT NULL,
    request_id     text COLLATE "C" NOT NULL,
    missing_for    text NOT NULL,
    republished_by text NOT NULL,
    note           text NOT NULL
);

-- Begins the log, empties the slots whose events are all older than keep, and moves on to an empty slot when it is time.
-- It runs as the owner, so that a relay needs no right to empty a table.
CREATE FUNCTION onceward.rotate_published(keep interval, at timestamptz) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    state onceward.published_state;
    newest timestamptz;
    unused smallint;
BEGIN
    IF NOT EXISTS (SELECT FROM onceward.published_state) THEN
        -- Nothing was published before, if every id that was ever drawn is still accounted for.
        INSERT INTO onceward.published_state (complete_since, slot_since, slot)
        SELECT CASE WHEN (SELECT count(*) FROM onceward.outbox) + (SELECT count(*) FROM onceward.discards)
            <> (SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM onceward.outbox_id_seq) THEN at END, at, 0
        ON CONFLICT DO NOTHING;
    END IF;
    SELECT * INTO state FROM onceward.published_state FOR UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    FOR n IN 0 .. 7 LOOP
        SELECT max(published_at) INTO newest FROM onceward.published WHERE slot = n;
        IF newest < at - keep THEN
            BEGIN
                -- A slot that is in use waits for the next turn, so that nobody queues behind this lock.
                EXECUTE format('LOCK onceward.published_%s NOWAIT', n);
                SELECT max(published_at) INTO newest FROM onceward.published WHERE slot = n;
                IF newest < at - keep THEN
                    EXECUTE format('TRUNCATE onceward.published_%s', n);
                    PERFORM brin_desummarize_range(indexrelid, 0) FROM pg_index JOIN pg_inherits ON inhrelid = indexrelid
                    WHERE inhparent = to_regclass('onceward.published_of_request') AND indrelid = format('onceward.published_%s', n)::regclass;
                    UPDATE onceward.published_state SET complete_since = greatest(complete_since, newest + interval '1 microsecond');
                    newest := NULL;
                END IF;
            EXCEPTION WHEN lock_not_available THEN
            END;
        END IF;
        IF newest IS NULL THEN
            unused := coalesce(unused, n);
        END IF;
    END LOOP;
    -- Six slots span keep, one more is being filled, and one is spare.
    IF unused IS NOT NULL AND state.slot_since <= at - keep / 6 THEN
        UPDATE onceward.published_state SET slot = unused, slot_since = at;
    END IF;
END
$$;
REVOKE EXECUTE ON FUNCTION onceward.rotate_published FROM PUBLIC;

-- Every relay has a row in relays while it runs, even one of the first release. So its coming and going mark the log as incomplete.
CREATE FUNCTION onceward.note_unlogged_relay() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    UPDATE onceward.published_state SET complete_since = greatest(complete_since, clock_timestamp());
    RETURN NULL;
END
$$;
REVOKE EXECUTE ON FUNCTION onceward.note_unlogged_relay FROM PUBLIC;
CREATE TRIGGER unlogged_relay_joins AFTER INSERT ON onceward.relays
    FOR EACH ROW WHEN (NOT NEW.keeps_log) EXECUTE FUNCTION onceward.note_unlogged_relay();
CREATE TRIGGER unlogged_relay_leaves AFTER DELETE ON onceward.relays
    FOR EACH ROW WHEN (NOT OLD.keeps_log) EXECUTE FUNCTION onceward.note_unlogged_relay();

-- An erasure reaches the log through a trigger, so that the first release's does too, and no role needs a new grant for it.
CREATE FUNCTION onceward.erase_published() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF EXISTS (SELECT FROM onceward.published_state) THEN
        -- A republish holds this lock. So it has committed its copies by now, or will find the events erased.
        PERFORM pg_advisory_xact_lock_shared(hashtextextended('republish ' || TG_TABLE_SCHEMA, 0));
        DELETE FROM onceward.outbox WHERE request_id = NEW.request_id COLLATE "default" AND copy_of IS NOT NULL;
        UPDATE onceward.published SET erased = true, record_key = sha256(record_key), headers = NULL, payload = NULL
        WHERE request_id = NEW.request_id AND NOT erased;
        UPDATE onceward.republications SET note = '' WHERE request_id = NEW.request_id;
    END IF;
    RETURN NULL;
END
$$;
REVOKE EXECUTE ON FUNCTION onceward.erase_published FROM PUBLIC;
-- It runs at the commit. By then a relay that was settling one of the request's events has written its row.
CREATE CONSTRAINT TRIGGER erasure_reaches_published AFTER INSERT ON onceward.erasures DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.consumer = '') EXECUTE FUNCTION onceward.erase_published();

-- A role that may read discarded events may read these too, so that an upgrade needs no new grant.
DO $$
DECLARE
    reader text;
BEGIN
    FOR reader IN
        SELECT CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END
        FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner))) a
        WHERE oid = 'onceward.discards'::regclass AND a.privilege_type = 'SELECT'
    LOOP
        EXECUTE format('GRANT SELECT ON onceward.published, onceward.published_state, onceward.republications TO %s', reader);
    END LOOP;
END
$$;
