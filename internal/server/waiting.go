package server

import (
	"errors"
	"os"
	"time"

	"github.com/bitloom/bitloom/internal/net/poll"
)

// readAhead reads while a command waits, so that a disconnect is noticed. It reports whether more may be read.
func (c *client) readAhead() bool {
	err := c.countInput(c.reader.ReadAhead)
	c.publish()
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		c.report(err)
		c.cancel()
	}
	return err == nil
}

// awaitWake is how a client outside the event loop waits: another goroutine goes on reading.
func (c *client) awaitWake(woken <-chan struct{}) {
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for c.readAhead() {
		}
	}()
	for c.session.Parked() && !c.Closed() {
		select {
		case <-woken:
		case <-c.ctx.Done():
		}
	}
	_ = c.conn.SetReadDeadline(time.Now())
	<-stopped
	_ = c.conn.SetReadDeadline(time.Time{})
}

// Gone asks the kernel only where it must: the event loop sees a close before a later push, but
// only if it serves both sockets.
func (c *client) Gone() (gone bool) {
	if c.Closed() || c.server.outsideLoop.Load() == 0 {
		return c.Closed() || c.server.loop.HungUp(c.socket.FD())
	}
	c.socket.Control(func(fd uintptr) { gone = poll.PeerClosed(fd) })
	return gone
}

func (c *client) SetReplyDue(due bool) { c.outbox.SetReplyDue(due) }

// blocked is for any goroutine. A wait shows once the rest of the client's state has been published.
func (c *client) blocked() bool { return c.published().Waiting && c.session.Blocked() }
