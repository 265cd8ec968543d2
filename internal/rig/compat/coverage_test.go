//go:build slow

package compat_test

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/onceward/onceward/internal/entry"
	. "github.com/onceward/onceward/internal/rig/testenv"
)

// leftOutOfSchema is what no story stores.
var leftOutOfSchema = []string{
	// It is set only until a move has ended. The tests of migrations interrupt one.
	"layout.moving",
	// It takes a second process that ends in the same call. Marks are not logged, and may be lost at any time.
	"marks.of_call",
	// It holds a name only between two transactions of a consumer's first pass with a horizon.
	"retention.listed_to",
}

// leftOutOfCode is what no story stores, of the terms and JSON fields that only the code lists.
var leftOutOfCode = []string{
	// It marks a stand-in, which is never stored.
	"place.foreign",
}

// usage has true for each thing that some database holds, and false for one that they only allow.
type usage map[string]bool

func (u usage) note(name string, used bool) { u[name] = u[name] || used }

func (u usage) unused() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(u)), func(name string) bool { return u[name] })
}

// eachTable calls visit with each table's name, and its name in its schema. A partition counts as its parent.
func eachTable(dbs []*DB, visit func(db *DB, table, qualified string)) {
	for _, db := range dbs {
		for _, qualified := range db.Strings(`
			SELECT relnamespace::regnamespace || '.' || relname FROM pg_class
			WHERE relnamespace::regnamespace::text ~ '^onceward' AND relkind IN ('r', 'p') AND NOT relispartition`) {
			_, table, _ := strings.Cut(qualified, ".")
			visit(db, table, qualified)
		}
	}
}

var (
	// This is how PostgreSQL prints "column IN (…)".
	allowedList = regexp.MustCompile(`^CHECK \(\((\w+) = ANY \(ARRAY\[([^]]+)]\)\)\)( NOT VALID)?$`)
	quoted      = regexp.MustCompile(`'([^']+)'`)
)

// unusedOfSchema names the columns that are empty, zero or false in every row, and the allowed values that no row has.
func unusedOfSchema(dbs ...*DB) []string {
	u := usage{}
	eachTable(dbs, func(db *DB, table, qualified string) {
		for _, column := range db.Strings("SELECT attname::text FROM pg_attribute WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped", qualified) {
			u.note(table+"."+column, false)
		}
		for _, check := range db.Strings("SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = $1::text::regclass AND contype = 'c'", qualified) {
			if list := allowedList.FindStringSubmatch(check); list != nil {
				for _, value := range quoted.FindAllStringSubmatch(list[2], -1) {
					u.note(table+"."+list[1]+" = "+value[1], false)
				}
			}
		}
		for _, held := range db.Strings(`
			SELECT DISTINCT unnest(ARRAY[key, key || ' = ' || left(value, 40)]) FROM ` + qualified + ` stored, jsonb_each_text(to_jsonb(stored))
			WHERE value NOT IN ('', '0', 'false', '{}', '[]', '\x', '00:00:00', '-infinity')`) {
			u.note(table+"."+held, true)
		}
	})
	return u.unused()
}

// storedJSON has the type of each column of JSON whose fields the rules read.
var storedJSON = map[string]reflect.Type{
	"progress": reflect.TypeFor[entry.Progress](), "finish": reflect.TypeFor[entry.Finish](), "mend": reflect.TypeFor[entry.Mend](),
	"place": reflect.TypeFor[entry.Place](), "diff": reflect.TypeFor[[]entry.Difference](),
}

// jsonFields lists the paths of a type's fields, and of theirs.
func jsonFields(path string, of reflect.Type) (paths []string) {
	for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
		of = of.Elem()
	}
	if of.Kind() != reflect.Struct {
		return nil
	}
	for field := range of.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			paths = append(append(paths, path+"."+name), jsonFields(path+"."+name, field.Type)...)
		}
	}
	return paths
}

// eachStoredJSON calls visit with each value of those columns.
func eachStoredJSON(dbs []*DB, visit func(column, value string)) {
	eachTable(dbs, func(db *DB, _, qualified string) {
		for _, stored := range db.Strings(`SELECT key || ' ' || value FROM `+qualified+` stored, jsonb_each_text(to_jsonb(stored))
			WHERE key = ANY ($1) AND value IS NOT NULL`, slices.Collect(maps.Keys(storedJSON))) {
			column, value, _ := strings.Cut(stored, " ")
			visit(column, value)
		}
	})
}

// storedTerm matches a constant whose column has no constraint that lists it.
var storedTerm = regexp.MustCompile(`(?m)\b(Feature|Resolution|ChangeKind) += "(\w+)"`)

// unusedOfCode names the JSON fields, features, resolutions and kinds of change that today's code has, and no database holds.
func unusedOfCode(t *testing.T, dbs ...*DB) []string {
	u := usage{}
	for column, of := range storedJSON {
		for _, path := range jsonFields(column, of) {
			u.note(path, false)
		}
	}
	eachStoredJSON(dbs, func(column, value string) {
		eachField(column, parse(t, []byte(value)), func(path string) { u.note(path, true) })
	})

	for _, file := range []string{apiFile, "../../entry/terms.go", "../../entry/notice.go", "../../entry/order.go"} {
		source, err := os.ReadFile(file)
		Must(t, err)
		for _, term := range storedTerm.FindAllStringSubmatch(string(source), -1) {
			u.note(term[1]+" "+term[2], false)
		}
	}
	terms := map[string]string{"features": "'Feature ' || feature", "reviews": "'Resolution ' || resolution", "places": "'ChangeKind ' || (place #>> '{change,kind}')"}
	eachTable(dbs, func(db *DB, table, qualified string) {
		if term, ok := terms[table]; ok {
			for _, held := range db.Strings(fmt.Sprintf("SELECT DISTINCT coalesce(%s, '') FROM %s", term, qualified)) {
				u.note(held, true)
			}
		}
	})
	return u.unused()
}

func eachField(path string, value any, visit func(path string)) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			eachField(path, item, visit)
		}
	case map[string]any:
		for name, field := range value {
			visit(path + "." + name)
			eachField(path+"."+name, field, visit)
		}
	}
}
