package replication

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/bitloom/bitloom/internal/base/sched"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// A waiter wants some replicas to acknowledge an offset.
type waiter struct {
	offset  int64
	wanted  int64
	durable bool
	// unlogged makes it wait first for this server's own log, which is starting or failing.
	unlogged bool
	done     chan struct{}
}

func (w *waiter) count(feeds []*feed) (count int64) {
	for _, f := range feeds {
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

// await asks the replicas for their offsets, and has block wait for the answers.
func (n *Node) await(w *waiter, block func(done <-chan struct{})) {
	n.mu.Lock()
	w.done, n.waiters[w] = make(chan struct{}), struct{}{}
	n.askFor(w)
	n.review(n.Settings.Get())
	n.mu.Unlock()
	block(w.done)
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.waiters, w)
}

// askFor asks the replicas for what w needs, unless all have been asked since its last write. It needs mu.
func (n *Node) askFor(w *waiter) {
	unasked := func(f *feed) bool { return either(w.durable, f.askedToSync, f.asked) <= w.offset }
	if !slices.ContainsFunc(n.feeds, unasked) {
		return
	}
	n.backlog.Signal(either(w.durable, getSyncedAck, getAck))
	for _, f := range n.feeds {
		f.asked = n.backlog.End()
		if w.durable {
			f.askedToSync = f.asked
		}
	}
}

// awaitLog has block wait until the log is on the disk, or is turned off.
func (n *Node) awaitLog(block func(done <-chan struct{})) {
	ctx, done := context.WithCancel(context.Background())
	defer done()
	go sched.Every(ctx, tick, func() {
		if !n.Settings.Get().AppendOnly() || n.Files.Sync() {
			done()
		}
	})
	block(ctx.Done())
}

// awaitReplicas gives those that are online time to acknowledge the last write.
func (n *Node) awaitReplicas(patience time.Duration) {
	w := &waiter{}
	n.atRest(func(*keyspace.Tx) { w.offset = either(n.link == nil, n.backlog.LastWrite(), n.backlog.End()) })
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if w.wanted = n.acknowledging(); n.countFor(w) >= w.wanted {
			return
		}
		n.await(w, func(done <-chan struct{}) {
			select {
			case <-done:
			case <-time.After(tick): // a replica may have left
			}
		})
	}
	if patience > 0 {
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
func (n *Node) waitFor(c *command.Call, w *waiter, deadline time.Time, reply func(replicas int64)) {
	w.offset = n.backlog.LastWrite()
	if count := n.countFor(w); count >= w.wanted && !w.unlogged || !c.MayBlock() {
		reply(count)
		return
	}
	c.Afterwards(func() {
		var err error
		block := func(done <-chan struct{}) { err = c.Session.Host.(command.Suspender).Suspend(done, deadline) }
		if w.unlogged {
			n.awaitLog(block)
		}
		if err == nil {
			n.await(w, block)
		}
		if err == nil || errors.Is(err, command.ErrTimedOut) {
			reply(n.countFor(w))
		} else if !c.Session.Closing {
			c.Reply.Error(command.ErrorText(err))
		}
	})
}

func (n *Node) wait(c *command.Call) error {
	if n.Store.Following() {
		return command.Error("ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 " +
			"if a replica is configured to be writable (which is not the default) writes to replicas are just local and are not propagated.")
	}
	wanted, deadline := c.Args.Int(), deadlineOf(&c.Args)
	if err := c.Args.Done(); err != nil {
		return err
	}
	n.waitFor(c, &waiter{wanted: wanted}, deadline, c.Reply.Int64)
	return nil
}

func (n *Node) waitAOF(c *command.Call) error {
	local := c.Args.Int()
	if local < 0 || local > 1 {
		c.Args.Fail(command.OutOfRange(0, 1))
	}
	wanted := int64(c.Args.Count())
	deadline := deadlineOf(&c.Args)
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
	n.waitFor(c, w, deadline, func(replicas int64) {
		c.Reply.Array(2)
		c.Reply.Bit(synced || w.unlogged && n.Files.Sync())
		c.Reply.Int64(replicas)
	})
	return nil
}

// deadlineOf reads milliseconds. Zero gives the zero time, which means never.
func deadlineOf(a *command.Args) time.Time {
	if timeout := a.TimeoutMillis(); timeout > 0 {
		return time.Now().Add(timeout)
	}
	return time.Time{}
}
