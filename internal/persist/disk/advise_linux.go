package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// ReadAheadOnly replaces the kernel's own readahead for an open file by a read of these bytes in the
// background. It is advice, so it cannot fail.
func ReadAheadOnly(r Reader, offset, length int64) {
	if file, ok := r.(*os.File); ok {
		_ = unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_RANDOM)
		_ = unix.Fadvise(int(file.Fd()), offset, length, unix.FADV_WILLNEED)
	}
}
