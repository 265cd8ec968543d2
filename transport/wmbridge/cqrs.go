package wmbridge

import (
	"context"

	"github.com/ThreeDotsLabs/watermill/components/cqrs"
)

// Commands returns a command processor's settings, changed so that a failed command is never
// acknowledged and lost. The inbox sees each failure of a handler, even one that your OnHandle
// hides, so it undoes the writes and tries the command again. It turns AckCommandHandlingErrors off.
func Commands(cfg cqrs.CommandProcessorConfig) cqrs.CommandProcessorConfig {
	own := cfg.OnHandle
	cfg.AckCommandHandlingErrors = false
	cfg.OnHandle = func(p cqrs.CommandProcessorOnHandleParams) error {
		if own == nil {
			return p.Handler.Handle(p.Message.Context(), p.Command)
		}
		watched := commandHandler{p.Handler, &watch{}}
		p.Handler = watched
		return watched.after(own(p))
	}
	return cfg
}

// Events is [Commands] for an event processor.
func Events(cfg cqrs.EventProcessorConfig) cqrs.EventProcessorConfig {
	if own := cfg.OnHandle; own != nil {
		cfg.OnHandle = func(p cqrs.EventProcessorOnHandleParams) error {
			watched := eventHandler{p.Handler, &watch{}}
			p.Handler = watched
			return watched.after(own(p))
		}
	}
	return cfg
}

// EventGroups is [Commands] for a processor of event groups.
func EventGroups(cfg cqrs.EventGroupProcessorConfig) cqrs.EventGroupProcessorConfig {
	if own := cfg.OnHandle; own != nil {
		cfg.OnHandle = func(p cqrs.EventGroupProcessorOnHandleParams) error {
			watched := groupHandler{p.Handler, &watch{}}
			p.Handler = watched
			return watched.after(own(p))
		}
	}
	return cfg
}

type (
	commandHandler struct {
		cqrs.CommandHandler
		*watch
	}
	eventHandler struct {
		cqrs.EventHandler
		*watch
	}
	groupHandler struct {
		cqrs.GroupEventHandler
		*watch
	}
)

func (h commandHandler) Handle(ctx context.Context, command any) error {
	return h.call(func() error { return h.CommandHandler.Handle(ctx, command) })
}

func (h eventHandler) Handle(ctx context.Context, event any) error {
	return h.call(func() error { return h.EventHandler.Handle(ctx, event) })
}

func (h groupHandler) Handle(ctx context.Context, event any) error {
	return h.call(func() error { return h.GroupEventHandler.Handle(ctx, event) })
}
