package replication

import (
	"context"
	"slices"
	"time"

	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// A waiter wants some replicas to acknowledge an offset.
type waiter struct {
	offset  int64
	wanted  int64
	durable bool
	// members counts only the replicas that are nodes of the cluster.
	members bool
	// unlogged makes it wait first for this server's own log, which is starting or failing.
	unlogged bool
	done     context.CancelFunc
}

func (w *waiter) count(feeds []*feed) (count int64) {
	for _, f := range feeds {
		if w.members && f.ClusterID == "" {
			continue
		}
		// A replica without a log never reports a durable offset above zero.
		if f.online && f.acked && either(w.durable, f.durable >= max(w.offset, 1), f.applied >= w.offset) {
			count++
		}
	}
	return count
}

func (n *Node) countFor(w *waiter) int64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	return w.count(n.feeds)
}

// confirmed is the count that a client may be told.
func (n *Node) confirmed(w *waiter) int64 {
	if count := n.countFor(w); n.MayAcknowledge() { // afterwards, so that they answered before any election
		return count
	}
	return 0
}

// expect asks the replicas for their offsets. The context ends when enough have answered; call cancel in any case.
func (n *Node) expect(w *waiter) (answered context.Context, cancel func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	answered, w.done = context.WithCancel(context.Background())
	n.waiters[w] = struct{}{}
	n.askFor(w)
	n.review(n.Settings.Get())
	return answered, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.waiters, w)
	}
}

// askFor asks the replicas for what w needs, unless all have been asked since its last write. It needs mu.
func (n *Node) askFor(w *waiter) {
	unasked := func(f *feed) bool { return either(w.durable, f.askedToSync, f.asked) <= w.offset }
	if !slices.ContainsFunc(n.feeds, unasked) {
		return
	}
	n.signal(either(w.durable, getSyncedAck, getAck))
	for _, f := range n.feeds {
		f.asked = n.backlog.End()
		if w.durable {
			f.askedToSync = f.asked
		}
	}
}

// expectLog is expect for the log to be on the disk, or to be turned off.
func (n *Node) expectLog() (synced context.Context, cancel func()) {
	synced, cancel = context.WithCancel(context.Background())
	go sched.Every(synced, tick, func() {
		if !n.Settings.Get().AppendOnly() || n.Files.Sync() {
			cancel()
		}
	})
	return synced, cancel
}

// awaitReplicas gives those that are online time to acknowledge the last write.
func (n *Node) awaitReplicas(patience time.Duration) {
	w := &waiter{}
	n.atRest(func(*keyspace.Tx) { w.offset = either(n.link == nil, n.backlog.LastWrite(), n.backlog.End()) })
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if patience > 0 && n.awaitAll(ctx, w, n.acknowledging) != nil {
		n.Log.Warn("Not all replicas have caught up", "offset", w.offset)
	}
}

func (n *Node) acknowledging() (count int64) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, f := range n.feeds {
		count += either[int64](f.online && !f.plain, 1, 0)
	}
	return count
}

// waitFor blocks the client if it may, and then replies. It waits for everybody's writes,
// so it may be sent on any connection of a pool.
func (n *Node) waitFor(c *command.Call, w *waiter, deadline time.Time, reply func(replicas int64)) error {
	w.offset = n.backlog.LastWrite()
	if count := n.confirmed(w); count >= w.wanted && !w.unlogged || !c.MayBlock() {
		reply(count)
		return nil
	}
	finish := func(*command.Call, bool) error { //nolint:unparam // it is a Wait's Then
		reply(n.confirmed(w))
		return nil
	}
	forReplicas := func(c *command.Call, timedOut bool) error {
		if timedOut {
			return finish(c, timedOut)
		}
		answered, cancel := n.expect(w)
		return c.Wait(command.Wait{Until: answered, Cancel: cancel, Deadline: deadline, Then: finish})
	}
	if !w.unlogged {
		return forReplicas(c, false)
	}
	synced, cancel := n.expectLog()
	return c.Wait(command.Wait{Until: synced, Cancel: cancel, Deadline: deadline, Then: forReplicas})
}

func (n *Node) wait(c *command.Call) error {
	if n.Store.Following() {
		return command.Error("ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 " +
			"if a replica is configured to be writable (which is not the default) writes to replicas are just local and are not propagated.")
	}
	wanted, deadline := c.Args.Int(), command.DeadlineAfter(syntax.TimeoutMillis(&c.Args))
	if err := c.Args.Done(); err != nil {
		return err
	}
	return n.waitFor(c, &waiter{wanted: wanted}, deadline, c.Reply.Int64)
}

func (n *Node) waitAOF(c *command.Call) error {
	local := c.Args.Int()
	if local < 0 || local > 1 {
		c.Args.Fail(command.OutOfRange(0, 1))
	}
	wanted := int64(c.Args.Count())
	deadline := command.DeadlineAfter(syntax.TimeoutMillis(&c.Args))
	switch err := c.Args.Done(); {
	case err != nil:
		return err
	case n.Store.Following():
		return command.Error("ERR WAITAOF cannot be used with replica instances. " +
			"Please also note that writes to replicas are just local and are not propagated.")
	case local > 0 && !c.Settings().AppendOnly():
		return command.Error("ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.")
	}
	synced := c.MayBlock() && n.Files.Sync() // at once, rather than at the next second
	w := &waiter{wanted: wanted, durable: true, unlogged: local > 0 && !synced && c.MayBlock()}
	return n.waitFor(c, w, deadline, func(replicas int64) {
		c.Reply.Array(2)
		c.Reply.Bit(synced || w.unlogged && n.Files.Sync())
		c.Reply.Int64(replicas)
	})
}
