-- Turns a schema that has had every migration, and has lost the tables that only the main schema has, into a shard.

ALTER TABLE onceward.reviews ALTER id DROP IDENTITY;
ALTER TABLE onceward.reviews ALTER id SET DEFAULT nextval('onceward.review_ids');
ALTER TABLE onceward.history ALTER id DROP IDENTITY;
ALTER TABLE onceward.history ALTER id SET DEFAULT nextval('onceward.delivery_ids');

-- Each transaction that changes the shard raises a watermark, here and in the main schema. The two copies
-- are on two nodes and commit together. So they differ only if one node has lost commits.
CREATE TABLE onceward.watermarks (
    -- It is above every delivery id that the transaction drew.
    mark     bigint NOT NULL,
    previous bigint NOT NULL DEFAULT 0,
    -- A consumer's own transactions raise slot 0. A caller's may stay open for long, and raises another.
    slot     integer NOT NULL,
    consumer text COLLATE "C" NOT NULL,
    CONSTRAINT watermark_id PRIMARY KEY (consumer, slot)
) WITH (fillfactor = 20);

-- Fails if the two copies differ, so that nothing commits on top of a loss. A null slot is a caller's.
CREATE FUNCTION onceward.raise_watermark(of_consumer text, of_shard integer, in_slot integer) RETURNS void LANGUAGE plpgsql AS $$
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
        SELECT array_agg(ARRAY[slot, mark]) INTO kept FROM onceward.watermarks WHERE consumer = of_consumer;
        PERFORM onceward.raise_watermark(of_consumer, of_shard, callers[i][1]::integer) FROM generate_subscripts(callers, 1) i
        WHERE NOT EXISTS (SELECT FROM generate_subscripts(kept, 1) j WHERE kept[j][1] = callers[i][1] AND kept[j][2] >= callers[i][2]);
    END IF;
    in_slot := coalesce(in_slot, 1 + pg_backend_pid() % 32);
    -- The unnest has Citus copy the row by way of the coordinator, and so commit in two phases. With VALUES, one worker would commit first.
    INSERT INTO onceward.watermarks AS w (consumer, slot, mark) SELECT of_consumer, in_slot, unnest(ARRAY[raised])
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

-- A recent copy of the consumer's positions. The shard has had all of its records below these, so a repair reads on from here.
CREATE TABLE onceward.covered (
    next_offset      bigint NOT NULL,
    record_partition integer NOT NULL,
    rewinds          integer NOT NULL,
    consumer         text COLLATE "C" NOT NULL,
    topic            text COLLATE "C" NOT NULL,
    topic_id         text NOT NULL,
    CONSTRAINT covered_id PRIMARY KEY (consumer, topic, record_partition)
) WITH (fillfactor = 20);

-- It runs with the caller's rights. The default privileges may have been narrowed, and sharding must need no new grant.
GRANT EXECUTE ON FUNCTION onceward.raise_watermark TO PUBLIC;
