-- The ledger sends its writes together with their COMMIT. A write that finds the ledger other than it
-- must be calls this, so that the COMMIT is not run.
CREATE FUNCTION onceward.fail_check(problem text) RETURNS boolean LANGUAGE plpgsql VOLATILE AS $$
BEGIN
    RAISE USING ERRCODE = 'OW001', MESSAGE = problem;
END
$$;

-- The default privileges may have been narrowed, and an upgrade must need no new grant.
GRANT EXECUTE ON FUNCTION onceward.fail_check TO PUBLIC;
