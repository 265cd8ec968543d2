package migrations_test

import (
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
)

// Debezium makes such a publication by default. PostgreSQL then refuses to update or delete in a table that has no key.
func TestEveryTableCanBeChangedUnderAPublicationOfAllTables(t *testing.T) {
	t.Parallel()
	db := Database(t, `CREATE PUBLICATION everything FOR ALL TABLES`)
	for _, table := range db.Tables() {
		_, err := db.Exec(t.Context(), "DELETE FROM "+table)
		Must(t, err)
	}
}
