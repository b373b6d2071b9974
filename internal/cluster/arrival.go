package cluster

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

const (
	// importPatience is how long a move waits for its target to finish another, or for its replicas.
	importPatience = 3 * time.Second
	// briefWait is for telling a node of a map that it would also get from etcd.
	briefWait = time.Second / 2
	// watchLag is how long a map may take to come by itself, before it is fetched.
	watchLag     = 20 * time.Millisecond
	tidyInterval = 100 * time.Millisecond

	errNoArrival command.Error = "ERR No slots are moving in on this connection, or their move has been cancelled"
)

// An arrival is a move as its target sees it. A node has one at a time, and keeps its keys until the map shows how it ended.
type arrival struct {
	node               *Node
	slots              Slots
	source, sourceTerm string
	term               string
	connection         Host
	flushes            int64
	sealed             atomic.Bool
}

// open reports whether the move may still take effect.
func (a *arrival) open(v *View) bool {
	return v.termOf(a.node.ID) == a.term && v.termOf(a.source) == a.sourceTerm && a.slots.Minus(&v.Shard.Slots) == a.slots
}

// Route lets the source's connection write in the slots.
func (a *arrival) Route(slot int, _ dispatch.Access) error {
	if a.node.moves.arrival.Load() != a || !a.slots.Has(slot) || a.node.View().Shard.Slots.Has(slot) {
		return errNoArrival
	}
	return nil
}

func (n *Node) importSlots(ctx context.Context, c *command.Call) error {
	a := &arrival{node: n, source: string(c.Args.Bytes()), sourceTerm: string(c.Args.Bytes()), connection: c.Session.Host.(Host)}
	version := c.Args.Int()
	c.Args.Fail(a.slots.UnmarshalText(c.Args.Bytes()))
	if err := c.Args.Done(); err != nil {
		return err
	} else if err := n.awaitVersion(ctx, version); err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(context.Background(), importPatience)
	defer cancel()
	// SEAL would miss a replica too, but only after all the keys have come, and while clients are held.
	if err := n.Replication.AwaitOnline(waiting, len(n.View().Shard.Replicas)); err != nil {
		return err
	}
	for ; waiting.Err() == nil; time.Sleep(time.Millisecond) {
		if v, err := n.admit(ctx, a); err != nil {
			return err
		} else if v != nil {
			dispatch.RouteBy(c, a)
			c.Reply.Status(a.term + " " + strconv.FormatInt(v.Version, 10))
			return nil
		}
	}
	return command.Error("TRYAGAIN This node is paused, or is taking in other slots")
}

// admit makes a the node's arrival, and returns the view by which it did, or nil if a has to wait.
func (n *Node) admit(ctx context.Context, a *arrival) (*View, error) {
	n.moves.receiving.Lock()
	defer n.moves.receiving.Unlock()
	// A source makes one move at a time, so it has given up any earlier one.
	if err := n.closeArrival(ctx, a.source); err != nil || n.moves.arrival.Load() != nil || !n.moves.settled.Load() {
		return nil, err
	}
	v := n.View()
	a.term, a.flushes = v.termOf(n.ID), n.Store.Flushes()
	if _, from := v.ShardOf(a.source); a.term == "" || a.sourceTerm == "" || !a.open(v) || a.slots.Common(&from.Slots) != a.slots {
		return nil, errTermEnded
	}
	n.Store.AwaitSlots(a.slots.All) // a write of a cancelled move may still be running
	if n.Store.Occupied(a.slots.Has) {
		if n.dropLeftovers(ctx); n.Store.Occupied(a.slots.Has) {
			return nil, nil
		}
	}
	n.moves.arrival.Store(a)
	return v, nil
}

// closeArrival forgets the arrival if it is over, and first cancels it if its source has given up. It needs receiving.
func (n *Node) closeArrival(ctx context.Context, gaveUp string) error {
	a := n.moves.arrival.Load()
	if a == nil {
		return nil
	}
	if a.open(n.View()) {
		if a.source != gaveUp && !a.connection.Closed() {
			return nil
		} else if err := n.endTerm(ctx, a.term); err != nil {
			return err
		}
	}
	n.moves.arrival.Store(nil)
	return nil
}

