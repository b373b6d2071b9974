package server

import (
	"context"
	"time"

	"github.com/bitloom/bitloom/internal/acl"
	"github.com/bitloom/bitloom/internal/cluster"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/admin"
	"github.com/bitloom/bitloom/internal/commands/connection"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/messages/pubsub"
	"github.com/bitloom/bitloom/internal/messages/tracking"
	"github.com/bitloom/bitloom/internal/observe/clients"
	"github.com/bitloom/bitloom/internal/replication"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// A client is what the dispatcher and each family of commands know as a connection.
var (
	_ dispatch.Host     = (*client)(nil)
	_ pubsub.Host       = (*client)(nil)
	_ tracking.Host     = (*client)(nil)
	_ tracking.Conn     = (*client)(nil)
	_ replication.Host  = (*client)(nil)
	_ connection.Client = (*client)(nil)
	_ cluster.Host      = (*client)(nil)
	_ admin.Host        = (*client)(nil)
)

func (c *client) Conditions() dispatch.Conditions {
	return c.server.conditions(c.Secure(), c.tracking.On())
}

func (s *Server) conditions(secure, tracked bool) dispatch.Conditions {
	refusal := s.replication.Refusal()
	if refusal == nil {
		refusal = s.files.Refusal()
	}
	pause := max(s.paused(), s.stopping.Level()) // first, since a fence pauses writes and then refuses them
	var router dispatch.Router
	if s.cluster != nil {
		router = s.cluster.Router(secure)
		if fenced := s.cluster.Refusal(); fenced != nil {
			refusal, pause = fenced, max(pause, dispatch.PauseExpiry)
		}
	}
	return dispatch.Conditions{
		Router:     router,
		WriteError: refusal,
		Stale:      s.replication.Stale(),
		Pause:      pause,
		Loading:    s.files.Loading(),
		Observed:   tracked || s.monitors.Any(),
	}
}

func (c *client) PauseEnd() command.Wait { return c.server.clientPauseEnd() }

func (s *Server) clientPauseEnd() command.Wait {
	if s.stopping.Level() != dispatch.NotPaused {
		return s.stopping.Wait()
	}
	return s.pauseEnd()
}

func (c *client) Executed(call *command.Call) {
	c.server.tracker.Executed(call)
	if c.server.monitors.Any() {
		c.server.monitors.Feed(call, c.Address)
	}
}

func (c *client) Slow(cmd *command.Command, args [][]byte, took time.Duration) {
	settings, event := c.server.settings.Get(), "command"
	if cmd.Flags&command.Fast != 0 {
		event = "fast-command"
	}
	c.server.latency.Add(event, took, settings.LatencyMonitorThreshold)
	if settings.SlowlogSlowerThan >= 0 && took.Microseconds() >= int64(settings.SlowlogSlowerThan) {
		c.server.slowLog.Add(cmd, args, took, c.Address, c.state.Name, settings.SlowlogMaxLen)
	}
}

func (c *client) Subscriber() *pubsub.Subscriber { return c.subscriber }
func (c *client) Tracking() *tracking.Client     { return c.tracking }
func (c *client) Push(message []byte)            { c.outbox.Push(message) }
func (c *client) RESP3() bool                    { return c.resp3.Load() }
func (c *client) Subscribed() bool               { return c.subscribed.Load() }
func (c *client) Closed() bool                   { return c.ctx.Err() != nil }
func (c *client) State() *clients.State          { return &c.state }
func (c *client) Login() *acl.Login              { return c.login }
func (c *client) SetMuted(muted bool)            { c.session.SetMuted(muted) }
func (c *client) SkipReply()                     { c.session.SkipReply() }
func (c *client) Unblock(reason error) bool      { return c.session.Unblock(reason) }

func (c *client) SetRESP3(on bool) {
	c.ReleasePushes() // they are encoded in the old protocol
	c.session.Reply.RESP3 = on
	c.resp3.Store(on)
}

func (c *client) Reset() {
	c.stopListening()
	c.SetRESP3(false)
	c.session.Reset()
	c.logOut()
	c.state.Name, c.state.NoEvict = "", false
}

func (c *client) ReleasePushes() {
	if !c.session.InTransaction() { // they would land inside EXEC's array
		c.outbox.ReleaseHeld(c.session.Reply.Take)
	}
}

func (c *client) Peer(id int64) tracking.Conn {
	peer, _ := c.server.clients.Find(id).(tracking.Conn)
	return peer
}

// paused returns what must wait now, for CLIENT PAUSE, a failover or memory that a snapshot holds.
func (s *Server) paused() dispatch.Pause {
	level := s.pause.Level()
	if level == dispatch.NotPaused && (s.failingOver() != nil || s.store.Budget.Ask(memory.Change, 0) != nil) {
		return dispatch.PauseWrites
	}
	return level
}

// pauseEnd returns when to look again whether writes are paused.
func (s *Server) pauseEnd() command.Wait {
	if s.pause.Level() != dispatch.NotPaused {
		return s.pause.Wait()
	}
	if over := s.failingOver(); over != nil {
		return command.Wait{Until: over}
	}
	if s.store.Budget.Ask(memory.Change, 0) != nil {
		s.store.Budget.Stall()
	}
	ctx, cancel := context.WithTimeout(context.Background(), memory.RetryInterval)
	return command.Wait{Until: ctx, Cancel: cancel}
}
