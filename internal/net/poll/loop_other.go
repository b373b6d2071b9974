//go:build !linux

package poll

import (
	"context"
	"errors"
	"net"
	"syscall"
)

// A Loop takes no sockets on this system.
type Loop struct{}

// New returns a Loop.
func New() (*Loop, error) { return new(Loop), nil }

// Close does nothing.
func (*Loop) Close() {}

// Serve leaves the socket to its own goroutine.
func (*Loop) Serve(context.Context, Descriptor, Client) error { return errors.ErrUnsupported }

// Wake does nothing.
func (*Loop) Wake(uintptr) {}

// HungUp knows of no socket.
func (*Loop) HungUp(uintptr) bool { return false }

// PeerClosed asks the kernel whether the peer has closed the socket, leaving no input unread.
func PeerClosed(fd uintptr) bool {
	n, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK|syscall.MSG_DONTWAIT)
	return n == 0 || errors.Is(err, syscall.ECONNRESET)
}

// Detach returns conn.
func Detach(conn net.Conn) net.Conn { return conn }
