package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/onceward/onceward/event"
	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

type deliveryView struct {
	ID       int64   `json:"id"`
	Consumer string  `json:"consumer"`
	EventID  *string `json:"event_id"`
	keyView
	Disposition ledger.Disposition `json:"disposition"`
	originView
	RecordTime      *time.Time `json:"record_time"`
	ReceivedAt      time.Time  `json:"received_at"`
	ProducerVersion *string    `json:"producer_version"`
	ConsumerVersion *string    `json:"consumer_version"`
}

func viewDelivery(d ledger.Delivery) deliveryView {
	return deliveryView{
		d.ID, d.Consumer, OrNull(d.EventID), viewKey(d.Key), d.Disposition, viewOrigin(d.Topic, d.Position),
		timeOrNull(d.RecordTime), d.ReceivedAt.UTC(), OrNull(d.ProducerVersion), OrNull(d.ConsumerVersion),
	}
}

func (deliveryView) columns() []string {
	return []string{"EVENT_ID", "KEY", "DISPOSITION", "POSITION", "RECEIVED_AT"}
}

func (d deliveryView) cells() []string {
	return []string{cell(d.EventID), cell(d.Key), string(d.Disposition), d.position(), timeCell(&d.ReceivedAt)}
}

func (p *Program) deliveriesCommand() *cobra.Command {
	var filter ledger.DeliveryFilter
	cmd := &cobra.Command{
		Use:   "deliveries",
		Short: "List a consumer's audit trail, oldest first",
		Example: `  onceward deliveries --consumer desk
  onceward deliveries --consumer desk --request-id R104 --json
  onceward deliveries --consumer billing --disposition IDENTITY_CONFLICT --since 7d --csv`,
	}
	consumerFlag(cmd, &filter.Consumer)
	cmd.Flags().StringVar(&filter.RequestID, "request-id", "", "only the request with this `id`")
	choiceFlag(cmd, &filter.Disposition, "disposition", ledger.Dispositions(), "only this `disposition`")
	periodFlags(cmd, &filter.Since, &filter.Until, "received")
	limit := p.listFlags(cmd)
	cmd.RunE = p.ledgerAction(&filter.Consumer, oneConsumer, func(ctx context.Context, books *ledger.Ledger) error {
		return printList(p, books.Deliveries(ctx, filter), *limit, viewDelivery)
	})
	return cmd
}

func consumerFlag(cmd *cobra.Command, consumer *string) {
	cmd.Flags().StringVar(consumer, "consumer", "", "the consumer's `name`; needed if the ledger has several")
}

// scope says what a command reads when no consumer is named.
type scope bool

const oneConsumer, anyConsumer scope = false, true

// ledgerAction is [Program.Action] for a command that reads the ledger. A consumer that the ledger lacks gets a warning.
func (p *Program) ledgerAction(consumer *string, s scope, read func(context.Context, *ledger.Ledger) error) func(*cobra.Command, []string) error {
	return p.Action(func(ctx context.Context, _ []string) error {
		_, books, err := p.Operator(ctx, "")
		if err == nil && (s == oneConsumer || *consumer != "") {
			err = p.chooseConsumer(ctx, books, consumer)
		}
		if err != nil {
			return err
		}
		return read(ctx, books)
	})
}

// findEntry reads a key, opens the ledger, and settles which consumer is meant.
func (p *Program) findEntry(ctx context.Context, arg, by string, consumer *string) (key event.Key, o recovery.Operator, books *ledger.Ledger, err error) {
	if key, err = event.ParseKey(arg); err != nil {
		return key, o, nil, UsageError{err}
	}
	if o, books, err = p.Operator(ctx, by); err != nil {
		return key, o, nil, err
	}
	if err = p.chooseConsumer(ctx, books, consumer); err == nil && *consumer == "" {
		err = fmt.Errorf("entry %s: %w, since the ledger is empty", key, ledger.ErrNotFound)
	}
	return key, o, books, err
}

// consumersWith returns the ledger's consumers. A shard that is down matters only if none is chosen, or the others do not know one that is.
func consumersWith(ctx context.Context, books *ledger.Ledger, chosen ...string) ([]string, error) {
	names, err := books.Consumers(ctx)
	if errors.Is(err, ledger.ErrShardDown) && len(chosen) > 0 && !slices.ContainsFunc(chosen, func(name string) bool { return !slices.Contains(names, name) }) {
		err = nil
	}
	return names, err
}

// chooseConsumer fills in the consumer's name if there is only one.
func (p *Program) chooseConsumer(ctx context.Context, books *ledger.Ledger, consumer *string) error {
	names, err := consumersWith(ctx, books, *consumer)
	switch {
	case err != nil:
		return err
	case *consumer == "" && len(names) > 1:
		return Usagef("choose a consumer with --consumer: %s", strings.Join(names, ", "))
	case *consumer == "" && len(names) == 1:
		*consumer = names[0]
	case len(names) > 0 && !slices.Contains(names, *consumer):
		p.Log.WarnContext(ctx, "that consumer has had no deliveries", "consumer", *consumer, "known", strings.Join(names, ", "))
	}
	return nil
}

// knownConsumers returns the chosen consumers, or all for none. It refuses a name that the ledger does not have.
func knownConsumers(ctx context.Context, books *ledger.Ledger, chosen []string) ([]string, error) {
	names, err := consumersWith(ctx, books, chosen...)
	if err != nil || len(chosen) == 0 {
		return names, err
	}
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			return nil, Usagef("the ledger has no consumer named %q; it has %s", name, cmp.Or(strings.Join(names, ", "), "none"))
		}
	}
	return chosen, nil
}

// ConsumersBesides returns the consumers that the ledger and this program have, or none if name is among them.
func (p *Program) ConsumersBesides(ctx context.Context, books *ledger.Ledger, name string) ([]string, error) {
	names, err := consumersWith(ctx, books, name)
	if err != nil || slices.Contains(names, name) {
		return nil, err
	}
	// The commands that ask need no handler, so they must work in a program that cannot build its own.
	if app, err := p.app(ctx, duties{desk: true, offline: true}); err == nil {
		names = append(names, app.Consumers()...)
	}
	if slices.Contains(names, name) {
		return nil, nil
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}
