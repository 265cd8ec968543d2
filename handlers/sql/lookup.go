package sql

import (
	"context"
	"errors"
	"regexp"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/onceward/onceward/inbox"
	"github.com/onceward/onceward/internal/usersql"
)

// Such a query has one row whatever it finds, so that counting its rows would pass every check.
var summing = regexp.MustCompile(`(?i)^` + usersql.Blank + `*select` + usersql.Blank + `+(count|exists)\s*\(`)

// Lookup returns the way to find a statement's effects again. The query has the parameters of
// [New], and returns a row for each effect. If it begins SELECT count( or SELECT EXISTS(, its
// first value is taken instead. Any other query fails if all that it returns is a computed NULL, 0
// or false, since that is how an aggregate or a function says that it found nothing.
func Lookup(query string) (inbox.Lookup, error) {
	compiled, err := usersql.Compile(query)
	if err != nil {
		return nil, err
	}
	if len(compiled.Types) == 0 {
		return nil, errors.New("it has no parameter, so it would find the same for every event")
	}
	sums := summing.MatchString(query)
	return func(ctx context.Context, tx pgx.Tx, work inbox.Work, _ string) (effects int, err error) {
		result, err := compiled.Run(ctx, tx, inbox.Ended{Work: work})
		if err != nil {
			return 0, err
		}
		doubtful := false
		for result.NextRow() {
			if columns := result.FieldDescriptions(); sums || len(columns) == 1 && (columns[0].Name == "count" || columns[0].Name == "exists") {
				effects += amount(string(result.Values()[0]))
			} else {
				effects++
				doubtful = effects == 1 && mayMeanNothing(columns, result.Values())
			}
		}
		_, err = result.Close()
		if err == nil && doubtful {
			return 0, errors.New("the lookup returned only a computed NULL, 0 or false, which may mean that it found nothing; " +
				"have it return a row for each effect, or begin it with SELECT count(")
		}
		return effects, err
	}, nil
}

// mayMeanNothing reports a row with no table's column in it, and no value that says anything.
func mayMeanNothing(columns []pgconn.FieldDescription, values [][]byte) bool {
	for i, column := range columns {
		// SELECT NULL FROM is a way to ask only for rows.
		placeholder := values[i] == nil && column.Name == "?column?" && column.DataTypeOID == pgtype.TextOID
		empty := values[i] == nil || string(values[i]) == "0" || string(values[i]) == "f"
		if column.TableOID != 0 || placeholder || !empty {
			return false
		}
	}
	return len(columns) > 0
}

func amount(value string) int {
	if value == "t" {
		return 1
	}
	n, _ := strconv.Atoi(value)
	return n
}
