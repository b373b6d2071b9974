package poll

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// A Loop is a set of sockets and their workers.
type Loop struct {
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
	history history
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

// New returns an empty Loop.
func New() (*Loop, error) {
	p, err := newPoller()
	if err != nil {
		return nil, err
	}
	l := &Loop{poller: p, call: make(chan struct{}, 1)}
	go l.watch()
	return l, nil
}

// Close ends the workers. Every Serve must have returned.
func (l *Loop) Close() {
	close(l.call)
	l.workers.Wait()
	l.poller.close()
}

// Serve gives the socket turns until one returns Never or ctx ends, which are also the
// only ways to get it closed. After an error, it has had no turn.
func (l *Loop) Serve(ctx context.Context, socket Descriptor, client Client) (err error) {
	closed := socket.Control(func(fd uintptr) {
		m := &member{fd: fd, client: client, left: make(chan struct{})}
		if err = l.join(m); err != nil {
			return
		}
		defer l.poller.remove(fd)
		defer context.AfterFunc(ctx, func() { l.dismiss(m) })()
		<-m.left
	})
	return errors.Join(closed, err)
}

func (l *Loop) join(m *member) error {
	l.gathering.Lock() // or it could be given an event of the descriptor's last owner
	defer l.gathering.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.poller.add(m.fd); err != nil {
		return err
	}
	if missing := int(m.fd) + 1 - len(l.members); missing > 0 {
		l.members = append(l.members, make([]*member, missing)...)
	}
	l.members[m.fd] = m
	return nil
}

// Wake gives the socket one more turn than its input does.
func (l *Loop) Wake(fd uintptr) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch m := l.members[fd]; {
	case m == nil:
	case m.busy:
		m.wakes++
	default:
		l.settle(m, Soon)
		l.callSpare()
	}
}

// HungUp reports whether the peer is known to have closed the socket. Events come in order,
// so during another member's turn it knows of any close before the input that caused the turn.
func (l *Loop) HungUp(fd uintptr) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return fd < uintptr(len(l.members)) && l.members[fd] != nil && l.members[fd].hungUp
}

func (l *Loop) dismiss(m *member) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if m.leaving = true; !m.busy {
		l.settle(m, Never)
	}
}

// settle decides what follows a turn. A member that has left stays busy.
func (l *Loop) settle(m *member, next Next) {
	switch m.busy = true; {
	case next == Never, m.leaving:
		l.members[m.fd] = nil
		close(m.left)
	case next == Soon: // that turn need not read
		l.queue = append(l.queue, m)
	case m.wakes > 0: // nor need that
		l.queue, m.wakes = append(l.queue, m), m.wakes-1
	case m.again:
		l.queue, m.again = append(l.queue, m), false
	default:
		if m.busy = false; next == Unread || m.hungUp {
			l.poller.askAgain(m.fd)
		}
	}
}

// gather queues the members that have input, and reports whether any is waiting. It
// unlocks meanwhile.
func (l *Loop) gather(room *events) bool {
	l.gathers++
	for more := true; more; {
		l.mu.Unlock()
		l.gathering.Lock()
		ready := l.poller.ready(room)
		l.mu.Lock()
		l.gathering.Unlock()
		for _, event := range ready {
			if m := l.members[event.Fd]; m != nil { // an event may outlive its socket
				if m.again, m.hungUp = m.busy, m.hungUp || hungUp(event); !m.busy {
					m.busy, l.queue = true, append(l.queue, m)
				}
			}
		}
		more = len(ready) == len(room)
	}
	return l.waiting() > 0
}

func (l *Loop) waiting() int { return len(l.queue) - l.head }

func (l *Loop) pop() *member {
	m := l.queue[l.head]
	if l.head++; l.head >= l.waiting() {
		l.queue, l.head = slices.Delete(l.queue, 0, l.head), 0
	}
	return m
}

// watch hands the workers whatever arrives while none of them is looking.
func (l *Loop) watch() {
	var room events
	l.poller.each(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.gather(&room) {
			l.callSpare()
		}
	})
}
