package command

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/value"
)

// A Wait says when a command that cannot finish yet should go on. Whichever comes first ends it.
type Wait struct {
	// A write to one of Keys that leaves a value which is Ready runs the handler again.
	Keys  []keyspace.Key
	Ready func(value.Object) bool
	// NeedsKeys runs the handler again when one of Keys is deleted, too.
	NeedsKeys bool
	// Retry, if set, is when to run the handler again though nothing has been written.
	Retry time.Time
	// Until, if set, ends the wait when it is done.
	Until context.Context
	// Deadline, if set, ends the wait with a null array.
	Deadline time.Time
	// Then, if set, finishes the command instead, with no shard held. It may Wait again.
	Then func(c *Call, timedOut bool) error
	// Cancel, if set, is called however the wait ends.
	Cancel func()
}

// ErrWait is how a handler tells the dispatcher of its Wait.
var ErrWait = errors.New("the command must wait")

// MayBlock reports whether the command may Wait.
func (c *Call) MayBlock() bool { return c.Session.CanWait && !c.Session.InTransaction() }

// Wait is what a handler returns, having changed and written nothing, when it cannot finish yet.
func (c *Call) Wait(w Wait) error {
	c.wait = w
	return ErrWait
}

// Waiting hands the dispatcher the latest Wait.
func (c *Call) Waiting() (w Wait) {
	w, c.wait = c.wait, Wait{}
	return w
}

// Block is Wait for one of the keys to hold a T, or replies with a null array if the command may
// not block. Once it succeeds, the handler should journal itself in a form that does not block.
func Block[T value.Object](c *Call, keys []keyspace.Key, timeout time.Duration) error {
	if !c.MayBlock() {
		c.Reply.NullArray()
		return nil
	}
	return c.Wait(Wait{Keys: slices.Clone(keys), Ready: Holds[T], Deadline: DeadlineAfter(timeout)})
}

// Holds is the Ready of a wait for any T.
func Holds[T value.Object](object value.Object) bool {
	_, ok := object.(T)
	return ok
}

// DeadlineAfter returns the zero time, which means never, for a timeout of zero.
func DeadlineAfter(timeout time.Duration) time.Time {
	if timeout == 0 {
		return time.Time{}
	}
	return time.Now().Add(timeout)
}
