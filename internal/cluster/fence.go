package cluster

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/dispatch"
)

// A primary with replicas starts commands for this share of the timeout after it sent a heartbeat that
// etcd took, and acknowledges them for a little longer. A replica waits for the whole timeout after it
// saw that heartbeat. The rest allows for clocks that run at different rates.
const servingShare, acknowledgingShare = 0.8, 0.9

const (
	errLapsed    command.Error = "CLUSTERDOWN This primary is out of touch with etcd, so a replica may have taken over"
	errRestarted command.Error = "CLUSTERDOWN This primary has restarted, and waits to hear whether a replica has newer data"
	errChanging  command.Error = "CLUSTERDOWN This shard is changing its primary"
)

// A lease is a primary's own reckoning of how long nobody can replace it. etcd's leases play no part,
// since they can end early or late. The zero value has run out.
type lease struct {
	sent    time.Time
	timeout time.Duration
}

// left asks both clocks: the monotonic one stops while the machine is suspended, and the other can be set back.
func (l *lease) left(share float64) time.Duration {
	now := time.Now()
	return time.Duration(share*float64(l.timeout)) - max(now.Sub(l.sent), now.Round(0).Sub(l.sent))
}

// A barrier keeps a primary from serving. Commands wait for a while, since most barriers are brief, and then get its cause.
type barrier struct {
	cause   error
	holding context.Context
	lift    context.CancelFunc
	// Each run of commands keeps its router, so a barrier never cuts a script in two.
	routers routers
}

func (b *barrier) overdue() bool { return errors.Is(b.holding.Err(), context.DeadlineExceeded) }

func (b *barrier) route(s *config.Settings, access dispatch.Access) error {
	switch {
	case access == dispatch.Listens && s.ShardChannelsWhenDown:
		return nil
	case !b.overdue():
		return dispatch.Hold{Until: b.holding}
	case errors.Is(b.cause, errLapsed) && servesWhenDown(s, access):
		return nil
	}
	return b.cause
}

// A fence keeps a primary from acknowledging writes once another may have taken its place.
type fence struct {
	// The request path reads these. They change under mu.
	barrier atomic.Pointer[barrier]
	lease   atomic.Pointer[lease] // nil on a replica, and on a primary that has none
	deposed atomic.Bool           // its last writes as a primary may be lost

	mu sync.Mutex
	// tenure names a primary's spell in one process. Offsets can be compared only within one.
	tenure string
	// claim is the value that the node has put into etcd, and keeps alive with heartbeats, or else "".
	claim string
	// restarted means that the node has started as a primary, and that a replica's data may be newer than its own.
	restarted bool
	// handingOver keeps the barrier up. heir is the replica that has every write.
	handingOver bool
	heir        string
	// failure is why etcd did not take the last heartbeat. One that is full still answers reads.
	failure error
}

// raise puts up a barrier, unless there is one. Like lower, it needs the fence's mutex.
func (n *Node) raise(cause error, hold time.Duration) {
	if n.fence.barrier.Load() != nil {
		return
	}
	b := &barrier{cause: cause}
	b.holding, b.lift = context.WithTimeout(context.Background(), hold)
	b.routers = newRouters(n, b)
	n.fence.barrier.Store(b)
	context.AfterFunc(b.holding, func() {
		if b.overdue() && n.fence.barrier.Load() == b {
			n.Log.Warn("Refusing commands", "cause", errors.Join(cause, n.fence.trouble()))
			n.Unblock(cause)
		}
	})
}

func (n *Node) lower() {
	if b := n.fence.barrier.Swap(nil); b != nil {
		if b.overdue() {
			n.Log.Info("No longer refusing commands")
		}
		b.lift()
	}
}

// briefHold is long enough for etcd to elect a leader, or for a replica to take over.
func (n *Node) briefHold() time.Duration { return min(n.Timeout()/2, 5*time.Second) }

// setLease raises or lowers the barrier to match. It needs the fence's mutex.
func (n *Node) setLease(l *lease) {
	f := &n.fence
	f.lease.Store(l)
	if l != nil && l.left(servingShare) <= 0 {
		n.raise(errLapsed, n.briefHold())
	} else if !f.handingOver {
		n.lower()
	}
}

// CheckLease comes between reading requests and running them. No timer can do this, since a process
// that has been frozen may run anything first.
func (n *Node) CheckLease() {
	f := &n.fence
	if l := f.lease.Load(); l != nil && f.barrier.Load() == nil && l.left(servingShare) <= 0 {
		f.mu.Lock()
		defer f.mu.Unlock()
		n.setLease(f.lease.Load())
	}
}

// MayAcknowledge reports whether the writes that have run so far were made before any successor's.
func (n *Node) MayAcknowledge() bool {
	l := n.fence.lease.Load() // first, since a node is marked as deposed before it gives up its lease
	return (l == nil || l.left(acknowledgingShare) > 0) && !n.fence.deposed.Load()
}

// Holding returns nil, unless writes must wait. The context ends with that.
func (n *Node) Holding() context.Context {
	if b := n.fence.barrier.Load(); b != nil && !b.overdue() {
		return b.holding
	}
	return nil
}

// changeTenure comes before a view that gives the node another role, or its first. It reports whether
// the node has been deposed with writes that its successor may lack.
func (n *Node) changeTenure(old, v *View) (deposed bool) {
	f := &n.fence
	f.mu.Lock()
	defer f.mu.Unlock()
	deposed = old.Leads && !v.Leads && v.ShardID == old.ShardID && v.Shard.Primary != f.heir
	f.deposed.Store(deposed)
	n.elections.verdict.Store(nil)
	n.elections.wish.Store(nil)
	f.tenure, f.claim, f.heir, f.failure, f.restarted = newID(), "", "", nil, old.unconfirmed && v.Leads
	switch {
	case !v.Leads || len(v.Shard.Replicas) == 0:
		if old.Leads && len(old.Shard.Replicas) > 0 {
			n.raise(errChanging, n.briefHold())
		}
		f.lease.Store(nil)
		f.restarted = false
	case f.restarted:
		f.lease.Store(new(lease))
		n.raise(errRestarted, n.briefHold())
	default:
		f.lease.Store(new(lease))
		n.raise(errChanging, n.patience())
	}
	return deposed
}

// settleTenure follows changeTenure, once the node has its view and its role.
func (n *Node) settleTenure() {
	n.fence.mu.Lock()
	defer n.fence.mu.Unlock()
	n.fence.handingOver = false
	n.setLease(n.fence.lease.Load())
}

// trouble returns what etcd has done to keep a barrier up, or nil.
func (f *fence) trouble() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.barrier.Load() == nil {
		return nil
	}
	return f.failure
}

// standing returns the fields of the fence that elections depend on.
func (f *fence) standing() (tenure, claim string, restarted bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.tenure, f.claim, f.restarted
}
