package server

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"

	"github.com/bitloom/bitloom/internal/cluster"
	"github.com/bitloom/bitloom/internal/dispatch"
)

// newCluster returns nil outside cluster mode.
func (s *Server) newCluster() (*cluster.Node, error) {
	if settings := s.settings.Get(); !settings.ClusterEnabled && len(settings.Etcd) > 0 {
		return nil, errors.New("cluster-etcd needs cluster-enabled yes")
	} else if !settings.ClusterEnabled {
		return nil, nil
	}
	return cluster.New(cluster.Options{
		Store: s.store, Settings: s.settings, Replication: s.replication, Hub: &s.hub, Log: s.log, Reroute: s.reroute, Unblock: s.unblockAll,
		Paused: func() bool { return max(s.paused(), s.stopping.Level()) != dispatch.NotPaused },
	})
}

func (s *Server) reroute() {
	for _, c := range s.allClients() {
		c.session.Reroute()
	}
}

// mayAcknowledge is false on a primary that a replica may have replaced.
func (s *Server) mayAcknowledge() bool { return s.cluster == nil || s.cluster.MayAcknowledge() }

// failingOver returns nil, unless writes must wait until it is clear who the primary is. The context ends with that.
func (s *Server) failingOver() context.Context {
	if s.cluster != nil {
		return s.cluster.Holding()
	}
	return s.replication.Failover()
}

// startCluster follows the loading of the data. It returns a function that waits until the server
// knows its role, which outside cluster mode it does already.
func (s *Server) startCluster(ctx context.Context, running *sync.WaitGroup) (awaitRole func(), err error) {
	if s.cluster == nil {
		return func() {}, nil
	}
	if err := s.cluster.Start(); err != nil {
		return nil, err
	}
	running.Go(func() { s.cluster.Run(ctx) })
	return func() { s.cluster.AwaitRole(ctx) }, nil
}

func (c *client) LocalAddr() net.Addr { return c.conn.LocalAddr() }

func (c *client) Secure() bool {
	_, secure := c.conn.(*tls.Conn)
	return secure
}
