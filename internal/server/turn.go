package server

import (
	"context"
	"runtime/debug"
	"time"

	"github.com/bitloom/bitloom/internal/crowd"
)

// A step is a part of serving what a client has sent.
type step uint8

const (
	reading step = iota
	running
	replying
)

// lightInput is the most bytes with which a client keeps step with the crowd. The kernel's
// code pushes ours out of the cache, so it pays to read for all, run for all, and then reply.
// A deep pipeline gains more from getting its replies at once.
const lightInput = 256

// serve lends the connection to the crowd, or takes its turns itself where that cannot
// be, as under TLS.
func (c *client) serve() {
	keepAlive(c.conn, c.server.settings.Get().TCPKeepAlive)
	context.AfterFunc(c.ctx, func() {
		_ = c.conn.SetReadDeadline(time.Now())
		_ = c.conn.SetWriteDeadline(time.Now().Add(shutdownGrace))
	})
	defer c.close()
	defer c.survive()
	if c.socket.raw == nil || c.server.crowd.Serve(c.ctx, c.socket.raw, c.turn) != nil {
		for !c.session.Closing {
			c.fill()
			c.run()
			c.flush(false)
		}
	}
	if c.socket.inTurn = false; c.step == replying {
		c.flush(false)
	}
	c.handOver()
}

func (c *client) turn(fd uintptr, crowded bool) (next crowd.Next) {
	next = crowd.Never
	defer c.survive()
	c.socket.fd, c.socket.inTurn, c.socket.crowded = fd, true, crowded
	if c.step == reading {
		if c.fill(); crowded && c.light {
			return crowd.Soon
		}
	}
	if c.step == running {
		// Those that wait also share one write to the log.
		if c.run(); crowded && (c.light || c.session.Wrote && c.server.settings.Get().AppendOnly()) {
			return crowd.Soon
		}
	}
	c.step = reading
	switch c.flush(false); {
	case c.session.Closing:
		return crowd.Never
	case c.reader.Ahead(), c.reader.Bloated():
		return crowd.Soon
	case c.socket.drained:
		return crowd.Drained
	}
	return crowd.Unread
}

func (c *client) fill() {
	before := c.reader.Buffered()
	c.readErr = c.reader.Fill()
	c.state.bytesIn += int64(c.reader.Buffered() - before)
	c.step, c.light = running, c.reader.Buffered() <= lightInput
}

// run runs every whole command that has arrived.
func (c *client) run() {
	err := c.readErr
	c.step = replying
	if c.outbox.busy.Store(true); err == nil {
		err = c.runArrived()
	}
	if err != nil {
		c.replyToFailure(err)
		c.report(err)
		c.session.Closing = true
	}
}

// survive is deferred, so that a bug costs one connection, not everyone's data.
func (c *client) survive() {
	if fault := recover(); fault != nil {
		c.server.log.Error("Closing a client after a fault", "id", c.id, "fault", fault, "stack", string(debug.Stack()))
		c.session.Close()
		c.step = reading              // and send no half of a reply
		c.server.replication.Resync() // the command may have stopped half way
		c.server.files.Resync()
	}
}
