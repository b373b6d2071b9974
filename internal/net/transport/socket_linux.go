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

// sendSpans is transfer for sending up to maxSpans spans.
func sendSpans(fd uintptr, spans [][]byte) int {
	var vectors [maxSpans]unix.Iovec
	for i, span := range spans {
		vectors[i].Base = unsafe.SliceData(span)
		vectors[i].SetLen(len(span))
	}
	n, _ := unix.RawSyscallNoError(unix.SYS_WRITEV, fd, uintptr(unsafe.Pointer(&vectors)), uintptr(len(spans)))
	return int(n)
}
