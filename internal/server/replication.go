package server

import (
	"context"
	"math"
	"net"

	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/observe/clients"
	"github.com/bitloom/bitloom/internal/replication"
)

func (s *Server) newReplication() *replication.Node {
	return replication.New(replication.Options{
		Store: s.store, Settings: s.settings, Files: s.files, Log: s.log,
		Families:       append(replayFamilies(s.scripts.Functions), s.hub.Replicated()),
		Served:         s.Table,
		Enlist:         s.enlistPrimary,
		AwaitResume:    s.awaitResume,
		RoleChanged:    s.roleChanged,
		MayAcknowledge: s.mayAcknowledge,
	})
}

func (s *Server) awaitResume(ctx context.Context) {
	for s.paused() != dispatch.NotPaused && ctx.Err() == nil {
		select {
		case <-s.pauseEnd().Until.Done():
		case <-ctx.Done():
		}
	}
}

func (s *Server) roleChanged() {
	if s.store.Following() {
		s.unblockAll(dispatch.ErrDemoted)
	}
}

func (s *Server) unblockAll(reason error) {
	for _, c := range s.allClients() {
		c.session.Unblock(reason)
	}
}

func (c *client) Announced() *replication.Announcement { return &c.announced }

func (c *client) HandOver(serve func(replication.Conn)) {
	c.stopListening()
	c.state.Peer, c.successor, c.session.Closing = clients.Replica, serve, true
}

// handOver gives the connection to its successor, if any, once the last reply has left.
func (c *client) handOver() {
	if c.successor != nil {
		c.outbox.Wait()
		c.successor(replication.Conn{Conn: c.conn, Ctx: c.ctx, In: c.reader, Out: c.outbox, Heard: c.publish})
	}
}

// A primaryClient is a replica's connection to its primary, as CLIENT and MONITOR see it.
type primaryClient struct{ *client }

func (s *Server) enlistPrimary(ctx context.Context, conn net.Conn, session *dispatch.Session) replication.Client {
	var c primaryClient
	s.clients.Add(math.MaxInt, func(id int64) clients.Client {
		c.client = s.newClient(ctx, id, conn)
		c.session, c.state.Peer = session, clients.Primary
		session.SetHost(c, nil)
		c.publish()
		return c.client
	})
	return c
}

// Conditions holds nothing against a primary, whose writes have happened already.
func (c primaryClient) Conditions() dispatch.Conditions {
	return dispatch.Conditions{Observed: c.server.monitors.Any()}
}

func (c primaryClient) Applied(bytes int64) {
	c.state.BytesIn += bytes
	c.publish()
	c.server.tracker.Broadcast()
}

func (c primaryClient) Close() {
	c.server.clients.Remove(c.ID)
	c.cancel()
}
