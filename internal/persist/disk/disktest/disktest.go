// Package disktest is a file system in memory that knows what a power cut would keep,
// and that can fail any operation.
package disktest

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bitloom/bitloom/internal/persist/disk"
)

// A Step is an operation that is about to happen.
type Step struct{ Op, Path string }

// Changes reports whether the step could alter a file or what is durable.
func (s Step) Changes() bool {
	return !slices.Contains([]string{"open", "read", "stat", "list", "lock", "reserve"}, s.Op)
}

// An FS implements disk.FS, for absolute paths.
type FS struct {
	// Before, if set, is called before each step, and may use the FS. An error fails the
	// step: a write then stops half way, and a file's sync loses its bytes for good, as on Linux.
	Before func(Step) error

	mu     sync.Mutex
	root   *node
	locked map[string]bool
}

// New returns a file system with one durable, empty directory at its top.
func New(dir string) *FS {
	f := &FS{root: newDir()}
	f.root.change(change{to: filepath.Base(dir), node: newDir()})
	f.root.sync()
	return f
}

// step runs do under the lock, unless Before fails it.
func (f *FS) step(op, path string, do func() error) error { return f.stepOr(op, path, do, func() {}) }

func (f *FS) stepOr(op, path string, do func() error, onFailure func()) (err error) {
	if f.Before != nil {
		err = f.Before(Step{op, path})
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil {
		onFailure()
	} else if err = do(); err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}

// at is a step on something that must exist.
func (f *FS) at(op, path string, do func(*node)) error {
	return f.step(op, path, func() error {
		n := f.find(path)
		if n == nil {
			return fs.ErrNotExist
		}
		do(n)
		return nil
	})
}

func (f *FS) find(path string) *node {
	n := f.root
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		if n = n.entries[name]; n == nil {
			break
		}
	}
	return n
}

// create returns what is at path, which is fresh if there was nothing.
func (f *FS) create(op, path string, fresh *node) (n *node, err error) {
	err = f.step(op, path, func() error {
		dir := f.find(filepath.Dir(path))
		if dir == nil {
			return fs.ErrNotExist
		}
		if n = f.find(path); n == nil {
			n = fresh
			dir.change(change{to: filepath.Base(path), node: n})
		}
		return nil
	})
	return n, err
}

// Open implements disk.FS.
func (f *FS) Open(path string) (disk.Reader, error) {
	opened := &file{fs: f, path: path}
	return opened, f.at("open", path, func(n *node) { opened.node = n })
}

// Append implements disk.FS.
func (f *FS) Append(path string) (disk.File, error) {
	n, err := f.create("append", path, &node{modified: time.Now()})
	return &file{fs: f, path: path, node: n}, err
}

// Stat implements disk.FS. The result has only a size and a time.
func (f *FS) Stat(path string) (found fs.FileInfo, err error) {
	err = f.at("stat", path, func(n *node) { found = info{size: int64(len(n.data)), modified: n.modified} })
	return found, err
}

type info struct {
	fs.FileInfo
	size     int64
	modified time.Time
}

func (i info) Size() int64        { return i.size }
func (i info) ModTime() time.Time { return i.modified }

// List implements disk.FS.
func (f *FS) List(dir string) (names []string, err error) {
	err = f.at("list", dir, func(n *node) { names = slices.Sorted(maps.Keys(n.entries)) })
	return names, err
}

// Mkdir implements disk.FS.
func (f *FS) Mkdir(path string) error {
	_, err := f.create("mkdir", path, newDir())
	return err
}

// Rename implements disk.FS, within one directory.
func (f *FS) Rename(from, to string) error {
	return f.at("rename", from, func(n *node) {
		f.find(filepath.Dir(to)).change(change{from: filepath.Base(from), to: filepath.Base(to), node: n})
	})
}

// Remove implements disk.FS.
func (f *FS) Remove(path string) error {
	return f.at("remove", path, func(*node) { f.find(filepath.Dir(path)).change(change{from: filepath.Base(path)}) })
}

// SyncDir implements disk.FS.
func (f *FS) SyncDir(dir string) error { return f.at("syncdir", dir, (*node).sync) }

// Lock implements disk.FS.
func (f *FS) Lock(dir string) (io.Closer, error) {
	return lock{f, dir}, f.step("lock", dir, func() error {
		if f.locked[dir] {
			return disk.ErrLocked
		}
		if f.locked == nil {
			f.locked = map[string]bool{}
		}
		f.locked[dir] = true
		return nil
	})
}

type lock struct {
	fs  *FS
	dir string
}

func (l lock) Close() error {
	l.fs.mu.Lock()
	defer l.fs.mu.Unlock()
	delete(l.fs.locked, l.dir)
	return nil
}

// Put makes a durable file, and its directory, without taking a step.
func (f *FS) Put(path, contents string, modified time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	dir := f.root
	for _, name := range strings.Split(filepath.Dir(path), "/")[1:] {
		if dir.entries[name] == nil {
			dir.change(change{to: name, node: newDir()})
			dir.sync()
		}
		dir = dir.entries[name]
	}
	dir.change(change{to: filepath.Base(path), node: durableFile([]byte(contents), modified)})
	dir.sync()
}

// Files returns the contents of every file, by path.
func (f *FS) Files() map[string]string {
	f.mu.Lock()
	defer f.mu.Unlock()
	files := map[string]string{}
	f.root.collect("", files)
	return files
}

type file struct {
	fs     *FS
	path   string
	node   *node
	closed bool
}

func (f *file) step(op string, do, onFailure func()) error {
	return f.fs.stepOr(op, f.path, func() error {
		if f.closed {
			return fs.ErrClosed
		}
		do()
		return nil
	}, onFailure)
}

func (f *file) ReadAt(p []byte, offset int64) (n int, err error) {
	read := func() { n, err = bytes.NewReader(f.node.data).ReadAt(p, offset) }
	if failure := f.step("read", read, func() {}); failure != nil {
		return 0, failure
	}
	return n, err
}

func (f *file) Write(p []byte) (n int, err error) {
	err = f.step("write", func() { n = f.node.write(p) }, func() { n = f.node.write(p[:len(p)/2]) })
	return n, err
}

func (f *file) Sync() error { return f.step("sync", f.node.sync, f.node.failSync) }

func (f *file) Truncate(size int64) error {
	return f.step("truncate", func() { f.node.truncate(int(size)) }, func() {})
}

func (f *file) Reserve(_, _ int64) error { return f.step("reserve", func() {}, func() {}) }

func (f *file) Close() error {
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	f.closed = true
	return nil
}
