package cluster

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// A shard replaces its primary like this:
//
//  1. Each replica reads the shard's ballot again and again. One that has seen no heartbeat for the
//     primary's whole timeout knows that the lease has run out, and bids. Its siblings then bid too.
//  2. The eligible one with the highest offset promotes itself in the map, unless a heartbeat has come after all.
//  3. It takes up the claim, and serves. The others follow it.
//
// A primary that has restarted sends no heartbeat, but bids. It serves again only if no replica is eligible.

// siblingGrace is how long an election waits for a replica that is out of touch with etcd.
const siblingGrace = time.Second

// elections is what other goroutines share with a node's elector.
type elections struct {
	wake    chan struct{}
	wish    atomic.Pointer[wish]
	verdict atomic.Pointer[error] // on a replica, why it would not take over by itself
}

func (e *elections) poke() {
	select {
	case e.wake <- struct{}{}:
	default:
	}
}

// An elector is a node's part in its shard's elections, for one tenure.
type elector struct {
	*Node
	tenure string
	// unclaimed means that the shard has no replicas, and no keys in etcd.
	unclaimed bool

	*ballot          // the latest
	previous *ballot // the one before, if it was read just before
	readAt   time.Time
	// The node has watched this round without a break since quietSince, and has known it to be vacant since vacantSince.
	quietSince, vacantSince time.Time
	progress                progress
	// refused means that etcd did not take the last bid. A replica then keeps bidding, so that the
	// primary's silence counts only from when etcd takes writes again.
	refused bool
	// excuse is the latest reason in the log why the shard has no primary.
	excuse string
}

// elect takes part in elections until ctx ends. It polls, so neither compaction nor a lost watch concerns it.
func (n *Node) elect(ctx context.Context) {
	for e := (&elector{Node: n}); ; {
		select {
		case <-ctx.Done():
			return
		case <-n.elections.wake:
		case <-time.After(min(n.Timeout()/10, time.Second/4)):
		}
		if tenure, _, _ := n.fence.standing(); tenure != e.tenure {
			e = &elector{Node: n, tenure: tenure}
		}
		if v := n.View(); v.Shared() && !v.unconfirmed {
			e.step(ctx, v)
		}
	}
}

func (e *elector) step(ctx context.Context, v *View) {
	ctx, cancel := context.WithTimeout(ctx, e.patience())
	defer cancel()
	if len(v.Shard.Replicas) == 0 {
		e.unclaimed = e.unclaimed || e.dropClaim(ctx, v, e.tenure)
		return
	}
	if e.unclaimed = false; !e.observe(ctx, v) {
		return
	}
	var err error
	switch tenure, claimed, restarted := e.fence.standing(); {
	case tenure != e.tenure:
	case !v.Leads:
		err = e.stepAsReplica(ctx, v)
	case restarted:
		err = e.stepAfterRestart(ctx, v)
	case claimed == e.rawClaim && e.claim == e.ownClaim(tenure):
		e.answerRequests(v)
	case e.unheld() || e.claim.Tenure == tenure || e.silent():
		err = e.takeClaim(ctx, e.ballot, tenure)
	}
	if err != nil && !errors.Is(err, ErrCondition) { // what keeps this node from writing may be keeping the primary too
		e.quietSince = time.Now()
	}
}

// observe reads the ballot. Time in which etcd did not answer is not held against the primary.
func (e *elector) observe(ctx context.Context, v *View) (read bool) {
	ctx, cancel := context.WithTimeout(ctx, min(max(e.Timeout()/4, time.Second), 2*time.Second))
	defer cancel()
	b, err := e.readBallot(ctx, v.ShardID)
	if err != nil {
		return false
	}
	now := time.Now()
	if e.previous = e.ballot; now.Sub(e.readAt) > max(e.Timeout()/2, time.Second) {
		e.previous = nil
	}
	if e.ballot == nil || b.round() != e.round() {
		e.progress.latest = mark{b.heartbeat.Offset, now}
	}
	if e.previous == nil || b.round() != e.round() {
		e.quietSince, e.vacantSince = now, time.Time{}
	}
	e.ballot, e.readAt = b, now
	return true
}

// silent reports whether the lease of whoever has the claim has run out.
func (e *elector) silent() bool {
	return e.claim.Node != "" && e.readAt.Sub(e.quietSince) >= e.claim.Timeout
}

// unheld reports whether the claim is missing, or waits for this node to take it up.
func (e *elector) unheld() bool {
	return e.claim.Node == "" || e.claim.Node == e.ID && e.claim.Tenure == ""
}

