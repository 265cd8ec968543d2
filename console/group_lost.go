package console

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/onceward/onceward/ledger"
)

// This file has the answer for a preview or a decision that is not in this process's memory.

// newDecisionID begins with a review of the group, so that any replica can find the group by it.
func newDecisionID(g ledger.ReviewGroup) string { return fmt.Sprintf("%d-%s", g.FirstID, rand.Text()) }

type lostPage struct {
	frame
	// Sent says that a form came, and Note what it held.
	Sent bool
	Note string
	// ReviewID is 0 if the group is not known. Open counts its reviews.
	ReviewID int64
	Open     int
}

// lostDecision does not say that nothing has changed, since another replica may have taken the same form.
func (c *console) lostDecision(v *visit) (view, error) {
	p := &lostPage{
		frame: frame{template: "lost", Title: "Not known here", Section: "reviews", status: http.StatusNotFound},
		Sent:  v.Method == http.MethodPost, Note: v.field("note"),
	}
	first, _, _ := strings.Cut(v.param("id"), "-")
	id, _ := strconv.ParseInt(first, 10, 64) // No review has the id 0.
	g, _, err := c.app.Ledger().GroupOf(v.Context(), id)
	switch {
	case err == nil:
		p.ReviewID, p.Open = id, g.Count
	case statusOf(err) != http.StatusNotFound:
		return nil, err
	}
	return p, nil
}
