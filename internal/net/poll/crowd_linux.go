package poll

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// A Crowd is a set of sockets and their workers.
type Crowd struct {
	poller  *poller
	workers sync.WaitGroup
	call    chan struct{} // to the spare worker

	gathering sync.Mutex // keeps events in the order in which they happened

	mu      sync.Mutex
	members []*member // by descriptor
	queue   []*member // from head on
	head    int
	gathers int
	idle    int  // workers that wait for a call
	called  bool // the spare has yet to start
	pace    pace
}

type member struct {
	fd     uintptr
	client Client
	left   chan struct{}

	wakes   int  // turns that are owed to Wake
	busy    bool // queued, or taking its turn
	again   bool // input has arrived while it was busy
	hungUp  bool // so no further event will announce the end of its input
	leaving bool
}

// New returns an empty Crowd.
func New() (*Crowd, error) {
	p, err := newPoller()
	if err != nil {
		return nil, err
	}
	c := &Crowd{poller: p, call: make(chan struct{}, 1)}
	go c.watch()
	return c, nil
}

// Close ends the workers. Every Serve must have returned.
func (c *Crowd) Close() {
	close(c.call)
	c.workers.Wait()
	c.poller.close()
}

// Serve gives the socket turns until one returns Never or ctx ends, which are also the
// only ways to get it closed. After an error, it has had no turn.
func (c *Crowd) Serve(ctx context.Context, socket Descriptor, client Client) (err error) {
	closed := socket.Control(func(fd uintptr) {
		m := &member{fd: fd, client: client, left: make(chan struct{})}
		if err = c.join(m); err != nil {
			return
		}
		defer c.poller.remove(fd)
		defer context.AfterFunc(ctx, func() { c.dismiss(m) })()
		<-m.left
	})
	return errors.Join(closed, err)
}

func (c *Crowd) join(m *member) error {
	c.gathering.Lock() // or it could be given an event of the descriptor's last owner
	defer c.gathering.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.poller.add(m.fd); err != nil {
		return err
	}
	if missing := int(m.fd) + 1 - len(c.members); missing > 0 {
		c.members = append(c.members, make([]*member, missing)...)
	}
	c.members[m.fd] = m
	return nil
}

// Wake gives the socket one more turn than its input does.
func (c *Crowd) Wake(fd uintptr) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch m := c.members[fd]; {
	case m == nil:
	case m.busy:
		m.wakes++
	default:
		c.settle(m, Soon)
		c.callSpare()
	}
}

// HungUp reports whether the peer is known to have closed the socket. Events come in order,
// so during another member's turn it knows of any close before the input that caused the turn.
func (c *Crowd) HungUp(fd uintptr) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return fd < uintptr(len(c.members)) && c.members[fd] != nil && c.members[fd].hungUp
}

func (c *Crowd) dismiss(m *member) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m.leaving = true; !m.busy {
		c.settle(m, Never)
	}
}

// settle decides what follows a turn. A member that has left stays busy.
func (c *Crowd) settle(m *member, next Next) {
	switch m.busy = true; {
	case next == Never, m.leaving:
		c.members[m.fd] = nil
		close(m.left)
	case next == Soon: // that turn need not read
		c.queue = append(c.queue, m)
	case m.wakes > 0: // nor need that
		c.queue, m.wakes = append(c.queue, m), m.wakes-1
	case m.again:
		c.queue, m.again = append(c.queue, m), false
	default:
		if m.busy = false; next == Unread || m.hungUp {
			c.poller.askAgain(m.fd)
		}
	}
}

// gather queues the members that have input, and reports whether any is waiting. It
// unlocks meanwhile.
func (c *Crowd) gather(room *events) bool {
	c.gathers++
	for more := true; more; {
		c.mu.Unlock()
		c.gathering.Lock()
		ready := c.poller.ready(room)
		c.mu.Lock()
		c.gathering.Unlock()
		for _, event := range ready {
			if m := c.members[event.Fd]; m != nil { // an event may outlive its socket
				if m.again, m.hungUp = m.busy, m.hungUp || hungUp(event); !m.busy {
					m.busy, c.queue = true, append(c.queue, m)
				}
			}
		}
		more = len(ready) == len(room)
	}
	return c.waiting() > 0
}

func (c *Crowd) waiting() int { return len(c.queue) - c.head }

func (c *Crowd) pop() *member {
	m := c.queue[c.head]
	if c.head++; c.head >= c.waiting() {
		c.queue, c.head = slices.Delete(c.queue, 0, c.head), 0
	}
	return m
}

// watch hands the workers whatever arrives while none of them is looking.
func (c *Crowd) watch() {
	var room events
	c.poller.each(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.gather(&room) {
			c.callSpare()
		}
	})
}