// vacant reports whether it is certain that no primary serves.
func (e *elector) vacant(v *View) bool {
	return e.silent() && e.claim.Node == v.Shard.Primary || slices.ContainsFunc(v.Shard.Nodes(), func(id string) bool { return e.bids[id].Vacant })
}

// submit puts the node's bid into etcd, unless it is there.
func (e *elector) submit(ctx context.Context, own bid) error {
	if own.Vacant && e.vacantSince.IsZero() {
		e.vacantSince = time.Now()
	}
	if submitted, found := e.bids[e.ID]; found && submitted == own && !e.refused {
		return nil
	}
	_, err := e.commit(ctx, nil, put(e.prefix+bidKeys+e.ID, own))
	e.refused = err != nil
	return err
}

func (e *elector) stepAsReplica(ctx context.Context, v *View) error {
	offset, objection := e.assess(v)
	e.elections.verdict.Store(&objection)
	own := bid{Round: e.round(), Vacant: e.vacant(v)}
	if w := e.elections.wish.Load(); w != nil && w.primary == v.Shard.Primary && time.Now().Before(w.until) {
		own.Replaces, own.Forced = w.primary, w.forced
	} else if w != nil && e.elections.wish.CompareAndSwap(w, nil) {
		e.Log.Warn("CLUSTER FAILOVER has been given up")
	}
	if own.Vacant {
		own.Eligible, own.Offset, own.Empty = objection == nil || own.Forced, offset, !e.hasKeys()
	} else if own.Replaces == "" && !e.refused {
		return nil
	}
	if err := e.submit(ctx, own); err != nil || !own.Vacant {
		return err
	} else if !own.Eligible {
		e.explain("The primary has failed, and this replica does not take over without CLUSTER FAILOVER FORCE", objection.Error())
		return nil
	}
	if !own.Forced && slices.ContainsFunc(v.Shard.Replicas, func(id string) bool { return e.yieldsTo(id, own) }) {
		return nil
	}
	err := e.promote(ctx, e.ID, v.Shard.Primary, e.unchanged()...)
	if err == nil {
		e.Log.Warn("Took over from a primary that has failed or restarted", "primary", v.Shard.Primary, "offset", offset)
	}
	return err
}

// yieldsTo reports whether a sibling has a better bid, or may yet make one. It is not waited for without end.
func (e *elector) yieldsTo(sibling string, own bid) bool {
	theirs, hasBid := e.bids[sibling]
	better := theirs.Eligible && (theirs.Forced || theirs.Offset > own.Offset || theirs.Offset == own.Offset && sibling < e.ID)
	patience := siblingGrace
	if e.Alive(sibling) {
		patience += e.Timeout()
	}
	return sibling != e.ID && (better || !hasBid || !theirs.Vacant) && time.Since(e.vacantSince) < patience
}

// promote makes a replica the primary in place of another node.
func (n *Node) promote(ctx context.Context, replica, primary string, conditions ...clientv3.Cmp) error {
	return n.Update(ctx, func(m *Map) error {
		if _, shard := m.ShardOf(replica); shard == nil || shard.Primary != primary {
			return ErrCondition
		}
		m.Promote(replica)
		return nil
	}, conditions...)
}

func (e *elector) stepAfterRestart(ctx context.Context, v *View) error {
	// If the claim has this address, the process that made it is gone. Otherwise it may run on a copy of this directory.
	succeeds := e.claim.Node == e.ID && e.claim.Address == e.address()
	if !succeeds && !e.unheld() && !e.silent() && e.claim.Tenure != e.tenure {
		return nil
	}
	own := bid{Round: e.round(), Vacant: true, Empty: !e.hasKeys()}
	if err := e.submit(ctx, own); err != nil {
		return err
	}
	waited, patience := time.Since(e.vacantSince), e.Timeout()+siblingGrace
	for _, replica := range v.Shard.Replicas {
		theirs := e.bids[replica]
		if own.Empty && !theirs.Empty && v.Shard.Slots.Len() > 0 {
			if waited >= patience {
				e.explain("This primary has restarted with no keys, and does not serve while a replica may have some",
					"send CLUSTER FAILOVER FORCE to "+replica+", or CLUSTER FORGET that node")
			}
			return nil
		} else if !theirs.Vacant && waited < patience || theirs.Eligible && waited < 2*patience {
			return nil
		}
	}
	return e.takeClaim(ctx, e.ballot, e.tenure)
}

// explain logs a reason only when it changes.
func (e *elector) explain(message, reason string) {
	if reason != e.excuse {
		e.excuse = reason
		e.Log.Warn(message, "reason", reason)
	}
}
