-- What a ledger's main schema gets when it is sharded, to turn away the programs that do not know of that.

CREATE FUNCTION onceward.refuse_unsharded() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RAISE object_not_in_prerequisite_state USING MESSAGE = CASE WHEN (SELECT moving FROM onceward.layout)
        THEN 'the ledger is being moved into shards; once `onceward migrate --move` has finished, restart this program'
        ELSE 'the ledger is now in shards; restart this program, and upgrade Onceward if that does not help. SQL of your own must read the schema of each shard' END;
END
$$;

CREATE FUNCTION onceward.refuse_unsharded_write() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM onceward.refuse_unsharded();
    RETURN NULL;
END
$$;

CREATE FUNCTION onceward.refuse_old_reader() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RAISE object_not_in_prerequisite_state USING MESSAGE = 'the ledger is in shards, which this program does not know; upgrade Onceward';
END
$$;

GRANT EXECUTE ON FUNCTION onceward.refuse_unsharded, onceward.refuse_old_reader TO PUBLIC;

-- Every program reads this at its start, and the first release does not set ledger.writer.
-- A migration shows only once every shard has it, so a program that needs it waits for that.
ALTER TABLE onceward.migrations RENAME TO applied_migrations;
CREATE VIEW onceward.migrations AS SELECT * FROM onceward.applied_migrations
WHERE CASE WHEN current_setting('ledger.writer', true) = 'on' THEN version_id <= (SELECT version FROM onceward.layout)
    ELSE onceward.refuse_old_reader() END;

-- How far each table has been copied. It goes at the end of the move.
CREATE TABLE onceward.move_cursors (
    copied     bigint NOT NULL DEFAULT 0,
    table_name text CONSTRAINT move_cursor_id PRIMARY KEY,
    -- The primary key of the last row that was read.
    last_key   jsonb
);
