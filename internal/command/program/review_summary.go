package program

import (
	"context"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/ledger"
)

type reviewGroupView struct {
	Count           int               `json:"count"`
	Consumer        string            `json:"consumer"`
	Kind            ledger.ReviewKind `json:"kind"`
	ConsumerVersion *string           `json:"consumer_version"`
	Reason          string            `json:"reason"`
	FirstID         int64             `json:"first_id"`
	Oldest          time.Time         `json:"oldest"`
	Newest          time.Time         `json:"newest"`
}

func viewReviewGroup(g ledger.ReviewGroup) reviewGroupView {
	return reviewGroupView{g.Count, g.Consumer, g.Kind, OrNull(g.ConsumerVersion), g.Reason, g.FirstID, g.Oldest.UTC(), g.Newest.UTC()}
}

func (reviewGroupView) columns() []string {
	return []string{"COUNT", "CONSUMER", "KIND", "VERSION", "FIRST_ID", "OLDEST", "REASON"}
}

func (g reviewGroupView) cells() []string {
	return []string{strconv.Itoa(g.Count), g.Consumer, string(g.Kind), cell(g.ConsumerVersion), cell(&g.FirstID), timeCell(&g.Oldest), g.Reason}
}

func (p *Program) reviewSummaryCommand() *cobra.Command {
	var filter ledger.ReviewFilter
	cmd := &cobra.Command{
		Use:   "summary",
		Short: "Count what waits for a person, by kind, reason and version",
		Long: `Count what waits for a person, by kind, reason and version, the largest group first.

Ids, numbers and quoted values in a reason are shown as *. Any part of a reason, stars included,
serves as --reason for the other review commands.`,
		Example: "  onceward review summary\n  onceward review summary --consumer billing --since 2h",
	}
	reviewListingFlags(cmd, &filter)
	limit := p.listFlags(cmd)
	cmd.RunE = p.ledgerAction(&filter.Consumer, anyConsumer, func(ctx context.Context, books *ledger.Ledger) error {
		return printList(p, listOf(books.ReviewGroups(ctx, filter)), *limit, viewReviewGroup)
	})
	return cmd
}

func reviewFilterFlags(cmd *cobra.Command, filter *ledger.ReviewFilter, kinds []ledger.ReviewKind) {
	flags := cmd.Flags()
	flags.StringVar(&filter.Consumer, "consumer", "", "only the consumer with this `name`")
	choiceFlag(cmd, &filter.Kind, "kind", kinds, "only this `kind`")
	flags.StringVar(&filter.Reason, "reason", "", "only reasons that contain this `text`; a * stands for any")
	flags.StringVar(&filter.ConsumerVersion, "consumer-version", "", "only those opened by this `version` of the consumer")
	flags.StringVar(&filter.RequestID, "request-id", "", "only the request with this `id`")
	periodFlags(cmd, &filter.Since, &filter.Until, "opened")
}
