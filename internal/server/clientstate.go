package server

import (
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/messages/pubsub"
	"github.com/bitloom/bitloom/internal/observe/clients"
)

func (c *client) publish() {
	s, session := &c.state, c.session
	s.Waiting = session.Waiting()
	s.DB, s.NoTouch, s.Transaction = session.Tx.DB, session.Tx.NoTouch, session.Transaction()
	s.Redirect, s.Broadcast = c.tracking.Redirect(), c.tracking.Broadcasts()
	s.Channels, s.Patterns, s.Shards =
		c.subscriber.Count(pubsub.Channel), c.subscriber.Count(pubsub.Pattern), c.subscriber.Count(pubsub.ShardChannel)
	s.Unread, s.InputSize = c.reader.Buffered(), c.input.Size()
	s.Last, s.Commands, s.Active = session.Last, session.Count, c.server.coarseNow.Load()

	c.mu.Lock()
	c.shown = *s
	c.mu.Unlock()
	if c.subscribed.Load() != session.Subscribed || c.anonymous.Load() != session.NeedsAuth() {
		c.subscribed.Store(session.Subscribed)
		c.anonymous.Store(session.NeedsAuth())
	}
}

func (c *client) published() clients.State {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.shown
}

func (c *client) idle() time.Duration {
	active := max(c.published().Active, c.outbox.DrainedAt())
	return time.Duration(max(c.server.coarseNow.Load()-active, 0)) * time.Second
}

func (c *client) Info() clients.Info {
	pieces, backlog, draining := c.outbox.Backlog()
	return clients.Info{
		Identity: c.Identity, State: c.published(), FD: int(c.socket.FD()), User: c.login.Name(), Idle: c.idle(),
		RESP3: c.RESP3(), Subscribed: c.Subscribed(), Blocked: c.blocked(),
		Pieces: pieces, Backlog: backlog, Draining: draining, BytesOut: c.outbox.Sent(),
	}
}

func (c *client) Totals() clients.Totals {
	state := c.published()
	t := clients.Totals{
		clients.Accepted: 1, clients.Open: 1, clients.Watching: int64(min(state.Transaction.Watched, 1)),
		clients.Commands: state.Commands, clients.BytesIn: state.BytesIn, clients.BytesOut: c.outbox.Sent(),
	}
	if c.Subscribed() {
		t[clients.Subscribed] = 1
	}
	if state.Waiting && c.session.Blocked() {
		t[clients.Blocked] = 1
	}
	return t
}

func (c *client) Publish(running *command.Command) {
	c.session.Last = running
	c.publish()
}
