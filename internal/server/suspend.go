package server

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/bitloom/bitloom/internal/command"
)

var _ command.Suspender = (*client)(nil)

const errDemoted command.Error = "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)"

// suspensions are the clients that blocking commands hold, each with the way to end its wait.
type suspensions struct {
	mu   sync.Mutex
	byID map[int64]chan error
}

// add returns where the reason for the end of the wait will arrive.
func (s *suspensions) add(id int64) <-chan error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID == nil {
		s.byID = map[int64]chan error{}
	}
	ended := make(chan error, 1)
	s.byID[id] = ended
	return ended
}

// end reports whether the client was suspended. If so, reason is why it no longer is.
func (s *suspensions) end(id int64, reason error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	ended, found := s.byID[id]
	if found {
		ended <- reason
		delete(s.byID, id)
	}
	return found
}

func (s *suspensions) count() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return int64(len(s.byID))
}

func (c *client) Suspend(ready <-chan struct{}, deadline time.Time) (reason error) {
	waits := !c.readyAtOnce(ready)
	if waits {
		c.flush(false) // messages reach a blocked client
		c.block(func(ctx context.Context) { reason = c.await(ctx, ready, deadline) })
		c.outbox.busy.Store(true)
	}
	if c.session.Closing || c.ctx.Err() != nil || waits && c.hungUp() {
		c.session.Closing = true
		return context.Canceled
	}
	return reason
}

// readyAtOnce lets the other clients that have requests go first, since one of them may
// spare this one the wait and a write.
func (c *client) readyAtOnce(ready <-chan struct{}) bool {
	if c.socket.crowded {
		runtime.Gosched()
	}
	select {
	case <-ready:
		return true
	default:
		return false
	}
}

func (c *client) await(ctx context.Context, ready <-chan struct{}, deadline time.Time) (reason error) {
	ended := c.server.suspended.add(c.id)
	if c.server.store.Following() { // nothing blocks on a replica, so roleChanged has just missed this
		c.server.suspended.end(c.id, errDemoted)
	}
	var due <-chan time.Time
	if !deadline.IsZero() {
		timer := time.NewTimer(time.Until(deadline))
		defer timer.Stop()
		due = timer.C
	}
	select {
	case reason = <-ended:
		return reason
	case <-due:
		reason = command.ErrTimedOut
	case <-ready:
	case <-ctx.Done():
	}
	c.server.suspended.end(c.id, reason) // unless CLIENT UNBLOCK has been promised otherwise
	return <-ended
}

// hungUp asks the kernel, because block's reader may not have been scheduled since the
// client left, and whatever is popped for it now would be lost.
func (c *client) hungUp() (gone bool) {
	if c.socket.raw != nil {
		_ = c.socket.raw.Control(func(fd uintptr) {
			var next [1]byte
			n, _, err := syscall.Recvfrom(int(fd), next[:], syscall.MSG_PEEK)
			gone = n == 0 || errors.Is(err, syscall.ECONNRESET)
		})
	}
	return gone
}

// unblockClient, as in Redis, does not release a client that a pause holds.
func (s *Server) unblockClient(c *command.Call) error {
	if c.Args.Len() > 2 {
		return c.SubcommandError()
	}
	reason := command.ErrTimedOut
	switch words := c.Args.All()[3:]; {
	case len(words) == 0, command.IsWord(words[0], "TIMEOUT"):
	case command.IsWord(words[0], "ERROR"):
		reason = command.Error("UNBLOCKED client unblocked via CLIENT UNBLOCK")
	default:
		return command.Error("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR")
	}
	id := c.Args.Int()
	if err := c.Args.Err(); err != nil {
		return err
	}
	c.Reply.Bit(s.suspended.end(id, reason))
	return nil
}
