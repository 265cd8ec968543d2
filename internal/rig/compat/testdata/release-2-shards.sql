CREATE SCHEMA onceward;
CREATE SCHEMA onceward_s0;
CREATE SCHEMA onceward_s1;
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
CREATE FUNCTION onceward.refuse_old_reader() RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE object_not_in_prerequisite_state USING MESSAGE = 'the ledger is in shards, which this program does not know; upgrade Onceward';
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
CREATE FUNCTION onceward.refuse_unsharded() RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE object_not_in_prerequisite_state USING MESSAGE = CASE WHEN (SELECT moving FROM onceward.layout)
        THEN 'the ledger is being moved into shards; once `onceward migrate --move` has finished, restart this program'
        ELSE 'the ledger is now in shards; restart this program, and upgrade Onceward if that does not help. SQL of your own must read the schema of each shard' END;
END
$$;
CREATE FUNCTION onceward.refuse_unsharded_write() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM onceward.refuse_unsharded();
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
CREATE FUNCTION onceward_s0.keep_heads(of_consumer text, names text[], times timestamp with time zone[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF EXISTS (SELECT FROM onceward.features WHERE consumer = of_consumer AND horizon IS NOT NULL) THEN
        INSERT INTO "onceward_s0".ages AS a (consumer, request_id, seen_at, look_at)
        SELECT of_consumer, name, max(coalesce(at, statement_timestamp())), least(max(at), statement_timestamp())
        FROM unnest(names, times) AS k (name, at) GROUP BY name ORDER BY name COLLATE "C"
        ON CONFLICT ON CONSTRAINT one_age_per_head DO UPDATE SET seen_at = excluded.seen_at WHERE a.seen_at < excluded.seen_at;
    END IF;
END
$$;
CREATE FUNCTION onceward_s0.raise_watermark(of_consumer text, of_shard integer, in_slot integer) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    raised bigint := nextval('onceward.delivery_ids');
    own bigint;
    known bigint;
    callers bigint[];
    kept bigint[];
BEGIN
    -- A lost cancel or import must stop the consumer too. The shard's copy is read second, and is behind only
    -- after a loss or in the middle of a commit. Raising that watermark tells which.
    IF in_slot = 0 THEN
        SELECT array_agg(ARRAY[slot, mark] ORDER BY slot) INTO callers FROM onceward.shard_watermarks
        WHERE consumer = of_consumer AND shard = of_shard AND slot > 0;
    END IF;
    IF callers IS NOT NULL THEN
        SELECT array_agg(ARRAY[slot, mark]) INTO kept FROM "onceward_s0".watermarks WHERE consumer = of_consumer;
        PERFORM "onceward_s0".raise_watermark(of_consumer, of_shard, callers[i][1]::integer) FROM generate_subscripts(callers, 1) i
        WHERE NOT EXISTS (SELECT FROM generate_subscripts(kept, 1) j WHERE kept[j][1] = callers[i][1] AND kept[j][2] >= callers[i][2]);
    END IF;
    in_slot := coalesce(in_slot, 1 + pg_backend_pid() % 32);
    -- The unnest has Citus copy the row by way of the coordinator, and so commit in two phases. With VALUES, one worker would commit first.
    INSERT INTO "onceward_s0".watermarks AS w (consumer, slot, mark) SELECT of_consumer, in_slot, unnest(ARRAY[raised])
    ON CONFLICT ON CONSTRAINT watermark_id DO UPDATE SET previous = w.mark, mark = greatest(w.mark + 1, excluded.mark)
    RETURNING previous, mark INTO own, raised;
    INSERT INTO onceward.shard_watermarks AS w (consumer, shard, slot, mark) VALUES (of_consumer, of_shard, in_slot, raised)
    ON CONFLICT ON CONSTRAINT shard_watermark_id DO UPDATE SET previous = w.mark, mark = excluded.mark
    RETURNING previous INTO known;
    IF own <> known THEN
        RAISE USING ERRCODE = 'OW001', MESSAGE = format('the watermark is %s in the shard, and %s in the main schema', own, known);
    END IF;
END
$$;
CREATE FUNCTION onceward_s1.keep_heads(of_consumer text, names text[], times timestamp with time zone[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF EXISTS (SELECT FROM onceward.features WHERE consumer = of_consumer AND horizon IS NOT NULL) THEN
        INSERT INTO "onceward_s1".ages AS a (consumer, request_id, seen_at, look_at)
        SELECT of_consumer, name, max(coalesce(at, statement_timestamp())), least(max(at), statement_timestamp())
        FROM unnest(names, times) AS k (name, at) GROUP BY name ORDER BY name COLLATE "C"
        ON CONFLICT ON CONSTRAINT one_age_per_head DO UPDATE SET seen_at = excluded.seen_at WHERE a.seen_at < excluded.seen_at;
    END IF;
END
$$;
CREATE FUNCTION onceward_s1.raise_watermark(of_consumer text, of_shard integer, in_slot integer) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    raised bigint := nextval('onceward.delivery_ids');
    own bigint;
    known bigint;
    callers bigint[];
    kept bigint[];
BEGIN
    -- A lost cancel or import must stop the consumer too. The shard's copy is read second, and is behind only
    -- after a loss or in the middle of a commit. Raising that watermark tells which.
    IF in_slot = 0 THEN
        SELECT array_agg(ARRAY[slot, mark] ORDER BY slot) INTO callers FROM onceward.shard_watermarks
        WHERE consumer = of_consumer AND shard = of_shard AND slot > 0;
    END IF;
    IF callers IS NOT NULL THEN
        SELECT array_agg(ARRAY[slot, mark]) INTO kept FROM "onceward_s1".watermarks WHERE consumer = of_consumer;
        PERFORM "onceward_s1".raise_watermark(of_consumer, of_shard, callers[i][1]::integer) FROM generate_subscripts(callers, 1) i
        WHERE NOT EXISTS (SELECT FROM generate_subscripts(kept, 1) j WHERE kept[j][1] = callers[i][1] AND kept[j][2] >= callers[i][2]);
    END IF;
    in_slot := coalesce(in_slot, 1 + pg_backend_pid() % 32);
    -- The unnest has Citus copy the row by way of the coordinator, and so commit in two phases. With VALUES, one worker would commit first.
    INSERT INTO "onceward_s1".watermarks AS w (consumer, slot, mark) SELECT of_consumer, in_slot, unnest(ARRAY[raised])
    ON CONFLICT ON CONSTRAINT watermark_id DO UPDATE SET previous = w.mark, mark = greatest(w.mark + 1, excluded.mark)
    RETURNING previous, mark INTO own, raised;
    INSERT INTO onceward.shard_watermarks AS w (consumer, shard, slot, mark) VALUES (of_consumer, of_shard, in_slot, raised)
    ON CONFLICT ON CONSTRAINT shard_watermark_id DO UPDATE SET previous = w.mark, mark = excluded.mark
    RETURNING previous INTO known;
    IF own <> known THEN
        RAISE USING ERRCODE = 'OW001', MESSAGE = format('the watermark is %s in the shard, and %s in the main schema', own, known);
    END IF;
END
$$;
CREATE TABLE onceward.accepted_logs (
    written_at bigint NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C"
);
CREATE VIEW onceward.ages AS
 SELECT refused.seen_at,
    refused.look_at,
    refused.consumer,
    refused.request_id
   FROM ( SELECT NULL::timestamp with time zone AS seen_at,
            NULL::timestamp with time zone AS look_at,
            NULL::text AS consumer,
            NULL::text AS request_id
          WHERE onceward.refuse_unsharded()
         OFFSET 0) refused;
CREATE TABLE onceward.applied_migrations (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
CREATE VIEW onceward.deliveries AS
 SELECT refused.id,
    refused.received_at,
    refused.record_time,
    refused.revision,
    refused.record_offset,
    refused.record_partition,
    refused.consumer,
    refused.request_id,
    refused.operation,
    refused.disposition,
    refused.event_id,
    refused.topic,
    refused.producer_version,
    refused.consumer_version
   FROM ( SELECT NULL::bigint AS id,
            NULL::timestamp with time zone AS received_at,
            NULL::timestamp with time zone AS record_time,
            NULL::bigint AS revision,
            NULL::bigint AS record_offset,
            NULL::integer AS record_partition,
            NULL::text AS consumer,
            NULL::text AS request_id,
            NULL::text AS operation,
            NULL::text AS disposition,
            NULL::text AS event_id,
            NULL::text AS topic,
            NULL::text AS producer_version,
            NULL::text AS consumer_version
          WHERE onceward.refuse_unsharded()
         OFFSET 0) refused;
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
CREATE VIEW onceward.entries AS
 SELECT refused.revision,
    refused.delivery_id,
    refused.turn,
    refused.created_at,
    refused.updated_at,
    refused.due_at,
    refused.attempts,
    refused.budget_from,
    refused.fence,
    refused.consumer,
    refused.request_id,
    refused.operation,
    refused.state,
    refused.outcome,
    refused.destination,
    refused.reason,
    refused.event_id,
    refused.fingerprint,
    refused.digest,
    refused.topic,
    refused.record_key,
    refused.headers,
    refused.payload,
    refused.decoded,
    refused.event_type,
    refused.line,
    refused.lane,
    refused.progress,
    refused.commit_state,
    refused.removed,
    refused.finish,
    refused.mend,
    refused.attempt_version,
    refused.fields,
    refused.implied,
    refused.blocked_since
   FROM ( SELECT NULL::bigint AS revision,
            NULL::bigint AS delivery_id,
            NULL::bigint AS turn,
            NULL::timestamp with time zone AS created_at,
            NULL::timestamp with time zone AS updated_at,
            NULL::timestamp with time zone AS due_at,
            NULL::integer AS attempts,
            NULL::integer AS budget_from,
            NULL::integer AS fence,
            NULL::text AS consumer,
            NULL::text AS request_id,
            NULL::text AS operation,
            NULL::text AS state,
            NULL::text AS outcome,
            NULL::text AS destination,
            NULL::text AS reason,
            NULL::text AS event_id,
            NULL::bytea AS fingerprint,
            NULL::bytea AS digest,
            NULL::text AS topic,
            NULL::bytea AS record_key,
            NULL::bytea AS headers,
            NULL::bytea AS payload,
            NULL::bytea AS decoded,
            NULL::text AS event_type,
            NULL::text AS line,
            NULL::text AS lane,
            NULL::jsonb AS progress,
            NULL::text AS commit_state,
            NULL::text AS removed,
            NULL::jsonb AS finish,
            NULL::jsonb AS mend,
            NULL::text AS attempt_version,
            NULL::jsonb AS fields,
            NULL::bytea AS implied,
            NULL::timestamp with time zone AS blocked_since
          WHERE onceward.refuse_unsharded()
         OFFSET 0) refused;
CREATE VIEW onceward.entries_due AS
 SELECT;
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
CREATE VIEW onceward.heads AS
 SELECT refused.consumer,
    refused.request_id,
    refused.settles_at
   FROM ( SELECT NULL::text AS consumer,
            NULL::text AS request_id,
            NULL::timestamp with time zone AS settles_at
          WHERE onceward.refuse_unsharded()
         OFFSET 0) refused;
CREATE VIEW onceward.history AS
 SELECT refused.id,
    refused.at,
    refused.revision,
    refused.duration,
    refused.number,
    refused.consumer,
    refused.request_id,
    refused.operation,
    refused.kind,
    refused.step,
    refused.failure_class,
    refused.repeat_safety,
    refused.commit_state,
    refused.risk,
    refused.state,
    refused.reason,
    refused.decided_by,
    refused.destination,
    refused.data
   FROM ( SELECT NULL::bigint AS id,
            NULL::timestamp with time zone AS at,
            NULL::bigint AS revision,
            NULL::interval AS duration,
            NULL::integer AS number,
            NULL::text AS consumer,
            NULL::text AS request_id,
            NULL::text AS operation,
            NULL::text AS kind,
            NULL::text AS step,
            NULL::text AS failure_class,
            NULL::text AS repeat_safety,
            NULL::text AS commit_state,
            NULL::text AS risk,
            NULL::text AS state,
            NULL::text AS reason,
            NULL::text AS decided_by,
            NULL::text AS destination,
            NULL::bytea AS data
          WHERE onceward.refuse_unsharded()
         OFFSET 0) refused;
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
CREATE VIEW onceward.migrations AS
 SELECT applied_migrations.id,
    applied_migrations.version_id,
    applied_migrations.is_applied,
    applied_migrations.tstamp
   FROM onceward.applied_migrations
  WHERE
        CASE
            WHEN (current_setting('ledger.writer'::text, true) = 'on'::text) THEN (applied_migrations.version_id <= ( SELECT layout.version
               FROM onceward.layout))
            ELSE onceward.refuse_old_reader()
        END;
ALTER TABLE onceward.applied_migrations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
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
CREATE VIEW onceward.places AS
 SELECT refused.revision,
    refused.written_at,
    refused.record_offset,
    refused.delivery_id,
    refused.accepts,
    refused.consumer,
    refused.request_id,
    refused.operation,
    refused.mark,
    refused.place
   FROM ( SELECT NULL::bigint AS revision,
            NULL::bigint AS written_at,
            NULL::bigint AS record_offset,
            NULL::bigint AS delivery_id,
            NULL::boolean AS accepts,
            NULL::text AS consumer,
            NULL::text AS request_id,
            NULL::text AS operation,
            NULL::bytea AS mark,
            NULL::jsonb AS place
          WHERE onceward.refuse_unsharded()
         OFFSET 0) refused;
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
CREATE VIEW onceward.retention AS
 SELECT refused.pruned_to,
    refused.folded_to,
    refused.consumer,
    refused.listed_to
   FROM ( SELECT NULL::bigint AS pruned_to,
            NULL::timestamp with time zone AS folded_to,
            NULL::text AS consumer,
            NULL::text AS listed_to
          WHERE onceward.refuse_unsharded()
         OFFSET 0) refused;
CREATE SEQUENCE onceward.review_ids
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE VIEW onceward.reviews AS
 SELECT refused.id,
    refused.opened_at,
    refused.closed_at,
    refused.revision,
    refused.record_offset,
    refused.record_partition,
    refused.consumer,
    refused.request_id,
    refused.operation,
    refused.kind,
    refused.reason,
    refused.resolution,
    refused.decided_by,
    refused.note,
    refused.digest,
    refused.diff,
    refused.event_id,
    refused.consumer_version,
    refused.topic,
    refused.record_key,
    refused.headers,
    refused.payload,
    refused.decoded,
    refused.removed,
    refused.record_time
   FROM ( SELECT NULL::bigint AS id,
            NULL::timestamp with time zone AS opened_at,
            NULL::timestamp with time zone AS closed_at,
            NULL::bigint AS revision,
            NULL::bigint AS record_offset,
            NULL::integer AS record_partition,
            NULL::text AS consumer,
            NULL::text AS request_id,
            NULL::text AS operation,
            NULL::text AS kind,
            NULL::text AS reason,
            NULL::text AS resolution,
            NULL::text AS decided_by,
            NULL::text AS note,
            NULL::bytea AS digest,
            NULL::jsonb AS diff,
            NULL::text AS event_id,
            NULL::text AS consumer_version,
            NULL::text AS topic,
            NULL::bytea AS record_key,
            NULL::bytea AS headers,
            NULL::bytea AS payload,
            NULL::bytea AS decoded,
            NULL::text AS removed,
            NULL::timestamp with time zone AS record_time
          WHERE onceward.refuse_unsharded()
         OFFSET 0) refused;
CREATE VIEW onceward.runs AS
 SELECT refused.revision,
    refused.ended_at,
    refused.run,
    refused.consumer,
    refused.request_id,
    refused.operation,
    refused.outcome,
    refused.destination,
    refused.reason,
    refused.progress,
    refused.attempt_version,
    refused.digest,
    refused.fingerprint,
    refused.event_id,
    refused.event_type,
    refused.record_key,
    refused.headers,
    refused.payload,
    refused.decoded,
    refused.fields,
    refused.removed,
    refused.implied
   FROM ( SELECT NULL::bigint AS revision,
            NULL::timestamp with time zone AS ended_at,
            NULL::integer AS run,
            NULL::text AS consumer,
            NULL::text AS request_id,
            NULL::text AS operation,
            NULL::text AS outcome,
            NULL::text AS destination,
            NULL::text AS reason,
            NULL::jsonb AS progress,
            NULL::text AS attempt_version,
            NULL::bytea AS digest,
            NULL::bytea AS fingerprint,
            NULL::text AS event_id,
            NULL::text AS event_type,
            NULL::bytea AS record_key,
            NULL::bytea AS headers,
            NULL::bytea AS payload,
            NULL::bytea AS decoded,
            NULL::jsonb AS fields,
            NULL::text AS removed,
            NULL::bytea AS implied
          WHERE onceward.refuse_unsharded()
         OFFSET 0) refused;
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
CREATE VIEW onceward.tallies AS
 SELECT refused.minute,
    refused.n,
    refused.backend,
    refused.consumer,
    refused.measure
   FROM ( SELECT NULL::timestamp with time zone AS minute,
            NULL::bigint AS n,
            NULL::integer AS backend,
            NULL::text AS consumer,
            NULL::text AS measure
          WHERE onceward.refuse_unsharded()
         OFFSET 0) refused;
CREATE VIEW onceward.unpruned AS
 SELECT refused.delivery_id,
    refused.since,
    refused.consumer
   FROM ( SELECT NULL::bigint AS delivery_id,
            NULL::timestamp with time zone AS since,
            NULL::text AS consumer
          WHERE onceward.refuse_unsharded()
         OFFSET 0) refused;
CREATE TABLE onceward_s0.ages (
    seen_at timestamp with time zone NOT NULL,
    look_at timestamp with time zone NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    request_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE onceward_s0.covered (
    next_offset bigint NOT NULL,
    record_partition integer NOT NULL,
    rewinds integer NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    topic text NOT NULL COLLATE pg_catalog."C",
    topic_id text NOT NULL
)
WITH (fillfactor='20');
CREATE TABLE onceward_s0.deliveries (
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
CREATE TABLE onceward_s0.entries (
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
ALTER TABLE ONLY onceward_s0.entries ALTER COLUMN payload SET COMPRESSION lz4;
ALTER TABLE ONLY onceward_s0.entries ALTER COLUMN decoded SET COMPRESSION lz4;
CREATE TABLE onceward_s0.heads (
    consumer text NOT NULL COLLATE pg_catalog."C",
    request_id text NOT NULL COLLATE pg_catalog."C",
    settles_at timestamp with time zone
);
CREATE TABLE onceward_s0.history (
    id bigint DEFAULT nextval('onceward.delivery_ids'::regclass) NOT NULL,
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
CREATE TABLE onceward_s0.places (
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
CREATE TABLE onceward_s0.retention (
    pruned_to bigint DEFAULT 0 NOT NULL,
    folded_to timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    listed_to text DEFAULT ''::text COLLATE pg_catalog."C"
)
WITH (fillfactor='20');
CREATE TABLE onceward_s0.reviews (
    id bigint DEFAULT nextval('onceward.review_ids'::regclass) NOT NULL,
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
CREATE TABLE onceward_s0.runs (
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
CREATE TABLE onceward_s0.shard_version (
    version bigint NOT NULL
);
CREATE TABLE onceward_s0.tallies (
    minute timestamp with time zone NOT NULL,
    n bigint NOT NULL,
    backend integer NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    measure text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='50');
CREATE TABLE onceward_s0.unpruned (
    delivery_id bigint NOT NULL,
    since timestamp with time zone NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE onceward_s0.watermarks (
    mark bigint NOT NULL,
    previous bigint DEFAULT 0 NOT NULL,
    slot integer NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='20');
CREATE TABLE onceward_s1.ages (
    seen_at timestamp with time zone NOT NULL,
    look_at timestamp with time zone NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    request_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE onceward_s1.covered (
    next_offset bigint NOT NULL,
    record_partition integer NOT NULL,
    rewinds integer NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    topic text NOT NULL COLLATE pg_catalog."C",
    topic_id text NOT NULL
)
WITH (fillfactor='20');
CREATE TABLE onceward_s1.deliveries (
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
CREATE TABLE onceward_s1.entries (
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
ALTER TABLE ONLY onceward_s1.entries ALTER COLUMN payload SET COMPRESSION lz4;
ALTER TABLE ONLY onceward_s1.entries ALTER COLUMN decoded SET COMPRESSION lz4;
CREATE TABLE onceward_s1.heads (
    consumer text NOT NULL COLLATE pg_catalog."C",
    request_id text NOT NULL COLLATE pg_catalog."C",
    settles_at timestamp with time zone
);
CREATE TABLE onceward_s1.history (
    id bigint DEFAULT nextval('onceward.delivery_ids'::regclass) NOT NULL,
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
CREATE TABLE onceward_s1.places (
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
CREATE TABLE onceward_s1.retention (
    pruned_to bigint DEFAULT 0 NOT NULL,
    folded_to timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    listed_to text DEFAULT ''::text COLLATE pg_catalog."C"
)
WITH (fillfactor='20');
CREATE TABLE onceward_s1.reviews (
    id bigint DEFAULT nextval('onceward.review_ids'::regclass) NOT NULL,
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
CREATE TABLE onceward_s1.runs (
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
CREATE TABLE onceward_s1.shard_version (
    version bigint NOT NULL
);
CREATE TABLE onceward_s1.tallies (
    minute timestamp with time zone NOT NULL,
    n bigint NOT NULL,
    backend integer NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    measure text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='50');
CREATE TABLE onceward_s1.unpruned (
    delivery_id bigint NOT NULL,
    since timestamp with time zone NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE onceward_s1.watermarks (
    mark bigint NOT NULL,
    previous bigint DEFAULT 0 NOT NULL,
    slot integer NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='20');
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
INSERT INTO onceward.accepted_logs VALUES
	(1614589206000000, 'mirror');
INSERT INTO onceward.applied_migrations VALUES
	(1, 0, true, '2027-01-01 05:17:35.808564'),
	(2, 1, true, '2027-01-01 05:17:35.818613'),
	(3, 2, true, '2027-01-01 05:17:35.858203'),
	(4, 3, true, '2027-01-01 05:17:35.86366'),
	(5, 4, true, '2027-01-01 05:17:35.866914'),
	(6, 5, true, '2027-01-01 05:17:35.87014'),
	(7, 6, true, '2027-01-01 05:17:35.877887'),
	(8, 7, true, '2027-01-01 05:17:35.881713'),
	(9, 8, true, '2027-01-01 05:17:35.890172'),
	(10, 9, true, '2027-01-01 05:17:35.922547'),
	(11, 10, true, '2027-01-01 05:17:35.930454'),
	(12, 11, true, '2027-01-01 05:17:35.935715'),
	(13, 12, true, '2027-01-01 05:17:35.94216'),
	(14, 13, true, '2027-01-01 05:17:35.950298'),
	(15, 14, true, '2027-01-01 05:17:35.962292');
INSERT INTO onceward.features VALUES
	('2021-03-01 09:00:00.030799+00', 'bill', 'finish', NULL, 0),
	('2021-03-01 09:00:00.030799+00', 'bill', 'keep_fields', NULL, 0),
	('2021-03-01 09:00:00.030799+00', 'bill', 'supersede', NULL, 0),
	('2021-03-01 09:00:00.605316+00', 'brief', 'retention_keys', '2021-03-11 09:00:00.717309+00', 1),
	('2021-04-10 09:00:00.814955+00', 'mirror', 'debezium_cdc', NULL, 0),
	('2021-04-10 09:00:00.893673+00', 'stock', 'decode_key', NULL, 0),
	('2021-04-10 09:00:00.893673+00', 'stock', 'identity', NULL, 0),
	('2021-04-10 09:00:00.893673+00', 'stock', 'tombstones', NULL, 0),
	('2021-04-10 09:00:00.893673+00', 'stock', 'topic_pattern', NULL, 0),
	('2021-04-10 09:00:02.243193+00', 'bill', 'cancel', NULL, 0);
INSERT INTO onceward.layout VALUES
	('2021-03-01 09:00:00.066072+00', 14, 2, false, 'ana', 'one server is too few', true);
INSERT INTO onceward.partings VALUES
	('2021-04-10 11:00:02.332059+00', '2021-04-10 11:00:02.332059+00', '2021-04-11 11:00:02.332059+00', 77, 1, 'bill'),
	('2021-04-10 11:00:02.46112+00', '2021-04-10 11:00:02.46112+00', '2021-04-11 11:00:02.46112+00', 94, 1, 'tardy');
INSERT INTO onceward.positions VALUES
	('stock', 'pattern:stock\..*', -1, 0, 0, 0, 0, '', '', false, 0),
	('stock', 'stock.eu', 0, 0, 0, 0, 1, 'U_eCz6QVfOzPTgqq7f-OQw', '', false, 2),
	('stock', 'stock.eu', 1, 0, 3, 0, 1, 'U_eCz6QVfOzPTgqq7f-OQw', 'stock', false, 2);
INSERT INTO onceward.shard_watermarks VALUES
	(86, 79, 0, 0, 'bill'),
	(7, 0, 1, 0, 'brief'),
	(91, 89, 1, 0, 'bill'),
	(11, 10, 0, 0, 'brief'),
	(18, 16, 0, 0, 'mirror'),
	(68, 0, 0, 0, 'checkout'),
	(70, 61, 1, 0, 'idle'),
	(95, 0, 1, 15, 'tardy'),
	(36, 34, 0, 0, 'stock'),
	(37, 35, 1, 0, 'stock'),
	(96, 0, 0, 0, 'tardy'),
	(98, 97, 1, 0, 'tardy'),
	(78, 66, 1, 13, 'bill');
INSERT INTO onceward.shards VALUES
	(0, NULL),
	(1, NULL),
	(2, NULL),
	(3, NULL),
	(4, NULL),
	(5, NULL),
	(6, NULL),
	(7, NULL),
	(8, NULL),
	(9, NULL),
	(10, NULL),
	(11, NULL),
	(12, NULL),
	(13, NULL),
	(14, NULL),
	(15, NULL),
	(16, NULL),
	(17, NULL),
	(18, NULL),
	(19, NULL),
	(20, NULL),
	(21, NULL),
	(22, NULL),
	(23, NULL),
	(24, NULL),
	(25, NULL),
	(26, NULL),
	(27, NULL),
	(28, NULL),
	(29, NULL),
	(30, NULL),
	(31, NULL),
	(32, NULL),
	(33, NULL),
	(34, NULL),
	(35, NULL),
	(36, NULL),
	(37, NULL),
	(38, NULL),
	(39, NULL),
	(40, NULL),
	(41, NULL),
	(42, NULL),
	(43, NULL),
	(44, NULL),
	(45, NULL),
	(46, NULL),
	(47, NULL),
	(48, NULL),
	(49, NULL),
	(50, NULL),
	(51, NULL),
	(52, NULL),
	(53, NULL),
	(54, NULL),
	(55, NULL),
	(56, NULL),
	(57, NULL),
	(58, NULL),
	(59, NULL),
	(60, NULL),
	(61, NULL),
	(62, NULL),
	(63, NULL);
INSERT INTO onceward_s0.covered VALUES
	(0, -1, 0, 'stock', 'pattern:stock\..*', ''),
	(0, 0, 1, 'stock', 'stock.eu', 'U_eCz6QVfOzPTgqq7f-OQw'),
	(3, 1, 1, 'stock', 'stock.eu', 'U_eCz6QVfOzPTgqq7f-OQw');
INSERT INTO onceward_s0.deliveries VALUES
	(1, '2021-03-01 09:00:00.030469+00', '2021-03-01 09:00:00.007109+00', 1, NULL, NULL, 'bill', 'moved', 'op', 'NEW', 'event moved', 'orders', 'p1', 'v1'),
	(12, '2021-04-10 09:00:00.814803+00', NULL, 100, NULL, NULL, 'mirror', 'moved', 'shop.public.customers', 'NEW', '', 'shop.public.customers', '', 'v1'),
	(14, '2021-04-10 09:00:00.830879+00', NULL, NULL, NULL, NULL, 'mirror', 'moved', NULL, 'INVALID', '', 'shop.public.customers', '', 'v1'),
	(17, '2021-04-10 09:00:00.850954+00', NULL, 101, NULL, NULL, 'mirror', 'moved', 'shop.public.customers', 'NEW_REVISION', '', 'shop.public.customers', '', 'v1'),
	(21, '2021-04-10 09:00:00.941952+00', '2021-04-10 09:00:00.856+00', 0, 0, 1, 'stock', 'raised', 'op', 'NEW', '', 'stock.eu', '', 'v1'),
	(22, '2021-04-10 09:00:00.941952+00', '2021-04-10 09:00:00.875+00', 1, 1, 1, 'stock', 'raised', 'op', 'NEW_REVISION', '', 'stock.eu', '', 'v1'),
	(31, '2021-04-10 09:00:02.106286+00', '2021-04-10 09:00:01.996+00', 2, 0, 1, 'stock', 'raised', 'op', 'NEW_REVISION', '', 'stock.eu', '', 'v1'),
	(52, '2021-04-10 09:00:02.194237+00', '2021-04-10 09:00:02.190875+00', 1, NULL, NULL, 'bill', 'R0', 'op', 'NEW', 'event R0', 'orders', 'p1', 'v1'),
	(55, '2021-04-10 09:00:02.1988+00', '2021-04-10 09:00:02.195758+00', 1, NULL, NULL, 'bill', 'R1', 'op', 'NEW', 'event R1', 'orders', 'p1', 'v1'),
	(57, '2021-04-10 09:00:02.205348+00', '2021-04-10 09:00:02.199777+00', 1, NULL, NULL, 'bill', 'R1', 'op', 'IDENTITY_CONFLICT', 'event R1 6', 'orders', 'p1', 'v1'),
	(67, '2021-04-10 09:00:02.247276+00', NULL, 0, NULL, NULL, 'checkout', '24d4b96f58da6d4a8512313bbd02a28e:k1', 'once', 'NEW', '', '', '', 'v1');
INSERT INTO onceward_s0.entries VALUES
	(1, 1, 1, '2021-03-01 09:00:00.023314+00', '2021-03-01 09:00:00.023314+00', NULL, 1, 0, 0, 'bill', 'moved', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'event moved', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x6d6f766564', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000b6576656e74206d6f7665640000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30332d30315430393a30303a30302e3030373130395a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f726571756573746964000000056d6f7665640000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000b6576656e74206d6f766564', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, '{"cents": 5}', NULL, NULL),
	(100, 12, 12, '2021-04-10 09:00:00.806665+00', '2021-04-10 09:00:00.806665+00', NULL, 1, 0, 0, 'mirror', 'moved', 'shop.public.customers', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\xda196a6d9af2ece1582d07245aee19f7578befe91dbe1e75c0dc86cc4befd7d5', '\x75cd220b196aa2cb65aad32a08b8774442a960218578de378bb843510e02458b', 'shop.public.customers', '\x7b226964223a226d6f766564227d', '\x0000000e6f6e6365776172645f7461626c65000000107075626c69632e637573746f6d657273000000106f6e6365776172645f726f775f6b65790000000e7b226964223a226d6f766564227d', '\x7b226f70223a2263222c226166746572223a7b226e6f746573223a2261227d2c22736f75726365223a7b22636f6e6e6563746f72223a22706f737467726573716c222c226e616d65223a2273686f70222c22736368656d61223a227075626c6963222c227461626c65223a22637573746f6d657273222c226c736e223a3130302c2274735f6d73223a313631343538393230353030307d7d', '\x7b226e6f746573223a2261227d', 'insert', NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(101, 17, 17, '2021-04-10 09:00:00.849435+00', '2021-04-10 09:00:00.849435+00', NULL, 1, 0, 0, 'mirror', 'moved', 'shop.public.customers', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\x9648e93349a20255d86981b626dc617ff7d5bf2ffce1f9e49a4ffdd50470619d', '\x1ec2f2ec51c6e759cc2d694190a41b609e22786fdf49120e1cd046b806e50e01', 'shop.public.customers', '\x7b226964223a226d6f766564227d', '\x0000000e6f6e6365776172645f7461626c65000000107075626c69632e637573746f6d657273000000106f6e6365776172645f726f775f6b65790000000e7b226964223a226d6f766564227d', '\x7b226f70223a2275222c226166746572223a7b226e6f746573223a2262227d2c22736f75726365223a7b22636f6e6e6563746f72223a22706f737467726573716c222c226e616d65223a2273686f70222c22736368656d61223a227075626c6963222c227461626c65223a22637573746f6d657273222c226c736e223a312c2274735f6d73223a313631343538393230363030307d7d', '\x7b226e6f746573223a2262227d', 'update', NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(0, 21, 21, '2021-04-10 09:00:00.938837+00', '2021-04-10 09:00:00.938837+00', NULL, 1, 0, 0, 'stock', 'raised', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\x0b20a5cd2b3563087215fdf37725d9eac38507b6aebf5a71e575a579e6e2b08f', '\xad12b880c1df665bf9034cffe4fa0e364f150ce5cee7f709733c3a3e5655ca10', 'stock.eu', NULL, NULL, '\x7b226c656674223a337d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '\x8000', NULL),
	(1, 22, 22, '2021-04-10 09:00:00.938837+00', '2021-04-10 09:00:00.938837+00', NULL, 1, 0, 0, 'stock', 'raised', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\xbecb81d1980eeb8bf4379f2687d4e1117372071bb6d86d6bf9d146ed1100c1ce', '\xda057f2c0c73b25d2b6c1871f8e7f09f545462fb1cb85117a919bd6136ccdc28', 'stock.eu', NULL, NULL, '\x7b226c656674223a327d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '\x8000', NULL),
	(2, 31, 31, '2021-04-10 09:00:02.102833+00', '2021-04-10 09:00:02.102833+00', NULL, 1, 0, 0, 'stock', 'raised', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\xea1508821beac85b3e06dbe67f80de99ec60e24eaf246c030cc892aa0bd38266', '\x2f016963e5c83df342541aca619ced62468d500a42f8eb5d8cc5da5690d871fe', 'stock.eu', NULL, NULL, '\x7b226c656674223a317d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '\x8000', NULL),
	(1, 55, 55, '2021-04-10 09:00:02.197379+00', '2021-04-10 09:00:02.197379+00', NULL, 1, 0, 0, 'bill', 'R1', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', 'event R1', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x5231', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000086576656e742052310000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31305430393a30303a30322e3139353735385a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000252310000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000086576656e74205231', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, '{"cents": 5}', NULL, NULL),
	(0, 67, 67, '2021-04-10 09:00:02.246422+00', '2021-04-10 09:00:02.246422+00', NULL, 1, 0, 0, 'checkout', '24d4b96f58da6d4a8512313bbd02a28e:k1', 'once', 'RECORDED', 'SUCCEEDED', '', '', '', '\x90f12fdb1a3c5cefdaf4ac06ee1ce8ff592cf07ada03e2181b2314552003eaa9', '\x90f12fdb1a3c5cefdaf4ac06ee1ce8ff592cf07ada03e2181b2314552003eaa9', '', NULL, NULL, '\x485454502f312e312032303120437265617465640d0a436f6e74656e742d4c656e6774683a20360d0a4c6f636174696f6e3a202f6f72646572732f6b310d0a0d0a6d61646520ff', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 52, 52, '2021-04-10 09:00:02.192616+00', '2021-04-10 11:00:02.418056+00', '2021-04-10 12:00:02.418056+00', 2, 0, 1, 'bill', 'R0', 'op', 'PENDING', NULL, '', 'not now', 'event R0', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x5230', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000086576656e742052300000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31305430393a30303a30322e3139303837355a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000252300000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000086576656e74205230', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, 'v1', '{"cents": 5}', NULL, NULL);
INSERT INTO onceward_s0.heads VALUES
	('bill', 'moved', NULL),
	('mirror', 'moved', NULL),
	('stock', 'raised', NULL),
	('bill', 'R0', NULL),
	('bill', 'R1', NULL),
	('checkout', '24d4b96f58da6d4a8512313bbd02a28e:k1', NULL);
INSERT INTO onceward_s0.history VALUES
	(53, '2021-04-10 09:00:02.194468+00', 1, '00:00:00.000325', 1, 'bill', 'R0', 'op', 'attempt', '', 'TRANSIENT', '', 'NOT_COMMITTED', '', 'PENDING', 'not now', '', NULL, NULL),
	(85, '2021-04-10 11:00:02.420597+00', 1, '00:00:00.00064', 2, 'bill', 'R0', 'op', 'attempt', '', 'TRANSIENT', '', 'NOT_COMMITTED', '', 'PENDING', 'not now', '', NULL, NULL);
INSERT INTO onceward_s0.places VALUES
	(100, 1614589205000000, -1, 12, false, 'mirror', 'moved', 'shop.public.customers', '\x56328088ae004a0c8534d1d4f8a86a61', '{"at": 1614589205000000, "topic": "shop.public.customers", "change": {"lsn": 100, "kind": "insert"}, "offset": -1, "arrival": 12, "revision": 100}'),
	(NULL, 1614589206000000, -1, 14, false, 'mirror', 'moved', 'shop.public.customers', '\x770d04978e2d35436f10e12c7b9bf1ec', '{"at": 1614589206000000, "topic": "shop.public.customers", "change": {"lsn": 1, "kind": "update"}, "offset": -1, "arrival": 14, "revision": -1}'),
	(101, 1614589206000000, -1, 17, true, 'mirror', 'moved', 'shop.public.customers', '\x770d04978e2d35436f10e12c7b9bf1ec', '{"at": 1614589206000000, "topic": "shop.public.customers", "change": {"lsn": 1, "kind": "update"}, "offset": -1, "arrival": 14, "revision": 101}'),
	(0, 1618045200856000, 0, 21, false, 'stock', 'raised', 'op', '\xad12b880c1df665bf9034cffe4fa0e36', '{"at": 1618045200856000, "topic": "stock.eu", "offset": 0, "arrival": 21, "revision": 0, "partition": 1}'),
	(1, 1618045200875000, 1, 22, false, 'stock', 'raised', 'op', '\xda057f2c0c73b25d2b6c1871f8e7f09f', '{"at": 1618045200875000, "topic": "stock.eu", "offset": 1, "arrival": 22, "revision": 1, "partition": 1}'),
	(2, 1618045201996000, 0, 31, false, 'stock', 'raised', 'op', '\x2f016963e5c83df342541aca619ced62', '{"at": 1618045201996000, "topic": "stock.eu", "offset": 0, "arrival": 31, "rewinds": 1, "revision": 2, "partition": 1}');
INSERT INTO onceward_s0.retention VALUES
	(4, '2021-03-31 09:00:00.717309+00', 'brief', NULL);
INSERT INTO onceward_s0.reviews VALUES
	(1, '2021-04-10 09:00:00.83365+00', '2021-04-10 09:00:00.851256+00', NULL, NULL, NULL, 'mirror', 'moved', NULL, 'invalid', 'it cannot be put in order: the source server has changed, or was restored: this change is later than the row''s last one, and its LSN is not higher; retry it if it is the newer, and else dismiss it', 'retry', 'ana', 'I have looked', '\x1e9406b2173e26051d5f2c7205caaee050c9e5aa32b41bbf95f9662ec0346888', NULL, '', 'v1', 'shop.public.customers', '\x7b226964223a226d6f766564227d', '\x0000000e6f6e6365776172645f7461626c65000000107075626c69632e637573746f6d657273000000106f6e6365776172645f726f775f6b65790000000e7b226964223a226d6f766564227d', '\x7b226f70223a2275222c226166746572223a7b226e6f746573223a2262227d2c22736f75726365223a7b22636f6e6e6563746f72223a22706f737467726573716c222c226e616d65223a2273686f70222c22736368656d61223a227075626c6963222c227461626c65223a22637573746f6d657273222c226c736e223a312c2274735f6d73223a313631343538393230363030307d7d', '\x7b226e6f746573223a2262227d', NULL, NULL),
	(2, '2021-04-10 09:00:02.072116+00', NULL, NULL, 0, 0, 'stock', NULL, NULL, 'gap', 'topic stock.eu, partition 0 was read up to offset 0, and has since been truncated, or deleted and made again', NULL, NULL, NULL, NULL, NULL, '', 'v1', 'stock.eu', NULL, NULL, NULL, NULL, NULL, NULL),
	(3, '2021-04-10 09:00:02.073429+00', NULL, NULL, 0, 1, 'stock', NULL, NULL, 'gap', 'topic stock.eu, partition 1 was read up to offset 2, and has since been truncated, or deleted and made again', NULL, NULL, NULL, NULL, NULL, '', 'v1', 'stock.eu', NULL, NULL, NULL, NULL, NULL, NULL),
	(4, '2021-04-10 09:00:02.205715+00', NULL, 1, NULL, NULL, 'bill', 'R1', 'op', 'conflict', 'the payload differs from the stored one in cents', NULL, NULL, NULL, '\xb9fe0bfef842faa1a1a517e58ab4c7b4729582021ae916194608cf80ca324e15', '[{"field": "cents", "stored": "5", "received": "6"}]', 'event R1 6', 'v1', 'orders', '\x5231', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f69640000000a6576656e7420523120360000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31305430393a30303a30322e3139393737375a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000252310000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f757569640000000a6576656e742052312036', '\x7b2263656e7473223a367d', NULL, NULL, '2021-04-10 09:00:02.199777+00'),
	(6, '2021-04-10 11:00:02.335497+00', '2021-04-10 11:00:02.332059+00', NULL, NULL, NULL, 'bill', NULL, NULL, 'gap', 'the main schema and shards [1] no longer had the same commits', 'rewind', 'ana', 'after the outage', NULL, NULL, '', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(11, '2021-04-10 11:00:02.463688+00', '2021-04-10 11:00:02.46112+00', NULL, NULL, NULL, 'tardy', NULL, NULL, 'gap', 'the main schema and shards [1] no longer had the same commits', 'rewind', 'ana', 'after the outage', NULL, NULL, '', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO onceward_s0.shard_version VALUES
	(14);
INSERT INTO onceward_s0.tallies VALUES
	('2021-03-01 09:00:00+00', 1, 29449, 'bill', 'NEW'),
	('2021-03-01 09:00:00+00', 1, 29449, 'bill', 'RECORDED'),
	('1970-01-01 00:00:00+00', 1, 0, 'brief', 'FORGOTTEN'),
	('1970-01-01 00:00:00+00', 1615453200717309, 0, 'brief', 'HORIZON'),
	('1970-01-01 00:00:00+00', 0, 0, 'brief', 'RECORDED'),
	('1970-01-01 00:00:00+00', 1, 0, 'brief', 'NEW'),
	('2021-04-10 09:00:00+00', 1, 29449, 'mirror', 'NEW'),
	('2021-04-10 09:00:00+00', 1, 29449, 'mirror', 'INVALID'),
	('2021-04-10 09:00:00+00', 1, 29449, 'mirror', 'NEW_REVISION'),
	('2021-04-10 09:00:00+00', 2, 29449, 'mirror', 'RECORDED'),
	('2021-04-10 09:00:00+00', 1, 29452, 'stock', 'NEW'),
	('2021-04-10 09:00:00+00', 2, 29452, 'stock', 'NEW_REVISION'),
	('2021-04-10 09:00:00+00', 3, 29452, 'stock', 'RECORDED'),
	('2021-04-10 09:00:00+00', 1, 29452, 'bill', 'UNFINISHED'),
	('2021-04-10 09:00:00+00', 2, 29452, 'bill', 'NEW'),
	('2021-04-10 09:00:00+00', 1, 29452, 'bill', 'RECORDED'),
	('2021-04-10 09:00:00+00', 1, 29452, 'bill', 'IDENTITY_CONFLICT'),
	('2021-04-10 09:00:00+00', 1, 29452, 'checkout', 'RECORDED'),
	('2021-04-10 09:00:00+00', 1, 29452, 'checkout', 'NEW');
INSERT INTO onceward_s0.watermarks VALUES
	(11, 10, 0, 'brief'),
	(18, 16, 0, 'mirror'),
	(36, 34, 0, 'stock'),
	(68, 0, 0, 'checkout'),
	(86, 79, 0, 'bill'),
	(96, 0, 0, 'tardy');
INSERT INTO onceward_s1.covered VALUES
	(0, -1, 0, 'stock', 'pattern:stock\..*', ''),
	(0, 0, 1, 'stock', 'stock.eu', 'U_eCz6QVfOzPTgqq7f-OQw'),
	(3, 1, 1, 'stock', 'stock.eu', 'U_eCz6QVfOzPTgqq7f-OQw');
INSERT INTO onceward_s1.deliveries VALUES
	(32, '2021-04-10 09:00:02.106431+00', '2021-04-10 09:00:02.011+00', 1, 1, 1, 'stock', 'deleted', 'op', 'NEW', '', 'stock.eu', '', 'v1'),
	(33, '2021-04-10 09:00:02.106431+00', '2021-04-10 09:00:02.03+00', 2, 2, 1, 'stock', 'deleted', 'op', 'NEW_REVISION', '', 'stock.eu', '', 'v1'),
	(38, '2021-04-10 09:00:02.162053+00', '2021-04-10 09:00:02.155427+00', 1, NULL, NULL, 'bill', 'R2', 'op', 'NEW', 'event R2', 'orders', 'p1', 'v1'),
	(41, '2021-04-10 09:00:02.167054+00', '2021-04-10 09:00:02.163961+00', 1, NULL, NULL, 'bill', 'R3', 'op', 'NEW', 'event R3', 'orders', 'p1', 'v1'),
	(44, '2021-04-10 09:00:02.171455+00', '2021-04-10 09:00:02.168136+00', 1, NULL, NULL, 'bill', 'R4', 'op', 'NEW', 'event R4', 'orders', 'p1', 'v1'),
	(48, '2021-04-10 09:00:02.186974+00', '2021-04-10 09:00:02.184043+00', 1, NULL, NULL, 'bill', 'R5', 'op', 'NEW', 'event R5', 'orders', 'p1', 'v1'),
	(59, '2021-04-10 09:00:02.209865+00', '2021-04-10 09:00:02.206829+00', 1, NULL, NULL, 'idle', 'R2', 'op', 'NEW', 'event R2', 'orders', 'p1', 'v1'),
	(62, '2021-04-10 09:00:02.214091+00', '2021-04-10 09:00:02.211235+00', 1, NULL, NULL, 'tardy', 'R2', 'op', 'NEW', 'event R2', 'orders', 'p1', 'v1');
INSERT INTO onceward_s1.entries VALUES
	(1, 32, 32, '2021-04-10 09:00:02.102833+00', '2021-04-10 09:00:02.102833+00', NULL, 1, 0, 0, 'stock', 'deleted', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\xea1508821beac85b3e06dbe67f80de99ec60e24eaf246c030cc892aa0bd38266', '\x2f016963e5c83df342541aca619ced62468d500a42f8eb5d8cc5da5690d871fe', 'stock.eu', NULL, NULL, '\x7b226c656674223a317d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '\x8000', NULL),
	(2, 33, 33, '2021-04-10 09:00:02.102833+00', '2021-04-10 09:00:02.102833+00', NULL, 1, 0, 0, 'stock', 'deleted', 'op', 'RECORDED', 'SUCCEEDED', 'row 1', '', '', '\x35c0995bcef8634ab224b1811ccb934664f74c0e1ef04a57bb25034018e97c2b', '\x8ce86a6ae65d3692e7305e2c58ac62eebd97d3d943e093f577da25c36988246b', 'stock.eu', NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '\x8000', NULL),
	(1, 38, 38, '2021-04-10 09:00:02.159217+00', '2021-04-10 11:00:02.387164+00', '2021-04-10 12:00:02.387164+00', 2, 0, 2, 'bill', 'R2', 'op', 'PENDING', NULL, '', 'not now', 'event R2', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x5232', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000086576656e742052320000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31305430393a30303a30322e3135353432375a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000252320000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000086576656e74205232', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"parted": true, "found_absent": true}', NULL, NULL, NULL, NULL, 'v1', '{"cents": 5}', NULL, NULL),
	(1, 48, 48, '2021-04-10 09:00:02.185987+00', '2021-04-10 11:00:02.41917+00', NULL, 1, 0, 3, 'bill', 'R5', 'op', 'NEEDS_REVIEW', NULL, '', 'the outcome is REJECTED; a node of the database lost commits, and another may have kept the writes of Finish; choose succeeded if they are there, and else confirm that and retry', 'event R5', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x5235', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000086576656e742052350000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31305430393a30303a30322e3138343034335a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000252350000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000086576656e74205235', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"parted": true}', NULL, NULL, '{"reason": "declined", "outcome": "REJECTED", "attempts": 1}', NULL, NULL, '{"cents": 5}', NULL, NULL),
	(1, 41, 41, '2021-04-10 09:00:02.166041+00', '2021-04-10 11:00:02.423555+00', NULL, 1, 0, 2, 'bill', 'R3', 'op', 'NEEDS_REVIEW', NULL, '', 'a node of the database lost commits, and another may have kept the handler''s writes; the lookup failed: mismatch', 'event R3', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x5233', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000086576656e742052330000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31305430393a30303a30322e3136333936315a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000252330000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000086576656e74205233', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"parted": true}', 'UNKNOWN', NULL, NULL, NULL, NULL, '{"cents": 5}', NULL, NULL),
	(1, 44, 44, '2021-04-10 09:00:02.170511+00', '2021-04-10 11:00:02.452783+00', '2021-04-10 11:00:02.452783+00', 1, 0, 4, 'bill', 'R4', 'op', 'FINISHING', NULL, '', 'ana decided: retry, confirming that it had no effect (it is not there)', 'event R4', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x5234', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000086576656e742052340000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31305430393a30303a30322e3136383133365a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000252340000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000086576656e74205234', '\x7b2263656e7473223a357d', NULL, NULL, NULL, 'finish', '{"parted": true}', NULL, NULL, '{"reason": "declined", "outcome": "REJECTED", "attempts": 1, "confirmed": true, "budget_from": 1}', NULL, NULL, '{"cents": 5}', NULL, NULL),
	(1, 59, 59, '2021-04-10 09:00:02.20858+00', '2021-04-10 09:00:02.20858+00', '2021-04-10 10:00:02.20858+00', 1, 0, 0, 'idle', 'R2', 'op', 'PENDING', NULL, '', 'not now', 'event R2', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x5232', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000086576656e742052320000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31305430393a30303a30322e3230363832395a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000252320000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000086576656e74205232', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1, 62, 62, '2021-04-10 09:00:02.213161+00', '2021-04-10 11:00:02.485095+00', NULL, 1, 0, 2, 'tardy', 'R2', 'op', 'NEEDS_REVIEW', NULL, '', 'a node of the database lost commits, and another may have kept the handler''s writes; the handler has no lookup', 'event R2', '\x7e9543ae294d60d05d69611f25b1f02c555af195fe29d17893cab240eaf2afc9', '\x9d362f5611f13bebaf1670c115a9099d4a28b8b15916c104fac5e7bd3cfabe27', 'orders', '\x5232', '\x0000000e63655f7370656376657273696f6e00000003312e300000000563655f6964000000086576656e742052320000000963655f736f75726365000000086f6e6365776172640000000763655f74797065000000026f700000000763655f74696d650000001b323032312d30342d31305430393a30303a30322e3231313233355a0000000c636f6e74656e742d74797065000000106170706c69636174696f6e2f6a736f6e0000000c63655f7265717565737469640000000252320000000b63655f7265766973696f6e00000001310000000c63655f6f7065726174696f6e000000026f700000001263655f70726f647563657276657273696f6e000000027031000000175f77617465726d696c6c5f6d6573736167655f75756964000000086576656e74205232', '\x7b2263656e7473223a357d', NULL, NULL, NULL, '', '{"parted": true, "applies_late": true}', 'UNKNOWN', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO onceward_s1.heads VALUES
	('stock', 'deleted', NULL),
	('bill', 'R2', NULL),
	('bill', 'R3', NULL),
	('bill', 'R4', NULL),
	('bill', 'R5', NULL),
	('idle', 'R2', NULL),
	('tardy', 'R2', NULL),
	('bill', 'R16', NULL);
INSERT INTO onceward_s1.history VALUES
	(39, '2021-04-10 09:00:02.162329+00', 1, '00:00:00.000968', 1, 'bill', 'R2', 'op', 'attempt', '', 'TRANSIENT', '', 'NOT_COMMITTED', '', 'PENDING', 'not now', '', NULL, NULL),
	(42, '2021-04-10 09:00:02.167146+00', 1, '00:00:00.0004', 1, 'bill', 'R3', 'op', 'attempt', '', 'TRANSIENT', '', 'NOT_COMMITTED', '', 'PENDING', 'not now', '', NULL, NULL),
	(46, '2021-04-10 09:00:02.182641+00', 1, '00:00:00.000547', 1, 'bill', 'R4', 'op', 'finish', '', 'TRANSIENT', '', 'NOT_COMMITTED', '', 'FINISHING', 'not now', '', NULL, NULL),
	(50, '2021-04-10 09:00:02.190082+00', 1, '00:00:00.000187', 1, 'bill', 'R5', 'op', 'finish', '', 'TRANSIENT', '', 'NOT_COMMITTED', '', 'FINISHING', 'not now', '', NULL, NULL),
	(60, '2021-04-10 09:00:02.209943+00', 1, '00:00:00.000258', 1, 'idle', 'R2', 'op', 'attempt', '', 'TRANSIENT', '', 'NOT_COMMITTED', '', 'PENDING', 'not now', '', NULL, NULL),
	(63, '2021-04-10 09:00:02.214171+00', 1, '00:00:00.000189', 1, 'tardy', 'R2', 'op', 'attempt', '', 'TRANSIENT', '', 'NOT_COMMITTED', '', 'PENDING', 'not now', '', NULL, NULL),
	(65, '2021-04-10 09:00:02.243305+00', 1, '00:00:00', 0, 'bill', 'R16', 'op', 'cancel', '', '', '', '', '', '', 'cancelled by ana: the customer asked', 'ana', NULL, NULL),
	(82, '2021-04-10 11:00:02.388032+00', 1, '00:00:00.000255', 0, 'bill', 'R2', 'op', 'lookup', '', '', '', 'NOT_COMMITTED', '', 'PENDING', 'the lookup found no effect', '', NULL, NULL),
	(83, '2021-04-10 11:00:02.388032+00', 1, '00:00:00.000268', 2, 'bill', 'R2', 'op', 'attempt', '', 'TRANSIENT', '', 'NOT_COMMITTED', '', 'PENDING', 'not now', '', NULL, NULL),
	(88, '2021-04-10 11:00:02.42524+00', 1, '00:00:00.004565', 0, 'bill', 'R3', 'op', 'lookup', '', '', '', 'UNKNOWN', '', 'NEEDS_REVIEW', 'the lookup failed: mismatch', '', NULL, NULL),
	(90, '2021-04-10 11:00:02.453242+00', 1, '00:00:00', 0, 'bill', 'R4', 'op', 'decision', '', '', '', '', '', 'FINISHING', 'ana decided: retry, confirming that it had no effect (it is not there)', 'ana', NULL, NULL);
INSERT INTO onceward_s1.places VALUES
	(1, 1618045202011000, 1, 32, false, 'stock', 'deleted', 'op', '\x2f016963e5c83df342541aca619ced62', '{"at": 1618045202011000, "topic": "stock.eu", "offset": 1, "arrival": 32, "rewinds": 1, "revision": 1, "partition": 1}'),
	(2, 1618045202030000, 2, 33, false, 'stock', 'deleted', 'op', '\x8ce86a6ae65d3692e7305e2c58ac62ee', '{"at": 1618045202030000, "topic": "stock.eu", "offset": 2, "arrival": 33, "rewinds": 1, "revision": 2, "partition": 1}');
INSERT INTO onceward_s1.retention VALUES
	(0, '2021-03-31 09:00:00.717309+00', 'brief', NULL);
INSERT INTO onceward_s1.reviews VALUES
	(8, '2021-04-10 11:00:02.419932+00', NULL, 1, NULL, NULL, 'bill', 'R5', 'op', 'unknown', 'the outcome is REJECTED; a node of the database lost commits, and another may have kept the writes of Finish; choose succeeded if they are there, and else confirm that and retry', NULL, NULL, NULL, NULL, NULL, 'event R5', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(9, '2021-04-10 11:00:02.424453+00', NULL, 1, NULL, NULL, 'bill', 'R3', 'op', 'unknown', 'a node of the database lost commits, and another may have kept the handler''s writes; the lookup failed: mismatch', NULL, NULL, NULL, NULL, NULL, 'event R3', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(7, '2021-04-10 11:00:02.377464+00', '2021-04-10 11:00:02.452487+00', 1, NULL, NULL, 'bill', 'R4', 'op', 'unknown', 'the outcome is REJECTED; a node of the database lost commits, and another may have kept the writes of Finish; choose succeeded if they are there, and else confirm that and retry', 'retry', 'ana', 'it is not there', NULL, NULL, 'event R4', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL),
	(12, '2021-04-10 11:00:02.485635+00', NULL, 1, NULL, NULL, 'tardy', 'R2', 'op', 'unknown', 'a node of the database lost commits, and another may have kept the handler''s writes; the handler has no lookup', NULL, NULL, NULL, NULL, NULL, 'event R2', 'v1', '', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO onceward_s1.shard_version VALUES
	(14);
INSERT INTO onceward_s1.tallies VALUES
	('1970-01-01 00:00:00+00', 1611997200598622, 0, 'brief', 'HORIZON'),
	('2021-04-10 09:00:00+00', 1, 29452, 'stock', 'NEW'),
	('2021-04-10 09:00:00+00', 1, 29452, 'stock', 'NEW_REVISION'),
	('2021-04-10 09:00:00+00', 2, 29452, 'stock', 'RECORDED'),
	('2021-04-10 09:00:00+00', 4, 29452, 'bill', 'UNFINISHED'),
	('2021-04-10 09:00:00+00', 4, 29452, 'bill', 'NEW'),
	('2021-04-10 09:00:00+00', 1, 29452, 'idle', 'NEW'),
	('2021-04-10 09:00:00+00', 1, 29452, 'idle', 'UNFINISHED'),
	('2021-04-10 09:00:00+00', 1, 29452, 'tardy', 'NEW'),
	('2021-04-10 09:00:00+00', 1, 29452, 'tardy', 'UNFINISHED');
INSERT INTO onceward_s1.watermarks VALUES
	(91, 89, 0, 'bill'),
	(95, 0, 15, 'tardy'),
	(98, 97, 0, 'tardy'),
	(7, 0, 0, 'brief'),
	(37, 35, 0, 'stock'),
	(61, 0, 0, 'idle'),
	(78, 66, 13, 'bill');
INSERT INTO public.delivered VALUES
	(1, 'bill', '{"Topic":"orders","Key":"bW92ZWQ=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgbW92ZWQ="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wMy0wMVQwOTowMDowMC4wMDcxMDla"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"bW92ZWQ="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgbW92ZWQ="}],"Decoded":null,"Time":"2021-03-01T09:00:00.007109Z","Position":null}'),
	(2, 'brief', '{"Topic":"orders","Key":"Zm9yZ290dGVu","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgZm9yZ290dGVu"},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wMy0wMVQwOTowMDowMC41MzYxNTNa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"Zm9yZ290dGVu"},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgZm9yZ290dGVu"}],"Decoded":null,"Time":"2021-03-01T09:00:00.536153Z","Position":null}'),
	(3, 'mirror', '{"Topic":"shop.public.customers","Key":"eyJpZCI6Im1vdmVkIn0=","Value":"eyJvcCI6ImMiLCJhZnRlciI6eyJub3RlcyI6ImEifSwic291cmNlIjp7ImNvbm5lY3RvciI6InBvc3RncmVzcWwiLCJuYW1lIjoic2hvcCIsInNjaGVtYSI6InB1YmxpYyIsInRhYmxlIjoiY3VzdG9tZXJzIiwibHNuIjoxMDAsInRzX21zIjoxNjE0NTg5MjA1MDAwfX0=","Headers":null,"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(4, 'mirror', '{"Topic":"shop.public.customers","Key":"eyJpZCI6Im1vdmVkIn0=","Value":"eyJvcCI6InUiLCJhZnRlciI6eyJub3RlcyI6ImIifSwic291cmNlIjp7ImNvbm5lY3RvciI6InBvc3RncmVzcWwiLCJuYW1lIjoic2hvcCIsInNjaGVtYSI6InB1YmxpYyIsInRhYmxlIjoiY3VzdG9tZXJzIiwibHNuIjoxLCJ0c19tcyI6MTYxNDU4OTIwNjAwMH19","Headers":null,"Decoded":null,"Time":"0001-01-01T00:00:00Z","Position":null}'),
	(5, 'stock', '{"Topic":"stock.eu","Key":"cmFpc2Vk","Value":"eyJsZWZ0IjoxfQ==","Headers":null,"Decoded":null,"Time":"2021-04-10T09:00:01.996Z","Position":{"Partition":1,"Offset":0}}'),
	(6, 'stock', '{"Topic":"stock.eu","Key":"ZGVsZXRlZA==","Value":"eyJsZWZ0IjoxfQ==","Headers":null,"Decoded":null,"Time":"2021-04-10T09:00:02.011Z","Position":{"Partition":1,"Offset":1}}'),
	(7, 'stock', '{"Topic":"stock.eu","Key":"ZGVsZXRlZA==","Value":null,"Headers":null,"Decoded":null,"Time":"2021-04-10T09:00:02.03Z","Position":{"Partition":1,"Offset":2}}'),
	(8, 'bill', '{"Topic":"orders","Key":"UjI=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgUjI="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMFQwOTowMDowMi4xNTU0Mjda"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"UjI="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgUjI="}],"Decoded":null,"Time":"2021-04-10T09:00:02.155427Z","Position":null}'),
	(9, 'bill', '{"Topic":"orders","Key":"UjM=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgUjM="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMFQwOTowMDowMi4xNjM5NjFa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"UjM="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgUjM="}],"Decoded":null,"Time":"2021-04-10T09:00:02.163961Z","Position":null}'),
	(10, 'bill', '{"Topic":"orders","Key":"UjQ=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgUjQ="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMFQwOTowMDowMi4xNjgxMzZa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"UjQ="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgUjQ="}],"Decoded":null,"Time":"2021-04-10T09:00:02.168136Z","Position":null}'),
	(11, 'bill', '{"Topic":"orders","Key":"UjU=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgUjU="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMFQwOTowMDowMi4xODQwNDNa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"UjU="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgUjU="}],"Decoded":null,"Time":"2021-04-10T09:00:02.184043Z","Position":null}'),
	(12, 'bill', '{"Topic":"orders","Key":"UjA=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgUjA="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMFQwOTowMDowMi4xOTA4NzVa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"UjA="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgUjA="}],"Decoded":null,"Time":"2021-04-10T09:00:02.190875Z","Position":null}'),
	(13, 'bill', '{"Topic":"orders","Key":"UjE=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgUjE="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMFQwOTowMDowMi4xOTU3NTha"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"UjE="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgUjE="}],"Decoded":null,"Time":"2021-04-10T09:00:02.195758Z","Position":null}'),
	(14, 'bill', '{"Topic":"orders","Key":"UjE=","Value":"eyJjZW50cyI6Nn0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgUjEgNg=="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMFQwOTowMDowMi4xOTk3Nzda"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"UjE="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgUjEgNg=="}],"Decoded":null,"Time":"2021-04-10T09:00:02.199777Z","Position":null}'),
	(15, 'idle', '{"Topic":"orders","Key":"UjI=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgUjI="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMFQwOTowMDowMi4yMDY4Mjla"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"UjI="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgUjI="}],"Decoded":null,"Time":"2021-04-10T09:00:02.206829Z","Position":null}'),
	(16, 'tardy', '{"Topic":"orders","Key":"UjI=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgUjI="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMFQwOTowMDowMi4yMTEyMzVa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"UjI="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgUjI="}],"Decoded":null,"Time":"2021-04-10T09:00:02.211235Z","Position":null}'),
	(17, 'bill', '{"Topic":"orders","Key":"UjY=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgUjY="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMFQxMTowMDowMi4yOTcwOTNa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"UjY="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgUjY="}],"Decoded":null,"Time":"2021-04-10T11:00:02.297093Z","Position":null}'),
	(18, 'tardy', '{"Topic":"orders","Key":"UjM=","Value":"eyJjZW50cyI6NX0=","Headers":[{"Name":"ce_specversion","Value":"MS4w"},{"Name":"ce_id","Value":"ZXZlbnQgUjM="},{"Name":"ce_source","Value":"b25jZXdhcmQ="},{"Name":"ce_type","Value":"b3A="},{"Name":"ce_time","Value":"MjAyMS0wNC0xMFQxMTowMDowMi4zMDk1MDBa"},{"Name":"content-type","Value":"YXBwbGljYXRpb24vanNvbg=="},{"Name":"ce_requestid","Value":"UjM="},{"Name":"ce_revision","Value":"MQ=="},{"Name":"ce_operation","Value":"b3A="},{"Name":"ce_producerversion","Value":"cDE="},{"Name":"_watermill_message_uuid","Value":"ZXZlbnQgUjM="}],"Decoded":null,"Time":"2021-04-10T11:00:02.3095Z","Position":null}');
INSERT INTO public.dumped VALUES
	('2021-04-10 11:00:17.979337+00');
INSERT INTO public.effects VALUES
	(1, 'bill moved|1|op run 1', '{"cents":5}'),
	(2, 'brief forgotten|1|op run 1', '{"cents":5}'),
	(3, 'mirror moved|100|shop.public.customers run 1', '{"notes":"a"}'),
	(4, 'mirror moved|101|shop.public.customers run 1', '{"notes":"b"}'),
	(5, 'stock raised|0|op run 1', '{"left":3}'),
	(6, 'stock raised|1|op run 1', '{"left":2}'),
	(7, 'stock raised|2|op run 1', '{"left":1}'),
	(8, 'stock deleted|1|op run 1', '{"left":1}'),
	(9, 'stock deleted|2|op run 1', ''),
	(17, 'bill R1|1|op run 1', '{"cents":5}'),
	(20, 'checkout k1', 'one book'),
	(21, 'idle R2|1|op run 1', '{"cents":5}'),
	(22, 'bill R6|1|op run 1', '{"cents":5}'),
	(23, 'tardy R3|1|op run 1', '{"cents":5}');
SELECT pg_catalog.setval('onceward.delivery_ids', 98, true);
SELECT pg_catalog.setval('onceward.job_runs_id_seq', 1, false);
SELECT pg_catalog.setval('onceward.migrations_id_seq', 15, true);
SELECT pg_catalog.setval('onceward.outbox_id_seq', 1, false);
SELECT pg_catalog.setval('onceward.pauses_id_seq', 1, false);
SELECT pg_catalog.setval('onceward.republications_id_seq', 1, false);
SELECT pg_catalog.setval('onceward.review_ids', 12, true);
SELECT pg_catalog.setval('public.delivered_id_seq', 18, true);
SELECT pg_catalog.setval('public.effects_id_seq', 25, true);
ALTER TABLE ONLY onceward.accepted_logs
    ADD CONSTRAINT accepted_log_id PRIMARY KEY (consumer);
ALTER TABLE ONLY onceward.discards
    ADD CONSTRAINT discard_id PRIMARY KEY (id);
ALTER TABLE ONLY onceward.erasures
    ADD CONSTRAINT erasure_id PRIMARY KEY (request_id, consumer, erased_at);
ALTER TABLE ONLY onceward.features
    ADD CONSTRAINT feature_id PRIMARY KEY (consumer, feature);
ALTER TABLE ONLY onceward.job_runs
    ADD CONSTRAINT job_run_id PRIMARY KEY (id);
ALTER TABLE ONLY onceward.marks
    ADD CONSTRAINT mark_id PRIMARY KEY (consumer, id);
ALTER TABLE ONLY onceward.applied_migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY onceward.queue_items
    ADD CONSTRAINT one_item_per_revision PRIMARY KEY (consumer, request_id, revision);
ALTER TABLE ONLY onceward.layout
    ADD CONSTRAINT one_layout PRIMARY KEY (single);
ALTER TABLE ONLY onceward.notifications
    ADD CONSTRAINT one_notification_per_cause PRIMARY KEY (kind, cause);
ALTER TABLE ONLY onceward.notifier
    ADD CONSTRAINT one_notifier PRIMARY KEY (single);
ALTER TABLE ONLY onceward.positions
    ADD CONSTRAINT one_position_per_partition PRIMARY KEY (consumer, topic, record_partition);
ALTER TABLE ONLY onceward.published_state
    ADD CONSTRAINT one_published_state PRIMARY KEY (single);
ALTER TABLE ONLY onceward.outbox
    ADD CONSTRAINT outbox_id PRIMARY KEY (id);
ALTER TABLE ONLY onceward.partings
    ADD CONSTRAINT parting_id PRIMARY KEY (consumer, shard);
ALTER TABLE ONLY onceward.pauses
    ADD CONSTRAINT pause_id PRIMARY KEY (id);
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
ALTER TABLE ONLY onceward.shards
    ADD CONSTRAINT shard_id PRIMARY KEY (shard);
ALTER TABLE ONLY onceward.shard_watermarks
    ADD CONSTRAINT shard_watermark_id PRIMARY KEY (consumer, shard, slot);
ALTER TABLE ONLY onceward_s0.covered
    ADD CONSTRAINT covered_id PRIMARY KEY (consumer, topic, record_partition);
ALTER TABLE onceward_s0.entries
    ADD CONSTRAINT decided_only_finishes CHECK (
CASE
    WHEN (finish IS NULL) THEN (state <> 'FINISHING'::text)
    ELSE ((state = ANY (ARRAY['FINISHING'::text, 'NEEDS_REVIEW'::text])) OR (NOT (outcome IS DISTINCT FROM (finish ->> 'outcome'::text))))
END) NOT VALID;
ALTER TABLE ONLY onceward_s0.deliveries
    ADD CONSTRAINT delivery_id PRIMARY KEY (consumer, id);
ALTER TABLE ONLY onceward_s0.history
    ADD CONSTRAINT history_id PRIMARY KEY (consumer, request_id, operation, revision, id);
ALTER TABLE onceward_s0.history
    ADD CONSTRAINT known_history_kind CHECK ((kind = ANY (ARRAY['start'::text, 'attempt'::text, 'lookup'::text, 'compensation'::text, 'late'::text, 'decision'::text, 'finish'::text, 'cancel'::text, 'signal'::text, 'redo'::text]))) NOT VALID;
ALTER TABLE onceward_s0.entries
    ADD CONSTRAINT known_outcome CHECK ((outcome = ANY (ARRAY['SUCCEEDED'::text, 'REJECTED'::text, 'FAILED'::text, 'COMPENSATED'::text, 'SKIPPED'::text, 'CANCELLED'::text]))) NOT VALID;
ALTER TABLE onceward_s0.entries
    ADD CONSTRAINT known_state CHECK ((state = ANY (ARRAY['PENDING'::text, 'STARTED'::text, 'PARTIALLY_COMPLETED'::text, 'AWAITING'::text, 'NEEDS_RECONCILIATION'::text, 'NEEDS_REVIEW'::text, 'FINISHING'::text, 'RECORDED'::text]))) NOT VALID;
ALTER TABLE ONLY onceward_s0.ages
    ADD CONSTRAINT one_age_per_head PRIMARY KEY (consumer, request_id);
ALTER TABLE ONLY onceward_s0.entries
    ADD CONSTRAINT one_entry_per_key PRIMARY KEY (consumer, request_id, operation, revision);
ALTER TABLE ONLY onceward_s0.heads
    ADD CONSTRAINT one_head_per_request PRIMARY KEY (consumer, request_id);
ALTER TABLE ONLY onceward_s0.places
    ADD CONSTRAINT one_place_per_key UNIQUE (consumer, request_id, operation, revision);
ALTER TABLE ONLY onceward_s0.reviews
    ADD CONSTRAINT one_review_per_finding UNIQUE (consumer, digest);
ALTER TABLE ONLY onceward_s0.runs
    ADD CONSTRAINT one_row_per_run PRIMARY KEY (consumer, request_id, operation, revision, run);
ALTER TABLE ONLY onceward_s0.tallies
    ADD CONSTRAINT one_tally_per_backend PRIMARY KEY (consumer, measure, minute, backend);
ALTER TABLE ONLY onceward_s0.places
    ADD CONSTRAINT place_id PRIMARY KEY (consumer, request_id, operation, mark, written_at, record_offset, delivery_id);
ALTER TABLE ONLY onceward_s0.retention
    ADD CONSTRAINT retention_id PRIMARY KEY (consumer);
ALTER TABLE ONLY onceward_s0.reviews
    ADD CONSTRAINT review_id PRIMARY KEY (id);
ALTER TABLE ONLY onceward_s0.shard_version
    ADD CONSTRAINT shard_version_id PRIMARY KEY (version);
ALTER TABLE onceward_s0.entries
    ADD CONSTRAINT under_way_is_due CHECK (((state = ANY (ARRAY['PENDING'::text, 'RECORDED'::text, 'NEEDS_REVIEW'::text, 'FINISHING'::text])) OR (due_at IS NOT NULL))) NOT VALID;
ALTER TABLE ONLY onceward_s0.unpruned
    ADD CONSTRAINT unpruned_id PRIMARY KEY (consumer, delivery_id);
ALTER TABLE ONLY onceward_s0.watermarks
    ADD CONSTRAINT watermark_id PRIMARY KEY (consumer, slot);
ALTER TABLE ONLY onceward_s1.covered
    ADD CONSTRAINT covered_id PRIMARY KEY (consumer, topic, record_partition);
ALTER TABLE onceward_s1.entries
    ADD CONSTRAINT decided_only_finishes CHECK (
CASE
    WHEN (finish IS NULL) THEN (state <> 'FINISHING'::text)
    ELSE ((state = ANY (ARRAY['FINISHING'::text, 'NEEDS_REVIEW'::text])) OR (NOT (outcome IS DISTINCT FROM (finish ->> 'outcome'::text))))
END) NOT VALID;
ALTER TABLE ONLY onceward_s1.deliveries
    ADD CONSTRAINT delivery_id PRIMARY KEY (consumer, id);
ALTER TABLE ONLY onceward_s1.history
    ADD CONSTRAINT history_id PRIMARY KEY (consumer, request_id, operation, revision, id);
ALTER TABLE onceward_s1.history
    ADD CONSTRAINT known_history_kind CHECK ((kind = ANY (ARRAY['start'::text, 'attempt'::text, 'lookup'::text, 'compensation'::text, 'late'::text, 'decision'::text, 'finish'::text, 'cancel'::text, 'signal'::text, 'redo'::text]))) NOT VALID;
ALTER TABLE onceward_s1.entries
    ADD CONSTRAINT known_outcome CHECK ((outcome = ANY (ARRAY['SUCCEEDED'::text, 'REJECTED'::text, 'FAILED'::text, 'COMPENSATED'::text, 'SKIPPED'::text, 'CANCELLED'::text]))) NOT VALID;
ALTER TABLE onceward_s1.entries
    ADD CONSTRAINT known_state CHECK ((state = ANY (ARRAY['PENDING'::text, 'STARTED'::text, 'PARTIALLY_COMPLETED'::text, 'AWAITING'::text, 'NEEDS_RECONCILIATION'::text, 'NEEDS_REVIEW'::text, 'FINISHING'::text, 'RECORDED'::text]))) NOT VALID;
ALTER TABLE ONLY onceward_s1.ages
    ADD CONSTRAINT one_age_per_head PRIMARY KEY (consumer, request_id);
ALTER TABLE ONLY onceward_s1.entries
    ADD CONSTRAINT one_entry_per_key PRIMARY KEY (consumer, request_id, operation, revision);
ALTER TABLE ONLY onceward_s1.heads
    ADD CONSTRAINT one_head_per_request PRIMARY KEY (consumer, request_id);
ALTER TABLE ONLY onceward_s1.places
    ADD CONSTRAINT one_place_per_key UNIQUE (consumer, request_id, operation, revision);
ALTER TABLE ONLY onceward_s1.reviews
    ADD CONSTRAINT one_review_per_finding UNIQUE (consumer, digest);
ALTER TABLE ONLY onceward_s1.runs
    ADD CONSTRAINT one_row_per_run PRIMARY KEY (consumer, request_id, operation, revision, run);
ALTER TABLE ONLY onceward_s1.tallies
    ADD CONSTRAINT one_tally_per_backend PRIMARY KEY (consumer, measure, minute, backend);
ALTER TABLE ONLY onceward_s1.places
    ADD CONSTRAINT place_id PRIMARY KEY (consumer, request_id, operation, mark, written_at, record_offset, delivery_id);
ALTER TABLE ONLY onceward_s1.retention
    ADD CONSTRAINT retention_id PRIMARY KEY (consumer);
ALTER TABLE ONLY onceward_s1.reviews
    ADD CONSTRAINT review_id PRIMARY KEY (id);
ALTER TABLE ONLY onceward_s1.shard_version
    ADD CONSTRAINT shard_version_id PRIMARY KEY (version);
ALTER TABLE onceward_s1.entries
    ADD CONSTRAINT under_way_is_due CHECK (((state = ANY (ARRAY['PENDING'::text, 'RECORDED'::text, 'NEEDS_REVIEW'::text, 'FINISHING'::text])) OR (due_at IS NOT NULL))) NOT VALID;
ALTER TABLE ONLY onceward_s1.unpruned
    ADD CONSTRAINT unpruned_id PRIMARY KEY (consumer, delivery_id);
ALTER TABLE ONLY onceward_s1.watermarks
    ADD CONSTRAINT watermark_id PRIMARY KEY (consumer, slot);
CREATE UNIQUE INDEX one_pause_at_a_time ON onceward.pauses USING btree (consumer) WHERE (resumed_at IS NULL);
CREATE INDEX outbox_delayed ON onceward.outbox USING btree (not_before, id) WHERE (not_before IS NOT NULL);
CREATE INDEX outbox_due ON onceward.outbox USING btree (enqueued_at) WHERE (not_before IS NULL);
CREATE INDEX outbox_held ON onceward.outbox USING hash (record_key) WHERE held;
CREATE INDEX outbox_refused ON onceward.outbox USING btree (id) WHERE (refusal IS NOT NULL);
CREATE INDEX outbox_timers ON onceward.outbox USING btree (request_id) WHERE (not_before IS NOT NULL);
CREATE INDEX outbox_xid ON onceward.outbox USING btree (xid);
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
CREATE INDEX ages_of_lines ON onceward_s0.ages USING btree (consumer, look_at) WHERE (request_id < ' '::text);
CREATE INDEX ages_of_requests ON onceward_s0.ages USING btree (consumer, look_at) WHERE (request_id >= ' '::text);
CREATE INDEX deliveries_repeats ON onceward_s0.deliveries USING btree (consumer, request_id, record_offset) WHERE (disposition = ANY (ARRAY['DUPLICATE_SKIPPED'::text, 'IN_PROGRESS'::text, 'IDENTITY_CONFLICT'::text]));
CREATE INDEX deliveries_unusual ON onceward_s0.deliveries USING btree (consumer, id) WHERE (disposition = ANY (ARRAY['IDENTITY_CONFLICT'::text, 'STALE_REVISION'::text, 'INVALID'::text]));
CREATE INDEX entries_due ON onceward_s0.entries USING btree (consumer, lane, due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX entries_in_line ON onceward_s0.entries USING btree (consumer, line, turn) WHERE ((line IS NOT NULL) AND (state <> 'RECORDED'::text));
CREATE INDEX entries_that_count ON onceward_s0.entries USING btree (consumer, request_id, operation, COALESCE(outcome, ''::text), ((revision + 0))) WHERE ((revision > 1) AND (COALESCE(outcome, ''::text) = ANY (ARRAY[''::text, 'SUCCEEDED'::text])));
CREATE INDEX entries_unfinished ON onceward_s0.entries USING btree (consumer, request_id, turn) WHERE (state <> 'RECORDED'::text);
CREATE INDEX entries_without_effect ON onceward_s0.entries USING btree (consumer, request_id, operation, revision) WHERE (outcome <> 'SUCCEEDED'::text);
CREATE UNIQUE INDEX one_open_review_per_entry ON onceward_s0.reviews USING btree (consumer, request_id, operation, revision) WHERE ((closed_at IS NULL) AND (kind = ANY (ARRAY['failed'::text, 'unknown'::text])));
CREATE INDEX places_accepted ON onceward_s0.places USING btree (consumer, written_at) WHERE accepts;
CREATE INDEX reviews_escalations ON onceward_s0.reviews USING btree (consumer, opened_at) WHERE (kind = ANY (ARRAY['failed'::text, 'unknown'::text]));
CREATE INDEX reviews_of_position ON onceward_s0.reviews USING btree (consumer, COALESCE(record_offset, ('-1'::integer)::bigint)) WHERE (kind = 'invalid'::text);
CREATE INDEX reviews_of_request ON onceward_s0.reviews USING btree (request_id, consumer);
CREATE INDEX reviews_open ON onceward_s0.reviews USING btree (id) WHERE (closed_at IS NULL);
CREATE INDEX reviews_to_forget ON onceward_s0.reviews USING btree (consumer, closed_at) WHERE ((closed_at IS NOT NULL) AND (request_id IS NULL) AND (kind = 'invalid'::text));
CREATE INDEX reviews_to_prune ON onceward_s0.reviews USING btree (consumer, closed_at) WHERE ((closed_at IS NOT NULL) AND (removed IS NULL));
CREATE INDEX unpruned_by_age ON onceward_s0.unpruned USING btree (consumer, since);
CREATE INDEX ages_of_lines ON onceward_s1.ages USING btree (consumer, look_at) WHERE (request_id < ' '::text);
CREATE INDEX ages_of_requests ON onceward_s1.ages USING btree (consumer, look_at) WHERE (request_id >= ' '::text);
CREATE INDEX deliveries_repeats ON onceward_s1.deliveries USING btree (consumer, request_id, record_offset) WHERE (disposition = ANY (ARRAY['DUPLICATE_SKIPPED'::text, 'IN_PROGRESS'::text, 'IDENTITY_CONFLICT'::text]));
CREATE INDEX deliveries_unusual ON onceward_s1.deliveries USING btree (consumer, id) WHERE (disposition = ANY (ARRAY['IDENTITY_CONFLICT'::text, 'STALE_REVISION'::text, 'INVALID'::text]));
CREATE INDEX entries_due ON onceward_s1.entries USING btree (consumer, lane, due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX entries_in_line ON onceward_s1.entries USING btree (consumer, line, turn) WHERE ((line IS NOT NULL) AND (state <> 'RECORDED'::text));
CREATE INDEX entries_that_count ON onceward_s1.entries USING btree (consumer, request_id, operation, COALESCE(outcome, ''::text), ((revision + 0))) WHERE ((revision > 1) AND (COALESCE(outcome, ''::text) = ANY (ARRAY[''::text, 'SUCCEEDED'::text])));
CREATE INDEX entries_unfinished ON onceward_s1.entries USING btree (consumer, request_id, turn) WHERE (state <> 'RECORDED'::text);
CREATE INDEX entries_without_effect ON onceward_s1.entries USING btree (consumer, request_id, operation, revision) WHERE (outcome <> 'SUCCEEDED'::text);
CREATE UNIQUE INDEX one_open_review_per_entry ON onceward_s1.reviews USING btree (consumer, request_id, operation, revision) WHERE ((closed_at IS NULL) AND (kind = ANY (ARRAY['failed'::text, 'unknown'::text])));
CREATE INDEX places_accepted ON onceward_s1.places USING btree (consumer, written_at) WHERE accepts;
CREATE INDEX reviews_escalations ON onceward_s1.reviews USING btree (consumer, opened_at) WHERE (kind = ANY (ARRAY['failed'::text, 'unknown'::text]));
CREATE INDEX reviews_of_position ON onceward_s1.reviews USING btree (consumer, COALESCE(record_offset, ('-1'::integer)::bigint)) WHERE (kind = 'invalid'::text);
CREATE INDEX reviews_of_request ON onceward_s1.reviews USING btree (request_id, consumer);
CREATE INDEX reviews_open ON onceward_s1.reviews USING btree (id) WHERE (closed_at IS NULL);
CREATE INDEX reviews_to_forget ON onceward_s1.reviews USING btree (consumer, closed_at) WHERE ((closed_at IS NOT NULL) AND (request_id IS NULL) AND (kind = 'invalid'::text));
CREATE INDEX reviews_to_prune ON onceward_s1.reviews USING btree (consumer, closed_at) WHERE ((closed_at IS NOT NULL) AND (removed IS NULL));
CREATE INDEX unpruned_by_age ON onceward_s1.unpruned USING btree (consumer, since);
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
CREATE TRIGGER refuse_old_writer AFTER INSERT OR UPDATE ON onceward.pauses FOR EACH ROW WHEN ((current_setting('ledger.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION onceward.refuse_old_writer();
CREATE TRIGGER refuse_old_writer AFTER INSERT OR UPDATE ON onceward.positions FOR EACH ROW WHEN ((current_setting('ledger.writer'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION onceward.refuse_old_writer();
CREATE TRIGGER refuse_unsharded INSTEAD OF INSERT OR DELETE OR UPDATE ON onceward.ages FOR EACH ROW EXECUTE FUNCTION onceward.refuse_unsharded_write();
CREATE TRIGGER refuse_unsharded INSTEAD OF INSERT OR DELETE OR UPDATE ON onceward.deliveries FOR EACH ROW EXECUTE FUNCTION onceward.refuse_unsharded_write();
CREATE TRIGGER refuse_unsharded INSTEAD OF INSERT OR DELETE OR UPDATE ON onceward.entries FOR EACH ROW EXECUTE FUNCTION onceward.refuse_unsharded_write();
CREATE TRIGGER refuse_unsharded INSTEAD OF INSERT OR DELETE OR UPDATE ON onceward.heads FOR EACH ROW EXECUTE FUNCTION onceward.refuse_unsharded_write();
CREATE TRIGGER refuse_unsharded INSTEAD OF INSERT OR DELETE OR UPDATE ON onceward.history FOR EACH ROW EXECUTE FUNCTION onceward.refuse_unsharded_write();
CREATE TRIGGER refuse_unsharded INSTEAD OF INSERT OR DELETE OR UPDATE ON onceward.places FOR EACH ROW EXECUTE FUNCTION onceward.refuse_unsharded_write();
CREATE TRIGGER refuse_unsharded INSTEAD OF INSERT OR DELETE OR UPDATE ON onceward.retention FOR EACH ROW EXECUTE FUNCTION onceward.refuse_unsharded_write();
CREATE TRIGGER refuse_unsharded INSTEAD OF INSERT OR DELETE OR UPDATE ON onceward.reviews FOR EACH ROW EXECUTE FUNCTION onceward.refuse_unsharded_write();
CREATE TRIGGER refuse_unsharded INSTEAD OF INSERT OR DELETE OR UPDATE ON onceward.runs FOR EACH ROW EXECUTE FUNCTION onceward.refuse_unsharded_write();
CREATE TRIGGER refuse_unsharded INSTEAD OF INSERT OR DELETE OR UPDATE ON onceward.tallies FOR EACH ROW EXECUTE FUNCTION onceward.refuse_unsharded_write();
CREATE TRIGGER refuse_unsharded INSTEAD OF INSERT OR DELETE OR UPDATE ON onceward.unpruned FOR EACH ROW EXECUTE FUNCTION onceward.refuse_unsharded_write();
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
