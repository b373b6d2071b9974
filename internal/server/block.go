package server

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"
)

// block runs wait while another goroutine goes on reading, which ends the client's
// context if it disconnects. The caller must check that context afterwards.
func (c *client) block(wait func(context.Context)) {
	c.state.blocked = true
	c.publish()
	defer func() { c.state.blocked = false }()
	before := c.reader.Buffered()
	var reading sync.WaitGroup
	reading.Go(func() {
		var err error
		for err == nil {
			err = c.reader.ReadAhead()
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			c.report(err)
			c.cancel()
		}
	})
	wait(c.ctx)
	_ = c.conn.SetReadDeadline(time.Now())
	reading.Wait()
	_ = c.conn.SetReadDeadline(time.Time{})
	c.state.bytesIn += int64(c.reader.Buffered() - before)
}
