package server

import (
	"context"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/command"
)

const errDemoted command.Error = "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)"

// A suspension is the wait of a client that a blocking command holds. Any goroutine may end it.
type suspension struct {
	mu       sync.Mutex
	wake     func() // nil unless the client is suspended
	reason   error  // why it no longer is
	deadline time.Time
	timer    *time.Timer
}

// suspend begins a wait, at whose end wake is called once. A zero deadline is none.
func (c *client) suspend(deadline time.Time, wake func()) {
	s := &c.suspension
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wake, s.deadline = wake, deadline
	c.server.suspended.Add(1)
	switch {
	case c.server.store.Following(): // nothing blocks on a replica, so roleChanged has just missed this
		c.endSuspension(errDemoted)
	case deadline.IsZero():
	case s.timer == nil:
		s.timer = time.AfterFunc(time.Until(deadline), c.resumeIfDue)
	default:
		s.timer.Reset(time.Until(deadline))
	}
}

// resume reports whether the client was suspended. If so, reason is why it no longer is.
func (c *client) resume(reason error) bool {
	c.suspension.mu.Lock()
	defer c.suspension.mu.Unlock()
	return c.endSuspension(reason)
}

// resumeIfDue may come too late for the wait that the timer was set for.
func (c *client) resumeIfDue() {
	s := &c.suspension
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.deadline.IsZero() && time.Until(s.deadline) <= 0 {
		c.endSuspension(command.ErrTimedOut)
	}
}

func (c *client) endSuspension(reason error) bool {
	s := &c.suspension
	if s.wake == nil {
		return false
	}
	if !s.deadline.IsZero() && s.timer != nil {
		s.timer.Stop()
	}
	c.server.suspended.Add(-1)
	s.wake()
	s.wake, s.reason = nil, reason
	return true
}

// outcome gives the reason for the end of the latest wait, once.
func (s *suspension) outcome() (over bool, reason error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	reason, s.reason = s.reason, nil
	return s.wake == nil, reason
}

func (c *client) Suspend(ready <-chan struct{}, deadline time.Time) error {
	c.flush(false) // messages reach a blocked client
	c.block(func(ctx context.Context) {
		ctx, wake := context.WithCancel(ctx)
		c.suspend(deadline, wake)
		select {
		case <-ready:
		case <-ctx.Done():
		}
	})
	c.outbox.busy.Store(true)
	c.resume(nil) // unless CLIENT UNBLOCK has been promised otherwise
	_, reason := c.suspension.outcome()
	if c.session.Closing || c.ctx.Err() != nil {
		c.session.Closing = true
		return context.Canceled
	}
	return reason
}

// unblockClient, as in Redis, does not release a client that a pause holds.
func (s *Server) unblockClient(c *command.Call) error {
	if c.Args.Len() > 2 {
		return c.SubcommandError()
	}
	reason := command.ErrTimedOut
	switch words := c.Args.All()[3:]; {
	case len(words) == 0, command.IsWord(words[0], "TIMEOUT"):
	case command.IsWord(words[0], "ERROR"):
		reason = command.Error("UNBLOCKED client unblocked via CLIENT UNBLOCK")
	default:
		return command.Error("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR")
	}
	id := c.Args.Int()
	if err := c.Args.Err(); err != nil {
		return err
	}
	target := s.client(id)
	c.Reply.Bit(target != nil && target.resume(reason))
	return nil
}
