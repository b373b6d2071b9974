//go:build !linux

package transport

import "syscall"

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
