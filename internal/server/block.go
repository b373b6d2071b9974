package server

import (
	"context"
	"errors"
	"os"
	"time"
)

// unwatchedWait is how long a client is blocked before it is worth a goroutine to notice
// a disconnect. The waits of a busy queue's workers are shorter.
const unwatchedWait = 2 * time.Millisecond

// block runs wait while another goroutine goes on reading, which ends the client's
// context if it disconnects. The caller must check that context afterwards.
func (c *client) block(wait func(context.Context)) {
	c.state.blocked = true
	c.publish()
	defer func() { c.state.blocked = false }()
	before, delay, stopped := c.reader.Buffered(), unwatchedWait, make(chan struct{})
	if c.socket.raw == nil { // hungUp cannot stand in
		delay = 0
	}
	defer func(was bool) { c.socket.inTurn = was }(c.socket.inTurn)
	c.socket.inTurn = false // so that reading waits
	watcher := time.AfterFunc(delay, func() {
		defer close(stopped)
		c.readAhead()
	})
	if wait(c.ctx); watcher.Stop() {
		return
	}
	_ = c.conn.SetReadDeadline(time.Now())
	<-stopped
	_ = c.conn.SetReadDeadline(time.Time{})
	c.state.bytesIn += int64(c.reader.Buffered() - before)
}

func (c *client) readAhead() {
	var err error
	for err == nil {
		err = c.reader.ReadAhead()
	}
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		c.report(err)
		c.cancel()
	}
}
