package server

// attend is a turn's first step after a command has blocked on keys. The turn may be the
// one that follows at once, one for new input, or one for the end of the suspension.
func (c *client) attend() {
	over, reason := c.suspension.outcome()
	if !over {
		c.session.Closing = !c.readAhead() || c.session.Closing
		return
	}
	if reason != nil {
		c.session.Unblock(reason)
	}
	if c.session.Blocked() {
		c.publish() // for those who see it counted
		c.suspend(c.session.Deadline(), c.wake)
		return
	}
	c.step = running
	c.outbox.busy.Store(true)
	c.session.Continue()
}

// Retry runs on another client's goroutine. The reply leaves in this client's next turn.
func (c *client) Retry() {
	defer c.survive()
	// Whatever is popped for a client that has left would be lost.
	if c.resume(nil); c.ctx.Err() != nil || c.server.crowd.HungUp(c.socket.fd) {
		c.session.Closing = true
	}
	_, reason := c.suspension.outcome()
	c.outbox.busy.Store(true)
	c.session.Unblock(reason)
}
