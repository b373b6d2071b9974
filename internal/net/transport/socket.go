package transport

import (
	"crypto/tls"
	"io"
	"net"
	"syscall"

	"github.com/bitloom/bitloom/internal/net/poll"
)

// A Socket is a connection's bytes. During a turn in the event loop, it is read without
// waiting, and used through its bare descriptor.
type Socket struct {
	conn net.Conn
	raw  poll.Descriptor // nil for TLS
	fd   uintptr

	InTurn  bool // set by the owner while the event loop serves the connection
	drained bool
}

// NewSocket wraps conn, which may be under TLS.
func NewSocket(conn net.Conn) Socket {
	s := Socket{conn: conn, raw: poll.DescriptorOf(conn), fd: ^uintptr(0)}
	s.Control(func(fd uintptr) { s.fd = fd })
	return s
}

// Descriptor returns nil unless the connection is a plain socket.
func (s *Socket) Descriptor() poll.Descriptor { return s.raw }

// FD returns the descriptor's number, which is valid only while the connection is open.
func (s *Socket) FD() uintptr { return s.fd }

// Drained reports whether the latest read in a turn took all that had arrived.
func (s *Socket) Drained() bool { return s.drained }

// BeneathTLS returns the connection that carries conn's bytes.
func BeneathTLS(conn net.Conn) net.Conn {
	if secure, ok := conn.(*tls.Conn); ok {
		return secure.NetConn()
	}
	return conn
}

// Control calls use with the descriptor, even one under TLS, unless it has been closed.
func (s *Socket) Control(use func(fd uintptr)) {
	if d := poll.DescriptorOf(BeneathTLS(s.conn)); d != nil {
		_ = d.Control(use)
	}
}

func (s *Socket) Read(p []byte) (int, error) {
	if !s.InTurn {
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
func (s *Socket) writeNow(p []byte) int {
	if s.InTurn {
		return max(transfer(send, s.fd, p), 0)
	}
	return s.writeOutOfTurn(p)
}

func (s *Socket) writeOutOfTurn(p []byte) (n int) {
	if s.raw != nil {
		_ = s.raw.Control(func(fd uintptr) { n = max(transfer(send, fd, p), 0) })
	}
	return n
}

// writeSpans is writeNow for several spans, from any goroutine. Under TLS it writes nothing.
func (s *Socket) writeSpans(spans [][]byte) (n int) {
	if s.raw != nil && len(spans) > 0 {
		_ = s.raw.Control(func(fd uintptr) { n = max(sendSpans(fd, spans), 0) })
	}
	return n
}
