package server

import (
	"io"
	"net"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/bitloom/bitloom/internal/sched"
)

const (
	// pollFor is a little more than a nearby client takes to send its next request.
	pollFor = 60 * time.Microsecond
	// maxRest bounds the cost of polling for a slower client: one try in so many reads.
	maxRest = 1024
	// maxTurn is how many reads in a row may find data before other clients get a turn.
	// The scheduler looks at the network only when a goroutine waits.
	maxTurn = 8

	wouldBlock = -int(syscall.EAGAIN)
)

// A socket reads a connection. Waking a sleeping processor takes longer than most
// commands do, so while one client has the server to itself and comes straight back,
// its next request is awaited by polling.
type socket struct {
	conn   net.Conn
	raw    syscall.RawConn // nil for TLS
	latest *atomic.Pointer[socket]

	crowded        bool // another socket was read between the last two reads of this one
	turn           int
	rest, nextRest int // reads until polling is tried again, after a miss

	// The state of one Read, in fields so that attempt needs no new closure.
	attempt func(fd uintptr) bool
	into    []byte
	n       int // as transfer returns it
	mayPoll bool
}

// newSocket's latest is shared by all of a server's sockets, to know which was read last.
func newSocket(conn net.Conn, latest *atomic.Pointer[socket]) *socket {
	s := &socket{conn: conn, latest: latest}
	if plain, ok := conn.(syscall.Conn); ok {
		s.raw, _ = plain.SyscallConn()
	}
	s.attempt = func(fd uintptr) bool {
		if s.n = transfer(receive, fd, s.into); s.n != wouldBlock {
			return true
		}
		s.turn = 0
		return s.mayPoll && s.poll(fd)
	}
	return s
}

func (s *socket) Read(p []byte) (int, error) {
	if s.raw == nil {
		return s.conn.Read(p)
	}
	if s.turn++; s.turn > maxTurn {
		s.turn = 0
		sched.Yield()
	}
	s.into, s.mayPoll = p, s.latest.Load() == s
	err := s.raw.Read(s.attempt)
	if s.into, s.crowded = nil, s.latest.Load() != s; s.crowded {
		s.latest.Store(s)
		s.rest = max(s.rest, 2) // in a crowd, being read twice in a row is chance
	}
	switch {
	case err != nil:
		return 0, err
	case s.n == -int(syscall.EINTR):
		return 0, nil
	case s.n < 0:
		return 0, syscall.Errno(-s.n)
	case s.n == 0:
		return 0, io.EOF
	}
	return s.n, nil
}

func (s *socket) poll(fd uintptr) (done bool) {
	if s.mayPoll = false; s.rest > 0 {
		s.rest--
		return false
	}
	sched.Yield() // any other client goes first
	for start := time.Now(); s.latest.Load() == s && time.Since(start) < pollFor; {
		if s.n = transfer(receive, fd, s.into); s.n != wouldBlock {
			s.nextRest /= 2
			return true
		}
	}
	s.nextRest = min(2*s.nextRest+1, maxRest)
	s.rest = s.nextRest
	return false
}
