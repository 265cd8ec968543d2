package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

func TestRoundTripsAndStatementsAreCountedOnTheWire(t *testing.T) {
	t.Parallel()
	err := withRig(t.Context(), options{scale: 1}, func(s *scope) {
		address, wire := s.behindProxy(s.postgres().url, 0)
		conn, err := pgconn.Connect(s.ctx, address)
		s.must(err)
		s.cleanup(func() { _ = conn.Close(s.ctx) })
		expect := func(what string, trips, statements int64, err error) {
			s.must(err)
			if gotTrips, gotStatements := wire.RoundTrips.Swap(0), wire.Statements.Swap(0); gotTrips != trips || gotStatements != statements {
				t.Errorf("%s made %d round trips and %d statements, want %d and %d", what, gotTrips, gotStatements, trips, statements)
			}
		}
		expect("connecting", 0, 0, nil)
		expect("three statements in one query", 1, 3, conn.Exec(s.ctx, "BEGIN; CREATE TABLE lines (line text); COMMIT").Close())
		_, err = conn.Prepare(s.ctx, "wide", "SELECT repeat('x', 1000), $1::text", nil)
		expect("preparing", 1, 0, err)

		var batch pgconn.Batch
		for range 2000 {
			batch.ExecPrepared("wide", [][]byte{[]byte(strings.Repeat("y", 1000))}, nil, nil)
		}
		expect("a batch that is answered while it is sent", 1, 2000, conn.ExecBatch(s.ctx, &batch).Close())
		_, err = conn.CopyFrom(s.ctx, strings.NewReader(strings.Repeat("line\n", 50_000)), "COPY lines FROM STDIN")
		expect("a long COPY", 1, 1, err)

		pipeline := conn.StartPipeline(s.ctx)
		pipeline.SendQueryParams("SET work_mem = '1MB'", nil, nil, nil, nil)
		pipeline.SendFlushRequest()
		s.must(pipeline.Flush())
		result, err := pipeline.GetResults()
		s.must(err)
		_, err = result.(*pgconn.ResultReader).Close()
		expect("a pipeline that waits once before its end", 2, 1, errors.Join(err, pipeline.Sync(), pipeline.Close()))
	})
	expectFailure(t, err, "")
}
