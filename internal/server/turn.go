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
	running
	replying
	// At these two, a command waits for keys, and the Tx is lent between turns.
	blocking // the replies before it have yet to leave
	waiting
)

// lightInput is the most bytes with which a client keeps step with the crowd. The kernel's
// code pushes ours out of the cache, so it pays to read for all, run for all, and then reply.
// A deep pipeline gains more from getting its replies at once.
const lightInput = 256

// serve lends the connection to the crowd, or takes its turns itself where that cannot
// be, as under TLS.
func (c *client) serve() {
	defer c.cancel()
	defer context.AfterFunc(c.ctx, func() {
		_ = c.conn.SetReadDeadline(time.Now())
		_ = c.conn.SetWriteDeadline(time.Now().Add(shutdownGrace))
	})()
	defer c.close()
	defer c.survive()
	c.socket.InTurn, c.wake = true, func() { c.server.crowd.Wake(c.socket.FD()) }
	if c.socket.Descriptor() == nil || c.server.crowd.Serve(c.ctx, c.socket.Descriptor(), c) != nil {
		c.takeOwnTurns()
	}
	c.session.Tx.Reclaim()
	c.socket.InTurn = false
	c.flush(false)
	c.handOver()
}

func (c *client) takeOwnTurns() {
	c.server.loners.Add(1)
	defer c.server.loners.Add(-1)
	woken := make(chan struct{}, 1)
	c.socket.InTurn, c.wake = false, func() { woken <- struct{}{} }
	for next := poll.Soon; next != poll.Never && !c.Closed(); {
		if next = c.Turn(false); c.step == waiting && next != poll.Never {
			c.watch(func(ctx context.Context) {
				select {
				case <-woken:
				case <-ctx.Done():
				}
			})
		}
	}
}

// Turn takes as many steps as it should before others have theirs.
func (c *client) Turn(crowded bool) (next poll.Next) {
	next = poll.Never
	defer c.survive()
	if c.step >= blocking {
		c.session.Tx.Reclaim()
		c.attend()
	}
	if c.step == reading {
		if c.fill(); crowded && c.light {
			return poll.Soon
		}
	}
	if c.step == running {
		if c.run(); c.step == blocking {
			c.suspend()
			c.session.Tx.Lend()
			return poll.Soon // since another client's turn may spare it the wait and a write
		}
		// Those that keep step also share one write to the log.
		if crowded && (c.light || c.session.Wrote && c.server.settings.Get().AppendOnly()) {
			return poll.Soon
		}
	}
	c.flush(false)
	if next = c.nextTurn(); c.step == waiting {
		c.session.Tx.Lend()
	} else {
		c.step = reading
	}
	return next
}

func (c *client) nextTurn() poll.Next {
	switch {
	case c.session.Closing:
		return poll.Never
	case c.step != waiting && (c.reader.Ahead() || c.reader.Bloated()):
		return poll.Soon
	case c.socket.Drained():
		return poll.Drained
	}
	return poll.Unread
}

func (c *client) fill() {
	before := c.reader.Buffered()
	c.readErr = c.reader.Fill()
	c.state.bytesIn += int64(c.reader.Buffered() - before)
	c.step, c.light = running, c.reader.Buffered() <= lightInput
}

// run runs every whole command that has arrived, up to one that blocks.
func (c *client) run() {
	c.outbox.MarkBusy()
	c.runArrived()
	switch c.step = replying; {
	case c.session.Closing:
	case c.session.Blocked():
		c.step = blocking
	case c.readErr != nil:
		c.replyToFailure(c.readErr)
		c.report(c.readErr)
		c.session.Closing = true
	}
}

// survive is deferred, so that a bug costs one connection, not everyone's data.
func (c *client) survive() {
	fault := recover()
	if fault == nil {
		return
	}
	c.server.log.Error("Closing a client after a fault", "id", c.id, "fault", fault, "stack", string(debug.Stack()))
	halfDone, logged := c.session.HalfDone(), c.server.files.CanReload()
	if halfDone && logged {
		c.session.Tx.Abandon()
	}
	c.session.Close()
	c.session.Closing = true
	c.dropReplies() // one may be half written
	if halfDone && !logged {
		c.server.replication.Resync() // memory has the only copy, so it is the truth
	}
}
