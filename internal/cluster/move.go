package cluster

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/dispatch"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// The owner of some slots, the source, moves them to a target like this:
//
//  1. CLUSTER IMPORT has the target clear the slots, and let that one connection write in them.
//  2. The source sends every key as RESTORE, and then again those that clients have changed meanwhile.
//  3. It holds the slots' commands, and sends the last changes.
//  4. CLUSTER SEAL returns once the target's log and replicas have everything.
//  5. The source changes the owner in the map, unless the term of either primary has ended.
//  6. It lets the commands go on, to MOVED, and deletes its keys.
//
// Nothing records a move but that one change, so nothing is left to repair. Whoever cannot tell
// whether it may still come, as after a lost reply or a restart, ends its own term and reads the map.

const (
	// Clients are held once a round has sent no more than fewChanges keys, or more than half as many as the one before.
	fewChanges = 256
	// After sending so many bytes, the source lets the target's disk and replicas catch up before it holds anybody.
	muchData = 1 << 20
)

var errTermEnded = errors.New("a failover, a restart or a lost connection has cancelled the move")

// moves is a node's part in them.
type moves struct {
	stopped context.Context
	stop    context.CancelFunc

	sending sync.Mutex
	hold    atomic.Pointer[hold]
	courier *courier // of the last move, if that went well

	receiving sync.Mutex
	arrival   atomic.Pointer[arrival]
	// settled is set once no move from before the node's start can still take effect.
	settled atomic.Bool
	// announced is the latest version of the map that the node's replicas have been told to adopt.
	announced atomic.Int64
}

// termOf names a node's present spell as a primary, or returns "" if it is none.
func (m *Map) termOf(node string) string {
	if id, shard := m.ShardOf(node); shard != nil && shard.Primary == node {
		return fmt.Sprint(id, "/", shard.Epoch, "/", shard.Cancelled)
	}
	return ""
}

// endTerm returns once no move of the given term of this node can take effect, and the view shows any that has.
func (n *Node) endTerm(ctx context.Context, term string) error {
	ctx, cancel := context.WithTimeout(ctx, n.patience())
	defer cancel()
	err := n.Update(ctx, func(m *Map) error {
		if _, shard := m.ShardOf(n.ID); term != "" && m.termOf(n.ID) == term {
			shard.Cancelled++
		}
		return nil
	})
	if errors.Is(err, errLeft) {
		return nil
	}
	return err
}

// settle is endTerm for as long as it takes. It fails only if the node stops.
func (n *Node) settle(term string) bool {
	for ctx := n.moves.stopped; ctx.Err() == nil; n.pause(ctx) {
		if n.endTerm(ctx, term) == nil {
			return true
		}
	}
	return false
}

// A hold keeps the commands of some slots waiting while it is not certain who owns them.
type hold struct {
	slots  Slots
	until  context.Context
	cancel context.CancelFunc
}

func (n *Node) holdSlots(slots Slots) {
	until, cancel := context.WithTimeout(context.Background(), n.patience())
	n.moves.hold.Store(&hold{slots, until, cancel})
}

func (n *Node) releaseHold() {
	if h := n.moves.hold.Swap(nil); h != nil {
		h.cancel()
	}
}

// held returns what a Router answers for a slot that is held, or else nil.
func (n *Node) held(slot int) error {
	switch h := n.moves.hold.Load(); {
	case h == nil || !h.slots.Has(slot):
		return nil
	case errors.Is(h.until.Err(), context.DeadlineExceeded):
		return command.Error(dispatch.Hold{}.Error())
	default:
		return dispatch.Hold{Until: h.until}
	}
}

// move gives slots of this node to another primary, with their keys: all of them, or none.
func (n *Node) move(slots *Slots, target string) error {
	n.moves.sending.Lock()
	defer n.moves.sending.Unlock()
	if err := n.verify(func(m *Map) error { return n.checkMove(m, slots, target) }); err != nil {
		return err
	} else if n.Store.Following() {
		return command.Error("ERR Slots cannot move while this node follows another server")
	} else if !n.moves.settled.Load() {
		return command.Error("TRYAGAIN This node has only just started")
	} else if b := n.fence.barrier.Load(); b != nil { // after a restart, a replica may have keys that this node lacks
		return b.cause
	}
	if err := n.handOver(slots, target); err != nil {
		n.dismissCourier()
		n.Log.Warn("Slots have not moved", "slots", slots.String(), "to", target, "cause", err)
		return command.Errorf("ERR Slots %.100s have not moved: %v", slots, err)
	}
	n.dropLeftovers(n.moves.stopped)
	return nil
}

