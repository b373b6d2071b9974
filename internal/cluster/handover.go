package cluster

import (
	"context"
	"slices"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/replication"
)

// A replica has so long to catch up: as in Redis for a planned failover, and briefly for a forced one.
const plannedWait, forcedWait = 5 * time.Second, time.Second / 4

// A wish is a CLUSTER FAILOVER that a replica is still pursuing.
type wish struct {
	primary string
	forced  bool
	until   time.Time
}

// failover replies before it has succeeded, as in Redis, except with TAKEOVER.
func (n *Node) failover(ctx context.Context, c *command.Call) error {
	if c.Args.Len() > 1 {
		return c.SubcommandError()
	}
	forced, takeover := c.Args.Word("FORCE"), c.Args.Word("TAKEOVER")
	if err := c.Args.Done(); err != nil {
		return err
	}
	if n.View().Shared() {
		if err := n.Refresh(ctx); err != nil {
			return err
		}
	}
	v, link := n.View(), n.Replication.Status().Link
	w := &wish{v.Shard.Primary, forced, time.Now().Add(plannedWait)}
	switch {
	case v.Leads:
		return command.Error("ERR You should send CLUSTER FAILOVER to a replica")
	case n.Replication.Files.Loading():
		return command.ErrLoading
	case takeover:
		if err := n.promote(ctx, n.ID, w.primary); err != nil {
			return err
		}
		n.Log.Warn("Took over without waiting for the primary", "primary", w.primary)
	case !forced && (link == nil || link.Cause != nil && link.State != replication.Copying || !n.Alive(w.primary)):
		return command.Error("ERR Master is down or failed, please use CLUSTER FAILOVER FORCE")
	default:
		if forced { // it may have to wait for the primary's lease to run out
			w.until = w.until.Add(2 * n.Timeout())
		}
		n.elections.wish.Store(w)
		n.elections.poke()
	}
	c.Reply.OK()
	return nil
}

// answerRequests acts only on one that has just been made, since its replica may have died or given up
// since. A replica repeats its request after each heartbeat.
func (e *elector) answerRequests(v *View) {
	for replica, r := range e.requests {
		if e.previous == nil || r.revision <= e.previous.revision || r.Replaces != e.ID || !slices.Contains(v.Shard.Replicas, replica) {
			continue
		}
		if err := e.abdicate(replica, r.Forced); err != nil {
			e.Log.Warn("The failover has been given up", "replica", replica, "cause", err)
		}
		return
	}
}

// abdicate gives the node's place to a replica, once that has every write. If forced, it does so in any case.
func (e *elector) abdicate(replica string, forced bool) error {
	wait := plannedWait
	if forced {
		wait = forcedWait
	}
	catchingUp, cancel := context.WithTimeout(e.moves.stopped, wait)
	defer cancel()
	// Clients are not held for a replica that is far behind or cut off.
	if err := e.Replication.AwaitNode(catchingUp, replica); err != nil && !forced {
		return err
	}
	f := &e.fence
	f.during(e.tenure, func() {
		f.handingOver = true
		e.raise(errChanging, wait+e.patience())
	})
	defer f.during(e.tenure, func() {
		f.handingOver, f.heir = false, ""
		e.setLease(f.lease.Load())
	})
	defer e.Replication.Quiesce()()
	if err := e.Replication.AwaitNode(catchingUp, replica); err == nil {
		f.during(e.tenure, func() { f.heir = replica })
	} else if !forced {
		return err
	}
	ctx, cancel := context.WithTimeout(e.moves.stopped, e.patience())
	defer cancel()
	err := e.promote(ctx, replica, e.ID)
	if err != nil { // the change may yet come, so the barrier stays until it cannot
		e.settle(e.View().termOf(e.ID))
	}
	if e.View().Leads {
		return err
	}
	e.Log.Info("Handed over to a replica", "replica", replica)
	return nil
}
