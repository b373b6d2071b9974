package poll

import (
	"net"
	"syscall"
)

// A Descriptor keeps a socket open while it is used bare.
type Descriptor interface {
	Control(use func(fd uintptr)) error
}

// DescriptorOf returns nil for a connection that is not a plain socket.
func DescriptorOf(conn net.Conn) (d Descriptor) {
	switch conn := conn.(type) {
	case Descriptor:
		d = conn
	case syscall.Conn:
		d, _ = conn.SyscallConn()
	}
	return d
}
