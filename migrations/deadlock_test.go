package migrations_test

import (
	"context"
	"strings"
	"testing"

	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/migrations"
)

func TestAMigrationThatDeadlocksWithAWriterTriesAgain(t *testing.T) {
	t.Parallel()
	db := EmptyDatabase(t).Direct()
	whole, err := migrations.Script(migrations.Config{}, 0)
	Must(t, err)
	later, err := migrations.Script(migrations.Config{}, 2)
	Must(t, err)
	db.Do(strings.TrimSuffix(whole, later))

	writer := db.Tx()
	_, err = writer.Exec(t.Context(), "LOCK onceward.reviews IN ROW EXCLUSIVE MODE")
	Must(t, err)
	var done migrations.Result
	migrating := Go(t, func(ctx context.Context) (err error) {
		done, err = migrations.Up(ctx, db.Pool, migrations.Config{})
		return err
	})
	// The one that has waited longer finds the deadlock, and gives way.
	db.AwaitBlocked(1)
	_, err = writer.Exec(t.Context(), "LOCK onceward.positions IN ROW EXCLUSIVE MODE")
	Must(t, err)
	Must(t, writer.Commit(t.Context()))
	Must(t, migrating.Wait())
	Equal(t, int64(done.Applied), done.Version-2)
}
