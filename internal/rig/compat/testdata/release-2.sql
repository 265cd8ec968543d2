CREATE SCHEMA onceward;
CREATE FUNCTION onceward.check_text(name text, value text, max_bytes integer) RETURNS void
    LANGUAGE plpgsql IMMUTABLE
    AS $_$
BEGIN
    IF octet_length(value) > max_bytes THEN
        RAISE invalid_parameter_value USING MESSAGE =
            format('%s is %s bytes long; the limit is %s', name, octet_length(value), max_bytes);
    ELSIF value ~ E'[\\u0001-\\u001f\\u007f-\\u009f]' THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s contains a control character', name);
    ELSIF value ~ E'^[ \\u00a0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000]*$' THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s is blank', name);
    END IF;
END
$_$;
CREATE FUNCTION onceward.enqueue(topic text, request_id text, revision bigint, operation text, payload bytea, record_key text DEFAULT NULL::text, headers jsonb DEFAULT NULL::jsonb, event_id text DEFAULT NULL::text, type text DEFAULT NULL::text, source text DEFAULT NULL::text, content_type text DEFAULT NULL::text, producer_version text DEFAULT NULL::text, not_before timestamp with time zone DEFAULT NULL::timestamp with time zone) RETURNS text
    LANGUAGE plpgsql
    AS $_$
DECLARE
    own_names constant text[] := ARRAY['ce_specversion', 'ce_id', 'ce_source', 'ce_type', 'ce_time', 'content-type',
        'ce_requestid', 'ce_revision', 'ce_operation', 'ce_producerversion', '_watermill_message_uuid'];
    own_values text[];
    key_bytes constant bytea := convert_to(coalesce(nullif(record_key, ''), request_id), 'UTF8');
    packed bytea;
    size bigint;
    header record;
BEGIN
    operation := nullif(operation, '');
    event_id := coalesce(nullif(event_id, ''), gen_random_uuid()::text);
    type := nullif(type, '');
    source := nullif(source, '');
    content_type := nullif(content_type, '');
    producer_version := nullif(producer_version, '');
    IF topic IS NULL OR topic !~ '^[a-zA-Z0-9._-]+$' OR length(topic) > 249 OR topic IN ('.', '..') THEN
        RAISE invalid_parameter_value USING MESSAGE =
            format('topic "%s" is not a Kafka topic name: use 1 to 249 of a-z A-Z 0-9 . _ -', left(topic, 260));
    ELSIF revision < 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'revision is negative';
    ELSIF jsonb_typeof(headers) <> 'object' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'headers must be a JSON object';
    END IF;
    PERFORM onceward.check_text('request_id', coalesce(request_id, ''), 512),
        onceward.check_text('operation', operation, 128), onceward.check_text('event_id', event_id, 512),
        onceward.check_text('type', type, 512), onceward.check_text('source', source, 512),
        onceward.check_text('content_type', content_type, 512),
        onceward.check_text('producer_version', producer_version, 512);
    own_values := ARRAY['1.0', event_id, coalesce(source, 'onceward'), coalesce(type, operation, topic),
        '0000-00-00T00:00:00.000000Z', coalesce(content_type, 'application/json'),
        request_id, revision::text, operation, producer_version, event_id];
    size := octet_length(key_bytes) + coalesce(octet_length(payload), 0);
    FOR i IN 1 .. cardinality(own_names) LOOP
        size := size + coalesce(octet_length(own_names[i]) + octet_length(own_values[i]), 0);
    END LOOP;
    FOR header IN SELECT h.key, h.value FROM jsonb_each_text(headers) h LOOP
        PERFORM onceward.check_text('a header''s name', header.key, 512);
        IF header.key = ANY (own_names) THEN
            RAISE invalid_parameter_value USING MESSAGE =
                format('header %s is reserved: Onceward writes it from the event''s fields', header.key);
        END IF;
        size := size + octet_length(header.key) + coalesce(octet_length(header.value), 0);
        packed := coalesce(packed, '') || int4send(octet_length(header.key)) || convert_to(header.key, 'UTF8')
            || coalesce(int4send(octet_length(header.value)) || convert_to(header.value, 'UTF8'), int4send(-1));
    END LOOP;
    IF size > 1000000 THEN
        RAISE program_limit_exceeded USING MESSAGE =
            format('the record is %s bytes with its key and headers; the limit is 1000000', size);
    END IF;
    INSERT INTO onceward.outbox (event_time, revision, topic, record_key, request_id, operation, event_id,
        type, source, content_type, producer_version, headers, payload, not_before)
    VALUES (clock_timestamp(), revision, topic, key_bytes, request_id, coalesce(operation, ''), event_id,
        coalesce(type, ''), coalesce(source, ''), coalesce(content_type, ''), coalesce(producer_version, ''),
        packed, payload, CASE WHEN not_before > clock_timestamp() THEN not_before END);
    RETURN event_id;
END
$_$;
CREATE FUNCTION onceward.enqueue(topic text, request_id text, revision bigint, operation text, payload text, record_key text DEFAULT NULL::text, headers jsonb DEFAULT NULL::jsonb, event_id text DEFAULT NULL::text, type text DEFAULT NULL::text, source text DEFAULT NULL::text, content_type text DEFAULT NULL::text, producer_version text DEFAULT NULL::text, not_before timestamp with time zone DEFAULT NULL::timestamp with time zone) RETURNS text
    LANGUAGE sql
    RETURN onceward.enqueue(topic, request_id, revision, operation, convert_to(payload, 'UTF8'::name), record_key, headers, event_id, type, source, content_type, producer_version, not_before);
CREATE FUNCTION onceward.enqueue(topic text, request_id text, revision bigint, operation text, payload jsonb, record_key text DEFAULT NULL::text, headers jsonb DEFAULT NULL::jsonb, event_id text DEFAULT NULL::text, type text DEFAULT NULL::text, source text DEFAULT NULL::text, content_type text DEFAULT NULL::text, producer_version text DEFAULT NULL::text, not_before timestamp with time zone DEFAULT NULL::timestamp with time zone) RETURNS text
    LANGUAGE sql
    RETURN onceward.enqueue(topic, request_id, revision, operation, (payload)::text, record_key, headers, event_id, type, source, content_type, producer_version, not_before);
CREATE FUNCTION onceward.erase_findings() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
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
$_$;
CREATE FUNCTION onceward.erase_published() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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
CREATE FUNCTION onceward.fail_check(problem text) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE USING ERRCODE = 'OW001', MESSAGE = problem;
END
$$;
CREATE FUNCTION onceward.forget_removed() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    DELETE FROM onceward.job_runs WHERE consumer = NEW.consumer;
    DELETE FROM onceward.notifications WHERE kind = 'stopped' AND cause = NEW.consumer;
    RETURN NULL;
END
$$;
CREATE FUNCTION onceward.keep_heads(of_consumer text, names text[], times timestamp with time zone[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF EXISTS (SELECT FROM onceward.features WHERE consumer = of_consumer AND horizon IS NOT NULL) THEN
        INSERT INTO onceward.ages AS a (consumer, request_id, seen_at, look_at)
        SELECT of_consumer, name, max(coalesce(at, statement_timestamp())), least(max(at), statement_timestamp())
        FROM unnest(names, times) AS k (name, at) GROUP BY name ORDER BY name COLLATE "C"
        ON CONFLICT ON CONSTRAINT one_age_per_head DO UPDATE SET seen_at = excluded.seen_at WHERE a.seen_at < excluded.seen_at;
    END IF;
END
$$;
CREATE FUNCTION onceward.note_unlogged_relay() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    UPDATE onceward.published_state SET complete_since = greatest(complete_since, clock_timestamp());
    RETURN NULL;
END
$$;
CREATE FUNCTION onceward.refuse_commit() RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE invalid_transaction_termination USING MESSAGE = 'a handler must not commit: the inbox does, with the ledger entry';
END
$$;
CREATE FUNCTION onceward.refuse_old_writer() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION onceward.rotate_published(keep interval, at timestamp with time zone) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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
CREATE TABLE onceward.accepted_logs (
    written_at bigint NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE onceward.ages (
    seen_at timestamp with time zone NOT NULL,
    look_at timestamp with time zone NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    request_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE onceward.deliveries (
    id bigint NOT NULL,
    received_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    record_time timestamp with time zone,
    revision bigint,
    record_offset bigint,
    record_partition integer,
    consumer text NOT NULL COLLATE pg_catalog."C",
    request_id text COLLATE pg_catalog."C",
    operation text COLLATE pg_catalog."C",
    disposition text NOT NULL,
    event_id text NOT NULL,
    topic text NOT NULL,
    producer_version text NOT NULL,
    consumer_version text NOT NULL,
    CONSTRAINT known_disposition CHECK ((disposition = ANY (ARRAY['NEW'::text, 'NEW_REVISION'::text, 'DUPLICATE_SKIPPED'::text, 'IN_PROGRESS'::text, 'IDENTITY_CONFLICT'::text, 'STALE_REVISION'::text, 'INVALID'::text]))),
    CONSTRAINT valid_delivery_has_key CHECK (((disposition = 'INVALID'::text) OR (num_nulls(request_id, revision, operation) = 0)))
);
CREATE SEQUENCE onceward.delivery_ids
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE onceward.discards (
    id bigint NOT NULL,
    event_time timestamp with time zone NOT NULL,
    enqueued_at timestamp with time zone NOT NULL,
    revision bigint,
    topic text NOT NULL COLLATE pg_catalog."C",
    record_key bytea NOT NULL,
    request_id text NOT NULL,
    operation text NOT NULL,
    event_id text NOT NULL,
    type text NOT NULL,
    source text NOT NULL,
    content_type text NOT NULL,
    producer_version text NOT NULL,
    headers bytea,
    payload bytea,
    not_before timestamp with time zone,
    refusal text,
    refused_at timestamp with time zone,
    held boolean NOT NULL,
    discarded_at timestamp with time zone DEFAULT now() NOT NULL,
    discarded_by text NOT NULL,
    note text NOT NULL
);
CREATE TABLE onceward.entries (
    revision bigint NOT NULL,
    delivery_id bigint NOT NULL,
    turn bigint NOT NULL,
    created_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    updated_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    due_at timestamp with time zone,
    attempts integer NOT NULL,
    budget_from integer DEFAULT 0 NOT NULL,
    fence integer DEFAULT 0 NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    request_id text NOT NULL COLLATE pg_catalog."C",
    operation text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL,
    outcome text,
    destination text NOT NULL,
    reason text NOT NULL,
    event_id text NOT NULL,
    fingerprint bytea NOT NULL,
    digest bytea NOT NULL,
    topic text NOT NULL,
    record_key bytea,
    headers bytea,
    payload bytea,
    decoded bytea,
    event_type text,
    line text COLLATE pg_catalog."C",
    lane text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    progress jsonb,
    commit_state text,
    removed text,
    finish jsonb,
    mend jsonb,
    attempt_version text,
    fields jsonb,
    implied bytea,
    blocked_since timestamp with time zone,
    CONSTRAINT attempts_not_negative CHECK ((attempts >= 0)),
    CONSTRAINT known_commit_state CHECK ((commit_state = ANY (ARRAY['NOT_COMMITTED'::text, 'COMMITTED'::text, 'UNKNOWN'::text]))),
    CONSTRAINT known_removal CHECK ((removed = ANY (ARRAY['pruned'::text, 'erased'::text]))),
    CONSTRAINT recorded_has_outcome CHECK (((state <> 'RECORDED'::text) OR (outcome IS NOT NULL))),
    CONSTRAINT recorded_is_known CHECK (((state <> 'RECORDED'::text) OR (commit_state <> 'UNKNOWN'::text))),
    CONSTRAINT revision_not_negative CHECK ((revision >= 0)),
    CONSTRAINT settled_is_not_due CHECK (((state <> ALL (ARRAY['RECORDED'::text, 'NEEDS_REVIEW'::text])) OR (due_at IS NULL))),
    CONSTRAINT unfinished_has_no_outcome CHECK (((state = 'RECORDED'::text) OR (outcome IS NULL))),
    CONSTRAINT unfinished_keeps_its_record CHECK (((state = 'RECORDED'::text) OR (removed IS NULL)))
);
ALTER TABLE ONLY onceward.entries ALTER COLUMN payload SET COMPRESSION lz4;
ALTER TABLE ONLY onceward.entries ALTER COLUMN decoded SET COMPRESSION lz4;
CREATE TABLE onceward.erasures (
    erased_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    request_id text NOT NULL COLLATE pg_catalog."C",
    consumer text NOT NULL COLLATE pg_catalog."C",
    erased_by text NOT NULL,
    note text NOT NULL
);
CREATE TABLE onceward.features (
    since timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    feature text NOT NULL COLLATE pg_catalog."C",
    horizon timestamp with time zone,
    forgotten bigint DEFAULT 0 NOT NULL
);
CREATE TABLE onceward.heads (
    consumer text NOT NULL COLLATE pg_catalog."C",
    request_id text NOT NULL COLLATE pg_catalog."C",
    settles_at timestamp with time zone
);
CREATE TABLE onceward.history (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    revision bigint NOT NULL,
    duration interval NOT NULL,
    number integer NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    request_id text NOT NULL COLLATE pg_catalog."C",
    operation text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    step text NOT NULL,
    failure_class text NOT NULL,
    repeat_safety text NOT NULL,
    commit_state text NOT NULL,
    risk text NOT NULL,
    state text NOT NULL,
    reason text NOT NULL,
    decided_by text NOT NULL,
    destination text,
    data bytea
);
ALTER TABLE onceward.history ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME onceward.history_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE onceward.job_runs (
    id bigint NOT NULL,
    started_at timestamp with time zone NOT NULL,
    finished_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    since timestamp with time zone,
    until timestamp with time zone,
    checked bigint DEFAULT 0 NOT NULL,
    stands boolean DEFAULT false NOT NULL,
    any_period boolean DEFAULT false NOT NULL,
    job text NOT NULL COLLATE pg_catalog."C",
    consumer text NOT NULL COLLATE pg_catalog."C",
    command text NOT NULL,
    scope text[] NOT NULL,
    verdict text NOT NULL,
    counts jsonb DEFAULT '{}'::jsonb NOT NULL,
    sample jsonb DEFAULT '[]'::jsonb NOT NULL,
    retired_by text,
    note text,
    CONSTRAINT known_verdict CHECK ((verdict = ANY (ARRAY['clean'::text, 'findings'::text, 'not_checked'::text, 'failed'::text, 'retired'::text])))
);
ALTER TABLE onceward.job_runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME onceward.job_runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE onceward.layout (
    sharded_at timestamp with time zone DEFAULT now() NOT NULL,
    version bigint NOT NULL,
    shards integer NOT NULL,
    moving boolean NOT NULL,
    sharded_by text NOT NULL,
    note text NOT NULL,
    single boolean DEFAULT true NOT NULL,
    CONSTRAINT layout_is_single CHECK (single),
    CONSTRAINT several_shards CHECK ((shards > 1))
);
CREATE UNLOGGED TABLE onceward.marks (
    id bigint NOT NULL,
    made_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    of_call boolean NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    keys bigint[] NOT NULL
);
CREATE TABLE onceward.migrations (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE onceward.migrations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME onceward.migrations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE onceward.notifications (
    witness bigint DEFAULT 0 NOT NULL,
    noted_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    told boolean NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    cause text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE onceward.notifier (
    next_look_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    lease_until timestamp with time zone,
    last_message_at timestamp with time zone,
    fence bigint DEFAULT 0 NOT NULL,
    reviews_through bigint DEFAULT 0 NOT NULL,
    reviews_digest text DEFAULT ''::text NOT NULL,
    single boolean DEFAULT true NOT NULL,
    CONSTRAINT notifier_is_single CHECK (single)
)
WITH (fillfactor='20');
CREATE TABLE onceward.outbox (
    id bigint NOT NULL,
    event_time timestamp with time zone NOT NULL,
    enqueued_at timestamp with time zone DEFAULT now() NOT NULL,
    revision bigint,
    topic text NOT NULL COLLATE pg_catalog."C",
    record_key bytea NOT NULL,
    request_id text NOT NULL,
    operation text NOT NULL,
    event_id text NOT NULL,
    type text NOT NULL,
    source text NOT NULL,
    content_type text NOT NULL,
    producer_version text NOT NULL,
    headers bytea,
    payload bytea,
    not_before timestamp with time zone,
    refusal text,
    refused_at timestamp with time zone,
    held boolean DEFAULT false NOT NULL,
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    copy_of bigint,
    republication bigint,
    CONSTRAINT held_was_refused CHECK (((NOT held) OR (refusal IS NOT NULL)))
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='10000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
ALTER TABLE ONLY onceward.outbox ALTER COLUMN payload SET STORAGE EXTERNAL;
ALTER TABLE onceward.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME onceward.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE onceward.partings (
    repaired_at timestamp with time zone NOT NULL,
    doubt_before timestamp with time zone NOT NULL,
    doubt_until timestamp with time zone NOT NULL,
    next_id bigint NOT NULL,
    shard integer NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE onceward.pauses (
    id bigint NOT NULL,
    paused_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    resumed_at timestamp with time zone,
    until_restored boolean DEFAULT false NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    paused_by text NOT NULL,
    note text NOT NULL,
    resumed_by text,
    restored_at timestamp with time zone,
    doubt_before timestamp with time zone,
    doubt_until timestamp with time zone,
    server text,
    server_changed boolean DEFAULT false NOT NULL,
    rebuild bigint,
    rebuild_begun boolean DEFAULT false NOT NULL,
    rebuild_reset boolean DEFAULT false NOT NULL,
    rebuild_resend boolean DEFAULT false NOT NULL,
    removed boolean DEFAULT false NOT NULL
);
ALTER TABLE onceward.pauses ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME onceward.pauses_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE onceward.places (
    revision bigint,
    written_at bigint NOT NULL,
    record_offset bigint NOT NULL,
    delivery_id bigint NOT NULL,
    accepts boolean NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    request_id text NOT NULL COLLATE pg_catalog."C",
    operation text NOT NULL COLLATE pg_catalog."C",
    mark bytea NOT NULL,
    place jsonb NOT NULL
);
CREATE TABLE onceward.positions (
    consumer text NOT NULL COLLATE pg_catalog."C",
    topic text NOT NULL COLLATE pg_catalog."C",
    record_partition integer NOT NULL,
    first_offset bigint NOT NULL,
    next_offset bigint NOT NULL,
    doubt_until bigint DEFAULT 0 NOT NULL,
    rewinds integer DEFAULT 0 NOT NULL,
    topic_id text DEFAULT ''::text NOT NULL,
    group_name text DEFAULT ''::text NOT NULL,
    floor_chosen boolean DEFAULT false NOT NULL,
    partitions integer DEFAULT 0 NOT NULL,
    CONSTRAINT position_not_before_start CHECK (((0 <= first_offset) AND (first_offset <= next_offset)))
)
WITH (fillfactor='20');
CREATE TABLE onceward.published (
    id bigint NOT NULL,
    published_at timestamp with time zone NOT NULL,
    event_time timestamp with time zone NOT NULL,
    enqueued_at timestamp with time zone NOT NULL,
    revision bigint,
    copy_of bigint,
    republication bigint,
    record_offset bigint,
    record_partition integer,
    slot smallint NOT NULL,
    erased boolean DEFAULT false NOT NULL,
    topic text NOT NULL COLLATE pg_catalog."C",
    topic_id text NOT NULL,
    record_key bytea NOT NULL,
    request_id text NOT NULL COLLATE pg_catalog."C",
    operation text NOT NULL,
    event_id text NOT NULL,
    type text NOT NULL,
    source text NOT NULL,
    content_type text NOT NULL,
    producer_version text NOT NULL,
    headers bytea,
    payload bytea
)
PARTITION BY LIST (slot);
ALTER TABLE ONLY onceward.published ALTER COLUMN payload SET COMPRESSION lz4;
CREATE TABLE onceward.published_0 (
    id bigint NOT NULL,
    published_at timestamp with time zone NOT NULL,
    event_time timestamp with time zone NOT NULL,
    enqueued_at timestamp with time zone NOT NULL,
    revision bigint,
    copy_of bigint,
    republication bigint,
    record_offset bigint,
    record_partition integer,
    slot smallint NOT NULL,
    erased boolean DEFAULT false NOT NULL,
    topic text NOT NULL COLLATE pg_catalog."C",
    topic_id text NOT NULL,
    record_key bytea NOT NULL,
    request_id text NOT NULL COLLATE pg_catalog."C",
    operation text NOT NULL,
    event_id text NOT NULL,
    type text NOT NULL,
    source text NOT NULL,
    content_type text NOT NULL,
    producer_version text NOT NULL,
    headers bytea,
    payload bytea
)
WITH (autovacuum_vacuum_insert_scale_factor='0', autovacuum_vacuum_insert_threshold='20000');
ALTER TABLE ONLY onceward.published_0 ALTER COLUMN payload SET COMPRESSION lz4;
CREATE TABLE onceward.published_1 (
    id bigint NOT NULL,
    published_at timestamp with time zone NOT NULL,
    event_time timestamp with time zone NOT NULL,
    enqueued_at timestamp with time zone NOT NULL,
    revision bigint,
    copy_of bigint,
    republication bigint,
    record_offset bigint,
    record_partition integer,
    slot smallint NOT NULL,
    erased boolean DEFAULT false NOT NULL,
    topic text NOT NULL COLLATE pg_catalog."C",
    topic_id text NOT NULL,
    record_key bytea NOT NULL,
    request_id text NOT NULL COLLATE pg_catalog."C",
    operation text NOT NULL,
    event_id text NOT NULL,
    type text NOT NULL,
    source text NOT NULL,
    content_type text NOT NULL,
    producer_version text NOT NULL,
    headers bytea,
    payload bytea
)
WITH (autovacuum_vacuum_insert_scale_factor='0', autovacuum_vacuum_insert_threshold='20000');
ALTER TABLE ONLY onceward.published_1 ALTER COLUMN payload SET COMPRESSION lz4;
CREATE TABLE onceward.published_2 (
    id bigint NOT NULL,
    published_at timestamp with time zone NOT NULL,
    event_time timestamp with time zone NOT NULL,
    enqueued_at timestamp with time zone NOT NULL,
    revision bigint,
    copy_of bigint,
    republication bigint,
    record_offset bigint,
    record_partition integer,
    slot smallint NOT NULL,
    erased boolean DEFAULT false NOT NULL,
    topic text NOT NULL COLLATE pg_catalog."C",
    topic_id text NOT NULL,
    record_key bytea NOT NULL,
    request_id text NOT NULL COLLATE pg_catalog."C",
    operation text NOT NULL,
    event_id text NOT NULL,
    type text NOT NULL,
    source text NOT NULL,
    content_type text NOT NULL,
    producer_version text NOT NULL,
    headers bytea,
    payload bytea
)
WITH (autovacuum_vacuum_insert_scale_factor='0', autovacuum_vacuum_insert_threshold='20000');
ALTER TABLE ONLY onceward.published_2 ALTER COLUMN payload SET COMPRESSION lz4;
CREATE TABLE onceward.published_3 (
    id bigint NOT NULL,
    published_at timestamp with time zone NOT NULL,
    event_time timestamp with time zone NOT NULL,
    enqueued_at timestamp with time zone NOT NULL,
    revision bigint,
    copy_of bigint,
    republication bigint,
    record_offset bigint,
    record_partition integer,
    slot smallint NOT NULL,
    erased boolean DEFAULT false NOT NULL,
    topic text NOT NULL COLLATE pg_catalog."C",
    topic_id text NOT NULL,
    record_key bytea NOT NULL,
    request_id text NOT NULL COLLATE pg_catalog."C",
    operation text NOT NULL,
    event_id text NOT NULL,
    type text NOT NULL,
    source text NOT NULL,
    content_type text NOT NULL,
    producer_version text NOT NULL,
    headers bytea,
    payload bytea
)
WITH (autovacuum_vacuum_insert_scale_factor='0', autovacuum_vacuum_insert_threshold='20000');
ALTER TABLE ONLY onceward.published_3 ALTER COLUMN payload SET COMPRESSION lz4;
CREATE TABLE onceward.published_4 (
    id bigint NOT NULL,
    published_at timestamp with time zone NOT NULL,
    event_time timestamp with time zone NOT NULL,
    enqueued_at timestamp with time zone NOT NULL,
    revision bigint,
    copy_of bigint,
    republication bigint,
    record_offset bigint,
    record_partition integer,
    slot smallint NOT NULL,
    erased boolean DEFAULT false NOT NULL,
    topic text NOT NULL COLLATE pg_catalog."C",
    topic_id text NOT NULL,
    record_key bytea NOT NULL,
    request_id text NOT NULL COLLATE pg_catalog."C",
    operation text NOT NULL,
    event_id text NOT NULL,
    type text NOT NULL,
    source text NOT NULL,
    content_type text NOT NULL,
    producer_version text NOT NULL,
    headers bytea,
    payload bytea
)
WITH (autovacuum_vacuum_insert_scale_factor='0', autovacuum_vacuum_insert_threshold='20000');
ALTER TABLE ONLY onceward.published_4 ALTER COLUMN payload SET COMPRESSION lz4;
CREATE TABLE onceward.published_5 (
    id bigint NOT NULL,
    published_at timestamp with time zone NOT NULL,
    event_time timestamp with time zone NOT NULL,
    enqueued_at timestamp with time zone NOT NULL,
    revision bigint,
    copy_of bigint,
    republication bigint,
    record_offset bigint,
    record_partition integer,
    slot smallint NOT NULL,
    erased boolean DEFAULT false NOT NULL,
    topic text NOT NULL COLLATE pg_catalog."C",
    topic_id text NOT NULL,
    record_key bytea NOT NULL,
    request_id text NOT NULL COLLATE pg_catalog."C",
    operation text NOT NULL,
    event_id text NOT NULL,
    type text NOT NULL,
    source text NOT NULL,
    content_type text NOT NULL,
    producer_version text NOT NULL,
    headers bytea,
    payload bytea
)
WITH (autovacuum_vacuum_insert_scale_factor='0', autovacuum_vacuum_insert_threshold='20000');
ALTER TABLE ONLY onceward.published_5 ALTER COLUMN payload SET COMPRESSION lz4;
CREATE TABLE onceward.published_6 (
    id bigint NOT NULL,
    published_at timestamp with time zone NOT NULL,
    event_time timestamp with time zone NOT NULL,
    enqueued_at timestamp with time zone NOT NULL,
    revision bigint,
    copy_of bigint,
    republication bigint,
    record_offset bigint,
    record_partition integer,
    slot smallint NOT NULL,
    erased boolean DEFAULT false NOT NULL,
    topic text NOT NULL COLLATE pg_catalog."C",
    topic_id text NOT NULL,
    record_key bytea NOT NULL,
    request_id text NOT NULL COLLATE pg_catalog."C",
    operation text NOT NULL,
    event_id text NOT NULL,
    type text NOT NULL,
    source text NOT NULL,
    content_type text NOT NULL,
    producer_version text NOT NULL,
    headers bytea,
    payload bytea
)
WITH (autovacuum_vacuum_insert_scale_factor='0', autovacuum_vacuum_insert_threshold='20000');
ALTER TABLE ONLY onceward.published_6 ALTER COLUMN payload SET COMPRESSION lz4;
CREATE TABLE onceward.published_7 (
    id bigint NOT NULL,
    published_at timestamp with time zone NOT NULL,
    event_time timestamp with time zone NOT NULL,
    enqueued_at timestamp with time zone NOT NULL,
    revision bigint,
    copy_of bigint,
    republication bigint,
    record_offset bigint,
    record_partition integer,
    slot smallint NOT NULL,
    erased boolean DEFAULT false NOT NULL,
    topic text NOT NULL COLLATE pg_catalog."C",
    topic_id text NOT NULL,
    record_key bytea NOT NULL,
    request_id text NOT NULL COLLATE pg_catalog."C",
    operation text NOT NULL,
    event_id text NOT NULL,
    type text NOT NULL,
    source text NOT NULL,
    content_type text NOT NULL,
    producer_version text NOT NULL,
    headers bytea,
    payload bytea
)
WITH (autovacuum_vacuum_insert_scale_factor='0', autovacuum_vacuum_insert_threshold='20000');
ALTER TABLE ONLY onceward.published_7 ALTER COLUMN payload SET COMPRESSION lz4;
CREATE TABLE onceward.published_state (
    complete_since timestamp with time zone,
    slot_since timestamp with time zone NOT NULL,
    slot smallint NOT NULL,
    single boolean DEFAULT true NOT NULL,
    CONSTRAINT is_single CHECK (single)
);
CREATE TABLE onceward.queue_items (
    consumer text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    request_id text NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL,
    status text NOT NULL,
    review_state text DEFAULT 'PENDING'::text NOT NULL,
    draft text NOT NULL,
    superseded_by text COLLATE pg_catalog."C",
    as_of text NOT NULL,
    requester_type text NOT NULL,
    item text NOT NULL,
    duration_days integer,
    request_kind text NOT NULL,
    message text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT known_status CHECK ((status = ANY (ARRAY['DRAFT_READY'::text, 'NEEDS_INFO'::text]))),
    CONSTRAINT ready_item_is_complete CHECK (((status = 'NEEDS_INFO'::text) OR ((item <> ''::text) AND (duration_days IS NOT NULL))))
);
CREATE TABLE onceward.relays (
    id text NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    stays boolean NOT NULL,
    stalled text[] DEFAULT '{}'::text[] NOT NULL,
    keeps_log boolean DEFAULT false NOT NULL
)
WITH (fillfactor='20');
CREATE TABLE onceward.republications (
    id bigint NOT NULL,
    republished_at timestamp with time zone DEFAULT now() NOT NULL,
    since timestamp with time zone,
    until timestamp with time zone,
    events bigint NOT NULL,
    out_of_order boolean NOT NULL,
    passed_over boolean NOT NULL,
    topic text NOT NULL,
    request_id text NOT NULL COLLATE pg_catalog."C",
    missing_for text NOT NULL,
    republished_by text NOT NULL,
    note text NOT NULL
);
ALTER TABLE onceward.republications ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME onceward.republications_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE onceward.retention (
    pruned_to bigint DEFAULT 0 NOT NULL,
    folded_to timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    listed_to text DEFAULT ''::text COLLATE pg_catalog."C"
)
WITH (fillfactor='20');
CREATE SEQUENCE onceward.review_ids
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE onceward.reviews (
    id bigint NOT NULL,
    opened_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    closed_at timestamp with time zone,
    revision bigint,
    record_offset bigint,
    record_partition integer,
    consumer text NOT NULL COLLATE pg_catalog."C",
    request_id text COLLATE pg_catalog."C",
    operation text COLLATE pg_catalog."C",
    kind text NOT NULL,
    reason text NOT NULL,
    resolution text,
    decided_by text,
    note text,
    digest bytea,
    diff jsonb,
    event_id text NOT NULL,
    consumer_version text NOT NULL,
    topic text NOT NULL,
    record_key bytea,
    headers bytea,
    payload bytea,
    decoded bytea,
    removed text,
    record_time timestamp with time zone,
    CONSTRAINT closed_has_resolution CHECK (((closed_at IS NULL) = (resolution IS NULL))),
    CONSTRAINT known_kind CHECK ((kind = ANY (ARRAY['conflict'::text, 'invalid'::text, 'failed'::text, 'unknown'::text, 'gap'::text, 'late'::text]))),
    CONSTRAINT known_review_removal CHECK ((removed = ANY (ARRAY['pruned'::text, 'erased'::text, 'oversize'::text]))),
    CONSTRAINT review_of_entry_has_key CHECK (((kind = ANY (ARRAY['invalid'::text, 'gap'::text])) OR (num_nulls(request_id, revision, operation) = 0)))
);
ALTER TABLE onceward.reviews ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME onceward.reviews_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE onceward.runs (
    revision bigint NOT NULL,
    ended_at timestamp with time zone NOT NULL,
    run integer NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    request_id text NOT NULL COLLATE pg_catalog."C",
    operation text NOT NULL COLLATE pg_catalog."C",
    outcome text NOT NULL,
    destination text NOT NULL,
    reason text NOT NULL,
    progress jsonb,
    attempt_version text,
    digest bytea,
    fingerprint bytea,
    event_id text,
    event_type text,
    record_key bytea,
    headers bytea,
    payload bytea,
    decoded bytea,
    fields jsonb,
    removed text,
    implied bytea
);
CREATE TABLE onceward.shard_watermarks (
    mark bigint NOT NULL,
    previous bigint DEFAULT 0 NOT NULL,
    shard integer NOT NULL,
    slot integer NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='20');
CREATE TABLE onceward.shards (
    shard integer NOT NULL,
    relay text
);
CREATE TABLE onceward.tallies (
    minute timestamp with time zone NOT NULL,
    n bigint NOT NULL,
    backend integer NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    measure text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='50');
CREATE TABLE onceward.unpruned (
    delivery_id bigint NOT NULL,
    since timestamp with time zone NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.delivered (
    id integer NOT NULL,
    consumer text NOT NULL,
    record text NOT NULL
);
CREATE SEQUENCE public.delivered_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.delivered_id_seq OWNED BY public.delivered.id;
CREATE TABLE public.dumped (
    at timestamp with time zone NOT NULL
);
CREATE TABLE public.effects (
    id integer NOT NULL,
    what text NOT NULL,
    detail text NOT NULL
);
CREATE SEQUENCE public.effects_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.effects_id_seq OWNED BY public.effects.id;
ALTER TABLE ONLY onceward.published ATTACH PARTITION onceward.published_0 FOR VALUES IN ('0');
ALTER TABLE ONLY onceward.published ATTACH PARTITION onceward.published_1 FOR VALUES IN ('1');
ALTER TABLE ONLY onceward.published ATTACH PARTITION onceward.published_2 FOR VALUES IN ('2');
ALTER TABLE ONLY onceward.published ATTACH PARTITION onceward.published_3 FOR VALUES IN ('3');
ALTER TABLE ONLY onceward.published ATTACH PARTITION onceward.published_4 FOR VALUES IN ('4');
ALTER TABLE ONLY onceward.published ATTACH PARTITION onceward.published_5 FOR VALUES IN ('5');
ALTER TABLE ONLY onceward.published ATTACH PARTITION onceward.published_6 FOR VALUES IN ('6');
ALTER TABLE ONLY onceward.published ATTACH PARTITION onceward.published_7 FOR VALUES IN ('7');
ALTER TABLE ONLY public.delivered ALTER COLUMN id SET DEFAULT nextval('public.delivered_id_seq'::regclass);
ALTER TABLE ONLY public.effects ALTER COLUMN id SET DEFAULT nextval('public.effects_id_seq'::regclass);
INSERT INTO onceward.ages VALUES
	('2021-03-26 09:00:04.468979+00', '2021-03-26 09:00:04.468979+00', 'brief', 'pruned'),
	('2021-04-10 09:00:04.532625+00', '2021-04-10 09:00:04.532625+00', 'brief', 'whole'),
	('2021-03-01 09:00:04.289102+00', '2021-04-10 09:00:04.548074+00', 'brief', 'stuck'),
	('2021-04-10 09:00:04.579597+00', '2021-04-10 09:00:04.579597+00', 'brief', 'forgotten'),
	('2021-04-10 09:00:04.585964+00', '2021-04-10 09:00:04.581401+00', 'brief', 'never-ran'),
	('2021-04-12 09:00:04.805702+00', '2021-04-12 09:00:04.805702+00', 'brief', 'forgettable'),
	('2021-04-14 09:00:07.504673+00', '2021-04-14 09:00:07.504673+00', 'brief', 'erased');
INSERT INTO onceward.deliveries VALUES
	(1, '2021-03-01 09:00:03.168503+00', '2021-03-01 09:00:03.133307+00', 1, NULL, NULL, 'watch', 'done', 'op', 'NEW', 'event done', 'orders', 'p1', 'v1'),
	(2, '2021-03-01 09:00:03.369504+00', '2021-03-01 09:00:03.107+00', 1, 0, 0, 'wire', 'reviewed', 'op', 'NEW', 'event reviewed', 'wires', 'p1', 'v1'),
	(3, '2021-03-01 09:00:03.379575+00', '2021-03-01 09:00:03.107+00', 1, 0, 0, 'skip', 'reviewed', 'op', 'NEW', 'event reviewed', 'wires', 'p1', 'v1'),
	(4, '2021-03-01 09:00:03.569857+00', '2021-03-01 09:00:03.557482+00', 1, NULL, NULL, 'watch', 'held', 'op', 'NEW', 'event held', 'orders', 'p1', 'v1'),
	(5, '2021-03-01 09:00:04.052605+00', '2021-03-01 09:00:03.65+00', 1, 1, 0, 'wire', 'forgotten', 'op', 'NEW', 'event forgotten', 'wires', 'p1', 'v1'),
	(7, '2021-03-01 09:00:04.290128+00', '2021-03-01 09:00:04.286722+00', 1, NULL, NULL, 'brief', 'stuck', 'op', 'NEW', 'event stuck', 'orders', 'p1', 'v1'),
	(11, '2021-04-10 09:00:04.533874+00', '2021-04-10 09:00:04.531018+00', 1, NULL, NULL, 'brief', 'whole', 'op', 'NEW', 'event whole', 'orders', 'p1', 'v1'),
	(12, '2021-04-10 09:00:04.579895+00', '2021-03-01 09:00:04.45984+00', NULL, NULL, NULL, 'brief', 'forgotten', NULL, 'INVALID', 'event forgotten', 'orders', 'p1', 'v1'),
	(13, '2021-04-10 09:00:04.581693+00', '2021-03-01 09:00:04.294094+00', NULL, NULL, NULL, 'brief', 'never-ran', NULL, 'INVALID', 'event never-ran', 'orders', 'p1', 'v1'),
	(14, '2021-04-10 09:00:04.592498+00', '2021-03-01 09:00:04.294094+00', 1, NULL, NULL, 'brief', 'never-ran', 'op', 'NEW', 'event never-ran', 'orders', 'p1', 'v1'),
	(16, '2021-04-12 09:00:04.748289+00', '2026-12-31 13:03:25.039+00', 1, 1, 0, 'audit', 'first-slot', 'op', 'NEW', 'first-slot', 'orders', 'p1', 'v1'),
	(17, '2021-04-12 09:00:04.748289+00', '2026-12-31 13:03:25.05+00', 1, 2, 0, 'audit', 'sent', 'op', 'NEW', 'sent', 'orders', 'p1', 'v1'),
	(18, '2021-04-12 09:00:04.748289+00', '2026-12-31 13:03:25.05+00', 1, 3, 0, 'audit', 'resent', 'op', 'NEW', 'resent', 'orders', 'p1', 'v1'),
	(19, '2021-04-12 09:00:04.748289+00', '2026-12-31 13:03:25.05+00', 1, 4, 0, 'audit', 'forgettable', 'op', 'NEW', 'forgettable', 'orders', 'p1', 'v1'),
	(20, '2021-04-12 09:00:04.959537+00', '2026-12-31 13:03:25.258+00', 1, 5, 0, 'audit', 'resent', 'op', 'DUPLICATE_SKIPPED', 'resent', 'orders', 'p1', 'v1'),
	(21, '2021-04-12 09:00:05.1295+00', '2021-04-12 09:00:05.127681+00', 1, NULL, NULL, 'pay', 'overdue', 'op', 'NEW', 'event overdue', 'orders', 'p1', 'v1'),
	(22, '2021-04-12 09:00:05.135773+00', '2021-04-12 09:00:05.13388+00', 1, NULL, NULL, 'pay', 'heard-in-review', 'op', 'NEW', 'event heard-in-review', 'orders', 'p1', 'v1'),
	(23, '2021-04-12 09:00:05.13726+00', '2021-04-12 09:00:05.136184+00', 1, NULL, NULL, 'pay', 'refound', 'op', 'NEW', 'event refound', 'orders', 'p1', 'v1'),
	(24, '2021-04-12 09:00:05.143356+00', '2021-04-12 09:00:05.137597+00', 1, NULL, NULL, 'pay', 'found', 'op', 'NEW', 'event found', 'orders', 'p1', 'v1'),
	(25, '2021-04-12 09:00:05.153272+00', '2021-04-12 09:00:05.150035+00', 1, NULL, NULL, 'pay', 'reconciled', 'op', 'NEW', 'event reconciled', 'orders', 'p1', 'v1'),
	(26, '2021-04-12 09:00:05.154788+00', '2021-04-12 09:00:05.153696+00', 1, NULL, NULL, 'pay', 'confirmed', 'op', 'NEW', 'event confirmed', 'orders', 'p1', 'v1'),
	(27, '2021-04-12 09:00:05.166151+00', '2021-04-12 09:00:05.159241+00', 1, NULL, NULL, 'pay', 'absent', 'op', 'NEW', 'event absent', 'orders', 'p1', 'v1'),
	(28, '2021-04-12 09:00:05.172131+00', '2021-04-12 09:00:05.170774+00', 1, NULL, NULL, 'pay', 'partial', 'op', 'NEW', 'event partial', 'orders', 'p1', 'v1'),
	(29, '2021-04-14 09:00:05.718836+00', '2021-04-14 09:00:05.698348+00', 1, NULL, NULL, 'pay', 'done', 'op', 'NEW', 'event done', 'orders', 'p1', 'v1'),
	(30, '2021-04-14 09:00:05.731159+00', '2021-04-14 09:00:05.727803+00', 1, NULL, NULL, 'pay', 'redone', 'op', 'NEW', 'event redone', 'orders', 'p1', 'v1'),
	(31, '2021-04-14 09:00:05.744442+00', '2021-04-14 09:00:05.738604+00', 1, NULL, NULL, 'pay', 'awaiting', 'op', 'NEW', 'event awaiting', 'orders', 'p1', 'v1'),
	(32, '2021-04-14 09:00:05.754241+00', '2021-04-14 09:00:05.747577+00', 1, NULL, NULL, 'pay', 'signalled', 'op', 'NEW', 'event signalled', 'orders', 'p1', 'v1'),
	(33, '2021-04-14 09:00:05.767548+00', '2021-04-14 09:00:05.758502+00', 1, NULL, NULL, 'pay', 'refused', 'op', 'NEW', 'event refused', 'orders', 'p1', 'v1'),
	(34, '2021-04-14 09:00:05.782549+00', '2021-04-14 09:00:05.774384+00', 1, NULL, NULL, 'pay', 'signal-taken', 'op', 'NEW', 'event signal-taken', 'orders', 'p1', 'v1'),
	(35, '2021-04-14 09:00:05.789671+00', '2021-04-14 09:00:05.786111+00', 1, NULL, NULL, 'pay', 'cancel-waits', 'op', 'NEW', 'event cancel-waits', 'orders', 'p1', 'v1'),
	(36, '2021-04-14 09:00:05.81425+00', '2021-04-14 09:00:05.798109+00', 1, NULL, NULL, 'pay', 'contradicted', 'op', 'NEW', 'event contradicted', 'orders', 'p1', 'v1'),
	(37, '2021-04-14 09:00:05.822195+00', '2021-04-14 09:00:05.815618+00', 1, NULL, NULL, 'pay', 'rejected', 'op', 'NEW', 'event rejected', 'orders', 'p1', 'v1'),
	(38, '2021-04-14 09:00:05.831019+00', '2021-04-14 09:00:05.825137+00', 1, NULL, NULL, 'pay', 'compensated', 'op', 'NEW', 'event compensated', 'orders', 'p1', 'v1'),
	(39, '2021-04-14 09:00:05.838661+00', '2021-04-14 09:00:05.832806+00', 1, NULL, NULL, 'pay', 'undoing', 'op', 'NEW', 'event undoing', 'orders', 'p1', 'v1'),
	(40, '2021-04-14 09:00:05.853317+00', '2021-04-14 09:00:05.845351+00', 1, NULL, NULL, 'pay', 'given-up', 'op', 'NEW', 'event given-up', 'orders', 'p1', 'v1'),
	(41, '2021-04-14 09:00:05.869047+00', '2021-04-14 09:00:05.864604+00', 1, NULL, NULL, 'pay', 'asked', 'op', 'NEW', 'event asked', 'orders', 'p1', 'v1'),
	(42, '2021-04-14 09:00:05.878309+00', '2021-04-14 09:00:05.871716+00', 1, NULL, NULL, 'pay', 'abandoned', 'op', 'NEW', 'event abandoned', 'orders', 'p1', 'v1'),
	(43, '2021-04-14 09:00:05.888967+00', '2021-04-14 09:00:05.88174+00', 1, NULL, NULL, 'pay', 'cancelled', 'op', 'NEW', 'event cancelled', 'orders', 'p1', 'v1'),
	(44, '2021-04-14 09:00:05.893342+00', '2021-04-14 09:00:05.890949+00', 1, NULL, NULL, 'pay', 'cancelling', 'op', 'NEW', 'event cancelling', 'orders', 'p1', 'v1'),
	(45, '2021-04-14 09:00:05.903727+00', '2021-04-14 09:00:05.897923+00', 1, NULL, NULL, 'pay', 'finishing', 'op', 'NEW', 'event finishing', 'orders', 'p1', 'v1'),
	(46, '2021-04-14 09:00:05.922676+00', '2021-04-14 09:00:05.906114+00', 1, NULL, NULL, 'pay', 'finish-failed', 'op', 'NEW', 'event finish-failed', 'orders', 'p1', 'v1'),
	(47, '2021-04-14 09:00:05.935532+00', '2021-04-14 09:00:05.933677+00', 1, NULL, NULL, 'pay', 'finish-retried', 'op', 'NEW', 'event finish-retried', 'orders', 'p1', 'v1'),
	(48, '2021-04-14 09:00:05.942463+00', '2021-04-14 09:00:05.937855+00', 1, NULL, NULL, 'pay', 'unanswered', 'op', 'NEW', 'event unanswered', 'orders', 'p1', 'v1'),
	(49, '2021-04-14 09:00:05.975853+00', '2021-04-14 09:00:05.944378+00', 2, NULL, NULL, 'pay', 'unanswered', 'op', 'NEW_REVISION', 'event unanswered|2', 'orders', 'p1', 'v1'),
	(50, '2021-04-14 09:00:07.162685+00', '2021-04-14 09:00:07.155367+00', 1, NULL, NULL, 'pay', 'signalled-in-review', 'op', 'NEW', 'event signalled-in-review', 'orders', 'p1', 'v1'),
	(51, '2021-04-14 09:00:07.421038+00', '2021-04-14 09:00:07.419492+00', 1, NULL, NULL, 'pay', 'pending', 'op', 'NEW', 'event pending', 'orders', 'p1', 'v1'),
	(52, '2021-04-14 09:00:07.424349+00', '2021-04-14 09:00:07.421854+00', 1, NULL, NULL, 'bill', 'redone', 'op', 'NEW', 'event redone', 'orders', 'p1', 'v1'),
	(53, '2021-04-14 09:00:07.426173+00', '2021-04-14 09:00:07.424829+00', 1, NULL, NULL, 'bill', 'reverted', 'op', 'NEW', 'event reverted', 'orders', 'p1', 'v1'),
	(54, '2021-04-14 09:00:07.427985+00', '2021-04-14 09:00:07.426633+00', 1, NULL, NULL, 'bill', 'accepted', 'op', 'NEW', 'event accepted', 'orders', 'p1', 'v1'),
	(55, '2021-04-14 09:00:07.43088+00', '2021-04-14 09:00:07.428427+00', 1, NULL, NULL, 'bill', 'accepted', 'op', 'IDENTITY_CONFLICT', 'event accepted 6', 'orders', 'p1', 'v1'),
	(56, '2021-04-14 09:00:07.43356+00', '2021-04-14 09:00:07.431486+00', 1, NULL, NULL, 'bill', 'erased', 'op', 'NEW', 'event erased', 'orders', 'p1', 'v1'),
	(57, '2021-04-14 09:00:07.436156+00', '2021-04-14 09:00:07.434093+00', 1, NULL, NULL, 'bill', 'erased', 'op', 'IDENTITY_CONFLICT', 'event erased 6', 'orders', 'p1', 'v1'),
	(58, '2021-04-14 09:00:07.438608+00', '2021-04-14 09:00:07.437295+00', 1, NULL, NULL, 'bill', 'amended', 'op', 'NEW', 'event amended', 'orders', 'p1', 'v1'),
	(59, '2021-04-14 09:00:07.441379+00', '2021-04-14 09:00:07.439394+00', 1, NULL, NULL, 'bill', 'loud', 'op', 'NEW', 'event loud', 'orders', 'p1', 'v1'),
	(60, '2021-04-14 09:00:07.443155+00', '2021-04-14 09:00:07.441805+00', 1, NULL, NULL, 'bill', 'loud-again', 'op', 'NEW', 'event loud-again', 'orders', 'p1', 'v1'),
	(61, '2021-04-14 09:00:07.444411+00', '2021-04-14 09:00:07.443467+00', 1, NULL, NULL, 'bill', 'followed', 'op', 'NEW', 'event followed', 'orders', 'p1', 'v1'),
	(62, '2021-04-14 09:00:07.446279+00', '2021-04-14 09:00:07.444744+00', 2, NULL, NULL, 'bill', 'followed', 'op', 'NEW_REVISION', 'event followed|2', 'orders', 'p1', 'v1'),
	(63, '2021-04-14 09:00:07.44776+00', '2021-04-14 09:00:07.446587+00', 1, NULL, NULL, 'bill', 'accepting', 'op', 'NEW', 'event accepting', 'orders', 'p1', 'v1'),
	(64, '2021-04-14 09:00:07.511334+00', '2021-04-14 09:00:07.508527+00', 2, NULL, NULL, 'bill', 'done', 'op', 'NEW', 'event done|2', 'orders', 'p1', 'v2'),
	(65, '2021-04-14 09:00:07.513527+00', '2021-04-14 09:00:07.512411+00', 2, NULL, NULL, 'bill', 'done', 'op', 'DUPLICATE_SKIPPED', 'event done|2', 'orders', 'p1', 'v2'),
	(66, '2021-04-14 09:00:07.516211+00', '2021-04-14 09:00:07.514008+00', 2, NULL, NULL, 'bill', 'done', 'op', 'IDENTITY_CONFLICT', 'event done|2 6', 'orders', 'p1', 'v2'),
	(67, '2021-04-14 09:00:07.524582+00', '2021-04-14 09:00:07.51784+00', 3, NULL, NULL, 'bill', 'done', 'op', 'NEW_REVISION', 'event done|3', 'orders', 'p1', 'v2'),
	(68, '2021-04-14 09:00:07.528239+00', '2021-04-14 09:00:07.525344+00', 1, NULL, NULL, 'bill', 'done', 'op', 'STALE_REVISION', 'event done|1', 'orders', 'p1', 'v2'),
	(69, '2021-04-14 09:00:07.530974+00', '2021-04-14 09:00:07.529097+00', 1, NULL, NULL, 'bill', 'rejected', 'op', 'NEW', 'event rejected', 'orders', 'p1', 'v2'),
	(70, '2021-04-14 09:00:07.535666+00', '2021-04-14 09:00:07.53402+00', 1, NULL, NULL, 'bill', 'broken', 'op', 'NEW', 'event broken', 'orders', 'p1', 'v2'),
	(71, '2021-04-14 09:00:07.538999+00', '2021-04-14 09:00:07.536443+00', 1, NULL, NULL, 'bill', 'failed', 'op', 'NEW', 'event failed', 'orders', 'p1', 'v2'),
	(72, '2021-04-14 09:00:07.542283+00', '2021-04-14 09:00:07.539975+00', 1, NULL, NULL, 'bill', 'decided', 'op', 'NEW', 'event decided', 'orders', 'p1', 'v2'),
	(73, '2021-04-14 09:00:07.545591+00', '2021-04-14 09:00:07.543256+00', 1, NULL, NULL, 'bill', 'corrected', 'op', 'NEW', 'event corrected', 'orders', 'p1', 'v2'),
	(74, '2021-04-14 09:00:07.548635+00', '2021-04-14 09:00:07.546198+00', 1, NULL, NULL, 'bill', 'cancelled', 'op', 'NEW', 'event cancelled', 'orders', 'p1', 'v2'),
	(75, '2021-04-14 09:00:07.551554+00', '2021-04-14 09:00:07.549342+00', 1, NULL, NULL, 'bill', 'retried', 'op', 'NEW', 'event retried', 'orders', 'p1', 'v2'),
	(76, '2021-04-14 09:00:07.553949+00', '2021-04-14 09:00:07.55223+00', 1, NULL, NULL, 'bill', 'parked', 'op', 'NEW', 'event parked', 'orders', 'p1', 'v2'),
	(77, '2021-04-14 09:00:07.556579+00', '2021-04-14 09:00:07.554655+00', 1, NULL, NULL, 'bill', 'parked', 'op', 'IN_PROGRESS', 'event parked', 'orders', 'p1', 'v2'),
	(78, '2021-04-14 09:00:07.559466+00', '2021-04-14 09:00:07.557092+00', 1, NULL, NULL, 'bill', 'superseded', 'op', 'NEW', 'event superseded', 'orders', 'p1', 'v2'),
	(79, '2021-04-14 09:00:07.561936+00', '2021-04-14 09:00:07.560152+00', 1, NULL, NULL, 'bill', 'erased-in-review', 'op', 'NEW', 'event erased-in-review', 'orders', 'p1', 'v2'),
	(80, '2021-04-14 09:00:07.564666+00', '2021-04-14 09:00:07.562503+00', 1, NULL, NULL, 'bill', 'erased-in-review', 'op', 'IDENTITY_CONFLICT', 'event erased-in-review 6', 'orders', 'p1', 'v2'),
	(81, '2021-04-14 09:00:07.571665+00', '2021-04-14 09:00:07.565401+00', 2, NULL, NULL, 'bill', 'superseded', 'op', 'NEW_REVISION', 'event superseded|2', 'orders', 'p1', 'v2'),
	(82, '2021-04-14 09:00:07.579156+00', '2021-04-14 09:00:07.574319+00', 2, NULL, NULL, 'bill', 'corrected', 'op', 'NEW_REVISION', 'event corrected|2', 'orders', 'p1', 'v2'),
	(83, '2021-04-14 09:00:07.619833+00', '2021-04-14 09:00:07.614572+00', NULL, NULL, NULL, 'bill', 'invalid', NULL, 'INVALID', '', 'orders', '', 'v2'),
	(84, '2021-04-14 09:00:07.710466+00', NULL, NULL, NULL, NULL, 'bill', NULL, NULL, 'INVALID', '', 'orders', '', 'v2'),
	(85, '2021-04-14 09:00:07.724547+00', '2021-04-14 09:00:07.718078+00', 1, NULL, NULL, 'bill', 'imported', 'op', 'DUPLICATE_SKIPPED', 'event imported', 'orders', 'p1', 'v2'),
	(86, '2021-04-14 09:00:07.878169+00', '2021-04-14 09:00:07.869494+00', 1, NULL, NULL, 'bill', 'accepting', 'op', 'IDENTITY_CONFLICT', 'event accepting 6', 'orders', 'p1', 'v2'),
	(87, '2021-04-14 09:00:07.915896+00', NULL, 1, NULL, NULL, 'feed', 'first', 'op', 'NEW', 'event first', 'orders', 'p1', 'v2'),
	(88, '2021-04-14 09:00:07.923684+00', NULL, 1, NULL, NULL, 'feed', 'first', 'op', 'IDENTITY_CONFLICT', 'event first', 'orders', 'p1', 'v2'),
	(89, '2021-04-14 09:00:07.974679+00', NULL, 1, NULL, NULL, 'feed', 'first', 'op', 'IDENTITY_CONFLICT', 'event first', 'orders', 'p1', 'v2'),
	(90, '2021-04-14 09:00:07.97889+00', NULL, 1, NULL, NULL, 'feed', 'parked', 'op', 'NEW', 'event parked', 'orders', 'p1', 'v2'),
	(91, '2021-04-14 09:00:07.983682+00', NULL, 1, NULL, NULL, 'feed', 'behind', 'op', 'NEW', 'event behind', 'orders', 'p1', 'v2'),
	(93, '2021-04-14 09:00:07.996158+00', NULL, 10, NULL, NULL, 'mirror', 'partial', 'shop.public.customers', 'NEW', '', 'shop.public.customers', '', 'v2'),
	(94, '2021-04-14 09:00:08.013389+00', NULL, 20, NULL, NULL, 'mirror', 'partial', 'shop.public.customers', 'NEW_REVISION', '', 'shop.public.customers', '', 'v2'),
	(95, '2021-04-14 09:00:08.026038+00', NULL, 11, NULL, NULL, 'mirror', 'read', 'shop.public.customers', 'NEW', '', 'shop.public.customers', '', 'v2'),
	(96, '2021-04-14 09:00:08.031807+00', NULL, 30, NULL, NULL, 'mirror', 'read', 'shop.public.customers', 'NEW_REVISION', '', 'shop.public.customers', '', 'v2'),
	(97, '2021-04-14 09:00:08.036718+00', NULL, 12, NULL, NULL, 'mirror', 'doubled', 'shop.public.customers', 'NEW', '', 'shop.public.customers', '', 'v2'),
	(98, '2021-04-14 09:00:08.043746+00', NULL, 13, NULL, NULL, 'mirror', 'doubled', 'shop.public.customers', 'NEW_REVISION', '', 'shop.public.customers', '', 'v2'),
	(99, '2021-04-14 09:00:08.047408+00', NULL, 14, NULL, NULL, 'mirror', 'deleted', 'shop.public.customers', 'NEW', '', 'shop.public.customers', '', 'v2'),
	(100, '2021-04-14 09:00:08.052024+00', NULL, 15, NULL, NULL, 'mirror', 'deleted', 'shop.public.customers', 'NEW_REVISION', '', 'shop.public.customers', '', 'v2'),
	(101, '2021-04-14 09:00:08.057098+00', NULL, 16, NULL, NULL, 'mirror', 'stale', 'shop.public.customers', 'NEW', '', 'shop.public.customers', '', 'v2'),
	(102, '2021-04-14 09:00:08.062832+00', NULL, 17, NULL, NULL, 'mirror', 'stale', 'shop.public.customers', 'NEW_REVISION', '', 'shop.public.customers', '', 'v2'),
	(103, '2021-04-14 09:00:08.069228+00', NULL, -1, NULL, NULL, 'mirror', 'stale', 'shop.public.customers', 'STALE_REVISION', '', 'shop.public.customers', '', 'v2'),
	(104, '2021-04-14 09:00:08.072771+00', NULL, 100, NULL, NULL, 'mirror', 'moved', 'shop.public.customers', 'NEW', '', 'shop.public.customers', '', 'v2'),
	(105, '2021-04-14 09:00:08.082284+00', NULL, NULL, NULL, NULL, 'mirror', 'moved', NULL, 'INVALID', '', 'shop.public.customers', '', 'v2'),
	(106, '2021-04-14 09:00:08.096819+00', NULL, 101, NULL, NULL, 'mirror', 'moved', 'shop.public.customers', 'NEW_REVISION', '', 'shop.public.customers', '', 'v2'),
	(107, '2021-04-14 09:00:08.161981+00', '2021-04-14 09:00:08.098+00', 0, 0, 1, 'stock', 'raised', 'op', 'NEW', '', 'stock.eu', '', 'v2'),
	(108, '2021-04-14 09:00:08.161981+00', '2021-04-14 09:00:08.127+00', 1, 1, 1, 'stock', 'raised', 'op', 'NEW_REVISION', '', 'stock.eu', '', 'v2'),
	(112, '2021-04-14 09:00:09.276099+00', '2021-04-14 09:00:09.179+00', 2, 0, 1, 'stock', 'raised', 'op', 'NEW_REVISION', '', 'stock.eu', '', 'v2'),
	(113, '2021-04-14 09:00:09.276099+00', '2021-04-14 09:00:09.191+00', 1, 1, 1, 'stock', 'deleted', 'op', 'NEW', '', 'stock.eu', '', 'v2'),
	(114, '2021-04-14 09:00:09.276099+00', '2021-04-14 09:00:09.203+00', 2, 2, 1, 'stock', 'deleted', 'op', 'NEW_REVISION', '', 'stock.eu', '', 'v2'),
	(115, '2021-04-14 09:00:09.608027+00', NULL, 0, NULL, NULL, 'checkout', '24d4b96f58da6d4a8512313bbd02a28e:k1', 'once', 'NEW', '', '', '', 'v2'),
	(116, '2021-04-14 09:00:09.611182+00', NULL, 0, NULL, NULL, 'refunds', '24d4b96f58da6d4a8512313bbd02a28e:k', 'once', 'NEW', '', '', '', 'v2'),
	(117, '2021-04-14 09:00:09.619587+00', NULL, 1, NULL, NULL, 'desk', 'R1', 'op', 'NEW', '', '', '', 'v2'),
	(118, '2021-04-14 09:00:09.631211+00', NULL, 2, NULL, NULL, 'desk', 'R1', 'op', 'NEW_REVISION', '', '', '', 'v2'),
	(119, '2021-04-14 09:00:09.634407+00', '2021-04-14 09:00:09.631739+00', 1, NULL, NULL, 'idle', 'parked', 'op', 'NEW', 'event parked', 'orders', 'p1', 'v2'),
	(121, '2021-04-14 09:00:09.677677+00', '2021-04-14 09:00:09.672648+00', 1, NULL, NULL, 'totals', 'loud-first', 'op', 'NEW', 'event loud-first', 'orders', 'p1', 'v2'),
	(122, '2021-04-14 09:00:09.6834+00', '2021-04-14 09:00:09.679358+00', 1, NULL, NULL, 'totals', 'loud-second', 'op', 'NEW', 'event loud-second', 'orders', 'p1', 'v2'),
	(123, '2021-04-14 09:00:09.687659+00', '2021-04-14 09:00:09.684161+00', 1, NULL, NULL, 'totals', 'loud-third', 'op', 'NEW', 'event loud-third', 'orders', 'p1', 'v2'),
	(125, '2021-04-14 09:00:09.738669+00', '2021-04-14 09:00:09.733385+00', 1, NULL, NULL, 'call', 'late', 'op', 'NEW', 'event late', 'orders', 'p1', 'v2'),
	(126, '2021-04-14 09:20:09.842455+00', '2021-04-14 09:20:09.834373+00', 1, NULL, NULL, 'crash', 'marked', 'op', 'NEW', 'event marked', 'orders', 'p1', 'v2'),
	(127, '2021-04-14 09:20:09.84971+00', '2021-04-14 09:20:09.844402+00', 1, NULL, NULL, 'post', 'redecoded', 'op', 'NEW', 'event redecoded', 'orders', 'p1', 'v1'),
	(128, '2021-04-14 10:50:09.934687+00', '2021-04-14 10:50:09.930994+00', 1, NULL, NULL, 'post', 'doubted', 'op', 'NEW', 'event doubted', 'orders', 'p1', 'v2'),
	(129, '2021-04-14 10:50:11.004669+00', '2021-04-14 10:50:10.998908+00', 1, NULL, NULL, 'call', 'started', 'op', 'NEW', 'event started', 'orders', 'p1', 'v2'),
	(131, '2021-04-14 10:50:12.404175+00', '2021-04-14 10:50:11.014+00', 1, 0, 0, 'busy', 'blocked', 'op', 'NEW', 'event blocked', 'locks', 'p1', 'v2');
INSERT INTO onceward.discards VALUES
	(9, '2021-04-12 09:00:05.103659+00', '2021-04-12 09:00:05.103692+00', 1, 'out', '\x646973636172646564', 'discarded', 'op', 'discarded', 'placed', 'shop', 'application/json', 'p1', '\x00000001680000000176000000046e756c6cffffffff', '\x7b2263656e7473223a357d', NULL, 'the broker refused the record', '2021-04-12 09:00:05.113571+00', true, '2021-04-12 09:00:05.117838+00', 'ana', 'too large'),
	(12, '2021-04-12 09:00:05.120798+00', '2021-04-12 09:00:05.118958+00', 1, 'out', '\x77697468647261776e', 'withdrawn', 'op', 'withdrawn', 'placed', 'shop', '', 'p1', '\x00000001680000000176000000046e756c6cffffffff', '\x7b2263656e7473223a357d', '2022-04-12 09:00:05.118958+00', 'it was cancelled before its time', '2021-04-12 09:00:05.126727+00', true, '2021-04-12 09:00:05.126727+00', 'ana', 'paid in time');
INSERT INTO onceward.entries VALUES
	(1, 1, 1, '2021-03-01 09:00:03.157122+00', '2021-03-01 09:00:03.31578+00', NULL, 1, 0, 2, 'watch', 'done', 'op', 'RECORDED', 'SUCCEEDED', 'send-1', '', 'event done', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x646f6e65', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000a6576656e7420646f6e650000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30332d30315430393a30303a30332e3133333330375a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000004646f6e650000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000a6576656e7420646f6e65', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "watch|done|1|op|send", "data": "Ynkgc2VuZA==", "done": true, "last": true, "name": "send", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-03-01T09:00:03.230789Z", "destination": "send-1", "acknowledged": true}], "current": "send", "deadline": "2021-03-31T09:00:03.230789Z"}', 'COMMITTED', NULL, NULL, NULL, 'v1', NULL, NULL, NULL),
	(1, 3, 3, '2021-03-01 09:00:03.354375+00', '2021-03-01 09:00:03.354375+00', NULL, 1, 0, 0, 'skip', 'reviewed', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'event reviewed', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'wires', NULL, '\x0000001263655f70726f647563657276657273696f6e000000027031', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '\x85ff96a71e', NULL),
	(1, 4, 4, '2021-03-01 09:00:03.563954+00', '2021-03-01 09:00:03.563954+00', '2021-03-01 09:00:03.563954+00', 0, 0, 0, 'watch', 'held', 'op', 'PENDING', NULL, '', '', 'event held', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x68656c64', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000a6576656e742068656c640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30332d30315430393a30303a30332e3535373438325a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000468656c640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000a6576656e742068656c64', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 2, 2, '2021-03-01 09:00:03.353711+00', '2021-03-01 09:00:04.25989+00', NULL, 1, 0, 5, 'wire', 'reviewed', 'op', 'NEEDS_REVIEW', NULL, '', 'step send: the database was restored, and may have forgotten a call; the lookup found other content, or more than one', 'event reviewed', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'wires', '\x7265766965776564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000e6576656e742072657669657765640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30332d30315430393a30303a30332e3130363130385a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000872657669657765640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000e6576656e74207265766965776564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "wire|reviewed|1|op|send", "last": true, "name": "send", "commit": "UNKNOWN", "lookup": {"count": 1, "answer": "MISMATCH", "next_at": "2021-03-01T10:00:04.250866Z"}, "writes": true, "failure": {"class": "PERSISTENT", "reason": "the database was restored, and may have forgotten a call"}, "attempts": 1, "in_doubt": 2, "undoable": true, "forgotten": true, "doubted_at": "2021-03-01T09:00:04.006182Z", "first_call": "2021-03-01T09:00:03.447406Z", "not_before": "2021-03-01T10:00:03.492389Z", "settles_at": "2021-03-01T09:01:04.006182Z", "acknowledged": true, "lookup_vetted": true}], "current": "send", "deadline": "2021-03-31T09:00:04.006182Z"}', 'UNKNOWN', NULL, NULL, NULL, 'v1', NULL, NULL, NULL),
	(1, 7, 7, '2021-03-01 09:00:04.289102+00', '2021-03-01 09:00:04.289102+00', NULL, 1, 0, 0, 'brief', 'stuck', 'op', 'NEEDS_REVIEW', NULL, '', 'broken', 'event stuck', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x737475636b', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000b6576656e7420737475636b0000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30332d30315430393a30303a30342e3238363732325a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000005737475636b0000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000b6576656e7420737475636b', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 11, 11, '2021-04-10 09:00:04.532848+00', '2021-04-10 09:00:04.532848+00', NULL, 1, 0, 0, 'brief', 'whole', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'event whole', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', NULL, '\x0000001263655f70726f647563657276657273696f6e000000027031', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '\x85ffcc1c', NULL),
	(1, 10, 10, '2021-03-26 09:00:04.470095+00', '2021-03-26 09:00:04.470095+00', NULL, 1, 0, 0, 'brief', 'pruned', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'event pruned', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, 'pruned', NULL, NULL, 'v1', NULL, NULL, NULL),
	(1, 14, 14, '2021-04-10 09:00:04.591929+00', '2021-04-10 09:00:04.591929+00', NULL, 1, 0, 0, 'brief', 'never-ran', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'event never-ran', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', NULL, '\x0000001263655f70726f647563657276657273696f6e000000027031', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '\x85ffd6addc9a95c901', NULL),
	(1, 8, 8, '2021-03-01 09:00:04.302357+00', '2021-03-01 09:00:04.302357+00', NULL, 1, 0, 0, 'bill', 'pruned', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'event pruned', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, 'pruned', NULL, NULL, 'v1', '{"cents": 5}', NULL, NULL),
	(1, 15, 15, '2021-04-10 09:00:04.605396+00', '2021-04-10 09:00:04.605396+00', NULL, 1, 0, 0, 'lean', 'done', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'event done', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, 'pruned', NULL, NULL, 'v1', NULL, NULL, NULL),
	(1, 38, 38, '2021-04-14 09:00:05.826636+00', '2021-04-14 09:00:06.851806+00', NULL, 2, 0, 7, 'pay', 'compensated', 'op', 'RECORDED', 'COMPENSATED', '', 'step charge: declined; it was refused', 'event compensated', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x636f6d70656e7361746564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000116576656e7420636f6d70656e73617465640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3832353133375a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000b636f6d70656e73617465640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000116576656e7420636f6d70656e7361746564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "pay|compensated|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "undone": true, "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:05.99719Z", "destination": "reserve-1", "acknowledged": true, "undo_attempts": 1}, {"key": "pay|compensated|1|op|charge", "last": true, "name": "charge", "commit": "NOT_COMMITTED", "writes": true, "failure": {"class": "PERSISTENT", "reason": "declined", "repeats": 1, "rejected": true}, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.067519Z", "not_before": "2021-04-14T10:00:06.118468Z"}], "current": "charge", "undoing": "step charge: declined; it was refused", "deadline": "2021-05-14T09:00:05.99719Z"}', 'NOT_COMMITTED', NULL, '{"outcome": "COMPENSATED", "attempts": 1}', NULL, 'v1', NULL, NULL, NULL),
	(1, 36, 36, '2021-04-14 09:00:05.80256+00', '2021-04-14 09:00:07.119215+00', NULL, 2, 0, 7, 'pay', 'contradicted', 'op', 'RECORDED', 'SUCCEEDED', 'charge-1', '', 'event contradicted', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x636f6e747261646963746564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000126576656e7420636f6e7472616469637465640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3739383130395a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000c636f6e7472616469637465640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000126576656e7420636f6e747261646963746564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "pay|contradicted|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:05.99719Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|contradicted|1|op|charge", "data": "Ynkgc2lnbmFs", "done": true, "last": true, "name": "charge", "heard": 1, "commit": "COMMITTED", "lookup": {"count": 0, "answer": "", "next_at": "2021-04-15T09:00:06.118468Z"}, "writes": true, "accepted": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.067519Z", "settles_at": "2021-04-14T09:01:06.118468Z", "destination": "charge-1", "acknowledged": true}], "current": "charge"}', 'COMMITTED', NULL, '{"outcome": "SUCCEEDED", "attempts": 1}', NULL, 'v1', NULL, NULL, NULL),
	(1, 5, 5, '2021-03-01 09:00:04.050091+00', '2021-03-01 09:00:04.25989+00', NULL, 0, 0, 2, 'wire', 'forgotten', 'op', 'NEEDS_REVIEW', NULL, '', 'step send: the database was restored, and may have forgotten a call; the lookup found other content, or more than one', 'event forgotten', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'wires', '\x666f72676f7474656e', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000f6576656e7420666f72676f7474656e0000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30332d30315430393a30303a30332e3634393934335a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000009666f72676f7474656e0000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000f6576656e7420666f72676f7474656e', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "wire|forgotten|1|op|send", "last": true, "name": "send", "commit": "UNKNOWN", "lookup": {"count": 1, "answer": "MISMATCH", "next_at": "2021-03-01T10:00:04.250866Z"}, "writes": true, "failure": {"class": "TRANSIENT", "reason": "the database was restored, and may have forgotten a call"}, "attempts": 1, "in_doubt": 1, "undoable": true, "forgotten": true, "doubted_at": "2021-03-01T09:00:04.050043Z", "settles_at": "2021-03-01T09:01:04.050043Z", "acknowledged": true, "lookup_vetted": true}], "current": "send", "deadline": "2021-03-31T09:00:04.050043Z"}', 'UNKNOWN', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 16, 16, '2021-04-12 09:00:04.745579+00', '2021-04-12 09:00:04.745579+00', NULL, 1, 0, 0, 'audit', 'first-slot', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'first-slot', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x66697273742d736c6f74', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000a66697273742d736c6f740000000963655f736f757263650000000473686f700000000763655f7479706500000006706c616365640000000763655f74696d650000001b323032312d30342d31305430393a30303a30342e3638383730325a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000a66697273742d736c6f740000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000a66697273742d736c6f7400000001680000000176000000046e756c6cffffffff', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 18, 18, '2021-04-12 09:00:04.745579+00', '2021-04-12 09:00:04.745579+00', NULL, 1, 0, 0, 'audit', 'resent', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'resent', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x726573656e74', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f696400000006726573656e740000000963655f736f757263650000000473686f700000000763655f7479706500000006706c616365640000000763655f74696d650000001b323032312d30342d31325430393a30303a30342e3730393334385a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000006726573656e740000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f7575696400000006726573656e7400000001680000000176000000046e756c6cffffffff', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 17, 17, '2021-04-12 09:00:04.745579+00', '2021-04-12 09:00:04.745579+00', NULL, 1, 0, 0, 'audit', 'sent', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'sent', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x73656e74', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000473656e740000000963655f736f757263650000000473686f700000000763655f7479706500000006706c616365640000000763655f74696d650000001b323032312d30342d31325430393a30303a30342e3730383931395a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000473656e740000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000473656e7400000001680000000176000000046e756c6cffffffff', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 19, 19, '2021-04-12 09:00:04.745579+00', '2021-04-12 09:00:04.745579+00', NULL, 1, 0, 0, 'audit', 'forgettable', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'forgettable', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, 'erased', NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 76, 76, '2021-04-14 09:00:07.553415+00', '2021-04-14 09:00:07.553415+00', '2021-04-14 10:00:07.553415+00', 1, 0, 0, 'bill', 'parked', 'op', 'PENDING', NULL, '', 'not now', 'event parked', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x7061726b6564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000c6576656e74207061726b65640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3535323233305a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f726571756573746964000000067061726b65640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000c6576656e74207061726b6564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, '{"cents": 5}', NULL, NULL),
	(1, 79, 79, '2021-04-14 09:00:07.56135+00', '2021-04-14 09:00:07.56135+00', NULL, 1, 0, 0, 'bill', 'erased-in-review', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'event erased-in-review', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, 'erased', NULL, NULL, NULL, NULL, NULL, NULL),
	(2, 82, 73, '2021-04-14 09:00:07.575844+00', '2021-04-14 09:00:07.744837+00', NULL, 1, 0, 1, 'bill', 'corrected', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'event corrected|2', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x636f72726563746564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000116576656e7420636f727265637465647c320000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3537343331395a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000009636f727265637465640000000b63655f7265766973696f6e00000001320000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000116576656e7420636f727265637465647c32', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, 'v2', '{"cents": 5}', NULL, NULL),
	(2, 81, 78, '2021-04-14 09:00:07.569947+00', '2021-04-14 09:00:07.774537+00', NULL, 1, 0, 1, 'bill', 'superseded', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'event superseded|2', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x73757065727365646564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000126576656e7420737570657273656465647c320000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3536353430315a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000a737570657273656465640000000b63655f7265766973696f6e00000001320000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000126576656e7420737570657273656465647c32', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, 'v2', '{"cents": 5}', NULL, NULL),
	(1, 78, 78, '2021-04-14 09:00:07.558844+00', '2021-04-14 09:00:07.774537+00', NULL, 1, 0, 3, 'bill', 'superseded', 'op', 'RECORDED', 'SKIPPED', '', 'superseded by revision 2', 'event superseded', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x73757065727365646564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000106576656e7420737570657273656465640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3535373039325a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000a737570657273656465640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000106576656e742073757065727365646564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, '{"outcome": "SKIPPED", "attempts": 1}', NULL, NULL, '{"cents": 5}', NULL, NULL),
	(1, 24, 24, '2021-04-12 09:00:05.141358+00', '2021-04-12 09:00:05.448548+00', NULL, 2, 0, 7, 'pay', 'found', 'op', 'RECORDED', 'SUCCEEDED', 'found', '', 'event found', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x666f756e64', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000b6576656e7420666f756e640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31325430393a30303a30352e3133373539375a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000005666f756e640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000b6576656e7420666f756e64', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "pay|found|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-12T09:00:05.180168Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|found|1|op|charge", "done": true, "last": true, "name": "charge", "commit": "COMMITTED", "lookup": {"count": 1, "answer": "PRESENT", "next_at": "2021-04-12T10:00:05.378199Z"}, "writes": true, "attempts": 1, "undoable": true, "first_call": "2021-04-12T09:00:05.262449Z", "settles_at": "2021-04-12T09:01:05.302738Z", "destination": "found", "lookup_vetted": true}], "current": "charge", "deadline": "2021-05-12T09:00:05.180168Z"}', 'COMMITTED', NULL, '{"outcome": "SUCCEEDED", "attempts": 1}', NULL, 'v1', NULL, NULL, NULL),
	(1, 42, 42, '2021-04-14 09:00:05.874191+00', '2021-04-14 09:00:07.061895+00', '2021-04-14 09:01:06.208654+00', 2, 0, 6, 'pay', 'abandoned', 'op', 'PARTIALLY_COMPLETED', NULL, '', 'ana decided: failed (I have looked)', 'event abandoned', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x6162616e646f6e6564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000f6576656e74206162616e646f6e65640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3837313731365a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f726571756573746964000000096162616e646f6e65640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000f6576656e74206162616e646f6e6564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, 'undo:reserve', '{"steps": [{"key": "pay|abandoned|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:05.99719Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|abandoned|1|op|charge", "last": true, "name": "charge", "commit": "NOT_COMMITTED", "writes": true, "failure": {"class": "PERSISTENT", "reason": "ask the bank", "repeats": 1, "for_review": true}, "attempts": 1, "in_doubt": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.175442Z", "not_before": "2021-04-14T10:00:06.203279Z", "settles_at": "2021-04-14T09:01:06.203279Z"}], "current": "charge", "undoing": "ana decided: failed (I have looked)", "given_up": true}', 'COMMITTED', NULL, NULL, NULL, 'v1', NULL, NULL, NULL),
	(1, 72, 72, '2021-04-14 09:00:07.541774+00', '2021-04-14 09:00:07.737934+00', NULL, 1, 0, 2, 'bill', 'decided', 'op', 'RECORDED', 'SUCCEEDED', '', 'ana decided: succeeded (I have looked)', 'event decided', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x64656369646564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000d6576656e7420646563696465640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3533393937355a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000007646563696465640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000d6576656e742064656369646564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, '{"outcome": "SUCCEEDED", "attempts": 1}', NULL, NULL, '{"cents": 5}', NULL, NULL),
	(1, 21, 21, '2021-04-12 09:00:05.12883+00', '2021-04-14 09:00:05.686861+00', NULL, 2, 0, 7, 'pay', 'overdue', 'op', 'NEEDS_REVIEW', NULL, '', 'step charge: it was accepted, and the lookup found other content, or more than one', 'event overdue', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x6f766572647565', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000d6576656e74206f7665726475650000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31325430393a30303a30352e3132373638315a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f726571756573746964000000076f7665726475650000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000d6576656e74206f766572647565', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "pay|overdue|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-12T09:00:05.180168Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|overdue|1|op|charge", "data": "YnkgY2hhcmdl", "last": true, "name": "charge", "commit": "UNKNOWN", "lookup": {"count": 2, "answer": "MISMATCH", "next_at": "2021-04-14T10:00:05.672538Z", "settled": true}, "writes": true, "accepted": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-12T09:00:05.262449Z", "settles_at": "2021-04-12T09:01:05.302738Z", "destination": "charge-1", "acknowledged": true, "lookup_vetted": true}], "current": "charge", "deadline": "2021-05-13T09:00:05.302738Z"}', 'UNKNOWN', NULL, NULL, NULL, 'v1', NULL, NULL, NULL),
	(2, 49, 49, '2021-04-14 09:00:05.971748+00', '2021-04-14 09:00:05.971748+00', NULL, 0, 0, 0, 'pay', 'unanswered', 'op', 'PENDING', NULL, '', '', 'event unanswered|2', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x756e616e737765726564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000126576656e7420756e616e7377657265647c320000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3934343337385a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000a756e616e7377657265640000000b63655f7265766973696f6e00000001320000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000126576656e7420756e616e7377657265647c32', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 46, 46, '2021-04-14 09:00:05.918368+00', '2021-04-14 09:00:06.854987+00', NULL, 2, 0, 5, 'pay', 'finish-failed', 'op', 'NEEDS_REVIEW', NULL, 'charge-1', 'the outcome is SUCCEEDED, and Finish failed: broken', 'event finish-failed', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x66696e6973682d6661696c6564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000136576656e742066696e6973682d6661696c65640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3930363131345a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000d66696e6973682d6661696c65640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000136576656e742066696e6973682d6661696c6564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "pay|finish-failed|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.067519Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|finish-failed|1|op|charge", "data": "YnkgY2hhcmdl", "done": true, "last": true, "name": "charge", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.175442Z", "destination": "charge-1", "acknowledged": true}], "current": "charge", "deadline": "2021-05-14T09:00:06.067519Z"}', 'COMMITTED', NULL, '{"outcome": "SUCCEEDED", "attempts": 1}', NULL, 'v1', NULL, NULL, NULL),
	(1, 26, 26, '2021-04-12 09:00:05.154424+00', '2021-04-14 09:00:07.408647+00', '2021-04-14 09:00:07.408647+00', 2, 2, 8, 'pay', 'confirmed', 'op', 'PARTIALLY_COMPLETED', NULL, '', 'ana decided: retry, confirming that it had no effect (it is not there)', 'event confirmed', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x636f6e6669726d6564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000f6576656e7420636f6e6669726d65640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31325430393a30303a30352e3135333639365a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000009636f6e6669726d65640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000f6576656e7420636f6e6669726d6564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, 'look', '{"steps": [{"key": "pay|confirmed|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-12T09:00:05.180168Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|confirmed|1|op|charge", "last": true, "name": "charge", "commit": "NOT_COMMITTED", "writes": true, "attempts": 1, "one_more": true, "undoable": true, "confirmed": true, "first_call": "2021-04-12T09:00:05.262449Z", "settles_at": "2021-04-12T09:01:05.302738Z", "budget_from": 1, "lookup_vetted": true}], "current": "charge"}', 'COMMITTED', NULL, NULL, NULL, 'v1', NULL, NULL, NULL),
	(1, 0, 0, '2021-04-14 09:00:07.714973+00', '2021-04-14 09:00:07.714973+00', NULL, 0, 0, 0, 'bill', 'imported', 'op', 'RECORDED', 'SUCCEEDED', 'old row', 'imported by ana', '', '\x', '\x', '', NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 27, 27, '2021-04-12 09:00:05.160075+00', '2021-04-14 09:00:05.686861+00', NULL, 2, 0, 10, 'pay', 'absent', 'op', 'NEEDS_REVIEW', NULL, '', 'step charge: timed out; it had no effect', 'event absent', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x616273656e74', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000c6576656e7420616273656e740000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31325430393a30303a30352e3135393234315a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000006616273656e740000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000c6576656e7420616273656e74', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "pay|absent|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-12T09:00:05.180168Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|absent|1|op|charge", "last": true, "name": "charge", "commit": "NOT_COMMITTED", "lookup": {"count": 3, "answer": "ABSENT", "next_at": "2021-04-12T09:01:05.324609Z", "settled": true}, "writes": true, "failure": {"class": "UNKNOWN", "reason": "timed out", "repeats": 1}, "attempts": 1, "undoable": true, "first_call": "2021-04-12T09:00:05.291801Z", "not_before": "2021-04-12T10:00:05.324609Z", "settles_at": "2021-04-12T09:01:05.324609Z", "lookup_vetted": true}], "current": "charge", "deadline": "2021-05-12T09:00:05.180168Z"}', 'COMMITTED', NULL, NULL, NULL, 'v1', NULL, NULL, NULL),
	(1, 22, 22, '2021-04-12 09:00:05.135259+00', '2021-04-14 09:00:05.686861+00', NULL, 2, 0, 7, 'pay', 'heard-in-review', 'op', 'NEEDS_REVIEW', NULL, '', 'step charge: it was accepted, and the lookup found other content, or more than one', 'event heard-in-review', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x68656172642d696e2d726576696577', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000156576656e742068656172642d696e2d7265766965770000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31325430393a30303a30352e3133333838305a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000f68656172642d696e2d7265766965770000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000156576656e742068656172642d696e2d726576696577', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "pay|heard-in-review|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-12T09:00:05.180168Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|heard-in-review|1|op|charge", "data": "YnkgY2hhcmdl", "last": true, "name": "charge", "commit": "UNKNOWN", "lookup": {"count": 2, "answer": "MISMATCH", "next_at": "2021-04-14T10:00:05.672538Z", "settled": true}, "writes": true, "accepted": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-12T09:00:05.262449Z", "settles_at": "2021-04-12T09:01:05.302738Z", "destination": "charge-1", "acknowledged": true, "lookup_vetted": true}], "current": "charge", "deadline": "2021-05-13T09:00:05.302738Z"}', 'UNKNOWN', NULL, NULL, NULL, 'v1', NULL, NULL, NULL),
	(15, 100, 100, '2021-04-14 09:00:08.050389+00', '2021-04-14 09:00:08.050389+00', NULL, 1, 0, 0, 'mirror', 'deleted', 'shop.public.customers', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\xa83fae435903773e112693ad7ecf646fa3a3379f12744ed9fb2563fa24360644', '\x1dac699f56dda6ae6799a630e6c2a383f49d1f2cad2fb90166c417be7178a869', 'shop.public.customers', '\x7b226964223a2264656c65746564227d', '\x0000000e6f6e6365776172645f7461626c65000000107075626c69632e637573746f6d657273000000106f6e6365776172645f726f775f6b6579000000107b226964223a2264656c65746564227d', '\x7b226f70223a2264222c226166746572223a7b226e6f746573223a22227d2c22736f75726365223a7b22636f6e6e6563746f72223a22706f737467726573716c222c226e616d65223a2273686f70222c22736368656d61223a227075626c6963222c227461626c65223a22637573746f6d657273222c226c736e223a31352c2274735f6d73223a313631343538393230323030307d7d', '\x6e756c6c', 'delete', NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(16, 101, 101, '2021-04-14 09:00:08.056191+00', '2021-04-14 09:00:08.056191+00', NULL, 1, 0, 0, 'mirror', 'stale', 'shop.public.customers', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\xda196a6d9af2ece1582d07245aee19f7578befe91dbe1e75c0dc86cc4befd7d5', '\xeef588efe1eddc50f334976f83077560f54debbedc398ea4ae126d280c9fe752', 'shop.public.customers', '\x7b226964223a227374616c65227d', '\x0000000e6f6e6365776172645f7461626c65000000107075626c69632e637573746f6d657273000000106f6e6365776172645f726f775f6b65790000000e7b226964223a227374616c65227d', '\x7b226f70223a2275222c226166746572223a7b226e6f746573223a2261227d2c22736f75726365223a7b22636f6e6e6563746f72223a22706f737467726573716c222c226e616d65223a2273686f70222c22736368656d61223a227075626c6963222c227461626c65223a22637573746f6d657273222c226c736e223a31362c2274735f6d73223a313631343538393230323030307d7d', '\x7b226e6f746573223a2261227d', 'update', NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(17, 102, 102, '2021-04-14 09:00:08.061907+00', '2021-04-14 09:00:08.061907+00', NULL, 1, 0, 0, 'mirror', 'stale', 'shop.public.customers', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\x9648e93349a20255d86981b626dc617ff7d5bf2ffce1f9e49a4ffdd50470619d', '\xdbf4788d40ae852a82c0bee8936f0559c895c200616fed168b0b560f2b80fbdd', 'shop.public.customers', '\x7b226964223a227374616c65227d', '\x0000000e6f6e6365776172645f7461626c65000000107075626c69632e637573746f6d657273000000106f6e6365776172645f726f775f6b65790000000e7b226964223a227374616c65227d', '\x7b226f70223a2275222c226166746572223a7b226e6f746573223a2262227d2c22736f75726365223a7b22636f6e6e6563746f72223a22706f737467726573716c222c226e616d65223a2273686f70222c22736368656d61223a227075626c6963222c227461626c65223a22637573746f6d657273222c226c736e223a31372c2274735f6d73223a313631343538393230333030307d7d', '\x7b226e6f746573223a2262227d', 'update', NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(100, 104, 104, '2021-04-14 09:00:08.071672+00', '2021-04-14 09:00:08.071672+00', NULL, 1, 0, 0, 'mirror', 'moved', 'shop.public.customers', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\xda196a6d9af2ece1582d07245aee19f7578befe91dbe1e75c0dc86cc4befd7d5', '\x75cd220b196aa2cb65aad32a08b8774442a960218578de378bb843510e02458b', 'shop.public.customers', '\x7b226964223a226d6f766564227d', '\x0000000e6f6e6365776172645f7461626c65000000107075626c69632e637573746f6d657273000000106f6e6365776172645f726f775f6b65790000000e7b226964223a226d6f766564227d', '\x7b226f70223a2263222c226166746572223a7b226e6f746573223a2261227d2c22736f75726365223a7b22636f6e6e6563746f72223a22706f737467726573716c222c226e616d65223a2273686f70222c22736368656d61223a227075626c6963222c227461626c65223a22637573746f6d657273222c226c736e223a3130302c2274735f6d73223a313631343538393230353030307d7d', '\x7b226e6f746573223a2261227d', 'insert', NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(101, 106, 106, '2021-04-14 09:00:08.09572+00', '2021-04-14 09:00:08.09572+00', NULL, 1, 0, 0, 'mirror', 'moved', 'shop.public.customers', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\x9648e93349a20255d86981b626dc617ff7d5bf2ffce1f9e49a4ffdd50470619d', '\x1ec2f2ec51c6e759cc2d694190a41b609e22786fdf49120e1cd046b806e50e01', 'shop.public.customers', '\x7b226964223a226d6f766564227d', '\x0000000e6f6e6365776172645f7461626c65000000107075626c69632e637573746f6d657273000000106f6e6365776172645f726f775f6b65790000000e7b226964223a226d6f766564227d', '\x7b226f70223a2275222c226166746572223a7b226e6f746573223a2262227d2c22736f75726365223a7b22636f6e6e6563746f72223a22706f737467726573716c222c226e616d65223a2273686f70222c22736368656d61223a227075626c6963222c227461626c65223a22637573746f6d657273222c226c736e223a312c2274735f6d73223a313631343538393230363030307d7d', '\x7b226e6f746573223a2262227d', 'update', NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 25, 25, '2021-04-12 09:00:05.152736+00', '2021-04-14 09:00:06.851806+00', NULL, 2, 0, 8, 'pay', 'reconciled', 'op', 'RECORDED', 'SUCCEEDED', 'found', '', 'event reconciled', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x7265636f6e63696c6564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000106576656e74207265636f6e63696c65640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31325430393a30303a30352e3135303033355a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000a7265636f6e63696c65640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000106576656e74207265636f6e63696c6564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "pay|reconciled|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-12T09:00:05.180168Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|reconciled|1|op|charge", "done": true, "last": true, "name": "charge", "commit": "COMMITTED", "lookup": {"count": 2, "answer": "PRESENT", "next_at": "2021-04-14T10:00:05.672538Z", "settled": true}, "writes": true, "attempts": 1, "undoable": true, "first_call": "2021-04-12T09:00:05.262449Z", "settles_at": "2021-04-12T09:01:05.302738Z", "destination": "found", "acknowledged": true, "lookup_vetted": true}], "current": "charge"}', 'COMMITTED', NULL, '{"outcome": "SUCCEEDED", "attempts": 1}', NULL, 'v1', NULL, NULL, NULL),
	(1, 28, 28, '2021-04-12 09:00:05.1717+00', '2021-04-14 09:00:05.538967+00', '2021-04-14 10:00:05.538967+00', 3, 0, 6, 'pay', 'partial', 'op', 'PARTIALLY_COMPLETED', NULL, '', 'step charge: not now; it had no effect', 'event partial', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x7061727469616c', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000d6576656e74207061727469616c0000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31325430393a30303a30352e3137303737345a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f726571756573746964000000077061727469616c0000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000d6576656e74207061727469616c', '\x7b2263656e7473223a357d', NULL, NULL, NULL, 'retry:charge', '{"steps": [{"key": "pay|partial|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-12T09:00:05.180168Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|partial|1|op|charge", "last": true, "name": "charge", "commit": "NOT_COMMITTED", "writes": true, "failure": {"class": "TRANSIENT", "reason": "not now", "repeats": 2, "not_sent": true}, "attempts": 2, "undoable": true, "first_call": "2021-04-12T09:00:05.262449Z", "not_before": "2021-04-14T10:00:05.526926Z"}], "current": "charge", "deadline": "2021-05-12T09:00:05.180168Z"}', 'COMMITTED', NULL, NULL, NULL, 'v1', NULL, NULL, NULL),
	(1, 23, 23, '2021-04-12 09:00:05.136868+00', '2021-04-14 09:00:05.686861+00', '2021-04-15 09:00:05.686861+00', 2, 0, 10, 'pay', 'refound', 'op', 'AWAITING', NULL, '', 'step charge: it was accepted, and waits for a signal', 'event refound', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x7265666f756e64', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000d6576656e74207265666f756e640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31325430393a30303a30352e3133363138345a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f726571756573746964000000077265666f756e640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000d6576656e74207265666f756e64', '\x7b2263656e7473223a357d', NULL, NULL, NULL, 'await', '{"steps": [{"key": "pay|refound|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-12T09:00:05.180168Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|refound|1|op|charge", "last": true, "name": "charge", "commit": "UNKNOWN", "lookup": {"count": 3, "answer": "ACCEPTED", "next_at": "2021-04-15T09:00:05.672538Z", "settled": true}, "writes": true, "accepted": true, "attempts": 1, "in_doubt": 1, "undoable": true, "first_call": "2021-04-12T09:00:05.262449Z", "not_before": "2021-04-12T10:00:05.302738Z", "settles_at": "2021-04-12T09:01:05.302738Z", "acknowledged": true, "lookup_vetted": true}], "current": "charge", "deadline": "2021-05-15T09:00:05.672538Z"}', 'UNKNOWN', NULL, NULL, NULL, 'v1', NULL, NULL, NULL),
	(1, 39, 39, '2021-04-14 09:00:05.837722+00', '2021-04-14 09:00:06.29362+00', '2021-04-14 10:00:06.29362+00', 2, 0, 6, 'pay', 'undoing', 'op', 'PARTIALLY_COMPLETED', NULL, '', 'step charge: declined; it was refused', 'event undoing', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x756e646f696e67', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000d6576656e7420756e646f696e670000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3833323830365a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000007756e646f696e670000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000d6576656e7420756e646f696e67', '\x7b2263656e7473223a357d', NULL, NULL, NULL, 'undo:reserve', '{"steps": [{"key": "pay|undoing|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "failure": {"class": "TRANSIENT", "reason": "not now", "repeats": 1, "not_sent": true}, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:05.99719Z", "not_before": "2021-04-14T10:00:06.259228Z", "destination": "reserve-1", "acknowledged": true, "undo_attempts": 1}, {"key": "pay|undoing|1|op|charge", "last": true, "name": "charge", "commit": "NOT_COMMITTED", "writes": true, "failure": {"class": "PERSISTENT", "reason": "declined", "repeats": 1, "rejected": true}, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.175442Z", "not_before": "2021-04-14T10:00:06.203279Z"}], "current": "charge", "undoing": "step charge: declined; it was refused", "deadline": "2021-05-14T09:00:05.99719Z"}', 'COMMITTED', NULL, NULL, NULL, 'v1', NULL, NULL, NULL),
	(1, 37, 37, '2021-04-14 09:00:05.821141+00', '2021-04-14 09:00:06.854987+00', NULL, 1, 0, 3, 'pay', 'rejected', 'op', 'RECORDED', 'REJECTED', '', 'step reserve: declined; it was refused', 'event rejected', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x72656a6563746564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000e6576656e742072656a65637465640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3831353631385a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000872656a65637465640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000e6576656e742072656a6563746564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "pay|rejected|1|op|reserve", "name": "reserve", "commit": "NOT_COMMITTED", "writes": true, "failure": {"class": "PERSISTENT", "reason": "declined", "repeats": 1, "rejected": true}, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:05.99719Z", "not_before": "2021-04-14T10:00:06.030256Z"}], "current": "reserve", "deadline": "2021-05-14T09:00:05.99719Z"}', 'NOT_COMMITTED', NULL, '{"outcome": "REJECTED", "attempts": 1}', NULL, 'v1', NULL, NULL, NULL),
	(1, 43, 43, '2021-04-14 09:00:05.885682+00', '2021-04-14 09:00:07.1159+00', NULL, 2, 0, 8, 'pay', 'cancelled', 'op', 'RECORDED', 'CANCELLED', '', 'cancelled by ana: the customer asked', 'event cancelled', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x63616e63656c6c6564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000f6576656e742063616e63656c6c65640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3838313734305a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000963616e63656c6c65640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000f6576656e742063616e63656c6c6564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "pay|cancelled|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "undone": true, "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:05.99719Z", "destination": "reserve-1", "acknowledged": true, "undo_attempts": 1}, {"key": "pay|cancelled|1|op|charge", "last": true, "name": "charge", "commit": "NOT_COMMITTED", "writes": true, "failure": {"class": "TRANSIENT", "reason": "not now", "repeats": 1, "not_sent": true}, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.175442Z", "not_before": "2021-04-14T10:00:06.203279Z"}], "current": "charge", "undoing": "cancelled by ana: the customer asked"}', 'NOT_COMMITTED', NULL, '{"outcome": "CANCELLED", "attempts": 1}', NULL, 'v1', NULL, NULL, NULL),
	(1, 44, 44, '2021-04-14 09:00:05.892339+00', '2021-04-14 09:00:07.395314+00', '2021-04-14 09:00:07.395314+00', 2, 0, 5, 'pay', 'cancelling', 'op', 'PARTIALLY_COMPLETED', NULL, '', 'cancelled by ana: the customer asked', 'event cancelling', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x63616e63656c6c696e67', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000106576656e742063616e63656c6c696e670000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3839303934395a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000a63616e63656c6c696e670000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000106576656e742063616e63656c6c696e67', '\x7b2263656e7473223a357d', NULL, NULL, NULL, 'look', '{"steps": [{"key": "pay|cancelling|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:05.99719Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|cancelling|1|op|charge", "last": true, "name": "charge", "commit": "NOT_COMMITTED", "writes": true, "failure": {"class": "TRANSIENT", "reason": "not now", "repeats": 1, "not_sent": true}, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.175442Z", "not_before": "2021-04-14T10:00:06.203279Z"}], "current": "charge"}', 'COMMITTED', NULL, NULL, NULL, 'v1', NULL, NULL, NULL),
	(1, 119, 119, '2021-04-14 09:00:09.633769+00', '2021-04-14 09:00:09.633769+00', '2021-04-14 10:00:09.633769+00', 1, 0, 0, 'idle', 'parked', 'op', 'PENDING', NULL, '', 'not now', 'event parked', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x7061726b6564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000c6576656e74207061726b65640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30392e3633313733395a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f726571756573746964000000067061726b65640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000c6576656e74207061726b6564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 122, 122, '2021-04-14 09:00:09.68285+00', '2021-04-14 09:00:09.68285+00', NULL, 1, 0, 0, 'totals', 'loud-second', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'event loud-second', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', NULL, '\x0000001263655f70726f647563657276657273696f6e000000027031', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '\x85ffc836', NULL),
	(1, 123, 123, '2021-04-14 09:00:09.686606+00', '2021-04-14 09:00:09.686606+00', NULL, 1, 0, 0, 'totals', 'loud-third', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'event loud-third', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', NULL, '\x0000001263655f70726f647563657276657273696f6e000000027031', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '\x85ff9a26', NULL),
	(1, 121, 121, '2021-04-14 09:00:09.676901+00', '2021-04-14 09:00:09.731144+00', NULL, 2, 1, 1, 'totals', 'loud-first', 'op', 'RECORDED', 'SUCCEEDED', 'row 2', '', 'event loud-first', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', NULL, '\x0000001263655f70726f647563657276657273696f6e000000027031', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, '{"at": "2021-04-14T09:00:09.715794Z", "run": 2, "reset": true, "resend": true, "stands": 1, "follows": true, "rebuild": 124, "destination": "row 1"}', 'v2', NULL, '\x85ffba42', NULL),
	(1, 31, 31, '2021-04-14 09:00:05.740336+00', '2021-04-14 09:00:06.143506+00', '2021-04-15 09:00:06.143506+00', 2, 0, 4, 'pay', 'awaiting', 'op', 'AWAITING', NULL, '', 'step charge: it was accepted, and waits for a signal', 'event awaiting', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x6177616974696e67', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000e6576656e74206177616974696e670000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3733383630345a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f726571756573746964000000086177616974696e670000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000e6576656e74206177616974696e67', '\x7b2263656e7473223a357d', NULL, NULL, NULL, 'await', '{"steps": [{"key": "pay|awaiting|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:05.99719Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|awaiting|1|op|charge", "data": "YnkgY2hhcmdl", "last": true, "name": "charge", "commit": "UNKNOWN", "lookup": {"count": 0, "answer": "", "next_at": "2021-04-15T09:00:06.118468Z"}, "writes": true, "accepted": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.067519Z", "settles_at": "2021-04-14T09:01:06.118468Z", "destination": "charge-1", "acknowledged": true}], "current": "charge", "deadline": "2021-05-15T09:00:06.118468Z"}', 'UNKNOWN', NULL, NULL, NULL, 'v1', NULL, NULL, NULL),
	(1, 48, 48, '2021-04-14 09:00:05.940922+00', '2021-04-14 09:00:06.796099+00', '2021-04-14 09:01:06.276175+00', 2, 0, 6, 'pay', 'unanswered', 'op', 'NEEDS_RECONCILIATION', NULL, '', 'step charge: no reply; try 3: a sign-in page; the lookup failed', 'event unanswered', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x756e616e737765726564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000106576656e7420756e616e7377657265640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3933373835355a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000a756e616e7377657265640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000106576656e7420756e616e737765726564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, 'lookup:charge', '{"steps": [{"key": "pay|unanswered|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.067519Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|unanswered|1|op|charge", "last": true, "name": "charge", "commit": "UNKNOWN", "lookup": {"count": 1, "answer": "FAILED", "detail": "try 3: a sign-in page", "next_at": "2021-04-14T09:01:06.259228Z", "inconclusive": true}, "writes": true, "failure": {"class": "UNKNOWN", "reason": "no reply", "repeats": 1}, "attempts": 1, "in_doubt": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.175442Z", "not_before": "2021-04-14T10:00:06.259228Z", "settles_at": "2021-04-14T09:01:06.259228Z", "lookup_vetted": true}], "current": "charge", "deadline": "2021-05-14T09:00:06.067519Z"}', 'UNKNOWN', NULL, NULL, NULL, 'v1', NULL, NULL, NULL),
	(1, 41, 41, '2021-04-14 09:00:05.868137+00', '2021-04-14 09:00:06.219129+00', NULL, 2, 0, 4, 'pay', 'asked', 'op', 'NEEDS_REVIEW', NULL, '', 'step charge: ask the bank; it needs a person', 'event asked', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x61736b6564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000b6576656e742061736b65640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3836343630345a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000561736b65640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000b6576656e742061736b6564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "pay|asked|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:05.99719Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|asked|1|op|charge", "last": true, "name": "charge", "commit": "UNKNOWN", "writes": true, "failure": {"class": "PERSISTENT", "reason": "ask the bank", "repeats": 1, "for_review": true}, "attempts": 1, "in_doubt": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.175442Z", "not_before": "2021-04-14T10:00:06.203279Z", "settles_at": "2021-04-14T09:01:06.203279Z"}], "current": "charge", "deadline": "2021-05-14T09:00:05.99719Z"}', 'UNKNOWN', NULL, NULL, NULL, 'v1', NULL, NULL, NULL),
	(1, 29, 29, '2021-04-14 09:00:05.703704+00', '2021-04-14 09:00:06.846148+00', NULL, 2, 0, 5, 'pay', 'done', 'op', 'RECORDED', 'SUCCEEDED', 'charge-1', '', 'event done', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x646f6e65', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000a6576656e7420646f6e650000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3639383334385a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000004646f6e650000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000a6576656e7420646f6e65', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "pay|done|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:05.99719Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|done|1|op|charge", "data": "YnkgY2hhcmdl", "done": true, "last": true, "name": "charge", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.067519Z", "destination": "charge-1", "acknowledged": true}], "current": "charge", "deadline": "2021-05-14T09:00:05.99719Z"}', 'COMMITTED', NULL, '{"outcome": "SUCCEEDED", "attempts": 1}', NULL, 'v1', NULL, NULL, NULL),
	(1, 58, 58, '2021-04-14 09:00:07.438108+00', '2021-04-14 09:00:07.473879+00', NULL, 2, 1, 2, 'bill', 'amended', 'op', 'RECORDED', 'SUCCEEDED', 'row 2', '', 'event amended', '\x7e49034640e464a6757049c2942266660882034d1a8ebeeec02a43ace5e2d680', '\x665fc69bfe32a95dd638686e582b9f4f58a7ef0317b9c448ef9796a43b614d2f', 'orders', '\x616d656e646564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000d6576656e7420616d656e6465640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3433373239355a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000007616d656e6465640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000d6576656e7420616d656e646564', '\x7b2263656e7473223a377d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, '{"at": "2021-04-14T09:00:07.460322Z", "run": 2, "known": ["nTYvVhHxO+uvFnDBFakJnUoouLFZFsEE+sXnvTz6vic=", "fpVDrilNYNBdaWEfJbHwLFVa8ZX+KdF4k8qyQOryr8k=", "Zl/Gm/4yqV3WOGhuWCufT1in7wMXucRI75eWpDthTS8=", "fkkDRkDkZKZ1cEnClCJmZgiCA00ajr7uwCpDrOXi1oA="]}', 'v2', '{"cents": 7}', NULL, NULL),
	(1, 54, 54, '2021-04-14 09:00:07.427529+00', '2021-04-14 09:00:07.48005+00', NULL, 2, 1, 2, 'bill', 'accepted', 'op', 'RECORDED', 'SUCCEEDED', 'row 2', '', 'event accepted 6', '\xde74f8f1961bcccaeba441be9cefc3c47277b6f462a199e296f4bdf5eff094d8', '\x0c653c8c1d3d784333c914d41355a2c88d0024a5a7a817df22b802429fe6bea5', 'orders', '\x6163636570746564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000106576656e7420616363657074656420360000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3432383432375a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000861636365707465640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000106576656e742061636365707465642036', '\x7b2263656e7473223a367d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, '{"at": "2021-04-14T09:00:07.452199Z", "run": 2, "known": ["nTYvVhHxO+uvFnDBFakJnUoouLFZFsEE+sXnvTz6vic=", "fpVDrilNYNBdaWEfJbHwLFVa8ZX+KdF4k8qyQOryr8k=", "DGU8jB09eEMzyRTUE1WiyI0AJKWnqBffIrgCQp/mvqU=", "3nT48ZYbzMrrpEG+nO/DxHJ3tvRioZnilvS99e/wlNg="], "stands": 1, "changed": true, "destination": "row 1"}', 'v2', '{"cents": 6}', NULL, NULL),
	(1, 56, 56, '2021-04-14 09:00:07.432993+00', '2021-04-14 09:00:07.47918+00', NULL, 2, 1, 2, 'bill', 'erased', 'op', 'RECORDED', 'SUCCEEDED', 'row 2', '', 'event erased 6', '\xde74f8f1961bcccaeba441be9cefc3c47277b6f462a199e296f4bdf5eff094d8', '\x0c653c8c1d3d784333c914d41355a2c88d0024a5a7a817df22b802429fe6bea5', 'orders', NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, 'erased', NULL, '{"at": "2021-04-14T09:00:07.456196Z", "run": 2, "known": ["nTYvVhHxO+uvFnDBFakJnUoouLFZFsEE+sXnvTz6vic=", "fpVDrilNYNBdaWEfJbHwLFVa8ZX+KdF4k8qyQOryr8k=", "DGU8jB09eEMzyRTUE1WiyI0AJKWnqBffIrgCQp/mvqU=", "3nT48ZYbzMrrpEG+nO/DxHJ3tvRioZnilvS99e/wlNg="], "stands": 1, "changed": true, "destination": "row 1"}', 'v2', NULL, NULL, NULL),
	(1, 71, 71, '2021-04-14 09:00:07.538266+00', '2021-04-14 09:00:07.742882+00', NULL, 1, 0, 2, 'bill', 'failed', 'op', 'RECORDED', 'FAILED', '', 'ana decided: failed (I have looked)', 'event failed', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x6661696c6564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000c6576656e74206661696c65640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3533363434335a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f726571756573746964000000066661696c65640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000c6576656e74206661696c6564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, '{"outcome": "FAILED", "attempts": 1}', NULL, NULL, '{"cents": 5}', NULL, NULL),
	(0, 107, 107, '2021-04-14 09:00:08.16059+00', '2021-04-14 09:00:08.16059+00', NULL, 1, 0, 0, 'stock', 'raised', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\x0b20a5cd2b3563087215fdf37725d9eac38507b6aebf5a71e575a579e6e2b08f', '\xad12b880c1df665bf9034cffe4fa0e364f150ce5cee7f709733c3a3e5655ca10', 'stock.eu', NULL, NULL, '\x7b226c656674223a337d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '\x8000', NULL),
	(1, 108, 108, '2021-04-14 09:00:08.16059+00', '2021-04-14 09:00:08.16059+00', NULL, 1, 0, 0, 'stock', 'raised', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\xbecb81d1980eeb8bf4379f2687d4e1117372071bb6d86d6bf9d146ed1100c1ce', '\xda057f2c0c73b25d2b6c1871f8e7f09f545462fb1cb85117a919bd6136ccdc28', 'stock.eu', NULL, NULL, '\x7b226c656674223a327d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '\x8000', NULL),
	(1, 113, 113, '2021-04-14 09:00:09.274632+00', '2021-04-14 09:00:09.274632+00', NULL, 1, 0, 0, 'stock', 'deleted', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\xea1508821beac85b3e06dbe67f80de99ec60e24eaf246c030cc892aa0bd38266', '\x2f016963e5c83df342541aca619ced62468d500a42f8eb5d8cc5da5690d871fe', 'stock.eu', NULL, NULL, '\x7b226c656674223a317d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '\x8000', NULL),
	(2, 114, 114, '2021-04-14 09:00:09.274632+00', '2021-04-14 09:00:09.274632+00', NULL, 1, 0, 0, 'stock', 'deleted', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\x35c0995bcef8634ab224b1811ccb934664f74c0e1ef04a57bb25034018e97c2b', '\x8ce86a6ae65d3692e7305e2c58ac62eebd97d3d943e093f577da25c36988246b', 'stock.eu', NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '\x8000', NULL),
	(2, 112, 112, '2021-04-14 09:00:09.274632+00', '2021-04-14 09:00:09.274632+00', NULL, 1, 0, 0, 'stock', 'raised', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\xea1508821beac85b3e06dbe67f80de99ec60e24eaf246c030cc892aa0bd38266', '\x2f016963e5c83df342541aca619ced62468d500a42f8eb5d8cc5da5690d871fe', 'stock.eu', NULL, NULL, '\x7b226c656674223a317d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '\x8000', NULL),
	(0, 115, 115, '2021-04-14 09:00:09.606726+00', '2021-04-14 09:00:09.606726+00', NULL, 1, 0, 0, 'checkout', '24d4b96f58da6d4a8512313bbd02a28e:k1', 'once', 'RECORDED', 'SUCCEEDED', '', '', '', '\x90f12fdb1a3c5cefdaf4ac06ee1ce8ff592cf07ada03e2181b2314552003eaa9', '\x90f12fdb1a3c5cefdaf4ac06ee1ce8ff592cf07ada03e2181b2314552003eaa9', '', NULL, NULL, '\x485454502f312e312032303120437265617465640d0a436f6e74656e742d4c656e6774683a20360d0a4c6f636174696f6e3a202f6f72646572732f6b310d0a0d0a6d61646520ff', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(0, 116, 116, '2021-04-14 09:00:09.610607+00', '2021-04-14 09:00:09.610607+00', NULL, 1, 0, 0, 'refunds', '24d4b96f58da6d4a8512313bbd02a28e:k', 'once', 'RECORDED', 'REJECTED', '', 'too late', '', '\xae5859eceacb8896e342285cc697d159a0107f1347a2fb94382029f2226d5444', '\xae5859eceacb8896e342285cc697d159a0107f1347a2fb94382029f2226d5444', '', NULL, NULL, '\x6e6f', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 117, 117, '2021-04-14 09:00:09.617075+00', '2021-04-14 09:00:09.617075+00', NULL, 1, 0, 0, 'desk', 'R1', 'op', 'RECORDED', 'SUCCEEDED', 'Q1-1', '', '', '\x2c9d0e382f598436052e65c024d705897e3a2b7e107318d4e88ce825119442bd', '\x5db00222b0346bf4175de007c5b3cc436d5173531497eaf3289db1ee55a881b6', '', NULL, NULL, '\x7b22726571756573745f6964223a225231222c227265766973696f6e223a312c226974656d223a2263616d657261227d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(2, 118, 118, '2021-04-14 09:00:09.630444+00', '2021-04-14 09:00:09.630444+00', NULL, 1, 0, 0, 'desk', 'R1', 'op', 'RECORDED', 'SUCCEEDED', 'Q1-2', '', '', '\xb1466a1096e8772b2a6dfbb9bfd7b607ffc1a25792c743124b2facc15903cf28', '\x5821e155753bcc87dfbc9ebe1a3e971975dae24497f1cd95fd0e2a0c44408c1d', '', NULL, NULL, '\x7b22726571756573745f6964223a225231222c227265766973696f6e223a322c226974656d223a2263616d657261222c226475726174696f6e5f64617973223a332c2261735f6f66223a22323032312d30342d3031222c227265717565737465725f74797065223a227374616666222c22726571756573745f6b696e64223a226e6577222c226d657373616765223a224120747269702e227d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 35, 35, '2021-04-14 09:00:05.78794+00', '2021-04-14 09:00:06.143506+00', '2021-04-15 09:00:06.143506+00', 2, 0, 4, 'pay', 'cancel-waits', 'op', 'AWAITING', NULL, '', 'step charge: it was accepted, and waits for a signal', 'event cancel-waits', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x63616e63656c2d7761697473', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000126576656e742063616e63656c2d77616974730000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3738363131315a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000c63616e63656c2d77616974730000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000126576656e742063616e63656c2d7761697473', '\x7b2263656e7473223a357d', NULL, NULL, NULL, 'await', '{"steps": [{"key": "pay|cancel-waits|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:05.99719Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|cancel-waits|1|op|charge", "data": "YnkgY2hhcmdl", "last": true, "name": "charge", "commit": "UNKNOWN", "lookup": {"count": 0, "answer": "", "next_at": "2021-04-15T09:00:06.118468Z"}, "writes": true, "accepted": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.067519Z", "settles_at": "2021-04-14T09:01:06.118468Z", "destination": "charge-1", "acknowledged": true}], "current": "charge", "deadline": "2021-05-15T09:00:06.118468Z"}', 'UNKNOWN', NULL, NULL, NULL, 'v1', NULL, NULL, NULL),
	(1, 32, 32, '2021-04-14 09:00:05.751511+00', '2021-04-14 09:00:07.11086+00', NULL, 2, 0, 7, 'pay', 'signalled', 'op', 'RECORDED', 'SUCCEEDED', 'charge-1', '', 'event signalled', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x7369676e616c6c6564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000f6576656e74207369676e616c6c65640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3734373537375a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f726571756573746964000000097369676e616c6c65640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000f6576656e74207369676e616c6c6564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "pay|signalled|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:05.99719Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|signalled|1|op|charge", "data": "Ynkgc2lnbmFs", "done": true, "last": true, "name": "charge", "heard": 1, "commit": "COMMITTED", "lookup": {"count": 0, "answer": "", "next_at": "2021-04-15T09:00:06.118468Z"}, "writes": true, "accepted": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.067519Z", "settles_at": "2021-04-14T09:01:06.118468Z", "destination": "charge-1", "acknowledged": true}], "current": "charge"}', 'COMMITTED', NULL, '{"outcome": "SUCCEEDED", "attempts": 1}', NULL, 'v1', NULL, NULL, NULL),
	(1, 34, 34, '2021-04-14 09:00:05.780408+00', '2021-04-14 09:00:07.348539+00', '2021-04-14 09:00:07.348539+00', 2, 0, 5, 'pay', 'signal-taken', 'op', 'AWAITING', NULL, '', 'a signal by ana said that it succeeded at charge-1', 'event signal-taken', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x7369676e616c2d74616b656e', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000126576656e74207369676e616c2d74616b656e0000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3737343338345a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000c7369676e616c2d74616b656e0000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000126576656e74207369676e616c2d74616b656e', '\x7b2263656e7473223a357d', NULL, NULL, NULL, 'look', '{"steps": [{"key": "pay|signal-taken|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:05.99719Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|signal-taken|1|op|charge", "data": "YnkgY2hhcmdl", "last": true, "name": "charge", "commit": "UNKNOWN", "lookup": {"count": 0, "answer": "", "next_at": "2021-04-15T09:00:06.118468Z"}, "writes": true, "accepted": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.067519Z", "settles_at": "2021-04-14T09:01:06.118468Z", "destination": "charge-1", "acknowledged": true}], "current": "charge", "deadline": "2021-05-15T09:00:06.118468Z"}', 'UNKNOWN', NULL, NULL, NULL, 'v1', NULL, NULL, NULL),
	(1, 70, 70, '2021-04-14 09:00:07.534828+00', '2021-04-14 09:00:07.534828+00', NULL, 1, 0, 0, 'bill', 'broken', 'op', 'NEEDS_REVIEW', NULL, '', 'broken', 'event broken', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x62726f6b656e', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000c6576656e742062726f6b656e0000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3533343032305a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000662726f6b656e0000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000c6576656e742062726f6b656e', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, '{"cents": 5}', NULL, NULL),
	(1, 74, 74, '2021-04-14 09:00:07.548064+00', '2021-04-14 09:00:07.741161+00', NULL, 1, 0, 2, 'bill', 'cancelled', 'op', 'RECORDED', 'CANCELLED', '', 'cancelled by ana: the customer asked', 'event cancelled', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x63616e63656c6c6564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000f6576656e742063616e63656c6c65640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3534363139385a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000963616e63656c6c65640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000f6576656e742063616e63656c6c6564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, '{"outcome": "CANCELLED", "attempts": 1}', NULL, NULL, '{"cents": 5}', NULL, NULL),
	(1, 75, 75, '2021-04-14 09:00:07.550392+00', '2021-04-14 09:00:07.813335+00', '2021-04-14 09:00:07.813335+00', 1, 1, 1, 'bill', 'retried', 'op', 'PENDING', NULL, '', 'ana decided: retry (I have looked)', 'event retried', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x72657472696564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000d6576656e7420726574726965640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3534393334325a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000007726574726965640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000d6576656e742072657472696564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, 'look', NULL, NULL, NULL, NULL, NULL, NULL, '{"cents": 5}', NULL, NULL),
	(1, 47, 47, '2021-04-14 09:00:05.934965+00', '2021-04-14 09:00:07.403474+00', '2021-04-14 09:00:07.403474+00', 2, 0, 6, 'pay', 'finish-retried', 'op', 'FINISHING', NULL, 'charge-1', 'ana decided: retry (I have looked)', 'event finish-retried', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x66696e6973682d72657472696564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000146576656e742066696e6973682d726574726965640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3933333637375a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000e66696e6973682d726574726965640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000146576656e742066696e6973682d72657472696564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, 'finish', '{"steps": [{"key": "pay|finish-retried|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.067519Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|finish-retried|1|op|charge", "data": "YnkgY2hhcmdl", "done": true, "last": true, "name": "charge", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.175442Z", "destination": "charge-1", "acknowledged": true}], "current": "charge", "deadline": "2021-05-14T09:00:06.067519Z"}', 'COMMITTED', NULL, '{"outcome": "SUCCEEDED", "attempts": 1, "budget_from": 1}', NULL, 'v1', NULL, NULL, NULL),
	(1, 73, 73, '2021-04-14 09:00:07.544964+00', '2021-04-14 09:00:07.744837+00', NULL, 1, 0, 2, 'bill', 'corrected', 'op', 'RECORDED', 'SKIPPED', '', 'corrected by revision 2; it had failed: broken', 'event corrected', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x636f72726563746564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000f6576656e7420636f727265637465640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3534333235365a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000009636f727265637465640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000f6576656e7420636f72726563746564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, '{"outcome": "SKIPPED", "attempts": 1}', NULL, NULL, '{"cents": 5}', NULL, NULL),
	(1, 90, 90, '2021-04-14 09:00:07.97807+00', '2021-04-14 09:00:07.97807+00', '2021-04-14 10:00:07.97807+00', 1, 0, 0, 'feed', 'parked', 'op', 'PENDING', NULL, '', 'not now', 'event parked', '\x083308353a5c2cd5c38bf200dab9aeb682f1a55f750473b344ff2292d28fbafe', '\x383e035907d53a744b0f33a30580a0a4056bbc15934e3b87e710b844cd73c1b1', 'orders', '\x6163636f756e74', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000c6576656e74207061726b65640000000963655f736f75726365000000086f6e6365776172640000000763655f7479706500000004706169640000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3937363132395a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f726571756573746964000000067061726b65640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000c6576656e74207061726b6564', '\x227b5c226e5c223a317d22', '\x7b226e223a317d', 'paid', 'tK3p3QCvjusqa2QGuCDIug', '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 87, 87, '2021-04-14 09:00:07.912177+00', '2021-04-14 09:00:07.958561+00', NULL, 2, 1, 2, 'feed', 'first', 'op', 'RECORDED', 'SUCCEEDED', 'row 2', '', 'event first', '\xb9f96779395f87b891c55762f1088c1187e09c5b560ee22154f9d3500894ecfa', '\x26c2e10b90e4f37c7c266142f50335d664948ef02c377717e136cb2fe3ffa31a', 'orders', '\x6163636f756e74', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000b6576656e742066697273740000000963655f736f75726365000000086f6e6365776172640000000763655f7479706500000004706169640000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3931373339325a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000566697273740000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000b6576656e74206669727374', '\x227b5c226e5c223a327d22', '\x7b226e223a327d', 'paid', 'tK3p3QCvjusqa2QGuCDIug', '', NULL, NULL, NULL, NULL, '{"at": "2021-04-14T09:00:07.933373Z", "run": 2, "known": ["OD4DWQfVOnRLDzOjBYCgpAVrvBWTTjuH5xC4RM1zwbE=", "CDMINTpcLNXDi/IA2rmutoLxpV91BHOzRP8iktKPuv4=", "JsLhC5Dk83x8JmFC9QM11mSUjvAsN3cX4TbLL+P/oxo=", "uflneTlfh7iRxVdi8QiMEYfgnFtWDuIhVPnTUAiU7Po="], "stands": 1, "changed": true, "destination": "row 1"}', 'v2', NULL, NULL, NULL),
	(1, 91, 91, '2021-04-14 09:00:07.982899+00', '2021-04-14 09:00:07.982899+00', NULL, 0, 0, 0, 'feed', 'behind', 'op', 'PENDING', NULL, '', '', 'event behind', '\x083308353a5c2cd5c38bf200dab9aeb682f1a55f750473b344ff2292d28fbafe', '\x383e035907d53a744b0f33a30580a0a4056bbc15934e3b87e710b844cd73c1b1', 'orders', '\x6163636f756e74', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000c6576656e7420626568696e640000000963655f736f75726365000000086f6e6365776172640000000763655f7479706500000004706169640000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3938303430345a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000006626568696e640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000c6576656e7420626568696e64', '\x227b5c226e5c223a317d22', '\x7b226e223a317d', 'paid', 'tK3p3QCvjusqa2QGuCDIug', '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(10, 93, 93, '2021-04-14 09:00:07.993756+00', '2021-04-14 09:00:07.993756+00', NULL, 1, 0, 0, 'mirror', 'partial', 'shop.public.customers', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\x815d3d11013e73823a8fea54294f5110a5691457adeff3f693f59120e894bfc1', '\x83ddb95811f3f80cd27d1641264efe87c066cfc4de11a0269cbf92ec0b86c799', 'shop.public.customers', '\x7b226964223a227061727469616c227d', '\x0000000e6f6e6365776172645f7461626c65000000107075626c69632e637573746f6d657273000000106f6e6365776172645f726f775f6b6579000000107b226964223a227061727469616c227d', '\x7b226f70223a2263222c226166746572223a7b226e6f746573223a226c6f6e67227d2c22736f75726365223a7b22636f6e6e6563746f72223a22706f737467726573716c222c226e616d65223a2273686f70222c22736368656d61223a227075626c6963222c227461626c65223a22637573746f6d657273222c226c736e223a31302c2274735f6d73223a313631343538393230313030307d7d', '\x7b226e6f746573223a226c6f6e67227d', 'insert', NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(20, 94, 94, '2021-04-14 09:00:08.011819+00', '2021-04-14 09:00:08.011819+00', NULL, 1, 0, 0, 'mirror', 'partial', 'shop.public.customers', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\x32b74bdbec8aa61c0e38613e8041691299f33465c9e2d30092c52f18ee6b077f', '\x39e320de616e8e4af296ef8a0f2b48a612073a89ed29b0847ff71901e20c7093', 'shop.public.customers', '\x7b226964223a227061727469616c227d', '\x0000000e6f6e6365776172645f7461626c65000000107075626c69632e637573746f6d657273000000106f6e6365776172645f726f775f6b6579000000107b226964223a227061727469616c227d', '\x7b226f70223a2275222c226166746572223a7b226e6f746573223a225f5f646562657a69756d5f756e617661696c61626c655f76616c7565227d2c22736f75726365223a7b22636f6e6e6563746f72223a22706f737467726573716c222c226e616d65223a2273686f70222c22736368656d61223a227075626c6963222c227461626c65223a22637573746f6d657273222c226c736e223a32302c2274735f6d73223a313631343538393230323030307d7d', '\x7b7d', 'update', NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(11, 95, 95, '2021-04-14 09:00:08.022623+00', '2021-04-14 09:00:08.022623+00', NULL, 1, 0, 0, 'mirror', 'read', 'shop.public.customers', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\xda196a6d9af2ece1582d07245aee19f7578befe91dbe1e75c0dc86cc4befd7d5', '\x2f06b003d80148b1d713dcf13cebe26daedb2fd085e035cd1edeb8fd4bc9ffce', 'shop.public.customers', '\x7b226964223a2272656164227d', '\x0000000e6f6e6365776172645f7461626c65000000107075626c69632e637573746f6d657273000000106f6e6365776172645f726f775f6b65790000000d7b226964223a2272656164227d', '\x7b226f70223a2263222c226166746572223a7b226e6f746573223a2261227d2c22736f75726365223a7b22636f6e6e6563746f72223a22706f737467726573716c222c226e616d65223a2273686f70222c22736368656d61223a227075626c6963222c227461626c65223a22637573746f6d657273222c226c736e223a31312c2274735f6d73223a313631343538393230313030307d7d', '\x7b226e6f746573223a2261227d', 'insert', NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(30, 96, 96, '2021-04-14 09:00:08.030875+00', '2021-04-14 09:00:08.030875+00', NULL, 1, 0, 0, 'mirror', 'read', 'shop.public.customers', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\x9648e93349a20255d86981b626dc617ff7d5bf2ffce1f9e49a4ffdd50470619d', '\xf64a776f1a43e1cbf18c132d2def0b53d52aa2103ce6d05a858f6becd9f3882a', 'shop.public.customers', '\x7b226964223a2272656164227d', '\x0000000e6f6e6365776172645f7461626c65000000107075626c69632e637573746f6d657273000000106f6e6365776172645f726f775f6b65790000000d7b226964223a2272656164227d', '\x7b226f70223a2272222c226166746572223a7b226e6f746573223a2262227d2c22736f75726365223a7b22636f6e6e6563746f72223a22706f737467726573716c222c226e616d65223a2273686f70222c22736368656d61223a227075626c6963222c227461626c65223a22637573746f6d657273222c226c736e223a33302c2274735f6d73223a313631343538393230333030307d7d', '\x7b226e6f746573223a2262227d', 'snapshot', NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(12, 97, 97, '2021-04-14 09:00:08.035454+00', '2021-04-14 09:00:08.035454+00', NULL, 1, 0, 0, 'mirror', 'doubled', 'shop.public.customers', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\xda196a6d9af2ece1582d07245aee19f7578befe91dbe1e75c0dc86cc4befd7d5', '\xc9a887771967d887468bbce0d0453ee0e4de0434755518b0101ea4c78558c6d6', 'shop.public.customers', '\x7b226964223a22646f75626c6564227d', '\x0000000e6f6e6365776172645f7461626c65000000107075626c69632e637573746f6d657273000000106f6e6365776172645f726f775f6b6579000000107b226964223a22646f75626c6564227d', '\x7b226f70223a2263222c226166746572223a7b226e6f746573223a2261227d2c22736f75726365223a7b22636f6e6e6563746f72223a22706f737467726573716c222c226e616d65223a2273686f70222c22736368656d61223a227075626c6963222c227461626c65223a22637573746f6d657273222c226c736e223a31322c2274735f6d73223a313631343538393230313030307d7d', '\x7b226e6f746573223a2261227d', 'insert', NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(13, 98, 98, '2021-04-14 09:00:08.042533+00', '2021-04-14 09:00:08.042533+00', NULL, 1, 0, 0, 'mirror', 'doubled', 'shop.public.customers', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\x9648e93349a20255d86981b626dc617ff7d5bf2ffce1f9e49a4ffdd50470619d', '\x7a68e99c80b74213f5dbd9af77403c4c210f6c9c8d1e36900da67eac976cb017', 'shop.public.customers', '\x7b226964223a22646f75626c6564227d', '\x0000000e6f6e6365776172645f7461626c65000000107075626c69632e637573746f6d657273000000106f6e6365776172645f726f775f6b6579000000107b226964223a22646f75626c6564227d', '\x7b226f70223a2263222c226166746572223a7b226e6f746573223a2262227d2c22736f75726365223a7b22636f6e6e6563746f72223a22706f737467726573716c222c226e616d65223a2273686f70222c22736368656d61223a227075626c6963222c227461626c65223a22637573746f6d657273222c226c736e223a31332c2274735f6d73223a313631343538393230313030307d7d', '\x7b226e6f746573223a2262227d', 'insert', NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(14, 99, 99, '2021-04-14 09:00:08.046458+00', '2021-04-14 09:00:08.046458+00', NULL, 1, 0, 0, 'mirror', 'deleted', 'shop.public.customers', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\xda196a6d9af2ece1582d07245aee19f7578befe91dbe1e75c0dc86cc4befd7d5', '\x0edfd03761d0308498ac845eb5a3d404a995bae8e74fa11439c3521e465f20d3', 'shop.public.customers', '\x7b226964223a2264656c65746564227d', '\x0000000e6f6e6365776172645f7461626c65000000107075626c69632e637573746f6d657273000000106f6e6365776172645f726f775f6b6579000000107b226964223a2264656c65746564227d', '\x7b226f70223a2263222c226166746572223a7b226e6f746573223a2261227d2c22736f75726365223a7b22636f6e6e6563746f72223a22706f737467726573716c222c226e616d65223a2273686f70222c22736368656d61223a227075626c6963222c227461626c65223a22637573746f6d657273222c226c736e223a31342c2274735f6d73223a313631343538393230313030307d7d', '\x7b226e6f746573223a2261227d', 'insert', NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 45, 45, '2021-04-14 09:00:05.901872+00', '2021-04-14 09:00:06.845328+00', '2021-04-14 10:00:06.845328+00', 2, 0, 5, 'pay', 'finishing', 'op', 'FINISHING', NULL, 'charge-1', 'the outcome is SUCCEEDED, and Finish failed: not now', 'event finishing', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x66696e697368696e67', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000f6576656e742066696e697368696e670000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3839373932335a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000966696e697368696e670000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000f6576656e742066696e697368696e67', '\x7b2263656e7473223a357d', NULL, NULL, NULL, 'finish', '{"steps": [{"key": "pay|finishing|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.067519Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|finishing|1|op|charge", "data": "YnkgY2hhcmdl", "done": true, "last": true, "name": "charge", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.175442Z", "destination": "charge-1", "acknowledged": true}], "current": "charge", "deadline": "2021-05-14T09:00:06.067519Z"}', 'COMMITTED', NULL, '{"outcome": "SUCCEEDED", "attempts": 1}', NULL, 'v1', NULL, NULL, NULL),
	(1, 40, 40, '2021-04-14 09:00:05.849788+00', '2021-04-14 09:00:07.118975+00', NULL, 2, 0, 8, 'pay', 'given-up', 'op', 'RECORDED', 'FAILED', '', 'ana decided: failed (I have looked)', 'event given-up', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x676976656e2d7570', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000e6576656e7420676976656e2d75700000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3834353335315a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000008676976656e2d75700000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000e6576656e7420676976656e2d7570', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "pay|given-up|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "failure": {"class": "PERSISTENT", "reason": "ask the bank", "repeats": 1, "for_review": true}, "answered": 1, "attempts": 1, "in_doubt": 1, "first_call": "2021-04-14T09:00:05.99719Z", "not_before": "2021-04-14T10:00:06.259228Z", "settles_at": "2021-04-14T09:01:06.259228Z", "destination": "reserve-1", "acknowledged": true, "undo_attempts": 1}, {"key": "pay|given-up|1|op|charge", "last": true, "name": "charge", "commit": "NOT_COMMITTED", "writes": true, "failure": {"class": "PERSISTENT", "reason": "declined", "repeats": 1, "rejected": true}, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.175442Z", "not_before": "2021-04-14T10:00:06.203279Z"}], "current": "charge", "undoing": "step charge: declined; it was refused", "deadline": "2021-05-14T09:00:05.99719Z"}', 'COMMITTED', NULL, '{"outcome": "FAILED", "attempts": 1}', NULL, 'v1', NULL, NULL, NULL),
	(1, 30, 30, '2021-04-14 09:00:05.730125+00', '2021-04-14 09:00:07.418836+00', '2021-04-14 09:00:07.418836+00', 2, 2, 6, 'pay', 'redone', 'op', 'PENDING', NULL, 'charge-1', 'run 2 was ordered by ana: it was wrong', 'event redone', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x7265646f6e65', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000c6576656e74207265646f6e650000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3732373830335a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f726571756573746964000000067265646f6e650000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000c6576656e74207265646f6e65', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, '{"at": "2021-04-14T09:00:07.413296Z", "run": 2, "told": true, "stands": 1, "outside": true, "confirmed": true, "destination": "charge-1"}', 'v1', NULL, NULL, NULL),
	(1, 52, 52, '2021-04-14 09:00:07.423503+00', '2021-04-14 09:00:07.500571+00', NULL, 3, 2, 4, 'bill', 'redone', 'op', 'RECORDED', 'SUCCEEDED', 'row 3', '', 'event redone', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x7265646f6e65', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000c6576656e74207265646f6e650000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3432313835345a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f726571756573746964000000067265646f6e650000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000c6576656e74207265646f6e65', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, '{"at": "2021-04-14T09:00:07.493597Z", "run": 3, "stands": 2, "destination": "row 2"}', 'v2', '{"cents": 5}', NULL, NULL),
	(2, 64, 64, '2021-04-14 09:00:07.510264+00', '2021-04-14 09:00:07.510264+00', NULL, 1, 0, 0, 'bill', 'done', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'event done|2', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x646f6e65', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000c6576656e7420646f6e657c320000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3530383532375a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000004646f6e650000000b63655f7265766973696f6e00000001320000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000c6576656e7420646f6e657c32', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, '{"cents": 5}', NULL, NULL),
	(3, 67, 67, '2021-04-14 09:00:07.523947+00', '2021-04-14 09:00:07.523947+00', NULL, 1, 0, 0, 'bill', 'done', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'event done|3', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x646f6e65', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000c6576656e7420646f6e657c330000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3531373834305a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000004646f6e650000000b63655f7265766973696f6e00000001330000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000c6576656e7420646f6e657c33', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, '{"cents": 5}', NULL, NULL),
	(1, 68, 68, '2021-04-14 09:00:07.527748+00', '2021-04-14 09:00:07.527748+00', NULL, 0, 0, 0, 'bill', 'done', 'op', 'RECORDED', 'SKIPPED', '', 'revision 3 came first', 'event done|1', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x646f6e65', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000c6576656e7420646f6e657c310000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3532353334345a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000004646f6e650000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000c6576656e7420646f6e657c31', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, '{"cents": 5}', NULL, NULL),
	(1, 69, 69, '2021-04-14 09:00:07.530314+00', '2021-04-14 09:00:07.532951+00', NULL, 1, 0, 1, 'bill', 'rejected', 'op', 'RECORDED', 'REJECTED', '', 'declined', 'event rejected', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x72656a6563746564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000e6576656e742072656a65637465640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3532393039375a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000872656a65637465640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000e6576656e742072656a6563746564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, '{"outcome": "REJECTED", "attempts": 1}', NULL, NULL, '{"cents": 5}', NULL, NULL),
	(1, 33, 33, '2021-04-14 09:00:05.760334+00', '2021-04-14 09:00:07.118975+00', NULL, 2, 0, 8, 'pay', 'refused', 'op', 'RECORDED', 'COMPENSATED', '', 'step charge: a signal by ana said that it was rejected; it was refused', 'event refused', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x72656675736564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000d6576656e7420726566757365640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30352e3735383530325a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000007726566757365640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000d6576656e742072656675736564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "pay|refused|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "undone": true, "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:05.99719Z", "destination": "reserve-1", "acknowledged": true, "undo_attempts": 1}, {"key": "pay|refused|1|op|charge", "last": true, "name": "charge", "heard": 1, "commit": "NOT_COMMITTED", "lookup": {"count": 0, "answer": "", "next_at": "2021-04-15T09:00:06.118468Z"}, "writes": true, "failure": {"class": "PERSISTENT", "reason": "a signal by ana said that it was rejected", "rejected": true}, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.067519Z", "settles_at": "2021-04-14T09:01:06.118468Z", "acknowledged": true}], "current": "charge", "undoing": "step charge: a signal by ana said that it was rejected; it was refused", "deadline": "2021-05-15T09:00:06.118468Z"}', 'NOT_COMMITTED', NULL, '{"outcome": "COMPENSATED", "attempts": 1}', NULL, 'v1', NULL, NULL, NULL),
	(1, 131, 131, '2021-04-14 10:50:12.389381+00', '2021-04-14 10:50:12.389381+00', '2021-04-14 10:50:12.414381+00', 0, 0, 0, 'busy', 'blocked', 'op', 'PENDING', NULL, '', 'it waited for a lock that another session holds (pid 441)', 'event blocked', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'locks', '\x626c6f636b6564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000d6576656e7420626c6f636b65640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345431303a35303a31312e3031333338315a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000007626c6f636b65640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000d6576656e7420626c6f636b6564', '\x7b2263656e7473223a357d', NULL, NULL, 'cPVzkS_Q3yHanIYLdn5p_Q', '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2021-04-14 10:50:12.389298+00'),
	(1, 50, 50, '2021-04-14 09:00:07.159699+00', '2021-04-14 09:00:07.327958+00', NULL, 2, 0, 10, 'pay', 'signalled-in-review', 'op', 'RECORDED', 'SUCCEEDED', 'charge-1', '', 'event signalled-in-review', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x7369676e616c6c65642d696e2d726576696577', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000196576656e74207369676e616c6c65642d696e2d7265766965770000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3135353336375a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f726571756573746964000000137369676e616c6c65642d696e2d7265766965770000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000196576656e74207369676e616c6c65642d696e2d726576696577', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "pay|signalled-in-review|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:07.181211Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|signalled-in-review|1|op|charge", "data": "Ynkgc2lnbmFs", "done": true, "last": true, "name": "charge", "heard": 1, "commit": "COMMITTED", "lookup": {"count": 1, "answer": "FAILED", "detail": "try 1: broken", "next_at": "2021-04-14T10:00:07.224903Z"}, "writes": true, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:07.196172Z", "settles_at": "2021-04-14T09:01:07.203349Z", "destination": "charge-1", "lookup_vetted": true}], "current": "charge"}', 'COMMITTED', NULL, '{"outcome": "SUCCEEDED", "attempts": 1}', NULL, 'v1', NULL, NULL, NULL),
	(1, 51, 51, '2021-04-14 09:00:07.420369+00', '2021-04-14 09:00:07.420369+00', '2021-04-14 09:00:07.420369+00', 0, 0, 0, 'pay', 'pending', 'op', 'PENDING', NULL, '', '', 'event pending', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x70656e64696e67', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000d6576656e742070656e64696e670000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3431393439325a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000770656e64696e670000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000d6576656e742070656e64696e67', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 53, 53, '2021-04-14 09:00:07.42568+00', '2021-04-14 09:00:07.491905+00', NULL, 2, 1, 3, 'bill', 'reverted', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', 'run 2 ended as FAILED, and run 1 stands: ana decided: failed (I have looked)', 'event reverted', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x7265766572746564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000e6576656e742072657665727465640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3432343832395a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000872657665727465640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000e6576656e74207265766572746564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, '{"at": "2021-04-14T09:00:07.463411Z", "run": 2, "stands": 1, "reverted": true, "destination": "row 1"}', NULL, '{"cents": 5}', NULL, NULL),
	(1, 59, 59, '2021-04-14 09:00:07.440933+00', '2021-04-14 09:00:07.831267+00', '2021-04-14 09:00:07.831267+00', 1, 1, 1, 'bill', 'loud', 'op', 'PENDING', NULL, 'row 1', 'run 2 was ordered by ana: it was wrong', 'event loud', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x6c6f7564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000a6576656e74206c6f75640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3433393339345a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f726571756573746964000000046c6f75640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000a6576656e74206c6f7564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, '{"at": "2021-04-14T09:00:07.818139Z", "run": 2, "stands": 1, "destination": "row 1"}', NULL, '{"cents": 5}', NULL, NULL),
	(1, 60, 60, '2021-04-14 09:00:07.442747+00', '2021-04-14 09:00:07.847008+00', '2021-04-14 09:00:07.847008+00', 1, 1, 1, 'bill', 'loud-again', 'op', 'PENDING', NULL, 'row 1', 'run 2 was ordered by ana: it was wrong', 'event loud-again', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x6c6f75642d616761696e', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000106576656e74206c6f75642d616761696e0000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3434313830355a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000a6c6f75642d616761696e0000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000106576656e74206c6f75642d616761696e', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, '{"at": "2021-04-14T09:00:07.837078Z", "run": 2, "resend": true, "stands": 1, "destination": "row 1"}', NULL, '{"cents": 5}', NULL, NULL),
	(1, 61, 61, '2021-04-14 09:00:07.444058+00', '2021-04-14 09:00:07.866098+00', '2021-04-14 09:00:07.866098+00', 1, 1, 1, 'bill', 'followed', 'op', 'PENDING', NULL, 'row 1', 'run 2 was ordered by ana: it was wrong', 'event followed', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x666f6c6c6f776564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000e6576656e7420666f6c6c6f7765640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3434333436375a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000008666f6c6c6f7765640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000e6576656e7420666f6c6c6f776564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, '{"at": "2021-04-14T09:00:07.859564Z", "run": 2, "stands": 1, "destination": "row 1"}', NULL, '{"cents": 5}', NULL, NULL),
	(2, 62, 62, '2021-04-14 09:00:07.445862+00', '2021-04-14 09:00:07.866098+00', NULL, 1, 1, 1, 'bill', 'followed', 'op', 'PENDING', NULL, 'row 1', 'run 2 was ordered by ana: it was wrong', 'event followed|2', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x666f6c6c6f776564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000106576656e7420666f6c6c6f7765647c320000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3434343734345a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000008666f6c6c6f7765640000000b63655f7265766973696f6e00000001320000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000106576656e7420666f6c6c6f7765647c32', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, '{"at": "2021-04-14T09:00:07.859564Z", "run": 2, "stands": 1, "follows": true, "destination": "row 1"}', NULL, '{"cents": 5}', NULL, NULL),
	(1, 63, 63, '2021-04-14 09:00:07.447395+00', '2021-04-14 09:00:07.904585+00', '2021-04-14 09:00:07.904585+00', 1, 1, 1, 'bill', 'accepting', 'op', 'PENDING', NULL, 'row 1', 'run 2 was ordered by ana: the new price is right', 'event accepting 6', '\xde74f8f1961bcccaeba441be9cefc3c47277b6f462a199e296f4bdf5eff094d8', '\x0c653c8c1d3d784333c914d41355a2c88d0024a5a7a817df22b802429fe6bea5', 'orders', '\x616363657074696e67', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000116576656e7420616363657074696e6720360000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3836393439345a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000009616363657074696e670000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000116576656e7420616363657074696e672036', '\x7b2263656e7473223a367d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, '{"at": "2021-04-14T09:00:07.893393Z", "run": 2, "known": ["nTYvVhHxO+uvFnDBFakJnUoouLFZFsEE+sXnvTz6vic=", "fpVDrilNYNBdaWEfJbHwLFVa8ZX+KdF4k8qyQOryr8k=", "DGU8jB09eEMzyRTUE1WiyI0AJKWnqBffIrgCQp/mvqU=", "3nT48ZYbzMrrpEG+nO/DxHJ3tvRioZnilvS99e/wlNg="], "stands": 1, "changed": true, "destination": "row 1"}', NULL, '{"cents": 6}', NULL, NULL),
	(1, 125, 125, '2021-04-14 09:00:09.737079+00', '2021-04-14 09:20:09.813148+00', NULL, 1, 0, 5, 'call', 'late', 'op', 'RECORDED', 'FAILED', '', 'ana decided: failed (I have looked)', 'event late', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x6c617465', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000a6576656e74206c6174650000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30392e3733333338355a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f726571756573746964000000046c6174650000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000a6576656e74206c617465', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"steps": [{"key": "call|late|1|op|send", "last": true, "name": "send", "commit": "NOT_COMMITTED", "lookup": {"count": 1, "answer": "MISMATCH", "next_at": "2021-04-14T10:20:09.795014Z", "settled": true}, "writes": true, "failure": {"class": "UNKNOWN", "reason": "its lease ran out with no result; the worker may have died", "repeats": 1}, "attempts": 1, "in_doubt": 1, "undoable": true, "first_call": "2021-04-14T09:00:09.755165Z", "not_before": "2021-04-14T10:05:14.755165Z", "settles_at": "2021-04-14T09:06:14.755165Z", "acknowledged": true, "lookup_vetted": true}], "current": "send", "deadline": "2021-05-14T09:00:09.755165Z"}', 'NOT_COMMITTED', NULL, NULL, NULL, 'v2', NULL, NULL, NULL),
	(1, 126, 126, '2021-04-14 09:20:09.84014+00', '2021-04-14 09:20:09.84014+00', '2021-04-14 10:20:09.84014+00', 1, 0, 0, 'crash', 'marked', 'op', 'PENDING', NULL, '', 'not now', 'event marked', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x6d61726b6564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000c6576656e74206d61726b65640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a32303a30392e3833343337335a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f726571756573746964000000066d61726b65640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000c6576656e74206d61726b6564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 128, 128, '2021-04-14 10:50:09.933072+00', '2021-04-14 10:50:09.953171+00', '2021-04-14 10:50:09.953171+00', 0, 0, 1, 'post', 'doubted', 'op', 'NEEDS_RECONCILIATION', NULL, '', 'the database was restored, and may have forgotten a call', 'event doubted', '\xf16a5817a90f39b3dadaa33f760dae4d369830b6a34c2f707d917972de98fee0', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x646f7562746564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000d6576656e7420646f75627465640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345431303a35303a30392e3933303939345a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000007646f75627465640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000d6576656e7420646f7562746564', '\x7b2263656e7473223a357d', '\x7b226465636f646572223a227632227d', NULL, NULL, '', '{"restored_at": "2021-04-14T10:50:09.938089Z"}', 'UNKNOWN', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 127, 127, '2021-04-14 09:20:09.848206+00', '2021-04-14 10:50:09.953171+00', '2021-04-14 10:50:09.953171+00', 3, 0, 7, 'post', 'redecoded', 'op', 'NEEDS_RECONCILIATION', NULL, '', 'the database was restored, and may have forgotten a call', 'event redecoded', '\xb1348f4f6dd883ed3405fc6a3af56524d13fe5e699d1f06b2006ff558527dd0f', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x72656465636f646564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000f6576656e742072656465636f6465640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a32303a30392e3834343430325a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000972656465636f6465640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000f6576656e742072656465636f646564', '\x7b2263656e7473223a357d', '\x7b226465636f646572223a227632227d', NULL, NULL, '', '{"steps": [{"key": "post|redecoded|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "sent": {"decoded": "eyJkZWNvZGVyIjoidjEifQ=="}, "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:20:09.858509Z", "destination": "reserve-1", "acknowledged": true}, {"key": "post|redecoded|1|op|send", "last": true, "name": "send", "commit": "NOT_COMMITTED", "writes": true, "failure": {"class": "TRANSIENT", "reason": "not now", "repeats": 2, "not_sent": true}, "attempts": 2, "undoable": true, "first_call": "2021-04-14T09:20:09.868649Z", "not_before": "2021-04-14T11:50:09.919643Z"}], "current": "send", "deadline": "2021-05-14T09:20:09.858509Z", "restored_at": "2021-04-14T10:50:09.938089Z"}', 'UNKNOWN', NULL, NULL, NULL, 'v2', NULL, NULL, NULL),
	(1, 129, 129, '2021-04-14 10:50:11.00368+00', '2021-04-14 10:50:11.012+00', '2021-04-14 10:55:16.012+00', 1, 0, 1, 'call', 'started', 'op', 'STARTED', NULL, '', 'step send: calling with key call|started|1|op|send', 'event started', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x73746172746564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000d6576656e7420737461727465640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345431303a35303a31302e3939383930385a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000007737461727465640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000d6576656e742073746172746564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, 'look', '{"steps": [{"key": "call|started|1|op|send", "last": true, "name": "send", "commit": "NOT_COMMITTED", "writes": true, "attempts": 1, "undoable": true, "lease_end": "2021-04-14T10:55:16.009932Z", "first_call": "2021-04-14T10:50:11.009932Z"}], "current": "send", "deadline": "2021-05-14T10:50:11.009932Z"}', 'UNKNOWN', NULL, NULL, NULL, 'v2', NULL, NULL, NULL);
INSERT INTO onceward.erasures VALUES
	('2021-04-12 09:00:04.810968+00', 'forgettable', '', 'ana', 'ticket 7'),
	('2021-04-14 09:00:07.505438+00', 'erased', '', 'ana', 'ticket 7'),
	('2021-04-14 09:00:07.607285+00', 'erased-in-review', 'bill', 'ana', 'ticket 7');
INSERT INTO onceward.features VALUES
	('2021-03-01 09:00:03.169039+00', 'watch', 'await', NULL, 0),
	('2021-03-01 09:00:03.169039+00', 'watch', 'call', NULL, 0),
	('2021-03-01 09:00:03.207994+00', 'wire', 'await', NULL, 0),
	('2021-03-01 09:00:03.207994+00', 'wire', 'call', NULL, 0),
	('2021-03-01 09:00:04.307577+00', 'bill', 'finish', NULL, 0),
	('2021-03-01 09:00:04.307577+00', 'bill', 'keep_fields', NULL, 0),
	('2021-03-01 09:00:04.307577+00', 'bill', 'supersede', NULL, 0),
	('2021-03-01 09:00:04.397903+00', 'brief', 'retention_keys', '2021-03-11 09:00:04.538825+00', 1),
	('2021-04-10 09:00:04.606641+00', 'lean', 'keep_payloads', NULL, 0),
	('2021-04-12 09:00:05.129666+00', 'pay', 'await', NULL, 0),
	('2021-04-12 09:00:05.129666+00', 'pay', 'call', NULL, 0),
	('2021-04-12 09:00:05.129666+00', 'pay', 'finish', NULL, 0),
	('2021-04-14 09:00:06.946862+00', 'pay', 'cancel', NULL, 0),
	('2021-04-14 09:00:07.418166+00', 'pay', 'redo', NULL, 0),
	('2021-04-14 09:00:07.449439+00', 'bill', 'redo', NULL, 0),
	('2021-04-14 09:00:07.600884+00', 'bill', 'cancel', NULL, 0),
	('2021-04-14 09:00:07.942003+00', 'feed', 'redo', NULL, 0),
	('2021-04-14 09:00:07.996245+00', 'mirror', 'debezium_cdc', NULL, 0),
	('2021-04-14 09:00:08.146942+00', 'stock', 'decode_key', NULL, 0),
	('2021-04-14 09:00:08.146942+00', 'stock', 'identity', NULL, 0),
	('2021-04-14 09:00:08.146942+00', 'stock', 'tombstones', NULL, 0),
	('2021-04-14 09:00:08.146942+00', 'stock', 'topic_pattern', NULL, 0),
	('2021-04-14 09:00:09.656431+00', 'gone', 'removed', NULL, 0),
	('2021-04-14 09:00:09.698284+00', 'totals', 'redo', NULL, 0),
	('2021-04-14 09:00:09.738725+00', 'call', 'await', NULL, 0),
	('2021-04-14 09:00:09.738725+00', 'call', 'call', NULL, 0),
	('2021-04-14 09:20:09.850409+00', 'post', 'await', NULL, 0),
	('2021-04-14 09:20:09.850409+00', 'post', 'call', NULL, 0);
INSERT INTO onceward.heads VALUES
	('watch', 'done', NULL),
	('wire', 'reviewed', NULL),
	('skip', 'reviewed', NULL),
	('watch', 'held', NULL),
	('wire', 'forgotten', NULL),
	('brief', 'stuck', NULL),
	('bill', 'pruned', NULL),
	('brief', 'pruned', NULL),
	('brief', 'whole', NULL),
	('brief', 'forgotten', NULL),
	('brief', 'never-ran', NULL),
	('lean', 'done', NULL),
	('audit', 'first-slot', NULL),
	('audit', 'forgettable', NULL),
	('audit', 'resent', NULL),
	('audit', 'sent', NULL),
	('bill', 'forgettable', NULL),
	('brief', 'forgettable', NULL),
	('lean', 'forgettable', NULL),
	('skip', 'forgettable', NULL),
	('watch', 'forgettable', NULL),
	('wire', 'forgettable', NULL),
	('pay', 'overdue', NULL),
	('pay', 'heard-in-review', NULL),
	('pay', 'refound', NULL),
	('pay', 'found', NULL),
	('pay', 'reconciled', NULL),
	('pay', 'confirmed', NULL),
	('pay', 'absent', NULL),
	('pay', 'partial', NULL),
	('pay', 'done', NULL),
	('pay', 'redone', NULL),
	('pay', 'awaiting', NULL),
	('pay', 'signalled', NULL),
	('pay', 'refused', NULL),
	('pay', 'signal-taken', NULL),
	('pay', 'cancel-waits', NULL),
	('pay', 'contradicted', NULL),
	('pay', 'rejected', NULL),
	('pay', 'compensated', NULL),
	('pay', 'undoing', NULL),
	('pay', 'asked', NULL),
	('pay', 'abandoned', NULL),
	('pay', 'cancelled', NULL),
	('pay', 'cancelling', NULL),
	('pay', 'finishing', NULL),
	('pay', 'finish-failed', NULL),
	('pay', 'finish-retried', NULL),
	('pay', 'unanswered', NULL),
	('pay', 'given-up', '2021-04-14 09:01:06.259228+00'),
	('pay', 'signalled-in-review', NULL),
	('pay', 'signalled-early', NULL),
	('pay', 'cancelled-early', NULL),
	('pay', 'pending', NULL),
	('bill', 'redone', NULL),
	('bill', 'reverted', NULL),
	('bill', 'accepted', NULL),
	('bill', 'erased', NULL),
	('bill', 'amended', NULL),
	('bill', 'loud', NULL),
	('bill', 'loud-again', NULL),
	('bill', 'followed', NULL),
	('bill', 'accepting', NULL),
	('audit', 'erased', NULL),
	('brief', 'erased', NULL),
	('lean', 'erased', NULL),
	('pay', 'erased', NULL),
	('skip', 'erased', NULL),
	('watch', 'erased', NULL),
	('wire', 'erased', NULL),
	('bill', 'done', NULL),
	('bill', 'rejected', NULL),
	('bill', 'broken', NULL),
	('bill', 'failed', NULL),
	('bill', 'decided', NULL),
	('bill', 'corrected', NULL),
	('bill', 'cancelled', NULL),
	('bill', 'retried', NULL),
	('bill', 'parked', NULL),
	('bill', 'superseded', NULL),
	('bill', 'erased-in-review', NULL),
	('bill', 'invalid', NULL),
	('bill', 'imported', NULL),
	('feed', 'tK3p3QCvjusqa2QGuCDIug', NULL),
	('feed', 'first', NULL),
	('feed', 'parked', NULL),
	('feed', 'behind', NULL),
	('mirror', 'partial', NULL),
	('mirror', 'read', NULL),
	('mirror', 'doubled', NULL),
	('mirror', 'deleted', NULL),
	('mirror', 'stale', NULL),
	('mirror', 'moved', NULL),
	('stock', 'raised', NULL),
	('stock', 'deleted', NULL),
	('checkout', '24d4b96f58da6d4a8512313bbd02a28e:k1', NULL),
	('refunds', '24d4b96f58da6d4a8512313bbd02a28e:k', NULL),
	('desk', 'R1', NULL),
	('idle', 'parked', NULL),
	('totals', 'loud-first', NULL),
	('totals', 'loud-second', NULL),
	('totals', 'loud-third', NULL),
	('call', 'late', NULL),
	('crash', 'marked', NULL),
	('post', 'redecoded', NULL),
	('post', 'doubted', NULL),
	('call', 'started', NULL),
	('busy', 'cPVzkS_Q3yHanIYLdn5p_Q', NULL),
	('busy', 'blocked', NULL);
INSERT INTO onceward.history OVERRIDING SYSTEM VALUE VALUES
	(1, '2021-03-01 09:00:03.265263+00', 1, '00:00:00', 1, 'watch', 'done', 'op', 'start', 'send', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key watch|done|1|op|send', '', NULL, NULL),
	(2, '2021-03-01 09:00:03.316385+00', 1, '00:00:00.014804', 1, 'watch', 'done', 'op', 'attempt', 'send', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'RECORDED', 'it succeeded: send-1', '', NULL, NULL),
	(3, '2021-03-01 09:00:03.489016+00', 1, '00:00:00', 1, 'wire', 'reviewed', 'op', 'start', 'send', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key wire|reviewed|1|op|send', '', NULL, NULL),
	(4, '2021-03-01 09:00:03.510033+00', 1, '00:00:00.000073', 1, 'wire', 'reviewed', 'op', 'attempt', 'send', 'PERSISTENT', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_REVIEW', 'step send: ask the bank; it needs a person', '', NULL, NULL),
	(5, '2021-03-01 09:00:04.261212+00', 1, '00:00:00.002798', 1, 'wire', 'reviewed', 'op', 'lookup', 'send', '', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_REVIEW', 'MISMATCH', '', NULL, NULL),
	(6, '2021-03-01 09:00:04.261212+00', 1, '00:00:00.006532', 1, 'wire', 'forgotten', 'op', 'lookup', 'send', '', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_REVIEW', 'MISMATCH', '', NULL, NULL),
	(7, '2021-03-01 09:00:04.290418+00', 1, '00:00:00.000801', 1, 'brief', 'stuck', 'op', 'attempt', '', 'PERSISTENT', '', 'NOT_COMMITTED', '', 'NEEDS_REVIEW', 'broken', '', NULL, NULL),
	(8, '2021-04-12 09:00:05.18829+00', 1, '00:00:00', 1, 'pay', 'overdue', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|overdue|1|op|reserve', '', NULL, NULL),
	(9, '2021-04-12 09:00:05.18829+00', 1, '00:00:00', 1, 'pay', 'heard-in-review', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|heard-in-review|1|op|reserve', '', NULL, NULL),
	(10, '2021-04-12 09:00:05.18829+00', 1, '00:00:00', 1, 'pay', 'refound', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|refound|1|op|reserve', '', NULL, NULL),
	(11, '2021-04-12 09:00:05.18829+00', 1, '00:00:00', 1, 'pay', 'found', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|found|1|op|reserve', '', NULL, NULL),
	(12, '2021-04-12 09:00:05.18829+00', 1, '00:00:00', 1, 'pay', 'reconciled', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|reconciled|1|op|reserve', '', NULL, NULL),
	(13, '2021-04-12 09:00:05.18829+00', 1, '00:00:00', 1, 'pay', 'confirmed', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|confirmed|1|op|reserve', '', NULL, NULL),
	(14, '2021-04-12 09:00:05.18829+00', 1, '00:00:00', 1, 'pay', 'absent', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|absent|1|op|reserve', '', NULL, NULL),
	(15, '2021-04-12 09:00:05.18829+00', 1, '00:00:00', 1, 'pay', 'partial', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|partial|1|op|reserve', '', NULL, NULL),
	(16, '2021-04-12 09:00:05.245004+00', 1, '00:00:00.001782', 1, 'pay', 'confirmed', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(17, '2021-04-12 09:00:05.245004+00', 1, '00:00:00.001952', 1, 'pay', 'overdue', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(18, '2021-04-12 09:00:05.245004+00', 1, '00:00:00.003503', 1, 'pay', 'reconciled', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(19, '2021-04-12 09:00:05.245004+00', 1, '00:00:00.004219', 1, 'pay', 'found', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(20, '2021-04-12 09:00:05.245004+00', 1, '00:00:00.004116', 1, 'pay', 'refound', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(21, '2021-04-12 09:00:05.245004+00', 1, '00:00:00.004161', 1, 'pay', 'heard-in-review', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(22, '2021-04-12 09:00:05.245004+00', 1, '00:00:00.025744', 1, 'pay', 'partial', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(23, '2021-04-12 09:00:05.273066+00', 1, '00:00:00', 1, 'pay', 'confirmed', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|confirmed|1|op|charge', '', NULL, NULL),
	(24, '2021-04-12 09:00:05.273066+00', 1, '00:00:00', 1, 'pay', 'found', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|found|1|op|charge', '', NULL, NULL),
	(25, '2021-04-12 09:00:05.273066+00', 1, '00:00:00', 1, 'pay', 'heard-in-review', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|heard-in-review|1|op|charge', '', NULL, NULL),
	(26, '2021-04-12 09:00:05.273066+00', 1, '00:00:00', 1, 'pay', 'overdue', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|overdue|1|op|charge', '', NULL, NULL),
	(27, '2021-04-12 09:00:05.273066+00', 1, '00:00:00', 1, 'pay', 'partial', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|partial|1|op|charge', '', NULL, NULL),
	(28, '2021-04-12 09:00:05.273066+00', 1, '00:00:00', 1, 'pay', 'reconciled', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|reconciled|1|op|charge', '', NULL, NULL),
	(29, '2021-04-12 09:00:05.273066+00', 1, '00:00:00', 1, 'pay', 'refound', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|refound|1|op|charge', '', NULL, NULL),
	(30, '2021-04-12 09:00:05.284012+00', 1, '00:00:00.03006', 1, 'pay', 'absent', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(31, '2021-04-12 09:00:05.297374+00', 1, '00:00:00', 1, 'pay', 'absent', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|absent|1|op|charge', '', NULL, NULL),
	(32, '2021-04-12 09:00:05.304196+00', 1, '00:00:00.00003', 1, 'pay', 'confirmed', 'op', 'attempt', 'charge', 'UNKNOWN', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_RECONCILIATION', 'step charge: timed out; it may have happened', '', NULL, NULL),
	(33, '2021-04-12 09:00:05.304196+00', 1, '00:00:00.00001', 1, 'pay', 'partial', 'op', 'attempt', 'charge', 'TRANSIENT', 'NON_IDEMPOTENT', 'NOT_COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'step charge: not now; it had no effect', '', NULL, NULL),
	(34, '2021-04-12 09:00:05.304196+00', 1, '00:00:00.004976', 1, 'pay', 'reconciled', 'op', 'attempt', 'charge', 'UNKNOWN', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_RECONCILIATION', 'step charge: no reply; it may have happened', '', NULL, NULL),
	(35, '2021-04-12 09:00:05.304196+00', 1, '00:00:00.005006', 1, 'pay', 'refound', 'op', 'attempt', 'charge', 'UNKNOWN', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_RECONCILIATION', 'step charge: no reply; it may have happened', '', NULL, NULL),
	(36, '2021-04-12 09:00:05.304196+00', 1, '00:00:00.005246', 1, 'pay', 'overdue', 'op', 'attempt', 'charge', '', 'NON_IDEMPOTENT', 'ACCEPTED', 'MEDIUM', 'AWAITING', 'it was accepted: charge-1', '', NULL, NULL),
	(39, '2021-04-12 09:00:05.345425+00', 1, '00:00:00.000033', 1, 'pay', 'absent', 'op', 'attempt', 'charge', 'UNKNOWN', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_RECONCILIATION', 'step charge: timed out; it may have happened', '', NULL, NULL),
	(40, '2021-04-12 09:00:05.38769+00', 1, '00:00:00.007919', 1, 'pay', 'refound', 'op', 'lookup', 'charge', 'PERSISTENT', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_RECONCILIATION', 'try 1: broken', '', NULL, NULL),
	(41, '2021-04-12 09:00:05.38769+00', 1, '00:00:00.010354', 1, 'pay', 'reconciled', 'op', 'lookup', 'charge', '', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_REVIEW', 'MISMATCH', '', NULL, NULL),
	(42, '2021-04-12 09:00:05.38769+00', 1, '00:00:00.010434', 1, 'pay', 'confirmed', 'op', 'lookup', 'charge', '', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_REVIEW', 'MISMATCH', '', NULL, NULL),
	(43, '2021-04-12 09:00:05.38769+00', 1, '00:00:00.010508', 1, 'pay', 'found', 'op', 'lookup', 'charge', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'FINISHING', 'PRESENT: found', '', NULL, NULL),
	(44, '2021-04-12 09:00:05.416739+00', 1, '00:00:00.000881', 1, 'pay', 'absent', 'op', 'lookup', 'charge', 'PERSISTENT', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_RECONCILIATION', 'try 1: broken', '', NULL, NULL),
	(45, '2021-04-12 09:00:05.449223+00', 1, '00:00:00.002567', 1, 'pay', 'found', 'op', 'finish', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(37, '2021-04-12 09:00:05.304196+00', 1, '00:00:00.007021', 1, 'pay', 'found', 'op', 'attempt', 'charge', 'UNKNOWN', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_RECONCILIATION', 'step charge: no reply; it may have happened', '', NULL, NULL),
	(38, '2021-04-12 09:00:05.304196+00', 1, '00:00:00.011105', 1, 'pay', 'heard-in-review', 'op', 'attempt', 'charge', '', 'NON_IDEMPOTENT', 'ACCEPTED', 'MEDIUM', 'AWAITING', 'it was accepted: charge-1', '', NULL, NULL),
	(55, '2021-04-14 09:00:05.688646+00', 1, '00:00:00.001536', 3, 'pay', 'absent', 'op', 'lookup', 'charge', '', 'NON_IDEMPOTENT', 'NOT_COMMITTED', 'MEDIUM', 'NEEDS_REVIEW', 'ABSENT', '', NULL, NULL),
	(56, '2021-04-14 09:00:05.688646+00', 1, '00:00:00.001034', 2, 'pay', 'confirmed', 'op', 'lookup', 'charge', '', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_REVIEW', 'MISMATCH', '', NULL, NULL),
	(57, '2021-04-14 09:00:05.688646+00', 1, '00:00:00.001039', 2, 'pay', 'heard-in-review', 'op', 'lookup', 'charge', '', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_REVIEW', 'MISMATCH', '', NULL, NULL),
	(58, '2021-04-14 09:00:05.688646+00', 1, '00:00:00.001336', 2, 'pay', 'overdue', 'op', 'lookup', 'charge', '', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_REVIEW', 'MISMATCH', '', NULL, NULL),
	(59, '2021-04-14 09:00:05.688646+00', 1, '00:00:00.001327', 2, 'pay', 'reconciled', 'op', 'lookup', 'charge', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'FINISHING', 'PRESENT: found', '', NULL, NULL),
	(60, '2021-04-14 09:00:05.688646+00', 1, '00:00:00.001114', 3, 'pay', 'refound', 'op', 'lookup', 'charge', '', 'NON_IDEMPOTENT', 'ACCEPTED', 'MEDIUM', 'AWAITING', 'ACCEPTED', '', NULL, NULL),
	(61, '2021-04-14 09:00:06.010574+00', 1, '00:00:00', 1, 'pay', 'done', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|done|1|op|reserve', '', NULL, NULL),
	(62, '2021-04-14 09:00:06.010574+00', 1, '00:00:00', 1, 'pay', 'redone', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|redone|1|op|reserve', '', NULL, NULL),
	(63, '2021-04-14 09:00:06.010574+00', 1, '00:00:00', 1, 'pay', 'awaiting', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|awaiting|1|op|reserve', '', NULL, NULL),
	(64, '2021-04-14 09:00:06.010574+00', 1, '00:00:00', 1, 'pay', 'signalled', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|signalled|1|op|reserve', '', NULL, NULL),
	(65, '2021-04-14 09:00:06.010574+00', 1, '00:00:00', 1, 'pay', 'refused', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|refused|1|op|reserve', '', NULL, NULL),
	(66, '2021-04-14 09:00:06.010574+00', 1, '00:00:00', 1, 'pay', 'signal-taken', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|signal-taken|1|op|reserve', '', NULL, NULL),
	(67, '2021-04-14 09:00:06.010574+00', 1, '00:00:00', 1, 'pay', 'cancel-waits', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|cancel-waits|1|op|reserve', '', NULL, NULL),
	(68, '2021-04-14 09:00:06.010574+00', 1, '00:00:00', 1, 'pay', 'contradicted', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|contradicted|1|op|reserve', '', NULL, NULL),
	(69, '2021-04-14 09:00:06.010574+00', 1, '00:00:00', 1, 'pay', 'rejected', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|rejected|1|op|reserve', '', NULL, NULL),
	(70, '2021-04-14 09:00:06.010574+00', 1, '00:00:00', 1, 'pay', 'compensated', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|compensated|1|op|reserve', '', NULL, NULL),
	(71, '2021-04-14 09:00:06.010574+00', 1, '00:00:00', 1, 'pay', 'undoing', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|undoing|1|op|reserve', '', NULL, NULL),
	(72, '2021-04-14 09:00:06.010574+00', 1, '00:00:00', 1, 'pay', 'given-up', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|given-up|1|op|reserve', '', NULL, NULL),
	(73, '2021-04-14 09:00:06.010574+00', 1, '00:00:00', 1, 'pay', 'asked', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|asked|1|op|reserve', '', NULL, NULL),
	(74, '2021-04-14 09:00:06.010574+00', 1, '00:00:00', 1, 'pay', 'abandoned', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|abandoned|1|op|reserve', '', NULL, NULL),
	(75, '2021-04-14 09:00:06.010574+00', 1, '00:00:00', 1, 'pay', 'cancelled', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|cancelled|1|op|reserve', '', NULL, NULL),
	(76, '2021-04-14 09:00:06.010574+00', 1, '00:00:00', 1, 'pay', 'cancelling', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|cancelling|1|op|reserve', '', NULL, NULL),
	(77, '2021-04-14 09:00:06.054057+00', 1, '00:00:00.00026', 1, 'pay', 'contradicted', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(78, '2021-04-14 09:00:06.054057+00', 1, '00:00:00.000017', 1, 'pay', 'rejected', 'op', 'attempt', 'reserve', 'PERSISTENT', 'NON_IDEMPOTENT', 'NOT_COMMITTED', 'MEDIUM', 'FINISHING', 'it ends as REJECTED once Finish has run', '', NULL, NULL),
	(79, '2021-04-14 09:00:06.054057+00', 1, '00:00:00.003591', 1, 'pay', 'awaiting', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(80, '2021-04-14 09:00:06.054057+00', 1, '00:00:00.003718', 1, 'pay', 'done', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(81, '2021-04-14 09:00:06.054057+00', 1, '00:00:00.003495', 1, 'pay', 'cancel-waits', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(82, '2021-04-14 09:00:06.054057+00', 1, '00:00:00.003551', 1, 'pay', 'signal-taken', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(83, '2021-04-14 09:00:06.054057+00', 1, '00:00:00.003593', 1, 'pay', 'refused', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(84, '2021-04-14 09:00:06.054057+00', 1, '00:00:00.003181', 1, 'pay', 'compensated', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(85, '2021-04-14 09:00:06.054057+00', 1, '00:00:00.003716', 1, 'pay', 'redone', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(86, '2021-04-14 09:00:06.054057+00', 1, '00:00:00.011511', 1, 'pay', 'signalled', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(87, '2021-04-14 09:00:06.081432+00', 1, '00:00:00', 1, 'pay', 'finishing', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|finishing|1|op|reserve', '', NULL, NULL),
	(88, '2021-04-14 09:00:06.081432+00', 1, '00:00:00', 1, 'pay', 'finish-failed', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|finish-failed|1|op|reserve', '', NULL, NULL),
	(89, '2021-04-14 09:00:06.081432+00', 1, '00:00:00', 1, 'pay', 'finish-retried', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|finish-retried|1|op|reserve', '', NULL, NULL),
	(90, '2021-04-14 09:00:06.081432+00', 1, '00:00:00', 1, 'pay', 'unanswered', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|unanswered|1|op|reserve', '', NULL, NULL),
	(91, '2021-04-14 09:00:06.081432+00', 1, '00:00:00', 1, 'pay', 'awaiting', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|awaiting|1|op|charge', '', NULL, NULL),
	(92, '2021-04-14 09:00:06.081432+00', 1, '00:00:00', 1, 'pay', 'cancel-waits', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|cancel-waits|1|op|charge', '', NULL, NULL),
	(93, '2021-04-14 09:00:06.081432+00', 1, '00:00:00', 1, 'pay', 'compensated', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|compensated|1|op|charge', '', NULL, NULL),
	(94, '2021-04-14 09:00:06.081432+00', 1, '00:00:00', 1, 'pay', 'contradicted', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|contradicted|1|op|charge', '', NULL, NULL),
	(95, '2021-04-14 09:00:06.081432+00', 1, '00:00:00', 1, 'pay', 'done', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|done|1|op|charge', '', NULL, NULL),
	(46, '2021-04-14 09:00:05.511448+00', 1, '00:00:00', 2, 'pay', 'partial', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|partial|1|op|charge', '', NULL, NULL),
	(47, '2021-04-14 09:00:05.540821+00', 1, '00:00:00.000044', 2, 'pay', 'partial', 'op', 'attempt', 'charge', 'TRANSIENT', 'NON_IDEMPOTENT', 'NOT_COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'step charge: not now; it had no effect', '', NULL, NULL),
	(48, '2021-04-14 09:00:05.540821+00', 1, '00:00:00.000586', 2, 'pay', 'absent', 'op', 'lookup', 'charge', 'PERSISTENT', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_RECONCILIATION', 'try 1: broken', '', NULL, NULL),
	(49, '2021-04-14 09:00:05.540821+00', 1, '00:00:00.000597', 1, 'pay', 'heard-in-review', 'op', 'lookup', 'charge', '', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_REVIEW', 'MISMATCH', '', NULL, NULL),
	(50, '2021-04-14 09:00:05.540821+00', 1, '00:00:00.000538', 1, 'pay', 'overdue', 'op', 'lookup', 'charge', '', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_REVIEW', 'MISMATCH', '', NULL, NULL),
	(51, '2021-04-14 09:00:05.540821+00', 1, '00:00:00.002889', 2, 'pay', 'refound', 'op', 'lookup', 'charge', 'PERSISTENT', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_RECONCILIATION', 'try 1: broken', '', NULL, NULL),
	(52, '2021-04-14 09:00:05.579352+00', 1, '00:00:00', 0, 'pay', 'absent', 'op', 'decision', 'charge', '', '', '', '', 'NEEDS_REVIEW', 'ana took it for review (I will ask)', 'ana', NULL, NULL),
	(53, '2021-04-14 09:00:05.59291+00', 1, '00:00:00', 0, 'pay', 'refound', 'op', 'decision', 'charge', '', '', '', '', 'NEEDS_REVIEW', 'ana took it for review (I will ask)', 'ana', NULL, NULL),
	(54, '2021-04-14 09:00:05.625917+00', 1, '00:00:00', 1, 'pay', 'heard-in-review', 'op', 'signal', 'charge', '', '', 'COMMITTED', '', 'NEEDS_REVIEW', 'a signal by ana said that it succeeded at charge-1', 'ana', 'charge-1', '\x6279207369676e616c'),
	(96, '2021-04-14 09:00:06.081432+00', 1, '00:00:00', 1, 'pay', 'redone', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|redone|1|op|charge', '', NULL, NULL),
	(97, '2021-04-14 09:00:06.081432+00', 1, '00:00:00', 1, 'pay', 'refused', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|refused|1|op|charge', '', NULL, NULL),
	(98, '2021-04-14 09:00:06.081432+00', 1, '00:00:00', 1, 'pay', 'signal-taken', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|signal-taken|1|op|charge', '', NULL, NULL),
	(99, '2021-04-14 09:00:06.081432+00', 1, '00:00:00', 1, 'pay', 'signalled', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|signalled|1|op|charge', '', NULL, NULL),
	(100, '2021-04-14 09:00:06.117396+00', 1, '00:00:00.040337', 1, 'pay', 'undoing', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(101, '2021-04-14 09:00:06.117396+00', 1, '00:00:00.045326', 1, 'pay', 'abandoned', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(102, '2021-04-14 09:00:06.117396+00', 1, '00:00:00.052427', 1, 'pay', 'given-up', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(103, '2021-04-14 09:00:06.117396+00', 1, '00:00:00.05382', 1, 'pay', 'cancelled', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(104, '2021-04-14 09:00:06.117396+00', 1, '00:00:00.054025', 1, 'pay', 'asked', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(105, '2021-04-14 09:00:06.117396+00', 1, '00:00:00.056671', 1, 'pay', 'cancelling', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(106, '2021-04-14 09:00:06.144299+00', 1, '00:00:00.000015', 1, 'pay', 'compensated', 'op', 'attempt', 'charge', 'PERSISTENT', 'NON_IDEMPOTENT', 'NOT_COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'step charge: declined; it was refused', '', NULL, NULL),
	(107, '2021-04-14 09:00:06.144299+00', 1, '00:00:00.005566', 1, 'pay', 'finish-retried', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(108, '2021-04-14 09:00:06.144299+00', 1, '00:00:00.005686', 1, 'pay', 'unanswered', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(109, '2021-04-14 09:00:06.144299+00', 1, '00:00:00.005358', 1, 'pay', 'done', 'op', 'attempt', 'charge', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'FINISHING', 'it succeeded: charge-1', '', NULL, NULL),
	(110, '2021-04-14 09:00:06.144299+00', 1, '00:00:00.005411', 1, 'pay', 'contradicted', 'op', 'attempt', 'charge', '', 'NON_IDEMPOTENT', 'ACCEPTED', 'MEDIUM', 'AWAITING', 'it was accepted: charge-1', '', NULL, NULL),
	(111, '2021-04-14 09:00:06.144299+00', 1, '00:00:00.005273', 1, 'pay', 'signal-taken', 'op', 'attempt', 'charge', '', 'NON_IDEMPOTENT', 'ACCEPTED', 'MEDIUM', 'AWAITING', 'it was accepted: charge-1', '', NULL, NULL),
	(112, '2021-04-14 09:00:06.144299+00', 1, '00:00:00.005326', 1, 'pay', 'refused', 'op', 'attempt', 'charge', '', 'NON_IDEMPOTENT', 'ACCEPTED', 'MEDIUM', 'AWAITING', 'it was accepted: charge-1', '', NULL, NULL),
	(113, '2021-04-14 09:00:06.144299+00', 1, '00:00:00.005372', 1, 'pay', 'redone', 'op', 'attempt', 'charge', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'FINISHING', 'it succeeded: charge-1', '', NULL, NULL),
	(114, '2021-04-14 09:00:06.144299+00', 1, '00:00:00.00892', 1, 'pay', 'finish-failed', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(115, '2021-04-14 09:00:06.144299+00', 1, '00:00:00.008396', 1, 'pay', 'signalled', 'op', 'attempt', 'charge', '', 'NON_IDEMPOTENT', 'ACCEPTED', 'MEDIUM', 'AWAITING', 'it was accepted: charge-1', '', NULL, NULL),
	(116, '2021-04-14 09:00:06.144299+00', 1, '00:00:00.009024', 1, 'pay', 'finishing', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(117, '2021-04-14 09:00:06.144299+00', 1, '00:00:00.009128', 1, 'pay', 'cancel-waits', 'op', 'attempt', 'charge', '', 'NON_IDEMPOTENT', 'ACCEPTED', 'MEDIUM', 'AWAITING', 'it was accepted: charge-1', '', NULL, NULL),
	(118, '2021-04-14 09:00:06.144299+00', 1, '00:00:00.003387', 1, 'pay', 'awaiting', 'op', 'attempt', 'charge', '', 'NON_IDEMPOTENT', 'ACCEPTED', 'MEDIUM', 'AWAITING', 'it was accepted: charge-1', '', NULL, NULL),
	(119, '2021-04-14 09:00:06.199643+00', 1, '00:00:00', 1, 'pay', 'abandoned', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|abandoned|1|op|charge', '', NULL, NULL),
	(120, '2021-04-14 09:00:06.199643+00', 1, '00:00:00', 1, 'pay', 'asked', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|asked|1|op|charge', '', NULL, NULL),
	(121, '2021-04-14 09:00:06.199643+00', 1, '00:00:00', 1, 'pay', 'cancelled', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|cancelled|1|op|charge', '', NULL, NULL),
	(122, '2021-04-14 09:00:06.199643+00', 1, '00:00:00', 1, 'pay', 'cancelling', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|cancelling|1|op|charge', '', NULL, NULL),
	(123, '2021-04-14 09:00:06.199643+00', 1, '00:00:00', 1, 'pay', 'given-up', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|given-up|1|op|charge', '', NULL, NULL),
	(124, '2021-04-14 09:00:06.199643+00', 1, '00:00:00', 1, 'pay', 'undoing', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|undoing|1|op|charge', '', NULL, NULL),
	(125, '2021-04-14 09:00:06.199643+00', 1, '00:00:00', 1, 'pay', 'compensated', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'compensating', '', NULL, NULL),
	(126, '2021-04-14 09:00:06.199643+00', 1, '00:00:00', 1, 'pay', 'finish-failed', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|finish-failed|1|op|charge', '', NULL, NULL),
	(127, '2021-04-14 09:00:06.199643+00', 1, '00:00:00', 1, 'pay', 'finish-retried', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|finish-retried|1|op|charge', '', NULL, NULL),
	(128, '2021-04-14 09:00:06.199643+00', 1, '00:00:00', 1, 'pay', 'finishing', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|finishing|1|op|charge', '', NULL, NULL),
	(129, '2021-04-14 09:00:06.199643+00', 1, '00:00:00', 1, 'pay', 'unanswered', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|unanswered|1|op|charge', '', NULL, NULL),
	(145, '2021-04-14 09:00:06.797184+00', 1, '00:00:00.464371', 1, 'pay', 'unanswered', 'op', 'lookup', 'charge', 'TRANSIENT', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_RECONCILIATION', 'try 3: a sign-in page', '', NULL, NULL),
	(148, '2021-04-14 09:00:06.847199+00', 1, '00:00:00.000114', 1, 'pay', 'done', 'op', 'finish', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(149, '2021-04-14 09:00:06.847199+00', 1, '00:00:00.000134', 1, 'pay', 'finish-retried', 'op', 'finish', '', 'PERSISTENT', '', 'NOT_COMMITTED', '', 'NEEDS_REVIEW', 'broken', '', NULL, NULL),
	(152, '2021-04-14 09:00:06.855762+00', 1, '00:00:00.001238', 1, 'pay', 'rejected', 'op', 'finish', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(153, '2021-04-14 09:00:06.855762+00', 1, '00:00:00.00031', 1, 'pay', 'finish-failed', 'op', 'finish', '', 'PERSISTENT', '', 'NOT_COMMITTED', '', 'NEEDS_REVIEW', 'broken', '', NULL, NULL),
	(154, '2021-04-14 09:00:06.905343+00', 1, '00:00:00', 1, 'pay', 'signalled', 'op', 'signal', 'charge', '', '', 'COMMITTED', '', 'AWAITING', 'a signal by ana said that it succeeded at charge-1', 'ana', 'charge-1', '\x6279207369676e616c'),
	(155, '2021-04-14 09:00:06.92382+00', 1, '00:00:00', 1, 'pay', 'refused', 'op', 'signal', 'charge', '', '', 'NOT_COMMITTED', '', 'AWAITING', 'a signal by ana said that it was rejected', 'ana', 'charge-1', '\x6279207369676e616c'),
	(156, '2021-04-14 09:00:06.93638+00', 1, '00:00:00', 1, 'pay', 'contradicted', 'op', 'signal', 'charge', '', '', 'COMMITTED', '', 'AWAITING', 'a signal by ana said that it succeeded at charge-1', 'ana', 'charge-1', '\x6279207369676e616c'),
	(157, '2021-04-14 09:00:06.947457+00', 1, '00:00:00', 0, 'pay', 'cancelled', 'op', 'cancel', '', '', '', '', '', 'PARTIALLY_COMPLETED', 'cancelled by ana: the customer asked', 'ana', NULL, NULL),
	(130, '2021-04-14 09:00:06.220192+00', 1, '00:00:00.000039', 1, 'pay', 'undoing', 'op', 'attempt', 'charge', 'PERSISTENT', 'NON_IDEMPOTENT', 'NOT_COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'step charge: declined; it was refused', '', NULL, NULL),
	(131, '2021-04-14 09:00:06.220192+00', 1, '00:00:00.000008', 1, 'pay', 'abandoned', 'op', 'attempt', 'charge', 'PERSISTENT', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_REVIEW', 'step charge: ask the bank; it needs a person', '', NULL, NULL),
	(132, '2021-04-14 09:00:06.220192+00', 1, '00:00:00.000005', 1, 'pay', 'asked', 'op', 'attempt', 'charge', 'PERSISTENT', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_REVIEW', 'step charge: ask the bank; it needs a person', '', NULL, NULL),
	(133, '2021-04-14 09:00:06.220192+00', 1, '00:00:00.000006', 1, 'pay', 'cancelled', 'op', 'attempt', 'charge', 'TRANSIENT', 'NON_IDEMPOTENT', 'NOT_COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'step charge: not now; it had no effect', '', NULL, NULL),
	(134, '2021-04-14 09:00:06.220192+00', 1, '00:00:00.000006', 1, 'pay', 'cancelling', 'op', 'attempt', 'charge', 'TRANSIENT', 'NON_IDEMPOTENT', 'NOT_COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'step charge: not now; it had no effect', '', NULL, NULL),
	(135, '2021-04-14 09:00:06.220192+00', 1, '00:00:00.000006', 1, 'pay', 'given-up', 'op', 'attempt', 'charge', 'PERSISTENT', 'NON_IDEMPOTENT', 'NOT_COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'step charge: declined; it was refused', '', NULL, NULL),
	(136, '2021-04-14 09:00:06.250971+00', 1, '00:00:00', 1, 'pay', 'given-up', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'compensating', '', NULL, NULL),
	(137, '2021-04-14 09:00:06.250971+00', 1, '00:00:00', 1, 'pay', 'undoing', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'compensating', '', NULL, NULL),
	(138, '2021-04-14 09:00:06.294553+00', 1, '00:00:00.001448', 1, 'pay', 'unanswered', 'op', 'attempt', 'charge', 'UNKNOWN', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_RECONCILIATION', 'step charge: no reply; it may have happened', '', NULL, NULL),
	(139, '2021-04-14 09:00:06.294553+00', 1, '00:00:00.001592', 1, 'pay', 'compensated', 'op', 'compensation', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'FINISHING', 'it succeeded', '', NULL, NULL),
	(140, '2021-04-14 09:00:06.294553+00', 1, '00:00:00.005584', 1, 'pay', 'finish-failed', 'op', 'attempt', 'charge', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'FINISHING', 'it succeeded: charge-1', '', NULL, NULL),
	(141, '2021-04-14 09:00:06.294553+00', 1, '00:00:00.005728', 1, 'pay', 'finish-retried', 'op', 'attempt', 'charge', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'FINISHING', 'it succeeded: charge-1', '', NULL, NULL),
	(142, '2021-04-14 09:00:06.294553+00', 1, '00:00:00.009506', 1, 'pay', 'finishing', 'op', 'attempt', 'charge', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'FINISHING', 'it succeeded: charge-1', '', NULL, NULL),
	(143, '2021-04-14 09:00:06.294553+00', 1, '00:00:00.000018', 1, 'pay', 'given-up', 'op', 'compensation', 'reserve', 'PERSISTENT', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_REVIEW', 'step charge: declined; it was refused; step reserve could not be compensated: ask the bank', '', NULL, NULL),
	(144, '2021-04-14 09:00:06.294553+00', 1, '00:00:00.000004', 1, 'pay', 'undoing', 'op', 'compensation', 'reserve', 'TRANSIENT', 'NON_IDEMPOTENT', 'NOT_COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'step charge: declined; it was refused', '', NULL, NULL),
	(146, '2021-04-14 09:00:06.846003+00', 1, '00:00:00.000234', 1, 'pay', 'redone', 'op', 'finish', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(147, '2021-04-14 09:00:06.846003+00', 1, '00:00:00.002639', 1, 'pay', 'finishing', 'op', 'finish', '', 'TRANSIENT', '', 'NOT_COMMITTED', '', 'FINISHING', 'not now', '', NULL, NULL),
	(169, '2021-04-14 09:00:07.119533+00', 1, '00:00:00.000632', 1, 'pay', 'given-up', 'op', 'finish', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(171, '2021-04-14 09:00:07.119533+00', 1, '00:00:00.001234', 1, 'pay', 'refused', 'op', 'finish', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(174, '2021-04-14 09:00:07.190614+00', 1, '00:00:00.001309', 1, 'pay', 'signalled-in-review', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(175, '2021-04-14 09:00:07.200006+00', 1, '00:00:00', 1, 'pay', 'signalled-in-review', 'op', 'start', 'charge', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|signalled-in-review|1|op|charge', '', NULL, NULL),
	(198, '2021-04-14 09:00:07.482742+00', 1, '00:00:00.001423', 2, 'bill', 'redone', 'op', 'attempt', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(199, '2021-04-14 09:00:07.482742+00', 1, '00:00:00.000376', 2, 'bill', 'reverted', 'op', 'attempt', '', 'PERSISTENT', '', 'NOT_COMMITTED', '', 'NEEDS_REVIEW', 'broken', '', NULL, NULL),
	(200, '2021-04-14 09:00:07.492322+00', 1, '00:00:00', 0, 'bill', 'reverted', 'op', 'decision', '', '', '', '', '', 'RECORDED', 'ana decided: failed (I have looked)', 'ana', NULL, NULL),
	(201, '2021-04-14 09:00:07.496383+00', 1, '00:00:00', 3, 'bill', 'redone', 'op', 'redo', '', '', '', '', '', 'PENDING', 'run 3 was ordered by ana: it was wrong; run 2 had ended as SUCCEEDED', 'ana', NULL, NULL),
	(202, '2021-04-14 09:00:07.50082+00', 1, '00:00:00.000332', 3, 'bill', 'redone', 'op', 'attempt', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(203, '2021-04-14 09:00:07.533286+00', 1, '00:00:00.0001', 1, 'bill', 'rejected', 'op', 'finish', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(204, '2021-04-14 09:00:07.535847+00', 1, '00:00:00.000104', 1, 'bill', 'broken', 'op', 'attempt', '', 'PERSISTENT', '', 'NOT_COMMITTED', '', 'NEEDS_REVIEW', 'broken', '', NULL, NULL),
	(205, '2021-04-14 09:00:07.539179+00', 1, '00:00:00.000707', 1, 'bill', 'failed', 'op', 'attempt', '', 'PERSISTENT', '', 'NOT_COMMITTED', '', 'NEEDS_REVIEW', 'broken', '', NULL, NULL),
	(206, '2021-04-14 09:00:07.54258+00', 1, '00:00:00.000165', 1, 'bill', 'decided', 'op', 'attempt', '', 'PERSISTENT', '', 'NOT_COMMITTED', '', 'NEEDS_REVIEW', 'broken', '', NULL, NULL),
	(207, '2021-04-14 09:00:07.545806+00', 1, '00:00:00.000116', 1, 'bill', 'corrected', 'op', 'attempt', '', 'PERSISTENT', '', 'NOT_COMMITTED', '', 'NEEDS_REVIEW', 'broken', '', NULL, NULL),
	(208, '2021-04-14 09:00:07.548806+00', 1, '00:00:00.001035', 1, 'bill', 'cancelled', 'op', 'attempt', '', 'PERSISTENT', '', 'NOT_COMMITTED', '', 'NEEDS_REVIEW', 'broken', '', NULL, NULL),
	(209, '2021-04-14 09:00:07.551748+00', 1, '00:00:00.000117', 1, 'bill', 'retried', 'op', 'attempt', '', 'PERSISTENT', '', 'NOT_COMMITTED', '', 'NEEDS_REVIEW', 'broken', '', NULL, NULL),
	(210, '2021-04-14 09:00:07.554004+00', 1, '00:00:00.000199', 1, 'bill', 'parked', 'op', 'attempt', '', 'TRANSIENT', '', 'NOT_COMMITTED', '', 'PENDING', 'not now', '', NULL, NULL),
	(211, '2021-04-14 09:00:07.559519+00', 1, '00:00:00.000148', 1, 'bill', 'superseded', 'op', 'attempt', '', 'TRANSIENT', '', 'NOT_COMMITTED', '', 'PENDING', 'not now', '', NULL, NULL),
	(212, '2021-04-14 09:00:07.59129+00', 1, '00:00:00', 0, 'bill', 'failed', 'op', 'decision', '', '', '', '', '', 'FINISHING', 'ana decided: failed (I have looked)', 'ana', NULL, NULL),
	(213, '2021-04-14 09:00:07.595181+00', 1, '00:00:00', 0, 'bill', 'decided', 'op', 'decision', '', '', '', '', '', 'FINISHING', 'ana decided: succeeded (I have looked)', 'ana', NULL, NULL),
	(214, '2021-04-14 09:00:07.601321+00', 1, '00:00:00', 0, 'bill', 'cancelled', 'op', 'cancel', '', '', '', '', '', 'NEEDS_REVIEW', 'cancelled by ana: the customer asked', 'ana', NULL, NULL),
	(215, '2021-04-14 09:00:07.739624+00', 1, '00:00:00.000183', 1, 'bill', 'decided', 'op', 'finish', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(150, '2021-04-14 09:00:06.852868+00', 1, '00:00:00.00309', 1, 'pay', 'reconciled', 'op', 'finish', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(151, '2021-04-14 09:00:06.852868+00', 1, '00:00:00.002024', 1, 'pay', 'compensated', 'op', 'finish', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(166, '2021-04-14 09:00:07.082415+00', 1, '00:00:00.005919', 1, 'pay', 'refused', 'op', 'compensation', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'FINISHING', 'it succeeded', '', NULL, NULL),
	(170, '2021-04-14 09:00:07.119553+00', 1, '00:00:00.00173', 1, 'pay', 'contradicted', 'op', 'finish', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(172, '2021-04-14 09:00:07.153929+00', 1, '00:00:00', 1, 'pay', 'contradicted', 'op', 'signal', 'charge', '', '', 'NOT_COMMITTED', '', 'RECORDED', 'a signal by ana said that it was rejected', 'ana', 'charge-1', '\x6279207369676e616c'),
	(173, '2021-04-14 09:00:07.18345+00', 1, '00:00:00', 1, 'pay', 'signalled-in-review', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key pay|signalled-in-review|1|op|reserve', '', NULL, NULL),
	(176, '2021-04-14 09:00:07.208838+00', 1, '00:00:00.000763', 1, 'pay', 'signalled-in-review', 'op', 'attempt', 'charge', 'UNKNOWN', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_RECONCILIATION', 'step charge: no reply; it may have happened', '', NULL, NULL),
	(177, '2021-04-14 09:00:07.231652+00', 1, '00:00:00.001401', 1, 'pay', 'signalled-in-review', 'op', 'lookup', 'charge', 'PERSISTENT', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_RECONCILIATION', 'try 1: broken', '', NULL, NULL),
	(178, '2021-04-14 09:00:07.29054+00', 1, '00:00:00', 0, 'pay', 'signalled-in-review', 'op', 'decision', 'charge', '', '', '', '', 'NEEDS_REVIEW', 'ana took it for review (I will ask)', 'ana', NULL, NULL),
	(179, '2021-04-14 09:00:07.305025+00', 1, '00:00:00', 1, 'pay', 'signalled-in-review', 'op', 'signal', 'charge', '', '', 'COMMITTED', '', 'NEEDS_REVIEW', 'a signal by ana said that it succeeded at charge-1', 'ana', 'charge-1', '\x6279207369676e616c'),
	(180, '2021-04-14 09:00:07.315006+00', 1, '00:00:00', 0, 'pay', 'signalled-in-review', 'op', 'decision', 'charge', '', '', '', '', 'FINISHING', '', '', NULL, NULL),
	(181, '2021-04-14 09:00:07.328367+00', 1, '00:00:00.001318', 1, 'pay', 'signalled-in-review', 'op', 'finish', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(182, '2021-04-14 09:00:07.349042+00', 1, '00:00:00', 1, 'pay', 'signal-taken', 'op', 'signal', 'charge', '', '', 'COMMITTED', '', 'AWAITING', 'a signal by ana said that it succeeded at charge-1', 'ana', 'charge-1', '\x6279207369676e616c'),
	(183, '2021-04-14 09:00:07.392042+00', 1, '00:00:00', 0, 'pay', 'signalled-early', 'op', 'signal', 'charge', '', '', 'COMMITTED', '', '', 'a signal by ana said that it succeeded at charge-1', 'ana', 'charge-1', '\x6279207369676e616c'),
	(184, '2021-04-14 09:00:07.395863+00', 1, '00:00:00', 0, 'pay', 'cancelling', 'op', 'cancel', '', '', '', '', '', 'PARTIALLY_COMPLETED', 'cancelled by ana: the customer asked', 'ana', NULL, NULL),
	(185, '2021-04-14 09:00:07.398499+00', 1, '00:00:00', 0, 'pay', 'cancelled-early', 'op', 'cancel', '', '', '', '', '', '', 'cancelled by ana: the customer asked', 'ana', NULL, NULL),
	(186, '2021-04-14 09:00:07.40412+00', 1, '00:00:00', 0, 'pay', 'finish-retried', 'op', 'decision', 'charge', '', '', '', '', 'FINISHING', 'ana decided: retry (I have looked)', 'ana', NULL, NULL),
	(187, '2021-04-14 09:00:07.408888+00', 1, '00:00:00', 0, 'pay', 'confirmed', 'op', 'decision', 'charge', '', '', '', '', 'PARTIALLY_COMPLETED', 'ana decided: retry, confirming that it had no effect (it is not there)', 'ana', NULL, NULL),
	(188, '2021-04-14 09:00:07.419127+00', 1, '00:00:00', 2, 'pay', 'redone', 'op', 'redo', '', '', '', '', '', 'PENDING', 'run 2 was ordered by ana: it was wrong; run 1 had ended as SUCCEEDED', 'ana', NULL, NULL),
	(189, '2021-04-14 09:00:07.438955+00', 1, '00:00:00.000091', 1, 'bill', 'amended', 'op', 'attempt', '', 'PERSISTENT', '', 'NOT_COMMITTED', '', 'NEEDS_REVIEW', 'broken', '', NULL, NULL),
	(190, '2021-04-14 09:00:07.449934+00', 1, '00:00:00', 2, 'bill', 'redone', 'op', 'redo', '', '', '', '', '', 'PENDING', 'run 2 was ordered by ana: it was wrong; run 1 had ended as SUCCEEDED', 'ana', NULL, NULL),
	(191, '2021-04-14 09:00:07.454088+00', 1, '00:00:00', 2, 'bill', 'accepted', 'op', 'redo', '', '', '', '', '', 'PENDING', 'run 2 was ordered by ana: the new price is right; run 1 had ended as SUCCEEDED', 'ana', NULL, NULL),
	(193, '2021-04-14 09:00:07.462419+00', 1, '00:00:00', 2, 'bill', 'amended', 'op', 'redo', '', '', '', '', '', 'PENDING', 'run 2 was ordered by ana: a typo; run 1 had ended as FAILED', 'ana', NULL, NULL),
	(194, '2021-04-14 09:00:07.464589+00', 1, '00:00:00', 2, 'bill', 'reverted', 'op', 'redo', '', '', '', '', '', 'PENDING', 'run 2 was ordered by ana: it was wrong; run 1 had ended as SUCCEEDED', 'ana', NULL, NULL),
	(195, '2021-04-14 09:00:07.474174+00', 1, '00:00:00.000594', 2, 'bill', 'amended', 'op', 'attempt', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(192, '2021-04-14 09:00:07.457867+00', 1, '00:00:00', 2, 'bill', 'erased', 'op', 'redo', '', '', '', '', '', 'PENDING', '(erased)', 'ana', NULL, NULL),
	(217, '2021-04-14 09:00:07.743324+00', 1, '00:00:00.002021', 1, 'bill', 'failed', 'op', 'finish', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(229, '2021-04-14 09:00:09.634683+00', 1, '00:00:00.001038', 1, 'idle', 'parked', 'op', 'attempt', '', 'TRANSIENT', '', 'NOT_COMMITTED', '', 'PENDING', 'not now', '', NULL, NULL),
	(232, '2021-04-14 09:00:09.762978+00', 1, '00:00:00', 1, 'call', 'late', 'op', 'start', 'send', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key call|late|1|op|send', '', NULL, NULL),
	(233, '2021-04-14 09:20:09.778979+00', 1, '00:00:00', 1, 'call', 'late', 'op', 'attempt', 'send', 'UNKNOWN', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_RECONCILIATION', 'step send: its lease ran out with no result; the worker may have died; it may have happened', '', NULL, NULL),
	(234, '2021-04-14 09:20:09.798628+00', 1, '00:00:00.004333', 1, 'call', 'late', 'op', 'lookup', 'send', '', 'NON_IDEMPOTENT', 'UNKNOWN', 'MEDIUM', 'NEEDS_REVIEW', 'MISMATCH', '', NULL, NULL),
	(236, '2021-04-14 09:20:09.820097+00', 1, '00:00:00.053579', 1, 'call', 'late', 'op', 'late', 'send', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'RECORDED', 'attempt: it succeeded: send-1', '', NULL, NULL),
	(237, '2021-04-14 09:20:09.842716+00', 1, '00:00:00.001948', 1, 'crash', 'marked', 'op', 'attempt', '', 'TRANSIENT', '', 'NOT_COMMITTED', '', 'PENDING', 'not now', '', NULL, NULL),
	(238, '2021-04-14 09:20:09.862809+00', 1, '00:00:00', 1, 'post', 'redecoded', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key post|redecoded|1|op|reserve', '', NULL, NULL),
	(239, '2021-04-14 09:20:09.865249+00', 1, '00:00:00.000606', 1, 'post', 'redecoded', 'op', 'attempt', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'it succeeded: reserve-1', '', NULL, NULL),
	(240, '2021-04-14 09:20:09.871304+00', 1, '00:00:00', 1, 'post', 'redecoded', 'op', 'start', 'send', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key post|redecoded|1|op|send', '', NULL, NULL),
	(241, '2021-04-14 09:20:09.87629+00', 1, '00:00:00.000029', 1, 'post', 'redecoded', 'op', 'attempt', 'send', 'TRANSIENT', 'NON_IDEMPOTENT', 'NOT_COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'step send: not now; it had no effect', '', NULL, NULL),
	(242, '2021-04-14 10:50:09.90902+00', 1, '00:00:00', 2, 'post', 'redecoded', 'op', 'start', 'send', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key post|redecoded|1|op|send', '', NULL, NULL),
	(243, '2021-04-14 10:50:09.922462+00', 1, '00:00:00.007842', 2, 'post', 'redecoded', 'op', 'attempt', 'send', 'TRANSIENT', 'NON_IDEMPOTENT', 'NOT_COMMITTED', 'MEDIUM', 'PARTIALLY_COMPLETED', 'step send: not now; it had no effect', '', NULL, NULL),
	(244, '2021-04-14 10:50:11.012402+00', 1, '00:00:00', 1, 'call', 'started', 'op', 'start', 'send', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'calling with key call|started|1|op|send', '', NULL, NULL),
	(158, '2021-04-14 09:00:06.96666+00', 1, '00:00:00', 0, 'pay', 'cancel-waits', 'op', 'cancel', '', '', '', '', '', 'AWAITING', 'cancelled by ana: the customer asked', 'ana', NULL, NULL),
	(159, '2021-04-14 09:00:06.995634+00', 1, '00:00:00', 0, 'pay', 'given-up', 'op', 'decision', 'charge', '', '', '', '', 'FINISHING', 'ana decided: failed (I have looked)', 'ana', NULL, NULL),
	(160, '2021-04-14 09:00:07.047027+00', 1, '00:00:00', 0, 'pay', 'abandoned', 'op', 'decision', 'charge', '', '', '', '', 'PARTIALLY_COMPLETED', 'ana decided: failed (I have looked)', 'ana', NULL, NULL),
	(161, '2021-04-14 09:00:07.062533+00', 1, '00:00:00', 0, 'pay', 'signalled', 'op', 'decision', 'charge', '', '', '', '', 'FINISHING', '', '', NULL, NULL),
	(162, '2021-04-14 09:00:07.062533+00', 1, '00:00:00', 1, 'pay', 'refused', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'compensating', '', NULL, NULL),
	(163, '2021-04-14 09:00:07.062533+00', 1, '00:00:00', 0, 'pay', 'contradicted', 'op', 'decision', 'charge', '', '', '', '', 'FINISHING', '', '', NULL, NULL),
	(164, '2021-04-14 09:00:07.062533+00', 1, '00:00:00', 1, 'pay', 'cancelled', 'op', 'start', 'reserve', '', 'NON_IDEMPOTENT', '', 'MEDIUM', 'STARTED', 'compensating', '', NULL, NULL),
	(167, '2021-04-14 09:00:07.11124+00', 1, '00:00:00.002696', 1, 'pay', 'signalled', 'op', 'finish', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(196, '2021-04-14 09:00:07.479494+00', 1, '00:00:00.005683', 2, 'bill', 'erased', 'op', 'attempt', '', '', '', 'COMMITTED', '', 'RECORDED', '(erased)', '', NULL, NULL),
	(216, '2021-04-14 09:00:07.741664+00', 1, '00:00:00.001734', 1, 'bill', 'cancelled', 'op', 'finish', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(165, '2021-04-14 09:00:07.074456+00', 1, '00:00:00.002083', 1, 'pay', 'cancelled', 'op', 'compensation', 'reserve', '', 'NON_IDEMPOTENT', 'COMMITTED', 'MEDIUM', 'FINISHING', 'it succeeded', '', NULL, NULL),
	(168, '2021-04-14 09:00:07.116264+00', 1, '00:00:00.005594', 1, 'pay', 'cancelled', 'op', 'finish', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(197, '2021-04-14 09:00:07.480442+00', 1, '00:00:00.00531', 2, 'bill', 'accepted', 'op', 'attempt', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(218, '2021-04-14 09:00:07.746611+00', 1, '00:00:00.001544', 1, 'bill', 'corrected', 'op', 'finish', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(219, '2021-04-14 09:00:07.774897+00', 1, '00:00:00.001856', 1, 'bill', 'superseded', 'op', 'finish', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(220, '2021-04-14 09:00:07.813646+00', 1, '00:00:00', 0, 'bill', 'retried', 'op', 'decision', '', '', '', '', '', 'PENDING', 'ana decided: retry (I have looked)', 'ana', NULL, NULL),
	(221, '2021-04-14 09:00:07.831559+00', 1, '00:00:00', 2, 'bill', 'loud', 'op', 'redo', '', '', '', '', '', 'PENDING', 'run 2 was ordered by ana: it was wrong; run 1 had ended as SUCCEEDED', 'ana', NULL, NULL),
	(222, '2021-04-14 09:00:07.847287+00', 1, '00:00:00', 2, 'bill', 'loud-again', 'op', 'redo', '', '', '', '', '', 'PENDING', 'run 2 was ordered by ana: it was wrong; run 1 had ended as SUCCEEDED', 'ana', NULL, NULL),
	(223, '2021-04-14 09:00:07.866568+00', 1, '00:00:00', 2, 'bill', 'followed', 'op', 'redo', '', '', '', '', '', 'PENDING', 'run 2 was ordered by ana: it was wrong; run 1 had ended as SUCCEEDED', 'ana', NULL, NULL),
	(224, '2021-04-14 09:00:07.866568+00', 2, '00:00:00', 2, 'bill', 'followed', 'op', 'redo', '', '', '', '', '', 'PENDING', 'run 2 was ordered by ana: it was wrong; run 1 had ended as SUCCEEDED', 'ana', NULL, NULL),
	(225, '2021-04-14 09:00:07.904992+00', 1, '00:00:00', 2, 'bill', 'accepting', 'op', 'redo', '', '', '', '', '', 'PENDING', 'run 2 was ordered by ana: the new price is right; run 1 had ended as SUCCEEDED', 'ana', NULL, NULL),
	(226, '2021-04-14 09:00:07.943266+00', 1, '00:00:00', 2, 'feed', 'first', 'op', 'redo', '', '', '', '', '', 'PENDING', 'run 2 was ordered by ana: the new price is right; run 1 had ended as SUCCEEDED', 'ana', NULL, NULL),
	(227, '2021-04-14 09:00:07.958998+00', 1, '00:00:00.001855', 2, 'feed', 'first', 'op', 'attempt', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(228, '2021-04-14 09:00:07.97899+00', 1, '00:00:00.000207', 1, 'feed', 'parked', 'op', 'attempt', '', 'TRANSIENT', '', 'NOT_COMMITTED', '', 'PENDING', 'not now', '', NULL, NULL),
	(230, '2021-04-14 09:00:09.73176+00', 1, '00:00:00', 2, 'totals', 'loud-first', 'op', 'redo', '', '', '', '', '', 'PENDING', 'run 2 was ordered by ana: a new column; run 1 had ended as SUCCEEDED', 'ana', NULL, NULL),
	(231, '2021-04-14 09:00:09.73176+00', 1, '00:00:00.001522', 2, 'totals', 'loud-first', 'op', 'attempt', '', '', '', 'COMMITTED', '', 'RECORDED', 'it succeeded', '', NULL, NULL),
	(235, '2021-04-14 09:20:09.813554+00', 1, '00:00:00', 0, 'call', 'late', 'op', 'decision', 'send', '', '', '', '', 'RECORDED', 'ana decided: failed (I have looked)', 'ana', NULL, NULL);
INSERT INTO onceward.job_runs OVERRIDING SYSTEM VALUE VALUES
	(1, '2021-04-14 09:00:09.330177+00', '2021-04-14 09:00:09.421525+00', '2021-04-07 09:00:09.329602+00', NULL, 8, true, false, '802bbf57112f', 'audit', 'verify', '{"from-outbox onceward_test_qsuo4ril3qqf.onceward"}', 'findings', '{"gap": 1, "never_arrived": 1}', '[{"kind": "gap", "place": "orders/1@2"}, {"kind": "never_arrived", "place": "orders/1@1", "revision": 1, "operation": "op", "request_id": "lost"}]', NULL, NULL),
	(2, '2021-04-14 09:00:09.424044+00', '2021-04-14 09:00:09.46599+00', NULL, NULL, 4, true, true, '41e67710b7d0', 'audit', 'verify', '{}', 'findings', '{"gap": 1}', '[{"kind": "gap", "place": "orders/1@2"}]', NULL, NULL),
	(3, '2021-04-14 09:00:09.47536+00', '2021-04-14 09:00:09.541689+00', NULL, NULL, 3, true, true, 'f2e64a99a600', 'stock', 'verify', '{}', 'findings', '{"gap": 2}', '[{"kind": "gap", "place": "stock.eu/0@0"}, {"kind": "gap", "place": "stock.eu/1@0"}]', NULL, NULL),
	(4, '2021-04-14 09:00:09.544493+00', '2021-04-14 09:00:09.561563+00', NULL, NULL, 0, false, true, '5397f812299e', 'lean', 'verify', '{}', 'not_checked', '{}', '[]', NULL, NULL),
	(5, '2021-04-14 09:00:09.563735+00', '2021-04-14 09:00:09.58448+00', NULL, NULL, 4, true, true, '54a179f3a086', 'audit', 'verify', '{strict}', 'failed', '{"gap": 1}', '[{"kind": "gap", "place": "orders/1@2"}]', NULL, NULL),
	(6, '2021-04-14 09:00:09.58544+00', '2021-04-14 09:00:09.588316+00', '2021-04-13 09:00:09.585317+00', '2021-04-14 09:00:09.585401+00', 3, false, true, 'f2a4cb269b77', 'pay', 'compare', '{bank}', 'clean', '{}', '[]', NULL, NULL),
	(8, '2021-04-14 09:00:09.600366+00', '2021-04-14 09:00:09.601126+00', NULL, NULL, 0, false, false, '939c231a3f85', 'desk', 'verify', '{}', 'retired', '{}', '[]', 'ana', 'it has no topic');
INSERT INTO onceward.marks VALUES
	(8091957785203633199, '2021-04-14 10:50:12.515256+00', false, 'crash', '{4618168573362156269}');
INSERT INTO onceward.migrations VALUES
	(1, 0, true, '2026-12-31 13:03:19.595712'),
	(2, 1, true, '2026-12-31 13:03:19.632493'),
	(3, 2, true, '2026-12-31 13:03:19.747771'),
	(4, 3, true, '2026-12-31 13:03:19.785667'),
	(5, 4, true, '2026-12-31 13:03:19.803132'),
	(6, 5, true, '2026-12-31 13:03:19.816801'),
	(7, 6, true, '2026-12-31 13:03:19.843255'),
	(8, 7, true, '2026-12-31 13:03:19.847177'),
	(9, 8, true, '2026-12-31 13:03:19.861821'),
	(10, 9, true, '2026-12-31 13:03:19.972197'),
	(11, 10, true, '2026-12-31 13:03:19.979981'),
	(12, 11, true, '2026-12-31 13:03:19.986271'),
	(13, 12, true, '2026-12-31 13:03:19.98932'),
	(14, 13, true, '2026-12-31 13:03:20.003715'),
	(15, 14, true, '2026-12-31 13:03:20.025331');
INSERT INTO onceward.notifications VALUES
	(0, '2021-04-14 10:50:09.990952+00', true, 'pause', '2 until restored'),
	(0, '2021-04-14 10:50:09.990952+00', true, 'pause', '4'),
	(0, '2021-04-14 10:50:09.990952+00', true, 'pause', '7'),
	(1618218005113571, '2021-04-14 10:50:09.990952+00', true, 'refused', 'out'),
	(0, '2021-04-14 10:50:09.990952+00', true, 'stuck', ''),
	(13, '2021-04-14 10:50:09.990952+00', true, 'review', '08ab552fc5d96073cb810f2f6a01990f'),
	(4, '2021-04-14 10:50:09.990952+00', true, 'review', 'b2106c24c25c755786f19c339de72712'),
	(5, '2021-04-14 10:50:09.990952+00', true, 'review', '508f01a744fa1dce838f41b093f65d1f'),
	(19, '2021-04-14 10:50:09.990952+00', true, 'review', '68e174693329c740f90ad9607d033deb'),
	(44, '2021-04-14 10:50:09.990952+00', true, 'review', '617eaba72259d4ab3cb6125245741a85'),
	(10, '2021-04-14 10:50:09.990952+00', true, 'review', 'b2a8593f2dea2f83bf6c1f3012ae3377'),
	(17, '2021-04-14 10:50:09.990952+00', true, 'review', '09fa4b113e09d2704311fbdcd8e960c6'),
	(24, '2021-04-14 10:50:09.990952+00', true, 'review', 'd213e5fed75a6f9452ba2f4fb3d33ad0'),
	(47, '2021-04-14 10:50:09.990952+00', true, 'review', '127bbde864b0ca0b677ac2059a684270'),
	(6, '2021-04-14 10:50:09.990952+00', true, 'review', '76b4422f9153cf0688f4553fd9ce312e'),
	(8, '2021-04-14 10:50:09.990952+00', true, 'review', '4118b860ef9cd90c516dd585714099d4'),
	(18, '2021-04-14 10:50:09.990952+00', true, 'review', '5cf3efbdffbfb03019530802a136120a'),
	(23, '2021-04-14 10:50:09.990952+00', true, 'review', 'd15742a52b52ecfd1b6b80460f40871a'),
	(30, '2021-04-14 10:50:09.990952+00', true, 'review', '9db1e81157a80bd3ba81fc1b58d3b436'),
	(31, '2021-04-14 10:50:09.990952+00', true, 'review', '0a78934b806eb8cd8f9d34aa4dc0583c'),
	(38, '2021-04-14 10:50:09.990952+00', true, 'review', '53436b2dfe263d41b9ebfc05da7263d4'),
	(39, '2021-04-14 10:50:09.990952+00', true, 'review', 'a4fdb14c21f60856e5ffce9c81c985b2'),
	(42, '2021-04-14 10:50:09.990952+00', true, 'review', 'b8e78b45fc26e426b135c1a02aa1cddd'),
	(0, '2021-04-14 10:50:09.990952+00', true, 'job', '41e67710b7d0 found gap'),
	(0, '2021-04-14 10:50:09.990952+00', true, 'job', '802bbf57112f found gap'),
	(0, '2021-04-14 10:50:09.990952+00', true, 'job', '802bbf57112f found never_arrived'),
	(0, '2021-04-14 10:50:09.990952+00', true, 'job', '54a179f3a086 failed'),
	(0, '2021-04-14 10:50:09.990952+00', true, 'job', '54a179f3a086 found gap'),
	(0, '2021-04-14 10:50:09.990952+00', true, 'job', 'f2e64a99a600 found gap'),
	(0, '2021-04-14 10:50:10.993526+00', false, 'stopped', 'watch');
INSERT INTO onceward.notifier VALUES
	('2021-04-14 10:50:10.489833+00', '2021-04-14 10:51:10.997668+00', '2021-04-14 10:50:10.997668+00', 2, 47, '15189816133419705201', true);
INSERT INTO onceward.outbox OVERRIDING SYSTEM VALUE VALUES
	(8, '2021-04-12 09:00:05.103315+00', '2021-04-12 09:00:05.10336+00', 1, 'out', '\x68656c64', 'held', 'op', 'held', 'placed', 'shop', 'application/json', 'p1', '\x00000001680000000176000000046e756c6cffffffff', '\x7b2263656e7473223a357d', NULL, 'the broker refused the record', '2021-04-12 09:00:05.113571+00', true, '1075', NULL, NULL),
	(10, '2021-04-12 09:00:05.118704+00', '2021-04-12 09:00:05.118751+00', 2, 'out', '\x68656c64', 'held', 'op', 'held|2', 'placed', 'shop', 'application/json', 'p1', '\x00000001680000000176000000046e756c6cffffffff', '\x7b2263656e7473223a357d', NULL, NULL, NULL, false, '1082', NULL, NULL),
	(11, '2021-04-12 09:00:05.120493+00', '2021-04-12 09:00:05.118958+00', 1, 'out', '\x74696d6572', 'timer', 'op', 'timer', 'placed', 'shop', '', 'p1', '\x00000001680000000176000000046e756c6cffffffff', '\x7b2263656e7473223a357d', '2022-04-12 09:00:05.118958+00', NULL, NULL, false, '1083', NULL, NULL),
	(13, '2026-12-31 13:03:27.775463+00', '2021-04-14 09:00:07.439825+00', 0, 'out', '\x6c6f7564', 'loud', '', 'bill loud|1|op run 1', '', '', '', '', NULL, NULL, NULL, NULL, NULL, false, '1347', NULL, NULL),
	(14, '2026-12-31 13:03:27.777772+00', '2021-04-14 09:00:07.442227+00', 0, 'out', '\x6c6f75642d616761696e', 'loud-again', '', 'bill loud-again|1|op run 1', '', '', '', '', NULL, NULL, NULL, NULL, NULL, false, '1350', NULL, NULL),
	(15, '2026-12-31 13:03:29.01128+00', '2021-04-14 09:00:09.674921+00', 0, 'out', '\x6c6f75642d6669727374', 'loud-first', '', 'totals loud-first|1|op run 1', '', '', '', '', NULL, NULL, NULL, NULL, NULL, false, '1627', NULL, NULL),
	(16, '2026-12-31 13:03:29.01695+00', '2021-04-14 09:00:09.680693+00', 0, 'out', '\x6c6f75642d7365636f6e64', 'loud-second', '', 'totals loud-second|1|op run 1', '', '', '', '', NULL, NULL, NULL, NULL, NULL, false, '1630', NULL, NULL),
	(17, '2026-12-31 13:03:29.021669+00', '2021-04-14 09:00:09.68483+00', 0, 'out', '\x6c6f75642d7468697264', 'loud-third', '', 'totals loud-third|1|op run 1', '', '', '', '', NULL, NULL, NULL, NULL, NULL, false, '1633', NULL, NULL),
	(18, '2026-12-31 13:03:29.062907+00', '2021-04-14 09:00:09.714643+00', 0, 'out', '\x6c6f75642d6669727374', 'loud-first', '', 'totals loud-first|1|op run 2', '', '', '', '', NULL, NULL, NULL, NULL, NULL, false, '1638', NULL, NULL),
	(19, '2021-04-12 09:00:04.823073+00', '2021-04-14 10:50:12.614982+00', 1, 'orders', '\x6c6f7374', 'lost', 'op', 'lost', 'placed', 'shop', 'application/json', 'p1', '\x00000001680000000176000000046e756c6cffffffff', '\x7b2263656e7473223a357d', NULL, NULL, NULL, false, '1699', 6, 2),
	(20, '2021-04-14 10:50:12.644185+00', '2021-04-14 10:50:12.64453+00', 1, 'closed', '\x756e77656c636f6d65', 'unwelcome', 'op', 'unwelcome', 'placed', 'shop', 'application/json', 'p1', '\x00000001680000000176000000046e756c6cffffffff', '\x7b2263656e7473223a357d', NULL, 'the broker refused the topic', '2021-04-14 10:50:12.780695+00', false, '1700', NULL, NULL);
INSERT INTO onceward.pauses OVERRIDING SYSTEM VALUE VALUES
	(1, '2021-03-01 09:00:03.199624+00', '2021-03-01 09:00:03.199624+00', false, 'watch', 'itself', 'it began to watch its server', 'itself', NULL, NULL, NULL, '7725453009620131518/00000001/16848/16448/937', false, NULL, false, false, false, false),
	(2, '2021-03-01 09:00:03.983682+00', NULL, true, 'watch', 'itself', 'the database is on another server or timeline, or was loaded anew, and may have forgotten calls', NULL, NULL, NULL, NULL, NULL, true, NULL, false, false, false, false),
	(3, '2021-03-01 09:00:04.011212+00', '2021-03-01 09:00:04.006182+00', false, 'wire', 'ana', 'after the outage', 'ana', '2021-03-01 09:00:04.006182+00', '2021-03-01 09:00:03.987499+00', '2021-03-02 09:00:04.006182+00', NULL, false, NULL, false, false, false, false),
	(4, '2021-04-14 09:00:09.640866+00', NULL, false, 'idle', 'ana', 'for the night', NULL, NULL, NULL, NULL, NULL, false, NULL, false, false, false, false),
	(5, '2021-04-14 09:00:09.641985+00', '2021-04-14 09:00:09.648425+00', false, 'gone', 'ana', 'for the night', 'ana', NULL, NULL, NULL, NULL, false, NULL, false, false, false, false),
	(6, '2021-04-14 09:00:09.656689+00', NULL, false, 'gone', 'ana', 'replaced by bill', NULL, NULL, NULL, NULL, NULL, false, NULL, false, false, false, true),
	(7, '2021-04-14 09:00:09.698485+00', NULL, false, 'totals', 'ana', 'its projection is being rebuilt', NULL, NULL, NULL, NULL, NULL, false, 124, true, true, true, false),
	(8, '2021-04-14 10:50:09.941456+00', '2021-04-14 10:50:09.938089+00', false, 'post', 'ana', 'after the outage', 'ana', '2021-04-14 10:50:09.938089+00', '2021-04-14 10:50:09.938089+00', '2021-04-14 11:50:09.938089+00', NULL, false, NULL, false, false, false, false);
INSERT INTO onceward.places VALUES
	(10, 1614589201000000, -1, 93, false, 'mirror', 'partial', 'shop.public.customers', '\x43c8ee8413969edefa3e8da5658a98b9', '{"at": 1614589201000000, "topic": "shop.public.customers", "change": {"lsn": 10, "kind": "insert"}, "offset": -1, "arrival": 93, "revision": 10}'),
	(20, 1614589202000000, -1, 94, false, 'mirror', 'partial', 'shop.public.customers', '\x8d1331f0ef9b2b69a087fb242d9287f4', '{"at": 1614589202000000, "topic": "shop.public.customers", "change": {"lsn": 20, "kind": "update", "partial": true, "whole_at": 1614589201000000}, "offset": -1, "arrival": 94, "revision": 20}'),
	(11, 1614589201000000, -1, 95, false, 'mirror', 'read', 'shop.public.customers', '\x126b21b1882748736709e28b5769d65b', '{"at": 1614589201000000, "topic": "shop.public.customers", "change": {"lsn": 11, "kind": "insert"}, "offset": -1, "arrival": 95, "revision": 11}'),
	(30, 1614589203000000, -1, 96, false, 'mirror', 'read', 'shop.public.customers', '\xb4e2e58399e9f02766d5b5cbeb93214d', '{"at": 1614589203000000, "topic": "shop.public.customers", "change": {"lsn": 30, "kind": "snapshot", "streamed_at": 1614589201000000, "streamed_lsn": 11}, "offset": -1, "arrival": 96, "revision": 30}'),
	(12, 1614589201000000, -1, 97, false, 'mirror', 'doubled', 'shop.public.customers', '\x6fb9e8705a8cab4ebcce3577b0ac5d3b', '{"at": 1614589201000000, "topic": "shop.public.customers", "change": {"lsn": 12, "kind": "insert"}, "offset": -1, "arrival": 97, "revision": 12}'),
	(13, 1614589201000000, -1, 98, false, 'mirror', 'doubled', 'shop.public.customers', '\x4e3e5771995cf57f6329f9576543bbe6', '{"at": 1614589201000000, "topic": "shop.public.customers", "change": {"lsn": 13, "kind": "insert", "doubled": true}, "offset": -1, "arrival": 98, "revision": 13}'),
	(14, 1614589201000000, -1, 99, false, 'mirror', 'deleted', 'shop.public.customers', '\x127532ef23517292ec8dc6f599ce30bf', '{"at": 1614589201000000, "topic": "shop.public.customers", "change": {"lsn": 14, "kind": "insert"}, "offset": -1, "arrival": 99, "revision": 14}'),
	(15, 1614589202000000, -1, 100, false, 'mirror', 'deleted', 'shop.public.customers', '\xc79aaaa0bf2c3c45071a4ba98844cb66', '{"at": 1614589202000000, "topic": "shop.public.customers", "change": {"lsn": 15, "kind": "delete"}, "offset": -1, "arrival": 100, "revision": 15}'),
	(16, 1614589202000000, -1, 101, false, 'mirror', 'stale', 'shop.public.customers', '\xf72bf74b090242455c1b0aaed1404e63', '{"at": 1614589202000000, "topic": "shop.public.customers", "change": {"lsn": 16, "kind": "update"}, "offset": -1, "arrival": 101, "revision": 16}'),
	(17, 1614589203000000, -1, 102, false, 'mirror', 'stale', 'shop.public.customers', '\x853dabc94ce2a1a1b9506b56f3a2cfee', '{"at": 1614589203000000, "topic": "shop.public.customers", "change": {"lsn": 17, "kind": "update"}, "offset": -1, "arrival": 102, "revision": 17}'),
	(NULL, 1614589201000000, -1, 103, false, 'mirror', 'stale', 'shop.public.customers', '\xf72bf74b090242455c1b0aaed1404e63', '{"at": 1614589201000000, "stale": true, "topic": "shop.public.customers", "change": {"lsn": 16, "kind": "update"}, "offset": -1, "arrival": 103, "revision": -1}'),
	(100, 1614589205000000, -1, 104, false, 'mirror', 'moved', 'shop.public.customers', '\x56328088ae004a0c8534d1d4f8a86a61', '{"at": 1614589205000000, "topic": "shop.public.customers", "change": {"lsn": 100, "kind": "insert"}, "offset": -1, "arrival": 104, "revision": 100}'),
	(NULL, 1614589206000000, -1, 105, false, 'mirror', 'moved', 'shop.public.customers', '\x770d04978e2d35436f10e12c7b9bf1ec', '{"at": 1614589206000000, "topic": "shop.public.customers", "change": {"lsn": 1, "kind": "update"}, "offset": -1, "arrival": 105, "revision": -1}'),
	(101, 1614589206000000, -1, 106, true, 'mirror', 'moved', 'shop.public.customers', '\x770d04978e2d35436f10e12c7b9bf1ec', '{"at": 1614589206000000, "topic": "shop.public.customers", "change": {"lsn": 1, "kind": "update"}, "offset": -1, "arrival": 105, "revision": 101}'),
	(0, 1618390808098000, 0, 107, false, 'stock', 'raised', 'op', '\xad12b880c1df665bf9034cffe4fa0e36', '{"at": 1618390808098000, "topic": "stock.eu", "offset": 0, "arrival": 107, "revision": 0, "partition": 1}'),
	(1, 1618390808127000, 1, 108, false, 'stock', 'raised', 'op', '\xda057f2c0c73b25d2b6c1871f8e7f09f', '{"at": 1618390808127000, "topic": "stock.eu", "offset": 1, "arrival": 108, "revision": 1, "partition": 1}'),
	(2, 1618390809179000, 0, 112, false, 'stock', 'raised', 'op', '\x2f016963e5c83df342541aca619ced62', '{"at": 1618390809179000, "topic": "stock.eu", "offset": 0, "arrival": 112, "rewinds": 1, "revision": 2, "partition": 1}'),
	(1, 1618390809191000, 1, 113, false, 'stock', 'deleted', 'op', '\x2f016963e5c83df342541aca619ced62', '{"at": 1618390809191000, "topic": "stock.eu", "offset": 1, "arrival": 113, "rewinds": 1, "revision": 1, "partition": 1}'),
	(2, 1618390809203000, 2, 114, false, 'stock', 'deleted', 'op', '\x8ce86a6ae65d3692e7305e2c58ac62ee', '{"at": 1618390809203000, "topic": "stock.eu", "offset": 2, "arrival": 114, "rewinds": 1, "revision": 2, "partition": 1}');
INSERT INTO onceward.positions VALUES
	('audit', 'orders', 0, 1, 6, 0, 0, 'he1SfaBkkrQfr2mXy6EJMA', 'audit', true, 2),
	('stock', 'pattern:stock\..*', -1, 0, 0, 0, 0, '', '', false, 0),
	('skip', 'wires', 0, 0, 2, 0, 0, 'G9Wt0QlfhyksutnLiAblNA', 'skip', false, 1),
	('wire', 'wires', 0, 0, 2, 2, 0, 'G9Wt0QlfhyksutnLiAblNA', 'wire', false, 1),
	('audit', 'orders', 1, 1, 2, 0, 0, 'he1SfaBkkrQfr2mXy6EJMA', '', true, 2),
	('stock', 'stock.eu', 0, 0, 0, 0, 1, '1GdLqO-ZEKa4O8Wi0ZZlJQ', '', false, 2),
	('stock', 'stock.eu', 1, 0, 3, 0, 1, '1GdLqO-ZEKa4O8Wi0ZZlJQ', 'stock', false, 2),
	('busy', 'locks', 0, 0, 1, 0, 0, 'hS3A4veb6tp_6sknweTq2g', 'busy', false, 1);
INSERT INTO onceward.published_0 VALUES
	(2, '2021-04-10 09:00:04.705943+00', '2021-04-10 09:00:04.688702+00', '2021-04-10 09:00:04.688787+00', 1, NULL, NULL, 1, 0, 0, false, 'orders', 'he1SfaBkkrQfr2mXy6EJMA', '\x66697273742d736c6f74', 'first-slot', 'op', 'first-slot', 'placed', 'shop', 'application/json', 'p1', '\x00000001680000000176000000046e756c6cffffffff', '\x7b2263656e7473223a357d');
INSERT INTO onceward.published_1 VALUES
	(3, '2021-04-12 09:00:04.716387+00', '2021-04-12 09:00:04.708919+00', '2021-04-12 09:00:04.709032+00', 1, NULL, NULL, 2, 0, 1, false, 'orders', 'he1SfaBkkrQfr2mXy6EJMA', '\x73656e74', 'sent', 'op', 'sent', 'placed', 'shop', 'application/json', 'p1', '\x00000001680000000176000000046e756c6cffffffff', '\x7b2263656e7473223a357d'),
	(4, '2021-04-12 09:00:04.716387+00', '2021-04-12 09:00:04.709348+00', '2021-04-12 09:00:04.709382+00', 1, NULL, NULL, 3, 0, 1, false, 'orders', 'he1SfaBkkrQfr2mXy6EJMA', '\x726573656e74', 'resent', 'op', 'resent', 'placed', 'shop', 'application/json', 'p1', '\x00000001680000000176000000046e756c6cffffffff', '\x7b2263656e7473223a357d'),
	(5, '2021-04-12 09:00:04.716387+00', '2021-04-12 09:00:04.709562+00', '2021-04-12 09:00:04.70959+00', 1, NULL, NULL, 4, 0, 1, true, 'orders', 'he1SfaBkkrQfr2mXy6EJMA', '\x3ee805c762462ea46e7077546774b83f12d8f03dd90090d4c4a06be401e5e5ff', 'forgettable', 'op', 'forgettable', 'placed', 'shop', 'application/json', 'p1', NULL, NULL),
	(6, '2021-04-12 09:00:04.840257+00', '2021-04-12 09:00:04.823073+00', '2021-04-12 09:00:04.823484+00', 1, NULL, NULL, 1, 1, 1, false, 'orders', 'he1SfaBkkrQfr2mXy6EJMA', '\x6c6f7374', 'lost', 'op', 'lost', 'placed', 'shop', 'application/json', 'p1', '\x00000001680000000176000000046e756c6cffffffff', '\x7b2263656e7473223a357d'),
	(7, '2021-04-12 09:00:04.924697+00', '2021-04-12 09:00:04.709348+00', '2021-04-12 09:00:04.903004+00', 1, 4, 1, 5, 0, 1, false, 'orders', 'he1SfaBkkrQfr2mXy6EJMA', '\x726573656e74', 'resent', 'op', 'resent', 'placed', 'shop', 'application/json', 'p1', NULL, NULL);
INSERT INTO onceward.published_state VALUES
	('2021-04-10 09:00:04.696263+00', '2021-04-14 10:50:12.713898+00', 2, true);
INSERT INTO onceward.queue_items VALUES
	('desk', 'Q1-1', 'R1', 1, 'NEEDS_INFO', 'PENDING', 'For how many days do you need the camera?', 'Q1-2', '', '', 'camera', NULL, '', '', '2021-04-14 09:00:09.614483+00'),
	('desk', 'Q1-2', 'R1', 2, 'DRAFT_READY', 'PENDING', 'We have your request for the camera for 3 days.', NULL, '2021-04-01', 'staff', 'camera', 3, 'new', 'A trip.', '2021-04-14 09:00:09.62376+00');
INSERT INTO onceward.relays VALUES
	('4fd23a17-49bd-4f69-a2fc-369b35f5b4ff', '2021-04-14 10:50:24.846241+00', true, '{closed,orders,out}', true);
INSERT INTO onceward.republications OVERRIDING SYSTEM VALUE VALUES
	(1, '2021-04-12 09:00:04.903004+00', '2021-04-12 08:00:04.863513+00', '2021-04-12 10:00:04.863552+00', 1, true, true, 'orders', 'resent', '', 'ana', 'the broker lost a disk'),
	(2, '2021-04-14 10:50:12.614982+00', NULL, NULL, 1, false, false, 'orders', '', 'audit', 'ana', 'the broker lost a disk');
INSERT INTO onceward.retention VALUES
	(10, '2021-03-31 09:00:04.538825+00', 'brief', NULL);
INSERT INTO onceward.reviews OVERRIDING SYSTEM VALUE VALUES
	(2, '2021-03-01 09:00:03.966016+00', '2021-03-01 09:00:03.949377+00', NULL, 1, 0, 'skip', NULL, NULL, 'gap', 'topic wires, partition 0: the group had passed offsets 1 to 1, and the ledger had not', 'skip', 'ana', 'after the outage', NULL, NULL, '', 'v1', 'wires', NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '2021-03-01 09:00:03.501204+00', '2021-03-01 09:00:04.006182+00', 1, NULL, NULL, 'wire', 'reviewed', 'op', 'unknown', 'step send: ask the bank; it needs a person', 'restored', NULL, NULL, NULL, NULL, 'event reviewed', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(3, '2021-03-01 09:00:04.025641+00', '2021-03-01 09:00:04.006182+00', NULL, 1, 0, 'wire', NULL, NULL, 'gap', 'topic wires, partition 0: the group had passed offsets 1 to 1, and the ledger had not', 'rewind', 'ana', 'after the outage', NULL, NULL, '', 'v1', 'wires', NULL, NULL, NULL, NULL, NULL, NULL),
	(4, '2021-03-01 09:00:04.260709+00', NULL, 1, NULL, NULL, 'wire', 'reviewed', 'op', 'unknown', 'step send: the database was restored, and may have forgotten a call; the lookup found other content, or more than one', NULL, NULL, NULL, NULL, NULL, 'event reviewed', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(5, '2021-03-01 09:00:04.260709+00', NULL, 1, NULL, NULL, 'wire', 'forgotten', 'op', 'unknown', 'step send: the database was restored, and may have forgotten a call; the lookup found other content, or more than one', NULL, NULL, NULL, NULL, NULL, 'event forgotten', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(6, '2021-03-01 09:00:04.290231+00', NULL, 1, NULL, NULL, 'brief', 'stuck', 'op', 'failed', 'broken', NULL, NULL, NULL, NULL, NULL, 'event stuck', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(8, '2021-04-10 09:00:04.580393+00', NULL, NULL, NULL, NULL, 'brief', 'forgotten', NULL, 'invalid', 'it is from before the horizon of retention.keys, so its key may have run and been forgotten; dismiss it, or if it never ran and nothing later has replaced it, retry it with --confirm-never-ran', NULL, NULL, NULL, '\x258ef5804eb0c7f04d78bf2b83b2fcab0699744b593cedace1a70f7be2dbe133', NULL, 'event forgotten', 'v1', 'orders', '\x666f72676f7474656e', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000f6576656e7420666f72676f7474656e0000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30332d30315430393a30303a30342e3435393834305a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000009666f72676f7474656e0000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000f6576656e7420666f72676f7474656e', '\x7b2263656e7473223a357d', NULL, NULL, '2021-03-01 09:00:04.45984+00'),
	(9, '2021-04-10 09:00:04.582878+00', '2021-04-10 09:00:04.592944+00', NULL, NULL, NULL, 'brief', 'never-ran', NULL, 'invalid', 'it is from before the horizon of retention.keys, so its key may have run and been forgotten; dismiss it, or if it never ran and nothing later has replaced it, retry it with --confirm-never-ran', 'never_ran', 'ana', 'I have looked', '\x3da42530721663f9e05067063b032837e90eb5dab6f8034becbda79ea724be5b', NULL, 'event never-ran', 'v1', 'orders', '\x6e657665722d72616e', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000f6576656e74206e657665722d72616e0000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30332d30315430393a30303a30342e3239343039345a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f726571756573746964000000096e657665722d72616e0000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000f6576656e74206e657665722d72616e', '\x7b2263656e7473223a357d', NULL, NULL, '2021-03-01 09:00:04.294094+00'),
	(7, '2021-03-01 09:00:04.32031+00', '2021-03-01 09:00:04.347959+00', NULL, NULL, NULL, 'bill', NULL, NULL, 'invalid', 'no request_id: there is no ce_requestid header, and the payload is not a JSON object', 'dismiss', 'ana', 'I have looked', '\xe3f4577f29a98ef862ef86774e882c64621c9aea80c30afd6a244c57c2c0e9b3', NULL, '', 'v1', 'orders', NULL, NULL, NULL, NULL, 'pruned', NULL),
	(10, '2021-04-12 09:00:04.856221+00', NULL, NULL, 2, 1, 'audit', NULL, NULL, 'gap', 'topic orders, partition 1: the broker removed offsets 1 to 1 before they were read', NULL, NULL, NULL, NULL, NULL, '', 'v1', 'orders', NULL, NULL, NULL, NULL, NULL, NULL),
	(13, '2021-04-14 09:00:05.54053+00', NULL, 1, NULL, NULL, 'pay', 'overdue', 'op', 'unknown', 'step charge: it was accepted, and the lookup found other content, or more than one', NULL, NULL, NULL, NULL, NULL, 'event overdue', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(14, '2021-04-14 09:00:05.54053+00', NULL, 1, NULL, NULL, 'pay', 'heard-in-review', 'op', 'unknown', 'step charge: it was accepted, and the lookup found other content, or more than one', NULL, NULL, NULL, NULL, NULL, 'event heard-in-review', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(17, '2021-04-14 09:00:05.625543+00', NULL, 1, NULL, NULL, 'pay', 'heard-in-review', 'op', 'late', 'a signal said that step charge succeeded at charge-1, but the lookup found other content, or more than one', NULL, NULL, NULL, '\xdd240f480744f99aaa28a8583dc85732cdcf7a3168d80657ed5098d33bb599b6', NULL, '', '', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(15, '2021-04-14 09:00:05.579127+00', '2021-04-14 09:00:05.687915+00', 1, NULL, NULL, 'pay', 'absent', 'op', 'unknown', 'step charge: timed out; try 1: broken; the lookup failed; ana took it for review (I will ask)', 'absent', NULL, NULL, NULL, NULL, 'event absent', '', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(11, '2021-04-12 09:00:05.387392+00', '2021-04-14 09:00:05.688076+00', 1, NULL, NULL, 'pay', 'reconciled', 'op', 'unknown', 'step charge: no reply; the lookup found other content, or more than one', 'present', NULL, NULL, NULL, NULL, 'event reconciled', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(16, '2021-04-14 09:00:05.592684+00', '2021-04-14 09:00:05.688133+00', 1, NULL, NULL, 'pay', 'refound', 'op', 'unknown', 'step charge: no reply; try 1: broken; the lookup failed; ana took it for review (I will ask)', 'answered', NULL, NULL, NULL, NULL, 'event refound', '', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(18, '2021-04-14 09:00:05.688327+00', NULL, 1, NULL, NULL, 'pay', 'absent', 'op', 'failed', 'step charge: timed out; it had no effect', NULL, NULL, NULL, NULL, NULL, 'event absent', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(19, '2021-04-14 09:00:06.219888+00', NULL, 1, NULL, NULL, 'pay', 'asked', 'op', 'unknown', 'step charge: ask the bank; it needs a person', NULL, NULL, NULL, NULL, NULL, 'event asked', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(23, '2021-04-14 09:00:06.855544+00', NULL, 1, NULL, NULL, 'pay', 'finish-failed', 'op', 'failed', 'the outcome is SUCCEEDED, and Finish failed: broken', NULL, NULL, NULL, NULL, NULL, 'event finish-failed', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(21, '2021-04-14 09:00:06.29438+00', '2021-04-14 09:00:06.991565+00', 1, NULL, NULL, 'pay', 'given-up', 'op', 'failed', 'step charge: declined; it was refused; step reserve could not be compensated: ask the bank', 'failed', 'ana', 'I have looked', NULL, NULL, 'event given-up', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(20, '2021-04-14 09:00:06.219888+00', '2021-04-14 09:00:07.046482+00', 1, NULL, NULL, 'pay', 'abandoned', 'op', 'unknown', 'step charge: ask the bank; it needs a person', 'failed', 'ana', 'I have looked', NULL, NULL, 'event abandoned', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(24, '2021-04-14 09:00:07.152208+00', NULL, 1, NULL, NULL, 'pay', 'contradicted', 'op', 'late', 'a signal said that step charge was rejected, but the ledger has recorded that it succeeded at charge-1', NULL, NULL, NULL, '\x3714f5551237c5c591c0db80aa5fbc036ec8ccd3ccec532169330fe6a79a85a9', NULL, '', '', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(25, '2021-04-14 09:00:07.290343+00', '2021-04-14 09:00:07.304876+00', 1, NULL, NULL, 'pay', 'signalled-in-review', 'op', 'unknown', 'step charge: no reply; try 1: broken; the lookup failed; ana took it for review (I will ask)', 'signalled', NULL, NULL, NULL, NULL, 'event signalled-in-review', '', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(22, '2021-04-14 09:00:06.84683+00', '2021-04-14 09:00:07.403316+00', 1, NULL, NULL, 'pay', 'finish-retried', 'op', 'failed', 'the outcome is SUCCEEDED, and Finish failed: broken', 'retry', 'ana', 'I have looked', NULL, NULL, 'event finish-retried', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(12, '2021-04-12 09:00:05.387392+00', '2021-04-14 09:00:07.408448+00', 1, NULL, NULL, 'pay', 'confirmed', 'op', 'unknown', 'step charge: timed out; the lookup found other content, or more than one', 'retry', 'ana', 'it is not there', NULL, NULL, 'event confirmed', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(26, '2021-04-14 09:00:07.431005+00', '2021-04-14 09:00:07.45329+00', 1, NULL, NULL, 'bill', 'accepted', 'op', 'conflict', 'the payload differs from the stored one in cents', 'accept', 'ana', 'the new price is right', '\xbc882485b11219672ddd7c756b90551eda7ebd28419ffafb51486f1100842c21', '[{"field": "cents", "stored": "5", "received": "6"}]', 'event accepted 6', 'v1', 'orders', '\x6163636570746564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000106576656e7420616363657074656420360000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3432383432375a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000861636365707465640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000106576656e742061636365707465642036', '\x7b2263656e7473223a367d', NULL, NULL, '2021-04-14 09:00:07.428427+00'),
	(29, '2021-04-14 09:00:07.482591+00', '2021-04-14 09:00:07.491374+00', 1, NULL, NULL, 'bill', 'reverted', 'op', 'failed', 'broken', 'failed', 'ana', 'I have looked', NULL, NULL, 'event reverted', 'v2', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(27, '2021-04-14 09:00:07.436246+00', '2021-04-14 09:00:07.457205+00', 1, NULL, NULL, 'bill', 'erased', 'op', 'conflict', '(erased)', 'accept', 'ana', NULL, '\x169ddc70b201ee5501cc9c1cdd42aff8a440c5b6db49191be30fc894ff250555', NULL, 'event erased 6', 'v1', 'orders', NULL, NULL, NULL, NULL, 'erased', '2021-04-14 09:00:07.434093+00'),
	(28, '2021-04-14 09:00:07.438667+00', '2021-04-14 09:00:07.461474+00', 1, NULL, NULL, 'bill', 'amended', 'op', 'failed', 'broken', 'amended', 'ana', 'a typo', NULL, NULL, 'event amended', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(44, '2021-04-14 09:00:09.222471+00', NULL, NULL, 0, 0, 'stock', NULL, NULL, 'gap', 'topic stock.eu, partition 0 was read up to offset 0, and has since been truncated, or deleted and made again', NULL, NULL, NULL, NULL, NULL, '', 'v2', 'stock.eu', NULL, NULL, NULL, NULL, NULL, NULL),
	(45, '2021-04-14 09:00:09.22332+00', NULL, NULL, 0, 1, 'stock', NULL, NULL, 'gap', 'topic stock.eu, partition 1 was read up to offset 2, and has since been truncated, or deleted and made again', NULL, NULL, NULL, NULL, NULL, '', 'v2', 'stock.eu', NULL, NULL, NULL, NULL, NULL, NULL),
	(46, '2021-04-14 09:20:09.79845+00', '2021-04-14 09:20:09.812538+00', 1, NULL, NULL, 'call', 'late', 'op', 'unknown', 'step send: its lease ran out with no result; the worker may have died; the lookup found other content, or more than one', 'failed', 'ana', 'I have looked', NULL, NULL, 'event late', 'v2', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(47, '2021-04-14 09:20:09.819905+00', NULL, 1, NULL, NULL, 'call', 'late', 'op', 'late', 'a worker that had lost its lease saw step send succeed, and it was taken to have had no effect', NULL, NULL, NULL, '\x89ae903791fa650a1cc4d66fbf4285c5e514f13c4d3abf5da8a4290f11c03253', NULL, 'event late', 'v2', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(30, '2021-04-14 09:00:07.516311+00', NULL, 2, NULL, NULL, 'bill', 'done', 'op', 'conflict', 'the payload differs from the stored one in cents', NULL, NULL, NULL, '\xd6edcf6f9a16d1535b6e24348005ff606e563581192b321a36e0cdb6e4c042c9', '[{"field": "cents", "stored": "5", "received": "6"}]', 'event done|2 6', 'v2', 'orders', '\x646f6e65', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000e6576656e7420646f6e657c3220360000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3531343030385a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000004646f6e650000000b63655f7265766973696f6e00000001320000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000e6576656e7420646f6e657c322036', '\x7b2263656e7473223a367d', NULL, NULL, '2021-04-14 09:00:07.514008+00'),
	(31, '2021-04-14 09:00:07.535719+00', NULL, 1, NULL, NULL, 'bill', 'broken', 'op', 'failed', 'broken', NULL, NULL, NULL, NULL, NULL, 'event broken', 'v2', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(34, '2021-04-14 09:00:07.545645+00', '2021-04-14 09:00:07.580484+00', 1, NULL, NULL, 'bill', 'corrected', 'op', 'failed', 'broken', 'corrected', NULL, NULL, NULL, NULL, 'event corrected', 'v2', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(32, '2021-04-14 09:00:07.539056+00', '2021-04-14 09:00:07.590847+00', 1, NULL, NULL, 'bill', 'failed', 'op', 'failed', 'broken', 'failed', 'ana', 'I have looked', NULL, NULL, 'event failed', 'v2', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(33, '2021-04-14 09:00:07.542453+00', '2021-04-14 09:00:07.59478+00', 1, NULL, NULL, 'bill', 'decided', 'op', 'failed', 'broken', 'succeeded', 'ana', 'I have looked', NULL, NULL, 'event decided', 'v2', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(35, '2021-04-14 09:00:07.548687+00', '2021-04-14 09:00:07.601214+00', 1, NULL, NULL, 'bill', 'cancelled', 'op', 'failed', 'broken', 'cancelled', NULL, NULL, NULL, NULL, 'event cancelled', 'v2', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(37, '2021-04-14 09:00:07.564754+00', '2021-04-14 09:00:07.608589+00', 1, NULL, NULL, 'bill', 'erased-in-review', 'op', 'conflict', '(erased)', 'erased', 'ana', NULL, '\x22b660902a94543c87df0cebd6a7177a495eb4f54c2a68f38954a625dced01ad', NULL, 'event erased-in-review 6', 'v2', 'orders', NULL, NULL, NULL, NULL, 'erased', '2021-04-14 09:00:07.562503+00'),
	(38, '2021-04-14 09:00:07.620034+00', NULL, NULL, NULL, NULL, 'bill', 'invalid', NULL, 'invalid', 'field revision must be a whole number from 0 to 2^63-1, not "x"', NULL, NULL, NULL, '\x3fc470220db33c30f662205276e496bec5f75ef1e63d25fef0eeea92a37ce2c3', NULL, '', 'v2', 'orders', NULL, NULL, '\x7b22726571756573745f6964223a22696e76616c6964222c227265766973696f6e223a2278227d', NULL, NULL, '2021-04-14 09:00:07.614572+00'),
	(39, '2021-04-14 09:00:07.710672+00', NULL, NULL, NULL, NULL, 'bill', NULL, NULL, 'invalid', 'the payload is 16777217 bytes, past the limit of 16777216, and was not stored', NULL, NULL, NULL, '\xcbf9a399eae003a05bfe42aef3889f0ecebd09fa9e24a5b8345f15511a2b4dd5', NULL, '', 'v2', 'orders', NULL, NULL, NULL, NULL, 'oversize', NULL),
	(36, '2021-04-14 09:00:07.551613+00', '2021-04-14 09:00:07.813095+00', 1, NULL, NULL, 'bill', 'retried', 'op', 'failed', 'broken', 'retry', 'ana', 'I have looked', NULL, NULL, 'event retried', 'v2', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(40, '2021-04-14 09:00:07.878287+00', '2021-04-14 09:00:07.903633+00', 1, NULL, NULL, 'bill', 'accepting', 'op', 'conflict', 'the payload differs from the stored one in cents', 'accept', 'ana', 'the new price is right', '\x057da7f941148baa9dbd3b1bd08e8f5182e0d243664796273c56fef29dc1d151', '[{"field": "cents", "stored": "5", "received": "6"}]', 'event accepting 6', 'v2', 'orders', '\x616363657074696e67', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000116576656e7420616363657074696e6720360000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3836393439345a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000009616363657074696e670000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000116576656e7420616363657074696e672036', '\x7b2263656e7473223a367d', NULL, NULL, '2021-04-14 09:00:07.869494+00'),
	(41, '2021-04-14 09:00:07.923834+00', '2021-04-14 09:00:07.942116+00', 1, NULL, NULL, 'feed', 'first', 'op', 'conflict', 'the payload differs from the stored one in n', 'accept', 'ana', 'the new price is right', '\xca76a0891c46db5a29a860110414cde1eba9e00b8b786f58d716366f45465466', '[{"field": "n", "stored": "1", "received": "2"}]', 'event first', 'v2', 'orders', '\x6163636f756e74', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000b6576656e742066697273740000000963655f736f75726365000000086f6e6365776172640000000763655f7479706500000004706169640000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3931373339325a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000566697273740000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000b6576656e74206669727374', '\x227b5c226e5c223a327d22', '\x7b226e223a327d', NULL, NULL),
	(42, '2021-04-14 09:00:07.974848+00', NULL, 1, NULL, NULL, 'feed', 'first', 'op', 'conflict', 'the payload differs from the stored one in n', NULL, NULL, NULL, '\xc5c568c9732d14ae95b4d4e190d3abafe4426de0ee1778df4856871a13204eaf', '[{"field": "n", "stored": "2", "received": "3"}]', 'event first', 'v2', 'orders', '\x6163636f756e74', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000b6576656e742066697273740000000963655f736f75726365000000086f6e6365776172640000000763655f7479706500000004706169640000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3937303535395a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000566697273740000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000b6576656e74206669727374', '\x227b5c226e5c223a337d22', '\x7b226e223a337d', NULL, NULL),
	(43, '2021-04-14 09:00:08.082533+00', '2021-04-14 09:00:08.096909+00', NULL, NULL, NULL, 'mirror', 'moved', NULL, 'invalid', 'it cannot be put in order: the source server has changed, or was restored: this change is later than the row''s last one, and its LSN is not higher; retry it if it is the newer, and else dismiss it', 'retry', 'ana', 'I have looked', '\x97e45f55201e1528dd588b052cebc1b9f677560430f1826ec121a1c7c330f409', NULL, '', 'v2', 'shop.public.customers', '\x7b226964223a226d6f766564227d', '\x0000000e6f6e6365776172645f7461626c65000000107075626c69632e637573746f6d657273000000106f6e6365776172645f726f775f6b65790000000e7b226964223a226d6f766564227d', '\x7b226f70223a2275222c226166746572223a7b226e6f746573223a2262227d2c22736f75726365223a7b22636f6e6e6563746f72223a22706f737467726573716c222c226e616d65223a2273686f70222c22736368656d61223a227075626c6963222c227461626c65223a22637573746f6d657273222c226c736e223a312c2274735f6d73223a313631343538393230363030307d7d', '\x7b226e6f746573223a2262227d', NULL, NULL);
INSERT INTO onceward.runs VALUES
	(1, '2021-04-14 09:00:06.845328+00', 1, 'pay', 'redone', 'op', 'SUCCEEDED', 'charge-1', '', '{"steps": [{"key": "pay|redone|1|op|reserve", "data": "YnkgcmVzZXJ2ZQ==", "done": true, "name": "reserve", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:05.99719Z", "destination": "reserve-1", "acknowledged": true}, {"key": "pay|redone|1|op|charge", "data": "YnkgY2hhcmdl", "done": true, "last": true, "name": "charge", "commit": "COMMITTED", "writes": true, "answered": 1, "attempts": 1, "undoable": true, "first_call": "2021-04-14T09:00:06.067519Z", "destination": "charge-1", "acknowledged": true}], "current": "charge", "deadline": "2021-05-14T09:00:05.99719Z"}', 'v1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '2021-04-14 09:00:07.423503+00', 1, 'bill', 'redone', 'op', 'SUCCEEDED', 'row 1', '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '2021-04-14 09:00:07.427529+00', 1, 'bill', 'accepted', 'op', 'SUCCEEDED', 'row 1', '', NULL, NULL, '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', 'event accepted', NULL, '\x6163636570746564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000e6576656e742061636365707465640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3432363633335a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000861636365707465640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000e6576656e74206163636570746564', '\x7b2263656e7473223a357d', NULL, '{"cents": 5}', NULL, NULL),
	(1, '2021-04-14 09:00:07.46168+00', 1, 'bill', 'amended', 'op', 'FAILED', '', 'broken', NULL, NULL, '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', 'event amended', NULL, '\x616d656e646564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000d6576656e7420616d656e6465640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3433373239355a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000007616d656e6465640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000d6576656e7420616d656e646564', '\x7b2263656e7473223a357d', NULL, '{"cents": 5}', NULL, NULL),
	(1, '2021-04-14 09:00:07.42568+00', 1, 'bill', 'reverted', 'op', 'SUCCEEDED', 'row 1', '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '2021-04-14 09:00:07.491802+00', 2, 'bill', 'reverted', 'op', 'FAILED', '', 'ana decided: failed (I have looked)', NULL, 'v2', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '2021-04-14 09:00:07.480887+00', 2, 'bill', 'redone', 'op', 'SUCCEEDED', 'row 2', '', NULL, 'v2', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '2021-04-14 09:00:07.432993+00', 1, 'bill', 'erased', 'op', 'SUCCEEDED', 'row 1', '', NULL, NULL, '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', 'event erased', NULL, NULL, NULL, NULL, NULL, NULL, 'erased', NULL),
	(1, '2021-04-14 09:00:07.440933+00', 1, 'bill', 'loud', 'op', 'SUCCEEDED', 'row 1', '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '2021-04-14 09:00:07.442747+00', 1, 'bill', 'loud-again', 'op', 'SUCCEEDED', 'row 1', '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '2021-04-14 09:00:07.444058+00', 1, 'bill', 'followed', 'op', 'SUCCEEDED', 'row 1', '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(2, '2021-04-14 09:00:07.445862+00', 1, 'bill', 'followed', 'op', 'SUCCEEDED', 'row 1', '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, '2021-04-14 09:00:07.447395+00', 1, 'bill', 'accepting', 'op', 'SUCCEEDED', 'row 1', '', NULL, NULL, '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', 'event accepting', NULL, '\x616363657074696e67', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000f6576656e7420616363657074696e670000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31345430393a30303a30372e3434363538375a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f72657175657374696400000009616363657074696e670000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000f6576656e7420616363657074696e67', '\x7b2263656e7473223a357d', NULL, '{"cents": 5}', NULL, NULL),
	(1, '2021-04-14 09:00:07.912177+00', 1, 'feed', 'first', 'op', 'SUCCEEDED', 'row 1', '', NULL, NULL, '\x383e035907d53a744b0f33a30580a0a4056bbc15934e3b87e710b844cd73c1b1', '\x083308353a5c2cd5c38bf200dab9aeb682f1a55f750473b344ff2292d28fbafe', 'event first', 'paid', '\x6163636f756e74', '\x0000000763655f7479706500000004706169640000001263655f70726f647563657276657273696f6e000000027031', '\x227b5c226e5c223a317d22', '\x7b226e223a317d', NULL, NULL, '\x05f79624'),
	(1, '2021-04-14 09:00:09.676901+00', 1, 'totals', 'loud-first', 'op', 'SUCCEEDED', 'row 1', '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO onceward.shards VALUES
	(44, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(45, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(46, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(47, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(48, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(49, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(50, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(51, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(52, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(53, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(54, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(55, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(56, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(57, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(58, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(59, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(60, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(61, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(62, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(63, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(0, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(1, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(2, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(3, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(4, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(5, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(6, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(7, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(8, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(9, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(10, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(11, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(12, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(13, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(14, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(15, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(16, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(17, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(18, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(19, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(20, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(21, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(22, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(23, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(24, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(25, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(26, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(27, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(28, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(29, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(30, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(31, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(43, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(32, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(33, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(34, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(35, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(36, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(37, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(38, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(39, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(40, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(41, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff'),
	(42, '4fd23a17-49bd-4f69-a2fc-369b35f5b4ff');
INSERT INTO onceward.tallies VALUES
	('2021-03-01 09:00:00+00', 1, 32652, 'watch', 'NEW'),
	('2021-03-01 09:00:00+00', 1, 32652, 'watch', 'RECORDED'),
	('2021-03-01 09:00:00+00', 0, 32652, 'watch', 'UNFINISHED'),
	('2021-03-01 09:00:00+00', 1, 32762, 'skip', 'NEW'),
	('2021-03-01 09:00:00+00', 1, 32762, 'skip', 'RECORDED'),
	('2021-03-01 09:00:00+00', 1, 32763, 'wire', 'NEW'),
	('2021-03-01 09:00:00+00', 1, 32763, 'wire', 'UNFINISHED'),
	('2021-03-01 09:00:00+00', 1, 32760, 'watch', 'NEW'),
	('2021-03-01 09:00:00+00', 1, 32760, 'watch', 'UNFINISHED'),
	('2021-03-01 09:00:00+00', 1, 32762, 'wire', 'NEW'),
	('2021-03-01 09:00:00+00', 1, 32762, 'wire', 'UNFINISHED'),
	('2021-03-26 09:00:00+00', 1, 0, 'brief', 'NEW'),
	('2021-03-26 09:00:00+00', 1, 0, 'brief', 'RECORDED'),
	('1970-01-01 00:00:00+00', 1, 0, 'brief', 'FORGOTTEN'),
	('1970-01-01 00:00:00+00', 1615453204538825, 0, 'brief', 'HORIZON'),
	('1970-01-01 00:00:00+00', 1, 0, 'brief', 'UNFINISHED'),
	('1970-01-01 00:00:00+00', 0, 0, 'brief', 'RECORDED'),
	('1970-01-01 00:00:00+00', 2, 0, 'brief', 'NEW'),
	('2021-04-10 09:00:00+00', 2, 32763, 'brief', 'INVALID'),
	('2021-04-10 09:00:00+00', 2, 32763, 'brief', 'NEW'),
	('2021-04-10 09:00:00+00', 2, 32763, 'brief', 'RECORDED'),
	('2021-03-01 09:00:00+00', 1, 0, 'bill', 'INVALID'),
	('2021-03-01 09:00:00+00', 1, 0, 'bill', 'NEW'),
	('2021-03-01 09:00:00+00', 1, 0, 'bill', 'RECORDED'),
	('2021-04-10 09:00:00+00', 1, 32763, 'lean', 'NEW'),
	('2021-04-10 09:00:00+00', 1, 32763, 'lean', 'RECORDED'),
	('2021-04-12 09:00:00+00', 4, 32762, 'audit', 'NEW'),
	('2021-04-12 09:00:00+00', 4, 32762, 'audit', 'RECORDED'),
	('2021-04-12 09:00:00+00', 1, 32763, 'audit', 'DUPLICATE_SKIPPED'),
	('2021-04-14 09:00:00+00', -2, 412, 'bill', 'UNFINISHED'),
	('2021-04-14 09:00:00+00', 2, 412, 'bill', 'RECORDED'),
	('2021-04-14 10:50:00+00', 1, 412, 'busy', 'NEW'),
	('2021-04-14 10:50:00+00', 1, 412, 'busy', 'UNFINISHED'),
	('2021-04-12 09:00:00+00', 8, 32763, 'pay', 'NEW'),
	('2021-04-12 09:00:00+00', 1, 32763, 'pay', 'RECORDED'),
	('2021-04-12 09:00:00+00', 7, 32763, 'pay', 'UNFINISHED'),
	('2021-04-14 09:00:00+00', 20, 412, 'pay', 'NEW'),
	('2021-04-14 09:00:00+00', 1, 412, 'pay', 'NEW_REVISION'),
	('2021-04-14 09:00:00+00', 2, 412, 'pay', 'RECORDED'),
	('2021-04-14 09:00:00+00', 19, 412, 'pay', 'UNFINISHED'),
	('2021-04-14 09:00:00+00', 2, 441, 'pay', 'RECORDED'),
	('2021-04-14 09:00:00+00', -2, 441, 'pay', 'UNFINISHED'),
	('2021-04-14 09:00:00+00', 3, 32762, 'pay', 'RECORDED'),
	('2021-04-14 09:00:00+00', -3, 32762, 'pay', 'UNFINISHED'),
	('2021-04-14 09:00:00+00', 6, 441, 'mirror', 'NEW_REVISION'),
	('2021-04-14 09:00:00+00', 12, 441, 'mirror', 'RECORDED'),
	('2021-04-14 09:00:00+00', 1, 32762, 'bill', 'STALE_REVISION'),
	('2021-04-14 09:00:00+00', 1, 441, 'bill', 'IDENTITY_CONFLICT'),
	('2021-04-14 09:00:00+00', 0, 441, 'bill', 'UNFINISHED'),
	('2021-04-14 09:00:00+00', 0, 441, 'bill', 'RECORDED'),
	('2021-04-14 09:00:00+00', 1, 441, 'feed', 'RECORDED'),
	('2021-04-14 09:00:00+00', 2, 441, 'feed', 'IDENTITY_CONFLICT'),
	('2021-04-14 09:00:00+00', 3, 441, 'feed', 'NEW'),
	('2021-04-14 09:00:00+00', 2, 441, 'feed', 'UNFINISHED'),
	('2021-04-14 09:00:00+00', 1, 441, 'feed', 'IGNORED'),
	('2021-04-14 09:00:00+00', 1, 32762, 'bill', 'IN_PROGRESS'),
	('2021-04-14 09:00:00+00', 11, 32762, 'bill', 'NEW'),
	('2021-04-14 09:00:00+00', 2, 32762, 'bill', 'IDENTITY_CONFLICT'),
	('2021-04-14 09:00:00+00', 3, 32762, 'bill', 'NEW_REVISION'),
	('2021-04-14 09:00:00+00', 2, 32762, 'bill', 'INVALID'),
	('2021-04-14 09:00:00+00', 2, 32762, 'bill', 'DUPLICATE_SKIPPED'),
	('2021-04-14 09:00:00+00', 9, 32762, 'bill', 'RECORDED'),
	('2021-04-14 09:00:00+00', 7, 32762, 'bill', 'UNFINISHED'),
	('2021-04-14 09:00:00+00', 6, 441, 'mirror', 'NEW'),
	('2021-04-14 09:00:00+00', 3, 32652, 'pay', 'RECORDED'),
	('2021-04-14 09:00:00+00', 2, 32652, 'pay', 'NEW'),
	('2021-04-14 09:00:00+00', -1, 32652, 'pay', 'UNFINISHED'),
	('2021-04-14 09:00:00+00', 2, 32652, 'bill', 'IDENTITY_CONFLICT'),
	('2021-04-14 09:00:00+00', 1, 32652, 'bill', 'NEW_REVISION'),
	('2021-04-14 09:00:00+00', 9, 32652, 'bill', 'NEW'),
	('2021-04-14 09:00:00+00', 7, 32652, 'bill', 'RECORDED'),
	('2021-04-14 09:00:00+00', 3, 32652, 'bill', 'UNFINISHED'),
	('2021-04-14 09:00:00+00', 3, 32652, 'stock', 'NEW_REVISION'),
	('2021-04-14 09:00:00+00', 2, 32652, 'stock', 'NEW'),
	('2021-04-14 09:00:00+00', 5, 32652, 'stock', 'RECORDED'),
	('2021-04-14 09:00:00+00', 1, 32652, 'checkout', 'NEW'),
	('2021-04-14 09:00:00+00', 1, 32652, 'checkout', 'RECORDED'),
	('2021-04-14 09:00:00+00', 1, 32652, 'refunds', 'NEW'),
	('2021-04-14 09:00:00+00', 1, 32652, 'refunds', 'RECORDED'),
	('2021-04-14 09:00:00+00', 1, 32652, 'desk', 'NEW'),
	('2021-04-14 09:00:00+00', 1, 32652, 'desk', 'NEW_REVISION'),
	('2021-04-14 09:00:00+00', 2, 32652, 'desk', 'RECORDED'),
	('2021-04-14 09:00:00+00', 1, 32652, 'idle', 'NEW'),
	('2021-04-14 09:00:00+00', 1, 441, 'mirror', 'STALE_REVISION'),
	('2021-04-14 09:00:00+00', 1, 441, 'mirror', 'INVALID'),
	('2021-04-14 09:20:00+00', 1, 441, 'call', 'RECORDED'),
	('2021-04-14 09:20:00+00', -1, 441, 'call', 'UNFINISHED'),
	('2021-04-14 09:00:00+00', 1, 32652, 'idle', 'UNFINISHED'),
	('2021-04-14 09:00:00+00', 3, 32652, 'totals', 'NEW'),
	('2021-04-14 09:00:00+00', 3, 32652, 'totals', 'RECORDED'),
	('2021-04-14 09:00:00+00', 1, 32652, 'call', 'NEW'),
	('2021-04-14 09:00:00+00', 1, 32652, 'call', 'UNFINISHED'),
	('2021-04-14 09:20:00+00', 1, 32652, 'crash', 'NEW'),
	('2021-04-14 09:20:00+00', 1, 32652, 'crash', 'UNFINISHED'),
	('2021-04-14 09:20:00+00', 1, 32652, 'post', 'UNFINISHED'),
	('2021-04-14 09:20:00+00', 1, 32652, 'post', 'NEW'),
	('2021-04-14 10:50:00+00', 1, 32652, 'post', 'NEW'),
	('2021-04-14 10:50:00+00', 1, 32652, 'post', 'UNFINISHED'),
	('2021-04-14 10:50:00+00', 1, 32652, 'call', 'NEW'),
	('2021-04-14 10:50:00+00', 1, 32652, 'call', 'UNFINISHED');
INSERT INTO onceward.unpruned VALUES
	(7, '2021-04-10 09:00:04.540811+00', 'brief');
INSERT INTO public.delivered VALUES
	(1, 'wire', '{"Topic":"wires","Key":"cmV2aWV3ZWQ=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcmV2aWV3ZWQ="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wMy0wMVQwOTowMDowMy4xMDYxMDha"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cmV2aWV3ZWQ="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcmV2aWV3ZWQ="}],"Decoded":null,"Time":"2021-03-01T09:00:03.107Z","Position":{"Partition":0,"Offset":0}}'),
	(2, 'watch', '{"Topic":"orders","Key":"ZG9uZQ==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZG9uZQ=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wMy0wMVQwOTowMDowMy4xMzMzMDda"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"ZG9uZQ=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZG9uZQ=="}],"Decoded":null,"Time":"2021-03-01T09:00:03.133307Z","Position":null}'),
	(3, 'watch', '{"Topic":"orders","Key":"aGVsZA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgaGVsZA=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wMy0wMVQwOTowMDowMy41NTc0ODJa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"aGVsZA=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgaGVsZA=="}],"Decoded":null,"Time":"2021-03-01T09:00:03.557482Z","Position":null}'),
	(4, 'wire', '{"Topic":"wires","Key":"Zm9yZ290dGVu","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZm9yZ290dGVu"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wMy0wMVQwOTowMDowMy42NDk5NDNa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Zm9yZ290dGVu"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZm9yZ290dGVu"}],"Decoded":null,"Time":"2021-03-01T09:00:03.65Z","Position":{"Partition":0,"Offset":1}}'),
	(5, 'brief', '{"Topic":"orders","Key":"Zm9yZ290dGVu","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZm9yZ290dGVu"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wMy0wMVQwOTowMDowNC4yNzg0NTNa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Zm9yZ290dGVu"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZm9yZ290dGVu"}],"Decoded":null,"Time":"2021-03-01T09:00:04.278453Z","Position":null}'),
	(6, 'brief', '{"Topic":"orders","Key":"c3R1Y2s=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgc3R1Y2s="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wMy0wMVQwOTowMDowNC4yODY3MjJa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"c3R1Y2s="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgc3R1Y2s="}],"Decoded":null,"Time":"2021-03-01T09:00:04.286722Z","Position":null}'),
	(7, 'bill', '{"Topic":"orders","Key":"cHJ1bmVk","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcHJ1bmVk"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wMy0wMVQwOTowMDowNC4yOTQ4MDVa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cHJ1bmVk"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcHJ1bmVk"}],"Decoded":null,"Time":"2021-03-01T09:00:04.294805Z","Position":null}'),
	(8, 'bill', '{"Topic":"orders","Key":null,"Value":"cHJ1bmVkIGFuZCBpbnZhbGlk","Headers":null,"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(9, 'brief', '{"Topic":"orders","Key":"cHJ1bmVk","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcHJ1bmVk"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wMy0yNlQwOTowMDowNC40NjY5MzNa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cHJ1bmVk"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcHJ1bmVk"}],"Decoded":null,"Time":"2021-03-26T09:00:04.466933Z","Position":null}'),
	(10, 'brief', '{"Topic":"orders","Key":"d2hvbGU=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgd2hvbGU="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMFQwOTowMDowNC41MzEwMTha"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"d2hvbGU="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgd2hvbGU="}],"Decoded":null,"Time":"2021-04-10T09:00:04.531018Z","Position":null}'),
	(11, 'brief', '{"Topic":"orders","Key":"Zm9yZ290dGVu","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZm9yZ290dGVu"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wMy0wMVQwOTowMDowNC40NTk4NDBa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Zm9yZ290dGVu"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZm9yZ290dGVu"}],"Decoded":null,"Time":"2021-03-01T09:00:04.45984Z","Position":null}'),
	(12, 'brief', '{"Topic":"orders","Key":"bmV2ZXItcmFu","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgbmV2ZXItcmFu"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wMy0wMVQwOTowMDowNC4yOTQwOTRa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"bmV2ZXItcmFu"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgbmV2ZXItcmFu"}],"Decoded":null,"Time":"2021-03-01T09:00:04.294094Z","Position":null}'),
	(13, 'lean', '{"Topic":"orders","Key":"ZG9uZQ==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZG9uZQ=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMFQwOTowMDowNC42MDE4MjNa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"ZG9uZQ=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZG9uZQ=="}],"Decoded":null,"Time":"2021-04-10T09:00:04.601823Z","Position":null}'),
	(14, 'pay', '{"Topic":"orders","Key":"b3ZlcmR1ZQ==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgb3ZlcmR1ZQ=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMlQwOTowMDowNS4xMjc2ODFa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"b3ZlcmR1ZQ=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgb3ZlcmR1ZQ=="}],"Decoded":null,"Time":"2021-04-12T09:00:05.127681Z","Position":null}'),
	(15, 'pay', '{"Topic":"orders","Key":"aGVhcmQtaW4tcmV2aWV3","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgaGVhcmQtaW4tcmV2aWV3"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMlQwOTowMDowNS4xMzM4ODBa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"aGVhcmQtaW4tcmV2aWV3"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgaGVhcmQtaW4tcmV2aWV3"}],"Decoded":null,"Time":"2021-04-12T09:00:05.13388Z","Position":null}'),
	(16, 'pay', '{"Topic":"orders","Key":"cmVmb3VuZA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcmVmb3VuZA=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMlQwOTowMDowNS4xMzYxODRa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cmVmb3VuZA=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcmVmb3VuZA=="}],"Decoded":null,"Time":"2021-04-12T09:00:05.136184Z","Position":null}'),
	(17, 'pay', '{"Topic":"orders","Key":"Zm91bmQ=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZm91bmQ="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMlQwOTowMDowNS4xMzc1OTda"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Zm91bmQ="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZm91bmQ="}],"Decoded":null,"Time":"2021-04-12T09:00:05.137597Z","Position":null}'),
	(18, 'pay', '{"Topic":"orders","Key":"cmVjb25jaWxlZA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcmVjb25jaWxlZA=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMlQwOTowMDowNS4xNTAwMzVa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cmVjb25jaWxlZA=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcmVjb25jaWxlZA=="}],"Decoded":null,"Time":"2021-04-12T09:00:05.150035Z","Position":null}'),
	(19, 'pay', '{"Topic":"orders","Key":"Y29uZmlybWVk","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgY29uZmlybWVk"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMlQwOTowMDowNS4xNTM2OTZa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Y29uZmlybWVk"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgY29uZmlybWVk"}],"Decoded":null,"Time":"2021-04-12T09:00:05.153696Z","Position":null}'),
	(20, 'pay', '{"Topic":"orders","Key":"YWJzZW50","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgYWJzZW50"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMlQwOTowMDowNS4xNTkyNDFa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"YWJzZW50"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgYWJzZW50"}],"Decoded":null,"Time":"2021-04-12T09:00:05.159241Z","Position":null}'),
	(21, 'pay', '{"Topic":"orders","Key":"cGFydGlhbA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcGFydGlhbA=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMlQwOTowMDowNS4xNzA3NzRa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cGFydGlhbA=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcGFydGlhbA=="}],"Decoded":null,"Time":"2021-04-12T09:00:05.170774Z","Position":null}'),
	(22, 'pay', '{"Topic":"orders","Key":"ZG9uZQ==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZG9uZQ=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS42OTgzNDha"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"ZG9uZQ=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZG9uZQ=="}],"Decoded":null,"Time":"2021-04-14T09:00:05.698348Z","Position":null}'),
	(23, 'pay', '{"Topic":"orders","Key":"cmVkb25l","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcmVkb25l"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS43Mjc4MDNa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cmVkb25l"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcmVkb25l"}],"Decoded":null,"Time":"2021-04-14T09:00:05.727803Z","Position":null}'),
	(76, 'bill', '{"Topic":"orders","Key":null,"Value":"eyJyZXF1ZXN0X2lkIjoiaW52YWxpZCIsInJldmlzaW9uIjoieCJ9","Headers":null,"Decoded":null,"Time":"2021-04-14T09:00:07.614572Z","Position":null}'),
	(24, 'pay', '{"Topic":"orders","Key":"YXdhaXRpbmc=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgYXdhaXRpbmc="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS43Mzg2MDRa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"YXdhaXRpbmc="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgYXdhaXRpbmc="}],"Decoded":null,"Time":"2021-04-14T09:00:05.738604Z","Position":null}'),
	(25, 'pay', '{"Topic":"orders","Key":"c2lnbmFsbGVk","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgc2lnbmFsbGVk"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS43NDc1Nzda"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"c2lnbmFsbGVk"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgc2lnbmFsbGVk"}],"Decoded":null,"Time":"2021-04-14T09:00:05.747577Z","Position":null}'),
	(26, 'pay', '{"Topic":"orders","Key":"cmVmdXNlZA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcmVmdXNlZA=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS43NTg1MDJa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cmVmdXNlZA=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcmVmdXNlZA=="}],"Decoded":null,"Time":"2021-04-14T09:00:05.758502Z","Position":null}'),
	(27, 'pay', '{"Topic":"orders","Key":"c2lnbmFsLXRha2Vu","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgc2lnbmFsLXRha2Vu"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS43NzQzODRa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"c2lnbmFsLXRha2Vu"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgc2lnbmFsLXRha2Vu"}],"Decoded":null,"Time":"2021-04-14T09:00:05.774384Z","Position":null}'),
	(28, 'pay', '{"Topic":"orders","Key":"Y2FuY2VsLXdhaXRz","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgY2FuY2VsLXdhaXRz"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS43ODYxMTFa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Y2FuY2VsLXdhaXRz"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgY2FuY2VsLXdhaXRz"}],"Decoded":null,"Time":"2021-04-14T09:00:05.786111Z","Position":null}'),
	(29, 'pay', '{"Topic":"orders","Key":"Y29udHJhZGljdGVk","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgY29udHJhZGljdGVk"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS43OTgxMDla"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Y29udHJhZGljdGVk"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgY29udHJhZGljdGVk"}],"Decoded":null,"Time":"2021-04-14T09:00:05.798109Z","Position":null}'),
	(30, 'pay', '{"Topic":"orders","Key":"cmVqZWN0ZWQ=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcmVqZWN0ZWQ="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS44MTU2MTha"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cmVqZWN0ZWQ="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcmVqZWN0ZWQ="}],"Decoded":null,"Time":"2021-04-14T09:00:05.815618Z","Position":null}'),
	(31, 'pay', '{"Topic":"orders","Key":"Y29tcGVuc2F0ZWQ=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgY29tcGVuc2F0ZWQ="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS44MjUxMzda"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Y29tcGVuc2F0ZWQ="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgY29tcGVuc2F0ZWQ="}],"Decoded":null,"Time":"2021-04-14T09:00:05.825137Z","Position":null}'),
	(32, 'pay', '{"Topic":"orders","Key":"dW5kb2luZw==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgdW5kb2luZw=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS44MzI4MDZa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"dW5kb2luZw=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgdW5kb2luZw=="}],"Decoded":null,"Time":"2021-04-14T09:00:05.832806Z","Position":null}'),
	(33, 'pay', '{"Topic":"orders","Key":"Z2l2ZW4tdXA=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZ2l2ZW4tdXA="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS44NDUzNTFa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Z2l2ZW4tdXA="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZ2l2ZW4tdXA="}],"Decoded":null,"Time":"2021-04-14T09:00:05.845351Z","Position":null}'),
	(34, 'pay', '{"Topic":"orders","Key":"YXNrZWQ=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgYXNrZWQ="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS44NjQ2MDRa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"YXNrZWQ="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgYXNrZWQ="}],"Decoded":null,"Time":"2021-04-14T09:00:05.864604Z","Position":null}'),
	(99, 'stock', '{"Topic":"stock.eu","Key":"ZGVsZXRlZA==","Value":"eyJsZWZ0IjoxfQ==","Headers":null,"Decoded":null,"Time":"2021-04-14T09:00:09.191Z","Position":{"Partition":1,"Offset":1}}'),
	(35, 'pay', '{"Topic":"orders","Key":"YWJhbmRvbmVk","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgYWJhbmRvbmVk"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS44NzE3MTZa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"YWJhbmRvbmVk"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgYWJhbmRvbmVk"}],"Decoded":null,"Time":"2021-04-14T09:00:05.871716Z","Position":null}'),
	(36, 'pay', '{"Topic":"orders","Key":"Y2FuY2VsbGVk","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgY2FuY2VsbGVk"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS44ODE3NDBa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Y2FuY2VsbGVk"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgY2FuY2VsbGVk"}],"Decoded":null,"Time":"2021-04-14T09:00:05.88174Z","Position":null}'),
	(37, 'pay', '{"Topic":"orders","Key":"Y2FuY2VsbGluZw==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgY2FuY2VsbGluZw=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS44OTA5NDla"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Y2FuY2VsbGluZw=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgY2FuY2VsbGluZw=="}],"Decoded":null,"Time":"2021-04-14T09:00:05.890949Z","Position":null}'),
	(38, 'pay', '{"Topic":"orders","Key":"ZmluaXNoaW5n","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZmluaXNoaW5n"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS44OTc5MjNa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"ZmluaXNoaW5n"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZmluaXNoaW5n"}],"Decoded":null,"Time":"2021-04-14T09:00:05.897923Z","Position":null}'),
	(39, 'pay', '{"Topic":"orders","Key":"ZmluaXNoLWZhaWxlZA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZmluaXNoLWZhaWxlZA=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS45MDYxMTRa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"ZmluaXNoLWZhaWxlZA=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZmluaXNoLWZhaWxlZA=="}],"Decoded":null,"Time":"2021-04-14T09:00:05.906114Z","Position":null}'),
	(40, 'pay', '{"Topic":"orders","Key":"ZmluaXNoLXJldHJpZWQ=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZmluaXNoLXJldHJpZWQ="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS45MzM2Nzda"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"ZmluaXNoLXJldHJpZWQ="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZmluaXNoLXJldHJpZWQ="}],"Decoded":null,"Time":"2021-04-14T09:00:05.933677Z","Position":null}'),
	(41, 'pay', '{"Topic":"orders","Key":"dW5hbnN3ZXJlZA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgdW5hbnN3ZXJlZA=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS45Mzc4NTVa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"dW5hbnN3ZXJlZA=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgdW5hbnN3ZXJlZA=="}],"Decoded":null,"Time":"2021-04-14T09:00:05.937855Z","Position":null}'),
	(42, 'pay', '{"Topic":"orders","Key":"dW5hbnN3ZXJlZA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgdW5hbnN3ZXJlZHwy"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNS45NDQzNzha"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"dW5hbnN3ZXJlZA=="},{"Name":"ce_revision","Value":"Mg=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgdW5hbnN3ZXJlZHwy"}],"Decoded":null,"Time":"2021-04-14T09:00:05.944378Z","Position":null}'),
	(112, 'busy', '{"Topic":"locks","Key":"YmxvY2tlZA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgYmxvY2tlZA=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQxMDo1MDoxMS4wMTMzODFa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"YmxvY2tlZA=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgYmxvY2tlZA=="}],"Decoded":null,"Time":"2021-04-14T10:50:11.014Z","Position":{"Partition":0,"Offset":0}}'),
	(43, 'pay', '{"Topic":"orders","Key":"c2lnbmFsbGVkLWluLXJldmlldw==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgc2lnbmFsbGVkLWluLXJldmlldw=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy4xNTUzNjda"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"c2lnbmFsbGVkLWluLXJldmlldw=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgc2lnbmFsbGVkLWluLXJldmlldw=="}],"Decoded":null,"Time":"2021-04-14T09:00:07.155367Z","Position":null}'),
	(44, 'pay', '{"Topic":"orders","Key":"cGVuZGluZw==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcGVuZGluZw=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy40MTk0OTJa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cGVuZGluZw=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcGVuZGluZw=="}],"Decoded":null,"Time":"2021-04-14T09:00:07.419492Z","Position":null}'),
	(45, 'bill', '{"Topic":"orders","Key":"cmVkb25l","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcmVkb25l"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy40MjE4NTRa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cmVkb25l"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcmVkb25l"}],"Decoded":null,"Time":"2021-04-14T09:00:07.421854Z","Position":null}'),
	(46, 'bill', '{"Topic":"orders","Key":"cmV2ZXJ0ZWQ=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcmV2ZXJ0ZWQ="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy40MjQ4Mjla"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cmV2ZXJ0ZWQ="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcmV2ZXJ0ZWQ="}],"Decoded":null,"Time":"2021-04-14T09:00:07.424829Z","Position":null}'),
	(47, 'bill', '{"Topic":"orders","Key":"YWNjZXB0ZWQ=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgYWNjZXB0ZWQ="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy40MjY2MzNa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"YWNjZXB0ZWQ="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgYWNjZXB0ZWQ="}],"Decoded":null,"Time":"2021-04-14T09:00:07.426633Z","Position":null}'),
	(48, 'bill', '{"Topic":"orders","Key":"YWNjZXB0ZWQ=","Value":"eyJjZW50cyI6Nn0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgYWNjZXB0ZWQgNg=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy40Mjg0Mjda"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"YWNjZXB0ZWQ="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgYWNjZXB0ZWQgNg=="}],"Decoded":null,"Time":"2021-04-14T09:00:07.428427Z","Position":null}'),
	(49, 'bill', '{"Topic":"orders","Key":"ZXJhc2Vk","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZXJhc2Vk"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy40MzE0ODZa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"ZXJhc2Vk"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZXJhc2Vk"}],"Decoded":null,"Time":"2021-04-14T09:00:07.431486Z","Position":null}'),
	(50, 'bill', '{"Topic":"orders","Key":"ZXJhc2Vk","Value":"eyJjZW50cyI6Nn0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZXJhc2VkIDY="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy40MzQwOTNa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"ZXJhc2Vk"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZXJhc2VkIDY="}],"Decoded":null,"Time":"2021-04-14T09:00:07.434093Z","Position":null}'),
	(51, 'bill', '{"Topic":"orders","Key":"YW1lbmRlZA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgYW1lbmRlZA=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy40MzcyOTVa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"YW1lbmRlZA=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgYW1lbmRlZA=="}],"Decoded":null,"Time":"2021-04-14T09:00:07.437295Z","Position":null}'),
	(52, 'bill', '{"Topic":"orders","Key":"bG91ZA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgbG91ZA=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy40MzkzOTRa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"bG91ZA=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgbG91ZA=="}],"Decoded":null,"Time":"2021-04-14T09:00:07.439394Z","Position":null}'),
	(53, 'bill', '{"Topic":"orders","Key":"bG91ZC1hZ2Fpbg==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgbG91ZC1hZ2Fpbg=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy40NDE4MDVa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"bG91ZC1hZ2Fpbg=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgbG91ZC1hZ2Fpbg=="}],"Decoded":null,"Time":"2021-04-14T09:00:07.441805Z","Position":null}'),
	(54, 'bill', '{"Topic":"orders","Key":"Zm9sbG93ZWQ=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZm9sbG93ZWQ="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy40NDM0Njda"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Zm9sbG93ZWQ="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZm9sbG93ZWQ="}],"Decoded":null,"Time":"2021-04-14T09:00:07.443467Z","Position":null}'),
	(55, 'bill', '{"Topic":"orders","Key":"Zm9sbG93ZWQ=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZm9sbG93ZWR8Mg=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy40NDQ3NDRa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Zm9sbG93ZWQ="},{"Name":"ce_revision","Value":"Mg=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZm9sbG93ZWR8Mg=="}],"Decoded":null,"Time":"2021-04-14T09:00:07.444744Z","Position":null}'),
	(56, 'bill', '{"Topic":"orders","Key":"YWNjZXB0aW5n","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgYWNjZXB0aW5n"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy40NDY1ODda"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"YWNjZXB0aW5n"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgYWNjZXB0aW5n"}],"Decoded":null,"Time":"2021-04-14T09:00:07.446587Z","Position":null}'),
	(57, 'bill', '{"Topic":"orders","Key":"ZG9uZQ==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZG9uZXwy"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41MDg1Mjda"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"ZG9uZQ=="},{"Name":"ce_revision","Value":"Mg=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZG9uZXwy"}],"Decoded":null,"Time":"2021-04-14T09:00:07.508527Z","Position":null}'),
	(58, 'bill', '{"Topic":"orders","Key":"ZG9uZQ==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZG9uZXwy"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41MTI0MTFa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"ZG9uZQ=="},{"Name":"ce_revision","Value":"Mg=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZG9uZXwy"}],"Decoded":null,"Time":"2021-04-14T09:00:07.512411Z","Position":null}'),
	(59, 'bill', '{"Topic":"orders","Key":"ZG9uZQ==","Value":"eyJjZW50cyI6Nn0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZG9uZXwyIDY="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41MTQwMDha"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"ZG9uZQ=="},{"Name":"ce_revision","Value":"Mg=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZG9uZXwyIDY="}],"Decoded":null,"Time":"2021-04-14T09:00:07.514008Z","Position":null}'),
	(60, 'bill', '{"Topic":"orders","Key":"ZG9uZQ==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZG9uZXwz"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41MTc4NDBa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"ZG9uZQ=="},{"Name":"ce_revision","Value":"Mw=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZG9uZXwz"}],"Decoded":null,"Time":"2021-04-14T09:00:07.51784Z","Position":null}'),
	(61, 'bill', '{"Topic":"orders","Key":"ZG9uZQ==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZG9uZXwx"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41MjUzNDRa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"ZG9uZQ=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZG9uZXwx"}],"Decoded":null,"Time":"2021-04-14T09:00:07.525344Z","Position":null}'),
	(62, 'bill', '{"Topic":"orders","Key":"cmVqZWN0ZWQ=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcmVqZWN0ZWQ="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41MjkwOTda"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cmVqZWN0ZWQ="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcmVqZWN0ZWQ="}],"Decoded":null,"Time":"2021-04-14T09:00:07.529097Z","Position":null}'),
	(63, 'bill', '{"Topic":"orders","Key":"YnJva2Vu","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgYnJva2Vu"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41MzQwMjBa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"YnJva2Vu"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgYnJva2Vu"}],"Decoded":null,"Time":"2021-04-14T09:00:07.53402Z","Position":null}'),
	(64, 'bill', '{"Topic":"orders","Key":"ZmFpbGVk","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZmFpbGVk"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41MzY0NDNa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"ZmFpbGVk"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZmFpbGVk"}],"Decoded":null,"Time":"2021-04-14T09:00:07.536443Z","Position":null}'),
	(98, 'stock', '{"Topic":"stock.eu","Key":"cmFpc2Vk","Value":"eyJsZWZ0IjoxfQ==","Headers":null,"Decoded":null,"Time":"2021-04-14T09:00:09.179Z","Position":{"Partition":1,"Offset":0}}'),
	(65, 'bill', '{"Topic":"orders","Key":"ZGVjaWRlZA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZGVjaWRlZA=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41Mzk5NzVa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"ZGVjaWRlZA=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZGVjaWRlZA=="}],"Decoded":null,"Time":"2021-04-14T09:00:07.539975Z","Position":null}'),
	(66, 'bill', '{"Topic":"orders","Key":"Y29ycmVjdGVk","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgY29ycmVjdGVk"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41NDMyNTZa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Y29ycmVjdGVk"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgY29ycmVjdGVk"}],"Decoded":null,"Time":"2021-04-14T09:00:07.543256Z","Position":null}'),
	(67, 'bill', '{"Topic":"orders","Key":"Y2FuY2VsbGVk","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgY2FuY2VsbGVk"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41NDYxOTha"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Y2FuY2VsbGVk"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgY2FuY2VsbGVk"}],"Decoded":null,"Time":"2021-04-14T09:00:07.546198Z","Position":null}'),
	(68, 'bill', '{"Topic":"orders","Key":"cmV0cmllZA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcmV0cmllZA=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41NDkzNDJa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cmV0cmllZA=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcmV0cmllZA=="}],"Decoded":null,"Time":"2021-04-14T09:00:07.549342Z","Position":null}'),
	(69, 'bill', '{"Topic":"orders","Key":"cGFya2Vk","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcGFya2Vk"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41NTIyMzBa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cGFya2Vk"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcGFya2Vk"}],"Decoded":null,"Time":"2021-04-14T09:00:07.55223Z","Position":null}'),
	(70, 'bill', '{"Topic":"orders","Key":"cGFya2Vk","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcGFya2Vk"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41NTQ2NTVa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cGFya2Vk"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcGFya2Vk"}],"Decoded":null,"Time":"2021-04-14T09:00:07.554655Z","Position":null}'),
	(71, 'bill', '{"Topic":"orders","Key":"c3VwZXJzZWRlZA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgc3VwZXJzZWRlZA=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41NTcwOTJa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"c3VwZXJzZWRlZA=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgc3VwZXJzZWRlZA=="}],"Decoded":null,"Time":"2021-04-14T09:00:07.557092Z","Position":null}'),
	(72, 'bill', '{"Topic":"orders","Key":"ZXJhc2VkLWluLXJldmlldw==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZXJhc2VkLWluLXJldmlldw=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41NjAxNTJa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"ZXJhc2VkLWluLXJldmlldw=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZXJhc2VkLWluLXJldmlldw=="}],"Decoded":null,"Time":"2021-04-14T09:00:07.560152Z","Position":null}'),
	(73, 'bill', '{"Topic":"orders","Key":"ZXJhc2VkLWluLXJldmlldw==","Value":"eyJjZW50cyI6Nn0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZXJhc2VkLWluLXJldmlldyA2"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41NjI1MDNa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"ZXJhc2VkLWluLXJldmlldw=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZXJhc2VkLWluLXJldmlldyA2"}],"Decoded":null,"Time":"2021-04-14T09:00:07.562503Z","Position":null}'),
	(74, 'bill', '{"Topic":"orders","Key":"c3VwZXJzZWRlZA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgc3VwZXJzZWRlZHwy"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41NjU0MDFa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"c3VwZXJzZWRlZA=="},{"Name":"ce_revision","Value":"Mg=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgc3VwZXJzZWRlZHwy"}],"Decoded":null,"Time":"2021-04-14T09:00:07.565401Z","Position":null}'),
	(75, 'bill', '{"Topic":"orders","Key":"Y29ycmVjdGVk","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgY29ycmVjdGVkfDI="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy41NzQzMTla"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Y29ycmVjdGVk"},{"Name":"ce_revision","Value":"Mg=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgY29ycmVjdGVkfDI="}],"Decoded":null,"Time":"2021-04-14T09:00:07.574319Z","Position":null}'),
	(77, 'bill', '{"Topic":"orders","Key":"aW1wb3J0ZWQ=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgaW1wb3J0ZWQ="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy43MTgwNzha"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"aW1wb3J0ZWQ="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgaW1wb3J0ZWQ="}],"Decoded":null,"Time":"2021-04-14T09:00:07.718078Z","Position":null}'),
	(78, 'bill', '{"Topic":"orders","Key":"YWNjZXB0aW5n","Value":"eyJjZW50cyI6Nn0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgYWNjZXB0aW5nIDY="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy44Njk0OTRa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"YWNjZXB0aW5n"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgYWNjZXB0aW5nIDY="}],"Decoded":null,"Time":"2021-04-14T09:00:07.869494Z","Position":null}'),
	(79, 'feed', '{"Topic":"orders","Key":"YWNjb3VudA==","Value":"IntcIm5cIjoxfSI=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZmlyc3Q="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"cGFpZA=="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy45MDk4NjJa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Zmlyc3Q="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZmlyc3Q="}],"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(80, 'feed', '{"Topic":"orders","Key":"YWNjb3VudA==","Value":"IntcIm5cIjoyfSI=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZmlyc3Q="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"cGFpZA=="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy45MTczOTJa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Zmlyc3Q="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZmlyc3Q="}],"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(81, 'feed', '{"Topic":"orders","Key":"YWNjb3VudA==","Value":"IntcIm5cIjozfSI=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZmlyc3Q="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"cGFpZA=="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy45NzA1NTla"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Zmlyc3Q="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZmlyc3Q="}],"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(82, 'feed', '{"Topic":"orders","Key":"YWNjb3VudA==","Value":"IntcIm5cIjoxfSI=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcGFya2Vk"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"cGFpZA=="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy45NzYxMjla"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cGFya2Vk"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcGFya2Vk"}],"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(83, 'feed', '{"Topic":"orders","Key":"YWNjb3VudA==","Value":"IntcIm5cIjoxfSI=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgYmVoaW5k"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"cGFpZA=="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy45ODA0MDRa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"YmVoaW5k"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgYmVoaW5k"}],"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(84, 'feed', '{"Topic":"orders","Key":"YWNjb3VudA==","Value":"IntcIm5cIjoxfSI=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgdW53YW50ZWQ="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"dmlld2Vk"},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowNy45ODQ5MTRa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"dW53YW50ZWQ="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgdW53YW50ZWQ="}],"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(85, 'mirror', '{"Topic":"shop.public.customers","Key":"eyJpZCI6InBhcnRpYWwifQ==","Value":"eyJvcCI6ImMiLCJhZnRlciI6eyJub3RlcyI6ImxvbmcifSwic291cmNlIjp7ImNvbm5lY3RvciI6InBvc3RncmVzcWwiLCJuYW1lIjoic2hvcCIsInNjaGVtYSI6InB1YmxpYyIsInRhYmxlIjoiY3VzdG9tZXJzIiwibHNuIjoxMCwidHNfbXMiOjE2MTQ1ODkyMDEwMDB9fQ==","Headers":null,"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(86, 'mirror', '{"Topic":"shop.public.customers","Key":"eyJpZCI6InBhcnRpYWwifQ==","Value":"eyJvcCI6InUiLCJhZnRlciI6eyJub3RlcyI6Il9fZGViZXppdW1fdW5hdmFpbGFibGVfdmFsdWUifSwic291cmNlIjp7ImNvbm5lY3RvciI6InBvc3RncmVzcWwiLCJuYW1lIjoic2hvcCIsInNjaGVtYSI6InB1YmxpYyIsInRhYmxlIjoiY3VzdG9tZXJzIiwibHNuIjoyMCwidHNfbXMiOjE2MTQ1ODkyMDIwMDB9fQ==","Headers":null,"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(87, 'mirror', '{"Topic":"shop.public.customers","Key":"eyJpZCI6InJlYWQifQ==","Value":"eyJvcCI6ImMiLCJhZnRlciI6eyJub3RlcyI6ImEifSwic291cmNlIjp7ImNvbm5lY3RvciI6InBvc3RncmVzcWwiLCJuYW1lIjoic2hvcCIsInNjaGVtYSI6InB1YmxpYyIsInRhYmxlIjoiY3VzdG9tZXJzIiwibHNuIjoxMSwidHNfbXMiOjE2MTQ1ODkyMDEwMDB9fQ==","Headers":null,"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(88, 'mirror', '{"Topic":"shop.public.customers","Key":"eyJpZCI6InJlYWQifQ==","Value":"eyJvcCI6InIiLCJhZnRlciI6eyJub3RlcyI6ImIifSwic291cmNlIjp7ImNvbm5lY3RvciI6InBvc3RncmVzcWwiLCJuYW1lIjoic2hvcCIsInNjaGVtYSI6InB1YmxpYyIsInRhYmxlIjoiY3VzdG9tZXJzIiwibHNuIjozMCwidHNfbXMiOjE2MTQ1ODkyMDMwMDB9fQ==","Headers":null,"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(89, 'mirror', '{"Topic":"shop.public.customers","Key":"eyJpZCI6ImRvdWJsZWQifQ==","Value":"eyJvcCI6ImMiLCJhZnRlciI6eyJub3RlcyI6ImEifSwic291cmNlIjp7ImNvbm5lY3RvciI6InBvc3RncmVzcWwiLCJuYW1lIjoic2hvcCIsInNjaGVtYSI6InB1YmxpYyIsInRhYmxlIjoiY3VzdG9tZXJzIiwibHNuIjoxMiwidHNfbXMiOjE2MTQ1ODkyMDEwMDB9fQ==","Headers":null,"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(100, 'stock', '{"Topic":"stock.eu","Key":"ZGVsZXRlZA==","Value":null,"Headers":null,"Decoded":null,"Time":"2021-04-14T09:00:09.203Z","Position":{"Partition":1,"Offset":2}}'),
	(90, 'mirror', '{"Topic":"shop.public.customers","Key":"eyJpZCI6ImRvdWJsZWQifQ==","Value":"eyJvcCI6ImMiLCJhZnRlciI6eyJub3RlcyI6ImIifSwic291cmNlIjp7ImNvbm5lY3RvciI6InBvc3RncmVzcWwiLCJuYW1lIjoic2hvcCIsInNjaGVtYSI6InB1YmxpYyIsInRhYmxlIjoiY3VzdG9tZXJzIiwibHNuIjoxMywidHNfbXMiOjE2MTQ1ODkyMDEwMDB9fQ==","Headers":null,"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(91, 'mirror', '{"Topic":"shop.public.customers","Key":"eyJpZCI6ImRlbGV0ZWQifQ==","Value":"eyJvcCI6ImMiLCJhZnRlciI6eyJub3RlcyI6ImEifSwic291cmNlIjp7ImNvbm5lY3RvciI6InBvc3RncmVzcWwiLCJuYW1lIjoic2hvcCIsInNjaGVtYSI6InB1YmxpYyIsInRhYmxlIjoiY3VzdG9tZXJzIiwibHNuIjoxNCwidHNfbXMiOjE2MTQ1ODkyMDEwMDB9fQ==","Headers":null,"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(92, 'mirror', '{"Topic":"shop.public.customers","Key":"eyJpZCI6ImRlbGV0ZWQifQ==","Value":"eyJvcCI6ImQiLCJhZnRlciI6eyJub3RlcyI6IiJ9LCJzb3VyY2UiOnsiY29ubmVjdG9yIjoicG9zdGdyZXNxbCIsIm5hbWUiOiJzaG9wIiwic2NoZW1hIjoicHVibGljIiwidGFibGUiOiJjdXN0b21lcnMiLCJsc24iOjE1LCJ0c19tcyI6MTYxNDU4OTIwMjAwMH19","Headers":null,"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(93, 'mirror', '{"Topic":"shop.public.customers","Key":"eyJpZCI6InN0YWxlIn0=","Value":"eyJvcCI6InUiLCJhZnRlciI6eyJub3RlcyI6ImEifSwic291cmNlIjp7ImNvbm5lY3RvciI6InBvc3RncmVzcWwiLCJuYW1lIjoic2hvcCIsInNjaGVtYSI6InB1YmxpYyIsInRhYmxlIjoiY3VzdG9tZXJzIiwibHNuIjoxNiwidHNfbXMiOjE2MTQ1ODkyMDIwMDB9fQ==","Headers":null,"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(94, 'mirror', '{"Topic":"shop.public.customers","Key":"eyJpZCI6InN0YWxlIn0=","Value":"eyJvcCI6InUiLCJhZnRlciI6eyJub3RlcyI6ImIifSwic291cmNlIjp7ImNvbm5lY3RvciI6InBvc3RncmVzcWwiLCJuYW1lIjoic2hvcCIsInNjaGVtYSI6InB1YmxpYyIsInRhYmxlIjoiY3VzdG9tZXJzIiwibHNuIjoxNywidHNfbXMiOjE2MTQ1ODkyMDMwMDB9fQ==","Headers":null,"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(95, 'mirror', '{"Topic":"shop.public.customers","Key":"eyJpZCI6InN0YWxlIn0=","Value":"eyJvcCI6InUiLCJhZnRlciI6eyJub3RlcyI6ImMifSwic291cmNlIjp7ImNvbm5lY3RvciI6InBvc3RncmVzcWwiLCJuYW1lIjoic2hvcCIsInNjaGVtYSI6InB1YmxpYyIsInRhYmxlIjoiY3VzdG9tZXJzIiwibHNuIjoxNiwidHNfbXMiOjE2MTQ1ODkyMDEwMDB9fQ==","Headers":null,"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(96, 'mirror', '{"Topic":"shop.public.customers","Key":"eyJpZCI6Im1vdmVkIn0=","Value":"eyJvcCI6ImMiLCJhZnRlciI6eyJub3RlcyI6ImEifSwic291cmNlIjp7ImNvbm5lY3RvciI6InBvc3RncmVzcWwiLCJuYW1lIjoic2hvcCIsInNjaGVtYSI6InB1YmxpYyIsInRhYmxlIjoiY3VzdG9tZXJzIiwibHNuIjoxMDAsInRzX21zIjoxNjE0NTg5MjA1MDAwfX0=","Headers":null,"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(97, 'mirror', '{"Topic":"shop.public.customers","Key":"eyJpZCI6Im1vdmVkIn0=","Value":"eyJvcCI6InUiLCJhZnRlciI6eyJub3RlcyI6ImIifSwic291cmNlIjp7ImNvbm5lY3RvciI6InBvc3RncmVzcWwiLCJuYW1lIjoic2hvcCIsInNjaGVtYSI6InB1YmxpYyIsInRhYmxlIjoiY3VzdG9tZXJzIiwibHNuIjoxLCJ0c19tcyI6MTYxNDU4OTIwNjAwMH19","Headers":null,"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(101, 'desk', '{"Topic":"","Key":null,"Value":"eyJyZXF1ZXN0X2lkIjoiUjEiLCJyZXZpc2lvbiI6MSwiaXRlbSI6ImNhbWVyYSJ9","Headers":null,"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(102, 'desk', '{"Topic":"","Key":null,"Value":"eyJyZXF1ZXN0X2lkIjoiUjEiLCJyZXZpc2lvbiI6MiwiaXRlbSI6ImNhbWVyYSIsImR1cmF0aW9uX2RheXMiOjMsImFzX29mIjoiMjAyMS0wNC0wMSIsInJlcXVlc3Rlcl90eXBlIjoic3RhZmYiLCJyZXF1ZXN0X2tpbmQiOiJuZXciLCJtZXNzYWdlIjoiQSB0cmlwLiJ9","Headers":null,"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(103, 'idle', '{"Topic":"orders","Key":"cGFya2Vk","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcGFya2Vk"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowOS42MzE3Mzla"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cGFya2Vk"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcGFya2Vk"}],"Decoded":null,"Time":"2021-04-14T09:00:09.631739Z","Position":null}'),
	(104, 'totals', '{"Topic":"orders","Key":"bG91ZC1maXJzdA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgbG91ZC1maXJzdA=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowOS42NzI2NDha"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"bG91ZC1maXJzdA=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgbG91ZC1maXJzdA=="}],"Decoded":null,"Time":"2021-04-14T09:00:09.672648Z","Position":null}'),
	(105, 'totals', '{"Topic":"orders","Key":"bG91ZC1zZWNvbmQ=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgbG91ZC1zZWNvbmQ="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowOS42NzkzNTha"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"bG91ZC1zZWNvbmQ="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgbG91ZC1zZWNvbmQ="}],"Decoded":null,"Time":"2021-04-14T09:00:09.679358Z","Position":null}'),
	(106, 'totals', '{"Topic":"orders","Key":"bG91ZC10aGlyZA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgbG91ZC10aGlyZA=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowOS42ODQxNjFa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"bG91ZC10aGlyZA=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgbG91ZC10aGlyZA=="}],"Decoded":null,"Time":"2021-04-14T09:00:09.684161Z","Position":null}'),
	(107, 'call', '{"Topic":"orders","Key":"bGF0ZQ==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgbGF0ZQ=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOTowMDowOS43MzMzODVa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"bGF0ZQ=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgbGF0ZQ=="}],"Decoded":null,"Time":"2021-04-14T09:00:09.733385Z","Position":null}'),
	(108, 'crash', '{"Topic":"orders","Key":"bWFya2Vk","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgbWFya2Vk"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOToyMDowOS44MzQzNzNa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"bWFya2Vk"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgbWFya2Vk"}],"Decoded":null,"Time":"2021-04-14T09:20:09.834373Z","Position":null}'),
	(109, 'post', '{"Topic":"orders","Key":"cmVkZWNvZGVk","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgcmVkZWNvZGVk"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQwOToyMDowOS44NDQ0MDJa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"cmVkZWNvZGVk"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgcmVkZWNvZGVk"}],"Decoded":null,"Time":"2021-04-14T09:20:09.844402Z","Position":null}'),
	(110, 'post', '{"Topic":"orders","Key":"ZG91YnRlZA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZG91YnRlZA=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQxMDo1MDowOS45MzA5OTRa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"ZG91YnRlZA=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZG91YnRlZA=="}],"Decoded":null,"Time":"2021-04-14T10:50:09.930994Z","Position":null}'),
	(111, 'call', '{"Topic":"orders","Key":"c3RhcnRlZA==","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgc3RhcnRlZA=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xNFQxMDo1MDoxMC45OTg5MDha"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"c3RhcnRlZA=="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgc3RhcnRlZA=="}],"Decoded":null,"Time":"2021-04-14T10:50:10.998908Z","Position":null}');
INSERT INTO public.dumped VALUES
	('2021-04-14 10:50:18.861956+00');
INSERT INTO public.effects VALUES
	(1, 'watch|done|1|op|send', '{"cents":5} '),
	(2, 'skip reviewed|1|op run 1', '{"cents":5}'),
	(3, 'skip forgotten|1|op run 1', '{"cents":5}'),
	(4, 'wire|forgotten|1|op|send', '{"cents":5} '),
	(5, 'brief forgotten|1|op run 1', '{"cents":5}'),
	(7, 'bill pruned|1|op run 1', '{"cents":5}'),
	(8, 'brief pruned|1|op run 1', '{"cents":5}'),
	(9, 'brief whole|1|op run 1', '{"cents":5}'),
	(10, 'brief never-ran|1|op run 1', '{"cents":5}'),
	(11, 'lean done|1|op run 1', '{"cents":5}'),
	(12, 'audit first-slot|1|op run 1', '{"cents":5}'),
	(13, 'audit sent|1|op run 1', '{"cents":5}'),
	(14, 'audit resent|1|op run 1', '{"cents":5}'),
	(15, 'audit forgettable|1|op run 1', '{"cents":5}'),
	(16, 'pay|overdue|1|op|reserve', '{"cents":5} '),
	(17, 'pay|confirmed|1|op|reserve', '{"cents":5} '),
	(18, 'pay|reconciled|1|op|reserve', '{"cents":5} '),
	(19, 'pay|refound|1|op|reserve', '{"cents":5} '),
	(20, 'pay|heard-in-review|1|op|reserve', '{"cents":5} '),
	(21, 'pay|found|1|op|reserve', '{"cents":5} '),
	(22, 'pay|partial|1|op|reserve', '{"cents":5} '),
	(23, 'pay|absent|1|op|reserve', '{"cents":5} '),
	(24, 'pay|refound|1|op|charge', '{"cents":5} by reserve'),
	(25, 'pay|overdue|1|op|charge', '{"cents":5} by reserve'),
	(26, 'pay|reconciled|1|op|charge', '{"cents":5} by reserve'),
	(27, 'pay|found|1|op|charge', '{"cents":5} by reserve'),
	(28, 'pay|heard-in-review|1|op|charge', '{"cents":5} by reserve'),
	(29, 'finish pay found|1|op run 1', 'SUCCEEDED '),
	(30, 'pay|redone|1|op|reserve', '{"cents":5} '),
	(31, 'pay|contradicted|1|op|reserve', '{"cents":5} '),
	(32, 'pay|refused|1|op|reserve', '{"cents":5} '),
	(33, 'pay|signal-taken|1|op|reserve', '{"cents":5} '),
	(34, 'pay|cancel-waits|1|op|reserve', '{"cents":5} '),
	(35, 'pay|done|1|op|reserve', '{"cents":5} '),
	(36, 'pay|awaiting|1|op|reserve', '{"cents":5} '),
	(37, 'pay|compensated|1|op|reserve', '{"cents":5} '),
	(38, 'pay|signalled|1|op|reserve', '{"cents":5} '),
	(39, 'pay|undoing|1|op|reserve', '{"cents":5} '),
	(40, 'pay|abandoned|1|op|reserve', '{"cents":5} '),
	(41, 'pay|asked|1|op|reserve', '{"cents":5} '),
	(42, 'pay|given-up|1|op|reserve', '{"cents":5} '),
	(43, 'pay|cancelled|1|op|reserve', '{"cents":5} '),
	(44, 'pay|cancelling|1|op|reserve', '{"cents":5} '),
	(45, 'pay|redone|1|op|charge', '{"cents":5} by reserve'),
	(46, 'pay|refused|1|op|charge', '{"cents":5} by reserve'),
	(47, 'pay|contradicted|1|op|charge', '{"cents":5} by reserve'),
	(48, 'pay|signal-taken|1|op|charge', '{"cents":5} by reserve'),
	(49, 'pay|done|1|op|charge', '{"cents":5} by reserve'),
	(50, 'pay|unanswered|1|op|reserve', '{"cents":5} '),
	(51, 'pay|finish-retried|1|op|reserve', '{"cents":5} '),
	(52, 'pay|cancel-waits|1|op|charge', '{"cents":5} by reserve'),
	(53, 'pay|signalled|1|op|charge', '{"cents":5} by reserve'),
	(54, 'pay|finishing|1|op|reserve', '{"cents":5} '),
	(55, 'pay|finish-failed|1|op|reserve', '{"cents":5} '),
	(56, 'pay|awaiting|1|op|charge', '{"cents":5} by reserve'),
	(57, 'undo pay|compensated|1|op|reserve|undo', ''),
	(58, 'pay|unanswered|1|op|charge', '{"cents":5} by reserve'),
	(59, 'pay|finish-retried|1|op|charge', '{"cents":5} by reserve'),
	(60, 'pay|finish-failed|1|op|charge', '{"cents":5} by reserve'),
	(61, 'pay|finishing|1|op|charge', '{"cents":5} by reserve'),
	(68, 'finish pay redone|1|op run 1', 'SUCCEEDED by charge'),
	(69, 'finish pay done|1|op run 1', 'SUCCEEDED by charge'),
	(70, 'finish pay reconciled|1|op run 1', 'SUCCEEDED '),
	(71, 'finish pay compensated|1|op run 1', 'COMPENSATED '),
	(72, 'finish pay rejected|1|op run 1', 'REJECTED '),
	(73, 'undo pay|cancelled|1|op|reserve|undo', ''),
	(74, 'undo pay|refused|1|op|reserve|undo', ''),
	(75, 'finish pay cancelled|1|op run 1', 'CANCELLED '),
	(76, 'finish pay signalled|1|op run 1', 'SUCCEEDED by signal'),
	(77, 'finish pay given-up|1|op run 1', 'FAILED '),
	(78, 'finish pay refused|1|op run 1', 'COMPENSATED '),
	(79, 'finish pay contradicted|1|op run 1', 'SUCCEEDED by signal'),
	(80, 'pay|signalled-in-review|1|op|reserve', '{"cents":5} '),
	(81, 'pay|signalled-in-review|1|op|charge', '{"cents":5} by reserve'),
	(82, 'finish pay signalled-in-review|1|op run 1', 'SUCCEEDED by signal'),
	(83, 'bill redone|1|op run 1', '{"cents":5}'),
	(84, 'bill reverted|1|op run 1', '{"cents":5}'),
	(85, 'bill accepted|1|op run 1', '{"cents":5}'),
	(86, 'bill erased|1|op run 1', '{"cents":5}'),
	(88, 'bill loud|1|op run 1', '{"cents":5}'),
	(89, 'bill loud-again|1|op run 1', '{"cents":5}'),
	(90, 'bill followed|1|op run 1', '{"cents":5}'),
	(91, 'bill followed|2|op run 1', '{"cents":5}'),
	(92, 'bill accepting|1|op run 1', '{"cents":5}'),
	(94, 'bill amended|1|op run 2', '{"cents":7}'),
	(96, 'bill erased|1|op run 2', '{"cents":6} replaces row 1{"cents":5}'),
	(97, 'bill accepted|1|op run 2', '{"cents":6} replaces row 1{"cents":5}'),
	(98, 'bill redone|1|op run 2', '{"cents":5} replaces row 1'),
	(99, 'bill redone|1|op run 3', '{"cents":5} replaces row 2'),
	(100, 'bill done|2|op run 1', '{"cents":5}'),
	(101, 'bill done|3|op run 1', '{"cents":5}'),
	(103, 'finish bill rejected|1|op run 1', 'REJECTED '),
	(112, 'bill erased-in-review|1|op run 1', '{"cents":5}'),
	(113, 'finish bill decided|1|op run 1', 'SUCCEEDED '),
	(114, 'finish bill cancelled|1|op run 1', 'CANCELLED '),
	(147, 'call|late|1|op|send', '{"cents":5} '),
	(115, 'finish bill corrected|1|op run 1', 'SKIPPED '),
	(117, 'bill corrected|2|op run 1', '{"cents":5}'),
	(118, 'finish bill superseded|1|op run 1', 'SKIPPED '),
	(119, 'bill superseded|2|op run 1', '{"cents":5}'),
	(120, 'feed first|1|op run 1', '{"n":1}'),
	(121, 'feed first|1|op run 2', '{"n":2} replaces row 1{"n":1}'),
	(123, 'mirror partial|10|shop.public.customers run 1', '{"notes":"long"}'),
	(124, 'mirror partial|20|shop.public.customers run 1', '{}'),
	(125, 'mirror read|11|shop.public.customers run 1', '{"notes":"a"}'),
	(126, 'mirror read|30|shop.public.customers run 1', '{"notes":"b"}'),
	(127, 'mirror doubled|12|shop.public.customers run 1', '{"notes":"a"}'),
	(128, 'mirror doubled|13|shop.public.customers run 1', '{"notes":"b"}'),
	(129, 'mirror deleted|14|shop.public.customers run 1', '{"notes":"a"}'),
	(130, 'mirror deleted|15|shop.public.customers run 1', ''),
	(131, 'mirror stale|16|shop.public.customers run 1', '{"notes":"a"}'),
	(132, 'mirror stale|17|shop.public.customers run 1', '{"notes":"b"}'),
	(133, 'mirror moved|100|shop.public.customers run 1', '{"notes":"a"}'),
	(134, 'mirror moved|101|shop.public.customers run 1', '{"notes":"b"}'),
	(146, 'totals loud-first|1|op run 2', '{"cents":5}'),
	(149, 'post|redecoded|1|op|reserve', '{"decoder":"v1"} '),
	(116, 'finish bill failed|1|op run 1', 'FAILED '),
	(135, 'stock raised|0|op run 1', '{"left":3}'),
	(136, 'stock raised|1|op run 1', '{"left":2}'),
	(137, 'stock raised|2|op run 1', '{"left":1}'),
	(138, 'stock deleted|1|op run 1', '{"left":1}'),
	(139, 'stock deleted|2|op run 1', ''),
	(140, 'checkout k1', 'one book'),
	(142, 'gone done|1|op run 1', '{"cents":5}');
SELECT pg_catalog.setval('onceward.delivery_ids', 131, true);
SELECT pg_catalog.setval('onceward.history_id_seq', 244, true);
SELECT pg_catalog.setval('onceward.job_runs_id_seq', 8, true);
SELECT pg_catalog.setval('onceward.migrations_id_seq', 15, true);
SELECT pg_catalog.setval('onceward.outbox_id_seq', 20, true);
SELECT pg_catalog.setval('onceward.pauses_id_seq', 8, true);
SELECT pg_catalog.setval('onceward.republications_id_seq', 2, true);
SELECT pg_catalog.setval('onceward.review_ids', 1, false);
SELECT pg_catalog.setval('onceward.reviews_id_seq', 47, true);
SELECT pg_catalog.setval('public.delivered_id_seq', 112, true);
SELECT pg_catalog.setval('public.effects_id_seq', 151, true);
ALTER TABLE ONLY onceward.accepted_logs
    ADD CONSTRAINT accepted_log_id PRIMARY KEY (consumer);
ALTER TABLE onceward.entries
    ADD CONSTRAINT decided_only_finishes CHECK (
CASE
    WHEN (finish IS NULL) THEN (state <> 'FINISHING'::text)
    ELSE ((state = ANY (ARRAY['FINISHING'::text, 'NEEDS_REVIEW'::text])) OR (NOT (outcome IS DISTINCT FROM (finish ->> 'outcome'::text))))
END) NOT VALID;
ALTER TABLE ONLY onceward.deliveries
    ADD CONSTRAINT delivery_id PRIMARY KEY (consumer, id);
ALTER TABLE ONLY onceward.discards
    ADD CONSTRAINT discard_id PRIMARY KEY (id);
ALTER TABLE ONLY onceward.erasures
    ADD CONSTRAINT erasure_id PRIMARY KEY (request_id, consumer, erased_at);
ALTER TABLE ONLY onceward.features
    ADD CONSTRAINT feature_id PRIMARY KEY (consumer, feature);
ALTER TABLE ONLY onceward.history
    ADD CONSTRAINT history_id PRIMARY KEY (consumer, request_id, operation, revision, id);
ALTER TABLE ONLY onceward.job_runs
    ADD CONSTRAINT job_run_id PRIMARY KEY (id);
ALTER TABLE onceward.history
    ADD CONSTRAINT known_history_kind CHECK ((kind = ANY (ARRAY['start'::text, 'attempt'::text, 'lookup'::text, 'compensation'::text, 'late'::text, 'decision'::text, 'finish'::text, 'cancel'::text, 'signal'::text, 'redo'::text]))) NOT VALID;
ALTER TABLE onceward.entries
    ADD CONSTRAINT known_outcome CHECK ((outcome = ANY (ARRAY['SUCCEEDED'::text, 'REJECTED'::text, 'FAILED'::text, 'COMPENSATED'::text, 'SKIPPED'::text, 'CANCELLED'::text]))) NOT VALID;
ALTER TABLE onceward.entries
    ADD CONSTRAINT known_state CHECK ((state = ANY (ARRAY['PENDING'::text, 'STARTED'::text, 'PARTIALLY_COMPLETED'::text, 'AWAITING'::text, 'NEEDS_RECONCILIATION'::text, 'NEEDS_REVIEW'::text, 'FINISHING'::text, 'RECORDED'::text]))) NOT VALID;
ALTER TABLE ONLY onceward.marks
    ADD CONSTRAINT mark_id PRIMARY KEY (consumer, id);
ALTER TABLE ONLY onceward.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY onceward.ages
    ADD CONSTRAINT one_age_per_head PRIMARY KEY (consumer, request_id);
ALTER TABLE ONLY onceward.entries
    ADD CONSTRAINT one_entry_per_key PRIMARY KEY (consumer, request_id, operation, revision);
ALTER TABLE ONLY onceward.heads
    ADD CONSTRAINT one_head_per_request PRIMARY KEY (consumer, request_id);
ALTER TABLE ONLY onceward.queue_items
    ADD CONSTRAINT one_item_per_revision PRIMARY KEY (consumer, request_id, revision);
ALTER TABLE ONLY onceward.layout
    ADD CONSTRAINT one_layout PRIMARY KEY (single);
ALTER TABLE ONLY onceward.notifications
    ADD CONSTRAINT one_notification_per_cause PRIMARY KEY (kind, cause);
ALTER TABLE ONLY onceward.notifier
    ADD CONSTRAINT one_notifier PRIMARY KEY (single);
ALTER TABLE ONLY onceward.places
    ADD CONSTRAINT one_place_per_key UNIQUE (consumer, request_id, operation, revision);
ALTER TABLE ONLY onceward.positions
    ADD CONSTRAINT one_position_per_partition PRIMARY KEY (consumer, topic, record_partition);
ALTER TABLE ONLY onceward.published_state
    ADD CONSTRAINT one_published_state PRIMARY KEY (single);
ALTER TABLE ONLY onceward.reviews
    ADD CONSTRAINT one_review_per_finding UNIQUE (consumer, digest);
ALTER TABLE ONLY onceward.runs
    ADD CONSTRAINT one_row_per_run PRIMARY KEY (consumer, request_id, operation, revision, run);
ALTER TABLE ONLY onceward.tallies
    ADD CONSTRAINT one_tally_per_backend PRIMARY KEY (consumer, measure, minute, backend);
ALTER TABLE ONLY onceward.outbox
    ADD CONSTRAINT outbox_id PRIMARY KEY (id);
ALTER TABLE ONLY onceward.partings
    ADD CONSTRAINT parting_id PRIMARY KEY (consumer, shard);
ALTER TABLE ONLY onceward.pauses
    ADD CONSTRAINT pause_id PRIMARY KEY (id);
ALTER TABLE ONLY onceward.places
    ADD CONSTRAINT place_id PRIMARY KEY (consumer, request_id, operation, mark, written_at, record_offset, delivery_id);
ALTER TABLE ONLY onceward.published_0
    ADD CONSTRAINT published_0_pkey PRIMARY KEY (published_at, id);
ALTER TABLE ONLY onceward.published_1
    ADD CONSTRAINT published_1_pkey PRIMARY KEY (published_at, id);
ALTER TABLE ONLY onceward.published_2
    ADD CONSTRAINT published_2_pkey PRIMARY KEY (published_at, id);
ALTER TABLE ONLY onceward.published_3
    ADD CONSTRAINT published_3_pkey PRIMARY KEY (published_at, id);
ALTER TABLE ONLY onceward.published_4
    ADD CONSTRAINT published_4_pkey PRIMARY KEY (published_at, id);
ALTER TABLE ONLY onceward.published_5
    ADD CONSTRAINT published_5_pkey PRIMARY KEY (published_at, id);
ALTER TABLE ONLY onceward.published_6
    ADD CONSTRAINT published_6_pkey PRIMARY KEY (published_at, id);
ALTER TABLE ONLY onceward.published_7
    ADD CONSTRAINT published_7_pkey PRIMARY KEY (published_at, id);
ALTER TABLE ONLY onceward.relays
    ADD CONSTRAINT relay_id PRIMARY KEY (id);
ALTER TABLE ONLY onceward.republications
    ADD CONSTRAINT republication_id PRIMARY KEY (id);
ALTER TABLE ONLY onceward.retention
    ADD CONSTRAINT retention_id PRIMARY KEY (consumer);
ALTER TABLE ONLY onceward.reviews
    ADD CONSTRAINT review_id PRIMARY KEY (id);
ALTER TABLE ONLY onceward.shards
    ADD CONSTRAINT shard_id PRIMARY KEY (shard);
ALTER TABLE ONLY onceward.shard_watermarks
    ADD CONSTRAINT shard_watermark_id PRIMARY KEY (consumer, shard, slot);
ALTER TABLE onceward.entries
    ADD CONSTRAINT under_way_is_due CHECK (((state = ANY (ARRAY['PENDING'::text, 'RECORDED'::text, 'NEEDS_REVIEW'::text, 'FINISHING'::text])) OR (due_at IS NOT NULL))) NOT VALID;
ALTER TABLE ONLY onceward.unpruned
    ADD CONSTRAINT unpruned_id PRIMARY KEY (consumer, delivery_id);
CREATE INDEX ages_of_lines ON onceward.ages USING btree (consumer, look_at) WHERE (request_id < ' '::text);
CREATE INDEX ages_of_requests ON onceward.ages USING btree (consumer, look_at) WHERE (request_id >= ' '::text);
CREATE INDEX deliveries_repeats ON onceward.deliveries USING btree (consumer, request_id, record_offset) WHERE (disposition = ANY (ARRAY['DUPLICATE_SKIPPED'::text, 'IN_PROGRESS'::text, 'IDENTITY_CONFLICT'::text]));
CREATE INDEX deliveries_unusual ON onceward.deliveries USING btree (consumer, id) WHERE (disposition = ANY (ARRAY['IDENTITY_CONFLICT'::text, 'STALE_REVISION'::text, 'INVALID'::text]));
CREATE INDEX entries_due ON onceward.entries USING btree (consumer, lane, due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX entries_in_line ON onceward.entries USING btree (consumer, line, turn) WHERE ((line IS NOT NULL) AND (state <> 'RECORDED'::text));
CREATE INDEX entries_that_count ON onceward.entries USING btree (consumer, request_id, operation, COALESCE(outcome, ''::text), ((revision + 0))) WHERE ((revision > 1) AND (COALESCE(outcome, ''::text) = ANY (ARRAY[''::text, 'SUCCEEDED'::text])));
CREATE INDEX entries_unfinished ON onceward.entries USING btree (consumer, request_id, turn) WHERE (state <> 'RECORDED'::text);
CREATE INDEX entries_without_effect ON onceward.entries USING btree (consumer, request_id, operation, revision) WHERE (outcome <> 'SUCCEEDED'::text);
CREATE UNIQUE INDEX one_open_review_per_entry ON onceward.reviews USING btree (consumer, request_id, operation, revision) WHERE ((closed_at IS NULL) AND (kind = ANY (ARRAY['failed'::text, 'unknown'::text])));
CREATE UNIQUE INDEX one_pause_at_a_time ON onceward.pauses USING btree (consumer) WHERE (resumed_at IS NULL);
CREATE INDEX outbox_delayed ON onceward.outbox USING btree (not_before, id) WHERE (not_before IS NOT NULL);
CREATE INDEX outbox_due ON onceward.outbox USING btree (enqueued_at) WHERE (not_before IS NULL);
CREATE INDEX outbox_held ON onceward.outbox USING hash (record_key) WHERE held;
CREATE INDEX outbox_refused ON onceward.outbox USING btree (id) WHERE (refusal IS NOT NULL);
CREATE INDEX outbox_timers ON onceward.outbox USING btree (request_id) WHERE (not_before IS NOT NULL);
CREATE INDEX outbox_xid ON onceward.outbox USING btree (xid);
CREATE INDEX places_accepted ON onceward.places USING btree (consumer, written_at) WHERE accepts;
CREATE INDEX published_copies ON ONLY onceward.published USING btree (copy_of) WHERE (copy_of IS NOT NULL);
CREATE INDEX published_0_copy_of_idx ON onceward.published_0 USING btree (copy_of) WHERE (copy_of IS NOT NULL);
CREATE INDEX published_of_request ON ONLY onceward.published USING brin (request_id text_bloom_ops (n_distinct_per_range='2000', false_positive_rate='0.0005')) WITH (pages_per_range='64');
CREATE INDEX published_0_request_id_idx ON onceward.published_0 USING brin (request_id text_bloom_ops (n_distinct_per_range='2000', false_positive_rate='0.0005')) WITH (pages_per_range='64');
CREATE INDEX published_1_copy_of_idx ON onceward.published_1 USING btree (copy_of) WHERE (copy_of IS NOT NULL);
CREATE INDEX published_1_request_id_idx ON onceward.published_1 USING brin (request_id text_bloom_ops (n_distinct_per_range='2000', false_positive_rate='0.0005')) WITH (pages_per_range='64');
CREATE INDEX published_2_copy_of_idx ON onceward.published_2 USING btree (copy_of) WHERE (copy_of IS NOT NULL);
CREATE INDEX published_2_request_id_idx ON onceward.published_2 USING brin (request_id text_bloom_ops (n_distinct_per_range='2000', false_positive_rate='0.0005')) WITH (pages_per_range='64');
CREATE INDEX published_3_copy_of_idx ON onceward.published_3 USING btree (copy_of) WHERE (copy_of IS NOT NULL);
CREATE INDEX published_3_request_id_idx ON onceward.published_3 USING brin (request_id text_bloom_ops (n_distinct_per_range='2000', false_positive_rate='0.0005')) WITH (pages_per_range='64');
CREATE INDEX published_4_copy_of_idx ON onceward.published_4 USING btree (copy_of) WHERE (copy_of IS NOT NULL);
CREATE INDEX published_4_request_id_idx ON onceward.published_4 USING brin (request_id text_bloom_ops (n_distinct_per_range='2000', false_positive_rate='0.0005')) WITH (pages_per_range='64');
CREATE INDEX published_5_copy_of_idx ON onceward.published_5 USING btree (copy_of) WHERE (copy_of IS NOT NULL);
CREATE INDEX published_5_request_id_idx ON onceward.published_5 USING brin (request_id text_bloom_ops (n_distinct_per_range='2000', false_positive_rate='0.0005')) WITH (pages_per_range='64');
CREATE INDEX published_6_copy_of_idx ON onceward.published_6 USING btree (copy_of) WHERE (copy_of IS NOT NULL);
CREATE INDEX published_6_request_id_idx ON onceward.published_6 USING brin (request_id text_bloom_ops (n_distinct_per_range='2000', false_positive_rate='0.0005')) WITH (pages_per_range='64');
CREATE INDEX published_7_copy_of_idx ON onceward.published_7 USING btree (copy_of) WHERE (copy_of IS NOT NULL);
CREATE INDEX published_7_request_id_idx ON onceward.published_7 USING brin (request_id text_bloom_ops (n_distinct_per_range='2000', false_positive_rate='0.0005')) WITH (pages_per_range='64');
CREATE INDEX reviews_escalations ON onceward.reviews USING btree (consumer, opened_at) WHERE (kind = ANY (ARRAY['failed'::text, 'unknown'::text]));
CREATE INDEX reviews_of_position ON onceward.reviews USING btree (consumer, COALESCE(record_offset, ('-1'::integer)::bigint)) WHERE (kind = 'invalid'::text);
CREATE INDEX reviews_of_request ON onceward.reviews USING btree (request_id, consumer);
CREATE INDEX reviews_open ON onceward.reviews USING btree (id) WHERE (closed_at IS NULL);
CREATE INDEX reviews_to_forget ON onceward.reviews USING btree (consumer, closed_at) WHERE ((closed_at IS NOT NULL) AND (request_id IS NULL) AND (kind = 'invalid'::text));
CREATE INDEX reviews_to_prune ON onceward.reviews USING btree (consumer, closed_at) WHERE ((closed_at IS NOT NULL) AND (removed IS NULL));
CREATE INDEX unpruned_by_age ON onceward.unpruned USING btree (consumer, since);
ALTER INDEX onceward.published_copies ATTACH PARTITION onceward.published_0_copy_of_idx;
ALTER INDEX onceward.published_of_request ATTACH PARTITION onceward.published_0_request_id_idx;
ALTER INDEX onceward.published_copies ATTACH PARTITION onceward.published_1_copy_of_idx;
ALTER INDEX onceward.published_of_request ATTACH PARTITION onceward.published_1_request_id_idx;
ALTER INDEX onceward.published_copies ATTACH PARTITION onceward.published_2_copy_of_idx;
ALTER INDEX onceward.published_of_request ATTACH PARTITION onceward.published_2_request_id_idx;
ALTER INDEX onceward.published_copies ATTACH PARTITION onceward.published_3_copy_of_idx;
ALTER INDEX onceward.published_of_request ATTACH PARTITION onceward.published_3_request_id_idx;
ALTER INDEX onceward.published_copies ATTACH PARTITION onceward.published_4_copy_of_idx;
ALTER INDEX onceward.published_of_request ATTACH PARTITION onceward.published_4_request_id_idx;
ALTER INDEX onceward.published_copies ATTACH PARTITION onceward.published_5_copy_of_idx;
ALTER INDEX onceward.published_of_request ATTACH PARTITION onceward.published_5_request_id_idx;
ALTER INDEX onceward.published_copies ATTACH PARTITION onceward.published_6_copy_of_idx;
ALTER INDEX onceward.published_of_request ATTACH PARTITION onceward.published_6_request_id_idx;
ALTER INDEX onceward.published_copies ATTACH PARTITION onceward.published_7_copy_of_idx;
ALTER INDEX onceward.published_of_request ATTACH PARTITION onceward.published_7_request_id_idx;
CREATE CONSTRAINT TRIGGER erasure_reaches_findings AFTER INSERT ON onceward.erasures DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION onceward.erase_findings();
CREATE CONSTRAINT TRIGGER erasure_reaches_published AFTER INSERT ON onceward.erasures DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN ((new.consumer = ''::text)) EXECUTE FUNCTION onceward.erase_published();
CREATE TRIGGER refuse_old_writer AFTER UPDATE ON onceward.entries FOR EACH ROW WHEN ((current_setting('ledger.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION onceward.refuse_old_writer();
CREATE TRIGGER refuse_old_writer AFTER UPDATE ON onceward.history FOR EACH ROW WHEN ((current_setting('ledger.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION onceward.refuse_old_writer();
CREATE TRIGGER refuse_old_writer AFTER INSERT OR UPDATE ON onceward.pauses FOR EACH ROW WHEN ((current_setting('ledger.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION onceward.refuse_old_writer();
CREATE TRIGGER refuse_old_writer AFTER INSERT OR UPDATE ON onceward.positions FOR EACH ROW WHEN ((current_setting('ledger.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION onceward.refuse_old_writer();
CREATE TRIGGER refuse_old_writer AFTER INSERT OR UPDATE ON onceward.reviews FOR EACH ROW WHEN ((current_setting('ledger.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION onceward.refuse_old_writer();
CREATE TRIGGER refuse_old_writer AFTER INSERT OR UPDATE ON onceward.tallies FOR EACH ROW WHEN ((current_setting('ledger.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION onceward.refuse_old_writer();
CREATE TRIGGER removal_reaches_jobs AFTER INSERT ON onceward.pauses FOR EACH ROW WHEN (new.removed) EXECUTE FUNCTION onceward.forget_removed();
CREATE TRIGGER unlogged_relay_joins AFTER INSERT ON onceward.relays FOR EACH ROW WHEN ((NOT new.keeps_log)) EXECUTE FUNCTION onceward.note_unlogged_relay();
CREATE TRIGGER unlogged_relay_leaves AFTER DELETE ON onceward.relays FOR EACH ROW WHEN ((NOT old.keeps_log)) EXECUTE FUNCTION onceward.note_unlogged_relay();
ALTER TABLE ONLY onceward.shards
    ADD CONSTRAINT shard_has_live_relay FOREIGN KEY (relay) REFERENCES onceward.relays(id) ON DELETE SET NULL;
REVOKE ALL ON FUNCTION onceward.erase_findings() FROM PUBLIC;
REVOKE ALL ON FUNCTION onceward.erase_published() FROM PUBLIC;
REVOKE ALL ON FUNCTION onceward.forget_removed() FROM PUBLIC;
REVOKE ALL ON FUNCTION onceward.note_unlogged_relay() FROM PUBLIC;
REVOKE ALL ON FUNCTION onceward.rotate_published(keep interval, at timestamp with time zone) FROM PUBLIC;
GRANT SELECT ON TABLE onceward.layout TO PUBLIC;
