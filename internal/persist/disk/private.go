package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// ReplacePrivate is Replace for an operator's file, which may hold passwords. A link to the
// file stays a link, the file keeps its mode, and a new one is for its owner alone.
func ReplacePrivate(path, text string) error {
	files := withMode{mode: 0o600}
	if info, err := os.Stat(path); err == nil {
		files.mode = info.Mode().Perm()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	defer os.Remove(TempPath(path)) // which a failure leaves
	return Replace(files, path, func(file File) error {
		_, err := io.WriteString(file, text)
		return err
	})
}

// withMode always makes a file afresh, since someone may hold an old one open.
type withMode struct {
	OS
	mode fs.FileMode
}

func (w withMode) Append(path string) (File, error) {
	_ = os.Remove(path) // if that matters, the next call fails
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, w.mode)
	if err != nil {
		return nil, err
	}
	if err := file.Chmod(w.mode); err != nil { // whatever the umask
		return nil, errors.Join(err, file.Close())
	}
	return osFile{file}, nil
}
