package server

import (
	"context"
	"net"
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/replication"
)

// A peerKind says whether a connection is one end of a replication link.
type peerKind uint8

const (
	noPeer peerKind = iota
	replicaPeer
	primaryPeer
)

func (s *Server) newReplication() *replication.Node {
	return replication.New(replication.Options{
		Store: s.store, Settings: s.settings, Files: s.files, Log: s.log,
		Families:    append(replayFamilies(), s.publishing()),
		Served:      s.Table,
		Enlist:      s.enlistPrimary,
		AwaitResume: s.awaitResume,
		RoleChanged: s.roleChanged,
	})
}

// Replication returns the state of the links.
func (s *Server) Replication() replication.Status { return s.replication.Status() }

// publishing returns the commands by which a primary's messages reach a replica's subscribers.
func (s *Server) publishing() command.Family {
	family := s.hub.Family()
	family.Commands = slices.DeleteFunc(family.Commands, func(c command.Command) bool { return c.Flags&command.MayReplicate == 0 })
	return family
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
		for _, c := range s.allClients() {
			c.session.Unblock(dispatch.ErrDemoted)
		}
	}
}

func (s *Server) roleName() string {
	if s.store.Following() {
		return "replica"
	}
	return "master"
}

func (c *client) Announced() *replication.Announcement { return &c.announced }

func (c *client) HandOver(serve func(replication.Conn)) {
	c.stopListening()
	c.state.peer, c.successor, c.session.Closing = replicaPeer, serve, true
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
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	c := primaryClient{s.newClient(ctx, s.lastID, conn)}
	c.session, c.state.peer = session, primaryPeer
	session.SetHost(c, nil)
	c.publish()
	s.clients[c.id] = c.client
	return c
}

// Conditions holds nothing against a primary, whose writes have happened already.
func (c primaryClient) Conditions() dispatch.Conditions {
	return dispatch.Conditions{Observed: c.server.monitors.Any()}
}

func (c primaryClient) Applied(bytes int64) {
	c.state.bytesIn += bytes
	c.publish()
	c.server.tracker.Broadcast()
}

func (c primaryClient) Close() {
	c.server.forget(c.client)
	c.cancel()
}
