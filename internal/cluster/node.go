// Package cluster makes a server a node of a cluster, which clients cannot tell from Redis Cluster.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/replication"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// Options are what a Node works with.
type Options struct {
	Store       *keyspace.Store
	Settings    *config.Live
	Replication *replication.Node
	Log         *slog.Logger
}

// A Node is a server's part in a cluster.
type Node struct {
	Options
	// ID stays the same for as long as the server keeps its directory.
	ID string

	path                      string // of its identity
	view                      atomic.Pointer[View]
	plainRouter, secureRouter router
	adopting                  sync.Mutex
}

// New reads the node's identity, or makes one.
func New(o Options) (*Node, error) {
	settings := o.Settings.Get()
	if settings.ReplicaOf != (config.Address{}) {
		return nil, errors.New("replicaof is not allowed in cluster mode: use CLUSTER REPLICATE")
	}
	n := &Node{Options: o, path: settings.Path(settings.ClusterConfigFile + ".json")}
	n.plainRouter, n.secureRouter = router{n, false}, router{n, true}
	saved, err := readIdentity(n.path)
	if err != nil {
		return nil, err
	}
	n.ID = saved.ID
	m := soloMap(n.ID, announced(settings))
	_, shard := m.ShardOf(n.ID)
	shard.Slots = AllSlots()
	n.view.Store(newView(m, n.ID, 0))
	return n, n.save(m)
}

// announced returns the address that the settings give the node.
func announced(s *config.Settings) Member {
	return Member{
		Host: s.ClusterAnnounceIP, Hostname: s.ClusterAnnounceHostname,
		Port: cmp.Or(s.ClusterAnnouncePort, s.Port), TLSPort: cmp.Or(s.ClusterAnnounceTLSPort, s.TLSPort),
	}
}

// View returns the map by which the node routes.
func (n *Node) View() *View { return n.view.Load() }

// Refusal returns the error that every write must get, or nil.
func (n *Node) Refusal() error { return nil }

// Update changes the map, and returns once the node has adopted the result.
func (n *Node) Update(_ context.Context, change func(*Map) error) error {
	n.adopting.Lock()
	defer n.adopting.Unlock()
	old := n.View()
	next, err := old.changed(change)
	if err == nil {
		n.view.Store(newView(next, n.ID, 0))
		old.outdate()
	}
	return err
}

func (n *Node) alive(string) bool { return true }

func (n *Node) offsetOf(string) int64 { return n.Replication.Status().Offset }

// Timeout returns cluster-node-timeout.
func (n *Node) Timeout() time.Duration {
	return time.Duration(n.Settings.Get().ClusterNodeTimeout) * time.Millisecond
}

// patience is how long a request to etcd or to another node may take.
func (n *Node) patience() time.Duration { return min(max(n.Timeout(), 2*time.Second), 5*time.Second) }
