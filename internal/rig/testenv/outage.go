package testenv

import (
	"context"
	"fmt"
	"strings"
)

// TakeDown makes a shard refuse every statement, until bringBack is called. The views of the whole still show its rows.
func (db *DB) TakeDown(shard int) (bringBack func()) {
	db.t.Helper()
	db.Do(fmt.Sprintf("ALTER SCHEMA onceward_s%d RENAME TO away_%[1]d", shard))
	return func() { db.Do(fmt.Sprintf("ALTER SCHEMA away_%d RENAME TO onceward_s%[1]d", shard)) }
}

// Silence makes a shard's statements wait, until bringBack is called.
func (db *DB) Silence(shard int) (bringBack func()) {
	db.t.Helper()
	tx := db.Tx()
	tables := db.Strings(`SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname = $1`, fmt.Sprint("onceward_s", shard))
	_, err := tx.Exec(context.Background(), "LOCK "+strings.Join(tables, ", "))
	Must(db.t, err)
	return func() { Must(db.t, tx.Rollback(context.Background())) }
}
