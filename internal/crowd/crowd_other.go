//go:build !linux

package crowd

import (
	"context"
	"errors"
	"net"
)

// A Crowd takes no sockets on this system.
type Crowd struct{}

// New returns a Crowd.
func New() (*Crowd, error) { return new(Crowd), nil }

// Close does nothing.
func (*Crowd) Close() {}

// Serve leaves the socket to its own goroutine.
func (*Crowd) Serve(context.Context, Descriptor, Turn) error { return errors.ErrUnsupported }

// Wake does nothing.
func (*Crowd) Wake(uintptr) {}

// Detach returns conn.
func Detach(conn net.Conn) net.Conn { return conn }
