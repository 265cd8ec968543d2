package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/text"
	"github.com/onceward/onceward/internal/command/config"
	"github.com/onceward/onceward/replay"
)

const producerURLVariable = "ONCEWARD_PRODUCER_DATABASE_URL"

// producerFlags say where the outbox is, if that is not with the ledger.
type producerFlags struct{ url, schema string }

func (f *producerFlags) add(cmd *cobra.Command) {
	cmd.Flags().Func("producer-database-url", "PostgreSQL `URL` of the outbox, if it is in another database ("+producerURLVariable+")", func(url string) error {
		// The command's own database would otherwise stand in for the producer's, unseen.
		if f.url = url; url == "" {
			return errors.New("it is empty; give the URL, or set " + producerURLVariable)
		}
		return nil
	})
	cmd.Flags().StringVar(&f.schema, "producer-schema", "", "schema `name` of the outbox (default: onceward in another database, else the same as --schema)")
}

// producer returns the outbox's database. It has no pool if that is the command's own.
func (p *Program) producer(ctx context.Context, f producerFlags) (db replay.Database, err error) {
	db.Schema = f.schema
	if err := pg.Schema(f.schema).Validate(); err != nil {
		return db, Usagef("the producer's %w", err)
	}
	url := cmp.Or(f.url, os.Getenv(producerURLVariable))
	if url == "" {
		return db, nil
	}
	db.Pool, err = p.Connect(ctx, config.File{DatabaseURL: url})
	if err == nil {
		err = pg.Schema(f.schema).Check(ctx, db.Pool)
	}
	if err != nil {
		return db, fmt.Errorf("the producer's database: %w", err)
	}
	return db, nil
}

var republishInMend = regexp.MustCompile(`outbox republish .*? --note '…'`)

// inMend has a mend's republish find the same outbox. It names a variable in place of the URL, which may hold a password.
func (f producerFlags) inMend(mend string) string {
	var flags string
	if f.url != "" {
		flags += ` --producer-database-url "$` + producerURLVariable + `"`
	}
	if f.schema != "" {
		flags += " --producer-schema " + text.ShellWord(f.schema)
	}
	return republishInMend.ReplaceAllStringFunc(mend, func(command string) string { return command + flags })
}
