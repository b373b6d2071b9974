package server

import (
	"context"
	"runtime/debug"
	"time"

	"github.com/bitloom/bitloom/internal/net/poll"
)

// A step is a part of serving what a client has sent.
type step uint8

const (
	reading step = iota
	replying
	waiting // for its session's wait to end
)

// serve lends the connection to the event loop, or takes its turns itself where that cannot
// be, as under TLS.
func (c *client) serve() {
	defer c.cancel()
	defer context.AfterFunc(c.ctx, func() {
		_ = c.conn.SetReadDeadline(time.Now())
		_ = c.conn.SetWriteDeadline(time.Now().Add(shutdownGrace))
	})()
	defer c.close()
	defer c.survive()
	c.socket.InTurn = true
	c.session.SetHost(c, func() { c.server.loop.Wake(c.socket.FD()) })
	if c.socket.Descriptor() == nil || c.server.loop.Serve(c.ctx, c.socket.Descriptor(), c) != nil {
		c.takeOwnTurns()
	}
	c.socket.InTurn = false
	c.flush(false)
	c.handOver()
}

func (c *client) takeOwnTurns() {
	c.server.outsideLoop.Add(1)
	defer c.server.outsideLoop.Add(-1)
	woken := make(chan struct{}, 1)
	c.socket.InTurn = false
	c.session.SetHost(c, func() {
		select {
		case woken <- struct{}{}:
		default:
		}
	})
	for !c.Closed() && c.Turn(false) != poll.Never {
		if c.step == waiting {
			c.awaitWake(woken)
		}
	}
}

// Turn takes as many steps as it should before others have theirs.
func (c *client) Turn(othersQueued bool) (next poll.Next) {
	next = poll.Never
	defer c.survive()
	if c.step == waiting && c.session.Parked() { // input has come, or the end of it
		c.session.Closing = !c.readAhead()
		return c.nextTurn()
	}
	if c.step == reading {
		c.readErr = c.countInput(c.reader.Fill)
	} else if c.step == replying && c.session.Waiting() && !c.session.Parked() {
		c.step = waiting // the wait has ended already, so one send serves for its reply too
	}
	if c.step != replying {
		// Those that reply after the others have run share one write to the log. And one that has
		// pushed and now waits is often answered at once, by the client that it has woken.
		if c.run(); c.session.Wrote && (c.session.Waiting() || othersQueued && c.server.settings.Get().AppendOnly()) {
			return poll.Soon
		}
	}
	c.flush(false)
	if c.step = reading; c.session.Waiting() {
		c.step = waiting
	}
	return c.nextTurn()
}

func (c *client) nextTurn() poll.Next {
	switch {
	case c.session.Closing:
		return poll.Never
	case c.step == waiting && !c.session.Parked(): // the turn that it was woken for may have been used to reply
		return poll.Soon
	case c.step != waiting && (c.reader.Ahead() || c.reader.Bloated()):
		return poll.Soon
	case c.socket.Drained():
		return poll.Drained
	}
	return poll.Unread
}

func (c *client) countInput(read func() error) error {
	before := c.reader.Buffered()
	err := read()
	c.state.BytesIn += int64(c.reader.Buffered() - before)
	return err
}

// run runs every whole command that has arrived, up to one that must wait.
func (c *client) run() {
	c.outbox.MarkBusy()
	if c.server.cluster != nil {
		c.server.cluster.CheckLease()
	}
	if c.server.hub.Settle(c.subscriber) {
		c.session.Subscribed = c.subscriber.Active()
	}
	if c.step == waiting {
		c.session.Continue()
	}
	c.runArrived()
	if c.step = replying; c.readErr != nil && !c.session.Closing && !c.session.Waiting() {
		c.replyToFailure(c.readErr)
		c.report(c.readErr)
		c.session.Closing = true
	}
}

// survive is deferred, so that a bug costs one connection, not everyone's data.
func (c *client) survive() {
	if cause := recover(); cause != nil {
		c.session.Recover(cause)
		c.dropReplies() // one may be half written
	}
}

// Fault goes back to the log if there is one. Otherwise memory has the only copy, so replicas must take that.
func (c *client) Fault(cause any, halfDone bool) (abandon bool) {
	c.server.log.Error("Closing a client after a fault", "id", c.ID, "fault", cause, "stack", string(debug.Stack()))
	if abandon = c.server.files.CanReload(); halfDone && !abandon {
		go c.server.replication.Resync() // it needs the shards, which are still held
	}
	return abandon
}
