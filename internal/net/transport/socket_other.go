//go:build !linux

package transport

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// The directions of transfer.
var receive, send = syscall.Read, syscall.Write

// transfer returns a count of bytes, or an error's number negated.
func transfer(direction func(int, []byte) (int, error), fd uintptr, p []byte) int {
	n, err := direction(int(fd), p)
	if err != nil {
		return -int(err.(syscall.Errno)) //nolint:errorlint // nothing has wrapped it
	}
	return n
}

// sendSpans returns how many bytes of the spans the socket took.
func sendSpans(fd uintptr, spans [][]byte) int {
	n, _ := unix.SendmsgBuffers(int(fd), spans, nil, nil, 0)
	return n
}
