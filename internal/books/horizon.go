package books

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/onceward/onceward/internal/base/pg"
	"github.com/onceward/onceward/internal/base/sheet"
	"github.com/onceward/onceward/ledger"
)

// This file has the rows whose entries retention.keys may have forgotten. They are neither matched nor strangers.

const selectHorizon = `SELECT horizon FROM onceward.features WHERE consumer = $1 AND forgotten > 0`

func (c *comparison) readHorizon(ctx context.Context, conn *pgconn.PgConn) error {
	schema := pg.Schema(c.Schema)
	result := conn.ExecParams(ctx, schema.SQL(selectHorizon), [][]byte{[]byte(c.Consumer)}, nil, nil, []int16{binaryFormat}).Read()
	if len(result.Rows) > 0 {
		c.horizon = moment(micros(result.Rows[0][0]))
	}
	return schema.Explain(result.Err)
}

// keepDates has the rows' dates read even without a period, if they can tell which rows' entries are forgotten.
func (c *comparison) keepDates(ctx context.Context) error {
	column := sheet.Trim(c.Layout.Date)
	if column == c.layout.Date {
		return nil
	}
	horizon, err := ledger.Open(c.pool, ledger.Config{Schema: c.Schema}).Horizon(ctx, c.Consumer)
	if horizon.Forgotten > 0 {
		c.layout.Date = column
	}
	return err
}

// mayBeForgotten reports a row that could be the write of a forgotten entry. The other side may have booked that a little later.
func (c *comparison) mayBeForgotten(t *theirs) bool {
	switch {
	case c.horizon.IsZero():
		return false
	case c.layout.Date == "":
		return c.Since.Before(c.horizon)
	}
	return moment(t.at).Before(c.horizon.Add(c.margin()))
}

// setAsideForgotten reports such rows of a value, and takes them out of its group. Beside an entry, that is only a row from
// well before it: a request may go on after its first revisions are forgotten. A key's second write is a double whatever its age.
func (c *comparison) setAsideForgotten(g *group) (err error) {
	if c.horizon.IsZero() || g.match == "" {
		return nil
	}
	g.rows = slices.DeleteFunc(g.rows, func(t theirs) bool {
		explains := func(o ours) bool {
			return c.layout.Date == "" || c.match.kind == byKey || c.match.kind == byOutsideKey || t.at >= o.created-c.margin().Microseconds()
		}
		if err != nil || !c.mayBeForgotten(&t) || slices.ContainsFunc(g.entries, explains) {
			return false
		}
		p := pair{row: &t}
		c.count(NotChecked, p)
		if c.hasRow(&t) {
			f := c.describe(NotChecked, g.match, p)
			f.Excess, f.Reason = "", "its entry may have been forgotten, with the others from before "+c.horizon.Format(time.RFC3339)
			f.Mend = "check it by hand; to leave such rows out, give --date and a later --since"
			err = c.emit(f)
		}
		return true
	})
	return err
}

// noteForgotten says what the period lacks on the ledger's side, or is empty.
func (c *comparison) noteForgotten() string {
	if !c.Since.Before(c.horizon) {
		return ""
	}
	return "not checked: the entries from before " + c.horizon.Format(time.RFC3339) + " that retention.keys has forgotten"
}
