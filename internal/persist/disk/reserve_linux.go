package disk

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

func (f osFile) Reserve(offset, length int64) error {
	err := unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_KEEP_SIZE, offset, length)
	if errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
		return &fs.PathError{Op: "extend", Path: f.Name(), Err: err}
	}
	return nil // any other trouble shows when the file is written
}
