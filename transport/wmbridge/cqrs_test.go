package wmbridge_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/ThreeDotsLabs/watermill/components/cqrs"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/pubsub/gochannel"

	. "github.com/onceward/onceward/internal/rig/testenv"
	"github.com/onceward/onceward/transport/wmbridge"
)

func TestNoCQRSSettingLosesAFailedMessageOrCommitsItsWrites(t *testing.T) {
	t.Parallel()
	// Each handler fails at its first attempt, after it has written.
	handle := func(ctx context.Context, order *placeOrder) error {
		attempt := wmbridge.WorkFrom(ctx).Attempt
		if err := write(ctx, fmt.Sprint(order.ID, " attempt ", attempt)); err != nil || attempt > 1 {
			return err
		}
		return errors.New("not now")
	}
	// careless tries twice, and then hides the failure.
	careless := func(call func() error) error {
		if call() != nil {
			_ = call()
		}
		return nil
	}
	commands := func(cfg cqrs.CommandProcessorConfig) func(*message.Router, message.Subscriber) error {
		return func(router *message.Router, sub message.Subscriber) error {
			cfg.Marshaler = cqrs.JSONMarshaler{}
			cfg.GenerateSubscribeTopic = func(cqrs.CommandProcessorGenerateSubscribeTopicParams) (string, error) { return "t", nil }
			cfg.SubscriberConstructor = func(cqrs.CommandProcessorSubscriberConstructorParams) (message.Subscriber, error) { return sub, nil }
			processor, err := cqrs.NewCommandProcessorWithConfig(router, wmbridge.Commands(cfg))
			return cmp.Or(err, processor.AddHandlers(cqrs.NewCommandHandler("place", handle)))
		}
	}
	for name, install := range map[string]func(*message.Router, message.Subscriber) error{
		"commands whose errors are acked": commands(cqrs.CommandProcessorConfig{AckCommandHandlingErrors: true}),
		"commands": commands(cqrs.CommandProcessorConfig{OnHandle: func(p cqrs.CommandProcessorOnHandleParams) error {
			return careless(func() error { return p.Handler.Handle(p.Message.Context(), p.Command) })
		}}),
		"events": func(router *message.Router, sub message.Subscriber) error {
			processor, err := cqrs.NewEventProcessorWithConfig(router, wmbridge.Events(cqrs.EventProcessorConfig{
				Marshaler:              cqrs.JSONMarshaler{},
				GenerateSubscribeTopic: func(cqrs.EventProcessorGenerateSubscribeTopicParams) (string, error) { return "t", nil },
				SubscriberConstructor:  func(cqrs.EventProcessorSubscriberConstructorParams) (message.Subscriber, error) { return sub, nil },
				OnHandle: func(p cqrs.EventProcessorOnHandleParams) error {
					return careless(func() error { return p.Handler.Handle(p.Message.Context(), p.Event) })
				},
			}))
			return cmp.Or(err, processor.AddHandlers(cqrs.NewEventHandler("place", handle)))
		},
		"groups": func(router *message.Router, sub message.Subscriber) error {
			processor, err := cqrs.NewEventGroupProcessorWithConfig(router, wmbridge.EventGroups(cqrs.EventGroupProcessorConfig{
				Marshaler:              cqrs.JSONMarshaler{},
				GenerateSubscribeTopic: func(cqrs.EventGroupProcessorGenerateSubscribeTopicParams) (string, error) { return "t", nil },
				SubscriberConstructor:  func(cqrs.EventGroupProcessorSubscriberConstructorParams) (message.Subscriber, error) { return sub, nil },
				OnHandle: func(p cqrs.EventGroupProcessorOnHandleParams) error {
					return careless(func() error { return p.Handler.Handle(p.Message.Context(), p.Event) })
				},
			}))
			return cmp.Or(err, processor.AddHandlersGroup("place", cqrs.NewGroupEventHandler(handle)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			db, pubSub := database(t), gochannel.NewGoChannel(gochannel.Config{}, nil)
			router := newRouter(t, db.Pool, waiting(0))
			Must(t, install(router, pubSub))
			run(t, router)
			msg, err := cqrs.JSONMarshaler{}.Marshal(placeOrder{"O-17"})
			Must(t, cmp.Or(err, pubSub.Publish("t", msg)))
			Eventually(t, "it has ended", func() bool { return db.Count("onceward.entries WHERE state = 'RECORDED'") == 1 })
			Equal(t, effects(db), []string{"O-17 attempt 2"})
		})
	}
}
