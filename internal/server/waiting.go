package server

import (
	"errors"

	"github.com/bitloom/bitloom/internal/net/poll"
)

// attend is a turn's first step after a command has blocked on keys. The turn may be one for
// the end of the suspension, the one that follows the command at once, or one for new input.
func (c *client) attend() {
	switch over, reason := c.suspension.outcome(); {
	case over:
		c.session.Closing = c.session.Closing || c.Closed()
		if c.outbox.MarkBusy(); reason != nil {
			c.unblock(reason)
		}
		c.step = running // which blocks again if Retry found that somebody had been quicker
		c.session.Continue()
	case c.step == blocking:
		c.step = waiting
		c.setAlarm(c.session.Deadline(), c.wake)
	case !c.readAhead():
		c.session.Closing = true
	}
}

// Retry runs on another client's goroutine. The reply leaves in this client's next turn.
func (c *client) Retry() {
	defer c.survive()
	// Whatever is popped for a client that has left would be lost.
	if c.resume(nil); c.Closed() || c.hungUp() {
		c.session.Closing = true
	}
	_, reason := c.suspension.outcome()
	c.outbox.MarkBusy()
	c.unblock(reason)
}

// hungUp asks the kernel only where it must: the crowd sees a close before a later push, but
// only if it serves both sockets.
func (c *client) hungUp() (gone bool) {
	if c.server.loners.Load() == 0 {
		return c.server.crowd.HungUp(c.socket.FD())
	}
	c.socket.Control(func(fd uintptr) { gone = poll.PeerClosed(fd) })
	return gone
}

func (c *client) unblock(reason error) {
	if c.session.Unblock(reason); errors.Is(reason, errDemoted) {
		c.session.Closing = true
	}
}
