package server

import (
	"context"
	"errors"
	"os"
	"time"
)

// block shows the client as blocked while it runs wait, as watch does.
func (c *client) block(wait func(context.Context)) {
	c.publishAs(true)
	c.watch(wait)
}

// watch runs wait while another goroutine goes on reading, which ends the client's
// context if it disconnects. The caller must check that context afterwards.
func (c *client) watch(wait func(context.Context)) {
	defer func(was bool) { c.socket.InTurn = was }(c.socket.InTurn)
	c.socket.InTurn = false // so that reading waits
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for c.readAhead() {
		}
	}()
	wait(c.ctx)
	_ = c.conn.SetReadDeadline(time.Now())
	<-stopped
	_ = c.conn.SetReadDeadline(time.Time{})
}

// readAhead reports whether more may be read.
func (c *client) readAhead() bool {
	before := c.reader.Buffered()
	err := c.reader.ReadAhead()
	c.state.bytesIn += int64(c.reader.Buffered() - before)
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		c.report(err)
		c.cancel()
	}
	return err == nil
}