func (n *Node) seal(_ context.Context, c *command.Call) error {
	millis := c.Args.IntIn(0, 1<<32, command.ErrNotInteger)
	a := n.moves.arrival.Load()
	if err := c.Args.Done(); err != nil {
		return err
	} else if a == nil || a.connection != c.Session.Host {
		return errNoArrival
	}
	ctx, cancel := context.WithTimeout(n.moves.stopped, time.Duration(millis)*time.Millisecond)
	defer cancel()
	if err := n.Replication.Secure(ctx, len(n.View().Shard.Replicas)); err != nil {
		return err
	}
	a.sealed.Store(true)
	n.Store.AwaitSlots(a.slots.All) // a flush may have begun
	if n.Store.Flushes() != a.flushes {
		return keyspace.ErrFlushed
	}
	c.Reply.OK()
	return nil
}

// passing reports whether a move to or from this node is past the point where it would notice a flush.
func (n *Node) passing() bool {
	a := n.moves.arrival.Load()
	return a != nil && a.sealed.Load() && a.open(n.View()) || n.moves.settled.Load() && n.moves.hold.Load() != nil
}

// catchUp returns once the node has a version of the map.
func (n *Node) catchUp(ctx context.Context, c *command.Call) error {
	version := c.Args.Int()
	if err := c.Args.Done(); err != nil {
		return err
	} else if err := n.awaitVersion(ctx, version); err != nil {
		return err
	}
	n.moves.receiving.Lock()
	defer n.moves.receiving.Unlock()
	err := n.closeArrival(ctx, "")
	if err == nil {
		c.Reply.OK()
	}
	return err
}

func (n *Node) awaitVersion(ctx context.Context, version int64) error {
	for v, late := n.View(), time.After(watchLag); v.Version < version; v = n.View() {
		select {
		case <-v.Outdated.Done():
		case <-late:
			return n.Refresh(ctx)
		}
	}
	return nil
}

// hides reports whether a slot is another shard's. Its keys, if there are any, are moving in or are left over.
func (n *Node) hides(slot int) bool { return n.View().foreign.Has(slot) }

// dropLeftovers deletes the keys that a move has left in the slots of other shards.
func (n *Node) dropLeftovers(ctx context.Context) {
	v := n.View()
	unwanted := func(slot int) bool {
		if !v.foreign.Has(slot) {
			return false
		}
		a := n.moves.arrival.Load() // before the view, since an arrival ends only once that shows how
		return (a == nil || !a.slots.Has(slot)) && n.hides(slot) && !n.Paused() && n.Refusal() == nil
	}
	if !v.Leads || !n.moves.settled.Load() || !n.Store.Occupied(unwanted) {
		return
	}
	if n.moves.announced.Load() < v.Version {
		if !n.tellReplicas(ctx, v) {
			return
		}
		n.moves.announced.Store(v.Version)
	}
	n.Store.NewLocker().DeleteSlots(unwanted)
}

// tellReplicas reports whether none of them still serves a slot whose keys it is about to delete.
// One that is absent from etcd serves no slot at all.
func (n *Node) tellReplicas(ctx context.Context, v *View) bool {
	ctx, cancel := context.WithTimeout(ctx, briefWait)
	defer cancel()
	var telling sync.WaitGroup
	var missed atomic.Bool
	for _, replica := range v.Shard.Replicas {
		if n.Alive(replica) {
			telling.Go(func() {
				if n.Peer(replica).Do(ctx, "CLUSTER", "CATCHUP", v.Version).Err() != nil {
					missed.Store(true)
				}
			})
		}
	}
	telling.Wait()
	return !missed.Load()
}

// startMoves comes before a node learns its role. If it died while it was giving slots away, etcd
// may yet get that request, so a member holds its slots until tidy has ended its term.
func (n *Node) startMoves() {
	if n.View().Shared() {
		n.holdSlots(AllSlots())
	} else {
		n.moves.settled.Store(true)
	}
}

// tidy clears up after the moves that have failed, until ctx ends.
func (n *Node) tidy(ctx context.Context) {
	context.AfterFunc(ctx, n.moves.stop)
	if !n.moves.settled.Load() {
		if n.AwaitRole(ctx); !n.settle(n.View().termOf(n.ID)) {
			return
		}
		n.releaseHold()
		n.moves.settled.Store(true)
	}
	sched.Every(ctx, tidyInterval, func() {
		n.moves.receiving.Lock()
		_ = n.closeArrival(ctx, "") // or else the next time
		n.moves.receiving.Unlock()
		n.dropLeftovers(ctx)
	})
}
