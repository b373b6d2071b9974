package poll

import (
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A socket is a connection that Go's poller does not watch until somebody waits on it. Each
// epoll set that a socket is in adds about a fiftieth to the cost of a lone request.
type socket struct {
	fd               uintptr
	local, remote    net.Addr
	open             sync.RWMutex // Close takes it for good
	closing, polling sync.Once
	file             *os.File
}

// Detach takes a connection out of Go's poller, and returns what stands in for it. That is
// conn itself under TLS, or if there is no descriptor to spare.
func Detach(conn net.Conn) net.Conn {
	fd := -1
	if d := DescriptorOf(conn); d != nil {
		_ = d.Control(func(old uintptr) { fd, _ = unix.FcntlInt(old, syscall.F_DUPFD_CLOEXEC, 0) })
	}
	if fd < 0 {
		return conn
	}
	defer conn.Close()
	return &socket{fd: uintptr(fd), local: conn.LocalAddr(), remote: conn.RemoteAddr()}
}

// PeerClosed asks the kernel whether the peer has closed the socket.
func PeerClosed(fd uintptr) bool {
	ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLRDHUP}}, 0)
	return ready > 0
}

// polled returns nil, whose methods fail, if the socket has been closed without it.
func (s *socket) polled() *os.File {
	s.polling.Do(func() { s.file = os.NewFile(s.fd, "socket") })
	return s.file
}

func (s *socket) Control(use func(fd uintptr)) error {
	if !s.open.TryRLock() {
		return net.ErrClosed
	}
	defer s.open.RUnlock()
	use(s.fd)
	return nil
}

// Close waits for every Control to return.
func (s *socket) Close() (err error) {
	s.closing.Do(s.open.Lock)
	if s.polling.Do(func() { err = syscall.Close(int(s.fd)) }); s.file != nil {
		return s.file.Close()
	}
	return err
}

func (s *socket) Read(p []byte) (int, error)         { return s.polled().Read(p) }
func (s *socket) Write(p []byte) (int, error)        { return s.polled().Write(p) }
func (s *socket) SetDeadline(t time.Time) error      { return s.polled().SetDeadline(t) }
func (s *socket) SetReadDeadline(t time.Time) error  { return s.polled().SetReadDeadline(t) }
func (s *socket) SetWriteDeadline(t time.Time) error { return s.polled().SetWriteDeadline(t) }
func (s *socket) LocalAddr() net.Addr                { return s.local }
func (s *socket) RemoteAddr() net.Addr               { return s.remote }
