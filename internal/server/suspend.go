package server

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/command"
)

// errDemoted is a connection's last reply, as in Redis, so that its client looks for the new primary.
const errDemoted command.Error = "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)"

// A suspension is the wait of a client that a blocking command holds. Any goroutine may end it.
type suspension struct {
	mu       sync.Mutex
	active   bool
	reason   error  // why it no longer is
	wake     func() // nil until setAlarm
	deadline time.Time
	timer    *time.Timer
}

// suspend begins a wait. From now on others see the client blocked, and can resume it.
func (c *client) suspend() {
	c.publishAs(true)
	s := &c.suspension
	s.mu.Lock()
	defer s.mu.Unlock()
	s.active = true
	c.server.suspended.Add(1)
	if c.server.store.Following() { // nothing blocks on a replica, so roleChanged has just missed this
		c.endSuspension(errDemoted)
	}
}

// setAlarm has wake called once, when the wait is over. A zero deadline is none.
func (c *client) setAlarm(deadline time.Time, wake func()) {
	s := &c.suspension
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.active {
		wake()
		return
	}
	switch s.wake, s.deadline = wake, deadline; {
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
	if !s.active {
		return false
	}
	c.publishResumed()
	c.server.suspended.Add(-1)
	if !s.deadline.IsZero() {
		s.timer.Stop()
	}
	if s.wake != nil {
		s.wake()
	}
	s.active, s.reason, s.wake, s.deadline = false, reason, nil, time.Time{}
	return true
}

// outcome gives the reason for the end of the latest wait, once.
func (s *suspension) outcome() (over bool, reason error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	reason, s.reason = s.reason, nil
	return !s.active, reason
}

func (c *client) Suspend(ready <-chan struct{}, deadline time.Time) error {
	c.flush(false) // messages reach a blocked client
	c.suspend()
	c.watch(func(ctx context.Context) {
		ctx, wake := context.WithCancel(ctx)
		c.setAlarm(deadline, wake)
		select {
		case <-ready:
		case <-ctx.Done():
		}
	})
	c.outbox.MarkBusy()
	c.resume(nil) // unless CLIENT UNBLOCK has been promised otherwise
	_, reason := c.suspension.outcome()
	switch {
	case c.session.Closing || c.Closed():
		c.session.Closing = true
		return context.Canceled
	case errors.Is(reason, errDemoted):
		c.session.Reply.Error(string(errDemoted))
		c.session.Closing = true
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
