// Package cluster makes a server a node of a cluster, which clients see as Redis Cluster.
//
// There is no gossip. The whole Map is one key in etcd, which changes only by compare-and-swap
// (Node.Update). Each node watches that key, and routes from an immutable View, so no data command
// waits for etcd. Until a node meets another, and always without etcd, it has a map of its own.
// election.go describes failover, and move.go how slots move.
//
// The lock order is joining, adopting, those of replication and the keyspace, and then the fence's.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/messages/pubsub"
	"github.com/bitloom/bitloom/internal/replication"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// Options are what a Node works with.
type Options struct {
	Store       *keyspace.Store
	Settings    *config.Live
	Replication *replication.Node
	Hub         *pubsub.Hub
	Log         *slog.Logger
	// Reroute wakes the clients that wait for keys which the node no longer serves.
	Reroute func()
	// Unblock ends the wait of every blocked client with an error.
	Unblock func(error)
	// CountParts is the other end of BM.ACROSS.
	CountParts func(*command.Call) error
	// Paused reports whether the data must stay as it is for now.
	Paused func() bool
}

// A Node is a server's part in a cluster.
type Node struct {
	Options
	// ID stays the same for as long as the server keeps its directory.
	ID string

	path       string // of its identity
	view       atomic.Pointer[View]
	routers    routers
	loaded     atomic.Bool
	holdsCopy  atomic.Bool // it was a replica when it left its cluster
	etcd       *etcd       // nil without cluster-etcd
	attendance attendance
	peers      peers
	idle       idleConns
	outboxes   outboxes
	moves      moves
	fence      fence
	elections  elections

	// joining keeps a map of the node's own from changing while it is merged into the shared one.
	joining sync.Mutex

	adopting   sync.Mutex
	saved      *Map           // the latest in the node's directory
	followed   config.Address // with followedID, what replication was last told
	followedID string
	// rolledBack means that etcd has had an older map than the node, so that later ones may be of another history.
	rolledBack bool
}

// New reads the node's identity, or makes one. It does not connect to etcd.
func New(o Options) (*Node, error) {
	settings := o.Settings.Get()
	if settings.ReplicaOf != (config.Address{}) {
		return nil, errors.New("replicaof is not allowed in cluster mode: use CLUSTER REPLICATE")
	}
	n := &Node{Options: o, path: settings.Path(settings.ClusterConfigFile + ".json")}
	n.routers, n.elections.wake, o.Hub.Cluster = newRouters(n, nil), make(chan struct{}, 1), n
	n.fence.tenure = newID()
	n.moves.stopped, n.moves.stop = context.WithCancel(context.Background())
	saved, err := readIdentity(n.path)
	if err != nil {
		return nil, err
	}
	n.ID, n.saved = saved.ID, saved.Map
	m := saved.Map
	if len(settings.Etcd) > 0 {
		if n.etcd, err = newEtcd(settings); err != nil {
			return nil, err
		}
	} else if m != nil && m.ID != "" {
		return nil, fmt.Errorf("%s belongs to a cluster of %d nodes: set cluster-etcd, or remove that file to run alone", n.path, len(m.Members))
	}
	if m == nil || n.etcd == nil {
		m = soloMap(n.ID, n.address())
	}
	v := newView(m, n.ID, 0)
	v.unconfirmed = v.Shared()
	n.view.Store(v)
	if n.etcd == nil {
		n.takeAllSlots()
	} else {
		o.Store.HideSlots(n.hides)
		o.Store.ProtectSlots(n.passing)
	}
	return n, nil
}

func (n *Node) takeAllSlots() {
	m, _ := n.View().changed(func(m *Map) error {
		_, shard := m.ShardOf(n.ID)
		shard.Slots = AllSlots()
		return nil
	})
	n.view.Swap(newView(m, n.ID, 0)).outdate()
}

// Start follows the loading of the data, and comes before Run.
func (n *Node) Start() error {
	n.adopting.Lock()
	defer n.adopting.Unlock()
	if n.saved == nil && n.hasKeys() { // they come from a server that was alone
		n.takeAllSlots()
	}
	n.startMoves()
	err := n.save(n.View().Map)
	n.loaded.Store(err == nil)
	return err
}

// Run keeps the node in touch with etcd until ctx ends.
func (n *Node) Run(ctx context.Context) {
	if n.etcd == nil {
		return
	}
	defer n.etcd.close()
	defer n.peers.keepOnly(nil)
	n.findHost(ctx)
	var running sync.WaitGroup
	running.Go(func() { n.watch(ctx) })
	running.Go(func() { n.tidy(ctx) })
	running.Go(func() { n.attend(ctx) })
	running.Go(func() { n.beat(ctx) })
	running.Go(func() { n.elect(ctx) })
	running.Go(func() { n.compact(ctx) })
	running.Go(func() { sched.Every(ctx, time.Second, n.saveLatest) })
	n.repeat(ctx, n.poll)
	running.Wait()
	n.saveLatest()
}

// repeat calls do at once and then several times in each timeout, with a deadline.
func (n *Node) repeat(ctx context.Context, do func(context.Context)) {
	for ctx.Err() == nil {
		attempt, cancel := context.WithTimeout(ctx, n.patience())
		do(attempt)
		cancel()
		n.pause(ctx)
	}
}

func (n *Node) pause(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(n.interval()):
	}
}

func (n *Node) interval() time.Duration { return min(n.Timeout()/4, time.Second) }

// View returns the map by which the node routes.
func (n *Node) View() *View { return n.view.Load() }

// AwaitRole returns once the node knows its role, or ctx has ended. Until then it must neither
// expire keys nor replicate.
func (n *Node) AwaitRole(ctx context.Context) {
	for v := n.View(); v.unconfirmed && ctx.Err() == nil; v = n.View() {
		select {
		case <-v.Outdated.Done():
		case <-ctx.Done():
		}
	}
}

// Refusal returns the error that every write must get, or nil.
func (n *Node) Refusal() error {
	if b := n.fence.barrier.Load(); b != nil && b.overdue() {
		return b.cause
	} else if !n.View().unconfirmed {
		return nil
	} else if trouble := n.Trouble(); trouble != nil {
		return command.Errorf("CLUSTERDOWN This node cannot learn its role: %v", trouble)
	}
	return command.Error("CLUSTERDOWN This node has not yet learned its role from etcd")
}

// Timeout returns cluster-node-timeout.
func (n *Node) Timeout() time.Duration {
	return time.Duration(n.Settings.Get().ClusterNodeTimeout) * time.Millisecond
}

// patience is how long a request to etcd or to another node may take.
func (n *Node) patience() time.Duration { return min(max(n.Timeout(), 3*time.Second), 5*time.Second) }
