package replication

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// Written returns the offset at which a replica has every write so far. It takes no lock.
func (n *Node) Written() int64 {
	return either(n.Store.Following(), n.backlog.End(), n.backlog.LastWrite())
}

// signal is how pings and requests for acknowledgements enter the stream. It needs mu.
func (n *Node) signal(command []byte) {
	if !n.quiet {
		n.backlog.Signal(command)
	}
}

// Quiesce waits for the commands that are running, and then adds nothing to the stream until resume.
// If writes are paused too, this server can later resume from a replica that has caught up.
func (n *Node) Quiesce() (resume func()) {
	n.atRest(func(*keyspace.Tx) {
		n.signal(getAck)
		n.quiet = true
	})
	return func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.quiet = false
	}
}

// AwaitNode returns once the replica that is the given node of a cluster has the whole stream so far.
func (n *Node) AwaitNode(ctx context.Context, node string) error {
	n.mu.Lock()
	n.signal(getAck)
	end := n.backlog.End()
	n.mu.Unlock()
	for ; ; time.Sleep(time.Millisecond) {
		n.mu.Lock()
		caughtUp := slices.ContainsFunc(n.feeds, func(f *feed) bool { return f.ClusterID == node && f.online && f.acked && f.applied >= end })
		n.mu.Unlock()
		if caughtUp {
			return nil
		} else if ctx.Err() != nil {
			return errors.New("the replica has not caught up in time")
		}
	}
}
