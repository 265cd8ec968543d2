package testenv

import "fmt"

// Backup copies a schema's tables and sequences. It returns what puts that schema alone back, as if its node had lost the commits since.
func (db *DB) Backup(schema string) (restore func()) {
	db.t.Helper()
	kept := fmt.Sprintf("backup_%d", db.Count("pg_namespace"))
	save, load := "CREATE SCHEMA "+kept+";", "SET LOCAL session_replication_role = replica;"
	for _, table := range db.Strings(`SELECT relname::text FROM pg_class WHERE relnamespace = $1::text::regnamespace AND relkind = 'r'`, schema) {
		save += fmt.Sprintf("CREATE TABLE %s.%s AS TABLE %s.%[2]s;", kept, table, schema)
		load += fmt.Sprintf("DELETE FROM %[3]s.%[2]s; INSERT INTO %[3]s.%[2]s OVERRIDING SYSTEM VALUE TABLE %[1]s.%[2]s;", kept, table, schema)
	}
	for _, set := range db.Strings(`
		SELECT format('SELECT setval(%L, %s, %L);', schemaname || '.' || sequencename, coalesce(last_value, 1), last_value IS NOT NULL)
		FROM pg_sequences WHERE schemaname = $1`, schema) {
		load += set
	}
	run := func(script string) {
		db.t.Helper()
		_, err := db.Exec(db.t.Context(), script)
		Must(db.t, err)
	}
	run(save)
	return func() { run(load) }
}
