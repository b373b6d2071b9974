package server

import (
	"context"
	"runtime/debug"
	"time"

	"github.com/bitloom/bitloom/internal/crowd"
)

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
			c.receive()
			c.flush(false)
		}
	}
	if c.socket.inTurn = false; c.owesReplies {
		c.flush(false)
	}
	c.handOver()
}

func (c *client) turn(fd uintptr, crowded bool) (next crowd.Next) {
	next = crowd.Never
	defer c.survive()
	c.socket.fd, c.socket.inTurn, c.socket.crowded = fd, true, crowded
	if !c.owesReplies {
		c.receive()
		// The other clients that are ready join the same write to the log.
		if c.owesReplies = crowded && c.session.Wrote && c.server.settings.Get().AppendOnly(); c.owesReplies {
			return crowd.Soon
		}
	}
	c.owesReplies = false
	switch c.flush(false); {
	case c.session.Closing:
		return crowd.Never
	case c.reader.Ahead():
		return crowd.Soon
	case c.socket.drained:
		return crowd.Drained
	}
	return crowd.Unread
}

// receive reads once, and runs every whole command.
func (c *client) receive() {
	before := c.reader.Buffered()
	err := c.reader.Fill()
	c.state.bytesIn += int64(c.reader.Buffered() - before)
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
		c.server.replication.Resync() // the command may have stopped half way
		c.server.files.Resync()
	}
}
