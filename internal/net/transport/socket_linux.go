package transport

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The directions of transfer.
const (
	receive = syscall.SYS_RECVFROM
	send    = syscall.SYS_SENDTO
)

// transfer returns a count of bytes, or an error's number negated. It never blocks, so the
// scheduler need not be told. Telling it would wake its monitor thread after every idle moment.
//
// It is small enough to be inlined: after a system call, the processor mispredicts the
// return from every function that was under way.
func transfer(direction, fd uintptr, p []byte) int {
	n, _ := unix.RawSyscallNoError(direction, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
	return int(n)
}
