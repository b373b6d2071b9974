package replication

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Secure returns once every write so far is on the disk, if there is a log, and on every replica that
// is online. There must be at least so many of those.
func (n *Node) Secure(ctx context.Context, replicas int) error {
	w := &waiter{offset: n.backlog.LastWrite()}
	if n.Settings.Get().AppendOnly() && !n.Files.Sync() {
		return errors.New("the append-only log cannot be written")
	}
	return n.awaitAll(ctx, w, replicas)
}

// AwaitOnline returns once so many replicas have their copy.
func (n *Node) AwaitOnline(ctx context.Context, replicas int) error {
	return n.awaitAll(ctx, &waiter{}, replicas)
}

// awaitAll waits until the replicas that are online, and at least so many, have acknowledged the offset of w.
func (n *Node) awaitAll(ctx context.Context, w *waiter, replicas int) error {
	for {
		w.wanted = max(n.acknowledging(), int64(replicas))
		if have := n.countFor(w); have >= w.wanted {
			return nil
		} else if ctx.Err() != nil {
			return fmt.Errorf("only %d of %d replicas have confirmed the data", have, w.wanted)
		}
		answered, cancel := n.expect(w)
		select {
		case <-answered.Done():
		case <-ctx.Done():
		case <-time.After(tick): // a replica may have come or left
		}
		cancel()
	}
}
