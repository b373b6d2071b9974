package server

import (
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/messages/pubsub"
	"github.com/bitloom/bitloom/internal/messages/tracking"
	"github.com/bitloom/bitloom/internal/replication"
)

// A client is what the dispatcher, pub/sub and tracking each know as a connection.
var (
	_ dispatch.Host    = (*client)(nil)
	_ pubsub.Host      = (*client)(nil)
	_ tracking.Host    = (*client)(nil)
	_ tracking.Conn    = (*client)(nil)
	_ replication.Host = (*client)(nil)
)

func (c *client) Conditions() dispatch.Conditions {
	s := c.server
	refusal := s.replication.Refusal()
	if refusal == nil {
		refusal = s.files.Refusal()
	}
	return dispatch.Conditions{
		WriteError: refusal,
		Stale:      s.replication.Stale(),
		Pause:      max(s.paused(), s.stopping.current()),
		Loading:    s.files.Loading(),
		Observed:   c.tracking.On() || s.monitors.Any(),
	}
}

func (c *client) PauseEnd() command.Wait {
	if c.server.stopping.current() != dispatch.NotPaused {
		return c.server.stopping.wait()
	}
	return c.server.pauseEnd()
}

func (c *client) Executed(call *command.Call) {
	c.server.tracker.Executed(call)
	if c.server.monitors.Any() {
		c.server.monitors.Feed(call, c.address())
	}
}

func (c *client) Slow(cmd *command.Command, args [][]byte, took time.Duration) {
	settings, event := c.server.settings.Get(), "command"
	if cmd.Flags&command.Fast != 0 {
		event = "fast-command"
	}
	c.server.latency.Add(event, took, settings.LatencyMonitorThreshold)
	if settings.SlowlogSlowerThan >= 0 && took.Microseconds() >= int64(settings.SlowlogSlowerThan) {
		c.server.slowLog.Add(cmd, args, took, c.address(), c.state.name, settings.SlowlogMaxLen)
	}
}

func (c *client) Subscriber() *pubsub.Subscriber { return c.subscriber }
func (c *client) Tracking() *tracking.Client     { return c.tracking }
func (c *client) Push(message []byte)            { c.outbox.Push(message) }
func (c *client) RESP3() bool                    { return c.resp3.Load() }
func (c *client) Subscribed() bool               { return c.subscribed.Load() }
func (c *client) Closed() bool                   { return c.ctx.Err() != nil }

func (c *client) ReleasePushes() {
	if !c.session.InTransaction() { // they would land inside EXEC's array
		c.outbox.ReleaseHeld(c.session.Reply.Take)
	}
}

func (c *client) Peer(id int64) tracking.Conn {
	if peer := c.server.client(id); peer != nil {
		return peer
	}
	return nil
}
