package program

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/onceward/onceward/ledger"
	"github.com/onceward/onceward/recovery"
)

// operatorWithCode is [Program.Operator] with the consumers that this program has, whose names it also
// returns. It calls no handler, and so must work in a program that cannot build its own.
func (p *Program) operatorWithCode(ctx context.Context, by string) (recovery.Operator, *ledger.Ledger, []string, error) {
	operator, books, err := p.Operator(ctx, by)
	if err != nil {
		return operator, nil, nil, err
	}
	if app, err := p.app(ctx, duties{desk: true, offline: true}); err == nil {
		return app.Operator(operator.Name), books, app.Consumers(), nil
	}
	return operator, books, nil, nil
}

// operatorOf also settles on the consumer, which the ledger or this program must have.
func (p *Program) operatorOf(ctx context.Context, by string, consumer *string) (recovery.Operator, error) {
	operator, books, configured, err := p.operatorWithCode(ctx, by)
	if err != nil {
		return operator, err
	}
	names, err := consumersWith(ctx, books, *consumer)
	if err != nil {
		return operator, err
	}
	names = distinct(append(names, configured...))
	if *consumer == "" && len(names) == 1 {
		*consumer = names[0]
	}
	if !slices.Contains(names, *consumer) {
		return operator, Usagef("%s; the ledger and the configuration have %s",
			Either(*consumer == "", "choose a consumer with --consumer", "no consumer is named "+*consumer), cmp.Or(strings.Join(names, ", "), "none"))
	}
	return operator, nil
}
