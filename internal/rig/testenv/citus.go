package testenv

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"
)

// workersVar has the URLs of a Citus cluster's workers, if the server to test with is its coordinator.
const workersVar = "ONCEWARD_TEST_CITUS_WORKERS"

// spreadOverCitus gives the workers a database like the coordinator's new one, since Citus joins databases and not servers.
func spreadOverCitus(address, options string) (drop func(), err error) {
	coordinator, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	name, workers := strings.TrimPrefix(coordinator.Path, "/"), strings.Split(os.Getenv(workersVar), ",")
	drop = func() {
		for _, worker := range workers {
			_ = execAt(worker, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)")
		}
	}
	join := []string{"CREATE EXTENSION citus", "SELECT citus_set_coordinator_host" + nodeOf(coordinator)}
	for _, worker := range workers {
		own, err := url.Parse(worker)
		if err == nil {
			err = execAt(worker, "CREATE DATABASE "+name+" "+options)
		}
		if err == nil && !isCopy(options) {
			own.Path, join = coordinator.Path, append(join, "SELECT citus_add_node"+nodeOf(own))
			err = execAt(own.String(), "CREATE EXTENSION citus")
		}
		if err != nil {
			return drop, err
		}
	}
	if isCopy(options) {
		return drop, nil
	}
	return drop, execAt(address, join...)
}

func isCopy(options string) bool { return strings.HasPrefix(options, "TEMPLATE onceward_test") }

func nodeOf(address *url.URL) string {
	return fmt.Sprintf("('%s', %s)", address.Hostname(), address.Port())
}

// closeOnCitus sends away the daemon that Citus runs in each database, which would keep that from being copied.
func closeOnCitus(name string) error {
	coordinator, err := postgresURL()
	for _, node := range append(strings.Split(os.Getenv(workersVar), ","), coordinator) {
		if err == nil {
			err = execAt(node, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS false",
				"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '"+name+"'")
		}
	}
	return err
}

func execAt(address string, statements ...string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// activity is the view that has the sessions of every node.
func activity() string {
	if os.Getenv(workersVar) != "" {
		return "citus_stat_activity"
	}
	return "pg_stat_activity"
}
