-- Finds the delayed events of one request, so that one can be withdrawn among any number of others.
-- As with the indexes before it, `onceward migrate` builds it afterwards if the table is large.

DO $$
BEGIN
    IF pg_relation_size('onceward.outbox') <= 32 * 1024 * 1024 THEN
        CREATE INDEX IF NOT EXISTS outbox_timers ON onceward.outbox (request_id) WHERE not_before IS NOT NULL;
    ELSE
        RAISE WARNING 'the outbox is large, so index outbox_timers is not built yet; `onceward migrate` builds it without stopping writers';
    END IF;
END
$$;
