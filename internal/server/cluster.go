package server

import (
	"crypto/tls"
	"net"

	"github.com/bitloom/bitloom/internal/cluster"
)

// newCluster returns nil outside cluster mode.
func (s *Server) newCluster() (*cluster.Node, error) {
	if !s.settings.Get().ClusterEnabled {
		return nil, nil
	}
	return cluster.New(cluster.Options{Store: s.store, Settings: s.settings, Replication: s.replication, Log: s.log})
}

func (c *client) LocalAddr() net.Addr { return c.conn.LocalAddr() }

func (c *client) Secure() bool {
	_, secure := c.conn.(*tls.Conn)
	return secure
}