// verify runs a check on the node's map, and if it fails there, on the very latest.
func (n *Node) verify(check func(*Map) error) error {
	if check(n.View().Map) == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(n.moves.stopped, n.patience())
	defer cancel()
	return n.Update(ctx, check)
}

func (n *Node) checkMove(m *Map, slots *Slots, target string) error {
	own, err := n.ownShard(m)
	if err != nil {
		return err
	}
	others := slots.Minus(&own.Slots)
	for slot := range others.All {
		return command.Errorf("ERR I'm not the owner of hash slot %d", slot)
	}
	if target == n.ID {
		return command.Error("ERR Slots cannot move to the node that has them")
	}
	return checkPrimary(m, target)
}

func checkPrimary(m *Map, node string) error {
	if _, known := m.Members[node]; !known {
		return command.Errorf("ERR I don't know about node %s", command.Excerpt([]byte(node)))
	} else if m.termOf(node) == "" {
		return command.Error("ERR Target node is not a master")
	}
	return nil
}

func (n *Node) handOver(slots *Slots, target string) error {
	v := n.View()
	term := v.termOf(n.ID)
	c, targetTerm, err := n.openImport(target, "CLUSTER", "IMPORT", n.ID, term, strconv.FormatInt(v.Version, 10), slots.String())
	if err != nil {
		return err
	}
	c.sendsAges = n.Settings.Get().ColdAfter > 0
	valid := func(m *Map) bool { return m.termOf(n.ID) == term && m.termOf(target) == targetTerm }
	watching, stopWatching := context.WithCancel(n.moves.stopped)
	defer stopWatching()
	go n.abortUnless(watching, c, v, valid)

	keys := n.Store.CopySlots(slots.All, slots.Has)
	defer keys.Close()
	if err := sendMost(keys, c); err != nil {
		return err
	}
	keys.Exclusively(func() { n.holdSlots(*slots) })
	certain := true
	defer func() {
		if certain {
			n.releaseHold()
		}
	}()
	c.timeout = n.patience() // since clients are waiting
	if _, err := keys.Changed(c.send); err != nil {
		return err
	} else if err := c.seal(); err != nil {
		return err
	} else if n.Store.Damaged() {
		return command.ErrLoading
	}
	if certain, err = n.changeOwner(slots, target, term, valid); err != nil {
		return err
	}
	// The target should know before any client is sent there, but would find out by itself too.
	c.timeout = briefWait
	if _, err := c.call("CLUSTER", "CATCHUP", strconv.FormatInt(n.View().Version, 10)); err != nil {
		n.dismissCourier()
	}
	return nil
}

// abortUnless cuts a move short once a map after since shows that it cannot succeed.
func (n *Node) abortUnless(ctx context.Context, c *courier, since *View, valid func(*Map) bool) {
	for v := since; ; {
		select {
		case <-ctx.Done():
			if n.moves.stopped.Err() != nil {
				c.abort(errors.New("the server is shutting down"))
			}
			return
		case <-v.Outdated.Done():
		}
		// The target may have begun its term in a map that this node has yet to see.
		if v = n.View(); ctx.Err() == nil && !valid(v.Map) && v.Version >= c.targetVersion.Load() {
			c.abort(errTermEnded)
			return
		}
	}
}

// sendMost sends the keys while clients go on using them.
func sendMost(keys *keyspace.SlotCopy, c *courier) error {
	err := keys.All(c.send)
	if err != nil || c.sent < muchData {
		return err
	}
	err = c.seal()
	for before, changed := 0, 0; err == nil; before = changed {
		if changed, err = keys.Changed(c.send); changed <= fewChanges || before > 0 && changed > before/2 {
			break
		}
	}
	if err != nil {
		return err
	}
	return c.drain()
}

// changeOwner is the one step that decides a move. It is certain of the outcome unless the node stops first.
func (n *Node) changeOwner(slots *Slots, target, term string, valid func(*Map) bool) (certain bool, err error) {
	ctx, cancel := context.WithTimeout(n.moves.stopped, n.patience())
	defer cancel()
	sent := false
	err = n.Update(ctx, func(m *Map) error {
		if sent = false; !valid(m) {
			return errTermEnded
		} else if err := n.checkMove(m, slots, target); err != nil {
			return err
		}
		_, from := m.ShardOf(n.ID)
		_, to := m.ShardOf(target)
		from.Slots, to.Slots, sent = from.Slots.Minus(slots), to.Slots.Union(slots), true
		return nil
	})
	if err == nil || !sent {
		return true, err
	}
	if !n.settle(term) {
		return false, err
	}
	if kept := slots.Common(&n.View().Shard.Slots); kept.Len() == 0 && n.View().Shared() {
		return true, nil
	}
	return true, err
}
