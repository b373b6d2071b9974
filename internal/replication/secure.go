package replication

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Secure returns once every write so far is on the disk, if there is a log, and on so many replicas
// that are nodes of the cluster. No other could take this server's place.
func (n *Node) Secure(ctx context.Context, replicas int) error {
	w := &waiter{offset: n.backlog.LastWrite(), members: true}
	if n.Settings.Get().AppendOnly() && !n.Files.Sync() {
		return errors.New("the append-only log cannot be written")
	}
	return n.awaitAll(ctx, w, func() int64 { return int64(replicas) })
}

// AwaitOnline returns once so many replicas that are nodes of the cluster have their copy.
func (n *Node) AwaitOnline(ctx context.Context, replicas int) error {
	return n.awaitAll(ctx, &waiter{members: true}, func() int64 { return int64(replicas) })
}

// awaitAll waits until as many replicas have acknowledged the offset of w as are wanted by then.
func (n *Node) awaitAll(ctx context.Context, w *waiter, wanted func() int64) error {
	for {
		w.wanted = wanted()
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
