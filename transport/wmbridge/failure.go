package wmbridge

import (
	"fmt"
	"sync/atomic"

	"github.com/ThreeDotsLabs/watermill/message"
)

// watch remembers a handler's failure, whatever the code round it makes of that.
type watch struct{ failure atomic.Pointer[error] }

// call runs the handler, unless it has failed before. A failed call's writes are still in the transaction, and another would add to them.
func (w *watch) call(handle func() error) (err error) {
	if earlier := w.failure.Load(); earlier != nil {
		return *earlier
	}
	defer func() {
		if cause := recover(); cause != nil {
			w.failure.Store(new(fmt.Errorf("the handler panicked: %v", cause)))
			panic(cause)
		}
	}()
	if err = handle(); err != nil {
		w.failure.Store(new(err))
	}
	return err
}

// after returns the error of the code round the handler, or else the failure that this code hid.
func (w *watch) after(err error) error {
	if hidden := w.failure.Load(); err == nil && hidden != nil {
		return *hidden
	}
	return err
}

// keepFailure is the innermost middleware. Other middleware that swallowed an error would commit the failed call's writes.
func keepFailure(handler message.HandlerFunc) message.HandlerFunc {
	return func(msg *message.Message) (produced []*message.Message, err error) {
		w := handlingFrom(msg.Context()).watch
		if w == nil {
			return handler(msg)
		}
		err = w.call(func() (err error) {
			produced, err = handler(msg)
			return err
		})
		return produced, err
	}
}
