-- The ledger sends its writes together with their COMMIT. A write that finds the ledger other than it
-- must be calls this, so that the COMMIT is not run.
CREATE FUNCTION onceward.fail_check(problem text) RETURNS boolean LANGUAGE plpgsql VOLATILE AS $$
BEGIN
    RAISE USING ERRCODE = 'OW001', MESSAGE = problem;
END
$$;

-- The default privileges may have been narrowed, and an upgrade must need no new grant.
GRANT EXECUTE ON FUNCTION onceward.fail_check TO PUBLIC;

-- Says which of the record's headers are not stored, because they only repeat the entry's key or its event's
-- id, and whether its key is left out likewise. It is set only for an entry that succeeded at its first delivery.
ALTER TABLE onceward.entries ADD implied bytea;
ALTER TABLE onceward.runs ADD implied bytea;
