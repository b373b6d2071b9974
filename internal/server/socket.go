package server

import (
	"io"
	"net"
	"syscall"

	"github.com/bitloom/bitloom/internal/net/poll"
)

// A socket is a connection's bytes. During a turn in the crowd, it is read without
// waiting, and used through its bare descriptor.
type socket struct {
	conn net.Conn
	raw  poll.Descriptor // nil for TLS
	fd   uintptr         // valid only while conn is open

	inTurn  bool
	drained bool // the latest read in a turn took all that had arrived
}

func newSocket(conn net.Conn) socket {
	s := socket{conn: conn, raw: poll.DescriptorOf(conn), fd: ^uintptr(0)}
	s.control(func(fd uintptr) { s.fd = fd })
	return s
}

// control calls use with the descriptor, even one under TLS, unless it has been closed.
func (s *socket) control(use func(fd uintptr)) {
	if d := poll.DescriptorOf(beneathTLS(s.conn)); d != nil {
		_ = d.Control(use)
	}
}

func (s *socket) Read(p []byte) (int, error) {
	if !s.inTurn {
		return s.conn.Read(p)
	}
	n := transfer(receive, s.fd, p)
	s.drained = n < len(p)
	switch errno := syscall.Errno(-n); {
	case n > 0:
		return n, nil
	case n == 0:
		return 0, io.EOF
	case errno == syscall.EAGAIN:
		return 0, nil
	default:
		return 0, errno
	}
}

// writeNow writes what the socket takes at once. Whoever writes the rest meets any error again.
func (s *socket) writeNow(p []byte) int {
	if s.inTurn {
		return max(transfer(send, s.fd, p), 0)
	}
	return s.writeOutOfTurn(p)
}

func (s *socket) writeOutOfTurn(p []byte) (n int) {
	if s.raw != nil {
		_ = s.raw.Control(func(fd uintptr) { n = max(transfer(send, fd, p), 0) })
	}
	return n
}
