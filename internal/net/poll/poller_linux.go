package poll

import (
	"errors"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A poller is an edge-triggered epoll set, which Go's own poller watches in turn.
type poller struct {
	fd   int
	file *os.File
	raw  syscall.RawConn
}

type events [128]unix.EpollEvent

func hungUp(e unix.EpollEvent) bool { return e.Events&^unix.EPOLLIN != 0 }

func newPoller() (*poller, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("epoll_create1", err)
	}
	blocking := unix.SetNonblock(fd, true)
	p := &poller{fd: fd, file: os.NewFile(uintptr(fd), "epoll")}
	p.raw, err = p.file.SyscallConn()
	// Only a file that Go's poller has taken can have a deadline.
	if err = errors.Join(blocking, err, p.file.SetReadDeadline(time.Time{})); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *poller) close() { _ = p.file.Close() }

func (p *poller) control(op int, fd uintptr) error {
	return unix.EpollCtl(p.fd, op, int(fd), &unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLRDHUP | unix.EPOLLET, Fd: int32(fd)})
}

func (p *poller) add(fd uintptr) error { return p.control(unix.EPOLL_CTL_ADD, fd) }

// These two cannot fail for a socket that has been added and is still open.

func (p *poller) remove(fd uintptr) { _ = p.control(unix.EPOLL_CTL_DEL, fd) }

// askAgain makes a socket that has input now ready once more.
func (p *poller) askAgain(fd uintptr) { _ = p.control(unix.EPOLL_CTL_MOD, fd) }

// ready never blocks, so the scheduler need not be told of the call.
func (p *poller) ready(room *events) []unix.EpollEvent {
	n, _, errno := syscall.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(p.fd), uintptr(unsafe.Pointer(room)), uintptr(len(room)), 0, 0, 0)
	if errno != 0 {
		return nil
	}
	return room[:n]
}

// each calls arrived whenever more sockets may be ready, until the poller is closed.
func (p *poller) each(arrived func()) {
	_ = p.raw.Read(func(uintptr) (done bool) {
		arrived()
		return false
	})
}
