package cluster

import (
	"context"
	"slices"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/replication"
)

// beat renews the node's lease until ctx ends. No heartbeat waits for the one before, which a
// failed member of etcd may never answer, nor for any lock of the keyspace.
func (n *Node) beat(ctx context.Context) {
	var beats sync.WaitGroup
	defer beats.Wait()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(n.Timeout()/8, time.Second)):
			n.CheckLease() // for a node that has no clients
			beats.Go(func() { n.renew(ctx) })
		}
	}
}

func (n *Node) renew(ctx context.Context) {
	f := &n.fence
	f.mu.Lock()
	tenure, claimed, held := f.tenure, f.claim, f.lease.Load()
	f.mu.Unlock()
	if claimed == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, min(held.timeout, n.Timeout()))
	defer cancel()
	prefix, next := n.shardPrefix(n.View().ShardID), &lease{time.Now(), held.timeout}
	stillOurs := []clientv3.Cmp{clientv3.Compare(clientv3.Value(prefix+claimKey), "=", claimed)}
	renewed, err := n.commit(ctx, stillOurs, put(prefix+heartbeatKey, heartbeat{tenure, n.Replication.Written()}))
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.claim != claimed:
	case err != nil:
		f.failure = n.etcd.explain(err)
	case !renewed:
		f.claim = ""
		n.setLease(new(lease))
	case next.sent.After(f.lease.Load().sent):
		f.failure = nil
		n.setLease(next)
	}
}

func (n *Node) ownClaim(tenure string) claim {
	return claim{Node: n.ID, Tenure: tenure, Address: n.address(), Timeout: n.Timeout()}
}

// takeClaim gives the node a lease, unless the round has ended or the node is no longer the primary.
func (n *Node) takeClaim(ctx context.Context, b *ballot, tenure string) error {
	// A promotion before the ballot was read shows in the map, and a later one ends the round.
	if err := n.Refresh(ctx); err != nil || !n.View().Leads {
		return err
	}
	f, own := &n.fence, n.ownClaim(tenure)
	next := &lease{time.Now(), own.Timeout}
	f.during(tenure, func() { // from here on, replicas may rely on the new timeout, even if no answer comes
		f.claim = ""
		if held := f.lease.Load(); held == nil || held.left(servingShare) > next.left(servingShare) {
			n.setLease(next)
		}
	})
	if current, _, _ := f.standing(); current != tenure {
		return nil
	}
	// A late heartbeat of the node's own is no obstacle.
	conditions := b.unchanged()
	if b.claim.Tenure == tenure {
		conditions = conditions[:1]
	}
	taken, err := n.commit(ctx, conditions, put(b.prefix+claimKey, own), put(b.prefix+heartbeatKey, heartbeat{tenure, n.Replication.Written()}))
	if taken {
		f.during(tenure, func() {
			f.claim, f.restarted = encode(own), false
			n.setLease(next)
		})
	}
	return err
}

// dropClaim lets a primary that has no replicas serve without etcd.
func (n *Node) dropClaim(ctx context.Context, v *View, tenure string) (dropped bool) {
	f := &n.fence
	f.during(tenure, func() { f.claim = "" })
	stillAlone := []clientv3.Cmp{clientv3.Compare(clientv3.ModRevision(n.MapKey()), "=", v.Revision)}
	if dropped, _ = n.commit(ctx, stillAlone, clientv3.OpDelete(n.shardPrefix(v.ShardID), clientv3.WithPrefix())); dropped {
		f.during(tenure, func() {
			f.restarted = false
			n.setLease(nil)
		})
	}
	return dropped
}

// during runs do under the mutex, unless the tenure has ended.
func (f *fence) during(tenure string, do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.tenure == tenure {
		do()
	}
}

// feed greets a replica's link with the node's tenure. Only a primary with a lease does, so no replica
// copies one that has restarted with older data, and whoever has a copy knows that its primary is fenced.
func (n *Node) feed(ctx context.Context, c *command.Call) error {
	if err := n.checkPeer(c.Args.Bytes()); err != nil {
		return err
	}
	replica := string(c.Args.Bytes())
	for began := time.Now(); ctx.Err() == nil && time.Since(began) < time.Second; time.Sleep(2 * time.Millisecond) {
		tenure, claimed, _ := n.fence.standing()
		if claimed != "" && n.MayAcknowledge() && slices.Contains(n.View().Shard.Replicas, replica) {
			c.Session.Host.(replication.Host).Announced().ClusterID = replica
			c.Reply.Status(tenure)
			return nil
		}
	}
	if b := n.fence.barrier.Load(); b != nil {
		return b.cause
	}
	return command.Error("TRYAGAIN This node has not learned from etcd that it is the primary of that one")
}
