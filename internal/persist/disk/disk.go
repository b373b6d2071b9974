// Package disk replaces files atomically. It has the part of the file system that
// persistence uses behind an interface, so that tests can fail it and cut its power.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// ErrLocked reports a directory that another process is using.
var ErrLocked = errors.New("another server is using this directory")

// An FS is a file system. A change to a directory is durable only after SyncDir.
type FS interface {
	Open(path string) (Reader, error)
	// Append opens a file for writing at its end, and creates it if it is missing.
	Append(path string) (File, error)
	Stat(path string) (fs.FileInfo, error)
	List(dir string) (names []string, err error)
	Mkdir(path string) error
	Rename(from, to string) error
	Remove(path string) error
	SyncDir(dir string) error
	// Lock keeps other servers out of a directory until the result is closed.
	Lock(dir string) (io.Closer, error)
}

// A Reader is a file that is open for reading.
type Reader interface {
	io.ReaderAt
	io.Closer
}

// A File is open for appending. What is written is durable only after Sync.
type File interface {
	io.WriteCloser
	Sync() error
	Truncate(size int64) error
	// Reserve sets disk space aside for the file to grow into, where the system can.
	Reserve(offset, length int64) error
}

// TempPath returns where Replace writes the next contents of path.
func TempPath(path string) string {
	return filepath.Join(filepath.Dir(path), "temp-"+filepath.Base(path))
}

// Replace gives path the contents that write produces. After a crash it has either
// those, whole, or its old ones.
func Replace(files FS, path string, write func(File) error) error {
	err := Write(files, TempPath(path), write)
	if err == nil {
		err = files.Rename(TempPath(path), path)
	}
	if err != nil {
		return err
	}
	return files.SyncDir(filepath.Dir(path))
}

// Write makes a file's contents durable. If that fails, it leaves the file empty, so
// that a full disk gets its space back.
func Write(files FS, path string, write func(File) error) error {
	file, err := files.Append(path)
	if err != nil {
		return err
	}
	if err = file.Truncate(0); err == nil {
		err = write(file)
	}
	if err == nil {
		err = file.Sync()
	}
	if err != nil {
		_ = file.Truncate(0)
	}
	return errors.Join(err, file.Close())
}

// OS is the real file system.
type OS struct{}

// Open implements FS.
func (OS) Open(path string) (Reader, error) { return os.Open(path) }

// Append implements FS.
func (OS) Append(path string) (File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	return osFile{file}, err
}

type osFile struct{ *os.File }

// Stat implements FS.
func (OS) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

// List implements FS.
func (OS) List(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

// Mkdir implements FS.
func (OS) Mkdir(path string) error { return os.MkdirAll(path, 0o755) }

// Rename implements FS.
func (OS) Rename(from, to string) error { return os.Rename(from, to) }

// Remove implements FS.
func (OS) Remove(path string) error { return os.Remove(path) }

// SyncDir implements FS. Some shared and network file systems cannot sync a directory.
// Nothing more can be done there, so that is no error.
func (OS) SyncDir(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(unlessUnsupported(file.Sync()), file.Close())
}

// unlessUnsupported drops the errors with which file systems decline an operation on directories.
func unlessUnsupported(err error) error {
	for _, declined := range []error{errors.ErrUnsupported, syscall.EINVAL, syscall.EBADF, syscall.ENOLCK} {
		if errors.Is(err, declined) {
			return nil
		}
	}
	return err
}

// Lock implements FS. It locks the directory itself, which leaves no file behind.
// On a file system that has no locks, it keeps nobody out.
func (OS) Lock(dir string) (io.Closer, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	err = unlessUnsupported(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB))
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = ErrLocked
	}
	if err != nil {
		_ = file.Close()
		return nil, &fs.PathError{Op: "lock", Path: dir, Err: err}
	}
	return file, nil
}
